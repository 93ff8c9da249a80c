; LLVM 14's bitcode: typed pointers, types that come before their members, and the constant
; expressions and debug intrinsics that later versions have lost.
; RUN: llvm-as-14 %s -o %t.bc
; RUN: wavelc -mcpu=gfx900 -run-pass=none %s -o %t.text
; RUN: wavelc -mcpu=gfx900 -run-pass=none %t.bc -o %t.binary
; RUN: diff %t.text %t.binary
; RUN: FileCheck %s < %t.binary

target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%ring = type { i32, %holder addrspace(1)* }
%holder = type { i8, [2 x %ring] }

@first = addrspace(1) global %ring { i32 1, %holder addrspace(1)* @second }
@second = addrspace(1) global %holder zeroinitializer

; CHECK-LABEL: @typed(ptr addrspace(1) %p, i64 %i
; CHECK:       alloca 40 bytes, align 8
; CHECK:       ptradd inbounds ptr addrspace(1) %{{[0-9]+}}, i64 %i, scale 16
; CHECK:       ptradd inbounds ptr addrspace(1) @second, i64 24
; CHECK:       select
define i32 @typed(%holder addrspace(1)* %p, i64 %i, %ring addrspace(5)* byval(%ring) %copy) !dbg !3 {
  %slot = alloca %holder, align 8, addrspace(5)
  %at = getelementptr inbounds %holder, %holder addrspace(1)* %p, i64 0, i32 1, i64 %i, i32 0
  %as_float = bitcast i32 addrspace(1)* %at to float addrspace(1)*
  %old = atomicrmw fadd float addrspace(1)* %as_float, float 1.0 syncscope("agent") monotonic, align 4
  %pair = cmpxchg i32 addrspace(1)* %at, i32 1, i32 2 seq_cst monotonic, align 4
  %x = load i32, i32 addrspace(1)* getelementptr inbounds (%holder, %holder addrspace(1)* @second, i64 0, i32 1, i64 1, i32 0), align 4
  call void @llvm.dbg.value(metadata i32 %x, metadata !4, metadata !DIExpression()), !dbg !5
  store i64 select (i1 icmp ult (i64 ptrtoint (%ring addrspace(1)* @first to i64), i64 4096), i64 1, i64 lshr (i64 ptrtoint (%holder addrspace(1)* @second to i64), i64 3)), i64* null, align 8
  %y = call i32 asm "v_mov_b32 $0, $1", "=v,v"(i32 %x)
  %z = call i32 bitcast (i32 (i32, i8*)* @other to i32 (i32, float*)*)(i32 %y, float* null)
  ret i32 %z
}

declare i32 @other(i32, i8*) readnone
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "typed.c", directory: "")
!3 = distinct !DISubprogram(name: "typed", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)

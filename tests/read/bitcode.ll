; A module reads the same as bitcode and as text, and gives the same object.
; RUN: llvm-as %s -o %t.bc
; RUN: wavelc -mcpu=gfx1100 -run-pass=none %s -o %t.text
; RUN: wavelc -mcpu=gfx1100 -run-pass=none < %t.bc > %t.binary
; RUN: diff %t.text %t.binary
; RUN: FileCheck %s < %t.binary

; The object shows the variables, the symbols and the kernel's metadata.
; RUN: llvm-extract --delete --rfunc=only_read %s -S -o %t.ll
; RUN: llvm-as %t.ll -o %t.bc
; RUN: wavelc -mcpu=gfx1100 -filetype=obj %t.ll -o %t.text.o
; RUN: wavelc -mcpu=gfx1100 -filetype=obj %t.bc -o %t.binary.o
; RUN: cmp %t.text.o %t.binary.o
; RUN: llvm-readelf --notes %t.binary.o | FileCheck %s --check-prefix=NOTES
; NOTES: .name: target
; NOTES: .type_name: 'float*'
; NOTES: .name: count
; NOTES: .language: OpenCL C
; NOTES: .reqd_workgroup_size:

; RUN: %python %S/Inputs/odd_bitcode.py %t.bc %t
; RUN: wavelc -mcpu=gfx1100 -filetype=obj %t/wrapped.bc -o - | cmp - %t.text.o
; RUN: not wavelc %t/cut.bc -o - 2>&1 | FileCheck %s --check-prefix=CUT
; CUT:     cut.bc: byte {{[0-9]+}}: error: this block would end at byte {{[0-9]+}}, past the end of the bitcode, which may be cut short
; CUT-NOT: ^
; RUN: not wavelc %t/magic.bc -o - 2>&1 | FileCheck %s --check-prefix=MAGIC
; MAGIC: magic.bc: byte 4: error: the bitcode ends without a module
; RUN: not wavelc %t/cut_wrapped.bc -o - 2>&1 | FileCheck %s --check-prefix=WRAPPER
; WRAPPER: cut_wrapped.bc: byte 0: error: the wrapper says that the bitcode ends at byte
; RUN: llvm-cat -b %t.bc %t.bc -o %t/two.bc
; RUN: not wavelc %t/two.bc -o - 2>&1 | FileCheck %s --check-prefix=TWO
; TWO: error: a file with more than one module is not supported
; RUN: not wavelc -mcpu=gfx1100 -stop-after=amdgpu-isel %t.bc -o - 2>&1 | FileCheck %s --check-prefix=MIR
; MIR: error: MIR holds its module as text
; RUN: echo 'target triple = "x86_64-linux"' | llvm-as | not wavelc 2>&1 | FileCheck %s --check-prefix=TRIPLE
; TRIPLE: byte {{[0-9]+}}: error: {{.*}}x86_64

target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, <{ i16, [2 x i32] }> }

@table = protected addrspace(1) global [4 x i32] [i32 1, i32 -2, i32 3, i32 4], align 64
@text = weak addrspace(4) constant [4 x i8] c"abc\00", section ".rodata.text"
@mixed = addrspace(1) externally_initialized global { %pair, ptr addrspace(1), double, i128, <3 x half>, [2 x i24] } {
  %pair { i8 -1, <{ i16, [2 x i32] }> <{ i16 7, [2 x i32] zeroinitializer }> },
  ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 8), double 0.1,
  i128 -18446744073709551617, <3 x half> <half 1.0, half 2.0, half 3.0>, [2 x i24] [i24 1, i24 -1] }
@zeros = hidden addrspace(1) global [64 x float] zeroinitializer
@shared = internal addrspace(3) global [64 x float] poison
@0 = private addrspace(1) global i64 -9223372036854775808
@outside = external addrspace(1) global i32
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @shared to ptr)], section "llvm.metadata"
@other_name = alias [4 x i32], ptr addrspace(1) @table

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias align 16 %out, i32 %n, ptr addrspace(4) byref(%pair) align 8 %p) #0
    !reqd_work_group_size !5 !kernel_arg_type !6 !kernel_arg_name !7 {
entry:
  %id = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr inbounds nuw [64 x float], ptr addrspace(3) @shared, i32 0, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi nnan float [ -0.0, %entry ], [ %more, %loop ]
  %x = load volatile float, ptr addrspace(3) %cell, align 4
  %ratio = fdiv afn float %x, 3.0, !fpmath !0
  %more = call contract float @llvm.fma.f32(float %ratio, float %x, float %sum)
  %next = add nuw nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit, !llvm.loop !3
exit:
  store float %more, ptr addrspace(1) %out, align 4, !nontemporal !8
  store i32 %i, ptr addrspace(1) @0, align 8
  store i32 %i, ptr addrspace(1) @outside, align 4
  store i32 %i, ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @other_name, i64 4), align 4
  ret void
}

; CHECK-LABEL: @only_read_values
; CHECK:       trunc nuw
; CHECK:       u0x00000000000000010000000000000000
define <2 x float> @only_read_values(i64 %a, <4 x float> %v, %pair %s, ptr %p) {
  br label %first
second:
  %cast = bitcast i32 %low to float
  %inserted = insertelement <4 x float> %v, float %cast, i32 %low
  %mixed = shufflevector <4 x float> %inserted, <4 x float> splat (float 2.0), <2 x i32> <i32 7, i32 poison>
  %negated = fneg ninf <2 x float> %mixed
  %below = fcmp nsz ult <2 x float> %negated, zeroinitializer
  %chosen = select fast <2 x i1> %below, <2 x float> <float 1.0, float undef>, <2 x float> %mixed
  %rest = frem reassoc arcp <2 x float> %chosen, %mixed
  ret <2 x float> %rest
first:
  %low = trunc nuw i64 %a to i32
  %wide = zext nneg i32 %low to i128
  %joined = or disjoint i128 %wide, 18446744073709551616
  %shifted = ashr exact i128 %joined, 0
  %frozen = freeze i128 %shifted
  store i128 %frozen, ptr %p, align 1
  %member = extractvalue %pair %s, 1, 1, 0
  %changed = insertvalue %pair %s, i32 %member, 1, 1, 1
  store %pair %changed, ptr null, align 2
  %element = extractelement <4 x float> %v, i64 %a
  %small = fptrunc nnan float %element to bfloat
  store i64 sub (i64 ptrtoint (ptr addrspace(1) @table to i64), i64 5), ptr addrspacecast (ptr addrspace(1) @zeros to ptr), align 8
  switch i32 %member, label %second [ i32 -1, label %never
                                      i32 2, label %second ]
never:
  unreachable
}

; CHECK-LABEL: @only_read_memory
; CHECK:       no-fine-grained, not-private
; CHECK:       only-local
define void @only_read_memory(ptr %p, i32 signext %n, ptr %callee) !dbg !13 {
  %slot = alloca [3 x float], align 32, addrspace(5)
  %several = alloca i16, i32 %n, align 2, addrspace(5)
    #dbg_value(i32 %n, !14, !DIExpression(), !15)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot), !dbg !15
  call void @llvm.memcpy.p5.p0.i32(ptr addrspace(5) align 8 %slot, ptr align 2 %p, i32 8, i1 true), !dbg !15
  %pair = cmpxchg weak volatile ptr %p, i32 1, i32 %n syncscope("agent-one-as") release acquire, align 8
  %old = atomicrmw fadd ptr %p, float 1.0 monotonic, align 4, !amdgpu.no.fine.grained.memory !{}, !noalias.addrspace !1
  %wrapped = atomicrmw udec_wrap ptr %p, i32 %n syncscope("singlethread") seq_cst, align 4
  fence syncscope("workgroup") release, !mmra !2
  %seen = load atomic i32, ptr %p syncscope("wavefront") acquire, align 4
  store atomic i32 %seen, ptr %p unordered, align 4
  %moved = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %seen)
  %result = call fastcc zeroext i8 %callee(ptr addrspace(5) byval(i16) align 2 %several, i32 inreg %moved)
  call void (i32, ...) @variadic(i32 1, i8 %result, double 2.0)
  ret void
}

declare void @variadic(i32, ...)

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign" "flag" }

!opencl.ocl.version = !{!9}
!llvm.module.flags = !{!10, !16}
!llvm.dbg.cu = !{!11}

!0 = !{float 2.5}
!1 = !{i32 5, i32 6}
!2 = !{!"amdgpu-synchronize-as", !"local"}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = !{i32 64, i32 1, i32 1}
!6 = !{!"float*", !"int", !"pair"}
!7 = !{!"target", !"count", !"pair"}
!8 = !{i32 1}
!9 = !{i32 2, i32 0}
!10 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!11 = distinct !DICompileUnit(language: DW_LANG_C99, file: !12, emissionKind: FullDebug)
!12 = !DIFile(filename: "memory.c", directory: "")
!13 = distinct !DISubprogram(name: "memory", file: !12, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !11)
!14 = !DILocalVariable(name: "n", scope: !13)
!15 = !DILocation(line: 1, scope: !13)
!16 = !{i32 2, !"Debug Info Version", i32 3}

; What LLVM's instructions and constants become.
; RUN: wavelc -mcpu=gfx1100 -run-pass=none %s -o - | FileCheck %s

%node = type { i8, %inner, %node* }
%inner = type <{ i16, [4 x i32] }>

@table = addrspace(1) global [8 x i32] zeroinitializer
@other_name = alias [8 x i32], ptr addrspace(1) @table

; CHECK-LABEL: @steps(ptr %p, i64 %i)
; CHECK:      %0 = ptradd inbounds ptr %p, i64 35, scale 1
; CHECK-NEXT: %1 = ptradd inbounds ptr %0, i64 %i, scale 4
; CHECK-NEXT: ret ptr %1
define i8* @steps(%node* %p, i64 %i) {
  %element = getelementptr inbounds %node, %node* %p, i32 1, i32 1, i32 1, i64 %i
  %bytes = bitcast i32* %element to i8*
  ret i8* %bytes
}

; CHECK-LABEL: @flat_alloca
; CHECK:      %0 = alloca 24 bytes, align 4
; CHECK-NEXT: %1 = addrspacecast nneg ptr addrspace(5) %0 to ptr
; CHECK-NEXT: store float 0x3FB99999A0000000, ptr %1, align 4
; CHECK-NEXT: store half 0xH2E66, ptr %1, align 2, volatile, nontemporal
; CHECK-NEXT: store <2 x i128> <i128 u0x00000000000000010000000000000000, i128 u0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE>
; CHECK-NEXT: store <2 x i8> <i8 -1, i8 -1>
define void @flat_alloca() {
  %slot = alloca [3 x float], i32 2
  store float 0.1, ptr %slot
  store volatile half 1.0e-1, ptr %slot, !nontemporal !{i32 1}
  store <2 x i128> <i128 18446744073709551616, i128 -2>, ptr %slot
  store <2 x i8> splat (i8 255), ptr %slot
  ret void
}

; Blocks come in any order, and a phi's entries follow the predecessors.
; CHECK-LABEL: @blocks
; CHECK:      %0 = ptradd ptr addrspace(1) @table, i64 12, scale 1
; CHECK:      switch i32 %arg0, label %[[OTHER:bb.]], [1, %[[JOIN:bb.]]], [2, %[[JOIN]]]
; CHECK:      [[OTHER]]:
; CHECK-NEXT: br label %[[JOIN]]
; CHECK:      phi ptr addrspace(1) [%{{[01]}}, %bb0], [@table, %[[OTHER]]]
define ptr addrspace(1) @blocks(i32) {
  switch i32 %0, label %"the other" [ i32 1, label %2
                                      i32 2, label %2 ]
  %3 = phi ptr addrspace(1) [ @other_name, %"the other" ],
      [ getelementptr (i32, ptr addrspace(1) @table, i64 3), %1 ],
      [ getelementptr (i32, ptr addrspace(1) @table, i64 3), %1 ]
  ret ptr addrspace(1) %3
"the other":
  br i1 true, label %2, label %2
}

; CHECK-LABEL: @intrinsics
; CHECK-NEXT: bb0:
; CHECK-NEXT: %0 = call nnan afn float @llvm.exp2(float %x)
; CHECK-NEXT: %1 = call nnan float @llvm.roundeven(float %0)
; CHECK-NEXT: %2 = fdiv nnan float %1, %x, ulps 2.5
; CHECK-NEXT: call void @llvm.memcpy(ptr %p, ptr %p, i32 8, i1 false), align 8, source align 2
; CHECK-NEXT: ret float %2
define float @intrinsics(float %x, ptr %p) #0 #7 {
  call void @llvm.lifetime.start.p0(i64 4, ptr %p)
  %a = tail call afn float @llvm.exp2.float(float %x)
    #dbg_value(float %a, !9, !DIExpression(), !9)
  call void @llvm.dbg.value(metadata float %a, metadata !9, metadata !DIExpression())
  %b = call noundef float @llvm.rint.f32(float noundef %a) #7
  %c = fdiv float %b, %x, !fpmath !0, !dbg !9
  call void @llvm.memcpy.inline.p0.p0.i32(ptr align 8 %p, ptr align 2 %p, i32 8, i1 false)
  ret float %c
}

; CHECK-LABEL: @atomics
; CHECK:      %0 = cmpxchg ptr %p, i32 1, i32 2 agent acq_rel, align 4, one-as
; CHECK-NEXT: %1 = icmp eq i32 %0, 1
; CHECK-NEXT: %2 = build { i32, i1 }, i32 %0, i1 %1
; CHECK:      atomicrmw fadd ptr %p, float 1.0 system monotonic, align 4, no-fine-grained, not-private
; CHECK-NEXT: fence workgroup release, only-local
; CHECK:      br nounroll i1
define void @atomics(ptr %p) {
entry:
  br label %loop
loop:
  %pair = cmpxchg weak ptr %p, i32 1, i32 2 syncscope("agent-one-as") release acquire
  %done = extractvalue { i32, i1 } %pair, 1
  atomicrmw fadd ptr %p, float 1.0 monotonic, !amdgpu.no.fine.grained.memory !{}, !noalias.addrspace !1
  fence syncscope("workgroup") release, !mmra !2
  br i1 %done, label %exit, label %loop, !llvm.loop !3
exit:
  ret void
}

attributes #0 = { nounwind memory(argmem: readwrite) "no-nans-fp-math"="true" }

!0 = !{float 2.5}
!1 = !{i32 5, i32 6}
!2 = !{!"amdgpu-synchronize-as", !"local"}
!3 = distinct !{!3, !9, !4}
!4 = !{!"llvm.loop.unroll.disable"}
!9 = !DILocalVariable(name: "a)", flags: DIFlagArtificial | DIFlagObjectPointer)

; The shortcuts of src/read/usual.c need single spaces. So this file, and mutants of it, must give the
; same IR or the same error when its spaces are tabs.
; RUN: %python %S/Inputs/compare_spacing.py %s

@lds = addrspace(3) global [4 x i32] poison

declare void @callee(i32, ptr addrspace(3), half)

define <2 x half> @f(i32 %a, i64 %0, ptr addrspace(1) %p, float* %old, <4 x float> %long.name) {
  %2 = add nuw nsw i32 %a, 7
  %3 = lshr exact i32 %2, -1, !dbg !1
  %4 = or disjoint i64 %0, 18446744073709551615
  %wide = zext nneg i32 %3 to i64
  %q = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %p, i64 %wide, !dbg !1
  %v = load <4 x float>, ptr addrspace(1) %q, align 4, !nontemporal !0
  %x = load float, float* %old
  %y = fadd reassoc nnan ninf nsz arcp contract afn float %x, 1.5
  %z = fmul fast float %y, 0x3FF7154760000000
  %less = fcmp nnan olt float %z, %x
  %same = icmp eq i64 %4, 0
  %both = select i1 %less, i1 %same, i1 false
  br i1 %both, label %loop, label %5

loop:
  %i = phi i32 [ 0, %1 ], [ %next, %loop ]
  %w = phi <4 x float> [ zeroinitializer, %1 ], [ %put, %loop ]
  %got = extractelement <4 x float> %long.name, i32 %i
  %put = insertelement <4 x float> %w, float %got, i64 3
  %next = sub i32 %i, 1
  store i32 %next, ptr addrspace(3) @lds, align 16
  %again = icmp sgt i32 %next, %2
  br i1 %again, label %loop, label %tail

tail:
  call void @callee(i32 noundef %next, ptr addrspace(3) @lds, half 0xH3C00)
  %wide.mask = shufflevector <4 x float> %put, <4 x float> poison, <3 x i32> zeroinitializer
  store <3 x float> %wide.mask, ptr addrspace(1) %p
  br label %5

5:
  %6 = tail call <4 x float> @llvm.fabs.v4f32(<4 x float> %v)
  %7 = shufflevector <4 x float> %6, <4 x float> %v, <2 x i32> <i32 7, i32 poison>
  %8 = fptrunc <2 x float> %7 to <2 x half>
  %sum = fadd <2 x float> <float 1.0, float poison>, splat (float -2.500000e-01)
  %9 = bitcast <2 x half> %8 to <2 x bfloat>
  %10 = fpext float %z to double
  ret <2 x half> %8
}

!0 = !{i32 1}
!1 = !DILocation(line: 3, column: 4, scope: !0, inlinedAt: !1)

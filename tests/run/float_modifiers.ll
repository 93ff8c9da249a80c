; RUN: %check_on_every_target %s %t
; Negate and absolute value feeding float, integer, packed and select users;
; the signs of zero results must survive any folding into source modifiers.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fabs.f32(float)
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.copysign.f32(float, float)

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %base = shl i32 %tid, 4
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %base
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %base
  %a.p = getelementptr i32, ptr addrspace(1) %src, i32 0
  %a = load i32, ptr addrspace(1) %a.p, align 4
  %b.p = getelementptr i32, ptr addrspace(1) %src, i32 1
  %b = load i32, ptr addrspace(1) %b.p, align 4
  %ai = ashr i32 %a, 29
  %bi = ashr i32 %b, 29
  %x = sitofp i32 %ai to float
  %y = sitofp i32 %bi to float
  %nx = fneg float %x
  %ay = call float @llvm.fabs.f32(float %y)
  %nay = fneg float %ay
  %sum = fadd float %x, %y
  %r0 = fneg float %sum
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store float %r0, ptr addrspace(1) %o.1, align 4
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store float %sum, ptr addrspace(1) %o.2, align 4
  %r2 = fmul float %nx, %nay
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store float %r2, ptr addrspace(1) %o.3, align 4
  %r3 = fsub float 0.0, %x
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store float %r3, ptr addrspace(1) %o.4, align 4
  %anx = call float @llvm.fabs.f32(float %nx)
  %r4 = fsub float %nay, %anx
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store float %r4, ptr addrspace(1) %o.5, align 4
  %lt = fcmp olt float %nx, %nay
  %r5 = select i1 %lt, float %nx, float %ay
  %o.6 = getelementptr i32, ptr addrspace(1) %dst, i32 5
  store float %r5, ptr addrspace(1) %o.6, align 4
  %bits = bitcast float %nx to i32
  %r6 = add i32 %bits, %b
  %o.7 = getelementptr i32, ptr addrspace(1) %dst, i32 6
  store i32 %r6, ptr addrspace(1) %o.7, align 4
  %f = call float @llvm.fma.f32(float %nx, float %ay, float %y)
  %r7 = fneg float %f
  %o.8 = getelementptr i32, ptr addrspace(1) %dst, i32 7
  store float %r7, ptr addrspace(1) %o.8, align 4
  %d = fpext float %nay to double
  %nd = fneg double %d
  %r8 = select i1 %lt, double %nd, double %d
  %o.9 = getelementptr i32, ptr addrspace(1) %dst, i32 8
  store double %r8, ptr addrspace(1) %o.9, align 4
  %hb = and i32 %a, -1073758209
  %hv = bitcast i32 %hb to <2 x half>
  %nh = fneg <2 x half> %hv
  %ni = bitcast <2 x half> %nh to <2 x i16>
  %bv = bitcast i32 %b to <2 x i16>
  %r10 = add <2 x i16> %ni, %bv
  %o.10 = getelementptr i32, ptr addrspace(1) %dst, i32 10
  store <2 x i16> %r10, ptr addrspace(1) %o.10, align 4
  %lo = shufflevector <2 x half> %nh, <2 x half> %hv, <2 x i32> <i32 1, i32 2>
  %r11 = fmul <2 x half> %lo, %hv
  %o.11 = getelementptr i32, ptr addrspace(1) %dst, i32 11
  store <2 x half> %r11, ptr addrspace(1) %o.11, align 4
  %r12 = fptosi float %nay to i32
  %o.12 = getelementptr i32, ptr addrspace(1) %dst, i32 12
  store i32 %r12, ptr addrspace(1) %o.12, align 4
  %r13 = call float @llvm.copysign.f32(float %nay, float %nx)
  %o.13 = getelementptr i32, ptr addrspace(1) %dst, i32 13
  store float %r13, ptr addrspace(1) %o.13, align 4
  ret void
}

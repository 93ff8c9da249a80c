; RUN: %check_on_every_target %s %t
; 64-bit integer and double constants that a 32-bit literal can only hold with the right
; extension, on both scalar and vector operations.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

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
  %u0.p = getelementptr i32, ptr addrspace(1) %in, i32 40
  %u0 = load i32, ptr addrspace(1) %u0.p, align 4
  %u1.p = getelementptr i32, ptr addrspace(1) %in, i32 41
  %u1 = load i32, ptr addrspace(1) %u1.p, align 4
  %V.l = zext i32 %a to i64
  %V.h = zext i32 %b to i64
  %V.s = shl i64 %V.h, 32
  %V = or i64 %V.s, %V.l
  %U.l = zext i32 %u0 to i64
  %U.h = zext i32 %u1 to i64
  %U.s = shl i64 %U.h, 32
  %U = or i64 %U.s, %U.l
  %r0 = and i64 %U, -1000000
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i64 %r0, ptr addrspace(1) %o.1, align 4
  %r1 = xor i64 %U, 4293967296
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i64 %r1, ptr addrspace(1) %o.2, align 4
  %n = and i64 %V, 31
  %r2 = lshr i64 -1000000, %n
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i64 %r2, ptr addrspace(1) %o.3, align 4
  %r3 = ashr i64 2147483648, %n
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 6
  store i64 %r3, ptr addrspace(1) %o.4, align 4
  %un = and i64 %U, 15
  %r4 = shl i64 -70000, %un
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 8
  store i64 %r4, ptr addrspace(1) %o.5, align 4
  %A = sext i32 %a to i64
  %c0 = icmp ult i64 %A, -1000000000
  %c1 = icmp slt i64 %A, 3000000000
  %c2 = icmp sgt i64 %A, -1000000000
  %f0 = select i1 %c0, i32 1, i32 0
  %f1 = select i1 %c1, i32 2, i32 0
  %f2 = select i1 %c2, i32 4, i32 0
  %f3 = or i32 %f0, %f1
  %f4 = or i32 %f3, %f2
  %o.6 = getelementptr i32, ptr addrspace(1) %dst, i32 10
  store i32 %f4, ptr addrspace(1) %o.6, align 4
  %d = sitofp i32 %a to double
  %d1 = fmul double %d, 1.25e+01
  %d2 = fadd double %d1, 0x4029000000000001
  %o.7 = getelementptr i32, ptr addrspace(1) %dst, i32 12
  store double %d2, ptr addrspace(1) %o.7, align 4
  %r7 = add i64 %V, 1065353216
  %o.8 = getelementptr i32, ptr addrspace(1) %dst, i32 14
  store i64 %r7, ptr addrspace(1) %o.8, align 4
  ret void
}

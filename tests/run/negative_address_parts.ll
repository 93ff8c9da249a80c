; RUN: %check_on_every_target %s %t
; Stack and global addresses whose variable part is negative or out of range until a
; constant is added, so the constant cannot always become an instruction offset.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %arr = alloca [24 x i32], align 4, addrspace(5)
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %base = shl i32 %tid, 4
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %base
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %base
  %a.p = getelementptr i32, ptr addrspace(1) %src, i32 0
  %a = load i32, ptr addrspace(1) %a.p, align 4
  %u.p = getelementptr i32, ptr addrspace(1) %in, i32 13
  %u = load i32, ptr addrspace(1) %u.p, align 4
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %i1, %fill ]
  %fp = getelementptr i32, ptr addrspace(5) %arr, i32 %i
  %i1 = add i32 %i, 1
  %fv = mul i32 %i1, %a
  store volatile i32 %fv, ptr addrspace(5) %fp, align 4
  %go = icmp ult i32 %i1, 24
  br i1 %go, label %fill, label %use
use:
  %k = and i32 %a, 15
  %nk = sub i32 0, %k
  %under = getelementptr i32, ptr addrspace(5) %arr, i32 %nk
  %p0 = getelementptr i32, ptr addrspace(5) %under, i32 19
  %r0 = load volatile i32, ptr addrspace(5) %p0, align 4
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %r0, ptr addrspace(1) %o.1, align 4
  %far = add i32 %k, 300
  %over = getelementptr i32, ptr addrspace(5) %arr, i32 %far
  %p1 = getelementptr i8, ptr addrspace(5) %over, i32 -1193
  %c1 = load volatile i8, ptr addrspace(5) %p1, align 1
  %r1 = sext i8 %c1 to i32
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %r1, ptr addrspace(1) %o.2, align 4
  %nu = or i32 %u, -8
  %uunder = getelementptr i32, ptr addrspace(5) %arr, i32 %nu
  %p2 = getelementptr i32, ptr addrspace(5) %uunder, i32 17
  store volatile i32 %tid, ptr addrspace(5) %p2, align 4
  %p3 = getelementptr i32, ptr addrspace(5) %uunder, i32 %k
  %p4 = getelementptr i32, ptr addrspace(5) %p3, i32 8
  %r2 = load volatile i32, ptr addrspace(5) %p4, align 4
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %r2, ptr addrspace(1) %o.3, align 4
  %g0 = getelementptr i32, ptr addrspace(1) %in, i32 %nk
  %g1 = getelementptr i32, ptr addrspace(1) %g0, i32 100
  %r3 = load i32, ptr addrspace(1) %g1, align 4
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %r3, ptr addrspace(1) %o.4, align 4
  %wrap = or i32 %a, -64
  %back = add i32 %wrap, 70
  %bz = zext i32 %back to i64
  %g2 = getelementptr i32, ptr addrspace(1) %in, i64 %bz
  %r4 = load i32, ptr addrspace(1) %g2, align 4
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i32 %r4, ptr addrspace(1) %o.5, align 4
  ret void
}

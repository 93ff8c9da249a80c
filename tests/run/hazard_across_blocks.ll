; RUN: %check_on_every_target %s %t
; Producer/consumer pairs that need wait states (wide store then data overwrite, divide,
; carry chains, float result used as a scalar address), joined by short and long paths.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %base = shl i32 %tid, 4
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %base
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %base
  %v = load <4 x i32>, ptr addrspace(1) %src, align 4
  %a.p = getelementptr i32, ptr addrspace(1) %src, i32 4
  %a = load i32, ptr addrspace(1) %a.p, align 4
  %b.p = getelementptr i32, ptr addrspace(1) %src, i32 5
  %b = load i32, ptr addrspace(1) %b.p, align 4
  %u.p = getelementptr i32, ptr addrspace(1) %in, i32 11
  %u = load i32, ptr addrspace(1) %u.p, align 4
  %um = and i32 %u, 4095
  %uf = sitofp i32 %um to float
  %uq = fdiv float %uf, 7.0
  %ui = fptosi float %uq to i32
  %c = icmp slt i32 %u, 0
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store <4 x i32> %v, ptr addrspace(1) %o.1, align 4
  br i1 %c, label %long, label %join
long:
  %m = mul <4 x i32> %v, <i32 3, i32 5, i32 7, i32 9>
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store <4 x i32> %m, ptr addrspace(1) %o.2, align 4
  br label %join
join:
  %w = phi <4 x i32> [ %v, %entry ], [ %m, %long ]
  %w1 = xor <4 x i32> %w, <i32 1, i32 2, i32 3, i32 4>
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 8
  store <4 x i32> %w1, ptr addrspace(1) %o.3, align 4
  %tp = getelementptr i32, ptr addrspace(1) %in, i32 %ui
  %t = load i32, ptr addrspace(1) %tp, align 4
  %b1 = or i32 %b, 1
  %x = sitofp i32 %a to float
  %y = sitofp i32 %b1 to float
  %q = fdiv float %x, %y
  %d = icmp ult i32 %a, %t
  br i1 %d, label %again, label %tail
again:
  %q2 = fdiv float %q, %y
  br label %tail
tail:
  %r = phi float [ %q, %join ], [ %q2, %again ]
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 12
  store float %r, ptr addrspace(1) %o.4, align 4
  %A.l = zext i32 %a to i64
  %A.h = zext i32 %b to i64
  %A.s = shl i64 %A.h, 32
  %A = or i64 %A.s, %A.l
  %B.l = zext i32 %t to i64
  %B.h = zext i32 %a to i64
  %B.s = shl i64 %B.h, 32
  %B = or i64 %B.s, %B.l
  %S = add i64 %A, %B
  %cy = icmp ult i64 %S, %A
  %R = select i1 %cy, i64 %S, i64 %B
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 14
  store i64 %R, ptr addrspace(1) %o.5, align 4
  ret void
}

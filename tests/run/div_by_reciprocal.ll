; RUN: %check_on_every_target %s %t
; Divisions narrow enough to tempt a float reciprocal, with numerators one below a
; multiple of the divisor, and all-ones numerators that only look narrow.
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
  %dm = and i32 %b, 8191
  %d = add i32 %dm, 1
  %n = or i32 %a, 12582912
  %n24 = and i32 %n, 16777215
  %rem = urem i32 %n24, %d
  %mult = sub i32 %n24, %rem
  %below = sub i32 %mult, 1
  %b24 = and i32 %below, 16777215
  %q0 = udiv i32 %b24, %d
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %q0, ptr addrspace(1) %o.1, align 4
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %rem, ptr addrspace(1) %o.2, align 4
  %even = and i32 %n24, 16777214
  %next = or i32 %even, 1
  %q2 = udiv i32 %even, %next
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %q2, ptr addrspace(1) %o.3, align 4
  %n23 = lshr i32 %n24, 1
  %rem23 = urem i32 %n23, %d
  %m23 = sub i32 %n23, %rem23
  %bl23 = sub i32 %m23, 1
  %b23 = and i32 %bl23, 8388607
  %q3 = udiv i32 %b23, %d
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %q3, ptr addrspace(1) %o.4, align 4
  %ones = or i32 %a, -256
  %t1 = add i32 %tid, 1
  %q4 = udiv i32 %ones, %t1
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i32 %q4, ptr addrspace(1) %o.5, align 4
  %r5 = urem i32 %ones, %t1
  %o.6 = getelementptr i32, ptr addrspace(1) %dst, i32 5
  store i32 %r5, ptr addrspace(1) %o.6, align 4
  %sa = ashr i32 %a, 8
  %sneg = icmp slt i32 %b, 0
  %sn = select i1 %sneg, i32 -8388608, i32 %sa
  %sd0 = ashr i32 %b, 28
  %sd = or i32 %sd0, 1
  %q6 = sdiv i32 %sn, %sd
  %o.7 = getelementptr i32, ptr addrspace(1) %dst, i32 6
  store i32 %q6, ptr addrspace(1) %o.7, align 4
  %r7 = srem i32 %sa, %sd
  %o.8 = getelementptr i32, ptr addrspace(1) %dst, i32 7
  store i32 %r7, ptr addrspace(1) %o.8, align 4
  ret void
}

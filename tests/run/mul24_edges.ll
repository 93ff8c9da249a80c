; RUN: %check_on_every_target %s %t
; Multiplies with operands just inside and just outside 24 bits, signed and unsigned,
; with 64-bit products, addends and high halves.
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
  %c.p = getelementptr i32, ptr addrspace(1) %src, i32 2
  %c = load i32, ptr addrspace(1) %c.p, align 4
  %ua = and i32 %a, 16777215
  %ub = and i32 %b, 16777215
  %u25 = and i32 %b, 33554431
  %sa = ashr i32 %a, 8
  %sb = ashr i32 %b, 8
  %s25 = ashr i32 %b, 7
  %r0 = mul i32 %ua, %u25
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %r0, ptr addrspace(1) %o.1, align 4
  %r1 = mul i32 %sa, %s25
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %r1, ptr addrspace(1) %o.2, align 4
  %r2 = mul i32 %ua, %sb
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %r2, ptr addrspace(1) %o.3, align 4
  %edge = or i32 %ub, 16777214
  %inc = add i32 %edge, 1
  %r3 = mul i32 %ua, %inc
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %r3, ptr addrspace(1) %o.4, align 4
  %UA = zext i32 %ua to i64
  %UB = zext i32 %ub to i64
  %SA = sext i32 %sa to i64
  %SB = sext i32 %sb to i64
  %C = sext i32 %c to i64
  %P = mul i64 %UA, %UB
  %R4 = add i64 %P, %C
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i64 %R4, ptr addrspace(1) %o.5, align 4
  %Q = mul i64 %SA, %SB
  %R6 = sub i64 %Q, %C
  %o.6 = getelementptr i32, ptr addrspace(1) %dst, i32 6
  store i64 %R6, ptr addrspace(1) %o.6, align 4
  %R8 = mul i64 %UA, %SB
  %o.7 = getelementptr i32, ptr addrspace(1) %dst, i32 8
  store i64 %R8, ptr addrspace(1) %o.7, align 4
  %SQ = mul i64 %UB, %UB
  %H = lshr i64 %SQ, 32
  %r10 = trunc i64 %H to i32
  %o.8 = getelementptr i32, ptr addrspace(1) %dst, i32 10
  store i32 %r10, ptr addrspace(1) %o.8, align 4
  %low = mul i32 %ua, %ub
  %R12 = zext i32 %low to i64
  %o.9 = getelementptr i32, ptr addrspace(1) %dst, i32 12
  store i64 %R12, ptr addrspace(1) %o.9, align 4
  %r14 = lshr i32 %low, 24
  %o.10 = getelementptr i32, ptr addrspace(1) %dst, i32 14
  store i32 %r14, ptr addrspace(1) %o.10, align 4
  ret void
}

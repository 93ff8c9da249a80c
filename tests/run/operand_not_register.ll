; RUN: %check_on_every_target %s %t
; Byte and half-word extract/merge patterns whose other operand is a stack address,
; a constant or a scalar, where a peephole might expect a vector register.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %buf = alloca [8 x i8], align 4, addrspace(5)
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %base = shl i32 %tid, 4
  %src = getelementptr i32, ptr addrspace(1) %in, i32 %base
  %dst = getelementptr i32, ptr addrspace(1) %out, i32 %base
  %a.p = getelementptr i32, ptr addrspace(1) %src, i32 0
  %a = load i32, ptr addrspace(1) %a.p, align 4
  %b.p = getelementptr i32, ptr addrspace(1) %src, i32 1
  %b = load i32, ptr addrspace(1) %b.p, align 4
  %u.p = getelementptr i32, ptr addrspace(1) %in, i32 5
  %u = load i32, ptr addrspace(1) %u.p, align 4
  store volatile i32 %a, ptr addrspace(5) %buf, align 4
  %w1 = getelementptr i8, ptr addrspace(5) %buf, i32 4
  store volatile i32 %b, ptr addrspace(5) %w1, align 4
  %odd = getelementptr i8, ptr addrspace(5) %buf, i32 3
  store volatile i8 90, ptr addrspace(5) %odd, align 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %h = phi i32 [ 255, %entry ], [ %h1, %loop ]
  %mix = xor i32 %i, %b
  %at = and i32 %mix, 7
  %p = getelementptr i8, ptr addrspace(5) %buf, i32 %at
  %c = load volatile i8, ptr addrspace(5) %p, align 1
  %cz = zext i8 %c to i32
  %hs = mul i32 %h, 33
  %h1 = or i32 %hs, %cz
  %i1 = add i32 %i, 1
  %go = icmp ult i32 %i1, 7
  br i1 %go, label %loop, label %done
done:
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %h1, ptr addrspace(1) %o.1, align 4
  %ah = lshr i32 %a, 16
  %r1 = or i32 %ah, -16777216
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %r1, ptr addrspace(1) %o.2, align 4
  %ab = and i32 %a, 255
  %r2 = sub i32 17, %ab
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %r2, ptr addrspace(1) %o.3, align 4
  %uh = and i32 %u, -65536
  %r3 = or i32 %ah, %uh
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %r3, ptr addrspace(1) %o.4, align 4
  %k = lshr i32 305419896, 16
  %r4 = or i32 %k, %ab
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i32 %r4, ptr addrspace(1) %o.5, align 4
  %z = select i1 true, i32 65535, i32 %b
  %r5 = and i32 %z, %b
  %o.6 = getelementptr i32, ptr addrspace(1) %dst, i32 5
  store i32 %r5, ptr addrspace(1) %o.6, align 4
  ret void
}

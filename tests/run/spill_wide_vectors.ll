; RUN: %check_on_every_target %s %t
; Ten 32-word vectors stay live across a divergent branch and loop, so the widest register
; tuples must be split or spilled while some lanes are switched off.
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
  %off = and i32 %a, 511
  %win = getelementptr i32, ptr addrspace(1) %in, i32 %off
  %p0 = getelementptr i32, ptr addrspace(1) %win, i32 0
  %v0 = load volatile <32 x i32>, ptr addrspace(1) %p0, align 4
  %p1 = getelementptr i32, ptr addrspace(1) %win, i32 41
  %v1 = load volatile <32 x i32>, ptr addrspace(1) %p1, align 4
  %p2 = getelementptr i32, ptr addrspace(1) %win, i32 82
  %v2 = load volatile <32 x i32>, ptr addrspace(1) %p2, align 4
  %p3 = getelementptr i32, ptr addrspace(1) %win, i32 123
  %v3 = load volatile <32 x i32>, ptr addrspace(1) %p3, align 4
  %p4 = getelementptr i32, ptr addrspace(1) %win, i32 164
  %v4 = load volatile <32 x i32>, ptr addrspace(1) %p4, align 4
  %p5 = getelementptr i32, ptr addrspace(1) %win, i32 205
  %v5 = load volatile <32 x i32>, ptr addrspace(1) %p5, align 4
  %p6 = getelementptr i32, ptr addrspace(1) %win, i32 246
  %v6 = load volatile <32 x i32>, ptr addrspace(1) %p6, align 4
  %p7 = getelementptr i32, ptr addrspace(1) %win, i32 287
  %v7 = load volatile <32 x i32>, ptr addrspace(1) %p7, align 4
  %p8 = getelementptr i32, ptr addrspace(1) %win, i32 328
  %v8 = load volatile <32 x i32>, ptr addrspace(1) %p8, align 4
  %p9 = getelementptr i32, ptr addrspace(1) %win, i32 369
  %v9 = load volatile <32 x i32>, ptr addrspace(1) %p9, align 4
  %n = and i32 %b, 3
  %take = icmp slt i32 %b, 0
  br i1 %take, label %loop, label %join
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %x = phi <32 x i32> [ %v0, %entry ], [ %x1, %loop ]
  %lp = getelementptr i32, ptr addrspace(1) %win, i32 %i
  %l = load volatile <32 x i32>, ptr addrspace(1) %lp, align 4
  %xm = mul <32 x i32> %x, %v1
  %x1 = xor <32 x i32> %xm, %l
  %i1 = add i32 %i, 1
  %go = icmp ult i32 %i, %n
  br i1 %go, label %loop, label %join
join:
  %s0 = phi <32 x i32> [ %v2, %entry ], [ %x1, %loop ]
  %t0 = xor <32 x i32> %s0, %v0
  %s1 = add <32 x i32> %t0, %s0
  %t1 = xor <32 x i32> %s1, %v1
  %s2 = add <32 x i32> %t1, %s0
  %t2 = xor <32 x i32> %s2, %v2
  %s3 = add <32 x i32> %t2, %s0
  %t3 = xor <32 x i32> %s3, %v3
  %s4 = add <32 x i32> %t3, %s0
  %t4 = xor <32 x i32> %s4, %v4
  %s5 = add <32 x i32> %t4, %s0
  %t5 = xor <32 x i32> %s5, %v5
  %s6 = add <32 x i32> %t5, %s0
  %t6 = xor <32 x i32> %s6, %v6
  %s7 = add <32 x i32> %t6, %s0
  %t7 = xor <32 x i32> %s7, %v7
  %s8 = add <32 x i32> %t7, %s0
  %t8 = xor <32 x i32> %s8, %v8
  %s9 = add <32 x i32> %t8, %s0
  %t9 = xor <32 x i32> %s9, %v9
  %s10 = add <32 x i32> %t9, %s0
  %lo = shufflevector <32 x i32> %s10, <32 x i32> zeroinitializer, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %hi = shufflevector <32 x i32> %s10, <32 x i32> zeroinitializer, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %r = sub <16 x i32> %lo, %hi
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store <16 x i32> %r, ptr addrspace(1) %o.1, align 4
  ret void
}

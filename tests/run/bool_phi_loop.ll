; RUN: %check_on_every_target %s %t
; Booleans carried round nested divergent loops (swapped, toggled, set on one arm);
; bits of lanes that are switched off must be kept.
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
  %u.p = getelementptr i32, ptr addrspace(1) %in, i32 9
  %u = load i32, ptr addrspace(1) %u.p, align 4
  %n = and i32 %a, 7
  %p0 = icmp slt i32 %a, 0
  %q0 = icmp slt i32 %u, 0
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %join ]
  %p = phi i1 [ %p0, %entry ], [ %q, %join ]
  %q = phi i1 [ %q0, %entry ], [ %r, %join ]
  %tick = phi i1 [ false, %entry ], [ %tock, %join ]
  %log = phi i32 [ 1, %entry ], [ %log1, %join ]
  %bs = lshr i32 %b, %i
  %enter = trunc i32 %bs to i1
  br i1 %enter, label %inner, label %join
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %prev = phi i1 [ %p, %outer ], [ %cur, %inner ]
  %j1 = add i32 %j, 1
  %v = mul i32 %j1, %a
  %big = icmp ugt i32 %v, %b
  %cur = xor i1 %big, %prev
  %lim = and i32 %bs, 3
  %more = icmp ult i32 %j, %lim
  br i1 %more, label %inner, label %join
join:
  %r = phi i1 [ %tick, %outer ], [ %prev, %inner ]
  %set = phi i1 [ false, %outer ], [ true, %inner ]
  %tock = xor i1 %tick, true
  %rz = zext i1 %r to i32
  %log2 = shl i32 %log, 1
  %log1 = or i32 %log2, %rz
  %i1 = add i32 %i, 1
  %go = icmp ult i32 %i, %n
  br i1 %go, label %outer, label %done
done:
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %log1, ptr addrspace(1) %o.1, align 4
  %r1 = sext i1 %p to i32
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %r1, ptr addrspace(1) %o.2, align 4
  %r2 = zext i1 %q to i32
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %r2, ptr addrspace(1) %o.3, align 4
  %r3 = select i1 %tock, i32 %a, i32 %b
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %r3, ptr addrspace(1) %o.4, align 4
  %r4 = zext i1 %set to i32
  %o.5 = getelementptr i32, ptr addrspace(1) %dst, i32 4
  store i32 %r4, ptr addrspace(1) %o.5, align 4
  ret void
}

; RUN: %check_on_every_target %s %t
; A three-block cycle entered at any of its blocks by a divergent switch with duplicate
; edges, and left by two different exits.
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
  %sel = and i32 %a, 7
  %f0 = and i32 %b, 15
  switch i32 %sel, label %red [ i32 1, label %green  i32 6, label %green  i32 3, label %blue  i32 4, label %blue  i32 7, label %done ]
red:
  %rx = phi i32 [ %a, %entry ], [ %bx1, %blue ], [ %gx1, %pick ]
  %rf = phi i32 [ %f0, %entry ], [ %bf1, %blue ], [ %gf1, %pick ]
  %rx1 = mul i32 %rx, 40503
  %rodd = icmp slt i32 %rx1, 0
  br i1 %rodd, label %green, label %blue
green:
  %gx = phi i32 [ %b, %entry ], [ %b, %entry ], [ %rx1, %red ]
  %gf = phi i32 [ %f0, %entry ], [ %f0, %entry ], [ %rf, %red ]
  %gx1 = add i32 %gx, %b
  %gf1 = sub i32 %gf, 1
  %gout = icmp slt i32 %gf1, 0
  br i1 %gout, label %done, label %pick
pick:
  %gbit = and i32 %gx1, 256
  %gback = icmp eq i32 %gbit, 0
  br i1 %gback, label %red, label %blue
blue:
  %bx = phi i32 [ %tid, %entry ], [ %tid, %entry ], [ %rx1, %red ], [ %gx1, %pick ]
  %bf = phi i32 [ 5, %entry ], [ 5, %entry ], [ %rf, %red ], [ %gf1, %pick ]
  %bx1 = xor i32 %bx, %a
  %bf1 = sub i32 %bf, 2
  %o.1 = getelementptr i32, ptr addrspace(1) %dst, i32 3
  store i32 %bx1, ptr addrspace(1) %o.1, align 4
  %bout = icmp slt i32 %bf1, 0
  br i1 %bout, label %done, label %red
done:
  %x = phi i32 [ 9, %entry ], [ %gx1, %green ], [ %bx1, %blue ]
  %f = phi i32 [ %f0, %entry ], [ %gf1, %green ], [ %bf1, %blue ]
  %via = phi i32 [ 1, %entry ], [ 2, %green ], [ 3, %blue ]
  %o.2 = getelementptr i32, ptr addrspace(1) %dst, i32 0
  store i32 %x, ptr addrspace(1) %o.2, align 4
  %o.3 = getelementptr i32, ptr addrspace(1) %dst, i32 1
  store i32 %f, ptr addrspace(1) %o.3, align 4
  %o.4 = getelementptr i32, ptr addrspace(1) %dst, i32 2
  store i32 %via, ptr addrspace(1) %o.4, align 4
  ret void
}

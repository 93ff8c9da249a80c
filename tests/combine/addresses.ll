; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=sink %s -o - | FileCheck %s
; RUN: wavelc -mcpu=gfx600 -verify-machineinstrs -stop-after=sink %s -o - | FileCheck %s --check-prefix=GFX6

; The group's part goes to the base and the lane's to a 32-bit offset. Far constants share a second
; offset.
; CHECK-LABEL: @base_offset_immediate
; CHECK:      %[[WIDE:.]] = shl i64 %{{.}}, 10
; CHECK-NEXT: %[[BASE:.]] = ptradd ptr addrspace(1) %p, i64 %[[WIDE]], scale 1
; CHECK-NEXT: %[[LANE:.]] = shl i32 %{{.}}, 2
; CHECK-NEXT: %[[NEAR:.]] = ptradd unsigned ptr addrspace(1) %[[BASE]], i32 %[[LANE]], scale 1
; CHECK-NEXT: store i32 1, ptr addrspace(1) %[[NEAR]], offset -64,
; CHECK-NEXT: %[[MOVED:.]] = add i32 %[[LANE]], 40960
; CHECK-NEXT: %[[FAR:.]] = ptradd unsigned ptr addrspace(1) %[[BASE]], i32 %[[MOVED]], scale 1
; CHECK-NEXT: store i32 2, ptr addrspace(1) %[[FAR]], offset -960,
; CHECK-NEXT: store i32 3, ptr addrspace(1) %[[FAR]], offset 3040,
define amdgpu_kernel void @base_offset_immediate(ptr addrspace(1) %p) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl nsw i32 %group, 8
  %index = add nsw i32 %first, %lane
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %a = getelementptr i32, ptr addrspace(1) %own, i32 -16
  %b = getelementptr i32, ptr addrspace(1) %own, i32 10000
  %c = getelementptr i32, ptr addrspace(1) %own, i32 11000
  store i32 1, ptr addrspace(1) %a
  store i32 2, ptr addrspace(1) %b
  store i32 3, ptr addrspace(1) %c
  ret void
}

; Without nsw the sum may wrap, so it stays whole.
; CHECK-LABEL: @may_wrap
; CHECK:      %[[SUM:.]] = add i32 %{{.}}, 1
; CHECK-NEXT: %[[ADDRESS:.]] = ptradd ptr addrspace(1) %p, i32 %[[SUM]], scale 4
; CHECK-NEXT: store i32 1, ptr addrspace(1) %[[ADDRESS]], align 4
define amdgpu_kernel void @may_wrap(ptr addrspace(1) %p, i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %n, %lane
  %index = add i32 %sum, 1
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %index
  store i32 1, ptr addrspace(1) %a
  ret void
}

; A bounded counter joins the lane's offset.
; CHECK-LABEL: @counter
; CHECK:      phi i32
; CHECK-NOT:  i64
; CHECK:      ptradd unsigned ptr addrspace(1) %p
define amdgpu_kernel void @counter(ptr addrspace(1) %p) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %row = shl i32 %i, 10
  %index = add i32 %row, %lane
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %index
  store i32 %i, ptr addrspace(1) %a
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; Where the register alone must be a valid address, a constant moves only within an object.
; CHECK-LABEL: @valid_base
; CHECK:      store i32 1, ptr %flat, offset 8,
; CHECK:      store i32 2, ptr %{{[0-9]+}}, align
; CHECK:      store i32 3, ptr addrspace(5) %scratch, offset 8,
; CHECK:      store i32 4, ptr addrspace(5) %{{[0-9]+}}, align
; CHECK:      store i32 5, ptr addrspace(3) %lds, offset 16,
; GFX6-LABEL: @valid_lds_base
; GFX6:       store i32 5, ptr addrspace(3) %{{[0-9]+}}, align
; GFX6:       store i32 6, ptr addrspace(3) %lds, offset 32,
define void @valid_base(ptr %flat, ptr addrspace(5) %scratch) {
  %a = getelementptr inbounds i8, ptr %flat, i32 8
  store i32 1, ptr %a
  %b = getelementptr i8, ptr %flat, i32 16
  store i32 2, ptr %b
  %c = getelementptr inbounds i8, ptr addrspace(5) %scratch, i32 8
  store i32 3, ptr addrspace(5) %c
  %d = getelementptr i8, ptr addrspace(5) %scratch, i32 16
  store i32 4, ptr addrspace(5) %d
  ret void
}

define void @valid_lds_base(ptr addrspace(3) %lds) {
  %a = getelementptr i8, ptr addrspace(3) %lds, i32 16
  store i32 5, ptr addrspace(3) %a
  %b = getelementptr inbounds i8, ptr addrspace(3) %lds, i32 32
  store i32 6, ptr addrspace(3) %b
  ret void
}

; An address is computed in the branch that needs it.
; CHECK-LABEL: @sunk
; CHECK:      br i1
; CHECK:      bb1:
; CHECK-NEXT: @llvm.amdgcn.mul.u24(i32 %0, i32 12)
; CHECK-NEXT: ptradd unsigned
; CHECK-NEXT: store
define amdgpu_kernel void @sunk(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr [3 x i32], ptr addrspace(1) %p, i32 %lane
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %then, label %exit
then:
  store i32 1, ptr addrspace(1) %a
  br label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

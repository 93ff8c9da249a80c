; RUN: wavelc -mcpu=gfx1100 -O0 -verify-machineinstrs -stop-after=infer-address-spaces %s -o - \
; RUN:   | FileCheck %s

@shared = internal addrspace(3) global [64 x i32] undef

; CHECK-LABEL: @through_a_loop(
; CHECK: phi ptr addrspace(1)
; CHECK: store i32 0, ptr addrspace(1)
; CHECK: icmp eq ptr addrspace(1)
define amdgpu_kernel void @through_a_loop(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %begin, %entry ], [ %next, %loop ]
  store i32 0, ptr %at
  %next = getelementptr i32, ptr %at, i32 1
  %last = icmp eq ptr %next, %end
  br i1 %last, label %done, label %loop
done:
  ret void
}

; A choice between two spaces stays flat, and so does a pointer that is stored.
; CHECK-LABEL: @mixed(
; CHECK: [[ELEMENT:%.*]] = ptradd ptr addrspace(3) @shared
; CHECK: [[FLAT:%.*]] = addrspacecast ptr addrspace(3) [[ELEMENT]] to ptr
; CHECK: [[EITHER:%.*]] = select i1 %c, ptr %p, ptr [[FLAT]]
; CHECK: store i32 1, ptr [[EITHER]]
; CHECK: store ptr %p, ptr addrspace(3) [[ELEMENT]]
define amdgpu_kernel void @mixed(ptr %p, i1 %c, i32 %i) {
  %base = addrspacecast ptr addrspace(3) @shared to ptr
  %element = getelementptr i32, ptr %base, i32 %i
  %either = select i1 %c, ptr %p, ptr %element
  store i32 1, ptr %either
  store ptr %p, ptr %element
  ret void
}

; CHECK-LABEL: @not_a_kernel(
; CHECK: store i32 1, ptr %p
define void @not_a_kernel(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; A null pointer is in no segment, whichever space it came from.
; CHECK-LABEL: @null_is_not_shared(
; CHECK: [[SHARED:%.*]] = icmp ne ptr addrspace(3) %p,
; CHECK: select i1 [[SHARED]], i32 1, i32 2
define i32 @null_is_not_shared(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  %result = select i1 %shared, i32 1, i32 2
  ret i32 %result
}

; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=simplify %s -o - | FileCheck %s

%pair = type { i32, i32 }

define internal i32 @clamp(i32 %x) {
  %low = icmp slt i32 %x, 0
  br i1 %low, label %zero, label %keep
zero:
  ret i32 0
keep:
  ret i32 %x
}

define internal i32 @overwrite(ptr addrspace(5) byval(%pair) %p) {
  store i32 7, ptr addrspace(5) %p
  %second = getelementptr %pair, ptr addrspace(5) %p, i32 0, i32 1
  %value = load i32, ptr addrspace(5) %second
  %clamped = call i32 @clamp(i32 %value)
  ret i32 %clamped
}

; The callee writes to its own copy, so the first member is still %a.
; CHECK-LABEL: @by_value(
; CHECK-NOT: alloca
; CHECK: [[CLAMPED:%.*]] = call i32 @llvm.smax{{.*}}(i32 %b, i32 0)
; CHECK-NEXT: add i32 [[CLAMPED]], %a
define amdgpu_kernel void @by_value(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %p = alloca %pair, addrspace(5)
  %second = getelementptr %pair, ptr addrspace(5) %p, i32 0, i32 1
  store i32 %a, ptr addrspace(5) %p
  store i32 %b, ptr addrspace(5) %second
  %result = call i32 @overwrite(ptr addrspace(5) byval(%pair) %p)
  %first = load i32, ptr addrspace(5) %p
  %sum = add i32 %result, %first
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@recursive(
; CHECK-NEXT: bb0:
; CHECK-NEXT: call void @recursive()
; CHECK-NEXT: ret void
define void @recursive() {
  call void @recursive()
  ret void
}

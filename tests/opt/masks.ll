; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=simplify %s -o - | FileCheck %s

; The gate gives 0 in the first row, and so does the activation.
; CHECK-LABEL: @masked_again(
; CHECK: [[ACTIVE:%.*]] = {{.*}}maxnum
; CHECK-NEXT: ret float [[ACTIVE]]
define float @masked_again(ptr addrspace(1) %p, i32 %row) {
entry:
  %is_inside = icmp sgt i32 %row, 0
  br i1 %is_inside, label %load, label %join
load:
  %loaded = load <2 x float>, ptr addrspace(1) %p
  br label %join
join:
  %pair = phi <2 x float> [%loaded, %load], [zeroinitializer, %entry]
  %x = extractelement <2 x float> %pair, i32 1
  %is_positive = fcmp nsz ogt float %x, 0.0
  %active = select nsz i1 %is_positive, float %x, float 0.0
  %is_outside = icmp slt i32 %row, 1
  %result = select i1 %is_outside, float 0.0, float %active
  ret float %result
}

; The mask covers a row that the gate lets through.
; CHECK-LABEL: @wider_mask(
; CHECK: select
define float @wider_mask(ptr addrspace(1) %p, i32 %row) {
entry:
  %is_inside = icmp sgt i32 %row, 0
  br i1 %is_inside, label %load, label %join
load:
  %loaded = load float, ptr addrspace(1) %p
  br label %join
join:
  %x = phi float [%loaded, %load], [0.0, %entry]
  %is_outside = icmp slt i32 %row, 2
  %result = select i1 %is_outside, float 0.0, float %x
  ret float %result
}

; The activation turns the gate's 0 into 1.
; CHECK-LABEL: @other_constant(
; CHECK: select
define float @other_constant(ptr addrspace(1) %p, i1 %is_inside) {
entry:
  br i1 %is_inside, label %load, label %join
load:
  %loaded = load float, ptr addrspace(1) %p
  br label %join
join:
  %x = phi float [%loaded, %load], [0.0, %entry]
  %active = call float @llvm.maxnum.f32(float %x, float 1.0)
  %result = select i1 %is_inside, float %active, float 0.0
  ret float %result
}

; CHECK-LABEL: @test_of_gated(
; CHECK: [[TEST:%.*]] = fcmp
; CHECK-NEXT: ret i1 [[TEST]]
define i1 @test_of_gated(ptr addrspace(1) %p, i1 %is_inside) {
entry:
  br i1 %is_inside, label %load, label %join
load:
  %loaded = load float, ptr addrspace(1) %p
  br label %join
join:
  %x = phi float [%loaded, %load], [0.0, %entry]
  %is_positive = fcmp ogt float %x, 0.0
  %result = and i1 %is_inside, %is_positive
  ret i1 %result
}

; CHECK-LABEL: @last_match(
; CHECK: [[SECOND:%.*]] = icmp eq i32 %j, %k
; CHECK-NEXT: [[EARLIER:%.*]] = select {{.*}}%first, float %x, float %old
; CHECK-NEXT: select {{.*}}[[SECOND]], float %y, float [[EARLIER]]
define float @last_match(i1 %first, i32 %j, i32 %k, float %x, float %y, float %old) {
  %second = icmp eq i32 %j, %k
  %not_second = icmp ne i32 %j, %k
  %any = or i1 %first, %second
  %new = select i1 %not_second, float %x, float %y
  %result = select i1 %any, float %new, float %old
  ret float %result
}

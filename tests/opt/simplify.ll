; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=simplify %s -o - | FileCheck %s
; The forms that simplification must reach. tests/unit/simplify_test.c checks that it is right.

; CHECK-LABEL: @extrema(
; CHECK-NEXT: bb0:
; CHECK-NEXT: @llvm.smin
; CHECK-NEXT: @llvm.umax
; CHECK-NEXT: @llvm.smax{{.*}}, i32 7)
; CHECK-NEXT: ret
define i32 @extrema(i32 %a, i32 %b) {
  %sge = icmp sge i32 %a, %b
  %x = select i1 %sge, i32 %b, i32 %a
  %ule = icmp ule i32 %x, %b
  %y = select i1 %ule, i32 %b, i32 %x
  %sle = icmp sle i32 %y, 7
  %z = select i1 %sle, i32 7, i32 %y
  ret i32 %z
}

; CHECK-LABEL: @non_negative(
; CHECK: [[ID:%.*]] = call i32 @llvm.amdgcn.workitem.id.x()
; CHECK-NEXT: lshr i32 [[ID]], 3
; CHECK-NEXT: ret
define i32 @non_negative() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %masked = and i32 %id, 1023
  %quotient = sdiv i32 %masked, 8
  ret i32 %quotient
}

; CHECK-LABEL: @flags_intersect(
; CHECK: [[SUM:%.*]] = add i32 %a, %b
; CHECK-NEXT: mul i32 [[SUM]], [[SUM]]
define i32 @flags_intersect(i32 %a, i32 %b) {
  %x = add nsw i32 %a, %b
  %y = add i32 %b, %a
  %product = mul i32 %x, %y
  ret i32 %product
}

; Only the sum that cannot wrap gives up its constant.
; CHECK-LABEL: @offsets(
; CHECK: [[BASE:%.*]] = ptradd ptr addrspace(1) %p, i32 %i, scale 4
; CHECK-NEXT: ptradd ptr addrspace(1) [[BASE]], i64 12, scale 1
; CHECK: [[WRAPS:%.*]] = add i32 %i, 5
; CHECK-NEXT: ptradd ptr addrspace(1) %p, i32 [[WRAPS]], scale 4
define void @offsets(ptr addrspace(1) %p, i32 %i) {
  %exact = add nsw i32 %i, 3
  %first = getelementptr i32, ptr addrspace(1) %p, i32 %exact
  store i32 0, ptr addrspace(1) %first
  %wraps = add i32 %i, 5
  %second = getelementptr i32, ptr addrspace(1) %p, i32 %wraps
  store i32 0, ptr addrspace(1) %second
  ret void
}

; Adding +0.0 changes -0.0, and a third is not exact: each needs its flag.
; CHECK-LABEL: @float_flags(
; CHECK-NEXT: bb0:
; CHECK-NEXT: fsub float %a, %b
; CHECK-NEXT: fadd float %{{.*}}, 0.0
; CHECK-NEXT: fdiv float %{{.*}}, 3.0
; CHECK-NEXT: fmul arcp float %{{.*}}, 0x3FD5555560000000
; CHECK-NEXT: ret
define float @float_flags(float %a, float %b) {
  %negated = fmul float %b, -1.0
  %difference = fadd float %a, %negated
  %kept = fadd float %difference, 0.0
  %dropped = fadd nsz float %kept, 0.0
  %divided = fdiv float %dropped, 3.0
  %multiplied = fdiv arcp float %divided, 3.0
  ret float %multiplied
}

; CHECK-LABEL: @denormal_kept(
; CHECK: ret float 0x3800000000000000
define float @denormal_kept() {
  %tiny = fmul float 0x3810000000000000, 0.5
  ret float %tiny
}

; CHECK-LABEL: @denormal_flushed(
; CHECK: fmul
define float @denormal_flushed() "denormal-fp-math-f32"="preserve-sign" {
  %tiny = fmul float 0x3810000000000000, 0.5
  ret float %tiny
}

; A store to another object changes nothing; one that may alias, or a barrier, does.
; CHECK-LABEL: @loads(
; CHECK-NOT: load
; CHECK: store i32 %x, ptr addrspace(1) %r
; CHECK-NEXT: load i32, ptr addrspace(1) %q
; CHECK: s.barrier
; CHECK-NEXT: load i32, ptr addrspace(1) %p
define void @loads(ptr addrspace(1) noalias %p, ptr addrspace(1) %q, ptr addrspace(1) %r, i32 %x) {
  store i32 %x, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %q
  %forwarded = load i32, ptr addrspace(1) %p
  store i32 %forwarded, ptr addrspace(1) %r
  %reloaded = load i32, ptr addrspace(1) %q
  call void @llvm.amdgcn.s.barrier()
  %shared = load i32, ptr addrspace(1) %p
  %sum = add i32 %reloaded, %shared
  store i32 %sum, ptr addrspace(1) %r
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK-COUNT-2: readfirstlane
define i32 @convergent(i32 %x, i1 %c) {
entry:
  %all = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  br i1 %c, label %some, label %join
some:
  %few = call i32 @llvm.amdgcn.readfirstlane(i32 %x)
  br label %join
join:
  %result = phi i32 [ %all, %entry ], [ %few, %some ]
  ret i32 %result
}

; CHECK-LABEL: @triangle(
; CHECK-NEXT: bb0:
; CHECK-NEXT: [[SUM:%.*]] = add i32 %x, 5
; CHECK-NEXT: select i1 %c, i32 [[SUM]], i32 %x
define i32 @triangle(i32 %x, i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %sum = add i32 %x, 5
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %sum, %arm ]
  ret i32 %result
}

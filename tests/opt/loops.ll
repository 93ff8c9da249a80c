; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=sink-into-branches %s -o - \
; RUN:   | FileCheck %s

; The load from %q leaves the loop, behind the guard; the one from %r may see the stores.
; CHECK-LABEL: @rotated(
; CHECK: br i1
; CHECK: load i32, ptr addrspace(1) %q
; CHECK: [[I:%.*]] = phi i32
; CHECK: load i32, ptr addrspace(1) %r
; CHECK: store
; CHECK-NEXT: [[NEXT:%.*]] = add i32 [[I]], 1
; CHECK-NEXT: [[MORE:%.*]] = icmp ult i32 [[NEXT]], %n
; CHECK-NEXT: br i1 [[MORE]]
define void @rotated(ptr addrspace(1) %p, ptr addrspace(1) noalias %q, ptr addrspace(1) %r, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %fixed = load i32, ptr addrspace(1) %q
  %changing = load i32, ptr addrspace(1) %r
  %sum = add i32 %fixed, %changing
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %sum, ptr addrspace(1) %at
  br label %test
done:
  ret void
}

; CHECK-LABEL: @unrolled(
; CHECK-NEXT: bb0:
; CHECK-NEXT: store i32 0, ptr addrspace(1) %p
; CHECK-NEXT: ptradd ptr addrspace(1) %p, i64 4,
; CHECK-NEXT: store i32 1,
; CHECK-NEXT: ptradd ptr addrspace(1) %p, i64 8,
; CHECK-NEXT: store i32 2,
; CHECK-NEXT: ret void
define void @unrolled(ptr addrspace(1) %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %at
  br label %test
done:
  ret void
}

; 13 divides 169, and the copies share one address.
; CHECK-LABEL: @partly_unrolled(
; CHECK: [[I:%.*]] = phi i32
; CHECK: [[BASE:%.*]] = ptradd ptr addrspace(1) %p, i32 [[I]], scale 4
; CHECK: ptradd ptr addrspace(1) [[BASE]], i64 48,
; CHECK: [[NEXT:%.*]] = add i32 [[I]], 13
; CHECK-NEXT: icmp ult i32 [[NEXT]], 169
define void @partly_unrolled(ptr addrspace(1) %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 169
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %at
  br label %test
done:
  ret void
}

; The body is too large to unroll. The first and the last trip each leave out a store, and those
; between need no test.
; CHECK-LABEL: @peeled(
; CHECK-NEXT: bb0:
; CHECK-NEXT: store i32 0, ptr addrspace(1) %q
; CHECK: [[I:%.*]] = phi i32 [1, %bb0]
; CHECK-NEXT: store i32 [[I]], ptr addrspace(1) %p
; CHECK-NEXT: store i32 [[I]], ptr addrspace(1) %q
; CHECK: [[NEXT:%.*]] = add i32 [[I]], 1
; CHECK-NEXT: icmp ne i32 [[NEXT]], 99
; CHECK: store i32 99, ptr addrspace(1) %p
; CHECK-NOT: ptr addrspace(1) %q
; CHECK: ret void
define void @peeled(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %row) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %has_left = icmp sgt i32 %i, 0
  br i1 %has_left, label %left, label %middle
left:
  store volatile i32 %i, ptr addrspace(1) %p
  br label %middle
middle:
  %has_right = icmp slt i32 %i, 99
  br i1 %has_right, label %right, label %latch
right:
  store volatile i32 %i, ptr addrspace(1) %q
  br label %latch
latch:
  %old = load <96 x i32>, ptr addrspace(3) %row
  %new = mul <96 x i32> %old, %old
  store <96 x i32> %new, ptr addrspace(3) %row
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %body, label %done
done:
  ret void
}

; Peeling would copy three of the six trips, so all are copied.
; CHECK-LABEL: @nearly_peeled(
; CHECK-NOT: phi
; CHECK: ret void
define void @nearly_peeled(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %row) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %has_left = icmp sgt i32 %i, 0
  br i1 %has_left, label %left, label %middle
left:
  store volatile i32 %i, ptr addrspace(1) %p
  br label %middle
middle:
  %has_right = icmp slt i32 %i, 5
  br i1 %has_right, label %right, label %latch
right:
  store volatile i32 %i, ptr addrspace(1) %q
  br label %latch
latch:
  %old = load <94 x i32>, ptr addrspace(3) %row
  %square = mul <94 x i32> %old, %old
  %cube = mul <94 x i32> %square, %old
  %new = add <94 x i32> %cube, %square
  store <94 x i32> %new, ptr addrspace(3) %row
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %body, label %done
done:
  ret void
}

; CHECK-LABEL: @array_to_registers(
; CHECK-NEXT: bb0:
; CHECK-NEXT: store i32 77,
define void @array_to_registers(ptr addrspace(1) %p) {
entry:
  %array = alloca [100 x i32]
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 100
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %at
  br label %test
done:
  %one = getelementptr i32, ptr %array, i32 77
  %value = load i32, ptr %one
  store i32 %value, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @accumulator(
; CHECK-NOT: phi float
; CHECK: [[SUMS:%.*]] = phi <2 x float>
; CHECK-NOT: phi float
; CHECK: fadd <2 x float> [[SUMS]], %v
define void @accumulator(ptr addrspace(1) %p, <2 x float> %v, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %x = phi float [ 0.0, %entry ], [ %x.next, %body ]
  %y = phi float [ 0.0, %entry ], [ %y.next, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %half = insertelement <2 x float> poison, float %x, i32 0
  %whole = insertelement <2 x float> %half, float %y, i32 1
  %sums = fadd <2 x float> %whole, %v
  store <2 x float> %sums, ptr addrspace(1) %p
  %x.next = extractelement <2 x float> %sums, i32 0
  %y.next = extractelement <2 x float> %sums, i32 1
  br label %test
done:
  ret void
}

; The first load may not pass the store; the second may follow its user.
; CHECK-LABEL: @sunk(
; CHECK: load i32, ptr addrspace(1) %p
; CHECK-NEXT: store
; CHECK-NEXT: br i1
; CHECK: load i32, ptr addrspace(1) %r
; CHECK-NEXT: mul
define void @sunk(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) %r, i1 %c) {
entry:
  %early = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %q
  %late = load i32, ptr addrspace(1) %r
  %product = mul i32 %early, %late
  br i1 %c, label %arm, label %done
arm:
  store i32 %product, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

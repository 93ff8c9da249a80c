; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=sink-into-branches %s -o - \
; RUN:   | FileCheck %s

; CHECK-LABEL: @stores(
; CHECK: br i1 %gate
; CHECK-NOT: br
; CHECK: store i32 1,
; CHECK-NOT: br
; CHECK: store i32 2,
; CHECK-NOT: br i1
; CHECK: ret void
define void @stores(ptr addrspace(1) %p, i1 %gate) {
entry:
  br i1 %gate, label %first, label %between
first:
  store i32 1, ptr addrspace(1) %p
  br label %between
between:
  %next = getelementptr i32, ptr addrspace(1) %p, i32 1
  br i1 %gate, label %second, label %done
second:
  store i32 2, ptr addrspace(1) %next
  br label %done
done:
  ret void
}

; The input lists the phis' blocks in different orders.
; CHECK-LABEL: @loads(
; CHECK: br i1 %gate
; CHECK: [[A:%.*]] = load i32, ptr addrspace(1) %p
; CHECK-NEXT: [[B:%.*]] = load i32, ptr addrspace(1) %q
; CHECK: [[X:%.*]] = phi i32 [5, %bb0], {{\[}}[[A]], %bb1]
; CHECK-NEXT: [[Y:%.*]] = phi i32 [6, %bb0], {{\[}}[[B]], %bb1]
; CHECK-NEXT: [[TRIPLE:%.*]] = mul i32 [[X]], 3
; CHECK-NEXT: sub i32 [[TRIPLE]], [[Y]]
define i32 @loads(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %gate) {
entry:
  br i1 %gate, label %first, label %between
first:
  %a = load i32, ptr addrspace(1) %p
  br label %between
between:
  %x = phi i32 [ %a, %first ], [ 5, %entry ]
  %triple = mul i32 %x, 3
  br i1 %gate, label %second, label %done
second:
  %b = load i32, ptr addrspace(1) %q
  br label %done
done:
  %y = phi i32 [ 6, %between ], [ %b, %second ]
  %result = sub i32 %triple, %y
  ret i32 %result
}

; CHECK-LABEL: @load_between_stores(
; CHECK: store i32 1,
; CHECK: load
; CHECK: br i1 %gate
; CHECK: store i32 2,
define i32 @load_between_stores(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %gate) {
entry:
  br i1 %gate, label %first, label %between
first:
  store i32 1, ptr addrspace(1) %p
  br label %between
between:
  %seen = load i32, ptr addrspace(1) %q
  br i1 %gate, label %second, label %done
second:
  store i32 2, ptr addrspace(1) %p
  br label %done
done:
  ret i32 %seen
}

; CHECK-LABEL: @second_needs_first(
; CHECK: phi i32
; CHECK: br i1 %gate
; CHECK: store
define i32 @second_needs_first(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %gate) {
entry:
  br i1 %gate, label %first, label %between
first:
  %a = load i32, ptr addrspace(1) %p
  br label %between
between:
  %x = phi i32 [ %a, %first ], [ 5, %entry ]
  br i1 %gate, label %second, label %done
second:
  store i32 %x, ptr addrspace(1) %q
  br label %done
done:
  ret i32 %x
}

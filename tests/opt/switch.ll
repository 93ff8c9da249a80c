; RUN: wavelc -mcpu=gfx1100 -O0 -verify-machineinstrs -stop-after=lower-switch %s -o - | FileCheck %s

; Five ranges are split in two, and the neighbours 3, 4 and 5 take one test.
; CHECK-LABEL: @search(
; CHECK-NOT: switch
; CHECK: icmp ult i32 %x, 9
; CHECK: icmp eq i32 %x, 1
; CHECK: [[DISTANCE:%.*]] = sub i32 %x, 3
; CHECK-NEXT: icmp ule i32 [[DISTANCE]], 2
; CHECK: icmp eq i32 %x, 9
; CHECK: icmp eq i32 %x, 20
; CHECK: icmp eq i32 %x, -1
define i32 @search(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 5, label %a  i32 -1, label %b  i32 3, label %a  i32 4, label %a
                               i32 1, label %b  i32 9, label %b  i32 20, label %a ]
a:
  br label %done
b:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ 1, %a ], [ 2, %b ]
  ret i32 %result
}

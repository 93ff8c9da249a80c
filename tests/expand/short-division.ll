; Known ranges choose the cheaper forms of division. integers.test checks their results.
; RUN: wavelc -mcpu=gfx1100 -run-pass=expand -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: @small_by_constant
; CHECK-NOT: umulhigh
; CHECK: [[PRODUCT:%[0-9]+]] = mul {{.*}}, 1171
; CHECK-NEXT: lshr i32 [[PRODUCT]], 13
define i32 @small_by_constant(i32 %x) {
  %small = and i32 %x, 1023
  %quotient = sdiv i32 %small, 7
  ret i32 %quotient
}

; CHECK-LABEL: @sixteen_bits
; CHECK-NOT: umulhigh
; CHECK: amdgcn.rcp
; CHECK-NOT: umulhigh
; CHECK: ret
define i16 @sixteen_bits(i16 %a, i16 %b) {
  %quotient = udiv i16 %a, %b
  ret i16 %quotient
}

; The two share one 32-bit division.
; CHECK-LABEL: @long_but_narrow
; CHECK-NOT: mul {{.*}}i64
; CHECK-COUNT-2: umulhigh
; CHECK-NOT: {{umulhigh|mul .*i64}}
; CHECK: ret
define i64 @long_but_narrow(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %quotient = sdiv i64 %x, %y
  %remainder = srem i64 %x, %y
  %sum = add i64 %quotient, %remainder
  ret i64 %sum
}

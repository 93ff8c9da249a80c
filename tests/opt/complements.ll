; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=simplify %s -o - \
; RUN:   | FileCheck %s --implicit-check-not=xor

; CHECK: smin{{.*}}%a, {{.*}}%b
define i64 @least(i64 %a, i64 %b) {
  %not_a = xor i64 %a, -1
  %not_b = xor i64 %b, -1
  %is_less = icmp slt i64 %not_a, %not_b
  %greatest = select i1 %is_less, i64 %not_b, i64 %not_a
  %result = xor i64 %greatest, -1
  ret i64 %result
}

; CHECK: umax{{.*}}%a, {{.*}}-8
define i32 @with_constant(i32 %a) {
  %not_a = xor i32 %a, -1
  %least = call i32 @llvm.umin.i32(i32 %not_a, i32 7)
  %result = xor i32 %least, -1
  ret i32 %result
}

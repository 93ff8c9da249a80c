; Names of up to eight bytes are looked up as numbers. These must all stay apart.
; RUN: wavelc -mcpu=gfx1100 -run-pass=none %s -o - | FileCheck %s

; CHECK:      %[[A:[0-9]+]] = add i32 %x, 1
; CHECK-NEXT: %[[B:[0-9]+]] = add i32 %[[A]], 2
; CHECK-NEXT: %[[C:[0-9]+]] = add i32 %[[B]], 3
; CHECK-NEXT: %[[D:[0-9]+]] = add i32 %[[C]], 4
; CHECK-NEXT: %[[E:[0-9]+]] = add i32 %[[D]], 5
; CHECK-NEXT: %[[F:[0-9]+]] = add i32 %[[E]], 6
; CHECK-NEXT: %[[G:[0-9]+]] = add i32 %[[F]], 7
; CHECK-NEXT: %[[H:[0-9]+]] = add i32 %[[G]], 8
; CHECK-NEXT: ret i32 %[[H]]
define i32 @f(i32 %x) {
  %bcdefgh = add i32 %x, 1
  %abcdefgh = add i32 %bcdefgh, 2
  %cbcdefgh = add i32 %"abcdefgh", 3
  %abcdefgi = add i32 %cbcdefgh, 4
  %aabcdefgh = add i32 %abcdefgi, 5
  %"\00bcdefgh" = add i32 %aabcdefgh, 6
  %"bcdefgh\00" = add i32 %"\00bcdefgh", 7
  %"\00" = add i32 %"bcdefgh\00", 8
  ret i32 %"\00"
}

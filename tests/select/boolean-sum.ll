; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --implicit-check-not=v_cmp --implicit-check-not=v_cndmask

; A boolean from memory is widened without becoming a lane mask.
; CHECK: global_load_u8
define i32 @widened(ptr addrspace(1) %p) {
  %flag = load i1, ptr addrspace(1) %p
  %number = zext i1 %flag to i32
  ret i32 %number
}

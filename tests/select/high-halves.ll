; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-NOT: v_lshrrev_b32
; CHECK: v_cmp_lt_f16_e32 vcc_lo, v0.l, v0.h
; CHECK: v_cndmask_b16 {{v[0-9]+}}.l, v0.l, v0.h, vcc_lo
define half @greater_half(<2 x half> %pair) {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  %is_less = fcmp olt half %low, %high
  %result = select i1 %is_less, half %high, half %low
  ret half %result
}

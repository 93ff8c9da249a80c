; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --implicit-check-not=v_bfe --implicit-check-not=v_lshrrev

; CHECK-DAG: v_cvt_f32_ubyte0_e32 v{{[0-9]+}}, v0
; CHECK-DAG: v_cvt_f32_ubyte2_e32 v{{[0-9]+}}, v1
; CHECK-DAG: v_cvt_f32_ubyte3_e32 v{{[0-9]+}}, v2
define <3 x float> @bytes(i32 %a, i32 %b, i32 %c) {
  %first = and i32 %a, 255
  %shifted = lshr i32 %b, 16
  %third = trunc i32 %shifted to i8
  %fourth = lshr i32 %c, 24
  %x = sitofp i32 %first to float
  %y = uitofp i8 %third to float
  %z = uitofp i32 %fourth to float
  %one = insertelement <3 x float> poison, float %x, i32 0
  %two = insertelement <3 x float> %one, float %y, i32 1
  %all = insertelement <3 x float> %two, float %z, i32 2
  ret <3 x float> %all
}

; RUN: wavelc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}widened_sum:
; CHECK:       v_fma_mix_f32 v0, v0, 1.0, -v1 op_sel_hi:[0,1,1]
define float @widened_sum(float %a, half %b) {
  %wide = fpext half %b to float
  %r = fsub float %a, %wide
  ret float %r
}

; A constant is a half or is in a register, as in llc's code. No half is 1 / (2 pi) to 24 bits.
; CHECK-LABEL: {{^}}constant_terms:
; CHECK:       s_mov_b32 [[INEXACT:s[0-9]+]], 0.15915494
; CHECK:       v_fma_mix_f32 v0, v0, 2.0, [[INEXACT]] op_sel_hi:[1,1,0]
define float @constant_terms(half %a) {
  %wide = fpext half %a to float
  %r = call float @llvm.fma.f32(float %wide, float 2.0, float 0x3FC45F3060000000)
  ret float %r
}

; CHECK-LABEL: {{^}}rounded_once:
; CHECK:       v_fma_mixlo_f16 [[BOTH:v[0-9]+]], v0, v2, neg(0)
; CHECK:       v_fma_mixhi_f16 [[BOTH]], v1, v2, neg(0)
define <2 x half> @rounded_once(float %a, float %b, float %c) {
  %x = fmul contract float %a, %c
  %y = fmul contract float %b, %c
  %low = fptrunc float %x to half
  %high = fptrunc float %y to half
  %p = insertelement <2 x half> poison, half %low, i32 0
  %r = insertelement <2 x half> %p, half %high, i32 1
  ret <2 x half> %r
}

; CHECK-LABEL: {{^}}rounded_twice:
; CHECK:       v_mul_f32
; CHECK:       v_cvt_f16_f32
define half @rounded_twice(float %a, float %b) {
  %x = fmul float %a, %b
  %r = fptrunc float %x to half
  ret half %r
}

; CHECK-LABEL: {{^}}reciprocal_root:
; CHECK:       v_rsq_f32
; CHECK-NOT:   v_sqrt
; CHECK:       s_setpc_b64
define float @reciprocal_root(float %a, float %b) {
  %sum = fadd float %b, 0.125
  %root = call float @llvm.sqrt.f32(float %sum)
  %r = fdiv afn contract float %a, %root
  ret float %r
}

; CHECK-LABEL: {{^}}uniform_maximum:
; CHECK-NOT:   s_cselect
; CHECK:       v_cndmask_b32
define float @uniform_maximum(float inreg %a, float inreg %b, float inreg %c) {
  %less = fcmp olt float %a, %b
  %r = select i1 %less, float %c, float %a
  ret float %r
}

; A select against a zero is a minimum or a maximum only if both zeros come out as they would of the
; select. The instructions put -0 below +0, and `nsz` on the compare allows nothing.
; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}above_plus_zero:
; CHECK:       v_max_f32
define float @above_plus_zero(float %a, float %b) {
  %x = fadd float %a, %b
  %keeps = fcmp ogt float %x, 0.0
  %r = select i1 %keeps, float %x, float 0.0
  ret float %r
}

; CHECK-LABEL: {{^}}at_most_plus_zero:
; CHECK:       v_min_f64
define double @at_most_plus_zero(double %a, double %b) {
  %x = fadd double %a, %b
  %drops = fcmp ugt double %x, 0.0
  %r = select i1 %drops, double 0.0, double %x
  ret double %r
}

; -0 stays -0.
; CHECK-LABEL: {{^}}at_least_plus_zero:
; CHECK-NOT:   v_max
; CHECK:       v_cndmask
define float @at_least_plus_zero(float %a, float %b) {
  %x = fadd float %a, %b
  %keeps = fcmp nsz oge float %x, 0.0
  %r = select i1 %keeps, float %x, float 0.0
  ret float %r
}

; -0 becomes +0.
; CHECK-LABEL: {{^}}below_plus_zero:
; CHECK-NOT:   v_min
; CHECK:       {{v_cndmask|v_dual_cndmask}}
define double @below_plus_zero(double %a, double %b) {
  %x = fadd double %a, %b
  %keeps = fcmp nsz olt double %x, 0.0
  %r = select i1 %keeps, double %x, double 0.0
  ret double %r
}

; +0 becomes -0.
; CHECK-LABEL: {{^}}above_minus_zero:
; CHECK-NOT:   v_max
; CHECK:       v_cndmask
define float @above_minus_zero(float %a, float %b) {
  %x = fadd float %a, %b
  %keeps = fcmp nsz ogt float %x, -0.0
  %r = select i1 %keeps, float %x, float -0.0
  ret float %r
}

; CHECK-LABEL: {{^}}either_zero:
; CHECK:       v_max_f32
define float @either_zero(float %a, float %b) {
  %x = fadd float %a, %b
  %keeps = fcmp oge float %x, 0.0
  %r = select nsz i1 %keeps, float %x, float 0.0
  ret float %r
}

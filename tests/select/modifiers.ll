; Where negations, absolute values, clamps and scalings end up.
; The expected lines are made by tools/update_checks.py.
; ONLY-LINES-WITH:  V_
; RUN: %llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=amdgpu-isel -verify-machineinstrs %s -o - | FileCheck --check-prefixes=CHECK %s

; CHECK-LABEL: name: clamp{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 1, 0, implicit $mode, implicit $exec
define float @clamp(float %a, float %b) {
  %x = fadd float %a, %b
  %m = call float @llvm.maxnum(float %x, float 0.0)
  %r = call float @llvm.minnum(float %m, float 1.0)
  ret float %r
}

; CHECK-LABEL: name: clamp_half{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_MUL_F16_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 1, 0, implicit $mode, implicit $exec
define half @clamp_half(half %a, half %b) {
  %x = fmul half %a, %b
  %m = call half @llvm.maxnum(half %x, half 0.0)
  %r = call half @llvm.minnum(half %m, half 1.0)
  ret half %r
}

; CHECK-LABEL: name: clamp_keeping_nans{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; CHECK: [[R3:%[0-9]+]]:vgpr_32 = V_MED3_F32_e64 0, [[R0]], 0, 0, 0, 1065353216, 0, 0, implicit $mode, implicit $exec
define float @clamp_keeping_nans(float %a, float %b) "amdgpu-dx10-clamp"="false" {
  %x = fadd float %a, %b
  %m = call float @llvm.maxnum(float %x, float 0.0)
  %r = call float @llvm.minnum(float %m, float 1.0)
  ret float %r
}

; CHECK-LABEL: name: minus_zero_is_no_clamp{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; CHECK: [[R3:%[0-9]+]]:vgpr_32 = V_MAX_F32_e32 -2147483648, [[R0]], implicit $mode, implicit $exec
; CHECK: [[R4:%[0-9]+]]:vgpr_32 = V_MIN_F32_e64 0, [[R3]], 0, 1065353216, 0, 0, implicit $mode, implicit $exec
define float @minus_zero_is_no_clamp(float %a, float %b) {
  %x = fadd float %a, %b
  %m = call float @llvm.maxnum(float %x, float -0.0)
  %r = call float @llvm.minnum(float %m, float 1.0)
  ret float %r
}

; CHECK-LABEL: name: median_intrinsic_as_clamp{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 1, 0, implicit $mode, implicit $exec
define float @median_intrinsic_as_clamp(float %a, float %b) {
  %x = fadd float %a, %b
  %r = call float @llvm.amdgcn.fmed3(float 0.0, float %x, float 1.0)
  ret float %r
}

; CHECK-LABEL: name: omod{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 3, implicit $mode, implicit $exec
define float @omod(float %a, float %b) #0 {
  %x = fadd float %a, %b
  %r = fmul nsz float %x, 0.5
  ret float %r
}

; CHECK-LABEL: name: omod_then_clamp{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 1, 2, implicit $mode, implicit $exec
define float @omod_then_clamp(float %a, float %b) #0 {
  %x = fadd float %a, %b
  %y = fmul nsz float %x, 4.0
  %m = call float @llvm.maxnum(float %y, float 0.0)
  %r = call float @llvm.minnum(float %m, float 1.0)
  ret float %r
}

; CHECK-LABEL: name: omod_would_lose_minus_zero{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; CHECK: [[R3:%[0-9]+]]:vgpr_32 = V_MUL_F32_e64 0, [[R0]], 0, 1056964608, 0, 0, implicit $mode, implicit $exec
define float @omod_would_lose_minus_zero(float %a, float %b) #0 {
  %x = fadd float %a, %b
  %r = fmul float %x, 0.5
  ret float %r
}

; CHECK-LABEL: name: omod_is_ignored_in_ieee_mode{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; CHECK: [[R3:%[0-9]+]]:vgpr_32 = nsz V_MUL_F32_e64 0, [[R0]], 0, 1056964608, 0, 0, implicit $mode, implicit $exec
define float @omod_is_ignored_in_ieee_mode(float %a, float %b) {
  %x = fadd float %a, %b
  %r = fmul nsz float %x, 0.5
  ret float %r
}

; CHECK-LABEL: name: negated_product{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_MUL_F32_e64 0, [[R1:%[0-9]+]], 1, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
define float @negated_product(float %a, float %b) {
  %x = fmul float %a, %b
  %r = fneg float %x
  ret float %r
}

; CHECK-LABEL: name: negated_sum_keeps_its_zero{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; CHECK: [[R3:%[0-9]+]]:vgpr_32 = V_XOR_B32_e32 -2147483648, [[R0]], implicit $exec
define float @negated_sum_keeps_its_zero(float %a, float %b) {
  %x = fadd float %a, %b
  %r = fsub float -0.0, %x
  ret float %r
}

; CHECK-LABEL: name: zero_has_no_inline_negative{{$}}
; CHECK: [[R0:%[0-9]+]]:sreg_64_xexec = V_CMP_EQ_U32_e64 [[R1:%[0-9]+]], 0, implicit $exec
; CHECK: [[R2:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 1, [[R3:%[0-9]+]], [[R0]], implicit $exec
; CHECK: [[R4:%[0-9]+]]:vgpr_32 = V_ADD_F32_e64 0, [[R2]], 0, [[R5:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
define float @zero_has_no_inline_negative(i32 %k, float %a, float %b) {
  %p = icmp eq i32 %k, 0
  %x = fneg float %a
  %s = select i1 %p, float %x, float 0.0
  %r = fadd float %s, %b
  ret float %r
}

; CHECK-LABEL: name: literal_becomes_inline{{$}}
; CHECK: [[R0:%[0-9]+]]:sreg_64_xexec = V_CMP_EQ_U32_e64 [[R1:%[0-9]+]], 0, implicit $exec
; CHECK: [[R2:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, 1042479491, 0, [[R3:%[0-9]+]], [[R0]], implicit $exec
; CHECK: [[R4:%[0-9]+]]:vgpr_32 = V_SUB_F32_e64 0, [[R5:%[0-9]+]], 0, [[R2]], 0, 0, implicit $mode, implicit $exec
define float @literal_becomes_inline(i32 %k, float %a, float %b) {
  %p = icmp eq i32 %k, 0
  %x = fneg float %a
  %s = select i1 %p, float %x, float 0xBFC45F3060000000
  %r = fadd float %s, %b
  ret float %r
}

; CHECK-LABEL: name: both_arms{{$}}
; CHECK: [[R0:%[0-9]+]]:sreg_64_xexec = V_CMP_EQ_U32_e64 [[R1:%[0-9]+]], 0, implicit $exec
; CHECK: [[R2:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R3:%[0-9]+]], 0, [[R4:%[0-9]+]], [[R0]], implicit $exec
; CHECK: [[R5:%[0-9]+]]:vgpr_32 = V_SUB_F32_e64 0, [[R3]], 0, [[R2]], 0, 0, implicit $mode, implicit $exec
define float @both_arms(i32 %k, float %a, float %b) {
  %y = fneg float %b
  %p = icmp eq i32 %k, 0
  %x = fneg float %a
  %s = select i1 %p, float %x, float %y
  %r = fadd float %s, %b
  ret float %r
}

; CHECK-LABEL: name: half_negation_moves{{$}}
; CHECK: [[R0:%[0-9]+]]:sreg_64_xexec = V_CMP_EQ_U32_e64 [[R1:%[0-9]+]], 0, implicit $exec
; CHECK: [[R2:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R3:%[0-9]+]], 0, [[R4:%[0-9]+]], [[R0]], implicit $exec
; CHECK: [[R5:%[0-9]+]]:vgpr_32 = V_SUB_F16_e64 0, [[R6:%[0-9]+]], 0, [[R2]], 0, 0, implicit $mode, implicit $exec
define half @half_negation_moves(i32 %k, half %a, half %b) {
  %p = icmp eq i32 %k, 0
  %x = fneg half %a
  %s = select i1 %p, half %x, half 2.0
  %r = fadd half %s, %b
  ret half %r
}

; CHECK-LABEL: name: half_absolute_stays_for_a_negative{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_AND_B32_e32 32767, [[R1:%[0-9]+]], implicit $exec
; CHECK: [[R2:%[0-9]+]]:sreg_64_xexec = V_CMP_EQ_U32_e64 [[R3:%[0-9]+]], 0, implicit $exec
; CHECK: [[R4:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R5:%[0-9]+]], 0, [[R0]], [[R2]], implicit $exec
; CHECK: [[R6:%[0-9]+]]:vgpr_32 = V_ADD_F16_e64 0, [[R4]], 0, [[R7:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
define half @half_absolute_stays_for_a_negative(i32 %k, half %a, half %b) {
  %p = icmp eq i32 %k, 0
  %x = call half @llvm.fabs(half %a)
  %s = select i1 %p, half %x, half -2.0
  %r = fadd half %s, %b
  ret half %r
}

; CHECK-LABEL: name: literal_addend{{$}}
; CHECK: [[R0:%[0-9]+]]:vgpr_32 = V_MADAK_F32 [[R1:%[0-9]+]], [[R2:%[0-9]+]], 1092616192, implicit $mode, implicit $exec
define float @literal_addend(float %a, float %b) #0 {
  %r = call float @llvm.fmuladd(float %a, float %b, float 10.0)
  ret float %r
}

attributes #0 = { "amdgpu-ieee"="false" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

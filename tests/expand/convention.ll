; Arguments and results take the registers that llc gives them.
; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 %s -o - | FileCheck %s --check-prefixes=CHECK,WIDENED
; RUN: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 %s -o - | FileCheck %s --check-prefixes=CHECK,WIDENED
; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o - | FileCheck %s --check-prefixes=CHECK,PACKED
; RUN: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o - | FileCheck %s --check-prefixes=CHECK,PACKED

; CHECK-LABEL: after_odd_types:
; CHECK: v_mov_b32{{.*}} v0, v15
define i32 @after_odd_types(<3 x i8> %a, i65 %b, <2 x i48> %c, <2 x i1> %d, {i8, [1 x double]} %e,
                            {} %nothing, i32 %last) {
  ret i32 %last
}

; CHECK-LABEL: after_halves:
; WIDENED: v_mov_b32{{.*}} v0, v5
; PACKED: v_mov_b32{{.*}} v0, v3
define i32 @after_halves(<3 x half> %a, <2 x bfloat> %b, i32 %last) {
  ret i32 %last
}

; CHECK-LABEL: half_result:
; WIDENED: v_cvt_f32_f16
; PACKED-NOT: v_cvt
; CHECK: s_setpc_b64
define half @half_result(i16 %bits) {
  %number = bitcast i16 %bits to half
  ret half %number
}

; CHECK-LABEL: extended_result:
; CHECK: v_bfe_i32 v0, v0, 0, 8
define signext i8 @extended_result(i32 %number) {
  %byte = trunc i32 %number to i8
  ret i8 %byte
}

; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}sigmoid:
; CHECK-NOT:   v_cmp
; CHECK:       v_mul_f32_e32 v0, 0xbfb8aa3b, v0
; CHECK-NOT:   v_cmp
; CHECK:       v_exp_f32
; CHECK-NOT:   v_ldexp
; CHECK:       s_setpc_b64
define float @sigmoid(float %x) {
  %negated = fsub float 0.0, %x
  %exponent = fmul float %negated, 0x3FF7154760000000
  %power = call float @llvm.exp2.f32(float %exponent)
  %r = fadd float %power, 1.0
  ret float %r
}

; CHECK-LABEL: {{^}}tiny_addend:
; CHECK:       v_ldexp_f32
define float @tiny_addend(float %x) {
  %power = call float @llvm.exp2.f32(float %x)
  %r = fadd float %power, 0x3810000000000000
  ret float %r
}

; CHECK-LABEL: {{^}}rectifier:
; CHECK:       v_max_f32_e32 v0, 0, v{{[0-9]+}}
define float @rectifier(float %a, float %b) {
  %x = fadd float %a, %b
  %is_positive = fcmp nsz olt float 0.0, %x
  %r = select i1 %is_positive, float %x, float 0.0
  ret float %r
}

; CHECK-LABEL: {{^}}keeps_nan:
; CHECK:       v_cndmask_b32
define float @keeps_nan(float %x) {
  %is_small = fcmp olt float %x, 2.0
  %r = select i1 %is_small, float 2.0, float %x
  ret float %r
}

; CHECK-LABEL: {{^}}choice_by_bit:
; CHECK:       v_bfe_i32 v0, v0, 4, 1
; CHECK:       v_and_b32_e32 v0, 0x804, v0
define i32 @choice_by_bit(i32 %x) {
  %bit = and i32 %x, 16
  %is_clear = icmp eq i32 %bit, 0
  %r = select i1 %is_clear, i32 0, i32 2052
  ret i32 %r
}

; CHECK-LABEL: {{^}}rows:
; CHECK:       v_mul_lo_u32
; CHECK-NOT:   v_mul_lo_u32
; CHECK:       s_endpgm
define amdgpu_kernel void @rows(ptr addrspace(1) %p, i32 %stride) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next = or disjoint i32 %id, 1024
  %a = mul i32 %id, %stride
  %b = mul i32 %next, %stride
  store volatile i32 %a, ptr addrspace(1) %p
  store volatile i32 %b, ptr addrspace(1) %p
  ret void
}

; 107 trips: two, and then fifteen rounds of seven.
; CHECK-LABEL: {{^}}prime_count:
; CHECK-COUNT-2: ds_store_b32
; CHECK-NOT:   ds_store_b32
; CHECK:       [[LOOP:.LBB[0-9_]+]]:
; CHECK-COUNT-7: ds_store_b32
; CHECK-NOT:   ds_store_b32
; CHECK:       s_cbranch_scc1 [[LOOP]]
define void @prime_count(ptr addrspace(3) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr addrspace(3) %p
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 107
  br i1 %again, label %loop, label %end
end:
  ret void
}

; RUN: wavelc -mcpu=gfx1100 -mattr=+wavefrontsize64 -verify-machineinstrs %s -o - \
; RUN:   | FileCheck %s --check-prefix=STALLS
; RUN: wavelc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s --check-prefix=IN-ORDER

; Two chains advance side by side, but only on a chip that would stall on one.
; STALLS-COUNT-2: v_floor_f32
; STALLS-COUNT-2: v_mul_f32
; STALLS-COUNT-2: v_ceil_f32
; STALLS-COUNT-2: v_add_f32
; IN-ORDER: v_floor_f32
; IN-ORDER: v_ceil_f32
; IN-ORDER: v_floor_f32
; IN-ORDER: v_ceil_f32
define amdgpu_kernel void @chains(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <2 x float>, ptr addrspace(1) %p, i32 %lane
  %pair = load <2 x float>, ptr addrspace(1) %at
  %a0 = extractelement <2 x float> %pair, i32 0
  %b0 = extractelement <2 x float> %pair, i32 1
  %a1 = call float @llvm.floor.f32(float %a0)
  %a2 = fmul float %a1, 1.5
  %a3 = call float @llvm.ceil.f32(float %a2)
  %a4 = fadd float %a3, 2.5
  %b1 = call float @llvm.floor.f32(float %b0)
  %b2 = fmul float %b1, 3.5
  %b3 = call float @llvm.ceil.f32(float %b2)
  %b4 = fadd float %b3, 4.5
  %difference = fsub float %a4, %b4
  store float %difference, ptr addrspace(1) %at
  ret void
}

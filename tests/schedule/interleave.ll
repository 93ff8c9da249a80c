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

; The wait states between a compare and its select are filled with the other compares.
; IN-ORDER-LABEL: masks:
; IN-ORDER-NOT: s_nop
; IN-ORDER: s_endpgm
define amdgpu_kernel void @masks(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <3 x float>, ptr addrspace(1) %p, i32 %lane
  %all = load <3 x float>, ptr addrspace(1) %at
  %a = extractelement <3 x float> %all, i32 0
  %b = extractelement <3 x float> %all, i32 1
  %c = extractelement <3 x float> %all, i32 2
  %a_small = fcmp olt float %a, 1.0
  %x = select i1 %a_small, float %b, float 2.0
  %b_small = fcmp olt float %b, 1.0
  %y = select i1 %b_small, float %c, float 2.0
  %c_small = fcmp olt float %c, 1.0
  %z = select i1 %c_small, float %a, float 2.0
  %product = fmul float %x, %y
  %sum = fadd float %product, %z
  store float %sum, ptr addrspace(1) %at
  ret void
}

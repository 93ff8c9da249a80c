; Divergence picks the unit, with and without optimisation.
; The expected lines are made by tools/update_checks.py.
; ONLY-LINES-WITH:  [SV]_(MIN|MAX|MED|MUL|RCP|CMP|CND|CSEL)
; RUN: %llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=amdgpu-isel -verify-machineinstrs %s -o - | FileCheck --check-prefixes=ALL,GFX9 %s
; RUN: %llc -mtriple=amdgcn -mcpu=gfx900 -O0 -stop-after=amdgpu-isel -verify-machineinstrs %s -o - | FileCheck --check-prefixes=ALL,GFX9 %s
; RUN: %llc -mtriple=amdgcn -mcpu=gfx1200 -stop-after=amdgpu-isel -verify-machineinstrs %s -o - | FileCheck --check-prefixes=ALL,GFX12 %s

; ALL-LABEL: name: uniform_minimum{{$}}
; ALL: [[R0:%[0-9]+]]:sreg_32 = S_MIN_I32 [[R1:%[0-9]+]], [[R2:%[0-9]+]], implicit-def dead $scc
define i32 @uniform_minimum(i32 inreg %a, i32 inreg %b) {
  %p = icmp sge i32 %a, %b
  %r = select i1 %p, i32 %b, i32 %a
  ret i32 %r
}

; ALL-LABEL: name: uniform_maximum{{$}}
; ALL: [[R0:%[0-9]+]]:sreg_32 = S_MAX_U32 [[R1:%[0-9]+]], [[R2:%[0-9]+]], implicit-def dead $scc
define i32 @uniform_maximum(i32 inreg %a, i32 inreg %b) {
  %p = icmp ule i32 %a, %b
  %r = select i1 %p, i32 %b, i32 %a
  ret i32 %r
}

; ALL-LABEL: name: one_divergent_source{{$}}
; ALL: [[R0:%[0-9]+]]:vgpr_32 = V_MIN_U32_e64 [[R1:%[0-9]+]], [[R2:%[0-9]+]], implicit $exec
define i32 @one_divergent_source(i32 inreg %a, i32 %b) {
  %p = icmp ult i32 %a, %b
  %r = select i1 %p, i32 %a, i32 %b
  ret i32 %r
}

; GFX9-LABEL: name: uniform_float{{$}}
; GFX9: [[R0:%[0-9]+]]:vgpr_32 = V_MUL_F32_e64 0, [[R1:%[0-9]+]], 0, [[R2:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; GFX12-LABEL: name: uniform_float{{$}}
; GFX12: [[R0:%[0-9]+]]:sreg_32 = S_MUL_F32 [[R1:%[0-9]+]], [[R2:%[0-9]+]], implicit $mode
define float @uniform_float(float inreg %a, float inreg %b) {
  %r = fmul float %a, %b
  ret float %r
}

; ALL-LABEL: name: after_vector_only_work{{$}}
; ALL: [[R0:%[0-9]+]]:vgpr_32 = V_RCP_F32_e64 0, [[R1:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
; ALL: [[R2:%[0-9]+]]:vgpr_32 = V_MUL_F32_e64 0, [[R0]], 0, [[R3:%[0-9]+]], 0, 0, implicit $mode, implicit $exec
define float @after_vector_only_work(float inreg %a, float inreg %b) {
  %x = call float @llvm.amdgcn.rcp(float %a)
  %r = fmul float %x, %b
  ret float %r
}

; ALL-LABEL: name: three_way{{$}}
; ALL: [[R0:%[0-9]+]]:vgpr_32 = V_MAX3_U32_e64 [[R1:%[0-9]+]], [[R2:%[0-9]+]], [[R3:%[0-9]+]], implicit $exec
define i32 @three_way(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umax(i32 %a, i32 %b)
  %r = call i32 @llvm.umax(i32 %c, i32 %x)
  ret i32 %r
}

; ALL-LABEL: name: bounded{{$}}
; ALL: [[R0:%[0-9]+]]:vgpr_32 = V_MED3_I32_e64 [[R1:%[0-9]+]], -3, 17, implicit $exec
define i32 @bounded(i32 %a) {
  %x = call i32 @llvm.smax(i32 %a, i32 -3)
  %r = call i32 @llvm.smin(i32 %x, i32 17)
  ret i32 %r
}

; ALL-LABEL: name: median{{$}}
; ALL: [[R0:%[0-9]+]]:vgpr_32 = V_MED3_I32_e64 [[R1:%[0-9]+]], [[R2:%[0-9]+]], [[R3:%[0-9]+]], implicit $exec
define i32 @median(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smin(i32 %a, i32 %b)
  %y = call i32 @llvm.smax(i32 %a, i32 %b)
  %z = call i32 @llvm.smin(i32 %y, i32 %c)
  %r = call i32 @llvm.smax(i32 %x, i32 %z)
  ret i32 %r
}

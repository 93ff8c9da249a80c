; The rewrites that only wavelc's own machine IR gets.
; RUN: %llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -verify-machineinstrs < %s | FileCheck --check-prefixes=ALL,GFX8 %s
; RUN: %llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -verify-machineinstrs < %s | FileCheck --check-prefixes=ALL,GFX10 %s

; Nothing runs after the join, so EXEC is neither saved nor restored.
; ALL-LABEL: {{^}}guarded_store:
; GFX10-NOT: exec
; GFX10: v_cmpx_{{.*}}_e32
; ALL: ds_write_b32
; ALL-NOT: exec
; ALL: s_endpgm
define amdgpu_kernel void @guarded_store(ptr addrspace(3) %cell, i32 %limit) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %lane, %limit
  br i1 %inside, label %then, label %join
then:
  store i32 %lane, ptr addrspace(3) %cell
  br label %join
join:
  ret void
}

; A caller needs its lanes back.
; ALL-LABEL: {{^}}guarded_store_in_function:
; GFX8: s_and_saveexec_b64 [[SAVED:s\[[0-9:]+\]]], vcc
; GFX10: s_mov_b32 [[SAVED:s[0-9]+]], exec_lo
; GFX10-NEXT: v_cmpx_
; ALL: exec{{(_lo)?}}, [[SAVED]]
define void @guarded_store_in_function(ptr addrspace(3) %cell, i32 %key) {
entry:
  %hit = icmp ult i32 %key, 9
  br i1 %hit, label %then, label %join
then:
  store i32 %key, ptr addrspace(3) %cell
  br label %join
join:
  ret void
}

; ALL-LABEL: {{^}}accumulates_in_place:
; GFX10: v_fmac_f32_e32 v0, v1, v2
define float @accumulates_in_place(float %sum, float %a, float %b) {
  %result = call float @llvm.fma(float %a, float %b, float %sum)
  ret float %result
}

; ALL-LABEL: {{^}}unused_carry:
; GFX10: v_mad_u64_u32 v[{{[0-9:]+}}], null,
define i64 @unused_carry(i32 %a, i32 %b, i64 %sum) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %product = mul i64 %wide_a, %wide_b
  %result = add i64 %product, %sum
  ret i64 %result
}

; Every addition of gfx8 has a carry, which SDWA needs in VCC.
; ALL-LABEL: {{^}}high_word_added:
; ALL: v_add_{{.*}}u32_sdwa {{.*}}_sel:WORD_1
define i32 @high_word_added(i32 %packed, i32 %other) {
  %word = lshr i32 %packed, 16
  %result = add i32 %word, %other
  ret i32 %result
}

; ALL-LABEL: {{^}}packs_halves:
; GFX8: v_mul_f16_sdwa {{.*}} dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_1
; GFX8: v_or_b32_e32
; ALL: s_setpc_b64
define <2 x half> @packs_halves(<2 x half> %a, <2 x half> %b) {
  %result = fmul <2 x half> %a, %b
  ret <2 x half> %result
}

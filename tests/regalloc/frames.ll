; RUN: split-file %s %t
; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs %t/kernel.ll -o - | FileCheck %s --check-prefix=HSA
; RUN: wavelc -mtriple=amdgcn -mcpu=gfx700 -verify-machineinstrs %t/kernel.ll -o - | FileCheck %s --check-prefix=NO-OS
; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %t/kernel.ll -o - | FileCheck %s --check-prefix=ARCHITECTED
; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs %t/function.ll -o - | FileCheck %s --check-prefix=FUNCTION
; RUN: not wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %t/huge.ll -o - 2>&1 | FileCheck %s --check-prefix=HUGE

; The constants and the limit are llc's.

; HSA: s_add_u32 s0, s0, s{{[0-9]+}}
; HSA: s_addc_u32 s1, s1, 0
; HSA: buffer_store_dword {{.*}} s[0:3]
; HSA: .amdhsa_private_segment_fixed_size 256
; HSA: .amdhsa_system_sgpr_private_segment_wavefront_offset 1

; NO-OS-DAG: s_mov_b32 s0, SCRATCH_RSRC_DWORD0
; NO-OS-DAG: s_mov_b32 s1, SCRATCH_RSRC_DWORD1
; NO-OS-DAG: s_mov_b32 s2, -1
; NO-OS-DAG: s_mov_b32 s3, 0xe8f000
; NO-OS: buffer_store_dword {{.*}} s[0:3]

; ARCHITECTED-NOT: s_addc_u32
; ARCHITECTED: scratch_store_b32
; ARCHITECTED: .amdhsa_enable_private_segment 1

; FUNCTION: s_lshr_b32 s{{[0-9]+}}, s32, 6
; FUNCTION: s_and_b32 s{{[0-9]+}}, s{{[0-9]+}}, 0xffffff80
; FUNCTION: s_setpc_b64 s[30:31]

; HUGE: error: 'k' needs 400000 bytes of scratch for each lane, but gfx900 allows 131056

;--- kernel.ll
define amdgpu_kernel void @k(i32 %index) {
  %array = alloca [64 x i32], addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 1, ptr addrspace(5) %element
  ret void
}

;--- function.ll
define void @f(i32 %index) {
  %array = alloca [64 x i32], align 128, addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 1, ptr addrspace(5) %element
  ret void
}

;--- huge.ll
define amdgpu_kernel void @k(i32 %index) {
  %array = alloca [100000 x i32], addrspace(5)
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 1, ptr addrspace(5) %element
  ret void
}

; RUN: wavelc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s --implicit-check-not='{{v_mov_b(32|64).*, v|v_swap|v_accvgpr}}'

; CHECK-LABEL: accumulator_stays_in_place:
; CHECK: v_mfma_f32_32x32x2_f32 [[SUM:v\[[0-9:]+\]]], v{{[0-9]+}}, v{{[0-9]+}}, [[SUM]]
define amdgpu_kernel void @accumulator_stays_in_place(ptr addrspace(1) %out, float %a, i32 %count) {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <16 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %b = load volatile float, ptr addrspace(1) %out
  %more = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float %a, float %b, <16 x float> %sum, i32 0, i32 0, i32 0)
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  store <16 x float> %more, ptr addrspace(1) %out
  ret void
}

; The zero is written for all lanes, before the branch, where the load will land.
; CHECK-LABEL: conditional_load:
; CHECK: v_mov_b32_e32 [[VALUE:v[0-9]+]], 0
; CHECK-NOT: s_mov_b64 exec
; CHECK: global_load_dword [[VALUE]],
; CHECK: global_store_dword v{{[0-9]+}}, [[VALUE]],
define amdgpu_kernel void @conditional_load(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %lane, %count
  br i1 %inside, label %load, label %join
load:
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %loaded = load float, ptr addrspace(1) %from
  br label %join
join:
  %value = phi float [ 0.0, %entry ], [ %loaded, %load ]
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %value, ptr addrspace(1) %to
  ret void
}

; A splat of the second dword of a load needs no pair of its own.
; CHECK-LABEL: packed_splat:
; CHECK: v_pk_mul_f32 {{.*}} op_sel:[
define amdgpu_kernel void @packed_splat(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr <4 x float>, ptr addrspace(1) %data, i32 %lane
  %all = load volatile <4 x float>, ptr addrspace(1) %address
  %splat = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 1, i32 1>
  %pair = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %product = fmul <2 x float> %pair, %splat
  store <2 x float> %product, ptr addrspace(1) %address
  ret void
}

; Volatile accesses are neither merged, dropped nor reordered, even where they cannot alias.
; RUN: wavelc -march=amdgcn -verify-machineinstrs %s -o - | FileCheck %s
; RUN: wavelc -mcpu=gfx900 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: {{^}}in_order:
; CHECK: _load_dword {{.*}} offset:4 glc
; CHECK: _store_dword {{.*}} offset:12{{$}}
; CHECK: _load_dword {{.*}} offset:8 glc
; CHECK: _load_dword {{.*}} offset:8 glc
; CHECK: _store_dword {{.*}} offset:16{{$}}
; CHECK: _store_dword {{.*}} offset:16{{$}}
define amdgpu_kernel void @in_order(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
  %in.4 = getelementptr i8, ptr addrspace(1) %in, i32 4
  %in.8 = getelementptr i8, ptr addrspace(1) %in, i32 8
  %out.12 = getelementptr i8, ptr addrspace(1) %out, i32 12
  %out.16 = getelementptr i8, ptr addrspace(1) %out, i32 16
  %unused = load volatile i32, ptr addrspace(1) %in.4
  store volatile i32 1, ptr addrspace(1) %out.12
  %first = load volatile i32, ptr addrspace(1) %in.8
  %second = load volatile i32, ptr addrspace(1) %in.8
  store volatile i32 %second, ptr addrspace(1) %out.16
  store volatile i32 %first, ptr addrspace(1) %out.16
  ret void
}

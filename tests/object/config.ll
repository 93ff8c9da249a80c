; With no operating system, register values take the place of descriptors. For these kernels llc's
; do not depend on the code, since both compilers stay in the first block of each register file.
; DEFINE: %{cpu} =
; DEFINE: %{show} = llvm-readelf-22 --file-header --hex-dump=.AMDGPU.config - | grep -E 'ABI|Flags|^0x'
; DEFINE: %{check} = %same_as_assembled %s %t -mtriple=amdgcn -mcpu=%{cpu} \
; DEFINE:   && cat %t.o | %{show} > %t.own \
; DEFINE:   && opt-22 -O2 -mtriple=amdgcn -mcpu=%{cpu} %s | llc-22 -mcpu=%{cpu} -filetype=obj | %{show} > %t.llc \
; DEFINE:   && diff %t.own %t.llc
; REDEFINE: %{cpu} = tahiti
; RUN: %{check}
; REDEFINE: %{cpu} = gfx906
; RUN: %{check}
; REDEFINE: %{cpu} = gfx950
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1201
; RUN: %{check}

@shared = internal addrspace(3) global [700 x i32] poison

define amdgpu_kernel void @empty() {
  ret void
}

define amdgpu_kernel void @lds() "amdgpu-flat-work-group-size"="256,256" {
  %item = call i32 @llvm.amdgcn.workitem.id.y()
  store volatile i32 %item, ptr addrspace(3) @shared
  ret void
}

define void @function() {
  ret void
}

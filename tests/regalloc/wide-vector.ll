; The vector is wider than the 12 VGPRs, and one store reads across two of its loads.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: %python -c 'from array import array; array("I", range(16)).tofile(open("in", "wb"))'
; RUN: %python -c 'from array import array; array("I", [*range(16), 3, 4]).tofile(open("out", "wb"))'
; RUN: wavelc -mcpu=gfx1010 -O1 -verify-machineinstrs -filetype=hsaco k.ll -o k.hsaco
; RUN: wavelc-run k.hsaco k.json --strict

;--- k.json
{"kernel": "k", "groups": [1, 1, 1], "group_size": [1, 1, 1],
 "args": [{"buffer": "u32", "count": 18, "fill": "zero", "expect": "out"},
          {"buffer": "u32", "count": 16, "file": "in"}]}

;--- k.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-num-vgpr"="12" "amdgpu-flat-work-group-size"="1,1024" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 %lane
  %all = load <16 x i32>, ptr addrspace(1) %own, align 4
  %pair = shufflevector <16 x i32> %all, <16 x i32> poison, <2 x i32> <i32 3, i32 4>
  %end = getelementptr i32, ptr addrspace(1) %out, i32 16
  store volatile <2 x i32> %pair, ptr addrspace(1) %end, align 4
  store <16 x i32> %all, ptr addrspace(1) %out, align 4
  ret void
}

; A scan within rows of 16 lanes. Those that a step leaves out add 0, and so keep their sum.
; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{cpu} = gfx942
; DEFINE: %{check} = wavelc -mcpu=%{cpu} k.ll -o - \
; DEFINE:   | FileCheck %s --check-prefix=CODE --implicit-check-not=v_mov_b32_dpp \
; DEFINE:   && wavelc -mcpu=%{cpu} -verify-machineinstrs -filetype=hsaco k.ll -o k.hsaco \
; DEFINE:   && wavelc-run k.hsaco k.json --strict --print 0 | FileCheck %s
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1100
; RUN: %{check}

; CODE-COUNT-3: v_add_{{.*}}u32_dpp
; CHECK: {{[^0-9]}}1 3 6 10 15 21 28 36{{$}}

;--- k.json
{"kernel": "k", "groups": [1, 1, 1], "group_size": [8, 1, 1],
 "args": [{"buffer": "u32", "count": 8, "fill": "random"}]}

;--- k.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %one = add i32 %lane, 1
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %one, i32 273, i32 15, i32 15, i1 false)
  %two = add i32 %one, %a
  %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %two, i32 274, i32 15, i32 15, i1 false)
  %four = add i32 %b, %two
  %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %four, i32 276, i32 15, i32 14, i1 true)
  %eight = add i32 %four, %c
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %eight, ptr addrspace(1) %place
  ret void
}

; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=combine-bytes %s -o - | FileCheck %s

; Each bfloat of a merged load becomes a float in one step.
; CHECK: [[PAIR:%.*]] = load i32
; CHECK-DAG: shl i32 [[PAIR]], 16
; CHECK-DAG: and i32 [[PAIR]], -65536
define float @widen(ptr addrspace(1) align 4 %p) {
  %next = getelementptr i16, ptr addrspace(1) %p, i32 1
  %low = load bfloat, ptr addrspace(1) %p, align 4
  %high = load bfloat, ptr addrspace(1) %next
  %a = fpext bfloat %low to float
  %b = fpext bfloat %high to float
  %difference = fsub float %a, %b
  ret float %difference
}

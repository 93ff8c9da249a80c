; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs -stop-after=sroa-indexed %s -o - | FileCheck %s

; CHECK-LABEL: @vector_and_scalar(
; CHECK-NEXT: bb0:
; CHECK-NEXT: [[THIRD:%.*]] = extract <4 x float> %v, i32 2
; CHECK-NEXT: [[BITS:%.*]] = bitcast float [[THIRD]] to i32
; CHECK-NEXT: ret i32 [[BITS]]
define i32 @vector_and_scalar(<4 x float> %v) {
  %array = alloca [4 x float]
  store <4 x float> %v, ptr %array
  %third = getelementptr float, ptr %array, i32 2
  %bits = load i32, ptr %third
  ret i32 %bits
}

; Bytes 1 and 2 of 0x01010101 become 0x2233.
; CHECK-LABEL: @set_and_copied(
; CHECK-NEXT: bb0:
; CHECK-NEXT: ret i32 19018497
define i32 @set_and_copied() {
  %a = alloca [8 x i8], addrspace(5)
  %b = alloca [8 x i8], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %a, i8 1, i32 8, i1 false)
  %inside = getelementptr i8, ptr addrspace(5) %a, i32 1
  store i16 8755, ptr addrspace(5) %inside, align 1
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %b, ptr addrspace(5) %a, i32 7, i1 false)
  %word = load i32, ptr addrspace(5) %b
  ret i32 %word
}

; CHECK-LABEL: @indexed(
; CHECK-NOT: alloca
; CHECK: [[CELLS:%.*]] = build <2 x i32>, i32 %a, i32 %b
; CHECK: extract <2 x i32> [[CELLS]], i32 %i
define i32 @indexed(i32 %a, i32 %b, i32 %i) {
  %array = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %array, i32 1
  store i32 %a, ptr addrspace(5) %array
  store i32 %b, ptr addrspace(5) %second
  %chosen = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %value = load i32, ptr addrspace(5) %chosen
  ret i32 %value
}

; CHECK-LABEL: @stays(
; CHECK-COUNT-3: alloca
define i32 @stays(ptr addrspace(1) %out, i32 %i) {
  %escapes = alloca i32, addrspace(5)
  %volatile = alloca i32, addrspace(5)
  %large = alloca [100 x i32], addrspace(5)
  store ptr addrspace(5) %escapes, ptr addrspace(1) %out
  store volatile i32 1, ptr addrspace(5) %volatile
  %chosen = getelementptr i32, ptr addrspace(5) %large, i32 %i
  %value = load i32, ptr addrspace(5) %chosen
  ret i32 %value
}

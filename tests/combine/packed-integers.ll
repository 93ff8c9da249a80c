; RUN: wavelc -mcpu=gfx942 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: multiply_add:
; CHECK: v_pk_mad_u16 {{v[0-9]+, v[0-9]+, v[0-9]+}}, 3
; CHECK: v_pk_max_i16
; CHECK-NEXT: global_store_dword
define void @multiply_add(ptr addrspace(1) align 4 %p, i32 %b, i32 %c) {
  %next = getelementptr i16, ptr addrspace(1) %p, i32 1
  %a0 = load i16, ptr addrspace(1) %p, align 4
  %a1 = load i16, ptr addrspace(1) %next
  %b0 = trunc i32 %b to i16
  %high = lshr i32 %b, 16
  %b1 = trunc i32 %high to i16
  %product0 = mul i16 %a0, %b0
  %product1 = mul i16 %a1, %b1
  %sum0 = add i16 %product0, 3
  %sum1 = add i16 %product1, 3
  %most0 = call i16 @llvm.smax.i16(i16 %sum0, i16 7)
  %most1 = call i16 @llvm.smax.i16(i16 %sum1, i16 7)
  store i16 %most0, ptr addrspace(1) %p, align 4
  store i16 %most1, ptr addrspace(1) %next
  ret void
}

; The minimum is of 17 bits, so that of the low halves would be another.
; CHECK-LABEL: wide_minimum:
; CHECK-NOT: v_pk_min
; CHECK: s_setpc_b64
define <2 x i16> @wide_minimum(i32 %a) {
  %a0 = and i32 %a, 65535
  %a1 = lshr i32 %a, 16
  %sum0 = add i32 %a0, 9
  %sum1 = add i32 %a1, 9
  %least0 = call i32 @llvm.umin.i32(i32 %sum0, i32 100)
  %least1 = call i32 @llvm.umin.i32(i32 %sum1, i32 100)
  %low = trunc i32 %least0 to i16
  %high = trunc i32 %least1 to i16
  %half = insertelement <2 x i16> poison, i16 %low, i32 0
  %both = insertelement <2 x i16> %half, i16 %high, i32 1
  ret <2 x i16> %both
}

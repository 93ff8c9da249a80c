; Small elements that only pass through stay packed, and narrow integers are masked only where the
; bits above them matter.
; RUN: wavelc -mcpu=gfx1100 -run-pass=expand -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: @bytes_pass_through
; CHECK-NEXT: bb0:
; CHECK-NEXT: [[BYTES:%[0-9]+]] = load <4 x i32>
; CHECK-NEXT: store <4 x i32> [[BYTES]]
define void @bytes_pass_through(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %bytes = load <16 x i8>, ptr addrspace(1) %from
  %brains = bitcast <16 x i8> %bytes to <8 x bfloat>
  store <8 x bfloat> %brains, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @bytes_from_two_dwords
; CHECK-NEXT: bb0:
; CHECK-NEXT: [[MIXED:%[0-9]+]] = call i32 @llvm.amdgcn.perm(i32 %a, i32 %b, i32 [[#0x05000703]])
; CHECK-NEXT: ret i32 [[MIXED]]
define i32 @bytes_from_two_dwords(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %mixed = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <i32 7, i32 3, i32 4, i32 1>
  %result = bitcast <4 x i8> %mixed to i32
  ret i32 %result
}

; CHECK-LABEL: @no_masks
; CHECK-NOT: and
; CHECK: ret
define void @no_masks(ptr addrspace(1) %bytes, i8 %factor) {
  %byte = load i8, ptr addrspace(1) %bytes
  %half = lshr i8 %byte, 1
  %product = mul i8 %half, %factor
  store i8 %product, ptr addrspace(1) %bytes
  ret void
}

; CHECK-LABEL: @load_extends_sign
; CHECK: [[BYTE:%[0-9]+]] = load i32, {{.*}}bytes 1{{.*}}sign
; CHECK-NEXT: sitofp i32 [[BYTE]] to float
define float @load_extends_sign(ptr addrspace(1) %bytes) {
  %byte = load i8, ptr addrspace(1) %bytes
  %number = sitofp i8 %byte to float
  ret float %number
}

; Only the accumulator of the matrix instruction is kept as a tuple.
; CHECK-LABEL: @phis
; CHECK: phi <8 x float>
; CHECK-COUNT-8: phi float
; CHECK-NOT: phi
; CHECK: wmma
define void @phis(ptr addrspace(1) %out, <16 x half> %a, i1 %again) {
entry:
  br label %loop
loop:
  %matrix = phi <8 x float> [ zeroinitializer, %entry ], [ %product, %loop ]
  %total = phi <8 x float> [ zeroinitializer, %entry ], [ %sum, %loop ]
  %product = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %a, <8 x float> %matrix)
  %sum = fadd <8 x float> %total, %product
  br i1 %again, label %loop, label %done
done:
  store <8 x float> %sum, ptr addrspace(1) %out
  ret void
}

; Bytes that are loaded one by one and packed in order are the dword of the merged load.
; RUN: wavelc -mcpu=gfx1100 -stop-after=sink %s -o - | FileCheck %s --check-prefix=MERGED
; MERGED-LABEL: @gathered
; MERGED-NOT: perm
; MERGED: [[DWORD:%[0-9]+]] = load i32
; MERGED-NEXT: ret i32 [[DWORD]]
define i32 @gathered(ptr addrspace(1) %first) {
  %second = getelementptr i8, ptr addrspace(1) %first, i32 1
  %third = getelementptr i8, ptr addrspace(1) %first, i32 2
  %fourth = getelementptr i8, ptr addrspace(1) %first, i32 3
  %a = load i8, ptr addrspace(1) %first, align 4
  %b = load i8, ptr addrspace(1) %second
  %c = load i8, ptr addrspace(1) %third
  %d = load i8, ptr addrspace(1) %fourth
  %with.a = insertelement <4 x i8> poison, i8 %a, i32 0
  %with.b = insertelement <4 x i8> %with.a, i8 %b, i32 1
  %with.c = insertelement <4 x i8> %with.b, i8 %c, i32 2
  %all = insertelement <4 x i8> %with.c, i8 %d, i32 3
  %result = bitcast <4 x i8> %all to i32
  ret i32 %result
}

; RUN: split-file %s %t
; DEFINE: %{refuses} = not wavelc -mtriple=amdgcn-amd-amdhsa -o /dev/null
; RUN: %{refuses} -mcpu=gfx900 %t/fp8.ll 2>&1 | FileCheck %s --check-prefix=FP8
; RUN: %{refuses} -mcpu=gfx700 %t/dpp.ll 2>&1 | FileCheck %s --check-prefix=NO-DPP
; RUN: %{refuses} -mcpu=gfx1100 %t/dpp.ll 2>&1 | FileCheck %s --check-prefix=CONTROL
; RUN: %{refuses} -mcpu=gfx1100 %t/matrix.ll 2>&1 | FileCheck %s --check-prefix=MATRIX
; RUN: %{refuses} -mcpu=gfx900 %t/short.ll 2>&1 | FileCheck %s --check-prefix=SHORT

;--- fp8.ll
; FP8: fp8.ll:3:{{.*}} 'llvm.amdgcn.cvt.f32.fp8' in function 'widen' is not supported on gfx900: it needs one of gfx942 gfx950 {{.*}}gfx1201{{$}}
define float @widen(i32 %bits) {
  %r = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bits, i32 0)
  ret float %r
}

;--- dpp.ll
; NO-DPP: 'llvm.amdgcn.update.dpp' in function 'broadcast' is not supported on gfx700: it needs one of gfx801
; CONTROL: is not supported on gfx1100: the chip has no such DPP control
define i32 @broadcast(i32 %v) {
  %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 322, i32 15, i32 15, i1 true)
  ret i32 %r
}

;--- matrix.ll
; MATRIX: 'llvm.amdgcn.mfma.f32.4x4x1f32' in function 'product' is not supported on gfx1100: it needs one of gfx908 gfx90a gfx942 gfx950{{$}}
define <4 x float> @product(float %a, <4 x float> %c) {
  %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %c, i32 0, i32 0, i32 0)
  ret <4 x float> %r
}

;--- short.ll
; SHORT: does not have the signature of 'llvm.amdgcn.struct.buffer.load.i32'
define i32 @no_index(<4 x i32> %resource) {
  %r = call i32 @llvm.amdgcn.struct.buffer.load.i32(<4 x i32> %resource, i32 0, i32 0, i32 0)
  ret i32 %r
}

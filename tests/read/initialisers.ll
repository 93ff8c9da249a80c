; A variable's bytes and relocations are those that llc gives it.
; RUN: wavelc -mcpu=gfx1100 -filetype=obj %s -o %t.o
; RUN: llc-22 -mcpu=gfx1100 -filetype=obj %s -o %t.llc.o
; RUN: llvm-objcopy-22 --dump-section=.data=%t.data %t.o
; RUN: llvm-objcopy-22 --dump-section=.data=%t.llc.data %t.llc.o
; RUN: cmp %t.data %t.llc.data
; RUN: llvm-readelf-22 -r %t.o | FileCheck %s
; CHECK: R_AMDGPU_ABS64 {{.*}} later + c
target triple = "amdgcn-amd-amdhsa"

%all = type { i8, <{ i8, i32 }>, [3 x i8], double, float, half, i128, <3 x i16>, <8 x i1>,
              ptr addrspace(3), ptr addrspace(1), [2 x i32] }

@all = addrspace(1) global %all {
  i8 -1, <{ i8, i32 }> <{ i8 2, i32 u0xDEADBEEF }>, [3 x i8] c"a\\\0A", double 0.1,
  float 0x7FF4000000000000, half 0xH3C01, i128 -18446744073709551617, <3 x i16> splat (i16 7),
  <8 x i1> <i1 1, i1 0, i1 0, i1 1, i1 true, i1 0, i1 0, i1 0>,
  ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)),
  ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @later, i64 3), [2 x i32] zeroinitializer }
@later = external addrspace(1) global [4 x i32]

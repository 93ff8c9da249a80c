; "1f" is the nearest label 1 after the branch, and "1b" the nearest before it.
; RUN: wavelc -mcpu=gfx900 -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 -d %t.o | FileCheck %s

; CHECK:      s_cbranch_scc0 2
; CHECK-NEXT: s_cbranch_scc1 3
; CHECK-NEXT: s_nop 1
; CHECK-NEXT: s_cbranch_scc0 2
; CHECK-NEXT: s_cbranch_scc1 65534
; CHECK-NEXT: s_nop 2
; CHECK-NEXT: s_nop 3
define amdgpu_kernel void @k() {
  call void asm sideeffect "s_cbranch_scc0 1f\0As_cbranch_scc1 2f\0As_nop 1\0A1: s_cbranch_scc0 1f\0As_cbranch_scc1 1b\0A2: s_nop 2\0A1: s_nop 3", ""()
  ret void
}

; Before gfx9, a flat access that reaches scratch moves one dword, since scratch is interleaved.
; RUN: wavelc -mcpu=gfx803 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,NARROW
; RUN: wavelc -mcpu=gfx900 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,WIDE

; CHECK-LABEL: {{^}}pair:
; NARROW-COUNT-2: flat_load_dword v
; WIDE: flat_load_dwordx2
define i64 @pair(ptr %p) {
  %pair = load i64, ptr %p, align 8
  ret i64 %pair
}

; CHECK-LABEL: {{^}}atomic_pair:
; CHECK: flat_store_dwordx2
define void @atomic_pair(ptr %p, i64 %pair) {
  store atomic i64 %pair, ptr %p monotonic, align 8
  ret void
}

; On gfx10.1 a flat access counts as VMEM where a branch parts it from an LDS access.
; RUN: wavelc -mcpu=gfx1010 %s -o - | FileCheck %s

; CHECK:      ds_write_b32
; CHECK:      s_cbranch
; CHECK:      s_waitcnt_vscnt null, 0x0
; CHECK-NEXT: flat_store_dword
define void @f(ptr addrspace(3) %local, ptr %flat, i32 inreg %x) {
entry:
  store i32 1, ptr addrspace(3) %local
  %small = icmp ult i32 %x, 7
  br i1 %small, label %then, label %join
then:
  store i32 2, ptr %flat
  br label %join
join:
  ret void
}

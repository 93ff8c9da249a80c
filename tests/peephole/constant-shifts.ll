; A shift of one constant by another never reaches the output, however late the constants show up.
; RUN: %llc -mtriple=amdgcn -mcpu=tahiti -O0 -verify-machineinstrs < %s | FileCheck %s --implicit-check-not='{{lshl|lshr|ashr}}'
; RUN: %llc -mtriple=amdgcn -mcpu=fiji -O2 -verify-machineinstrs < %s | FileCheck %s --implicit-check-not='{{lshl|lshr|ashr}}'
; RUN: %llc -mtriple=amdgcn -mcpu=gfx1030 -O0 -verify-machineinstrs < %s | FileCheck %s --implicit-check-not='{{lshl|lshr|ashr}}'

; CHECK-LABEL: {{^}}through_a_join:
; CHECK: 0x300
define i32 @through_a_join(i32 %key, ptr addrspace(3) %cell) {
entry:
  %hit = icmp eq i32 %key, 0
  br i1 %hit, label %then, label %join
then:
  store volatile i32 0, ptr addrspace(3) %cell
  br label %join
join:
  %three = phi i32 [ 3, %entry ], [ 3, %then ]
  %shifted = shl i32 %three, 8
  ret i32 %shifted
}

; CHECK-LABEL: {{^}}round_a_loop_with_no_exit:
; CHECK: 0x123
; CHECK: s_branch
define void @round_a_loop_with_no_exit(ptr addrspace(3) %cell) {
entry:
  br label %loop
loop:
  %same = phi i64 [ 19070976, %entry ], [ %same, %loop ]
  %shifted = lshr i64 %same, 16
  %low = trunc i64 %shifted to i32
  store volatile i32 %low, ptr addrspace(3) %cell
  br label %loop
}

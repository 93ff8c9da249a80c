; Each target has its own way to trap. On the simulator the kernel stops only if a lane traps.
;
; RUN: split-file %s %t
; DEFINE: %{compile} = wavelc -verify-machineinstrs %t/trap.ll
; DEFINE: %{hsa} = %{compile} -mtriple=amdgcn-amd-amdhsa
; RUN: %{hsa} -mcpu=gfx803 -o - | FileCheck %s --check-prefixes=QUEUE,DEBUG
; RUN: %{hsa} -mcpu=gfx803 --amdhsa-code-object-version=4 -o - | FileCheck %s --check-prefix=OLD
; RUN: %{hsa} -mcpu=gfx1100 -o - | FileCheck %s --check-prefixes=DOORBELL,DEBUG
; RUN: %{compile} -mtriple=amdgcn-- -mcpu=gfx900 -o - | FileCheck %s --check-prefix=NO-OS
; RUN: %{compile} -mtriple=amdgcn-- -mcpu=gfx900 -filetype=obj -o %t/plain.o
; RUN: llvm-objdump-22 -d %t/plain.o | FileCheck %s --check-prefix=NO-OS
; DEFINE: %{runs} = -filetype=hsaco -o %t/code && wavelc-run --strict %t/code %t/passes.json && \
; DEFINE:   not wavelc-run %t/code %t/traps.json 2>&1 | FileCheck %s --check-prefix=STOPS
; RUN: %{hsa} -mcpu=gfx803 %{runs}
; RUN: %{hsa} -mcpu=gfx942 %{runs}
; RUN: %{hsa} -mcpu=gfx1100 %{runs}
; RUN: %{hsa} -mcpu=gfx1201 %{runs}

; DEBUG: s_trap 3
; QUEUE: s_load_dword{{.*}} 0xd0
; QUEUE: s_trap 2
; QUEUE: hidden_queue_ptr
; OLD: s_mov_b64 s[0:1],
; OLD-NEXT: s_trap 2
; OLD: .amdhsa_user_sgpr_queue_ptr 1
; DOORBELL: s_trap 2
; DOORBELL: s_sendmsg_rtn_b32 {{.*}}MSG_RTN_GET_DOORBELL
; DOORBELL: s_sendmsg sendmsg(MSG_INTERRUPT)
; DOORBELL-NEXT: s_sethalt 5
; NO-OS-NOT: s_trap
; NO-OS: s_cbranch_exec
; NO-OS-NOT: s_trap
; NO-OS-COUNT-2: s_endpgm
; STOPS: s_trap 2

;--- trap.ll
define amdgpu_kernel void @k(i32 %limit) {
  call void @llvm.debugtrap()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %fails = icmp ugt i32 %lane, %limit
  br i1 %fails, label %trap, label %done
trap:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

;--- passes.json
{"kernel": "k", "groups": [1, 1, 1], "group_size": [64, 1, 1], "args": [{"value": 63, "type": "i32"}]}
;--- traps.json
{"kernel": "k", "groups": [1, 1, 1], "group_size": [64, 1, 1], "args": [{"value": 62, "type": "i32"}]}

; RUN: wavelc -mcpu=gfx900 -run-pass=none < %s | FileCheck %s --check-prefix=READ
; READ: define {{.*}}@used(
; READ: define {{.*}}@unused(
; READ: call {{.*}}@used(

; What nothing names any more is not compiled.
; RUN: wavelc -mcpu=gfx900 -stop-after=inline < %s | FileCheck %s --check-prefix=INLINED --implicit-check-not=used
; RUN: wavelc -mcpu=gfx900 < %s | FileCheck %s --check-prefix=CODE --implicit-check-not=used
; INLINED: define amdgpu_kernel void @k(
; CODE: {{^}}k:

; RUN: wavelc -mcpu=gfx900 -stop-before=amdgpu-isel < %s | FileCheck %s --check-prefix=INLINED
; RUN: wavelc -mcpu=gfx900 -stop-after amdgpu-isel < %s | FileCheck %s --check-prefix=SELECTED
; RUN: wavelc -mcpu=gfx900 -run-pass=amdgpu-isel < %s | FileCheck %s --check-prefix=SELECTED
; RUN: wavelc -mcpu=gfx900 -start-before=amdgpu-isel < %s | FileCheck %s --check-prefix=CODE --implicit-check-not=used
; SELECTED: name: k
; SELECTED: GLOBAL_STORE_DWORD

; RUN: wavelc -mcpu=gfx900 -print-after-all -time-passes -filetype=null < %s 2>&1 | FileCheck %s --check-prefix=REPORTS
; REPORTS: ; *** IR Dump After inline ***
; REPORTS: ; *** IR Dump After sroa ***
; REPORTS: # *** IR Dump After amdgpu-isel ***
; REPORTS: {{[0-9.]+}} us {{.*}} amdgpu-isel
; REPORTS: Total

; RUN: wavelc -mcpu=gfx900 -print-after-all -O0 -filetype=null < %s 2>&1 | FileCheck %s --check-prefix=WITHOUT --implicit-check-not='After sroa *'
; RUN: wavelc -mcpu=gfx900 -print-after-all -disable-pass=sroa -filetype=null < %s 2>&1 | FileCheck %s --check-prefix=WITHOUT --implicit-check-not='After sroa *'
; WITHOUT: IR Dump After amdgpu-isel

; RUN: not wavelc -stop-after=nonsense < %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: not wavelc -run-pass=inline,nonsense < %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: unknown pass 'nonsense'; the passes are: {{.*}}amdgpu-isel {{.*}}post-RA-hazard-rec
; RUN: not wavelc -disable-pass=amdgpu-isel < %s 2>&1 | FileCheck %s --check-prefix=NEEDED
; NEEDED: error: the pass 'amdgpu-isel' cannot be disabled
; RUN: not wavelc -start-after=amdgpu-isel -stop-before=inline < %s 2>&1 | FileCheck %s --check-prefix=ORDER
; ORDER: error: the pipeline would stop before it starts
; RUN: not wavelc -run-pass=si-insert-waitcnts < %s 2>&1 | FileCheck %s --check-prefix=FORM
; FORM: error: the pass 'si-insert-waitcnts' cannot run on 'used', which is still LLVM IR

define internal i32 @used(i32 %x) {
  ret i32 %x
}

define linkonce_odr void @unused() {
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %y = call i32 @used(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

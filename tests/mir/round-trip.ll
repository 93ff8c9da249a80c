; llc's MIR reads and prints alike, and gives llc's instructions.
; RUN: %python %S/Inputs/round_trip.py from-llc %s -mcpu=gfx700
; RUN: %python %S/Inputs/round_trip.py from-llc %s -mcpu=gfx942
; RUN: %python %S/Inputs/round_trip.py from-llc %s -mcpu=gfx1100

; wavelc's own reads back at every stage, and llc reads it after allocation.
; RUN: %python %S/Inputs/round_trip.py own %s -mcpu=gfx700
; RUN: %python %S/Inputs/round_trip.py own %s -mcpu=gfx942
; RUN: %python %S/Inputs/round_trip.py own %s -mcpu=gfx1030 -mattr=+wavefrontsize64
; RUN: %python %S/Inputs/round_trip.py own %s -mcpu=gfx1201

; Both graphs are in the text, and no comment of the input is.
; RUN: wavelc -mcpu=gfx1100 -stop-after=amdgpu-isel %s -o - | FileCheck %s --implicit-check-not=RUN:
; CHECK: --- |
; CHECK: define amdgpu_kernel void @mixed({{.*}}) { unreachable }
; CHECK: name: mixed
; CHECK: successors: %bb.
; CHECK-NEXT: ; logical successors: %bb.{{[0-9]+}}, %bb.
; CHECK: %{{[0-9]+}}:vgpr_32($vgpr0){{.*}} = ENTRY
; CHECK: LANES_BRANCH
; CHECK: ; loop depth: 1
; CHECK: = PHI {{.*}}, %bb.{{[0-9]+}}, {{.*}}, %bb.

@shared = addrspace(3) global [64 x i32] undef
@table = addrspace(4) constant [4 x i32] [i32 3, i32 1, i32 4, i32 1]

define amdgpu_kernel void @mixed(ptr addrspace(1) %out, ptr addrspace(1) readonly %in, i32 %count, half %step) {
entry:
  %private = alloca [80 x i32], addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %lane, %count
  br i1 %inside, label %loop, label %exit

loop:
  %index = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %sum = phi double [ -1.0, %entry ], [ %added, %loop ]
  %source = getelementptr double, ptr addrspace(1) %in, i32 %index
  %loaded = load double, ptr addrspace(1) %source
  %size = call double @llvm.fabs.f64(double %loaded)
  %added = fsub nsz double %sum, %size
  %cell = getelementptr i32, ptr addrspace(5) %private, i32 %index
  store volatile i32 %index, ptr addrspace(5) %cell
  %next = add i32 %index, 7
  %again = icmp ult i32 %next, 70
  br i1 %again, label %loop, label %finish

finish:
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  %entry.address = getelementptr i32, ptr addrspace(4) @table, i32 %lane
  %digit = load i32, ptr addrspace(4) %entry.address
  %old = atomicrmw xchg ptr addrspace(3) %slot, i32 %digit syncscope("workgroup") acquire
  fence syncscope("agent") release
  %small = fptrunc double %added to float
  %short = fptrunc float %small to half
  %scaled = fmul half %short, %step
  store half %scaled, ptr addrspace(1) %out
  %target = getelementptr i32, ptr addrspace(1) %out, i32 %old
  store i32 -65536, ptr addrspace(1) %target
  br label %exit

exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare double @llvm.fabs.f64(double)

"""Write k.ll, its launch file and its right results into a folder."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

STEPS, LANES = 15000, 64
folder = Path(sys.argv[1])
factors = np.random.default_rng(0).integers(2**20, 2**31, STEPS, np.uint32) | 1

body = "".join(
    f"  %m{i} = mul i32 %x{i}, {factor}\n  %x{i + 1} = xor i32 %m{i}, %lane\n"
    for i, factor in enumerate(factors)
)
(folder / "k.ll").write_text(f"""
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %rounds = and i32 %lane, %group
  %skip = icmp eq i32 %rounds, 0
  br i1 %skip, label %done, label %loop
loop:
  %left = phi i32 [ %rounds, %entry ], [ %fewer, %loop ]
  %x0 = phi i32 [ 1, %entry ], [ %x{STEPS}, %loop ]
{body}
  %fewer = sub i32 %left, 1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  %result = phi i32 [ 1, %entry ], [ %x{STEPS}, %loop ]
  %place = getelementptr [{LANES} x i32], ptr addrspace(1) %out, i32 %group, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  ret void
}}
""")

groups, lanes = np.indices((3, LANES), np.uint32)
results = np.ones_like(lanes)
for finished in range(2):
    values = results
    for factor in factors:
        values = values * factor ^ lanes
    results = np.where(lanes & groups > finished, values, results)
write_launch(folder / "k.json", results, LANES, groups=3)

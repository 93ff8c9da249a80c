"""Write a loop with more uniform phis than VGPRs have lanes, and the values that they end with."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

COUNT, TRIPS = 4000, 3
folder = Path(sys.argv[1])

lines = ["define amdgpu_kernel void @k(ptr addrspace(1) %p) {", "entry: br label %loop", "loop:"]
lines += [f"%old{i} = phi i32 [{i}, %entry], [%new{i}, %loop]" for i in range(COUNT)]
lines.append("%trip = phi i32 [1, %entry], [%next, %loop]")
lines += [f"%new{i} = mul i32 %old{i}, %old{(i + 1) % COUNT}" for i in range(COUNT)]
lines += [
    "%next = add i32 %trip, 1",
    f"%again = icmp ult i32 %trip, {TRIPS}",
    "br i1 %again, label %loop, label %exit",
    "exit:",
]
for i in range(COUNT):
    lines.append(f"%place{i} = getelementptr i32, ptr addrspace(1) %p, i32 {i}")
    lines.append(f"store i32 %new{i}, ptr addrspace(1) %place{i}")
(folder / "counters.ll").write_text("\n".join([*lines, "ret void}"]))

values = np.arange(COUNT, dtype=np.uint32)
for _ in range(TRIPS):
    values *= np.roll(values, -1)
write_launch(folder / "counters.json", values, 1)

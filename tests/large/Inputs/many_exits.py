"""Write a uniform loop whose thousands of exits each take along the value of their own step."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LANES, EXITS, LAST_STEP, FACTOR = 32, 2000, 3456, 0x9E3779B1
folder = Path(sys.argv[1])
lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {",
    "entry: %lane = call i32 @llvm.amdgcn.workitem.id.x()",
    "%place = getelementptr i32, ptr addrspace(1) %p, i32 %lane",
    "br label %step0",
    f"step0: %v0 = phi i32 [%lane, %entry], [%v{EXITS}, %step{EXITS}]",
    f"%left = phi i32 [%n, %entry], [%still.left, %step{EXITS}]",
]
for i in range(EXITS):
    lines += [
        f"%m{i} = mul i32 %v{i}, {FACTOR}",
        f"%v{i + 1} = xor i32 %m{i}, {i}",
        f"%leaves{i} = icmp eq i32 %left, {i}",
        f"br i1 %leaves{i}, label %exit{i}, label %step{i + 1}",
        f"exit{i}: store volatile i32 %m{i}, ptr addrspace(1) %place",
        "ret void",
        f"step{i + 1}:",
    ]
lines += [f"%still.left = sub i32 %left, {EXITS}", "br label %step0}"]
(folder / "exits.ll").write_text("\n".join(lines))

values = np.arange(LANES, dtype=np.uint32)
for step in range(LAST_STEP):
    values = values * np.uint32(FACTOR) ^ np.uint32(step % EXITS)
write_launch(folder / "exits.json", values * np.uint32(FACTOR), LANES, np.uint32(LAST_STEP))

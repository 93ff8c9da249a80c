"""Write a uniform switch whose thousands of cases each give a value of their own to one phi."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

CASES, TAKEN, FACTOR = 5000, 1234, 0x9E3779B1
folder = Path(sys.argv[1])
lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {",
    "entry: switch i32 %n, label %join [",
    *(f"i32 {i}, label %case{i}" for i in range(CASES)),
    "]",
]
for i in range(CASES):
    lines += [
        f"case{i}: store volatile i32 {i}, ptr addrspace(1) %p",
        f"%v{i} = mul i32 %n, {FACTOR + i}",
        "br label %join",
    ]
sources = "".join(f", [%v{i}, %case{i}]" for i in range(CASES))
lines += [
    f"join: %v = phi i32 [0, %entry]{sources}",
    "store i32 %v, ptr addrspace(1) %p",
    "ret void}",
]

(folder / "cases.ll").write_text("\n".join(lines))
result = TAKEN * (FACTOR + TAKEN) % 2**32
write_launch(folder / "cases.json", np.uint32([result]), 1, np.uint32(TAKEN))

"""Write a kernel that makes a long chain of uniform values and then folds it from the far end."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

VALUES, SEED, FACTOR = 7000, 77, 0x9E3779B1
folder = Path(sys.argv[1])
lines = ["define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %v0) {"]
values = [SEED]
for i in range(VALUES):
    lines += [f"%m{i} = mul i32 %v{i}, {FACTOR}", f"%v{i + 1} = xor i32 %m{i}, {i}"]
    values.append(values[-1] * FACTOR % 2**32 ^ i)
lines += [f"%a{VALUES} = add i32 %v{VALUES}, 0"]
result = values[VALUES]
for i in reversed(range(VALUES)):
    lines += [f"%n{i} = mul i32 %a{i + 1}, {FACTOR}", f"%a{i} = xor i32 %n{i}, %v{i}"]
    result = result * FACTOR % 2**32 ^ values[i]
lines += ["store i32 %a0, ptr addrspace(1) %p", "ret void}"]

(folder / "scalars.ll").write_text("\n".join(lines))
write_launch(folder / "scalars.json", np.uint32([result]), 1, np.uint32(SEED))

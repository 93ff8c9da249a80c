"""Write a chain of inserts into an array, some of whose states are stored after the last."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LENGTH, INSERTS, KEPT = 50, 2000, (0, 700, 701, 1999)
ARRAY = f"[{LENGTH} x i32]"
folder = Path(sys.argv[1])

lines = ["define amdgpu_kernel void @k(ptr addrspace(1) %p) {"]
members, states = [0] * LENGTH, []
for i in range(INSERTS):
    before = f"%a{i - 1}" if i else "zeroinitializer"
    lines.append(f"%a{i} = insertvalue {ARRAY} {before}, i32 {i + 1}, {i * 7 % LENGTH}")
    members[i * 7 % LENGTH] = i + 1
    states += members if i in KEPT else []
for row, i in enumerate(KEPT):
    lines.append(f"%row{i} = getelementptr {ARRAY}, ptr addrspace(1) %p, i32 {row}")
    lines.append(f"store {ARRAY} %a{i}, ptr addrspace(1) %row{i}")
(folder / "inserts.ll").write_text("\n".join([*lines, "ret void}"]))
write_launch(folder / "inserts.json", np.uint32(states), 1)

"""Usage: dot_products.py FOLDER STEPS. Writes a kernel of unrolled dot products, and its launch.

Each factor first goes through so many steps of arithmetic.
"""

import json
import sys
from pathlib import Path

ROWS, DEPTH, STEPS = 8, 32, int(sys.argv[2])
POINTER = "ptr addrspace(1)"

lines = [
    f"define amdgpu_kernel void @dots({POINTER} noalias %out, {POINTER} noalias %in) #0 {{",
    "%id = call i32 @llvm.amdgcn.workitem.id.x()",
    f"%mine = getelementptr [{ROWS * DEPTH} x float], {POINTER} %in, i32 %id",
    f"%results = getelementptr [64 x float], {POINTER} %out, i32 %id",
]
for row in range(ROWS):
    for k in range(DEPTH):
        lines.append(f"%p{row}_{k} = getelementptr float, {POINTER} %mine, i32 {row * DEPTH + k}")
        lines.append(f"%x{row}_{k}_0 = load float, {POINTER} %p{row}_{k}")
        for step in range(STEPS):
            lines.append(f"%x{row}_{k}_{step + 1} = fadd float %x{row}_{k}_{step}, 0.5")
for left in range(ROWS // 2):
    for right in range(ROWS // 2, ROWS):
        total = "0.0"
        for k in range(DEPTH):
            terms = f"float %x{left}_{k}_{STEPS}, float %x{right}_{k}_{STEPS}, float {total}"
            total = f"%s{left}_{right}_{k}"
            lines.append(f"{total} = call float @llvm.fma.f32({terms})")
        place = f"%q{left}_{right}"
        lines.append(
            f"{place} = getelementptr float, {POINTER} %results, i32 {left * ROWS + right}"
        )
        lines.append(f"store float {total}, {POINTER} {place}")
lines += ["ret void", "}", 'attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }']

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
(folder / "dots.ll").write_text("\n".join(lines))
arguments = [
    {"buffer": "f32", "count": 4 * 64, "fill": "zero"},
    {"buffer": "f32", "count": 4 * ROWS * DEPTH, "fill": "random"},
]
launch = {"kernel": "dots", "groups": [1, 1, 1], "group_size": [4, 1, 1], "args": arguments}
(folder / "dots.json").write_text(json.dumps(launch))

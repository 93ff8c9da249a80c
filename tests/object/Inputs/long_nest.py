"""Write k.ll, its launch file and its right results into a folder.

The kernel is a deep nest of uniform loops around a body that no branch can cross. Each workgroup
skips the loops from another depth on, and goes round one of the others twice.
"""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

DEPTH, STEPS, GROUPS, STRIDE, REPEATED = 800, 7000, 3, 401, 5
folder = Path(sys.argv[1])
factors = np.random.default_rng(0).integers(2**20, 2**31, STEPS) | 1

lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %out) {",
    "head-1: %lane = call i32 @llvm.amdgcn.workitem.id.x()",
    "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
    f"%stop = mul i32 %group, {STRIDE}",
    "%n-1 = add i32 0, 0",
    "br label %head0",
]
for i in range(DEPTH):
    lines += [
        f"head{i}: %n{i} = phi i32 [%n{i - 1}, %head{i - 1}], [%m{i}, %latch{i}]",
        f"%skip{i} = icmp eq i32 %stop, {i}",
        f"br i1 %skip{i}, label %latch{i}, label %head{i + 1}",
        f"latch{i}: %k{i} = phi i32 [%n{i}, %head{i}], [%m{i + 1}, %latch{i + 1}]",
        f"%m{i} = add i32 %k{i}, 1",
        f"%again{i} = icmp eq i32 %m{i}, {REPEATED}",
        f"br i1 %again{i}, label %head{i}, label %latch{i - 1}",
    ]
lines += [f"head{DEPTH}: %x0 = add i32 %lane, %n{DEPTH - 1}"]
for i, factor in enumerate(factors):
    lines += [f"%p{i} = mul i32 %x{i}, {factor}", f"%x{i + 1} = xor i32 %p{i}, {factor // 3}"]
lines += [
    f"store volatile i32 %x{STEPS}, ptr addrspace(1) %out",
    f"br label %latch{DEPTH}",
    f"latch{DEPTH}: %m{DEPTH} = add i32 %n{DEPTH - 1}, 0",
    f"br label %latch{DEPTH - 1}",
    "latch-1: %place = getelementptr [1 x i32], ptr addrspace(1) %out, i32 1, i32 %group",
    "store i32 %m0, ptr addrspace(1) %place",
    "ret void }",
]
(folder / "k.ll").write_text("\n".join(lines))

# The body runs last when the count stands at REPEATED. A group passes each latch above its depth,
# and REPEATED of them twice, if it has so many.
value = REPEATED
for factor in map(int, factors):
    value = value * factor % 2**32 ^ factor // 3
latches = [min(group * STRIDE + 1, DEPTH) for group in range(GROUPS)]
counts = [count + REPEATED * (count >= REPEATED) for count in latches]
write_launch(folder / "k.json", np.uint32([value, *counts]), 1, groups=GROUPS)

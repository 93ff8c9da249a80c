"""Write a kernel that the allocator must park values for, with its launch file and its result.

Uniform and divergent values of several widths live through a loop of divergent branches. Early
exits follow, so many that the search for joins gives up and hazards no longer fit in one list.
"""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

VALUES, EXITS, LANES, ROUNDS, SEED = 600, 700, 64, 2, 77
folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
lane = np.arange(LANES, dtype=np.uint64)
uniforms = []
lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %u0) {",
    "entry: %id = call i32 @llvm.amdgcn.workitem.id.x()",
    "%lane = zext i32 %id to i64",
    "%out = getelementptr i64, ptr addrspace(1) %p, i32 %id",
]
uniform = np.full(LANES, SEED, np.uint64)
for i in range(2 * VALUES):
    lines += [f"%s{i} = shl i64 %u{i}, 3", f"%x{i} = xor i64 %s{i}, %u{i}"]
    lines += [f"%u{i + 1} = add i64 %x{i}, {i}"]
    uniform = ((uniform << np.uint64(3)) ^ uniform) + np.uint64(i)
    uniforms.append(uniform)
lines += [f"%d{i} = add i64 %u{i + 1}, %lane" for i in range(VALUES)]
lines += [f"store volatile i64 %d{i}, ptr addrspace(1) %out" for i in range(VALUES)]

lines += ["br label %loop", "loop: %round = phi i32 [0, %entry], [%next, %latch]"]
lines += [f"%a0 = phi i64 [%lane, %entry], [%a{VALUES}, %latch]", "br label %b0", "b0:"]
for i in range(VALUES):
    lines += [
        f"%bit{i} = and i64 %a{i}, {1 << i % 6}",
        f"%c{i} = icmp ne i64 %bit{i}, 0",
        f"br i1 %c{i}, label %then{i}, label %b{i + 1}",
        f"then{i}: %t{i} = xor i64 %a{i}, %u{VALUES + i + 1}",
        f"store volatile i64 %t{i}, ptr addrspace(1) %out",
        f"br label %b{i + 1}",
        f"b{i + 1}: %m{i} = phi i64 [%t{i}, %then{i}], [%d{i}, %b{i}]",
        f"%n{i} = add i64 %m{i}, %a{i}",
        f"%a{i + 1} = xor i64 %n{i}, %u{VALUES - i}",
    ]
lines += ["br label %latch", "latch: %next = add i32 %round, 1"]
lines += [f"%again = icmp ult i32 %next, {ROUNDS}", "br i1 %again, label %loop, label %e0"]
result = lane
for i in [*range(VALUES)] * ROUNDS:
    taken = result & np.uint64(1 << i % 6) != 0
    merged = np.where(taken, result ^ uniforms[VALUES + i], uniforms[i] + lane)
    result = (merged + result) ^ uniforms[VALUES - i - 1]

for i in range(EXITS):
    lines += [
        f"e{i}: store volatile i32 {i}, ptr addrspace(1) %out",
        f"%leaves{i} = icmp eq i32 %id, {EXITS - i if i > EXITS - 50 else 100 + i}",
        f"br i1 %leaves{i}, label %end, label %e{i + 1}",
    ]
exits = ", ".join(f"[{i}, %e{i}]" for i in range(EXITS + 1))
lines += [f"e{EXITS}: br label %end", f"end: %exit = phi i64 {exits}"]
lines += [f"%sum = add i64 %a{VALUES}, %exit", "store i64 %sum, ptr addrspace(1) %out", "ret void}"]
result = result + np.where(lane < 50, EXITS - lane, EXITS).astype(np.uint64)

(folder / "crowded.ll").write_text("\n".join(lines))
write_launch(folder / "crowded.json", result, LANES, np.uint64(SEED))

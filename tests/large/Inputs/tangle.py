"""Write a state machine too tangled for nested loops, and the walk of each lane through it."""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LANES, STEPS, FACTOR = 64, 40, 0x9E3779B1
folder, STATES = Path(sys.argv[1]), int(sys.argv[2])


def far(state):
    return (state * 37 + 13) % STATES


# A walk is its count of steps in the low byte, and a hash of its states above that.
arrivals = [[] for _ in range(STATES)]
arrivals[0].append("[%start, %entry]")
for i in range(STATES):
    for target in {(i + 1) % STATES, far(i)}:
        arrivals[target].append(f"[%w{i}, %go{i}]")
lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %p) {",
    "entry: %lane = call i32 @llvm.amdgcn.workitem.id.x()",
    "%start = shl i32 %lane, 8",
    "br label %s0",
]
for i in range(STATES):
    targets = f"label %s{(i + 1) % STATES}, label %s{far(i)}"
    lines += [
        f"s{i}: %v{i} = phi i32 {', '.join(arrivals[i])}",
        f"%m{i} = mul i32 %v{i}, {FACTOR << 8 & 0xFFFFFFFF | 1}",
        f"%w{i} = add i32 %m{i}, {i << 8 | 1}",
        f"%steps{i} = and i32 %w{i}, 255",
        f"%done{i} = icmp eq i32 %steps{i}, {STEPS}",
        f"br i1 %done{i}, label %end, label %go{i}",
        f"go{i}: %c{i} = icmp slt i32 %w{i}, 0",
        f"br i1 %c{i}, {targets}" if far(i) != (i + 1) % STATES else f"br label %s{far(i)}",
    ]
lines += [
    "end: %walk = phi i32 " + ", ".join(f"[%w{i}, %s{i}]" for i in range(STATES)),
    "%out = getelementptr i32, ptr addrspace(1) %p, i32 %lane",
    "store i32 %walk, ptr addrspace(1) %out",
    "ret void}",
]
(folder / "tangle.ll").write_text("\n".join(lines))

walks = []
for lane in range(LANES):
    state, walk = 0, lane << 8
    for _ in range(STEPS):
        walk = (walk * (FACTOR << 8 | 1) + (state << 8 | 1)) % 2**32
        state = (state + 1) % STATES if walk >> 31 else far(state)
    walks.append(walk)
write_launch(folder / "tangle.json", np.uint32(walks), LANES)

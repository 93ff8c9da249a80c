"""Write loops whose lanes wait for hundreds of blocks at once, and each lane's way through them.

In each round of an outer loop, an inner loop runs along a row of steps. A step may jump far ahead
in the row, or leave for its own place in a chain of clean-ups, or leave both loops. Every step also
counts the lanes that are there together, which shows that they have met again.
"""

import random
import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LANES, STEPS, ROUNDS, FACTOR = 64, 300, 3, 0x9E3779B1
STAY_BELOW, LEAVE_FROM = 0xE0000000, 0xFE000000
folder = Path(sys.argv[1])
choices = random.Random(1)
jumps = [choices.randint(min(i + 2, STEPS), min(i + 120, STEPS)) for i in range(STEPS)]


def exit_of(step):
    return "end" if step % 7 == 0 else f"clean{step}"


arrivals = {f"step{i}": [] for i in range(STEPS + 1)}
arrivals |= {f"clean{i}": [] for i in range(STEPS + 1)} | {"end": []}
arrivals["step0"] += [("%start", "round"), (f"%in.step{STEPS}", f"step{STEPS}")]
arrivals["end"].append((f"%in.clean{STEPS}", f"clean{STEPS}"))
for i in range(STEPS):
    arrivals[f"step{i + 1}"].append((f"%w{i}", f"step{i}"))
    arrivals[f"step{jumps[i]}"].append((f"%w{i}", f"part{i}"))
    arrivals[exit_of(i)].append((f"%out{i}", f"exit{i}"))
    if i:
        arrivals[f"clean{i + 1}"].append((f"%cleaned{i}", f"clean{i}"))


def block(name):
    return f"{name}: %in.{name} = phi i32 " + ", ".join(f"[{v}, %{b}]" for v, b in arrivals[name])


lines = [
    "define amdgpu_kernel void @k(ptr addrspace(1) %p) {",
    "entry: %lane = call i32 @llvm.amdgcn.workitem.id.x()",
    "br label %round",
    f"round: %start = phi i32 [%lane, %entry], [%in.clean{STEPS}, %clean{STEPS}]",
    f"%round.count = phi i32 [0, %entry], [%rounds, %clean{STEPS}]",
    "br label %step0",
]
for i in range(STEPS):
    lines += [
        block(f"step{i}"),
        f"%present{i} = call i64 @llvm.amdgcn.ballot.i64(i1 true)",
        f"%wide{i} = call i64 @llvm.ctpop.i64(i64 %present{i})",
        f"%crowd{i} = trunc i64 %wide{i} to i32",
        f"%sum{i} = add i32 %in.step{i}, %crowd{i}",
        f"%w{i} = mul i32 %sum{i}, {FACTOR}",
        f"%odd{i} = trunc i32 %sum{i} to i1",
        f"%stays{i} = icmp ult i32 %w{i}, {STAY_BELOW}",
        f"br i1 %stays{i}, label %step{i + 1}, label %part{i}",
        f"part{i}: %leaves{i} = icmp uge i32 %w{i}, {LEAVE_FROM}",
        f"br i1 %leaves{i}, label %exit{i}, label %step{jumps[i]}",
        f"exit{i}: %out{i} = select i1 %odd{i}, i32 %w{i}, i32 %crowd{i}",
        f"br label %{exit_of(i)}",
    ]
lines += [block(f"step{STEPS}"), "br label %step0"]
for i in range(1, STEPS):
    lines += [
        block(f"clean{i}"),
        f"%cleaned{i} = mul i32 %in.clean{i}, {2 * i + 1}",
        f"br label %clean{i + 1}",
    ]
lines += [
    block(f"clean{STEPS}"),
    "%rounds = add i32 %round.count, 1",
    f"%again = icmp ult i32 %rounds, {ROUNDS}",
    "br i1 %again, label %round, label %end",
    block("end"),
    "%place = getelementptr i32, ptr addrspace(1) %p, i32 %lane",
    "store i32 %in.end, ptr addrspace(1) %place",
    "ret void}",
]
(folder / "relays.ll").write_text("\n".join(lines))

values = list(range(LANES))


def run_row(lanes):
    """One trip of the inner loop. Returns the lanes that go round again, and the others' steps."""
    waiting = [lanes] + [[] for _ in range(STEPS)]
    left_at = {}
    for i in range(STEPS):
        for lane in waiting[i]:
            total = values[lane] + len(waiting[i])
            values[lane] = total * FACTOR % 2**32
            if values[lane] < LEAVE_FROM:
                waiting[i + 1 if values[lane] < STAY_BELOW else jumps[i]].append(lane)
                continue
            values[lane] = values[lane] if total % 2 else len(waiting[i])
            left_at[lane] = i
    return waiting[STEPS], left_at


def run_round(lanes):
    """Returns the lanes that reach the end of the clean-ups."""
    cleaned = []
    while lanes:
        lanes, left_at = run_row(lanes)
        for lane, step in left_at.items():
            if exit_of(step) == "end":
                continue
            for i in range(step, STEPS):
                values[lane] = values[lane] * (2 * i + 1) % 2**32
            cleaned.append(lane)
    return cleaned


lanes = list(range(LANES))
for _ in range(ROUNDS):
    lanes = run_round(lanes)
write_launch(folder / "relays.json", np.uint32(values), LANES)

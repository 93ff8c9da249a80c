"""Run random kernels whose many variables outnumber the registers that they may use.

Usage: pressure.py kernel|function FOLDER FIRST_SEED COUNT [FLAG...]

The variables are mixed and permuted in nested branches and loops, some uniform and some not. NumPy
runs the same statements to find the right output. Each seed also chooses the chip and the limits.
A function is called by a kernel from llc, which keeps values in the registers that it must save.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

LANES = 64
INPUT_WORDS = 512
CHIPS = "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1201".split()
OPERATORS = {"add": np.add, "sub": np.subtract, "xor": np.bitwise_xor, "mul": np.multiply}

KEPT_WORDS = 16
CALLER = """
declare hidden void @f(ptr addrspace(1), ptr addrspace(1), i32) #0
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %kept)
    "amdgpu-flat-work-group-size"="1,64" {
  ; llc cannot know how many registers the callee uses.
  call void asm sideeffect "", "~{v127},~{s89},~{a31}"()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x i32>, ptr addrspace(1) %kept, i32 %lane
  %values = load volatile <16 x i32>, ptr addrspace(1) %own
  store volatile <16 x i32> zeroinitializer, ptr addrspace(1) %own
  call void @f(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %lane)
  store volatile <16 x i32> %values, ptr addrspace(1) %own
  ret void
}
attributes #0 = { norecurse }
"""


def choose_statements(rng, names, uniform, depth):
    """Uniform variables change only under uniform control, which keeps them in SGPRs."""
    vectors = [name for name in names if name[0] == "v"]
    scalars = [name for name in names if name[0] == "s"]
    statements = []
    for _ in range(rng.randint(3, 10) if depth else 24):
        targets = scalars if uniform and rng.random() < 0.35 else vectors
        sources = scalars if targets is scalars else names
        kind = rng.choice(["mix"] * 5 + ["wide", "load", "rotate", "set", "if", "loop"])
        if kind in ("if", "loop") and depth < 3:
            stays = uniform and targets is scalars
            bodies = [choose_statements(rng, names, stays, depth + 1) for _ in range(2)]
            if rng.random() < 0.5:
                bodies[1] = []
            statements.append((kind, rng.choice(targets), *bodies))
        elif kind == "wide":
            statements.append((kind, rng.sample(targets, 2), rng.sample(sources, 2)))
        elif kind == "load":
            statements.append((kind, rng.sample(targets, 4), rng.choice(targets)))
        elif kind == "rotate":
            statements.append((kind, rng.sample(targets, rng.randint(2, len(targets)))))
        elif kind == "set":
            statements.append((kind, rng.choice(targets), rng.choice([0, 7, 123456])))
        else:
            operator = rng.choice(list(OPERATORS))
            statements.append(("mix", rng.choice(targets), operator, *rng.sample(sources, 2)))
    return statements


def evaluate(statements, state, active, memory):
    for kind, *rest in statements:
        changes = {}
        if kind == "mix":
            changes = {rest[0]: OPERATORS[rest[1]](state[rest[2]], state[rest[3]]) + np.uint32(1)}
        elif kind == "set":
            changes = {rest[0]: np.uint32(rest[1])}
        elif kind == "rotate":
            changes = dict(
                zip(rest[0], [state[name] for name in rest[0][1:] + rest[0][:1]], strict=True)
            )
        elif kind == "load":
            index = (state[rest[1]] & 63) * 4
            changes = {name: memory[index + i] for i, name in enumerate(rest[0])}
        elif kind == "wide":
            low, high = (state[name].astype(np.uint64) for name in rest[1])
            total = ((high << np.uint64(32) | low) >> (high & np.uint64(15))) + low
            halves = total.astype(np.uint32), (total >> np.uint64(32)).astype(np.uint32)
            changes = dict(zip(rest[0], halves, strict=True))
        elif kind == "if":
            taken = state[rest[0]] & 4 != 0
            evaluate(rest[1], state, active & taken, memory)
            evaluate(rest[2], state, active & ~taken, memory)
        else:
            last = state[rest[0]] & 3
            for turn in range(4):
                evaluate(rest[1], state, active & (turn <= last), memory)
        for name, value in changes.items():
            state[name] = np.where(active, value, state[name])


class Writer:
    def __init__(self):
        self.lines = ["entry:"]
        self.block = "entry"
        self.count = 0

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def value(self, text):
        name = f"%{self.name()}"
        self.lines.append(f"  {name} = {text}")
        return name

    def end_block(self, branch, following):
        self.lines += [f"  br {branch}", f"{following}:"]
        ended, self.block = self.block, following
        return ended

    def load(self, index, width):
        address = self.value(f"getelementptr i32, ptr addrspace(1) %in, i32 {index}")
        loaded = self.value(f"load <{width} x i32>, ptr addrspace(1) {address}, align 4")
        extract = f"extractelement <{width} x i32> {loaded}, i32"
        return [self.value(f"{extract} {i}") for i in range(width)]

    def wide(self, low, high):
        low, high = (self.value(f"zext i32 {half} to i64") for half in (low, high))
        joined = self.value(f"or i64 {self.value(f'shl i64 {high}, 32')}, {low}")
        shifted = self.value(f"lshr i64 {joined}, {self.value(f'and i64 {high}, 15')}")
        total = self.value(f"add i64 {shifted}, {low}")
        halves = total, self.value(f"lshr i64 {total}, 32")
        return [self.value(f"trunc i64 {half} to i32") for half in halves]

    def branch(self, state, condition, bodies):
        taken = self.value(f"icmp ne i32 {self.value(f'and i32 {state[condition]}, 4')}, 0")
        labels = [self.name() for _ in range(3)]
        self.end_block(f"i1 {taken}, label %{labels[0]}, label %{labels[1]}", labels[0])
        ends = []
        for body, following in zip(bodies, labels[1:], strict=True):
            inner = dict(state)
            self.write(body, inner)
            ends.append((inner, self.end_block(f"label %{labels[2]}", following)))
        for name in state:
            sources = ", ".join(f"[ {inner[name]}, %{block} ]" for inner, block in ends)
            state[name] = self.value(f"phi i32 {sources}")

    def loop(self, state, condition, body):
        last = self.value(f"and i32 {state[condition]}, 3")
        header, after = self.name(), self.name()
        before = self.end_block(f"label %{header}", header)
        first_phi = len(self.lines)
        inner = {
            name: self.value(f"phi i32 [ {value}, %{before} ]")
            for name, value in {**state, "turn": 0}.items()
        }
        turn = inner.pop("turn")
        self.write(body, inner)
        following = self.value(f"add i32 {turn}, 1")
        again = self.value(f"icmp ult i32 {turn}, {last}")
        latch = self.end_block(f"i1 {again}, label %{header}, label %{after}", after)
        for i, value in enumerate([*inner.values(), following]):
            self.lines[first_phi + i] += f", [ {value}, %{latch} ]"
        state.update(inner)

    def write(self, statements, state):
        for kind, *rest in statements:
            if kind == "mix":
                mixed = self.value(f"{rest[1]} i32 {state[rest[2]]}, {state[rest[3]]}")
                state[rest[0]] = self.value(f"add i32 {mixed}, 1")
            elif kind == "set":
                state[rest[0]] = rest[1]
            elif kind == "rotate":
                state.update(
                    zip(rest[0], [state[name] for name in rest[0][1:] + rest[0][:1]], strict=True)
                )
            elif kind == "load":
                index = self.value(f"shl i32 {self.value(f'and i32 {state[rest[1]]}, 63')}, 2")
                state.update(zip(rest[0], self.load(index, 4), strict=True))
            elif kind == "wide":
                state.update(
                    zip(rest[0], self.wide(*(state[name] for name in rest[1])), strict=True)
                )
            elif kind == "if":
                self.branch(state, rest[0], rest[1:])
            else:
                self.loop(state, rest[0], rest[1])


def write_code(names, statements, attributes, is_kernel):
    writer = Writer()
    lane = writer.value("call i32 @llvm.amdgcn.workitem.id.x()") if is_kernel else "%lane"
    state = {}
    for i, name in enumerate(names):
        index = writer.value(f"add i32 {lane}, {3 * i}") if name[0] == "v" else i
        state[name] = writer.load(index, 1)[0]
        if name[0] == "s" and not is_kernel:
            state[name] = writer.value(
                f"call i32 @llvm.amdgcn.readfirstlane.i32(i32 {state[name]})"
            )
    writer.write(statements, state)
    for i, name in enumerate(names):
        index = writer.value(f"add i32 {lane}, {LANES * i}")
        address = writer.value(f"getelementptr i32, ptr addrspace(1) %out, i32 {index}")
        writer.lines.append(f"  store i32 {state[name]}, ptr addrspace(1) {address}")
    parameters = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias readonly %in"
    head = f"define amdgpu_kernel void @k({parameters}) {attributes} {{"
    if not is_kernel:
        head = f"define hidden void @f({parameters}, i32 %lane) {attributes} {{"
    return "\n".join([head, *writer.lines, "  ret void", "}", ""])


def run_seed(folder, seed, flags, is_kernel):
    rng = random.Random(seed)
    names = [f"v{i}" for i in range(rng.choice([6, 20, 50]) + 30 * (not is_kernel))]
    names += [f"s{i}" for i in range(rng.choice([4, 16, 40]))]
    statements = choose_statements(rng, names, True, 0)
    attributes = f'"amdgpu-num-vgpr"="{rng.choice([16, 24, 64])}" '
    attributes += f'"amdgpu-num-sgpr"="{rng.choice([40, 64])}"'
    (folder / "k.ll").write_text(write_code(names, statements, attributes, is_kernel))

    memory = np.array([rng.getrandbits(32) for _ in range(INPUT_WORDS)], np.uint32)
    state = {
        name: memory[np.arange(LANES) + 3 * i] if name[0] == "v" else np.full(LANES, memory[i])
        for i, name in enumerate(names)
    }
    evaluate(statements, state, np.full(LANES, True), memory)
    memory.tofile(folder / "in.bin")
    np.concatenate([state[name] for name in names]).astype(np.uint32).tofile(folder / "out.bin")
    buffers = [
        {"buffer": "u32", "count": LANES * len(names), "fill": "zero", "expect": "out.bin"},
        {"buffer": "u32", "count": INPUT_WORDS, "file": "in.bin"},
    ]
    if not is_kernel:
        (folder / "caller.ll").write_text(CALLER)
        np.arange(LANES * KEPT_WORDS, dtype=np.uint32).tofile(folder / "kept.bin")
        kept = {"file": "kept.bin", "expect": "kept.bin"}
        buffers.append({"buffer": "u32", "count": LANES * KEPT_WORDS, **kept})
    launch = {"kernel": "k", "groups": [1, 1, 1], "group_size": [LANES, 1, 1], "args": buffers}
    (folder / "k.json").write_text(json.dumps(launch))

    chip = CHIPS[seed % len(CHIPS)]
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    compiler = ["wavelc", *target, "-verify-machineinstrs", *flags, "k.ll"]
    commands = [
        [*compiler, "-filetype=hsaco", "-o", "k.hsaco"],
        ["wavelc-run", "--strict", "k.hsaco", "k.json"],
    ]
    if not is_kernel:
        stack = ["-amdhsa-code-object-version=4", "-amdgpu-assume-external-call-stack-size=2048"]
        commands = [
            [*compiler, "-amdhsa-code-object-version=4", "-filetype=obj", "-o", "f.o"],
            ["llc-22", *target, *stack, "-filetype=obj", "caller.ll", "-o", "caller.o"],
            ["ld.lld-22", "-shared", "caller.o", "f.o", "-o", "k.hsaco"],
            ["wavelc-run", "k.hsaco", "k.json"],
        ]
    for command in commands:
        if subprocess.run(command, cwd=folder, check=False).returncode:
            sys.exit(f"seed {seed} failed on {chip}; its files are in {folder}")


def main():
    folder, first, count = Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        run_seed(folder, seed, sys.argv[5:], sys.argv[1] == "kernel")


if __name__ == "__main__":
    main()

"""Usage: random_statements.py FOLDER FIRST COUNT

Writes kernels of random inline assembly, each with the results that it must give. A statement does
all that its constraints allow: it overwrites its clobbers and early outputs before it reads.
"""

import random
import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LANES = 64
MASK = 2**32 - 1
# Vector, vector pair and scalar: the type and the letter.
KINDS = {"v": ("i32", "v"), "w": ("i64", "v"), "s": ("i32", "s")}


class Statement:
    def __init__(self, rng, variables, is_divergent):
        self.rng = rng
        self.free = {
            "v": rng.sample([*range(0, 12, 2), 40, 42, 62], 9),
            "s": rng.sample([0, 1, 2, 3, 4, 5, 6, 7, 8, 30, 31, 32, 33, 40, "m0", "vcc_lo"], 16),
        }
        self.sum, self.pair, self.scalar_sum = self.take("v"), self.take("w"), self.take("s")
        self.trashed = [self.take(rng.choice("vs")) for _ in range(rng.randrange(3))]
        writable = [name for name in variables if not (is_divergent and name[0] == "s")]
        self.outputs = rng.sample(writable, rng.randrange(1, 4))
        self.salts = [rng.getrandbits(32) for _ in self.outputs]
        self.inputs, self.codes, self.tied = [], [], []
        for index, name in enumerate(self.outputs):
            self.codes.append(rng.choice(["=", "=&"]) + self.code(name))
            if rng.random() < 0.4:
                self.tied.append(index)
                self.inputs.append(rng.choice([n for n in variables if n[0] == name[0]]))
        self.codes += map(str, self.tied)
        for name in rng.choices(variables, k=rng.randrange(4)):
            self.inputs.append(name)
            self.codes.append(self.code(name))

    def take(self, kind):
        number = self.free[KINDS[kind][1]].pop()
        if kind == "w":
            return f"v[{number}:{number + 1}]"
        return number if isinstance(number, str) else f"{kind}{number}"

    def code(self, name):
        letter = KINDS[name[0]][1]
        is_fixed = self.rng.random() < 0.3 and self.free[letter]
        return f"{{{self.take(name[0])}}}" if is_fixed else letter

    def text(self):
        low, high = (f"v{number}" for number in self.pair[2:-1].split(":"))
        lines = [f"{'v' if reg[0] == 'v' and reg != 'vcc_lo' else 's'}_mov_b32 {reg}, 0x12345"
                 for reg in self.trashed]  # fmt: skip
        lines += [f"v_mov_b32 {self.sum}, 0", f"S_MOV_B32 {self.scalar_sum}, 0 ; upper case"]
        for index, name in enumerate(self.outputs):
            if self.codes[index][1] == "&" and index not in self.tied:
                lines.append(f"v_lshlrev_b64 ${index}, 0, -1" if name[0] == "w" else
                             f"{name[0]}_mov_b32 ${index}, -1")  # fmt: skip
        for index, name in enumerate(self.inputs, len(self.outputs)):
            lines.append(f"v_alignbit_b32 {self.sum}, {self.sum}, {self.sum}, 3")
            if name[0] == "w":
                lines.append(f"v_lshlrev_b64 {self.pair}, 0, ${index}")
                lines += [f"v_xor_b32 {self.sum}, {half}, {self.sum}" for half in (low, high)]
            else:
                lines.append(f"v_xor_b32 {self.sum}, ${index}, {self.sum}")
            if name[0] == "s":
                lines.append(f"s_add_u32 {self.scalar_sum}, ${{{index}}}, {self.scalar_sum}")
        for index, (name, salt) in enumerate(zip(self.outputs, self.salts, strict=True)):
            # A tied output is written through the name of its input.
            target = len(self.outputs) + self.tied.index(index) if index in self.tied else index
            if name[0] == "w":
                lines += [f"v_xor_b32 {low}, {salt}, {self.sum}", f"v_mov_b32 {high}, {salt // 3}"]
                lines.append(f"v_lshlrev_b64 ${target}, 0, {self.pair}")
            else:
                total = self.sum if name[0] == "v" else self.scalar_sum
                lines.append(f"{name[0]}_xor_b32 ${target}, {salt}, {total}")
        return "\\0A".join(lines)

    def constraints(self):
        clobbers = [self.sum, self.pair, self.scalar_sum, *self.trashed, "scc"]
        return ",".join(self.codes + [f"~{{{reg}}}" for reg in clobbers])

    def run(self, values):
        total = scalar_total = 0
        for name in self.inputs:
            value = values[name]
            total = ((total >> 3 | total << 29) ^ value ^ value >> 32) & MASK
            scalar_total += value if name[0] == "s" else 0
        for name, salt in zip(self.outputs, self.salts, strict=True):
            values[name] = ((scalar_total if name[0] == "s" else total) & MASK) ^ salt
            values[name] |= salt // 3 << 32 if name[0] == "w" else 0


class Kernel:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.variables = [f"{kind}{i}" for kind in KINDS for i in range(rng.choice([2, 3, 14]))]
        self.lines, self.count = [], 0

    def let(self, text):
        self.count += 1
        self.lines.append(f"  %t{self.count} = {text}")
        return f"%t{self.count}"

    def load(self, name):
        return self.let(f"load {KINDS[name[0]][0]}, ptr addrspace(5) %{name}")

    def store(self, name, value):
        self.lines.append(f"  store {KINDS[name[0]][0]} {value}, ptr addrspace(5) %{name}")

    def add_statement(self, is_divergent):
        statement = Statement(self.rng, self.variables, is_divergent)
        inputs = ", ".join(f"{KINDS[n[0]][0]} {self.load(n)}" for n in statement.inputs)
        types = ", ".join(KINDS[name[0]][0] for name in statement.outputs)
        is_single = len(statement.outputs) == 1
        types = types if is_single else f"{{{types}}}"
        result = self.let(
            f'call {types} asm "{statement.text()}", "{statement.constraints()}"({inputs})'
        )
        for index, name in enumerate(statement.outputs):
            self.store(
                name, result if is_single else self.let(f"extractvalue {types} {result}, {index}")
            )
        return lambda values, lane: statement.run(values)

    def add_branch(self, depth):
        bit, label = 1 << self.rng.randrange(5), self.count
        holds = self.let(f"icmp ne i32 {self.let(f'and i32 %lane, {bit}')}, 0")
        self.lines += [f"  br i1 {holds}, label %then{label}, label %end{label}", f"then{label}:"]
        body = self.add_steps(depth + 1, True)
        self.lines += [f"  br label %end{label}", f"end{label}:"]
        return lambda values, lane: lane & bit and body(values, lane)

    def add_loop(self, depth, is_divergent):
        counter = f"ptr addrspace(5) %counter{depth}"
        label = self.let("add i32 %rounds, 0")[1:]
        self.lines += [f"  store i32 %{label}, {counter}", f"  br label %l{label}", f"l{label}:"]
        body = self.add_steps(depth + 1, is_divergent)
        left = self.let(f"sub i32 {self.let(f'load i32, {counter}')}, 1")
        self.lines.append(f"  store i32 {left}, {counter}")
        again = self.let(f"icmp ne i32 {left}, 0")
        self.lines += [f"  br i1 {again}, label %l{label}, label %e{label}", f"e{label}:"]
        return lambda values, lane: [body(values, lane) for _ in range(2)]

    def add_steps(self, depth, is_divergent):
        steps = []
        for _ in range(2 if depth else 8):
            choice = self.rng.randrange(6) if depth < 2 else 2
            if choice == 0:
                steps.append(self.add_branch(depth))
            elif choice == 1:
                steps.append(self.add_loop(depth, is_divergent))
            else:
                steps.append(self.add_statement(is_divergent))
        return lambda values, lane: [step(values, lane) for step in steps]

    def write(self, path):
        names = self.variables
        self.lines += [f"  %{n} = alloca {KINDS[n[0]][0]}, addrspace(5)" for n in names]
        self.lines += [f"  %counter{depth} = alloca i32, addrspace(5)" for depth in range(2)]
        # This stays in memory, so the registers that address the stack must survive.
        self.lines.append("  %kept = alloca i32, addrspace(5)")
        self.lines.append("  store volatile i32 %lane, ptr addrspace(5) %kept")
        for index, name in enumerate(names):
            start = self.let(f"mul i32 {'%rounds' if name[0] == 's' else '%lane'}, {index + 3}")
            self.store(name, self.let(f"zext i32 {start} to i64") if name[0] == "w" else start)
        run = self.add_steps(0, False)
        row = self.let("load volatile i32, ptr addrspace(5) %kept")
        for index, name in enumerate(names):
            at = self.let(
                f"getelementptr [{len(names)} x i64], ptr addrspace(1) %out, i32 {row}, i32 {index}"
            )
            self.lines.append(
                f"  store {KINDS[name[0]][0]} {self.load(name)}, ptr addrspace(1) {at}"
            )
        inlining = self.rng.choice(["alwaysinline", "noinline"])
        limit = self.rng.choice(["", '"amdgpu-num-vgpr"="32" "amdgpu-num-sgpr"="32"'])
        body = "\n".join(self.lines)
        path.with_suffix(".ll").write_text(f"""
define void @f(ptr addrspace(1) %out, i32 %lane, i32 inreg %rounds) {inlining} {limit} {{
{body}
  ret void
}}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %rounds) {limit} {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  call void @f(ptr addrspace(1) %out, i32 %lane, i32 inreg %rounds)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %last = getelementptr i64, ptr addrspace(1) %at, i32 {LANES * len(names)}
  store i32 %rounds, ptr addrspace(1) %last
  ret void
}}
""")
        results = []
        for lane in range(LANES):
            values = {n: (2 if n[0] == "s" else lane) * (i + 3) for i, n in enumerate(names)}
            run(values, lane)
            results += values.values()
        expected = np.append(np.uint64(results).view(np.uint32), np.full(LANES, 2, np.uint32))
        write_launch(path.with_suffix(".json"), expected, LANES, np.int32(2))


folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
folder.mkdir(parents=True, exist_ok=True)
for seed in range(first, first + count):
    Kernel(seed).write(folder / f"k{seed}")

"""Write seeded kernels, with launch files, that give the combiner much to do: FOLDER FIRST COUNT.

Each work-item keeps to its own window of a global buffer and of LDS, and reaches it by several
kinds of index arithmetic. Floats stay small whole numbers, so that fusing changes no result.
"""

import json
import random
import sys
from pathlib import Path

LANES, GROUPS, WINDOW, FAR = 8, 2, 64, 9216
SIZES = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4, "i64": 8, "<2 x i32>": 8}


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.words = ["%lane", "%group"]
        self.counter = "0"

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def window(self, space):
        """The byte index of the work-item's window, less a constant, and that constant."""
        style = self.random.randrange(5)
        lane = self.emit(f"mul {self.random.choice(['', 'nsw'])} i32 %lane, {WINDOW}")
        if style == 0:
            lane = self.emit(f"sub nsw i32 {WINDOW * LANES}, %mirrored")
        elif style == 1:
            lane = self.emit(f"add nsw i32 {lane}, %zero")
        elif style == 2:
            lane = self.emit(f"xor i32 {lane}, %zero")
        if space == 1:
            group = self.emit(f"mul nsw i32 %group, {WINDOW * LANES}")
            lane = self.emit(f"add {self.random.choice(['', 'nsw'])} i32 {group}, {lane}")
        shift = self.random.choice([0, 0, 8, -4096, 5000])
        return self.emit(f"add nsw i32 {lane}, {shift}"), shift

    def address(self, buffer, window, offset):
        name, space = buffer
        index, shift = window
        pointer = f"ptr addrspace({space})"
        if self.random.random() < 0.5:
            index = self.emit(f"add nsw i32 {index}, {offset - shift}")
            return f"{pointer} " + self.emit(f"getelementptr i8, {pointer} {name}, i32 {index}")
        base = self.emit(f"getelementptr i8, {pointer} {name}, i32 {index}")
        return f"{pointer} " + self.emit(
            f"getelementptr i8, {pointer} {base}, i32 {offset - shift}"
        )

    def load(self, kind, address):
        value = self.emit(f"load {kind}, {address}, align {SIZES[kind]}")
        bits = f"i{SIZES[kind] * 8}"
        value = self.emit(f"bitcast {kind} {value} to {bits}")
        if bits == "i64":
            value = self.emit(f"lshr i64 {value}, 13")
            value = self.emit(f"trunc i64 {value} to i32")
        elif bits != "i32":
            value = self.emit(f"{self.random.choice(['sext', 'zext'])} {bits} {value} to i32")
        mixed = self.emit(f"mul i32 {self.words[-1]}, 33")
        self.words.append(self.emit(f"add i32 {mixed}, {value}"))

    def store(self, kind, address):
        bits = f"i{SIZES[kind] * 8}"
        cast = {"i64": "sext", "i32": "bitcast"}.get(bits, "trunc")
        value = self.emit(f"{cast} i32 {self.random.choice(self.words[-6:])} to {bits}")
        value = self.emit(f"bitcast {bits} {value} to {kind}")
        self.lines.append(f"store {kind} {value}, {address}, align {SIZES[kind]}")

    def accesses(self):
        buffer = self.random.choice([("%memory", 1), ("%memory", 1), ("%table", 1), ("@lds", 3)])
        window = self.window(buffer[1])
        far = self.random.choice([0, 0, FAR]) if buffer[1] == 1 else 0
        if buffer[0] == "%table" and self.random.random() < 0.6:
            window = self.emit(f"shl i32 {self.random.choice(['%group', self.counter])}, 3"), 0
        store_share = 0 if buffer[0] == "%table" else self.random.choice([0, 0.5, 0.5, 1])
        kinds = self.random.sample(list(SIZES), self.random.randint(1, 2))
        offset = self.random.randrange(WINDOW)
        for _ in range(self.random.randint(2, 12)):
            kind = self.random.choice(kinds)
            if self.random.random() < 0.25:
                offset -= self.random.randrange(12)
            offset = -(-offset // SIZES[kind]) * SIZES[kind] % WINDOW
            action = self.store if self.random.random() < store_share else self.load
            action(kind, self.address(buffer, window, far + offset))
            offset += SIZES[kind]

    def arithmetic(self, kind, sums):
        """Like operations on each of the sums, which now and then use each other."""
        small = [self.emit(f"and i32 {word}, 3") for word in self.words[-4:]]
        factors = [self.emit(f"uitofp i32 {word} to {kind}") for word in small] + ["2.0"]
        sums = list(sums)
        for _ in range(self.random.randint(1, 3)):
            operation = self.random.choice(["fadd", "fsub"])
            for i in self.random.sample(range(len(sums)), len(sums)):
                left, right = self.random.choice(factors[:2]), self.random.choice(factors)
                term = self.emit(f"fmul contract {kind} {left}, {right}")
                if self.random.random() < 0.1:
                    term = self.random.choice(sums)
                    term = self.emit(f"call {kind} @llvm.minnum({kind} {term}, {kind} 3.0)")
                    term = self.emit(f"call {kind} @llvm.maxnum({kind} {term}, {kind} -3.0)")
                operands = self.random.sample([sums[i], term], 2)
                sums[i] = self.emit(f"{operation} contract {kind} {operands[0]}, {operands[1]}")
        return sums

    def text(self):
        kind = self.random.choice(["float", "half"])
        own = self.emit(f"mul i32 %lane, {WINDOW}")
        own = self.emit(f"getelementptr i8, ptr addrspace(3) @lds, i32 {own}")
        self.lines.append(
            f"store <{WINDOW // 4} x i32> splat (i32 77), ptr addrspace(3) {own}, align 16"
        )
        for _ in range(3):
            self.accesses()
        self.lines += ["br label %loop", "loop:", "%i = phi i32 [0, %entry], [%next, %loop]"]
        self.lines += [f"%s{i} = phi {kind} [{i}.0, %entry], [%t{i}, %loop]" for i in range(4)]
        self.counter = "%i"
        for _ in range(4):
            self.accesses()
        sums = self.arithmetic(kind, [f"%s{i}" for i in range(4)])
        self.lines += [f"%t{i} = bitcast {kind} {name} to {kind}" for i, name in enumerate(sums)]
        self.lines += ["%next = add nsw i32 %i, 1", "%more = icmp slt i32 %next, %three"]
        self.lines += ["br i1 %more, label %loop, label %exit", "exit:"]
        self.accesses()
        results = ("%results", 1)
        window = self.window(1)
        for i, name in enumerate(self.arithmetic(kind, sums)):
            name = self.emit(f"fadd {kind} {name}, 0.0")  # The sign of a zero may depend on fusing.
            self.lines.append(
                f"store {kind} {name}, {self.address(results, window, i * SIZES[kind])}"
            )
        self.lines.append(f"store i32 {self.words[-1]}, {self.address(results, window, 32)}")
        body = "\n".join(self.lines)
        return f"""@lds = internal addrspace(3) global [{WINDOW * LANES} x i8] undef, align 16
define amdgpu_kernel void @k(ptr addrspace(1) noalias align 16 %memory,
    ptr addrspace(1) noalias align 16 %table, ptr addrspace(1) noalias %results,
    i32 %zero, i32 %three) "amdgpu-flat-work-group-size"="1,{LANES}" {{
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%group = call i32 @llvm.amdgcn.workgroup.id.x()
%from_end = sub i32 {LANES}, %lane
%mirrored = mul i32 %from_end, {WINDOW}
{body}
ret void
}}
"""


folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
buffer = {"buffer": "u8", "count": FAR + WINDOW * LANES * GROUPS, "fill": "random"}
launch = {
    "kernel": "k",
    "groups": [GROUPS, 1, 1],
    "group_size": [LANES, 1, 1],
    "args": [buffer, buffer, buffer, {"value": 0, "type": "i32"}, {"value": 3, "type": "i32"}],
}
for seed in range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])):
    (folder / f"seed{seed}.ll").write_text(Kernel(seed).text())
    (folder / f"seed{seed}.json").write_text(json.dumps(launch))

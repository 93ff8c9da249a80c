"""Usage: cooperating_kernels.py FOLDER FIRST COUNT

Writes random kernels that the host cannot run lane by lane, with launch files, for comparing with
llc. They have several work-groups of several waves, barriers, flat pointers into every memory,
global variables, ballots, waterfall loops, and dead ends that no lane takes.
"""

import json
import random
import sys
from pathlib import Path

GROUP, GROUPS, ROW, VARIABLES = 96, 3, 8, 5
# Around the limits of the immediate fields, in dwords.
FAR = [0, 1, 63, 64, 255, 256, 511, 512, 1023, 1024, 1025, 2047, 2048, 16383, 16384, 17000]
INPUT_MIDDLE = 20000
FLAT_CAST = "addrspacecast ptr addrspace({}) {} to ptr"

PROLOGUE = f"""
@shared = internal addrspace(3) global [{GROUP} x i32] poison, align 4
@rows = internal addrspace(3) global [{GROUP * ROW} x i32] poison, align 16
@table = internal addrspace(4) constant [8 x i32]
  [i32 3, i32 -1, i32 4, i32 65537, i32 5, i32 9, i32 -2, i32 6]
@tables = internal addrspace(4) constant [2 x ptr addrspace(4)]
  [ptr addrspace(4) @table, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i64 4)]
@cells = internal addrspace(1) global [{GROUP * GROUPS * ROW} x i32] zeroinitializer, align 16
@dynamic = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @k(ptr addrspace(1) NOALIAS %out, ptr addrspace(1) NOALIAS %in,
                             ptr addrspace(1) NOALIAS %common, i32 %n) ATTRIBUTES {{
  %private = alloca [{ROW} x i32], align 16, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %place = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %first = mul nsw i32 %group, {GROUP}
  %id = add nsw i32 %first, %lane
  %result = getelementptr inbounds [{ROW} x i32], ptr addrspace(1) %out, i32 %id
  %cell = getelementptr inbounds [{ROW} x i32], ptr addrspace(1) @cells, i32 %id
  %row = getelementptr inbounds [{ROW} x i32], ptr addrspace(3) @rows, i32 %lane
  %middle = getelementptr inbounds i32, ptr addrspace(1) %in, i32 {INPUT_MIDDLE}
  store <{ROW} x i32> zeroinitializer, ptr addrspace(3) %row, align 16
  store <{ROW} x i32> zeroinitializer, ptr addrspace(5) %private, align 16"""
OWN_MEMORY = [(1, "%cell"), (3, "%row"), (5, "%private")]


class Kernel:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.count = 0
        self.loop_exits = []
        self.lanes_are_together = True

    def name(self):
        self.count += 1
        return f"t{self.count}"

    def put(self, text):
        self.lines.append(f"  {text}")

    def let(self, text):
        name = f"%{self.name()}"
        self.put(f"{name} = {text}")
        return name

    def label(self, name):
        self.lines.append(f"{name}:")

    def uniform(self):
        return self.rng.choice(["%n", "%group", self.let("load i32, ptr addrspace(5) %u")])

    def atom(self):
        choice = self.rng.random()
        if choice < 0.7:
            return self.let(f"load i32, ptr addrspace(5) %v{self.rng.randrange(VARIABLES)}")
        return self.uniform() if choice < 0.9 else "%lane"

    def below(self, power_of_two):
        return self.let(f"and i32 {self.atom()}, {power_of_two - 1}")

    def condition(self, uniform=False):
        word = self.uniform() if uniform else self.atom()
        bit = self.let(f"and i32 {word}, {self.rng.choice([1, 2, 3, 4, 8])}")
        return self.let(f"icmp {self.rng.choice(['eq', 'ne'])} i32 {bit}, 0")

    def mix(self, value):
        variable = f"%v{self.rng.randrange(VARIABLES)}"
        old = self.let(f"mul i32 {self.let(f'load i32, ptr addrspace(5) {variable}')}, 5")
        self.put(f"store i32 {self.let(f'add i32 {old}, {value}')}, ptr addrspace(5) {variable}")

    def own_pointer(self):
        """A pointer's type and name. It has 16 bytes after it, that no other lane touches."""
        rng = self.rng
        space, pointer = rng.choice(OWN_MEMORY)
        kind = f"ptr addrspace({space})"
        if rng.random() < 0.6:
            kind, pointer = "ptr", self.let(FLAT_CAST.format(space, pointer))
            if rng.random() < 0.8:
                other = self.let(FLAT_CAST.format(*rng.choice(OWN_MEMORY)))
                pointer = self.let(f"select i1 {self.condition()}, ptr {pointer}, ptr {other}")
        # It may leave its object on the way, which matters to flat and scratch addresses.
        detour = rng.choice([0, 0, *FAR])
        if detour:
            index = self.let(f"sub i32 {self.below(4)}, {detour}")
            pointer = self.let(f"getelementptr i32, {kind} {pointer}, i32 {index}")
            return kind, self.let(f"getelementptr i32, {kind} {pointer}, i32 {detour}")
        index = rng.choice([self.below(4), rng.randrange(4)])
        if rng.random() < 0.5:  # So may a part of an index that stays inside. %n is 6.
            step = rng.choice(FAR)
            index = self.let(f"sub nsw i32 {index}, {self.let(f'mul nsw i32 %n, {step}')}")
            index = self.let(f"add nsw i32 {index}, {6 * step}")
        return kind, self.let(f"getelementptr inbounds i32, {kind} {pointer}, i32 {index}")

    def access_own(self):
        kind, pointer = self.own_pointer()
        bits = self.rng.choice([8, 16, 32, 32, 64])
        for index in self.rng.sample(range(128 // bits), self.rng.choice([1, 2])):
            at = self.let(f"getelementptr inbounds i{bits}, {kind} {pointer}, i32 {index}")
            place = f"{kind} {at}, align {min(bits // 8, 4)}"
            if self.rng.random() < 0.5:
                value = self.resize(self.atom(), 32, bits)
                self.put(f"store i{bits} {value}, {place}")
            else:
                self.mix(self.resize(self.let(f"load i{bits}, {place}"), bits, 32))

    def resize(self, value, old, new):
        cast = "trunc" if new < old else self.rng.choice(["zext", "sext"])
        return value if old == new else self.let(f"{cast} i{old} {value} to i{new}")

    def atomic_on_own(self):
        pointers = [self.let(FLAT_CAST.format(*memory)) for memory in OWN_MEMORY]
        one, other = self.rng.sample(pointers, 2)
        pointer = self.let(f"select i1 {self.condition()}, ptr {one}, ptr {other}")
        operation = self.rng.choice(["add", "xchg", "umax", "nand"])
        self.mix(self.let(f"atomicrmw {operation} ptr {pointer}, i32 {self.atom()} monotonic"))

    def test_pointer(self):
        space, pointer = self.rng.choice(OWN_MEMORY[1:])
        kind = f"ptr addrspace({space})"
        null = f"addrspacecast (ptr null to {kind})"
        maybe = self.let(f"select i1 {self.condition()}, {kind} {pointer}, {kind} {null}")
        flat = self.let(FLAT_CAST.format(space, maybe))
        back = self.let(f"addrspacecast ptr {flat} to {kind}")
        tests = [f"icmp eq ptr {flat}, null", f"icmp eq {kind} {back}, {null}"]
        tests += [f"call i1 @llvm.amdgcn.is.{name}(ptr {flat})" for name in ("shared", "private")]
        self.mix(self.let(f"zext i1 {self.let(self.rng.choice(tests))} to i32"))

    def read_input(self):
        rng = self.rng
        index = self.let(f"and i32 {rng.choice([self.atom, self.uniform])()}, 63")
        for _ in range(rng.choice([1, 2, 3])):
            step = rng.choice(FAR) * rng.choice([1, -1])
            if rng.random() < 0.5:
                far = self.let(f"add nsw i32 {index}, {step}")
            else:
                far = self.let(f"sub nsw i32 {step}, {index}")
            at = self.let(f"getelementptr inbounds i32, ptr addrspace(1) %middle, i32 {far}")
            self.mix(self.let(f"load i32, ptr addrspace(1) {at}"))

    def read_table(self):
        kind = "ptr addrspace(4)"
        at = self.let(f"getelementptr {kind}, {kind} @tables, i32 {self.below(2)}")
        table = self.let(f"load {kind}, {kind} {at}")
        at = self.let(f"getelementptr i32, {kind} {table}, i32 {self.below(4)}")
        self.mix(self.let(f"load i32, {kind} {at}"))

    def divide(self):
        """The operands are often denormal."""
        masks = [self.rng.choice([0x807FFFFF, 0x80FFFFFF, 0x3FFFFFFF]) for _ in range(2)]
        words = [self.let(f"and i32 {self.atom()}, {mask}") for mask in masks]
        words[1] = self.let(f"or i32 {words[1]}, {self.rng.choice([0x800000, 0x3E000000])}")
        left, right = (self.let(f"bitcast i32 {word} to float") for word in words)
        value = self.let(f"{self.rng.choice(['fdiv', 'fmul', 'fadd'])} float {left}, {right}")
        self.mix(self.let(f"bitcast float {value} to i32"))

    def use_halves(self):
        rng = self.rng
        pairs = [self.let(f"bitcast i32 {self.atom()} to <2 x i16>") for _ in range(2)]
        a, b = (self.let(f"extractelement <2 x i16> {p}, i32 {rng.randrange(2)}") for p in pairs)
        if rng.random() < 0.5:
            half = self.let(f"{rng.choice(['add', 'mul', 'sub', 'xor'])} i16 {a}, {b}")
        else:
            a, b = (
                self.let(f"bitcast i16 {self.let(f'and i16 {x}, -16385')} to half") for x in (a, b)
            )
            half = self.let(f"{rng.choice(['fadd', 'fmul', 'fsub'])} half {a}, {b}")
            half = self.let(f"bitcast half {half} to i16")
        pair = self.let(f"insertelement <2 x i16> {pairs[0]}, i16 {half}, i32 {rng.randrange(2)}")
        self.mix(self.let(f"bitcast <2 x i16> {pair} to i32"))

    def vote(self):
        votes = self.let(f"call i64 @llvm.amdgcn.ballot.i64(i1 {self.condition()})")
        if self.loop_exits:  # Compilers may differ on which lanes run a loop's exits together.
            own = self.let(f"lshr i64 {votes}, {self.let('zext i32 %place to i64')}")
            votes = self.let(f"and i64 {own}, 1")
        else:
            self.mix(self.let(f"call i32 @llvm.amdgcn.readfirstlane.i32(i32 {self.atom()})"))
        self.mix(self.resize(self.let(f"urem i64 {votes}, 1000003"), 64, 32))

    def waterfall(self):
        key, head, found = self.below(8), self.name(), self.name()
        self.put(f"br label %{head}")
        self.label(head)
        first = self.let(f"call i32 @llvm.amdgcn.readfirstlane.i32(i32 {key})")
        at = self.let(f"getelementptr i32, ptr addrspace(4) @table, i32 {first}")
        entry = self.let(f"load i32, ptr addrspace(4) {at}")
        self.put(f"br i1 {self.let(f'icmp eq i32 {first}, {key}')}, label %{found}, label %{head}")
        self.label(found)
        self.mix(entry)

    def barrier(self):
        self.put('fence syncscope("workgroup") release')
        self.put("call void @llvm.amdgcn.s.barrier()")
        self.put('fence syncscope("workgroup") acquire')

    def exchange(self):
        common = self.let("getelementptr i32, ptr addrspace(1) %common, i32 %first")
        base = self.rng.choice(
            ["ptr addrspace(3) @shared", "ptr addrspace(3) @dynamic", f"ptr addrspace(1) {common}"]
        )
        kind = base.rsplit(" ", 1)[0]
        self.put(
            f"store i32 {self.atom()}, {kind} {self.let(f'getelementptr i32, {base}, i32 %lane')}"
        )
        self.barrier()
        index = self.rng.choice([self.below(64), self.rng.randrange(GROUP)])
        self.mix(
            self.let(f"load i32, {kind} {self.let(f'getelementptr i32, {base}, i32 {index}')}")
        )
        self.barrier()

    def dead_end(self):
        """A path that no lane takes, to `unreachable` or into a loop with no exit."""
        never = self.let(f"icmp eq i32 {self.rng.choice(['%n', self.atom()])}, 123456789")
        end, rest = self.name(), self.name()
        self.put(f"br i1 {never}, label %{end}, label %{rest}")
        self.label(end)
        if self.rng.random() < 0.7:
            self.put(f"store volatile i32 {self.atom()}, ptr addrspace(1) %result")
        self.put(self.rng.choice(["unreachable", f"br label %{end}"]))
        self.label(rest)

    def leave_loop(self):
        rest = self.name()
        self.put(
            f"br i1 {self.condition()}, label %{self.rng.choice(self.loop_exits)}, label %{rest}"
        )
        self.label(rest)

    def branch(self, depth):
        uniform = self.rng.random() < 0.3
        arms, join = [self.name(), self.name()], self.name()
        self.put(f"br i1 {self.condition(uniform)}, label %{arms[0]}, label %{arms[1]}")
        were_together = self.lanes_are_together
        self.lanes_are_together &= uniform
        for arm in arms:
            self.label(arm)
            self.statements(self.rng.randrange(3), depth + 1)
            self.put(f"br label %{join}")
        self.lanes_are_together = were_together
        self.label(join)

    def loop(self, depth):
        uniform = self.lanes_are_together and self.rng.random() < 0.4
        trips = self.let(f"and i32 {self.uniform() if uniform else self.atom()}, 3")
        counter, head, latch, end = (
            f"ptr addrspace(5) %c{depth}",
            self.name(),
            self.name(),
            self.name(),
        )
        self.put(f"store i32 0, {counter}")
        self.put(f"br label %{head}")
        self.label(head)
        state = self.lanes_are_together, self.loop_exits
        if uniform:
            step = self.let(f"mul i32 {self.let('load i32, ptr addrspace(5) %u')}, 3")
            self.put(f"store i32 {self.let(f'add i32 {step}, 1')}, ptr addrspace(5) %u")
        else:
            self.lanes_are_together, self.loop_exits = False, [*self.loop_exits, latch, end]
        self.statements(self.rng.randrange(1, 4), depth + 1)
        self.lanes_are_together, self.loop_exits = state
        self.put(f"br label %{latch}")
        self.label(latch)
        done = self.let(f"add nsw i32 {self.let(f'load i32, {counter}')}, 1")
        self.put(f"store i32 {done}, {counter}")
        self.put(f"br i1 {self.let(f'icmp slt i32 {done}, {trips}')}, label %{head}, label %{end}")
        self.label(end)
        self.mix(self.let(f"load i32, {counter}"))

    def statements(self, count, depth):
        choices = [self.access_own] * 3 + [self.atomic_on_own, self.test_pointer, self.read_input]
        choices += [self.read_table, self.divide, self.use_halves, self.vote, self.waterfall]
        choices += [self.dead_end] + [self.exchange] * self.lanes_are_together
        choices += [self.leave_loop] * 2 * bool(self.loop_exits)
        choices += [lambda: self.branch(depth), lambda: self.loop(depth)] * 2 * (depth < 3)
        for _ in range(count):
            self.rng.choice(choices)()

    def text(self):
        for name in ["u", "c0", "c1", "c2", *(f"v{i}" for i in range(VARIABLES))]:
            self.put(f"%{name} = alloca i32, addrspace(5)")
        self.put("store i32 %group, ptr addrspace(5) %u")
        for index in range(VARIABLES):
            value = self.let(f"mul i32 %id, {self.rng.getrandbits(31) | 1}")
            self.put(f"store i32 {value}, ptr addrspace(5) %v{index}")
        self.statements(8, 0)
        for index in range(VARIABLES):
            at = self.let(f"getelementptr i32, ptr addrspace(1) %result, i32 {index}")
            value = self.let(f"load i32, ptr addrspace(5) %v{index}")
            self.put(f"store i32 {value}, ptr addrspace(1) {at}")
        flushes = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
        prologue = PROLOGUE.replace("ATTRIBUTES", self.rng.choice(["", flushes]))
        prologue = prologue.replace("NOALIAS", self.rng.choice(["", "noalias"]))
        return "\n".join([prologue, *self.lines, "  ret void", "}", ""])


LAUNCH = {
    "kernel": "k",
    "groups": [GROUPS, 1, 1],
    "group_size": [GROUP, 1, 1],
    "dynamic_lds": 4 * GROUP,
    "args": [
        {"buffer": "u32", "count": GROUP * GROUPS * ROW, "fill": "zero"},
        {"buffer": "u32", "count": 2 * INPUT_MIDDLE, "fill": "random"},
        {"buffer": "u32", "count": GROUP * GROUPS, "fill": "zero"},
        {"value": 6, "type": "i32"},
    ],
}

folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
folder.mkdir(parents=True, exist_ok=True)
for seed in range(first, first + count):
    (folder / f"k{seed}.ll").write_text(Kernel(seed).text())
    (folder / f"k{seed}.json").write_text(json.dumps(LAUNCH))

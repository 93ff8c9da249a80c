"""Functions that are called directly, through pointers and recursively.

Each is generated like a kernel, and works in its caller's areas. A call passes one less of
`%depth`, and is made only while some is left.
"""

import random
from dataclasses import dataclass

from .code import TYPES
from .control import Control, Statement
from .memory import PRIVATE, Area
from .variables import Omissions, Variable


@dataclass
class Signature:
    """That of two functions, so that a pointer can choose between them."""

    names: list[str]
    values: list[str]
    results: list[str]
    array: str  # The attributes of the pointer to a private array.
    inreg: str

    def result(self) -> str:
        return f"{{ {', '.join(['i32', *self.results])} }}"

    def typed(self, arguments: list[str]) -> str:
        types = ["ptr addrspace(1)", f"ptr addrspace(1) {self.inreg}", "i32", "i32"]
        types += [f"ptr addrspace(5) {self.array}", *self.values]
        return ", ".join(map(" ".join, zip(types, arguments, strict=True)))


@dataclass
class Program:
    """What a kernel and its functions share."""

    rng: random.Random
    omissions: Omissions
    spaces: list[int]
    for_llc: bool  # No LDS, nor what llc gets wrong: inreg, dynamic allocas and freeze.

    def new_signature(self, prefix: str) -> Signature:
        rng = self.rng
        types = ["i1", "i32", *rng.choices(TYPES, k=2)]
        return Signature(
            names=[f"{prefix}_even", f"{prefix}_odd"],
            values=rng.choices(types, k=rng.choice([0, 2, 2, 6, 20])),
            results=rng.choices(types, k=rng.choice([0, 1, 1, 3, 12])),
            array=rng.choice(["", "byval([16 x i32]) align 16"]),
            inreg="" if self.for_llc else rng.choice(["", "inreg"]),
        )


class Caller(Control):
    def __init__(self, program: Program, callees: list[Signature], depth_left: str) -> None:
        super().__init__(program.rng, program.omissions, program.spaces)
        self.program, self.callees, self.depth_left = program, callees, depth_left
        self.calls_left = 0
        self.entry.insert(0, "  %lane = call i32 @llvm.amdgcn.workitem.id.x()")

    def statement(self, kinds: list[Statement]) -> None:
        calls = self.callees and self.calls_left and self.loop_depth < 2 and self.chance(0.3)
        super().statement([self.call] if calls else kinds)

    def freeze(self) -> None:
        if not self.program.for_llc:
            super().freeze()

    def argument(self, type_: str) -> str:
        """Some are still being loaded when the call is made."""
        if self.chance(0.25):
            return self.input_value(type_, self.chance(self.uniform_share))
        return self.expression(type_, depth=self.rng.choice([0, 0, 1]))

    def call(self) -> None:
        self.calls_left -= 1
        callee = self.rng.choice(self.callees)
        calling, after = self.labels(2)
        self.branch(self.apply("icmp sgt", "i32", self.depth_left, 0), calling, after)
        self.begin(calling)
        target = f"@{self.rng.choice(callee.names)}"
        if self.chance(0.25):
            target = self.choose(self.condition(), "ptr", *(f"@{name}" for name in callee.names))
        array = self.rng.choice([area for area in self.owned if area.space == PRIVATE]).pointer
        arguments = ["%out", "%in", self.read(self.owner, "i32")]
        arguments += [self.apply("sub", "i32", self.depth_left, 1), array]
        arguments += map(self.argument, callee.values)
        result = self.emit(f"call {callee.result()} {target}({callee.typed(arguments)})")
        self.observe("i32", self.emit(f"extractvalue {callee.result()} {result}, 0"))
        for place, type_ in enumerate(callee.results, 1):
            self.keep(type_, self.emit(f"extractvalue {callee.result()} {result}, {place}"))
        self.continue_at(after)

    def grow_stack(self) -> None:
        """Another private area, at the end of a dynamic alloca."""
        last = self.apply("and", "i32", self.expression("i32", depth=0), 3)
        count, alignment = self.apply("add", "i32", last, 1), self.rng.choice([16, 128])
        start = self.emit(f"alloca [16 x i32], i32 {count}, align {alignment}, addrspace(5)")
        self.owned.append(Area(PRIVATE, self.offset(PRIVATE, start, 64, f"i32 {last}")))
        pointer = f"ptr addrspace(5) {self.owned[-1].pointer}"
        self.store("<16 x i32>", "splat (i32 77)", pointer, 16)

    def text(self, head: str) -> str:
        return "\n".join([f"define {head} {{", *self.allocas, *self.entry, *self.lines, "}\n"])


class Function(Caller):
    def definition(self, own: Signature, name: str) -> str:
        rng = self.rng
        self.budget, self.calls_left = rng.choice([1, 2, 5]), rng.choice([0, 1, 2])
        self.types += own.values[:2]
        arguments = [f"%a{place}" for place in range(len(own.values))]
        for argument, type_ in zip(arguments, own.values, strict=True):
            self.variables.append(Variable(self.new_slot(type_, argument), type_, False))
        self.owned.append(Area(PRIVATE, "%given"))
        self.spaces = [space for space in self.spaces if space != PRIVATE]
        self.create_areas("%owner")
        if not self.program.for_llc and self.chance(0.15):
            self.grow_stack()
        self.jump_targets = ["results"]
        while self.budget > 0:
            self.statements()
        self.continue_at("results")
        for variable in rng.sample(self.variables, min(len(self.variables), 3)):
            self.observe(variable.type, self.read(variable.address, variable.type))
        members = [f"i32 {self.read(self.checksum, 'i32')}"]
        members += [f"{type_} {self.expression(type_, False, 0)}" for type_ in own.results]
        result = "poison"
        for place, member in enumerate(members):
            result = self.emit(f"insertvalue {own.result()} {result}, {member}, {place}")
        self.line(f"ret {own.result()} {result}")
        linkage = (
            "hidden" if self.program.for_llc else rng.choice(["internal", "internal", "hidden", ""])
        )
        parameters = own.typed(["%out", "%in", "%owner", "%depth", "%given", *arguments])
        inlining = rng.choice(["noinline", "noinline", "noinline", "", "alwaysinline"])
        return self.text(f"{linkage} {own.result()} @{name}({parameters}) {inlining}")


def function_definitions(program: Program, signatures: list[Signature]) -> str:
    text = ""
    for index, own in enumerate(signatures):
        for name in own.names:
            callees = signatures[index + 1 :] if program.rng.random() < 0.6 else signatures
            text += Function(program, callees, "%depth").definition(own, name)
    return text

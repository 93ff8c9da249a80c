#!/usr/bin/env python3
"""Write LLVM IR of a shape that tends to make compilers quadratic, with about SIZE instructions.

Each kernel has a buffer %p, a value %u that is the same in all lanes, and the lane's number %lane.
A shape builds on %x, which is %u in its uniform variant and %lane in its divergent one.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from functools import partial

Lines = Iterator[str]
Shape = Callable[[int], Lines]

GLOBAL = "ptr addrspace(1)"
OPERATIONS = ("add", "xor", "mul", "sub", "or", "add", "lshr")


def store(value: str) -> str:
    return f"store i32 {value}, {GLOBAL} %out"


def element(name: str, index: object, base: str = "%out") -> str:
    return f"{name} = getelementptr inbounds i32, {GLOBAL} {base}, i32 {index}"


def huge_block(size: int) -> Lines:
    """One chain of arithmetic."""
    yield "%v0 = add i32 %x, 1"
    yield "%v1 = mul i32 %x, %x"
    for i in range(2, size):
        yield f"%v{i} = {OPERATIONS[i % len(OPERATIONS)]} i32 %v{i - 1}, %v{i - 2}"
    yield store(f"%v{size - 1}")


def loads_and_stores(size: int) -> Lines:
    """Accesses at constant offsets from two pointers that may overlap."""
    for i in range(size // 5):
        yield element(f"%from{i}", i, "%p")
        yield f"%v{i} = load i32, {GLOBAL} %from{i}"
        yield f"%w{i} = add i32 %v{i}, %x"
        yield element(f"%to{i}", i)
        yield f"store i32 %w{i}, {GLOBAL} %to{i}"


def stores(size: int) -> Lines:
    """Neighbouring stores, with nothing to keep them from merging."""
    for i in range(size // 3):
        yield f"%v{i} = xor i32 %x, {i}"
        yield element(f"%to{i}", i)
        yield f"store i32 %v{i}, {GLOBAL} %to{i}"


def pointer_chase(size: int) -> Lines:
    """Each load needs the one before."""
    yield "%v0 = add i32 %x, 1"
    for i in range(size // 2):
        yield element(f"%a{i}", f"%v{i}", "%p")
        yield f"%v{i + 1} = load i32, {GLOBAL} %a{i}"
    yield store(f"%v{size // 2}")


def diamonds(size: int) -> Lines:
    """One if-then-else after another."""
    count = size // 8
    yield "%v0 = add i32 %x, 1"
    for i in range(count):
        yield f"%c{i} = icmp ult i32 %v{i}, {i * 7919}"
        yield f"br i1 %c{i}, label %then{i}, label %else{i}"
        yield f"then{i}: %t{i} = mul i32 %v{i}, %x"
        yield store(f"%t{i}")
        yield f"br label %join{i}"
        yield f"else{i}: %e{i} = xor i32 %v{i}, {i}"
        yield f"br label %join{i}"
        yield f"join{i}: %v{i + 1} = phi i32 [%t{i}, %then{i}], [%e{i}, %else{i}]"
    yield store(f"%v{count}")


def selects(size: int) -> Lines:
    """Branches that all fold into one block."""
    count = size // 5
    yield "%v0 = add i32 %x, 1"
    yield "br label %b0"
    yield "b0:"
    for i in range(count):
        yield f"%c{i} = icmp ult i32 %v{i}, {i * 7919}"
        yield f"br i1 %c{i}, label %then{i}, label %b{i + 1}"
        yield f"then{i}: %t{i} = xor i32 %v{i}, {i}"
        yield f"br label %b{i + 1}"
        yield f"b{i + 1}: %v{i + 1} = phi i32 [%t{i}, %then{i}], [%v{i}, %b{i}]"
    yield store(f"%v{count}")


def early_exits(size: int) -> Lines:
    """Every block may leave for one phi at the end."""
    count = size // 4
    yield "%v0 = add i32 %x, 1"
    yield "br label %b0"
    for i in range(count):
        yield f"b{i}: %v{i + 1} = mul i32 %v{i}, %x"
        yield store(f"%v{i + 1}")
        yield f"%c{i} = icmp eq i32 %v{i + 1}, {i}"
        yield f"br i1 %c{i}, label %end, label %b{i + 1}"
    yield f"b{count}: br label %end"
    yield "end: %r = phi i32 " + ", ".join(f"[%v{i}, %b{i}]" for i in range(count + 1))
    yield store("%r")


def nested_ifs(size: int) -> Lines:
    """Each if lies inside the one before."""
    depth = size // 6
    yield "%v0 = add i32 %x, 1"
    for i in range(depth):
        yield f"%v{i + 1} = mul i32 %v{i}, %x"
        yield f"%c{i} = icmp ne i32 %v{i + 1}, {i}"
        yield f"br i1 %c{i}, label %then{i}, label %join{i}"
        yield f"then{i}: " + store(f"%v{i + 1}")
    for i in reversed(range(depth)):
        yield f"br label %join{i}"
        yield f"join{i}: store volatile i32 {i}, {GLOBAL} %out"


def loop_head(i: int, entered_from: str) -> Lines:
    yield f"br label %head{i}"
    yield f"head{i}: %i{i} = phi i32 [0, %{entered_from}], [%next{i}, %latch{i}]"
    yield f"store volatile i32 %i{i}, {GLOBAL} %out"


def loop_latch(i: int) -> Lines:
    yield f"br label %latch{i}"
    yield f"latch{i}: %next{i} = add i32 %i{i}, 1"
    yield f"%c{i} = icmp ult i32 %next{i}, %x"
    yield f"br i1 %c{i}, label %head{i}, label %exit{i}"
    yield f"exit{i}:"


def many_loops(size: int) -> Lines:
    """One loop after another."""
    for i in range(size // 7):
        yield from loop_head(i, f"exit{i - 1}" if i else "entry")
        yield from loop_latch(i)


def loop_nest(size: int) -> Lines:
    """Each loop lies inside the one before."""
    depth = size // 7
    for i in range(depth):
        yield from loop_head(i, f"head{i - 1}" if i else "entry")
    for i in reversed(range(depth)):
        yield from loop_latch(i)


def raw_loop_nest(size: int) -> Lines:
    """A nest whose loops test at the top, and keep their counters in allocas."""
    depth = size // 12
    yield from (f"%slot{i} = alloca i32, addrspace(5)" for i in range(depth))
    for i in range(depth):
        yield f"store i32 0, ptr addrspace(5) %slot{i}"
        yield f"br label %head{i}"
        yield f"head{i}: %i{i} = load i32, ptr addrspace(5) %slot{i}"
        yield f"%c{i} = icmp ult i32 %i{i}, %x"
        yield f"br i1 %c{i}, label %body{i}, label %exit{i}"
        yield f"body{i}: " + element(f"%to{i}", i)
        yield f"store i32 %i{i}, {GLOBAL} %to{i}"
    for i in reversed(range(depth)):
        yield f"%old{i} = load i32, ptr addrspace(5) %slot{i}"
        yield f"%next{i} = add i32 %old{i}, 1"
        yield f"store i32 %next{i}, ptr addrspace(5) %slot{i}"
        yield f"br label %head{i}"
        yield f"exit{i}:"


def in_loop(body: Shape, size: int) -> Lines:
    yield from loop_head(-1, "entry")
    yield from body(size)
    yield from loop_latch(-1)


def huge_switch(size: int) -> Lines:
    """The cases meet in one phi."""
    count = size // 3
    cases = " ".join(f"i32 {3 * i}, label %case{i}" for i in range(count))
    yield f"switch i32 %x, label %end [{cases}]"
    for i in range(count):
        yield f"case{i}: %v{i} = mul i32 %x, {2 * i + 3}"
        yield store(f"%v{i}")
        yield "br label %end"
    yield "end: %r = phi i32 [0, %entry], " + ", ".join(f"[%v{i}, %case{i}]" for i in range(count))
    yield f"store i32 %r, {GLOBAL} %p"


def falling_switch(size: int) -> Lines:
    """Each case falls through to the next, so lanes wait for all of them at once."""
    count = size // 3
    cases = " ".join(f"i32 {3 * i}, label %case{i}" for i in range(count))
    yield f"switch i32 %x, label %case{count} [{cases}]"
    for i in range(count):
        yield f"case{i}: %v{i} = mul i32 %x, {2 * i + 3}"
        yield f"store volatile i32 %v{i}, {GLOBAL} %out"
        yield f"br label %case{i + 1}"
    yield f"case{count}:"


def irreducible(size: int) -> Lines:
    """One cycle with two entries after another."""
    for i in range(size // 8):
        yield f"%c{i} = icmp ult i32 %x, {i + 1}"
        yield f"br i1 %c{i}, label %a{i}, label %b{i}"
        for here, there in ("ab", "ba"):
            yield f"{here}{i}: %{here}v{i} = load volatile i32, {GLOBAL} %p"
            yield f"%{here}c{i} = icmp ult i32 %{here}v{i}, %x"
            yield f"br i1 %{here}c{i}, label %{there}{i}, label %exit{i}"
        yield f"exit{i}:"


def far_state(state: int, count: int) -> int:
    return (state * 7919 + 13) % count


def enter_states(count: int) -> Lines:
    yield "%c = icmp eq i32 %x, 0"
    yield f"br i1 %c, label %s0, label %s{count // 2}"


def check(i: int, failed: str) -> Lines:
    yield f"%c{i} = icmp ult i32 %v{i}, %x"
    yield f"br i1 %c{i}, label %s{i + 1}, label %{failed}"


def checks(count: int, failed: Callable[[int], str]) -> Lines:
    """A row of tests from %s0 to %s<count>, each of which may leave for a block of its own."""
    for i in range(count):
        yield f"s{i}: %v{i} = load volatile i32, {GLOBAL} %p"
        yield from check(i, failed(i))


def state_machine(size: int) -> Lines:
    """One irreducible tangle, in which each block goes on to the next or to a far one."""
    count = size // 3
    yield from enter_states(count)
    yield from checks(count, lambda i: f"s{far_state(i, count)}")
    yield f"s{count}:"


def state_machine_with_phis(size: int) -> Lines:
    """The same, and each state gets a value from the one that it came from."""
    count = size // 4
    arrivals: list[list[str]] = [[] for _ in range(count + 1)]
    for start in (0, count // 2):
        arrivals[start].append("[%x, %entry]")
    for i in range(count):
        for target in (i + 1, far_state(i, count)):
            arrivals[target].append(f"[%v{i}, %s{i}]")
    yield from enter_states(count)
    for i in range(count):
        yield f"s{i}: %old{i} = phi i32 " + ", ".join(arrivals[i])
        yield f"%v{i} = mul i32 %old{i}, %x"
        yield from check(i, f"s{far_state(i, count)}")
    yield f"s{count}: " + store("%x")


def cleanups(size: int) -> Lines:
    """Each failed test enters a chain of clean-ups further on than the one before."""
    count = size // 5
    yield "br label %s0"
    yield from checks(count, "e{}".format)
    yield f"s{count}: br label %e0"
    for i in range(count):
        yield f"e{i}: store volatile i32 {i}, {GLOBAL} %out"
        yield f"br label %e{i + 1}"
    yield f"e{count}:"


def loop_exits(size: int) -> Lines:
    """One loop has thousands of exits, each of which takes a value along."""
    count = size // 5
    yield "br label %s0"
    yield from checks(count, "e{}".format)
    yield f"s{count}: br label %s0"
    for i in range(count):
        yield f"e{i}: store volatile i32 %v{i}, {GLOBAL} %out"
        yield "br label %exit"
    yield "exit:"


def nest_exits(size: int) -> Lines:
    """Each loop of a nest can leave them all."""
    count = size // 6
    yield "br label %s0"
    yield from checks(count, lambda _: "l0")
    yield f"s{count}: br label %l{count}"
    for i in reversed(range(count)):
        yield f"l{i + 1}: %w{i} = load volatile i32, {GLOBAL} %p"
        yield f"%d{i} = icmp ult i32 %w{i}, %x"
        yield f"br i1 %d{i}, label %s{i}, label %l{i}"
    yield "l0:"


def back_edges(size: int) -> Lines:
    """Each test may go back to any earlier one, which makes loops that nest thousands deep."""
    count = size // 3
    choices = random.Random(1)
    yield "br label %s0"
    yield from checks(count, lambda i: f"s{choices.randint(0, i)}")
    yield f"s{count}:"


def load_values(count: int) -> Lines:
    for i in range(count):
        yield f"%loaded{i} = load volatile i32, {GLOBAL} %p"
        yield f"%live{i} = add i32 %loaded{i}, %x"


def store_values(count: int, name: str = "live") -> Lines:
    for i in range(count):
        yield f"store volatile i32 %{name}{i}, {GLOBAL} %out"


def live_values(size: int) -> Lines:
    """All the values are live at once, in one block."""
    count = size // 8
    yield from load_values(count)
    yield from huge_block(size - 3 * count)
    yield from store_values(count)


def live_chain(size: int) -> Lines:
    """Each link of a chain is needed again at its end. The uniform ones are in SGPRs."""
    count = size // 5
    yield from huge_block(4 * count)
    yield from (f"store volatile i32 %v{4 * i}, {GLOBAL} %out" for i in range(count))


def live_across_branches(size: int) -> Lines:
    """Many values are live through many blocks."""
    count = size // 16
    yield from load_values(count)
    yield from diamonds(size - 3 * count)
    yield from store_values(count)


def many_phis(size: int) -> Lines:
    """One loop carries all the values."""
    count = size // 16
    yield from load_values(count)
    yield "br label %loop"
    yield "loop: %i = phi i32 [0, %entry], [%next, %loop]"
    for i in range(count):
        yield f"%old{i} = phi i32 [%live{i}, %entry], [%new{i}, %loop]"
    for i in range(count):
        yield f"%new{i} = xor i32 %old{i}, %old{(i + 1) % count}"
    yield from huge_block(size - 5 * count)
    yield "%next = add i32 %i, 1"
    yield "%c = icmp ult i32 %next, %u"
    yield "br i1 %c, label %loop, label %exit"
    yield "exit:"
    yield from store_values(count, "new")


def scalar_phis(size: int) -> Lines:
    """One loop carries thousands of counters that do not come from memory."""
    count = size // 12
    yield "br label %loop\nloop:"
    for i in range(count):
        yield f"%old{i} = phi i32 [{i}, %entry], [%new{i}, %loop]"
    for i in range(count):
        yield f"%new{i} = mul i32 %old{i}, %old{(i + 1) % count}"
    yield from huge_block(size - 3 * count)
    yield "%c = icmp ult i32 %new0, %x"
    yield "br i1 %c, label %loop, label %exit"
    yield "exit:"
    yield from store_values(count, "new")


def inserts(size: int) -> Lines:
    """An array is filled member by member as a value, and then stored."""
    count = size // 4
    array = f"[{count} x i32]"
    yield f"%a0 = insertvalue {array} poison, i32 %x, 0"
    for i in range(1, count):
        yield f"%v{i} = xor i32 %x, {i}"
        yield f"%a{i} = insertvalue {array} %a{i - 1}, i32 %v{i}, {i}"
    yield f"store {array} %a{count - 1}, {GLOBAL} %out"


def raw_allocas(size: int) -> Lines:
    """What a front end writes without optimising: a variable for each if."""
    count = size // 10
    for i in range(count + 1):
        yield f"%slot{i} = alloca i32, addrspace(5)"
    yield "store i32 %x, ptr addrspace(5) %slot0"
    for i in range(count):
        yield f"%v{i} = load i32, ptr addrspace(5) %slot{i}"
        yield f"store i32 %v{i}, ptr addrspace(5) %slot{i + 1}"
        yield f"%c{i} = icmp ult i32 %v{i}, {i * 7919}"
        yield f"br i1 %c{i}, label %then{i}, label %join{i}"
        yield f"then{i}: %again{i} = load i32, ptr addrspace(5) %slot{i}"
        yield f"%t{i} = mul i32 %again{i}, %x"
        yield f"store i32 %t{i}, ptr addrspace(5) %slot{i + 1}"
        yield store(f"%t{i}")
        yield f"br label %join{i}"
        yield f"join{i}:"


BODIES: dict[str, Shape] = {
    shape.__name__: shape
    for shape in (
        *(huge_block, loads_and_stores, stores, pointer_chase, inserts),
        *(diamonds, selects, early_exits, nested_ifs, huge_switch, falling_switch),
        *(many_loops, loop_nest, raw_loop_nest, back_edges, irreducible),
        *(state_machine, state_machine_with_phis, cleanups, loop_exits, nest_exits),
        *(live_values, live_chain, live_across_branches, many_phis, scalar_phis, raw_allocas),
    )
} | {f"loop_of_{body.__name__}": partial(in_loop, body) for body in (diamonds, loads_and_stores)}


def kernel(body: Shape, source: str, size: int, name: str = "kernel") -> Lines:
    yield f"define amdgpu_kernel void @{name}({GLOBAL} %p, {GLOBAL} %q, i32 %u) {{"
    yield "entry: %lane = call i32 @llvm.amdgcn.workitem.id.x()"
    yield f"%x = add i32 {source}, 1"
    yield element("%out", "%lane", "%q")
    yield from body(size)
    yield "ret void\n}"


def many_kernels(size: int) -> Lines:
    for i in range(size // 20):
        yield from kernel(diamonds, "%lane", 16, f"kernel{i}")


def many_callees(size: int) -> Lines:
    """One kernel calls each function once."""
    count = size // 4

    def calls(_: int) -> Lines:
        yield "%v0 = add i32 %x, 1"
        yield from (f"%v{i + 1} = call i32 @f{i}(i32 %v{i})" for i in range(count))
        yield store(f"%v{count}")

    yield from kernel(calls, "%lane", size)
    for i in range(count):
        yield f"define internal i32 @f{i}(i32 %a) {{"
        yield f"%b = mul i32 %a, %a\n%c = xor i32 %b, {i}\nret i32 %c\n}}"


SHAPES: dict[str, Shape] = {
    f"{name}/{variant}": partial(kernel, body, source)
    for name, body in BODIES.items()
    for variant, source in (("uniform", "%u"), ("divergent", "%lane"))
} | {shape.__name__: shape for shape in (many_kernels, many_callees)}


def module(shape: str, size: int) -> str:
    return "\n".join([*SHAPES[shape](size), "declare i32 @llvm.amdgcn.workitem.id.x()\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=int)
    arguments = parser.parse_args()
    print(module(arguments.shape, arguments.size), end="")


if __name__ == "__main__":
    main()

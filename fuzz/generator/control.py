"""Statements that hold others: branches, loops with several exits, switches, irreducible graphs."""

import random
from collections.abc import Callable

from .code import bytes_of, splat, width_of
from .memory import GLOBAL, Area, Memory
from .variables import Omissions, Variable

MAX_LOOP_DEPTH = 3

Statement = Callable[[], None]


class Control(Memory):
    def __init__(self, rng: random.Random, omissions: Omissions, spaces: list[int]) -> None:
        super().__init__(rng, omissions, spaces)
        self.budget = 0  # How many more statements there may be, roughly.
        self.jump_targets: list[str] = []  # Where a break, a continue or a return may go.
        self.loop_depth = 0
        self.simple_kinds = self.biased(self.statement_weights())
        self.all_kinds = self.simple_kinds + self.biased(
            {self.conditional: 3, self.jump: 3, self.loop: 3, self.counted_loop: 2, self.tangle: 1}
            | {self.sweep: 2, self.search: 1, self.masked_gate: 1, self.padded_loop: 1}
        )

    def statement_weights(self) -> dict[Statement, int]:
        weights: dict[Statement, int] = {self.assign: 12, self.exchange: 1, self.freeze: 1}
        weights |= {self.access: 3, self.read_input: 1, self.redirect: 1, self.move_in_bulk: 1}
        weights |= {self.compare_pointers: 1}
        return weights | {self.update_own: 1, self.update_shared: 1, self.access_buffer: 1}

    def statement(self, kinds: list[Statement]) -> None:
        self.budget -= 1
        with self.omissible():
            self.rng.choice(kinds)()

    def statements(self) -> None:
        for _ in range(self.rng.randint(1, 4) if self.budget > 0 else 1):
            self.statement(self.all_kinds if self.budget > 0 else self.simple_kinds)

    def labels(self, count: int) -> list[str]:
        return [self.new_name("b") for _ in range(count)]

    def begin(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def continue_at(self, label: str) -> None:
        self.line(f"br label %{label}")
        self.begin(label)

    def branch(self, condition: str, taken: str, otherwise: str) -> None:
        if self.chance(0.3):
            condition = self.apply("xor", "i1", condition, "true")
            taken, otherwise = otherwise, taken
        self.line(f"br i1 {condition}, label %{taken}, label %{otherwise}")

    def condition(self) -> str:
        """One that is true about as often as not, or for few lanes, or else whatever comes."""
        kind = self.rng.random()
        if kind < 0.4:
            return self.expression("i1")
        if kind < 0.5:
            return self.comparison("i32", "%lane", str(self.rng.choice([0, 5, 31, 32, 63, 64, 70])))
        value = self.expression("i32", depth=self.depth - 1)
        bit = self.apply("and", "i32", value, 1 << self.rng.randrange(8))
        return self.apply("icmp eq", "i32", bit, 0)

    def conditional(self) -> None:
        *arms, end = self.labels(self.rng.choice([2, 2, 3, 3, 4]))
        if len(arms) > 2:
            self.switch([*arms, end])
        else:
            self.branch(self.condition(), arms[0], [*arms, end][1])
        for arm in arms:
            self.begin(arm)
            self.statements()
            self.line(f"br label %{end}")
        self.begin(end)

    def masked_gate(self) -> None:
        """A load under a condition, and a mask on what comes of it under much the same one."""
        type_ = "i32" if self.flushes else self.rng.choice(["float", "half"])
        row, bound = self.apply("and", "i32", self.expression("i32"), 3), self.rng.randint(1, 2)
        gate = self.comparison("i32", row, str(bound))
        fallback, loading, join = splat(type_, self.rng.choice([0, 0, 1])), *self.labels(2)
        slot = self.new_slot(type_, fallback)
        self.write(slot, type_, fallback)
        self.branch(gate, loading, join)
        self.begin(loading)
        self.write(slot, type_, self.input_value(type_, False))
        self.continue_at(join)
        value = self.read(slot, type_)
        mask = self.comparison("i32", row, str(bound + self.rng.randint(-1, 1)))
        mask = self.rng.choice([gate, mask, mask])
        if self.chance(0.3):
            test = self.comparison(type_, value, splat(type_, 0))
            mask = self.apply(self.rng.choice(["and", "or"]), "i1", mask, test)
        elif not self.flushes and self.chance(0.5):
            value = self.intrinsic("maxnum", type_, self.intrinsic("fabs", type_, value), fallback)
        arms = [value, splat(type_, self.rng.choice([0, 0, 1]))]
        self.rng.shuffle(arms)
        self.observe(type_, self.choose(mask, type_, *arms))

    def jump(self) -> None:
        jumping, rest = self.labels(2)
        self.branch(self.condition(), jumping, rest)
        self.begin(jumping)
        if self.chance(0.5):
            self.statement(self.simple_kinds)
        self.line(f"br label %{self.rng.choice(self.jump_targets)}")
        self.begin(rest)

    def count_down(self, counter: str) -> str:
        """Whether the counter had anything left."""
        left = self.read(counter, "i32")
        self.write(counter, "i32", self.apply("sub nsw", "i32", left, 1))
        return self.apply("icmp sgt", "i32", left, 0)

    def repeat(self, goes_on: Callable[[], str], tests_first: bool) -> None:
        if self.loop_depth == MAX_LOOP_DEPTH:
            return
        header, body, latch, end = self.labels(4)
        self.continue_at(header)
        if tests_first:
            self.branch(goes_on(), body, end)
            self.begin(body)
        self.jump_targets += [latch, end]
        self.loop_depth += 1
        self.statements()
        self.loop_depth -= 1
        del self.jump_targets[-2:]
        self.continue_at(latch)
        if tests_first:
            self.line(f"br label %{header}")
        else:
            self.branch(goes_on(), header, end)
        self.begin(end)

    def loop(self) -> None:
        counter = self.new_slot("i32", "0")
        self.write(counter, "i32", self.apply("and", "i32", self.expression("i32"), 3))
        self.variables.append(Variable(counter, "i32", self.uniform_only, writable=False))
        self.repeat(lambda: self.count_down(counter), self.chance(0.5))

    def counted_loop(self) -> None:
        """The counter may start anywhere, and is wrapped round if that is its way to the limit."""
        type_ = self.rng.choice(["i32", "i32", "i32", "i64", "i16", "i8"])
        step, trips = self.rng.choice([1, 1, 1, 2, 3, 4, -1, -2]), self.rng.randint(1, 5)
        span = 1 << width_of(type_)
        first = self.rng.choice([0, 0, 1, -step * trips, self.number(width_of(type_))]) % span
        tests = ["ne"]
        for sign, low in (("u", first), ("s", (first + span // 2) % span)):
            if 0 <= low + step * (trips + 1) < span:
                tests += [sign + name for name in (("lt", "le") if step > 0 else ("gt", "ge"))]
        test = self.rng.choice(tests)
        flag = {"u": "nuw" if step > 0 else "", "s": "nsw", "n": ""}[test[0]]
        counter = self.new_slot(type_, "0")
        self.write(counter, type_, splat(type_, first))
        self.variables += [Variable(counter, type_, True, writable=False)] * 2

        def goes_on() -> str:
            following = self.apply(f"add {flag}", type_, self.read(counter, type_), step)
            self.write(counter, type_, following)
            return self.apply(f"icmp {test}", type_, following, first + step * trips)

        self.repeat(goes_on, self.chance(0.5))

    def padded_loop(self) -> None:
        """Too many rounds to unroll, with statements that skip those at either end: one to peel."""
        if self.loop_depth:
            return
        type_ = self.rng.choice(["i32", "i32", "i64", "i8"])
        step, trips = self.rng.choice([1, 1, 2, -1]), self.rng.choice([17, 19, 23, 37])
        first = self.rng.choice([0, 0, 3, -5, -step * trips])
        counter = self.new_slot(type_, "0")
        self.write(counter, type_, splat(type_, first))
        self.variables.append(Variable(counter, type_, True, writable=False))
        body, end = self.labels(2)
        self.continue_at(body)
        index = self.read(counter, type_)
        self.loop_depth = MAX_LOOP_DEPTH  # No calls, which would multiply the rounds.
        for _ in range(self.rng.randint(1, 3)):
            edge = first + step * self.rng.choice([0, 0, 1, trips - 2, trips - 1, trips - 1])
            inside, rest = self.labels(2)
            self.branch(self.comparison(type_, index, splat(type_, edge)), inside, rest)
            self.begin(inside)
            self.statement(self.simple_kinds)
            self.continue_at(rest)
            self.statement(self.simple_kinds)
        self.loop_depth = 0
        following = self.apply("add nsw", type_, index, step)
        self.write(counter, type_, following)
        test, targets = self.rng.choice([("icmp ne", (body, end)), ("icmp eq", (end, body))])
        self.branch(self.apply(test, type_, following, first + step * trips), *targets)
        self.begin(end)

    def sweep(self) -> None:
        """A short loop of many rounds, whose counter is an index: one to unroll."""
        if self.loop_depth > 1:
            return
        type_, index_type = self.rng.choice(["i8", "i16", "i32"]), self.rng.choice(["i32", "i64"])
        area, size = self.any_area(), bytes_of(type_)
        writes = self.chance(0.5)
        if not writes and self.chance(0.5):
            start = self.offset(GLOBAL, "%in", self.rng.choice([0, 4]), "i32 %lane")
            area = Area(GLOBAL, start, bytes=150 * size)
        last = str(self.rng.randrange(area.bytes // size - 1))
        if self.chance(0.4):
            last = self.apply("and", "i32", self.expression("i32", depth=1), last)
            last = self.resize(last, "i32", index_type)
        trips = self.apply("add nuw nsw", index_type, last, 1)
        counter = self.new_slot(index_type, "0")
        self.write(counter, index_type, "0")
        body, end = self.labels(2)
        self.continue_at(body)
        index = self.read(counter, index_type)
        element = self.offset(area.space, self.start_of(area), size, f"{index_type} {index}")
        here, ahead = (self.access_at(area.space, element, d, size) for d in (0, size))
        value = self.load(type_, *self.rng.choice([here, ahead]))
        self.keep(type_, self.apply("add", type_, value, self.expression(type_, depth=1)))
        if writes:
            self.store(type_, self.expression(type_, depth=0), *self.rng.choice([here, ahead]))
        following = self.apply("add nuw nsw", index_type, index, 1)
        self.write(counter, index_type, following)
        test = self.rng.choice(["icmp ne", "icmp ult", "icmp slt"])
        self.branch(self.apply(test, index_type, following, trips), body, end)
        self.begin(end)

    def search(self) -> None:
        """A value is the same for all lanes in the loop, but each leaves it in its own round."""
        type_ = self.rng.choice(self.types)
        counter, found = self.new_slot("i32", "0"), self.new_slot(type_, "zeroinitializer")
        self.write(counter, "i32", "0")
        last = self.apply("and", "i32", self.expression("i32", False, 0), 3)
        body, end = self.labels(2)
        self.continue_at(body)
        index = self.read(counter, "i32")
        place = self.offset(GLOBAL, "%in", 36, f"i32 {index}")
        loaded = self.without_nan(type_, self.load(type_, f"ptr addrspace(1) {place}", 4))
        self.write(found, type_, loaded)
        following = self.apply("add", "i32", index, 1)
        self.write(counter, "i32", following)
        self.branch(self.apply("icmp ult", "i32", index, last), body, end)
        self.begin(end)
        self.keep(type_, self.read(found, type_))
        some, after = self.labels(2)
        self.branch(self.comparison("i32", self.rng.choice([index, following]), "2"), some, after)
        self.begin(some)
        self.statement(self.simple_kinds)
        self.continue_at(after)

    def switch(self, targets: list[str]) -> None:
        type_ = self.rng.choice(["i32", "i32", "i8", "i64"])
        first = self.rng.choice([0, 0, -3, self.number(width_of(type_))])
        key = self.apply("add", type_, self.apply("and", type_, self.expression(type_), 7), first)
        cases = " ".join(
            f"{type_} {splat(type_, first + case)}, label %{self.rng.choice(targets)}"
            for case in self.rng.sample(range(9), self.rng.randint(2, 8))
        )
        self.line(f"switch {type_} {key}, label %{self.rng.choice(targets)} [ {cases} ]")

    def tangle(self) -> None:
        """Blocks that jump among themselves at will, but backwards only while there is fuel."""
        labels = self.labels(self.rng.randint(3, 7))
        fuel = self.new_slot("i32", "0")
        self.write(fuel, "i32", "4")
        self.switch(labels)
        for place, label in enumerate(labels[:-1]):
            self.begin(label)
            self.statement([self.assign] * 12 + self.simple_kinds[-4:])
            later = labels[place + 1 :]
            kind = self.rng.randrange(5)
            if kind == 0:
                self.switch(later)
            elif kind == 1:
                self.branch(self.condition(), self.rng.choice(later + self.jump_targets), later[0])
            else:
                goes_back = self.apply("and", "i1", self.condition(), self.count_down(fuel))
                self.branch(goes_back, self.rng.choice(labels[: place + 1]), self.rng.choice(later))
        self.begin(labels[-1])

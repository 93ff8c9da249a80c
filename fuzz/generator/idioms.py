"""Patterns that chips have one instruction for, and their near misses, which single random
operations would seldom form. Also operations with flags, on operands that keep the promise."""

from .code import FLOATS, is_float, length_of, splat, suffix_of, width_of, with_element
from .expressions import EXTREMA, Expressions, Maker


class Idioms(Expressions):
    def maker_weights(self, type_: str) -> dict[Maker, int]:
        weights = super().maker_weights(type_) | {self.last_match: 1}
        if type_ == "i1":
            return weights | {self.range_test: 1, self.overflow: 1, self.cancellation: 1}
        if is_float(type_):
            return weights | {self.scaling: 1}
        if width_of(type_) >= 16:
            weights |= {self.promising: 2, self.narrow_arithmetic: 2, self.assembled: 1}
            weights |= {self.exact_floats: any(map(is_float, self.types)) + 3 * self.flushes}
        if type_ == "i32":
            weights |= {self.halves_alike: 1}
        if width_of(type_) <= 64:
            weights |= {self.through_wider: 1}
        if not length_of(type_):
            weights |= {self.overflow: 1}
        weights |= {self.cancellation: 1, self.gates: 1}
        return weights | {self.field: 2, self.blend: 1, self.rotation: 1, self.median: 1}

    def few_bits(self, type_: str, depth: int, bits: int, signed: bool) -> str:
        """A value that plainly fits so many bits."""
        value, spare = self.value(type_, depth), width_of(type_) - bits
        if spare <= 0:
            return value
        if self.chance(0.3):
            return self.apply("ashr" if signed else "lshr", type_, value, spare)
        if signed:
            return self.apply("ashr", type_, self.apply("shl", type_, value, spare), spare)
        return self.apply("and", type_, value, (1 << bits) - 1)

    def field(self, type_: str, depth: int) -> str:
        value = self.value(type_, depth)
        if self.chance(0.5):
            value = self.apply("shl", type_, value, self.shift_amount(type_, 0))
        name = self.rng.choice(["lshr", "lshr", "ashr"])
        value = self.apply(name, type_, value, self.shift_amount(type_, 0))
        if self.chance(0.8):
            bits = self.rng.choice([1, 8, 8, 16, self.rng.randint(1, width_of(type_))])
            return self.apply("and", type_, value, (1 << bits) - 1)
        power = self.apply("shl", type_, splat(type_, 1), self.shift_amount(type_, 0))
        return self.apply("and", type_, value, self.apply("add", type_, power, -1))

    def narrow_arithmetic(self, type_: str, depth: int) -> str:
        bits, signed = self.rng.choice([8, 16, 23, 24, 24, 25, 31, 32, 33]), self.chance(0.5)
        left = self.few_bits(type_, depth, bits, signed)
        right = self.few_bits(type_, depth, bits - self.chance(0.2), signed != self.chance(0.1))
        if self.chance(0.3):
            divisor = self.apply("or", type_, self.apply("and", type_, right, -4), 2)
            name = self.rng.choice(["udiv", "sdiv", "urem", "srem"])
            return self.apply(name, type_, left, divisor)
        product = self.apply(
            "mul", type_, left, self.constant(type_) if self.chance(0.2) else right
        )
        if self.chance(0.5):
            return product
        return self.apply(self.rng.choice(["add", "sub"]), type_, product, self.operand(type_, 0))

    def through_wider(self, type_: str, depth: int) -> str:
        """High products, carries, averages and saturation."""
        width = width_of(type_)
        wider = with_element(type_, f"i{2 * width}")
        extension = self.rng.choice(["zext", "sext"])
        left, right = (self.resize(v, type_, wider, extension) for v in self.pair(type_, depth))
        value = self.apply(self.rng.choice(["mul", "mul", "add", "sub"]), wider, left, right)
        if self.chance(0.25):
            top = (1 << width - (extension == "sext")) - 1
            value = self.intrinsic("smin", wider, value, splat(wider, top))
            value = self.intrinsic("smax", wider, value, splat(wider, self.rng.choice([0, ~top])))
        else:
            amount = self.rng.choice([width, width, width - 1, width + 1, 1])
            value = self.apply(self.rng.choice(["lshr", "ashr"]), wider, value, amount)
        return self.resize(value, wider, type_)

    def assembled(self, type_: str, depth: int) -> str:
        """Bytes or halves of a few values, each in a new place."""
        size = self.rng.choice([8, 8, width_of(type_) // 2])
        places = range(0, width_of(type_) - size + 1, size)
        sources = [self.value(type_, depth) for _ in range(self.rng.randint(1, 3))]
        whole = self.rng.choice([splat(type_, 0), splat(type_, 0), self.constant(type_)])
        for place in self.rng.sample(places, self.rng.randint(2, min(len(places), 4))):
            piece = self.apply("lshr", type_, self.rng.choice(sources), self.rng.choice(places))
            piece = self.apply(
                "shl", type_, self.apply("and", type_, piece, (1 << size) - 1), place
            )
            whole = self.apply(self.rng.choice(["or", "or", "or", "add"]), type_, whole, piece)
        return whole

    def blend(self, type_: str, depth: int) -> str:
        mask, (first, second) = self.operand(type_, depth), self.pair(type_, depth)
        if self.chance(0.4):
            difference = self.apply("and", type_, self.apply("xor", type_, first, second), mask)
            return self.apply("xor", type_, difference, self.rng.choice([first, second]))
        inverse = self.apply("xor", type_, mask, -1)
        halves = self.apply("and", type_, first, mask), self.apply("and", type_, inverse, second)
        return self.apply(self.rng.choice(["or", "or", "xor", "add"]), type_, *halves)

    def rotation(self, type_: str, depth: int) -> str:
        width = width_of(type_)
        high, amount = self.value(type_, depth), self.rng.randrange(1, width)
        low = high if self.chance(0.6) else self.value(type_, depth)
        left = self.apply("shl", type_, high, amount - self.chance(0.1))
        right = self.apply(self.rng.choice(["lshr", "lshr", "ashr"]), type_, low, width - amount)
        return self.apply(self.rng.choice(["or", "or", "xor", "add"]), type_, left, right)

    def median(self, type_: str, depth: int) -> str:
        names = self.rng.choice([EXTREMA[:2], EXTREMA[2:], EXTREMA])
        value, other = self.pair(type_, depth)
        if self.chance(0.3):
            first, second = self.rng.sample(names, 2)
            inner = self.intrinsic(first, type_, value, other)
            inner = self.intrinsic(second, type_, inner, self.operand(type_, 0))
            return self.intrinsic(first, type_, self.intrinsic(second, type_, other, value), inner)
        value = self.intrinsic(self.rng.choice(names), type_, value, other)
        return self.intrinsic(self.rng.choice(names), type_, value, self.operand(type_, 0))

    def gates(self, type_: str, depth: int) -> str:
        """A function of three values, bit by bit, as in hashes."""
        a, b, c = self.value(type_, depth), self.leaf(type_), self.leaf(type_)
        if self.chance(0.3):
            one, other = self.rng.choices(["or", "xor"], k=2)
            tied = self.apply("and", type_, self.apply(one, type_, a, b), c)
            return self.apply(other, type_, self.apply("and", type_, a, b), tied)
        values = [a, b, c, splat(type_, -1)]
        for name in self.rng.choices(["and", "or", "xor"], k=self.rng.randint(2, 6)):
            values.append(
                self.apply(name, type_, *self.rng.sample(values[:4] + values[-2:] * 3, 2))
            )
        return values[-1]

    def cancellation(self, type_: str, depth: int) -> str:
        """A step, and one with the same operand that may undo it."""
        operands = self.pair(type_, depth)
        if type_ != "i1" and self.chance(0.2):
            power = self.apply("shl", type_, splat(type_, 1), self.shift_amount(type_, 0))
            return self.apply(self.rng.choice(["udiv", "urem", "mul"]), type_, operands[0], power)
        names = self.rng.choice([["add", "sub"], ["add", "sub", "mul", "and", "or", "xor"]])
        again = [self.apply(self.rng.choice(names), type_, *operands), self.rng.choice(operands)]
        self.rng.shuffle(again)
        return self.apply(self.rng.choice(names), type_, *again)

    def last_match(self, type_: str, depth: int) -> str:
        """A select on two tests, around a select on one of them."""
        compared = self.pair("i32", 0)
        tests = [self.value("i1", depth), self.comparison("i32", *compared)]
        self.rng.shuffle(tests)
        both = self.apply(self.rng.choice(["and", "or"]), "i1", *tests)
        inner = self.rng.choice([*tests, self.comparison("i32", *compared)])
        first, second = self.pair(type_, 0)
        nested = self.emit(f"select i1 {inner}, {type_} {first}, {type_} {second}")
        arms = [nested, self.operand(type_, 0)]
        self.rng.shuffle(arms)
        return self.emit(f"select i1 {both}, {type_} {arms[0]}, {type_} {arms[1]}")

    def halves_alike(self, _: str, depth: int) -> str:
        """The same steps on each half of some dwords, at 16 bits or at 32."""
        type_, extension = self.rng.choice(["i16", "i32"]), self.rng.choice(["zext", "sext"])

        def halves() -> list[str]:
            if self.chance(0.3):
                return [self.constant(type_), self.constant(type_)]
            word = self.value("i32", depth - 1)
            parts = [word, self.apply("lshr", "i32", word, 16)]
            return [
                self.resize(self.resize(p, "i32", "i16"), "i16", type_, extension) for p in parts
            ]

        results = halves()
        for name in self.rng.choices(["add", "sub", "mul", *EXTREMA], k=self.rng.randint(1, 3)):
            step = self.intrinsic if name in EXTREMA else self.apply
            results = [step(name, type_, *both) for both in zip(results, halves(), strict=True)]
        whole = "poison"
        for place, result in enumerate(results):
            half = self.resize(result, type_, "i16")
            whole = self.emit(f"insertelement <2 x i16> {whole}, i16 {half}, i32 {place}")
        return self.emit(f"bitcast <2 x i16> {whole} to i32")

    def scaling(self, type_: str, depth: int) -> str:
        if length_of(type_):
            return self.float_arithmetic(type_, depth)
        exponent = self.few_bits("i32", depth, self.rng.choice([3, 6, 9, 18]), True)
        arguments = f"{type_} {self.value(type_, depth)}, i32 {exponent}"
        return self.emit(f"call {type_} @llvm.ldexp.{suffix_of(type_)}.i32({arguments})")

    def range_test(self, _: str, depth: int) -> str:
        type_ = self.rng.choice([other for other in self.types if not length_of(other)])
        value = self.value(type_, depth)
        tests = [self.comparison(type_, value, self.operand(type_, 0)) for _ in range(2)]
        return self.apply(self.rng.choice(["and", "or"]), "i1", *tests)

    def overflow(self, type_: str, depth: int) -> str:
        operand = self.related_type(type_, ["i16", "i32", "i64"]) if type_ == "i1" else type_
        name = self.rng.choice(
            "uadd usub sadd ssub umul smul".split()[: 4 if "128" in type_ else 6]
        )
        left, right = self.pair(operand, depth)
        result = f"{{ {operand}, i1 }}"
        callee = f"@llvm.{name}.with.overflow.{suffix_of(operand)}"
        both = self.emit(f"call {result} {callee}({operand} {left}, {operand} {right})")
        carry = self.emit(f"extractvalue {result} {both}, 1")
        if type_ == "i1":
            return carry
        value = self.emit(f"extractvalue {result} {both}, 0")
        step = self.rng.choice(["add", "sub"])
        return self.apply(step, type_, value, self.resize(carry, "i1", type_))

    def promising(self, type_: str, depth: int) -> str:
        half, signed = width_of(type_) // 2, self.chance(0.5)
        flag = "nsw" if signed else "nuw"
        name = self.rng.choice(["add", "add", "sub", "mul", "shl", "or", "exact"])
        if name in ("add", "sub"):
            bits = width_of(type_) - 1 - (name == "sub" and not signed)
            left, right = (self.few_bits(type_, depth, bits, signed) for _ in range(2))
            if self.chance(0.4):
                right = splat(type_, self.rng.getrandbits(half) * (-1 if signed else 1))
            return self.apply(f"{name} {'nsw' if name == 'sub' else flag}", type_, left, right)
        narrow = self.few_bits(type_, depth, half, signed and name != "or")
        if name == "mul":
            return self.apply(f"mul {flag}", type_, narrow, self.few_bits(type_, 0, half, signed))
        if name == "shl":
            return self.apply(f"shl {flag}", type_, narrow, self.rng.randint(0, half))
        even = self.apply("shl", type_, self.value(type_, depth), half)
        if name == "or":
            return self.apply("or disjoint", type_, even, narrow)
        name, amount = self.rng.choice(["lshr", "ashr", "sdiv", "udiv"]), self.rng.randint(1, half)
        return self.apply(f"{name} exact", type_, even, 1 << amount if "div" in name else amount)

    def small_float(self, type_: str, depth: int) -> str:
        """A whole number from -8 to 8."""
        narrow = self.rng.choice([type_, type_, with_element(type_, "half")])
        integers = with_element(type_, "i32")
        value = self.few_bits(integers, depth, 4, True)
        value = self.emit(f"sitofp {integers} {value} to {narrow}")
        if narrow != type_:
            value = self.emit(f"fpext {narrow} {value} to {type_}")
        if self.chance(0.2):
            value = self.intrinsic("fabs", type_, value)
        return self.emit(f"fneg {type_} {value}") if self.chance(0.2) else value

    def exact_floats(self, type_: str, depth: int) -> str:
        """Fast-math flags, on numbers for which no order of evaluation rounds."""
        floats = self.related_type(type_, FLOATS)
        flags = self.rng.choice(
            ["contract", "contract nsz", "nnan", "nnan ninf nsz contract reassoc"]
        )
        left, right, addend = (self.small_float(floats, depth - 1) for _ in range(3))
        if self.chance(0.3):
            value = self.intrinsic("fmuladd", floats, left, right, addend)
        else:
            terms = [self.apply(f"fmul {flags}", floats, left, right), addend]
            self.rng.shuffle(terms)
            value = self.apply(f"{self.rng.choice(['fadd', 'fsub'])} {flags}", floats, *terms)
        if self.chance(0.4):
            value = self.apply(f"fmul {flags}", floats, value, self.rng.choice([0.5, 2, 4, -2]))
        if self.chance(0.3):
            bound = self.rng.choice([splat(floats, 0), left])
            value = self.intrinsic("maxnum", floats, value, bound)
            value = self.intrinsic("minnum", floats, value, splat(floats, 1))
        return self.emit(f"fptosi {floats} {value} to {type_}")

"""Random expressions in LLVM IR whose value is defined for every input."""

import random
import struct
from collections.abc import Callable

INTEGERS = ["i8", "i16", "i32", "i32", "i32", "i64", "i24"]
FLOATS = ["float", "float", "double", "half"]
VECTORS = ["<2 x i32>", "<4 x i8>", "<2 x i16>", "<3 x i32>", "<2 x half>", "<4 x float>"]
TYPES = ["i1", "i1", *INTEGERS, *FLOATS, *VECTORS]
FLOAT_BITS = {"half": 16, "float": 32, "double": 64}

INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split()
# The limits of inline constants, 16-bit immediates, 24-bit multiplies and literals.
EDGES = [0, 1, 2, 3, 7, 8, 16, 24, 31, 32, 63, 64, 65, 255, 256, 0x7FFF, 0x8000, 0xFFFF, 0x10000]
EDGES += [0x7FFFFF, 0x800000, 0xFFFFFF, 0x3F800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 1 << 32]
FLOAT_EDGES = [0.0, 0.5, 1.0, 2.0, 4.0, 3.0, 0.25, 1.5, 255.0, 65504.0, 2.0**-14, 2.0**-24]


def element_of(type_: str) -> str:
    return type_.split()[-1].rstrip(">")


def length_of(type_: str) -> int:
    return int(type_.split()[0][1:]) if type_.startswith("<") else 0


def bits_of(type_: str) -> int:
    element = element_of(type_)
    return (FLOAT_BITS.get(element) or int(element[1:])) * max(length_of(type_), 1)


def is_float(type_: str) -> bool:
    return element_of(type_) in FLOAT_BITS


def with_element(type_: str, element: str) -> str:
    return f"<{length_of(type_)} x {element}>" if length_of(type_) else element


def splat(type_: str, text: str) -> str:
    return f"splat ({element_of(type_)} {text})" if length_of(type_) else text


def suffix_of(type_: str) -> str:
    element = element_of(type_)
    scalar = f"f{FLOAT_BITS[element]}" if element in FLOAT_BITS else element
    return f"v{length_of(type_)}{scalar}" if length_of(type_) else scalar


class Expressions:
    """Appends instructions to `lines`. `leaf` gives an existing value of a type."""

    def __init__(self, rng: random.Random, leaf: Callable[[str], str]) -> None:
        self.rng = rng
        self.leaf = leaf
        self.lines: list[str] = []
        self.declarations: set[str] = set()
        self.name_count = 0

    def new_name(self, prefix: str) -> str:
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def emit(self, text: str) -> str:
        name = self.new_name("%t")
        self.lines.append(f"  {name} = {text}")
        return name

    def call(self, name: str, type_: str, *arguments: str, flag: str = "") -> str:
        callee = f"{type_} @llvm.{name}.{suffix_of(type_)}"
        parameters = [type_] * len(arguments) + (["i1"] if flag else [])
        self.declarations.add(f"declare {callee}({', '.join(parameters)})")
        typed = map(" ".join, zip(parameters, [*arguments, flag], strict=False))
        return self.emit(f"call {callee}({', '.join(typed)})")

    def constant(self, type_: str) -> str:
        if length_of(type_):
            element = element_of(type_)
            if self.rng.random() < 0.4:
                return splat(type_, self.constant(element))
            members = (f"{element} {self.constant(element)}" for _ in range(length_of(type_)))
            return f"<{', '.join(members)}>"
        if is_float(type_):
            value = self.rng.choice(FLOAT_EDGES) * self.rng.choice([1, -1])
            return "0x" + struct.pack(">d", value).hex().upper()
        number = self.rng.choice([*EDGES, self.rng.getrandbits(64), self.rng.getrandbits(10)])
        return str(number * self.rng.choice([1, 1, -1]) % (1 << bits_of(type_)))

    def value(self, type_: str, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.15:
            return self.constant(type_) if self.rng.random() < 0.2 else self.leaf(type_)
        makers: list[Callable[[str, int], str]]
        if type_ == "i1":
            makers = [self.compare] * 4 + [self.logic, self.logic, self.select, self.integer_cast]
        elif is_float(type_):
            makers = [*[self.float_arithmetic] * 3, self.float_sign, self.float_function]
            makers += [self.select, self.float_cast]
        else:
            makers = [*[self.arithmetic] * 3, self.logic, self.logic, self.shift, self.shift]
            makers += [self.select, self.integer_cast, self.integer_cast, self.division]
            makers += [self.integer_function, self.reinterpret]
        makers.append(self.rearrange if length_of(type_) else self.extract)
        return self.rng.choice(makers)(type_, depth - 1)

    def operand(self, type_: str, depth: int) -> str:
        return self.constant(type_) if self.rng.random() < 0.35 else self.value(type_, depth)

    def binary(self, names: list[str], type_: str, depth: int) -> str:
        operands = [self.value(type_, depth), self.operand(type_, depth)]
        self.rng.shuffle(operands)
        return self.emit(f"{self.rng.choice(names)} {type_} {operands[0]}, {operands[1]}")

    def arithmetic(self, type_: str, depth: int) -> str:
        return self.binary(["add", "add", "sub", "mul"], type_, depth)

    def logic(self, type_: str, depth: int) -> str:
        return self.binary(["and", "or", "xor"], type_, depth)

    def float_arithmetic(self, type_: str, depth: int) -> str:
        return self.binary(["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"], type_, depth)

    def compare(self, _: str, depth: int) -> str:
        type_ = self.rng.choice(INTEGERS + INTEGERS + FLOATS)
        if is_float(type_):
            return self.binary([f"fcmp {name}" for name in FLOAT_PREDICATES], type_, depth)
        return self.binary([f"icmp {name}" for name in INTEGER_PREDICATES], type_, depth)

    def select(self, type_: str, depth: int) -> str:
        arms = [self.value(type_, depth), self.operand(type_, depth)]
        self.rng.shuffle(arms)
        if not is_float(type_) and self.rng.random() < 0.3:
            test = self.emit(
                f"icmp {self.rng.choice(INTEGER_PREDICATES)} {type_} {', '.join(arms)}"
            )
            condition = f"{with_element(type_, 'i1')} {test}"
        else:
            condition = f"i1 {self.value('i1', depth)}"
        return self.emit(f"select {condition}, {type_} {arms[0]}, {type_} {arms[1]}")

    def shift(self, type_: str, depth: int) -> str:
        width = bits_of(element_of(type_))
        amount = splat(type_, str(self.rng.choice([self.rng.randrange(width), 8, 16, 24]) % width))
        if self.rng.random() < 0.3:
            mask = splat(type_, str((1 << (width.bit_length() - 1)) - 1))
            amount = self.emit(f"and {type_} {self.value(type_, depth)}, {mask}")
        name = self.rng.choice(["shl", "lshr", "ashr"])
        return self.emit(f"{name} {type_} {self.value(type_, depth)}, {amount}")

    def division(self, type_: str, depth: int) -> str:
        """The divisor is never 0 or -1."""
        divisor = self.operand(type_, depth)
        successor = self.emit(f"add {type_} {divisor}, {splat(type_, '1')}")
        is_bad = self.emit(f"icmp ult {type_} {successor}, {splat(type_, '2')}")
        test = f"{with_element(type_, 'i1')} {is_bad}"
        divisor = self.emit(f"select {test}, {type_} {splat(type_, '7')}, {type_} {divisor}")
        name = self.rng.choice(["udiv", "sdiv", "urem", "srem"])
        return self.emit(f"{name} {type_} {self.value(type_, depth)}, {divisor}")

    def integer_function(self, type_: str, depth: int) -> str:
        first = self.value(type_, depth)
        name = self.rng.choice(
            "smin smax umin umax smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat "
            "abs ctlz cttz ctpop bitreverse fshl fshr".split()
        )
        if name in ("abs", "ctlz", "cttz"):
            return self.call(name, type_, first, flag="false")
        count = {"ctpop": 0, "bitreverse": 0, "fshl": 2, "fshr": 2}.get(name, 1)
        return self.call(name, type_, first, *(self.operand(type_, depth) for _ in range(count)))

    def integer_cast(self, type_: str, depth: int) -> str:
        sources = INTEGERS if length_of(type_) else [*INTEGERS, "i1", *FLOATS]
        source = with_element(type_, self.rng.choice(sources))
        if source not in TYPES or source == type_:
            return self.value(type_, depth)
        value = self.value(source, depth)
        if is_float(source):
            return self.float_to_integer(value, source, type_)
        name = "trunc" if bits_of(source) > bits_of(type_) else self.rng.choice(["zext", "sext"])
        return self.emit(f"{name} {source} {value} to {type_}")

    def float_to_integer(self, value: str, source: str, type_: str) -> str:
        is_signed = self.rng.random() < 0.5
        limit = min(2.0 ** (bits_of(type_) - 1), 32768.0 if source == "half" else 2.0**63)
        size = self.call("fabs", source, value)
        fits = self.emit(f"fcmp olt {source} {size}, 0x{struct.pack('>d', limit).hex()}")
        safe = self.emit(f"select i1 {fits}, {source} {value if is_signed else size}, {source} 0.0")
        return self.emit(f"{'fptosi' if is_signed else 'fptoui'} {source} {safe} to {type_}")

    def without_nan(self, type_: str, value: str) -> str:
        """The sign and payload of a NaN are not defined."""
        test = f"{with_element(type_, 'i1')} {self.emit(f'fcmp uno {type_} {value}, {value}')}"
        return self.emit(f"select {test}, {type_} {splat(type_, '3.5')}, {type_} {value}")

    def reinterpret(self, type_: str, depth: int) -> str:
        source = self.rng.choice([other for other in TYPES if bits_of(other) == bits_of(type_)])
        value = self.value(source, depth)
        if is_float(source):
            value = self.without_nan(source, value)
        value = self.emit(f"bitcast {source} {value} to {type_}")
        return self.without_nan(type_, value) if is_float(type_) else value

    def float_sign(self, type_: str, depth: int) -> str:
        value = self.value(type_, depth)
        kind = self.rng.randrange(5)
        if kind == 0:
            sign = self.without_nan(type_, self.operand(type_, depth))
            return self.call("copysign", type_, value, sign)
        if kind <= 2:
            value = self.call("fabs", type_, value)
        return self.emit(f"fneg {type_} {value}") if kind >= 2 else value

    def float_function(self, type_: str, depth: int) -> str:
        value = self.value(type_, depth)
        name = self.rng.choice("minnum maxnum clamp fma fma floor ceil trunc rint sqrt".split())
        if name == "fma" and element_of(type_) != "half":  # The host rounds a half fma twice.
            return self.call(
                name, type_, value, self.operand(type_, depth), self.operand(type_, depth)
            )
        if name == "clamp":
            value = self.call("maxnum", type_, value, splat(type_, "0.0"))
            value = self.call("minnum", type_, value, splat(type_, "1.0"))
        elif name in ("minnum", "maxnum"):
            value = self.call(name, type_, value, self.operand(type_, depth))
        else:
            return self.call("floor" if name == "fma" else name, type_, value)
        # Either zero may be the minimum of the two. This makes both positive.
        return self.emit(f"fadd {type_} {value}, {splat(type_, '0.0')}")

    def float_cast(self, type_: str, depth: int) -> str:
        source = with_element(type_, self.rng.choice(INTEGERS + FLOATS))
        if source not in TYPES or source == type_:
            return self.reinterpret(type_, depth)
        name = self.rng.choice(["sitofp", "uitofp"])
        if is_float(source):
            name = "fptrunc" if bits_of(source) > bits_of(type_) else "fpext"
        return self.emit(f"{name} {source} {self.value(source, depth)} to {type_}")

    def index(self, length: int, depth: int) -> str:
        if self.rng.random() < 0.8:
            return str(self.rng.randrange(length))
        return self.emit(f"urem i32 {self.value('i32', depth)}, {length}")

    def extract(self, type_: str, depth: int) -> str:
        vectors = [vector for vector in VECTORS if element_of(vector) == type_]
        if not vectors:
            return self.value(type_, depth)
        vector = self.rng.choice(vectors)
        whole = self.value(vector, depth)
        return self.emit(
            f"extractelement {vector} {whole}, i32 {self.index(length_of(vector), depth)}"
        )

    def rearrange(self, type_: str, depth: int) -> str:
        length, element = length_of(type_), element_of(type_)
        whole = self.value(type_, depth)
        if self.rng.random() < 0.5:
            member = self.value(element, depth)
            place = self.index(length, depth)
            return self.emit(f"insertelement {type_} {whole}, {element} {member}, i32 {place}")
        mask = ", ".join(f"i32 {self.rng.randrange(2 * length)}" for _ in range(length))
        other = self.operand(type_, depth)
        return self.emit(
            f"shufflevector {type_} {whole}, {type_} {other}, <{length} x i32> <{mask}>"
        )

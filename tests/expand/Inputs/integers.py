"""Integer operations and division, at the machine's widths and at others."""

from harness import Case, run


def call(name, type_, *arguments):
    return f"call {type_} @llvm.{name}({', '.join(arguments)})"


def arithmetic(t, width):
    def case(body, result=t):
        return Case(result, [t, t, t], body)

    a, b, c = f"{t} %a", f"{t} %b", f"{t} %c"
    amount = f"%s = call {t} @llvm.umin({b}, {t} {width - 1})"
    # Each result feeds an operation that reads its high bits.
    for op in ["add", "sub", "mul", "xor"]:
        yield case(f"%x = {op} {a}, %b; %r = {call('smax', t, f'{t} %x', c)}")
    for op in ["shl", "lshr", "ashr"]:
        yield case(f"{amount}; %r = {op} {a}, %s")
        yield case(f"%r = {op} {a}, {width * 2 // 3}")
    for predicate in ["eq", "ult", "uge", "slt", "sge"]:
        yield case(f"%r = icmp {predicate} {a}, %b", "i1")
    for name in ["umin", "smin", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]:
        yield case(f"%r = {call(name, t, a, b)}")
    for name in ["ushl.sat", "sshl.sat"]:
        yield case(f"{amount}; %r = {call(name, t, a, f'{t} %s')}")
    for name in ["ucmp", "scmp"]:
        yield case(f"%r = {call(name, 'i8', a, b)}", "i8")
    for name in ["abs", "ctlz", "cttz"]:
        yield case(f"%r = {call(name, t, a, 'i1 false')}")
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (width % 16 == 0):
        yield case(f"%r = {call(name, t, a)}")
    for name in ["fshl", "fshr"]:
        for arguments in [(a, b, c), (a, a, b), (a, b, f"{t} {width * 2 // 3}"), (a, b, f"{t} 0")]:
            yield case(f"%r = {call(name, t, *arguments)}")
    for name in ["uadd", "sadd", "usub", "ssub", "umul", "smul"]:
        pair = f"{{{t}, i1}}"
        yield case(
            f"%p = {call(name + '.with.overflow', pair, a, b)}; %v = extractvalue {pair} %p, 0;"
            f"%o = extractvalue {pair} %p, 1; %r = select i1 %o, {c}, {t} %v"
        )
    for cast in ["zext", "sext"]:
        yield case(f"%x = add {a}, %b; %r = {cast} {t} %x to i200", "i200")


def general_division(t, width, narrowing=""):
    for op in ["udiv", "urem", "sdiv", "srem"]:
        operands = narrowing or f"%n = add {t} %a, 0; %m = add {t} %b, 0"
        # The host would trap on a divisor of 0, and on the least number divided by -1.
        yield Case(
            t,
            [t, t],
            f"{operands}; %zero = icmp eq {t} %m, 0; %least = icmp eq {t} %n, {-(1 << width - 1)};"
            f"%minus = icmp eq {t} %m, -1; %wraps = and i1 %least, %minus;"
            f"%bad = or i1 %zero, %wraps; %d = select i1 %bad, {t} 1, {t} %m; %r = {op} {t} %n, %d",
        )


def constant_division(t, width):
    divisors = [2, 3, 7, 14, 16, -5, -8, (1 << width - 1) - 1, -(1 << width - 1)]
    divisors += [641, 1000000007] * (width >= 32) + [10**12 + 1] * (width == 64)
    for divisor in divisors:
        for op in ["udiv", "sdiv", "srem"]:
            yield Case(t, [t], f"%r = {op} {t} %a, {divisor}")
    for dropped in [1, width // 2, width * 2 // 3]:
        for shift, op in [("lshr", "udiv"), ("lshr", "srem"), ("ashr", "sdiv")]:
            for divisor in [7, -11]:
                yield Case(t, [t], f"%n = {shift} {t} %a, {dropped}; %r = {op} {t} %n, {divisor}")
    for op in ["udiv", "sdiv"]:
        shift = "lshr" if op == "udiv" else "ashr"
        yield Case(
            t, [t], f"%x = {shift} {t} %a, 4; %n = mul {t} %x, 12; %r = {op} exact {t} %n, 6"
        )


def cases():
    for width in [1, 5, 16, 32, 48, 64, 100]:
        yield from arithmetic(f"i{width}", width)
    for width in [8, 16, 24, 32, 40, 64, 128]:
        yield from general_division(f"i{width}", width)
    for width, dropped in [(32, 10), (32, 11), (64, 32)]:
        t = f"i{width}"
        for shift in ["lshr", "ashr"]:
            narrowing = f"%n = {shift} {t} %a, {dropped}; %m = {shift} {t} %b, {dropped}"
            yield from general_division(t, width, narrowing)
    yield from general_division("i64", 64, "%n = lshr i64 %a, 32; %m = add i64 %b, 0")
    for width in [8, 32, 64]:
        yield from constant_division(f"i{width}", width)


run(list(cases()))

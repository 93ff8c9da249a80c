"""What selection folds must compute what the host does, down to the sign of zero."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "expand/Inputs"))
from harness import FLUSH, Case, run

SIGNS = {
    "plain": "%{0} = freeze {t} %{1}",
    "neg": "%{0} = fneg {t} %{1}",
    "minus": "%{0} = fsub {t} -0.0, %{1}",
    "abs": "%{0} = call {t} @llvm.fabs({t} %{1})",
    "negabs": "%{0}.size = call {t} @llvm.fabs({t} %{1}); %{0} = fneg {t} %{0}.size",
}


def no_nans(*operands):
    return np.all([~np.isnan(x) for x in operands], axis=0)


def no_nans_or_zeros(*operands):
    return no_nans(*operands) & np.all([x != 0 for x in operands], axis=0)


def selects(t):
    for name, sign in SIGNS.items():
        start = f"%p = fcmp olt {t} %c, 1.0; {sign.format('x', 'a', t=t)}"
        for other in ["%y", "%b", "0.0", "-0.0", "-1.0", "4.0"]:
            if name != "plain":
                choice = f"{sign.format('y', 'b', t=t)}; %s = select i1 %p, {t} %x, {t} {other}"
                yield Case(t, [t] * 3, f"{start}; {choice}; %r = fadd {t} %s, %c")


def negations(t):
    producers = [f"f{op} {t} %a, %b" for op in ["add", "sub", "mul"]]
    producers += [f"fmul {t} %a, {constant}" for constant in ["0.0", "2.0", "10.0"]]
    producers += [f"call {t} @llvm.{name}({t} %a)" for name in ["trunc", "floor", "canonicalize"]]
    for producer in producers:
        yield Case(t, [t, t], f"%x = {producer}; %r = fneg {t} %x")
    for producer in [f"fsub nsz {t} %a, %b", f"call {t} @llvm.minnum({t} %a, {t} %b)"]:
        body = f"%x = {producer}; %r = fneg {t} %x"
        yield Case(t, [t, t], body, domain=lambda a, b: a != b)


def extremum(name, t, result, left, right, flags=""):
    return f"%{result} = call {flags} {t} @llvm.{name}({t} {left}, {t} {right})"


def bounded(t):
    for low, high in [(0.0, 1.0), (2.0, 4.0), (-1.0, -0.5), (4.0, 2.0), (0.0, 10.0)]:
        for x in ["%a", "%x"]:
            start = f"%x = fmul {t} %a, %b; "
            rising = [extremum("maxnum", t, "m", x, low), extremum("minnum", t, "r", "%m", high)]
            falling = [extremum("minnum", t, "m", x, high), extremum("maxnum", t, "r", "%m", low)]
            for steps in (rising, falling):  # The host may give either zero for max(-0, +0).
                yield Case(t, [t, t], start + "; ".join(steps), absolute=1e-300)


def compared(t):
    for predicate in ["olt", "ole", "ogt", "oge", "ult", "ule", "ugt", "uge", "one"]:
        for flags, b, domain in [
            ("", "%b", None),
            ("", "2.0", None),
            ("nnan nsz", "%b", no_nans_or_zeros),
        ]:
            for arms in [f"{t} %a, {t} {b}", f"{t} {b}, {t} %a"]:
                body = (
                    f"%p = fcmp {flags} {predicate} {t} %a, {b}; %r = select {flags} i1 %p, {arms}"
                )
                yield Case(t, [t, t], body, domain=domain)


def integers():
    t = "i32"
    for predicate in ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "eq", "ne"]:
        for arms in ["i32 %a, i32 %b", "i32 %b, i32 %a"]:
            yield Case(t, [t, t], f"%p = icmp {predicate} i32 %a, %b; %r = select i1 %p, {arms}")
    for mask in [0xFFFF, 0xFFFFFF, 0x1FFFFFF]:
        yield Case(t, [t] * 3, f"%x = mul i32 %a, %b; %y = add i32 %x, %c; %r = and i32 %y, {mask}")
    for narrow in ["<2 x i16>", "<4 x i8>"]:
        yield Case(narrow, [narrow] * 2, f"%r = mul {narrow} %a, %b")
    for one, other in [("smin", "smax"), ("smax", "smin"), ("umin", "umax"), ("umax", "umin")]:
        for first, second in [(3, 17), (17, 3), (-2, 9), ("%b", "%c")]:
            steps = [extremum(one, t, "m", "%a", first), extremum(other, t, "r", "%m", second)]
            yield Case(t, [t] * 3, "; ".join(steps))
        steps = [extremum(one, t, "x", "%a", "%b"), extremum(other, t, "y", "%b", "%a")]
        steps += [extremum(one, t, "z", "%c", "%y"), extremum(other, t, "r", "%z", "%x")]
        yield Case(t, [t] * 3, "; ".join(steps))


def scaled():
    def moderate(a, b):
        return np.all([(np.abs(x) > 2.0**-20) & (np.abs(x) < 2.0**20) for x in (a, b)], axis=0)

    start = "%x = fmul float %a, %b; "
    for step in ["fmul nsz float %x, 4.0", "fmul nsz float %x, 0.5", "fadd nsz float %x, %x"]:
        yield Case("float", ["float"] * 2, f"{start}%r = {step}", domain=moderate)
    yield Case("float", ["float"], "%x = fmul float %a, -0.0; %r = fmul float %x, 2.0")


def cases():
    for t in ["half", "float", "double"]:
        yield from selects(t)
        yield from negations(t)
        yield from bounded(t)
    yield from compared("float")
    yield from integers()
    for operands in ["%a, float %b, float 10.0", "%a, float 10.0, float %b"]:
        yield Case("float", ["float"] * 2, f"%r = call float @llvm.fma(float {operands})")


run(list(cases()), chips=["gfx600", "gfx803", "gfx942", "gfx1201"])
run(list(scaled()), f'{FLUSH} "amdgpu-ieee"="false"')

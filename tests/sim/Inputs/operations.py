"""Usage: operations.py FOLDER TARGET...

Runs llc's code for many IR operations on the simulator, once with a value for each lane and once
with uniform values, and compares the results with those of the same IR on the host.
"""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
from toolchain import compile_with_llc, simulate, work_folder

ROWS = 256
STORAGE = {"i8": "u1", "i16": "u2", "i32": "u4", "i64": "u8"}
STORAGE |= {"half": "f2", "bfloat": "u2", "float": "f4", "double": "f8"}
FLOATS = ["half", "float", "double"]
INTEGERS = ["i16", "i32", "i64"]
PAIRS = ["<2 x i16>", "<2 x half>", "<2 x float>"]
POOLS = [*STORAGE, *PAIRS]


@dataclass
class Operation:
    source: str  # The type of %a, %b and %c.
    result: str  # The type of %r.
    body: str  # Instructions between semicolons. T is the source type.
    tolerance: float | None = None  # None demands the same bits, unless both are NaN.


def call(name, arguments="T %a, T %b"):
    return f"%r = call T @llvm.{name}({arguments})"


def integer_operations(type_):
    bodies = [f"%r = {name} T %a, %b" for name in ("add", "sub", "mul", "and", "or", "xor")]
    bodies += [
        f"%n = and T %b, splat(E 15); %r = {name} T %a, %n" for name in ("shl", "lshr", "ashr")
    ]
    names = ("smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat")
    bodies += [call(name) for name in names]
    bodies += ["%p = mul T %a, %b; %r = add T %p, %c", call("abs", "T %a, i1 false")]
    if type_ in PAIRS:
        return [Operation(type_, type_, body) for body in bodies]
    bodies += [call(name, "T %a, T %b, T %c") for name in ("fshl", "fshr")]
    bodies += [call(name, "T %a") for name in ("ctpop", "bswap", "bitreverse")]
    bodies += [call(name, "T %a, i1 false") for name in ("ctlz", "cttz")]
    divisor = "%s = and T %a, 15; %h = lshr T %b, %s; %d = or T %h, 1; %n = ashr T %c, 1"
    bodies += [f"{divisor}; %r = {name} T %n, %d" for name in ("udiv", "srem")]
    bodies += [
        "%t = add T %a, %b; %r = add T %t, %c",
        "%t = shl T %a, 3; %r = add T %t, %c",
        "%t = xor T %a, %b; %r = add T %t, %c",
        "%t = xor T %a, %b; %r = xor T %t, -1",
        "%x = xor T %b, %c; %t = and T %a, %x; %r = xor T %t, %c",
        "%t = lshr T %a, 5; %r = and T %t, 127",
        "%t = shl T %a, 5; %r = ashr T %t, 9",
        "%x = lshr T %a, 8; %y = lshr T %b, 8; %p = mul T %x, %y; %r = add T %p, %c",
        "%x = ashr T %a, 8; %y = ashr T %b, 8; %r = mul T %x, %y",
        "%x = and T %a, 255; %y = shl T %b, 8; %r = or T %x, %y",
        "%t = call T @llvm.smax(T %a, T -9); " + call("smin", "T %t, T 17"),
        "%t = call T @llvm.umin(T %a, T %b); " + call("umin", "T %t, T %c"),
    ]
    for name in ("uadd", "ssub", "smul"):
        pair = f"%p = call {{T, i1}} @llvm.{name}.with.overflow(T %a, T %b)"
        bodies.append(f"{pair}; %f = extractvalue {{T, i1}} %p, 1; %r = select i1 %f, T %a, T %c")
    for predicate in ("eq", "slt", "sge", "ugt", "ule"):
        bodies.append(f"%f = icmp {predicate} T %a, %b; %r = select i1 %f, T %a, T %c")
    return [Operation(type_, type_, body) for body in bodies]


def float_operations(type_):
    bodies = [f"%r = {name} T %a, %b" for name in ("fadd", "fsub", "fmul")]
    bodies += [call("fma", "T %a, T %b, T %c"), call("minimum"), call("maximum")]
    bodies.append("%n = fneg T %a; %m = call T @llvm.fabs(T %b); %r = fmul T %n, %m")
    either_zero = [call("minnum"), call("maxnum")]
    if type_ not in PAIRS:
        bodies += ["%r = fdiv T %a, %b", call("copysign")]
        names = ("sqrt", "floor", "ceil", "trunc", "rint", "round")
        bodies += [call(name, "T %a") for name in names]
        bodies.append("%n = fptosi T 9.0 to i32; " + call("ldexp", "T %a, i32 %n"))
        for predicate in ("oeq", "olt", "oge", "one", "ugt", "ule", "uno"):
            bodies.append(f"%f = fcmp {predicate} T %a, %b; %r = select i1 %f, T %b, T %c")
        for mask in (0x92, 0x1C4, 0x129):
            test = f"%f = call i1 @llvm.is.fpclass(T %a, i32 {mask})"
            bodies.append(f"{test}; %r = select i1 %f, T 1.0, T 2.0")
        either_zero.append(
            "%t = call T @llvm.maxnum(T %a, T 0.0); " + call("minnum", "T %t, T 1.0")
        )
        either_zero.append("%t = call T @llvm.maxnum(T %a, T %b); " + call("maxnum", "T %t, T %c"))
    exact = [Operation(type_, type_, body) for body in bodies]
    return exact + [Operation(type_, type_, body, 0) for body in either_zero]


def conversions():
    for integer in ("i16", "i32", "i64"):
        for real in ("float", "double"):
            for sign in "su":
                yield Operation(integer, real, f"%r = {sign}itofp T %a to {real}")
                yield Operation(real, integer, f"%r = call {integer} @llvm.fpto{sign}i.sat(T %a)")
    yield Operation("i8", "float", "%r = uitofp T %a to float")
    yield Operation("i16", "half", "%r = sitofp T %a to half")
    yield Operation("half", "i16", "%r = call i16 @llvm.fptosi.sat(T %a)")
    for wide, narrow in (("float", "half"), ("double", "float"), ("float", "bfloat")):
        yield Operation(wide, narrow, f"%r = fptrunc T %a to {narrow}")
        yield Operation(narrow, wide, f"%r = fpext T %a to {wide}")
    yield Operation("<2 x float>", "<2 x half>", "%r = fptrunc T %a to <2 x half>")
    widened = "%x = fpext T %a to float; %y = fpext T %b to float; %z = fpext T %c to float"
    mixed = f"{widened}; %m = call float @llvm.fma(float %x, float %y, float %z)"
    yield Operation("half", "float", f"{mixed}; %r = fneg float %m")
    for name in ("zext", "sext"):
        product = f"%x = {name} T %a to i64; %y = {name} T %b to i64; %p = mul i64 %x, %y"
        yield Operation("i32", "i64", f"{product}; %r = add i64 %p, %x")


def all_operations():
    operations = list(conversions())
    for type_ in [*INTEGERS, PAIRS[0]]:
        operations += integer_operations(type_)
    for type_ in [*FLOATS, *PAIRS[1:]]:
        operations += float_operations(type_)
    for name in ("exp2", "log2", "exp"):
        operations.append(Operation("float", "float", call(name, "T %a"), 1e-6))
    return operations


def element_of(type_):
    return type_.removeprefix("<2 x ").removesuffix(">")


def make_pool(type_, random):
    """Three values of the type for each row, in 8 bytes each: edges and random ones, mixed."""
    dtype = np.dtype(STORAGE[element_of(type_)])
    count = ROWS * 3 * 8 // dtype.itemsize
    values = np.frombuffer(random.bytes(count * dtype.itemsize), dtype).copy()
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        edges = [0, 0.5, 1, 1.5, 2.5, np.inf, limits.max, limits.tiny, limits.smallest_subnormal]
        edges = np.array(edges + [-edge for edge in edges] + [np.nan], dtype)
        values[np.isnan(values)] = np.nan  # IR leaves signalling NaNs loosely defined.
        ordinary = (random.standard_normal(count) * 100).astype(dtype)
    else:
        top = np.iinfo(dtype).max
        edges = np.array([0, 1, 2, 64, top // 2, top // 2 + 1, top - 1, top], dtype)
        ordinary = values >> random.integers(0, dtype.itemsize * 8, count).astype(dtype)
    choices = [values, ordinary, random.choice(edges, count)]
    return np.choose(random.integers(0, 3, count), choices).tobytes()


def row_of_operations(operations, in_space, out_space):
    """Computes every operation for the row %row, into %out[operation][row]."""
    lines = []
    for index, operation in enumerate(operations):
        body = operation.body.replace("T ", f"{operation.source} ")
        body = body.replace("{T,", f"{{{operation.source},")
        steps = body.replace("(E ", f"({element_of(operation.source)} ").split("; ")
        if "<" not in operation.source:
            steps = [step.replace(f"splat({operation.source} 15)", "15") for step in steps]
        pool = POOLS.index(operation.source) * 3
        element = f"getelementptr [{ROWS} x i64]"
        for offset, name in reversed(list(enumerate("abc"))):
            steps[:0] = [
                f"%at{name} = {element}, {in_space} $in, i64 {pool + offset}, i32 $row",
                f"%{name} = load {operation.source}, {in_space} %at{name}, align 8",
            ]
        steps += [
            f"%to = {element}, {out_space} $out, i64 {index}, i32 $row",
            f"store {operation.result} %r, {out_space} %to, align 8",
        ]
        lines += [f"br label %block{index}", f"block{index}:"]
        lines += [step.replace("%", f"%op{index}.").replace("$", "%") for step in steps]
    return "\n".join(lines)


def device_module(operations):
    kernels = []
    for name, query, space in (("varying", "workitem", 1), ("uniform", "workgroup", 4)):
        source, result = f"ptr addrspace({space})", "ptr addrspace(1)"
        body = row_of_operations(operations, source, result)
        kernels.append(f"""define amdgpu_kernel void @{name}({result} %out, {source} %in) {{
            %row = call i32 @llvm.amdgcn.{query}.id.x()
            {body}
            ret void
        }}""")
    return "\n".join(kernels)


def host_results(operations, inputs, folder):
    size = len(operations) * ROWS * 8
    escaped = "".join(f"\\{byte:02X}" for byte in inputs)
    module = folder / "host.ll"
    module.write_text(f"""
        @in = global [{len(inputs)} x i8] c"{escaped}", align 8
        @out = global [{size} x i8] zeroinitializer, align 8
        declare i64 @write(i32, ptr, i64)
        define void @compute(ptr %out, ptr %in, i32 %row) {{
            {row_of_operations(operations, "ptr", "ptr")}
            ret void
        }}
        ; Not every host's run-time library has this.
        define bfloat @__truncsfbf2(float %value) {{
            %bits = bitcast float %value to i32
            %high = lshr i32 %bits, 16
            %odd = and i32 %high, 1
            %half = add i32 %odd, 32767
            %sum = add i32 %bits, %half
            %rounded = lshr i32 %sum, 16
            %narrow = trunc i32 %rounded to i16
            %result = bitcast i16 %narrow to bfloat
            ret bfloat %result
        }}
        define i32 @main() {{
            br label %loop
        loop:
            %row = phi i32 [0, %0], [%next, %loop]
            call void @compute(ptr @out, ptr @in, i32 %row)
            %next = add i32 %row, 1
            %more = icmp ult i32 %next, {ROWS}
            br i1 %more, label %loop, label %done
        done:
            call i64 @write(i32 1, ptr @out, i64 {size})
            ret i32 0
        }}""")
    output = subprocess.run(["lli-22", module], stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(output, "u8").reshape(-1, ROWS)


def wrong_rows(operation, actual, expected):
    dtype = np.dtype(STORAGE[element_of(operation.result)])
    bits = f"u{dtype.itemsize}"
    agree = actual.view(bits) == expected.view(bits)
    if dtype.kind == "f":
        got, wanted = actual.view(dtype), expected.view(dtype)
        agree |= np.isnan(got) & np.isnan(wanted)
        if operation.tolerance is not None:
            margin = np.finfo(dtype).tiny if operation.tolerance else 0
            agree |= np.isclose(got, wanted, rtol=operation.tolerance, atol=margin)
    return np.flatnonzero(~agree.reshape(ROWS, -1).all(axis=1))


def count_failures(code, kernel, operations, inputs, expected):
    shape = [ROWS, 1, 1], [1, 1, 1]
    groups, group_size = shape if kernel == "uniform" else reversed(shape)
    arguments = [
        {"buffer": "u64", "count": expected.size, "fill": "zero"},
        {"buffer": "u8", "count": len(inputs), "file": "inputs.bin"},
    ]
    launch = {"kernel": kernel, "groups": groups, "group_size": group_size, "args": arguments}
    run = simulate(code, launch)
    if run.returncode != 0:
        print(code.stem, kernel, run.stderr)
        return 1
    actual = np.fromfile(code.with_name("arg0.bin"), "u8").reshape(-1, ROWS)
    pools = np.frombuffer(inputs, "u8").reshape(-1, 3, ROWS)
    failures = 0
    for operation, got, wanted in zip(operations, actual, expected, strict=True):
        for row in wrong_rows(operation, got, wanted)[:1]:
            sources = " ".join(f"{bits:x}" for bits in pools[POOLS.index(operation.source), :, row])
            print(
                f"{code.stem} {kernel}: {operation}: {sources}: {got[row]:x}, not {wanted[row]:x}"
            )
            failures += 1
    return failures


def main():
    folder = work_folder(sys.argv[1])
    operations = all_operations()
    random = np.random.default_rng(1)
    inputs = b"".join(make_pool(type_, random) for type_ in POOLS)
    (folder / "inputs.bin").write_bytes(inputs)
    expected = host_results(operations, inputs, folder)
    source = folder / "device.ll"
    source.write_text(device_module(operations))
    failures = 0
    for target in sys.argv[2:]:
        code = compile_with_llc(source, target)
        for kernel in ("varying", "uniform"):
            failures += count_failures(code, kernel, operations, inputs, expected)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()

"""Runs small pieces of IR on the simulator and on the host, and compares the results.

A case computes %r from %a, %b, %c. Each lane gives it other operands: first pairs of edge values,
then random ones. An operand of type MEMORY is a pointer to bytes of the lane's own, and one of type
SHARED to bytes that all lanes share; both are compared afterwards. The host's results come from
lli, unless the case brings a NumPy reference.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

CHIPS = ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1100", "gfx1201"]
GROUP_SIZE = 64
CASES_PER_KERNEL = 40
MEMORY = "memory"
SHARED = "shared"
MEMORY_BYTES = 1024
FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
FLUSH = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


@dataclass
class Case:
    result: str
    operands: list[str]
    body: str  # Instructions, parted by semicolons.
    ulps: float = 0
    absolute: float = 0
    reference: Callable | None = None  # From arrays of operands to an array of results.
    domain: Callable | None = None  # From arrays of operands to the lanes that count.


def element_of(type_):
    vector = re.fullmatch(r"<(\d+) x (\w+)>", type_)
    return (vector[2], int(vector[1])) if vector else (type_, 1)


def bits_of(element):
    return {"half": 16, "bfloat": 16, "float": 32, "double": 64}.get(element) or int(element[1:])


def slot_bytes(type_):
    if type_ in (MEMORY, SHARED):
        return MEMORY_BYTES
    element, count = element_of(type_)
    return 1 << max((bits_of(element) * count - 1).bit_length() - 3, 0)


def container(type_):
    return f"i{8 * slot_bytes(type_)}" if type_[0] == "i" else type_


def edge_and_random_values(edges, random, position):
    """The first lanes go through all pairs of edge values."""
    count = len(edges)
    for lane in range(min(count * count, len(random))):
        random[lane] = edges[[lane, lane // count, lane + lane // count][position % 3] % count]
    return random


def integer_bytes(rng, width, count, position):
    size = slot_bytes(f"i{width}")
    sign, middle = 1 << width - 1, 1 << width // 2
    edges = [0, 1, 2, 3, -1, -2, sign, sign - 1, sign + 1, middle, middle - 1]
    pool = rng.bytes(size * count)
    shifts = (rng.integers(8 * size, size=count) * (rng.random(count) < 0.7)).tolist()
    random = [
        int.from_bytes(pool[i * size : (i + 1) * size], "little", signed=True) >> shift
        for i, shift in enumerate(shifts)
    ]
    values = edge_and_random_values(edges, random, position)
    return b"".join((value % (1 << 8 * size)).to_bytes(size, "little") for value in values)


def float_bytes(rng, element, count, position):
    if element == "bfloat":
        floats = np.frombuffer(float_bytes(rng, "float", count, position), np.uint32)
        return (floats >> 16).astype(np.uint16).tobytes()
    kind = FLOATS[element]
    limits = np.finfo(kind)
    edges = [0.0, -0.0, 1, -1, 0.5, -2.5, np.inf, -np.inf, np.nan, limits.max]
    edges += [limits.smallest_subnormal]
    random = np.frombuffer(rng.bytes(count * limits.bits // 8), kind).copy()
    random[np.isnan(random)] = 3
    moderate = rng.standard_normal(count) * 2.0 ** rng.integers(-4, 8, count)
    random[::2] = moderate[::2]
    random[::8] = (moderate * 2.0 ** rng.integers(0, 70, count))[::8]
    return edge_and_random_values(edges, random, position).tobytes()


def operand_bytes(rng, type_, lanes, position):
    if type_ in (MEMORY, SHARED):
        return rng.bytes(MEMORY_BYTES * (lanes if type_ == MEMORY else 1))
    element, count = element_of(type_)
    make = integer_bytes if element[0] == "i" else float_bytes
    kind = bits_of(element) if element[0] == "i" else element
    packed = np.frombuffer(make(rng, kind, lanes * count, position), np.uint8).reshape(lanes, -1)
    return np.pad(packed, [(0, 0), (0, slot_bytes(type_) - packed.shape[1])]).tobytes()


def case_text(case, offsets):
    def address(name, type_, offset):
        stride = 0 if type_ == SHARED else slot_bytes(type_)
        return [
            f"%{name}.start = getelementptr i8, ptr addrspace(1) @DATA, i32 {offset}",
            f"%{name} = getelementptr [{stride} x i8], ptr addrspace(1) %{name}.start, i32 @LANE",
        ]

    lines = []
    for name, type_, offset in zip("abc", case.operands, offsets, strict=False):
        if type_ in (MEMORY, SHARED):
            lines += address(name, type_, offset)
            continue
        whole = container(type_)
        lines += address(f"{name}.at", type_, offset)
        lines.append(f"%{name}.whole = load {whole}, ptr addrspace(1) %{name}.at")
        cast = "bitcast" if whole == type_ else "trunc"
        lines.append(f"%{name} = {cast} {whole} %{name}.whole to {type_}")
    lines += case.body.split(";")
    whole = container(case.result)
    cast = "bitcast" if whole == case.result else "zext"
    lines.append(f"%r.whole = {cast} {case.result} %r to {whole}")
    lines += address("r.at", case.result, offsets[-1])
    lines.append(f"store {whole} %r.whole, ptr addrspace(1) %r.at")
    return "\n".join(line.strip() for line in lines) + "\n"


def joined_text(placed):
    texts = [
        re.sub(r"(?m)(%|^(?=\w+:))(?=[a-z])", rf"\1c{number}.", case_text(case, offsets))
        for number, (case, offsets) in enumerate(placed)
    ]
    return "".join(texts).replace("@DATA", "%data").replace("@LANE", "%lane")


METADATA = "!0 = !{}\n!1 = !{float 1.0}\n!2 = !{float 2.5}\n"


def device_module(placed, attributes):
    text = f"@lds = addrspace(3) global [{GROUP_SIZE} x [256 x i8]] poison, align 16\n"
    for first in range(0, len(placed), CASES_PER_KERNEL):
        text += f"""define amdgpu_kernel void @k{first}(ptr addrspace(1) %data) {attributes} {{
%stack = alloca [256 x i8], align 16, addrspace(5)
%item = call i32 @llvm.amdgcn.workitem.id.x()
%group = call i32 @llvm.amdgcn.workgroup.id.x()
%first = mul i32 %group, {GROUP_SIZE}
%lane = add i32 %first, %item
%local = getelementptr [256 x i8], ptr addrspace(3) @lds, i32 %item
{joined_text(placed[first : first + CASES_PER_KERNEL])}ret void
}}
"""
    return text.replace("@STACK", "%stack").replace("@LOCAL", "%local") + METADATA


def host_module(placed, size, lanes):
    body = re.sub(r' addrspace\(\d\)|syncscope\("\w+"\)| afn| arcp', "", joined_text(placed))
    body = re.sub("@STACK|@LOCAL", "@spare", body).replace("addrspacecast", "bitcast")
    return f"""@spare = global [256 x i8] zeroinitializer, align 16
declare ptr @aligned_alloc(i64, i64)
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
define void @one(ptr %data, i32 %lane) noinline {{
{body}ret void
}}
define i32 @main() {{
entry:
  %data = call ptr @aligned_alloc(i64 1024, i64 {size})
  call i64 @read(i32 0, ptr %data, i64 {size})
  br label %loop
loop:
  %lane = phi i32 [0, %entry], [%next, %loop]
  call void @one(ptr %data, i32 %lane)
  %next = add i32 %lane, 1
  %more = icmp ult i32 %next, {lanes}
  br i1 %more, label %loop, label %done
done:
  call i64 @write(i32 1, ptr %data, i64 {size})
  ret i32 0
}}
{METADATA}"""


def view(data, type_, offset, lanes):
    """A row for each lane: of floats, of unsigned integers, or else of bytes."""
    size = slot_bytes(type_)
    rows = np.frombuffer(data, np.uint8, size * (1 if type_ == SHARED else lanes), offset)
    rows = rows.reshape(-1, size)
    if type_ in (MEMORY, SHARED):
        return rows
    element, count = element_of(type_)
    if element == "bfloat":
        return (rows.view(np.uint16).astype(np.uint32) << 16).view(np.float32)[:, :count]
    element_bytes = slot_bytes(element)
    kind = FLOATS.get(element, f"u{min(element_bytes, 8)}")
    return rows[:, : element_bytes * count].view(kind)


def wrong_elements(case, found, wanted):
    if found.dtype.kind != "f":
        return found != wanted
    rounded = wanted.astype(found.dtype)
    same = (found == rounded) & (np.signbit(found) == np.signbit(rounded))
    same |= np.isnan(found) & np.isnan(wanted)
    if case.ulps or case.absolute:
        largest = np.nextafter(np.finfo(found.dtype).max, found.dtype.type(0))
        unit = np.spacing(np.minimum(np.abs(rounded), largest)).astype(np.float64)
        error = np.abs(found.astype(np.float64) - wanted.astype(np.float64))
        same |= error <= np.maximum(case.ulps * unit, case.absolute)
    return ~same


def check_case(case, offsets, before, host, device, lanes):
    """A description of the first difference, or None."""
    operands = [view(before, *pair, lanes) for pair in zip(case.operands, offsets, strict=False)]
    for type_, offset in zip(case.operands, offsets, strict=False):
        differs = view(device, type_, offset, lanes) != view(host, type_, offset, lanes)
        if type_ in (MEMORY, SHARED) and differs.any():
            return f"memory differs at (lane, byte) {np.argwhere(differs)[0]}"
    found = view(device, case.result, offsets[-1], lanes)
    wanted = view(host, case.result, offsets[-1], lanes)
    if case.reference:
        wanted = case.reference(*operands)
    wrong = wrong_elements(case, found, wanted)
    if case.domain:
        counted = case.domain(*operands)
        assert counted.sum() >= lanes / 16, f"too few lanes count in: {case.body}"
        wrong &= counted
    if not wrong.any():
        return None
    lane = np.argwhere(wrong)[0][0]
    shown = [operand[lane][:8] for operand in operands if len(operand) > lane]
    return f"{wrong.sum()} wrong; from {shown} came {found[lane]}, not {wanted[lane]}"


def place(cases, options):
    rng = np.random.default_rng(options.seed)
    data, placed = bytearray(), []
    for case in cases:
        offsets = []
        for position, type_ in enumerate(case.operands):
            offsets.append(len(data))
            data += operand_bytes(rng, type_, options.lanes, position)
            data += bytes(-len(data) % MEMORY_BYTES)
        placed.append((case, [*offsets, len(data)]))
        data += bytes(slot_bytes(case.result) * options.lanes)
        data += bytes(-len(data) % MEMORY_BYTES)
    return bytes(data), placed


def run_on_host(folder, placed, data, lanes):
    on_host = [pair for pair in placed if not pair[0].reference]
    (folder / "host.ll").write_text(host_module(on_host, len(data), lanes))
    with (folder / "data.bin").open("rb") as source:
        command = ["lli-22", "-O0", folder / "host.ll"]
        return subprocess.run(command, stdin=source, stdout=subprocess.PIPE, check=True).stdout


def run_on_simulator(folder, kernel, size, lanes):
    launch = {
        "kernel": kernel,
        "groups": [lanes // GROUP_SIZE, 1, 1],
        "group_size": [GROUP_SIZE, 1, 1],
        "args": [{"buffer": "u8", "count": size, "file": "data.bin"}],
    }
    (folder / "launch.json").write_text(json.dumps(launch))
    command = ["wavelc-run", folder / "code.hsaco", folder / "launch.json", "--dump", folder]
    subprocess.run([*command, "--strict"], check=True)
    return (folder / "arg0.bin").read_bytes()


def run(cases, attributes="", chips=CHIPS, flags=()):
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chips", nargs="+", default=chips)
    parser.add_argument("--lanes", type=int, default=192)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--level", default="2")
    parser.add_argument("--only", default="", help="the cases whose text matches this pattern")
    options = parser.parse_args()
    folder, lanes = options.folder, options.lanes
    folder.mkdir(parents=True, exist_ok=True)
    np.seterr(all="ignore")

    data, placed = place([case for case in cases if re.search(options.only, case.body)], options)
    (folder / "data.bin").write_bytes(data)
    (folder / "device.ll").write_text(device_module(placed, attributes))
    host = run_on_host(folder, placed, data, lanes)
    failures = 0
    for chip in options.chips:
        target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", f"-O{options.level}", *flags]
        output = ["-filetype=hsaco", "-o", folder / "code.hsaco"]
        subprocess.run(
            ["wavelc", *target, "-verify-machineinstrs", folder / "device.ll", *output], check=True
        )
        for first in range(0, len(placed), CASES_PER_KERNEL):
            device = run_on_simulator(folder, f"k{first}", len(data), lanes)
            for case, offsets in placed[first : first + CASES_PER_KERNEL]:
                if difference := check_case(case, offsets, data, host, device, lanes):
                    print(f"{chip}: {case.body}\n    {difference}")
                    failures += 1
    if failures:
        sys.exit(f"{failures} failures")

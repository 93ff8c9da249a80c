"""Runs images.cl and images.ll against the host: images.py FOLDER DEVICE_LIBS CHIP..."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
LIBRARIES = ("opencl", "ocml", "ockl", "oclc_abi_version_600")
rng = np.random.default_rng(0)
file_numbers = itertools.count()


def saved(array):
    name = f"{next(file_numbers)}.bin"
    array.tofile(name)
    return name


def buffer(contents=None, expect=None, **more):
    model = expect if contents is None else contents
    argument = {"buffer": f"{model.dtype.kind}{8 * model.itemsize}", "count": model.size} | more
    argument |= {"fill": "zero"} if contents is None else {"file": saved(contents)}
    return argument if expect is None else argument | {"expect": saved(expect)}


def image(type_, contents=None, expect=None, channels="rgba", normalized=False):
    size = (expect if contents is None else contents).shape[-2::-1]
    form = {"type": type_, "size": size, "channels": channels, "normalized": normalized}
    return buffer(contents, expect, image=form)


def texel_at(texels, indices, addressing):
    place = []
    for index, size in zip(indices, texels.shape[-2::-1], strict=True):
        if addressing == "mirrored_repeat":
            index = min(index % (2 * size), 2 * size - 1 - index % (2 * size))
        elif addressing == "clamp" and not 0 <= index < size:
            return np.zeros(4)
        place.append(index % size if addressing == "repeat" else np.clip(index, 0, size - 1))
    return texels[tuple(reversed(place))]


def sample(texels, is_array, point, normalized, addressing, filter):
    """As OpenCL's specification has it."""
    axes = texels.ndim - 1 - is_array
    if is_array:
        texels = texels[np.clip(int(np.rint(point[axes])), 0, len(texels) - 1)]
    point = point[:axes] * (texels.shape[-2::-1] if normalized else 1)
    if filter == "nearest":
        return texel_at(texels, np.floor(point).astype(int), addressing)
    low, fraction = np.divmod(point - 0.5, 1)
    return sum(
        np.prod(np.where(corner, fraction, 1 - fraction))
        * texel_at(texels, low.astype(int) + corner, addressing)
        for corner in itertools.product((0, 1), repeat=axes)
    )


def sampling_launches():
    cases = [
        ("1d", (5,), (True, "repeat", "linear")),
        ("2d", (3, 7), (False, "clamp", "linear")),
        ("2d", (6, 5), (True, "repeat", "nearest")),
        ("3d", (2, 3, 5), (True, "mirrored_repeat", "linear")),
        ("1d_array", (3, 6), (False, "clamp", "nearest")),
        ("2d_array", (3, 4, 5), (True, "clamp_to_edge", "linear")),
    ]
    for type_, shape, given in cases:
        texels = rng.random((*shape, 4), np.float32)
        # Multiples of 1/64 lose nothing in the hardware's fixed point.
        points = np.float32(rng.integers(-64, 192, (64, 4)) * 2 + 1) / 64
        samplers = [given, (False, "clamp_to_edge", "linear"), (True, "mirrored_repeat", "nearest")]
        wanted = [[sample(texels, "array" in type_, at, *s) for s in samplers] for at in points]
        sampler = dict(zip(("normalized", "addressing", "filter"), given, strict=True))
        result = buffer(expect=np.float32(wanted), tolerance=1e-6)
        yield (
            f"sample_{type_}",
            [image(type_, texels), {"sampler": sampler}, buffer(points), result],
        )


def conversion_launches():
    def convert(source, target):
        return "convert", [source, target]

    octets = rng.integers(0, 256, (8, 8, 4), np.uint8)
    as_rgba = np.float32(octets[..., [2, 1, 0, 3]] / 255).reshape(64, 4)
    yield convert(image("2d", octets, None, "bgra", True), image("1d_buffer", None, as_rgba))

    numbers = np.float32(rng.uniform(-1.5, 1.5, (8, 8, 4)))
    as_argb = np.int16(np.rint(np.clip(np.float64(numbers), -1, 1) * 32767))[..., [3, 0, 1, 2]]
    target = image("1d_buffer", None, as_argb.reshape(64, 4), "argb", True)
    yield convert(image("2d", numbers), target)

    filled = np.float16(np.dstack([numbers[..., :2], np.zeros((8, 8)), np.ones((8, 8))]))
    source = image("2d", np.float16(numbers[..., :2]), None, "rg")
    yield convert(source, image("1d_buffer", None, filled.reshape(64, 4)))

    integers = rng.integers(-300, 300, (64, 1), np.int16)
    saturated = np.int8(np.clip(integers, -128, 127)).reshape(8, 2, 4, 1)
    source = image("1d_buffer", integers, None, "r")
    yield "convert_integers", [source, image("2d_array", None, saturated, "r")]

    volume = image("3d", np.zeros((2, 3, 5, 4), np.uint8), None, "bgra", True)
    rows = image("1d_array", np.zeros((6, 7, 4), np.float32))
    yield "describe", [volume, rows, buffer(expect=np.int32([5, 3, 2, 0, 1, 1, 7, 6]))]


def instruction_launches(generation):
    one, other = rng.random((2, 8, 8, 4), np.float32)
    y, x = np.indices((8, 8))
    zero = np.zeros((8, 8))

    def near(right, down):
        return one[np.clip(y + down, 0, 7), np.clip(x + right, 0, 7)]

    rows = [
        np.dstack([one[..., 3], one[..., 0], zero, zero]),
        np.dstack([near(*step)[..., 1] for step in ((-1, 0), (0, 0), (0, -1), (-1, -1))]),
        near(2, -1),
        np.where(x[..., None] % 2, other, one),
        np.dstack([one[..., 1:3], zero, zero]),
        np.dstack([zero + 8, zero + 8, zero + 1, zero + 1]),
        np.where(x[..., None] % 2, one, other),
    ]
    sampler = {"sampler": {"addressing": "clamp_to_edge"}}
    yield "read", [image("2d", one), image("2d", other), sampler, buffer(expect=np.float32(rows))]

    counters = rng.integers(0, 3, (8, 8), np.uint32)
    added = np.uint32(counters + x)
    swapped = np.uint32(np.where(added == y, 1000, added))[..., None]
    yield "update", [image("2d", counters[..., None], swapped, "r"), buffer(expect=added)]

    octets = rng.integers(0, 256, (64, 4), np.uint8)
    as_told = np.hstack([octets.view(np.int16), np.tile([0, 1], (64, 1))])
    rows = np.float32([as_told, octets / 255 * [1, 1, 1, 0]])
    yield "typed", [image("1d_buffer", octets, normalized=True), buffer(expect=rows)]

    if generation >= 9:
        turned = np.float32(np.float16(one)).transpose(1, 0, 2)[..., [3, 2]]
        yield "halves", [image("2d", one), image("2d", None, turned, "rg")]


def run(*command):
    subprocess.run(command, check=True)


def run_launches(code, launches):
    for kernel, arguments in launches:
        launch = {
            "kernel": kernel,
            "groups": [1, 1, 1],
            "group_size": [64, 1, 1],
            "args": arguments,
        }
        Path("launch.json").write_text(json.dumps(launch))
        print(code, kernel, flush=True)
        run("wavelc-run", code, "launch.json", *(["--strict"] * code.startswith("own")))


def instructions_for(generation):
    text = (HERE / "images.ll").read_text()
    text = text.replace("i32 FORMAT", f"i32 {26 if generation >= 10 else 5 | 3 << 4}")
    Path("instructions.ll").write_text(text if generation >= 9 else text.split("; From gfx9")[0])
    return "instructions.ll"


folder, libraries, *chips = sys.argv[1:]
Path(folder).mkdir(parents=True, exist_ok=True)
os.chdir(folder)
clang = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-O2", "-cl-std=CL1.2", HERE / "images.cl"]
run(*clang, "-nogpulib", "-c", "-emit-llvm", "-o", "opencl.bc")
links = [f"--link={libraries}/{name}.bc" for name in LIBRARIES]
opencl_launches = [*sampling_launches(), *conversion_launches()]
for chip in chips:
    generation = int(chip[3:-2])
    wavelc = ["wavelc", f"-mcpu={chip}", "-verify-machineinstrs", "-filetype=hsaco"]
    version = f"--link={libraries}/oclc_isa_version_{chip[3:]}.bc"
    run(*wavelc, "opencl.bc", *links, version, "-o", f"own-{chip}.hsaco")
    run_launches(f"own-{chip}.hsaco", opencl_launches)
    run(*wavelc, instructions_for(generation), "-o", f"own-{chip}.hsaco")
    run_launches(f"own-{chip}.hsaco", instruction_launches(generation))

run(*clang, "-mcpu=gfx900", f"--rocm-device-lib-path={libraries}", "-o", "llc.hsaco")
run_launches("llc.hsaco", opencl_launches)
run("llc-22", "-mcpu=gfx900", "-filetype=obj", instructions_for(9), "-o", "llc.o")
run("ld.lld-22", "-shared", "llc.o", "-o", "llc.hsaco")
run_launches("llc.hsaco", instruction_launches(9))

"""Turns a piglit test into a launch file for wavelc-run."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from suite import Test

Json = dict[str, Any]

AXES = 3
# What clang allows a kernel that says nothing about it.
MAX_GROUP_SIZE = 256
ELEMENT_TYPES = {
    **{"char": "i8", "short": "i16", "int": "i32", "long": "i64"},
    **{"uchar": "u8", "ushort": "u16", "uint": "u32", "ulong": "u64"},
    **{"half": "f16", "float": "f32", "double": "f64"},
}
ARGUMENT = re.compile(
    r"(?P<kind>buffer|image|)\s*(?P<type>[a-z]+)(?P<lanes>\d*)(?:\[(?P<length>\d+)\])?\s+"
    r"(?P<values>.*?)(?:\s+(?P<properties>image_.*?))?"
    r"(?:\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?"
)


class InvalidTest(Exception):
    """piglit would not run it either."""


def read_integer(word: str) -> int:
    return int(word, 8 if re.fullmatch(r"[+-]?0[0-7]+", word) else 0)


def read_float(word: str) -> float:
    return float.fromhex(word) if "x" in word.lower() else float(word)


@dataclass
class Data:
    """The text of an arg_in or arg_out line, in its parts."""

    kind: str
    type: str
    lanes: int
    length: int
    words: list[str]
    properties: dict[str, str]
    tolerance: Json

    @property
    def element_size(self) -> int:
        return int(self.type[1:]) // 8

    @property
    def stride(self) -> int:
        """A vector of three takes the room of four."""
        return 4 if self.lanes == 3 else self.lanes

    @property
    def count(self) -> int:
        return self.length * self.stride

    def laid_out(self, numbers: NDArray[Any]) -> NDArray[Any]:
        vectors = np.resize(numbers, (self.length, self.lanes))
        return np.pad(vectors, ((0, 0), (0, self.stride - self.lanes))).ravel()

    def elements(self) -> NDArray[Any]:
        words = self.words[1:] if self.words[0].lower() == "repeat" else self.words
        if words is self.words and len(words) != self.length * self.lanes:
            raise InvalidTest(f"{len(words)} values for {self.length * self.lanes} elements")
        if self.type.startswith("f"):
            numbers = np.array([read_float(word) for word in words])
        else:
            numbers = np.array([read_integer(word) % 2**64 for word in words], np.uint64)
        with np.errstate(over="ignore"):
            return self.laid_out(numbers.astype(f"<{self.type[0]}{self.element_size}"))

    def mask(self) -> NDArray[Any]:
        return self.laid_out(np.array([-1], f"<i{self.element_size}"))


def read_properties(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def read_data(text: str) -> Data:
    parts = ARGUMENT.fullmatch(text)
    if not parts:
        raise InvalidTest(f"cannot read the argument '{text[:60]}'")
    properties = read_properties(parts["properties"] or "")
    texels = int(properties.get("image_width", 1)) * int(properties.get("image_height", 1))
    return Data(
        parts["kind"],
        ELEMENT_TYPES[parts["type"]],
        int(parts["lanes"] or 1),
        int(parts["length"] or texels),
        parts["values"].split(),
        properties,
        {"ulp" if parts["ulp"] else "absolute": float(parts["tolerance"] or 0)},
    )


def value_argument(data: Data) -> Json:
    """As integers of the same width, since JSON has no NaN and no infinity."""
    bits = data.elements().view(f"<i{data.element_size}")
    return {"value": bits.tolist(), "type": f"i{data.type[1:]}"}


def write_elements(path: Path, elements: NDArray[Any]) -> str:
    path.write_bytes(elements.tobytes())
    return path.name


def describe_image(properties: dict[str, str]) -> Json:
    return {
        "type": properties["image_type"],
        "size": [int(properties["image_width"]), int(properties["image_height"])],
        "channels": properties["image_channel_order"].lower(),
        "normalized": "NORM" in properties["image_channel_data_type"],
    }


def describe_sampler(properties: dict[str, str]) -> Json:
    return {
        "normalized": properties["normalized_coords"] != "0",
        "addressing": properties["addressing_mode"].lower(),
        "filter": properties["filter_mode"].lower(),
    }


def buffer_argument(stem: Path, before: Data | None, after: Data | None) -> Json:
    shape = after or before
    assert shape
    argument: Json = {"buffer": shape.type, "count": shape.count}
    if shape.kind == "image":
        argument["image"] = describe_image(shape.properties)
    if before and before.words[0].lower() != "random":
        argument["file"] = write_elements(stem.with_suffix(".bin"), before.elements())
    else:
        argument["fill"] = "random"
    if after:
        argument["expect"] = write_elements(stem.with_suffix(".expected"), after.elements())
        if after.stride != after.lanes:
            argument["mask"] = write_elements(stem.with_suffix(".mask"), after.mask())
        if after.type.startswith("f"):
            argument["tolerance"] = after.tolerance
    return argument


def make_argument(stem: Path, input_text: str | None, output_text: str | None) -> Json:
    if input_text and input_text.startswith("sampler"):
        return {"sampler": describe_sampler(read_properties(input_text.removeprefix("sampler")))}
    before = read_data(input_text) if input_text else None
    after = read_data(output_text) if output_text else None
    if before and before.words[0].upper() == "NULL":  # Room in local memory.
        return {"value": before.count * before.element_size, "type": "u32"}
    if before and not before.kind:
        return value_argument(before)
    return buffer_argument(stem, before, after)


def by_index(lines: list[str]) -> dict[int, str]:
    return {int(index): rest for index, rest in (line.split(maxsplit=1) for line in lines)}


def choose_group_size(global_size: list[int]) -> list[int]:
    """The largest that divides the grid, as a runtime would choose."""
    sizes, room = [], MAX_GROUP_SIZE
    for extent in global_size:
        sizes.append(max(size for size in range(1, room + 1) if extent % size == 0))
        room //= sizes[-1]
    return sizes


def make_grid(settings: dict[str, str]) -> Json:
    dimensions = int(settings.get("dimensions", 1))

    def extents(key: str, default: int) -> list[int]:
        given = [int(word) for word in settings.get(key, "").split()[:dimensions]]
        return given + [default] * (AXES - len(given))

    global_size = extents("global_size", 1)
    size = extents("local_size", 1) if "local_size" in settings else choose_group_size(global_size)
    if np.prod(size) > MAX_GROUP_SIZE or np.remainder(global_size, size).any():
        raise InvalidTest(f"no launch has groups of {size} in a grid of {global_size}")
    return {
        "groups": np.floor_divide(global_size, size).tolist(),
        "group_size": size,
        "global_offset": extents("global_offset", 0),
        "dimensions": dimensions,
    }


def write_launch(test: Test, path: Path) -> None:
    inputs, outputs = by_index(test.inputs), by_index(test.outputs)
    arguments = [
        make_argument(path.with_name(f"{path.stem}-{index}"), inputs.get(index), outputs.get(index))
        for index in sorted(inputs | outputs)
    ]
    grid = make_grid(test.settings)
    path.write_text(json.dumps({"kernel": test.settings["kernel_name"], **grid, "args": arguments}))

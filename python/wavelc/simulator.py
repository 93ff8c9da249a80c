"""Runs a kernel on wavelc-run, the strict simulator, with NumPy arrays as its buffers."""

import itertools
import json
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Argument = NDArray[Any] | np.generic | None
Shape = int | Sequence[int]

_PROGRAM = Path(__file__).with_name("wavelc-run")
_AXES = 3


class SimulationError(Exception):
    """The launch was refused, or the kernel broke a rule of the machine."""


class SimulationWarning(UserWarning):
    """The kernel did something that `strict` refuses."""


@dataclass(frozen=True, kw_only=True)
class Result:
    output: str
    """What the kernel printed."""


def _axes(shape: Shape) -> list[int]:
    sizes = [int(size) for size in np.atleast_1d(shape)]
    return sizes + [1] * (_AXES - len(sizes))


def _describe(argument: Argument, file: Path) -> dict[str, Any]:
    if argument is None:
        return {"null": True}
    if isinstance(argument, np.ndarray):
        argument.tofile(file)
        return {"buffer": "u8", "count": argument.nbytes, "file": file.name}
    if isinstance(argument, np.generic):
        return {"struct": [{"value": byte, "type": "u8"} for byte in argument.tobytes()]}
    raise TypeError(
        f"an argument is an array, a NumPy scalar such as numpy.int32(1), or None: not {argument!r}"
    )


def _copy_back(args: Sequence[Argument], files: list[Path]) -> None:
    arrays = {index: each for index, each in enumerate(args) if isinstance(each, np.ndarray)}
    changed = {
        index: contents
        for index, array in arrays.items()
        if array.flags.writeable and (contents := files[index].read_bytes()) != array.tobytes()
    }
    # Each argument had a copy of its own, so the kernel did not see its writes through the other.
    for index, other in itertools.product(changed, arrays):
        if other != index and np.shares_memory(arrays[index], arrays[other]):
            raise ValueError(f"argument {index} was written, but shares memory with {other}")
    for index, contents in changed.items():
        array = arrays[index]
        array[...] = np.frombuffer(contents, array.dtype).reshape(array.shape)


def run(
    code: bytes,
    kernel: str,
    args: Sequence[Argument],
    *,
    groups: Shape,
    group_size: Shape,
    dynamic_lds: int = 0,
    strict: bool = False,
    max_steps: int | None = None,
) -> Result:
    """Run a kernel of a code object.

    An array is passed as a pointer to a copy in C order, and gets the buffer's final contents
    unless it is read-only. A NumPy scalar is passed by value, as is a record (make its type with
    `align=True` for C's layout). None is a null pointer.

    Raises ValueError if the kernel changes an array that shares memory with another argument.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"arg{index}.bin" for index in range(len(args))]
        launch = {
            "kernel": kernel,
            "groups": _axes(groups),
            "group_size": _axes(group_size),
            "dynamic_lds": dynamic_lds,
            "args": [_describe(*pair) for pair in zip(args, files, strict=True)],
        }
        (folder / "code.hsaco").write_bytes(code)
        (folder / "launch.json").write_text(json.dumps(launch))
        command = [str(_PROGRAM), "code.hsaco", "launch.json", "--dump", "."]
        if strict:
            command.append("--strict")
        if max_steps is not None:
            command.append(f"--max-steps={max_steps}")
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SimulationError(done.stderr.strip())
        if done.stderr:
            warnings.warn(done.stderr.strip(), SimulationWarning, stacklevel=2)
        _copy_back(args, files)
        return Result(output=done.stdout)

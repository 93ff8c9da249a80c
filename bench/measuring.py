"""What the benchmarks share: how to call a compiler on a file of a suite, and what that costs."""

import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

PEER = "llc-22"


class Failed(Exception):
    pass


@dataclass
class Usage:
    seconds: float
    """Of processor time."""
    output: bytes


def command_for(compiler: str, source: Path) -> list[str]:
    """The source is SUITE/CPU/NAME.ll, or its twin. The caller adds `-o`."""
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={source.parent.name}"]
    # Triton asks for fusion outside its IR.
    fusion = ["-fp-contract=fast"] if "triton" in source.parents[1].name else []
    return [compiler, "-O2", *target, *fusion, "-filetype=obj", str(source)]


def source_for_peer(source: Path) -> Path:
    """llc does not clean up raw IR, so it gets NAME.opt where there is one."""
    twin = source.with_suffix(".opt")
    return twin if twin.exists() else source


def run(command: list[str]) -> Usage:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        first_line = done.stderr.decode(errors="replace").partition("\n")[0]
        raise Failed(f"exit {done.returncode}: {first_line[:160]}")
    return Usage(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout)


def peak_megabytes(command: list[str]) -> float:
    # A child of Python would count Python's memory as its own; one of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as peak:
        run(["time", "-f", "%M", "-o", peak.name, *command])
        return int(peak.read()) / 1024

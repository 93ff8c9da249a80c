#!/usr/bin/env python3
"""Measure how compile time and peak memory grow when the input grows tenfold.

Time is the processor time of the whole process, and memory its largest resident set. A round sets
the quickest of three runs of the large input against the mean of ten of the small one, which take
as long and so meet the machine's slow spells alike. The figure is the median of the rounds. The
runs must also give the same bytes.

The exit status is 1 if a shape fails to compile or grows by more than the limit. On a busy machine,
--count gives steadier figures: it takes billions of instructions, counted by Valgrind, in place of
seconds.
"""

import argparse
import re
import sys
import tempfile
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean, median

from measuring import Failed, Usage, peak_megabytes, run
from shapes import SHAPES, module

GROWTH = 10
LIMIT = 14
# On a virtual machine, a run may have to wait for the host to give back memory that lay idle.
LARGE_RUNS = 3


@dataclass
class Growth:
    seconds: float
    time_ratio: float
    megabytes: float
    memory_ratio: float


def billions_of_instructions(command: list[str]) -> float:
    with tempfile.NamedTemporaryFile("r") as counts:
        counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
        run([*counter, f"--cachegrind-out-file={counts.name}", *command])
        return int(counts.read().rpartition("summary:")[2]) / 1e9


def repeat(command: list[str], times: int) -> list[Usage]:
    return [run(command) for _ in range(times)]


def time_growth(small: list[str], large: list[str], rounds: int) -> tuple[float, float]:
    """The seconds for the large input, and their ratio to those for the small one."""
    pairs = [(repeat(large, LARGE_RUNS), repeat(small, GROWTH)) for _ in range(rounds)]
    for runs in zip(*pairs, strict=True):
        if len({each.output for each in chain(*runs)}) > 1:
            raise Failed("the output differs from run to run")
    times = [
        (min(each.seconds for each in few), mean(each.seconds for each in many))
        for few, many in pairs
    ]
    return median(long for long, _ in times), median(long / short for long, short in times)


def measure(shape: str, folder: Path, arguments: argparse.Namespace) -> Growth:
    def command_for(size: int) -> list[str]:
        source = folder / f"{size}.ll"
        source.write_text(module(shape, size))
        flags = [f"-mcpu={arguments.cpu}", f"-O{arguments.O}", "-filetype=hsaco"]
        return [arguments.compiler, *flags, str(source), "-o", "-"]

    small, large = command_for(arguments.size // GROWTH), command_for(arguments.size)
    limit = ["prlimit", f"--cpu={arguments.patience}"]
    seconds, ratio = time_growth([*limit, *small], [*limit, *large], arguments.rounds)
    if arguments.count:
        seconds = billions_of_instructions(large)
        ratio = seconds / billions_of_instructions(small)
    megabytes = peak_megabytes(large)
    return Growth(seconds, ratio, megabytes, megabytes / peak_megabytes(small))


def report(shape: str, arguments: argparse.Namespace) -> bool:
    try:
        with tempfile.TemporaryDirectory() as folder:
            growth = measure(shape, Path(folder), arguments)
    except Failed as failure:
        print(f"{shape:36} failed: {failure}", flush=True)
        return False
    holds = max(growth.time_ratio, growth.memory_ratio) <= LIMIT
    print(
        f"{shape:36}{growth.seconds:8.3f}{growth.time_ratio:7.1f}"
        f"{growth.megabytes:8.0f}{growth.memory_ratio:7.1f}"
        + ("" if holds else f"  more than {LIMIT}"),
        flush=True,
    )
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("-O", default="2", choices="0123")
    parser.add_argument("--size", type=int, default=200_000, help="of the larger input")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--patience", type=int, default=20, help="processor seconds for one run")
    parser.add_argument("--only", default="", help="a pattern that picks shapes by name")
    parser.add_argument("--count", action="store_true", help="count instructions, not seconds")
    arguments = parser.parse_args()
    unit = "billions" if arguments.count else "seconds"
    print(f"{'shape':36}{unit:>8}{'ratio':>7}{'MiB':>8}{'ratio':>7}")
    verdicts = [report(shape, arguments) for shape in SHAPES if re.search(arguments.only, shape)]
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

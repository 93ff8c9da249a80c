#!/usr/bin/env python3
"""Measure how compile time and peak memory grow when the input grows tenfold.

Time is the least processor time of several runs of the whole process, and memory its largest
resident set. The runs must also give the same bytes. The exit status is 1 if a shape fails to
compile or grows by more than the limit. On a busy machine, --count gives steadier figures: it
takes billions of instructions, counted by Valgrind, in place of seconds.
"""

import argparse
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import Failed, Usage, peak_megabytes, run
from shapes import SHAPES, module

GROWTH = 10
LIMIT = 14


@dataclass
class Cost:
    seconds: float
    megabytes: float


def billions_of_instructions(command: list[str], counts: Path) -> float:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
    run([*counter, *command])
    return int(counts.read_text().rpartition("summary:")[2]) / 1e9


def cost_of(command: list[str], runs: list[Usage], counts: Path | None) -> Cost:
    if len({each.output for each in runs}) > 1:
        raise Failed("the output differs from run to run")
    seconds = min(each.seconds for each in runs)
    if counts:
        seconds = billions_of_instructions(command, counts)
    return Cost(seconds, peak_megabytes(command))


def measure(command: list[str], texts: list[str], arguments: argparse.Namespace) -> list[Cost]:
    """The inputs take turns, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory() as folder:
        commands = []
        for index, text in enumerate(texts):
            source = Path(folder, f"{index}.ll")
            source.write_text(text)
            commands.append([*command, str(source), "-o", "-"])
        limit = ["prlimit", f"--cpu={arguments.patience}"]
        rounds = [[run([*limit, *each]) for each in commands] for _ in range(arguments.runs)]
        counts = Path(folder, "counts") if arguments.count else None
        return [
            cost_of(each, [runs[index] for runs in rounds], counts)
            for index, each in enumerate(commands)
        ]


def report(shape: str, arguments: argparse.Namespace) -> bool:
    command = [arguments.compiler, f"-mcpu={arguments.cpu}", f"-O{arguments.O}", "-filetype=hsaco"]
    try:
        texts = [module(shape, size) for size in (arguments.size // GROWTH, arguments.size)]
        small, large = measure(command, texts, arguments)
    except Failed as failure:
        print(f"{shape:36} failed: {failure}", flush=True)
        return False
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    holds = max(time, memory) <= LIMIT
    print(
        f"{shape:36}{large.seconds:8.3f}{time:7.1f}{large.megabytes:8.0f}{memory:7.1f}"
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
    parser.add_argument("--runs", type=int, default=5)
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

#!/usr/bin/env python3
"""Measure peak memory beside llc-22 -O2, and the gain of -j 2, on each folder's largest file."""

import argparse
import statistics
import time
from pathlib import Path

from measuring import PEER, command_for, peak_megabytes, run, source_for_peer

RUNS = 31


def time_and_output(command: list[str]) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = run(command).output
    return time.perf_counter() - start, output


def gain_of_two_threads(command: list[str]) -> float:
    """By the wall time of the whole process: the median over pairs of runs, one after the other."""
    runs = [[time_and_output([*command, f"-j{n}"]) for n in (1, 2)] for _ in range(RUNS)]
    if len({output for pair in runs for _, output in pair}) > 1:
        raise SystemExit(f"two threads give other bytes than one: {' '.join(command)}")
    return statistics.median(one[0] / two[0] for one, two in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("folders", nargs="+", type=Path, help="SUITE/CPU")
    parser.add_argument("--repeat", default="1", help="compilations in each process, for -j 2")
    args = parser.parse_args()
    print(f"{'':52}{'MB':>8}{'llc':>8}{'ratio':>8}{'-j 2':>8}")
    for folder in args.folders:
        source = max(folder.resolve().glob("*.ll"), key=lambda path: path.stat().st_size)
        command = [*command_for(args.compiler, source), "-o", "-"]
        ours = peak_megabytes(command)
        theirs = peak_megabytes([*command_for(PEER, source_for_peer(source)), "-o", "-"])
        name = "/".join(source.parts[-3:])
        gain = gain_of_two_threads([*command, f"-time-compilations={args.repeat}"])
        print(f"{name:52}{ours:8.1f}{theirs:8.1f}{ours / theirs:8.2f}{gain:8.2f}", flush=True)


if __name__ == "__main__":
    main()

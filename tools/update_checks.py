#!/usr/bin/env python3
"""Regenerates the FileCheck lines of tests whose RUN lines print MIR.

Each function gets its instructions as expected lines, under the first of a RUN line's prefixes on
which all RUN lines with that prefix agree. A line "EXPECTED-FROM: llc-22" in a test names the
compiler that stands for %llc while regenerating; otherwise it is wavelc. Read the difference.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path

Bodies = dict[str, list[str]]
RUN_LINE = re.compile(r"^[;#] RUN: (.*)\| FileCheck(?: --check-prefix(?:es)?=(\S+))? %s$", re.M)
NOT_AN_INSTRUCTION = re.compile(r"\s*(liveins:|successors:|;|$)")


def bodies_in(output: str) -> Bodies:
    bodies: Bodies = {}
    for match in re.finditer(r"^name: +(\S+)$.*?^body: +\|\n(.*?)^\.\.\.$", output, re.M | re.S):
        lines = match[2].splitlines()
        bodies[match[1]] = [line.strip() for line in lines if not NOT_AN_INSTRUCTION.match(line)]
    return bodies


def with_variables(lines: list[str]) -> list[str]:
    """Lets the numbers of virtual registers be any."""
    names: dict[str, str] = {}

    def variable(match: re.Match[str]) -> str:
        if match[0] in names:
            return f"[[{names[match[0]]}]]"
        names[match[0]] = f"R{len(names)}"
        return f"[[{names[match[0]]}:%[0-9]+]]"

    return [re.sub(r"%\d+", variable, line) for line in lines]


def expected_lines(name: str, runs: list[tuple[list[str], Bodies]], only: str | None) -> list[str]:
    bodies = [
        with_variables([line for line in found[name] if not only or re.search(only, line)])
        for _, found in runs
    ]
    result: list[str] = []
    covered: set[int] = set()
    for index, (prefixes, _) in enumerate(runs):
        for prefix in prefixes:
            sharers = {i for i, run in enumerate(runs) if prefix in run[0]}
            if sharers & covered or any(bodies[i] != bodies[index] for i in sharers):
                continue
            covered |= sharers
            result.append(f"{prefix}-LABEL: name: {name}{{{{$}}}}")
            for place, line in enumerate(bodies[index]):
                follows = place > 0 and not only and not line.startswith("bb.")
                follows = follows and not bodies[index][place - 1].startswith("bb.")
                result.append(f"{prefix}{'-NEXT' if follows else ''}: {line}")
        if index not in covered:
            raise SystemExit(f"{name}: the RUN line with {prefixes} needs a prefix of its own")
    return result


def update(test: Path, build: Path) -> None:
    text = test.read_text()
    source = re.search(r"EXPECTED-FROM: (\S+)", text)
    only = re.search(r"ONLY-LINES-WITH: (.*)", text)
    search_path = f"{build.resolve()}{os.pathsep}{os.environ['PATH']}"
    runs = []
    for command, prefixes in RUN_LINE.findall(text):
        command = command.replace("%llc", source[1] if source else "wavelc")
        output = subprocess.check_output(
            command.replace("%s", str(test)), shell=True, text=True, env={"PATH": search_path}
        )
        runs.append(((prefixes or "CHECK").split(","), bodies_in(output)))
    known = "|".join(prefix for prefixes, _ in runs for prefix in prefixes)
    text = re.sub(rf"^[;#] ({known})(-LABEL|-NEXT)?:.*\n", "", text, flags=re.M)

    def with_checks(match: re.Match[str]) -> str:
        comment = ";" if test.suffix == ".ll" else "#"
        lines = expected_lines(match[1] or match[2], runs, only[1] if only else None)
        return "".join(f"{comment} {line}\n" for line in lines) + match[0]

    start = r"^---\nname: +(\S+)$|^define [^@]*@(\w+)"
    test.write_text(re.sub(start, with_checks, text, flags=re.M))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where wavelc is")
    parser.add_argument("tests", type=Path, nargs="+")
    arguments = parser.parse_args()
    for test in arguments.tests:
        update(test, arguments.build)


if __name__ == "__main__":
    main()

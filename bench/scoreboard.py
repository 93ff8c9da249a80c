#!/usr/bin/env python3
"""Compare a compiler that takes llc's flags with llc-22 -O2 on folders of IR (SUITE/CPU/*.ll).

Ratios are geometric means. Speed-ups are llc's processor time over ours, in the same run:
`cold` for the whole process, `warm` for one more compilation inside it (-time-compilations).
Quality columns are ours over llc's, so below 1.00 is better. They describe code; they don't
show that it is right.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from measuring import PEER, Failed, command_for, run, source_for_peer

WARM_SECONDS = 0.15  # small files are repeated for about this long
MAX_REPEATS = 300


@dataclass
class Result:
    cold: float
    warm: float
    instructions: int
    code_bytes: int
    vgprs: dict[str, int]
    scratch: dict[str, int]


def tool_output(*command: str) -> str:
    return run(list(command)).output.decode(errors="replace")


def code_size(obj: str) -> tuple[int, int]:
    """Instructions and bytes inside function symbols, which leaves padding out."""
    functions = [
        (int(start, 16), int(size))
        for start, size in set(
            re.findall(
                r"\d+: (\w+) +(\d+) FUNC .* \d+ \S+", tool_output("llvm-readelf-22", "-sW", obj)
            )
        )
    ]
    count = 0
    for text, address in re.findall(
        r"^\t(.*?) *// (\w+):", tool_output("llvm-objdump-22", "-dz", obj), re.M
    ):
        if any(start <= int(address, 16) < start + size for start, size in functions):
            if text.startswith((".long", "<unknown>")):
                raise Failed(f"undecodable instruction at {address}")
            count += 1
    return count, sum(size for _, size in functions)


def kernel_field(notes: str, field: str) -> dict[str, int]:
    kernels = notes.split("\n  - ")[1:]
    found = [
        (re.search(r"\.symbol: +(\S+)", k), re.search(rf"\.{field}: +(\d+)", k)) for k in kernels
    ]
    return {name[1]: int(value[1]) for name, value in found if name and value}


def measure(compiler: str, source: Path, timed: bool) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        obj = f"{folder}/out.o"
        command = [*command_for(compiler, source), "-o", obj]
        cold = warm = run(command).seconds
        if timed:
            repeats = max(1, min(MAX_REPEATS, round(WARM_SECONDS / cold)))
            if cold < 10 * WARM_SECONDS:  # beyond that, starting the process is noise
                cold = min(cold, run(command).seconds)
                total = run([*command, f"-time-compilations={repeats + 1}"]).seconds
                warm = (total - cold) / repeats if total > cold else cold
        notes = tool_output("llvm-readelf-22", "--notes", obj)
        return Result(
            cold,
            warm,
            *code_size(obj),
            kernel_field(notes, "vgpr_count"),
            kernel_field(notes, "private_segment_fixed_size"),
        )


def mean_ratio(pairs: list[tuple[float, float]]) -> float | None:
    ratios = [a / b for a, b in pairs if a and b]
    return round(geometric_mean(ratios), 3) if ratios else None


def score(compiler: str, folder: Path, every: int, timed: bool) -> dict[str, Any]:
    cpu, files, failures = folder.name, {}, {}
    for source in sorted(folder.glob("*.ll"))[::every]:
        try:
            peer = measure(PEER, source_for_peer(source), timed)
        except Failed:
            continue
        try:
            ours = measure(compiler, source, timed)
            if missing := peer.vgprs.keys() - ours.vgprs.keys():
                raise Failed(f"no metadata for {min(missing)}")
            if peer.instructions and not ours.instructions:
                raise Failed("no code inside a function symbol")
            files[source.name] = ours, peer
        except Failed as reason:
            failures[source.name] = str(reason)
    pairs = list(files.values())
    kernels = [(ours, peer, name) for ours, peer in pairs for name in peer.vgprs]
    return {
        "folder": f"{folder.parent.name}/{cpu}",
        "compiled": f"{len(files)}/{len(files) + len(failures)}",
        "cold": mean_ratio([(p.cold, o.cold) for o, p in pairs]) if timed else None,
        "warm": mean_ratio([(p.warm, o.warm) for o, p in pairs]) if timed else None,
        "instrs": mean_ratio([(o.instructions, p.instructions) for o, p in pairs]),
        "worst": max(
            (round(o.instructions / p.instructions, 2) for o, p in pairs if p.instructions),
            default=None,
        ),
        "bytes": mean_ratio([(o.code_bytes, p.code_bytes) for o, p in pairs]),
        "vgprs": mean_ratio([(o.vgprs[k], p.vgprs[k]) for o, p, k in kernels]),
        "new_scratch": sum(o.scratch[k] > 0 == p.scratch[k] for o, p, k in kernels),
        "failures": failures,
        "files": {name: {"ours": asdict(o), "llc": asdict(p)} for name, (o, p) in files.items()},
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("compiler")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--no-time", action="store_true", help="quality only, which is quicker")
    parser.add_argument("--json", type=Path, help="also write every file's figures here")
    args = parser.parse_args()
    columns = ["compiled", "cold", "warm", "instrs", "worst", "bytes", "vgprs", "new_scratch"]
    print(f"{'':26}" + "".join(f"{c:>12}" for c in columns))
    rows = []
    for folder in args.folders:
        if not any(folder.glob("*.ll")):
            parser.error(f"no .ll files in {folder}")
        rows.append(row := score(args.compiler, folder.resolve(), args.every, not args.no_time))
        print(
            f"{row['folder']:26}"
            + "".join(f"{'-' if row[c] is None else row[c]:>12}" for c in columns),
            flush=True,
        )
        for name, reason in list(row["failures"].items())[:5]:
            print(f"  {name}: {reason}", file=sys.stderr)
    if args.json:
        args.json.write_text(json.dumps(rows, indent=1))
    return any(row["failures"] for row in rows)


if __name__ == "__main__":
    sys.exit(main())

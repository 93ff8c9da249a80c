#!/usr/bin/env python3
"""Check that llc's own wait and hazard passes find nothing missing in wavelc's final code.

Each NAME.ll is compiled to machine IR as it is just before it is encoded. llc-22 runs those passes
on that. Whatever they add is reported, unless it is of a class in is_only_cautious.
"""

import argparse
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LAST_PASS = "amdgpu-insert-delay-alu"
LLC_PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
TRIPLE = "-mtriple=amdgcn-amd-amdhsa"
REMEDY = re.compile(r"S_WAIT|S_NOP|V_NOP|S_SENDMSG|\$sgpr_null = S_MOV|\$vcc = S_MOV_B64 \$vcc")


@dataclass
class Gap:
    """The remedies that stand between two other instructions, or at the end of a block."""

    function: str
    remedies: list[str]
    after: str


def gaps_of(mir: str) -> Iterator[Gap]:
    for name, body in re.findall(r"^name: +(\S+).*?^body:.*?\n(.*?)^\.\.\.", mir, re.M | re.S):
        remedies: list[str] = []
        for line in [*map(str.strip, body.splitlines()), "end"]:
            if not line or line.startswith(("successors:", "liveins:", ";")):
                continue
            if REMEDY.match(line):
                remedies.append(line)
            else:
                yield Gap(name, remedies, line)
                remedies = []


def demands_of(remedies: list[str], cpu: str) -> dict[str, int]:
    """What the remedies achieve, so that a higher number is always the stronger."""
    demands: dict[str, int] = {}
    for remedy in remedies:
        opcode = re.findall(r"[SV]_[A-Z0-9_]+", remedy)[0]
        number = int((re.findall(r" (-?\d+)\b", remedy) or ["0"])[0])
        if opcode == "S_NOP":
            demands[opcode] = demands.get(opcode, 0) + number + 1
            continue
        for counter, limit in limits_of(opcode, number, remedy, cpu).items():
            demands[counter] = max(demands.get(counter, 0), limit)
    return demands


def limits_of(opcode: str, number: int, remedy: str, cpu: str) -> dict[str, int]:
    def field(first: int, width: int, value: int = number) -> int:
        most = (1 << width) - 1
        return most - (value >> first & most)

    if opcode == "S_WAITCNT" and cpu.startswith("gfx11"):
        return {"vm": field(10, 6), "lgkm": field(4, 6), "exp": field(0, 3)}
    if opcode == "S_WAITCNT":
        is_old = re.fullmatch(r"gfx[678]\d\d", cpu)
        vm = field(0, 4) if is_old else field(0, 6, number & 15 | number >> 10 & 48)
        return {"vm": vm, "lgkm": field(8, 6 if cpu.startswith("gfx10") else 4), "exp": field(4, 3)}
    if opcode == "S_WAITCNT_DEPCTR":
        return depctr_limits(remedy)
    counters = re.findall(r"[A-Z]+CNT", opcode.removeprefix("S_WAITCNT"))
    limits = {name: field(8 * place, 6) for place, name in enumerate(reversed(counters))}
    return limits or {opcode: 1}


def depctr_limits(remedy: str) -> dict[str, int]:
    number = int(remedy.split()[1])
    fields = {"sa_sdst": 0x1, "va_vcc": 0x2, "vm_vsrc": 0x1C, "va_sdst": 0xE00, "va_vdst": 0xF000}
    return {name: (~number & mask).bit_count() for name, mask in fields.items()}


def missing_from(ours: Gap, theirs: Gap, cpu: str) -> set[str]:
    have = demands_of(ours.remedies, cpu)
    wanted = demands_of(theirs.remedies, cpu)
    return {name for name, strength in wanted.items() if strength > have.get(name, 0)}


def is_only_cautious(gap: Gap, missing: set[str], moved: set[str]) -> bool:
    """`moved` is what llc has taken out of the gaps before this one."""
    # Releasing the VGPRs early is optional, and the s_nop belongs to it.
    if gap.after.startswith("S_ENDPGM") and "S_SENDMSG" in missing:
        return missing <= {"S_SENDMSG", "S_NOP"}
    # No SALU instruction writes a TTMP, but llc waits before reading one as if it were s0.
    if (
        "$ttmp" in gap.after
        and missing == {"sa_sdst"}
        and not re.search(r"=.*\$(sgpr|vcc)", gap.after)
    ):
        return True
    # In wave64 on gfx11, llc merges a wait for an SGPR write into the next such wait.
    return missing <= moved & {"sa_sdst", "va_sdst", "va_vcc"}


def run(command: list[str], text: str | None = None) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def findings_for(source: Path, options: argparse.Namespace) -> Iterator[str]:
    cpu = options.cpu or source.parent.name
    target = [TRIPLE, f"-mcpu={cpu}", *shlex.split(options.flags)]
    own = [*shlex.split(options.own_flags), f"-stop-after={options.last_pass}"]
    mir = run([str(options.build / "wavelc"), *target, *own, str(source), "-o", "-"])
    plain = list(gaps_of(mir))
    checked = list(gaps_of(run(["llc-22", *target, "-x", "mir", f"-run-pass={LLC_PASSES}"], mir)))
    if len(plain) != len(checked) or not plain:
        yield f"llc made {len(checked)} instructions of {len(plain)}"
        return
    moved: set[str] = set()
    for ours, theirs in zip(plain, checked, strict=True):
        missing = missing_from(ours, theirs, cpu)
        if missing and not is_only_cautious(theirs, missing, moved):
            place = f"{ours.function}, before {ours.after}"
            yield f"{place}: llc has {theirs.remedies} for {ours.remedies}"
        moved = (moved - missing) | missing_from(theirs, ours, cpu)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="IR files, or folders of them")
    parser.add_argument("--cpu", help="by default, the name of each file's folder")
    parser.add_argument("--flags", default="", help="for both compilers")
    parser.add_argument("--own-flags", default="", help="for wavelc alone")
    parser.add_argument("--last-pass", default=LAST_PASS, help="where wavelc stops")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    sources = [f for path in options.inputs for f in sorted(path.glob("*.ll")) or [path]]
    failed = 0
    for source in sources:
        try:
            findings = list(findings_for(source, options))
        except subprocess.CalledProcessError as error:
            findings = [f"{Path(error.cmd[0]).name} failed: {error.stderr.strip()[:600]}"]
        for finding in findings[:3]:
            print(f"MISSING {source}: {finding}")
        failed += bool(findings)
    print(f"{len(sources) - failed} passed, {failed} failed")
    return failed != 0


if __name__ == "__main__":
    sys.exit(main())

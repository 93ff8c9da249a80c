#!/usr/bin/env python3
"""Plant one fault at a time in a copy of wavelc, and check that generated kernels catch each.

A fault replaces a piece of text that its file has exactly once. When that text changes, this fails,
and the fault has to be written anew.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Fault:
    pass_name: str
    effect: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault("simplify", "misses a store that covers part of a load", "opt/alias.c",
          "distance < a->size || -distance < b->size", "distance < a->size"),
    Fault("simplify", "keeps loaded values across a barrier", "opt/alias.c",
          "synchronises && location->space != SPACE_PRIVATE", "synchronises && !location->size"),
    Fault("simplify", "drops a freeze and leaves undefined values", "opt/freeze.c",
          "value->op == IR_UNDEF ?", "value->op == IR_NONE ?"),
    Fault("licm", "hoists a load past the loop's stores", "opt/hoist.c",
          "|| may_change_location(", "&& may_change_location("),
    Fault("loop-unroll", "miscounts the trips that a factor leaves over", "opt/unroll_policy.c",
          "(uint32_t)(trips % plan->factor)", "(uint32_t)((trips + 1) % plan->factor)"),
    Fault("loop-unroll", "gives the peeled last trip the first one's number", "opt/unroll.c",
          "copies[plan->counter] = plan->last;", "copies[plan->counter] = plan->induction.start;"),
    Fault("fold-dpp-moves", "writes the lanes that a scan leaves out", "peephole/dpp.c",
          "keeps_other ? move->alu.bank_mask : DPP_FULL_MASK", "DPP_FULL_MASK"),
    Fault("combine-multiplies", "gives 25 bits to a 24-bit multiply", "combine/multiplies.c",
          "(right)) <= MUL24_FACTOR_BITS", "(right)) <= MUL24_FACTOR_BITS + 1"),
    Fault("structurize", "keeps a value uniform after a divergent loop", "ir/uniformity.c",
          "mark_users_outside(analysis, id, &block->body);", ""),
    Fault("amdgpu-isel", "lets inactive lanes into a boolean phi", "select/phis.c",
          "MASK_OPCODE(chip, S_AND), mask, exec);", "MASK_OPCODE(chip, S_AND), mask, mask);"),
    Fault("si-peephole-sdwa", "forgets a sign extension", "peephole/sdwa.c",
          "(is_signed ? MOD_SEXT : 0)", "(is_signed ? 0 : 0)"),
    Fault("machine-scheduler", "moves loads past stores", "schedule/dependences.c",
          "MAX(barrier_end, overlapping_store(&seen, inst))", "barrier_end"),
    Fault("regalloc", "takes a register that a callee writes for safe", "mir/callee_facts.c",
          "*written = *function->written_by_callees;", "*written = (RegisterSet){0};"),
    Fault("regalloc", "saves spilled SGPRs' registers in the active lanes only", "regalloc/frame.c",
          "MASK_OPCODE(chip, S_OR_SAVEEXEC)", "MASK_OPCODE(chip, S_AND_SAVEEXEC)"),
    Fault("si-insert-waitcnts", "loses count of loads between blocks", "schedule/waits.c",
          "board->issued[pending->counter] - pending->distance,",
          "board->issued[pending->counter] - pending->distance - (pending->distance == 1),"),
]  # fmt: skip


def build_with(copy: Path, fault: Fault, make: list[str]) -> None:
    """Leaves the source as it was, and newer than its object."""
    path = copy / "src" / fault.file
    text = path.read_text()
    if text.count(fault.right) != 1:
        sys.exit(f"src/{fault.file} must have this text exactly once: {fault.right}")
    path.write_text(text.replace(fault.right, fault.wrong))
    subprocess.run(make, check=True)
    path.write_text(text)


def fuzz(build: Path, options: argparse.Namespace) -> list[str]:
    """The lines of the report from the first failure on, if there is one."""
    command = [sys.executable, f"{ROOT}/fuzz/differential.py", f"--build={build}"]
    command += [f"--seed={options.seed}", f"--count={options.count}", "--max-failures=1"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    start = re.search("^--seed", done.stdout, re.MULTILINE)
    return done.stdout[start.start() :].splitlines() if start else []


def catches(faulty_build: Path, fault: Fault, options: argparse.Namespace) -> bool:
    """A kernel must fail with the fault, and pass without it."""
    report = fuzz(faulty_build, options)
    verdict = f"MISSED by {options.count} kernels"
    if report:
        control = [sys.executable, f"{ROOT}/fuzz/differential.py", f"--build={options.build}"]
        subprocess.run([*control, *shlex.split(report[0])], stdout=subprocess.DEVNULL, check=True)
        verdict = f"caught within {report[-1].split()[0]} kernels\n{report[1][:150]}"
    print(f"{fault.pass_name} {fault.effect}: {verdict}", flush=True)
    return bool(report)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="an up-to-date build")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=5000, help="the most kernels for one fault")
    parser.add_argument("--only", default="", help="the faults whose pass or effect has this text")
    options = parser.parse_args()
    faults = [fault for fault in FAULTS if options.only in f"{fault.pass_name} {fault.effect}"]
    caught = 0
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        for folder in ("include", "src", "tools"):
            shutil.copytree(ROOT / folder, copy / folder)
            if (options.build / folder).exists():
                shutil.copytree(options.build / folder, copy / "build" / folder)
        shutil.copy(options.build / "wavelc-run", copy / "build")
        make = ["make", "--silent", f"--directory={copy}", f"--file={ROOT}/Makefile"]
        make += [f"--include-dir={ROOT}", "BUILD=build", "build/wavelc"]
        for fault in faults:
            build_with(copy, fault, make)
            caught += catches(copy / "build", fault, options)
    print(f"{caught} of {len(faults)} faults caught")
    return caught != len(faults)


if __name__ == "__main__":
    sys.exit(main())

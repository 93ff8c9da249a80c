"""Checks MIR that passes between llc and wavelc.

round_trip.py like-llc FILE.mir FLAGS...     wavelc prints the bodies that llc prints
round_trip.py from-llc FILE.ll FLAGS...      the same for what llc makes of IR, at several stages,
                                             and wavelc emits llc's instructions from the last
round_trip.py own FILE.ll FLAGS...           wavelc reads its own MIR back to the same text and
                                             the same code, and llc verifies the last
"""

import difflib
import re
import subprocess
import sys

LLC_STAGES = ["si-peephole-sdwa", "si-optimize-exec-masking", "si-insert-waitcnts"]
OWN_STAGES = ["amdgpu-isel", "regalloc", "amdgpu-insert-delay-alu"]

mode, path, *flags = sys.argv[1:]


def run(tool, text, *more):
    command = [tool, "-mtriple=amdgcn-amd-amdhsa", *flags, *more, "-o", "-"]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def reread(tool, mir):
    return run(tool, mir, "-x", "mir", "-run-pass=none", "-verify-machineinstrs")


def bodies(mir):
    found = re.findall(r"^body:.*?^\.\.\.", mir, re.DOTALL | re.MULTILINE)
    return [line.rstrip() for body in found for line in body.splitlines()]


def instructions(assembly):
    lines = re.findall(
        r"^\t((?:s|v|ds|buffer|flat|global|scratch)_[^;\n]*)", assembly, re.MULTILINE
    )
    return [re.sub(r"\.LBB\w+", "LABEL", line).strip() for line in lines]


def require_same(expected, found):
    assert expected
    if expected != found:
        sys.exit("\n".join(difflib.unified_diff(expected, found, lineterm="")))


def like_llc(mir):
    printed = reread("wavelc", mir)
    require_same(bodies(reread("llc-22", mir)), bodies(printed))
    require_same(printed.splitlines(), reread("wavelc", printed).splitlines())


def from_llc(source):
    for stage in LLC_STAGES:
        mir = run("llc-22", source, f"-stop-before={stage}")
        # Registers and blocks are numbered anew by whoever reads the text.
        renumbered = [re.sub(r"(%|bb\.)\d+", r"\1", line) for line in bodies(mir)]
        printed = [re.sub(r"(%|bb\.)\d+", r"\1", line) for line in bodies(reread("wavelc", mir))]
        require_same(renumbered, printed)
    mir = run("llc-22", source, "-stop-after=branch-relaxation")
    emitted = run("wavelc", mir, "-x", "mir", "-O0", "-start-after=post-RA-hazard-rec")
    require_same(instructions(run("llc-22", source)), instructions(emitted))


def own(source):
    assembly = run("wavelc", source)
    for stage in OWN_STAGES:
        mir = run("wavelc", source, f"-stop-after={stage}")
        require_same(mir.splitlines(), reread("wavelc", mir).splitlines())
        resumed = run("wavelc", mir, "-x", "mir", f"-start-after={stage}")
        require_same(assembly.splitlines(), resumed.splitlines())
    assert len(bodies(reread("llc-22", mir))) > len(OWN_STAGES)


with open(path) as file:
    {"like-llc": like_llc, "from-llc": from_llc, "own": own}[mode](file.read())

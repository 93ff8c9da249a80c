"""Usage: cases.py FOLDER FLAGS TARGETS CASE.ll...

Compiles the cases with llc as one module for each target, and runs each with its launch file.
Each must pass, and must be refused once the waits for its loads are deleted. On gfx942,
hazard_across_blocks must also be refused without its s_nops.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from toolchain import assemble, assembly_from_llc, simulate, work_folder

VECTOR_LOAD_WAIT = r"s_waitcnt vmcnt.*|s_wait_loadcnt.*"
NOP = r"s_nop .*"


def link_cases(cases, folder):
    """Every case's kernel is named k, so each takes its file's name."""
    renamed = [folder / case.name for case in cases]
    for case, copy in zip(cases, renamed, strict=True):
        copy.write_text(case.read_text().replace("@k(", f"@{case.stem}("))
    linked = folder / "cases.bc"
    subprocess.run(["llvm-link-22", *renamed, "-o", linked], check=True)
    return linked


def launch_of(case):
    launch = json.loads(case.with_suffix(".json").read_text()) | {"kernel": case.stem}
    for argument in launch["args"]:
        for key in argument.keys() & {"file", "expect"}:
            argument[key] = str(case.parent / argument[key])
    return launch


def problems_of(assembly, target, cases, folder, refusal=None):
    """`refusal` is a pattern for the error that each case must end with."""
    source = folder / "cases.s"
    source.write_text(assembly)
    code = assemble(source, target)
    for case in cases:
        run = simulate(code, launch_of(case))
        if refusal and not re.search(f"error: {refusal}.*\n  at .*\n  after ", run.stderr):
            yield f"{case.stem}, {target}: not refused for '{refusal}': {run.stderr}\n"
        elif run.returncode != (1 if refusal else 0):
            yield f"{case.stem}, {target}: {run.stderr}\n"


def main():
    folder, flags, targets = work_folder(sys.argv[1]), sys.argv[2].split(), sys.argv[3].split()
    cases = [Path(name).resolve() for name in sys.argv[4:]]
    source = link_cases(cases, folder)
    problems = []
    for target in targets:
        assembly = assembly_from_llc(source, target, *flags)
        problems += problems_of(assembly, target, cases, folder)
        unwaited = re.sub(VECTOR_LOAD_WAIT, "", assembly)
        problems += problems_of(unwaited, target, cases, folder, "wait-(use|overwrite): v")
        if target == "gfx942":
            crossing = [case for case in cases if case.stem == "hazard_across_blocks"]
            hurried = re.sub(NOP, "", assembly)
            problems += problems_of(hurried, target, crossing, folder, ".*wait states? in between")
    sys.exit("".join(problems) or None)


if __name__ == "__main__":
    main()

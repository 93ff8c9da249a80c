"""Usage: cases.py FOLDER FLAGS TARGETS CASE.ll...

Compiles the cases with llc as one module for each target, and runs each with its launch file.
"""

import json
import subprocess
import sys
from pathlib import Path

from toolchain import compile_with_llc, simulate, work_folder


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


def main():
    folder, flags, targets = work_folder(sys.argv[1]), sys.argv[2].split(), sys.argv[3].split()
    cases = [Path(name).resolve() for name in sys.argv[4:]]
    source = link_cases(cases, folder)
    problems = []
    for target in targets:
        code = compile_with_llc(source, target, *flags)
        for case in cases:
            run = simulate(code, launch_of(case))
            if run.returncode != 0:
                problems.append(f"{case.stem}, {target}: {run.stderr}")
    sys.exit("".join(problems) or None)


if __name__ == "__main__":
    main()

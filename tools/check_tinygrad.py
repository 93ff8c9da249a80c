#!/usr/bin/env python3
"""Run tinygrad's test_ops.py on its mock GPU with wavelc, and what fails again with LLVM 22.

It fails if a test passes only with LLVM. While wavelc is under test, tinygrad finds a libLLVM that
it cannot load, so no kernel can come from there. wavelc's Python package must be on PYTHONPATH.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path

TESTS = "test/backend/test_ops.py"


def run_tests(checkout: Path, cpu: str, llvm: Path, words: list[str]) -> dict[str, bool]:
    """Whether each test that was not skipped passed."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        environment = os.environ | {
            "DEV": f"MOCKKFD+AMD:LLVM:{cpu}",
            "LLVM_PATH": str(llvm),
            "CC": "clang-22",  # The emulator compiles each instruction for the host.
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        pytest = [sys.executable, "-m", "pytest", "-q", "--tb=line", "-p", "no:cacheprovider"]
        subprocess.run([*pytest, f"--junitxml={report}", *words], cwd=checkout, env=environment)
        return {
            f"{TESTS}::{case.attrib['classname'].split('.')[-1]}::{case.attrib['name']}": not any(
                child.tag in ("failure", "error") for child in case
            )
            for case in ElementTree.parse(report).iter("testcase")
            if case.find("skipped") is None
        }


def check(args: argparse.Namespace, cpu: str) -> bool:
    common = ["-n", str(args.jobs)]
    ours = run_tests(
        args.checkout,
        cpu,
        Path(__file__).resolve(),
        [*common, "-p", "wavelc.tinygrad", "-k", args.only, TESTS],
    )
    failed = [name for name, passed in ours.items() if not passed]
    theirs = run_tests(args.checkout, cpu, args.llvm, [*common, *failed]) if failed else {}
    lost = [name for name in failed if theirs.get(name, True)]
    for name in failed:
        print(f"{'FAIL' if name in lost else 'fails with LLVM too:'} {cpu} {name}")
    print(
        f"{cpu}: {len(ours) - len(failed)} passed, {len(lost)} failed, "
        f"and {len(failed) - len(lost)} fail with LLVM too"
    )
    return bool(ours) and not lost


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("checkout", type=Path, help="of tinygrad")
    add("--cpu", nargs="+", default=["gfx1100", "gfx1201", "gfx950"])
    add("--only", default="", metavar="EXPRESSION", help="as pytest's -k")
    add("--jobs", type=int, default=os.cpu_count())
    add("--llvm", type=Path, default=Path("/usr/lib/llvm-22/lib/libLLVM.so.22.1"))
    args = parser.parse_args()
    results = [check(args, cpu) for cpu in args.cpu]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

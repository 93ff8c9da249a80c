"""Compile row_sums.ll, show its code, run it on the simulator, and check it against NumPy.

Usage: demo.py BUILD_FOLDER
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

CPU = "gfx1100"
ROWS, COLUMNS = 6, 1000


def run(*command: str | Path) -> str:
    print("$", shlex.join(map(str, command)), flush=True)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> int:
    build = Path(sys.argv[1])
    source = os.path.relpath(Path(__file__).with_name("row_sums.ll"))
    work = build / "demo"
    work.mkdir(exist_ok=True)
    code, launch = work / "row_sums.hsaco", work / "row_sums.json"

    assembly = run(build / "wavelc", f"-mcpu={CPU}", source, "-o", "-")
    print(assembly[assembly.index("row_sums:") : assembly.index("\t.section\t.rodata")])
    print(run(build / "wavelc", f"-mcpu={CPU}", "-filetype=hsaco", "--report", source, "-o", code))

    # Small whole numbers add up exactly in any order.
    matrix = np.random.default_rng(0).integers(0, 100, (ROWS, COLUMNS)).astype(np.float32)
    matrix.tofile(work / "matrix.bin")
    arguments = [
        {"buffer": "f32", "count": ROWS, "fill": "zero"},
        {"buffer": "f32", "count": matrix.size, "file": "matrix.bin"},
        {"value": COLUMNS, "type": "i32"},
    ]
    shape = {"groups": [ROWS, 1, 1], "group_size": [64, 1, 1]}
    launch.write_text(json.dumps({"kernel": "row_sums", **shape, "args": arguments}))
    print(run(build / "wavelc-run", code, launch, "--dump", work))

    sums, expected = np.fromfile(work / "arg0.bin", np.float32), matrix.sum(axis=1)
    agree = np.array_equal(sums, expected)
    print(f"simulated {CPU}: {sums}\n{'NumPy:':>18} {expected}")
    print("The results agree." if agree else "THE RESULTS DIFFER.")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())

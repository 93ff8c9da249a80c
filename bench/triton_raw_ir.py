#!/usr/bin/env python3
"""Usage: triton_raw_ir.py BUILD_FOLDER

Sets wavelc's code from Triton's raw IR beside its code from the optimised IR, on the simulator.
wavelc's Python package must be on PYTHONPATH.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measuring import run

CPUS = ("gfx942", "gfx1100")
COLUMNS = ("bytes", "instructions", "modelled cycles")


def write_kernels(folder: Path, raw: bool) -> None:
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "TRITON_CACHE_DIR": str(folder / "cache"),
        "WAVELC_TRITON_RAW_IR": str(int(raw)),
    }
    script = "import wavelc.triton, inputs_triton; inputs_triton.main()"
    subprocess.run([sys.executable, "-c", script, folder, *CPUS], env=environment, check=True)


def figures_of(build: Path, source: Path) -> dict[str, int]:
    code, launch = (str(source.with_suffix(suffix)) for suffix in (".hsaco", ".json"))
    flags = [f"-mcpu={source.parent.name}", "-fp-contract=fast", "-filetype=hsaco", "--report=json"]
    (kernel,) = json.loads(run([str(build / "wavelc"), *flags, str(source)]).output)["kernels"]
    text = run([str(build / "wavelc-run"), code, launch, "--strict", "--stats"]).output.decode()
    rows = (line.rsplit(maxsplit=1) for line in text.splitlines())
    return {name: int(value) for name, value in rows} | {"bytes": kernel["code_bytes"]}


def main() -> None:
    build = Path(sys.argv[1])
    print(f"{'raw over optimised':20}" + "".join(f"{column:>18}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as name:
        raw, optimised = Path(name, "raw"), Path(name, "optimised")
        write_kernels(raw, raw=True)
        write_kernels(optimised, raw=False)
        for cpu in CPUS:
            pairs = [
                (figures_of(build, source), figures_of(build, optimised / cpu / source.name))
                for source in (raw / cpu).glob("*.ll")
            ]
            means = (geometric_mean(a[column] / b[column] for a, b in pairs) for column in COLUMNS)
            print(f"{cpu:20}" + "".join(f"{mean:18.2f}" for mean in means))


if __name__ == "__main__":
    main()

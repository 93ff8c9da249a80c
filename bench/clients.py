#!/usr/bin/env python3
"""Measure what a user of tinygrad or Triton waits for, with LLVM and with wavelc.

Each figure is the processor time of a fresh process with empty caches, without its imports, on one
thread. wavelc's Python package must be on PYTHONPATH.
"""

import importlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

LLVM = "/usr/lib/llvm-22/lib/libLLVM.so.22.1"
RUNS = 3


class Stopwatch:
    """Sums the time inside the methods that it is put around."""

    seconds = 0.0

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            self.seconds += time.process_time() - start
            return result

        return timed


def prepare_tinygrad(cpu: str, back_end: Stopwatch) -> Callable[[], int]:
    from tinygrad import Device, Tensor
    from tinygrad.engine.realize import lower_and_compile
    from tinygrad_models import transformer_step

    compiler = Device[Device.DEFAULT].compiler
    compiler.compile = back_end.around(compiler.compile)

    def compile_model() -> int:
        schedule, _ = Tensor.linear_with_vars(*transformer_step())
        return len({call.src[0] for call in lower_and_compile(schedule).src})

    return compile_model


def prepare_triton(cpu: str, back_end: Stopwatch) -> Callable[[], int]:
    from triton.backends.amd.compiler import HIPBackend
    from triton_kernels import matmul_case

    for stage in ("make_amdgcn", "make_hsaco"):
        setattr(HIPBackend, stage, staticmethod(back_end.around(getattr(HIPBackend, stage))))
    shapes = itertools.product((64, 128), (64, 128), (32, 64), (4, 8))
    sweep = [matmul_case(m, n, k, num_warps=warps) for m, n, k, warps in shapes]
    return lambda: len([case.compile(cpu, enable_fp_fusion=True) for case in sweep])


def measure_here(client: str, cpu: str, compiler: str) -> None:
    if compiler != "LLVM":
        importlib.import_module(f"wavelc.{client}")
    back_end = Stopwatch()
    work = {"tinygrad": prepare_tinygrad, "triton": prepare_triton}[client](cpu, back_end)
    start = time.process_time()
    kernels = work()
    print(time.process_time() - start, back_end.seconds, kernels)


def measure_apart(client: str, cpu: str, compiler: str) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {
            "DEV": f"NULL:AMDLLVM:{cpu}",
            "LLVM_PATH": LLVM,
            "PARALLEL": "0",
            "CACHEDB": f"{cache}/tinygrad.db",
            "TRITON_CACHE_DIR": cache,
            "WAVELC_TRITON_RAW_IR": str(int(compiler.endswith("raw IR"))),
        }
        command = [sys.executable, __file__, client, cpu, compiler]
        return tuple(map(float, subprocess.check_output(command, env=environment).split()))


def main() -> None:
    print(f"{'':40}{'kernels':>10}{'in all':>10}{'back end':>10}")
    for client, compilers in (
        ("tinygrad", ["LLVM", "wavelc"]),
        ("triton", ["LLVM", "wavelc", "wavelc, raw IR"]),
    ):
        for cpu, compiler in itertools.product(("gfx942", "gfx1100"), compilers):
            total, back_end, kernels = min(
                measure_apart(client, cpu, compiler) for _ in range(RUNS)
            )
            name = f"{client} {cpu} {compiler}"
            print(f"{name:40}{kernels:10.0f}{total:8.2f} s{back_end:8.2f} s", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure_here(*sys.argv[1:])
    else:
        main()

"""Usage: with_triton.py BENCH_FOLDER TEST..."""

import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import triton
import triton.language as tl
import wavelc
from triton import knobs
from triton.backends.amd import compiler
from triton.backends.compiler import GPUTarget
from wavelc import simulator

sys.path.append(sys.argv.pop(1))
from triton_kernels import cases

CASES = {case.name: case for case in cases()}
LLVM_KEY = CASES["scaled_add"].compile("gfx942", enable_fp_fusion=False).hash

import wavelc.triton  # noqa: E402

compiler.compile_amdgpu = compiler.assemble_amdgcn = None


def check_result(name, cpu):
    case = CASES[name]
    kernel = case.compile(cpu, enable_fp_fusion=True)
    arguments, facts = case.arguments(), kernel.metadata
    shape = {"groups": case.groups, "group_size": facts.num_warps * facts.warp_size}
    code = kernel.asm["hsaco"]
    simulator.run(code, facts.name, arguments, **shape, dynamic_lds=facts.shared, strict=True)
    tolerance = {"float16": 4e-3, "float32": 2e-5}.get(case.expected.dtype.name, 0)
    np.testing.assert_allclose(arguments[0], case.expected, tolerance, tolerance, err_msg=name)
    return kernel


@triton.jit
def talkative(values):
    value = tl.load(values + tl.arange(0, 2))
    tl.device_print("value", value)
    tl.device_assert(value < 9, "too large")


class Kernels(unittest.TestCase):
    def test_results(self):
        for cpu in ("gfx942", "gfx1100"):
            for name in ("row_softmax", "rms_norm", "count_values", "matmul_float16_64x64x32"):
                check_result(name, cpu)

    def test_print_and_assert(self):
        source = triton.compiler.ASTSource(talkative, {"values": "*i32"})
        options = {"debug": True, "num_warps": 1, "enable_fp_fusion": True}
        code = triton.compile(source, GPUTarget("hip", "gfx1100", 32), options).asm["hsaco"]

        def run(*values):
            arguments = [np.int32(values), None, None]
            return simulator.run(code, "talkative", arguments, groups=1, group_size=32, strict=True)

        self.assertIn("pid (0, 0, 0) idx (1) value: -8\n", run(7, -8).output)
        with self.assertRaisesRegex(simulator.SimulationError, "assertion failed: 'too large'"):
            run(7, 9)


class Stages(unittest.TestCase):
    def test_fusion(self):
        for fuses in (False, True):
            kernel = CASES["scaled_add"].compile("gfx942", enable_fp_fusion=fuses)
            self.assertEqual("fma" in kernel.asm["amdgcn"], fuses)

    def test_cache_key(self):
        kernel = CASES["scaled_add"].compile("gfx942", enable_fp_fusion=False)
        self.assertNotEqual(kernel.hash, LLVM_KEY)
        self.assertEqual(kernel.metadata.name, "scaled_add")
        self.assertEqual(kernel.asm["hsaco"], wavelc.compile(kernel.asm["llir"], "gfx942"))

    def test_compute_unit_mode(self):
        kernel = CASES["scaled_add"].compile("gfx1100", enable_fp_fusion=False, wgp_cu_mode="cu")
        self.assertIn(".amdhsa_workgroup_processor_mode 0", kernel.asm["amdgcn"])

    def test_overridden_assembly(self):
        case = CASES["running_sum"]
        with (
            tempfile.TemporaryDirectory() as folder,
            knobs.cache.scope(),
            knobs.compilation.scope(),
        ):
            knobs.cache.dump_dir = knobs.cache.override_dir = folder
            knobs.compilation.dump_ir = knobs.compilation.always_compile = True
            case.compile("gfx942", enable_fp_fusion=False)
            for path in Path(folder).glob("*/*"):
                if path.suffix != ".amdgcn":
                    path.unlink()
            knobs.compilation.dump_ir, knobs.compilation.override = False, True
            with self.assertRaisesRegex(ValueError, "assembly that was overridden"):
                case.compile("gfx942", enable_fp_fusion=False)


class RawIr(unittest.TestCase):
    def test_results(self):
        for cpu in ("gfx942", "gfx1100"):
            kernel = check_result("cross_entropy", cpu)
            self.assertNotIn("tail call", kernel.asm["llir"])


unittest.main()

"""Usage: python_api.py row_sums.ll"""

import pickle
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import wavelc
from wavelc import simulator

ROW_SUMS = Path(sys.argv.pop()).read_text()
SCALE = """
declare float @twice(float)
define amdgpu_kernel void @scale(ptr addrspace(1) %out, { i32, float } %pair, half %addend) {
  %x = extractvalue { i32, float } %pair, 1
  %doubled = call float @twice(float %x)
  %wide = fpext half %addend to float
  %sum = fadd float %doubled, %wide
  store float %sum, ptr addrspace(1) %out
  ret void
}
"""
TWICE = "define float @twice(float %x) { %y = fadd float %x, %x ret float %y }"


def output_of(*command, given):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def sum_rows(code, sums, matrix, rows):
    arguments = [sums, matrix, np.int32(matrix.shape[1])]
    simulator.run(code, "row_sums", arguments, groups=rows, group_size=64, strict=True)


class Compiler(unittest.TestCase):
    def test_outputs_are_those_of_the_command(self):
        def command(*flags):
            return output_of("wavelc", "-mcpu=gfx942", *flags, given=ROW_SUMS.encode())

        self.assertEqual(wavelc.compile(ROW_SUMS, "gfx942"), command("-filetype=hsaco"))
        self.assertEqual(
            wavelc.compile(ROW_SUMS, "gfx942", relocatable=True, opt_level=0, features="-xnack"),
            command("-filetype=obj", "-O0", "-mattr=-xnack"),
        )
        self.assertEqual(wavelc.assembly(ROW_SUMS, "gfx942").encode(), command())

    def test_bitcode(self):
        bitcode = output_of("llvm-as-22", given=ROW_SUMS.encode())
        for source in (bitcode, bytearray(bitcode), memoryview(bitcode)):
            self.assertEqual(wavelc.compile(source), wavelc.compile(ROW_SUMS))

    def test_wrong_sources(self):
        self.assertRaisesRegex(TypeError, "text or the bytes", wavelc.compile, Path("k.ll"))
        self.assertRaisesRegex(ValueError, "no source", wavelc.compile, [])

    def test_resources(self):
        kernel = wavelc.resources(ROW_SUMS, features="+wavefrontsize64")["row_sums"]
        self.assertEqual((kernel.lds_bytes, kernel.kernarg_bytes, kernel.wave_size), (256, 20, 64))
        self.assertEqual((kernel.occupancy_limit, kernel.has_dynamic_lds), ("chip", False))
        self.assertEqual(kernel.cpu, "gfx1100")

    def test_error(self):
        with self.assertRaisesRegex(wavelc.CompileError, "2:9: .*%absent") as caught:
            wavelc.compile([ROW_SUMS, "define i32 @f() {\nret i32 %absent\n}"])
        diagnostic = pickle.loads(pickle.dumps(caught.exception)).diagnostic
        self.assertEqual((diagnostic.input, diagnostic.source_line), (1, "ret i32 %absent"))

    def test_wrong_options(self):
        self.assertRaises(wavelc.CompileError, wavelc.compile, ROW_SUMS, "gfx1")
        self.assertRaises(TypeError, wavelc.compile, ROW_SUMS, feature="+xnack")
        self.assertRaises(ValueError, wavelc.compile, ROW_SUMS, opt_level=4)
        self.assertWarns(wavelc.CompileWarning, wavelc.compile, ROW_SUMS, features="+absent")

    def test_threads(self):
        cpus = [cpu for cpu in wavelc.cpus() if cpu.startswith("gfx")]
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda cpu: wavelc.compile(ROW_SUMS, cpu), cpus))
        self.assertIn("gfx1201", cpus)
        self.assertEqual(together, [wavelc.compile(ROW_SUMS, cpu) for cpu in cpus])
        both = [ROW_SUMS, TWICE]
        self.assertEqual(wavelc.compile(both, threads=2), wavelc.compile(both))

    def test_disassemble(self):
        self.assertIn("s_endpgm", wavelc.disassemble(wavelc.compile(ROW_SUMS)))
        self.assertRaises(wavelc.CompileError, wavelc.disassemble, b"not ELF")


class Simulator(unittest.TestCase):
    def test_arrays_need_not_be_contiguous(self):
        matrix = np.arange(300, dtype="f4").reshape(100, 3).T
        sums = np.zeros(6, "f4")
        sum_rows(wavelc.compile(ROW_SUMS), sums[::2], matrix, 3)
        np.testing.assert_array_equal(sums.reshape(3, 2).T, [matrix.sum(1), [0, 0, 0]])

    def test_values_and_libraries(self):
        pair = np.array((7, 1.5), [("first", "i4"), ("second", "f4")])[()]
        out = np.zeros(1, "f4")
        code = wavelc.compile(SCALE, libraries=[TWICE])
        simulator.run(code, "scale", [out, pair, np.float16(0.25)], groups=1, group_size=(1, 1))
        self.assertEqual(out[0], 3.25)
        with self.assertRaisesRegex(TypeError, "NumPy scalar"):
            simulator.run(code, "scale", [out, pair, 0.25], groups=1, group_size=1)

    def test_arrays_that_share_memory(self):
        code, matrix = wavelc.compile(ROW_SUMS), np.ones((3, 10), "f4")
        self.assertRaisesRegex(ValueError, "shares memory", sum_rows, code, matrix[0], matrix, 3)
        np.testing.assert_array_equal(matrix, 1)

    def test_fault(self):
        with self.assertRaisesRegex(simulator.SimulationError, "out of bounds"):
            sum_rows(wavelc.compile(ROW_SUMS), np.zeros(2, "f4"), np.ones((3, 10), "f4"), 3)


unittest.main()

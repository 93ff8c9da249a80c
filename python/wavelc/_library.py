"""include/wavelc.h, as ctypes sees it. ctypes releases the GIL during each call."""

import ctypes
import enum
import threading
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

PATH = Path(__file__).with_name("libwavelc.so")


class Output(enum.IntEnum):
    CODE_OBJECT = 0
    OBJECT = 1
    ASSEMBLY = 2
    NONE = 3


OPTIMISE_0 = 1
CONTRACTIONS = {"on": 0, "off": 1, "fast": 2}
INPUT_PROGRAM, INPUT_LIBRARY = 0, 1


# The library's structures only grow at their end, so these may stop short of it.
class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("cpu", c_char_p),
        ("features", c_char_p),
        ("triple", c_char_p),
        ("default_triple", c_char_p),
        ("output", c_int),
        ("language", c_int),
        ("optimisation", c_int),
        ("contraction", c_int),
        ("code_object_version", c_uint),
        ("list_kernels", c_bool),
        ("verify_each_pass", c_bool),
        ("print_after_each_pass", c_bool),
        ("time_passes", c_bool),
        ("disabled_passes", c_char_p),
        ("run_passes", c_char_p),
        ("start_before", c_char_p),
        ("start_after", c_char_p),
        ("stop_before", c_char_p),
        ("stop_after", c_char_p),
        ("bisect", c_bool),
        ("bisect_limit", c_int),
        ("threads", c_uint),
    )


class Input(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("kind", c_int), ("bytes", c_char_p), ("byte_count", c_size_t))


class Diagnostic(ctypes.Structure):
    _fields_ = (
        ("severity", c_int),
        ("message", c_char_p),
        ("line", c_uint),
        ("column", c_uint),
        ("line_offset", c_size_t),
        ("line_length", c_size_t),
        ("position", c_size_t),
        ("input", c_size_t),
    )


KERNEL_FIGURES = """sgprs vgprs agprs sgpr_spills vgpr_spills scratch_bytes lds_bytes kernarg_bytes
    code_bytes wave_size occupancy max_occupancy""".split()
OCCUPANCY_LIMITS = ("chip", "vgprs", "sgprs", "lds", "attribute")


class Kernel(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        *((figure, c_uint) for figure in KERNEL_FIGURES),
        ("occupancy_limit", c_int),
        ("has_dynamic_lds", c_bool),
        ("has_dynamic_stack", c_bool),
        ("cpu", c_char_p),
    )


class Result(ctypes.Structure):
    _fields_ = (
        ("succeeded", c_bool),
        ("output", c_void_p),
        ("output_size", c_size_t),
        ("diagnostics", POINTER(POINTER(Diagnostic))),
        ("diagnostic_count", c_size_t),
        ("kernels", POINTER(POINTER(Kernel))),
        ("kernel_count", c_size_t),
    )


library = ctypes.CDLL(str(PATH))
for name, result_type, argument_types in (
    ("wavelc_context_create", c_void_p, []),
    ("wavelc_context_destroy", None, [c_void_p]),
    (
        "wavelc_compile_inputs",
        POINTER(Result),
        [c_void_p, POINTER(POINTER(Input)), c_size_t, POINTER(Options)],
    ),
    ("wavelc_disassemble", POINTER(Result), [c_void_p, c_char_p, c_size_t]),
    ("wavelc_cpu_name", c_char_p, [c_uint]),
    ("wavelc_version", c_char_p, []),
):
    getattr(library, name).restype = result_type
    getattr(library, name).argtypes = argument_types


class _Context:
    def __init__(self) -> None:
        self.handle: int = library.wavelc_context_create()
        if not self.handle:
            raise MemoryError
        # At exit, a daemon thread may still be compiling with it.
        weakref.finalize(self, library.wavelc_context_destroy, self.handle).atexit = False


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.context = _Context()


_per_thread = _PerThread()


def context() -> int:
    """This thread's context, which keeps its memory warm from one compilation to the next."""
    return _per_thread.context.handle

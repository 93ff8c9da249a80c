"""Importing this makes Triton's AMD back end use wavelc from LLVM IR to the code object.

With WAVELC_TRITON_RAW_IR=1, Triton also leaves out LLVM's optimiser.
"""

import os
import re
from types import SimpleNamespace
from typing import Any

from triton import knobs
from triton.backends.amd import compiler

import wavelc

_TAKES_RAW_IR = os.environ.get("WAVELC_TRITON_RAW_IR") == "1"


class _Assembly(str):
    """The stage "amdgcn", with the next stage's result.

    wavelc assembles no files, so it compiles the IR once for each. Triton stores every stage as
    soon as it is made, so the text cannot wait until someone asks for it.
    """

    code_object: bytes


def _options_for_wavelc(options: Any) -> wavelc.Options:
    for variable in ("TRITON_SWAP_MIR", "TRITON_DUMP_MIR"):
        if os.environ.get(variable):
            raise ValueError(f"{variable} is for LLVM's back end, which wavelc.triton replaces")
    return {
        "features": "+xnack" if knobs.compilation.enable_asan else "",
        "fp_contract": "fast" if options.enable_fp_fusion else "on",
        "opt_level": 0 if knobs.getenv_bool("DISABLE_LLVM_OPT", False) else 2,
    }


def _make_amdgcn(source: str, metadata: dict[str, Any], options: Any) -> _Assembly:
    keywords = _options_for_wavelc(options)
    assembly = _Assembly(wavelc.assembly(source, options.arch, **keywords))
    assembly.code_object = wavelc.compile(source, options.arch, **keywords)
    (metadata["name"],) = re.findall(r"^\s*\.amdhsa_kernel (\S+)", assembly, re.M)
    if knobs.amd.dump_amdgcn:
        print(assembly)
    return assembly


def _make_hsaco(assembly: str, metadata: dict[str, Any], options: Any) -> bytes:
    if not isinstance(assembly, _Assembly):
        raise ValueError(
            "wavelc does not assemble files, so it cannot take assembly that was overridden: "
            "override the .llir or the .hsaco, or do not import wavelc.triton"
        )
    return assembly.code_object


def _hash(backend: Any) -> str:
    return f"{backend.target}-wavelc-{wavelc.fingerprint()}-{_TAKES_RAW_IR}"


def _leave_unoptimised(*arguments: Any, **keywords: Any) -> None:
    pass


compiler.HIPBackend.make_amdgcn = staticmethod(_make_amdgcn)
compiler.HIPBackend.make_hsaco = staticmethod(_make_hsaco)
compiler.HIPBackend.hash = _hash
if _TAKES_RAW_IR:
    # A copy, since Triton's other back ends share the module.
    compiler.llvm = SimpleNamespace(**vars(compiler.llvm) | {"optimize_module": _leave_unoptimised})

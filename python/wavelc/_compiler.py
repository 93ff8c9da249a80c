"""The compiler's functions, their options and their errors."""

import ctypes
import functools
import hashlib
import itertools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from . import _library
from ._library import Output, library

Source = str | bytes | bytearray | memoryview
"""LLVM IR: text, or the bytes of a text or bitcode file."""

__version__: str = library.wavelc_version().decode()


class Options(TypedDict, total=False):
    """The keywords of `compile`, `assembly` and `resources`."""

    features: str
    """As llc's -mattr: "+wavefrontsize64,-xnack"."""
    opt_level: Literal[0, 1, 2, 3]
    """The default is 2."""
    fp_contract: Literal["on", "off", "fast"]
    """Fuse multiplications with additions where the IR allows (the default), never, or always."""
    code_object_version: Literal[4, 5, 6]
    """For a module that names none. The default is 6."""
    libraries: Sequence[Source]
    """Device libraries, which give only what the source leaves undefined."""
    threads: int
    """Compile the functions on up to so many threads, to the same bytes."""
    verify: bool
    """Check the compiler's own work after each pass."""


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    message: str
    input: int
    """Its index among the sources, and then the libraries."""
    line: int
    """From 1, as is the column. Both are 0 in bitcode, and if the cause is at no one place."""
    column: int
    source_line: str

    def __str__(self) -> str:
        if not self.line:
            return self.message
        return f"{self.line}:{self.column}: {self.message}\n{self.source_line}"


class CompileError(Exception):
    """The input or an option was refused."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class CompileWarning(UserWarning):
    """The code was compiled, but perhaps not as was meant."""


@dataclass(frozen=True, kw_only=True)
class KernelResources:
    """What a kernel needs, with the functions that it calls."""

    name: str
    cpu: str
    sgprs: int
    vgprs: int
    agprs: int
    sgpr_spills: int
    vgpr_spills: int
    scratch_bytes: int
    """For each work-item."""
    lds_bytes: int
    """For each work-group, without what a launch adds."""
    kernarg_bytes: int
    code_bytes: int
    wave_size: int
    occupancy: int
    """Waves per SIMD."""
    max_occupancy: int
    occupancy_limit: str
    """What lowers it: "vgprs", "sgprs", "lds", "attribute", or "chip" if nothing does."""
    has_dynamic_lds: bool
    has_dynamic_stack: bool


def _c_options(cpu: str, output: Output, options: Options) -> _library.Options:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    level, contraction = options.get("opt_level", 2), options.get("fp_contract", "on")
    if level not in range(4):
        raise ValueError(f"opt_level is 0, 1, 2 or 3, not {level!r}")
    if contraction not in _library.CONTRACTIONS:
        raise ValueError(f"fp_contract is 'on', 'off' or 'fast', not {contraction!r}")
    return _library.Options(
        size=ctypes.sizeof(_library.Options),
        cpu=cpu.encode(),
        features=options.get("features", "").encode(),
        output=output,
        optimisation=_library.OPTIMISE_0 + level,
        contraction=_library.CONTRACTIONS[contraction],
        code_object_version=options.get("code_object_version", 0),
        verify_each_pass=options.get("verify", False),
        threads=max(options.get("threads", 1), 1),
    )


def _resources(kernel: _library.Kernel) -> KernelResources:
    return KernelResources(
        name=kernel.name.decode(errors="surrogateescape"),
        cpu=kernel.cpu.decode(),
        occupancy_limit=_library.OCCUPANCY_LIMITS[kernel.occupancy_limit],
        has_dynamic_lds=kernel.has_dynamic_lds,
        has_dynamic_stack=kernel.has_dynamic_stack,
        **{figure: getattr(kernel, figure) for figure in _library.KERNEL_FIGURES},
    )


def _diagnostic(raw: _library.Diagnostic, inputs: list[bytes]) -> Diagnostic:
    line = inputs[raw.input][raw.line_offset : raw.line_offset + raw.line_length]
    return Diagnostic(
        message=raw.message.decode(errors="replace"),
        input=raw.input,
        line=raw.line,
        column=raw.column,
        source_line=line.decode(errors="replace"),
    )


def _check(result: _library.Result, inputs: list[bytes]) -> tuple[bytes, list[KernelResources]]:
    # All is copied first, since a warning's handler could compile and so end the result's life.
    output = ctypes.string_at(result.output, result.output_size)
    kernels = [_resources(kernel[0]) for kernel in result.kernels[: result.kernel_count]]
    diagnostics = [
        _diagnostic(raw[0], inputs) for raw in result.diagnostics[: result.diagnostic_count]
    ]
    if not result.succeeded:
        raise CompileError(diagnostics[-1])
    for diagnostic in diagnostics:
        warnings.warn(str(diagnostic), CompileWarning, stacklevel=4)
    return output, kernels


def _bytes_of(source: object) -> bytes:
    if not isinstance(source, Source):
        raise TypeError(f"a source is the text or the bytes of a module, not {source!r}")
    return source.encode() if isinstance(source, str) else bytes(source)


def _run(
    source: Source | Sequence[Source], cpu: str, output: Output, options: Options
) -> tuple[bytes, list[KernelResources]]:
    is_list = isinstance(source, Sequence) and not isinstance(source, Source)
    programs = list(source) if is_list else [source]
    if not programs:
        raise ValueError("there is no source")
    texts = [_bytes_of(each) for each in (*programs, *options.get("libraries", ()))]
    inputs = (ctypes.POINTER(_library.Input) * len(texts))()
    for index, text in enumerate(texts):
        kind = _library.INPUT_PROGRAM if index < len(programs) else _library.INPUT_LIBRARY
        size = ctypes.sizeof(_library.Input)
        inputs[index] = ctypes.pointer(_library.Input(size, kind, text, len(text)))
    settings = _c_options(cpu, output, options)
    result = library.wavelc_compile_inputs(_library.context(), inputs, len(texts), settings)
    return _check(result[0], texts)


def compile(
    source: Source | Sequence[Source],
    cpu: str = "gfx1100",
    *,
    relocatable: bool = False,
    **options: Unpack[Options],
) -> bytes:
    """Compile a module, or link and compile several, to a code object that a runtime can load.

    With `relocatable`, the result is an object for ld.lld instead. Other threads run meanwhile.
    """
    return _run(source, cpu, Output.OBJECT if relocatable else Output.CODE_OBJECT, options)[0]


def assembly(
    source: Source | Sequence[Source], cpu: str = "gfx1100", **options: Unpack[Options]
) -> str:
    """Compile to assembly, in LLVM's syntax."""
    return _run(source, cpu, Output.ASSEMBLY, options)[0].decode(errors="surrogateescape")


def resources(
    source: Source | Sequence[Source], cpu: str = "gfx1100", **options: Unpack[Options]
) -> dict[str, KernelResources]:
    """Compile, and give what each kernel needs, by its name."""
    return {kernel.name: kernel for kernel in _run(source, cpu, Output.NONE, options)[1]}


def disassemble(code: bytes) -> str:
    """The instructions of a code object or a relocatable object."""
    result = library.wavelc_disassemble(_library.context(), code, len(code))
    return _check(result[0], [code])[0].decode(errors="surrogateescape")


def cpus() -> list[str]:
    """The names that `cpu` takes."""
    names = map(library.wavelc_cpu_name, itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


@functools.cache
def fingerprint() -> str:
    """The version and a hash of this build, for the key of a cache of compiled code."""
    digest = hashlib.sha256(_library.PATH.read_bytes()).hexdigest()
    return f"{__version__.replace('.', '_')}_{digest[:12]}"

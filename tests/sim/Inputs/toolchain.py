"""LLVM's tools and the simulator, as the simulator's tests call them."""

import json
import re
import subprocess
from pathlib import Path

TRIPLE = "amdgcn-amd-amdhsa"


def target_flags(target):
    """A target is a chip, perhaps with a feature: "gfx1100+wavefrontsize64", "gfx900:-xnack"."""
    chip, feature = re.fullmatch(r"([^+:]+):?(.*)", target).groups()
    return [f"-mcpu={chip}"] + ([f"-mattr={feature}"] if feature else [])


def link(command, source, target):
    relocatable = source.with_name(f"{source.stem}-{target}.o")
    loadable = relocatable.with_suffix(".hsaco")
    subprocess.run(
        [*command, *target_flags(target), "-filetype=obj", source, "-o", relocatable], check=True
    )
    subprocess.run(["ld.lld-22", "-shared", relocatable, "-o", loadable], check=True)
    return loadable


def compile_with_llc(source, target, *flags):
    return link(["llc-22", f"-mtriple={TRIPLE}", *flags], source, target)


def assembly_from_llc(source, target, *flags):
    command = ["llc-22", f"-mtriple={TRIPLE}", *flags, *target_flags(target), source, "-o", "-"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def assemble(source, target):
    return link(["llvm-mc-22", f"-triple={TRIPLE}"], source, target)


def simulate(code, launch, *flags):
    """Runs a launch, given as a dictionary. The buffers are dumped beside the code."""
    launch_file = code.with_name("launch.json")
    launch_file.write_text(json.dumps(launch))
    command = ["wavelc-run", code, launch_file, "--dump", code.parent, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def work_folder(name):
    folder = Path(name).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder

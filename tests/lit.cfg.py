"""Configuration for lit. `--param build=FOLDER` names the build to test (default: build)."""

import os
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
device_libs = Path.home() / ".cache/wavelc-device-libs/lib/amdgcn/bitcode"
conformance_cache = Path.home() / ".cache/wavelc-conformance"
SECONDS_PER_TEST = 300

config.name = "wavelc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "lit")
config.maxIndividualTestTime = SECONDS_PER_TEST

# FileCheck, not, count and split-file have no versioned names outside LLVM's own folder.
config.environment["PATH"] = os.pathsep.join(
    [str(build), "/usr/lib/llvm-22/bin", config.environment["PATH"]]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["PYTHONPATH"] = str(tests / "Inputs")
config.environment["TARGET_STRIDE"] = lit_config.params.get("stride", "1")
config.substitutions += [
    ("%python", sys.executable),
    ("%llc", "wavelc"),
    ("%check_on_every_target", str(tests / "run/Inputs/check-on-every-target.sh")),
    ("%same_as_assembled", str(tests / "object/Inputs/same-as-assembled.sh")),
    ("%agrees_with_llc", str(tests / "object/Inputs/agrees-with-llc.sh")),
    ("%with_device_libs", f"{tests / 'link/Inputs/with-device-libs.sh'} %device_libs"),
    ("%device_libs", lit_config.params.get("device_libs", str(device_libs))),
    ("%conformance_cache", lit_config.params.get("conformance_cache", str(conformance_cache))),
    ("%cflags", lit_config.params.get("cflags", "")),
    ("%build", str(build)),
    ("%root", str(tests.parent)),
]

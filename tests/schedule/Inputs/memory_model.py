"""Compares what the two compilers make of one synchronising operation after another."""

import argparse
import itertools
import re
import subprocess
import sys

SCOPES = ["singlethread", "wavefront", "workgroup", "agent", ""]
SCOPES += ["workgroup-one-as", "agent-one-as", "one-as"]
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"]
ACCESSES = {
    "%v = load atomic i32, {pointer} {order}, align 4": ["monotonic", "acquire", "seq_cst"],
    "store atomic i32 %x, {pointer} {order}, align 4": ["monotonic", "release", "seq_cst"],
    "%v = atomicrmw xchg {pointer}, i32 %x {order}": ORDERINGS,
    "atomicrmw add {pointer}, i32 %x {order}": ORDERINGS,
}
PLAIN = [
    "%v = load volatile i32, {pointer}",
    "store volatile i32 %x, {pointer}",
    "%v = load i32, {pointer}, !nontemporal !0",
    "store i32 %x, {pointer}, !nontemporal !0",
]
POLICY = re.compile(r"\b(?:glc|slc|dlc|sc0|sc1|nt|scope:\w+|th:\w+)")


def operations(cpu, flags):
    spaces = [1] + ([] if cpu == "gfx600" else [0]) + ([] if "tgsplit" in flags else [3])
    pointers = [f"ptr addrspace({space}) %p{space}" for space in spaces]
    for scope in SCOPES:
        prefix = f'syncscope("{scope}") ' if scope else ""
        yield from (f"fence {prefix}{ordering}" for ordering in ORDERINGS[1:])
        for pointer, (access, orderings) in itertools.product(pointers, ACCESSES.items()):
            yield from (access.format(pointer=pointer, order=prefix + o) for o in orderings)
    yield from (access.format(pointer=pointer) for access in PLAIN for pointer in pointers)


def module_for(lines):
    parameters = "i32 %x, ptr %p0, ptr addrspace(1) %p1, ptr addrspace(3) %p3"
    functions = (
        f"define i32 @f{i}({parameters}) {{\n{line}\nret i32 {'%v' if '%v' in line else '%x'}\n}}\n"
        for i, line in enumerate(lines)
    )
    return "".join(functions) + "!0 = !{i32 1}\n"


def steps_of(body):
    """Each access or cache operation, with the counters that are drained before it."""
    steps, drained = [], set()
    for line in map(str.strip, body.splitlines()):
        mnemonic = line.split(" ")[0]
        if mnemonic.startswith("s_wait") and "alu" not in mnemonic and "depctr" not in mnemonic:
            drained |= set(re.findall(r"(vm|vs|lgkm|load|store|ds|km)cnt", line))
        elif re.match("(buffer|global|flat|ds)_", mnemonic):
            steps.append(((mnemonic, sorted(POLICY.findall(line))), drained))
            drained = set()
    return [*steps, ("end", drained)]


def compile_with(compiler, module, options, *own_flags):
    """Skipping the wait pass leaves every wait that the model asks for."""
    command = [compiler, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.cpu}", "-o", "-"]
    command += options.flags.split()
    first_half = [*command, *own_flags, "-stop-after=si-memory-legalizer"]
    mir = subprocess.check_output(first_half, input=module, text=True)
    mir = re.sub(r"^.*S_WAITCNT_lds_direct.*\n", "", mir, flags=re.M).replace("_soft", "")
    second_half = [*command, "-x=mir", "-start-after=si-insert-waitcnts"]
    text = subprocess.check_output(second_half, input=mir, text=True)
    return [steps_of(body) for body in re.findall(r"^f\d+:(.*?)s_setpc", text, re.M | re.S)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--cpu")
    parser.add_argument("--flags", default="")
    options = parser.parse_args()
    lines = list(operations(options.cpu, options.flags))
    module = module_for(lines)
    ours = compile_with("wavelc", module, options)
    theirs = compile_with("llc-22", module, options, "-amdgpu-atomic-optimizer-strategy=None")
    failures = 0
    for line, own, peer in zip(lines, ours, theirs, strict=True):
        same_steps = [step for step, _ in own] == [step for step, _ in peer]
        if not same_steps or any(b - a for (_, a), (_, b) in zip(own, peer, strict=True)):
            failures += 1
            print(f"{line}\n  wavelc: {own}\n  llc:    {peer}")
    return failures != 0


sys.exit(main())

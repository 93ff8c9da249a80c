"""Write kernels in which a value is made before hundreds of tests, and used after them.

Each test could leave for its own place in a chain of clean-ups, but none does.
"""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

LANES, ACTIVE, TESTS, FILLER = 32, 20, 200, 7
ROW_SHIFT_LEFT_1 = 0x101
folder = Path(sys.argv[1])


def write_case(name, made, used, results):
    lines = [
        "@lds = addrspace(3) global i32 poison",
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {",
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
        "%out = getelementptr i32, ptr addrspace(1) %p, i32 %lane",
        f"%active = icmp ult i32 %lane, {ACTIVE}",
        "br i1 %active, label %make, label %end",
        f"make: {made}",
        "br label %test0",
    ]
    for i in range(TESTS):
        lines += [
            f"test{i}: store volatile i32 {i}, ptr addrspace(1) %out",
            f"%fails{i} = icmp eq i32 %lane, {LANES + i}",
            f"br i1 %fails{i}, label %clean{i}, label %test{i + 1}",
            f"clean{i}: store volatile i32 {i}, ptr addrspace(1) %out",
            f"br label %clean{i + 1}",
        ]
    lines += [
        f"clean{TESTS}: br label %end",
        f"test{TESTS}: {used}",
        "store i32 %result, ptr addrspace(1) %out",
        "br label %end",
        "end: ret void}",
    ]
    (folder / f"{name}.ll").write_text("\n".join(lines))
    write_launch(folder / f"{name}.json", np.uint32(results + [0] * (LANES - ACTIVE)), LANES)


# Each lane reads the next in its row of 16. The last of a row keeps the old value, 0.
write_case(
    "whole_wave",
    f"%v = call i32 @llvm.amdgcn.set.inactive.i32(i32 %lane, i32 {FILLER})",
    f"%next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 {ROW_SHIFT_LEFT_1},"
    " i32 15, i32 15, i1 false)\n%result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %next)",
    [lane % 16 and lane for lane in range(1, ACTIVE)] + [FILLER],
)
# A quotient of such modest numbers needs no scaling, so the numerator comes back as it is.
write_case(
    "pair",
    "%count = add i32 %lane, 1\n%number = uitofp i32 %count to float\n"
    "%v = call {float, i1} @llvm.amdgcn.div.scale.f32(float %number, float 2.0, i1 true)",
    "%scaled = extractvalue {float, i1} %v, 0\n%result = fptoui float %scaled to i32",
    list(range(1, ACTIVE + 1)),
)
# The only variable in LDS is at address 0.
write_case(
    "immediate",
    "%v = ptrtoint ptr addrspace(3) @lds to i32",
    '%result = call i32 asm "v_add_nc_u32 $0, $1, $2", "=v,i,v"(i32 %v, i32 %lane)',
    list(range(ACTIVE)),
)
# These operands can pass through phis: a scalar, a vector, and the results of another statement.
write_case(
    "registers",
    '%v = call {i32, i32} asm sideeffect "s_mov_b32 $0, $2\\0Av_add_nc_u32 $1, $2, $3",'
    ' "=s,=v,i,v"(i32 5, i32 %lane)\n'
    "%scalar = extractvalue {i32, i32} %v, 0\n%vector = extractvalue {i32, i32} %v, 1",
    '%result = call i32 asm sideeffect "s_add_u32 m0, $1, $3\\0Av_add_nc_u32 $0, m0, $2",'
    ' "=v,s,v,i,~{m0},~{scc}"(i32 %scalar, i32 %vector, i32 100)',
    [lane + 110 for lane in range(ACTIVE)],
)

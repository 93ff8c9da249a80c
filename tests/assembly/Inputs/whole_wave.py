"""Usage: whole_wave.py FOLDER WAVE_SIZE

Writes kernels that work across lanes in whole-wave mode while some lanes are off, each with the
results that it must give. The lanes that are off hold values of their own all the while.
"""

import sys
from pathlib import Path

import numpy as np
from launch_files import write_launch

folder, WAVE = Path(sys.argv[1]), int(sys.argv[2])
GROUP, ROW, QUAD = 64, 16, 4
ROW_SHR = 0x110


def scan(start):
    """%s4 is the sum of `start` over the lane and those before it in its row."""
    lines = [f"%s0 = add i32 {start}, 0"]
    for step in range(4):
        lines += [
            f"%d{step} = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s{step}, "
            f"i32 {ROW_SHR + 2**step}, i32 15, i32 15, i1 false)",
            f"%s{step + 1} = add i32 %s{step}, %d{step}",
        ]
    return "\n".join(lines)


def row_sum(lane, value):
    return sum(value(other) for other in range(lane - lane % ROW, lane + 1))


def wave_of(lane):
    return range(lane - lane % WAVE, lane - lane % WAVE + WAVE)


def is_on(lane):
    return lane % 3 != 0 and lane % ROW < 12


def own(lane):
    return lane * lane + 1


def or_else(other):
    return lambda lane: own(lane) if is_on(lane) else other


def rounds(lane):
    return lane % 5 + 1


SET = "%set = call i32 @llvm.amdgcn.set.inactive.i32(i32 %own, i32 {})\n"
WWM = "\n%result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 {})"
CASES = {
    "scan": (SET.format(0) + scan("%set") + WWM.format("%s4"), lambda i: row_sum(i, or_else(0))),
    "scalar_identity": (
        SET.format("%n") + scan("%set") + "\n%result = call i32 @llvm.amdgcn.wwm.i32(i32 %s4)",
        lambda i: row_sum(i, or_else(4)),
    ),
    # What was computed before the branch is computed for all lanes.
    "no_set_inactive": (scan("%own") + WWM.format("%s4"), lambda i: row_sum(i, own)),
    "read_lane": (
        SET.format(7) + scan("%set")
        + "\n%last = call i32 @llvm.amdgcn.readlane.i32(i32 %s4, i32 15)" + WWM.format("%last"),
        lambda i: row_sum(wave_of(i)[15], or_else(7)),
    ),
    "ballot": (
        SET.format(3) + f"""%odd = trunc i32 %set to i1
        %lanes = call i{WAVE} @llvm.amdgcn.ballot.i{WAVE}(i1 %odd)
        %count = call i{WAVE} @llvm.ctpop.i{WAVE}(i{WAVE} %lanes)
        %short = trunc i{WAVE} %count to i8
        %word = zext i8 %short to i32""" + WWM.format("%word"),
        lambda i: sum(or_else(3)(other) % 2 for other in wave_of(i)),
    ),
    "one_compare_two_ballots": (
        SET.format(0) + f"""%small = icmp ult i32 %set, 100000
        %active = call i{WAVE} @llvm.amdgcn.ballot.i{WAVE}(i1 %small)
        %all = call i{WAVE} @llvm.amdgcn.ballot.i{WAVE}(i1 %small)
        %whole = call i{WAVE} @llvm.amdgcn.strict.wwm.i{WAVE}(i{WAVE} %all)
        %off = xor i{WAVE} %whole, %active
        %count = call i{WAVE} @llvm.ctpop.i{WAVE}(i{WAVE} %off)
        %short = trunc i{WAVE} %count to i8
        %result = zext i8 %short to i32""",
        lambda i: sum(not is_on(other) for other in wave_of(i)),
    ),
    "wide": (
        """%pair = mul i64 %own64, 4294967297
        %set = call i64 @llvm.amdgcn.set.inactive.i64(i64 %pair, i64 21474836486)
        %moved = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %set, i32 0, i32 15, i32 15, i1 0)
        %whole = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %moved)
        %high = lshr i64 %whole, 32
        %both = mul i64 %whole, %high
        %result = trunc i64 %both to i32""",
        lambda i: own(i - i % QUAD) ** 2 if is_on(i - i % QUAD) else 30,
    ),
    "uniform_loop": (
        SET.format(1) + """br label %loop
        loop:
        %step = phi i32 [0, %on], [%next, %loop]
        %sum = phi i32 [%set, %on], [%new, %loop]
        %distance = shl i32 1, %step
        %other = xor i32 %lane, %distance
        %address = shl i32 %other, 2
        %theirs = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %sum)
        %new = add i32 %sum, %theirs
        %next = add i32 %step, 1
        %again = icmp ult i32 %next, %n
        br i1 %again, label %loop, label %after
        after:""" + WWM.format("%new"),
        lambda i: row_sum(i | ROW - 1, or_else(1)),
    ),
    "divergent_loop": (
        """%extra = urem i32 %lane, 5
        br label %loop
        loop:
        %step = phi i32 [0, %on], [%next, %loop]
        %sum = phi i32 [0, %on], [%result, %loop]
        """ + SET.format(0) + scan("%set") + """
        %whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s4)
        %result = add i32 %sum, %whole
        %next = add i32 %step, 1
        %again = icmp ult i32 %step, %extra
        br i1 %again, label %loop, label %after
        after:""",
        lambda i: sum(
            row_sum(i, lambda other, step=step: or_else(0)(other) * (step < rounds(other)))
            for step in range(rounds(i))
        ),
    ),
    "assembly": (
        SET.format(5) + '%moved = call i32 asm "v_add_f32 $0, 0, 0\\0Av_mov_b32_dpp $0, $1 '
        'quad_perm:[0,0,0,0]\\0Av_xor_b32 $0, $0, $2", "=&v,v,v"(i32 %set, i32 %lane)'
        + WWM.format("%moved"),
        lambda i: or_else(5)(i - i % QUAD) ^ i,
    ),
    "quad": (
        """%first = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %own, i32 0, i32 15, i32 15, i1 true)
        %result = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %first)""",
        lambda i: own(i - i % QUAD),
    ),
}  # fmt: skip

FUNCTION = """
define i32 @f(i32 inreg %n, i32 %lane) {inlining} {{
entry:
  %square = mul i32 %lane, %lane
  %own = add i32 %square, 1
  %own64 = zext i32 %own to i64
  %third = urem i32 %lane, 3
  %column = and i32 %lane, 15
  %a = icmp ne i32 %third, 0
  %b = icmp ult i32 %column, 12
  %is_on = and i1 %a, %b
  %slot = alloca i32, addrspace(5)
  store i32 %own, ptr addrspace(5) %slot
  br i1 %is_on, label %on, label %join
on:
{body}
  store i32 %result, ptr addrspace(5) %slot
  br label %join
join:
  %merged = load i32, ptr addrspace(5) %slot
  ret i32 %merged
}}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @f(i32 inreg %n, i32 %id)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %at
  ret void
}}
"""

folder.mkdir(parents=True, exist_ok=True)
for case, (body, value) in CASES.items():
    results = [value(lane) if is_on(lane) else own(lane) for lane in range(GROUP)]
    for inlining in ("alwaysinline", "noinline"):
        (folder / f"{case}-{inlining}.ll").write_text(FUNCTION.format(inlining=inlining, body=body))
        write_launch(folder / f"{case}-{inlining}.json", np.uint32(results), GROUP, np.int32(4))

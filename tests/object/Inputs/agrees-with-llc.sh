#!/bin/bash
# Usage: agrees-with-llc.sh INPUT STEM FLAG...
# Checks the ELF header, the visible symbols, the descriptors and the metadata against those of
# opt -O2 and llc, in every field that does not depend on the code.
set -eu -o pipefail
input=$1 stem=$2
shift 2

# llvm-objdump has no disassembler for gfx6 and gfx7, whose descriptors are those of gfx8.
stand_in=()
[[ $* =~ -mcpu=gfx[67]0 ]] && stand_in=(--mcpu=gfx803)

describe() {
    llvm-readelf-22 --file-header "$1" | grep -E 'ABI|Machine|Flags'
    llvm-readelf-22 --symbols --wide "$1" |
        awk '$5 ~ /GLOBAL|WEAK/ { print $8, $4, $5, $6, $4 == "FUNC" ? "" : $3 }' | sort
    llvm-readelf-22 --notes "$1" | sed -n '/---/,$p' |
        sed -E 's/(\.[sva]gpr(_spill)?_count|\.private_segment_fixed_size):.*/\1/'
    llvm-objdump-22 --disassemble-all --section=.rodata "${stand_in[@]}" "$1" |
        sed -n '/^\.amdhsa_kernel/,/^\.end_amdhsa_kernel/p' |
        sed -E 's/(next_free_.gpr|accum_offset|private_segment_fixed_size|inst_pref_size).*/\1/'
}

wavelc -mtriple=amdgcn-amd-amdhsa "$@" -filetype=obj "$input" -o "$stem.o"
opt-22 -O2 -mtriple=amdgcn-amd-amdhsa "$@" "$input" -o "$stem.bc"
llc-22 -mtriple=amdgcn-amd-amdhsa "$@" -filetype=obj "$stem.bc" -o "$stem.llc.o"
describe "$stem.llc.o" >"$stem.llc.txt"
grep -q '^\.amdhsa_kernel' "$stem.llc.txt"
describe "$stem.o" | diff --unified=2 "$stem.llc.txt" -

#!/bin/bash
# Usage: same-as-assembled.sh INPUT STEM -mcpu=CHIP [FLAG...]
# Writes STEM.o and STEM.s, and checks that llvm-mc makes of the assembly what the object holds:
# the same code, descriptors, data and metadata.
set -eu -o pipefail
input=$1 stem=$2
shift 2

assembler_flags=(-triple=amdgcn-amd-amdhsa)
for flag; do
    case $flag in
    -mcpu=* | -mattr=*) assembler_flags+=("$flag") ;;
    -mtriple=*) assembler_flags[0]=-triple=${flag#*=} ;;
    esac
done

# An object may list its sections in any order, so each line gets its section's name for sorting.
contents() {
    llvm-objdump-22 --full-contents "$1" | awk '
        /^Contents of section/ { name = $4; next }
        name && name !~ /tab:|^\.rela?\./ { print name, $0 }' | sort --stable --key=1,1
}

wavelc "$@" -filetype=obj "$input" -o "$stem.o"
wavelc "$@" -filetype=asm "$input" -o "$stem.s"
llvm-mc-22 "${assembler_flags[@]}" -filetype=obj "$stem.s" -o "$stem.assembled.o"
contents "$stem.o" >"$stem.contents"
grep -q '^\.text:' "$stem.contents"
contents "$stem.assembled.o" | diff "$stem.contents" -

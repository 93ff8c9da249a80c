// How the families of chips differ in what a code object says about its code.
#ifndef WAVELC_OBJECT_FAMILIES_H
#define WAVELC_OBJECT_FAMILIES_H

#include "isa/opcode.h"

typedef struct {
    uint16_t scratch_block_bytes; // The unit of a wave's scratch size,
    uint8_t scratch_size_bits;    // and the width of the field that holds it.
    uint8_t prefetch_size_bits;   // 0 where the descriptor has no such field.
    bool counts_sgprs;            // Otherwise every wave gets all SGPRs.

    // Instruction prefetch runs past the last instruction, so the code is padded to the end of a
    // cache line, and then by some lines more.
    uint8_t log2_line_bytes;
    uint8_t padding_lines;
    Opcode padding;
} FamilyFacts;

const FamilyFacts *family_facts(const Chip *chip);

#endif

// Instructions to bytes and back.
#ifndef WAVELC_ISA_ENCODING_H
#define WAVELC_ISA_ENCODING_H

#include "isa/inst.h"

enum {
    MAX_INST_WORDS = 5
};

// Encodes a legal instruction with physical registers, and returns how many words it took.
// For ENCODING_DUAL_X it also reads inst[1]; ENCODING_DUAL_Y takes no words of its own.
// A block operand is encoded as 0 in the low 16 bits, and a symbol as a literal 0 in the last word.
unsigned encode_inst(const Chip *chip, const Inst *inst, uint32_t words[MAX_INST_WORDS]);

// Decodes the instruction at `words`, and returns how many words it took, or 0 if they are not one.
// decoded[1] is filled only when decoded[0] is ENCODING_DUAL_X. A branch's operand is its
// sign-extended offset in words from the next instruction.
unsigned decode_inst(const Chip *chip, const uint32_t *words, size_t word_count,
                     InstBuffer decoded[2]);

#endif

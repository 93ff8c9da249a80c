// Random legal instructions with physical registers, with every kind of operand and modifier.
#ifndef WAVELC_TESTS_RANDOM_INST_H
#define WAVELC_TESTS_RANDOM_INST_H

#include "isa/inst.h"

// Advances the seed, and returns a number below `limit`.
uint32_t random_below(uint64_t *seed, uint32_t limit);
// False if many tries gave none.
bool random_inst(uint64_t *seed, const Chip *chip, Opcode opcode, Encoding encoding,
                 InstBuffer *out);

#endif

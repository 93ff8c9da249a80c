// The immediate fields that assembly spells by their parts, such as "vmcnt(0) lgkmcnt(1)".
#ifndef WAVELC_ISA_IMMEDIATES_H
#define WAVELC_ISA_IMMEDIATES_H

#include "isa/scanner.h"

// The operand of a SLOT_IMMEDIATE.
void print_immediate(const Chip *chip, Opcode opcode, uint32_t value, Buffer *out);
// False, with nothing taken, unless such a spelling for this opcode follows.
bool parse_spelled_immediate(Scanner *scanner, Opcode opcode, uint32_t *value);
// What follows "offset:swizzle" in ds_swizzle.
uint32_t parse_swizzle(Scanner *scanner);

#endif

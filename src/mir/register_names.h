// MIR's names for physical registers, sub-registers and register classes.
#ifndef WAVELC_MIR_REGISTER_NAMES_H
#define WAVELC_MIR_REGISTER_NAMES_H

#include "mir/mir.h"

// "$sgpr4_sgpr5", "$vcc_lo", or with `half` "$vgpr0_hi16".
void print_mir_register(Operand reg, bool half, Buffer *out);
// The name is without its "$". A half gets REGISTER_HALF, and the high one MOD_HIGH.
bool parse_mir_register(String name, Operand *reg);

// "sub2_sub3".
void print_sub_register(unsigned first, unsigned dwords, Buffer *out);
// Sets `part` and `dwords`, and marks a half as above.
bool parse_sub_register(String name, Operand *operand);

void print_register_class(const Chip *chip, Temp temp, Buffer *out);
bool parse_register_class(const Chip *chip, String name, Temp *temp);

#endif

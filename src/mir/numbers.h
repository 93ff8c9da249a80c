// The numbers among an instruction's operands in MIR, to and from the fields of an Inst.
#ifndef WAVELC_MIR_NUMBERS_H
#define WAVELC_MIR_NUMBERS_H

#include "mir/layout.h"

// For a field that is no operand. Setting one needs the operands to be in place.
int64_t get_number(const Chip *chip, const Inst *inst, Field field);
void set_number(const Chip *chip, Inst *inst, Field field, int64_t value);
// Whether the number may be written otherwise than get_number gives it back.
bool number_has_spare_bits(FieldKind kind);
const char *number_name(FieldKind kind);

typedef struct {
    FieldKind first;
    FieldKind end;
} FieldRange;

// The fields that an Inst with this opcode has a place for, and so a comment may name.
FieldRange stored_fields(Opcode opcode);

// A constant as MIR writes it in a slot, and the reverse.
int64_t constant_to_number(const Inst *inst, Operand constant, Slot slot);
Operand constant_from_number(const Chip *chip, int64_t number, Slot slot);
// The modifiers of v_fma_mix decide the types of its constants, so this comes after set_number.
void widen_mixed_constants(Inst *inst);

#endif

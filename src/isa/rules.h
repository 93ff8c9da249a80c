// What the files behind inst_broken_rule share.
#ifndef WAVELC_ISA_RULES_H
#define WAVELC_ISA_RULES_H

#include "isa/form.h"

#define RETURN_IF_BROKEN(check)                                                                    \
    do {                                                                                           \
        const char *broken = (check);                                                              \
        if (broken)                                                                                \
            return broken;                                                                         \
    } while (0)

// Most operands are an ordinary register in a slot of a known width, and then this settles it.
static inline bool is_plainly_fit(const Chip *chip, const Slot *slot, const Operand *operand) {
    unsigned reg = operand->reg;
    unsigned dwords = slot->type == SLOT_LANE_MASK ? chip_mask_dwords(chip) : slot->dwords;
    if (operand->dwords != dwords || dwords == 0)
        return false;
    if (operand->kind == OPERAND_VGPR)
        return (slot->accepts & ACCEPTS_VGPR) &&
               (reg == REG_NONE || (dwords == 1 && reg - REG_VGPR0 < REG_AGPR0 - REG_VGPR0));
    return operand->kind == OPERAND_SGPR && (slot->accepts & ACCEPTS_SGPR) &&
           (reg == REG_NONE || (dwords == 1 && reg < chip->addressable_sgprs) ||
            (dwords <= 2 && reg == REG_VCC));
}

static inline bool are_known_to_differ(const Operand *a, const Operand *b) {
    return a->kind != b->kind || (a->reg != REG_NONE && b->reg != REG_NONE && a->reg != b->reg);
}

enum {
    NOT_PLAIN = 2
};

// How often a plainly legal instruction reads the constant bus or a literal: 0 or 1. For any other
// it is NOT_PLAIN or more.
unsigned plain_scalar_reads(const Chip *chip, const Inst *inst);
// inst_broken_rule without that short cut, for an instruction that is no pseudo.
const char *first_broken_rule(const Chip *chip, const Inst *inst);

// These return the broken rule or NULL, and need operands that are known to suit their slots.
const char *modifiers_broken_rule(const Chip *chip, const Inst *inst);
const char *memory_broken_rule(const Chip *chip, const Inst *inst);

#endif

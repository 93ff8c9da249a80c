// The parts of inst_broken_rule that have files of their own. Each returns the broken rule or NULL,
// and needs operands that are known to suit their slots.
#ifndef WAVELC_ISA_RULES_H
#define WAVELC_ISA_RULES_H

#include "isa/form.h"

#define RETURN_IF_BROKEN(check)                                                                    \
    do {                                                                                           \
        const char *broken = (check);                                                              \
        if (broken)                                                                                \
            return broken;                                                                         \
    } while (0)

// `modifiers` are those of all operands together. A packed source may be wrong for lack of one.
static inline bool may_break_modifier_rules(const Inst *inst, unsigned modifiers) {
    return (modifiers | inst->alu.clamp | inst->alu.omod | inst->alu.byte_select) != 0 ||
           slot_is_packed(inst_row(inst)->sources[0]) || opcode_is(inst->opcode, OPCODE_DOT);
}

const char *modifiers_broken_rule(const Chip *chip, const Inst *inst);
const char *memory_broken_rule(const Chip *chip, const Inst *inst);

#endif

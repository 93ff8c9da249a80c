// The parts of inst_broken_rule that have files of their own. Each returns the broken rule or NULL,
// and needs operands that are known to suit their slots.
#ifndef WAVELC_ISA_RULES_H
#define WAVELC_ISA_RULES_H

#include "isa/inst.h"

#define RETURN_IF_BROKEN(check)                                                                    \
    do {                                                                                           \
        const char *broken = (check);                                                              \
        if (broken)                                                                                \
            return broken;                                                                         \
    } while (0)

const char *modifiers_broken_rule(const Chip *chip, const Inst *inst);
const char *memory_broken_rule(const Chip *chip, const Inst *inst);

#endif

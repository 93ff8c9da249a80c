// The part of inst_broken_rule that is about memory instructions.
#ifndef WAVELC_ISA_LEGALITY_MEMORY_H
#define WAVELC_ISA_LEGALITY_MEMORY_H

#include "isa/inst.h"

// The operands must be known to suit their slots.
const char *memory_broken_rule(const Chip *chip, const Inst *inst);

#endif

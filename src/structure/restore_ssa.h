// Mends SSA form after edges were led another way, on which each lane still runs the same
// instructions but definitions no longer dominate their uses.
#ifndef WAVELC_STRUCTURE_RESTORE_SSA_H
#define WAVELC_STRUCTURE_RESTORE_SSA_H

#include "ir/function.h"

// An operand of a phi that was taken out of its block.
typedef struct {
    ValueId phi; // Its `block` is NO_BLOCK.
    ValueId value;
    ValueId branch; // Ends the block that brought the value.
} LooseOperand;

typedef VEC(LooseOperand) LooseOperands;

// Needs sorted blocks, and values that can pass through a phi. Each use of a loose phi gets the
// operand that its lane passed last. Dead code is removed.
void restore_ssa(Function *function, const LooseOperands *loose);

#endif

// The rules of the IR: edges, phis, dominance, and the types of operations and intrinsics. The
// extensions of legal.h are allowed, but legality is not asked for.
#ifndef WAVELC_IR_VERIFY_H
#define WAVELC_IR_VERIFY_H

#include "ir/function.h"

typedef struct {
    const char *message; // NULL if there is no fault. It lives in the scratch arena.
    ValueId instruction; // NO_VALUE if the fault is a block's.
    ValueId undominated; // The operand, if the fault is that its definition may not have run.
} IrFault;

// The blocks must be sorted and the operands resolved; it is a fault if they are not.
IrFault find_ir_fault(const Function *function);

// Fails with an internal error that names the pass, the rule and the instruction.
void verify_ir(const Function *function, const char *after_pass);

#endif

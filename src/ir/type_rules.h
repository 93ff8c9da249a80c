// The verifier's rules for one instruction: the types that each operation and intrinsic takes.
#ifndef WAVELC_IR_TYPE_RULES_H
#define WAVELC_IR_TYPE_RULES_H

#include "ir/function.h"

// NULL if it keeps them all. Its operands must be values, and `types` must have those of the first
// three, with void where there is none.
const char *broken_type_rule(const Function *function, const Value *value, const Type *types);

#endif

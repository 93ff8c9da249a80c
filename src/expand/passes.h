// The step from any IR to the legal IR of ir/legal.h.
#ifndef WAVELC_EXPAND_PASSES_H
#define WAVELC_EXPAND_PASSES_H

#include "ir/function.h"

// Needs a sorted function with no switch. Fails at the first instruction that has no expansion.
void expand_to_legal(Function *function);

#endif

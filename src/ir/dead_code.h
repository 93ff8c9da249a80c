#ifndef WAVELC_IR_DEAD_CODE_H
#define WAVELC_IR_DEAD_CODE_H

#include "ir/function.h"

// Drops every instruction that no effect depends on, dead cycles of phis included.
void ir_remove_dead_code(Function *function);

#endif

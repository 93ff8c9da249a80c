// The passes that bring any control flow into the shape that a wave can follow.
#ifndef WAVELC_STRUCTURE_PASSES_H
#define WAVELC_STRUCTURE_PASSES_H

#include "ir/function.h"

void make_reducible(Function *function);
void structure_control_flow(Function *function);

#endif

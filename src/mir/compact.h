// As src/ir/compact.h, for the machine IR.
#ifndef WAVELC_MIR_COMPACT_H
#define WAVELC_MIR_COMPACT_H

#include "mir/mir.h"

// Moves the instructions, operands and edges of a large function, and does nothing to a small one.
void mir_compact(MirFunction *function);

#endif

#ifndef WAVELC_MIR_DEAD_CODE_H
#define WAVELC_MIR_DEAD_CODE_H

#include "mir/mir.h"

// In SSA form: removes the instructions whose results nothing reads, dissolves the tuples that are
// only read piece by piece, and marks the writes of SCC that nothing reads.
void remove_dead_instructions(MirFunction *function);

#endif

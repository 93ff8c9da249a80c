// Dominance in one of a machine function's graphs, whatever the order of its blocks.
#ifndef WAVELC_MIR_BLOCK_DOMINATORS_H
#define WAVELC_MIR_BLOCK_DOMINATORS_H

#include "ir/dominators.h"
#include "mir/mir.h"

// A block that the entry does not reach has NO_BLOCK as its parent, and takes no part in dominance.
Dominators find_block_dominators(const MirFunction *function, Graph graph);

static inline bool block_is_reachable(const Dominators *dominators, BlockId block) {
    return dominators->parent[block] != NO_BLOCK;
}

#endif

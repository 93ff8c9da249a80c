// The dominator tree of a function whose blocks are sorted (cfg_sort).
#ifndef WAVELC_IR_DOMINATORS_H
#define WAVELC_IR_DOMINATORS_H

#include "ir/function.h"

// The arrays are indexed by block, and are shared by all who ask: see ir/graph_facts.h.
typedef struct {
    BlockId *parent;  // The immediate dominator; for the entry, itself.
    uint32_t *rank;   // The place in a preorder walk that takes children in block order.
    uint32_t *size;   // Of the subtree, whose ranks follow one another.
    BlockId *by_rank; // That walk.
} Dominators;

Dominators find_dominators(const Function *function);

// Every block dominates itself.
static inline bool dominates(const Dominators *dominators, BlockId above, BlockId below) {
    return dominators->rank[below] - dominators->rank[above] < dominators->size[above];
}

BlockId common_dominator(const Dominators *dominators, BlockId a, BlockId b);

#endif

// The iterative algorithm of Cooper, Harvey and Kennedy. On a reducible graph in reverse postorder
// the first sweep finds the answer, and the second only confirms it.
#include "ir/dominators.h"

BlockId common_dominator(const Dominators *dominators, BlockId a, BlockId b) {
    while (a != b) {
        if (a > b)
            a = dominators->parent[a];
        else
            b = dominators->parent[b];
    }
    return a;
}

// Returns whether another sweep could change anything.
static bool refine_parents(const Function *function, Dominators *dominators) {
    bool changed = false;
    bool has_cycle = false;
    for (BlockId block = 1; block < function->blocks.count; block++) {
        const IndexList *predecessors = &ir_block(function, block)->predecessors;
        BlockId parent = NO_BLOCK;
        // Taking the latest first keeps the walks short where a long chain of tests meets.
        for (uint32_t i = predecessors->count; i-- > 0;) {
            BlockId predecessor = predecessors->items[i];
            has_cycle |= predecessor >= block;
            if (dominators->parent[predecessor] == NO_BLOCK)
                continue;
            parent = parent == NO_BLOCK ? predecessor
                                        : common_dominator(dominators, parent, predecessor);
        }
        changed |= dominators->parent[block] != parent;
        dominators->parent[block] = parent;
    }
    return changed && has_cycle;
}

static void rank_blocks(Dominators *dominators, uint32_t count, Arena *scratch) {
    for (BlockId block = count; block-- > 0;) {
        dominators->size[block]++;
        if (block != ENTRY_BLOCK)
            dominators->size[dominators->parent[block]] += dominators->size[block];
    }
    uint32_t *next_child_rank = NEW_ARRAY(scratch, uint32_t, count);
    for (BlockId block = 0; block < count; block++) {
        uint32_t rank = next_child_rank[dominators->parent[block]];
        next_child_rank[dominators->parent[block]] += dominators->size[block];
        next_child_rank[block] = rank + 1;
        dominators->rank[block] = rank;
        dominators->by_rank[rank] = block;
    }
}

Dominators find_dominators(const Function *function) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    Dominators dominators = {.parent = NEW_UNINITIALISED(scratch, BlockId, count),
                             .rank = NEW_UNINITIALISED(scratch, uint32_t, count),
                             .size = NEW_ARRAY(scratch, uint32_t, count),
                             .by_rank = NEW_UNINITIALISED(scratch, BlockId, count)};
    memset(dominators.parent, 0xFF, count * sizeof(BlockId));
    dominators.parent[ENTRY_BLOCK] = ENTRY_BLOCK;
    while (refine_parents(function, &dominators)) {
    }
    rank_blocks(&dominators, count, scratch);
    return dominators;
}

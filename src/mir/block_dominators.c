// The iterative algorithm of Cooper, Harvey and Kennedy.
#include "mir/block_dominators.h"

typedef struct {
    BlockId *blocks;
    uint32_t *place; // Of each block in `blocks`.
    uint32_t count;
} Postorder;

static Postorder find_postorder(const MirFunction *function, Graph graph) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    Postorder order = {NEW_ARRAY(scratch, BlockId, count), NEW_ARRAY(scratch, uint32_t, count), 0};
    uint32_t *edges_taken = NEW_ARRAY(scratch, uint32_t, count);
    bool *seen = NEW_ARRAY(scratch, bool, count);
    IndexList path = {0};
    vec_push(scratch, &path, ENTRY_BLOCK);
    seen[ENTRY_BLOCK] = true;
    while (path.count) {
        BlockId block = vec_last(&path);
        const IndexList *successors = &mir_block(function, block)->successors[graph];
        if (edges_taken[block] == successors->count) {
            order.place[block] = order.count;
            order.blocks[order.count++] = vec_pop(&path);
            continue;
        }
        BlockId next = successors->items[edges_taken[block]++];
        if (!seen[next])
            vec_push(scratch, &path, next);
        seen[next] = true;
    }
    return order;
}

static BlockId meet(const BlockId *parent, const Postorder *order, BlockId a, BlockId b) {
    while (a != b) {
        if (order->place[a] < order->place[b])
            a = parent[a];
        else
            b = parent[b];
    }
    return a;
}

static void find_parents(const MirFunction *function, Graph graph, const Postorder *order,
                         BlockId *parent) {
    for (BlockId block = 0; block < function->blocks.count; block++)
        parent[block] = NO_BLOCK;
    parent[ENTRY_BLOCK] = ENTRY_BLOCK;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = order->count - 1; i-- > 0;) {
            BlockId block = order->blocks[i];
            BlockId common = NO_BLOCK;
            VEC_FOR_EACH (from, &mir_block(function, block)->predecessors[graph])
                if (parent[*from] != NO_BLOCK)
                    common = common == NO_BLOCK ? *from : meet(parent, order, common, *from);
            changed |= parent[block] != common;
            parent[block] = common;
        }
    }
}

Dominators find_block_dominators(const MirFunction *function, Graph graph) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    Dominators tree = {.parent = NEW_ARRAY(scratch, BlockId, count),
                       .rank = NEW_ARRAY(scratch, uint32_t, count),
                       .size = NEW_ARRAY(scratch, uint32_t, count),
                       .by_rank = NEW_ARRAY(scratch, BlockId, count)};
    Postorder order = find_postorder(function, graph);
    find_parents(function, graph, &order, tree.parent);

    for (uint32_t i = 0; i < order.count; i++) {
        BlockId block = order.blocks[i];
        tree.size[block]++;
        if (block != ENTRY_BLOCK)
            tree.size[tree.parent[block]] += tree.size[block];
    }
    uint32_t *ranks_given = NEW_ARRAY(scratch, uint32_t, count);
    for (uint32_t i = order.count - 1; i-- > 0;) {
        BlockId block = order.blocks[i];
        BlockId parent = tree.parent[block];
        tree.rank[block] = tree.rank[parent] + 1 + ranks_given[parent];
        ranks_given[parent] += tree.size[block];
        tree.by_rank[tree.rank[block]] = block;
    }
    return tree;
}

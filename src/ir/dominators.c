// Nearly every graph is reducible and shallow, and one sweep finds its dominators. The rest get the
// algorithm of Lengauer and Tarjan, with path compression.
#include "ir/dominators.h"

#include "ir/graph_facts.h"

// Nodes are numbered from 1 in the preorder of a depth-first search, and name each other so.
typedef struct {
    BlockId block;
    uint32_t parent;
    uint32_t edges_tried;
    uint32_t semidominator;
    uint32_t dominator;
    uint32_t ancestor; // In the forest of the nodes that are done, or 0.
    uint32_t best;     // On the way up to the ancestor, the node with the least semidominator.
    uint32_t first_dependent; // The nodes whose semidominator this one is, linked by `next`.
    uint32_t next;
} Node;

BlockId common_dominator(const Dominators *dominators, BlockId a, BlockId b) {
    BlockId common = MIN(a, b);
    while (!dominates(dominators, common, MAX(a, b)))
        common = dominators->parent[common];
    return common;
}

static uint32_t number_nodes(const Function *function, Node *nodes, uint32_t *node_of) {
    uint32_t count = node_of[ENTRY_BLOCK] = 1;
    nodes[1] = (Node){.block = ENTRY_BLOCK, .semidominator = 1, .best = 1};
    for (uint32_t node = 1; node;) {
        const IndexList *successors = &ir_block(function, nodes[node].block)->successors;
        if (nodes[node].edges_tried == successors->count) {
            node = nodes[node].parent;
            continue;
        }
        BlockId block = successors->items[nodes[node].edges_tried++];
        if (node_of[block])
            continue;
        node_of[block] = ++count;
        nodes[count] =
            (Node){.block = block, .parent = node, .semidominator = count, .best = count};
        node = count;
    }
    return count;
}

// The node with the least semidominator between this one and the root of its tree in the forest.
static uint32_t best_on_path(Node *nodes, uint32_t start, uint32_t *path) {
    uint32_t length = 0;
    for (uint32_t node = start; nodes[nodes[node].ancestor].ancestor; node = nodes[node].ancestor)
        path[length++] = node;
    while (length) {
        Node *node = &nodes[path[--length]];
        const Node *above = &nodes[node->ancestor];
        if (nodes[above->best].semidominator < nodes[node->best].semidominator)
            node->best = above->best;
        node->ancestor = above->ancestor;
    }
    return nodes[start].best;
}

static void find_parents(const Function *function, BlockId *parents) {
    Arena *scratch = function->scratch;
    ArenaMark mark = arena_mark(scratch);
    Node *nodes = NEW_UNINITIALISED(scratch, Node, function->blocks.count + 1);
    uint32_t *node_of = NEW_ARRAY(scratch, uint32_t, function->blocks.count);
    uint32_t *path = NEW_UNINITIALISED(scratch, uint32_t, function->blocks.count);
    nodes[0] = (Node){0};
    uint32_t count = number_nodes(function, nodes, node_of);
    CHECK(ir_failure(function), count == function->blocks.count);
    for (uint32_t id = count; id > 1; id--) {
        Node *node = &nodes[id];
        VEC_FOR_EACH (predecessor, &ir_block(function, node->block)->predecessors) {
            uint32_t best = best_on_path(nodes, node_of[*predecessor], path);
            node->semidominator = MIN(node->semidominator, nodes[best].semidominator);
        }
        node->next = nodes[node->semidominator].first_dependent;
        nodes[node->semidominator].first_dependent = id;
        node->ancestor = node->parent;
        for (uint32_t *list = &nodes[node->parent].first_dependent; *list;
             *list = nodes[*list].next) {
            uint32_t best = best_on_path(nodes, *list, path);
            nodes[*list].dominator = nodes[best].semidominator < node->parent ? best : node->parent;
        }
    }
    parents[ENTRY_BLOCK] = ENTRY_BLOCK;
    for (Node *node = &nodes[2]; node <= &nodes[count]; node++) {
        if (node->dominator != node->semidominator)
            node->dominator = nodes[node->dominator].dominator;
        parents[node->block] = nodes[node->dominator].block;
    }
    arena_rewind(scratch, mark);
}

// A block in the tree that is still growing. `jump` is an ancestor, so chosen that every other is a
// logarithmic number of steps away (Myers's skew-binary jump pointers).
typedef struct {
    BlockId parent;
    BlockId jump;
    uint32_t depth;
} Rung;

static Rung rung_below(const Rung *rungs, BlockId parent) {
    const Rung *above = &rungs[parent];
    const Rung *further = &rungs[above->jump];
    bool jumps_match = above->depth - further->depth == further->depth - rungs[further->jump].depth;
    return (Rung){parent, jumps_match ? further->jump : parent, above->depth + 1};
}

// Each step takes one from the budget. NO_BLOCK if that runs out.
static BlockId common_ancestor(const Rung *rungs, BlockId a, BlockId b, int64_t *budget) {
    while (a != b) {
        if (--*budget < 0)
            return NO_BLOCK;
        const Rung *later = &rungs[MAX(a, b)];
        a = MIN(a, b);
        b = later->jump >= a ? later->jump : later->parent;
    }
    return a;
}

// Takes each block's parent for the common dominator of its earlier predecessors, which is right if
// the graph is reducible. False if that would take more than linear time, or a block has none.
static bool guess_parents(const Function *function, BlockId *parents) {
    enum {
        STEPS_PER_BLOCK = 16
    };
    int64_t budget = (int64_t)STEPS_PER_BLOCK * function->blocks.count;
    Rung *rungs = NEW_UNINITIALISED(function->scratch, Rung, function->blocks.count);
    rungs[ENTRY_BLOCK] = (Rung){ENTRY_BLOCK, ENTRY_BLOCK, 0};
    parents[ENTRY_BLOCK] = ENTRY_BLOCK;
    for (BlockId block = 1; block < function->blocks.count; block++) {
        BlockId common = NO_BLOCK;
        VEC_FOR_EACH (other, &ir_block(function, block)->predecessors)
            if (*other < block)
                common =
                    common == NO_BLOCK ? *other : common_ancestor(rungs, common, *other, &budget);
        if (common == NO_BLOCK || budget < 0)
            return false;
        parents[block] = common;
        rungs[block] = rung_below(rungs, common);
    }
    return true;
}

// An edge back to a block that dominates its source changes no block's dominators.
static bool edges_back_close_loops(const Function *function, const Dominators *dominators) {
    for (BlockId block = 0; block < function->blocks.count; block++)
        VEC_FOR_EACH (successor, &ir_block(function, block)->successors)
            if (*successor < block && !dominates(dominators, *successor, block))
                return false;
    return true;
}

static void rank_blocks(Dominators *dominators, uint32_t count, Arena *scratch) {
    memset(dominators->size, 0, count * sizeof *dominators->size);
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

static Dominators compute_dominators(const Function *function) {
    Arena *arena = function->arena;
    uint32_t count = function->blocks.count;
    Dominators dominators = {.parent = NEW_UNINITIALISED(arena, BlockId, count),
                             .rank = NEW_UNINITIALISED(arena, uint32_t, count),
                             .size = NEW_UNINITIALISED(arena, uint32_t, count),
                             .by_rank = NEW_UNINITIALISED(arena, BlockId, count)};
    if (guess_parents(function, dominators.parent)) {
        rank_blocks(&dominators, count, function->scratch);
        if (edges_back_close_loops(function, &dominators))
            return dominators;
    }
    find_parents(function, dominators.parent);
    rank_blocks(&dominators, count, function->scratch);
    return dominators;
}

Dominators find_dominators(const Function *function) {
    GraphFacts *facts = current_graph_facts(function);
    if (!facts->dominators.parent)
        facts->dominators = compute_dominators(function);
    return facts->dominators;
}

#include "ir/graph_facts.h"

static bool has_same_edges(const Function *function, const IndexList *edges) {
    uint32_t at = 0;
    VEC_FOR_EACH (block, &function->blocks) {
        if (at == edges->count || edges->items[at] != block->successors.count)
            return false;
        at++;
        for (uint32_t i = 0; i < block->successors.count; i++)
            if (edges->items[at++] != block->successors.items[i])
                return false;
    }
    return at == edges->count;
}

GraphFacts *current_graph_facts(const Function *function) {
    GraphFacts *facts = function->graph_facts;
    if (has_same_edges(function, &facts->edges))
        return facts;
    IndexList edges = facts->edges;
    edges.count = 0;
    vec_reserve(function->arena, &edges, 3 * (size_t)function->blocks.count);
    VEC_FOR_EACH (block, &function->blocks) {
        vec_push(function->arena, &edges, block->successors.count);
        VEC_FOR_EACH (successor, &block->successors)
            vec_push(function->arena, &edges, *successor);
    }
    *facts = (GraphFacts){.edges = edges};
    return facts;
}

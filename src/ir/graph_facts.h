// The dominators and loops that were found last, kept because most passes leave the graph alone.
// They come with a copy of the edges that they were found for, and every use compares that with the
// present edges. So no pass has to say that it changed the graph, and none can forget to.
#ifndef WAVELC_IR_GRAPH_FACTS_H
#define WAVELC_IR_GRAPH_FACTS_H

#include "ir/dominators.h"
#include "ir/loops.h"

typedef struct GraphFacts {
    IndexList edges;       // For each block, how many successors it has, and then those.
    Dominators dominators; // Zero until they are asked for.
    Loops loops;           // Likewise.
} GraphFacts;

// The function's facts, emptied if its graph has changed.
GraphFacts *current_graph_facts(const Function *function);

#endif

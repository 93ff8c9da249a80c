// The natural loops of a function that is reducible and sorted (cfg_sort).
#ifndef WAVELC_IR_LOOPS_H
#define WAVELC_IR_LOOPS_H

#include "ir/function.h"

// Loop 0 stands for the whole function. Loops are numbered in preorder of their tree, so those
// inside a loop follow it directly.
typedef uint32_t LoopId;
#define NO_LOOP ((LoopId)0)

typedef struct {
    BlockId header;
    LoopId parent;
    LoopId end; // One past the last loop inside this one.
    uint32_t depth;
    uint32_t height; // How many levels of loops lie inside it.
    // Its blocks are blocks[first_block] and the block_count - 1 after it, inner loops included.
    uint32_t first_block;
    uint32_t block_count;
} Loop;

// The arrays are shared by all who ask: see ir/graph_facts.h.
typedef struct {
    Loop *loops;
    uint32_t count;
    LoopId *innermost; // For each block.
    // All blocks, in an order where each loop is contiguous, starts with its header, and only
    // edges that close a loop go backwards.
    BlockId *blocks;
} Loops;

// Whether any edge goes back. The graph need not be reducible.
bool has_loops(const Function *function);
Loops find_loops(const Function *function);

static inline bool loop_contains(const Loops *loops, LoopId loop, BlockId block) {
    return loops->innermost[block] >= loop && loops->innermost[block] < loops->loops[loop].end;
}

// Gives every loop a preheader, which is its header's only predecessor outside the loop and has no
// other successor, and a single latch that is in no inner loop. Leaves the blocks sorted, so the
// header's predecessor with the lower number is the preheader.
void normalise_loops(Function *function);

#endif

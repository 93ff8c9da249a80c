// Lays a large function out in memory in the order of its blocks. Passes leave what they add at the
// end of the arena, and sorting the blocks moves nothing else. Once a function no longer fits the
// processor's cache, every sweep would then wait for memory at each block.
#ifndef WAVELC_IR_COMPACT_H
#define WAVELC_IR_COMPACT_H

#include "ir/function.h"

enum {
    FEWEST_BLOCKS_TO_COMPACT = 4096
};

// Moves the items of the blocks' lists, now that order[i] has become block i.
void ir_compact_lists(Function *function, const BlockId *order);
// Renumbers the values, if an order since the last time was far from the one before. It is for the
// time between passes, when nothing outside the function names one.
void ir_compact_values(Function *function);

#endif

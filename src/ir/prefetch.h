// A sweep that reads only some instructions of each block skips through memory in no steady
// pattern, so the processor does not foresee it, even in a compact function. In a large function,
// such a sweep asks for the blocks ahead of it.
#ifndef WAVELC_IR_PREFETCH_H
#define WAVELC_IR_PREFETCH_H

#include "ir/compact.h"

typedef enum {
    BACKWARDS = -1,
    FORWARDS = 1
} Direction;

enum {
    PREFETCH_DISTANCE = 16, // In blocks.
    MOST_TO_PREFETCH = 16,  // Instructions of one block. A longer one is a steady run of its own.
};

// Out of line, because GCC drops the calls to a function that it sees doing nothing but prefetch.
void prefetch_ir_block(const Function *function, BlockId block);

// Starts to load the instructions that a sweep at `block` will soon come to.
static inline void ir_prefetch_ahead(const Function *function, BlockId block, Direction direction) {
    BlockId ahead = block + (BlockId)(direction * PREFETCH_DISTANCE);
    if (UNLIKELY(function->blocks.count >= FEWEST_BLOCKS_TO_COMPACT) &&
        ahead < function->blocks.count)
        prefetch_ir_block(function, ahead);
}

#endif

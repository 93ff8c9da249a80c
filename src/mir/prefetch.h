// As src/ir/prefetch.h, for the machine IR.
#ifndef WAVELC_MIR_PREFETCH_H
#define WAVELC_MIR_PREFETCH_H

#include "ir/prefetch.h"
#include "mir/mir.h"

void prefetch_mir_blocks(const MirFunction *function, BlockId block, Direction direction);

static inline void mir_prefetch_ahead(const MirFunction *function, BlockId block,
                                      Direction direction) {
    if (UNLIKELY(function->blocks.count >= FEWEST_BLOCKS_TO_COMPACT))
        prefetch_mir_blocks(function, block, direction);
}

#endif

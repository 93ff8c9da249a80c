#include "opt/loop_shape.h"

Loops find_normalised_loops(Function *function) {
    if (!has_loops(function))
        return (Loops){.count = 1};
    normalise_loops(function);
    return find_loops(function);
}

LoopShape loop_shape(const Function *function, const Loops *loops, LoopId id) {
    const Loop *loop = &loops->loops[id];
    const BlockId *predecessors = ir_block(function, loop->header)->predecessors.items;
    uint32_t entry_position = predecessors[1] < predecessors[0];
    LoopShape shape = {.id = id,
                       .header = loop->header,
                       .preheader = predecessors[entry_position],
                       .latch = predecessors[1 - entry_position],
                       .entry_position = entry_position,
                       .blocks = {loops->blocks + loop->first_block, loop->block_count, 0},
                       .sole_exiting = NO_BLOCK};
    uint32_t exits = 0;
    VEC_FOR_EACH (block, &shape.blocks) {
        VEC_FOR_EACH (successor, &ir_block(function, *block)->successors) {
            if (!loop_contains(loops, id, *successor))
                shape.sole_exiting = ++exits == 1 ? *block : NO_BLOCK;
        }
    }
    return shape;
}

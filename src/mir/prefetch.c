#include "mir/prefetch.h"

// Empty beyond either end of the function.
static InstList start_of_block(const MirFunction *function, BlockId block) {
    if (block >= function->blocks.count)
        return (InstList){0};
    InstList insts = mir_block(function, block)->insts;
    insts.count = MIN(insts.count, (uint32_t)MOST_TO_PREFETCH);
    return insts;
}

// The instructions must have arrived before they can say where their operands are.
void prefetch_mir_blocks(const MirFunction *function, BlockId block, Direction direction) {
    InstList far = start_of_block(function, block + (BlockId)(direction * PREFETCH_DISTANCE));
    VEC_FOR_EACH (inst, &far)
        __builtin_prefetch(inst);
    InstList near = start_of_block(function, block + (BlockId)(direction * PREFETCH_DISTANCE / 2));
    VEC_FOR_EACH (inst, &near)
        __builtin_prefetch(inst->operands);
}

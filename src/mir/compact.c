#include "mir/compact.h"

#include "ir/compact.h"

static void compact_edges(MirFunction *function) {
    size_t count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
            count += block->predecessors[graph].count + block->successors[graph].count;
    BlockId *place = NEW_UNINITIALISED(function->arena, BlockId, count);
    VEC_FOR_EACH (block, &function->blocks) {
        for (unsigned graph = 0; graph < GRAPH_COUNT; graph++) {
            place = index_list_move(&block->predecessors[graph], place);
            place = index_list_move(&block->successors[graph], place);
        }
    }
}

void mir_compact(MirFunction *function) {
    if (function->blocks.count < FEWEST_BLOCKS_TO_COMPACT)
        return;
    compact_edges(function);
    size_t count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        count += block->insts.count;
    Inst *place = NEW_UNINITIALISED(function->arena, Inst, count);
    VEC_FOR_EACH (block, &function->blocks) {
        InstList moved = {place, block->insts.count, block->insts.count};
        VEC_FOR_EACH (inst, &block->insts) {
            *place = *inst;
            place++->operands = arena_copy(function->arena, inst->operands,
                                           inst_operand_count(inst) * sizeof(Operand));
        }
        block->insts = moved;
    }
}

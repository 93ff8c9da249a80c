// Moves an instruction that only one side of a branch needs into that side, where a wave that skips
// the side saves it. A load goes too if nothing later in its block may change memory.
#include "ir/builder.h"
#include "ir/dominators.h"
#include "ir/loops.h"
#include "opt/alias.h"
#include "opt/passes.h"

// The least and the greatest dominator rank among the blocks that use a value. The greatest is
// stored as it is and the least inverted, so that both start as zero.
typedef struct {
    uint32_t inverted_least;
    uint32_t greatest;
} UseSpan;

typedef struct {
    Function *function;
    Dominators dominators;
    Loops loops;
    UseSpan *spans;
} Sinker;

static inline void note_use(UseSpan *span, uint32_t rank) {
    span->inverted_least = MAX(span->inverted_least, ~rank);
    span->greatest = MAX(span->greatest, rank);
}

static bool can_receive(const Function *function, const Loops *loops, BlockId block,
                        BlockId successor) {
    return ir_block(function, successor)->predecessors.count == 1 &&
           loops->innermost[successor] == loops->innermost[block];
}

static bool has_side_to_sink_into(const Function *function, const Loops *loops, BlockId block) {
    const IndexList *sides = &ir_block(function, block)->successors;
    return sides->count == 2 && (can_receive(function, loops, block, sides->items[0]) ||
                                 can_receive(function, loops, block, sides->items[1]));
}

// The successor that dominates all uses of the value, or else the block itself.
static BlockId choose_home(const Sinker *sinker, BlockId block, ValueId id) {
    UseSpan span = sinker->spans[id];
    if (~span.inverted_least == sinker->dominators.rank[block])
        return block;
    VEC_FOR_EACH (successor, &ir_block(sinker->function, block)->successors) {
        uint32_t rank = sinker->dominators.rank[*successor];
        if (~span.inverted_least >= rank &&
            span.greatest - rank < sinker->dominators.size[*successor] &&
            can_receive(sinker->function, &sinker->loops, block, *successor))
            return *successor;
    }
    return block;
}

// Brings the lists in line with the blocks that the instructions of `block` now name.
static void distribute(Function *function, BlockId block) {
    Builder builder = {.function = function};
    IndexList body = builder_rewrite_block(&builder, block);
    VEC_FOR_EACH (id, &body)
        if (ir_value(function, *id)->block == block)
            builder_place(&builder, *id);
    VEC_FOR_EACH (successor, &ir_block(function, block)->successors) {
        IndexList own = builder_rewrite_block(&builder, *successor);
        VEC_FOR_EACH (id, &body)
            if (*successor != block && ir_value(function, *id)->block == *successor)
                builder_place(&builder, *id);
        VEC_FOR_EACH (id, &own)
            builder_place(&builder, *id);
    }
}

// A hidden argument comes with the others, and anywhere later would be waited for again.
static bool loads_hidden_argument(const Function *function, const Value *load) {
    return ir_value(function, locate_bytes(function, load).base)->op == IR_IMPLICITARG_PTR;
}

static inline void note_uses(const Sinker *sinker, const Value *user) {
    uint32_t rank = sinker->dominators.rank[user->block];
    FOR_EACH_OPERAND (operand, user)
        note_use(&sinker->spans[*operand], rank);
}

static void sink_from_block(const Sinker *sinker, BlockId id) {
    Function *function = sinker->function;
    const IndexList body = ir_block(function, id)->body;
    bool memory_is_settled = true;
    bool moved = false;
    for (uint32_t i = body.count; i-- > 0;) {
        Value *value = ir_value(function, body.items[i]);
        if (op_is(value->op, PROPERTY_PURE) ||
            (value->op == IR_LOAD && memory_is_settled && access_is_plain(value))) {
            BlockId home = choose_home(sinker, id, body.items[i]);
            if (home != id && (value->op != IR_LOAD || !loads_hidden_argument(function, value))) {
                value->block = home;
                moved = true;
            }
        } else if (!op_is(value->op, PROPERTY_TERMINATOR) && value_has_effects(value)) {
            memory_is_settled = false;
        }
        note_uses(sinker, value);
    }
    if (moved)
        distribute(function, id);
}

void sink_into_branches(Function *function) {
    uint32_t count = function->blocks.count;
    if (count == 1)
        return;
    Loops loops = find_loops(function);
    BlockId first = 0;
    while (first < count && !has_side_to_sink_into(function, &loops, first))
        first++;
    if (first == count)
        return;

    Sinker sinker = {function, find_dominators(function), loops,
                     NEW_ARRAY(function->scratch, UseSpan, function->value_count)};
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (phi, &block->phis)
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                note_use(&sinker.spans[ir_value(function, *phi)->operands[i]],
                         sinker.dominators.rank[block->predecessors.items[i]]);
    for (BlockId block = count; block-- > first;) {
        if (has_side_to_sink_into(function, &loops, block)) {
            sink_from_block(&sinker, block);
            continue;
        }
        VEC_FOR_EACH (id, &ir_block(function, block)->body)
            note_uses(&sinker, ir_value(function, *id));
    }
}

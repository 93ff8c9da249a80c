// Front ends compute addresses and bounds checks long before they are needed, and each would hold
// a register all that time. This moves them down: to the last block that dominates their uses and
// is in no further loop, and there to just before the first use.
//
// Only index arithmetic moves: short chains of cheap operations on arguments, IDs and loop
// counters. Those roots are few, so keeping them alive costs little. Moving other arithmetic would
// keep its operands alive in place of its result.
//
// On the way it drops the instructions that the other combining passes have left unused.
#include "combine/passes.h"
#include "ir/builder.h"
#include "ir/dominators.h"
#include "ir/loops.h"
#include "ir/prefetch.h"
#include "opt/induction.h"

enum {
    MAX_CHAIN = 16,
};

// What a value's entry in `heights` says. Above these, it moves, and has a chain so long under it.
enum {
    NOT_AN_INDEX,
    ROOT,
};

typedef struct {
    Function *function;
    Dominators dominators;
    Loops loops;
    uint8_t *heights;
    bool *is_used;
    BlockId *targets; // For a value that is waiting to be placed, its block plus one.
    ValueId *next;    // The lists of those that go to each block, in their old order.
    ValueId *first;
} Sinker;

static bool is_cheap(const Value *value) {
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_SSUB_SAT:
    case IR_MUL:
    case IR_HW_MUL_U24:
    case IR_HW_MUL_I24:
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_ICMP:
    case IR_SELECT:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
    case IR_BUILD:
    case IR_ADDRSPACECAST:
    case IR_PTRADD: return true;
    default: return false;
    }
}

// The sizes of the grid are in SGPRs from the start, like the arguments.
static bool is_hidden_argument(const Function *function, const Value *value) {
    if (value->op == IR_EXTRACT)
        value = ir_operand(function, value, 0);
    return value->op == IR_LOAD && ir_operand(function, value, 0)->op == IR_IMPLICITARG_PTR;
}

static uint8_t height_of(const Sinker *sinker, const Value *value) {
    const Function *function = sinker->function;
    if (!is_cheap(value))
        return value->op == IR_ALLOCA || is_hidden_argument(function, value) ||
                       (op_is(value->op, PROPERTY_PURE) && !value->operand_count)
                   ? ROOT
                   : NOT_AN_INDEX;
    // A constant offset from anything costs no more alive than its result would.
    if (value->op == IR_PTRADD && value_is_constant(ir_operand(function, value, 1)) &&
        sinker->heights[value->operands[0]] == NOT_AN_INDEX)
        return ROOT + 1;
    uint8_t height = ROOT;
    FOR_EACH_OPERAND (operand, value) {
        uint8_t below = sinker->heights[*operand];
        if (below == NOT_AN_INDEX && ir_value(function, *operand)->block != NO_BLOCK)
            return NOT_AN_INDEX;
        height = MAX(height, below);
    }
    return height < MAX_CHAIN ? height + 1 : NOT_AN_INDEX;
}

static void find_heights(Sinker *sinker) {
    const Function *function = sinker->function;
    VEC_FOR_EACH (block, &function->blocks) {
        Induction induction;
        VEC_FOR_EACH (id, &block->phis)
            if (match_induction(function, *id, &induction))
                sinker->heights[*id] = ROOT;
        VEC_FOR_EACH (id, &block->body)
            sinker->heights[*id] = height_of(sinker, ir_value(function, *id));
    }
}

static inline void note_use(const Sinker *sinker, ValueId id, BlockId block) {
    sinker->is_used[id] = true;
    if (sinker->heights[id] <= ROOT)
        return;
    BlockId *target = &sinker->targets[id];
    if (*target && *target != block + 1)
        block = common_dominator(&sinker->dominators, *target - 1, block);
    *target = block + 1;
}

// Goes up from `block` until it is in no loop that `home` is not in.
static BlockId outside_further_loops(const Sinker *sinker, BlockId block, BlockId home) {
    const Loops *loops = &sinker->loops;
    while (block != home && !loop_contains(loops, loops->innermost[block], home))
        block = sinker->dominators.parent[loops->loops[loops->innermost[block]].header];
    return block;
}

// Users come before their operands here, so each value knows where its users end up.
static void find_targets(Sinker *sinker) {
    const Function *function = sinker->function;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->phis)
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                note_use(sinker, ir_value(function, *id)->operands[i],
                         block->predecessors.items[i]);
    for (BlockId block = function->blocks.count; block-- > 0;) {
        ir_prefetch_ahead(function, block, BACKWARDS);
        const IndexList *body = &ir_block(function, block)->body;
        for (uint32_t i = body->count; i-- > 0;) {
            ValueId id = body->items[i];
            const Value *value = ir_value(function, id);
            if (!sinker->is_used[id] && !value_has_effects(value))
                continue;
            sinker->is_used[id] = true;
            BlockId target = block;
            if (sinker->targets[id]) {
                target = outside_further_loops(sinker, sinker->targets[id] - 1, block);
                sinker->targets[id] = target + 1;
                sinker->next[id] = sinker->first[target];
                sinker->first[target] = id;
            }
            FOR_EACH_OPERAND (operand, value)
                note_use(sinker, *operand, target);
        }
    }
}

// The recursion is as deep as a chain.
static void place(Sinker *sinker, Builder *builder, ValueId id) {
    const Value *value = ir_value(sinker->function, id);
    sinker->targets[id] = 0;
    FOR_EACH_OPERAND (operand, value)
        if (sinker->targets[*operand])
            place(sinker, builder, *operand);
    builder_place(builder, id);
}

static void rewrite_block(Sinker *sinker, BlockId block) {
    Builder builder = {.function = sinker->function};
    IndexList old = builder_rewrite_block(&builder, block);
    ValueId terminator = vec_pop(&old);
    VEC_FOR_EACH (id, &old)
        if (sinker->heights[*id] <= ROOT && sinker->is_used[*id])
            place(sinker, &builder, *id);
    // A branch's compare goes last, where nothing overwrites its result.
    const Value *branch = ir_value(sinker->function, terminator);
    for (ValueId id = sinker->first[block]; id; id = sinker->next[id])
        if (sinker->targets[id] && !(branch->operand_count && branch->operands[0] == id))
            place(sinker, &builder, id);
    place(sinker, &builder, terminator);
}

void sink_index_arithmetic(Function *function) {
    Arena *scratch = function->scratch;
    Sinker sinker = {
        .function = function,
        .dominators = find_dominators(function),
        .loops = find_loops(function),
        .heights = NEW_ARRAY(scratch, uint8_t, function->value_count),
        .is_used = NEW_ARRAY(scratch, bool, function->value_count),
        .targets = NEW_ARRAY(scratch, BlockId, function->value_count),
        .next = NEW_UNINITIALISED(scratch, ValueId, function->value_count),
        .first = NEW_ARRAY(scratch, ValueId, function->blocks.count),
    };
    find_heights(&sinker);
    find_targets(&sinker);
    for (BlockId block = 0; block < function->blocks.count; block++)
        rewrite_block(&sinker, block);
}

// Memory serves the lanes that update one word one after another. Where they all bring the same
// operand, as with a counter, the first lane updates it for the wave, and each of the others works
// out what it would have found.
#include "combine/passes.h"
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/dead_code.h"
#include "ir/uniformity.h"

// IR_NONE for an update that is not combined.
static Op arithmetic_of(const Value *update) {
    switch (update->predicate) {
    case ATOMIC_ADD: return IR_ADD;
    case ATOMIC_SUB: return IR_SUB;
    case ATOMIC_AND: return IR_AND;
    case ATOMIC_OR: return IR_OR;
    case ATOMIC_XOR: return IR_XOR;
    case ATOMIC_MAX: return IR_SMAX;
    case ATOMIC_MIN: return IR_SMIN;
    case ATOMIC_UMAX: return IR_UMAX;
    case ATOMIC_UMIN: return IR_UMIN;
    default: return IR_NONE;
    }
}

// A test such as `id == 0` has most likely left one lane already.
static bool follows_equality(const Function *function, const Uniformity *uniformity, BlockId id) {
    const IndexList *predecessors = &ir_block(function, id)->predecessors;
    const Value *branch =
        predecessors->count == 1 ? ir_terminator(function, predecessors->items[0]) : NULL;
    if (!branch || branch->op != IR_COND_BR || !is_divergent(uniformity, branch->operands[0]))
        return false;
    const Value *test = ir_operand(function, branch, 0);
    bool is_taken = ir_block(function, branch->block)->successors.items[0] == id;
    if (test->op != IR_ICMP || test->predicate != (is_taken ? ICMP_EQ : ICMP_NE))
        return false;
    const Value *tested = ir_operand(function, test, 0);
    if (tested->op == IR_AND || tested->op == IR_OR)
        tested = ir_operand(function, tested, 0);
    return tested->op >= IR_WORKITEM_ID_X && tested->op <= IR_WORKITEM_ID_Z;
}

static bool is_integer_update(const Value *value) {
    return value->op == IR_ATOMIC_RMW && value->type == TYPE_I32 &&
           arithmetic_of(value) != IR_NONE && !(value->access.traits & ACCESS_VOLATILE);
}

static bool is_combinable(const Function *function, const Loops *loops,
                          const Uniformity *uniformity, const Value *update) {
    unsigned space = type_address_space(ir_operand(function, update, 0)->type);
    for (uint32_t i = 0; i < update->operand_count; i++) {
        BlockId home = ir_operand(function, update, i)->block;
        if (is_divergent(uniformity, update->operands[i]) ||
            (home != NO_BLOCK && leaves_divergent_loop(loops, uniformity, home, update->block)))
            return false;
    }
    return (space == SPACE_GLOBAL || space == SPACE_LOCAL) &&
           !follows_equality(function, uniformity, update->block);
}

typedef struct {
    ValueId all;
    ValueId earlier; // Than each lane itself.
} LaneCounts;

static LaneCounts count_lanes(Builder *builder) {
    Function *function = builder->function;
    ValueId active = build_unary(builder, IR_BALLOT, integer_type(function->chip->wave_size),
                                 ir_constant(function, TYPE_I1, true));
    bool is_wide = function->chip->wave_size == 64;
    ValueId low = is_wide ? build_unary(builder, IR_TRUNC, TYPE_I32, active) : active;
    LaneCounts counts = {.all = build_unary(builder, IR_CTPOP, TYPE_I32, low)};
    counts.earlier = build_binary(builder, IR_MBCNT_LO, low, ir_zero(function, TYPE_I32));
    if (!is_wide)
        return counts;
    ValueId high = build_binary(builder, IR_LSHR, active, ir_constant(function, TYPE_I32, 32));
    high = build_unary(builder, IR_TRUNC, TYPE_I32, high);
    counts.all =
        build_binary(builder, IR_ADD, counts.all, build_unary(builder, IR_CTPOP, TYPE_I32, high));
    counts.earlier = build_binary(builder, IR_MBCNT_HI, high, counts.earlier);
    return counts;
}

// For these, doing it twice is not the same as doing it once.
static bool accumulates(Op op) {
    return op == IR_ADD || op == IR_SUB || op == IR_XOR;
}

// The operand that does as much as `count` updates.
static ValueId repeated(Builder *builder, Op op, ValueId operand, ValueId count) {
    if (op == IR_XOR)
        count = build_binary(builder, IR_AND, count, ir_constant(builder->function, TYPE_I32, 1));
    return build_binary(builder, IR_MUL, count, operand);
}

// Leaves the builder in the block after the update.
static void build_combined(Builder *builder, ValueId id) {
    Function *function = builder->function;
    ValueId copy = ir_clone_value(function, ir_value(function, id));
    Value *update = ir_value(function, copy);
    Op op = arithmetic_of(update);
    ValueId operand = update->operands[1];
    builder->position = update->position;
    LaneCounts lanes = count_lanes(builder);
    ValueId is_first = build_compare(builder, ICMP_EQ, lanes.earlier, ir_zero(function, TYPE_I32));
    BlockId work = ir_new_block(function);
    BlockId after = ir_new_block(function);
    cfg_move_successors(function, builder->block, after);
    build_conditional_branch(builder, is_first, work, after);

    builder->block = work;
    if (accumulates(op))
        update->operands[1] = repeated(builder, op, operand, lanes.all);
    builder_place(builder, copy);
    build_branch(builder, after);

    builder->block = after;
    ValueId found = ir_new_phi(function, after, TYPE_I32);
    ir_value(function, found)->operands[0] = ir_undef(function, TYPE_I32);
    ir_value(function, found)->operands[1] = copy;
    found = build_unary(builder, IR_READFIRSTLANE, TYPE_I32, found);
    if (accumulates(op))
        found = build_binary(builder, op, found, repeated(builder, op, operand, lanes.earlier));
    else
        found = build_select(builder, is_first, found, build_binary(builder, op, found, operand));
    ir_replace(function, id, found);
}

// NULL if there is none.
static const uint64_t *choose_updates(const Function *function) {
    Loops loops;
    Uniformity uniformity = {0};
    uint64_t *chosen = NULL;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            if (!is_integer_update(ir_value(function, *id)))
                continue;
            if (!uniformity.divergent_values) {
                loops = find_loops(function);
                uniformity = find_uniformity(function, &loops);
            }
            if (!is_combinable(function, &loops, &uniformity, ir_value(function, *id)))
                continue;
            chosen = chosen ? chosen : bitset_new(function->scratch, function->value_count);
            bitset_add(chosen, *id);
        }
    }
    return chosen;
}

void combine_uniform_atomics(Function *function) {
    const uint64_t *chosen = ir_may_have(function, IR_ATOMIC_RMW) ? choose_updates(function) : NULL;
    if (!chosen)
        return;
    Builder builder = {.function = function};
    for (BlockId block = function->blocks.count; block-- > 0;) {
        IndexList old = builder_rewrite_block(&builder, block);
        VEC_FOR_EACH (id, &old) {
            if (bitset_has(chosen, *id))
                build_combined(&builder, *id);
            else
                builder_place(&builder, *id);
        }
    }
    ir_resolve_all(function);
    ir_remove_dead_code(function);
    cfg_sort(function);
}

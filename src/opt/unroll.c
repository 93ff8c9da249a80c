// Unrolls and peels innermost loops, as unroll_policy.c plans it. A loop that has lost its inner
// loops gets its turn in the next round.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "opt/passes.h"
#include "opt/unroll_policy.h"

enum {
    MAX_ROUNDS = 4,
    MAX_FUNCTION_VALUES = 1 << 20,
};

typedef struct {
    Function *function;
    Loops loops;
    LoopShape shape;
    ValueId *copies; // For each value of the loop, its twin in the newest iteration; else 0.
    BlockId *block_copies;
    ValueId *incoming; // Room for a value for each phi of the header.
    Builder builder;
} Unroller;

static ValueId copy_of(const Unroller *unroller, ValueId id) {
    return unroller->copies[id] ? unroller->copies[id] : id;
}

static ValueId copy_value(Unroller *unroller, ValueId id) {
    ValueId copy_id = ir_clone_value(unroller->function, ir_value(unroller->function, id));
    const Value *copy = ir_value(unroller->function, copy_id);
    FOR_EACH_OPERAND (operand, copy)
        *operand = copy_of(unroller, *operand);
    return unroller->copies[id] = copy_id;
}

static void copy_edges(Unroller *unroller, const IndexList *from, IndexList *to) {
    VEC_FOR_EACH (block, from)
        vec_push(unroller->function->arena, to, unroller->block_copies[*block]);
}

// The header's copy goes on in the builder's block, and the latch's is left without its branch.
static void copy_iteration(Unroller *unroller) {
    Function *function = unroller->function;
    const LoopShape *shape = &unroller->shape;
    VEC_FOR_EACH (id, &shape->blocks)
        unroller->block_copies[*id] =
            *id == shape->header ? unroller->builder.block : ir_new_block(function);
    VEC_FOR_EACH (id, &shape->blocks) {
        const Block *original = ir_block(function, *id);
        unroller->builder.block = unroller->block_copies[*id];
        Block *copy = ir_block(function, unroller->builder.block);
        if (*id != shape->header) {
            copy_edges(unroller, &original->predecessors, &copy->predecessors);
            VEC_FOR_EACH (phi, &original->phis) {
                vec_push(function->arena, &copy->phis, copy_value(unroller, *phi));
                ir_value(function, vec_last(&copy->phis))->block = unroller->builder.block;
            }
        }
        if (*id != shape->latch)
            copy_edges(unroller, &original->successors, &copy->successors);
        for (uint32_t i = 0; i < original->body.count - (*id == shape->latch); i++)
            builder_place(&unroller->builder, copy_value(unroller, original->body.items[i]));
    }
    unroller->builder.block = unroller->block_copies[shape->latch];
}

// Lets the header's phis take their values from one predecessor, all at once.
static void enter_header(Unroller *unroller, bool is_first_trip) {
    const IndexList *phis = &ir_block(unroller->function, unroller->shape.header)->phis;
    uint32_t position = unroller->shape.entry_position ^ !is_first_trip;
    ValueId *incoming = unroller->incoming;
    for (uint32_t i = 0; i < phis->count; i++)
        incoming[i] =
            copy_of(unroller, ir_value(unroller->function, phis->items[i])->operands[position]);
    for (uint32_t i = 0; i < phis->count; i++)
        unroller->copies[phis->items[i]] = incoming[i];
}

// Starts the loop that stays at `top`, with a phi for each of the header's.
static void open_loop(Unroller *unroller, BlockId top) {
    Function *function = unroller->function;
    VEC_FOR_EACH (id, &ir_block(function, unroller->shape.header)->phis) {
        ValueId phi = ir_new_phi(function, top, ir_type(function, *id));
        ir_value(function, phi)->operands[0] = unroller->copies[*id];
        unroller->copies[*id] = phi;
    }
}

// Makes the last copy of the step add the whole stride to the new phi, so that this is seen to be a
// counter at once.
static void join_steps(Unroller *unroller, BlockId top, const UnrollPlan *plan) {
    Function *function = unroller->function;
    uint32_t place = index_list_find(&ir_block(function, plan->shape.header)->phis, plan->counter);
    Value *step = ir_value(function, unroller->copies[plan->induction.next]);
    step->operands[0] = ir_block(function, top)->phis.items[place];
    step->operands[1] =
        ir_constant(function, step->type, (uint64_t)plan->induction.step * plan->factor);
    step->flags = 0;
}

// Branches back to `top`, or on to a new block, in which the builder is left.
static void close_loop(Unroller *unroller, BlockId top, const UnrollPlan *plan) {
    Function *function = unroller->function;
    const LoopShape *shape = &unroller->shape;
    uint32_t side = exit_side(function, &unroller->loops, shape);
    ValueId branch = copy_value(unroller, vec_last(&ir_block(function, shape->latch)->body));
    ir_value(function, branch)->flags |= FLAG_NO_UNROLL;
    if (plan->last)
        ir_value(function, branch)->operands[0] =
            build_compare(&unroller->builder, side ? ICMP_NE : ICMP_EQ,
                          unroller->copies[plan->induction.next], plan->last);
    builder_place(&unroller->builder, branch);
    BlockId after = ir_new_block(function);
    for (uint32_t i = 0; i < 2; i++)
        cfg_add_edge(function, unroller->builder.block, i == side ? after : top);
    unroller->builder.block = after;

    const IndexList *phis = &ir_block(function, shape->header)->phis;
    for (uint32_t i = 0; i < phis->count; i++)
        ir_value(function, ir_block(function, top)->phis.items[i])->operands[1] = copy_of(
            unroller, ir_value(function, phis->items[i])->operands[1 - shape->entry_position]);
}

// What follows the loop sees its last iteration.
static void replace_originals(Unroller *unroller) {
    VEC_FOR_EACH (id, &unroller->shape.blocks) {
        const Block *block = ir_block(unroller->function, *id);
        VEC_FOR_EACH (value, &block->phis)
            ir_replace(unroller->function, *value, unroller->copies[*value]);
        for (uint32_t i = 0; i + 1 < block->body.count; i++)
            ir_replace(unroller->function, block->body.items[i],
                       unroller->copies[block->body.items[i]]);
    }
}

// Starts a block after the builder's.
static BlockId follow_with_block(Unroller *unroller) {
    BlockId next = ir_new_block(unroller->function);
    build(&unroller->builder, IR_BR, TYPE_VOID, NULL, 0);
    cfg_add_edge(unroller->function, unroller->builder.block, next);
    return unroller->builder.block = next;
}

static void copy_as_loop(Unroller *unroller, const UnrollPlan *plan) {
    BlockId top = plan->before ? follow_with_block(unroller) : unroller->builder.block;
    for (uint32_t copy = 0; copy < plan->factor; copy++) {
        enter_header(unroller, copy == 0 && !plan->before);
        if (copy == 0)
            open_loop(unroller, top);
        copy_iteration(unroller);
    }
    join_steps(unroller, top, plan);
    close_loop(unroller, top, plan);
}

// The original blocks are left unreachable.
static void unroll(Unroller *unroller, const UnrollPlan *plan) {
    Function *function = unroller->function;
    const LoopShape *shape = &plan->shape;
    unroller->shape = *shape;
    unroller->incoming = NEW_UNINITIALISED(function->scratch, ValueId,
                                           ir_block(function, shape->header)->phis.count);
    BlockId first = ir_new_block(function);
    index_list_replace(&ir_block(function, shape->preheader)->successors, shape->header, first);
    vec_push(function->arena, &ir_block(function, first)->predecessors, shape->preheader);
    unroller->builder = (Builder){function, first, ir_terminator(function, shape->latch)->position};

    for (uint32_t copy = 0; copy < plan->before; copy++) {
        enter_header(unroller, copy == 0);
        copy_iteration(unroller);
    }
    if (plan->factor)
        copy_as_loop(unroller, plan);
    if (plan->last) {
        enter_header(unroller, false);
        unroller->copies[plan->counter] = plan->last;
        copy_iteration(unroller);
    }

    uint32_t side = exit_side(function, &unroller->loops, shape);
    BlockId exit = ir_block(function, shape->latch)->successors.items[side];
    build(&unroller->builder, IR_BR, TYPE_VOID, NULL, 0);
    vec_push(function->arena, &ir_block(function, unroller->builder.block)->successors, exit);
    index_list_replace(&ir_block(function, exit)->predecessors, shape->latch,
                       unroller->builder.block);
    replace_originals(unroller);
}

// Operands are left unresolved, for the sweep that follows.
static bool run_round(Function *function) {
    Unroller unroller = {.function = function, .loops = find_normalised_loops(function)};
    UnrollPlans plans = plan_unrolling(function, &unroller.loops);
    if (plans.count == 0)
        return false;
    unroller.copies = NEW_ARRAY(function->scratch, ValueId, function->value_count);
    unroller.block_copies = NEW_ARRAY(function->scratch, BlockId, function->blocks.count);
    VEC_FOR_EACH (plan, &plans)
        if (function->value_count < MAX_FUNCTION_VALUES)
            unroll(&unroller, plan);
    cfg_sort(function);
    return true;
}

void unroll_loops(Function *function) {
    for (unsigned round = 0; round < MAX_ROUNDS && run_round(function); round++) {
        tidy_cfg_unresolved(function);
        simplify(function);
    }
}

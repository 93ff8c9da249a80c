// Removes constant branches, empty blocks and needless jumps, and turns small diamonds and
// triangles without effects into selects, which cost less than changing the exec mask. Triangles in
// a row that test one condition become one, so that their accesses can be merged and overlapped.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/prefetch.h"
#include "opt/alias.h"
#include "opt/passes.h"

enum {
    MAX_ROUNDS = 6,         // Each takes one more level of nested diamonds.
    SPECULATION_BUDGET = 8, // For both arms and the selects, in simple instructions.
    TOO_COSTLY = SPECULATION_BUDGET + 1,
    MAX_BETWEEN_TRIANGLES = 256, // Instructions. Those that stay are looked at for each triangle.
};

typedef struct {
    Function *function;
    bool makes_selects;
    bool replaced_values;
} Tidier;

static ValueId incoming(const Function *function, const Value *phi, uint32_t position) {
    return ir_resolve(function, phi->operands[position]);
}

static void make_unconditional(Function *function, Value *branch) {
    ir_set_op(function, branch, IR_BR);
    branch->operand_count = 0;
}

static bool is_dead_end(const Function *function, BlockId id) {
    const Block *block = ir_block(function, id);
    return block->successors.count == 0 &&
           ir_value(function, block->body.items[0])->op == IR_UNREACHABLE;
}

static bool fold_constant_branch(Function *function, BlockId block) {
    Value *branch = ir_terminator(function, block);
    if (branch->op != IR_COND_BR)
        return false;
    const Value *condition = ir_value(function, ir_resolve(function, branch->operands[0]));
    const BlockId *targets = ir_block(function, block)->successors.items;
    uint32_t untaken;
    if (value_is_constant(condition))
        untaken = (uint32_t)condition->bits;
    else if (is_dead_end(function, targets[0]) || is_dead_end(function, targets[1]))
        untaken = is_dead_end(function, targets[1]);
    else
        return false;
    cfg_remove_edge(function, block, targets[untaken]);
    make_unconditional(function, branch);
    return true;
}

// Puts the instructions of `from` before the terminator of `to`, and leaves the former's own.
static void move_body(Function *function, BlockId from, BlockId to) {
    Builder builder = {.function = function};
    ValueId terminator = builder_reopen_block(&builder, to);
    const IndexList *body = &ir_block(function, from)->body;
    for (uint32_t i = 0; i + 1 < body->count; i++)
        builder_place(&builder, body->items[i]);
    builder_place(&builder, terminator);
}

static bool absorb_successor(Tidier *tidier, BlockId id) {
    Function *function = tidier->function;
    Block *block = ir_block(function, id);
    if (block->successors.count != 1)
        return false;
    BlockId next_id = block->successors.items[0];
    Block *next = ir_block(function, next_id);
    if (next->predecessors.count != 1)
        return false;
    VEC_FOR_EACH (phi, &next->phis) {
        ir_replace(function, *phi, ir_value(function, *phi)->operands[0]);
        tidier->replaced_values = true;
    }
    move_body(function, next_id, id);
    vec_last(&block->body) = vec_last(&next->body);
    ir_terminator(function, id)->block = id;
    cfg_move_successors(function, next_id, id);
    *next = (Block){0};
    return true;
}

// Whether the block only lies on the way from one block to another.
static bool is_passage(const Block *block) {
    return block->predecessors.count == 1 && block->successors.count == 1 && block->phis.count == 0;
}

static bool bypass_empty_successor(Function *function, BlockId id, uint32_t side) {
    Block *block = ir_block(function, id);
    BlockId empty_id = block->successors.items[side];
    Block *empty = ir_block(function, empty_id);
    if (!is_passage(empty) || empty->body.count != 1)
        return false;
    BlockId target = empty->successors.items[0];
    if (target == block->successors.items[1 - side])
        return false;
    block->successors.items[side] = target;
    cfg_replace_predecessor(function, target, empty_id, id);
    ir_terminator(function, id)->flags |= ir_terminator(function, empty_id)->flags;
    *empty = (Block){0};
    return true;
}

static unsigned dwords_of(Type type) {
    return type_is_aggregate(type) ? TOO_COSTLY : type_dwords(type);
}

static unsigned speculation_cost(const Value *value) {
    switch (value->op) {
    case IR_BITCAST:
    case IR_TRUNC:
    case IR_FNEG:
    case IR_FABS:
    case IR_BUILD: return 0;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
    case IR_FDIV:
    case IR_FREM:
    case IR_SQRT:
    case IR_EXP:
    case IR_EXP2:
    case IR_EXP10:
    case IR_LOG:
    case IR_LOG2:
    case IR_LOG10:
    case IR_POW:
    case IR_SIN:
    case IR_COS: return TOO_COSTLY;
    default: return op_is(value->op, PROPERTY_PURE) ? dwords_of(value->type) : TOO_COSTLY;
    }
}

// The blocks from which the two ways out of `head` enter their join: an arm, or the head itself.
typedef struct {
    BlockId head;
    BlockId join;
    BlockId last[2];
    uint32_t positions[2]; // Among the join's predecessors.
} Diamond;

static bool match_diamond(const Function *function, BlockId head, Diamond *diamond) {
    BlockId ends[2];
    for (uint32_t side = 0; side < 2; side++) {
        const BlockId *targets = ir_block(function, head)->successors.items;
        const Block *arm = ir_block(function, targets[side]);
        diamond->last[side] = is_passage(arm) ? targets[side] : head;
        ends[side] = is_passage(arm) ? arm->successors.items[0] : targets[side];
    }
    diamond->head = head;
    diamond->join = ends[0];
    if (ends[0] != ends[1])
        return false;
    for (uint32_t side = 0; side < 2; side++)
        diamond->positions[side] = cfg_predecessor_position(function, diamond->last[side], ends[0]);
    return true;
}

// With a budget of 0, only a diamond that does nothing at all is within it.
static bool is_within_budget(const Function *function, const Diamond *diamond, unsigned budget) {
    unsigned cost = 0;
    for (uint32_t side = 0; side < 2; side++) {
        if (diamond->last[side] == diamond->head)
            continue;
        const IndexList *body = &ir_block(function, diamond->last[side])->body;
        for (uint32_t i = 0; i + 1 < body->count; i++) {
            cost += speculation_cost(ir_value(function, body->items[i]));
            if (cost > budget)
                return false;
        }
    }
    VEC_FOR_EACH (id, &ir_block(function, diamond->join)->phis) {
        const Value *phi = ir_value(function, *id);
        if (incoming(function, phi, diamond->positions[0]) !=
            incoming(function, phi, diamond->positions[1]))
            cost += dwords_of(phi->type);
    }
    return cost <= budget;
}

static void flatten_diamond(Function *function, const Diamond *diamond) {
    BlockId head = diamond->head;
    for (uint32_t side = 0; side < 2; side++)
        if (diamond->last[side] != head)
            move_body(function, diamond->last[side], head);

    ValueId branch_id = vec_pop(&ir_block(function, head)->body);
    Value *branch = ir_value(function, branch_id);
    Builder builder = {function, head, branch->position};
    Block *join = ir_block(function, diamond->join);
    VEC_FOR_EACH (id, &join->phis) {
        Value *phi = ir_value(function, *id);
        ValueId if_true = incoming(function, phi, diamond->positions[0]);
        ValueId if_false = incoming(function, phi, diamond->positions[1]);
        if (if_true != if_false)
            phi->operands[diamond->positions[0]] =
                build_select(&builder, branch->operands[0], if_true, if_false);
    }
    builder_place(&builder, branch_id);
    make_unconditional(function, branch);

    cfg_remove_edge(function, diamond->last[1], diamond->join);
    cfg_replace_predecessor(function, diamond->join, diamond->last[0], head);
    IndexList *successors = &ir_block(function, head)->successors;
    successors->items[0] = diamond->join;
    successors->count = 1;
    for (uint32_t side = 0; side < 2; side++)
        if (diamond->last[side] != head)
            *ir_block(function, diamond->last[side]) = (Block){0};
}

static ValueId branch_condition(const Function *function, BlockId block) {
    const Value *branch = ir_terminator(function, block);
    return branch->op == IR_COND_BR ? ir_resolve(function, branch->operands[0]) : NO_VALUE;
}

// Whether the diamond has an arm on that side alone, and its join can be reached in no other way.
static bool is_triangle(const Function *function, const Diamond *diamond, uint32_t side) {
    return diamond->last[side] != diamond->head && diamond->last[1 - side] == diamond->head &&
           diamond->join != diamond->head &&
           ir_block(function, diamond->join)->predecessors.count == 2;
}

static bool reads_from_block(const Function *function, const Value *user, BlockId block) {
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (ir_value(function, ir_resolve(function, user->operands[i]))->block == block)
            return true;
    return false;
}

static bool any_reads_from_block(const Function *function, const IndexList *users, BlockId block) {
    VEC_FOR_EACH (id, users)
        if (reads_from_block(function, ir_value(function, *id), block))
            return true;
    return false;
}

// Whether the arm's instructions may come before those of the block, as far as memory goes.
static bool may_overtake(const Function *function, const Block *arm, const Block *block) {
    bool has_loads = false;
    for (uint32_t i = 0; i + 1 < block->body.count; i++) {
        const Value *value = ir_value(function, block->body.items[i]);
        if (op_is(value->op, PROPERTY_PURE))
            continue;
        if (value->op != IR_LOAD || !access_is_plain(value))
            return false;
        has_loads = true;
    }
    for (uint32_t i = 0; has_loads && i + 1 < arm->body.count; i++)
        if (value_has_effects(ir_value(function, arm->body.items[i])))
            return false;
    return true;
}

// Moves what needs nothing of the first triangle from its join to its head, provided that the
// second then needs nothing of that join.
static bool clear_way_between(Function *function, const Diamond *first, const Diamond *second,
                              uint32_t side) {
    BlockId middle = first->join;
    const IndexList *body = &ir_block(function, middle)->body;
    const Block *arm = ir_block(function, second->last[side]);
    if (body->count > MAX_BETWEEN_TRIANGLES ||
        !may_overtake(function, arm, ir_block(function, middle)))
        return false;
    VEC_FOR_EACH (id, body) {
        Value *value = ir_value(function, *id);
        if (op_is(value->op, PROPERTY_PURE) && !reads_from_block(function, value, middle))
            value->block = first->head;
    }
    if (any_reads_from_block(function, &arm->body, middle) ||
        any_reads_from_block(function, &ir_block(function, second->join)->phis, middle)) {
        VEC_FOR_EACH (id, body)
            ir_value(function, *id)->block = middle;
        return false;
    }
    Builder early = {.function = function};
    Builder late = {.function = function};
    ValueId terminator = builder_reopen_block(&early, first->head);
    IndexList old = builder_rewrite_block(&late, middle);
    VEC_FOR_EACH (id, &old)
        builder_place(ir_value(function, *id)->block == middle ? &late : &early, *id);
    builder_place(&early, terminator);
    return true;
}

// Gives the first triangle the arm and the phis of the second, and leaves a jump in its place.
static void merge_triangles(Function *function, const Diamond *first, const Diamond *second,
                            uint32_t side) {
    BlockId arm = second->last[side];
    move_body(function, arm, first->last[side]);
    Block *end = ir_block(function, second->join);
    VEC_FOR_EACH (id, &end->phis) {
        Value *phi = ir_value(function, *id);
        ValueId sources[] = {phi->operands[second->positions[0]],
                             phi->operands[second->positions[1]]};
        phi->operands[first->positions[0]] = sources[0];
        phi->operands[first->positions[1]] = sources[1];
        phi->block = first->join;
        vec_push(function->arena, &ir_block(function, first->join)->phis, *id);
    }
    end->phis.count = 0;
    cfg_remove_edge(function, arm, second->join);
    cfg_remove_edge(function, second->head, arm);
    make_unconditional(function, ir_terminator(function, second->head));
    *ir_block(function, arm) = (Block){0};
}

static bool absorb_next_triangle(Tidier *tidier, const Diamond *first) {
    Function *function = tidier->function;
    uint32_t side = first->last[0] == first->head;
    if (!is_triangle(function, first, side))
        return false;
    if (absorb_successor(tidier, first->join))
        return true;
    Diamond second;
    if (branch_condition(function, first->join) != branch_condition(function, first->head) ||
        !match_diamond(function, first->join, &second) || !is_triangle(function, &second, side) ||
        !clear_way_between(function, first, &second, side))
        return false;
    merge_triangles(function, first, &second, side);
    return true;
}

static bool improve_block(Tidier *tidier, BlockId block) {
    Function *function = tidier->function;
    if (ir_block(function, block)->successors.count != 2)
        return absorb_successor(tidier, block);
    if (absorb_successor(tidier, ir_block(function, block)->successors.items[0]) ||
        absorb_successor(tidier, ir_block(function, block)->successors.items[1]))
        return true;
    Diamond diamond;
    if (match_diamond(function, block, &diamond)) {
        if (is_within_budget(function, &diamond, tidier->makes_selects ? SPECULATION_BUDGET : 0)) {
            flatten_diamond(function, &diamond);
            return true;
        }
        if (tidier->makes_selects && absorb_next_triangle(tidier, &diamond))
            return true;
    }
    return bypass_empty_successor(function, block, 0) || bypass_empty_successor(function, block, 1);
}

static bool run_round(Tidier *tidier) {
    Function *function = tidier->function;
    bool lost_edges = false;
    for (BlockId block = 0; block < function->blocks.count; block++) {
        ir_prefetch_ahead(function, block, FORWARDS);
        lost_edges |= fold_constant_branch(function, block);
    }
    if (lost_edges)
        cfg_sort(function);

    bool changed = false;
    for (BlockId block = 0; block < function->blocks.count; block++) {
        ir_prefetch_ahead(function, block, FORWARDS);
        while (improve_block(tidier, block))
            changed = true;
    }
    if (changed)
        cfg_sort(function);
    return changed;
}

// Returns whether it replaced values.
static bool tidy(Function *function, bool makes_selects) {
    Tidier tidier = {.function = function, .makes_selects = makes_selects};
    for (unsigned round = 0; round < MAX_ROUNDS && function->blocks.count > 1; round++)
        if (!run_round(&tidier))
            break;
    return tidier.replaced_values;
}

void simplify_cfg(Function *function) {
    if (tidy(function, true))
        ir_resolve_all(function);
}

void tidy_cfg(Function *function) {
    if (tidy(function, false))
        ir_resolve_all(function);
}

void tidy_cfg_unresolved(Function *function) {
    tidy(function, false);
}

// Moves what does not change in a loop to its preheader, inner loops first. A load goes only if
// nothing in the loop may change its memory and the first iteration would have made it anyway. The
// step of a counter moves down to its first user, so that the old and the new value can share a
// register. Equal instructions and equal counters become one. Loops are left normalised.
#include "ir/dominators.h"
#include "opt/alias.h"
#include "opt/fold.h"
#include "opt/induction.h"
#include "opt/loop_shape.h"
#include "opt/passes.h"

enum {
    MAX_COUNTERS = 8,
    MAX_EFFECTS = 32, // With more in a loop, its loads stay.
};

typedef struct {
    Function *function;
    const Loops *loops;
    const Dominators *dominators;
    LoopShape shape;
    bool merged_values;
    bool has_listed_effects;
    uint32_t effect_count;
    const Value *effects[MAX_EFFECTS];
} Hoister;

static void list_effects(Hoister *hoister) {
    hoister->has_listed_effects = true;
    VEC_FOR_EACH (block, &hoister->shape.blocks) {
        const IndexList *body = &ir_block(hoister->function, *block)->body;
        for (uint32_t i = 0; i < body->count; i++) {
            const Value *value = ir_value(hoister->function, body->items[i]);
            if (!value_has_effects(value) || op_is(value->op, PROPERTY_TERMINATOR))
                continue;
            if (hoister->effect_count++ == MAX_EFFECTS)
                return;
            hoister->effects[hoister->effect_count - 1] = value;
        }
    }
}

static bool can_hoist_load(Hoister *hoister, const Value *load) {
    const LoopShape *shape = &hoister->shape;
    bool always_runs = load->block == shape->header ||
                       (shape->sole_exiting != NO_BLOCK &&
                        dominates(hoister->dominators, load->block, shape->sole_exiting));
    if (!always_runs || !access_is_plain(load))
        return false;
    if (!hoister->has_listed_effects)
        list_effects(hoister);
    if (hoister->effect_count > MAX_EFFECTS)
        return false;
    Location location = locate_access(hoister->function, load);
    for (uint32_t i = 0; i < hoister->effect_count; i++) {
        const Value *effect = hoister->effects[i];
        bool may_not_return =
            effect->op == IR_TRAP || effect->op == IR_END_WAVE || effect->op == IR_CALL;
        if (may_not_return || may_change_location(hoister->function, effect, &location))
            return false;
    }
    return true;
}

static bool can_hoist(Hoister *hoister, const Value *value) {
    if (!op_is(value->op, PROPERTY_PURE) && value->op != IR_LOAD)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_defined_in_loop(hoister->loops, hoister->shape.id,
                               ir_operand(hoister->function, value, i)))
            return false;
    return value->op != IR_LOAD || can_hoist_load(hoister, value);
}

static void hoist_from_block(Hoister *hoister, BlockId block, Folder *preheader) {
    IndexList *body = &ir_block(hoister->function, block)->body;
    bool any = false;
    VEC_FOR_EACH (id, body) {
        Value *value = ir_value(hoister->function, *id);
        ir_resolve_operands(hoister->function, value);
        if (!can_hoist(hoister, value))
            continue;
        any = true;
        hoister->merged_values |= fold_number(preheader, *id) != *id;
    }
    if (!any)
        return;
    uint32_t kept = 0;
    VEC_FOR_EACH (id, body)
        if (ir_value(hoister->function, *id)->block == block &&
            !ir_value(hoister->function, *id)->replacement)
            body->items[kept++] = *id;
    body->count = kept;
}

// The step that comes first in the latch serves both counters.
static void merge_equal_counters(Hoister *hoister) {
    Function *function = hoister->function;
    const IndexList *latch = &ir_block(function, hoister->shape.latch)->body;
    ValueId phis[MAX_COUNTERS];
    Induction counters[MAX_COUNTERS];
    unsigned count = 0;
    VEC_FOR_EACH (phi, &ir_block(function, hoister->shape.header)->phis) {
        if (count == MAX_COUNTERS || !match_induction(function, *phi, &counters[count]) ||
            ir_value(function, counters[count].next)->block != hoister->shape.latch)
            continue;
        unsigned twin = 0;
        while (counters[twin].start != counters[count].start ||
               counters[twin].step != counters[count].step)
            twin++;
        if (twin == count) {
            phis[count++] = *phi;
            continue;
        }
        ValueId steps[] = {counters[twin].next, counters[count].next};
        unsigned first = index_list_find(latch, steps[1]) < index_list_find(latch, steps[0]);
        ir_value(function, steps[first])->flags &= ir_value(function, steps[!first])->flags;
        ir_replace(function, steps[!first], steps[first]);
        ir_replace(function, *phi, phis[twin]);
        counters[twin].next = steps[first];
        hoister->merged_values = true;
    }
}

static bool uses(const Value *user, ValueId id) {
    for (uint32_t i = 0; i < user->operand_count; i++)
        if (user->operands[i] == id)
            return true;
    return false;
}

static void move_down_to_first_user(const Function *function, IndexList *body, ValueId id) {
    uint32_t at = index_list_find(body, id);
    for (; at + 2 < body->count && !uses(ir_value(function, body->items[at + 1]), id); at++)
        body->items[at] = body->items[at + 1];
    body->items[at] = id;
}

// `i == n` is `i + step == n + step`, and then `i` need not outlive its step.
static void test_after_step(const Hoister *hoister, Folder *preheader) {
    Function *function = hoister->function;
    Value *branch = ir_terminator(function, hoister->shape.latch);
    VEC_FOR_EACH (phi, &ir_block(function, hoister->shape.header)->phis) {
        Induction induction;
        if (!match_induction(function, *phi, &induction) || !induction.bound ||
            induction.tested != *phi ||
            (induction.predicate != ICMP_EQ && induction.predicate != ICMP_NE) ||
            is_defined_in_loop(hoister->loops, hoister->shape.id,
                               ir_value(function, induction.bound)))
            continue;
        ir_value(function, induction.next)->flags = 0; // The last step may wrap.
        ValueId bound =
            fold_with_constant(preheader, IR_ADD, induction.bound, (uint64_t)induction.step);
        Builder latch = {.function = function, .position = branch->position};
        ValueId terminator = builder_reopen_block(&latch, hoister->shape.latch);
        branch->operands[0] = build_compare(&latch, ir_operand(function, branch, 0)->predicate,
                                            induction.next, bound);
        builder_place(&latch, terminator);
    }
}

// The counter that the branch back tests, its step, and that test go last where they can.
static void delay_step(const Function *function, const LoopShape *shape) {
    IndexList *body = &ir_block(function, shape->latch)->body;
    VEC_FOR_EACH (phi, &ir_block(function, shape->header)->phis) {
        Induction induction;
        if (!match_induction(function, *phi, &induction) || !induction.bound)
            continue;
        ValueId moved[] = {ir_terminator(function, shape->latch)->operands[0], induction.next};
        for (uint32_t i = 0; i < COUNT_OF(moved); i++)
            if (ir_value(function, moved[i])->block == shape->latch)
                move_down_to_first_user(function, body, moved[i]);
    }
}

void hoist_invariants(Function *function) {
    Loops loops = find_normalised_loops(function);
    if (loops.count == 1)
        return;
    Dominators dominators = find_dominators(function);
    Folder preheader = folder_new(function, FOLD_LEGAL);
    bool merged_values = false;
    for (LoopId loop = loops.count - 1; loop != NO_LOOP; loop--) {
        if (!is_worth_optimising(&loops, loop))
            continue;
        Hoister hoister = {.function = function,
                           .loops = &loops,
                           .dominators = &dominators,
                           .shape = loop_shape(function, &loops, loop)};
        ValueId branch = builder_reopen_block(&preheader.builder, hoister.shape.preheader);
        VEC_FOR_EACH (block, &hoister.shape.blocks)
            if (loops.innermost[*block] == loop)
                hoist_from_block(&hoister, *block, &preheader);
        test_after_step(&hoister, &preheader);
        builder_place(&preheader.builder, branch);
        delay_step(function, &hoister.shape);
        merge_equal_counters(&hoister);
        merged_values |= hoister.merged_values;
    }
    if (merged_values)
        ir_resolve_all(function);
}

#include "opt/counters.h"

#include "opt/induction.h"

enum {
    MAX_COUNTERS = 8
};

// The step that comes first in the latch serves both counters.
bool merge_equal_counters(Function *function, const LoopShape *shape) {
    const IndexList *latch = &ir_block(function, shape->latch)->body;
    ValueId phis[MAX_COUNTERS];
    Induction counters[MAX_COUNTERS];
    unsigned count = 0;
    bool merged = false;
    VEC_FOR_EACH (phi, &ir_block(function, shape->header)->phis) {
        if (count == MAX_COUNTERS || !match_induction(function, *phi, &counters[count]) ||
            ir_value(function, counters[count].next)->block != shape->latch)
            continue;
        unsigned twin = 0; // At the latest, the search finds the new counter itself.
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
        merged = true;
    }
    return merged;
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

void test_after_step(Folder *preheader, const Loops *loops, const LoopShape *shape) {
    Function *function = folder_function(preheader);
    Value *branch = ir_terminator(function, shape->latch);
    VEC_FOR_EACH (phi, &ir_block(function, shape->header)->phis) {
        Induction induction;
        if (!match_induction(function, *phi, &induction) || !induction.bound ||
            induction.tested != *phi ||
            (induction.predicate != ICMP_EQ && induction.predicate != ICMP_NE) ||
            is_defined_in_loop(loops, shape->id, ir_value(function, induction.bound)))
            continue;
        ir_value(function, induction.next)->flags = 0; // The last step may wrap.
        ValueId bound =
            fold_with_constant(preheader, IR_ADD, induction.bound, (uint64_t)induction.step);
        Builder latch = {.function = function, .position = branch->position};
        ValueId terminator = builder_reopen_block(&latch, shape->latch);
        branch->operands[0] = build_compare(&latch, ir_operand(function, branch, 0)->predicate,
                                            induction.next, bound);
        builder_place(&latch, terminator);
    }
}

void delay_step(const Function *function, const LoopShape *shape) {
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

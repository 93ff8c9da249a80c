// Moves what does not change in a loop to its preheader, inner loops first. A load goes only if
// nothing in the loop may change its memory and the first iteration would have made it anyway.
// Equal instructions that meet there become one. Each loop's counters are then tidied (counters.h).
// Loops are left normalised.
#include "ir/dominators.h"
#include "ir/prefetch.h"
#include "opt/alias.h"
#include "opt/counters.h"
#include "opt/fold.h"
#include "opt/loop_shape.h"
#include "opt/passes.h"

enum {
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
    ir_prefetch_ahead(hoister->function, block, FORWARDS);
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
        test_after_step(&preheader, &loops, &hoister.shape);
        builder_place(&preheader.builder, branch);
        delay_step(function, &hoister.shape);
        merged_values |= merge_equal_counters(function, &hoister.shape);
        merged_values |= hoister.merged_values;
    }
    if (merged_values)
        ir_resolve_all(function);
}

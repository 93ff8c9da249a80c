#include "opt/freeze.h"

enum {
    FLAGS_OF_POISON = FLAG_NSW | FLAG_NUW | FLAG_EXACT | FLAG_DISJOINT | FLAG_NON_NEGATIVE |
                      FLAG_INBOUNDS | FLAG_NNAN | FLAG_NINF,
};

// What Thaw.traced says of a value.
enum {
    TRACED = 1,
    LEADS_TO_POISON,
};

static bool is_constant_below(const Function *function, ValueId id, uint64_t limit) {
    const Value *value = ir_value(function, ir_resolve(function, id));
    return value->op == IR_CONSTANT && value->bits < limit;
}

static bool index_may_be_wild(const Function *function, const Value *value) {
    Type whole = ir_type(function, value->operands[0]);
    return type_is_vector(whole) &&
           !is_constant_below(function, value->operands[value->operand_count - 1],
                              type_length(whole));
}

// Even without flags, and with defined operands.
static bool may_make_poison(const Function *function, const Value *value) {
    switch (value->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_USHL_SAT:
    case IR_SSHL_SAT:
        return !is_constant_below(function, value->operands[1], type_element_bits(value->type));
    case IR_ABS:
    case IR_CTLZ:
    case IR_CTTZ: return !is_constant_below(function, value->operands[1], 1);
    case IR_EXTRACT:
    case IR_INSERT: return index_may_be_wild(function, value);
    case IR_FPTOSI:
    case IR_FPTOUI: return true;
    case IR_LOAD: { // It may turn out to read an alloca before anything was stored.
        Type pointer = ir_type(function, value->operands[0]);
        return pointer == pointer_type(SPACE_PRIVATE) || pointer == pointer_type(SPACE_FLAT);
    }
    default: return false;
    }
}

static bool passes_poison_on(const Value *value) {
    return op_is(value->op, PROPERTY_PURE) || value->op == IR_PHI ||
           value->op == IR_AGGREGATE_CONSTANT;
}

// Lists what leads to the value and is not yet traced. False if some of that may make poison.
static bool trace_sources(Thaw *thaw, ValueId start, IndexList *sources) {
    Function *function = thaw->function;
    IndexList pending = {0};
    vec_push(function->scratch, &pending, start);
    while (pending.count) {
        ValueId id = ir_resolve(function, vec_pop(&pending));
        const Value *value = ir_value(function, id);
        if (value->op == IR_FREEZE || (!passes_poison_on(value) && value->op != IR_LOAD))
            continue;
        if (int_map_get(&thaw->traced, id) == LEADS_TO_POISON)
            return false;
        if (int_map_get(&thaw->traced, id))
            continue;
        *int_map_slot(function->scratch, &thaw->traced, id) = TRACED;
        vec_push(function->scratch, sources, id);
        if (!thaw->is_final && may_make_poison(function, value))
            return false;
        for (uint32_t i = 0; i < value->operand_count && passes_poison_on(value); i++)
            vec_push(function->scratch, &pending, value->operands[i]);
    }
    return true;
}

static ValueId zero_if_undefined(Function *function, ValueId id) {
    const Value *value = ir_value(function, ir_resolve(function, id));
    return value->op == IR_UNDEF ? ir_zero(function, value->type) : id;
}

static void make_definite(Function *function, Value *value) {
    if (value->op == IR_LOAD) {
        value->flags |= FLAG_FROZEN;
        return;
    }
    value->flags &= (uint16_t)~FLAGS_OF_POISON;
    for (uint32_t i = 0; i < value->operand_count; i++)
        value->operands[i] = zero_if_undefined(function, value->operands[i]);
    if (value->op == IR_SHUFFLE) {
        int32_t *mask = NEW_ARRAY(function->arena, int32_t, type_length(value->type));
        for (uint32_t i = 0; i < type_length(value->type); i++)
            mask[i] = MAX(value->shuffle_mask[i], 0);
        value->shuffle_mask = mask;
    }
}

ValueId thaw_value(Thaw *thaw, ValueId frozen) {
    Function *function = thaw->function;
    IndexList sources = {0};
    bool is_definite = trace_sources(thaw, frozen, &sources);
    VEC_FOR_EACH (id, &sources) {
        if (is_definite)
            make_definite(function, ir_value(function, *id));
        else
            *int_map_slot(function->scratch, &thaw->traced, *id) = LEADS_TO_POISON;
    }
    return is_definite ? zero_if_undefined(function, frozen) : NO_VALUE;
}

void thaw_all(Function *function) {
    if (!ir_may_have(function, IR_FREEZE))
        return;
    Thaw thaw = {.function = function, .is_final = true};
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            Value *value = ir_value(function, *id);
            if (value->op == IR_FREEZE)
                value->operands[0] = thaw_value(&thaw, value->operands[0]);
        }
    }
}

// Minima and maxima in their other guises: clamps, medians, and a compare with a select.
#include "select/selector.h"

#include <math.h>

static bool is_minimum(Op op) {
    return op == IR_SMIN || op == IR_UMIN || op == IR_MINNUM;
}

static Op opposite_of(Op op) {
    switch (op) {
    case IR_SMIN: return IR_SMAX;
    case IR_SMAX: return IR_SMIN;
    case IR_UMIN: return IR_UMAX;
    case IR_UMAX: return IR_UMIN;
    case IR_MINNUM: return IR_MAXNUM;
    case IR_MAXNUM: return IR_MINNUM;
    default: return IR_NONE;
    }
}

// The constant that a value, or each of its two elements, is. NULL if there is none.
static const Value *constant_of(const Selector *selector, ValueId id) {
    const Value *value = selector_value(selector, id);
    if (value->op == IR_BUILD && value->operands[0] == value->operands[1])
        value = ir_operand(selector->ir, value, 0);
    return value_is_constant(value) ? value : NULL;
}

// The operand that is not the constant bound, or NO_VALUE if neither is.
static ValueId split_at_bound(const Selector *selector, const Value *value, ValueId *bound) {
    unsigned index = constant_of(selector, value->operands[1]) != NULL;
    *bound = value->operands[index];
    return constant_of(selector, *bound) ? value->operands[1 - index] : NO_VALUE;
}

static Operand source_of(Selector *selector, ValueId id) {
    bool is_float = type_is_float(ir_type(selector->ir, id));
    return modified_operand_of(selector, id, is_float ? MOD_NEG | MOD_ABS : 0);
}

static Opcode median_opcode(const Value *value) {
    switch (value->type) {
    case TYPE_F16: return OP_V_MED3_F16;
    case TYPE_F32: return OP_V_MED3_F32;
    case TYPE_I32:
        return value->op == IR_SMIN || value->op == IR_SMAX ? OP_V_MED3_I32 : OP_V_MED3_U32;
    default: return OP_NONE;
    }
}

static Operand emit_median(Selector *selector, const Value *value, ValueId a, ValueId b,
                           ValueId c) {
    Operand sources[] = {source_of(selector, a), source_of(selector, b), source_of(selector, c)};
    return try_alu(selector, median_opcode(value), 3, sources);
}

// The clamp makes a NaN 0 only in DX10 mode, which the chips without the mode bits are always in.
static Operand try_clamp(Selector *selector, const Value *value, ValueId x, const Value *low,
                         const Value *high) {
    bool nan_is_zero = selector->ir->global->attributes.dx10_clamp ||
                       !chip_has(selector->chip, FEATURE_IEEE_MODE_BIT);
    if (!low || !high || low->bits != 0 || value_float(high) != 1 ||
        !(nan_is_zero || (value->flags & FLAG_NNAN)))
        return operand_none();
    Operand clamped = clamp_in_producer(selector, x);
    return clamped.kind != OPERAND_NONE ? clamped : emit_clamp(selector, x);
}

Operand select_median_as_clamp(Selector *selector, const Value *value) {
    for (unsigned i = 0; i < 3; i++) {
        const Value *one = constant_of(selector, value->operands[(i + 1) % 3]);
        const Value *other = constant_of(selector, value->operands[(i + 2) % 3]);
        if (one && other)
            return one->bits == 0 ? try_clamp(selector, value, value->operands[i], one, other)
                                  : try_clamp(selector, value, value->operands[i], other, one);
    }
    return operand_none();
}

static bool are_ordered(const Value *outer, const Value *low, const Value *high) {
    if (outer->op == IR_SMIN || outer->op == IR_SMAX)
        return value_signed(low) <= value_signed(high);
    if (outer->op == IR_UMIN || outer->op == IR_UMAX)
        return low->bits <= high->bits;
    // A NaN comes out of the median as the lower bound, as it does if the maximum is taken first.
    // And the median does not tell -0 from an upper bound of +0.
    return value_float(low) < value_float(high) &&
           (outer->op == IR_MINNUM || (outer->flags & FLAG_NNAN)) &&
           (value_float(high) != 0 || (outer->flags & FLAG_NSZ));
}

// min(max(x, low), high), or the other way round.
static Operand select_between_bounds(Selector *selector, const Value *outer) {
    ValueId bounds[2];
    ValueId inner_id = split_at_bound(selector, outer, &bounds[is_minimum(outer->op)]);
    const Value *inner = inner_id ? sole_use(selector, inner_id, opposite_of(outer->op)) : NULL;
    if (!inner || !operand_is_vector(selector->locations[inner_id].plain))
        return operand_none();
    ValueId x = split_at_bound(selector, inner, &bounds[is_minimum(inner->op)]);
    const Value *low = constant_of(selector, bounds[0]);
    const Value *high = constant_of(selector, bounds[1]);
    Value both = *outer; // With the promises that hold for x.
    both.flags &= inner->flags;
    if (!x || !are_ordered(&both, low, high))
        return operand_none();
    Operand result = operand_none();
    if (outer->type != TYPE_I32)
        result = try_clamp(selector, &both, x, low, high);
    return result.kind != OPERAND_NONE ? result
                                       : emit_median(selector, outer, x, bounds[0], bounds[1]);
}

static bool have_same_operands(const Value *one, const Value *other) {
    unsigned first = one->operands[0] != other->operands[0];
    return one->operands[0] == other->operands[first] &&
           one->operands[1] == other->operands[1 - first];
}

// max(min(a, b), min(max(a, b), c)), or the same with the two exchanged.
static Operand select_median_of_three(Selector *selector, const Value *outer) {
    for (unsigned i = 0; i < 4; i++) {
        const Value *pair = ir_operand(selector->ir, outer, i / 2);
        ValueId rest_id = outer->operands[1 - i / 2];
        const Value *rest = sole_use(selector, rest_id, opposite_of(outer->op));
        if (!rest || pair->op != rest->op || pair->block != selector->ir_block ||
            !operand_is_vector(selector->locations[rest_id].plain))
            continue;
        const Value *twin = ir_operand(selector->ir, rest, i % 2);
        unsigned flags = outer->flags & pair->flags & rest->flags & twin->flags;
        if (twin->op == outer->op && have_same_operands(pair, twin) &&
            (outer->type == TYPE_I32 || ((flags & FLAG_NNAN) && (flags & FLAG_NSZ))))
            return emit_median(selector, outer, pair->operands[0], pair->operands[1],
                               rest->operands[1 - i % 2]);
    }
    return operand_none();
}

Operand select_median(Selector *selector, const Value *value) {
    if (opposite_of(value->op) == IR_NONE)
        return operand_none();
    Operand median = select_between_bounds(selector, value);
    return median.kind != OPERAND_NONE ? median : select_median_of_three(selector, value);
}

static bool is_nonzero_number(const Selector *selector, ValueId id) {
    const Value *constant = constant_of(selector, id);
    return constant && value_float(constant) != 0 && !isnan(value_float(constant));
}

// For `a predicate b ? a : b`.
static Operand float_extremum(Selector *selector, const Value *select, unsigned flags,
                              unsigned predicate) {
    const ValueId *arms = select->operands + 1;
    bool takes_less = predicate & IF_LESS;
    bool ties_are_alike = (flags & FLAG_NSZ) || is_nonzero_number(selector, arms[0]) ||
                          is_nonzero_number(selector, arms[1]);
    if (ties_are_alike && (flags & FLAG_NNAN) &&
        (select->type != TYPE_F16 || chip_has(selector->chip, FEATURE_16_BIT_INSTS))) {
        Value extremum = *select;
        extremum.op = takes_less ? IR_MINNUM : IR_MAXNUM;
        extremum.operands = select->operands + 1;
        extremum.operand_count = 2;
        return select_direct(selector, &extremum);
    }
    // The legacy instructions give their second source for a NaN. The minimum does for a tie too.
    bool nan_gives_a = predicate & FCMP_UNO;
    bool tie_gives_a = predicate & IF_EQUAL;
    if (select->type != TYPE_F32 || !(ties_are_alike || (takes_less && tie_gives_a == nan_gives_a)))
        return operand_none();
    Operand sources[] = {source_of(selector, arms[nan_gives_a]),
                         source_of(selector, arms[!nan_gives_a])};
    Opcode opcode = takes_less ? OP_V_MIN_LEGACY_F32 : OP_V_MAX_LEGACY_F32;
    return chip_has_opcode(selector->chip, opcode) ? emit_alu(selector, opcode, 2, sources)
                                                   : operand_none();
}

Operand select_as_minimum_or_maximum(Selector *selector, const Value *select) {
    const Value *test = ir_operand(selector->ir, select, 0);
    const ValueId *arms = select->operands + 1;
    if (test->op != (select->type == TYPE_I32 ? IR_ICMP : IR_FCMP))
        return operand_none();
    unsigned side = test->operands[0] != arms[0];
    unsigned predicate = side ? predicate_swapped(test->predicate) : test->predicate;
    bool takes_less = predicate & IF_LESS;
    if (test->operands[side] != arms[0] || test->operands[1 - side] != arms[1] ||
        takes_less == ((predicate & IF_GREATER) != 0))
        return operand_none();
    if (test->op == IR_FCMP)
        return float_extremum(selector, select, select->flags | (test->flags & FLAG_NNAN),
                              predicate);
    Op minimum = predicate & ICMP_SIGNED ? IR_SMIN : IR_UMIN;
    return compute(selector, takes_less ? minimum : opposite_of(minimum),
                   operand_of(selector, arms[0]), operand_of(selector, arms[1]));
}

// Selects, and the minima and maxima that they make with comparisons.
#include "opt/rules.h"

// Whether `x predicate bound` and `x predicate other` differ only when x equals `other`.
static bool is_same_bound(const Folder *folder, unsigned predicate, ValueId bound_id,
                          ValueId other_id) {
    const Value *bound = ir_value(folder_function(folder), bound_id);
    const Value *other = ir_value(folder_function(folder), other_id);
    if (bound_id == other_id || !value_is_constant(bound) || !value_is_constant(other))
        return bound_id == other_id;
    unsigned outcomes = outcomes_of(predicate);
    bool other_is_below = outcomes == ICMP_ULT || outcomes == ICMP_UGE;
    const Value *lower = other_is_below ? other : bound;
    const Value *upper = other_is_below ? bound : other;
    if (predicate & ICMP_SIGNED)
        return value_signed(lower) < value_signed(upper) &&
               value_signed(lower) + 1 == value_signed(upper);
    return lower->bits < upper->bits && lower->bits + 1 == upper->bits;
}

// For `x predicate bound ? x : other`.
static ValueId select_of_compared(Folder *folder, unsigned predicate, ValueId x, ValueId bound,
                                  ValueId other) {
    Function *function = folder_function(folder);
    Type type = ir_type(function, x);
    if (is_equality(predicate)) {
        ValueId always = predicate == ICMP_EQ ? other : x;
        return bound == other ? always : NO_VALUE;
    }
    if (folder->mode == FOLD_LEGAL && type != TYPE_I32)
        return NO_VALUE;
    bool is_signed = predicate & ICMP_SIGNED;
    if (is_same_bound(folder, predicate, bound, other)) {
        Op minimum = is_signed ? IR_SMIN : IR_UMIN;
        Op maximum = is_signed ? IR_SMAX : IR_UMAX;
        return fold_binary(folder, predicate & IF_LESS ? minimum : maximum, x, other, 0);
    }
    const Value *negated = ir_value(function, other);
    if (is_signed && (predicate & IF_GREATER) && type == TYPE_I32 && is_negation(folder, negated) &&
        negated->operands[1] == x &&
        is_same_bound(folder, predicate, bound, ir_constant(function, type, 0)))
        return fold_binary(folder, IR_ABS, x, boolean(folder, false), 0);
    return NO_VALUE;
}

// x & bit ? constant : 0, which spreads the bit into a mask and needs no compare.
static ValueId select_by_bit(Folder *folder, const Value *value, const Value *test) {
    const Value *field = operand_of(folder, test, 0);
    unsigned arm = test->predicate == ICMP_NE ? 1 : 2;
    uint64_t bit;
    if ((test->predicate != ICMP_EQ && test->predicate != ICMP_NE) || value->type != TYPE_I32 ||
        field->type != TYPE_I32 || !value_is(operand_of(folder, test, 1), 0) ||
        !match_constant_right(folder, field, IR_AND, &bit) || !is_power_of_two(bit) ||
        !value_is(operand_of(folder, value, 3 - arm), 0) ||
        !value_is_constant(operand_of(folder, value, arm)))
        return NO_VALUE;
    ValueId raised =
        fold_with_constant(folder, IR_SHL, field->operands[0], 31 - trailing_zeros(bit));
    return fold_binary(folder, IR_AND, fold_with_constant(folder, IR_ASHR, raised, 31),
                       value->operands[arm], 0);
}

static ValueId select_by_comparison(Folder *folder, const Value *value, const Value *test) {
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t arm = 1; arm <= 2; arm++) {
            if (test->operands[side] != value->operands[arm])
                continue;
            unsigned predicate = side ? predicate_swapped(test->predicate) : test->predicate;
            if (arm == 2)
                predicate = predicate_inverted(IR_ICMP, predicate);
            ValueId simpler =
                select_of_compared(folder, predicate, value->operands[arm],
                                   test->operands[1 - side], value->operands[3 - arm]);
            if (simpler)
                return simpler;
        }
    }
    return select_by_bit(folder, value, test);
}

static ValueId select_booleans(Folder *folder, const Value *value) {
    ValueId condition = value->operands[0];
    ValueId if_true = value->operands[1];
    ValueId if_false = value->operands[2];
    if (if_true == condition || value_is(operand_of(folder, value, 1), true))
        return fold_binary(folder, IR_OR, condition, if_false, 0);
    if (if_false == condition || value_is(operand_of(folder, value, 2), false))
        return fold_binary(folder, IR_AND, condition, if_true, 0);
    if (value_is(operand_of(folder, value, 1), false))
        return fold_binary(folder, IR_AND, fold_not(folder, condition), if_false, 0);
    if (value_is(operand_of(folder, value, 2), true))
        return fold_binary(folder, IR_OR, fold_not(folder, condition), if_true, 0);
    return NO_VALUE;
}

// For `a | b ? (b ? x : y) : z`, which is how a scatter finds the last index that matches. As
// `b ? x : (a ? y : z)` it needs no `or`. The same goes for an `and` with the arms exchanged.
static ValueId select_in_steps(Folder *folder, const Value *value, const Value *either) {
    uint32_t arm = either->op == IR_OR ? 1 : 2;
    const Value *nested = operand_of(folder, value, arm);
    for (uint32_t side = 0; side < 2 && nested->op == IR_SELECT; side++) {
        ValueId decisive = either->operands[side];
        bool is_same = decisive == nested->operands[0];
        if (!is_same && !are_opposites(folder, operand_of(folder, nested, 0), decisive))
            continue;
        uint32_t taken = is_same ? arm : 3 - arm;
        ValueId operands[] = {either->operands[1 - side], value->operands[1], value->operands[2]};
        operands[arm] = nested->operands[3 - taken];
        operands[3 - arm] = fold_operation(folder, IR_SELECT, value->type, operands, 3, 0);
        operands[0] = decisive;
        operands[arm] = nested->operands[taken];
        return fold_operation(folder, IR_SELECT, value->type, operands, 3, 0);
    }
    return NO_VALUE;
}

ValueId simplify_select(Folder *folder, const Value *value) {
    ValueId operands[] = {value->operands[0], value->operands[1], value->operands[2]};
    const Value *condition = operand_of(folder, value, 0);
    const Value *if_true = operand_of(folder, value, 1);
    const Value *if_false = operand_of(folder, value, 2);
    if (value_is(condition, true) || if_true == if_false || if_false->op == IR_UNDEF)
        return operands[1];
    if (value_is(condition, false) || condition->op == IR_UNDEF || if_true->op == IR_UNDEF)
        return operands[2];
    if (is_not(folder, condition))
        return fold_like(folder, value, value->type,
                         (ValueId[]){condition->operands[0], operands[2], operands[1]});
    for (uint32_t arm = 1; arm <= 2; arm++) {
        const Value *nested = operand_of(folder, value, arm);
        if (nested->op == IR_SELECT && nested->operands[0] == operands[0]) {
            operands[arm] = nested->operands[arm];
            return fold_like(folder, value, value->type, operands);
        }
    }
    if (value->type == TYPE_I1)
        return select_booleans(folder, value);
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (is_masked_by_gate(folder, operands[3 - arm], (Outcome){operands[0], arm == 1},
                              operands[arm]))
            return operands[3 - arm];
    if (condition->op == IR_OR || condition->op == IR_AND)
        return select_in_steps(folder, value, condition);
    if (condition->op == IR_ICMP && type_is_integer(value->type) && is_small_scalar(value->type))
        return select_by_comparison(folder, value, condition);
    if (condition->op == IR_FCMP)
        return select_float_bound(folder, value);
    return NO_VALUE;
}

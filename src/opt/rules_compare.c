// Integer comparisons, minima and maxima.
#include "opt/rules.h"

static ValueId compare_booleans(Folder *folder, const Value *value) {
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    unsigned outcomes = outcomes_of(value->predicate);
    if (is_equality(outcomes)) {
        ValueId differ = fold_binary(folder, IR_XOR, left, right, 0);
        return outcomes == ICMP_NE ? differ : fold_not(folder, differ);
    }
    if (value->predicate & ICMP_SIGNED) // True is -1 then.
        outcomes = predicate_swapped(outcomes);
    if (outcomes & IF_LESS)
        left = fold_not(folder, left);
    else
        right = fold_not(folder, right);
    return fold_binary(folder, outcomes & IF_EQUAL ? IR_OR : IR_AND, left, right, 0);
}

// Compares what was extended instead, if the other side is as narrow.
static ValueId compare_unextended(Folder *folder, const Value *value) {
    const Value *left = operand_of(folder, value, 0);
    const Value *right = operand_of(folder, value, 1);
    if (left->op != IR_ZEXT && left->op != IR_SEXT)
        return NO_VALUE;
    Type narrow = operand_of(folder, left, 0)->type;
    if (narrow != TYPE_I1 && narrow != TYPE_I32)
        return NO_VALUE;
    ValueId other;
    if (right->op == left->op && operand_of(folder, right, 0)->type == narrow) {
        other = right->operands[0];
    } else if (value_is_constant(right)) {
        other = fold_cast(folder, IR_TRUNC, narrow, value->operands[1]);
        if (fold_cast(folder, left->op, left->type, other) != value->operands[1])
            return NO_VALUE;
    } else {
        return NO_VALUE;
    }
    unsigned predicate = left->op == IR_ZEXT ? outcomes_of(value->predicate) : value->predicate;
    ValueId operands[] = {left->operands[0], other};
    Value narrowed = {.operands = operands, .predicate = (uint8_t)predicate};
    return narrow == TYPE_I1 ? compare_booleans(folder, &narrowed)
                             : fold_compare(folder, predicate, operands[0], other);
}

static ValueId compare_sum_with_constant(Folder *folder, const Value *value, uint64_t addend) {
    const Value *sum = operand_of(folder, value, 0);
    uint64_t bound = operand_of(folder, value, 1)->bits;
    unsigned width = type_bits(sum->type);
    // Testing a loop's counter before its step would keep both alive.
    if (operand_of(folder, sum, 0)->op == IR_PHI)
        return NO_VALUE;
    bool keeps_order =
        (value->predicate & ICMP_SIGNED) &&
        known_fits_signed(IR_SUB, known_constant(bound, width), known_constant(addend, width)) &&
        known_no_signed_wrap(&folder->known, sum);
    if (!keeps_order && !is_equality(value->predicate))
        return NO_VALUE;
    return fold_compare_with_constant(folder, value->predicate, sum->operands[0], bound - addend);
}

// The ranges have decided already if the constant is at an end of its type.
static ValueId compare_with_constant(Folder *folder, const Value *value, uint64_t bound) {
    const Value *left = operand_of(folder, value, 0);
    unsigned predicate = value->predicate;
    if (!is_equality(predicate) && (predicate & IF_EQUAL))
        return fold_compare_with_constant(folder, predicate & ~(unsigned)IF_EQUAL,
                                          value->operands[0],
                                          predicate & IF_LESS ? bound + 1 : bound - 1);
    if (left->op == IR_SELECT && value_is_constant(operand_of(folder, left, 1)) &&
        value_is_constant(operand_of(folder, left, 2))) {
        ValueId if_true = fold_compare_with_constant(folder, predicate, left->operands[1], bound);
        return fold_select(folder, left->operands[0], if_true,
                           fold_compare_with_constant(folder, predicate, left->operands[2], bound));
    }
    uint64_t inner;
    if (match_constant_right(folder, left, IR_ADD, &inner))
        return compare_sum_with_constant(folder, value, inner);
    if (!is_equality(predicate))
        return NO_VALUE;
    if (match_constant_right(folder, left, IR_XOR, &inner))
        return fold_compare_with_constant(folder, predicate, left->operands[0], bound ^ inner);
    if (bound == 0 && (left->op == IR_SUB || left->op == IR_XOR))
        return fold_compare(folder, predicate, left->operands[0], left->operands[1]);
    return NO_VALUE;
}

ValueId simplify_icmp(Folder *folder, const Value *value) {
    const Value *right = operand_of(folder, value, 1);
    unsigned wanted = outcomes_of(value->predicate);
    if (value->operands[0] == value->operands[1])
        return boolean(folder, wanted & IF_EQUAL);
    if (!type_is_integer(right->type) || !is_small_scalar(right->type))
        return NO_VALUE;
    if (right->type == TYPE_I1)
        return compare_booleans(folder, value);

    Known left_known = known_bits(&folder->known, value->operands[0]);
    unsigned possible = known_outcomes(left_known, known_bits(&folder->known, value->operands[1]),
                                       value->predicate & ICMP_SIGNED);
    if (!(possible & wanted) || !(possible & ~wanted))
        return boolean(folder, possible & wanted);
    ValueId simpler = compare_unextended(folder, value);
    if (!simpler && value_is_constant(right))
        simpler = compare_with_constant(folder, value, right->bits);
    if (!simpler && right->type == TYPE_I64)
        simpler = narrow_comparison(folder, value);
    return simpler;
}

// The numbers for which a comparison with a constant gives `truth`, if as signed numbers they are
// one run, and not all.
static bool passing_range(const Folder *folder, const Value *test, bool truth, Known *range) {
    uint64_t bits;
    if (!match_constant_right(folder, test, IR_ICMP, &bits) ||
        !type_is_integer(operand_of(folder, test, 1)->type))
        return false;
    unsigned width = type_bits(operand_of(folder, test, 1)->type);
    int64_t bound = sign_extend(bits, width);
    unsigned predicate = truth ? test->predicate : predicate_inverted(IR_ICMP, test->predicate);
    *range = known_nothing(width);
    if (is_equality(predicate) || bound == range->min || bound == range->max ||
        (!(predicate & ICMP_SIGNED) && (bound <= 0 || (predicate & IF_GREATER))))
        return false;
    if (!(predicate & ICMP_SIGNED))
        range->min = 0;
    if (predicate & IF_LESS)
        range->max = predicate & IF_EQUAL ? bound : bound - 1;
    else
        range->min = predicate & IF_EQUAL ? bound : bound + 1;
    return true;
}

bool implies(const Folder *folder, Outcome given, Outcome claimed) {
    const Value *first = ir_value(folder_function(folder), given.condition);
    const Value *second = ir_value(folder_function(folder), claimed.condition);
    if (first == second)
        return given.truth == claimed.truth;
    if (are_opposites(folder, first, claimed.condition) ||
        are_opposites(folder, second, given.condition))
        return given.truth != claimed.truth;
    Known narrow;
    Known wide;
    return passing_range(folder, first, given.truth, &narrow) &&
           passing_range(folder, second, claimed.truth, &wide) &&
           first->operands[0] == second->operands[0] && narrow.min >= wide.min &&
           narrow.max <= wide.max;
}

// Two tests of one value against constants, joined by `and` or `or`, become one unsigned test.
ValueId merge_range_checks(Folder *folder, const Value *value) {
    const Value *first = operand_of(folder, value, 0);
    const Value *second = operand_of(folder, value, 1);
    bool is_and = value->op == IR_AND;
    Known a;
    Known b;
    if (!passing_range(folder, first, is_and, &a) || !passing_range(folder, second, is_and, &b) ||
        first->operands[0] != second->operands[0])
        return NO_VALUE;
    int64_t min = MAX(a.min, b.min);
    int64_t max = MIN(a.max, b.max);
    if (min > max)
        return boolean(folder, !is_and);
    if (min == a.min && max == a.max)
        return value->operands[0];
    if (min == b.min && max == b.max)
        return value->operands[1];
    ValueId distance = fold_with_constant(folder, IR_SUB, first->operands[0], (uint64_t)min);
    return fold_compare_with_constant(folder, is_and ? ICMP_ULE : ICMP_UGT, distance,
                                      (uint64_t)max - (uint64_t)min);
}

ValueId simplify_extremum(Folder *folder, const Value *value) {
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    Known left_known = known_bits(&folder->known, left);
    if (value->op == IR_ABS)
        return known_non_negative(left_known) ? left : NO_VALUE;
    bool is_minimum = value->op == IR_SMIN || value->op == IR_UMIN;
    unsigned possible = known_outcomes(left_known, known_bits(&folder->known, right),
                                       value->op == IR_SMIN || value->op == IR_SMAX);
    if (left == right || !(possible & IF_GREATER))
        return is_minimum ? left : right;
    if (!(possible & IF_LESS))
        return is_minimum ? right : left;
    const Value *inner = operand_of(folder, value, 0);
    uint64_t limit;
    if (value_is_constant(operand_of(folder, value, 1)) &&
        match_constant_right(folder, inner, value->op, &limit))
        return fold_binary(folder, value->op, inner->operands[0],
                           fold_binary(folder, value->op, inner->operands[1], right, 0), 0);
    return NO_VALUE;
}

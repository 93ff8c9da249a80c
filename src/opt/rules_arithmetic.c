// Integer addition, subtraction, multiplication and division.
#include "opt/rules.h"

enum {
    SMALL_COUNTER_BITS = 16
};

// The flags that hold for x op (inner constant op outer constant), regrouped from two steps.
static unsigned regrouped_flags(Folder *folder, Op op, const Value *outer, const Value *inner,
                                uint64_t inner_constant, uint64_t outer_constant) {
    unsigned width = type_bits(outer->type);
    unsigned flags = 0;
    // Without a flag on either step, the ranges can prove as much of the result when asked.
    unsigned promised = outer->flags | inner->flags;
    if ((promised & FLAG_NSW) &&
        known_fits_signed(op, known_constant(inner_constant, width),
                          known_constant(outer_constant, width)) &&
        known_no_signed_wrap(&folder->known, outer) && known_no_signed_wrap(&folder->known, inner))
        flags |= FLAG_NSW;
    if ((outer->flags & FLAG_NUW) && (inner->flags & (FLAG_NUW | FLAG_DISJOINT)))
        flags |= FLAG_NUW;
    return flags;
}

// (counter + a) * b + c. The copies of an unrolled loop then share counter * b.
static ValueId add_to_scaled_step(Folder *folder, const Value *sum, uint64_t addend) {
    const Value *product = operand_of(folder, sum, 0);
    uint64_t factor;
    uint64_t step;
    if (!match_constant_right(folder, product, IR_MUL, &factor) ||
        !match_constant_right(folder, operand_of(folder, product, 0), IR_ADD, &step))
        return NO_VALUE;
    ValueId counter = operand_of(folder, product, 0)->operands[0];
    // A wider range would lose the promise not to wrap, which addresses need.
    if (ir_value(folder_function(folder), counter)->op != IR_PHI ||
        known_signed_bits(known_bits(&folder->known, counter)) > SMALL_COUNTER_BITS)
        return NO_VALUE;
    return fold_with_constant(folder, IR_ADD, fold_with_constant(folder, IR_MUL, counter, factor),
                              step * factor + addend);
}

static ValueId simplify_add_constant(Folder *folder, const Value *value, uint64_t addend) {
    const Value *left = operand_of(folder, value, 0);
    uint64_t inner;
    if (addend == 0)
        return value->operands[0];
    if (match_constant_right(folder, left, IR_ADD, &inner) ||
        ((left->flags & FLAG_DISJOINT) && match_constant_right(folder, left, IR_OR, &inner)))
        return fold_binary(folder, IR_ADD, left->operands[0],
                           constant_like(folder, value, inner + addend),
                           regrouped_flags(folder, IR_ADD, value, left, inner, addend));
    if (left->op == IR_SUB && value_is_constant(operand_of(folder, left, 0)))
        return fold_binary(folder, IR_SUB,
                           constant_like(folder, value, operand_of(folder, left, 0)->bits + addend),
                           left->operands[1], 0);
    if (is_not(folder, left))
        return fold_binary(folder, IR_SUB, constant_like(folder, value, addend - 1),
                           left->operands[0], 0);
    return add_to_scaled_step(folder, value, addend);
}

// (x | constant) + y. With the constant added last, all such sums can share x + y. One that cannot
// wrap stays, since an address can take its constant as it is.
static ValueId add_constant_last(Folder *folder, const Value *sum, const Value *term,
                                 ValueId other) {
    uint64_t bits;
    if (sum->type != TYPE_I32 || sum->flags || !(term->flags & FLAG_DISJOINT) ||
        !match_constant_right(folder, term, IR_OR, &bits))
        return NO_VALUE;
    return fold_with_constant(folder, IR_ADD,
                              fold_binary(folder, IR_ADD, term->operands[0], other, 0), bits);
}

static ValueId simplify_add(Folder *folder, const Value *value) {
    if (value_is_constant(operand_of(folder, value, 1)))
        return simplify_add_constant(folder, value, operand_of(folder, value, 1)->bits);
    for (uint32_t side = 0; side < 2; side++) {
        const Value *term = operand_of(folder, value, side);
        ValueId other = value->operands[1 - side];
        if (term->op == IR_UNDEF)
            return value->operands[side];
        if (term->op == IR_SUB && term->operands[1] == other)
            return term->operands[0];
        if (is_negation(folder, term)) {
            bool exact = (value->flags & FLAG_NSW) && known_no_signed_wrap(&folder->known, term);
            return fold_binary(folder, IR_SUB, other, term->operands[1], exact ? FLAG_NSW : 0);
        }
        ValueId regrouped = add_constant_last(folder, value, term, other);
        if (regrouped)
            return regrouped;
    }
    return simplify_rotate(folder, value);
}

static ValueId simplify_sub(Folder *folder, const Value *value) {
    ValueId minuend = value->operands[0];
    ValueId subtrahend = value->operands[1];
    const Value *left = operand_of(folder, value, 0);
    const Value *right = operand_of(folder, value, 1);
    if (minuend == subtrahend)
        return constant_like(folder, value, 0);
    if (value_is_constant(right)) {
        bool has_negative = value_signed(right) != signed_min(type_bits(value->type));
        return fold_binary(folder, IR_ADD, minuend, constant_like(folder, value, -right->bits),
                           has_negative ? value->flags & FLAG_NSW : 0);
    }
    if (is_negation(folder, right))
        return fold_binary(folder, IR_ADD, minuend, right->operands[1], 0);
    if (right->op == IR_SUB && right->operands[0] == minuend)
        return right->operands[1];
    for (uint32_t side = 0; side < 2; side++) {
        if (left->op == IR_ADD && left->operands[side] == subtrahend)
            return left->operands[1 - side];
        if (right->op == IR_ADD && right->operands[side] == minuend)
            return fold_binary(folder, IR_SUB, constant_like(folder, value, 0),
                               right->operands[1 - side], 0);
    }
    uint64_t inner;
    if (value_is_constant(left) && match_constant_right(folder, right, IR_ADD, &inner))
        return fold_binary(folder, IR_SUB, constant_like(folder, value, left->bits - inner),
                           right->operands[0], 0);
    return NO_VALUE;
}

static ValueId simplify_mul_constant(Folder *folder, const Value *value, const Value *factor) {
    ValueId multiplicand = value->operands[0];
    const Value *left = operand_of(folder, value, 0);
    if (factor->bits == 0)
        return value->operands[1];
    if (is_power_of_two(factor->bits))
        return fold_binary(folder, IR_SHL, multiplicand,
                           constant_like(folder, value, trailing_zeros(factor->bits)),
                           value->flags & (value_signed(factor) < 0 ? FLAG_NUW : UINT16_MAX));
    if (is_all_ones(factor))
        return fold_binary(folder, IR_SUB, constant_like(folder, value, 0), multiplicand,
                           value->flags & FLAG_NSW);
    uint64_t inner;
    if (match_constant_right(folder, left, IR_SHL, &inner) && inner + 1 < type_bits(value->type))
        inner = UINT64_C(1) << inner;
    else if (!match_constant_right(folder, left, IR_MUL, &inner))
        return NO_VALUE;
    return fold_binary(folder, IR_MUL, left->operands[0],
                       constant_like(folder, value, inner * factor->bits),
                       regrouped_flags(folder, IR_MUL, value, left, inner, factor->bits));
}

// (row | constant) * stride, for a stride that is an argument. The rows of a tile then share one
// multiplication, and the scalar unit does the rest.
static ValueId multiply_rows(Folder *folder, const Value *product, const Value *row,
                             ValueId stride) {
    const Function *function = folder_function(folder);
    uint64_t bits;
    if (product->type != TYPE_I32 || product->flags || !(row->flags & FLAG_DISJOINT) ||
        !match_constant_right(folder, row, IR_OR, &bits) ||
        ir_value(function, stride)->op != IR_ARGUMENT || !global_is_kernel(function->global))
        return NO_VALUE;
    ValueId first = fold_binary(folder, IR_MUL, row->operands[0], stride, 0);
    return fold_binary(folder, IR_ADD, first, fold_with_constant(folder, IR_MUL, stride, bits), 0);
}

static ValueId simplify_mul(Folder *folder, const Value *value) {
    for (uint32_t side = 0; side < 2; side++) {
        const Value *factor = operand_of(folder, value, side);
        if (factor->op == IR_ZEXT && operand_of(folder, factor, 0)->type == TYPE_I1)
            return fold_select(folder, factor->operands[0], value->operands[1 - side],
                               constant_like(folder, value, 0));
        ValueId sum = multiply_rows(folder, value, factor, value->operands[1 - side]);
        if (sum)
            return sum;
    }
    const Value *right = operand_of(folder, value, 1);
    return value_is_constant(right) ? simplify_mul_constant(folder, value, right) : NO_VALUE;
}

// The logarithm of a divisor that can only be a power of two, or NO_VALUE. A float with no fraction
// is such a power, or else converts to 0 or to poison, which no division may be given.
static ValueId logarithm_of_divisor(Folder *folder, const Value *divisor) {
    enum {
        FRACTION_BITS = 23,
        EXPONENT_BIAS = 127
    };
    if (divisor->op == IR_SHL && value_is(operand_of(folder, divisor, 0), 1))
        return divisor->operands[1];
    const Value *power = divisor->op == IR_FPTOUI ? operand_of(folder, divisor, 0) : NULL;
    if (!power || power->op != IR_BITCAST || power->type != TYPE_F32 ||
        operand_of(folder, power, 0)->type != TYPE_I32 ||
        known_trailing_zeros(known_bits(&folder->known, power->operands[0])) < FRACTION_BITS)
        return NO_VALUE;
    ValueId exponent = fold_with_constant(folder, IR_LSHR, power->operands[0], FRACTION_BITS);
    return fold_resize(folder, IR_ZEXT, divisor->type,
                       fold_with_constant(folder, IR_SUB, exponent, EXPONENT_BIAS));
}

static ValueId simplify_unsigned_division(Folder *folder, const Value *value) {
    ValueId dividend = value->operands[0];
    const Value *divisor = operand_of(folder, value, 1);
    bool is_remainder = value->op == IR_UREM;
    if (value_is_constant(divisor) && is_power_of_two(divisor->bits))
        return is_remainder
                   ? fold_with_constant(folder, IR_AND, dividend, divisor->bits - 1)
                   : fold_with_constant(folder, IR_LSHR, dividend, trailing_zeros(divisor->bits));
    ValueId logarithm = logarithm_of_divisor(folder, divisor);
    if (logarithm)
        return is_remainder
                   ? fold_binary(folder, IR_AND, dividend,
                                 fold_with_constant(folder, IR_SUB, value->operands[1], 1), 0)
                   : fold_binary(folder, IR_LSHR, dividend, logarithm, 0);
    if (known_unsigned_max(known_bits(&folder->known, dividend)) <
        known_unsigned_min(known_bits(&folder->known, value->operands[1])))
        return is_remainder ? dividend : constant_like(folder, value, 0);
    return NO_VALUE;
}

static ValueId simplify_signed_division(Folder *folder, const Value *value) {
    ValueId dividend = value->operands[0];
    const Value *divisor = operand_of(folder, value, 1);
    bool is_remainder = value->op == IR_SREM;
    if (value_is(divisor, 1) || is_all_ones(divisor))
        return is_remainder ? constant_like(folder, value, 0)
                            : fold_binary(folder, IR_MUL, dividend, value->operands[1], 0);
    if (!known_non_negative(known_bits(&folder->known, value->operands[1])))
        return NO_VALUE;
    if (known_non_negative(known_bits(&folder->known, dividend)))
        return fold_binary(folder, is_remainder ? IR_UREM : IR_UDIV, dividend, value->operands[1],
                           value->flags);
    if ((value->flags & FLAG_EXACT) && value_is_constant(divisor) && is_power_of_two(divisor->bits))
        return fold_with_constant(folder, IR_ASHR, dividend, trailing_zeros(divisor->bits));
    return NO_VALUE;
}

static ValueId simplify_boolean_arithmetic(Folder *folder, const Value *value) {
    ValueId left = value->operands[0];
    switch (value->op) {
    case IR_ADD:
    case IR_SUB: return fold_binary(folder, IR_XOR, left, value->operands[1], 0);
    case IR_MUL: return fold_binary(folder, IR_AND, left, value->operands[1], 0);
    case IR_UDIV:
    case IR_SDIV: return left; // The divisor can only be true.
    default: return constant_like(folder, value, 0);
    }
}

ValueId simplify_arithmetic(Folder *folder, const Value *value) {
    if (value->type == TYPE_I1)
        return simplify_boolean_arithmetic(folder, value);
    switch (value->op) {
    case IR_ADD: return simplify_add(folder, value);
    case IR_SUB: return simplify_sub(folder, value);
    case IR_MUL: return simplify_mul(folder, value);
    case IR_UDIV:
    case IR_UREM: return simplify_unsigned_division(folder, value);
    default: return simplify_signed_division(folder, value);
    }
}

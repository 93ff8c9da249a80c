// Integers of more than 64 bits, computed dword by dword. Constant dwords fold away, so a value
// that was widened from a short one costs only what its real bits do.
#include "expand/emit.h"

static ValueId widened(Expander *pass, ValueId dword) {
    return cast(pass, IR_ZEXT, TYPE_I64, dword);
}

// Stores the low dword of a 64-bit sum, and returns the rest.
static ValueId carry_from(Expander *pass, ValueId sum, ValueId *low) {
    *low = dword_of(pass, sum, 0);
    return widened(pass, dword_of(pass, sum, 1));
}

static void add_dwords(Expander *pass, ValueId *left, const ValueId *right, unsigned count,
                       bool subtracts) {
    ValueId carry = integer_constant(pass, TYPE_I64, subtracts);
    for (unsigned i = 0; i < count; i++) {
        ValueId addend = widened(pass, subtracts ? complement(pass, right[i]) : right[i]);
        ValueId sum = binary(pass, IR_ADD, widened(pass, left[i]), addend);
        carry = carry_from(pass, binary(pass, IR_ADD, sum, carry), &left[i]);
    }
}

static ValueId *multiply_dwords(Expander *pass, const ValueId *left, const ValueId *right,
                                unsigned count) {
    ValueId *product = new_values(pass, count);
    for (unsigned i = 0; i < count; i++)
        product[i] = i32_constant(pass, 0);
    for (unsigned i = 0; i < count; i++) {
        ValueId carry = integer_constant(pass, TYPE_I64, 0);
        ValueId factor = widened(pass, left[i]);
        for (unsigned k = 0; i + k < count; k++) {
            // Neither addition overflows: (2^32 - 1)^2 + 2 (2^32 - 1) = 2^64 - 1.
            ValueId sum = binary(pass, IR_MUL, factor, widened(pass, right[k]));
            sum = binary(pass, IR_ADD, sum, carry);
            sum = binary(pass, IR_ADD, sum, widened(pass, product[i + k]));
            carry = carry_from(pass, sum, &product[i + k]);
        }
    }
    return product;
}

static void reverse_values(ValueId *values, unsigned count) {
    for (unsigned i = 0; i < count / 2; i++) {
        ValueId other = values[count - 1 - i];
        values[count - 1 - i] = values[i];
        values[i] = other;
    }
}

// Moves whole dwords for each bit of the amount above the fifth, and then the bits. A left shift is
// the same with the dwords in reverse order.
static ValueId expand_wide_shift(Expander *pass, const Value *value) {
    unsigned count = type_dwords(value->type);
    bool goes_left = value->op == IR_SHL;
    Op extension = value->op == IR_ASHR ? IR_SEXT : IR_ZEXT;
    ValueId *dwords = dwords_of(pass, value->operands[0], goes_left ? IR_ANYEXT : extension);
    ValueId amount = dword_of(pass, value->operands[1], 0);
    ValueId fill =
        value->op == IR_ASHR ? sign_mask(pass, dwords[count - 1]) : i32_constant(pass, 0);
    if (goes_left)
        reverse_values(dwords, count);
    for (unsigned step = 1; step < count; step *= 2) {
        ValueId bit = with_constant(pass, IR_AND, amount, UINT64_C(32) * step);
        ValueId moves = compare_with(pass, ICMP_NE, bit, 0);
        for (unsigned i = 0; i < count; i++)
            dwords[i] = choose(pass, moves, i + step < count ? dwords[i + step] : fill, dwords[i]);
    }
    for (unsigned i = 0; i + 1 < count; i++)
        dwords[i] = goes_left ? ternary(pass, IR_FSHL, dwords[i], dwords[i + 1], amount)
                              : ternary(pass, IR_FSHR, dwords[i + 1], dwords[i], amount);
    dwords[count - 1] = binary(pass, value->op, dwords[count - 1], amount);
    if (goes_left)
        reverse_values(dwords, count);
    return new_stand_in(pass, value->type, dwords, count);
}

static ValueId expand_wide_compare(Expander *pass, const Value *value) {
    unsigned predicate = value->predicate;
    unsigned count = type_dwords(type_of(pass, value->operands[0]));
    Op extension = predicate & ICMP_SIGNED ? IR_SEXT : IR_ZEXT;
    const ValueId *left = dwords_of(pass, value->operands[0], extension);
    const ValueId *right = dwords_of(pass, value->operands[1], extension);
    if (predicate == ICMP_EQ || predicate == ICMP_NE) {
        ValueId differences = i32_constant(pass, 0);
        for (unsigned i = 0; i < count; i++)
            differences = binary(pass, IR_OR, differences, binary(pass, IR_XOR, left[i], right[i]));
        return compare_with(pass, predicate, differences, 0);
    }
    unsigned unsigned_predicate = predicate & ~(unsigned)ICMP_SIGNED;
    ValueId result = compare(pass, unsigned_predicate, left[0], right[0]);
    for (unsigned i = 1; i < count; i++) {
        ValueId decided =
            compare(pass, i + 1 < count ? unsigned_predicate : predicate, left[i], right[i]);
        result = choose(pass, compare(pass, ICMP_EQ, left[i], right[i]), result, decided);
    }
    return result;
}

static ValueId expand_wide_extension(Expander *pass, const Value *value) {
    unsigned own = type_dwords(type_of(pass, value->operands[0]));
    unsigned count = type_dwords(value->type);
    const ValueId *source = dwords_of(pass, value->operands[0], value->op);
    ValueId fill = value->op == IR_SEXT ? sign_mask(pass, source[own - 1]) : i32_constant(pass, 0);
    ValueId *dwords = new_values(pass, count);
    for (unsigned i = 0; i < count; i++)
        dwords[i] = i < own ? source[i] : fill;
    return new_stand_in(pass, value->type, dwords, count);
}

static ValueId expand_wide_arithmetic(Expander *pass, const Value *value) {
    unsigned count = type_dwords(value->type);
    ValueId *dwords = dwords_of(pass, value->operands[0], IR_ANYEXT);
    const ValueId *right = dwords_of(pass, value->operands[1], IR_ANYEXT);
    if (value->op == IR_MUL)
        dwords = multiply_dwords(pass, dwords, right, count);
    else if (value->op == IR_ADD || value->op == IR_SUB)
        add_dwords(pass, dwords, right, count, value->op == IR_SUB);
    else
        for (unsigned i = 0; i < count; i++)
            dwords[i] = binary(pass, value->op, dwords[i], right[i]);
    return new_stand_in(pass, value->type, dwords, count);
}

ValueId expand_wide(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_TRUNC: return reinterpret_bits(pass, value->type, value->operands[0]);
    case IR_ZEXT:
    case IR_SEXT: return expand_wide_extension(pass, value);
    case IR_ICMP: return expand_wide_compare(pass, value);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return expand_wide_shift(pass, value);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return expand_wide_arithmetic(pass, value);
    default: refuse_operation(pass, value, value->type);
    }
}

// Integer operations. The compound ones are written here in terms of the basic ones, at any width;
// the basic ones at widths that the machine lacks are passed on to narrow.c and wide.c.
#include "expand/emit.h"

static Type operand_type(const Expander *pass, const Value *value) {
    return type_of(pass, value->operands[0]);
}

static ValueId expand_boolean_compare(Expander *pass, const Value *value) {
    // As a signed number, true is less than false.
    unsigned predicate = value->predicate & ICMP_SIGNED
                             ? predicate_swapped(value->predicate & ~(unsigned)ICMP_SIGNED)
                             : value->predicate;
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    switch (predicate) {
    case ICMP_NE: return binary(pass, IR_XOR, left, right);
    case ICMP_EQ: return binary(pass, IR_XOR, left, complement(pass, right));
    case ICMP_UGT: return binary(pass, IR_AND, left, complement(pass, right));
    case ICMP_UGE: return binary(pass, IR_OR, left, complement(pass, right));
    case ICMP_ULT: return binary(pass, IR_AND, complement(pass, left), right);
    default: return binary(pass, IR_OR, complement(pass, left), right);
    }
}

static ValueId expand_basic(Expander *pass, const Value *value) {
    Type type = operand_type(pass, value);
    switch (type_class(type)) {
    case CLASS_WIDE: return expand_wide(pass, value);
    case CLASS_NARROW: return expand_narrow(pass, value);
    default: break;
    }
    if (type != TYPE_I1)
        return ALREADY_LEGAL;
    switch (value->op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: return ALREADY_LEGAL;
    case IR_ADD:
    case IR_SUB: return binary(pass, IR_XOR, value->operands[0], value->operands[1]);
    case IR_MUL: return binary(pass, IR_AND, value->operands[0], value->operands[1]);
    case IR_ICMP: return expand_boolean_compare(pass, value);
    default: return expand_narrow(pass, value);
    }
}

static ValueId expand_integer_cast(Expander *pass, const Value *value) {
    Type source = operand_type(pass, value);
    switch (operation_class(pass, value)) {
    case CLASS_WIDE: return expand_wide(pass, value);
    case CLASS_NARROW: return expand_narrow(pass, value);
    default:
        if (value->type == TYPE_I1 || (source == TYPE_I1 && value->type == TYPE_I64))
            return expand_narrow(pass, value);
        return ALREADY_LEGAL;
    }
}

static ValueId expand_extremum(Expander *pass, const Value *value) {
    if (value->type == TYPE_I32)
        return ALREADY_LEGAL;
    if (type_bits(value->type) < 64)
        return expand_narrow(pass, value);
    ValueId left = value->operands[0];
    if (value->op == IR_ABS)
        return apply_sign(pass, left, sign_mask(pass, left));
    unsigned predicate = value->op == IR_SMIN || value->op == IR_UMIN ? IF_LESS : IF_GREATER;
    if (value->op == IR_SMIN || value->op == IR_SMAX)
        predicate |= ICMP_SIGNED;
    ValueId right = value->operands[1];
    return choose(pass, compare(pass, predicate, left, right), left, right);
}

static ValueId expand_population_count(Expander *pass, const Value *value) {
    if (value->type == TYPE_I32)
        return ALREADY_LEGAL;
    const ValueId *dwords = dwords_of(pass, value->operands[0], IR_ZEXT);
    ValueId count = i32_constant(pass, 0);
    for (unsigned i = 0; i < type_dwords(value->type); i++)
        count = binary(pass, IR_ADD, unary(pass, IR_CTPOP, dwords[i]), count);
    return resize(pass, IR_ZEXT, value->type, count);
}

// A dword with no bit set counts as -1, and so loses every unsigned minimum.
static ValueId expand_zero_count(Expander *pass, const Value *value) {
    bool leading = value->op == IR_CTLZ;
    unsigned width = type_bits(value->type);
    unsigned count = type_dwords(value->type);
    unsigned padding = leading ? 32 * count - width : 0;
    const ValueId *dwords = dwords_of(pass, value->operands[0], leading ? IR_ZEXT : IR_ANYEXT);
    ValueId zeros = NO_VALUE;
    for (unsigned i = 0; i < count; i++) {
        ValueId found = leading ? unary(pass, IR_FIND_HIGH_BIT, dwords[count - 1 - i])
                                : unary(pass, IR_FIND_LOW_BIT, dwords[i]);
        found = with_constant(pass, IR_OR, found, UINT64_C(32) * i);
        zeros = zeros ? binary(pass, IR_UMIN, zeros, found) : found;
    }
    if (!value_is(value_of(pass, value->operands[1]), 1))
        zeros = with_constant(pass, IR_UMIN, zeros, width + padding);
    return resize(pass, IR_ZEXT, value->type, with_constant(pass, IR_SUB, zeros, padding));
}

static ValueId rotate_right(Expander *pass, ValueId dword, unsigned amount) {
    return ternary(pass, IR_FSHR, dword, dword, i32_constant(pass, amount));
}

static ValueId swap_bytes(Expander *pass, ValueId dword, unsigned width) {
    if (chip_has_opcode(pass->chip, OP_V_PERM_B32))
        return ternary(pass, IR_HW_PERM, dword, dword,
                       i32_constant(pass, width == 16 ? 0x0c0c0001 : 0x00010203));
    ValueId odd = with_constant(pass, IR_AND, rotate_right(pass, dword, 8), 0xff00ff00);
    ValueId even = with_constant(pass, IR_AND, rotate_right(pass, dword, 24), 0x00ff00ff);
    return with_constant(pass, IR_LSHR, binary(pass, IR_OR, odd, even), 32 - width);
}

static ValueId expand_reversal(Expander *pass, const Value *value) {
    unsigned width = type_bits(value->type);
    if (value->op == IR_BITREVERSE && width == 32)
        return ALREADY_LEGAL;
    const ValueId *dwords = dwords_of(pass, value->operands[0], IR_ANYEXT);
    if (value->op == IR_BSWAP && width == 16)
        return narrowed(pass, TYPE_I16, swap_bytes(pass, dwords[0], width));
    unsigned count = type_dwords(value->type);
    ValueId *reversed = new_values(pass, count);
    for (unsigned i = 0; i < count; i++)
        reversed[count - 1 - i] = value->op == IR_BSWAP ? swap_bytes(pass, dwords[i], 32)
                                                        : unary(pass, IR_BITREVERSE, dwords[i]);
    return value_from_dwords(pass, value->type, reversed, 32 * count - width);
}

static ValueId funnel_dwords_left(Expander *pass, ValueId high, ValueId low, ValueId amount) {
    const Value *constant = value_of(pass, amount);
    if (value_is_constant(constant) && constant->bits % 32 == 0)
        return high;
    if (value_is_constant(constant))
        return ternary(pass, IR_FSHR, high, low, i32_constant(pass, 32 - constant->bits % 32));
    if (high == low)
        return ternary(pass, IR_FSHR, high, low, subtract_from(pass, 0, amount));
    // A shift right by 32 - amount, in two steps so that an amount of 0 works.
    ValueId shifted_low = ternary(pass, IR_FSHR, high, low, i32_constant(pass, 1));
    ValueId shifted_high = with_constant(pass, IR_LSHR, high, 1);
    return ternary(pass, IR_FSHR, shifted_high, shifted_low, complement(pass, amount));
}

static ValueId funnel_by_constant(Expander *pass, const Value *value, unsigned amount) {
    unsigned width = type_bits(value->type);
    ValueId dwords[4];
    for (unsigned i = 0; i < 4; i++)
        dwords[i] = dword_of(pass, value->operands[i < 2], i % 2);
    return value_from_dwords(pass, value->type, dwords,
                             value->op == IR_FSHL ? width - amount : amount);
}

static ValueId expand_funnel_shift(Expander *pass, const Value *value) {
    ValueId high = value->operands[0];
    ValueId low = value->operands[1];
    unsigned width = type_bits(value->type);
    if (width == 32)
        return value->op == IR_FSHR ? ALREADY_LEGAL
                                    : funnel_dwords_left(pass, high, low, value->operands[2]);
    const Value *constant = value_of(pass, value->operands[2]);
    if (width == 64 && value_is_constant(constant))
        return funnel_by_constant(pass, value, (unsigned)(constant->bits % width));
    if (width == 1)
        return value->op == IR_FSHL ? high : low;

    ValueId amount = with_constant(pass, is_power_of_two(width) ? IR_AND : IR_UREM,
                                   value->operands[2], width - is_power_of_two(width));
    ValueId rest = subtract_from(pass, width - 1, amount);
    if (value->op == IR_FSHL) {
        high = binary(pass, IR_SHL, high, amount);
        low = binary(pass, IR_LSHR, with_constant(pass, IR_LSHR, low, 1), rest);
    } else {
        high = binary(pass, IR_SHL, with_constant(pass, IR_SHL, high, 1), rest);
        low = binary(pass, IR_LSHR, low, amount);
    }
    return binary(pass, IR_OR, high, low);
}

static ValueId double_width_product(Expander *pass, const Value *value, Op extension) {
    unsigned width = 2 * type_bits(operand_type(pass, value));
    if (width > MAX_TYPE_WIDTH)
        refuse_operation(pass, value, operand_type(pass, value));
    ValueId left = cast(pass, extension, integer_type(width), value->operands[0]);
    return binary(pass, IR_MUL, left,
                  cast(pass, extension, integer_type(width), value->operands[1]));
}

static ValueId expand_high_product(Expander *pass, const Value *value) {
    if (value->type == TYPE_I32)
        return ALREADY_LEGAL;
    ValueId product =
        double_width_product(pass, value, value->op == IR_SMUL_HIGH ? IR_SEXT : IR_ZEXT);
    return value_from_dwords(pass, value->type, dwords_of(pass, product, IR_ANYEXT),
                             type_bits(value->type));
}

// Whether `result`, the wrapped sum or difference, moved away from `left` the wrong way.
static ValueId signed_overflow(Expander *pass, Op op, ValueId result, ValueId left, ValueId right) {
    ValueId should_fall = compare_with(pass, op == IR_ADD ? ICMP_SLT : ICMP_SGT, right, 0);
    return binary(pass, IR_XOR, compare(pass, ICMP_SLT, result, left), should_fall);
}

static ValueId expand_overflow(Expander *pass, const Value *value) {
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    ValueId results[2];
    if (value->op == IR_UMUL_OVERFLOW || value->op == IR_SMUL_OVERFLOW) {
        Op extension = value->op == IR_SMUL_OVERFLOW ? IR_SEXT : IR_ZEXT;
        ValueId product = double_width_product(pass, value, extension);
        results[0] = cast(pass, IR_TRUNC, type_of(pass, left), product);
        results[1] = compare(pass, ICMP_NE, product,
                             cast(pass, extension, type_of(pass, product), results[0]));
        return new_stand_in(pass, value->type, results, 2);
    }
    Op op = value->op == IR_UADD_OVERFLOW || value->op == IR_SADD_OVERFLOW ? IR_ADD : IR_SUB;
    results[0] = binary(pass, op, left, right);
    if (value->op == IR_UADD_OVERFLOW)
        results[1] = compare(pass, ICMP_ULT, results[0], left);
    else if (value->op == IR_USUB_OVERFLOW)
        results[1] = compare(pass, ICMP_ULT, left, right);
    else
        results[1] = signed_overflow(pass, op, results[0], left, right);
    return new_stand_in(pass, value->type, results, 2);
}

// The largest signed number, or the smallest if `side` is negative.
static ValueId signed_limit(Expander *pass, ValueId side) {
    ValueId ones = integer_constant(pass, type_of(pass, side), UINT64_MAX);
    ValueId largest = with_constant(pass, IR_LSHR, ones, 1);
    return binary(pass, IR_XOR, sign_mask(pass, side), largest);
}

static ValueId saturate_signed(Expander *pass, Op op, ValueId left, ValueId right) {
    Type type = type_of(pass, left);
    if (type_bits(type) < 32) {
        ValueId wide_left = promoted(pass, left, IR_SEXT);
        ValueId exact = binary(pass, op, wide_left, promoted(pass, right, IR_SEXT));
        uint64_t largest = low_bits(type_bits(type) - 1);
        exact = with_constant(pass, IR_SMAX, exact, ~largest);
        return narrowed(pass, type, with_constant(pass, IR_SMIN, exact, largest));
    }
    ValueId result = binary(pass, op, left, right);
    ValueId overflows = signed_overflow(pass, op, result, left, right);
    return choose(pass, overflows, signed_limit(pass, left), result);
}

static ValueId saturate_shift(Expander *pass, bool is_signed, ValueId left, ValueId amount) {
    ValueId result = binary(pass, IR_SHL, left, amount);
    ValueId undone = binary(pass, is_signed ? IR_ASHR : IR_LSHR, result, amount);
    ValueId limit = is_signed ? signed_limit(pass, left)
                              : integer_constant(pass, type_of(pass, left), UINT64_MAX);
    return choose(pass, compare(pass, ICMP_EQ, undone, left), result, limit);
}

static ValueId expand_saturation(Expander *pass, const Value *value) {
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    // The unsigned ones are short as they are, and so stay open to the scalar unit.
    if ((value->op == IR_SADD_SAT || value->op == IR_SSUB_SAT) && value->type == TYPE_I32 &&
        chip_has_opcode(pass->chip, OP_V_ADD_I32))
        return ALREADY_LEGAL;
    switch (value->op) {
    case IR_UADD_SAT:
        return binary(pass, IR_ADD, binary(pass, IR_UMIN, left, complement(pass, right)), right);
    case IR_USUB_SAT: return binary(pass, IR_SUB, binary(pass, IR_UMAX, left, right), right);
    case IR_SADD_SAT: return saturate_signed(pass, IR_ADD, left, right);
    case IR_SSUB_SAT: return saturate_signed(pass, IR_SUB, left, right);
    default: return saturate_shift(pass, value->op == IR_SSHL_SAT, left, right);
    }
}

static ValueId expand_three_way_compare(Expander *pass, const Value *value) {
    unsigned sign = value->op == IR_SCMP ? ICMP_SIGNED : 0;
    ValueId greater = compare(pass, sign | IF_GREATER, value->operands[0], value->operands[1]);
    ValueId less = compare(pass, sign | IF_LESS, value->operands[0], value->operands[1]);
    ValueId otherwise = cast(pass, IR_ZEXT, TYPE_I32, greater);
    return resize(pass, IR_SEXT, value->type,
                  choose(pass, less, i32_constant(pass, UINT32_MAX), otherwise));
}

ValueId expand_integer(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_ANYEXT: return expand_integer_cast(pass, value);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return expand_division(pass, value);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_ABS: return expand_extremum(pass, value);
    case IR_CTPOP: return expand_population_count(pass, value);
    case IR_CTLZ:
    case IR_CTTZ: return expand_zero_count(pass, value);
    case IR_BITREVERSE:
    case IR_BSWAP: return expand_reversal(pass, value);
    case IR_FSHL:
    case IR_FSHR: return expand_funnel_shift(pass, value);
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH: return expand_high_product(pass, value);
    case IR_UADD_OVERFLOW:
    case IR_SADD_OVERFLOW:
    case IR_USUB_OVERFLOW:
    case IR_SSUB_OVERFLOW:
    case IR_UMUL_OVERFLOW:
    case IR_SMUL_OVERFLOW: return expand_overflow(pass, value);
    case IR_UADD_SAT:
    case IR_SADD_SAT:
    case IR_USUB_SAT:
    case IR_SSUB_SAT:
    case IR_USHL_SAT:
    case IR_SSHL_SAT: return expand_saturation(pass, value);
    case IR_UCMP:
    case IR_SCMP: return expand_three_way_compare(pass, value);
    default: return expand_basic(pass, value);
    }
}

// Conversions between floats, and between floats and integers. The machine goes between half and
// float, float and double, and i32 and either; the rest is made of those, with a single rounding.
// The exception is from an integer to bfloat, which rounds to float first, as llc does.
#include "expand/emit.h"

enum {
    QUIET_BIT_OF_FLOAT = 1 << 22,
    HALF_A_BFLOAT_ULP = 1 << 15,
};

static ValueId float_from_bfloat(Expander *pass, ValueId number) {
    ValueId bits = with_constant(pass, IR_SHL, promoted(pass, number, IR_ANYEXT), 16);
    return cast(pass, IR_BITCAST, TYPE_F32, bits);
}

// To nearest even. A NaN would carry into its exponent, so it is made quiet and cut off instead.
static ValueId bfloat_from_float(Expander *pass, ValueId number, unsigned flags) {
    if (chip_has_opcode(pass->chip, OP_V_CVT_PK_BF16_F32))
        return narrowed(
            pass, TYPE_BF16,
            emit_operation(pass, IR_PACK_BFLOATS, TYPE_I32, (ValueId[]){number, number}, 2, 0));
    ValueId bits = dword_of(pass, number, 0);
    ValueId is_odd = with_constant(pass, IR_AND, with_constant(pass, IR_LSHR, bits, 16), 1);
    ValueId rounded =
        with_constant(pass, IR_ADD, binary(pass, IR_ADD, bits, is_odd), HALF_A_BFLOAT_ULP - 1);
    if (!(flags & FLAG_NNAN)) {
        ValueId quiet = with_constant(pass, IR_OR, bits, QUIET_BIT_OF_FLOAT);
        rounded = choose(pass, compare(pass, FCMP_UNO, number, number), quiet, rounded);
    }
    return narrowed(pass, TYPE_BF16, with_constant(pass, IR_LSHR, rounded, 16));
}

// A double as a float that is cut off, and has its last bit set if anything was lost. Rounding that
// to a shorter type gives what rounding the double would.
static ValueId round_to_odd(Expander *pass, ValueId number) {
    ValueId nearest = cast(pass, IR_FPTRUNC, TYPE_F32, number);
    ValueId back = cast(pass, IR_FPEXT, TYPE_F64, nearest);
    ValueId size = unary(pass, IR_FABS, number);
    ValueId went_up = compare(pass, FCMP_OGT, unary(pass, IR_FABS, back), size);
    ValueId bits = dword_of(pass, nearest, 0);
    bits = binary(pass, IR_SUB, bits, cast(pass, IR_ZEXT, TYPE_I32, went_up));
    ValueId inexact = cast(pass, IR_ZEXT, TYPE_I32, compare(pass, FCMP_ONE, back, number));
    return cast(pass, IR_BITCAST, TYPE_F32, binary(pass, IR_OR, bits, inexact));
}

static ValueId expand_float_truncation(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    if (value->type == TYPE_F32)
        return ALREADY_LEGAL;
    if (type_of(pass, number) == TYPE_F64) {
        number = value->flags & FLAG_AFN ? cast(pass, IR_FPTRUNC, TYPE_F32, number)
                                         : round_to_odd(pass, number);
        return emit_like(pass, value, value->type, &number);
    }
    return value->type == TYPE_BF16 ? bfloat_from_float(pass, number, value->flags) : ALREADY_LEGAL;
}

static ValueId expand_float_extension(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    Type source = type_of(pass, number);
    if (source != TYPE_F32 && value->type == TYPE_F64)
        return cast(pass, IR_FPEXT, TYPE_F64, cast(pass, IR_FPEXT, TYPE_F32, number));
    return source == TYPE_BF16 ? float_from_bfloat(pass, number) : ALREADY_LEGAL;
}

// Both halves of a whole number are exact in its own type, unless it is a negative float.
static ValueId split_whole_number(Expander *pass, ValueId whole, Op high_conversion) {
    ValueId scaled = with_float(pass, IR_FMUL, whole, 0x1p-32);
    ValueId high = unary(pass, high_conversion == IR_FPTOSI ? IR_FLOOR : IR_FTRUNC, scaled);
    ValueId low = ternary(pass, IR_FMA, high, float_like(pass, high, -0x1p32), whole);
    low = cast(pass, IR_FPTOUI, TYPE_I32, low);
    return join_dwords(pass, low, cast(pass, high_conversion, TYPE_I32, high));
}

static ValueId i64_from_float(Expander *pass, Op op, ValueId number) {
    if (op == IR_FPTOUI)
        return split_whole_number(pass, number, op);
    if (type_of(pass, number) == TYPE_F64)
        return split_whole_number(pass, unary(pass, IR_FTRUNC, number), op);
    ValueId size = split_whole_number(pass, unary(pass, IR_FABS, number), IR_FPTOUI);
    ValueId sign = sign_mask(pass, dword_of(pass, number, 0));
    return apply_sign(pass, size, join_dwords(pass, sign, sign));
}

// Takes the leading 64 bits, and shifts them to where they belong.
static ValueId wide_from_float(Expander *pass, Op op, Type type, ValueId number) {
    ValueId size = unary(pass, IR_FABS, number);
    ValueId exponent = emit_operation(pass, IR_HW_FREXP_EXP, TYPE_I32, &size, 1, 0);
    ValueId shift = with_constant(pass, IR_SMAX, with_constant(pass, IR_SUB, exponent, 64), 0);
    ValueId leading = binary(pass, IR_LDEXP, size, subtract_from(pass, 0, shift));
    ValueId result = cast(pass, IR_ZEXT, type, cast(pass, IR_FPTOUI, TYPE_I64, leading));
    result = binary(pass, IR_SHL, result, cast(pass, IR_ZEXT, type, shift));
    if (op == IR_FPTOUI)
        return result;
    ValueId is_negative = compare_with_float(pass, FCMP_OLT, number, 0);
    return apply_sign(pass, result, cast(pass, IR_SEXT, type, is_negative));
}

static ValueId expand_float_to_integer(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    Type source = type_of(pass, number);
    unsigned width = type_bits(value->type);
    if (width == 32 && type_bits(source) >= 32)
        return ALREADY_LEGAL;
    if (type_bits(source) < 32)
        number = cast(pass, IR_FPEXT, TYPE_F32, number);
    if (width <= 32 || source == TYPE_F16)
        return resize(pass, value->op == IR_FPTOSI ? IR_SEXT : IR_ZEXT, value->type,
                      cast(pass, value->op, TYPE_I32, number));
    if (width <= 64)
        return narrowed(pass, value->type, i64_from_float(pass, value->op, number));
    return wide_from_float(pass, value->op, value->type, number);
}

static ValueId double_from_i64(Expander *pass, Op op, ValueId integer) {
    ValueId high = cast(pass, op, TYPE_F64, dword_of(pass, integer, 1));
    ValueId low = cast(pass, IR_UITOFP, TYPE_F64, dword_of(pass, integer, 0));
    return ternary(pass, IR_FMA, high, float_like(pass, high, 0x1p32), low);
}

// How far an i64 can move left without losing a bit or its sign, up to 32.
static ValueId spare_high_bits(Expander *pass, Op op, ValueId integer) {
    ValueId high = dword_of(pass, integer, 1);
    if (op == IR_UITOFP)
        return with_constant(pass, IR_UMIN, unary(pass, IR_FIND_HIGH_BIT, high), 32);
    ValueId sign_changes = sign_mask(pass, binary(pass, IR_XOR, high, dword_of(pass, integer, 0)));
    ValueId limit = with_constant(pass, IR_ADD, sign_changes, 32);
    return binary(pass, IR_UMIN, with_constant(pass, IR_SUB, unary(pass, IR_HW_SFFBH, high), 1),
                  limit);
}

// Converts the leading dword, with its last bit standing for all that follow.
static ValueId float_from_i64(Expander *pass, Op op, ValueId integer) {
    ValueId shift = spare_high_bits(pass, op, integer);
    ValueId moved = binary(pass, IR_SHL, integer, shift);
    ValueId sticky = with_constant(pass, IR_UMIN, dword_of(pass, moved, 0), 1);
    ValueId leading = binary(pass, IR_OR, dword_of(pass, moved, 1), sticky);
    ValueId rounded = cast(pass, op, TYPE_F32, leading);
    return binary(pass, IR_LDEXP, rounded, subtract_from(pass, 32, shift));
}

static ValueId float_from_wide(Expander *pass, Op op, Type type, ValueId integer) {
    Type source = type_of(pass, integer);
    unsigned excess = type_bits(source) - 64;
    ValueId size = op == IR_SITOFP ? magnitude_of(pass, integer) : integer;
    ValueId zeros = binary(pass, IR_CTLZ, size, ir_constant(pass->function, TYPE_I1, 0));
    ValueId moved = binary(pass, IR_SHL, size, zeros);
    ValueId rest = cast(pass, IR_TRUNC, integer_type(excess), moved);
    ValueId sticky = cast(pass, IR_ZEXT, TYPE_I64, compare_with(pass, ICMP_NE, rest, 0));
    ValueId leading = value_from_dwords(pass, TYPE_I64, dwords_of(pass, moved, IR_ANYEXT), excess);
    ValueId result = cast(pass, IR_UITOFP, type, binary(pass, IR_OR, leading, sticky));
    result = binary(pass, IR_LDEXP, result, subtract_from(pass, excess, dword_of(pass, zeros, 0)));
    if (op == IR_UITOFP)
        return result;
    ValueId negated = unary(pass, IR_FNEG, result);
    return choose(pass, compare_with(pass, ICMP_SLT, integer, 0), negated, result);
}

static ValueId expand_integer_to_float(Expander *pass, const Value *value) {
    ValueId integer = value->operands[0];
    Type source = type_of(pass, integer);
    Op op = value->op;
    if (source == TYPE_I1)
        return choose_float(pass, value->type, integer, op == IR_SITOFP ? -1 : 1, 0);
    // An integer that float cannot hold exactly is beyond the range of half.
    if (type_bits(value->type) < 32)
        return emit_operation(pass, IR_FPTRUNC, value->type,
                              (ValueId[]){cast(pass, op, TYPE_F32, integer)}, 1, FLAG_NNAN);
    if (source == TYPE_I32)
        return ALREADY_LEGAL;
    if (type_class(source) == CLASS_WIDE)
        return float_from_wide(pass, op, value->type, integer);
    if (source != TYPE_I64)
        return cast(pass, op, value->type,
                    promoted(pass, integer, op == IR_SITOFP ? IR_SEXT : IR_ZEXT));
    Known known = known_of(pass, integer);
    if (known_unsigned_bits(known) <= 32)
        return cast(pass, IR_UITOFP, value->type, dword_of(pass, integer, 0));
    if (op == IR_SITOFP && known_signed_bits(known) <= 32)
        return cast(pass, IR_SITOFP, value->type, dword_of(pass, integer, 0));
    return value->type == TYPE_F64 ? double_from_i64(pass, op, integer)
                                   : float_from_i64(pass, op, integer);
}

static ValueId expand_saturating_conversion(Expander *pass, const Value *value) {
    bool is_signed = value->op == IR_FPTOSI_SAT;
    ValueId number = value->operands[0];
    if (type_bits(type_of(pass, number)) < 32)
        number = cast(pass, IR_FPEXT, TYPE_F32, number);
    double limit = 1;
    for (unsigned bit = is_signed; bit < type_bits(value->type); bit++)
        limit *= 2;
    ValueId largest =
        with_constant(pass, IR_LSHR, integer_constant(pass, value->type, UINT64_MAX), is_signed);
    ValueId result = cast(pass, is_signed ? IR_FPTOSI : IR_FPTOUI, value->type, number);
    result = choose(pass, compare_with_float(pass, FCMP_OGE, number, limit), largest, result);
    ValueId smallest = complement(pass, largest);
    ValueId is_low = compare_with_float(pass, FCMP_OLE, number, is_signed ? -limit : 0);
    result = choose(pass, is_low, smallest, result);
    ValueId zero = integer_constant(pass, value->type, 0);
    return choose(pass, compare(pass, FCMP_UNO, number, number), zero, result);
}

ValueId expand_conversion(Expander *pass, const Value *value) {
    ValueId operand = value->operands[0];
    switch (value->op) {
    case IR_FPTRUNC: return expand_float_truncation(pass, value);
    case IR_FPEXT: return expand_float_extension(pass, value);
    case IR_FPTOUI:
    case IR_FPTOSI: return expand_float_to_integer(pass, value);
    case IR_UITOFP:
    case IR_SITOFP: return expand_integer_to_float(pass, value);
    case IR_LROUND:
    case IR_LLROUND: return cast(pass, IR_FPTOSI, value->type, unary(pass, IR_ROUND, operand));
    case IR_LRINT:
    case IR_LLRINT: return cast(pass, IR_FPTOSI, value->type, unary(pass, IR_ROUNDEVEN, operand));
    default: return expand_saturating_conversion(pass, value);
    }
}

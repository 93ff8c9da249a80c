// Float division and remainder. They are correctly rounded unless `afn` or !fpmath asks for less.
// The hardware's reciprocal is good to one unit in the last place for half and float, where it
// flushes float denormals, and to about half the digits for double.
#include "base/floats.h"
#include "expand/emit.h"

#include <math.h>

static bool is_number(const Expander *pass, ValueId id, double number) {
    const Value *value = value_of(pass, id);
    return value_is_constant(value) && value_float(value) == number;
}

static ValueId exponent_of(Expander *pass, ValueId number) {
    return emit_operation(pass, IR_HW_FREXP_EXP, TYPE_I32, &number, 1, 0);
}

static ValueId fraction_of(Expander *pass, ValueId number) {
    ValueId fraction = unary(pass, IR_HW_FREXP_MANT, number);
    if (!chip_has(pass->chip, FEATURE_BUG_FRACT_F64))
        return fraction;
    return choose(pass, is_of_class(pass, number, FLOAT_IS_NAN | FLOAT_IS_INFINITE), number,
                  fraction);
}

static ValueId fused(Expander *pass, ValueId left, ValueId right, ValueId addend, unsigned flags) {
    return emit_operation(pass, IR_FMA, type_of(pass, left), (ValueId[]){left, right, addend}, 3,
                          flags);
}

// One step of Newton's method towards `numerator / divisor`.
static ValueId refine(Expander *pass, ValueId estimate, ValueId numerator, ValueId divisor,
                      ValueId reciprocal, unsigned flags) {
    ValueId error = fused(pass, unary(pass, IR_FNEG, divisor), estimate, numerator, flags);
    return fused(pass, error, reciprocal, estimate, flags);
}

static ValueId refined_reciprocal(Expander *pass, ValueId divisor, unsigned flags) {
    ValueId one = float_like(pass, divisor, 1);
    ValueId reciprocal = unary(pass, IR_HW_RCP, divisor);
    for (unsigned round = 0; round < (type_of(pass, divisor) == TYPE_F64 ? 2U : 1U); round++)
        reciprocal = refine(pass, reciprocal, one, divisor, reciprocal, flags);
    return reciprocal;
}

static ValueId scale_for_division(Expander *pass, const Value *division, bool scales_numerator) {
    ValueId operands[] = {division->operands[0], division->operands[1],
                          ir_constant(pass->function, TYPE_I1, scales_numerator)};
    Type pair = division->type == TYPE_F32 ? TYPE_F32_AND_FLAG : TYPE_F64_AND_FLAG;
    return fold_operation(&pass->folder, IR_HW_DIV_SCALE, pair, operands, 3, 0);
}

static ValueId kept_exponent(Expander *pass, ValueId scaled, ValueId original) {
    ValueId high = dword_of(pass, scaled, 1);
    return compare(pass, ICMP_EQ, high, dword_of(pass, original, 1));
}

static ValueId divide_correctly(Expander *pass, const Value *value) {
    bool flushes =
        value->type == TYPE_F32 && !surely_keeps_denormals(pass->function->global, TYPE_F32);
    unsigned flags = flushes ? FLAG_KEEPS_DENORMALS : 0;
    ValueId divisor = member_of(pass, scale_for_division(pass, value, false), 0);
    ValueId scaled = scale_for_division(pass, value, true);
    ValueId numerator = member_of(pass, scaled, 0);
    ValueId needs_rescaling = member_of(pass, scaled, 1);
    if (value->type == TYPE_F64 && chip_has(pass->chip, FEATURE_BUG_DIV_SCALE_FLAG)) {
        ValueId same_numerator = kept_exponent(pass, numerator, value->operands[0]);
        needs_rescaling =
            binary(pass, IR_XOR, same_numerator, kept_exponent(pass, divisor, value->operands[1]));
    }
    ValueId reciprocal = refined_reciprocal(pass, divisor, flags);
    ValueId quotient = flagged(pass, IR_FMUL, numerator, reciprocal, flags);
    if (value->type == TYPE_F32)
        quotient = refine(pass, quotient, numerator, divisor, reciprocal, flags);
    ValueId error = fused(pass, unary(pass, IR_FNEG, divisor), quotient, numerator, flags);
    quotient = emit_operation(pass, IR_HW_DIV_FMAS, value->type,
                              (ValueId[]){error, reciprocal, quotient, needs_rescaling}, 4, 0);
    return ternary(pass, IR_HW_DIV_FIXUP, quotient, value->operands[1], value->operands[0]);
}

// After one step the float quotient is exact if it can be, and otherwise too close to the truth to
// lie across a boundary between halves.
static ValueId divide_halves(Expander *pass, const Value *value) {
    ValueId numerator = cast(pass, IR_FPEXT, TYPE_F32, value->operands[0]);
    ValueId divisor = cast(pass, IR_FPEXT, TYPE_F32, value->operands[1]);
    ValueId reciprocal = unary(pass, IR_HW_RCP, divisor);
    ValueId quotient = binary(pass, IR_FMUL, numerator, reciprocal);
    quotient = refine(pass, quotient, numerator, divisor, reciprocal, 0);
    return ternary(pass, IR_HW_DIV_FIXUP, cast(pass, IR_FPTRUNC, TYPE_F16, quotient),
                   value->operands[1], value->operands[0]);
}

static ValueId approximate_reciprocal(Expander *pass, const Value *division) {
    const Value *divisor = value_of(pass, division->operands[1]);
    if (divisor->op == IR_HW_SQRT && (divisor->flags & division->flags & FLAG_CONTRACT))
        return unary(pass, IR_HW_RSQ, divisor->operands[0]);
    return emit_operation(pass, IR_HW_RCP, division->type, &division->operands[1], 1,
                          division->flags);
}

static ValueId times_reciprocal(Expander *pass, const Value *division, ValueId reciprocal) {
    if (is_number(pass, division->operands[0], 1))
        return reciprocal;
    if (is_number(pass, division->operands[0], -1))
        return unary(pass, IR_FNEG, reciprocal);
    return flagged(pass, IR_FMUL, division->operands[0], reciprocal, division->flags);
}

static ValueId divide_approximately(Expander *pass, const Value *value) {
    if (value->type != TYPE_F64)
        return times_reciprocal(pass, value, approximate_reciprocal(pass, value));
    ValueId reciprocal = refined_reciprocal(pass, value->operands[1], 0);
    ValueId quotient = binary(pass, IR_FMUL, value->operands[0], reciprocal);
    return refine(pass, quotient, value->operands[0], value->operands[1], reciprocal, 0);
}

// A huge divisor is scaled down first, since its reciprocal would be flushed to zero.
ValueId divide_without_denormals(Expander *pass, ValueId numerator, ValueId divisor) {
    ValueId is_huge = compare_with_float(pass, FCMP_OGT, unary(pass, IR_FABS, divisor), 0x1p96);
    ValueId scale = choose_float(pass, TYPE_F32, is_huge, 0x1p-32, 1);
    ValueId reciprocal = unary(pass, IR_HW_RCP, binary(pass, IR_FMUL, divisor, scale));
    return binary(pass, IR_FMUL, binary(pass, IR_FMUL, numerator, reciprocal), scale);
}

// Good to 2.5 units, or to one for a reciprocal. The operands are scaled so that the hardware's
// reciprocal meets no denormal.
static ValueId divide_loosely(Expander *pass, const Value *value, bool by_reciprocal) {
    ValueId numerator = value->operands[0];
    ValueId divisor = value->operands[1];
    if (!keeps_f32_denormals(pass))
        return by_reciprocal ? times_reciprocal(pass, value, approximate_reciprocal(pass, value))
                             : divide_without_denormals(pass, numerator, divisor);
    ValueId reciprocal = unary(pass, IR_HW_RCP, fraction_of(pass, divisor));
    ValueId exponent = exponent_of(pass, divisor);
    if (by_reciprocal)
        return times_reciprocal(
            pass, value, binary(pass, IR_LDEXP, reciprocal, subtract_from(pass, 0, exponent)));
    // The reciprocal is between 1 and 2, so the scaled numerator overflows only if the quotient
    // does, and where it is denormal it loses less than a unit of the quotient.
    if (!value_is_constant(value_of(pass, numerator)))
        return binary(pass, IR_FMUL,
                      binary(pass, IR_LDEXP, numerator, subtract_from(pass, 0, exponent)),
                      reciprocal);
    ValueId fraction = binary(pass, IR_FMUL, fraction_of(pass, numerator), reciprocal);
    return binary(pass, IR_LDEXP, fraction,
                  binary(pass, IR_SUB, exponent_of(pass, numerator), exponent));
}

// The reciprocal of a constant divisor if multiplying by it is allowed, or NO_VALUE.
static ValueId constant_reciprocal(Expander *pass, const Value *division) {
    const Value *divisor = value_of(pass, division->operands[1]);
    if (!value_is_constant(divisor))
        return NO_VALUE;
    double number = value_float(divisor);
    double size = number < 0 ? -number : number;
    double limit = divisor->type == TYPE_F16 ? 0x1p14 : 0x1p126;
    bool is_exact = double_fraction(number) == 0;
    bool may_round = (division->flags & (FLAG_ARCP | FLAG_AFN)) ||
                     (divisor->type == TYPE_F32 && division->max_ulps >= 2.5F);
    if (!(size >= 1 / limit && size <= limit) || !(is_exact || may_round))
        return NO_VALUE;
    return ir_float_constant(pass->function, divisor->type, 1 / number);
}

static ValueId expand_quotient(Expander *pass, const Value *value) {
    ValueId constant = constant_reciprocal(pass, value);
    if (constant)
        return times_reciprocal(pass, value, constant);
    if (value->flags & FLAG_AFN)
        return divide_approximately(pass, value);
    bool by_reciprocal = is_number(pass, value->operands[0], 1) ||
                         is_number(pass, value->operands[0], -1) || (value->flags & FLAG_ARCP);
    if (value->type == TYPE_F16)
        return value->flags & FLAG_ARCP ? divide_approximately(pass, value)
                                        : divide_halves(pass, value);
    if (value->type == TYPE_F32 && value->max_ulps >= (by_reciprocal ? 1.0F : 2.5F))
        return divide_loosely(pass, value, by_reciprocal);
    return divide_correctly(pass, value);
}

// Long division of the fractions, some bits at a time. Each partial remainder is exact.
static ValueId reduce_magnitude(Expander *pass, ValueId numerator, ValueId divisor) {
    enum {
        FLOAT_BITS_PER_ROUND = 16,
        DOUBLE_BITS_PER_ROUND = 44,
    };
    bool is_double = type_of(pass, numerator) == TYPE_F64;
    ValueId modulus = unary(pass, IR_HW_FREXP_MANT, divisor);
    ValueId reciprocal = refined_reciprocal(pass, modulus, 0);
    ValueId exponent = exponent_of(pass, divisor);
    ValueId gap = binary(pass, IR_SUB, exponent_of(pass, numerator), exponent);
    ValueId fraction = unary(pass, IR_HW_FREXP_MANT, numerator);

    Region loop = open_loop(pass);
    LoopVariable rest = loop_variable(pass, loop, fraction);
    LoopVariable bits = loop_variable(pass, loop, gap);
    ValueId step = with_constant(pass, IR_SMIN, bits.value,
                                 is_double ? DOUBLE_BITS_PER_ROUND : FLOAT_BITS_PER_ROUND);
    ValueId moved = binary(pass, IR_LDEXP, rest.value, step);
    ValueId digit = unary(pass, IR_ROUNDEVEN, binary(pass, IR_FMUL, moved, reciprocal));
    ValueId reduced = residual(pass, digit, modulus, moved);
    ValueId raised = binary(pass, IR_FADD, reduced, modulus);
    reduced = choose(pass, compare_with_float(pass, FCMP_OLT, reduced, 0), raised, reduced);
    ValueId bits_left = binary(pass, IR_SUB, bits.value, step);
    close_loop(pass, loop, compare_with(pass, ICMP_SGT, bits_left, 0));
    set_next_value(pass, rest, reduced);
    set_next_value(pass, bits, bits_left);
    return binary(pass, IR_LDEXP, reduced, exponent);
}

static ValueId expand_remainder(Expander *pass, const Value *value) {
    ValueId numerator = value->operands[0];
    ValueId divisor = value->operands[1];
    if (value->flags & FLAG_AFN) {
        ValueId quotient = flagged(pass, IR_FDIV, numerator, divisor, value->flags);
        return residual(pass, unary(pass, IR_FTRUNC, quotient), divisor, numerator);
    }
    ValueId top = unary(pass, IR_FABS, numerator);
    ValueId bottom = unary(pass, IR_FABS, divisor);
    ValueId result = binary(pass, IR_COPYSIGN, reduce_magnitude(pass, top, bottom), numerator);
    result = choose(pass, compare(pass, FCMP_OLT, top, bottom), numerator, result);
    ValueId is_invalid = is_of_class(pass, numerator, FLOAT_IS_NAN | FLOAT_IS_INFINITE);
    is_invalid = binary(pass, IR_OR, is_invalid, compare_with_float(pass, FCMP_UEQ, divisor, 0));
    return choose(pass, is_invalid, float_like(pass, result, NAN), result);
}

ValueId expand_float_division(Expander *pass, const Value *value) {
    return value->op == IR_FREM ? expand_remainder(pass, value) : expand_quotient(pass, value);
}

// Exponentials, logarithms, powers, sine and cosine of half and float, from the hardware's base-2
// functions. Those are good to one unit in the last place and flush float denormals. For double
// there is no hardware: a device library has to supply the function.
#include "expand/emit.h"

#include <math.h>

#define LOG2_OF_E 1.44269504088896340736
#define LOG2_OF_10 3.32192809488736234787
#define TURNS_PER_RADIAN 0.15915494309189533577

enum {
    DENORMAL_SCALE = 32, // Scaling by two to this makes every float normal.
};

// A product with a constant, to twice the precision of a float.
typedef struct {
    ValueId high;
    ValueId low;
} Product;

static Product multiply_precisely(Expander *pass, ValueId number, double factor) {
    ValueId head = float_like(pass, number, factor);
    ValueId tail = float_like(pass, number, factor - (float)factor);
    ValueId high = binary(pass, IR_FMUL, number, head);
    ValueId low = ternary(pass, IR_FMA, number, head, unary(pass, IR_FNEG, high));
    return (Product){high, ternary(pass, IR_FMA, number, tail, low)};
}

static bool minds_denormals(const Expander *pass, ValueId number) {
    return type_of(pass, number) == TYPE_F32 && keeps_f32_denormals(pass);
}

// For a result below the normal range the exponent is raised, and the result scaled back.
static ValueId power_of_two(Expander *pass, ValueId exponent) {
    enum {
        RAISE = 64
    };
    if (!minds_denormals(pass, exponent))
        return unary(pass, IR_HW_EXP2, exponent);
    ValueId is_tiny = compare_with_float(pass, FCMP_OLT, exponent, -126);
    ValueId raised =
        binary(pass, IR_FADD, exponent, choose_float(pass, TYPE_F32, is_tiny, RAISE, 0));
    ValueId power = unary(pass, IR_HW_EXP2, raised);
    return binary(pass, IR_LDEXP, power, choose_i32(pass, is_tiny, -RAISE, 0));
}

static ValueId expand_exponential(Expander *pass, const Value *value, double log2_of_base) {
    enum {
        BEYOND_RANGE = 160 // Two to this overflows, and its reciprocal rounds to zero.
    };
    ValueId number = value->operands[0];
    if (value->type == TYPE_F16) {
        ValueId exponent =
            with_float(pass, IR_FMUL, cast(pass, IR_FPEXT, TYPE_F32, number), log2_of_base);
        return cast(pass, IR_FPTRUNC, TYPE_F16, unary(pass, IR_HW_EXP2, exponent));
    }
    if (value->flags & FLAG_AFN)
        return power_of_two(pass, with_float(pass, IR_FMUL, number, log2_of_base));

    Product exponent = multiply_precisely(pass, number, log2_of_base);
    ValueId whole = unary(pass, IR_ROUNDEVEN, exponent.high);
    ValueId fraction =
        binary(pass, IR_FADD, binary(pass, IR_FSUB, exponent.high, whole), exponent.low);
    ValueId result = unary(pass, IR_HW_EXP2, fraction);
    result = binary(pass, IR_LDEXP, result, cast(pass, IR_FPTOSI, TYPE_I32, whole));
    ValueId underflows = compare_with_float(pass, FCMP_OLT, whole, -BEYOND_RANGE);
    result = choose(pass, underflows, float_like(pass, number, 0), result);
    if (value->flags & FLAG_NINF)
        return result;
    ValueId overflows = compare_with_float(pass, FCMP_OGT, whole, BEYOND_RANGE);
    return choose(pass, overflows, float_like(pass, number, INFINITY), result);
}

// The logarithm to base 2, times `factor`.
static ValueId scaled_logarithm(Expander *pass, ValueId number, double factor, unsigned flags) {
    Type type = type_of(pass, number);
    ValueId is_tiny = NO_VALUE;
    if (minds_denormals(pass, number)) {
        is_tiny = compare_with_float(pass, FCMP_OLT, number, 0x1p-126);
        number = binary(pass, IR_LDEXP, number, choose_i32(pass, is_tiny, DENORMAL_SCALE, 0));
    }
    ValueId result = unary(pass, IR_HW_LOG2, number);
    if (factor != 1 && (flags & FLAG_AFN)) {
        result = flagged(pass, IR_FMUL, result, float_like(pass, result, factor), flags);
    } else if (factor != 1) {
        Product product = multiply_precisely(pass, result, factor);
        ValueId sum = binary(pass, IR_FADD, product.high, product.low);
        result = flags & FLAG_NINF
                     ? sum
                     : choose(pass, is_of_class(pass, result, FLOAT_IS_INFINITE), result, sum);
    }
    if (!is_tiny)
        return result;
    return flagged(pass, IR_FSUB, result,
                   choose_float(pass, type, is_tiny, DENORMAL_SCALE * factor, 0),
                   flags & FLAG_AFN ? FLAG_CONTRACT : 0);
}

static ValueId expand_logarithm(Expander *pass, const Value *value, double factor) {
    ValueId number = value->operands[0];
    if (value->type == TYPE_F32 || (value->flags & FLAG_AFN))
        return scaled_logarithm(pass, number, factor, value->flags);
    ValueId logarithm = unary(pass, IR_HW_LOG2, cast(pass, IR_FPEXT, TYPE_F32, number));
    return cast(pass, IR_FPTRUNC, TYPE_F16, with_float(pass, IR_FMUL, logarithm, factor));
}

static ValueId is_whole(Expander *pass, ValueId number) {
    return compare(pass, FCMP_OEQ, unary(pass, IR_FTRUNC, number), number);
}

// The legacy multiplication makes zero times anything zero, which gives 1 for x^0 and 1^y.
static ValueId power_of_magnitude(Expander *pass, ValueId base, ValueId exponent) {
    ValueId logarithm = scaled_logarithm(pass, unary(pass, IR_FABS, base), 1, 0);
    return power_of_two(pass, binary(pass, IR_HW_FMUL_LEGACY, logarithm, exponent));
}

static ValueId expand_power(Expander *pass, const Value *value) {
    ValueId base = value->operands[0];
    ValueId exponent = value->operands[1];
    if (value->flags & FLAG_AFN) {
        ValueId logarithm = unary(pass, IR_HW_LOG2, base);
        return unary(pass, IR_HW_EXP2, binary(pass, IR_HW_FMUL_LEGACY, logarithm, exponent));
    }
    ValueId result = power_of_magnitude(pass, base, exponent);
    ValueId is_integer = is_whole(pass, exponent);
    ValueId is_even = is_whole(pass, with_float(pass, IR_FMUL, exponent, 0.5));
    ValueId is_odd = binary(pass, IR_AND, is_integer, complement(pass, is_even));
    result = choose(pass, is_odd, binary(pass, IR_COPYSIGN, result, base), result);
    ValueId is_negative = is_of_class(pass, base, FLOAT_IS_NEGATIVE_FINITE);
    ValueId is_invalid = binary(pass, IR_AND, is_negative, complement(pass, is_integer));
    return choose(pass, is_invalid, float_like(pass, result, NAN), result);
}

// Square and multiply. The IR leaves the order of the multiplications open.
static ValueId power_by_constant(Expander *pass, ValueId base, int64_t exponent) {
    ValueId one = float_like(pass, base, 1);
    ValueId result = NO_VALUE;
    for (uint64_t rest = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; rest; rest /= 2) {
        if (rest % 2)
            result = result ? binary(pass, IR_FMUL, result, base) : base;
        base = binary(pass, IR_FMUL, base, base);
    }
    if (!result)
        return one;
    return exponent < 0 ? binary(pass, IR_FDIV, one, result) : result;
}

static ValueId expand_integer_power(Expander *pass, const Value *value) {
    ValueId base = value->operands[0];
    ValueId exponent = value->operands[1];
    ValueId result = power_of_magnitude(pass, base, cast(pass, IR_SITOFP, TYPE_F32, exponent));
    ValueId is_odd = cast(pass, IR_TRUNC, TYPE_I1, exponent);
    return choose(pass, is_odd, binary(pass, IR_COPYSIGN, result, base), result);
}

// The instructions take turns, and on older chips only a few hundred of them.
static ValueId expand_trigonometric(Expander *pass, const Value *value, Op instruction) {
    ValueId angle = value->operands[0];
    ValueId turns =
        flagged(pass, IR_FMUL, angle, float_like(pass, angle, TURNS_PER_RADIAN), value->flags);
    if (chip_has(pass->chip, FEATURE_TRIG_NEEDS_FRACT))
        turns = unary(pass, IR_HW_FRACT, turns);
    return unary(pass, instruction, turns);
}

ValueId expand_transcendental(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    if (value->op == IR_POWI && value_is_constant(value_of(pass, value->operands[1])))
        return power_by_constant(pass, number, value_signed(value_of(pass, value->operands[1])));
    if (value->type == TYPE_F64)
        refuse_operation(pass, value, value->type);
    switch (value->op) {
    case IR_EXP2: return power_of_two(pass, number);
    case IR_EXP: return expand_exponential(pass, value, LOG2_OF_E);
    case IR_EXP10: return expand_exponential(pass, value, LOG2_OF_10);
    case IR_LOG2: return scaled_logarithm(pass, number, 1, 0);
    case IR_LOG: return expand_logarithm(pass, value, 1 / LOG2_OF_E);
    case IR_LOG10: return expand_logarithm(pass, value, 1 / LOG2_OF_10);
    case IR_POW: return expand_power(pass, value);
    case IR_POWI: return expand_integer_power(pass, value);
    case IR_SIN: return expand_trigonometric(pass, value, IR_HW_SIN);
    default: return expand_trigonometric(pass, value, IR_HW_COS);
    }
}

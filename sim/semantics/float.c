// Floating-point arithmetic, scalar and vector. Reciprocals, roots and the transcendentals are
// correctly rounded here, where hardware may be an ulp away.
#include "alu.h"
#include "division.h"

#include <float.h>
#include <math.h>

static NumberType operand_type(const Lanes *lanes) {
    return lanes->row->sources[0];
}

static double fused(const Lanes *lanes, double a, double b, double c) {
    NumberType type = lanes->row->result;
    bool rounds_once = type == F64 || mode_rounding(lanes->wave, type) != ROUND_NEAREST_EVEN;
    return rounds_once ? fma(a, b, c) : fma_for_narrowing(a, b, c);
}

static double rounded(const Lanes *lanes, double value) {
    NumberType type = operand_type(lanes);
    return widen_float(type, narrow_float(type, value, mode_rounding(lanes->wave, type)));
}

static double unfused(const Lanes *lanes, double product, double addend) {
    return flush_denormal(operand_type(lanes), rounded(lanes, product)) + addend;
}

// Direct3D 9's rule: zero times anything is zero.
static double legacy_product(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static bool is_below(double a, double b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static double prefer_number(const Lanes *lanes, double a, double b, bool takes_first) {
    if (!isnan(a) && !isnan(b))
        return takes_first ? a : b;
    if ((lanes->wave->mode & MODE_IEEE) && (is_signalling_nan(a) || is_signalling_nan(b)))
        return quieted(is_signalling_nan(a) ? a : b);
    return isnan(b) ? a : b;
}

static double min_number(const Lanes *lanes, double a, double b) {
    return prefer_number(lanes, a, b, is_below(a, b));
}

static double max_number(const Lanes *lanes, double a, double b) {
    return prefer_number(lanes, a, b, is_below(b, a));
}

static double min_or_nan(double a, double b) {
    return isnan(a) || is_below(a, b) ? a : b;
}

static double max_or_nan(double a, double b) {
    return isnan(a) || is_below(b, a) ? a : b;
}

static double median_number(const Lanes *lanes, double a, double b, double c) {
    if (isnan(a) || isnan(b) || isnan(c))
        return min_number(lanes, min_number(lanes, a, b), c);
    double greatest = max_or_nan(max_or_nan(a, b), c);
    return greatest == a ? max_or_nan(b, c) : max_or_nan(a, greatest == b ? c : b);
}

static double fraction_of(const Lanes *lanes, double value) {
    double below_one = 1 - ldexp(1, -1 - number_formats[operand_type(lanes)].fraction_bits);
    double fraction = value - floor(value);
    return fraction > below_one ? below_one : fraction;
}

static double scale_by(const Lanes *lanes, double value, int64_t exponent) {
    int64_t enough = operand_type(lanes) == F64 ? 4096 : 512; // Keeps an f32 exact in a double.
    return ldexp(value, (int)MAX(-enough, MIN(exponent, enough)));
}

static double mantissa_of(double value) {
    int exponent = 0;
    return frexp(value, &exponent);
}

// The angle is in turns. Folding it into the first quadrant first is exact.
static double sine_or_cosine(const Lanes *lanes, double turns, bool is_cosine) {
    const double two_pi = 0x1.921fb54442d18p+2, greatest_on_old_chips = 256;
    if (!isfinite(turns))
        return sin(turns);
    if (fabs(turns) > greatest_on_old_chips &&
        chip_has(lanes->wave->chip, FEATURE_TRIG_NEEDS_FRACT))
        turns = 0;
    if (turns == 0)
        return is_cosine ? 1 : turns;
    double angle = turns - round(turns);
    if (is_cosine)
        angle = 0.25 - fabs(angle);
    else if (fabs(angle) > 0.25)
        angle = copysign(0.5, angle) - angle;
    return sin(two_pi * angle);
}

static double nearest_even(double value) {
    return isfinite(value) ? copysign(value - remainder(value, 1), value) : value;
}

static double finite_or_greatest(const Lanes *lanes, double value) {
    return isinf(value) ? copysign(operand_type(lanes) == F64 ? DBL_MAX : FLT_MAX, value) : value;
}

static double finite_or_zero(double value) {
    return isinf(value) ? 0 : value;
}

static double scale_and_flag(Lanes *lanes, unsigned lane, double a, double b, double c) {
    bool rescale = false;
    double scaled = scale_for_division(operand_type(lanes), a, b, c, &rescale);
    set_flag(lanes, lane, rescale);
    return scaled;
}

static double sum_of_products(const Lanes *lanes, uint64_t a, uint64_t b, NumberType a_type,
                              NumberType b_type) {
    const Chip *chip = lanes->wave->chip;
    double sum = -0.0;
    for (unsigned shift = 0; shift < 32; shift += type_bits(a_type))
        sum += element_value(chip, a_type, a >> shift) * element_value(chip, b_type, b >> shift);
    return sum;
}

enum {
    CUBE_FACE,
    CUBE_S,
    CUBE_T,
    CUBE_MAJOR_AXIS
};

static double cube_coordinate(unsigned which, double x, double y, double z) {
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (double[]){z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z}[which];
    if (fabs(y) >= fabs(x))
        return (double[]){y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y}[which];
    return (double[]){x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x}[which];
}

// clang-format off
LANEWISE(add, f, a.f + b.f)
LANEWISE(subtract, f, a.f - b.f)
LANEWISE(subtract_reversed, f, b.f - a.f)
LANEWISE(multiply, f, a.f * b.f)
LANEWISE(fused_multiply_add, f, fused(lanes, a.f, b.f, c.f))
LANEWISE(multiply_add, f, unfused(lanes, a.f * b.f, c.f))
LANEWISE(mixed_fused_multiply_add, f, rounded(lanes, fused(lanes, a.f, b.f, c.f)))
LANEWISE(mixed_multiply_add, f, rounded(lanes, unfused(lanes, a.f * b.f, c.f)))
LANEWISE(legacy_multiply, f, legacy_product(a.f, b.f))
LANEWISE(legacy_multiply_add, f, unfused(lanes, legacy_product(a.f, b.f), c.f))
LANEWISE(legacy_fused_multiply_add, f, a.f == 0 || b.f == 0 ? c.f : fused(lanes, a.f, b.f, c.f))
LANEWISE(dot, f, sum_of_products(lanes, a.u, b.u, lanes->row->variant, lanes->row->variant) + c.f)
LANEWISE(dot_fp8_bf8, f, sum_of_products(lanes, a.u, b.u, FP8, BF8) + c.f)
LANEWISE(dot_bf8_fp8, f, sum_of_products(lanes, a.u, b.u, BF8, FP8) + c.f)

LANEWISE(min_two, f, min_number(lanes, a.f, b.f))
LANEWISE(max_two, f, max_number(lanes, a.f, b.f))
LANEWISE(min_three, f, min_number(lanes, min_number(lanes, a.f, b.f), c.f))
LANEWISE(max_three, f, max_number(lanes, max_number(lanes, a.f, b.f), c.f))
LANEWISE(min_then_max, f, max_number(lanes, min_number(lanes, a.f, b.f), c.f))
LANEWISE(max_then_min, f, min_number(lanes, max_number(lanes, a.f, b.f), c.f))
LANEWISE(median, f, median_number(lanes, a.f, b.f, c.f))
LANEWISE(minimum_two, f, min_or_nan(a.f, b.f))
LANEWISE(maximum_two, f, max_or_nan(a.f, b.f))
LANEWISE(minimum_three, f, min_or_nan(min_or_nan(a.f, b.f), c.f))
LANEWISE(maximum_three, f, max_or_nan(max_or_nan(a.f, b.f), c.f))
LANEWISE(minimum_then_maximum, f, max_or_nan(min_or_nan(a.f, b.f), c.f))
LANEWISE(maximum_then_minimum, f, min_or_nan(max_or_nan(a.f, b.f), c.f))
LANEWISE(legacy_min, f, a.f < b.f ? a.f : b.f)
LANEWISE(legacy_max, f, a.f >= b.f ? a.f : b.f)

LANEWISE(round_down, f, floor(a.f))
LANEWISE(ceiling, f, ceil(a.f))
LANEWISE(round_to_zero, f, trunc(a.f))
LANEWISE(round_to_even, f, nearest_even(a.f))
LANEWISE(fraction, f, fraction_of(lanes, a.f))
LANEWISE(scale, f, scale_by(lanes, a.f, b.i))
LANEWISE(mantissa, f, mantissa_of(a.f))
LANEWISE(exponent, i, isfinite(a.f) && a.f != 0 ? ilogb(a.f) + 1 : 0)

LANEWISE(reciprocal, f, 1 / a.f)
LANEWISE(root, f, sqrt(a.f))
LANEWISE(reciprocal_root, f, 1 / sqrt(a.f))
LANEWISE(power_of_two, f, exp2(a.f))
LANEWISE(logarithm, f, log2(a.f))
LANEWISE(sine, f, sine_or_cosine(lanes, a.f, false))
LANEWISE(cosine, f, sine_or_cosine(lanes, a.f, true))
LANEWISE(clamped_reciprocal, f, finite_or_greatest(lanes, 1 / a.f))
LANEWISE(clamped_reciprocal_root, f, finite_or_greatest(lanes, 1 / sqrt(a.f)))
LANEWISE(clamped_logarithm, f, finite_or_greatest(lanes, log2(a.f)))
LANEWISE(legacy_reciprocal, f, finite_or_zero(1 / a.f))
LANEWISE(legacy_reciprocal_root, f, finite_or_zero(1 / sqrt(a.f)))

LANEWISE(division_scale, f, scale_and_flag(lanes, lane, a.f, b.f, c.f))
LANEWISE(division_fma, f, lanes->sources[3][lane].u
                              ? fma_and_rescale(operand_type(lanes), a.f, b.f, c.f)
                              : fused(lanes, a.f, b.f, c.f))
LANEWISE(division_fixup, f, fix_quotient(operand_type(lanes), a.f, b.f, c.f))
LANEWISE(two_over_pi, f, segment_of_two_over_pi(a.f, b.u % 32))
LANEWISE(cube, f, cube_coordinate(lanes->row->variant, a.f, b.f, c.f))

#define HALF_AND_SINGLE(ARITY, name, function, flags) \
    ARITY(name##_F16, function, flags, F16), ARITY(name##_F32, function, flags, F32)
#define ALL_SIZES(ARITY, name, function, flags) \
    HALF_AND_SINGLE(ARITY, name, function, flags), ARITY(name##_F64, function, flags, F64)
#define TRANSCENDENTAL(name, function) \
    UNARY(V_##name##_F16, function, 0, F16), UNARY(V_##name##_F32, function, FLUSHES, F32), \
    UNARY(V_S_##name##_F16, function, 0, F16), UNARY(V_S_##name##_F32, function, FLUSHES, F32)
#define MIX(name, function, flags) \
    TYPED(name##_F32, function, MIXED | (flags), F32, F32, F32, F32), \
    TYPED(name##LO_F16, function, MIXED | KEEPS_HIGH | (flags), F16, F32, F32, F32), \
    TYPED(name##HI_F16, function, MIXED | WRITES_HIGH | (flags), F16, F32, F32, F32)
#define DOT(name, function, flags, element, sum) \
    TYPED_ROW(name, function, flags, element, sum, U32, U32, sum)
#define CUBE(name, which) TYPED_ROW(name, cube, 0, which, F32, F32, F32, F32)

static const Semantics rows[] = {
    ALL_SIZES(BINARY, V_ADD, add, 0),
    HALF_AND_SINGLE(BINARY, V_SUB, subtract, 0),
    HALF_AND_SINGLE(BINARY, V_SUBREV, subtract_reversed, 0),
    ALL_SIZES(BINARY, V_MUL, multiply, 0),
    ALL_SIZES(TERNARY, V_FMA, fused_multiply_add, KEEPS_HIGH),
    ALL_SIZES(TERNARY, V_FMAC, fused_multiply_add, KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_FMAAK, fused_multiply_add, KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_FMAMK, fused_multiply_add, KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MAD, multiply_add, FLUSHES | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MAC, multiply_add, FLUSHES | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MADAK, multiply_add, FLUSHES | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MADMK, multiply_add, FLUSHES | KEEPS_HIGH),
    TERNARY(V_FMA_LEGACY_F16, fused_multiply_add, 0, F16),
    TERNARY(V_MAD_LEGACY_F16, multiply_add, FLUSHES, F16),
    BINARY(V_MUL_LEGACY_F32, legacy_multiply, 0, F32),
    TERNARY(V_MAD_LEGACY_F32, legacy_multiply_add, FLUSHES, F32),
    TERNARY(V_MAC_LEGACY_F32, legacy_multiply_add, FLUSHES, F32),
    TERNARY(V_FMA_LEGACY_F32, legacy_fused_multiply_add, 0, F32),
    TERNARY(V_FMAC_LEGACY_F32, legacy_fused_multiply_add, 0, F32),
    MIX(V_FMA_MIX, mixed_fused_multiply_add, 0),
    MIX(V_MAD_MIX, mixed_multiply_add, FLUSHES),

    ALL_SIZES(BINARY, V_MIN, min_two, SELECTS),
    ALL_SIZES(BINARY, V_MAX, max_two, SELECTS),
    BINARY(V_MIN_NUM_F64, min_two, 0, F64),
    BINARY(V_MAX_NUM_F64, max_two, 0, F64),
    HALF_AND_SINGLE(TERNARY, V_MIN3, min_three, SELECTS | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MAX3, max_three, SELECTS | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MED3, median, SELECTS | KEEPS_HIGH),
    HALF_AND_SINGLE(TERNARY, V_MINMAX, min_then_max, 0),
    HALF_AND_SINGLE(TERNARY, V_MAXMIN, max_then_min, 0),
    ALL_SIZES(BINARY, V_MINIMUM, minimum_two, 0),
    ALL_SIZES(BINARY, V_MAXIMUM, maximum_two, 0),
    HALF_AND_SINGLE(TERNARY, V_MINIMUM3, minimum_three, 0),
    HALF_AND_SINGLE(TERNARY, V_MAXIMUM3, maximum_three, 0),
    HALF_AND_SINGLE(TERNARY, V_MINIMUMMAXIMUM, minimum_then_maximum, 0),
    HALF_AND_SINGLE(TERNARY, V_MAXIMUMMINIMUM, maximum_then_minimum, 0),
    BINARY(V_MIN_LEGACY_F32, legacy_min, SELECTS, F32),
    BINARY(V_MAX_LEGACY_F32, legacy_max, SELECTS, F32),

    ALL_SIZES(UNARY, V_FLOOR, round_down, 0),
    ALL_SIZES(UNARY, V_CEIL, ceiling, 0),
    ALL_SIZES(UNARY, V_TRUNC, round_to_zero, 0),
    ALL_SIZES(UNARY, V_RNDNE, round_to_even, 0),
    ALL_SIZES(UNARY, V_FRACT, fraction, 0),
    ALL_SIZES(UNARY, V_FREXP_MANT, mantissa, 0),
    TYPED(V_FREXP_EXP_I16_F16, exponent, 0, I16, F16),
    TYPED(V_FREXP_EXP_I32_F32, exponent, 0, I32, F32),
    TYPED(V_FREXP_EXP_I32_F64, exponent, 0, I32, F64),
    TYPED(V_LDEXP_F16, scale, 0, F16, F16, I16),
    TYPED(V_LDEXP_F32, scale, 0, F32, F32, I32),
    TYPED(V_LDEXP_F64, scale, 0, F64, F64, I32),

    TRANSCENDENTAL(RCP, reciprocal),
    TRANSCENDENTAL(SQRT, root),
    TRANSCENDENTAL(RSQ, reciprocal_root),
    TRANSCENDENTAL(EXP, power_of_two),
    TRANSCENDENTAL(LOG, logarithm),
    HALF_AND_SINGLE(UNARY, V_SIN, sine, 0),
    HALF_AND_SINGLE(UNARY, V_COS, cosine, 0),
    UNARY(V_RCP_F64, reciprocal, 0, F64),
    UNARY(V_SQRT_F64, root, 0, F64),
    UNARY(V_RSQ_F64, reciprocal_root, 0, F64),
    UNARY(V_RCP_IFLAG_F32, reciprocal, FLUSHES, F32),
    UNARY(V_EXP_LEGACY_F32, power_of_two, FLUSHES, F32),
    UNARY(V_LOG_LEGACY_F32, logarithm, FLUSHES, F32),
    UNARY(V_RCP_LEGACY_F32, legacy_reciprocal, FLUSHES, F32),
    UNARY(V_RSQ_LEGACY_F32, legacy_reciprocal_root, FLUSHES, F32),
    UNARY(V_LOG_CLAMP_F32, clamped_logarithm, FLUSHES, F32),
    UNARY(V_RCP_CLAMP_F32, clamped_reciprocal, FLUSHES, F32),
    UNARY(V_RSQ_CLAMP_F32, clamped_reciprocal_root, FLUSHES, F32),
    UNARY(V_RCP_CLAMP_F64, clamped_reciprocal, 0, F64),
    UNARY(V_RSQ_CLAMP_F64, clamped_reciprocal_root, 0, F64),

    TERNARY(V_DIV_SCALE_F32, division_scale, 0, F32),
    TERNARY(V_DIV_SCALE_F64, division_scale, 0, F64),
    TYPED(V_DIV_FMAS_F32, division_fma, TAKES_DENORMALS, F32, F32, F32, F32, LANE_BIT),
    TYPED(V_DIV_FMAS_F64, division_fma, TAKES_DENORMALS, F64, F64, F64, F64, LANE_BIT),
    ALL_SIZES(TERNARY, V_DIV_FIXUP, division_fixup, KEEPS_HIGH),
    TERNARY(V_DIV_FIXUP_LEGACY_F16, division_fixup, 0, F16),
    TYPED(V_TRIG_PREOP_F64, two_over_pi, 0, F64, F64, U32),
    CUBE(V_CUBEID_F32, CUBE_FACE),
    CUBE(V_CUBESC_F32, CUBE_S),
    CUBE(V_CUBETC_F32, CUBE_T),
    CUBE(V_CUBEMA_F32, CUBE_MAJOR_AXIS),

    HALF_AND_SINGLE(BINARY, V_PK_ADD, add, PACKED),
    HALF_AND_SINGLE(BINARY, V_PK_MUL, multiply, PACKED),
    HALF_AND_SINGLE(TERNARY, V_PK_FMA, fused_multiply_add, PACKED),
    TERNARY(V_PK_FMAC_F16, fused_multiply_add, PACKED, F16),
    BINARY(V_PK_MIN_F16, min_two, PACKED, F16),
    BINARY(V_PK_MAX_F16, max_two, PACKED, F16),
    BINARY(V_PK_MINIMUM_F16, minimum_two, PACKED, F16),
    BINARY(V_PK_MAXIMUM_F16, maximum_two, PACKED, F16),
    TERNARY(V_PK_MINIMUM3_F16, minimum_three, PACKED, F16),
    TERNARY(V_PK_MAXIMUM3_F16, maximum_three, PACKED, F16),

    DOT(V_DOT2_F32_F16, dot, PAIRED, F16, F32),
    DOT(V_DOT2C_F32_F16, dot, PAIRED, F16, F32),
    DOT(V_DOT2_F16_F16, dot, PAIRED, F16, F16),
    DOT(V_DOT2_F32_BF16, dot, PAIRED, BF16, F32),
    DOT(V_DOT2C_F32_BF16, dot, PAIRED, BF16, F32),
    DOT(V_DOT2_BF16_BF16, dot, PAIRED, BF16, BF16),
    DOT(V_DOT4_F32_FP8_FP8, dot, 0, FP8, F32),
    DOT(V_DOT4_F32_BF8_BF8, dot, 0, BF8, F32),
    DOT(V_DOT4_F32_FP8_BF8, dot_fp8_bf8, 0, NO_TYPE, F32),
    DOT(V_DOT4_F32_BF8_FP8, dot_bf8_fp8, 0, NO_TYPE, F32),

    HALF_AND_SINGLE(BINARY, S_ADD, add, 0),
    HALF_AND_SINGLE(BINARY, S_SUB, subtract, 0),
    HALF_AND_SINGLE(BINARY, S_MUL, multiply, 0),
    HALF_AND_SINGLE(TERNARY, S_FMAC, fused_multiply_add, 0),
    TERNARY(S_FMAAK_F32, fused_multiply_add, 0, F32),
    TERNARY(S_FMAMK_F32, fused_multiply_add, 0, F32),
    HALF_AND_SINGLE(BINARY, S_MIN, min_two, 0),
    HALF_AND_SINGLE(BINARY, S_MAX, max_two, 0),
    HALF_AND_SINGLE(BINARY, S_MINIMUM, minimum_two, 0),
    HALF_AND_SINGLE(BINARY, S_MAXIMUM, maximum_two, 0),
    HALF_AND_SINGLE(UNARY, S_FLOOR, round_down, 0),
    HALF_AND_SINGLE(UNARY, S_CEIL, ceiling, 0),
    HALF_AND_SINGLE(UNARY, S_TRUNC, round_to_zero, 0),
    HALF_AND_SINGLE(UNARY, S_RNDNE, round_to_even, 0),
};
// clang-format on

const SemanticsTable float_semantics = {rows, COUNT_OF(rows)};

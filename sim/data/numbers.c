#include "numbers.h"

#include <float.h>
#include <math.h>

const NumberFormat number_formats[F64 + 1] = {
    [LANE_BIT] = {.bits = 1},
    [U4] = {.bits = 4},
    [I4] = {.bits = 4, .is_signed = true},
    [U8] = {.bits = 8},
    [I8] = {.bits = 8, .is_signed = true},
    [U16] = {.bits = 16},
    [I16] = {.bits = 16, .is_signed = true},
    [U24] = {.bits = 24},
    [I24] = {.bits = 24, .is_signed = true},
    [U32] = {.bits = 32},
    [I32] = {.bits = 32, .is_signed = true},
    [U64] = {.bits = 64},
    [I64] = {.bits = 64, .is_signed = true},
    [FP8] = {.bits = 8, .fraction_bits = 3},
    [BF8] = {.bits = 8, .fraction_bits = 2},
    [FP6] = {.bits = 6, .fraction_bits = 3},
    [BF6] = {.bits = 6, .fraction_bits = 2},
    [FP4] = {.bits = 4, .fraction_bits = 1},
    [F16] = {.bits = 16, .fraction_bits = 10, .least_normal = 0x1p-14},
    [BF16] = {.bits = 16, .fraction_bits = 7, .least_normal = FLT_MIN},
    [F32] = {.bits = 32, .fraction_bits = 23, .least_normal = FLT_MIN},
    [F64] = {.bits = 64, .fraction_bits = 52, .least_normal = DBL_MIN},
};

enum {
    FLOAT8_SIGN = 0x80,
    FP8_NAN = 0x7F,
    BF8_INFINITY = 0x7C,
};

static const uint64_t double_quiet_bit = UINT64_C(1) << (DOUBLE_FRACTION_BITS - 1);

int64_t saturate_integer(NumberType type, int64_t value) {
    bool is_signed = number_formats[type].is_signed;
    int64_t greatest = (int64_t)low_bits(type_bits(type) - is_signed);
    int64_t least = is_signed ? -greatest - 1 : 0;
    return MAX(least, MIN(value, greatest));
}

bool is_signalling_nan(double value) {
    return isnan(value) && !(double_to_bits(value) & double_quiet_bit);
}

double quieted(double value) {
    return isnan(value) ? double_from_bits(double_to_bits(value) | double_quiet_bit) : value;
}

static float to_host_float(NumberType type, uint64_t bits) {
    if (type == F32)
        return float_from_bits((uint32_t)bits);
    return type == F16 ? half_to_float((uint16_t)bits) : bfloat_to_float((uint16_t)bits);
}

static uint64_t nearest_bits(NumberType type, double value) {
    if (type == F32)
        return float_to_bits((float)value);
    return type == F16 ? half_from_double(value) : bfloat_from_double(value);
}

double widen_float(NumberType type, uint64_t bits) {
    if (type == F64)
        return double_from_bits(bits);
    float value = to_host_float(type, bits);
    if (!isnan(value))
        return value;
    // The host's conversion would quiet it.
    unsigned fraction_bits = number_formats[type].fraction_bits;
    uint64_t sign = (bits >> (type_bits(type) - 1)) & 1;
    uint64_t payload = (bits & low_bits(fraction_bits)) << (DOUBLE_FRACTION_BITS - fraction_bits);
    return double_from_bits(sign << 63 | double_to_bits(INFINITY) | payload);
}

static uint64_t narrow_nan(NumberType type, double value) {
    unsigned fraction_bits = number_formats[type].fraction_bits;
    unsigned sign_position = type_bits(type) - 1;
    uint64_t bits = double_to_bits(value);
    uint64_t exponent = low_bits(sign_position) & ~low_bits(fraction_bits);
    uint64_t payload =
        (bits & low_bits(DOUBLE_FRACTION_BITS)) >> (DOUBLE_FRACTION_BITS - fraction_bits);
    return (bits >> 63) << sign_position | exponent | (payload ? payload : 1);
}

uint64_t narrow_float(NumberType type, double value, Rounding rounding) {
    if (type == F64)
        return double_to_bits(value);
    if (isnan(value))
        return narrow_nan(type, value);
    uint64_t bits = nearest_bits(type, value);
    if (rounding == ROUND_NEAREST_EVEN)
        return bits;
    // A directed result is the nearest one or its neighbour.
    double nearest = fabs(widen_float(type, bits));
    bool away_from_zero = rounding == (signbit(value) ? ROUND_DOWN : ROUND_UP);
    return away_from_zero ? bits + (nearest < fabs(value)) : bits - (nearest > fabs(value));
}

// The product of two narrow floats is exact. An inexact sum is rounded to the odd neighbour, which
// is never a tie for the narrower format.
double fma_for_narrowing(double a, double b, double c) {
    double product = a * b;
    double sum = product + c;
    double addend_seen = sum - product;
    double error = (product - (sum - addend_seen)) + (c - addend_seen);
    uint64_t bits = double_to_bits(sum);
    if (error == 0 || !isfinite(sum) || (bits & 1))
        return sum;
    return double_from_bits((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

// For floats of up to 8 bits: from the bits below the sign to their value, and back with rounding.

static double magnitude_value(NumberType type, int bias, int magnitude) {
    int fraction_bits = number_formats[type].fraction_bits;
    int exponent = MAX(magnitude >> fraction_bits, 1);
    return ldexp(magnitude - ((exponent - 1) << fraction_bits), exponent - bias - fraction_bits);
}

static int nearest_magnitude(NumberType type, int bias, double size) {
    int fraction_bits = number_formats[type].fraction_bits;
    int exponent = size == 0 ? 1 : MAX(ilogb(size) + bias, 1);
    int significand = (int)rint(ldexp(size, fraction_bits + bias - exponent));
    return ((exponent - 1) << fraction_bits) + significand;
}

static int float8_bias(NumberType type, bool unsigned_zero) {
    return (type == FP8 ? 7 : 15) + unsigned_zero;
}

double widen_float8(NumberType type, unsigned bits, bool unsigned_zero) {
    unsigned magnitude = bits & (FLOAT8_SIGN - 1);
    double sign = bits & FLOAT8_SIGN ? -1 : 1;
    if (unsigned_zero ? sign < 0 && magnitude == 0 : magnitude == FP8_NAN)
        return NAN;
    if (!unsigned_zero && type == BF8 && magnitude >= BF8_INFINITY)
        return magnitude == BF8_INFINITY ? sign * INFINITY : NAN;
    return sign * magnitude_value(type, float8_bias(type, unsigned_zero), (int)magnitude);
}

unsigned narrow_float8(NumberType type, double value, bool unsigned_zero, bool saturate) {
    unsigned sign = signbit(value) ? FLOAT8_SIGN : 0;
    unsigned nan = unsigned_zero ? FLOAT8_SIGN : sign | FP8_NAN;
    unsigned infinity = !unsigned_zero && type == BF8 ? sign | BF8_INFINITY : nan;
    if (!isfinite(value))
        return isnan(value) ? nan : infinity;

    int magnitude = nearest_magnitude(type, float8_bias(type, unsigned_zero), fabs(value));
    int greatest = unsigned_zero ? FP8_NAN : (type == FP8 ? FP8_NAN : BF8_INFINITY) - 1;
    if (magnitude > greatest)
        return saturate ? sign | (unsigned)greatest : infinity;
    return magnitude == 0 && unsigned_zero ? 0 : sign | (unsigned)magnitude;
}

static int tiny_float_bias(NumberType type) {
    return (int)low_bits(type_bits(type) - number_formats[type].fraction_bits - 2);
}

double widen_tiny_float(NumberType type, uint64_t bits) {
    int magnitude = (int)(bits & low_bits(type_bits(type) - 1));
    double size = magnitude_value(type, tiny_float_bias(type), magnitude);
    return (bits >> (type_bits(type) - 1)) & 1 ? -size : size;
}

unsigned narrow_tiny_float(NumberType type, double value) {
    unsigned greatest = (unsigned)low_bits(type_bits(type) - 1);
    double size = fmin(fabs(value), widen_tiny_float(type, greatest));
    unsigned sign = signbit(value) ? greatest + 1 : 0;
    return sign | (unsigned)nearest_magnitude(type, tiny_float_bias(type), size);
}

// Steele, Lea and Flood's SplitMix64.
uint64_t next_random(uint64_t *state) {
    uint64_t value = *state += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

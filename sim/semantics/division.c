#include "division.h"

#include <math.h>

typedef struct {
    int bias;
    int scale;        // The power of two by which operands are moved.
    int overflow_gap; // Exponents so far apart put the quotient near the greatest number.
    int tiny_exponent;
    int underflow_gap;
} DivisionLimits;

static const DivisionLimits limits_of[] = {
    [F16] = {.bias = 15, .underflow_gap = -150},
    [F32] = {127, 64, 96, 23, -150},
    [F64] = {1023, 128, 768, 53, -1075},
};

static int exponent_field(NumberType type, double value) {
    int bias = limits_of[type].bias;
    if (!isfinite(value))
        return 2 * bias + 1;
    return value == 0 ? 0 : MAX(ilogb(value) + bias, 0);
}

static bool is_below_normal(NumberType type, double value) {
    return fabs(value) < number_formats[type].least_normal;
}

// Where both the reciprocal and the quotient are denormal, the manuals print a scale upwards. Only
// the scale downwards gives a quotient that v_div_fmas can restore.
double scale_for_division(NumberType type, double value, double denominator, double numerator,
                          bool *rescale) {
    const DivisionLimits *limits = &limits_of[type];
    *rescale = false;
    if (numerator == 0 || denominator == 0)
        return NAN;
    int gap = exponent_field(type, numerator) - exponent_field(type, denominator);
    if (gap >= limits->overflow_gap) {
        *rescale = true;
        return value == denominator ? ldexp(value, limits->scale) : value;
    }
    if (is_below_normal(type, denominator))
        return ldexp(value, limits->scale);
    *rescale = is_below_normal(type, numerator / denominator);
    if (is_below_normal(type, 1 / denominator))
        return !*rescale || value == denominator ? ldexp(value, -limits->scale) : value;
    if (*rescale)
        return value == numerator ? ldexp(value, limits->scale) : value;
    bool is_tiny = exponent_field(type, numerator) <= limits->tiny_exponent;
    return is_tiny ? ldexp(value, limits->scale) : value;
}

// The manuals give one fixed factor, which cannot undo both of v_div_scale's directions. The size
// of the addend, which is the scaled quotient, tells them apart.
double fma_and_rescale(NumberType type, double a, double b, double c) {
    int scale = fabs(c) >= 1 ? limits_of[type].scale : -limits_of[type].scale;
    if (type != F64)
        return ldexp(fma_for_narrowing(a, b, c), scale);
    double sum = fma(a, b, c);
    // A sum that was rounded onto a tie between two denormals must not be rounded again.
    double half_step = ldexp(0x1p-1074, -scale - 1);
    double residue = fma(a, b, c - sum);
    if (scale < 0 && residue != 0 && fabs(sum - ldexp(ldexp(sum, scale), -scale)) == half_step)
        sum = nextafter(sum, copysign(INFINITY, residue));
    return ldexp(sum, scale);
}

double fix_quotient(NumberType type, double quotient, double denominator, double numerator) {
    if (isnan(numerator) || isnan(denominator))
        return isnan(numerator) ? numerator : denominator;
    if (numerator == 0 || denominator == 0 || isinf(numerator) || isinf(denominator))
        return numerator / denominator;
    double sign = copysign(1, numerator) * copysign(1, denominator);
    int gap = exponent_field(type, numerator) - exponent_field(type, denominator);
    if (gap < limits_of[type].underflow_gap)
        return copysign(0, sign);
    // A NaN here is what an overflow in the iteration left.
    return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}

double segment_of_two_over_pi(double value, unsigned segment) {
    static const uint64_t fraction[] = {
        0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
        0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484,
        0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F,
        0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B,
        0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};
    enum {
        KNOWN_BITS = 1201,
        SEGMENT_BITS = 53,
        LAST_SMALL_EXPONENT = 1077,
        FIRST_HUGE_EXPONENT = 1968,
        HUGE_SCALE = 128
    };
    int exponent = exponent_field(F64, value);
    int first = (int)segment * SEGMENT_BITS + MAX(exponent - LAST_SMALL_EXPONENT, 0);
    int scale = (exponent >= FIRST_HUGE_EXPONENT ? HUGE_SCALE : 0) - first - SEGMENT_BITS;
    uint64_t bits = 0;
    for (int bit = first; bit < first + SEGMENT_BITS; bit++)
        bits = bits << 1 | (bit < KNOWN_BITS ? fraction[bit / 64] >> (63 - bit % 64) & 1 : 0);
    // Truncate where the result is denormal.
    int lost = MIN(MAX(-1074 - scale, 0), SEGMENT_BITS);
    return ldexp((double)(bits & ~low_bits((unsigned)lost)), scale);
}

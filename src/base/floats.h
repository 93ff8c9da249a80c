// The bits of IEEE floats, and the two 16-bit formats that C lacks.
#ifndef WAVELC_BASE_FLOATS_H
#define WAVELC_BASE_FLOATS_H

#include "base/common.h"

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_EXPONENT_BIAS = 1023,
};

static inline uint32_t float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// It is 0 for a normal power of two, a zero or an infinity.
static inline uint64_t double_fraction(double value) {
    return double_to_bits(value) & low_bits(DOUBLE_FRACTION_BITS);
}

static inline float bfloat_to_float(uint16_t bits) {
    return float_from_bits((uint32_t)bits << 16);
}

float half_to_float(uint16_t bits);

// These round once, to nearest even. A NaN stays a NaN and becomes quiet.
uint16_t half_from_double(double value);
uint16_t bfloat_from_double(double value);

#endif

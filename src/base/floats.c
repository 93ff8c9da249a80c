#include "base/floats.h"

float half_to_float(uint16_t bits) {
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t exponent = (bits >> 10) & 31;
    uint32_t fraction = bits & 0x3FF;
    if (exponent == 0)
        return float_from_bits(sign | float_to_bits((float)fraction * 0x1p-24F));
    uint32_t wide_exponent = exponent == 31 ? 255 : exponent + 127 - 15;
    return float_from_bits(sign | wide_exponent << 23 | fraction << 13);
}

static uint64_t shift_right_to_nearest_even(uint64_t value, unsigned count) {
    if (count > 54)
        return 0;
    uint64_t halfway = UINT64_C(1) << (count - 1);
    return (value + halfway - 1 + ((value >> count) & 1)) >> count;
}

static uint16_t narrow_to_16_bits(double value, unsigned fraction_bits) {
    uint64_t bits = double_to_bits(value);
    uint16_t sign = (uint16_t)((bits >> 48) & 0x8000);
    uint64_t fraction = bits & low_bits(52);
    int wide_exponent = (int)((bits >> 52) & 0x7FF);
    uint64_t infinity = 0x7FFF & ~low_bits(fraction_bits);
    unsigned dropped = 52 - fraction_bits;
    if (wide_exponent == 0x7FF && fraction)
        return (uint16_t)(sign | infinity | 1U << (fraction_bits - 1) | fraction >> dropped);

    int exponent = wide_exponent - 1023 + (int)low_bits(14 - fraction_bits);
    if (exponent < 1) { // Denormals have the smallest exponent and fewer digits.
        dropped += (unsigned)(1 - exponent);
        exponent = 1;
    }
    // The leading one adds to the exponent field, and so does a carry out of the rounding.
    uint64_t magnitude = ((uint64_t)(exponent - 1) << fraction_bits) +
                         shift_right_to_nearest_even(fraction | UINT64_C(1) << 52, dropped);
    return (uint16_t)(sign | MIN(magnitude, infinity));
}

uint16_t half_from_double(double value) {
    return narrow_to_16_bits(value, 10);
}

uint16_t bfloat_from_double(double value) {
    return narrow_to_16_bits(value, 7);
}

// The number formats of registers and buffers, and exact conversions between them and the host's.
#ifndef WAVELC_SIM_NUMBERS_H
#define WAVELC_SIM_NUMBERS_H

#include "base/floats.h"

typedef enum {
    NO_TYPE,
    LANE_BIT, // A lane's bit of a lane mask; SCC for a scalar instruction.
    U4,
    I4,
    U8,
    I8,
    U16,
    I16,
    U24,
    I24,
    U32,
    I32,
    U64,
    I64,
    FP8, // Four exponent bits.
    BF8, // Five.
    FP6, // Two. It and the next two have neither infinities nor NaNs.
    BF6, // Three.
    FP4, // Two.
    F16,
    BF16,
    F32,
    F64,
} NumberType;

// In the order of the MODE register.
typedef enum {
    ROUND_NEAREST_EVEN,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_TO_ZERO
} Rounding;

typedef struct {
    uint8_t bits;
    bool is_signed;
    uint8_t fraction_bits; // Nonzero for floats.
    double least_normal;
} NumberFormat;

extern const NumberFormat number_formats[F64 + 1];

static inline unsigned type_bits(NumberType type) {
    return number_formats[type].bits;
}

static inline bool type_is_float(NumberType type) {
    return type >= FP8;
}

// The low bits of `bits` as an integer of this type, extended to 64 bits.
static inline uint64_t extend_integer(NumberType type, uint64_t bits) {
    unsigned width = type_bits(type);
    return number_formats[type].is_signed ? (uint64_t)sign_extend(bits, width)
                                          : bits & low_bits(width);
}

// The nearest value that an integer type of up to 32 bits holds.
int64_t saturate_integer(NumberType type, int64_t value);

// For floats of 16 bits and more. A NaN keeps its sign, its payload and whether it signals.
double widen_float(NumberType type, uint64_t bits);
uint64_t narrow_float(NumberType type, double value, Rounding rounding);
bool is_signalling_nan(double value);
double quieted(double value);

// a * b + c, rounded so that narrowing it to f32 or less gives what one rounding would.
double fma_for_narrowing(double a, double b, double c);

// gfx942's 8-bit floats have no negative zero and a bias one higher: `unsigned_zero`.
double widen_float8(NumberType type, unsigned bits, bool unsigned_zero);
unsigned narrow_float8(NumberType type, double value, bool unsigned_zero, bool saturate);

// For floats of less than 8 bits. What is too large, or a NaN, becomes the largest.
double widen_tiny_float(NumberType type, uint64_t bits);
unsigned narrow_tiny_float(NumberType type, double value);

// The next of a seeded sequence of random numbers.
uint64_t next_random(uint64_t *state);

#endif

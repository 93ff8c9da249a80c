// Arithmetic on what is known of integers: each function gives what holds for every result that its
// operands allow. src/opt/known_bits.h applies it to the values of a function.
#ifndef WAVELC_OPT_KNOWN_H
#define WAVELC_OPT_KNOWN_H

#include "ir/op.h"

enum {
    MUL24_FACTOR_BITS = 24
};

// Of a scalar of up to 64 bits. For any other type nothing is known, at a width of 64.
typedef struct {
    uint64_t zeros; // Bits that are certainly 0. Those beyond the width are in neither mask.
    uint64_t ones;
    int64_t min; // The range, read as signed at the value's own width.
    int64_t max;
    uint32_t width;
} Known;

static inline bool known_is_constant(Known known) {
    return known.min == known.max;
}

static inline bool known_non_negative(Known known) {
    return known.min >= 0;
}

// The bits that may be 1.
static inline uint64_t known_possible_ones(Known known) {
    return ~known.zeros & low_bits(known.width);
}

static inline uint64_t known_unsigned_min(Known known) {
    return known.min >= 0 || known.max < 0 ? (uint64_t)known.min & low_bits(known.width)
                                           : known.ones;
}

static inline uint64_t known_unsigned_max(Known known) {
    return known.min >= 0 || known.max < 0 ? (uint64_t)known.max & low_bits(known.width)
                                           : known_possible_ones(known);
}

// How many bits hold the value: as an unsigned number, and as a signed one with its sign.
static inline unsigned known_unsigned_bits(Known known) {
    return bit_length(known_unsigned_max(known));
}

static inline unsigned known_signed_bits(Known known) {
    return 1 + bit_length((uint64_t)(known.min < 0 ? ~known.min : known.min) |
                          (uint64_t)(known.max < 0 ? ~known.max : known.max));
}

// For a pointer, the logarithm of its alignment.
static inline unsigned known_trailing_zeros(Known known) {
    return trailing_zeros(~known.zeros);
}

static inline int64_t signed_max(unsigned width) {
    return (int64_t)low_bits(width - 1);
}

static inline int64_t signed_min(unsigned width) {
    return -signed_max(width) - 1;
}

static inline Known known_nothing(unsigned width) {
    return (Known){0, 0, signed_min(width), signed_max(width), width};
}

static inline Known known_constant(uint64_t bits, unsigned width) {
    int64_t number = sign_extend(bits, width);
    return (Known){~bits & low_bits(width), bits & low_bits(width), number, number, width};
}

// Lets the bits narrow the range, and the range fix bits. A contradiction gives nothing known.
Known known_refined(Known known);
Known known_range(int64_t min, int64_t max, unsigned width);
// What holds for a value that is one or the other.
Known known_either(Known a, Known b);
// IR_TRUNC, IR_ZEXT, IR_SEXT or IR_ANYEXT.
Known known_resized(Op op, Known source, unsigned width);
// Any integer operation on two operands of the result's width; a shift's amount may have another.
Known known_binary(Op op, Known left, Known right, unsigned flags);

// For IR_ADD, IR_SUB, IR_MUL and IR_SHL: whether the mathematical result always fits the width.
bool known_fits_signed(Op op, Known left, Known right);
bool known_fits_unsigned(Op op, Known left, Known right);

static inline unsigned outcome_of(bool is_less, bool is_equal) {
    if (is_equal)
        return IF_EQUAL;
    return is_less ? IF_LESS : IF_GREATER;
}

// Which of IF_LESS, IF_EQUAL and IF_GREATER a comparison may find.
unsigned known_outcomes(Known left, Known right, bool is_signed);

#endif

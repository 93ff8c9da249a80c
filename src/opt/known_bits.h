// What is known of the bits and the range of an integer or a pointer. Facts are worked out on
// demand, to a bounded depth, and cached. A pass may ask in the middle of a rewrite: replacements
// are followed, and new values are welcome.
#ifndef WAVELC_OPT_KNOWN_BITS_H
#define WAVELC_OPT_KNOWN_BITS_H

#include "ir/function.h"

// Of a scalar of up to 64 bits. For any other type nothing is known, at a width of 64.
typedef struct {
    uint64_t zeros; // Bits that are certainly 0. Those beyond the width are in neither mask.
    uint64_t ones;
    int64_t min; // The range, read as signed at the value's own width.
    int64_t max;
    uint32_t width;
} Known;

// Start one as `KnownBits known = {.function = function}`. It lives in the scratch arena.
typedef struct {
    const Function *function;
    uint32_t *slots; // For each value, one more than its place in `facts`, or 0.
    uint32_t slot_count;
    uint32_t first_valid;
    VEC(Known) facts;
} KnownBits;

Known known_bits(KnownBits *cache, ValueId id);
// The same for an operation that need not be in the function yet. The answer is not cached.
Known known_bits_of_operation(KnownBits *cache, const Value *value);

// Call this after changing a value in place, or taking flags from it. It costs nothing.
static inline void known_bits_forget(KnownBits *cache) {
    cache->first_valid = cache->facts.count;
}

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

// Whether an IR_ADD, IR_SUB, IR_MUL or IR_SHL gives the mathematical result, by its flags or by the
// ranges of its operands. An IR_OR counts as an addition that never wraps if its operands share no
// bit. False for other operations.
bool known_no_signed_wrap(KnownBits *cache, const Value *value);
bool known_no_unsigned_wrap(KnownBits *cache, const Value *value);

#endif

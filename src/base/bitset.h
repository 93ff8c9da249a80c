// Bit sets of a fixed size, as plain arrays of words.
#ifndef WAVELC_BASE_BITSET_H
#define WAVELC_BASE_BITSET_H

#include "base/arena.h"

#define BITSET_WORDS(bit_count) (((size_t)(bit_count) + 63) / 64)

static inline uint64_t *bitset_new(Arena *arena, size_t bit_count) {
    return NEW_ARRAY(arena, uint64_t, BITSET_WORDS(bit_count));
}

static inline bool bitset_has(const uint64_t *set, uint32_t bit) {
    return (set[bit / 64] >> (bit % 64)) & 1;
}

static inline void bitset_add(uint64_t *set, uint32_t bit) {
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void bitset_remove(uint64_t *set, uint32_t bit) {
    set[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

// The first member at or after `from`, or `bit_count` if there is none.
static inline uint32_t bitset_next(const uint64_t *set, uint32_t from, uint32_t bit_count) {
    while (from < bit_count) {
        uint64_t rest = set[from / 64] >> (from % 64);
        if (rest)
            return MIN(from + trailing_zeros(rest), bit_count);
        from = (from | 63) + 1;
    }
    return bit_count;
}

#define BITSET_FOR_EACH(bit, set, bit_count)                                                       \
    for (uint32_t bit = bitset_next(set, 0, bit_count); (bit) < (bit_count);                       \
         (bit) = bitset_next(set, (bit) + 1, bit_count))

#endif

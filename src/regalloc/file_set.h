// A set of the registers of one file, numbered from its first.
#ifndef WAVELC_REGALLOC_FILE_SET_H
#define WAVELC_REGALLOC_FILE_SET_H

#include "base/bitset.h"

enum {
    FILE_SIZE = 256,
    FILE_SET_WORDS = BITSET_WORDS(FILE_SIZE),
};

typedef struct {
    uint64_t words[FILE_SET_WORDS];
} FileSet;

static inline bool set_has(const FileSet *set, unsigned reg) {
    return bitset_has(set->words, reg);
}

static inline void set_add(FileSet *set, unsigned reg) {
    bitset_add(set->words, reg);
}

static inline void set_remove(FileSet *set, unsigned reg) {
    bitset_remove(set->words, reg);
}

static inline void set_add_range(FileSet *set, unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        set_add(set, first + i);
}

// The members from `first` on, as the low `count` bits (up to 64) of a word.
static inline uint64_t set_window(const FileSet *set, unsigned first, unsigned count) {
    unsigned word = first / 64;
    unsigned shift = first % 64;
    uint64_t bits = set->words[word] >> shift;
    if (shift + count > 64 && word + 1 < FILE_SET_WORDS)
        bits |= set->words[word + 1] << (64 - shift);
    return bits & low_bits(count);
}

static inline bool set_has_range(const FileSet *set, unsigned first, unsigned count) {
    return set_window(set, first, count) == low_bits(count);
}

static inline FileSet lowest_registers(unsigned count) {
    FileSet set;
    for (unsigned i = 0; i < FILE_SET_WORDS; i++)
        set.words[i] = low_bits(count > 64 * i ? count - 64 * i : 0);
    return set;
}

static inline FileSet set_union(FileSet a, FileSet b) {
    for (unsigned i = 0; i < FILE_SET_WORDS; i++)
        a.words[i] |= b.words[i];
    return a;
}

static inline FileSet set_without(FileSet a, FileSet b) {
    for (unsigned i = 0; i < FILE_SET_WORDS; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

static inline FileSet set_common(FileSet a, FileSet b) {
    return set_without(a, set_without(a, b));
}

static inline unsigned set_count(const FileSet *set) {
    unsigned count = 0;
    for (unsigned i = 0; i < FILE_SET_WORDS; i++)
        count += set->words[i] ? count_ones(set->words[i]) : 0;
    return count;
}

static inline bool sets_meet(const FileSet *a, const FileSet *b) {
    uint64_t common = 0;
    for (unsigned i = 0; i < FILE_SET_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

#endif

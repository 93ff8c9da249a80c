// A set of numbers from which the lowest is taken. A summary of its words lets the search cross the
// long gaps of a large function.
#ifndef WAVELC_BASE_WORKLIST_H
#define WAVELC_BASE_WORKLIST_H

#include "base/bitset.h"

typedef struct {
    uint64_t *members;
    uint64_t *summary;   // A bit for each word of `members` that is not 0.
    uint32_t first_word; // No word of `members` before it has a bit.
    uint32_t word_count;
    uint32_t count;
} Worklist;

// For numbers below `limit`.
static inline Worklist worklist_new(Arena *arena, uint32_t limit) {
    uint32_t word_count = (uint32_t)BITSET_WORDS(limit);
    return (Worklist){bitset_new(arena, limit), bitset_new(arena, word_count), 0, word_count, 0};
}

// Returns whether the number is new.
static inline bool worklist_add(Worklist *list, uint32_t number) {
    if (bitset_has(list->members, number))
        return false;
    bitset_add(list->members, number);
    bitset_add(list->summary, number / 64);
    list->first_word = list->count++ ? MIN(list->first_word, number / 64) : number / 64;
    return true;
}

// The list must not be empty.
static inline uint32_t worklist_take(Worklist *list) {
    if (!list->members[list->first_word])
        list->first_word = bitset_next(list->summary, list->first_word, list->word_count);
    uint64_t *word = &list->members[list->first_word];
    uint32_t number = list->first_word * 64 + trailing_zeros(*word);
    *word &= *word - 1;
    if (!*word)
        bitset_remove(list->summary, list->first_word);
    list->count--;
    return number;
}

#endif

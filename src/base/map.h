// Hash tables from a number or a string to a nonzero 32-bit index. A zeroed one is empty.
// They cannot be iterated, so no output can depend on hash order.
#ifndef WAVELC_BASE_MAP_H
#define WAVELC_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    struct IntMapEntry *entries;
    uint32_t capacity;
    uint32_t count;
} IntMap;

// Keys are not copied: their bytes must outlive the map.
typedef struct {
    struct StringMapSlot *slots;
    struct StringMapEntry *entries;
    uint32_t capacity;
    uint32_t count;
} StringMap;

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

uint32_t hash_string(String string);

// These make room for so many keys in all, which saves growing step by step.
void int_map_reserve(Arena *arena, IntMap *map, uint32_t count);
void string_map_reserve(Arena *arena, StringMap *map, uint32_t count);

// `get` gives 0 for an absent key. `slot` gives the place of the key's value, which holds 0 if the
// key is new; store a nonzero value there before the next call.
uint32_t int_map_get(const IntMap *map, uint64_t key);
uint32_t *int_map_slot(Arena *arena, IntMap *map, uint64_t key);
uint32_t string_map_get(const StringMap *map, String key);
uint32_t *string_map_slot(Arena *arena, StringMap *map, String key);

#endif

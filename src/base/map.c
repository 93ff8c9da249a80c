// Open addressing with linear probing, at most half full. A value of 0 marks a free entry.
#include "base/map.h"

typedef struct IntMapEntry {
    uint64_t key;
    uint32_t value;
} IntMapEntry;

typedef struct StringMapEntry {
    String key;
    uint32_t hash;
    uint32_t value;
} StringMapEntry;

enum {
    FIRST_CAPACITY = 32
};

static uint32_t capacity_for(uint32_t count) {
    return count ? UINT32_C(2) << bit_length(count - 1) : 0;
}

// Up to eight bytes, by loads that may overlap. Names are short, and a loop would mispredict.
static inline uint64_t load_short(const char *bytes, uint32_t length) {
    if (length >= sizeof(uint32_t)) {
        uint32_t first;
        uint32_t last;
        memcpy(&first, bytes, sizeof first);
        memcpy(&last, bytes + length - sizeof last, sizeof last);
        return (uint64_t)first << 32 | last;
    }
    const uint8_t *few = (const uint8_t *)bytes;
    return length ? (uint64_t)few[0] << 16 | (uint64_t)few[length / 2] << 8 | few[length - 1] : 0;
}

inline uint32_t hash_string(String string) {
    uint64_t hash = string.length;
    const char *bytes = string.bytes;
    uint32_t left = string.length;
    for (; left > 8; left -= 8, bytes += 8)
        hash = hash_mix(hash, load_short(bytes, 8));
    return (uint32_t)hash_mix(hash_mix(hash, load_short(bytes, left)), 0);
}

static inline bool keys_equal(String a, String b) {
    return a.length == b.length &&
           (a.length <= 8 ? load_short(a.bytes, a.length) == load_short(b.bytes, a.length)
                          : memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline IntMapEntry *probe_int(const IntMap *map, uint64_t key) {
    uint32_t mask = map->capacity - 1;
    // The high bits of this product spread a run of numbers evenly, so that few collide.
    uint64_t hash = ((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15)) >> 32;
    uint32_t at = (uint32_t)(hash * map->capacity >> 32);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

uint32_t int_map_get(const IntMap *map, uint64_t key) {
    return map->count ? probe_int(map, key)->value : 0;
}

static OUT_OF_LINE void resize_int_map(Arena *arena, IntMap *map, uint32_t capacity) {
    IntMap old = *map;
    map->capacity = capacity;
    map->entries = NEW_ARRAY(arena, IntMapEntry, capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe_int(map, old.entries[i].key) = old.entries[i];
}

void int_map_reserve(Arena *arena, IntMap *map, uint32_t count) {
    if (capacity_for(count) > map->capacity)
        resize_int_map(arena, map, capacity_for(count));
}

uint32_t *int_map_slot(Arena *arena, IntMap *map, uint64_t key) {
    if (2 * map->count >= map->capacity)
        resize_int_map(arena, map, MAX(4 * map->capacity, FIRST_CAPACITY));
    IntMapEntry *entry = probe_int(map, key);
    entry->key = key;
    map->count += entry->value == 0;
    return &entry->value;
}

static inline StringMapEntry *probe_string(const StringMap *map, String key, uint32_t hash) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        StringMapEntry *entry = &map->entries[at];
        if (!entry->value || (entry->hash == hash && keys_equal(entry->key, key)))
            return entry;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    return map->count ? probe_string(map, key, hash_string(key))->value : 0;
}

static OUT_OF_LINE void resize_string_map(Arena *arena, StringMap *map, uint32_t capacity) {
    StringMap old = *map;
    map->capacity = capacity;
    map->entries = NEW_ARRAY(arena, StringMapEntry, capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe_string(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

void string_map_reserve(Arena *arena, StringMap *map, uint32_t count) {
    if (capacity_for(count) > map->capacity)
        resize_string_map(arena, map, capacity_for(count));
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    if (2 * map->count >= map->capacity)
        resize_string_map(arena, map, MAX(4 * map->capacity, FIRST_CAPACITY));
    uint32_t hash = hash_string(key);
    StringMapEntry *entry = probe_string(map, key, hash);
    entry->key = key;
    entry->hash = hash;
    map->count += entry->value == 0;
    return &entry->value;
}

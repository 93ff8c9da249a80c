// Open addressing with linear probing, at most half full. A zeroed place is free.
#include "base/map.h"

typedef struct IntMapEntry {
    uint64_t key;
    uint32_t value;
} IntMapEntry;

// Slots are met at random, so they are small. The entries stand in the order in which they came.
typedef struct StringMapSlot {
    uint32_t hash;
    uint32_t entry; // Counted from 1.
} StringMapSlot;

typedef struct StringMapEntry {
    const char *bytes;
    uint32_t length;
    uint32_t value;
} StringMapEntry;

enum {
    FIRST_CAPACITY = 32,
    LARGE_CAPACITY = 1 << 15,
};

// Large steps save rehashing, until the size of the table begins to cost more.
static uint32_t grown_capacity(uint32_t capacity) {
    return capacity < LARGE_CAPACITY ? MAX(4 * capacity, FIRST_CAPACITY) : 2 * capacity;
}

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
        resize_int_map(arena, map, grown_capacity(map->capacity));
    IntMapEntry *entry = probe_int(map, key);
    entry->key = key;
    map->count += entry->value == 0;
    return &entry->value;
}

static inline StringMapSlot *probe_string(const StringMap *map, String key, uint32_t hash) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        StringMapSlot *slot = &map->slots[at];
        if (!slot->entry)
            return slot;
        const StringMapEntry *entry = &map->entries[slot->entry - 1];
        if (slot->hash == hash && keys_equal((String){entry->bytes, entry->length}, key))
            return slot;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    uint32_t entry = map->count ? probe_string(map, key, hash_string(key))->entry : 0;
    return entry ? map->entries[entry - 1].value : 0;
}

static OUT_OF_LINE void resize_string_map(Arena *arena, StringMap *map, uint32_t capacity) {
    StringMap old = *map;
    map->capacity = capacity;
    map->slots = NEW_ARRAY(arena, StringMapSlot, capacity);
    map->entries = NEW_UNINITIALISED(arena, StringMapEntry, capacity / 2);
    for (uint32_t i = 0; i < old.count; i++)
        map->entries[i] = old.entries[i];
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.slots[i].entry)
            continue;
        uint32_t at = old.slots[i].hash & (capacity - 1);
        while (map->slots[at].entry)
            at = (at + 1) & (capacity - 1);
        map->slots[at] = old.slots[i];
    }
}

void string_map_reserve(Arena *arena, StringMap *map, uint32_t count) {
    if (capacity_for(count) > map->capacity)
        resize_string_map(arena, map, capacity_for(count));
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    if (2 * map->count >= map->capacity)
        resize_string_map(arena, map, grown_capacity(map->capacity));
    uint32_t hash = hash_string(key);
    StringMapSlot *slot = probe_string(map, key, hash);
    if (!slot->entry) {
        map->entries[map->count++] = (StringMapEntry){key.bytes, key.length, 0};
        *slot = (StringMapSlot){hash, map->count};
    }
    return &map->entries[slot->entry - 1].value;
}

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

uint32_t hash_string(String string) {
    uint64_t hash = string.length;
    uint32_t at = 0;
    for (; at + 8 <= string.length; at += 8) {
        uint64_t word;
        memcpy(&word, string.bytes + at, 8);
        hash = hash_mix(hash, word);
    }
    uint64_t tail = 0;
    for (; at < string.length; at++)
        tail = tail << 8 | (uint8_t)string.bytes[at];
    return (uint32_t)hash_mix(hash_mix(hash, tail), 0);
}

static IntMapEntry *probe_int(const IntMap *map, uint64_t key) {
    uint32_t mask = map->capacity - 1;
    uint32_t at = (uint32_t)hash_mix(key >> 32, key) & mask;
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

uint32_t int_map_get(const IntMap *map, uint64_t key) {
    return map->count ? probe_int(map, key)->value : 0;
}

uint32_t *int_map_slot(Arena *arena, IntMap *map, uint64_t key) {
    if (2 * map->count >= map->capacity) {
        IntMap old = *map;
        map->capacity = MAX(4 * old.capacity, FIRST_CAPACITY);
        map->entries = NEW_ARRAY(arena, IntMapEntry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *probe_int(map, old.entries[i].key) = old.entries[i];
    }
    IntMapEntry *entry = probe_int(map, key);
    entry->key = key;
    map->count += entry->value == 0;
    return &entry->value;
}

static StringMapEntry *probe_string(const StringMap *map, String key, uint32_t hash) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        StringMapEntry *entry = &map->entries[at];
        if (!entry->value || (entry->hash == hash && string_equal(entry->key, key)))
            return entry;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    return map->count ? probe_string(map, key, hash_string(key))->value : 0;
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    if (2 * map->count >= map->capacity) {
        StringMap old = *map;
        map->capacity = MAX(4 * old.capacity, FIRST_CAPACITY);
        map->entries = NEW_ARRAY(arena, StringMapEntry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value)
                *probe_string(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
    }
    uint32_t hash = hash_string(key);
    StringMapEntry *entry = probe_string(map, key, hash);
    entry->key = key;
    entry->hash = hash;
    map->count += entry->value == 0;
    return &entry->value;
}

// The values and blocks of the function being parsed, by their names and numbers.
#ifndef WAVELC_READ_LOCALS_H
#define WAVELC_READ_LOCALS_H

#include "ir/type.h"
#include "read/lexer.h"

typedef struct {
    enum {
        LOCAL_UNSEEN,
        LOCAL_VALUE,
        LOCAL_BLOCK
    } kind;
    uint32_t first_use; // Its offset while the local is used but not defined, otherwise 0.
    uint32_t id;
    Type type; // Of a value.
} Local;

typedef struct {
    uint64_t key; // For a short name, its bytes. Otherwise 0.
    Local local;
} NamedLocal;

enum {
    LONGEST_SHORT_NAME = 8
};

typedef struct {
    Arena *arena;
    uint32_t expected_count;
    uint32_t highest_near_number; // Numbers may leave gaps, so those beyond this count as names.
    VEC(Local) numbered;
    VEC(NamedLocal) named;     // Item 0 is unused. The three tables hold indices into it.
    uint32_t *short_names;     // By the hash of the key, with open addressing.
    uint32_t short_name_mask;  // One less than their number.
    unsigned short_name_shift; // What leaves so many bits of a hash.
    StringMap long_names;
    IntMap distant_numbers;
} Locals;

// For a body of so many bytes, in which about `expected_count` are defined.
Locals start_locals(Arena *arena, uint32_t body_bytes, uint32_t expected_count);

Local *find_any_local(Locals *locals, const Token *name);

// The bytes of a short name in the high end of a number, the last one highest.
static inline uint64_t short_name_key(String name) {
    uint64_t bits;
    memcpy(&bits, name.bytes, sizeof bits); // The text of any token has that much room after it.
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    bits = __builtin_bswap64(bits);
#endif
    return bits << (64 - 8 * name.length);
}

// Names are mostly counted up, so those that differ only in their last byte share a line of the
// cache.
static inline uint32_t short_name_slot(const Locals *locals, uint64_t key) {
    uint64_t stem = key << 8;
    uint64_t hash = (stem ^ stem >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((hash >> locals->short_name_shift) + (key >> 56)) & locals->short_name_mask;
}

// The key would not tell leading zero bytes from none.
static inline bool is_short_name(const Token *name) {
    return name->value == NOT_NUMBERED && name->text.length - 1 < LONGEST_SHORT_NAME &&
           name->text.bytes[0];
}

// One that is new is LOCAL_UNSEEN. The pointer is good until the next call.
static ALWAYS_INLINE Local *find_local(Locals *locals, const Token *name) {
    if (name->value < locals->numbered.count)
        return &locals->numbered.items[name->value];
    if (is_short_name(name) && locals->short_names) {
        uint64_t key = short_name_key(name->text);
        uint32_t *slot = &locals->short_names[short_name_slot(locals, key)];
        if (!*slot && locals->named.count < locals->named.capacity) {
            *slot = locals->named.count++;
            locals->named.items[*slot] = (NamedLocal){.key = key};
        }
        if (LIKELY(locals->named.items[*slot].key == key))
            return &locals->named.items[*slot].local;
    }
    return find_any_local(locals, name);
}

// The offset of the first use of a local that is not defined, or UINT32_MAX.
uint32_t first_undefined_use(const Locals *locals);

#endif

// Bump allocation. Nothing is freed singly: an arena is rewound to a mark, or destroyed.
// Allocation never returns NULL; it unwinds through the arena's Failure.
#ifndef WAVELC_BASE_ARENA_H
#define WAVELC_BASE_ARENA_H

#include "base/failure.h"

// So that AddressSanitizer sees overruns.
#ifdef __SANITIZE_ADDRESS__
static const bool chunk_per_allocation = true;
#else
static const bool chunk_per_allocation = false;
#endif

typedef struct ArenaChunk ArenaChunk;

// Start one as `Arena arena = {.failure = &failure}`.
typedef struct Arena {
    char *next;
    char *end;
    ArenaChunk *used;  // Newest first.
    ArenaChunk *spare; // Rewound chunks, kept because fresh pages cost a fault each.
    Failure *failure;
    struct Arena *partner; // If there is one, its spare chunks are taken before new ones.
} Arena;

typedef struct {
    char *next;
    char *end;
    ArenaChunk *used;
} ArenaMark;

__attribute__((returns_nonnull)) void *arena_allocate_in_new_chunk(Arena *arena, size_t size);

// Uninitialised memory, aligned to 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t size) {
    char *memory = arena->next;
    if (!chunk_per_allocation && LIKELY(size < (uintptr_t)arena->end - (uintptr_t)memory)) {
        arena->next = memory + ((size + 7) & ~(size_t)7);
        return memory;
    }
    return arena_allocate_in_new_chunk(arena, size);
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size);

#define NEW(arena, Item) ((Item *)arena_allocate_zeroed(arena, sizeof(Item)))
#define NEW_ARRAY(arena, Item, count)                                                              \
    ((Item *)arena_allocate_zeroed(arena, sizeof(Item) * (size_t)(count)))
#define NEW_UNINITIALISED(arena, Item, count)                                                      \
    ((Item *)arena_allocate(arena, sizeof(Item) * (size_t)(count)))

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->next, arena->end, arena->used};
}

// Takes back everything allocated since the mark.
void arena_rewind(Arena *arena, ArenaMark mark);
// Takes back the chunks that lie wholly between two marks. No other mark between them stays valid.
void arena_release_between(Arena *arena, ArenaMark older, ArenaMark newer);
// Takes back everything, and keeps the memory for the next use.
void arena_reset(Arena *arena);
// Gives the memory back to the system. The arena can be used again.
void arena_destroy(Arena *arena);

#endif

#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise.

#include "base/arena.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

enum {
    FIRST_CHUNK_SIZE = 64 << 10,
    LARGEST_REGULAR_CHUNK_SIZE = 32 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
};

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->older;
            return chunk;
        }
    }
    return NULL;
}

// With small pages, faults and TLB misses are a third of the time that a large function takes.
static void ask_for_huge_pages(ArenaChunk *chunk) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)chunk->bytes % HUGE_PAGE_SIZE;
    if (chunk->size >= skipped + HUGE_PAGE_SIZE)
        madvise(chunk->bytes + skipped, (chunk->size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
                MADV_HUGEPAGE);
#else
    (void)chunk;
#endif
}

static ArenaChunk *create_chunk(Arena *arena, size_t size) {
    if (!chunk_per_allocation) {
        size_t regular = arena->used ? 2 * arena->used->size : FIRST_CHUNK_SIZE;
        size = MAX(size, MIN(regular, (size_t)LARGEST_REGULAR_CHUNK_SIZE));
    }
    ArenaChunk *chunk = malloc(sizeof(ArenaChunk) + size);
    if (!chunk)
        fail_out_of_memory(arena->failure);
    chunk->size = size;
    ask_for_huge_pages(chunk);
    return chunk;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2)
        fail_out_of_memory(arena->failure);
    if (!chunk_per_allocation)
        size = round_up(size, 8);
    ArenaChunk *chunk = take_spare_chunk(arena, size);
    if (!chunk && arena->partner)
        chunk = take_spare_chunk(arena->partner, size);
    if (!chunk)
        chunk = create_chunk(arena, size);
    chunk->older = arena->used;
    arena->used = chunk;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + chunk->size;
    return chunk->bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static void release_chunks(Arena *arena, ArenaChunk **list, const ArenaChunk *first_kept) {
    while (*list != first_kept) {
        ArenaChunk *chunk = *list;
        *list = chunk->older;
        if (chunk_per_allocation) {
            free(chunk);
        } else {
            chunk->older = arena->spare;
            arena->spare = chunk;
        }
    }
}

void arena_release_between(Arena *arena, ArenaMark older, ArenaMark newer) {
    if (newer.used != older.used)
        release_chunks(arena, &newer.used->older, older.used);
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    release_chunks(arena, &arena->used, mark.used);
    arena->next = mark.next;
    arena->end = mark.end;
}

// The first chunk stays in use, so that the next allocation has nothing to look for.
void arena_reset(Arena *arena) {
    ArenaChunk *first = chunk_per_allocation ? NULL : arena->used;
    while (first && first->older)
        first = first->older;
    arena_rewind(arena, first ? (ArenaMark){first->bytes, first->bytes + first->size, first}
                              : (ArenaMark){0});
}

void arena_destroy(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->older;
        free(chunk);
    }
}

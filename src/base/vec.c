#include "base/vec.h"

// Lists of indices are many and mostly short. Buffers are few, and rarely stay short.
static size_t first_capacity(size_t item_size) {
    return item_size == 1 ? 128 : 4;
}

static inline VecStorage move_items(Arena *arena, const void *items, uint32_t count,
                                    size_t capacity, size_t item_size) {
    if (capacity > UINT32_MAX)
        fail_out_of_memory(arena->failure);
    void *moved = arena_allocate(arena, capacity * item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    return (VecStorage){moved, (uint32_t)capacity};
}

VecStorage vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t capacity,
                    size_t wanted, size_t item_size) {
    return move_items(arena, items, count,
                      MAX(wanted, MAX(2 * (size_t)capacity, first_capacity(item_size))), item_size);
}

VecStorage vec_grow_full(Arena *arena, const void *items, uint32_t count, size_t item_size) {
    return move_items(arena, items, count, MAX(2 * (size_t)count, first_capacity(item_size)),
                      item_size);
}

uint32_t *index_list_move(IndexList *list, uint32_t *place) {
    for (uint32_t i = 0; i < list->count; i++)
        place[i] = list->items[i];
    *list = (IndexList){place, list->count, list->count};
    return place + list->count;
}

void index_list_remove_at(IndexList *list, uint32_t position) {
    list->count--;
    memmove(list->items + position, list->items + position + 1,
            (list->count - position) * sizeof *list->items);
}

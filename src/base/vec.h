// Growable arrays in an arena. A zeroed one is empty. Growth moves the items, so pointers to
// them do not survive a push. The macros evaluate `vec` more than once.
#ifndef WAVELC_BASE_VEC_H
#define WAVELC_BASE_VEC_H

#include "base/arena.h"

#define VEC(Item)                                                                                  \
    struct {                                                                                       \
        Item *items;                                                                               \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

// Values, blocks and temporaries are all 32-bit indices, so one list type serves them.
typedef VEC(uint32_t) IndexList;

// Given back by value, so that a local vector can stay in registers.
typedef struct {
    void *items;
    uint32_t capacity;
} VecStorage;

VecStorage vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t capacity,
                    size_t wanted, size_t item_size);
VecStorage vec_grow_full(Arena *arena, const void *items, uint32_t count, size_t item_size);

#define vec_adopt(vec, storage)                                                                    \
    do {                                                                                           \
        VecStorage adopted_storage = storage;                                                      \
        (vec)->items = adopted_storage.items;                                                      \
        (vec)->capacity = adopted_storage.capacity;                                                \
    } while (0)

#define vec_reserve(arena, vec, wanted)                                                            \
    do {                                                                                           \
        size_t wanted_capacity = (size_t)(wanted);                                                 \
        if (wanted_capacity > (vec)->capacity)                                                     \
            vec_adopt(vec, vec_grow(arena, (vec)->items, (vec)->count, (vec)->capacity,            \
                                    wanted_capacity, sizeof *(vec)->items));                       \
    } while (0)

// The item is evaluated first, so it may read the same vector or push to it.
#define vec_push(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_item = __VA_ARGS__;                                       \
        if (UNLIKELY((vec)->count >= (vec)->capacity))                                             \
            vec_adopt(vec, vec_grow_full(arena, (vec)->items, (vec)->count, sizeof pushed_item));  \
        (vec)->items[(vec)->count++] = pushed_item;                                                \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])

// `item` points at each item in turn. The vector must not grow meanwhile.
#define VEC_FOR_EACH(item, vec)                                                                    \
    for (__typeof__(*(vec)->items) *item = (vec)->items,                                           \
                                   *item##_end = item ? item + (vec)->count : item;                \
         item != item##_end; item++)

#define NOT_FOUND UINT32_MAX

static inline uint32_t index_list_find(const IndexList *list, uint32_t wanted) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == wanted)
            return i;
    return NOT_FOUND;
}

// `old` must be in the list.
static inline void index_list_replace(IndexList *list, uint32_t old, uint32_t replacement) {
    list->items[index_list_find(list, old)] = replacement;
}

// Gives the items a new place, with no room to spare, and returns where they end.
uint32_t *index_list_move(IndexList *list, uint32_t *place);
// Keeps the order of the rest.
void index_list_remove_at(IndexList *list, uint32_t position);

#endif

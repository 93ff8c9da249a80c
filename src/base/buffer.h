// A growing run of bytes in an arena, for text and binary output alike.
#ifndef WAVELC_BASE_BUFFER_H
#define WAVELC_BASE_BUFFER_H

#include "base/vec.h"

// Start one as `Buffer buffer = {.arena = arena}`.
typedef struct {
    char *items;
    uint32_t count;
    uint32_t capacity;
    Arena *arena;
} Buffer;

// Makes the buffer `size` bytes longer and returns the new, uninitialised bytes.
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    vec_reserve(buffer->arena, buffer, buffer->count + size + 1);
    char *added = buffer->items + buffer->count;
    buffer->count += (uint32_t)size;
    return added;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_char(Buffer *buffer, char character) {
    *buffer_extend(buffer, 1) = character;
}

static inline void buffer_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_string(Buffer *buffer, String string) {
    buffer_append(buffer, string.bytes, string.length);
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
// Appends the low `size` bytes of `value`, least significant first.
void buffer_little_endian(Buffer *buffer, uint64_t value, unsigned size);
// Appends zeros until the length is a multiple of `alignment`.
void buffer_align(Buffer *buffer, uint32_t alignment);
// The contents with a zero after them, valid until the next append.
const char *buffer_c_string(Buffer *buffer);

#endif

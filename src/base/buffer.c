#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_printf(Buffer *buffer, const char *format, ...) {
    size_t wanted = 128;
    for (;;) {
        vec_reserve(buffer->arena, buffer, buffer->count + wanted);
        size_t room = buffer->capacity - buffer->count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        CHECK(buffer->arena->failure, length >= 0);
        if ((size_t)length < room) {
            buffer->count += (uint32_t)length;
            return;
        }
        wanted = (size_t)length + 1;
    }
}

void buffer_little_endian(Buffer *buffer, uint64_t value, unsigned size) {
    char *bytes = buffer_extend(buffer, size);
    for (unsigned i = 0; i < size; i++)
        bytes[i] = (char)(value >> (8 * i));
}

void buffer_align(Buffer *buffer, uint32_t alignment) {
    size_t padding = round_up(buffer->count, alignment) - buffer->count;
    memset(buffer_extend(buffer, padding), 0, padding);
}

const char *buffer_c_string(Buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return buffer->items;
}

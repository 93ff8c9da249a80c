// Whole files in and out. An error names the file and unwinds through the arena's Failure.
#ifndef WAVELC_SIM_FILES_H
#define WAVELC_SIM_FILES_H

#include "base/arena.h"

enum {
    MAX_FILE_BYTES = 1 << 30
};

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bytes;

Bytes read_whole_file(Arena *arena, const char *path);
void write_whole_file(Failure *failure, const char *path, Bytes contents);

// The host is little-endian, like the GPU.
static inline uint64_t load_bytes(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline void store_bytes(uint8_t *bytes, uint64_t value, unsigned size) {
    memcpy(bytes, &value, size);
}

#endif

// A range of memory, and the numbers in it.
#ifndef WAVELC_SIM_BYTES_H
#define WAVELC_SIM_BYTES_H

#include "base/common.h"

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bytes;

// The host is little-endian, like the GPU.
static inline uint64_t load_bytes(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline void store_bytes(uint8_t *bytes, uint64_t value, unsigned size) {
    memcpy(bytes, &value, size);
}

static inline uint32_t bit_field(uint64_t word, unsigned low, unsigned width) {
    return (uint32_t)((word >> low) & low_bits(width));
}

#endif

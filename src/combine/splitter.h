// Takes a pointer apart into a base, a 32-bit offset and a constant, and builds addresses of those.
// addresses.c decides how much of the constant each access keeps as its immediate.
#ifndef WAVELC_COMBINE_SPLITTER_H
#define WAVELC_COMBINE_SPLITTER_H

#include "base/map.h"
#include "combine/terms.h"

enum {
    NEAREST_LDS_GRID = 64 // Rounded down to this, a small negative offset is an inline constant.
};

typedef struct {
    int64_t min;
    int64_t max;
} Range;

// base + offset + constant.
typedef struct {
    ValueId base;
    ValueId offset; // An unsigned i32, or NO_VALUE.
    uint32_t offset_max;
    uint64_t constant;
    ValueId whole; // base + offset, once it is built.
} Split;

typedef struct {
    Function *function;
    AddressBuilder builder;
    uint32_t *split_numbers; // For each pointer, an index into `splits` plus one, or 0.
    VEC(Split) splits;
    IntMap first_pointers; // By a hash of their root and terms. NOT_FOUND for one that is split.
} Splitter;

// Each pointer is split once. The result is good until the next call.
Split *split_pointer(Splitter *splitter, ValueId pointer, unsigned space);

// base + offset + anchor.
ValueId build_address(Splitter *splitter, Split *split, int64_t anchor);

#endif

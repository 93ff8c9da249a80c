// Constants, and the instructions that constant expressions became, as a variable's bytes.
#ifndef WAVELC_READ_INITIALISER_H
#define WAVELC_READ_INITIALISER_H

#include "ir/function.h"

// A number that is known when linking: the address of `target`, if any, plus `addend`.
typedef struct {
    GlobalId target;
    uint64_t addend;
} LinkedValue;

// Both fail at `position` for an expression that no relocation can stand for.
LinkedValue evaluate_constant(const Function *function, ValueId id, SourcePos position);
// `contents` starts as zeros.
void store_constant(const Function *function, ValueId id, Global *variable, uint8_t *contents,
                    uint64_t offset, SourcePos position);

static inline void store_little_endian(uint8_t *bytes, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

#endif

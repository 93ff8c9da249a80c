// What is known of the bits and the range of an integer or a pointer. Facts are worked out on
// demand, to a bounded depth, and cached. A pass may ask in the middle of a rewrite: replacements
// are followed, and new values are welcome.
#ifndef WAVELC_OPT_KNOWN_BITS_H
#define WAVELC_OPT_KNOWN_BITS_H

#include "ir/function.h"
#include "opt/known.h"

// Start one as `KnownBits known = {.function = function}`. It lives in the scratch arena.
typedef struct {
    const Function *function;
    uint32_t *slots; // For each value, one more than its place in `facts`, or 0.
    uint32_t slot_count;
    uint32_t first_valid;
    VEC(Known) facts;
} KnownBits;

Known known_bits(KnownBits *cache, ValueId id);
// The same for an operation that need not be in the function yet. The answer is not cached.
Known known_bits_of_operation(KnownBits *cache, const Value *value);

// Call this after changing a value in place, or taking flags from it. It costs nothing.
static inline void known_bits_forget(KnownBits *cache) {
    cache->first_valid = cache->facts.count;
}

// Whether an IR_ADD, IR_SUB, IR_MUL or IR_SHL gives the mathematical result, by its flags or by the
// ranges of its operands. An IR_OR counts as an addition that never wraps if its operands share no
// bit. False for other operations.
bool known_no_signed_wrap(KnownBits *cache, const Value *value);
bool known_no_unsigned_wrap(KnownBits *cache, const Value *value);

#endif

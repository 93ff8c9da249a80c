// Where a pointer points, and whether two accesses can touch the same bytes. Each question walks a
// bounded number of steps, and follows replacements.
#ifndef WAVELC_OPT_ALIAS_H
#define WAVELC_OPT_ALIAS_H

#include "ir/function.h"

// A size that reaches any distance from the address, in both directions.
#define UNKNOWN_SIZE UINT32_MAX

// The `size` bytes at base + offset.
typedef struct {
    ValueId object; // See underlying_object.
    ValueId base;   // The address without its constant offsets.
    int64_t offset;
    uint32_t size;
    uint32_t space;
} Location;

// The IR_ARGUMENT, IR_GLOBAL or IR_ALLOCA that the pointer is derived from, or NO_VALUE.
ValueId underlying_object(const Function *function, ValueId pointer);
// Whether no other object overlaps it: an alloca, a variable, or a noalias argument.
bool object_is_distinct(const Function *function, ValueId object);

// For a load, a store or an atomic; it minds `access.offset` and `access.narrow_bytes`.
Location locate_access(const Function *function, const Value *access);
// The same, without the search for the object, which is left unknown.
Location locate_bytes(const Function *function, const Value *access);

bool spaces_may_overlap(unsigned a, unsigned b);
// Equal bases are taken to be equal addresses, so both must be of one iteration of any loop that
// defines the base.
bool locations_may_overlap(const Function *function, const Location *a, const Location *b);

// Whether nothing writes there while the kernel runs: constant address spaces and variables, and
// arguments that are both noalias and readonly.
bool location_is_constant(const Function *function, const Location *location);

// Neither volatile nor atomic.
static inline bool access_is_plain(const Value *access) {
    return !(access->access.traits & ACCESS_VOLATILE) && access->access.ordering == ORDERING_NONE;
}

// Whether a load from the location may see something else after the instruction than before it.
// Barriers, fences and ordered atomics count, since they let in what other work-items wrote.
bool may_change_location(const Function *function, const Value *instruction,
                         const Location *location);

#endif

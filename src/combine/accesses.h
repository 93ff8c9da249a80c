// Questions about memory accesses that several of the combining passes ask.
#ifndef WAVELC_COMBINE_ACCESSES_H
#define WAVELC_COMBINE_ACCESSES_H

#include "opt/alias.h"

enum {
    DWORD_BYTES = 4,
    LOG2_DWORD_BYTES = 2,
};

static inline bool space_is_global(unsigned space) {
    return space == SPACE_GLOBAL || space == SPACE_CONSTANT || space == SPACE_CONSTANT_32BIT;
}

// Whether the scalar cache may serve it, if its address is uniform.
static inline bool may_be_scalar_load(const Value *access, unsigned space) {
    return access->op == IR_LOAD && space_is_global(space) && access_is_plain(access) &&
           (access->access.traits & ACCESS_UNCLOBBERED);
}

// Whether the address is `base`, or reached from it by steps that stay in its object.
static inline bool stays_in_bounds(const Function *function, ValueId address, ValueId base) {
    for (address = ir_resolve(function, address); address != base;) {
        const Value *step = ir_value(function, address);
        if (step->op != IR_PTRADD || !(step->flags & FLAG_INBOUNDS))
            return false;
        address = ir_resolve(function, step->operands[0]);
    }
    return true;
}

#endif

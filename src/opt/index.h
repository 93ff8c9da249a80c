// How the index of an IR_PTRADD gets to the pointer's width, and so which overflow would change the
// address. The rules for addresses and the combiner both take indices apart by this.
#ifndef WAVELC_OPT_INDEX_H
#define WAVELC_OPT_INDEX_H

#include "opt/known_bits.h"

typedef enum {
    INDEX_WRAPS, // It is as wide already, and no overflow matters.
    INDEX_SIGNED,
    INDEX_UNSIGNED,
} IndexKind;

static inline IndexKind index_kind(const Function *function, const Value *ptradd) {
    if (type_bits(ir_operand(function, ptradd, 1)->type) >= type_bits(ptradd->type))
        return INDEX_WRAPS;
    return ptradd->flags & FLAG_UNSIGNED_INDEX ? INDEX_UNSIGNED : INDEX_SIGNED;
}

static inline uint64_t widened_constant(const Value *constant, IndexKind kind) {
    return kind == INDEX_UNSIGNED ? constant->bits : (uint64_t)value_signed(constant);
}

// Whether widening the result gives the same as widening the operands. An IR_OR counts as a sum.
static inline bool widens_exactly(KnownBits *known, const Value *value, IndexKind kind) {
    if (kind == INDEX_WRAPS && value->op != IR_OR)
        return true;
    return kind == INDEX_UNSIGNED ? known_no_unsigned_wrap(known, value)
                                  : known_no_signed_wrap(known, value);
}

#endif

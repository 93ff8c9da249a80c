// An address as a pointer, a sum of terms and a constant, found by walking back through sums,
// scalings and extensions as far as that is exact and of use.
#ifndef WAVELC_COMBINE_TERMS_H
#define WAVELC_COMBINE_TERMS_H

#include "ir/uniformity.h"
#include "opt/fold.h"

enum {
    MAX_TERMS = 12
};

// factor * value. An i32 in a 64-bit address is extended first.
typedef struct {
    ValueId value;
    bool is_unsigned;
    bool divergent;
    uint32_t loop_depth; // Where the value is made.
    int64_t factor;
} Term;

typedef struct {
    ValueId root;
    uint64_t constant;
    uint32_t count;
    Term terms[MAX_TERMS]; // Those that change least often come first.
} AddressSum;

typedef struct {
    Folder folder;
    Loops loops;
    Uniformity uniformity;
    BlockId open_block; // The one being rewritten. All before it have their terminators.
} AddressBuilder;

AddressSum find_address_sum(AddressBuilder *builder, ValueId pointer);
// The same for an i32, whose sum has no root. This builds nothing.
AddressSum find_integer_sum(AddressBuilder *builder, ValueId integer);
// A hash that leaves out the root and the constant.
uint64_t key_of_terms(const AddressSum *sum);

// These build in the first block that has the operands, so that the result is outside loops where
// it can be and serves all later accesses. Sinking brings it back down.
// IR_PTRADD has a scale of 1, and zero-extends an i32 index if `flags` says so.
ValueId build_early(AddressBuilder *builder, Op op, ValueId left, ValueId right, unsigned flags);
ValueId build_early_with_constant(AddressBuilder *builder, Op op, ValueId left, uint64_t right);
ValueId build_select_early(AddressBuilder *builder, ValueId condition, ValueId if_true,
                           ValueId constant);
// Adds terms up at one width. `sum` may be NO_VALUE.
ValueId build_term(AddressBuilder *builder, ValueId sum, const Term *term, Type type);
// The sum of the terms as an i32, or NO_VALUE if there are none.
ValueId build_short_sum(AddressBuilder *builder, const AddressSum *sum);

#endif

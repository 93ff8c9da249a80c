// A builder that folds constants, simplifies and numbers values as it builds. Each call returns a
// value that means what was asked for, and may be a constant, an older value or another operation.
// So never change what a call returns: pass flags in, or use ir/builder.h on `folder.builder`.
//
// A sweep that rewrites some instructions and keeps the rest:
//
//     Folder folder = folder_new(function, FOLD_LEGAL);
//     for (BlockId block = 0; block < function->blocks.count; block++) {
//         IndexList old = builder_rewrite_block(&folder.builder, block);
//         VEC_FOR_EACH (id, &old) {
//             ir_resolve_operands(function, ir_value(function, *id));
//             ... fold_place(&folder, *id), or ir_replace(function, *id, fold_binary(...)) ...
//         }
//     }
//     ir_resolve_phis(function);
//
// Operands must be resolved. Instructions that a simplification leaves unused stay until
// ir_remove_dead_code. One folder rewrites each block at most once.
#ifndef WAVELC_OPT_FOLD_H
#define WAVELC_OPT_FOLD_H

#include "ir/builder.h"
#include "ir/dominators.h"
#include "opt/known_bits.h"

typedef enum {
    FOLD_GENERIC,
    // If what is asked for and all that it is made from is legal (ir/legal.h), so is the result.
    FOLD_LEGAL,
} FoldMode;

typedef struct {
    Builder builder;
    KnownBits known; // Free for the pass to ask too.
    FoldMode mode;
    // Values are reused within a block. Set this to reuse those of dominating blocks too, if the
    // pass leaves the graph alone.
    const Dominators *dominators;

    struct NumberedValue *numbered;
    uint32_t numbered_capacity;
    uint32_t numbered_count;
    uint32_t depth;
} Folder;

// Its tables are in the scratch arena, and cost nothing until they are used.
static inline Folder folder_new(Function *function, FoldMode mode) {
    return (Folder){
        .builder = {.function = function}, .known = {.function = function}, .mode = mode};
}

static inline Function *folder_function(const Folder *folder) {
    return folder->builder.function;
}

// Makes room to number so many values, which saves growing step by step.
void folder_reserve(Folder *folder, uint32_t count);

// Places an instruction that exists, of any kind but a phi, or else notes a simpler replacement for
// it (ir_replace). Returns whichever stands for it now. Sets the builder's position to its own.
ValueId fold_place(Folder *folder, ValueId id);

// The same for a pure instruction, with no rule tried: only an equal one can replace it.
ValueId fold_number(Folder *folder, ValueId id);

// Any operation that needs no more than operands and flags. Impure ones are just appended.
ValueId fold_operation(Folder *folder, Op op, Type type, const ValueId *operands, uint32_t count,
                       unsigned flags);
// The operation of `model`, with its flags, predicate and so on, on as many other operands.
ValueId fold_like(Folder *folder, const Value *model, Type type, const ValueId *operands);

// These have the type of their first operand.
ValueId fold_unary(Folder *folder, Op op, ValueId operand, unsigned flags);
ValueId fold_binary(Folder *folder, Op op, ValueId left, ValueId right, unsigned flags);
ValueId fold_ternary(Folder *folder, Op op, ValueId first, ValueId second, ValueId third,
                     unsigned flags);
// The right operand is a constant of the left one's type, a scalar of up to 64 bits.
ValueId fold_with_constant(Folder *folder, Op op, ValueId left, uint64_t right);
ValueId fold_not(Folder *folder, ValueId operand);

// Any cast, IR_BITCAST included. A cast to the operand's own type gives the operand.
ValueId fold_cast(Folder *folder, Op op, Type type, ValueId operand);
// Truncates an integer, or widens it by `extension` (IR_ZEXT, IR_SEXT, IR_ANYEXT), as it takes.
ValueId fold_resize(Folder *folder, Op extension, Type type, ValueId operand);

// IR_ICMP or IR_FCMP, by the type of the operands.
ValueId fold_compare(Folder *folder, unsigned predicate, ValueId left, ValueId right);
ValueId fold_compare_with_constant(Folder *folder, unsigned predicate, ValueId left,
                                   uint64_t right);
ValueId fold_select(Folder *folder, ValueId condition, ValueId if_true, ValueId if_false);

// For vectors, structures and arrays. `members` has one value for each member of the type.
ValueId fold_build(Folder *folder, Type type, const ValueId *members);
ValueId fold_extract(Folder *folder, ValueId whole, uint32_t index);

// pointer + index * scale, and pointer + bytes.
ValueId fold_ptradd(Folder *folder, ValueId pointer, ValueId index, int64_t scale, unsigned flags);
ValueId fold_offset(Folder *folder, ValueId pointer, int64_t bytes, unsigned flags);

#endif

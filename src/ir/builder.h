// Appends instructions to a block, exactly as asked. src/opt/fold.h has a builder that simplifies.
//
// A pass that inserts writes a new body in one sweep:
//
//     IndexList old = builder_rewrite_block(&builder, block);
//     VEC_FOR_EACH (id, &old) {
//         ir_resolve_operands(function, ir_value(function, *id));
//         ... builder_place(&builder, *id), or build others and ir_replace it ...
//     }
#ifndef WAVELC_IR_BUILDER_H
#define WAVELC_IR_BUILDER_H

#include "ir/function.h"

typedef struct {
    Function *function;
    BlockId block;
    SourcePos position; // Given to every new instruction.
} Builder;

// Empties the block's body, directs the builder there, and returns what the body was, in the
// scratch arena.
IndexList builder_rewrite_block(Builder *builder, BlockId block);

// Directs the builder to the end of a finished block. It takes the terminator off and returns it,
// for the caller to place again.
static inline ValueId builder_reopen_block(Builder *builder, BlockId block) {
    builder->block = block;
    return vec_pop(&ir_block(builder->function, block)->body);
}

// Appends a value that exists already.
static inline void builder_place(Builder *builder, ValueId id) {
    Function *function = builder->function;
    ir_value(function, id)->block = builder->block;
    vec_push(function->arena, &ir_block(function, builder->block)->body, id);
}

// `operands` may be NULL, to be filled in afterwards.
ValueId build(Builder *builder, Op op, Type type, const ValueId *operands, uint32_t count);

static inline ValueId build_unary(Builder *builder, Op op, Type type, ValueId operand) {
    return build(builder, op, type, &operand, 1);
}

// The result has the type of `left`.
ValueId build_binary(Builder *builder, Op op, ValueId left, ValueId right);
// IR_ICMP or IR_FCMP, by the type of the operands.
ValueId build_compare(Builder *builder, unsigned predicate, ValueId left, ValueId right);
ValueId build_select(Builder *builder, ValueId condition, ValueId if_true, ValueId if_false);

// These end the block and add its edges. Phis in the targets get NO_VALUE for the new edge.
void build_branch(Builder *builder, BlockId target);
void build_conditional_branch(Builder *builder, ValueId condition, BlockId if_true,
                              BlockId if_false);

#endif

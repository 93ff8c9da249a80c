// An accumulator that was kept in an array goes round its loop as scalars: it is taken apart after
// each matrix instruction and put together before the next. Where a vector is built from phis that
// are fed by the elements of one vector, this makes them one phi, so that it stays in its
// registers.
#include "ir/builder.h"
#include "ir/dead_code.h"
#include "opt/passes.h"

enum {
    MAX_ROUNDS = 4 // Each reaches one loop further out.
};

static bool is_fed_whole(const Function *function, const Value *vector, uint32_t position) {
    ValueId whole = NO_VALUE;
    for (uint32_t i = 0; i < vector->operand_count; i++) {
        const Value *phi = ir_operand(function, vector, i);
        if (phi->op != IR_PHI)
            continue;
        const Value *source = ir_operand(function, phi, position);
        if (source->op != IR_EXTRACT || !value_is(ir_operand(function, source, 1), i) ||
            (whole && source->operands[0] != whole))
            return false;
        whole = source->operands[0];
    }
    return ir_type(function, whole) == vector->type;
}

// The block of the phis that the vector is worth merging from, or NO_BLOCK. Members that are
// undefined may be anything.
static BlockId match_vector(const Function *function, const Value *vector) {
    if (vector->op != IR_BUILD || !type_is_vector(vector->type))
        return NO_BLOCK;
    BlockId block = ir_operand(function, vector, 0)->block;
    for (uint32_t i = 0; i < vector->operand_count; i++) {
        const Value *member = ir_operand(function, vector, i);
        if ((member->op != IR_PHI || member->block != block || member->replacement) &&
            (member->op != IR_UNDEF || i == 0))
            return NO_BLOCK;
    }
    for (uint32_t i = 0; i < ir_block(function, block)->predecessors.count; i++)
        if (is_fed_whole(function, vector, i))
            return block;
    return NO_BLOCK;
}

static ValueId build_incoming(Function *function, const Value *vector, BlockId predecessor,
                              uint32_t position) {
    Builder builder = {.function = function, .position = vector->position};
    ValueId terminator = builder_reopen_block(&builder, predecessor);
    ValueId id = build(&builder, IR_BUILD, vector->type, vector->operands, vector->operand_count);
    builder_place(&builder, terminator);
    Value *incoming = ir_value(function, id);
    for (uint32_t i = 0; i < vector->operand_count; i++)
        if (ir_operand(function, vector, i)->op == IR_PHI)
            incoming->operands[i] = ir_operand(function, vector, i)->operands[position];
    return id;
}

// The extracts that replace the scalar phis go to the block's list in `extracts`.
static void merge_phis(Function *function, ValueId vector_id, BlockId block, IndexList *extracts) {
    const Value *vector = ir_value(function, vector_id);
    ValueId phi = ir_new_phi(function, block, vector->type);
    const IndexList *predecessors = &ir_block(function, block)->predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++)
        ir_value(function, phi)->operands[i] =
            is_fed_whole(function, vector, i)
                ? ir_operand(function, ir_operand(function, vector, 0), i)->operands[0]
                : build_incoming(function, vector, predecessors->items[i], i);
    for (uint32_t i = 0; i < vector->operand_count; i++) {
        if (ir_operand(function, vector, i)->op != IR_PHI)
            continue;
        ValueId extract = ir_new_value(function, IR_EXTRACT, type_element(vector->type), 2);
        ir_value(function, extract)->operands[0] = phi;
        ir_value(function, extract)->operands[1] = ir_constant(function, TYPE_I32, i);
        vec_push(function->scratch, &extracts[block], extract);
        ir_replace(function, vector->operands[i], extract);
    }
    ir_replace(function, vector_id, phi);
}

static bool run_round(Function *function) {
    IndexList vectors = {0};
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (match_vector(function, ir_value(function, *id)) != NO_BLOCK)
                vec_push(function->scratch, &vectors, *id);
    if (vectors.count == 0)
        return false;

    IndexList *extracts = NEW_ARRAY(function->scratch, IndexList, function->blocks.count);
    VEC_FOR_EACH (id, &vectors) {
        BlockId block = match_vector(function, ir_value(function, *id));
        if (block != NO_BLOCK) // An earlier vector may have taken its phis.
            merge_phis(function, *id, block, extracts);
    }
    for (BlockId block = 0; block < function->blocks.count; block++) {
        if (extracts[block].count == 0)
            continue;
        Builder builder = {.function = function};
        IndexList old = builder_rewrite_block(&builder, block);
        VEC_FOR_EACH (id, &extracts[block])
            builder_place(&builder, *id);
        VEC_FOR_EACH (id, &old)
            builder_place(&builder, *id);
    }
    ir_resolve_all(function);
    return true;
}

void form_vector_phis(Function *function) {
    if (!ir_may_have(function, IR_PHI) || !ir_may_have(function, IR_BUILD) || !run_round(function))
        return;
    for (unsigned round = 1; round < MAX_ROUNDS && run_round(function); round++)
        continue;
    ir_remove_dead_code(function);
}

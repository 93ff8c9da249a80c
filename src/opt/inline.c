// Inlines the calls that inline_policy.c chooses, and those in what was inlined.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/debug_info.h"
#include "opt/inline_policy.h"
#include "opt/passes.h"

typedef struct {
    Function *function;
    Builder builder;
    VEC(const CallChain *) chains; // For each block.
    Bodies bodies;
    IndexList allocas; // They go to the entry block.
} Inliner;

typedef struct {
    const Function *callee;
    ValueId *values; // From the callee's to the caller's.
    BlockId first_block;
} Copy;

// Instructions and arguments are mapped already. Constants nest no deeper than the reader allows.
static ValueId translate(Function *function, const Copy *copy, ValueId id) {
    if (copy->values[id])
        return copy->values[id];
    const Value *value = ir_value(copy->callee, id);
    ValueId twin;
    switch (value->op) {
    case IR_CONSTANT: twin = ir_constant(function, value->type, value->bits); break;
    case IR_UNDEF: twin = ir_undef(function, value->type); break;
    case IR_ZERO: twin = ir_zero(function, value->type); break;
    case IR_GLOBAL: twin = ir_global(function, value->index); break;
    default:
        twin = ir_clone_value(function, value);
        for (uint32_t i = 0; i < value->operand_count; i++)
            ir_value(function, twin)->operands[i] = translate(function, copy, value->operands[i]);
    }
    return copy->values[id] = twin;
}

static ValueId copy_by_value(Inliner *inliner, const Parameter *parameter, ValueId source) {
    Function *function = inliner->function;
    const TypeTable *types = &function->module->types;
    uint64_t size = type_allocated_size(types, parameter->pointee);
    if (size > UINT32_MAX)
        fail_at(ir_failure(function), inliner->builder.position, "a byval argument is too large");
    uint32_t alignment =
        parameter->alignment ? parameter->alignment : type_alignment(types, parameter->pointee);

    ValueId slot = ir_new_value(function, IR_ALLOCA, pointer_type(SPACE_PRIVATE), 0);
    ir_value(function, slot)->slot.size = (uint32_t)size;
    ir_value(function, slot)->slot.alignment = alignment;
    ir_value(function, slot)->position = inliner->builder.position;
    vec_push(function->scratch, &inliner->allocas, slot);

    ValueId operands[] = {slot, source, ir_constant(function, TYPE_I32, size),
                          ir_constant(function, TYPE_I1, false)};
    Value *memcpy_call = ir_value(
        function, build(&inliner->builder, IR_MEMCPY, TYPE_VOID, operands, COUNT_OF(operands)));
    memcpy_call->access.log2_align = (uint8_t)trailing_zeros(alignment);
    memcpy_call->source_log2_align = parameter->alignment ? memcpy_call->access.log2_align : 0;
    if (parameter->type == pointer_type(SPACE_PRIVATE))
        return slot;
    return build_unary(&inliner->builder, IR_ADDRSPACECAST, parameter->type, slot);
}

static void bind_arguments(Inliner *inliner, const Copy *copy, const Value *call) {
    const Signature *signature = &copy->callee->global->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        ValueId argument = call->operands[i + 1];
        if (signature->parameters[i].flags & PARAMETER_BYVAL)
            argument = copy_by_value(inliner, &signature->parameters[i], argument);
        copy->values[copy->callee->arguments[i]] = argument;
    }
}

static BlockId new_block(Inliner *inliner, const CallChain *chain) {
    vec_push(inliner->function->scratch, &inliner->chains, chain);
    return ir_new_block(inliner->function);
}

static void copy_values(Inliner *inliner, const Copy *copy, const IndexList *from, IndexList *to,
                        BlockId block) {
    Function *function = inliner->function;
    vec_reserve(function->arena, to, from->count);
    VEC_FOR_EACH (id, from) {
        const Value *value = ir_value(copy->callee, *id);
        ValueId twin = copy->values[*id] = ir_clone_value(function, value);
        ir_value(function, twin)->block = block;
        if (value->op == IR_ALLOCA && value->operand_count == 0 && value->block == ENTRY_BLOCK)
            vec_push(function->scratch, &inliner->allocas, twin);
        else
            to->items[to->count++] = twin;
    }
}

static void copy_edges(Function *function, const Copy *copy, const IndexList *from, IndexList *to) {
    VEC_FOR_EACH (block, from)
        vec_push(function->arena, to, copy->first_block + *block);
}

static void translate_operands(Function *function, const Copy *copy, const IndexList *values) {
    VEC_FOR_EACH (id, values) {
        Value *value = ir_value(function, *id);
        for (uint32_t i = 0; i < value->operand_count; i++)
            value->operands[i] = translate(function, copy, value->operands[i]);
    }
}

static void copy_blocks(Inliner *inliner, const Copy *copy, const CallChain *chain) {
    Function *function = inliner->function;
    VEC_FOR_EACH (original, &copy->callee->blocks) {
        BlockId id = new_block(inliner, chain);
        Block *block = ir_block(function, id);
        copy_values(inliner, copy, &original->phis, &block->phis, id);
        copy_values(inliner, copy, &original->body, &block->body, id);
        copy_edges(function, copy, &original->predecessors, &block->predecessors);
        copy_edges(function, copy, &original->successors, &block->successors);
    }
    for (BlockId id = copy->first_block; id < function->blocks.count; id++) {
        translate_operands(function, copy, &ir_block(function, id)->phis);
        translate_operands(function, copy, &ir_block(function, id)->body);
    }
}

// Turns the returns of the copy into branches to `next`, and gives the value that they return.
static ValueId join_returns(Function *function, const Copy *copy, BlockId next, Type type) {
    IndexList results = {0};
    for (BlockId id = copy->first_block; id < next; id++) {
        Value *terminator = ir_terminator(function, id);
        if (terminator->op != IR_RET)
            continue;
        if (terminator->operand_count)
            vec_push(function->arena, &results, terminator->operands[0]);
        ir_set_op(function, terminator, IR_BR);
        terminator->operand_count = 0;
        cfg_add_edge(function, id, next);
    }
    if (results.count <= 1)
        return results.count ? results.items[0] : ir_undef(function, type);
    ValueId phi = ir_new_phi(function, next, type);
    ir_value(function, phi)->operands = results.items;
    return phi;
}

// The code of a callee that has no debug locations, such as a library's, belongs to the call's
// line.
static void inherit_location(Function *function, ValueId first, const Function *callee,
                             SourcePos call) {
    if (!source_location(function->module, call) ||
        source_location(function->module, callee->global->position))
        return;
    for (ValueId id = first; id < function->value_count; id++)
        ir_value(function, id)->position = call;
}

// Ends the builder's block with the callee's body, and directs the builder to what follows it.
static void inline_call(Inliner *inliner, ValueId call_id, GlobalId callee_id) {
    Function *function = inliner->function;
    const Value *call = ir_value(function, call_id);
    const Function *callee = body_of(&inliner->bodies, callee_id);
    Copy copy = {callee, NEW_ARRAY(function->scratch, ValueId, callee->value_count),
                 function->blocks.count};
    BlockId head = inliner->builder.block;
    const CallChain *outer = inliner->chains.items[head];
    CallChain *chain = NEW(function->scratch, CallChain);
    *chain = (CallChain){callee_id, outer, outer->depth + 1};

    inliner->builder.position = call->position;
    bind_arguments(inliner, &copy, call);
    ValueId first_copied = function->value_count;
    copy_blocks(inliner, &copy, chain);
    inherit_location(function, first_copied, callee, call->position);
    BlockId next = new_block(inliner, outer);
    cfg_move_successors(function, head, next);
    build_branch(&inliner->builder, copy.first_block);
    ir_replace(function, call_id, join_returns(function, &copy, next, call->type));
    inliner->builder.block = next;
}

static bool has_call(const Function *function, BlockId block) {
    VEC_FOR_EACH (id, &ir_block(function, block)->body)
        if (ir_value(function, *id)->op == IR_CALL)
            return true;
    return false;
}

static void inline_in_block(Inliner *inliner, BlockId block) {
    Function *function = inliner->function;
    IndexList old = builder_rewrite_block(&inliner->builder, block);
    VEC_FOR_EACH (id, &old) {
        const Value *value = ir_value(function, *id);
        GlobalId callee = value->op == IR_CALL ? callee_to_inline(&inliner->bodies, value,
                                                                  inliner->chains.items[block])
                                               : 0;
        if (callee)
            inline_call(inliner, *id, callee);
        else
            builder_place(&inliner->builder, *id);
    }
}

void inline_calls(Function *function) {
    if (!ir_may_have(function, IR_CALL))
        return;
    const CallChain root = {(GlobalId)(function->global - function->module->globals.items), NULL,
                            0};
    Inliner inliner = {
        .function = function, .builder = {.function = function}, .bodies = {.function = function}};
    uint32_t block_count = function->blocks.count;
    for (BlockId block = 0; block < function->blocks.count; block++)
        vec_push(function->scratch, &inliner.chains, &root);
    for (BlockId block = 0; block < function->blocks.count; block++)
        if (has_call(function, block))
            inline_in_block(&inliner, block);
    if (function->blocks.count == block_count)
        return;

    IndexList entry = builder_rewrite_block(&inliner.builder, ENTRY_BLOCK);
    VEC_FOR_EACH (id, &inliner.allocas)
        builder_place(&inliner.builder, *id);
    VEC_FOR_EACH (id, &entry)
        builder_place(&inliner.builder, *id);
    cfg_sort(function);
    ir_resolve_all(function);
}

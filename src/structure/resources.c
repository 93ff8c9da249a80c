// A buffer instruction takes its resource and its scalar offset from SGPRs, an image
// instruction its resource and its sampler, and a call its target.
// Where lanes may differ in those, the access is put in a loop that serves one distinct value in
// each round:
//
//     head:  read the first lane's values; br (this lane has the same), work, latch
//     work:  the access, with the values read
//     latch: br (this lane had the same), after, head
//
// The access must be inside the loop: on its way out it would run once, for all lanes together.
// If a descriptor comes from constant memory, the loop goes by its address, and loads it in `work`.
#include "structure/resources.h"

#include "ir/buffer.h"
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/dead_code.h"
#include "ir/image.h"

enum {
    MAX_RESOURCE_DWORDS = 8
};

typedef struct {
    Builder builder;
    const Loops *loops;
    const Uniformity *uniformity;
    uint64_t
        *varying[2]; // The accesses whose resource, and whose other scalar operand, may differ.
} Serialiser;

static const uint8_t scalar_operands[] = {BUFFER_OPERAND_RESOURCE, BUFFER_OPERAND_SCALAR_OFFSET};

static ValueId *scalar_operand(const Value *value, unsigned index) {
    if (op_is_image_access(value->op))
        return &value->operands[index ? IMAGE_OPERAND_SAMPLER : IMAGE_OPERAND_RESOURCE];
    return &value->operands[value->op == IR_CALL ? 0 : scalar_operands[index]];
}

// Returns whether the instruction needs a loop.
static bool note_varying_operands(Serialiser *pass, ValueId id) {
    const Function *function = pass->builder.function;
    const Value *value = ir_value(function, id);
    if (!op_is_buffer_access(value->op) && !op_is_image_access(value->op) && value->op != IR_CALL)
        return false;
    if (!is_divergent(pass->uniformity, id))
        return false;
    bool any = false;
    for (unsigned i = 0; i < (value->op == IR_CALL ? 1 : COUNT_OF(scalar_operands)); i++) {
        ValueId operand = *scalar_operand(value, i);
        BlockId home = ir_value(function, operand)->block;
        if (!is_divergent(pass->uniformity, operand) &&
            (home == NO_BLOCK ||
             !leaves_divergent_loop(pass->loops, pass->uniformity, home, value->block)))
            continue;
        bitset_add(pass->varying[i], id);
        any = true;
    }
    return any;
}

// Narrows `matches`, which may be NO_VALUE, to the lanes that share the value with the first.
static void keep_matching_lanes(Builder *builder, ValueId own, ValueId first, ValueId *matches) {
    ValueId same = build_compare(builder, ICMP_EQ, own, first);
    *matches = *matches ? build_binary(builder, IR_AND, *matches, same) : same;
}

static ValueId as_one_number(Builder *builder, const ValueId *pair) {
    return build_unary(builder, IR_BITCAST, TYPE_I64,
                       build(builder, IR_BUILD, TYPE_V2I32, pair, 2));
}

static ValueId first_lanes_value(Builder *builder, ValueId value, ValueId *matches) {
    Type type = ir_type(builder->function, value);
    if (type == TYPE_I32) {
        ValueId first = build_unary(builder, IR_READFIRSTLANE, TYPE_I32, value);
        keep_matching_lanes(builder, value, first, matches);
        return first;
    }
    if (type_is_scalar_pointer(type)) {
        value = build_unary(builder, IR_PTRTOINT, TYPE_I64, value);
        value = build_unary(builder, IR_BITCAST, vector_type(TYPE_I32, 2), value);
        value =
            build_unary(builder, IR_BITCAST, TYPE_I64, first_lanes_value(builder, value, matches));
        return build_unary(builder, IR_INTTOPTR, type, value);
    }
    ValueId own[MAX_RESOURCE_DWORDS];
    ValueId words[MAX_RESOURCE_DWORDS];
    for (unsigned i = 0; i < type_length(type); i++) {
        ValueId operands[] = {value, ir_constant(builder->function, TYPE_I32, i)};
        own[i] = build(builder, IR_EXTRACT, TYPE_I32, operands, 2);
        words[i] = build_unary(builder, IR_READFIRSTLANE, TYPE_I32, own[i]);
    }
    for (unsigned i = 0; i < type_length(type); i += 2) { // Every such type has whole pairs.
        ValueId pair = as_one_number(builder, &own[i]);
        keep_matching_lanes(builder, pair, as_one_number(builder, &words[i]), matches);
    }
    return build(builder, IR_BUILD, type, words, type_length(type));
}

static bool is_loaded_descriptor(const Function *function, const Value *value) {
    return value->op == IR_LOAD && type_is_vector(value->type) && !value_has_effects(value) &&
           ir_type(function, value->operands[0]) == pointer_type(SPACE_CONSTANT);
}

// What the access takes in place of `operand`. A load is left for the caller to place.
static ValueId first_lanes_operand(Builder *builder, ValueId operand, ValueId *matches) {
    Function *function = builder->function;
    const Value *original = ir_value(function, operand);
    if (!is_loaded_descriptor(function, original))
        return first_lanes_value(builder, operand, matches);
    ValueId load = ir_clone_value(function, original);
    ir_value(function, load)->operands[0] =
        first_lanes_value(builder, original->operands[0], matches);
    return load;
}

// Leaves the builder in the block after the loop.
static void build_loop(Serialiser *pass, ValueId id) {
    Builder *builder = &pass->builder;
    Function *function = builder->function;
    BlockId head = ir_new_block(function);
    BlockId work = ir_new_block(function);
    BlockId latch = ir_new_block(function);
    BlockId after = ir_new_block(function);
    ValueId copy = ir_clone_value(function, ir_value(function, id));
    Value *access = ir_value(function, copy);
    builder->position = access->position;
    cfg_move_successors(function, builder->block, after);
    build_branch(builder, head);

    builder->block = head;
    ValueId matches = NO_VALUE;
    for (unsigned i = 0; i < COUNT_OF(scalar_operands); i++) {
        if (!bitset_has(pass->varying[i], id))
            continue;
        ValueId *operand = scalar_operand(access, i);
        *operand = first_lanes_operand(builder, *operand, &matches);
    }
    build_conditional_branch(builder, matches, work, latch);

    builder->block = work;
    for (unsigned i = 0; i < COUNT_OF(scalar_operands); i++)
        if (bitset_has(pass->varying[i], id) &&
            ir_value(function, *scalar_operand(access, i))->op == IR_LOAD)
            builder_place(builder, *scalar_operand(access, i));
    builder_place(builder, copy);
    build_branch(builder, latch);

    builder->block = latch;
    if (access->type != TYPE_VOID) {
        ValueId result = ir_new_phi(function, latch, access->type);
        ir_value(function, result)->operands[0] = ir_undef(function, access->type);
        ir_value(function, result)->operands[1] = copy;
        ir_replace(function, id, result);
    }
    build_conditional_branch(builder, matches, after, head);
    builder->block = after;
}

bool loop_over_varying_resources(Function *function, const Loops *loops,
                                 const Uniformity *uniformity) {
    if (!may_access_buffers(function) && !ir_may_have(function, IR_IMAGE_READ) &&
        !ir_may_have(function, IR_IMAGE_UPDATE) && !ir_may_have(function, IR_CALL))
        return false;
    Serialiser pass = {{.function = function}, loops, uniformity, {NULL}};
    for (unsigned i = 0; i < COUNT_OF(pass.varying); i++)
        pass.varying[i] = bitset_new(function->scratch, function->value_count);
    bool any = false;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            any |= note_varying_operands(&pass, *id);
    if (!any)
        return false;

    for (BlockId block = function->blocks.count; block-- > 0;) {
        IndexList old = builder_rewrite_block(&pass.builder, block);
        VEC_FOR_EACH (id, &old) {
            if (bitset_has(pass.varying[0], *id) || bitset_has(pass.varying[1], *id))
                build_loop(&pass, *id);
            else
                builder_place(&pass.builder, *id);
        }
    }
    ir_resolve_all(function);
    cfg_sort(function);
    ir_remove_dead_code(function);
    return true;
}

#include "read/body.h"

#include "ir/cfg.h"

#include <inttypes.h>

static const TypeTable *types_of(const Body *body) {
    return &body->builder.function->module->types;
}

static const char *name_of(const Body *body, Type type) {
    return type_name(body->builder.function->scratch, types_of(body), type);
}

static bool attribute_is_true(const Global *global, const char *key) {
    const String *value = function_attribute(global, key);
    return value && string_is(*value, "true");
}

Body body_start(Function *function) {
    const Global *global = function->global;
    Body body = {.builder = {function, ir_new_block(function), global->position}};
    body.fast_math = (attribute_is_true(global, "no-nans-fp-math") ? FLAG_NNAN : 0) |
                     (attribute_is_true(global, "no-infs-fp-math") ? FLAG_NINF : 0) |
                     (attribute_is_true(global, "no-signed-zeros-fp-math") ? FLAG_NSZ : 0);
    // As a flag, so that it does not reach expansions that count on each rounding.
    if (function->module->settings->contraction == CONTRACT_ALWAYS)
        body.fast_math |= FLAG_CONTRACT;
    if (attribute_is_true(global, "amdgpu-unsafe-fp-atomics"))
        body.float_atomic_traits =
            ACCESS_NO_FINE_GRAINED | ACCESS_NO_REMOTE | ACCESS_IGNORES_DENORMAL_MODE;
    return body;
}

ValueId body_forward_value(Body *body, Type type) {
    return ir_new_value(body->builder.function, IR_NONE, type, 0);
}

ValueId body_phi(Body *body, Type type, uint32_t first) {
    Function *function = body->builder.function;
    IndexList *expressions = &ir_block(function, body->builder.block)->body;
    VEC_FOR_EACH (id, expressions)
        vec_push(function->scratch, &body->hoisted, *id);
    expressions->count = 0;

    uint32_t count = body->incoming.count - first;
    ValueId id = ir_new_value(function, IR_PHI, type, count);
    ir_value(function, id)->block = body->builder.block;
    ir_value(function, id)->position = body->builder.position;
    vec_push(function->scratch, &body->phis, (PendingPhi){id, first, count});
    return id;
}

// Constants that are not interned may be equal although they are different values.
static bool surely_differ(const Function *function, ValueId a, ValueId b) {
    const Value *first = ir_value(function, a);
    const Value *second = ir_value(function, b);
    return a != b && (first->op != second->op || first->op == IR_CONSTANT ||
                      first->op == IR_ARGUMENT || first->position != second->position);
}

// `places` has, for each predecessor, its place in the block's list.
static void complete_phi(Body *body, const PendingPhi *pending, const uint32_t *places) {
    Function *function = body->builder.function;
    Value *phi = ir_value(function, pending->phi);
    Block *block = ir_block(function, phi->block);
    const IndexList *predecessors = &block->predecessors;
    body->builder.position = phi->position;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < pending->count; i++) {
        const Incoming *incoming = &body->incoming.items[pending->first + i];
        uint32_t place = places[incoming->block];
        if (place >= predecessors->count || predecessors->items[place] != incoming->block)
            BODY_FAIL(body, "entry %u of this phi names a block that does not branch here", i + 1);
        if (place >= pending->count)
            break;
        ValueId value = ir_resolve(function, incoming->value);
        if (!phi->operands[place])
            filled++;
        else if (surely_differ(function, phi->operands[place], value))
            BODY_FAIL(body, "this phi has two different values for one block");
        phi->operands[place] = value;
    }
    if (filled != predecessors->count)
        BODY_FAIL(body, "this phi needs a value for each of its block's %u predecessors",
                  predecessors->count);
    phi->operand_count = filled;
    vec_push(function->arena, &block->phis, pending->phi);
}

static void complete_phis(Body *body) {
    Function *function = body->builder.function;
    uint32_t *places = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count);
    BlockId current = NO_BLOCK;
    VEC_FOR_EACH (pending, &body->phis) {
        BlockId block = ir_value(function, pending->phi)->block;
        const IndexList *predecessors = &ir_block(function, block)->predecessors;
        for (uint32_t i = 0; block != current && i < predecessors->count; i++)
            places[predecessors->items[i]] = i;
        current = block;
        complete_phi(body, pending, places);
    }
}

static void place_hoisted(Body *body) {
    IndexList old = builder_rewrite_block(&body->builder, ENTRY_BLOCK);
    VEC_FOR_EACH (id, &body->hoisted)
        builder_place(&body->builder, *id);
    VEC_FOR_EACH (id, &old)
        builder_place(&body->builder, *id);
}

// An alloca gives new memory each time it runs, so one that may be in a cycle is dynamic. In
// sorted blocks, a cycle through a block has an edge from at or after it to at or before it.
static void make_repeated_allocas_dynamic(Body *body) {
    Function *function = body->builder.function;
    BlockId earliest_target = NO_BLOCK;
    for (BlockId id = function->blocks.count; id-- > 0;) {
        const Block *block = ir_block(function, id);
        VEC_FOR_EACH (successor, &block->successors)
            earliest_target = MIN(earliest_target, *successor);
        for (uint32_t i = 0; earliest_target <= id && i < block->body.count; i++) {
            Value *value = ir_value(function, block->body.items[i]);
            if (value->op == IR_ALLOCA && value->operand_count == 0) {
                ValueId one = ir_constant(function, TYPE_I32, 1);
                value->operands = arena_copy(function->arena, &one, sizeof one);
                value->operand_count = 1;
            }
        }
    }
}

void body_finish(Body *body) {
    Function *function = body->builder.function;
    if (body->phis.count)
        complete_phis(body);
    if (body->hoisted.count)
        place_hoisted(body);
    if (body->has_forward_uses)
        ir_resolve_all(function);
    cfg_sort(function);
    if (body->has_late_allocas)
        make_repeated_allocas_dynamic(body);
}

void refuse_fault(const Function *function, IrFault fault) {
    if (fault.message)
        fail_at(ir_failure(function),
                fault.instruction ? ir_value(function, fault.instruction)->position
                                  : function->global->position,
                "%s", fault.message);
}

void body_leave_invoke(Body *body, BlockId normal, BlockId handler) {
    build_conditional_branch(&body->builder, ir_constant(body->builder.function, TYPE_I1, 1),
                             normal, handler);
}

void body_switch(Body *body, ValueId value, BlockId otherwise, const Incoming *cases,
                 uint32_t count) {
    Function *function = body->builder.function;
    BlockId block = body->builder.block;
    IntMap seen_values = {0};
    IntMap successor_numbers = {0}; // From 1.
    *int_map_slot(function->scratch, &successor_numbers, otherwise) = 1;
    cfg_add_edge(function, block, otherwise);
    uint32_t *targets = NEW_ARRAY(function->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if ((*int_map_slot(function->scratch, &seen_values, cases[i].value))++)
            BODY_FAIL(body, "case %u of this switch has the value of an earlier one", i + 1);
        uint32_t *number = int_map_slot(function->scratch, &successor_numbers, cases[i].block);
        if (!*number) {
            cfg_add_edge(function, block, cases[i].block);
            *number = ir_block(function, block)->successors.count;
        }
        targets[i] = *number - 1;
    }
    if (ir_block(function, block)->successors.count == 1) {
        build(&body->builder, IR_BR, TYPE_VOID, NULL, 0);
        return;
    }
    Value *branch =
        ir_value(function, build(&body->builder, IR_SWITCH, TYPE_VOID, NULL, count + 1));
    branch->case_targets = targets;
    branch->operands[0] = value;
    for (uint32_t i = 0; i < count; i++)
        branch->operands[i + 1] = cases[i].value;
}

ValueId body_block_address(Body *body, Type type, uint32_t number) {
    if (!type_is_scalar_pointer(type) || type_bits(type) > 64)
        BODY_FAIL(body, "the address of a block must be a pointer");
    ValueId bits = ir_constant(body->builder.function, integer_type(type_bits(type)), number);
    return body_cast(body, IR_INTTOPTR, bits, type);
}

void body_indirect_branch(Body *body, ValueId address, Incoming *targets, uint32_t count) {
    if (count == 0) {
        build(&body->builder, IR_UNREACHABLE, TYPE_VOID, NULL, 0);
        return;
    }
    IntMap seen = {0};
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!(*int_map_slot(body->builder.function->scratch, &seen, targets[i].block))++)
            targets[distinct++] = targets[i];
    ValueId number = body_cast(body, IR_PTRTOINT, address, TYPE_I32);
    body_switch(body, number, targets[0].block, targets + 1, distinct - 1);
}

ValueId body_cast(Body *body, Op op, ValueId operand, Type type) {
    Type from = ir_type(body->builder.function, operand);
    if (op == IR_BITCAST && from == type && !type_is_aggregate(type))
        return operand;
    if (op == IR_BITCAST && (type_is_pointer(from) || type_is_pointer(type)) &&
        type_element(from) != type_element(type))
        BODY_FAIL(body, "bitcast cannot turn %s into %s", name_of(body, from), name_of(body, type));
    return build_unary(&body->builder, op, type, operand);
}

ValueId body_aggregate(Body *body, Type type, const ValueId *members, uint32_t count) {
    Function *function = body->builder.function;
    if (count == 0)
        return ir_zero(function, type);
    for (uint32_t i = 0; i < count; i++)
        if (ir_value(function, members[i])->block != NO_BLOCK)
            return build(&body->builder, IR_BUILD, type, members, count);
    ValueId id = ir_new_value(function, IR_AGGREGATE_CONSTANT, type, count);
    memcpy(ir_value(function, id)->operands, members, count * sizeof *members);
    return id;
}

static Type checked_member(const Body *body, Type type, uint64_t index) {
    if (!type_is_aggregate(type) || index >= type_member_count(types_of(body), type))
        BODY_FAIL(body, "%s has no member %" PRIu64, name_of(body, type), index);
    return type_member(types_of(body), type, index);
}

ValueId body_extract(Body *body, ValueId whole, const uint32_t *path, uint32_t depth) {
    Function *function = body->builder.function;
    for (uint32_t i = 0; i < depth; i++) {
        Type member = checked_member(body, ir_type(function, whole), path[i]);
        ValueId operands[] = {whole, ir_constant(function, TYPE_I32, path[i])};
        whole = build(&body->builder, IR_EXTRACT, member, operands, 2);
    }
    return whole;
}

ValueId body_insert(Body *body, ValueId whole, ValueId member, const uint32_t *path,
                    uint32_t depth) {
    Function *function = body->builder.function;
    ValueId *levels = NEW_UNINITIALISED(function->scratch, ValueId, depth);
    for (uint32_t i = 0; i < depth; i++)
        levels[i] = i ? body_extract(body, levels[i - 1], &path[i - 1], 1) : whole;
    for (uint32_t i = depth; i-- > 0;) {
        Type type = ir_type(function, levels[i]);
        checked_member(body, type, path[i]);
        ValueId operands[] = {levels[i], member, ir_constant(function, TYPE_I32, path[i])};
        member = build(&body->builder, IR_INSERT, type, operands, 3);
    }
    return member;
}

ValueId body_shuffle(Body *body, ValueId left, ValueId right, ValueId mask_id) {
    Function *function = body->builder.function;
    Type type = ir_type(function, left);
    const Value *mask = ir_value(function, mask_id);
    if (!type_is_vector(type) || !type_is_vector(mask->type) ||
        type_element(mask->type) != TYPE_I32)
        BODY_FAIL(body, "shufflevector needs two vectors and a mask that is a vector of i32");
    unsigned length = type_length(mask->type);
    int32_t *indices = NEW_ARRAY(function->arena, int32_t, length);
    for (unsigned i = 0; i < length && mask->op != IR_ZERO; i++) {
        const Value *index =
            mask->op == IR_AGGREGATE_CONSTANT ? ir_operand(function, mask, i) : mask;
        if (index->op != IR_UNDEF &&
            (index->op != IR_CONSTANT || index->bits >= 2 * (uint64_t)type_length(type)))
            BODY_FAIL(body, "the mask of this shufflevector needs constants below %u",
                      2 * type_length(type));
        indices[i] = index->op == IR_UNDEF ? -1 : (int32_t)index->bits;
    }
    ValueId id = build(&body->builder, IR_SHUFFLE, vector_type(type_element(type), length),
                       (ValueId[]){left, right}, 2);
    ir_value(function, id)->shuffle_mask = indices;
    return id;
}

ValueId body_alloca(Body *body, Type type, ValueId count, uint32_t alignment, unsigned space) {
    Function *function = body->builder.function;
    if (space != SPACE_FLAT && space != SPACE_PRIVATE)
        BODY_FAIL(body, "an alloca must be in address space 5 or 0, not %u", space);
    uint64_t size = type_allocated_size(types_of(body), type);
    if (count && value_is_constant(ir_value(function, count))) {
        if (__builtin_mul_overflow(size, ir_value(function, count)->bits, &size))
            size = UINT64_MAX;
        count = NO_VALUE;
    }
    if (size > INT32_MAX)
        BODY_FAIL(body, "this alloca needs %" PRIu64 " bytes, and the limit is %d", size,
                  INT32_MAX);
    body->has_late_allocas |= body->builder.block != ENTRY_BLOCK;
    ValueId id = build(&body->builder, IR_ALLOCA, pointer_type(SPACE_PRIVATE), &count, count != 0);
    ir_value(function, id)->slot.size = (uint32_t)size;
    ir_value(function, id)->slot.alignment =
        alignment ? alignment : type_alignment(types_of(body), type);
    if (space == SPACE_PRIVATE)
        return id;
    id = build_unary(&body->builder, IR_ADDRSPACECAST, pointer_type(SPACE_FLAT), id);
    ir_value(function, id)->flags = FLAG_NON_NEGATIVE;
    return id;
}

static ValueId add_to_pointer(Body *body, ValueId pointer, ValueId index, uint64_t scale,
                              uint16_t flags) {
    Function *function = body->builder.function;
    Type type = ir_type(function, pointer);
    if (!type_is_vector(type))
        type = vector_type(type, type_length(ir_type(function, index)));
    ValueId id = build(&body->builder, IR_PTRADD, type, (ValueId[]){pointer, index}, 2);
    ir_value(function, id)->scale = (int64_t)scale;
    ir_value(function, id)->flags = flags;
    return id;
}

static ValueId add_bytes(Body *body, ValueId pointer, uint64_t bytes, uint16_t flags) {
    if (bytes == 0)
        return pointer;
    Function *function = body->builder.function;
    Type type = type_element_bits(ir_type(function, pointer)) == 64 ? TYPE_I64 : TYPE_I32;
    return add_to_pointer(body, pointer, ir_constant(function, type, bytes), 1, flags);
}

static uint64_t field_number(const Body *body, const Value *index) {
    if (index->op == IR_AGGREGATE_CONSTANT)
        index = ir_operand(body->builder.function, index, 0);
    if (index->op != IR_CONSTANT && index->op != IR_ZERO)
        BODY_FAIL(body, "an index into a structure must be a constant");
    return index->bits;
}

// Neighbouring constant steps become one. The order is kept, since `inbounds` depends on it.
ValueId body_element_address(Body *body, Type element, ValueId pointer, const ValueId *indices,
                             uint32_t count, uint16_t flags) {
    Function *function = body->builder.function;
    const TypeTable *types = types_of(body);
    if (!type_is_pointer(ir_type(function, pointer)))
        BODY_FAIL(body, "getelementptr needs a pointer, not %s",
                  name_of(body, ir_type(function, pointer)));
    flags &= FLAG_INBOUNDS | FLAG_NUW;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Value *index = ir_value(function, indices[i]);
        if (!type_is_integer(index->type))
            BODY_FAIL(body, "an index must be an integer, not %s", name_of(body, index->type));
        if (i > 0 && type_kind(element) == KIND_STRUCT) {
            uint64_t field = field_number(body, index);
            Type member = checked_member(body, element, field);
            bytes += type_member_offset(types, element, field);
            element = member;
            if (type_is_vector(index->type))
                pointer = add_to_pointer(body, pointer, ir_zero(function, index->type), 1, flags);
            continue;
        }
        if (i > 0 && type_kind(element) != KIND_ARRAY && !type_is_vector(element))
            BODY_FAIL(body, "too many indices: %s has no elements", name_of(body, element));
        if (i > 0)
            element = type_member(types, element, 0);
        uint64_t scale = type_allocated_size(types, element);
        if (value_is_constant(index)) {
            bytes += (uint64_t)value_signed(index) * scale;
        } else {
            pointer = add_bytes(body, pointer, bytes, flags);
            pointer = add_to_pointer(body, pointer, indices[i], scale, flags);
            bytes = 0;
        }
    }
    return add_bytes(body, pointer, bytes, flags);
}

ValueId body_atomic_update(Body *body, AtomicOp operation, ValueId address, ValueId operand,
                           Access access) {
    Function *function = body->builder.function;
    Type type = ir_type(function, operand);
    if (operation != ATOMIC_XCHG && type_is_float(type))
        access.traits |= body->float_atomic_traits;
    ValueId id = build(&body->builder, IR_ATOMIC_RMW, type, (ValueId[]){address, operand}, 2);
    ir_value(function, id)->predicate = (uint8_t)operation;
    ir_value(function, id)->access = access;
    return id;
}

ValueId body_cmpxchg_result(Body *body, ValueId cmpxchg, Type pair) {
    ValueId expected = ir_value(body->builder.function, cmpxchg)->operands[1];
    ValueId members[] = {cmpxchg, build_compare(&body->builder, ICMP_EQ, cmpxchg, expected)};
    return build(&body->builder, IR_BUILD, pair, members, 2);
}

ValueId body_call(Body *body, const Signature *call, const ValueId *operands) {
    Function *function = body->builder.function;
    Signature *kept = arena_copy(function->arena, call, sizeof *call);
    if (call->parameter_count)
        kept->parameters = arena_copy(function->arena, call->parameters,
                                      call->parameter_count * sizeof(Parameter));
    ValueId id =
        build(&body->builder, IR_CALL, call->result.type, operands, call->parameter_count + 1);
    ir_value(function, id)->call = kept;
    return id;
}

uint16_t valid_flags(const Body *body, const Value *value, uint16_t flags) {
    uint16_t fast_math = (flags & FLAGS_FAST_MATH) | body->fast_math;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_TRUNC: return flags & (FLAG_NSW | FLAG_NUW);
    case IR_UDIV:
    case IR_SDIV:
    case IR_LSHR:
    case IR_ASHR: return flags & FLAG_EXACT;
    case IR_OR: return flags & FLAG_DISJOINT;
    case IR_ZEXT:
    case IR_UITOFP: return flags & FLAG_NON_NEGATIVE;
    case IR_FCMP: return fast_math;
    case IR_SITOFP:
    case IR_BITCAST:
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_SHUFFLE:
    case IR_FREEZE:
    case IR_LOAD:
    case IR_ATOMIC_RMW: return 0;
    default: return type_is_float(value->type) ? fast_math : 0;
    }
}

uint8_t stronger_ordering(uint8_t on_success, uint8_t on_failure) {
    if (on_success == ORDERING_RELEASE && on_failure == ORDERING_ACQUIRE)
        return ORDERING_ACQ_REL;
    return MAX(on_success, on_failure);
}

bool access_set_scope(Access *access, String name) {
    static const struct {
        char name[13];
        uint8_t scope;
    } scopes[] = {
        {"", SCOPE_SYSTEM},
        {"agent", SCOPE_AGENT},
        {"cluster", SCOPE_AGENT},
        {"workgroup", SCOPE_WORKGROUP},
        {"wavefront", SCOPE_WAVEFRONT},
        {"singlethread", SCOPE_THREAD},
    };
    for (unsigned i = 0; i < COUNT_OF(scopes); i++) {
        if (!string_starts_with(name, scopes[i].name))
            continue;
        uint32_t length = (uint32_t)strlen(scopes[i].name);
        String rest = {name.bytes + length, name.length - length};
        if (rest.length == 0 || string_is(rest, length ? "-one-as" : "one-as")) {
            access->scope = scopes[i].scope;
            access->traits |= rest.length ? ACCESS_ONE_ADDRESS_SPACE : 0;
            return true;
        }
    }
    return false;
}

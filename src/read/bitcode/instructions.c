// Instructions. An operand is written as the distance back to its value. One that lies ahead is
// followed by its type, unless the type can be told from the rest of the record.
#include "read/bitcode/decoder.h"

// An operand that has not been made a value yet.
typedef struct {
    uint32_t number;
    Type type;
} Reference;

// What a record became, and the flags that it has.
typedef struct {
    ValueId id;
    uint16_t flags;
} Built;

static Function *function_of(const Decoder *decoder) {
    return decoder->body.builder.function;
}

static inline uint32_t take_value_number(Decoder *decoder) {
    return value_count(decoder) - (uint32_t)take(decoder);
}

static inline Reference take_reference(Decoder *decoder) {
    uint32_t number = take_value_number(decoder);
    return (Reference){number, number < value_count(decoder) ? find_slot(decoder, number)->type
                                                             : take_sized_type(decoder)};
}

static inline ValueId value_of(Decoder *decoder, Reference reference) {
    if (reference.number >= value_count(decoder)) {
        decoder->body.has_forward_uses = true;
        return forward_value(decoder, reference.number, reference.type);
    }
    const Slot *slot = find_slot(decoder, reference.number);
    if (slot->kind != SLOT_LOCAL)
        return constant_value(decoder, reference.number, reference.type);
    if (slot->type != reference.type)
        fail_value_type(decoder, reference.number, slot->type, reference.type);
    need_size(decoder, slot->type);
    return slot->index;
}

static ValueId take_operand(Decoder *decoder) {
    return value_of(decoder, take_reference(decoder));
}

static ValueId take_operand_of_type(Decoder *decoder, Type type) {
    return value_of(decoder, (Reference){take_value_number(decoder), type});
}

static ValueId take_operand_like(Decoder *decoder, ValueId other) {
    return take_operand_of_type(decoder, ir_type(function_of(decoder), other));
}

static BlockId take_block(Decoder *decoder) {
    return (BlockId)take_below(decoder, function_of(decoder)->blocks.count, "a block");
}

static BlockId take_target(Decoder *decoder) {
    BlockId target = take_block(decoder);
    if (target == ENTRY_BLOCK)
        DECODER_FAIL(decoder, "nothing may branch to the entry block");
    return target;
}

static Built with_flags(Decoder *decoder, Op op, ValueId id) {
    return (Built){id, operands_left(decoder) ? operator_flags(op, take(decoder)) : 0};
}

static Built decode_binary(Decoder *decoder) {
    ValueId left = take_operand(decoder);
    ValueId right = take_operand_like(decoder, left);
    Op op = binary_operator(decoder, take(decoder), ir_type(function_of(decoder), left));
    return with_flags(decoder, op, build_binary(&decoder->body.builder, op, left, right));
}

static Built decode_unary(Decoder *decoder, Op op) {
    ValueId operand = take_operand(decoder);
    if (op == IR_FNEG)
        take_below(decoder, 1, "a unary operator");
    return with_flags(
        decoder, op,
        build_unary(&decoder->body.builder, op, ir_type(function_of(decoder), operand), operand));
}

static Built decode_cast(Decoder *decoder) {
    ValueId operand = take_operand(decoder);
    Type type = take_sized_type(decoder);
    Op op = cast_operator(decoder, take(decoder));
    return with_flags(decoder, op, body_cast(&decoder->body, op, operand, type));
}

static Built decode_compare(Decoder *decoder) {
    ValueId left = take_operand(decoder);
    ValueId right = take_operand_like(decoder, left);
    return with_flags(decoder, IR_FCMP, build_comparison(decoder, take(decoder), left, right));
}

static Built decode_select(Decoder *decoder) {
    Reference if_true = take_reference(decoder);
    Reference if_false = {take_value_number(decoder), if_true.type};
    ValueId operands[3] = {take_operand(decoder)};
    operands[1] = value_of(decoder, if_true);
    operands[2] = value_of(decoder, if_false);
    return with_flags(decoder, IR_SELECT,
                      build(&decoder->body.builder, IR_SELECT, if_true.type, operands, 3));
}

static ValueId decode_address(Decoder *decoder) {
    uint16_t flags = operator_flags(IR_PTRADD, take(decoder));
    Type element = take_sized_type(decoder);
    ValueId pointer = take_operand(decoder);
    while (operands_left(decoder))
        vec_push(decoder->scratch, &decoder->stack, take_operand(decoder));
    return body_element_address(&decoder->body, element, pointer, decoder->stack.items,
                                decoder->stack.count, flags);
}

static ValueId decode_element_operation(Decoder *decoder, Op op) {
    ValueId operands[3] = {take_operand(decoder)};
    Type type = need_vector(decoder, ir_type(function_of(decoder), operands[0]));
    if (op == IR_EXTRACT) {
        operands[1] = take_operand(decoder);
        return build(&decoder->body.builder, op, type_element(type), operands, 2);
    }
    operands[1] = take_operand_of_type(decoder, op == IR_INSERT ? type_element(type) : type);
    operands[2] = take_operand(decoder);
    if (op == IR_INSERT)
        return build(&decoder->body.builder, op, type, operands, 3);
    spend(decoder, type_length(ir_type(function_of(decoder), operands[2])));
    return body_shuffle(&decoder->body, operands[0], operands[1], operands[2]);
}

static ValueId decode_member_operation(Decoder *decoder, Op op) {
    ValueId whole = take_operand(decoder);
    ValueId member = op == IR_INSERT ? take_operand(decoder) : NO_VALUE;
    IndexList *path = &decoder->stack;
    do
        vec_push(decoder->scratch, path, (uint32_t)take_below(decoder, INT32_MAX, "an index"));
    while (operands_left(decoder));
    return member ? body_insert(&decoder->body, whole, member, path->items, path->count)
                  : body_extract(&decoder->body, whole, path->items, path->count);
}

static Built decode_phi(Decoder *decoder) {
    Body *body = &decoder->body;
    if (ir_block(function_of(decoder), body->builder.block)->body.count)
        DECODER_FAIL(decoder, "a phi must come before the other instructions of its block");
    Type type = take_sized_type(decoder);
    uint32_t first = body->incoming.count;
    while (operands_left(decoder) >= 2) {
        uint32_t number = value_count(decoder) - (uint32_t)signed_operand(take(decoder));
        ValueId value = number < value_count(decoder) ? value_of(decoder, (Reference){number, type})
                                                      : forward_value(decoder, number, type);
        vec_push(decoder->scratch, &body->incoming, (Incoming){value, take_block(decoder)});
    }
    return with_flags(decoder, IR_PHI, body_phi(body, type, first));
}

// The size is written as its value's number, not as a distance.
static ValueId decode_alloca(Decoder *decoder) {
    enum {
        LOW_ALIGNMENT_BITS = 5,
        HIGH_ALIGNMENT_SHIFT = 8,
        HIGH_ALIGNMENT_BITS = 3,
    };
    Type type = take_sized_type(decoder);
    Reference size = {.type = take_sized_type(decoder)};
    size.number = (uint32_t)take(decoder);
    const Slot *slot = size.number < value_count(decoder) ? find_slot(decoder, size.number) : NULL;
    bool is_single = slot && slot->kind == SLOT_SCALAR && slot->type == TYPE_I32 && slot->bits == 1;
    ValueId count = is_single ? NO_VALUE : value_of(decoder, size);
    uint64_t bits = take(decoder);
    uint64_t high = (bits >> HIGH_ALIGNMENT_SHIFT) & low_bits(HIGH_ALIGNMENT_BITS);
    uint32_t alignment = decode_alignment(decoder, high << LOW_ALIGNMENT_BITS |
                                                       (bits & low_bits(LOW_ALIGNMENT_BITS)));
    unsigned space = operands_left(decoder)
                         ? (unsigned)take_below(decoder, MAX_ADDRESS_SPACE + 1, "an address space")
                         : decoder->bitcode->alloca_space;
    return body_alloca(&decoder->body, type, count, alignment, space);
}

static void take_alignment(Decoder *decoder, Access *access, Type type) {
    uint32_t alignment = decode_alignment(decoder, take(decoder));
    access->log2_align = (uint8_t)trailing_zeros(
        alignment ? alignment : type_alignment(&decoder->module->types, type));
}

static void take_volatile(Decoder *decoder, Access *access) {
    access->traits |= take(decoder) ? ACCESS_VOLATILE : 0;
}

static uint8_t take_ordering(Decoder *decoder) {
    uint64_t ordering = take(decoder);
    if (ordering == ORDERING_NONE || ordering > ORDERING_SEQ_CST)
        DECODER_FAIL(decoder, "an atomic operation cannot have ordering %" PRIu64, ordering);
    return (uint8_t)ordering;
}

static void take_ordering_and_scope(Decoder *decoder, Access *access) {
    const Bitcode *bitcode = decoder->bitcode;
    access->ordering = take_ordering(decoder);
    uint64_t scope = take_below(decoder, bitcode->scope_names.count, "a scope");
    String name = bitcode->scope_names.items[scope];
    if (!access_set_scope(access, name))
        DECODER_FAIL(decoder, "AMDGPU has no scope \"%.*s\"", STRING_ARGS(name));
}

static ValueId build_access(Decoder *decoder, Op op, Type type, const ValueId *operands,
                            uint32_t count, Access access) {
    ValueId id = build(&decoder->body.builder, op, type, operands, count);
    ir_value(function_of(decoder), id)->access = access;
    return id;
}

static ValueId decode_load_or_store(Decoder *decoder, Op op, bool atomic) {
    Reference address = take_reference(decoder);
    ValueId operands[2] = {NO_VALUE, op == IR_STORE ? take_operand(decoder) : NO_VALUE};
    Type type =
        op == IR_STORE ? ir_type(function_of(decoder), operands[1]) : take_sized_type(decoder);
    operands[0] = value_of(decoder, address);
    Access access = {0};
    take_alignment(decoder, &access, type);
    take_volatile(decoder, &access);
    if (atomic)
        take_ordering_and_scope(decoder, &access);
    return op == IR_STORE ? build_access(decoder, op, TYPE_VOID, operands, 2, access)
                          : build_access(decoder, op, type, operands, 1, access);
}

static ValueId decode_atomic_update(Decoder *decoder) {
    static const uint8_t operations[] = {
        ATOMIC_XCHG,      ATOMIC_ADD,       ATOMIC_SUB,       ATOMIC_AND,      ATOMIC_NAND,
        ATOMIC_OR,        ATOMIC_XOR,       ATOMIC_MAX,       ATOMIC_MIN,      ATOMIC_UMAX,
        ATOMIC_UMIN,      ATOMIC_FADD,      ATOMIC_FSUB,      ATOMIC_FMAX,     ATOMIC_FMIN,
        ATOMIC_UINC_WRAP, ATOMIC_UDEC_WRAP, ATOMIC_USUB_COND, ATOMIC_USUB_SAT, ATOMIC_FMAXIMUM,
        ATOMIC_FMINIMUM};
    ValueId address = take_operand(decoder);
    ValueId operand = take_operand(decoder);
    AtomicOp operation =
        operations[take_below(decoder, COUNT_OF(operations), "an atomic operation")];
    Access access = {0};
    take_volatile(decoder, &access);
    take_ordering_and_scope(decoder, &access);
    take_alignment(decoder, &access, ir_type(function_of(decoder), operand));
    return body_atomic_update(&decoder->body, operation, address, operand, access);
}

// Gives the old value alone.
static ValueId decode_cmpxchg(Decoder *decoder) {
    ValueId operands[3] = {take_operand(decoder)};
    operands[1] = take_operand(decoder);
    Type type = ir_type(function_of(decoder), operands[1]);
    operands[2] = take_operand_of_type(decoder, type);
    Access access = {0};
    take_volatile(decoder, &access);
    take_ordering_and_scope(decoder, &access);
    access.ordering = stronger_ordering(access.ordering, take_ordering(decoder));
    skip_operands(decoder, 1); // Whether it is weak.
    take_alignment(decoder, &access, type);
    return build_access(decoder, IR_CMPXCHG, type, operands, 3, access);
}

static ValueId decode_fence(Decoder *decoder) {
    Access access = {0};
    take_ordering_and_scope(decoder, &access);
    return build_access(decoder, IR_FENCE, TYPE_VOID, NULL, 0, access);
}

// Pushes the values to the stack, and points the signature at the decoder's own parameters.
static void take_arguments(Decoder *decoder, FunctionType type, uint64_t attributes,
                           Signature *call, bool takes_metadata) {
    uint32_t count = 0;
    for (; count < type.parameter_count || (type.variadic && operands_left(decoder)); count++) {
        Type declared =
            count < type.parameter_count ? find_type(decoder, type.parameters[count]) : TYPE_VOID;
        String word = {0};
        ValueId argument;
        if (declared == TYPE_OPAQUE && takes_metadata) {
            word = metadata_word(decoder, take_value_number(decoder));
            argument = ir_undef(function_of(decoder), declared);
        } else {
            argument = count < type.parameter_count ? take_operand_of_type(decoder, declared)
                                                    : take_operand(decoder);
        }
        vec_push(decoder->scratch, &decoder->stack, argument);
        decoder->parameters.count = count;
        vec_push(decoder->scratch, &decoder->parameters,
                 (Parameter){.type = ir_type(function_of(decoder), argument), .name = word});
    }
    call->parameters = decoder->parameters.items;
    call->parameter_count = count;
    call->fixed_count = type.parameter_count;
    apply_attributes(decoder, attributes, call, NULL);
}

static const DeclaredIntrinsic *look_up_intrinsic(Decoder *decoder, uint32_t index) {
    DeclaredIntrinsic *intrinsic = &decoder->bitcode->intrinsics.items[index];
    if (intrinsic->meaning.kind == INTRINSIC_UNKNOWN)
        intrinsic->meaning = find_intrinsic(intrinsic->name);
    if (intrinsic->meaning.kind == INTRINSIC_UNKNOWN)
        refuse_intrinsic_name(decoder->body.builder.function, intrinsic->name,
                              decoder->body.builder.position);
    return intrinsic;
}

// The arguments are on the stack. This leaves the call's record.
static ValueId build_inline_asm(Decoder *decoder, const Record *record, Type result) {
    Function *function = function_of(decoder);
    spend(decoder, record->count / sizeof(Value));
    return_to_record(decoder, record);
    skip_operands(decoder, 1); // Its type.
    InlineAsm assembly = {.has_side_effects = take(decoder) & 1};
    assembly.text = take_string(decoder, function->arena, take(decoder));
    assembly.constraints = take_string(decoder, function->arena, take(decoder));
    return body_inline_asm(&decoder->body, assembly, result, decoder->stack.items,
                           decoder->stack.count);
}

// From the function's type on, a call and an invoke are alike.
static Built take_call(Decoder *decoder, uint64_t attributes, uint64_t convention, uint16_t flags) {
    enum {
        CONVENTION_BITS = 10
    };
    FunctionType type = take_function_type(decoder);
    Signature call = {.convention = numbered_convention(decoder->scratch->failure,
                                                        convention & low_bits(CONVENTION_BITS),
                                                        decoder->stream.record.position),
                      .variadic = type.variadic,
                      .result.type = type.result};
    Reference callee = take_reference(decoder);
    Slot slot =
        callee.number < value_count(decoder) ? *find_slot(decoder, callee.number) : (Slot){0};
    if (slot.kind == SLOT_INTRINSIC) {
        const DeclaredIntrinsic *intrinsic = look_up_intrinsic(decoder, slot.index);
        if (intrinsic->meaning.kind != INTRINSIC_HINT)
            take_arguments(decoder, type, attributes, &call, true);
        return (Built){body_intrinsic(&decoder->body, intrinsic->meaning, intrinsic->name, &call,
                                      decoder->stack.items),
                       flags};
    }
    bool is_assembly = slot.kind == SLOT_RECORD && slot.record->code == CONSTANTS_ASSEMBLY;
    if (!is_assembly)
        vec_push(decoder->scratch, &decoder->stack, value_of(decoder, callee));
    take_arguments(decoder, type, attributes, &call, false);
    return (Built){is_assembly ? build_inline_asm(decoder, slot.record, type.result)
                               : body_call(&decoder->body, &call, decoder->stack.items),
                   flags};
}

static Built decode_call(Decoder *decoder) {
    enum {
        CONVENTION_SHIFT = 1,
        HAS_FLAGS = 1 << 17,
    };
    uint64_t attributes = take(decoder);
    uint64_t marks = take(decoder);
    uint16_t flags = marks & HAS_FLAGS ? fast_math_flags(take(decoder)) : 0;
    return take_call(decoder, attributes, marks >> CONVENTION_SHIFT, flags);
}

static Built decode_invoke(Decoder *decoder) {
    uint64_t attributes = take(decoder);
    uint64_t convention = take(decoder);
    BlockId normal = take_target(decoder);
    BlockId handler = take_target(decoder);
    Built call = take_call(decoder, attributes, convention, 0);
    body_leave_invoke(&decoder->body, normal, handler);
    decoder->body.builder.block++;
    return call;
}

static void decode_branch(Decoder *decoder) {
    BlockId if_true = take_target(decoder);
    if (!operands_left(decoder)) {
        build_branch(&decoder->body.builder, if_true);
        return;
    }
    BlockId if_false = take_target(decoder);
    build_conditional_branch(&decoder->body.builder, take_operand_of_type(decoder, TYPE_I1),
                             if_true, if_false);
}

static void decode_indirect_branch(Decoder *decoder) {
    ValueId address = take_operand_of_type(decoder, take_sized_type(decoder));
    VEC(Incoming) targets = {0};
    while (operands_left(decoder)) {
        BlockId target = take_target(decoder);
        vec_push(decoder->scratch, &targets,
                 (Incoming){ir_constant(function_of(decoder), TYPE_I32, target), target});
    }
    body_indirect_branch(&decoder->body, address, targets.items, targets.count);
}

// The values of the cases are written as their numbers, not as distances.
static void decode_switch(Decoder *decoder) {
    Type type = take_sized_type(decoder);
    ValueId value = take_operand_of_type(decoder, type);
    BlockId otherwise = take_target(decoder);
    VEC(Incoming) cases = {0};
    while (operands_left(decoder)) {
        ValueId constant = constant_value(decoder, take(decoder), type);
        vec_push(decoder->scratch, &cases, (Incoming){constant, take_target(decoder)});
    }
    body_switch(&decoder->body, value, otherwise, cases.items, cases.count);
}

static void decode_return(Decoder *decoder) {
    ValueId value = operands_left(decoder) ? take_operand(decoder) : NO_VALUE;
    Type found = ir_type(function_of(decoder), value);
    Type needed = function_of(decoder)->global->signature.result.type;
    if (found != needed)
        DECODER_FAIL(decoder, "this returns %s, but the function's type says %s",
                     decoder_type_name(decoder, found), decoder_type_name(decoder, needed));
    build(&decoder->body.builder, IR_RET, TYPE_VOID, &value, value != NO_VALUE);
}

static ValueId decode_terminator(Decoder *decoder, uint32_t code) {
    Builder *builder = &decoder->body.builder;
    switch (code) {
    case BODY_BRANCH: decode_branch(decoder); break;
    case BODY_SWITCH: decode_switch(decoder); break;
    case BODY_RETURN: decode_return(decoder); break;
    case BODY_RESUME:
    case BODY_UNREACHABLE: build(builder, IR_UNREACHABLE, TYPE_VOID, NULL, 0); break;
    case BODY_VA_ARG: DECODER_FAIL(decoder, "'va_arg' is not supported");
    case BODY_INDIRECT_BRANCH: decode_indirect_branch(decoder); break;
    default: DECODER_FAIL(decoder, "this instruction (code %u) is unknown or not supported", code);
    }
    const Block *ended = ir_block(builder->function, builder->block++);
    return vec_last(&ended->body);
}

static ValueId decode_without_flags(Decoder *decoder, uint32_t code) {
    switch (code) {
    case BODY_ADDRESS: return decode_address(decoder);
    case BODY_LOAD:
    case BODY_ATOMIC_LOAD: return decode_load_or_store(decoder, IR_LOAD, code == BODY_ATOMIC_LOAD);
    case BODY_STORE:
    case BODY_ATOMIC_STORE:
        return decode_load_or_store(decoder, IR_STORE, code == BODY_ATOMIC_STORE);
    case BODY_EXTRACT_ELEMENT: return decode_element_operation(decoder, IR_EXTRACT);
    case BODY_INSERT_ELEMENT: return decode_element_operation(decoder, IR_INSERT);
    case BODY_SHUFFLE: return decode_element_operation(decoder, IR_SHUFFLE);
    case BODY_EXTRACT_MEMBER: return decode_member_operation(decoder, IR_EXTRACT);
    case BODY_INSERT_MEMBER: return decode_member_operation(decoder, IR_INSERT);
    case BODY_ALLOCA: return decode_alloca(decoder);
    case BODY_ATOMIC_UPDATE: return decode_atomic_update(decoder);
    case BODY_CMPXCHG: return decode_cmpxchg(decoder);
    case BODY_FENCE: return decode_fence(decoder);
    case BODY_LANDING_PAD: return ir_undef(function_of(decoder), take_sized_type(decoder));
    default: return decode_terminator(decoder, code);
    }
}

static Built decode_operation(Decoder *decoder, uint32_t code) {
    switch (code) {
    case BODY_BINARY: return decode_binary(decoder);
    case BODY_CAST: return decode_cast(decoder);
    case BODY_COMPARE: return decode_compare(decoder);
    case BODY_SELECT: return decode_select(decoder);
    case BODY_NEGATE: return decode_unary(decoder, IR_FNEG);
    case BODY_FREEZE: return decode_unary(decoder, IR_FREEZE);
    case BODY_PHI: return decode_phi(decoder);
    case BODY_CALL: return decode_call(decoder);
    case BODY_INVOKE: return decode_invoke(decoder);
    default: return (Built){decode_without_flags(decoder, code), 0};
    }
}

void decode_instruction(Decoder *decoder) {
    Function *function = function_of(decoder);
    uint32_t code = decoder->stream.record.code;
    ValueId first_new = function->value_count;
    decoder->stack.count = 0;
    Built built = decode_operation(decoder, code);

    // An instruction that changes nothing gives an older value, which must stay as it is.
    Value *value = ir_value(function, built.id);
    bool is_new = built.id >= first_new && value->block != NO_BLOCK;
    if (is_new && (built.flags | decoder->body.fast_math))
        value->flags |= valid_flags(&decoder->body, value, built.flags);
    vec_push(decoder->scratch, &decoder->instructions, is_new ? built.id : NO_VALUE);

    if (code == BODY_CMPXCHG) {
        Type members[] = {value->type, TYPE_I1};
        Type pair = limited_struct_type(decoder->module, &decoder->bitcode->aggregate_depths,
                                        members, 2, false, value->position);
        define_next_value(decoder, body_cmpxchg_result(&decoder->body, built.id, pair));
    } else if (value->type != TYPE_VOID) {
        define_next_value(decoder, built.id);
    }
}

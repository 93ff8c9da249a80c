// Builds the call of an intrinsic, and has what the files that derive them share.
#include "read/intrinsics.h"

#include "ir/buffer.h"
#include "read/derived.h"

void refuse_signature_of(const IntrinsicCall *call) {
    BODY_FAIL(call->body, "this call does not have the signature of '%.*s'",
              STRING_ARGS(call->name));
}

void refuse_unknown_intrinsic(const IntrinsicCall *call) {
    refuse_intrinsic_name(call->function, call->name, call->builder->position);
}

void require_arguments(const IntrinsicCall *call, uint32_t count) {
    bool fits = call->count == count;
    for (uint32_t i = 0; i < call->count; i++)
        fits &=
            !type_is_aggregate(call->parameters[i].type) && call->parameters[i].type != TYPE_OPAQUE;
    if (!fits)
        refuse_signature_of(call);
}

ValueId splat_of(const IntrinsicCall *call, ValueId scalar, unsigned length) {
    Type type = ir_type(call->function, scalar);
    if (type_is_vector(type))
        refuse_signature_of(call);
    ValueId vector = build(call->builder, IR_BUILD, vector_type(type, length), NULL, length);
    for (unsigned i = 0; i < length; i++)
        ir_value(call->function, vector)->operands[i] = scalar;
    return vector;
}

ValueId splat_integer(const IntrinsicCall *call, Type type, uint64_t bits) {
    if (!type_is_integer(type))
        refuse_signature_of(call);
    Type element = type_element(type);
    ValueId scalar = type_bits(element) <= 64
                         ? ir_constant(call->function, element, bits)
                         : build_unary(call->builder, IR_SEXT, element,
                                       ir_constant(call->function, TYPE_I64, bits));
    return type_is_vector(type) ? splat_of(call, scalar, type_length(type)) : scalar;
}

ValueId build_with_integer(const IntrinsicCall *call, Op op, ValueId left, uint64_t right) {
    return build_binary(call->builder, op, left,
                        splat_integer(call, ir_type(call->function, left), right));
}

static uint8_t log2_alignment(const Parameter *pointer) {
    return (uint8_t)trailing_zeros(MAX(pointer->alignment, 1));
}

static ValueId build_operation(Body *body, Intrinsic intrinsic, String name, const Signature *call,
                               const ValueId *arguments) {
    Function *function = body->builder.function;
    Op op = intrinsic.code;
    ValueId id = build(&body->builder, op, call->result.type, arguments, call->parameter_count);
    Value *value = ir_value(function, id);
    if (op_is(op, PROPERTY_FAMILY)) {
        uint32_t start = MIN(INTRINSIC_PREFIX_LENGTH + intrinsic.spelling_length + 1U, name.length);
        String rest = {name.bytes + start, name.length - start};
        value->intrinsic_name = arena_copy(function->arena, &rest, sizeof rest);
    } else if (op >= IR_MEMCPY && op <= IR_MEMSET_PATTERN && call->parameter_count == 4) {
        value->access.log2_align = log2_alignment(&call->parameters[0]);
        value->source_log2_align = log2_alignment(&call->parameters[1]);
        if (value_is(ir_operand(function, value, 3), 1))
            value->access.traits = ACCESS_VOLATILE;
    } else if (op == IR_LOAD_TO_LDS && string_starts_with(name, "llvm.amdgcn.global")) {
        value->predicate = SPELLED_AS_GLOBAL_LOAD;
    }
    return id;
}

// As LLVM upgrades these: at agent scope, and with the promise that the instruction will work.
static ValueId build_atomic(Body *body, AtomicOp operation, const Signature *call,
                            const ValueId *arguments) {
    enum {
        ORDERING_ARGUMENT = 2,
        VOLATILE_ARGUMENT = 4
    };
    static const uint8_t orderings[] = {ORDERING_SEQ_CST, ORDERING_SEQ_CST, ORDERING_MONOTONIC,
                                        ORDERING_SEQ_CST, ORDERING_ACQUIRE, ORDERING_RELEASE,
                                        ORDERING_ACQ_REL};
    const Function *function = body->builder.function;
    Access access = {
        .traits = ACCESS_NO_FINE_GRAINED | ACCESS_IGNORES_DENORMAL_MODE | ACCESS_NOT_PRIVATE,
        .log2_align = (uint8_t)trailing_zeros(
            type_alignment(&function->module->types, call->parameters[1].type)),
        .ordering = ORDERING_SEQ_CST,
        .scope = SCOPE_AGENT,
    };
    if (call->parameter_count > VOLATILE_ARGUMENT) {
        const Value *ordering = ir_value(function, arguments[ORDERING_ARGUMENT]);
        if (value_is_constant(ordering) && ordering->bits < COUNT_OF(orderings))
            access.ordering = orderings[ordering->bits];
        if (!value_is(ir_value(function, arguments[VOLATILE_ARGUMENT]), 0))
            access.traits |= ACCESS_VOLATILE;
    }
    // Before LLVM had bfloat in these, a pair of them was a <2 x i16>.
    Type written = call->result.type;
    Type type =
        operation == ATOMIC_FADD && written == TYPE_V2I16 ? vector_type(TYPE_BF16, 2) : written;
    ValueId operand = body_cast(body, IR_BITCAST, arguments[1], type);
    return body_cast(body, IR_BITCAST,
                     body_atomic_update(body, operation, arguments[0], operand, access), written);
}

static ValueId load_word(const IntrinsicCall *call, ValueId address) {
    ValueId word = build_unary(call->builder, IR_LOAD, TYPE_I32, address);
    ir_value(call->function, word)->access.log2_align = 2;
    return word;
}

// An address, plus the 32-bit distance that is stored at some offset from it.
static ValueId load_relative(const IntrinsicCall *call) {
    require_arguments(call, 2);
    ValueId base = call->arguments[0];
    ValueId place = body_element_address(call->body, TYPE_I8, base, call->arguments + 1, 1, 0);
    ValueId distance = load_word(call, place);
    return body_element_address(call->body, TYPE_I8, base, &distance, 1, 0);
}

// `word` is the one for the x axis.
static ValueId load_from_grid_header(const IntrinsicCall *call, unsigned word) {
    unsigned axis = (unsigned)(call->name.bytes[call->name.length - 1] - 'x');
    if (axis >= 3)
        refuse_unknown_intrinsic(call);
    if (call->function->module->settings->os == OS_AMDHSA ||
        !global_is_kernel(call->function->global))
        BODY_FAIL(call->body, "'%.*s' works only in a kernel, and only for no system",
                  STRING_ARGS(call->name));
    ValueId segment =
        build(call->builder, IR_KERNARG_SEGMENT_PTR, pointer_type(SPACE_CONSTANT), NULL, 0);
    ValueId index = ir_constant(call->function, TYPE_I32, word + axis);
    return load_word(call, body_element_address(call->body, TYPE_I32, segment, &index, 1, 0));
}

static ValueId derive(const IntrinsicCall *call, Intrinsic intrinsic) {
    switch (intrinsic.kind) {
    case INTRINSIC_GRID_HEADER: return load_from_grid_header(call, intrinsic.code);
    case INTRINSIC_LOAD_RELATIVE: return load_relative(call);
    case INTRINSIC_BUFFER: return derive_buffer_access(call);
    case INTRINSIC_IMAGE: return derive_image_access(call);
    case INTRINSIC_FIXED_POINT: return derive_fixed_point(call);
    case INTRINSIC_FLOAT_ENVIRONMENT: return derive_float_environment(call);
    case INTRINSIC_PREDICATED: return derive_predicated(call);
    default: return derive_rearrangement(call);
    }
}

ValueId body_intrinsic(Body *body, Intrinsic intrinsic, String name, const Signature *call,
                       const ValueId *arguments) {
    Function *function = body->builder.function;
    Type result = call->result.type;
    uint32_t count = call->parameter_count;
    IntrinsicCall whole = {body,   &body->builder, function,         name,
                           result, count,          call->parameters, arguments};
    switch (intrinsic.kind) {
    case INTRINSIC_OPERATION: return build_operation(body, intrinsic, name, call, arguments);
    case INTRINSIC_HINT: return result == TYPE_VOID ? NO_VALUE : ir_undef(function, result);
    case INTRINSIC_FIRST_ARGUMENT:
        if (count && call->parameters[0].type == result)
            return arguments[0];
        break;
    case INTRINSIC_CONSTANT: return splat_integer(&whole, result, intrinsic.code);
    case INTRINSIC_IS_CONSTANT:
        if (count == 1 && result == TYPE_I1)
            return ir_constant(function, result,
                               value_is_constant(ir_value(function, arguments[0])));
        break;
    case INTRINSIC_OBJECT_SIZE: // "Unknown" is 0 for a least size, and -1 for a greatest.
        if (count > 1)
            return splat_integer(&whole, result,
                                 value_is(ir_value(function, arguments[1]), 0) ? UINT64_MAX : 0);
        break;
    case INTRINSIC_FROM_HALF_BITS:
        if (count == 1)
            return body_cast(body, IR_FPEXT, body_cast(body, IR_BITCAST, arguments[0], TYPE_F16),
                             result);
        break;
    case INTRINSIC_TO_HALF_BITS:
        if (count == 1)
            return body_cast(body, IR_BITCAST, body_cast(body, IR_FPTRUNC, arguments[0], TYPE_F16),
                             result);
        break;
    case INTRINSIC_READ_REGISTER:
        if (count == 1)
            return body_register_access(body, call->parameters[0].name, result, NO_VALUE);
        break;
    case INTRINSIC_WRITE_REGISTER:
        if (count == 2 && result == TYPE_VOID)
            return body_register_access(body, call->parameters[0].name, call->parameters[1].type,
                                        arguments[1]);
        break;
    case INTRINSIC_ATOMIC:
        if (count > 1 && call->parameters[1].type == result)
            return build_atomic(body, intrinsic.code, call, arguments);
        break;
    default: {
        ValueId id = derive(&whole, intrinsic);
        if (ir_type(function, id) == result)
            return id;
    }
    }
    refuse_signature_of(&whole);
}

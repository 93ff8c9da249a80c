// Operations on the elements that a mask chooses: llvm.masked.* and llvm.vp.*. Their accesses all
// become gathers and scatters. Their arithmetic is done on every element, since none of it traps.
#include "ir/print.h"
#include "read/derived.h"

typedef enum {
    PLACES_GIVEN, // As a vector of pointers.
    PLACES_IN_A_ROW,
    PLACES_PACKED, // Only the chosen elements have one.
    PLACES_STRIDED,
} Places;

typedef struct {
    bool stores;
    Places places;
    ValueId data; // For a load: what the other elements get.
    ValueId pointer;
    ValueId stride;
    ValueId mask;
    uint64_t alignment; // 0 if it is that of an element.
} MaskedAccess;

static ValueId packed_indices(const IntrinsicCall *call, ValueId mask, Type type) {
    ValueId *indices = NEW_UNINITIALISED(call->function->scratch, ValueId, type_length(type));
    indices[0] = ir_zero(call->function, TYPE_I32);
    for (unsigned i = 1; i < type_length(type); i++) {
        ValueId step = build_unary(call->builder, IR_ZEXT, TYPE_I32, element_of(call, mask, i - 1));
        indices[i] = build_binary(call->builder, IR_ADD, indices[i - 1], step);
    }
    return build(call->builder, IR_BUILD, type, indices, type_length(type));
}

static ValueId places_of(const IntrinsicCall *call, const MaskedAccess *access, Type vector) {
    Type element = type_element(vector);
    Type type = vector_type(TYPE_I32, type_length(vector));
    ValueId indices;
    if (access->places == PLACES_STRIDED) {
        ValueId strides = splat_of(call, access->stride, type_length(vector));
        ValueId steps = step_vector(call, ir_type(call->function, strides));
        indices = build_binary(call->builder, IR_MUL, steps, strides);
        element = TYPE_I8;
    } else if (type_bits(element) < 8 || !is_power_of_two(type_bits(element))) {
        BODY_FAIL(call->body, "'%.*s' is not supported for elements of %u bits",
                  STRING_ARGS(call->name), type_bits(element));
    } else {
        indices = access->places == PLACES_PACKED ? packed_indices(call, access->mask, type)
                                                  : step_vector(call, type);
    }
    return body_element_address(call->body, element, access->pointer, &indices, 1, 0);
}

static ValueId build_access(const IntrinsicCall *call, MaskedAccess access) {
    const TypeTable *types = &call->function->module->types;
    Type vector = ir_type(call->function, access.data);
    unsigned length = length_of(call, vector);
    ValueId pointers =
        access.places == PLACES_GIVEN ? access.pointer : places_of(call, &access, vector);
    Type pointers_type = ir_type(call->function, pointers);
    if (!type_is_pointer(pointers_type) || type_length(pointers_type) != length ||
        ir_type(call->function, access.mask) != vector_type(TYPE_I1, length))
        refuse_signature_of(call);
    uint64_t natural = type_alignment(types, type_element(vector));
    ValueId id = build(call->builder, access.stores ? IR_SCATTER : IR_GATHER, call->result,
                       (ValueId[]){pointers, access.mask, access.data}, 3);
    ir_value(call->function, id)->access.log2_align =
        (uint8_t)trailing_zeros(access.alignment | natural);
    return id;
}

static MaskedAccess take_access_name(const IntrinsicCall *call, String *name) {
    static const struct {
        char word[14];
        bool stores;
        uint8_t places;
    } names[] = {
        {"load", false, PLACES_IN_A_ROW},        {"store", true, PLACES_IN_A_ROW},
        {"gather", false, PLACES_GIVEN},         {"scatter", true, PLACES_GIVEN},
        {"expandload", false, PLACES_PACKED},    {"compressstore", true, PLACES_PACKED},
        {"strided.load", false, PLACES_STRIDED}, {"strided.store", true, PLACES_STRIDED},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!take_word(name, names[i].word))
            continue;
        bool stores = names[i].stores;
        require_arguments(call, MAX(call->count, 3));
        return (MaskedAccess){.stores = stores,
                              .places = names[i].places,
                              .data = call->arguments[stores ? 0 : call->count - 1],
                              .pointer = call->arguments[stores],
                              .alignment = call->parameters[stores].alignment};
    }
    return (MaskedAccess){0};
}

// Before LLVM 22 the alignment was an argument after the pointer.
static ValueId derive_masked(const IntrinsicCall *call, String name) {
    MaskedAccess access = take_access_name(call, &name);
    if (!access.pointer || access.places == PLACES_STRIDED)
        refuse_unknown_intrinsic(call);
    if (call->count == 3) {
        access.alignment = MAX(access.alignment, access.places != PLACES_GIVEN);
    } else {
        const Value *alignment = ir_value(call->function, call->arguments[access.stores + 1]);
        if (call->count != 4 || !value_is_constant(alignment))
            refuse_signature_of(call);
        access.alignment = alignment->bits;
    }
    access.mask = call->arguments[call->count - 2 + access.stores];
    return build_access(call, access);
}

// The mask without the elements from the explicit length on, which is the last argument.
static ValueId shortened_mask(const IntrinsicCall *call, ValueId mask) {
    unsigned length = length_of(call, ir_type(call->function, mask));
    ValueId limits = splat_of(call, call->arguments[call->count - 1], length);
    ValueId steps = step_vector(call, vector_type(TYPE_I32, length));
    return build_binary(call->builder, IR_AND, mask,
                        build_compare(call->builder, ICMP_ULT, steps, limits));
}

static ValueId reduce_chosen(const IntrinsicCall *call, String name) {
    require_arguments(call, 4);
    bool is_extremum = string_starts_with(name, "fmin") || string_starts_with(name, "fmax");
    Op op = find_operation((String){name.bytes + is_extremum, name.length - is_extremum});
    if (take_word(&name, "fmin"))
        op = IR_MINNUM;
    else if (take_word(&name, "fmax"))
        op = IR_MAXNUM;
    if (!op_is(op, PROPERTY_COMMUTATIVE))
        refuse_unknown_intrinsic(call);
    ValueId mask = shortened_mask(call, call->arguments[2]);
    ValueId total = call->arguments[0];
    for (unsigned i = 0; i < length_of(call, call->parameters[1].type); i++) {
        ValueId next =
            build_binary(call->builder, op, total, element_of(call, call->arguments[1], i));
        total = build_select(call->builder, element_of(call, mask, i), next, total);
    }
    return total;
}

static ValueId compare_all(const IntrinsicCall *call, Op op) {
    if (call->count != 5)
        refuse_signature_of(call);
    return build_named_compare(call, op, call->arguments, call->parameters[2].name);
}

ValueId build_named_compare(const IntrinsicCall *call, Op op, const ValueId *operands,
                            String name) {
    uint32_t predicate = find_predicate(op, name);
    if (predicate == NOT_FOUND)
        refuse_signature_of(call);
    ValueId id = build(call->builder, op, call->result, operands, 2);
    ir_value(call->function, id)->predicate = (uint8_t)predicate;
    return id;
}

ValueId derive_predicated(const IntrinsicCall *call) {
    String name = call->name;
    take_word(&name, "llvm");
    if (take_word(&name, "masked"))
        return derive_masked(call, name);
    take_word(&name, "experimental");
    take_word(&name, "vp");
    if (take_word(&name, "reduce"))
        return reduce_chosen(call, name);
    if (take_word(&name, "merge") || take_word(&name, "select")) {
        require_arguments(call, 4);
        return build_select(call->builder, shortened_mask(call, call->arguments[0]),
                            call->arguments[1], call->arguments[2]);
    }
    MaskedAccess access = take_access_name(call, &name);
    if (access.pointer) {
        require_arguments(call, 3U + access.stores + (access.places == PLACES_STRIDED));
        length_of(call, access.stores ? call->parameters[0].type : call->result);
        access.data = access.stores ? access.data : ir_undef(call->function, call->result);
        access.stride = call->arguments[access.stores + 1];
        access.mask = shortened_mask(call, call->arguments[call->count - 2]);
        return build_access(call, access);
    }
    Op op = take_word(&name, "roundtozero") ? IR_FTRUNC : find_operation(name);
    if (op == IR_ICMP || op == IR_FCMP)
        return compare_all(call, op);
    if (!op_is(op, PROPERTY_ELEMENTWISE) || op == IR_PTRADD)
        refuse_unknown_intrinsic(call);
    require_arguments(call, MAX(call->count, 3));
    if (op == IR_ABS && call->count == 4) // Here alone, the flag need not be a constant.
        return build_binary(call->builder, op, call->arguments[0],
                            ir_zero(call->function, TYPE_I1));
    return build(call->builder, op, call->result, call->arguments, call->count - 2);
}

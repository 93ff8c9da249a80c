// Constants, as values of the function being read or as the bytes of a variable.
#include "read/bitcode/decoder.h"
#include "read/initialiser.h"

static bool is_small_number(Type type) {
    return (type_is_integer(type) || type_is_float(type)) && type_element_bits(type) <= 64;
}

// The members of these are written out as numbers.
static bool is_data(uint32_t code) {
    return code == CONSTANTS_DATA || code == CONSTANTS_STRING || code == CONSTANTS_C_STRING;
}

// Whether what the record says of itself suits the type. Its parts are checked where it is used.
static bool record_suits(const TypeTable *types, const Record *record, Type type) {
    if (record->code == CONSTANTS_FLOAT && type_kind(type) == KIND_QUAD)
        return true;
    if (record->code == CONSTANTS_INTEGER || record->code == CONSTANTS_FLOAT)
        return is_small_number(type) && type_is_float(type) == (record->code == CONSTANTS_FLOAT);
    if (record->code == CONSTANTS_WIDE_INTEGER)
        return type_is_integer(type) && type_element_bits(type) > 64;
    if (record->code != CONSTANTS_AGGREGATE && !is_data(record->code))
        return true;
    if ((!type_is_aggregate(type) && !type_is_vector(type)) ||
        type_member_count(types, type) != record->count + (record->code == CONSTANTS_C_STRING))
        return false;
    if (record->code == CONSTANTS_AGGREGATE)
        return true;
    if (type_kind(type) == KIND_STRUCT)
        return false;
    Type element = type_member(types, type, 0);
    return is_small_number(element) && !type_is_vector(element) && type_bits(element) % 8 == 0;
}

static Slot decode_constant(Decoder *decoder, Type type) {
    const Record *record = &decoder->stream.record;
    if (!record_suits(&decoder->module->types, record, type))
        DECODER_FAIL(decoder, "this constant is not one of type %s",
                     decoder_type_name(decoder, type));
    if (record->code == CONSTANTS_INTEGER)
        return (Slot){SLOT_SCALAR, type, .bits = signed_operand(take(decoder))};
    if (record->code == CONSTANTS_FLOAT && is_small_number(type))
        return (Slot){SLOT_SCALAR, type, .bits = take(decoder)};
    if (record->code == CONSTANTS_NULL && is_small_number(type) && !type_is_vector(type))
        return (Slot){SLOT_SCALAR, type, .bits = 0};
    Record kept = keep_record(decoder);
    return (Slot){SLOT_RECORD, type, .record = arena_copy(decoder->scratch, &kept, sizeof kept)};
}

void decode_constants(Decoder *decoder, StreamBlock *block, Numbered *numbered) {
    for (Type type = TYPE_I32; next_record(decoder, block);) {
        if (decoder->stream.record.code == CONSTANTS_SET_TYPE)
            type = find_type(decoder, take(decoder));
        else
            vec_push(decoder->scratch, &numbered->values, decode_constant(decoder, type));
    }
}

void fail_value_type(const Decoder *decoder, uint64_t number, Type found, Type needed) {
    DECODER_FAIL(decoder, "value %" PRIu64 " has type %s, but this operand needs %s", number,
                 decoder_type_name(decoder, found), decoder_type_name(decoder, needed));
}

static ValueId pop_aggregate(Decoder *decoder, Type type, uint32_t count) {
    decoder->stack.count -= count;
    return body_aggregate(&decoder->body, type,
                          count ? decoder->stack.items + decoder->stack.count : NULL, count);
}

static ValueId splat_if_vector(Decoder *decoder, Type type, ValueId element) {
    if (!type_is_vector(type))
        return element;
    spend(decoder, type_length(type));
    for (unsigned i = 0; i < type_length(type); i++)
        vec_push(decoder->scratch, &decoder->stack, element);
    return pop_aggregate(decoder, type, type_length(type));
}

// High words that are zero are left out.
static ValueId take_wide_number(Decoder *decoder, Type type) {
    Function *function = decoder->body.builder.function;
    unsigned width = type_element_bits(type);
    uint32_t count = (width + 63) / 64;
    spend(decoder, count);
    uint64_t *words = NEW_UNINITIALISED(function->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] =
            type_is_integer(type) ? signed_operand(take_optional(decoder)) : take_optional(decoder);
    words[count - 1] &= low_bits(width - 64 * (count - 1));
    ValueId id = ir_new_value(function, IR_WIDE_CONSTANT, type_element(type), 0);
    ir_value(function, id)->words = words;
    return splat_if_vector(decoder, type, id);
}

static ValueId take_constant(Decoder *decoder, Type type) {
    return constant_value(decoder, take(decoder), type);
}

static ValueId take_typed_constant(Decoder *decoder) {
    return take_constant(decoder, take_sized_type(decoder));
}

// For an operand whose type is not written.
static ValueId take_any_constant(Decoder *decoder) {
    uint64_t number = take(decoder);
    return constant_value(decoder, number, find_slot(decoder, number)->type);
}

static ValueId take_members(Decoder *decoder, Type type) {
    const TypeTable *types = &decoder->module->types;
    uint32_t count = (uint32_t)type_member_count(types, type);
    bool are_numbers = is_data(decoder->stream.record.code);
    spend(decoder, count);
    for (uint32_t i = 0; i < count; i++) {
        Type member = type_member(types, type, i);
        vec_push(decoder->scratch, &decoder->stack,
                 are_numbers
                     ? ir_constant(decoder->body.builder.function, member, take_optional(decoder))
                     : take_constant(decoder, member));
    }
    return pop_aggregate(decoder, type, count);
}

static uint16_t take_address_flags(Decoder *decoder) {
    switch (decoder->stream.record.code) {
    case CONSTANTS_OLD_ADDRESS: return 0;
    case CONSTANTS_OLD_INBOUNDS_ADDRESS: return FLAG_INBOUNDS;
    case CONSTANTS_OLD_RANGED_ADDRESS: return operator_flags(IR_PTRADD, take(decoder) & 1);
    default: return operator_flags(IR_PTRADD, take(decoder));
    }
}

static ValueId take_address(Decoder *decoder) {
    Type element = take_sized_type(decoder);
    uint16_t flags = take_address_flags(decoder);
    if (decoder->stream.record.code == CONSTANTS_RANGED_ADDRESS)
        skip_range(decoder, take(decoder));
    spend(decoder, operands_left(decoder));
    uint32_t first = decoder->stack.count;
    do
        vec_push(decoder->scratch, &decoder->stack, take_typed_constant(decoder));
    while (operands_left(decoder));
    uint32_t count = decoder->stack.count - first;
    decoder->stack.count = first;
    const ValueId *operands = decoder->stack.items + first;
    return body_element_address(&decoder->body, element, operands[0], operands + 1, count - 1,
                                flags);
}

static ValueId take_vector_expression(Decoder *decoder, Type type) {
    Body *body = &decoder->body;
    uint32_t code = decoder->stream.record.code;
    bool names_type = code == CONSTANTS_EXTRACT || code == CONSTANTS_RESIZING_SHUFFLE;
    Type vector = need_vector(decoder, names_type ? take_sized_type(decoder) : type);
    ValueId operands[3] = {take_constant(decoder, vector)};
    if (code == CONSTANTS_EXTRACT) {
        operands[1] = take_typed_constant(decoder);
        return build(&body->builder, IR_EXTRACT, type_element(vector), operands, 2);
    }
    if (code == CONSTANTS_INSERT) {
        operands[1] = take_constant(decoder, type_element(vector));
        operands[2] = take_typed_constant(decoder);
        return build(&body->builder, IR_INSERT, vector, operands, 3);
    }
    operands[1] = take_constant(decoder, vector);
    return body_shuffle(body, operands[0], operands[1], take_any_constant(decoder));
}

static ValueId take_expression(Decoder *decoder, Type type) {
    Builder *builder = &decoder->body.builder;
    switch (decoder->stream.record.code) {
    case CONSTANTS_BINARY: {
        Op op = binary_operator(decoder, take(decoder), type);
        ValueId left = take_constant(decoder, type);
        return build_binary(builder, op, left, take_constant(decoder, type));
    }
    case CONSTANTS_CAST: {
        Op op = cast_operator(decoder, take(decoder));
        return body_cast(&decoder->body, op, take_typed_constant(decoder), type);
    }
    case CONSTANTS_NEGATE:
        take_below(decoder, 1, "a unary operator");
        return build_unary(builder, IR_FNEG, type, take_constant(decoder, type));
    case CONSTANTS_SELECT: {
        ValueId condition = take_any_constant(decoder);
        ValueId if_true = take_constant(decoder, type);
        return build_select(builder, condition, if_true, take_constant(decoder, type));
    }
    case CONSTANTS_COMPARE: {
        ValueId left = take_typed_constant(decoder);
        ValueId right = take_constant(decoder, ir_type(builder->function, left));
        return build_comparison(decoder, take(decoder), left, right);
    }
    case CONSTANTS_OLD_ADDRESS:
    case CONSTANTS_OLD_INBOUNDS_ADDRESS:
    case CONSTANTS_OLD_RANGED_ADDRESS:
    case CONSTANTS_RANGED_ADDRESS:
    case CONSTANTS_ADDRESS: return take_address(decoder);
    case CONSTANTS_EXTRACT:
    case CONSTANTS_INSERT:
    case CONSTANTS_SHUFFLE:
    case CONSTANTS_RESIZING_SHUFFLE: return take_vector_expression(decoder, type);
    case CONSTANTS_LOCAL_EQUIVALENT:
    case CONSTANTS_NO_CFI: take(decoder); return take_constant(decoder, type);
    case CONSTANTS_BLOCK_ADDRESS:
        take(decoder); // The function's type, and the function.
        take(decoder);
        return body_block_address(&decoder->body, type,
                                  (uint32_t)take_below(decoder, UINT32_MAX, "a block"));
    case CONSTANTS_ASSEMBLY: DECODER_FAIL(decoder, "inline assembly can only be called");
    default:
        DECODER_FAIL(decoder, "this kind of constant (code %u) is not supported",
                     decoder->stream.record.code);
    }
}

static ValueId take_constant_record(Decoder *decoder, Type type) {
    Function *function = decoder->body.builder.function;
    uint32_t code = decoder->stream.record.code;
    if (code == CONSTANTS_UNDEF || code == CONSTANTS_POISON)
        return ir_undef(function, type);
    bool is_wide_number = type == TYPE_F128 || type_is_scalar_integer(type);
    if (code == CONSTANTS_WIDE_INTEGER || code == CONSTANTS_FLOAT ||
        (code == CONSTANTS_NULL && is_wide_number))
        return take_wide_number(decoder, type);
    if (code == CONSTANTS_NULL)
        return ir_zero(function, type);
    if (code == CONSTANTS_AGGREGATE || is_data(code))
        return take_members(decoder, type);
    return take_expression(decoder, type);
}

// A constant that contains itself runs into the limit on nesting.
static ValueId build_record(Decoder *decoder, const Slot *slot) {
    Record user = decoder->stream.record;
    uint32_t next_operand = decoder->next_operand;
    spend(decoder, 1);
    return_to_record(decoder, slot->record);
    descend(decoder);
    ValueId id = take_constant_record(decoder, need_size(decoder, slot->type));
    decoder->depth--;
    decoder->stream.record = user;
    decoder->next_operand = next_operand;
    return id;
}

static ValueId build_slot(Decoder *decoder, const Slot *slot) {
    Function *function = decoder->body.builder.function;
    switch (slot->kind) {
    case SLOT_SCALAR:
        return splat_if_vector(decoder, slot->type,
                               ir_constant(function, type_element(slot->type), slot->bits));
    case SLOT_RECORD: return build_record(decoder, slot);
    case SLOT_GLOBAL: return ir_global(function, final_global(decoder->module, slot->index));
    case SLOT_WAITING:
        return ir_global(
            function, final_global(decoder->module, decode_waiting_global(decoder, slot->index)));
    case SLOT_INTRINSIC:
        DECODER_FAIL(decoder, "the intrinsic '%.*s' can only be called",
                     STRING_ARGS(decoder->bitcode->intrinsics.items[slot->index].name));
    default: DECODER_FAIL(decoder, "a constant is needed here");
    }
}

ValueId constant_value(Decoder *decoder, uint64_t number, Type type) {
    ValueId id = build_slot(decoder, find_slot(decoder, number));
    Type found = ir_type(decoder->body.builder.function, id);
    if (found != type)
        fail_value_type(decoder, number, found, type);
    return id;
}

static void store_data(const TypeTable *types, const Slot *slot, uint8_t *bytes) {
    unsigned size = type_bits(type_member(types, slot->type, 0)) / 8;
    uint64_t stride = type_member_offset(types, slot->type, 1);
    for (uint32_t i = 0; i < slot->record->count; i++)
        store_little_endian(bytes + i * stride, slot->record->operands[i], size);
}

// Tables of numbers go straight to their bytes; the rest becomes a value first. The recursion is as
// deep as the type.
static void store_contents(Decoder *decoder, uint64_t number, Type type, Global *variable,
                           uint8_t *contents, uint64_t offset) {
    const TypeTable *types = &decoder->module->types;
    const Slot *slot = find_slot(decoder, number);
    if (slot->type != type)
        fail_value_type(decoder, number, slot->type, type);
    uint32_t code = slot->kind == SLOT_RECORD ? slot->record->code : 0;
    if (is_data(code)) {
        store_data(types, slot, contents + offset);
    } else if (code == CONSTANTS_AGGREGATE && type_is_aggregate(type)) {
        spend(decoder, slot->record->count);
        for (uint32_t i = 0; i < slot->record->count; i++)
            store_contents(decoder, slot->record->operands[i], type_member(types, type, i),
                           variable, contents, offset + type_member_offset(types, type, i));
    } else {
        store_constant(decoder->body.builder.function, constant_value(decoder, number, type),
                       variable, contents, offset, variable->position);
    }
}

void decode_initialiser(Decoder *decoder, Global *variable, uint64_t number) {
    uint64_t size = checked_variable_size(decoder->module, variable);
    const Slot *slot = find_slot(decoder, number);
    if (slot->type != variable->value_type)
        fail_value_type(decoder, number, slot->type, variable->value_type);
    uint32_t code = slot->kind == SLOT_RECORD ? slot->record->code : 0;
    variable->undefined_contents = code == CONSTANTS_UNDEF || code == CONSTANTS_POISON;
    if (variable->undefined_contents || code == CONSTANTS_NULL)
        return;
    uint8_t *contents = new_contents(decoder->module, variable, size, &decoder->initialised_bytes);
    store_contents(decoder, number, variable->value_type, variable, contents, 0);
    set_contents(variable, contents, size);
}

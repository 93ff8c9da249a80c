// The type table. With typed pointers a type may come before its members, and a type that is not
// supported matters only where it is used, so each is resolved at its first use.
#include "read/bitcode/decoder.h"

const char *decoder_type_name(const Decoder *decoder, Type type) {
    return type_name(decoder->scratch, &decoder->module->types, type);
}

void decode_types(Decoder *decoder, StreamBlock *block) {
    while (next_record(decoder, block))
        if (decoder->stream.record.code != TYPES_COUNT && decoder->stream.record.code != TYPES_NAME)
            vec_push(decoder->scratch, &decoder->bitcode->types,
                     (TypeEntry){.record = keep_record(decoder)});
}

static Type take_pointer_type(Decoder *decoder) {
    return pointer_type((unsigned)take_below(decoder, MAX_ADDRESS_SPACE + 1, "an address space"));
}

static Type take_struct_type(Decoder *decoder) {
    bool packed = take(decoder);
    uint32_t count = operands_left(decoder);
    Type *members = NEW_UNINITIALISED(decoder->scratch, Type, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = find_type(decoder, take(decoder));
    return limited_struct_type(decoder->module, &decoder->bitcode->aggregate_depths, members, count,
                               packed, decoder->stream.record.position);
}

static Type take_array_type(Decoder *decoder) {
    uint64_t count = take_below(decoder, INT64_MAX, "an array's length");
    return limited_array_type(decoder->module, &decoder->bitcode->aggregate_depths,
                              find_type(decoder, take(decoder)), count,
                              decoder->stream.record.position);
}

static Type take_vector_type(Decoder *decoder) {
    uint64_t length = take_below(decoder, MAX_VECTOR_LENGTH + 1, "a vector's length");
    Type element = find_type(decoder, take(decoder));
    if (take_optional(decoder))
        DECODER_FAIL(decoder, "scalable vectors are not supported");
    return checked_vector_type(decoder->scratch->failure, element, length,
                               decoder->stream.record.position);
}

static Type take_type_definition(Decoder *decoder) {
    switch (decoder->stream.record.code) {
    case TYPES_VOID: return TYPE_VOID;
    case TYPES_HALF: return TYPE_F16;
    case TYPES_BFLOAT: return TYPE_BF16;
    case TYPES_FLOAT: return TYPE_F32;
    case TYPES_DOUBLE: return TYPE_F64;
    case TYPES_FP128: return TYPE_F128;
    case TYPES_LABEL:
    case TYPES_OPAQUE:
    case TYPES_METADATA:
    case TYPES_FUNCTION:
    case TYPES_TOKEN: return TYPE_OPAQUE;
    case TYPES_INTEGER: {
        uint64_t width = take(decoder);
        if (width == 0 || width > MAX_TYPE_WIDTH)
            DECODER_FAIL(decoder, "the type 'i%" PRIu64 "' is not supported", width);
        return integer_type((unsigned)width);
    }
    case TYPES_TYPED_POINTER: skip_operands(decoder, 1); return take_pointer_type(decoder);
    case TYPES_POINTER: return take_pointer_type(decoder);
    case TYPES_ARRAY: return take_array_type(decoder);
    case TYPES_VECTOR: return take_vector_type(decoder);
    case TYPES_STRUCT:
    case TYPES_NAMED_STRUCT: return take_struct_type(decoder);
    default:
        DECODER_FAIL(decoder,
                     "this type (code %u) is not supported; nor are x86's types or target types",
                     decoder->stream.record.code);
    }
}

static TypeEntry *type_entry(const Decoder *decoder, uint64_t number) {
    if (number >= decoder->bitcode->types.count)
        DECODER_FAIL(decoder, "type %" PRIu64 " is not defined", number);
    return &decoder->bitcode->types.items[number];
}

// A type that contains itself runs into the limit on nesting.
Type resolve_type(Decoder *decoder, uint64_t number) {
    TypeEntry *entry = type_entry(decoder, number);
    Record user = decoder->stream.record;
    uint32_t next_operand = decoder->next_operand;
    return_to_record(decoder, &entry->record);
    descend(decoder);
    entry->type = take_type_definition(decoder);
    entry->resolved = true;
    decoder->depth--;
    decoder->stream.record = user;
    decoder->next_operand = next_operand;
    return entry->type;
}

Type need_size(const Decoder *decoder, Type type) {
    if (!type_has_size(type))
        DECODER_FAIL(decoder, "a type with a size is needed here");
    return type;
}

Type take_sized_type(Decoder *decoder) {
    return need_size(decoder, find_type(decoder, take(decoder)));
}

FunctionType take_function_type(Decoder *decoder) {
    const Record *record = &type_entry(decoder, take(decoder))->record;
    if (record->code != TYPES_FUNCTION || record->count < 2)
        DECODER_FAIL(decoder, "a function type is needed here");
    return (FunctionType){record->operands[0] != 0, find_type(decoder, record->operands[1]),
                          record->operands + 2, record->count - 2};
}

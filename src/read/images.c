// The image intrinsics, amdgcn.image.OPERATION.DIMENSION. The operation is spelled like its
// instruction, whose row in the opcode table says which arguments there are.
#include "ir/image.h"
#include "read/derived.h"

enum {
    REPORTS_ABSENT_TEXELS = 1, // The bits of the "texfailctrl" argument.
    REPORTS_LEVEL_WARNINGS = 2,
    MAX_OPCODE_NAME = 48,
};

static const char dimension_names[][12] = {"1d",      "2d",      "3d",     "cube",
                                           "1darray", "2darray", "2dmsaa", "2darraymsaa"};

typedef struct {
    const IntrinsicCall *call;
    uint32_t next_argument;
    ImageForm form;
    ValueId operands[MAX_IMAGE_OPERANDS];
    uint32_t count;
} Reader;

static Opcode opcode_of(String operation) {
    if (string_is(operation, "getlod"))
        return OP_IMAGE_GET_LOD;
    if (string_is(operation, "getresinfo"))
        return OP_IMAGE_GET_RESINFO;
    char name[MAX_OPCODE_NAME] = "IMAGE_";
    uint32_t length = (uint32_t)strlen(name);
    for (uint32_t i = 0; i < operation.length && length < sizeof name; i++) {
        char byte = operation.bytes[i];
        if (byte >= 'a' && byte <= 'z')
            byte = (char)(byte - 'a' + 'A');
        name[length++] = (char)(byte == '.' ? '_' : byte);
    }
    return opcode_from_name((String){name, length});
}

// Leaves `rest` after the dimension. The opcode is OP_NONE if the name is not understood.
static ImageForm read_name(String *rest) {
    if (take_word(rest, "bvh.intersect.ray"))
        return (ImageForm){.opcode = OP_IMAGE_BVH_INTERSECT_RAY};
    String operation = {rest->bytes, 0};
    while (rest->length) {
        String word = string_take_item(rest, '.');
        for (unsigned i = 0; i < COUNT_OF(dimension_names); i++)
            if (string_is(word, dimension_names[i]))
                return (ImageForm){.opcode = (uint16_t)opcode_of(operation),
                                   .dimension = (uint8_t)i};
        operation.length = (uint32_t)(word.bytes + word.length - operation.bytes);
    }
    return (ImageForm){.opcode = OP_NONE};
}

static Type next_type(const Reader *reader) {
    if (reader->next_argument == reader->call->count)
        refuse_signature_of(reader->call);
    return reader->call->parameters[reader->next_argument].type;
}

static ValueId take_argument(Reader *reader, Type type) {
    if (next_type(reader) != type)
        refuse_signature_of(reader->call);
    return reader->call->arguments[reader->next_argument++];
}

static uint32_t take_constant(Reader *reader, Type type) {
    const Value *value = ir_value(reader->call->function, take_argument(reader, type));
    if (!value_is_constant(value))
        refuse_signature_of(reader->call);
    return (uint32_t)value->bits;
}

static void take_addresses(Reader *reader, Type type, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        reader->operands[reader->count++] = take_argument(reader, type);
}

// Of one type: the first or the second.
static void take_narrow_or_wide(Reader *reader, Type narrow, Type wide, unsigned count) {
    if (count)
        take_addresses(reader, next_type(reader) == narrow ? narrow : wide, count);
}

static void take_address(Reader *reader, bool is_sampled) {
    unsigned contents = opcode_table[reader->form.opcode].image_address;
    const ImageDimension *dimension = image_dimension(reader->form.dimension);
    take_addresses(reader, TYPE_I32, (contents & ADDRESS_OFFSET) != 0);
    take_narrow_or_wide(reader, TYPE_F16, TYPE_F32, (contents & ADDRESS_BIAS) != 0);
    take_addresses(reader, TYPE_F32, (contents & ADDRESS_COMPARE) != 0);
    take_narrow_or_wide(reader, TYPE_F16, TYPE_F32,
                        contents & ADDRESS_GRADIENTS ? 2U * dimension->axes : 0);
    unsigned count = (contents & ADDRESS_NO_COORDINATES ? 0 : dimension->coordinates) +
                     ((contents & ADDRESS_LEVEL) != 0);
    take_narrow_or_wide(reader, is_sampled ? TYPE_F16 : TYPE_I16, is_sampled ? TYPE_F32 : TYPE_I32,
                        count);
}

static void take_data_and_mask(Reader *reader) {
    Opcode opcode = reader->form.opcode;
    Type result = reader->call->result;
    if (!opcode_is(opcode, OPCODE_STORES)) {
        reader->form.dmask = take_constant(reader, TYPE_I32) & 0xF;
    } else if (!opcode_is(opcode, OPCODE_LOADS)) {
        reader->operands[IMAGE_OPERAND_DATA] = take_argument(reader, next_type(reader));
        reader->form.dmask = take_constant(reader, TYPE_I32) & 0xF;
    } else {
        reader->operands[IMAGE_OPERAND_DATA] = take_argument(reader, result);
        if (opcode == OP_IMAGE_ATOMIC_CMPSWAP || opcode == OP_IMAGE_ATOMIC_FCMPSWAP)
            reader->operands[IMAGE_OPERAND_EXPECTED] = take_argument(reader, result);
    }
}

static void take_texel_arguments(Reader *reader) {
    bool is_sampled =
        !(opcode_table[reader->form.opcode].sources[IMAGE_SAMPLER].accepts & ACCEPTS_NONE);
    take_data_and_mask(reader);
    take_address(reader, is_sampled);
    reader->operands[IMAGE_OPERAND_RESOURCE] = take_argument(reader, vector_type(TYPE_I32, 8));
    if (is_sampled) {
        reader->operands[IMAGE_OPERAND_SAMPLER] = take_argument(reader, vector_type(TYPE_I32, 4));
        reader->form.flags |= take_constant(reader, TYPE_I1) ? MEMORY_UNORM : 0;
    }
    uint32_t reports = take_constant(reader, TYPE_I32);
    if (reports > (REPORTS_ABSENT_TEXELS | REPORTS_LEVEL_WARNINGS))
        refuse_signature_of(reader->call);
    reader->form.flags |= (reports & REPORTS_ABSENT_TEXELS ? MEMORY_TFE : 0) |
                          (reports & REPORTS_LEVEL_WARNINGS ? MEMORY_LWE : 0);
    reader->operands[IMAGE_OPERAND_POLICY] =
        ir_constant(reader->call->function, TYPE_I32, take_constant(reader, TYPE_I32));
}

// A node, an extent, an origin, a direction and its inverse.
static void take_ray_arguments(Reader *reader) {
    if (next_type(reader) == TYPE_I64)
        reader->form.opcode = OP_IMAGE_BVH64_INTERSECT_RAY;
    take_narrow_or_wide(reader, TYPE_I32, TYPE_I64, 1);
    take_addresses(reader, TYPE_F32, 1);
    take_addresses(reader, vector_type(TYPE_F32, 3), 1);
    take_narrow_or_wide(reader, vector_type(TYPE_F16, 3), vector_type(TYPE_F32, 3), 2);
    reader->operands[IMAGE_OPERAND_RESOURCE] = take_argument(reader, vector_type(TYPE_I32, 4));
    if (reader->call->result != vector_type(TYPE_I32, 4))
        refuse_signature_of(reader->call);
}

ValueId derive_image_access(const IntrinsicCall *call) {
    Function *function = call->function;
    String name = call->name;
    take_word(&name, "llvm.amdgcn.image");
    String rest = name;
    Reader reader = {.call = call, .form = read_name(&rest), .count = IMAGE_OPERAND_ADDRESS};
    Opcode opcode = reader.form.opcode;
    unsigned contents = opcode_table[opcode].image_address;
    if (opcode == OP_NONE || (contents & ADDRESS_G16) ||
        ((contents & ADDRESS_RAY) && opcode != OP_IMAGE_BVH_INTERSECT_RAY))
        refuse_unknown_intrinsic(call);
    // A sample without a result only warms the cache, and is dropped like other prefetches.
    if (take_word(&rest, "nortn") && !opcode_is(opcode, OPCODE_STORES))
        return ir_undef(function, TYPE_VOID);

    for (unsigned i = 0; i < IMAGE_OPERAND_ADDRESS; i++)
        reader.operands[i] = ir_constant(function, TYPE_I32, 0);
    if (contents & ADDRESS_RAY)
        take_ray_arguments(&reader);
    else
        take_texel_arguments(&reader);
    if (reader.next_argument != call->count ||
        (call->result != TYPE_VOID) != opcode_is(opcode, OPCODE_LOADS))
        refuse_signature_of(call);

    reader.operands[IMAGE_OPERAND_FORM] = image_form_constant(function, reader.form);
    bool is_volatile =
        ir_value(function, reader.operands[IMAGE_OPERAND_POLICY])->bits & POLICY_VOLATILE;
    Op op = is_volatile || opcode_is(opcode, OPCODE_STORES) ? IR_IMAGE_UPDATE : IR_IMAGE_READ;
    ValueId id = build(call->builder, op, call->result, reader.operands, reader.count);
    ir_value(function, id)->intrinsic_name = arena_copy(function->arena, &name, sizeof name);
    return id;
}

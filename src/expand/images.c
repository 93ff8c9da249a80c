// Image accesses (ir/image.h), with their data and address laid out in registers.
#include "expand/emit.h"
#include "expand/texels.h"
#include "ir/image.h"

enum {
    RAY_AXES = 3,
};

typedef struct {
    Expander *pass;
    const Value *original;
    ImageForm form;
    Value access;
    ValueId operands[MAX_IMAGE_OPERANDS];
} Rewriter;

static _Noreturn void refuse_access(const Rewriter *rewriter, const char *reason) {
    const Function *function = rewriter->pass->function;
    fail_at(ir_failure(function), rewriter->original->position,
            "'llvm.amdgcn.image.%.*s' in function '%.*s' is not supported on %s: %s",
            STRING_ARGS(*rewriter->original->intrinsic_name), STRING_ARGS(function->global->name),
            function->chip->name, reason);
}

static void add_register(Rewriter *rewriter, ValueId dword) {
    rewriter->operands[rewriter->access.operand_count++] = dword;
}

static bool is_half(const Rewriter *rewriter, ValueId value) {
    return type_element_bits(type_of(rewriter->pass, value)) == 16;
}

// Halves go in pairs, and an odd one has a register to itself.
static void add_group(Rewriter *rewriter, const ValueId *values, unsigned count) {
    Expander *pass = rewriter->pass;
    for (unsigned i = 0; i < count; i++) {
        ValueId value = values[i];
        if (is_half(rewriter, value) && i + 1 < count)
            value = assemble_members(pass, vector_type(type_of(pass, value), 2), &values[i++]);
        add_register(rewriter, dword_of(pass, value, 0));
    }
}

static Opcode with_half_gradients(const Rewriter *rewriter) {
    Buffer name = {.arena = rewriter->pass->function->scratch};
    buffer_printf(&name, "%s_G16", opcode_name(rewriter->form.opcode));
    return opcode_from_name(string_from(buffer_c_string(&name)));
}

// Where there are no instructions for 16-bit gradients, one bit serves them and the coordinates.
static void choose_gradient_width(Rewriter *rewriter, bool are_halves) {
    bool has_own_form = chip_has_opcode(rewriter->pass->chip, OP_IMAGE_SAMPLE_D_G16);
    if (!has_own_form && are_halves != ((rewriter->form.flags & MEMORY_A16) != 0))
        refuse_access(rewriter, "before gfx10, gradients must be as wide as coordinates");
    if (has_own_form && are_halves)
        rewriter->form.opcode = (uint16_t)with_half_gradients(rewriter);
}

static void lay_out_address(Rewriter *rewriter) {
    const ValueId *next = rewriter->original->operands + IMAGE_OPERAND_ADDRESS;
    const ValueId *end = rewriter->original->operands + rewriter->original->operand_count;
    unsigned contents = opcode_table[rewriter->form.opcode].image_address;
    bool has_halves = is_half(rewriter, end[-1]);
    rewriter->form.flags |= has_halves ? MEMORY_A16 : 0;
    if ((contents & ADDRESS_BIAS) &&
        is_half(rewriter, next[(contents & ADDRESS_OFFSET) != 0]) != has_halves)
        refuse_access(rewriter, "the bias must be as wide as the coordinates");
    for (unsigned i = count_ones(contents & (ADDRESS_OFFSET | ADDRESS_BIAS | ADDRESS_COMPARE));
         i--;)
        add_group(rewriter, next++, 1);
    if (contents & ADDRESS_GRADIENTS) {
        unsigned axes = image_dimension(rewriter->form.dimension)->axes;
        choose_gradient_width(rewriter, is_half(rewriter, *next));
        for (unsigned direction = 0; direction < 2; direction++, next += axes)
            add_group(rewriter, next, axes);
    }
    add_group(rewriter, next, (unsigned)(end - next));
}

// From gfx11 on, each half of the direction shares a register with its inverse.
static void lay_out_ray(Rewriter *rewriter) {
    Expander *pass = rewriter->pass;
    const ValueId *next = rewriter->original->operands + IMAGE_OPERAND_ADDRESS;
    const ValueId *end = rewriter->original->operands + rewriter->original->operand_count;
    for (; next < end && !is_half(rewriter, *next); next++)
        for (unsigned i = 0; i < type_dwords(type_of(pass, *next)); i++)
            add_register(rewriter, dword_of(pass, *next, i));
    if (next == end)
        return;
    rewriter->form.flags |= MEMORY_A16;
    ValueId halves[2 * RAY_AXES];
    bool interleaves = pass->chip->family >= FAMILY_GFX11;
    for (unsigned i = 0; i < COUNT_OF(halves); i++)
        halves[i] = interleaves ? member_of(pass, next[i % 2], i / 2)
                                : member_of(pass, next[i / RAY_AXES], i % RAY_AXES);
    add_group(rewriter, halves, COUNT_OF(halves));
}

static ValueId emit_access(Rewriter *rewriter, Type type) {
    rewriter->operands[IMAGE_OPERAND_FORM] =
        image_form_constant(rewriter->pass->function, rewriter->form);
    rewriter->access.type = type;
    return emit_legal(rewriter->pass, &rewriter->access);
}

static ValueId expand_image_atomic(Rewriter *rewriter) {
    Expander *pass = rewriter->pass;
    Type type = rewriter->original->type;
    if (type_is_aggregate(type) || (type_bits(type) != 32 && type_bits(type) != 64))
        refuse_operation(pass, rewriter->original, type);
    Opcode opcode = rewriter->form.opcode;
    bool compares = opcode == OP_IMAGE_ATOMIC_CMPSWAP || opcode == OP_IMAGE_ATOMIC_FCMPSWAP;
    unsigned width = type_dwords(type);
    unsigned count = compares ? 2 * width : width;
    ValueId dwords[MAX_COMPONENTS];
    for (unsigned i = 0; i < count; i++)
        dwords[i] = dword_of(pass, rewriter->operands[IMAGE_OPERAND_DATA + i / width], i % width);
    rewriter->operands[IMAGE_OPERAND_DATA] = value_from_dwords(pass, dwords_type(count), dwords, 0);
    rewriter->operands[IMAGE_OPERAND_EXPECTED] = i32_constant(pass, 0);
    rewriter->form.dmask = (uint8_t)low_bits(count);
    return reinterpret_bits(pass, type, emit_access(rewriter, dwords_type(width)));
}

static ValueId expand_image_store(Rewriter *rewriter) {
    Expander *pass = rewriter->pass;
    ValueId data = rewriter->operands[IMAGE_OPERAND_DATA];
    Texel texel = describe_texel(pass, rewriter->original, type_of(pass, data));
    set_component_count(pass, &texel, MAX(count_ones(rewriter->form.dmask), 1));
    rewriter->form.flags |= texel.is_half ? MEMORY_D16 : 0;
    rewriter->operands[IMAGE_OPERAND_DATA] =
        value_from_dwords(pass, dwords_type(texel.dwords), texel_to_dwords(pass, &texel, data), 0);
    emit_access(rewriter, TYPE_VOID);
    return no_result(pass);
}

static ValueId expand_image_read(Rewriter *rewriter) {
    Expander *pass = rewriter->pass;
    ImageForm *form = &rewriter->form;
    Type result = rewriter->original->type;
    Texel texel = describe_texel(pass, rewriter->original, result);
    if (texel.has_status != ((form->flags & (MEMORY_TFE | MEMORY_LWE)) != 0))
        refuse_access(rewriter, "the result has a status if and only if tfe or lwe asks for one");
    if (form->dmask == 0 && !texel.has_status)
        return ir_undef(pass->function, result);
    form->dmask = MAX(form->dmask, 1);
    form->flags |= texel.is_half ? MEMORY_D16 : 0;
    if (opcode_is(form->opcode, OPCODE_GATHER)) {
        set_component_count(pass, &texel, MAX_COMPONENTS);
    } else {
        while (count_ones(form->dmask) > texel.count)
            form->dmask &= (uint8_t)low_bits(bit_length(form->dmask) - 1);
        set_component_count(pass, &texel, count_ones(form->dmask));
    }
    ValueId registers = emit_access(rewriter, dwords_type(texel.dwords + texel.has_status));
    return texel_from_registers(pass, &texel, result, registers);
}

ValueId expand_image_access(Expander *pass, const Value *value) {
    Rewriter rewriter = {pass, value, image_form(pass->function, value), *value, {0}};
    rewriter.access.operands = rewriter.operands;
    rewriter.access.operand_count = IMAGE_OPERAND_ADDRESS;
    for (unsigned i = 0; i < IMAGE_OPERAND_ADDRESS; i++)
        rewriter.operands[i] =
            i <= IMAGE_OPERAND_SAMPLER ? as_carrier(pass, value->operands[i]) : value->operands[i];
    Opcode opcode = rewriter.form.opcode;
    if (opcode_table[opcode].image_address & ADDRESS_RAY) {
        lay_out_ray(&rewriter);
        return emit_access(&rewriter, value->type);
    }
    lay_out_address(&rewriter);
    if (!opcode_is(opcode, OPCODE_STORES))
        return expand_image_read(&rewriter);
    if (rewriter.form.flags & (MEMORY_TFE | MEMORY_LWE))
        refuse_access(&rewriter, "only a read takes tfe or lwe");
    return opcode_is(opcode, OPCODE_LOADS) ? expand_image_atomic(&rewriter)
                                           : expand_image_store(&rewriter);
}

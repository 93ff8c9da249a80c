#include "expand/texels.h"

#include "expand/emit.h"

static bool is_packed(const Expander *pass, const Texel *texel) {
    return texel->is_half && !chip_has(pass->chip, FEATURE_UNPACKED_D16);
}

void set_component_count(const Expander *pass, Texel *texel, unsigned count) {
    texel->count = count;
    texel->dwords = is_packed(pass, texel) ? (count + 1) / 2 : count;
}

Texel describe_texel(Expander *pass, const Value *access, Type type) {
    Texel texel = {.type = type, .has_status = type_is_aggregate(type)};
    if (texel.has_status) {
        if (access->type != type || count_members(pass, type) != 2 ||
            type_member(pass->types, type, 1) != TYPE_I32)
            refuse_operation(pass, access, type);
        texel.type = type_member(pass->types, type, 0);
    }
    if (type_is_aggregate(texel.type) || type_length(texel.type) > MAX_COMPONENTS ||
        (type_element_bits(texel.type) != 16 && type_element_bits(texel.type) != 32))
        refuse_operation(pass, access, type);
    texel.is_half = type_element_bits(texel.type) == 16;
    set_component_count(pass, &texel, MAX(type_length(texel.type), 1));
    return texel;
}

static ValueId *undefined_dwords(Expander *pass) {
    ValueId *dwords = new_values(pass, MAX_COMPONENTS);
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        dwords[i] = ir_undef(pass->function, TYPE_I32);
    return dwords;
}

ValueId *texel_to_dwords(Expander *pass, const Texel *texel, ValueId data) {
    const ValueId *own = dwords_of(pass, data, IR_ANYEXT);
    ValueId *dwords = undefined_dwords(pass);
    if (!texel->is_half || is_packed(pass, texel))
        memcpy(dwords, own, type_dwords(texel->type) * sizeof(ValueId));
    else
        for (unsigned i = 0; i < MAX(type_length(texel->type), 1); i++)
            dwords[i] = i % 2 ? with_constant(pass, IR_LSHR, own[i / 2], 16)
                              : with_constant(pass, IR_AND, own[i / 2], UINT16_MAX);
    return dwords;
}

ValueId texel_from_registers(Expander *pass, const Texel *texel, Type result, ValueId registers) {
    ValueId *dwords = undefined_dwords(pass);
    for (unsigned i = 0; i < texel->dwords; i++) {
        ValueId dword = dword_of(pass, registers, i);
        if (!texel->is_half || is_packed(pass, texel))
            dwords[i] = dword;
        else if (i % 2 == 0)
            dwords[i / 2] = with_constant(pass, IR_AND, dword, UINT16_MAX);
        else
            dwords[i / 2] =
                binary(pass, IR_OR, dwords[i / 2], with_constant(pass, IR_SHL, dword, 16));
    }
    ValueId members[] = {value_from_dwords(pass, texel->type, dwords, 0), NO_VALUE};
    if (!texel->has_status)
        return members[0];
    members[1] = dword_of(pass, registers, texel->dwords);
    return assemble_members(pass, result, members);
}

// The intrinsics that ir/instruction_ops.def describes in full.
#include "select/intrinsics.h"

typedef struct {
    uint16_t opcode;
    char roles[7];
} Row;

static const Row rows[IR_OP_COUNT] = {
#define INSTRUCTION(opcode, spelling, signature, properties, roles)                                \
    [IR_##opcode] = {OP_##opcode, roles},
#include "ir/instruction_ops.def"
#undef INSTRUCTION
};

typedef struct {
    uint16_t opcode;
    Type type;
    uint16_t twin;
} TypedTwin;

static const TypedTwin typed_twins[] = {
    {OP_V_BITOP3_B32, TYPE_I16, OP_V_BITOP3_B16},
    {OP_S_QUADMASK_B32, TYPE_I64, OP_S_QUADMASK_B64},
    {OP_S_WQM_B32, TYPE_I64, OP_S_WQM_B64},
    {OP_S_SENDMSG_RTN_B32, TYPE_I64, OP_S_SENDMSG_RTN_B64},
};

bool has_instruction_row(Op op) {
    return rows[op].opcode != OP_NONE;
}

// The chips that lost the signed dot products have ones that take either sign.
static Opcode either_sign_twin(const Chip *chip, Opcode opcode) {
    Opcode twin = opcode == OP_V_DOT4_I32_I8 ? OP_V_DOT4_I32_IU8 : OP_V_DOT8_I32_IU4;
    bool is_signed_dot = opcode == OP_V_DOT4_I32_I8 || opcode == OP_V_DOT8_I32_I4;
    return is_signed_dot && chip_has_opcode(chip, twin) ? twin : OP_NONE;
}

static bool has_opcode_or_twin(const Chip *chip, unsigned opcode) {
    return chip_has_opcode(chip, (Opcode)opcode) ||
           either_sign_twin(chip, (Opcode)opcode) != OP_NONE;
}

static Opcode opcode_for_type(const Value *value) {
    Opcode opcode = rows[value->op].opcode;
    for (unsigned i = 0; i < COUNT_OF(typed_twins); i++)
        if (typed_twins[i].opcode == opcode && typed_twins[i].type == value->type)
            return typed_twins[i].twin;
    return opcode;
}

Operand old_value_of(Selector *selector, ValueId id) {
    return selector_value(selector, id)->op == IR_UNDEF
               ? undefined_temp(selector, OPERAND_VGPR, 1)
               : to_vgpr(selector, operand_of(selector, id));
}

static Operand source_for(Selector *selector, const Value *value, Opcode opcode, unsigned index,
                          ValueId id) {
    const OpcodeInfo *row = &opcode_table[opcode];
    Slot slot = row->sources[index];
    Type type = ir_type(selector->ir, id);
    if (slot.type == SLOT_IMMEDIATE) {
        uint64_t bits = selector_value(selector, id)->bits;
        return operand_constant(slot.traits & SLOT_SIGNED ? (uint32_t)sign_extend(bits, 16)
                                                          : (uint16_t)bits);
    }
    if (type == TYPE_I1 || type_is_aggregate(type) || type_registers(selector, type) != slot.dwords)
        refuse_value(selector, value);
    if ((row->flags & OPCODE_TIED) && index + 1 == row->source_count)
        return old_value_of(selector, id);
    bool takes_signs = slot.type == SLOT_F32 && (slot.traits & SLOT_TAKES_NEG) &&
                       row->format != FORMAT_VOP3P && !(row->flags & OPCODE_DOT);
    Operand source = modified_operand_of(selector, id, takes_signs ? MOD_NEG | MOD_ABS : 0);
    bool is_packed = slot.type >= SLOT_PACKED_I16 && slot.type <= SLOT_PACKED_F32;
    // Chips differ in what a dot product makes of a constant's high half.
    if (is_packed && operand_is_constant(source))
        source = to_vgpr(selector, source);
    if (row->format == FORMAT_VOP3P || (is_packed && row->format == FORMAT_VOP2))
        source.modifiers |= MOD_OP_SEL_HI;
    return source;
}

// For the conversions from fp8. Where they have SDWA, nothing else selects a part.
static void select_source_part(const Selector *selector, Inst *inst, bool is_byte, unsigned part) {
    Operand *source = &inst_sources(inst)[0];
    if (opcode_has_encoding(selector->chip, inst->opcode, ENCODING_SDWA)) {
        inst->encoding = ENCODING_SDWA;
        source->modifiers |= ((is_byte ? SELECT_BYTE_0 : SELECT_WORD_0) + part) << MOD_SELECT_SHIFT;
    } else if (is_byte) {
        inst->alu.byte_select = (uint8_t)part;
    } else if (part) {
        source->modifiers |= MOD_HIGH;
    }
}

static void apply_constant(Selector *selector, Inst *inst, char role, uint32_t bits) {
    switch (role) {
    case 'c': inst->alu.clamp = bits; break;
    case 'f': inst->alu.fetch_inactive = bits; break;
    case 'b': inst->alu.bound_control = bits; break;
    case 'y': inst->alu.byte_select = (uint8_t)bits; break;
    case 'h': inst_defs(inst)[0].modifiers |= bits ? MOD_HIGH : 0; break;
    case 'Z':
        inst_sources(inst)[0].modifiers |= bits & 1 ? MOD_HIGH : 0;
        inst_sources(inst)[1].modifiers |= bits & 2 ? MOD_HIGH : 0;
        break;
    default:
        inst_sources(inst)[0] = to_vgpr(selector, inst_sources(inst)[0]);
        select_source_part(selector, inst, role == 'Y', bits % 4);
        break;
    }
}

static void begin_with_sources(Selector *selector, Inst *inst, const Value *value, Opcode opcode) {
    const char *roles = rows[value->op].roles;
    Operand sources[MAX_SOURCE_SLOTS];
    unsigned count = 0;
    bool is_signed = false;
    for (unsigned i = 0; roles[i]; i++) {
        if (roles[i] == 'n')
            is_signed = ir_operand(selector->ir, value, i)->bits;
        if (roles[i] != 's')
            continue;
        sources[count] = source_for(selector, value, opcode, count, value->operands[i]);
        sources[count++].modifiers |= is_signed ? MOD_NEG : 0;
        is_signed = false;
    }
    const char *last = strchr(roles, 'o');
    if (last) {
        sources[count] = source_for(selector, value, opcode, count, value->operands[last - roles]);
        count++;
    }
    begin_alu(selector, inst, opcode, count, sources);
}

Operand select_from_row(Selector *selector, const Value *value) {
    Opcode opcode = opcode_for_type(value);
    require_chip(selector, value, has_opcode_or_twin, opcode);
    Opcode twin = either_sign_twin(selector->chip, opcode);
    opcode = twin != OP_NONE ? twin : opcode;
    if (type_is_aggregate(value->type) || value->type == TYPE_I1 ||
        (value->type != TYPE_VOID &&
         type_registers(selector, value->type) != opcode_table[opcode].defs[0].dwords))
        refuse_value(selector, value);
    // Half a wave has no other half to swap with.
    if (opcode == OP_V_PERMLANE64_B32 && selector->chip->wave_size == 32)
        return operand_of(selector, value->operands[0]);

    Inst inst;
    begin_with_sources(selector, &inst, value, opcode);
    // llc lets these overwrite their sources, but AMD's own libraries guard against that.
    if (opcode == OP_V_CVT_SCALEF32_2XPK16_FP6_F32 || opcode == OP_V_CVT_SCALEF32_2XPK16_BF6_F32)
        inst_defs(&inst)[0].flags |= REGISTER_EARLY_CLOBBER;
    for (unsigned i = 0; twin != OP_NONE && i < 2; i++)
        inst_sources(&inst)[i].modifiers |= MOD_NEG;
    const char *roles = rows[value->op].roles;
    for (unsigned i = 0; roles[i]; i++) {
        if (roles[i] == 'm')
            set_m0(selector, operand_of(selector, value->operands[i]));
        else if (!strchr("son", roles[i]))
            apply_constant(selector, &inst, roles[i],
                           (uint32_t)ir_operand(selector->ir, value, i)->bits);
    }
    return finish_alu(selector, &inst);
}

#include "isa/form.h"

unsigned modifier_bits(const Inst *inst, unsigned modifier) {
    unsigned bits = 0;
    unsigned count = MIN(untied_source_count(inst_row(inst)), MAX_ENCODED_SOURCES);
    for (unsigned i = 0; i < count; i++)
        if (inst_sources(inst)[i].modifiers & modifier)
            bits |= 1U << i;
    return bits;
}

void add_modifier(Inst *inst, unsigned modifier, unsigned bits) {
    for (unsigned i = 0; i < MIN(untied_source_count(inst_row(inst)), MAX_ENCODED_SOURCES); i++)
        if (bits >> i & 1)
            inst_sources(inst)[i].modifiers |= modifier;
}

static unsigned swap_two_bits(unsigned bits) {
    return (bits & 1) << 1 | (bits >> 1 & 1);
}

static bool selects_source_byte(const Chip *chip, const OpcodeInfo *row) {
    return (row->flags & OPCODE_SOURCE_BYTE) && chip->family >= FAMILY_GFX12;
}

unsigned op_sel_field(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (row_is_permlane(row))
        return (unsigned)inst->alu.fetch_inactive | (unsigned)inst->alu.bound_control << 1;
    if (row->flags & OPCODE_SPARSE)
        return inst->alu.byte_select;
    if (selects_source_byte(chip, row))
        return swap_two_bits(inst->alu.byte_select);

    unsigned bits = modifier_bits(inst, MOD_HIGH);
    if (row->flags & OPCODE_RESULT_BYTE)
        return bits | (unsigned)inst->alu.byte_select << OP_SEL_RESULT_BYTE_SHIFT;
    if (row->format != FORMAT_VOP3P && inst->def_count > 0 &&
        (inst_defs(inst)[0].modifiers & MOD_HIGH))
        bits |= 1U << OP_SEL_RESULT_BIT;
    return bits;
}

void apply_op_sel_field(const Chip *chip, Inst *inst, unsigned bits) {
    const OpcodeInfo *row = inst_row(inst);
    if (row_is_permlane(row)) {
        inst->alu.fetch_inactive = bits & 1;
        inst->alu.bound_control = bits >> 1 & 1;
        return;
    }
    if (row->flags & OPCODE_SPARSE) {
        inst->alu.byte_select = (uint8_t)(bits & 3);
        return;
    }
    if (selects_source_byte(chip, row)) {
        inst->alu.byte_select = (uint8_t)swap_two_bits(bits);
        return;
    }

    if (row->flags & OPCODE_RESULT_BYTE) {
        inst->alu.byte_select = (uint8_t)(bits >> OP_SEL_RESULT_BYTE_SHIFT);
        bits &= (unsigned)low_bits(OP_SEL_RESULT_BYTE_SHIFT);
    }
    add_modifier(inst, MOD_HIGH, bits);
    if ((bits >> OP_SEL_RESULT_BIT & 1) && inst->def_count > 0 && !row_is_compare(row))
        inst_defs(inst)[0].modifiers |= MOD_HIGH;
}

unsigned op_sel_hi_field(const Inst *inst) {
    unsigned bits = modifier_bits(inst, MOD_OP_SEL_HI);
    for (unsigned i = 0; i < MAX_ENCODED_SOURCES; i++)
        if (!source_encodes_op_sel_hi(inst, i))
            bits |= 1U << i;
    return bits;
}

unsigned sparse_index_keys(const Chip *chip, Opcode opcode) {
    if (opcode == OP_V_SWMMAC_I32_16X16X32_IU4)
        return 2;
    unsigned keys_in_wave32 = opcode == OP_V_SWMMAC_I32_16X16X64_IU4 ? 1 : 2;
    return keys_in_wave32 * chip_mask_dwords(chip);
}

_Static_assert((int)SMEM_DATA == FLAT_DATA && (int)IMAGE_DATA == FLAT_DATA,
               "they share the default below");

unsigned memory_data_index(Format format) {
    switch (format) {
    case FORMAT_DS: return DS_DATA0;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return BUFFER_DATA;
    default: return FLAT_DATA;
    }
}

Inst *start_inst(InstBuffer *buffer, Opcode opcode, Encoding encoding, unsigned def_count,
                 unsigned source_count) {
    memset(buffer, 0, sizeof *buffer);
    buffer->inst.opcode = (uint16_t)opcode;
    buffer->inst.encoding = (uint8_t)encoding;
    buffer->inst.def_count = (uint16_t)def_count;
    buffer->inst.source_count = source_count;
    buffer->inst.operands = buffer->storage;
    return &buffer->inst;
}

void add_repeated_operands(Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    Operand *defs = inst_defs(inst);
    if (row->def_count == 2 && !row_has_carry_out(row))
        defs[1] = inst_sources(inst)[0];
    if (opcode_is_valu(inst->opcode) && encoding_adds_old_value(inst))
        inst->source_count = row->source_count + 1;

    int tied = inst_tied_source(inst);
    if (tied < 0)
        return;
    Operand *old = &inst_sources(inst)[tied];
    if (row_is_atomic(row)) {
        defs[0] = *old;
        return;
    }
    *old = defs[0];
    old->modifiers &= MOD_HIGH;
    if (row->format == FORMAT_VOP2 && slot_is_packed(row->defs[0]))
        old->modifiers |= MOD_OP_SEL_HI;
}

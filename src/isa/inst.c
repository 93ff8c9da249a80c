// Ties, twins and encodings of an instruction. widths.c has the rest of inst.h.
#include "isa/form.h"
#include "isa/legality.h"

int inst_tied_source(const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count == 0)
        return -1;
    if ((row->flags & OPCODE_TIED) ||
        (inst->encoding != ENCODING_NATIVE && encoding_adds_old_value(inst)))
        return (int)inst->source_count - 1;
    if (row_is_atomic(row) && row->format < FORMAT_FLAT)
        return (int)memory_data_index((Format)row->format);
    if (inst->extra_count && format_is_texture(row->format) &&
        (inst->memory.flags & (MEMORY_TFE | MEMORY_LWE)))
        return (int)inst->source_count;
    return -1;
}

bool inst_commute(const Chip *chip, Inst *inst) {
    Opcode commuted = (Opcode)inst_row(inst)->commuted;
    // DPP moves the first source across lanes, whichever that is.
    if (!chip_has_opcode(chip, commuted) || encoding_is_dpp(inst->encoding))
        return false;
    Operand *sources = inst_sources(inst);
    Operand first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
    inst->opcode = (uint16_t)commuted;
    return true;
}

bool inst_use_literal_form(const Chip *chip, Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (!chip_has_opcode(chip, row->literal_addend_form))
        return false;
    const Operand *sources = inst_sources(inst);
    for (unsigned i = MAX_ENCODED_SOURCES; i-- > 0;) {
        if (!operand_is_constant(sources[i]) ||
            constant_is_inline(chip, row->sources[i].type, operand_bits(sources[i])))
            continue;
        // The second source is the literal factor, or else has to be a VGPR.
        if (i == 0 || (i == 2 && !operand_is_vector(sources[1])))
            inst_commute(chip, inst);
        inst->opcode = i == 2 ? row->literal_addend_form : row->literal_factor_form;
        return true;
    }
    return false;
}

bool inst_is_early_clobber(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    const unsigned widest_mfma_that_may_overlap = 4;
    if (row->flags & OPCODE_MATRIX)
        return !row_is_mfma(row) || row->defs[0].dwords > widest_mfma_that_may_overlap;
    if (inst->opcode == OP_V_MAD_U64_U32 || inst->opcode == OP_V_MAD_I64_I32)
        return chip_has(chip, FEATURE_BUG_MAD_64_OVERLAP);
    return (row->flags & OPCODE_EARLY_CLOBBER) != 0;
}

// v_movrel and its kin gained SDWA and DPP only with gfx10.
static bool lacks_extended_forms(const Chip *chip, const OpcodeInfo *row) {
    return row->source_count == 0 ||
           ((row->implicit_uses & IMPLICIT_M0) && chip->family < FAMILY_GFX10);
}

static bool has_sdwa(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    if (!(row->flags & OPCODE_SDWA) || !chip_has(chip, FEATURE_SDWA) ||
        lacks_extended_forms(chip, row))
        return false;
    return !(row->flags & OPCODE_TIED) || chip->family == FAMILY_GFX8;
}

static bool has_dpp(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    if (!(row->flags & OPCODE_DPP) || !chip_has(chip, FEATURE_DPP) ||
        lacks_extended_forms(chip, row))
        return false;
    if (opcode == OP_V_PK_FMAC_F16 && chip->family >= FAMILY_GFX11)
        return false;
    if (row->defs[0].dwords > 1 || row->sources[0].dwords > 1)
        return chip_has(chip, FEATURE_64_BIT_DPP);
    return !row_is_compare(row) || chip_has(chip, FEATURE_VOP3_DPP);
}

bool opcode_has_encoding(const Chip *chip, Opcode opcode, Encoding encoding) {
    const int first_number_only_for_y = 16;
    if (encoding_is_dual(encoding)) {
        // This does not ask for the opcode, since gfx12 has v_dot2acc only as a half.
        int number = opcode_dual_number(opcode);
        return chip_has(chip, FEATURE_DUAL_ISSUE) && chip->wave_size == 32 && number >= 0 &&
               (encoding == ENCODING_DUAL_Y || number < first_number_only_for_y);
    }
    if (!chip_has_opcode(chip, opcode))
        return false;
    if (encoding == ENCODING_NATIVE)
        return true;
    if (encoding == ENCODING_E64_DPP || encoding == ENCODING_E64_DPP8)
        return chip_has(chip, FEATURE_VOP3_DPP) && has_dpp(chip, opcode) &&
               !opcode_is_short_only(chip, opcode);
    if (opcode_short_format(chip, opcode) == FORMAT_VOP3)
        return false;
    switch (encoding) {
    case ENCODING_SDWA: return has_sdwa(chip, opcode);
    case ENCODING_DPP: return has_dpp(chip, opcode);
    case ENCODING_DPP8: return has_dpp(chip, opcode) && chip_has(chip, FEATURE_DPP8);
    default: return true;
    }
}

Operand *branch_offset_of(const Inst *inst) {
    for (uint32_t i = 0; i < MIN(inst->source_count, MAX_SOURCE_SLOTS); i++)
        if (opcode_table[inst->opcode].sources[i].type == SLOT_BRANCH)
            return &inst_sources(inst)[i];
    return NULL;
}

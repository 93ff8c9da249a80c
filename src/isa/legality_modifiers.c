// Which modifiers the operands and the result of a vector ALU instruction may have.
#include "isa/rules.h"

#include "isa/form.h"
#include "isa/operand_code.h"

// Whether the slot can name the high half of its register.
static bool takes_high_half(const Chip *chip, const Inst *inst, Slot slot, const Operand *operand) {
    const OpcodeInfo *row = inst_row(inst);
    bool is_full = has_full_form(chip, inst);
    if (uses_half_syntax(chip, inst))
        return (slot.traits & SLOT_HALF) &&
               (operand->kind == OPERAND_VGPR || (is_full && spells_op_sel_with_halves(inst)));
    if (!is_full || !(row->flags & OPCODE_OP_SEL) || chip->family < FAMILY_GFX9)
        return false;
    if ((row->flags & (OPCODE_RESULT_BYTE | OPCODE_SOURCE_BYTE)) && chip->family >= FAMILY_GFX12)
        return false;
    if (row->flags & OPCODE_MATRIX)
        return chip->family == FAMILY_GFX11 && operand == &inst_sources(inst)[2];
    if ((row->flags & OPCODE_DOT) && row->format == FORMAT_VOP3)
        return !slot_is_packed(slot);
    // Some that began in VOP2 had op_sel only on gfx10, after their short form and before true16.
    if (row->format == FORMAT_VOP2)
        return chip->family == FAMILY_GFX10 &&
               opcode_short_format(chip, inst->opcode) == FORMAT_VOP3;
    return row->format != FORMAT_VOP1 || chip_has(chip, FEATURE_TRUE16);
}

static unsigned source_modifiers_allowed(const Chip *chip, const Inst *inst, unsigned index) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *source = &inst_sources(inst)[index];
    Slot slot = source_slot(inst, index, 0);
    unsigned allowed = MOD_LITERAL;
    if (slot_is_packed(slot) || row->format == FORMAT_VOP3P)
        allowed |= MOD_OP_SEL_HI;
    if (index >= untied_source_count(row))
        return allowed | (inst_defs(inst)[0].modifiers & MOD_HIGH);
    if (slot.type == SLOT_LANE_MASK)
        return 0;
    if (row_is_scaled_mfma(row) && index >= SCALE_SOURCE)
        return MOD_HIGH | MOD_OP_SEL_HI;
    if ((source->modifiers & MOD_HIGH) && takes_high_half(chip, inst, slot, source) &&
        !((row->flags & OPCODE_RESULT_BYTE) && index >= OP_SEL_RESULT_BYTE_SHIFT))
        allowed |= MOD_HIGH;
    if (inst->encoding == ENCODING_SDWA && row->feature == FEATURE_FP8_INSTS)
        return MOD_SELECT_MASK;
    if (inst->encoding == ENCODING_SDWA)
        return MOD_SELECT_MASK | (slot.traits & SLOT_TAKES_NEG ? MOD_NEG | MOD_ABS : MOD_SEXT);
    if (!(slot.traits & SLOT_TAKES_NEG) ||
        !(has_full_form(chip, inst) || inst->encoding == ENCODING_DPP))
        return allowed;
    if (row->format == FORMAT_VOP3P && !row_is_mixed(row))
        return allowed | MOD_NEG | (slot.type == SLOT_I32 ? 0 : MOD_NEG_HI);
    return allowed | MOD_NEG | (row_has_carry_out(row) ? 0 : MOD_ABS);
}

static const char *result_modifiers_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *result = &inst_defs(inst)[0];
    unsigned allowed = 0;
    if (inst->encoding == ENCODING_SDWA)
        allowed = (row->flags & OPCODE_TIED) || !sdwa_selects_result(row) ? 0 : MOD_SELECT_MASK;
    else if (row->format != FORMAT_VOP3P && !(row->flags & OPCODE_RESULT_BYTE) &&
             takes_high_half(chip, inst, row->defs[0], result))
        allowed = MOD_HIGH;
    if (result->kind != OPERAND_VGPR || (result->modifiers & ~allowed))
        return "the result cannot have this modifier in this encoding";
    return NULL;
}

static const char *output_modifiers_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    bool takes_clamp = (row->flags & OPCODE_CLAMP) && has_full_form(chip, inst);
    bool takes_omod = (row->flags & OPCODE_OMOD) && has_full_form(chip, inst);
    if (inst->encoding == ENCODING_SDWA) {
        bool from_gfx9 = chip_has(chip, FEATURE_SDWA_SCALAR_SOURCES);
        takes_clamp = !row_is_compare(row) || !from_gfx9;
        takes_omod = from_gfx9 && (row->flags & OPCODE_OMOD) && type_is_float(row->defs[0].type);
    } else if (!chip_has(chip, FEATURE_INTEGER_CLAMP)) {
        takes_clamp &= !row_has_carry_out(row) && type_is_float(row->defs[0].type);
    } else if (chip->family >= FAMILY_GFX12 && row->feature == FEATURE_FP8_INSTS) {
        takes_clamp = takes_omod = false;
    }
    if (inst->alu.clamp && !takes_clamp)
        return "clamp is not allowed in this encoding";
    if (inst->alu.omod != 0 && (!takes_omod || inst->alu.omod > 3))
        return "omod is not allowed in this encoding";
    return NULL;
}

static const char *byte_select_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned choices = 0;
    if (opcode_is_bitop3(inst->opcode))
        return NULL;
    if ((row->flags & OPCODE_RESULT_BYTE) ||
        ((row->flags & OPCODE_SOURCE_BYTE) && chip->family >= FAMILY_GFX12))
        choices = has_full_form(chip, inst) ? 4 : 0;
    else if ((row->flags & OPCODE_SPARSE) && !row_is_mfma(row))
        choices = sparse_index_keys(chip, inst->opcode);
    return inst->alu.byte_select < choices ? NULL : "no such byte select or index key";
}

const char *modifiers_broken_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    for (unsigned i = 0; i < inst->source_count; i++) {
        const Operand *source = &inst_sources(inst)[i];
        if (source->modifiers == 0)
            continue;
        if ((source->modifiers & ~source_modifiers_allowed(chip, inst, i)) ||
            operand_select(*source) > SELECT_WORD_1)
            return "a source modifier is not allowed in this encoding";
    }
    if (row->format == FORMAT_VOP2 && slot_is_packed(row->sources[0]) &&
        modifier_bits(inst, MOD_OP_SEL_HI) != 3)
        return "a packed source without op_sel_hi needs the VOP3P encoding";
    if ((row->flags & OPCODE_DOT) && row->format == FORMAT_VOP3P &&
        (chip->family == FAMILY_GFX942 || chip->family == FAMILY_GFX11) &&
        (op_sel_field(chip, inst) != 0 || op_sel_hi_field(inst) != low_bits(MAX_ENCODED_SOURCES)))
        return "op_sel and op_sel_hi do not work on this chip's dot products";
    if (row_has_carry_out(row) && inst_defs(inst)[1].modifiers != 0)
        return "a carry has no modifiers";
    if (inst->def_count > 0 && inst_defs(inst)[0].modifiers != 0)
        RETURN_IF_BROKEN(result_modifiers_rule(chip, inst));
    if (inst->alu.byte_select != 0)
        RETURN_IF_BROKEN(byte_select_rule(chip, inst));
    return inst->alu.clamp || inst->alu.omod ? output_modifiers_rule(chip, inst) : NULL;
}

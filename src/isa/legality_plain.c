// A short cut for the common instruction: ALU, with no modifiers, ordinary operands, and at most
// one read of the constant bus. It only ever says yes, and leaves all else to the rules.
// tests/unit/isa_plain_test.c checks that they would have said the same.
#include "isa/rules.h"

#include "isa/operand_code.h"

// No rule singles out such an opcode.
static bool is_plain_row(const OpcodeInfo *row) {
    const uint32_t special = OPCODE_HAS_SIDE_EFFECTS | OPCODE_CROSS_LANE | OPCODE_DOT |
                             OPCODE_EARLY_CLOBBER | OPCODE_TRUE16;
    const unsigned formats = 1 << FORMAT_SOP1 | 1 << FORMAT_SOP2 | 1 << FORMAT_SOPC |
                             1 << FORMAT_VOP1 | 1 << FORMAT_VOP2 | 1 << FORMAT_VOPC |
                             1 << FORMAT_VOP3;
    if (!(formats >> row->format & 1) || (row->flags & special) ||
        (row->implicit_uses & IMPLICIT_M0))
        return false;
    if (row->format == FORMAT_VOP2)
        return !slot_is_packed(row->sources[0]);
    return row->def_count < 2 && row->source_count <= MAX_ENCODED_SOURCES;
}

static bool has_plain_shape(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (!is_plain_row(row) || inst->def_count != opcode_def_count(chip, inst->opcode) ||
        inst->source_count != row->source_count || inst->alu.clamp || inst->alu.omod ||
        inst->alu.byte_select)
        return false;
    if (inst->encoding == ENCODING_NATIVE)
        return chip_has_opcode(chip, inst->opcode);
    if (inst->encoding == ENCODING_E32)
        return chip_has_opcode(chip, inst->opcode) &&
               opcode_short_format(chip, inst->opcode) != FORMAT_VOP3;
    return encoding_is_dual(inst->encoding) &&
           opcode_has_encoding(chip, inst->opcode, (Encoding)inst->encoding);
}

// Most operands are this.
static inline bool is_plain_vgpr(const Slot *slot, const Operand *operand) {
    return operand->kind == OPERAND_VGPR && operand->dwords == 1 && operand->modifiers == 0 &&
           slot->dwords == 1 && (slot->accepts & ACCEPTS_VGPR) &&
           (register_file(operand->reg) == OPERAND_VGPR || operand->reg == REG_NONE);
}

static inline bool is_plain_register(const Chip *chip, const Inst *inst, const Slot *slot,
                                     const Operand *operand) {
    return operand->modifiers == 0 && is_plainly_fit(chip, slot, operand) &&
           (slot->type != SLOT_LANE_MASK || operand->reg == REG_VCC || has_full_form(chip, inst));
}

OUT_OF_LINE static bool is_plain_result(const Chip *chip, const Inst *inst, const Slot *slot,
                                        const Operand *result) {
    return is_plain_register(chip, inst, slot, result);
}

static unsigned constant_reads(const Chip *chip, const Inst *inst, const Slot *slot,
                               const Operand *constant) {
    if (constant->modifiers || !(slot->accepts & ACCEPTS_CONSTANT) ||
        slot->type >= SLOT_IMMEDIATE || type_is_16_bit(slot->type))
        return NOT_PLAIN;
    if (constant_operand_code(chip, *slot, *constant) != CODE_LITERAL)
        return 0;
    bool takes_literal = chip_has(chip, FEATURE_VOP3_LITERAL) || opcode_is_salu(inst->opcode) ||
                         !has_full_form(chip, inst);
    bool is_word = slot->type == SLOT_I32 || slot->type == SLOT_F32;
    return takes_literal && is_word && !(slot->traits & SLOT_INLINE_ONLY) ? 1 : NOT_PLAIN;
}

OUT_OF_LINE static unsigned source_reads(const Chip *chip, const Inst *inst, const Slot *slot,
                                         const Operand *source) {
    if (source != inst_sources(inst) && (slot->accepts & ACCEPTS_VGPR) &&
        !has_full_form(chip, inst))
        return NOT_PLAIN;
    if (operand_is_constant(*source))
        return constant_reads(chip, inst, slot, source);
    if (!is_plain_register(chip, inst, slot, source))
        return NOT_PLAIN;
    return source->kind == OPERAND_SGPR && opcode_is_valu(inst->opcode);
}

unsigned plain_scalar_reads(const Chip *chip, const Inst *inst) {
    if (!has_plain_shape(chip, inst))
        return NOT_PLAIN;
    const OpcodeInfo *row = inst_row(inst);
    const Operand *sources = inst_sources(inst);
    const Operand *end = inst_extras(inst);
    if ((row->flags & OPCODE_TIED) && are_known_to_differ(inst_defs(inst), end - 1))
        return NOT_PLAIN;
    const Operand *operand = inst_defs(inst);
    for (const Slot *slot = row->defs; operand < sources; slot++, operand++)
        if (!is_plain_vgpr(slot, operand) && !is_plain_result(chip, inst, slot, operand))
            return NOT_PLAIN;
    unsigned reads = 0;
    for (const Slot *slot = row->sources; operand < end; slot++, operand++)
        if (!is_plain_vgpr(slot, operand))
            reads += source_reads(chip, inst, slot, operand);
    return reads;
}

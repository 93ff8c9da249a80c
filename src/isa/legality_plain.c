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
    return (formats >> row->format & 1) && !(row->flags & special) &&
           !(row->implicit_uses & IMPLICIT_M0) && row->source_count <= MAX_ENCODED_SOURCES &&
           (row->def_count < 2 || row->format == FORMAT_VOP2) && !slot_is_packed(row->sources[0]);
}

static bool has_plain_shape(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count != opcode_def_count(chip, inst->opcode) ||
        inst->source_count != row->source_count || !is_plain_row(row) ||
        (inst->alu.clamp | inst->alu.omod | inst->alu.byte_select))
        return false;
    if (encoding_is_dual(inst->encoding))
        return opcode_has_encoding(chip, inst->opcode, (Encoding)inst->encoding);
    return chip_has_opcode(chip, inst->opcode) &&
           (inst->encoding == ENCODING_NATIVE ||
            (inst->encoding == ENCODING_E32 &&
             opcode_short_format(chip, inst->opcode) != FORMAT_VOP3));
}

static inline bool is_plain_register(const Chip *chip, const Slot *slot, const Operand *operand,
                                     bool is_short) {
    return is_plainly_fit(chip, slot, operand) &&
           !(slot->type == SLOT_LANE_MASK && is_short && operand->reg != REG_VCC);
}

static unsigned constant_reads(const Chip *chip, const Slot *slot, const Operand *constant,
                               bool takes_literal) {
    if (!(slot->accepts & ACCEPTS_CONSTANT) || slot->type >= SLOT_IMMEDIATE ||
        type_is_16_bit(slot->type))
        return NOT_PLAIN;
    if (constant_operand_code(chip, *slot, *constant) != CODE_LITERAL)
        return 0;
    bool is_word = slot->type == SLOT_I32 || slot->type == SLOT_F32;
    return takes_literal && is_word && !(slot->traits & SLOT_INLINE_ONLY) ? 1 : NOT_PLAIN;
}

unsigned plain_scalar_reads(const Chip *chip, const Inst *inst) {
    if (!has_plain_shape(chip, inst))
        return NOT_PLAIN;
    const OpcodeInfo *row = inst_row(inst);
    bool is_scalar = row->format < FORMAT_VOP1;
    bool is_short = !has_full_form(chip, inst);
    const Operand *operand = inst->operands;
    for (const Slot *slot = row->defs; operand < inst_sources(inst); slot++, operand++)
        if (operand->modifiers || !is_plain_register(chip, slot, operand, is_short))
            return NOT_PLAIN;

    unsigned reads = 0;
    for (const Slot *slot = row->sources; operand < inst_extras(inst); slot++, operand++) {
        if (operand->modifiers)
            return NOT_PLAIN;
        if (operand->kind != OPERAND_VGPR && is_short && slot != row->sources &&
            (slot->accepts & ACCEPTS_VGPR))
            return NOT_PLAIN;
        if (operand_is_constant(*operand))
            reads += constant_reads(chip, slot, operand,
                                    is_scalar || is_short || chip_has(chip, FEATURE_VOP3_LITERAL));
        else if (is_plain_register(chip, slot, operand, is_short))
            reads += operand->kind == OPERAND_SGPR && !is_scalar;
        else
            return NOT_PLAIN;
    }
    if ((row->flags & OPCODE_TIED) && are_known_to_differ(inst->operands, operand - 1))
        return NOT_PLAIN;
    return reads;
}

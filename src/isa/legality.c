// The rules that all instructions share, and those of the ALUs. rules.h names the other files.
// Each function returns the broken rule, or NULL.
#include "isa/legality.h"

#include "isa/dpp.h"
#include "isa/form.h"
#include "isa/operand_code.h"
#include "isa/rules.h"

enum {
    MAX_SCALAR_READS = 2 * MAX_SOURCE_SLOTS,
    VGPR_BANKS = 4,
};

// What the sweep over the operands finds out for the later rules, most of which it spares.
typedef struct {
    unsigned modifiers; // Of all operands together.
    bool writes_m0;
    // The distinct scalar registers and the literal that the instruction reads.
    const Operand *registers[MAX_SCALAR_READS];
    unsigned register_count;
    bool reads_implicit_vcc; // llvm-mc counts it even beside the same register as a source.
    const Operand *literal;
    uint32_t literal_word;
    bool literal_is_wide;
    unsigned literal_reads; // A literal read both as 32 and as 64 bits counts twice.
} Findings;

unsigned register_alignment(const Chip *chip, OperandKind file, unsigned dwords) {
    if (dwords < 2)
        return 1;
    if (file == OPERAND_SGPR)
        return dwords == 2 ? 2 : 4;
    return chip_has(chip, FEATURE_ALIGNED_VGPR_TUPLES) ? 2 : 1;
}

static const char *special_register_rule(const Chip *chip, const Operand *operand) {
    unsigned code = special_register_code(chip, operand->reg);
    if (code == CODE_INVALID)
        return "the chip has no such register";
    if (operand->dwords == 1 || operand->reg == REG_NULL || code >= CODE_ZERO)
        return NULL;

    unsigned last = operand->reg + operand->dwords - 1U;
    bool is_ttmp_tuple =
        operand->reg >= REG_TTMP0 && last < REG_M0 && is_power_of_two(operand->dwords);
    if ((!is_ttmp_tuple && (operand->dwords > 2 || operand->reg == REG_M0)) ||
        special_register_code(chip, last) == CODE_INVALID)
        return "the register tuple runs past the end of its file";
    if (code % register_alignment(chip, OPERAND_SGPR, operand->dwords) != 0)
        return "misaligned register tuple";
    return NULL;
}

static inline const char *register_rule(const Chip *chip, const Inst *inst, Slot slot,
                                        const Operand *operand, unsigned dwords) {
    static const uint8_t needed[] = {[OPERAND_SGPR] = ACCEPTS_SGPR,
                                     [OPERAND_VGPR] = ACCEPTS_VGPR,
                                     [OPERAND_AGPR] = ACCEPTS_AGPR};
    if (!(slot.accepts & needed[operand->kind]))
        return "an operand is in the wrong register file";
    if (dwords == 0 || (operand->dwords != dwords && operand->reg != REG_NULL))
        return "a register operand has the wrong width";
    if (operand->reg == REG_NONE)
        return NULL;
    if (operand->reg >= REG_COUNT || register_file(operand->reg) != operand->kind)
        return "an operand's register is not in its register file";

    bool is_scalar = operand->kind == OPERAND_SGPR;
    if (is_scalar && operand->reg >= chip->addressable_sgprs) {
        if (operand->reg > REG_MODE && !(slot.accepts & ACCEPTS_CONSTANT))
            return "a read-only register is allowed only where a constant is";
        if (operand->reg == REG_NULL && dwords > 2)
            return "null is at most 64 bits wide";
        return special_register_rule(chip, operand);
    }
    if (dwords == 1)
        return NULL;
    unsigned file_size = is_scalar ? chip->addressable_sgprs : REG_AGPR0 - REG_VGPR0;
    if (operand->reg % REG_VGPR0 + dwords > file_size)
        return "the register tuple runs past the end of its file";
    if ((operand->reg & (register_alignment(chip, operand->kind, dwords) - 1)) != 0 &&
        inst->opcode != OP_DS_READ_B96_TR_B6)
        return "misaligned register tuple";
    return NULL;
}

static bool same_register(const Operand *a, const Operand *b) {
    if (a->kind != b->kind || a->dwords != b->dwords)
        return false;
    if (a->reg != REG_NONE && b->reg != REG_NONE)
        return a->reg == b->reg;
    return a->temp == b->temp && a->part == b->part;
}

static bool same_value(const Operand *a, const Operand *b) {
    if (operand_is_register(*a))
        return same_register(a, b);
    return a->kind == b->kind && operand_bits(*a) == operand_bits(*b);
}

static void note_scalar_register(Findings *found, const Operand *operand) {
    if (operand->reg == REG_NULL || operand->reg == REG_LDS_DIRECT)
        return;
    for (unsigned i = 0; i < found->register_count; i++)
        if (same_register(found->registers[i], operand))
            return;
    found->registers[found->register_count++] = operand;
}

static const char *note_literal(Findings *found, Slot slot, const Operand *operand) {
    uint32_t word = literal_word((SlotType)slot.type, *operand);
    bool is_wide = type_is_64_bit(slot.type);
    if (found->literal) {
        bool both_constant = operand_is_constant(*operand) && operand_is_constant(*found->literal);
        if (both_constant ? word != found->literal_word : !same_value(operand, found->literal))
            return "more than one literal";
    }
    if (!found->literal || is_wide != found->literal_is_wide)
        found->literal_reads++;
    found->literal = operand;
    found->literal_word = word;
    found->literal_is_wide = is_wide;
    return NULL;
}

static const char *immediate_rule(const Inst *inst, Slot slot, const Operand *operand) {
    if (operand->kind == OPERAND_BLOCK && slot.type == SLOT_BRANCH)
        return NULL;
    if (!operand_is_constant(*operand))
        return "an immediate field takes only a constant";
    uint32_t value = operand->constant.low;
    bool fits_signed = (uint32_t)sign_extend(value, 16) == value;
    bool fits = value <= (slot.traits & SLOT_BYTE ? UINT8_MAX : UINT16_MAX);
    if (inst->opcode == OP_S_SET_GPR_IDX_ON || inst->opcode == OP_S_SET_GPR_IDX_MODE)
        fits = value <= low_bits(MAX_ENCODED_SOURCES + 1); // A bit for each operand.
    else if (slot.traits & SLOT_SIGNED)
        fits = fits_signed;
    else if (opcode_format(inst->opcode) == FORMAT_SOPP)
        fits |= fits_signed; // These are bit patterns, so -1 is as good as 0xffff.
    return fits ? NULL : "the constant does not fit its immediate field";
}

static const char *inline_half_rule(const Chip *chip, const Inst *inst, Slot slot, unsigned code) {
    if (!chip_has(chip, FEATURE_16_BIT_INSTS) &&
        (code >= CODE_FIRST_FLOAT || has_full_form(chip, inst)))
        return "the chip has no 16-bit inline constants";
    bool is_scalar_transcendental = opcode_is_valu(inst->opcode) && !(slot.accepts & ACCEPTS_VGPR);
    if (code >= CODE_FIRST_FLOAT && (!type_is_float(slot.type) || is_scalar_transcendental))
        return "this 16-bit operand takes no inline float constant";
    return NULL;
}

static const char *constant_rule(const Chip *chip, const Inst *inst, Slot slot,
                                 const Operand *operand, Findings *found) {
    if (!(slot.accepts & ACCEPTS_CONSTANT))
        return "a constant where a register is needed";
    if (slot.type >= SLOT_IMMEDIATE)
        return immediate_rule(inst, slot, operand);
    if (operand->kind == OPERAND_BLOCK)
        return "only a branch takes a block";
    if (inst->opcode == OP_V_PK_FMAC_F16 && chip->family >= FAMILY_GFX11)
        return "v_pk_fmac_f16 reads constants in a way of its own on this chip";
    unsigned code = constant_operand_code(chip, slot, *operand);
    if (code != CODE_LITERAL)
        return type_is_16_bit(slot.type) || slot_is_half(chip, inst_row(inst), slot)
                   ? inline_half_rule(chip, inst, slot, code)
                   : NULL;
    if (slot.traits & SLOT_INLINE_ONLY)
        return "a literal where only an inline constant is allowed";
    if (operand_is_constant(*operand) && !literal_fits((SlotType)slot.type, operand_bits(*operand)))
        return "the 64-bit constant does not fit a 32-bit literal";
    if (slot.type == SLOT_F64 && (operand->modifiers & (MOD_NEG | MOD_ABS)))
        return "a modifier on an f64 literal must be folded into it"; // Assembly cannot spell it.
    bool loses_high_half = type_is_16_bit(slot.type) ? operand->modifiers & MOD_HIGH
                                                     : slot_is_half(chip, inst_row(inst), slot);
    if (loses_high_half && (!operand_is_constant(*operand) || operand->constant.low > UINT16_MAX))
        return "the literal does not fit a 16-bit operand";
    return note_literal(found, slot, operand);
}

static inline void note_scalar_source(const Chip *chip, const Inst *inst, const Slot *slot,
                                      const Operand *source, Findings *found) {
    if (slot->type == SLOT_LANE_MASK && !has_full_form(chip, inst))
        found->reads_implicit_vcc = true;
    else
        note_scalar_register(found, source);
}

OUT_OF_LINE static const char *result_rule(const Chip *chip, const Inst *inst, unsigned index,
                                           Findings *found) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *result = &inst_defs(inst)[index];
    if (!operand_is_register(*result))
        return "a result is not a register";
    unsigned dwords = row->defs[index].dwords;
    if (dwords == 0 || row->format >= FORMAT_MUBUF)
        dwords = inst_def_dwords(chip, inst, index);
    if (row->format == FORMAT_MIMG && result->dwords == dwords + image_spare_dwords(chip, inst))
        dwords = result->dwords;
    found->writes_m0 |= result->reg == REG_M0;
    return register_rule(chip, inst, row->defs[index], result, dwords);
}

OUT_OF_LINE static const char *source_rule(const Chip *chip, const Inst *inst, unsigned index,
                                           Findings *found) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *operand = &inst_sources(inst)[index];
    Slot slot = source_slot(inst, index, operand->modifiers);
    if (operand->kind == OPERAND_NONE)
        return slot.accepts & ACCEPTS_NONE ? NULL : "an operand is missing";
    if (!operand_is_register(*operand))
        return constant_rule(chip, inst, slot, operand, found);

    unsigned dwords = slot.dwords;
    if (dwords == 0 || row->format >= FORMAT_MUBUF)
        dwords = inst_source_dwords(chip, inst, index);
    if (row->format == FORMAT_MIMG && index == IMAGE_ADDRESS && chip->family < FAMILY_GFX10)
        dwords = MAX(dwords, operand->dwords);
    if (row->format == FORMAT_MIMG && index == IMAGE_DATA &&
        operand->dwords == dwords + image_spare_dwords(chip, inst))
        dwords = operand->dwords;
    if (operand->kind == OPERAND_SGPR)
        note_scalar_source(chip, inst, &slot, operand, found);
    return register_rule(chip, inst, slot, operand, dwords);
}

static const char *operand_count_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned def_count = opcode_def_count(chip, inst->opcode);
    if ((row->flags & OPCODE_TO_LDS) && (inst->memory.flags & MEMORY_LDS))
        def_count = 0;
    if (inst->def_count != def_count && !(inst->def_count == 0 && row_is_atomic(row)))
        return "wrong number of results";

    unsigned source_count = row->source_count;
    if (inst->encoding > ENCODING_E32)
        source_count += encoding_adds_old_value(inst);
    if (inst->source_count == source_count)
        return NULL;
    if (inst->source_count > source_count)
        return row->format == FORMAT_MIMG &&
                       inst->source_count <= IMAGE_ADDRESS + MAX_IMAGE_ADDRESS_PARTS
                   ? NULL
                   : "too many sources";
    for (unsigned i = inst->source_count; i < source_count; i++)
        if (!(source_slot(inst, i, 0).accepts & ACCEPTS_NONE))
            return "too few sources";
    return NULL;
}

static const char *tie_rule(const Inst *inst) {
    int tied = inst_tied_source(inst);
    if (tied >= 0 && are_known_to_differ(&inst_defs(inst)[0], &inst_sources(inst)[tied]))
        return "a tied source is not in the register of its result";
    if (inst->def_count == 2 && !row_has_carry_out(inst_row(inst)) &&
        are_known_to_differ(&inst_defs(inst)[1], &inst_sources(inst)[0]))
        return "the second result is not in the register of the source it is tied to";
    return NULL;
}

static const char *operands_rule(const Chip *chip, const Inst *inst, Findings *found) {
    const OpcodeInfo *row = inst_row(inst);
    bool has_fixed_widths = !format_is_texture(row->format);
    unsigned plain_sources = has_fixed_widths ? row->source_count : 0;
    unsigned modifiers = 0;
    const Operand *operand = inst->operands;
    for (unsigned i = 0; i < inst->def_count; i++, operand++) {
        modifiers |= operand->modifiers;
        if (!has_fixed_widths || !is_plainly_fit(chip, &row->defs[i], operand))
            RETURN_IF_BROKEN(result_rule(chip, inst, i, found));
    }
    for (unsigned i = 0; i < inst->source_count; i++, operand++) {
        modifiers |= operand->modifiers;
        if (i >= plain_sources || !is_plainly_fit(chip, &row->sources[i], operand))
            RETURN_IF_BROKEN(source_rule(chip, inst, i, found));
        else if (operand->kind == OPERAND_SGPR)
            note_scalar_source(chip, inst, &row->sources[i], operand, found);
    }
    found->modifiers = modifiers;
    bool may_have_ties =
        (row->flags & (OPCODE_TIED | OPCODE_STORES)) || inst->encoding > ENCODING_E32;
    return may_have_ties ? tie_rule(inst) : NULL;
}

static inline const char *short_operand_rule(const Chip *chip, const Inst *inst, const Slot *slot,
                                             const Operand *operand) {
    if (slot->type == SLOT_LANE_MASK && operand->reg != REG_VCC)
        return "a lane mask must be VCC in a short encoding";
    if ((slot->traits & SLOT_HALF) && operand->kind == OPERAND_VGPR &&
        slot_is_half(chip, inst_row(inst), *slot) &&
        operand->reg >= REG_VGPR0 + HALF_REGISTER_LIMIT)
        return "a 16-bit operand of a short encoding must be known to be in v0 to v127";
    return NULL;
}

static const char *short_form_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    bool has_scalars =
        inst->encoding == ENCODING_SDWA && chip_has(chip, FEATURE_SDWA_SCALAR_SOURCES);
    if (row_is_permlane(row) && (inst->alu.fetch_inactive || inst->alu.bound_control))
        return "fi and bound_ctrl need the VOP3 encoding";
    if (inst->opcode == OP_V_WRITELANE_B32 && !operand_is_register(inst_sources(inst)[0]) &&
        constant_operand_code(chip, row->sources[0], inst_sources(inst)[0]) == CODE_LITERAL)
        return "v_writelane takes no literal on this chip";
    if (!(has_scalars && row_is_compare(row)))
        for (unsigned i = 0; i < inst->def_count; i++)
            RETURN_IF_BROKEN(short_operand_rule(chip, inst, &row->defs[i], &inst_defs(inst)[i]));
    for (unsigned i = 0; i < row->source_count; i++) {
        const Operand *source = &inst_sources(inst)[i];
        RETURN_IF_BROKEN(short_operand_rule(chip, inst, &row->sources[i], source));
        bool must_be_vgpr = i > 0 || inst->encoding == ENCODING_SDWA;
        if (must_be_vgpr && !has_scalars && (row->sources[i].accepts & ACCEPTS_VGPR) &&
            source->kind != OPERAND_VGPR)
            return i > 0 ? "only the first source of a short encoding may be other than a VGPR"
                         : "SDWA takes only VGPRs on this chip";
    }
    return NULL;
}

static const char *dpp_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *sources = inst_sources(inst);
    if (sources[0].kind != OPERAND_VGPR)
        return "the first source of DPP must be a VGPR";
    if (row->source_count > 1 && sources[1].kind != OPERAND_VGPR &&
        (!chip_has(chip, FEATURE_DPP_SCALAR_SOURCE) || row->format == FORMAT_VOP3P))
        return "the second source of this DPP instruction must be a VGPR";
    if ((row->flags & OPCODE_DOT) && row->sources[0].type == SLOT_I32 &&
        sources[2].kind != OPERAND_VGPR)
        return "the third source of this DPP instruction must be a VGPR";
    if (inst->alu.fetch_inactive && !chip_has(chip, FEATURE_DPP8))
        return "DPP cannot fetch inactive lanes on this chip";
    if (encoding_is_dpp8(inst->encoding))
        return inst->alu.dpp_control >> (DPP8_LANES * DPP8_SELECT_BITS) ? "no such DPP8 control"
                                                                        : NULL;
    const DppPattern *pattern = find_dpp_pattern(chip, inst->alu.dpp_control);
    if (!pattern || inst->alu.row_mask > DPP_FULL_MASK || inst->alu.bank_mask > DPP_FULL_MASK)
        return "the chip has no such DPP control";
    if ((row->defs[0].dwords > 1 || row->sources[0].dwords > 1) && pattern->base != DPP_ROW_SHARE)
        return "64-bit DPP takes only row_newbcast";
    return NULL;
}

static unsigned constant_bus_reads(const Findings *found) {
    return found->register_count + found->reads_implicit_vcc + found->literal_reads;
}

// The mask of v_div_fmas is an implicit VCC too, although the instruction has the full form.
static bool names_its_implicit_mask(const Inst *inst) {
    const Operand *mask = &inst_sources(inst)[inst->source_count - 1];
    for (const Operand *source = inst_sources(inst); source < mask; source++)
        if (source->kind == OPERAND_SGPR && same_register(source, mask))
            return true;
    return false;
}

static const char *constant_bus_rule(const Chip *chip, const Inst *inst, const Findings *found) {
    unsigned count = constant_bus_reads(found);
    if (inst_row(inst)->implicit_uses & IMPLICIT_M0) {
        bool is_counted = found->register_count > 0 && found->registers[0]->reg == REG_M0;
        count += !is_counted;
    }
    if (inst->opcode == OP_V_DIV_FMAS_F32 || inst->opcode == OP_V_DIV_FMAS_F64)
        count += names_its_implicit_mask(inst);
    if (count <= 1)
        return NULL;
    unsigned limit = chip->constant_bus_limit;
    switch (inst->opcode) {
    case OP_V_LSHLREV_B64:
    case OP_V_LSHRREV_B64:
    case OP_V_ASHRREV_I64: limit = 1; break;
    case OP_V_WRITELANE_B32:
        if (operand_overlaps(inst_sources(inst)[1], REG_M0, 1))
            limit = 2;
        break;
    default: break;
    }
    return count > limit ? "too many constant bus reads" : NULL;
}

static const char *mfma_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    const Operand *result = &inst_defs(inst)[0];
    const Operand *addend = &inst_sources(inst)[2];
    if (result->kind != OPERAND_AGPR && !chip_has(chip, FEATURE_UNIFIED_VGPR_FILE))
        return "an MFMA result must be in AGPRs on this chip";
    if (inst->alu.cbsz > 7 || inst->alu.abid > 15 || inst->alu.blgp > 7 ||
        (row->sources[0].dwords == 0 && inst->alu.abid != 0))
        return "no such cbsz, abid or blgp";
    if (row->flags & OPCODE_SPARSE)
        return inst->alu.blgp != 0 ? "a sparse MFMA has no blgp" : NULL;
    if (!operand_is_register(*addend))
        return chip_has(chip, FEATURE_BUG_MFMA_CONSTANT) ? "an MFMA takes no constant on this chip"
                                                         : NULL;
    return addend->kind != result->kind ? "an MFMA's C and result must be in one register file"
                                        : NULL;
}

static const char *overlap_rule(const Inst *inst) {
    const Operand *result = &inst_defs(inst)[0];
    if (result->reg == REG_NONE)
        return NULL;
    for (unsigned i = 0; i < untied_source_count(inst_row(inst)); i++) {
        const Operand *source = &inst_sources(inst)[i];
        bool accumulates = opcode_is(inst->opcode, OPCODE_MATRIX) && i == 2 &&
                           !opcode_is(inst->opcode, OPCODE_SPARSE) && same_register(result, source);
        if (!accumulates && operand_overlaps(*source, result->reg, result->dwords))
            return "the result overlaps a source";
    }
    return NULL;
}

static const char *particular_opcode_rule(const Chip *chip, const Inst *inst) {
    const Operand *sources = inst_sources(inst);
    switch (inst->opcode) {
    case OP_V_DIV_FMAS_F32:
    case OP_V_DIV_FMAS_F64:
        return sources[3].reg != REG_VCC ? "v_div_fmas reads its lane mask from VCC" : NULL;
    case OP_V_DIV_SCALE_F32:
    case OP_V_DIV_SCALE_F64:
        return same_value(&sources[0], &sources[1]) || same_value(&sources[0], &sources[2])
                   ? NULL
                   : "the first source of v_div_scale must be one of the other two";
    case OP_V_ACCVGPR_WRITE_B32:
        return sources[0].kind == OPERAND_SGPR && !chip_has(chip, FEATURE_UNIFIED_VGPR_FILE)
                   ? "v_accvgpr_write cannot read an SGPR on this chip"
                   : NULL;
    default: break;
    }
    if (opcode_is(inst->opcode, OPCODE_TRANSCENDENTAL) &&
        operand_overlaps(inst_defs(inst)[0], REG_EXEC, 2))
        return "a scalar transcendental cannot write EXEC";
    return row_is_mfma(inst_row(inst)) ? mfma_rule(chip, inst) : NULL;
}

// `modifiers` are those of all operands together. A packed source may be wrong for lack of one.
static bool may_break_modifier_rules(const Inst *inst, unsigned modifiers) {
    return (modifiers | inst->alu.clamp | inst->alu.omod | inst->alu.byte_select) != 0 ||
           slot_is_packed(inst_row(inst)->sources[0]) || opcode_is(inst->opcode, OPCODE_DOT);
}

static const char *vector_alu_rule(const Chip *chip, const Inst *inst, const Findings *found) {
    bool is_full = has_full_form(chip, inst);
    if (found->literal) {
        if (inst->encoding >= ENCODING_SDWA && !encoding_is_dual(inst->encoding))
            return "SDWA and DPP take no literal";
        if (is_full && !chip_has(chip, FEATURE_VOP3_LITERAL))
            return "VOP3 takes no literal on this chip";
    }
    RETURN_IF_BROKEN(constant_bus_rule(chip, inst, found));
    if (may_break_modifier_rules(inst, found->modifiers))
        RETURN_IF_BROKEN(modifiers_broken_rule(chip, inst));
    if (!is_full)
        RETURN_IF_BROKEN(short_form_rule(chip, inst));
    if (encoding_is_dpp(inst->encoding))
        RETURN_IF_BROKEN(dpp_rule(chip, inst));
    if (inst->encoding == ENCODING_SDWA &&
        inst->alu.sdwa_unused >
            (sdwa_selects_result(inst_row(inst)) ? UNUSED_PRESERVE : UNUSED_PAD))
        return "no such treatment of unused bits";
    if (found->writes_m0)
        return "only a scalar instruction may write M0";
    if (opcode_needs_halves(inst->opcode) && !uses_half_syntax(chip, inst))
        return "this opcode takes only half registers";
    if (inst_row(inst)->format < FORMAT_VOP3)
        return NULL;
    RETURN_IF_BROKEN(particular_opcode_rule(chip, inst));
    return inst_is_early_clobber(chip, inst) ? overlap_rule(inst) : NULL;
}

static const char *scalar_alu_rule(const Chip *chip, const Inst *inst) {
    Operand first = source_or_none(inst, 0);
    switch (inst->opcode) {
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAITCNT_VMCNT:
    case OP_S_WAITCNT_EXPCNT:
    case OP_S_WAITCNT_LGKMCNT:
        return chip->family >= FAMILY_GFX11 && first.reg != REG_NULL
                   ? "the register of this wait must be null on this chip"
                   : NULL;
    case OP_S_BARRIER_INIT:
    case OP_S_BARRIER_JOIN:
    case OP_S_BARRIER_SIGNAL:
    case OP_S_BARRIER_SIGNAL_ISFIRST:
    case OP_S_GET_BARRIER_STATE:
        if (operand_is_register(first) ? first.reg == REG_M0
                                       : (int32_t)first.constant.low <= MOST_BARRIER_ID &&
                                             (int32_t)first.constant.low >= -MOST_BARRIER_ID)
            return NULL;
        return "a barrier is named by M0 or by a small integer";
    default: return NULL;
    }
}

static const char *broken_rule(const Chip *chip, const Inst *inst, Findings *found) {
    if (!(inst->encoding == ENCODING_NATIVE
              ? chip_has_opcode(chip, inst->opcode)
              : opcode_has_encoding(chip, inst->opcode, (Encoding)inst->encoding)))
        return chip_has_opcode(chip, inst->opcode) ? "the opcode has no such encoding on this chip"
                                                   : "the chip does not have this opcode";
    RETURN_IF_BROKEN(operand_count_rule(chip, inst));
    found->writes_m0 = found->reads_implicit_vcc = false;
    found->register_count = found->literal_reads = 0;
    found->literal = NULL;
    RETURN_IF_BROKEN(operands_rule(chip, inst, found));
    if (opcode_is_valu(inst->opcode))
        return vector_alu_rule(chip, inst, found);
    if (found->modifiers & ~MOD_LITERAL)
        return "only vector ALU instructions take modifiers";
    return opcode_is_salu(inst->opcode) ? scalar_alu_rule(chip, inst)
                                        : memory_broken_rule(chip, inst);
}

const char *first_broken_rule(const Chip *chip, const Inst *inst) {
    Findings found;
    return broken_rule(chip, inst, &found);
}

const char *inst_broken_rule(const Chip *chip, const Inst *inst) {
    if (plain_scalar_reads(chip, inst) < NOT_PLAIN)
        return NULL;
    if (opcode_format(inst->opcode) == FORMAT_PSEUDO)
        return inst->opcode == OP_NONE ? "the chip does not have this opcode" : NULL;
    return first_broken_rule(chip, inst);
}

// The VGPR that a half reads through one of the three ports, or REG_NONE. The factor of v_fmamk
// that is no literal goes through the third.
static unsigned dual_port_register(const Inst *half, unsigned port) {
    Operand source = source_or_none(half, port);
    return source.kind == OPERAND_VGPR ? source.reg : REG_NONE;
}

static const char *dual_bank_rule(const Chip *chip, const Inst *x, const Inst *y) {
    unsigned x_result = inst_defs(x)[0].reg;
    unsigned y_result = inst_defs(y)[0].reg;
    if (x_result == REG_NONE || y_result == REG_NONE)
        return "dual issue needs physical registers";
    if ((x_result ^ y_result) % 2 == 0)
        return "dual issue needs one even and one odd result";
    if (x->opcode == OP_V_MOV_B32 && y->opcode == OP_V_MOV_B32 && chip->family >= FAMILY_GFX12)
        return NULL;
    for (unsigned port = 0; port < MAX_ENCODED_SOURCES; port++) {
        unsigned banks = port < 2 ? VGPR_BANKS : 2;
        unsigned x_source = dual_port_register(x, port);
        unsigned y_source = dual_port_register(y, port);
        if (x_source != REG_NONE && y_source != REG_NONE && (x_source ^ y_source) % banks == 0)
            return "dual issue reads two sources from one VGPR bank";
    }
    return NULL;
}

static bool reads_result_of(const Inst *reader, const Inst *writer) {
    for (unsigned i = 0; i < reader->source_count; i++)
        if (operand_overlaps(inst_sources(reader)[i], inst_defs(writer)[0].reg, 1))
            return true;
    return false;
}

const char *dual_issue_hardware_rule(const Chip *chip, const Inst *x, const Inst *y) {
    // Judge each as a half, so that a pass can ask before it changes the encodings.
    Inst halves[2] = {*x, *y};
    for (unsigned i = 0; i < 2; i++) {
        if (halves[i].encoding > ENCODING_E32 && !encoding_is_dual(halves[i].encoding))
            return "SDWA and DPP cannot be dual-issued";
        halves[i].encoding = (uint8_t)(ENCODING_DUAL_X + i);
    }
    // The banks rule out most pairs, and are the quickest to ask.
    if (x->def_count == 1 && y->def_count == 1)
        RETURN_IF_BROKEN(dual_bank_rule(chip, x, y));
    if (plain_scalar_reads(chip, &halves[0]) + plain_scalar_reads(chip, &halves[1]) < NOT_PLAIN)
        return NULL;
    Findings found[2];
    for (unsigned i = 0; i < 2; i++)
        RETURN_IF_BROKEN(broken_rule(chip, &halves[i], &found[i]));
    for (unsigned i = 0; i < found[1].register_count; i++)
        note_scalar_register(&found[0], found[1].registers[i]);
    if (found[1].literal)
        RETURN_IF_BROKEN(note_literal(&found[0], (Slot){.type = SLOT_I32}, found[1].literal));
    found[0].reads_implicit_vcc |= found[1].reads_implicit_vcc;
    return constant_bus_reads(&found[0]) > chip->constant_bus_limit
               ? "too many constant bus reads for dual issue"
               : NULL;
}

const char *dual_issue_broken_rule(const Chip *chip, const Inst *x, const Inst *y) {
    RETURN_IF_BROKEN(dual_issue_hardware_rule(chip, x, y));
    // Both halves read before either writes, so X may read what Y writes, as it would in sequence.
    return reads_result_of(y, x) ? "the second half of a dual issue reads the first's result"
                                 : NULL;
}

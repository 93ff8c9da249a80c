// Words to instructions: layout.c takes out the field values, and each format reads its own.
// Bits that an instruction has no use for are ignored.
#include "isa/encoding.h"

#include "isa/form.h"
#include "isa/layout.h"
#include "isa/operand_code.h"

typedef struct {
    const Chip *chip;
    const uint32_t *words;
    size_t available;
    unsigned word_count; // So far, without the literal.
    bool has_literal;
    bool failed;
} Decoder;

static FieldValues take_fields(Decoder *decoder, unsigned kind) {
    const Layout *layout = find_layout(decoder->chip, kind);
    FieldValues values = {0};
    if (decoder->word_count + layout->word_count > decoder->available) {
        decoder->failed = true;
        return values;
    }
    unpack_fields(layout, decoder->words + decoder->word_count, &values);
    decoder->word_count += layout->word_count;
    return values;
}

static uint32_t next_word(Decoder *decoder) {
    if (decoder->word_count < decoder->available)
        return decoder->words[decoder->word_count];
    decoder->failed = true;
    return 0;
}

static Operand register_operand(Decoder *decoder, unsigned code, unsigned dwords) {
    unsigned reg = register_from_code(decoder->chip, code);
    if (reg == REG_NONE || (reg >= REG_VGPR0 && reg + dwords > REG_AGPR0)) {
        decoder->failed = true;
        return operand_none();
    }
    return operand_physical(reg, dwords);
}

// For a field without the top bit of an operand code, which the slot then supplies.
static unsigned complete_code(Slot slot, unsigned field) {
    return slot.accepts & (ACCEPTS_VGPR | ACCEPTS_AGPR) ? CODE_VGPR0 | field : field;
}

static void move_to_agprs(Operand *operand) {
    if (operand->kind == OPERAND_VGPR) {
        operand->kind = OPERAND_AGPR;
        operand->reg += REG_AGPR0 - REG_VGPR0;
    }
}

static void set_def(Decoder *decoder, Inst *inst, unsigned index, unsigned field) {
    Slot slot = inst_row(inst)->defs[index];
    Operand *def = &inst_defs(inst)[index];
    *def = register_operand(decoder, complete_code(slot, field),
                            inst_def_dwords(decoder->chip, inst, index));
    if (slot.accepts == ACCEPTS_AGPR)
        move_to_agprs(def);
}

// Keeps the modifiers that the source has been given already.
static void set_source(Decoder *decoder, Inst *inst, unsigned index, unsigned code) {
    Operand *source = &inst_sources(inst)[index];
    unsigned modifiers = source->modifiers;
    Slot slot = source_slot(inst, index, modifiers);
    if (slot.type >= SLOT_IMMEDIATE) {
        *source =
            operand_constant(slot.traits & SLOT_SIGNED ? (uint32_t)sign_extend(code, 16) : code);
    } else if (code == CODE_LITERAL || (slot.traits & SLOT_LITERAL_ONLY)) {
        uint32_t literal = next_word(decoder);
        bool reads_low_half = type_is_16_bit(slot.type) && !(modifiers & MOD_HIGH);
        *source = constant_from_literal(decoder->chip, slot,
                                        reads_low_half ? (uint16_t)literal : literal);
        decoder->has_literal = true;
    } else if (!constant_from_code(decoder->chip, (SlotType)slot.type, code, source)) {
        *source = register_operand(decoder, code, inst_source_dwords(decoder->chip, inst, index));
        if (slot.accepts == ACCEPTS_AGPR)
            move_to_agprs(source);
    }
    if (slot_is_packed(slot) && !source_encodes_op_sel_hi(inst, index))
        modifiers |= MOD_OP_SEL_HI;
    source->modifiers |= modifiers;
}

static Inst *start(Decoder *decoder, InstBuffer *out, Opcode opcode, Encoding encoding) {
    if (!opcode_has_encoding(decoder->chip, opcode, encoding))
        decoder->failed = true;
    Inst *inst = start_inst(out, opcode, encoding, opcode_def_count(decoder->chip, opcode),
                            opcode_table[opcode].source_count);
    if (uses_half_syntax(decoder->chip, inst) || opcode_needs_halves(opcode))
        inst->flags |= INST_TRUE16;
    return inst;
}

static void decode_scalar(Decoder *decoder, Format format, InstBuffer *out) {
    FieldValues values = take_fields(decoder, format);
    Opcode opcode = opcode_from_number(decoder->chip, format, values.of[FIELD_OPCODE]);
    Inst *inst = start(decoder, out, opcode, ENCODING_NATIVE);
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count > 0)
        set_def(decoder, inst, 0, values.of[FIELD_RESULT]);

    unsigned next_field = FIELD_SOURCE0;
    for (unsigned i = 0; i < untied_source_count(row); i++) {
        Slot slot = row->sources[i];
        unsigned field = slot.type >= SLOT_IMMEDIATE ? FIELD_IMMEDIATE : FIELD_RESULT;
        if (format != FORMAT_SOPK && format != FORMAT_SOPP && !(slot.traits & SLOT_LITERAL_ONLY))
            field = next_field++;
        set_source(decoder, inst, i, values.of[field]);
    }
}

static Encoding encoding_from_first_source(unsigned code, bool is_full) {
    switch (code) {
    case CODE_SDWA: return ENCODING_SDWA;
    case CODE_DPP: return is_full ? ENCODING_E64_DPP : ENCODING_DPP;
    case CODE_DPP8:
    case CODE_DPP8_FETCH_INACTIVE: return is_full ? ENCODING_E64_DPP8 : ENCODING_DPP8;
    default: return is_full ? ENCODING_NATIVE : ENCODING_E32;
    }
}

// Takes the word that DPP adds, and puts the true first source into `values`.
static void decode_dpp(Decoder *decoder, Inst *inst, FieldValues *values) {
    bool is_dpp8 = encoding_is_dpp8(inst->encoding);
    FieldValues dpp = take_fields(decoder, is_dpp8 ? LAYOUT_DPP8 : LAYOUT_DPP);
    inst->alu.dpp_control = dpp.of[FIELD_DPP_CONTROL];
    inst->alu.row_mask = (uint8_t)dpp.of[FIELD_ROW_MASK];
    inst->alu.bank_mask = (uint8_t)dpp.of[FIELD_BANK_MASK];
    inst->alu.bound_control = dpp.of[FIELD_BOUND_CONTROL];
    inst->alu.fetch_inactive =
        dpp.of[FIELD_FETCH_INACTIVE] || values->of[FIELD_SOURCE0] == CODE_DPP8_FETCH_INACTIVE;
    if (inst->encoding == ENCODING_DPP) {
        add_modifier(inst, MOD_NEG, dpp.of[FIELD_NEG]);
        add_modifier(inst, MOD_ABS, dpp.of[FIELD_ABS]);
    }
    values->of[FIELD_SOURCE0] = CODE_VGPR0 + dpp.of[FIELD_EXTENDED_SOURCE];
}

static void split_off_half(const Chip *chip, Inst *inst, Slot slot, Operand *operand) {
    if (operand->kind == OPERAND_VGPR && slot_is_half(chip, inst_row(inst), slot) &&
        operand->reg >= REG_VGPR0 + HALF_REGISTER_LIMIT) {
        operand->reg -= HALF_REGISTER_LIMIT;
        operand->modifiers |= MOD_HIGH;
        inst->flags |= INST_TRUE16;
    }
}

// FIELD_SOURCE1 must hold a whole operand code.
static void set_short_operands(Decoder *decoder, Inst *inst, const FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    for (unsigned i = 0; i < inst->def_count; i++) {
        bool is_mask = row->defs[i].type == SLOT_LANE_MASK;
        set_def(decoder, inst, i, is_mask ? REG_VCC : values->of[FIELD_RESULT]);
        split_off_half(decoder->chip, inst, row->defs[i], &inst_defs(inst)[i]);
    }
    unsigned next_field = FIELD_SOURCE0;
    for (unsigned i = 0; i < untied_source_count(row); i++) {
        Slot slot = row->sources[i];
        bool has_field = slot.type != SLOT_LANE_MASK && !(slot.traits & SLOT_LITERAL_ONLY);
        set_source(decoder, inst, i, has_field ? values->of[next_field++] : REG_VCC);
        split_off_half(decoder->chip, inst, slot, &inst_sources(inst)[i]);
    }
}

static unsigned select_modifier(Decoder *decoder, unsigned code) {
    decoder->failed |= code > SDWA_SELECT_DWORD;
    return code >= SDWA_SELECT_DWORD ? 0 : (SELECT_BYTE_0 + code) << MOD_SELECT_SHIFT;
}

static void decode_sdwa(Decoder *decoder, Inst *inst, FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    FieldValues sdwa = take_fields(decoder, LAYOUT_SDWA);
    bool has_scalars = chip_has(decoder->chip, FEATURE_SDWA_SCALAR_SOURCES);
    values->of[FIELD_SOURCE0] = CODE_VGPR0 + sdwa.of[FIELD_EXTENDED_SOURCE];
    for (unsigned i = 0; i < MIN(untied_source_count(row), 2); i++) {
        if (has_scalars && (sdwa.of[FIELD_SCALAR_SOURCES] >> i & 1))
            values->of[FIELD_SOURCE0 + i] -= CODE_VGPR0;
        inst_sources(inst)[i].modifiers = select_modifier(decoder, sdwa.of[FIELD_SELECT0 + i]);
    }
    add_modifier(inst, MOD_SEXT, sdwa.of[FIELD_SEXT]);
    add_modifier(inst, MOD_NEG, sdwa.of[FIELD_NEG]);
    add_modifier(inst, MOD_ABS, sdwa.of[FIELD_ABS]);
    set_short_operands(decoder, inst, values);

    if (row_is_compare(row) && has_scalars) {
        if (inst->def_count > 0 && (sdwa.of[FIELD_SCALAR_RESULT] & SDWA_SCALAR_RESULT_BIT))
            set_def(decoder, inst, 0, sdwa.of[FIELD_SCALAR_RESULT] - SDWA_SCALAR_RESULT_BIT);
        return;
    }
    inst->alu.clamp = sdwa.of[FIELD_CLAMP];
    if (row_is_compare(row))
        return;
    inst_defs(inst)[0].modifiers = select_modifier(decoder, sdwa.of[FIELD_RESULT_SELECT]);
    inst->alu.sdwa_unused = (uint8_t)sdwa.of[FIELD_UNUSED];
    inst->alu.omod = (uint8_t)sdwa.of[FIELD_OMOD];
    decoder->failed |= inst->alu.sdwa_unused > UNUSED_PRESERVE;
}

static void decode_short(Decoder *decoder, Format format, InstBuffer *out) {
    const Chip *chip = decoder->chip;
    FieldValues values = take_fields(decoder, format);
    unsigned number = values.of[FIELD_OPCODE];
    if (format != FORMAT_VOPC)
        number += format == FORMAT_VOP2 ? FIRST_VOP2_NUMBER : first_vop1_number(chip);
    Opcode opcode = opcode_from_number(chip, FORMAT_VOP3, number);
    Inst *inst =
        start(decoder, out, opcode, encoding_from_first_source(values.of[FIELD_SOURCE0], false));
    if (decoder->failed || opcode_short_format(chip, opcode) != format) {
        decoder->failed = true;
        return;
    }
    const OpcodeInfo *row = inst_row(inst);
    unsigned second = row->sources[1].traits & SLOT_LITERAL_ONLY ? 2 : 1;
    values.of[FIELD_SOURCE1] = complete_code(row->sources[second], values.of[FIELD_SOURCE1]);
    if (inst->encoding == ENCODING_SDWA) {
        decode_sdwa(decoder, inst, &values);
        return;
    }
    if (encoding_is_dpp(inst->encoding))
        decode_dpp(decoder, inst, &values);
    set_short_operands(decoder, inst, &values);
}

static Opcode opcode_from_dual_number(unsigned number) {
    switch (number) {
#define DUAL(name, number, ...)                                                                    \
    case number: return OP_##name;
#include "isa/opcodes/dual.def"
#undef DUAL
    default: return OP_NONE;
    }
}

static void decode_dual(Decoder *decoder, InstBuffer halves[2]) {
    unsigned first_result = 0;
    for (unsigned i = 0; i < 2; i++) {
        decoder->word_count = 0; // The halves share their words.
        FieldValues values = take_fields(decoder, LAYOUT_DUAL_X + i);
        values.of[FIELD_SOURCE1] |= CODE_VGPR0;
        if (i == 0)
            first_result = values.of[FIELD_RESULT];
        else
            values.of[FIELD_RESULT] |= ~first_result & 1;
        Opcode opcode = opcode_from_dual_number(values.of[FIELD_OPCODE]);
        Inst *inst = start(decoder, &halves[i], opcode, (Encoding)(ENCODING_DUAL_X + i));
        set_short_operands(decoder, inst, &values);
    }
    add_repeated_operands(&halves[1].inst);
}

static void set_full_operands(Decoder *decoder, Inst *inst, const FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count > 0)
        set_def(decoder, inst, 0, values->of[FIELD_RESULT]);
    if (row_has_carry_out(row))
        set_def(decoder, inst, 1, values->of[FIELD_SCALAR_RESULT]);
    for (unsigned i = 0; i < untied_source_count(row); i++) {
        if (i < MAX_ENCODED_SOURCES)
            set_source(decoder, inst, i, values->of[FIELD_SOURCE0 + i]);
        else if (row->sources[i].type == SLOT_LANE_MASK)
            set_source(decoder, inst, i, REG_VCC);
    }
}

static void decode_mfma(Decoder *decoder, Inst *inst) {
    FieldValues values = take_fields(decoder, LAYOUT_MFMA);
    inst->alu.cbsz = (uint8_t)values.of[FIELD_CBSZ];
    inst->alu.blgp = (uint8_t)values.of[FIELD_BLGP];
    if (!row_is_scaled_mfma(inst_row(inst)))
        inst->alu.abid = (uint8_t)values.of[FIELD_ABID];
    set_full_operands(decoder, inst, &values);
    for (unsigned i = 0; i < 2; i++)
        if (values.of[FIELD_ACCUMULATOR_SOURCES] >> i & 1)
            move_to_agprs(&inst_sources(inst)[i]);
    if (values.of[FIELD_ACCUMULATOR] || !chip_has(decoder->chip, FEATURE_UNIFIED_VGPR_FILE)) {
        move_to_agprs(&inst_defs(inst)[0]);
        if (!opcode_is(inst->opcode, OPCODE_SPARSE))
            move_to_agprs(&inst_sources(inst)[2]);
    }
}

// A load of scales and the MFMA after it are one instruction, if that MFMA says it is scaled.
static bool decode_scaled_mfma(Decoder *decoder, const FieldValues *scales, InstBuffer *out) {
    Decoder ahead = *decoder;
    if (!layout_matches(find_layout(decoder->chip, LAYOUT_MFMA), next_word(&ahead)))
        return false;
    FieldValues values = take_fields(&ahead, LAYOUT_MFMA);
    Opcode opcode = opcode_from_number(decoder->chip, FORMAT_VOP3P, values.of[FIELD_OPCODE]);
    if (ahead.failed || values.of[FIELD_ABID] != 1)
        return false;
    if (opcode == OP_V_MFMA_F32_16X16X128_F8F6F4)
        opcode = OP_V_MFMA_SCALE_F32_16X16X128_F8F6F4;
    else if (opcode == OP_V_MFMA_F32_32X32X64_F8F6F4)
        opcode = OP_V_MFMA_SCALE_F32_32X32X64_F8F6F4;
    else
        return false;

    Inst *inst = start(decoder, out, opcode, ENCODING_NATIVE);
    decode_mfma(decoder, inst);
    for (unsigned i = 0; i < 2; i++) {
        inst_sources(inst)[SCALE_SOURCE + i].modifiers =
            (scales->of[FIELD_OP_SEL] >> i & 1 ? MOD_HIGH : 0) |
            (scales->of[FIELD_OP_SEL_HI] >> i & 1 ? MOD_OP_SEL_HI : 0);
        set_source(decoder, inst, SCALE_SOURCE + i, scales->of[FIELD_SOURCE0 + i]);
    }
    return true;
}

static void set_full_modifiers(const Chip *chip, Inst *inst, const FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    if (opcode_is_bitop3(inst->opcode)) {
        inst->alu.byte_select = (uint8_t)(values->of[FIELD_NEG] | values->of[FIELD_ABS] << 3 |
                                          values->of[FIELD_OMOD] << 6);
        return;
    }
    add_modifier(inst, MOD_NEG, values->of[FIELD_NEG]);
    inst->alu.omod = (uint8_t)values->of[FIELD_OMOD];
    // The field of a carry takes the place of abs, and before gfx8 of clamp too.
    if (!row_has_carry_out(row) || chip->family >= FAMILY_GFX8)
        inst->alu.clamp = values->of[FIELD_CLAMP];
    if (row_has_carry_out(row))
        return;
    bool is_packed = row->format == FORMAT_VOP3P && !row_is_mixed(row);
    add_modifier(inst, is_packed ? MOD_NEG_HI : MOD_ABS, values->of[FIELD_ABS]);
    for (unsigned i = 0; i < MAX_ENCODED_SOURCES; i++)
        if (source_encodes_op_sel_hi(inst, i))
            add_modifier(inst, MOD_OP_SEL_HI, values->of[FIELD_OP_SEL_HI] & 1U << i);
}

static void decode_full(Decoder *decoder, Format format, InstBuffer *out) {
    const Chip *chip = decoder->chip;
    FieldValues values = take_fields(decoder, format);
    Opcode opcode = opcode_from_number(chip, format, values.of[FIELD_OPCODE]);
    if (opcode == OP_V_MFMA_LD_SCALE_B32 && decode_scaled_mfma(decoder, &values, out))
        return;
    Encoding encoding = encoding_from_first_source(values.of[FIELD_SOURCE0], true);
    Inst *inst = start(decoder, out, opcode, encoding);
    if (decoder->failed || encoding == ENCODING_SDWA || opcode_is_short_only(chip, opcode)) {
        decoder->failed = true;
        return;
    }
    const OpcodeInfo *row = inst_row(inst);
    if (row_is_mfma(row)) {
        decoder->word_count = 0;
        decode_mfma(decoder, inst);
        return;
    }

    unsigned op_sel = row_has_carry_out(row) ? 0 : values.of[FIELD_OP_SEL];
    if (encoding_is_dpp(encoding))
        decode_dpp(decoder, inst, &values);
    set_full_modifiers(chip, inst, &values);
    apply_op_sel_field(chip, inst, op_sel); // It decides which half of a literal counts.
    unsigned result_modifiers = inst->def_count > 0 ? inst_defs(inst)[0].modifiers : 0;
    set_full_operands(decoder, inst, &values);
    if (inst->def_count > 0)
        inst_defs(inst)[0].modifiers = (uint16_t)result_modifiers;
    if (op_sel != 0 && (row->flags & (OPCODE_TRUE16 | OPCODE_OP_SEL)) == OPCODE_TRUE16 &&
        chip_has(chip, FEATURE_TRUE16))
        inst->flags |= INST_TRUE16;
    decoder->failed |= decoder->has_literal && !chip_has(chip, FEATURE_VOP3_LITERAL);
}

static int32_t signed_offset(const Chip *chip, Format format, const FieldValues *values) {
    unsigned width = bit_length(layout_field_mask(find_layout(chip, format), FIELD_IMMEDIATE));
    return width == 0 ? 0 : (int32_t)sign_extend(values->of[FIELD_IMMEDIATE], width);
}

// Each of the next four settles the fields of its format, and returns a bit for each source that
// is "off".
static unsigned decode_smem_address(Decoder *decoder, Inst *inst, FieldValues *values) {
    const Chip *chip = decoder->chip;
    uint32_t *soffset = &values->of[FIELD_SOURCE0 + SMEM_SOFFSET];
    inst->memory.offset = signed_offset(chip, FORMAT_SMEM, values);
    if (chip->family >= FAMILY_GFX10)
        return *soffset == register_code(chip, REG_NULL) ? 1U << SMEM_SOFFSET : 0;
    if (values->of[FIELD_HAS_IMMEDIATE]) {
        if (chip->family < FAMILY_GFX8)
            inst->memory.offset = (int32_t)values->of[FIELD_IMMEDIATE] * 4;
        return values->of[FIELD_HAS_REGISTER] ? 0 : 1U << SMEM_SOFFSET;
    }
    if (chip->family == FAMILY_GFX7 && values->of[FIELD_IMMEDIATE] == CODE_LITERAL) {
        inst->memory.offset = (int32_t)(next_word(decoder) * 4);
        decoder->has_literal = true;
        return 1U << SMEM_SOFFSET;
    }
    if (!values->of[FIELD_HAS_REGISTER])
        *soffset = values->of[FIELD_IMMEDIATE] % CODE_ZERO;
    inst->memory.offset = 0;
    return 0;
}

static unsigned decode_ds_address(Inst *inst, FieldValues *values) {
    if (opcode_is(inst->opcode, OPCODE_TWO_ADDRESSES)) {
        inst->memory.offset1 = (uint8_t)(inst->memory.offset >> 8);
        inst->memory.offset &= UINT8_MAX;
    }
    if (row_has_data_as_address(inst_row(inst)))
        values->of[FIELD_SOURCE0 + DS_DATA0] = values->of[FIELD_SOURCE0 + DS_ADDRESS];
    return 0;
}

static unsigned decode_buffer_address(const Chip *chip, Inst *inst, const FieldValues *values) {
    if (chip->family >= FAMILY_GFX12)
        inst->memory.offset = signed_offset(chip, FORMAT_MUBUF, values);
    if (opcode_format(inst->opcode) == FORMAT_MUBUF)
        inst->memory.format = 0;
    return inst_source_dwords(chip, inst, BUFFER_VADDR) == 0 ? 1U << BUFFER_VADDR : 0;
}

static unsigned decode_flat_address(const Chip *chip, Inst *inst, const FieldValues *values) {
    Format format = opcode_format(inst->opcode);
    unsigned saddr = values->of[FIELD_SOURCE0 + FLAT_SADDR];
    inst->memory.offset = signed_offset(chip, format, values);
    if (opcode_is(inst->opcode, OPCODE_TO_LDS))
        inst->memory.flags |= MEMORY_LDS;
    bool has_saddr = format != FORMAT_FLAT && saddr != NO_SCALAR_ADDRESS &&
                     saddr != register_code(chip, REG_NULL);
    bool has_vaddr = true;
    if (format == FORMAT_SCRATCH && chip_has(chip, FEATURE_SCRATCH_WITH_BOTH_REGISTERS))
        has_vaddr = values->of[FIELD_HAS_REGISTER];
    else if (format == FORMAT_SCRATCH)
        has_vaddr = !has_saddr && (chip->family != FAMILY_GFX10 || saddr != NO_SCALAR_ADDRESS);
    return (unsigned)!has_vaddr << FLAT_VADDR | (unsigned)!has_saddr << FLAT_SADDR;
}

// Settles how many address operands there are, and decodes all but the first.
static void decode_image_address(Decoder *decoder, Inst *inst, const FieldValues *values) {
    uint32_t addresses[MAX_INST_WORDS] = {values->of[FIELD_ADDRESSES]};
    unsigned word_count = values->of[FIELD_ADDRESS_WORDS];
    for (unsigned i = 0; i < word_count; i++, decoder->word_count++)
        addresses[i] = next_word(decoder);
    if (inst_row(inst)->image_address & ADDRESS_RAY) {
        inst->memory.dmask = 0;
        inst->memory.flags &= MEMORY_A16;
    }
    if (decoder->chip->family >= FAMILY_GFX12)
        word_count = 1;
    if (word_count == 0)
        return;

    uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS];
    unsigned count = image_address_parts(decoder->chip, inst, dwords);
    if (count == 0 || count - 1 > word_count * 4) {
        decoder->failed = true;
        return;
    }
    inst->source_count = IMAGE_ADDRESS + count;
    for (unsigned i = 0; i + 1 < count; i++)
        set_source(decoder, inst, IMAGE_ADDRESS + 1 + i,
                   CODE_VGPR0 + (uint8_t)(addresses[i / 4] >> (i % 4 * 8)));
}

static Opcode find_memory_opcode(const Chip *chip, unsigned kind, const FieldValues *values) {
    static const uint8_t segments[] = {FORMAT_FLAT, FORMAT_SCRATCH, FORMAT_GLOBAL, FORMAT_PSEUDO};
    unsigned number = values->of[FIELD_OPCODE];
    if (kind == FORMAT_FLAT) {
        kind = segments[values->of[FIELD_SEGMENT]];
        if (values->of[FIELD_FLAGS] & MEMORY_LDS)
            number |= NUMBER_WITH_LDS_BIT;
    } else if (kind == LAYOUT_SAMPLE) {
        kind = FORMAT_MIMG;
    } else if (kind == FORMAT_MUBUF && chip->family >= FAMILY_GFX12 &&
               number >> 4 == TYPED_BUFFER_OPCODE_BIT >> 4) {
        kind = FORMAT_MTBUF;
        number -= TYPED_BUFFER_OPCODE_BIT;
    }
    return kind == FORMAT_PSEUDO ? OP_NONE : opcode_from_number(chip, kind, number);
}

static void set_memory_operands(Decoder *decoder, Inst *inst, FieldValues *values, unsigned off) {
    const OpcodeInfo *row = inst_row(inst);
    if (row_has_one_data_field(row))
        values->of[FIELD_SOURCE0 + memory_data_index(row->format)] = values->of[FIELD_RESULT];
    if (inst->def_count > 0)
        set_def(decoder, inst, 0, values->of[FIELD_RESULT]);
    // Backwards, because the width of FLAT_VADDR depends on FLAT_SADDR.
    for (unsigned i = untied_source_count(row); i-- > 0;) {
        Slot slot = row->sources[i];
        if (slot.accepts == ACCEPTS_NONE || (off >> i & 1))
            continue;
        set_source(decoder, inst, i, complete_code(slot, values->of[FIELD_SOURCE0 + i]));
        if (values->of[FIELD_ACCUMULATOR] && (slot.accepts & ACCEPTS_AGPR))
            move_to_agprs(&inst_sources(inst)[i]);
    }
    if (values->of[FIELD_ACCUMULATOR] && inst->def_count > 0)
        move_to_agprs(&inst_defs(inst)[0]);
}

static void decode_memory(Decoder *decoder, unsigned kind, InstBuffer *out) {
    const Chip *chip = decoder->chip;
    FieldValues values = take_fields(decoder, kind);
    Opcode opcode = find_memory_opcode(chip, kind, &values);
    Inst *inst = start(decoder, out, opcode, ENCODING_NATIVE);
    if (decoder->failed || memory_layout(chip, opcode) != find_layout(chip, kind)) {
        decoder->failed = true;
        return;
    }
    const OpcodeInfo *row = inst_row(inst);
    inst->memory = (MemoryFields){.offset = (int32_t)values.of[FIELD_IMMEDIATE],
                                  .flags = (uint16_t)values.of[FIELD_FLAGS],
                                  .cache = (uint8_t)values.of[FIELD_CACHE],
                                  .format = (uint8_t)values.of[FIELD_FORMAT],
                                  .dmask = (uint8_t)values.of[FIELD_DMASK]};
    // llc sets gfx942's scope bits on gfx90a too, where they mean nothing.
    if (inst->opcode == OP_BUFFER_WBL2 && decoder->chip->family == FAMILY_GFX90A)
        inst->memory.cache = 0;
    if (row_is_atomic(row)) {
        inst->def_count = inst->memory.cache & ATOMIC_RETURNS;
        inst->memory.cache &= ~ATOMIC_RETURNS;
    }
    if (inst->memory.flags & MEMORY_LDS) {
        inst->def_count = 0;
        decoder->failed |= !(row->flags & OPCODE_TO_LDS);
    }

    unsigned off = 0;
    if (row->source_count == 0)
        inst->memory.offset = 0;
    else if (row->format == FORMAT_SMEM)
        off = decode_smem_address(decoder, inst, &values);
    else if (row->format == FORMAT_DS)
        off = decode_ds_address(inst, &values);
    else if (row->format == FORMAT_MIMG)
        decode_image_address(decoder, inst, &values);
    else if (row->format >= FORMAT_FLAT)
        off = decode_flat_address(chip, inst, &values);
    else
        off = decode_buffer_address(chip, inst, &values);
    set_memory_operands(decoder, inst, &values, off);
}

static unsigned layout_kind(const Chip *chip, uint32_t first_word) {
    // Where one prefix starts with another, the longer comes first.
    static const uint8_t kinds[] = {
        FORMAT_VOP1, FORMAT_VOPC,  FORMAT_VOP2,  FORMAT_SOP1, FORMAT_SOPC,   FORMAT_SOPP,
        FORMAT_SOPK, FORMAT_SOP2,  FORMAT_VOP3P, FORMAT_VOP3, LAYOUT_DUAL_X, FORMAT_SMEM,
        FORMAT_DS,   FORMAT_MUBUF, FORMAT_MTBUF, FORMAT_MIMG, LAYOUT_SAMPLE, FORMAT_FLAT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Layout *layout = find_layout(chip, kinds[i]);
        if (layout && layout_matches(layout, first_word))
            return kinds[i];
    }
    return FORMAT_PSEUDO;
}

unsigned decode_inst(const Chip *chip, const uint32_t *words, size_t word_count,
                     InstBuffer decoded[2]) {
    Decoder decoder = {.chip = chip, .words = words, .available = word_count};
    unsigned kind = word_count > 0 ? layout_kind(chip, words[0]) : FORMAT_PSEUDO;
    if (kind == FORMAT_PSEUDO)
        return 0;
    if (kind <= FORMAT_SOPP)
        decode_scalar(&decoder, (Format)kind, decoded);
    else if (kind >= FORMAT_VOP1 && kind <= FORMAT_VOPC)
        decode_short(&decoder, (Format)kind, decoded);
    else if (kind == FORMAT_VOP3 || kind == FORMAT_VOP3P)
        decode_full(&decoder, (Format)kind, decoded);
    else if (kind == LAYOUT_DUAL_X)
        decode_dual(&decoder, decoded);
    else
        decode_memory(&decoder, kind, decoded);
    if (decoder.failed)
        return 0;
    add_repeated_operands(&decoded[0].inst);
    return decoder.word_count + decoder.has_literal;
}

// Instructions to words: each format fills in field values, and layout.c puts them in place.
#include "isa/encoding.h"

#include "isa/form.h"
#include "isa/layout.h"
#include "isa/operand_code.h"

typedef struct {
    const Chip *chip;
    uint32_t *words;
    unsigned word_count;
    bool has_literal;
    uint32_t literal;
} Encoder;

static void emit(Encoder *encoder, unsigned kind, const FieldValues *values) {
    encoder->word_count +=
        pack_fields(encoder->chip, kind, values, encoder->words + encoder->word_count);
}

// It clears them in pieces, since for the whole a compiler takes a string instruction that is slow
// to start.
static ALWAYS_INLINE void start_fields(FieldValues *values, unsigned opcode_number) {
    const size_t piece = 64;
    memset(values, 0, piece);
    memset((char *)values + piece, 0, piece);
    memset((char *)values + 2 * piece, 0, sizeof *values - 2 * piece);
    values->of[FIELD_OPCODE] = opcode_number;
}

static unsigned opcode_number(const Chip *chip, const Inst *inst) {
    return inst_row(inst)->numbers[chip->family] & NUMBER_MASK;
}

// Not inlined, so that source_code is, for the registers that most sources are.
OUT_OF_LINE static unsigned non_register_code(Encoder *encoder, const Inst *inst, unsigned index) {
    Operand source = inst_sources(inst)[index];
    Slot slot = source_slot(inst, index, source.modifiers);
    if (slot.type >= SLOT_IMMEDIATE || source.kind == OPERAND_NONE)
        return operand_is_constant(source) ? source.constant.low : 0;
    unsigned code = constant_operand_code(encoder->chip, slot, source);
    if (code == CODE_LITERAL) {
        encoder->has_literal = true;
        encoder->literal = literal_word((SlotType)slot.type, source);
    }
    return code;
}

static inline unsigned source_code(Encoder *encoder, const Inst *inst, unsigned index) {
    if (index >= inst->source_count)
        return 0;
    const Operand *source = &inst_sources(inst)[index];
    if (source->kind == OPERAND_VGPR)
        return CODE_VGPR0 + source->reg - REG_VGPR0;
    return operand_is_register(*source) ? register_code(encoder->chip, source->reg)
                                        : non_register_code(encoder, inst, index);
}

static void encode_scalar(Encoder *encoder, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    FieldValues values;
    start_fields(&values, opcode_number(encoder->chip, inst));
    if (inst->def_count > 0)
        values.of[FIELD_RESULT] = register_code(encoder->chip, inst_defs(inst)[0].reg);

    bool has_immediate = row->format == FORMAT_SOPK || row->format == FORMAT_SOPP;
    unsigned next_field = FIELD_SOURCE0;
    for (unsigned i = 0; i < untied_source_count(row); i++) {
        Slot slot = row->sources[i];
        unsigned code = source_code(encoder, inst, i);
        if (slot.traits & SLOT_LITERAL_ONLY)
            continue;
        if (has_immediate)
            values.of[slot.type >= SLOT_IMMEDIATE ? FIELD_IMMEDIATE : FIELD_RESULT] = code;
        else
            values.of[next_field++] = code;
    }
    emit(encoder, row->format, &values);
}

static unsigned half_bit(const Operand *operand) {
    return operand->modifiers & MOD_HIGH ? HALF_REGISTER_LIMIT : 0;
}

// The result and the sources of VOP1, VOP2, VOPC and of a half of a dual-issue instruction.
static inline void set_short_operands(Encoder *encoder, const Inst *inst, FieldValues *values) {
    const Chip *chip = encoder->chip;
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count > 0) {
        Operand result = inst_defs(inst)[0];
        values->of[FIELD_RESULT] = register_code(chip, result.reg) | half_bit(&result);
    }
    unsigned next_field = FIELD_SOURCE0;
    for (unsigned i = 0, count = untied_source_count(row); i < count; i++) {
        unsigned code = source_code(encoder, inst, i) | half_bit(&inst_sources(inst)[i]);
        if (!(row->sources[i].traits & SLOT_LITERAL_ONLY))
            values->of[next_field++] = code;
    }
}

static unsigned select_code(Operand operand) {
    SubwordSelect select = operand_select(operand);
    return select == SELECT_DWORD ? SDWA_SELECT_DWORD : select - SELECT_BYTE_0;
}

static void set_sdwa_fields(const Chip *chip, const Inst *inst, FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    for (unsigned i = 0; i < MIN(untied_source_count(row), 2); i++) {
        values->of[FIELD_SELECT0 + i] = select_code(inst_sources(inst)[i]);
        values->of[FIELD_SCALAR_SOURCES] |= (unsigned)!operand_is_vector(inst_sources(inst)[i])
                                            << i;
    }
    values->of[FIELD_SEXT] = modifier_bits(inst, MOD_SEXT);
    values->of[FIELD_CLAMP] = inst->alu.clamp;
    if (!row_is_compare(row)) {
        values->of[FIELD_RESULT_SELECT] = select_code(inst_defs(inst)[0]);
        values->of[FIELD_UNUSED] = inst->alu.sdwa_unused;
        values->of[FIELD_OMOD] = inst->alu.omod;
    } else if (inst->def_count > 0 && inst_defs(inst)[0].reg != REG_VCC) {
        values->of[FIELD_SCALAR_RESULT] =
            SDWA_SCALAR_RESULT_BIT | register_code(chip, inst_defs(inst)[0].reg);
    }
}

// Emits the instruction and the word that SDWA or DPP adds, which takes over the first source.
static void emit_extended(Encoder *encoder, const Inst *inst, unsigned kind, FieldValues *values) {
    FieldValues extension = {.of = {[FIELD_EXTENDED_SOURCE] = values->of[FIELD_SOURCE0],
                                    [FIELD_DPP_CONTROL] = inst->alu.dpp_control,
                                    [FIELD_FETCH_INACTIVE] = inst->alu.fetch_inactive,
                                    [FIELD_BOUND_CONTROL] = inst->alu.bound_control,
                                    [FIELD_BANK_MASK] = inst->alu.bank_mask,
                                    [FIELD_ROW_MASK] = inst->alu.row_mask}};
    if (!has_full_form(encoder->chip, inst)) {
        extension.of[FIELD_NEG] = modifier_bits(inst, MOD_NEG);
        extension.of[FIELD_ABS] = modifier_bits(inst, MOD_ABS);
    }
    unsigned extension_kind = LAYOUT_DPP;
    values->of[FIELD_SOURCE0] = CODE_DPP;
    if (inst->encoding == ENCODING_SDWA) {
        extension_kind = LAYOUT_SDWA;
        values->of[FIELD_SOURCE0] = CODE_SDWA;
        set_sdwa_fields(encoder->chip, inst, &extension);
    } else if (encoding_is_dpp8(inst->encoding)) {
        extension_kind = LAYOUT_DPP8;
        values->of[FIELD_SOURCE0] = inst->alu.fetch_inactive ? CODE_DPP8_FETCH_INACTIVE : CODE_DPP8;
    }
    emit(encoder, kind, values);
    emit(encoder, extension_kind, &extension);
}

static inline void emit_vector(Encoder *encoder, const Inst *inst, unsigned kind,
                               FieldValues *values) {
    if (inst->encoding <= ENCODING_E32)
        emit(encoder, kind, values);
    else
        emit_extended(encoder, inst, kind, values);
}

static void encode_short(Encoder *encoder, const Inst *inst) {
    Format format = opcode_short_format(encoder->chip, inst->opcode);
    unsigned number = opcode_number(encoder->chip, inst);
    if (format != FORMAT_VOPC)
        number -= format == FORMAT_VOP2 ? FIRST_VOP2_NUMBER : first_vop1_number(encoder->chip);
    FieldValues values;
    start_fields(&values, number);
    set_short_operands(encoder, inst, &values);
    emit_vector(encoder, inst, format, &values);
}

static void encode_dual(Encoder *encoder, const Inst halves[2]) {
    for (unsigned i = 0; i < 2; i++) {
        FieldValues values;
        start_fields(&values, (uint32_t)opcode_dual_number(halves[i].opcode));
        set_short_operands(encoder, &halves[i], &values);
        encoder->word_count = 0; // The halves share their words.
        emit(encoder, LAYOUT_DUAL_X + i, &values);
    }
}

static void emit_scales(Encoder *encoder, const Inst *inst) {
    Inst scales = scales_of(inst);
    FieldValues values = {.of = {[FIELD_OPCODE] = opcode_number(encoder->chip, &scales),
                                 [FIELD_OP_SEL] = modifier_bits(&scales, MOD_HIGH),
                                 [FIELD_OP_SEL_HI] = modifier_bits(&scales, MOD_OP_SEL_HI)}};
    for (unsigned i = 0; i < scales.source_count; i++)
        values.of[FIELD_SOURCE0 + i] = source_code(encoder, &scales, i);
    emit(encoder, FORMAT_VOP3P, &values);
}

static void encode_mfma(Encoder *encoder, const Inst *inst, FieldValues *values) {
    const Operand *sources = inst_sources(inst);
    values->of[FIELD_CBSZ] = inst->alu.cbsz;
    values->of[FIELD_ABID] = inst->alu.abid;
    values->of[FIELD_BLGP] = inst->alu.blgp;
    values->of[FIELD_ACCUMULATOR] = inst_defs(inst)[0].kind == OPERAND_AGPR &&
                                    chip_has(encoder->chip, FEATURE_UNIFIED_VGPR_FILE);
    for (unsigned i = 0; i < 2; i++)
        values->of[FIELD_ACCUMULATOR_SOURCES] |= (unsigned)(sources[i].kind == OPERAND_AGPR) << i;
    if (row_is_scaled_mfma(inst_row(inst))) {
        emit_scales(encoder, inst);
        values->of[FIELD_ABID] = 1;
    }
    emit(encoder, LAYOUT_MFMA, values);
}

static void encode_full(Encoder *encoder, const Inst *inst) {
    const Chip *chip = encoder->chip;
    const OpcodeInfo *row = inst_row(inst);
    FieldValues values;
    start_fields(&values, opcode_number(chip, inst));
    if (inst->def_count > 0)
        values.of[FIELD_RESULT] = register_code(chip, inst_defs(inst)[0].reg);
    else if (row_is_compare(row))
        values.of[FIELD_RESULT] = register_code(chip, REG_EXEC);
    unsigned modifiers = 0;
    for (unsigned i = 0, count = MIN(untied_source_count(row), MAX_ENCODED_SOURCES); i < count;
         i++) {
        values.of[FIELD_SOURCE0 + i] = source_code(encoder, inst, i);
        modifiers |= inst_sources(inst)[i].modifiers;
    }
    if (row_is_mfma(row)) {
        encode_mfma(encoder, inst, &values);
        return;
    }

    values.of[FIELD_CLAMP] = inst->alu.clamp;
    values.of[FIELD_OMOD] = inst->alu.omod;
    if (modifiers != 0) {
        values.of[FIELD_NEG] = modifier_bits(inst, MOD_NEG);
        values.of[FIELD_ABS] = modifier_bits(inst, MOD_ABS | MOD_NEG_HI);
    }
    values.of[FIELD_OP_SEL] = op_sel_field(chip, inst);
    if (row_has_carry_out(row))
        values.of[FIELD_SCALAR_RESULT] = register_code(chip, inst_defs(inst)[1].reg);
    if (opcode_is_bitop3(inst->opcode)) {
        values.of[FIELD_NEG] = inst->alu.byte_select;
        values.of[FIELD_ABS] = inst->alu.byte_select >> 3;
        values.of[FIELD_OMOD] = inst->alu.byte_select >> 6;
    }
    if (row->format == FORMAT_VOP3P)
        values.of[FIELD_OP_SEL_HI] = op_sel_hi_field(inst);
    emit_vector(encoder, inst, row->format == FORMAT_VOP3P ? FORMAT_VOP3P : FORMAT_VOP3, &values);
}

static void set_smem_offset(Encoder *encoder, const Inst *inst, FieldValues *values) {
    const Chip *chip = encoder->chip;
    Operand soffset = source_or_none(inst, SMEM_SOFFSET);
    bool has_register = soffset.kind != OPERAND_NONE;
    if (chip->family >= FAMILY_GFX10) {
        if (!has_register)
            values->of[FIELD_SOURCE0 + SMEM_SOFFSET] = register_code(chip, REG_NULL);
    } else if (has_register && inst->memory.offset == 0) {
        values->of[FIELD_IMMEDIATE] = register_code(chip, soffset.reg);
        values->of[FIELD_SOURCE0 + SMEM_SOFFSET] = 0;
    } else if (chip->family >= FAMILY_GFX8) {
        values->of[FIELD_HAS_IMMEDIATE] = true;
        values->of[FIELD_HAS_REGISTER] = has_register;
    } else {
        uint32_t dwords = (uint32_t)inst->memory.offset / 4;
        encoder->has_literal = dwords > UINT8_MAX;
        encoder->literal = dwords;
        values->of[FIELD_HAS_IMMEDIATE] = !encoder->has_literal;
        values->of[FIELD_IMMEDIATE] = encoder->has_literal ? CODE_LITERAL : dwords;
    }
}

static void set_ds_fields(const Inst *inst, FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    if (row->flags & OPCODE_TWO_ADDRESSES)
        values->of[FIELD_IMMEDIATE] |= (uint32_t)inst->memory.offset1 << 8;
    if (row->flags & OPCODE_GDS_ONLY)
        values->of[FIELD_FLAGS] |= MEMORY_GDS;
    if (row_has_data_as_address(row)) {
        values->of[FIELD_SOURCE0 + DS_ADDRESS] = values->of[FIELD_SOURCE0 + DS_DATA0];
        values->of[FIELD_SOURCE0 + DS_DATA0] = 0;
    }
}

static void set_buffer_fields(const Chip *chip, const Inst *inst, FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    bool from_gfx12 = chip->family >= FAMILY_GFX12;
    if (row->source_count > 0 && source_or_none(inst, BUFFER_SOFFSET).kind == OPERAND_NONE)
        values->of[FIELD_SOURCE0 + BUFFER_SOFFSET] =
            from_gfx12 ? register_code(chip, REG_NULL) : CODE_ZERO;
    if (inst->opcode == OP_BUFFER_STORE_LDS_DWORD)
        values->of[FIELD_FLAGS] |= MEMORY_LDS;
    if (from_gfx12 && row->format == FORMAT_MTBUF)
        values->of[FIELD_OPCODE] |= TYPED_BUFFER_OPCODE_BIT;
    else if (from_gfx12)
        values->of[FIELD_FORMAT] = 1; // Tools expect a valid format here, though nothing reads it.
}

static void set_flat_fields(const Chip *chip, const Inst *inst, FieldValues *values) {
    const OpcodeInfo *row = inst_row(inst);
    bool is_scratch = row->format == FORMAT_SCRATCH;
    bool has_vaddr = source_or_none(inst, FLAT_VADDR).kind != OPERAND_NONE;
    bool has_saddr = source_or_none(inst, FLAT_SADDR).kind != OPERAND_NONE;
    if (row->format != FORMAT_FLAT)
        values->of[FIELD_SEGMENT] = is_scratch ? SEGMENT_SCRATCH : SEGMENT_GLOBAL;
    if (row->numbers[chip->family] & NUMBER_WITH_LDS_BIT)
        values->of[FIELD_FLAGS] |= MEMORY_LDS;
    values->of[FIELD_HAS_REGISTER] = is_scratch && has_vaddr;
    if (has_saddr)
        return;

    uint32_t *saddr = &values->of[FIELD_SOURCE0 + FLAT_SADDR];
    if (!chip_has(chip, FEATURE_NULL_REGISTER))
        *saddr = row->format == FORMAT_FLAT ? 0 : NO_SCALAR_ADDRESS;
    else if (is_scratch && !has_vaddr && chip->family == FAMILY_GFX10)
        *saddr = NO_SCALAR_ADDRESS;
    else
        *saddr = register_code(chip, REG_NULL);
}

static void encode_image(Encoder *encoder, const Inst *inst, FieldValues *values) {
    if (inst_row(inst)->image_address & ADDRESS_RAY) {
        values->of[FIELD_DMASK] = 0xF;
        values->of[FIELD_FLAGS] |= MEMORY_UNORM | MEMORY_R128;
    }
    uint32_t addresses[MAX_INST_WORDS] = {0};
    unsigned count = inst->source_count - (IMAGE_ADDRESS + 1);
    for (unsigned i = 0; i < count; i++) {
        uint32_t vgpr = inst_sources(inst)[IMAGE_ADDRESS + 1 + i].reg - REG_VGPR0;
        addresses[i / 4] |= vgpr << (i % 4 * 8);
    }
    values->of[FIELD_ADDRESSES] = addresses[0];
    values->of[FIELD_ADDRESS_WORDS] = encoder->chip->family < FAMILY_GFX12 ? (count + 3) / 4 : 0;
    emit(encoder, memory_layout_kind(encoder->chip, inst->opcode), values);
    for (unsigned i = 0; i < values->of[FIELD_ADDRESS_WORDS]; i++)
        encoder->words[encoder->word_count++] = addresses[i];
}

static void encode_memory(Encoder *encoder, const Inst *inst) {
    const Chip *chip = encoder->chip;
    const OpcodeInfo *row = inst_row(inst);
    FieldValues values;
    start_fields(&values, opcode_number(chip, inst));
    values.of[FIELD_IMMEDIATE] = (uint32_t)inst->memory.offset;
    values.of[FIELD_FLAGS] = inst->memory.flags;
    values.of[FIELD_CACHE] = inst->memory.cache;
    values.of[FIELD_FORMAT] = inst->memory.format;
    values.of[FIELD_DMASK] = inst->memory.dmask;
    for (unsigned i = 0, count = MIN(untied_source_count(row), inst->source_count); i < count;
         i++) {
        values.of[FIELD_SOURCE0 + i] = source_code(encoder, inst, i);
        values.of[FIELD_ACCUMULATOR] |= inst_sources(inst)[i].kind == OPERAND_AGPR;
    }
    if (inst->def_count > 0) {
        values.of[FIELD_RESULT] = register_code(chip, inst_defs(inst)[0].reg);
        values.of[FIELD_ACCUMULATOR] |= inst_defs(inst)[0].kind == OPERAND_AGPR;
        if (row_is_atomic(row))
            values.of[FIELD_CACHE] |= ATOMIC_RETURNS;
    } else if (row_has_one_data_field(row)) {
        values.of[FIELD_RESULT] = values.of[FIELD_SOURCE0 + memory_data_index(row->format)];
    }

    switch (row->format) {
    case FORMAT_SMEM:
        if (row->source_count > 0)
            set_smem_offset(encoder, inst, &values);
        break;
    case FORMAT_DS: set_ds_fields(inst, &values); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: set_buffer_fields(chip, inst, &values); break;
    case FORMAT_MIMG: encode_image(encoder, inst, &values); return;
    default: set_flat_fields(chip, inst, &values); break;
    }
    emit(encoder, row->format, &values);
}

unsigned encode_inst(const Chip *chip, const Inst *inst, uint32_t words[MAX_INST_WORDS]) {
    if (inst->encoding == ENCODING_DUAL_Y || opcode_format(inst->opcode) == FORMAT_PSEUDO)
        return 0;
    memset(words, 0, MAX_INST_WORDS * sizeof *words);
    Encoder encoder = {.chip = chip, .words = words};
    if (opcode_is_salu(inst->opcode))
        encode_scalar(&encoder, inst);
    else if (!opcode_is_valu(inst->opcode))
        encode_memory(&encoder, inst);
    else if (inst->encoding == ENCODING_DUAL_X)
        encode_dual(&encoder, inst);
    else if (has_full_form(chip, inst))
        encode_full(&encoder, inst);
    else
        encode_short(&encoder, inst);
    if (encoder.has_literal)
        words[encoder.word_count++] = encoder.literal;
    return encoder.word_count;
}

// Opcode names. LLVM has an opcode for each encoding, addressing form and operand list.
#include "mir/spelling.h"

static const char *const suffix_texts[SUFFIX_COUNT] = {
#define SUFFIX(name, text) text,
#include "mir/suffixes.def"
#undef SUFFIX
};

#define FAMILIES(first, last) ((2U << FAMILY_##last) - (1U << FAMILY_##first))

// Opcodes whose operands or encoding changed, so that LLVM has a second opcode for some families.
static const struct Revision {
    uint16_t opcode;
    uint16_t families;
    uint8_t suffix;
} revisions[] = {
    {OP_V_ADD_F64, FAMILIES(GFX12, GFX12), SUFFIX_PSEUDO},
    {OP_V_MUL_F64, FAMILIES(GFX12, GFX12), SUFFIX_PSEUDO},
    {OP_V_LSHLREV_B64, FAMILIES(GFX12, GFX12), SUFFIX_PSEUDO},
    {OP_V_ALIGNBIT_B32, FAMILIES(GFX9, GFX10), SUFFIX_OPSEL},
    {OP_V_ALIGNBYTE_B32, FAMILIES(GFX9, GFX10), SUFFIX_OPSEL},
    {OP_V_ASHRREV_I16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_LSHLREV_B16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_LSHRREV_B16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_MAX_I16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_MAX_U16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_MIN_I16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_MIN_U16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_MUL_LO_U16, FAMILIES(GFX10, GFX10), SUFFIX_OPSEL},
    {OP_V_CVT_F32_BF8, FAMILIES(GFX12, GFX12), SUFFIX_OP_SEL},
    {OP_V_CVT_F32_FP8, FAMILIES(GFX12, GFX12), SUFFIX_OP_SEL},
    {OP_V_CVT_SR_BF8_F32, FAMILIES(GFX12, GFX12), SUFFIX_GFX12},
    {OP_V_CVT_SR_FP8_F32, FAMILIES(GFX12, GFX12), SUFFIX_GFX12},
    {OP_V_DIV_FIXUP_F16, FAMILIES(GFX9, GFX12), SUFFIX_GFX9},
    {OP_V_FMA_F16, FAMILIES(GFX9, GFX12), SUFFIX_GFX9},
    {OP_V_MAD_F16, FAMILIES(GFX9, GFX12), SUFFIX_GFX9},
    {OP_V_MAD_I16, FAMILIES(GFX9, GFX12), SUFFIX_GFX9},
    {OP_V_MAD_U16, FAMILIES(GFX9, GFX12), SUFFIX_GFX9},
    {OP_V_MAD_I64_I32, 0, SUFFIX_GFX11}, // Chosen by a chip bug.
    {OP_V_MAD_U64_U32, 0, SUFFIX_GFX11},
};

// gfx9 kept these gfx8 instructions under new names. LLVM calls them by the old ones.
static const struct LegacyTwin {
    uint16_t legacy;
    uint16_t current;
} legacy_twins[] = {
    {OP_V_DIV_FIXUP_LEGACY_F16, OP_V_DIV_FIXUP_F16},
    {OP_V_FMA_LEGACY_F16, OP_V_FMA_F16},
    {OP_V_MAD_LEGACY_F16, OP_V_MAD_F16},
    {OP_V_MAD_LEGACY_I16, OP_V_MAD_I16},
    {OP_V_MAD_LEGACY_U16, OP_V_MAD_U16},
};

static const struct Revision *find_revision(Opcode opcode) {
    for (unsigned i = 0; i < COUNT_OF(revisions); i++)
        if (revisions[i].opcode == opcode)
            return &revisions[i];
    return NULL;
}

static uint64_t revision_suffix(const Chip *chip, Opcode opcode) {
    const struct Revision *revision = find_revision(opcode);
    if (!revision)
        return 0;
    bool applies = revision->families ? (revision->families >> chip->family) & 1
                                      : chip_has(chip, FEATURE_BUG_MAD_64_OVERLAP);
    return applies ? UINT64_C(1) << revision->suffix : 0;
}

static bool has_source(const Inst *inst, unsigned index) {
    return source_or_none(inst, index).kind != OPERAND_NONE;
}

static bool is_atomic(Opcode opcode) {
    return row_is_atomic(&opcode_table[opcode]);
}

static bool writes_agpr(const Inst *inst) {
    return inst->def_count && inst_defs(inst)[0].kind == OPERAND_AGPR;
}

static bool is_wmma(Opcode opcode) {
    return opcode_is(opcode, OPCODE_MATRIX) && !row_is_mfma(&opcode_table[opcode]);
}

static bool is_short_only(const Chip *chip, Opcode opcode) {
    return chip_has_opcode(chip, opcode) && opcode_is_short_only(chip, opcode);
}

// Vector instructions that LLVM knows in one encoding only, and names without it.
static bool has_bare_name(Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    switch (opcode) {
    case OP_V_ACCVGPR_MOV_B32:
    case OP_V_ILLEGAL:
    case OP_V_PERMLANE64_B32:
    case OP_V_READFIRSTLANE_B32:
    case OP_V_READLANE_B32:
    case OP_V_WRITELANE_B32:
    case OP_V_SWAP_B16:
    case OP_V_SWAP_B32:
    case OP_V_SWAPREL_B32: return true;
    case OP_V_ACCVGPR_READ_B32:
    case OP_V_ACCVGPR_WRITE_B32: return false;
    default:
        if (row->format == FORMAT_VOP3P)
            return !opcode_is(opcode, OPCODE_MATRIX) || is_wmma(opcode);
        return (row->sources[1].traits | row->sources[2].traits) & SLOT_LITERAL_ONLY;
    }
}

static uint64_t chip_suffix(const Chip *chip) {
    switch (chip->family) {
    case FAMILY_GFX10: return WITH(FOR_GFX10);
    case FAMILY_GFX11: return WITH(FOR_GFX11);
    case FAMILY_GFX12: return WITH(FOR_GFX12);
    default: return 0;
    }
}

static uint64_t encoding_suffixes(const Chip *chip, Opcode opcode, Encoding encoding) {
    uint64_t long_form = opcode_format(opcode) == FORMAT_VOP3P ? 0 : WITH(E64);
    uint64_t short_form = opcode_format(opcode) == FORMAT_VOPC ? WITH(E32) : 0;
    switch (encoding) {
    case ENCODING_SDWA: return WITH(SDWA);
    case ENCODING_DPP: return short_form | WITH(DPP);
    case ENCODING_DPP8: return short_form | WITH(DPP8) | chip_suffix(chip);
    case ENCODING_E64_DPP: return long_form | WITH(DPP);
    case ENCODING_E64_DPP8: return long_form | WITH(DPP8) | chip_suffix(chip);
    default:
        if (has_bare_name(opcode))
            return 0;
        return encoding == ENCODING_NATIVE && !is_short_only(chip, opcode) ? WITH(E64) : WITH(E32);
    }
}

static uint64_t wave_suffix(const Chip *chip) {
    return chip->wave_size == 32 ? WITH(W32) : WITH(W64);
}

static uint64_t matrix_suffixes(const Chip *chip, const Inst *inst) {
    enum {
        WIDEST_FREELY_OVERLAPPING = 4
    };
    Operand result = inst->def_count ? inst_defs(inst)[0] : operand_none();
    Operand addend = source_or_none(inst, 2);
    bool sparse = opcode_is(inst->opcode, OPCODE_SPARSE);
    bool in_place =
        operand_is_physical(result) && operand_is_physical(addend) && result.reg == addend.reg;
    if (is_wmma(inst->opcode)) {
        if (chip->family == FAMILY_GFX11)
            return wave_suffix(chip) | (in_place ? WITH(GFX11_TWOADDR) : WITH(GFX11_THREEADDR));
        return wave_suffix(chip) | (in_place || sparse ? WITH(TWOADDR) : WITH(THREEADDR));
    }
    if (sparse)
        return 0;
    return (in_place && result.dwords > WIDEST_FREELY_OVERLAPPING ? WITH(MAC) : 0) |
           (writes_agpr(inst) ? 0 : WITH(VGPRCD));
}

static uint64_t vector_suffixes(const Chip *chip, const Inst *inst) {
    uint64_t suffixes =
        revision_suffix(chip, inst->opcode) | encoding_suffixes(chip, inst->opcode, inst->encoding);
    bool has_one_form = inst->opcode == OP_V_SWAP_B16;
    if (has_half_registers(inst) && !has_one_form)
        suffixes |= WITH(T16);
    else if (opcode_is(inst->opcode, OPCODE_TRUE16) && chip_has(chip, FEATURE_TRUE16) &&
             !has_one_form)
        suffixes |= WITH(FAKE16);
    if (opcode_format(inst->opcode) == FORMAT_VOPC && inst->def_count == 0)
        suffixes |= WITH(NOSDST);
    if (opcode_is(inst->opcode, OPCODE_MATRIX))
        suffixes |= matrix_suffixes(chip, inst);
    return suffixes;
}

static bool has_terminator_form(Opcode opcode) {
    switch (opcode) {
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_S_AND_B32:
    case OP_S_AND_B64:
    case OP_S_ANDN2_B32:
    case OP_S_ANDN2_B64:
    case OP_S_OR_B32:
    case OP_S_OR_B64:
    case OP_S_XOR_B32:
    case OP_S_XOR_B64:
    case OP_S_AND_SAVEEXEC_B32:
    case OP_S_AND_SAVEEXEC_B64: return true;
    default: return false;
    }
}

static bool names_barrier(Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    return row->format == FORMAT_SOP1 && row->cost == COST_BARRIER && row->source_count == 1;
}

static uint64_t scalar_suffixes(const Inst *inst) {
    if (names_barrier(inst->opcode))
        return operand_is_register(source_or_none(inst, 0)) ? WITH(M0) : WITH(IMM);
    if (inst->opcode == OP_S_SETPC_B64)
        return WITH(RETURN);
    if ((inst->flags & INST_TERMINATOR) && has_terminator_form(inst->opcode))
        return WITH(TERM);
    return inst->flags & INST_SOFT_WAIT ? WITH(SOFT) : 0;
}

static bool is_prefetch(Opcode opcode) {
    return opcode_table[opcode].numbers[FAMILY_GFX11] == NUMBER_ABSENT &&
           opcode_table[opcode].sources[SMEM_DATA].type == SLOT_IMMEDIATE;
}

static uint64_t scalar_memory_suffixes(const Chip *chip, const Inst *inst) {
    enum {
        LARGEST_SHORT_OFFSET = 255 * 4
    };
    if (opcode_table[inst->opcode].source_count == 0 || is_prefetch(inst->opcode))
        return 0;
    uint64_t suffixes = is_atomic(inst->opcode) && inst->def_count ? WITH(RTN) : 0;
    if (!has_source(inst, SMEM_SOFFSET)) {
        bool is_literal = chip->family == FAMILY_GFX7 && inst->memory.offset > LARGEST_SHORT_OFFSET;
        return suffixes | WITH(IMM) | (is_literal ? WITH(CI) : 0);
    }
    bool has_both = inst->memory.offset || chip_has(chip, FEATURE_SMEM_REGISTER_PLUS_OFFSET);
    return suffixes | WITH(SGPR) | (has_both ? WITH(IMM) : 0);
}

// LDS instructions from before gfx9 have a twin that does not read M0.
static bool has_form_without_m0(Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    switch (opcode) {
    case OP_DS_CMPSTORE_B32:
    case OP_DS_CMPSTORE_B64:
    case OP_DS_CMPSTORE_F32:
    case OP_DS_CMPSTORE_F64:
    case OP_DS_CMPSTORE_RTN_B32:
    case OP_DS_CMPSTORE_RTN_B64:
    case OP_DS_CMPSTORE_RTN_F32:
    case OP_DS_CMPSTORE_RTN_F64: return true;
    default:
        return row->numbers[FAMILY_GFX8] != NUMBER_ABSENT &&
               opcode_is(opcode, OPCODE_LOADS | OPCODE_STORES) &&
               !(row->implicit_uses & IMPLICIT_M0) && (row->def_count || row->source_count > 1);
    }
}

static uint64_t lds_suffixes(const Chip *chip, const Inst *inst) {
    bool has_two_data = opcode_table[inst->opcode].source_count > DS_DATA1;
    bool data_in_agprs = source_or_none(inst, DS_DATA0).kind == OPERAND_AGPR &&
                         !opcode_is(inst->opcode, OPCODE_TIED);
    if (data_in_agprs && (inst->def_count || has_two_data))
        return WITH(AGPR);
    bool reads_m0 = chip_has(chip, FEATURE_LDS_NEEDS_M0);
    return !reads_m0 && has_form_without_m0(inst->opcode) ? WITH(GFX9) : 0;
}

static uint64_t flat_suffixes(const Chip *chip, const Inst *inst) {
    uint64_t suffixes = has_source(inst, FLAT_SADDR) ? WITH(SADDR) : 0;
    if (opcode_format(inst->opcode) == FORMAT_SCRATCH && has_source(inst, FLAT_VADDR) == !!suffixes)
        suffixes = suffixes ? WITH(SVS) : WITH(ST);
    if (is_atomic(inst->opcode) && inst->def_count)
        suffixes |= WITH(RTN) | (writes_agpr(inst) ? WITH(AGPR) : 0);
    if (opcode_table[inst->opcode].defs[0].wave32_dwords)
        suffixes |= wave_suffix(chip);
    return suffixes;
}

static uint64_t buffer_suffixes(const Chip *chip, const Inst *inst) {
    if (opcode_table[inst->opcode].source_count == 0 || inst->opcode == OP_BUFFER_STORE_LDS_DWORD)
        return 0;
    unsigned flags = inst->memory.flags;
    uint64_t suffixes = flags & MEMORY_ADDR64 ? WITH(ADDR64) : WITH(OFFSET);
    if (flags & MEMORY_OFFEN)
        suffixes = flags & MEMORY_IDXEN ? WITH(BOTHEN) : WITH(OFFEN);
    else if (flags & MEMORY_IDXEN)
        suffixes = WITH(IDXEN);
    bool unpacked =
        opcode_is(inst->opcode, OPCODE_PACKED_D16) && chip_has(chip, FEATURE_UNPACKED_D16);
    return suffixes | (unpacked ? WITH(GFX80) : 0) | (flags & MEMORY_LDS ? WITH(LDS) : 0) |
           (flags & MEMORY_TFE ? WITH(TFE) : 0) |
           (chip->family == FAMILY_GFX12 ? WITH(VBUFFER) : 0) |
           (is_atomic(inst->opcode) && inst->def_count ? WITH(RTN) : 0);
}

// The name has no suffix for a returning atomic, but "_NORTN" before the widths for the others.
static uint64_t image_suffixes(const Chip *chip, const Inst *inst) {
    uint64_t suffixes = chip_suffix(chip);
    if (inst->source_count > IMAGE_ADDRESS + 1 && chip->family != FAMILY_GFX12)
        suffixes |= WITH(NSA);
    if (chip->family == FAMILY_GFX90A)
        suffixes |= WITH(FOR_GFX90A);
    else if (is_atomic(inst->opcode) && chip->family < FAMILY_GFX10)
        suffixes |= chip->family < FAMILY_GFX8 ? WITH(FOR_SI) : WITH(FOR_VI);
    return suffixes | (is_atomic(inst->opcode) && inst->def_count ? WITH(RTN) : 0);
}

Spelling spell_inst(const Chip *chip, const Inst *inst) {
    Spelling spelling = {.opcode = inst->opcode, .encoding = inst->encoding};
    switch (opcode_format(inst->opcode)) {
    case FORMAT_SMEM: spelling.suffixes = scalar_memory_suffixes(chip, inst); break;
    case FORMAT_DS: spelling.suffixes = lds_suffixes(chip, inst); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: spelling.suffixes = buffer_suffixes(chip, inst); break;
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH: spelling.suffixes = flat_suffixes(chip, inst); break;
    case FORMAT_MIMG:
        spelling.suffixes = image_suffixes(chip, inst);
        spelling.image_addresses = (uint8_t)MIN(
            MAX(inst->source_count, IMAGE_ADDRESS + 1U) - IMAGE_ADDRESS, MAX_IMAGE_ADDRESS_PARTS);
        break;
    default:
        spelling.suffixes =
            opcode_is_valu(inst->opcode) ? vector_suffixes(chip, inst) : scalar_suffixes(inst);
    }
    return spelling;
}

uint64_t optional_suffixes(Opcode opcode) {
    const struct Revision *revision = find_revision(opcode);
    switch (opcode_format(opcode)) {
    case FORMAT_SMEM: return WITH(EC) | WITH(CI) | WITH(IMM);
    case FORMAT_DS: return WITH(GFX9) | WITH(AGPR) | WITH(T16);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return WITH(VBUFFER) | WITH(EXACT) | WITH(GFX80);
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH: return WITH(AGPR) | WITH(T16);
    case FORMAT_MIMG:
        return WITH(FOR_SI) | WITH(FOR_VI) | WITH(FOR_GFX90A) | WITH(FOR_GFX10) | WITH(FOR_GFX11);
    default: break;
    }
    if (opcode_is(opcode, OPCODE_MATRIX))
        return WITH(MAC) | WITH(VGPRCD) | WITH(TIED) | WITH(TWOADDR) | WITH(THREEADDR) |
               WITH(GFX11_TWOADDR) | WITH(GFX11_THREEADDR);
    switch (opcode) {
    case OP_S_SETPC_B64: return WITH(RETURN);
    case OP_S_GETPC_B64: return WITH(PSEUDO);
    case OP_S_GETREG_B32: return WITH(CONST);
    case OP_S_MOV_B32: return WITH(SIDEEFFECTS);
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32: return WITH(MODE);
    default:
        return (revision ? UINT64_C(1) << revision->suffix : 0) |
               (opcode_is(opcode, OPCODE_TRUE16) ? WITH(FAKE16) : 0);
    }
}

static unsigned written_address_dwords(const Inst *inst) {
    unsigned dwords = 0;
    for (uint32_t i = IMAGE_ADDRESS; i < inst->source_count; i++)
        dwords += inst_sources(inst)[i].dwords;
    return dwords;
}

static bool has_mixed_formats(Opcode opcode) {
    const Slot *factor = &opcode_table[opcode].sources[0];
    return opcode_is(opcode, OPCODE_MATRIX) && factor->dwords == 0 && factor->wave32_dwords == 0;
}

static void print_suffixes(uint64_t suffixes, Buffer *out) {
    for (; suffixes; suffixes &= suffixes - 1)
        buffer_text(out, suffix_texts[trailing_zeros(suffixes)]);
}

void print_spelling(Spelling spelling, const Inst *inst, Buffer *out) {
    Opcode named = spelling.opcode;
    for (unsigned i = 0; i < COUNT_OF(legacy_twins); i++)
        if (legacy_twins[i].legacy == named)
            named = legacy_twins[i].current;
    buffer_text(out, opcode_name(named));
    if (opcode_format(named) == FORMAT_MIMG) {
        Operand data = inst->def_count ? inst_defs(inst)[0] : source_or_none(inst, IMAGE_DATA);
        if (is_atomic(named) && !(spelling.suffixes & WITH(RTN)))
            buffer_text(out, "_NORTN");
        buffer_printf(out, "_V%u_V%u", data.dwords, written_address_dwords(inst));
        spelling.suffixes &= ~WITH(RTN);
    }
    // Factors of 8, 6 or 4 bits take that many registers.
    if (has_mixed_formats(named))
        buffer_printf(out, "_f%u_f%u", source_or_none(inst, 0).dwords,
                      source_or_none(inst, 1).dwords);
    print_suffixes(spelling.suffixes, out);
}

static String drop_front(String text, uint32_t length) {
    return (String){text.bytes + length, text.length - length};
}

// Takes a whole word, with its underscore, from the front of a name.
static bool take_word(String *rest, const char *word) {
    uint32_t length = (uint32_t)strlen(word);
    if (!string_starts_with(*rest, word) || (rest->length > length && rest->bytes[length] != '_'))
        return false;
    *rest = drop_front(*rest, length);
    return true;
}

// Takes two words such as "_V4_V2". The operands give the same widths.
static bool take_widths(String *rest, const char *prefix) {
    for (unsigned i = 0; i < 2; i++) {
        if (!string_starts_with(*rest, prefix))
            return false;
        *rest = drop_front(*rest, (uint32_t)strlen(prefix));
        while (rest->length && rest->bytes[0] >= '0' && rest->bytes[0] <= '9')
            *rest = drop_front(*rest, 1);
    }
    return true;
}

static bool parse_suffixes(Opcode opcode, String rest, uint64_t *suffixes) {
    *suffixes = 0;
    unsigned first = 0;
    if (opcode_format(opcode) == FORMAT_MIMG) {
        if (is_atomic(opcode) && !take_word(&rest, "_NORTN"))
            *suffixes = WITH(RTN);
        if (!take_widths(&rest, "_V"))
            return false;
        first = SUFFIX_NSA;
    }
    if (has_mixed_formats(opcode) && !take_widths(&rest, "_f"))
        return false;
    for (unsigned suffix = first; suffix < SUFFIX_COUNT && rest.length; suffix++)
        if (take_word(&rest, suffix_texts[suffix]))
            *suffixes |= UINT64_C(1) << suffix;
    return rest.length == 0;
}

static Encoding encoding_of(const Chip *chip, Opcode opcode, uint64_t suffixes) {
    if (!opcode_is_valu(opcode))
        return ENCODING_NATIVE;
    bool is_long = (suffixes & WITH(E64)) || opcode_format(opcode) == FORMAT_VOP3P;
    if (suffixes & WITH(DPP))
        return is_long ? ENCODING_E64_DPP : ENCODING_DPP;
    if (suffixes & WITH(DPP8))
        return is_long ? ENCODING_E64_DPP8 : ENCODING_DPP8;
    if (suffixes & WITH(SDWA))
        return ENCODING_SDWA;
    bool is_short = (suffixes & WITH(E32)) || (!is_long && is_short_only(chip, opcode));
    return is_short ? ENCODING_E32 : ENCODING_NATIVE;
}

bool parse_spelling(const Chip *chip, String name, Spelling *spelling) {
    for (uint32_t length = name.length; length > 0; length--) {
        if (length < name.length && name.bytes[length] != '_')
            continue;
        Opcode opcode = opcode_from_name((String){name.bytes, length});
        uint64_t suffixes = 0;
        if (opcode_format(opcode) == FORMAT_PSEUDO ||
            !parse_suffixes(opcode, drop_front(name, length), &suffixes))
            continue;
        for (unsigned i = 0; i < COUNT_OF(legacy_twins); i++)
            if (legacy_twins[i].current == opcode && !(suffixes & WITH(GFX9)) &&
                chip_has_opcode(chip, legacy_twins[i].legacy))
                opcode = legacy_twins[i].legacy;
        *spelling = (Spelling){opcode, encoding_of(chip, opcode, suffixes), suffixes, 0};
        return true;
    }
    return false;
}

static void print_dual_half(Opcode opcode, Buffer *out) {
    buffer_text(out, opcode_name(opcode) + strlen("V"));
    print_suffixes(has_bare_name(opcode) ? 0 : WITH(E32), out);
}

void print_dual_spelling(const Chip *chip, const Inst *x, Buffer *out) {
    buffer_text(out, "V_DUAL");
    print_dual_half(x[0].opcode, out);
    buffer_text(out, "_X");
    print_dual_half(x[1].opcode, out);
    print_suffixes(chip_suffix(chip), out);
}

static Opcode take_dual_half(String *rest) {
    for (Opcode opcode = OP_NONE; opcode < OP_COUNT; opcode++) {
        if (opcode_format(opcode) != FORMAT_VOP1 && opcode_format(opcode) != FORMAT_VOP2)
            continue;
        if (opcode_dual_number(opcode) >= 0 && take_word(rest, opcode_name(opcode) + strlen("V")))
            return has_bare_name(opcode) || take_word(rest, "_e32") ? opcode : OP_NONE;
    }
    return OP_NONE;
}

bool parse_dual_spelling(String name, Opcode halves[2]) {
    if (!take_word(&name, "V_DUAL"))
        return false;
    halves[0] = take_dual_half(&name);
    halves[1] = take_word(&name, "_X") ? take_dual_half(&name) : OP_NONE;
    return halves[0] && halves[1] && (string_is(name, "_gfx11") || string_is(name, "_gfx12"));
}

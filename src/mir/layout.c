#include "mir/layout.h"

#include "mir/live_registers.h"

typedef struct {
    const Chip *chip;
    const OpcodeInfo *row;
    Spelling spelling;
    Layout *layout;
    uint8_t half;
    unsigned implicit_uses;
    unsigned implicit_defs;
    int mask_result; // The operands that stand as an implicit VCC, or -1.
    int mask_source;
} Builder;

static void add(Builder *builder, FieldKind kind, unsigned index) {
    Layout *layout = builder->layout;
    layout->fields[layout->field_count++] = (Field){(uint8_t)kind, (uint8_t)index, builder->half};
}

static void add_if(Builder *builder, bool present, FieldKind kind, unsigned index) {
    if (present)
        add(builder, kind, index);
}

static void add_flag(Builder *builder, bool present, unsigned flag) {
    add_if(builder, present, FIELD_FLAG, trailing_zeros(flag));
}

static bool has_suffix(const Builder *builder, uint64_t suffixes) {
    return (builder->spelling.suffixes & suffixes) != 0;
}

static bool row_is(const Builder *builder, uint32_t flags) {
    return (builder->row->flags & flags) != 0;
}

static void add_results(Builder *builder, unsigned count) {
    builder->layout->def_count[builder->half] = (uint8_t)count;
    for (unsigned i = 0; i < count; i++)
        add(builder, FIELD_RESULT, i);
}

static void add_memory_results(Builder *builder) {
    bool is_dropped = row_is_atomic(builder->row) ? !has_suffix(builder, WITH(RTN))
                                                  : has_suffix(builder, WITH(LDS));
    add_results(builder, is_dropped ? 0 : builder->row->def_count);
}

static bool has_slot(const Builder *builder, unsigned index) {
    return index < builder->row->source_count &&
           builder->row->sources[index].accepts != ACCEPTS_NONE;
}

static bool has_data(const Builder *builder, unsigned index) {
    return has_slot(builder, index) && !row_is(builder, OPCODE_TIED);
}

// A load of 16 bits names the register whose other half it keeps, unless it writes a half register.
static void add_kept_half(Builder *builder) {
    add_if(builder, row_is(builder, OPCODE_TIED) && !has_suffix(builder, WITH(T16)), FIELD_SOURCE,
           builder->row->source_count - 1U);
}

static void lay_out_scalar(Builder *builder) {
    Opcode opcode = builder->spelling.opcode;
    if (opcode == OP_S_MOVRELD_B32 || opcode == OP_S_MOVRELD_B64) {
        builder->layout->def_count[0] = 1;
        add(builder, FIELD_RESULT_AS_SOURCE, 0);
    } else {
        add_results(builder, builder->row->def_count);
    }
    if (has_suffix(builder, WITH(M0)) || opcode == OP_S_BARRIER_INIT)
        builder->implicit_uses |= IMPLICIT_M0;
    if (has_suffix(builder, WITH(M0)))
        return;
    unsigned count = builder->row->source_count;
    bool loops = opcode == OP_S_SUBVECTOR_LOOP_BEGIN || opcode == OP_S_SUBVECTOR_LOOP_END;
    bool reversed =
        builder->row->format == FORMAT_SOPK &&
        (row_is(builder, OPCODE_TIED) || (loops && builder->row->sources[1].type == SLOT_BRANCH));
    for (unsigned i = 0; i < count; i++)
        add(builder, FIELD_SOURCE, reversed ? count - 1 - i : i);
}

static void lay_out_scalar_memory(Builder *builder) {
    add_memory_results(builder);
    if (builder->row->source_count == 0)
        return;
    if (!has_suffix(builder, WITH(SGPR) | WITH(IMM))) { // A prefetch.
        add_if(builder, has_slot(builder, SMEM_BASE), FIELD_SOURCE, SMEM_BASE);
        add(builder, FIELD_OFFSET, 0);
        add(builder, FIELD_SOURCE, SMEM_SOFFSET);
        add_if(builder, has_slot(builder, SMEM_DATA), FIELD_SOURCE, SMEM_DATA);
        return;
    }
    add_if(builder, has_slot(builder, SMEM_DATA), FIELD_SOURCE, SMEM_DATA);
    add(builder, FIELD_SOURCE, SMEM_BASE);
    add_if(builder, has_suffix(builder, WITH(SGPR)), FIELD_SOURCE, SMEM_SOFFSET);
    add_if(builder, has_suffix(builder, WITH(IMM)), FIELD_OFFSET, 0);
    add_if(builder, row_is(builder, OPCODE_LOADS | OPCODE_STORES), FIELD_CACHE, 0);
}

// LLVM has M0 read by the instructions of gfx8 in their first form, and by a few that came later.
static bool lds_lists_m0(const Builder *builder) {
    if (has_suffix(builder, WITH(GFX9) | WITH(AGPR) | WITH(T16)))
        return false;
    switch (builder->spelling.opcode) {
    case OP_DS_SWIZZLE_B32:
    case OP_DS_PERMUTE_B32:
    case OP_DS_BPERMUTE_B32: return false;
    case OP_DS_BPERMUTE_FI_B32: return true;
    default:
        return builder->row->numbers[FAMILY_GFX8] != NUMBER_ABSENT || builder->row->def_count > 1 ||
               builder->row->source_count > DS_DATA1 || row_is(builder, OPCODE_GDS_ONLY);
    }
}

static void lay_out_lds(Builder *builder) {
    add_results(builder, builder->row->def_count);
    if (lds_lists_m0(builder))
        builder->implicit_uses |= IMPLICIT_M0;
    if (builder->spelling.opcode == OP_DS_NOP)
        return;
    bool is_stack = builder->row->def_count > 1;
    bool is_permute = row_is(builder, OPCODE_CROSS_LANE) && has_slot(builder, DS_DATA0);
    add_if(builder, has_slot(builder, DS_ADDRESS), FIELD_SOURCE, DS_ADDRESS);
    add_if(builder, is_stack && !has_slot(builder, DS_ADDRESS), FIELD_RESULT_AS_SOURCE, 1);
    add_if(builder, has_data(builder, DS_DATA0), FIELD_SOURCE, DS_DATA0);
    add_if(builder, has_data(builder, DS_DATA1), FIELD_SOURCE, DS_DATA1);
    add(builder, FIELD_OFFSET, 0);
    add_if(builder, row_is(builder, OPCODE_TWO_ADDRESSES), FIELD_OFFSET1, 0);
    add_flag(builder, !row_is(builder, OPCODE_GDS_ONLY) && !is_stack && !is_permute, MEMORY_GDS);
    add_kept_half(builder);
}

static void lay_out_flat(Builder *builder) {
    add_memory_results(builder);
    if (builder->row->source_count == 0) {
        add(builder, FIELD_CACHE, 0);
        return;
    }
    bool is_scratch = builder->row->format == FORMAT_SCRATCH;
    bool data = has_data(builder, FLAT_DATA);
    bool saddr = has_suffix(builder, WITH(SADDR) | WITH(SVS));
    bool vaddr = has_slot(builder, FLAT_VADDR) &&
                 !(is_scratch && has_suffix(builder, WITH(SADDR) | WITH(ST)));
    bool saddr_first = !is_scratch && !data;
    add_if(builder, data && is_scratch, FIELD_SOURCE, FLAT_DATA);
    add_if(builder, saddr && saddr_first, FIELD_SOURCE, FLAT_SADDR);
    add_if(builder, vaddr, FIELD_SOURCE, FLAT_VADDR);
    add_if(builder, data && !is_scratch, FIELD_SOURCE, FLAT_DATA);
    add_if(builder, saddr && !saddr_first, FIELD_SOURCE, FLAT_SADDR);
    add(builder, FIELD_OFFSET, 0);
    add(builder, FIELD_CACHE, 0);
    add_kept_half(builder);
    if (builder->row->format != FORMAT_GLOBAL && !row_is(builder, OPCODE_TO_LDS))
        builder->implicit_uses |= IMPLICIT_FLAT_SCRATCH;
}

static void lay_out_buffer(Builder *builder) {
    add_memory_results(builder);
    if (builder->row->source_count == 0) {
        Opcode opcode = builder->spelling.opcode;
        add_if(builder, opcode == OP_BUFFER_INV || opcode == OP_BUFFER_WBL2, FIELD_CACHE, 0);
        return;
    }
    add_if(builder, has_data(builder, BUFFER_DATA), FIELD_SOURCE, BUFFER_DATA);
    add_if(builder, has_suffix(builder, WITH(OFFEN) | WITH(IDXEN) | WITH(BOTHEN) | WITH(ADDR64)),
           FIELD_SOURCE, BUFFER_VADDR);
    add(builder, FIELD_SOURCE, BUFFER_RESOURCE);
    add(builder, FIELD_SOURCE, BUFFER_SOFFSET);
    add(builder, FIELD_OFFSET, 0);
    add_if(builder, builder->row->format == FORMAT_MTBUF, FIELD_FORMAT, 0);
    add(builder, FIELD_CACHE, 0);
    add_if(builder, !row_is_atomic(builder->row), FIELD_OP_SEL, 0);
    add_kept_half(builder);
    if (has_suffix(builder, WITH(LDS)))
        builder->implicit_uses |= IMPLICIT_M0;
}

static void lay_out_image(Builder *builder) {
    add_memory_results(builder);
    unsigned addresses = builder->spelling.image_addresses;
    builder->layout->source_count[0] = (uint8_t)(IMAGE_ADDRESS + addresses);
    add_if(builder, has_slot(builder, IMAGE_DATA), FIELD_SOURCE, IMAGE_DATA);
    for (unsigned i = 0; i < addresses; i++)
        add(builder, FIELD_SOURCE, IMAGE_ADDRESS + i);
    add(builder, FIELD_SOURCE, IMAGE_RESOURCE);
    add_if(builder, has_slot(builder, IMAGE_SAMPLER), FIELD_SOURCE, IMAGE_SAMPLER);

    bool has_dimension = has_suffix(builder, WITH(FOR_GFX10) | WITH(FOR_GFX11) | WITH(FOR_GFX12));
    bool has_sampler_fields = !has_suffix(builder, WITH(FOR_GFX12)) ||
                              has_slot(builder, IMAGE_SAMPLER) ||
                              builder->spelling.opcode == OP_IMAGE_MSAA_LOAD;
    add(builder, FIELD_DMASK, 0);
    add_if(builder, has_dimension, FIELD_FORMAT, 0);
    add_flag(builder, has_sampler_fields, MEMORY_UNORM);
    add(builder, FIELD_CACHE, 0);
    add_flag(builder, true,
             !has_dimension && builder->chip->family >= FAMILY_GFX9 ? MEMORY_A16 : MEMORY_R128);
    add_flag(builder, has_dimension, MEMORY_A16);
    add_flag(builder, !has_suffix(builder, WITH(FOR_GFX90A)), MEMORY_TFE);
    add_flag(builder, has_sampler_fields, MEMORY_LWE);
    add_flag(builder, !has_dimension, MEMORY_DA);
    add_flag(builder, row_is(builder, OPCODE_PACKED_D16), MEMORY_D16);
}

// What the long encoding of a vector instruction has besides its registers.
typedef struct {
    uint8_t modified_sources; // A bit for each source that has a modifier operand.
    bool clamp;
    bool omod;
    bool op_sel;
} LongForm;

static bool leaves_tie_unnamed(Opcode opcode) {
    return opcode == OP_V_CVT_PKACCUM_U8_F32 || opcode == OP_V_PK_FMAC_F16;
}

// The tied source of v_fmac and its kin counts as an ordinary one; any other follows the modifiers.
static bool has_late_tied_source(const Builder *builder) {
    const OpcodeInfo *row = builder->row;
    Opcode opcode = builder->spelling.opcode;
    bool accumulates =
        row->format == FORMAT_VOP2 && !leaves_tie_unnamed(opcode) && opcode != OP_V_WRITELANE_B32;
    bool old_byte_is_source = row_is(builder, OPCODE_RESULT_BYTE) && row->source_count == 3 &&
                              !has_suffix(builder, WITH(GFX12));
    return row_is(builder, OPCODE_TIED) && !accumulates && !old_byte_is_source &&
           row->def_count == 1;
}

static unsigned ordinary_source_count(const Builder *builder) {
    return builder->row->source_count - has_late_tied_source(builder);
}

static bool has_op_sel(const Builder *builder) {
    if (has_suffix(builder, WITH(T16) | WITH(OPSEL) | WITH(GFX9)))
        return true;
    switch (builder->spelling.opcode) {
    case OP_V_ALIGNBIT_B32:
    case OP_V_ALIGNBYTE_B32:
    case OP_V_CVT_PK_F32_BF8:
    case OP_V_CVT_PK_F32_FP8: return has_suffix(builder, WITH(FAKE16));
    case OP_V_PERMLANE16_B32:
    case OP_V_PERMLANEX16_B32:
    case OP_V_PERMLANE16_VAR_B32:
    case OP_V_PERMLANEX16_VAR_B32:
    case OP_V_PK_FMAC_F16: return true;
    default: break;
    }
    bool is_revised_later =
        optional_suffixes(builder->spelling.opcode) & (WITH(OPSEL) | WITH(GFX9));
    return row_is(builder, OPCODE_OP_SEL) && !is_revised_later && !has_suffix(builder, WITH(GFX12));
}

static bool tests_class(const OpcodeInfo *row) {
    return row_is_compare(row) && (row->sources[0].traits & SLOT_TAKES_NEG) &&
           !(row->flags & OPCODE_CLAMP);
}

static LongForm long_form(const Builder *builder) {
    const OpcodeInfo *row = builder->row;
    Opcode opcode = builder->spelling.opcode;
    LongForm form = {0, row_is(builder, OPCODE_CLAMP), row_is(builder, OPCODE_OMOD),
                     has_op_sel(builder)};
    if (row->feature == FEATURE_FP8_INSTS && builder->chip->family == FAMILY_GFX12)
        form.clamp = form.omod = false;
    unsigned values = 0;
    bool any_negates = false;
    for (unsigned i = 0; i < ordinary_source_count(builder); i++) {
        values |= (row->sources[i].type != SLOT_LANE_MASK) << i;
        any_negates |= row->sources[i].traits & SLOT_TAKES_NEG;
    }
    bool accumulates_dot = row_is(builder, OPCODE_DOT) && row_is(builder, OPCODE_TIED);
    if (any_negates || form.op_sel || accumulates_dot)
        form.modified_sources = (uint8_t)values;
    if (tests_class(row) && !has_suffix(builder, WITH(T16) | WITH(FAKE16) | WITH(NOSDST)))
        form.modified_sources = 1;
    form.clamp |= (opcode == OP_V_ALIGNBIT_B32 || opcode == OP_V_ALIGNBYTE_B32 ||
                   has_suffix(builder, WITH(OPSEL))) &&
                  form.op_sel;
    return form;
}

static void add_sources(Builder *builder, unsigned modified_sources) {
    for (unsigned i = 0; i < ordinary_source_count(builder); i++) {
        if ((int)i == builder->mask_source)
            continue;
        add_if(builder, (modified_sources >> i) & 1, FIELD_MODIFIERS, i);
        add(builder, FIELD_SOURCE, i);
    }
}

static void add_late_tied_source(Builder *builder) {
    add_if(builder, has_late_tied_source(builder) && !leaves_tie_unnamed(builder->spelling.opcode),
           FIELD_SOURCE, builder->row->source_count - 1U);
}

static void add_ignored(Builder *builder, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        add(builder, FIELD_OP_SEL, i);
}

static void lay_out_long(Builder *builder) {
    Opcode opcode = builder->spelling.opcode;
    LongForm form = long_form(builder);
    add_sources(builder, form.modified_sources);
    add_if(builder, form.clamp, FIELD_CLAMP, 0);
    add_if(builder, form.omod, FIELD_OMOD, 0);
    add_late_tied_source(builder);
    add_if(builder,
           opcode == OP_V_BITOP3_B16 || opcode == OP_V_BITOP3_B32 ||
               has_suffix(builder, WITH(OP_SEL) | WITH(GFX12)),
           FIELD_BYTE_SELECT, 0);
    add_ignored(builder, form.op_sel);
}

static void lay_out_mfma(Builder *builder) {
    bool sparse = row_is(builder, OPCODE_SPARSE);
    bool has_formats = builder->row->sources[0].dwords == 0;
    for (unsigned i = 0; i < 3; i++)
        add(builder, FIELD_SOURCE, i);
    add(builder, FIELD_CBSZ, 0);
    add_if(builder, !has_formats, FIELD_ABID, 0);
    add_if(builder, !sparse, FIELD_BLGP, 0);
    for (unsigned i = 3; i < builder->row->source_count; i++)
        add(builder, FIELD_SOURCE, i);
    for (unsigned i = 3; i < builder->row->source_count && !sparse; i++)
        add(builder, FIELD_MODIFIERS, i);
}

static void lay_out_wmma(Builder *builder) {
    const Slot *sources = builder->row->sources;
    bool on_gfx11 = has_suffix(builder, WITH(GFX11_TWOADDR) | WITH(GFX11_THREEADDR));
    bool is_integer = builder->row->defs[0].type == SLOT_I32;
    bool factors_negate = sources[0].traits & SLOT_TAKES_NEG;
    bool sparse = row_is(builder, OPCODE_SPARSE);
    for (unsigned i = 0; i < 2; i++) {
        add_if(builder, factors_negate, FIELD_MODIFIERS, i);
        add(builder, FIELD_SOURCE, i);
    }
    add_if(builder, sparse, FIELD_SOURCE, 3);
    add_if(builder, !sparse && (on_gfx11 || !is_integer), FIELD_MODIFIERS, 2);
    add(builder, FIELD_SOURCE, 2);
    bool has_one_key =
        builder->spelling.opcode == OP_V_SWMMAC_I32_16X16X64_IU4 && has_suffix(builder, WITH(W32));
    add_if(builder, sparse && !has_one_key, FIELD_BYTE_SELECT, 0);
    add_if(builder, is_integer, FIELD_CLAMP, 0);
    if (on_gfx11)
        add_ignored(builder, row_is(builder, OPCODE_OP_SEL) ? 4 : 2);
    else if (is_integer)
        add_ignored(builder, 1);
    else if (factors_negate || !sparse)
        add_ignored(builder, 2);
}

static void lay_out_packed(Builder *builder, bool has_dpp) {
    const OpcodeInfo *row = builder->row;
    if (row->source_count == 1) { // A move to or from an AGPR.
        add_sources(builder, 0);
        return;
    }
    // Dot products of bytes and nibbles cannot select halves; mixed precision cannot negate them.
    bool selects = !row_is(builder, OPCODE_DOT) || row->sources[0].type >= SLOT_PACKED_I16;
    bool negates = row_is(builder, OPCODE_DOT) || row->sources[0].type >= SLOT_PACKED_I16;
    bool only_addend = !selects && !row_is(builder, OPCODE_CLAMP) && !has_dpp;
    add_sources(builder, only_addend ? 1U << 2 : ~0U);
    add_if(builder, row_is(builder, OPCODE_CLAMP), FIELD_CLAMP, 0);
    add_late_tied_source(builder);
    add_ignored(builder, 2U * selects + 2U * negates);
}

static void lay_out_sdwa(Builder *builder) {
    const OpcodeInfo *row = builder->row;
    if (row->source_count == 0)
        return;
    bool is_compare = row->format == FORMAT_VOPC;
    bool has_result_select =
        !is_compare && !row_is(builder, OPCODE_SOURCE_BYTE) && row->defs[0].dwords == 1;
    unsigned result_type = row->defs[0].type;
    if (tests_class(row) && !has_suffix(builder, WITH(NOSDST)))
        builder->implicit_defs |= IMPLICIT_VCC; // LLVM says so, whichever mask is written.
    add_sources(builder, 3);
    add_if(builder, !has_suffix(builder, WITH(NOSDST)), FIELD_CLAMP, 0);
    add_if(builder, result_type >= SLOT_F16 && result_type <= SLOT_PACKED_F32, FIELD_OMOD, 0);
    add_if(builder, has_result_select, FIELD_RESULT_SELECT, 0);
    add_if(builder, has_result_select, FIELD_SDWA_UNUSED, 0);
    for (unsigned i = 0; i < MIN(row->source_count, 2U); i++)
        add(builder, FIELD_SOURCE_SELECT, i);
}

static void add_dpp_controls(Builder *builder) {
    add(builder, FIELD_DPP_CONTROL, 0);
    if (has_suffix(builder, WITH(DPP8))) {
        add(builder, FIELD_DPP8_INACTIVE, 0);
        return;
    }
    add(builder, FIELD_ROW_MASK, 0);
    add(builder, FIELD_BANK_MASK, 0);
    add(builder, FIELD_BOUND_CONTROL, 0);
}

static void add_vector_results(Builder *builder, bool has_implicit_masks) {
    const OpcodeInfo *row = builder->row;
    Opcode opcode = builder->spelling.opcode;
    unsigned count =
        has_suffix(builder, WITH(NOSDST)) && row->format == FORMAT_VOPC ? 0 : row->def_count;
    bool is_indexed = (opcode == OP_V_MOVRELD_B32 || opcode == OP_V_MOVRELSD_B32 ||
                       opcode == OP_V_MOVRELSD_2_B32) &&
                      builder->spelling.encoding <= ENCODING_E32;
    bool names_its_mask = row->format == FORMAT_VOPC && has_suffix(builder, WITH(SDWA));
    builder->layout->def_count[builder->half] = (uint8_t)count;
    for (unsigned i = 0; i < count; i++) {
        if (row->defs[i].type == SLOT_LANE_MASK && has_implicit_masks && !names_its_mask)
            builder->mask_result = (int)i;
        else
            add(builder, is_indexed ? FIELD_RESULT_AS_SOURCE : FIELD_RESULT, i);
    }
    for (unsigned i = 0; i < row->source_count; i++)
        if (row->sources[i].type == SLOT_LANE_MASK && (has_implicit_masks || i == 3))
            builder->mask_source = (int)i;
}

// The value that lanes keep when DPP does not write them.
static void add_old_value(Builder *builder, bool is_long) {
    const OpcodeInfo *row = builder->row;
    if (row->def_count == 0 || row->format == FORMAT_VOPC)
        return;
    if (!row_is(builder, OPCODE_TIED))
        add(builder, FIELD_SOURCE, builder->layout->source_count[0]++);
    else if (is_long || leaves_tie_unnamed(builder->spelling.opcode))
        add(builder, FIELD_SOURCE, row->source_count - 1U);
}

static void lay_out_swap(Builder *builder) {
    add(builder, FIELD_SOURCE, has_suffix(builder, WITH(E32) | WITH(E64)));
    add(builder, FIELD_SOURCE, !has_suffix(builder, WITH(E32) | WITH(E64)));
    add_if(builder, has_suffix(builder, WITH(E64)), FIELD_FETCH_INACTIVE, 0);
    add_if(builder, has_suffix(builder, WITH(E64)), FIELD_BOUND_CONTROL, 0);
}

static void lay_out_vector(Builder *builder) {
    const OpcodeInfo *row = builder->row;
    bool has_dpp = has_suffix(builder, WITH(DPP) | WITH(DPP8));
    bool is_long = has_suffix(builder, WITH(E64)) || row->format == FORMAT_VOP3P;
    add_vector_results(builder, !is_long);
    if (has_dpp)
        add_old_value(builder, is_long);

    if (row->format == FORMAT_VOP1 && row->def_count == 2) {
        lay_out_swap(builder);
    } else if (row_is(builder, OPCODE_MATRIX)) {
        (row->defs[0].wave32_dwords ? lay_out_wmma : lay_out_mfma)(builder);
    } else if (row->format == FORMAT_VOP3P) {
        lay_out_packed(builder, has_dpp);
    } else if (is_long) {
        lay_out_long(builder);
    } else if (has_suffix(builder, WITH(SDWA))) {
        lay_out_sdwa(builder);
    } else {
        add_sources(builder, has_dpp ? long_form(builder).modified_sources & 3 : 0);
        add_late_tied_source(builder);
    }
    if (has_dpp)
        add_dpp_controls(builder);
}

static void add_implicit(Builder *builder, unsigned bit, bool written, int operand) {
    Layout *layout = builder->layout;
    for (unsigned i = 0; i < layout->implicit_count; i++)
        if (layout->implicit[i].bit == bit && layout->implicit[i].written == written)
            return;
    Field field = {written ? FIELD_RESULT : FIELD_SOURCE, (uint8_t)operand, builder->half};
    layout->implicit[layout->implicit_count++] =
        (ImplicitField){(uint8_t)bit, written, bit == IMPLICIT_VCC && operand >= 0, field};
}

static void add_implicit_registers(Builder *builder) {
    static const uint8_t order[] = {IMPLICIT_M0,   IMPLICIT_MODE,         IMPLICIT_VCC,
                                    IMPLICIT_EXEC, IMPLICIT_FLAT_SCRATCH, IMPLICIT_SCC};
    unsigned defs = builder->implicit_defs | (builder->mask_result >= 0 ? IMPLICIT_VCC : 0);
    unsigned uses = builder->implicit_uses | (builder->mask_source >= 0 ? IMPLICIT_VCC : 0);
    for (unsigned i = 0; i < COUNT_OF(order); i++)
        if (defs & order[i])
            add_implicit(builder, order[i], true, builder->mask_result);
    Format format = builder->row->format;
    if ((format == FORMAT_SOPP || format == FORMAT_MUBUF) && (uses & IMPLICIT_EXEC))
        add_implicit(builder, IMPLICIT_EXEC, false, -1);
    for (unsigned i = 0; i < COUNT_OF(order); i++)
        if (uses & order[i])
            add_implicit(builder, order[i], false, builder->mask_source);
}

static void lay_out(const Chip *chip, Spelling spelling, uint8_t half, Layout *layout) {
    const OpcodeInfo *row = &opcode_table[spelling.opcode];
    Builder builder = {chip, row, spelling, layout, half, row->implicit_uses, row->implicit_defs,
                       -1,   -1};
    layout->source_count[half] = row->source_count;
    switch (row->format) {
    case FORMAT_SMEM: lay_out_scalar_memory(&builder); break;
    case FORMAT_DS: lay_out_lds(&builder); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: lay_out_buffer(&builder); break;
    case FORMAT_MIMG: lay_out_image(&builder); break;
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH: lay_out_flat(&builder); break;
    default: (opcode_is_valu(spelling.opcode) ? lay_out_vector : lay_out_scalar)(&builder);
    }
    add_implicit_registers(&builder);
}

Layout lay_out_operands(const Chip *chip, Spelling spelling) {
    Layout layout = {0};
    lay_out(chip, spelling, 0, &layout);
    return layout;
}

Layout lay_out_dual_operands(const Chip *chip, Opcode x, Opcode y) {
    Layout layout = {0};
    lay_out(chip, (Spelling){x, ENCODING_E32, WITH(E32), 0}, 0, &layout);
    unsigned second = layout.field_count;
    lay_out(chip, (Spelling){y, ENCODING_E32, WITH(E32), 0}, 1, &layout);
    Field second_result = layout.fields[second];
    for (unsigned i = second; i > 1; i--)
        layout.fields[i] = layout.fields[i - 1];
    layout.fields[1] = second_result;
    return layout;
}

int match_implicit_field(const Chip *chip, const Layout *layout, Operand written, unsigned *used) {
    for (int i = 0; i < layout->implicit_count; i++) {
        ImplicitField field = layout->implicit[i];
        Operand expected = implicit_register(chip, field.bit);
        // In wave32, MIR says $exec all the same, and either $vcc or $vcc_lo.
        bool same_width =
            written.dwords == 2 || (field.bit != IMPLICIT_EXEC && expected.dwords == 1);
        bool same_register = operand_is_temp(written) ? field.is_operand && written.reg != REG_NONE
                                                      : written.reg == expected.reg && same_width;
        if (same_register && field.written == !!(written.flags & REGISTER_IMPLICIT_DEF) &&
            !((*used >> i) & 1)) {
            *used |= 1U << i;
            return i;
        }
    }
    return -1;
}

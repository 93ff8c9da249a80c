#include "isa/form.h"
#include "isa/legality.h"

static bool is_texture_format(unsigned format) {
    return format >= FORMAT_MUBUF && format <= FORMAT_MIMG;
}

int inst_tied_source(const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count == 0)
        return -1;
    if ((row->flags & OPCODE_TIED) ||
        (inst->encoding != ENCODING_NATIVE && encoding_adds_old_value(inst)))
        return (int)inst->source_count - 1;
    if (row_is_atomic(row) && row->format < FORMAT_FLAT)
        return (int)memory_data_index((Format)row->format);
    if (inst->extra_count && is_texture_format(row->format) &&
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

// The width of A or B of an F8F6F4 instruction, whose formats are fp8, bf8, fp6, bf6 and fp4.
static unsigned mixed_factor_dwords(unsigned format) {
    static const uint8_t dwords[] = {8, 8, 6, 6, 4};
    return format < COUNT_OF(dwords) ? dwords[format] : dwords[0];
}

unsigned inst_passes(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned passes = opcode_passes(chip, inst->opcode);
    if (!row_is_mfma(row) || row->sources[0].dwords != 0)
        return passes;
    unsigned widest = MAX(mixed_factor_dwords(inst->alu.cbsz), mixed_factor_dwords(inst->alu.blgp));
    return widest < mixed_factor_dwords(0) ? passes / 2 : passes;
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

static unsigned spread_dwords(const Chip *chip, Slot slot) {
    unsigned dwords = slot.wave32_dwords;
    if (chip->family == FAMILY_GFX11 && (slot.traits & SLOT_DOUBLED_ON_GFX11))
        dwords *= 2;
    if (chip->family == FAMILY_GFX11 && (slot.traits & SLOT_REPLICATED_ON_GFX11))
        return dwords;
    return chip->wave_size == 32 ? dwords : MAX(dwords / 2, 1);
}

static unsigned image_data_dwords(const Chip *chip, const Inst *inst) {
    const unsigned gathered_values = 4;
    unsigned dwords = opcode_is(inst->opcode, OPCODE_GATHER)
                          ? gathered_values
                          : MAX(count_ones(inst->memory.dmask), 1);
    if ((inst->memory.flags & MEMORY_D16) && !chip_has(chip, FEATURE_UNPACKED_D16))
        dwords = (dwords + 1) / 2;
    return dwords;
}

// The result or the data of a buffer or image instruction.
static unsigned texture_data_dwords(const Chip *chip, const Inst *inst, Slot slot) {
    unsigned dwords = slot.dwords;
    if (dwords == 0) {
        dwords = image_data_dwords(chip, inst);
    } else if (opcode_is(inst->opcode, OPCODE_PACKED_D16) && chip_has(chip, FEATURE_UNPACKED_D16)) {
        const char *components = strrchr(opcode_name(inst->opcode), '_') + 1; // "XYZ"
        dwords = (unsigned)strlen(components);
    }
    return dwords + ((inst->memory.flags & MEMORY_TFE) != 0);
}

static unsigned slot_dwords(const Chip *chip, Slot slot) {
    if (slot.type == SLOT_LANE_MASK)
        return chip_mask_dwords(chip);
    return slot.wave32_dwords ? spread_dwords(chip, slot) : slot.dwords;
}

unsigned inst_def_dwords(const Chip *chip, const Inst *inst, unsigned index) {
    const OpcodeInfo *row = inst_row(inst);
    if (is_texture_format(row->format))
        return texture_data_dwords(chip, inst, row->defs[index]);
    return slot_dwords(chip, row->defs[index]);
}

static unsigned buffer_address_dwords(const Inst *inst) {
    if (inst->memory.flags & MEMORY_ADDR64)
        return 2;
    return count_ones(inst->memory.flags & (MEMORY_OFFEN | MEMORY_IDXEN));
}

static unsigned flat_address_dwords(const Inst *inst, unsigned index) {
    Format format = opcode_format(inst->opcode);
    if (format == FORMAT_SCRATCH)
        return 1;
    if (index == FLAT_SADDR)
        return format == FORMAT_GLOBAL ? 2 : 0;
    return source_or_none(inst, FLAT_SADDR).kind == OPERAND_NONE ? 2 : 1;
}

static unsigned image_address_operand_dwords(const Chip *chip, const Inst *inst, unsigned part) {
    if (inst->source_count == IMAGE_ADDRESS + 1 && chip->family < FAMILY_GFX12)
        return image_address_dwords(chip, inst);
    uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS];
    return part < image_address_parts(chip, inst, dwords) ? dwords[part] : 0;
}

unsigned inst_source_dwords(const Chip *chip, const Inst *inst, unsigned index) {
    Format format = opcode_format(inst->opcode);
    Slot slot = source_slot(inst, index, 0);
    if (slot.accepts == ACCEPTS_NONE)
        return 0;
    if (is_texture_format(format) && index == memory_data_index(format))
        return texture_data_dwords(chip, inst, slot);
    unsigned dwords = slot_dwords(chip, slot);
    if (dwords != 0)
        return dwords;
    switch (format) {
    case FORMAT_VOP3P: return mixed_factor_dwords(index == 0 ? inst->alu.cbsz : inst->alu.blgp);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return buffer_address_dwords(inst);
    case FORMAT_MIMG: return image_address_operand_dwords(chip, inst, index - IMAGE_ADDRESS);
    default: return flat_address_dwords(inst, index);
    }
}

// A ray is a node, an extent, an origin, a direction, and its inverse or an offset.
static unsigned ray_parts(const Inst *inst, uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS]) {
    enum {
        NODE,
        EXTENT,
        ORIGIN,
        DIRECTION,
        LAST
    };
    dwords[NODE] = inst->opcode == OP_IMAGE_BVH_INTERSECT_RAY ? 1 : 2;
    dwords[EXTENT] = 1;
    dwords[ORIGIN] = dwords[DIRECTION] = dwords[LAST] = 3;
    if (inst->opcode == OP_IMAGE_BVH_DUAL_INTERSECT_RAY ||
        inst->opcode == OP_IMAGE_BVH8_INTERSECT_RAY) {
        dwords[EXTENT] = 2;
        dwords[LAST] = inst->opcode == OP_IMAGE_BVH8_INTERSECT_RAY ? 1 : 2;
    }
    return inst->memory.flags & MEMORY_A16 ? LAST : LAST + 1;
}

unsigned image_spare_dwords(const Chip *chip, const Inst *inst) {
    unsigned flags = inst->memory.flags;
    if (inst->def_count == 0)
        return (flags & MEMORY_D16) && chip_has(chip, FEATURE_BUG_IMAGE_STORE_D16_RANGE)
                   ? count_ones(inst->memory.dmask) / 2
                   : 0;
    unsigned status = (flags & (MEMORY_LWE | MEMORY_TFE)) == MEMORY_LWE;
    bool checks_unpacked = (flags & MEMORY_D16) && opcode_is(inst->opcode, OPCODE_GATHER) &&
                           chip_has(chip, FEATURE_BUG_GATHER_D16_RANGE);
    return status + (checks_unpacked ? 2 : 0);
}

const ImageDimension *image_dimension(unsigned number) {
    // 1D, 2D, 3D, cube, 1D array, 2D array, 2D multisampled, 2D multisampled array.
    static const ImageDimension dimensions[] = {{1, 1, false}, {2, 2, false}, {3, 3, false},
                                                {3, 2, true},  {2, 1, true},  {3, 2, true},
                                                {3, 2, false}, {4, 2, true}};
    return &dimensions[number % COUNT_OF(dimensions)];
}

unsigned image_address_dwords(const Chip *chip, const Inst *inst) {
    unsigned contents = inst_row(inst)->image_address;
    unsigned dwords = count_ones(contents & (ADDRESS_OFFSET | ADDRESS_BIAS | ADDRESS_COMPARE));
    if (contents & ADDRESS_RAY) {
        uint8_t parts[MAX_IMAGE_ADDRESS_PARTS];
        for (unsigned i = ray_parts(inst, parts); i-- > 0;)
            dwords += parts[i];
        return dwords;
    }
    if (chip->family < FAMILY_GFX10)
        return dwords + 1 + ((contents & ADDRESS_GRADIENTS) != 0);

    const ImageDimension *dimension = image_dimension(inst->memory.format);
    unsigned values = (contents & ADDRESS_NO_COORDINATES ? 0 : dimension->coordinates) +
                      ((contents & ADDRESS_LEVEL) != 0);
    dwords += inst->memory.flags & MEMORY_A16 ? (values + 1) / 2 : values;
    if (contents & ADDRESS_GRADIENTS)
        dwords += 2 * (contents & ADDRESS_G16 ? (dimension->axes + 1U) / 2 : dimension->axes);
    return dwords;
}

unsigned image_address_parts(const Chip *chip, const Inst *inst,
                             uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS]) {
    const OpcodeInfo *row = inst_row(inst);
    if (chip->family < FAMILY_GFX10)
        return 0;
    if ((row->image_address & ADDRESS_RAY) && chip->family >= FAMILY_GFX11)
        return ray_parts(inst, dwords);

    unsigned most = chip_has(chip, FEATURE_GFX10_3_INSTS) ? MAX_IMAGE_ADDRESS_PARTS : 5;
    if (chip->family >= FAMILY_GFX12 && row_has_sampler_layout(row))
        most--;
    unsigned total = image_address_dwords(chip, inst);
    if (total > most && chip->family == FAMILY_GFX10)
        return 0;
    unsigned count = MIN(total, most);
    memset(dwords, 1, count);
    dwords[count - 1] = (uint8_t)(total - (count - 1)); // The last part holds all the rest.
    return count;
}

Operand *branch_offset_of(const Inst *inst) {
    for (uint32_t i = 0; i < MIN(inst->source_count, MAX_SOURCE_SLOTS); i++)
        if (opcode_table[inst->opcode].sources[i].type == SLOT_BRANCH)
            return &inst_sources(inst)[i];
    return NULL;
}

// How many registers each operand takes, which for matrices, buffers and images the fields decide.
#include "isa/form.h"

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
    if (format_is_texture(row->format))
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
    if (format_is_texture(format) && index == memory_data_index(format))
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

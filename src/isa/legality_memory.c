// Offsets, address forms and cache policy of memory instructions.
#include "isa/rules.h"

#include "isa/form.h"
#include "isa/layout.h"
#include "isa/legality.h"
#include "isa/syntax.h"

enum {
    FIRST_MULTISAMPLED_DIMENSION = 6,
};

static bool has_source(const Inst *inst, unsigned index) {
    return source_or_none(inst, index).kind != OPERAND_NONE;
}

// The range of a signed field of `width` bits, or only its upper half.
static bool fits_field(int64_t offset, unsigned width, bool may_be_negative) {
    int64_t limit = INT64_C(1) << (width - 1);
    return offset < limit && offset >= (may_be_negative ? -limit : 0);
}

static bool smem_offset_fits(const Chip *chip, const Inst *inst, int64_t offset) {
    bool has_register =
        has_source(inst, SMEM_SOFFSET) && inst_sources(inst)[SMEM_SOFFSET].reg != REG_NULL;
    if (has_register && !chip_has(chip, FEATURE_SMEM_REGISTER_PLUS_OFFSET))
        return false;
    if (chip->family < FAMILY_GFX8) {
        int64_t most = chip->family == FAMILY_GFX6 ? UINT8_MAX * 4 : INT32_MAX;
        return offset >= 0 && offset <= most && offset % 4 == 0;
    }
    bool is_buffer = inst_row(inst)->sources[SMEM_BASE].dwords == 4;
    return fits_field(offset, chip->family >= FAMILY_GFX12 ? 24 : 21, has_register && !is_buffer);
}

static bool flat_offset_fits(const Chip *chip, const Inst *inst, int64_t offset) {
    Format format = opcode_format(inst->opcode);
    if (!chip_has(chip, FEATURE_GLOBAL_INSTS) ||
        (format == FORMAT_FLAT && chip_has(chip, FEATURE_BUG_FLAT_OFFSET)))
        return false;
    if (format == FORMAT_SCRATCH && offset < 0) {
        if (chip_has(chip, FEATURE_BUG_NEGATIVE_SCRATCH_OFFSET) && has_source(inst, FLAT_SADDR))
            return false;
        if (chip_has(chip, FEATURE_BUG_NEGATIVE_UNALIGNED_SCRATCH_OFFSET) &&
            has_source(inst, FLAT_VADDR) && offset % 4 != 0)
            return false;
    }
    if (chip->family >= FAMILY_GFX12)
        return fits_field(offset, 24, true);
    return fits_field(offset, chip->family == FAMILY_GFX10 ? 12 : 13, format != FORMAT_FLAT);
}

bool inst_offset_fits(const Chip *chip, const Inst *inst, int64_t offset) {
    const OpcodeInfo *row = inst_row(inst);
    if (offset == 0 || row->source_count == 0)
        return offset == 0;
    switch (row->format) {
    case FORMAT_SMEM: return smem_offset_fits(chip, inst, offset);
    case FORMAT_DS:
        return offset > 0 && offset <= (row->flags & OPCODE_TWO_ADDRESSES ? UINT8_MAX : UINT16_MAX);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return fits_field(offset, chip->family >= FAMILY_GFX12 ? 24 : 13, false);
    default: return row->format >= FORMAT_FLAT && flat_offset_fits(chip, inst, offset);
    }
}

static bool is_m0_or_exec(Operand operand) {
    return operand_overlaps(operand, REG_M0, 1) || operand_overlaps(operand, REG_EXEC, 2);
}

static const char *smem_rule(const Chip *chip, const Inst *inst) {
    Operand data = inst->def_count > 0 ? inst_defs(inst)[0] : source_or_none(inst, SMEM_DATA);
    if (is_m0_or_exec(data))
        return "scalar memory data cannot be in M0 or EXEC";
    if (source_or_none(inst, SMEM_BASE).reg == REG_NULL)
        return "a scalar address cannot be in null";
    Operand soffset = source_or_none(inst, SMEM_SOFFSET);
    if (chip->family == FAMILY_GFX8 && opcode_is(inst->opcode, OPCODE_STORES) &&
        operand_is_register(soffset) && soffset.reg != REG_M0)
        return "a scalar store's offset register must be M0 on this chip";
    return NULL;
}

static const char *ds_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if ((inst->memory.flags & MEMORY_GDS) && !(row->flags & OPCODE_GDS_ONLY) &&
        (!chip_has(chip, FEATURE_GDS) || inst->def_count == 2 ||
         inst->opcode == OP_DS_PERMUTE_B32 || inst->opcode == OP_DS_BPERMUTE_B32))
        return "this instruction cannot use the global data share";
    Operand data = source_or_none(inst, DS_DATA0);
    if (row_has_data_as_address(row) && operand_is_physical(data) &&
        data.reg % register_alignment(chip, data.kind, 2) != 0)
        return "misaligned register for a global wave sync";
    return NULL;
}

static const char *buffer_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned flags = inst->memory.flags;
    if ((flags & MEMORY_ADDR64) && (flags & (MEMORY_OFFEN | MEMORY_IDXEN)))
        return "addr64 excludes offen and idxen";
    if ((inst_source_dwords(chip, inst, BUFFER_VADDR) != 0) != has_source(inst, BUFFER_VADDR) ||
        (row->sources[BUFFER_VADDR].accepts == ACCEPTS_NONE && (flags & ~MEMORY_LDS)))
        return "a buffer's VGPR address does not match offen, idxen and addr64";
    Operand soffset = source_or_none(inst, BUFFER_SOFFSET);
    if (chip->family >= FAMILY_GFX12 &&
        (operand_is_constant(soffset) || (operand_is_physical(soffset) && soffset.reg > REG_MODE)))
        return "a buffer's scalar offset cannot be a constant on this chip";
    if ((flags & MEMORY_LDS) && row->defs[0].dwords > 1 && !chip_has(chip, FEATURE_GFX950_INSTS))
        return "the chip loads at most a dword into LDS";
    if ((flags & MEMORY_TFE) &&
        ((flags & MEMORY_LDS) || (row->flags & OPCODE_STORES) || row->format == FORMAT_MTBUF))
        return "only an untyped load into registers takes tfe";
    return inst->memory.format > INT8_MAX ? "no such buffer format" : NULL;
}

static const char *flat_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    bool has_vaddr = has_source(inst, FLAT_VADDR);
    bool has_saddr = has_source(inst, FLAT_SADDR);
    Operand saddr = source_or_none(inst, FLAT_SADDR);
    if (has_saddr && (saddr.reg == REG_NULL || operand_overlaps(saddr, REG_EXEC, 2)))
        return "a scalar address cannot be in null or EXEC";
    if (row->format != FORMAT_SCRATCH)
        return has_vaddr || row->sources[FLAT_VADDR].accepts == ACCEPTS_NONE
                   ? NULL
                   : "a flat or global instruction needs a VGPR address";
    if (has_vaddr && has_saddr && !chip_has(chip, FEATURE_SCRATCH_WITH_BOTH_REGISTERS))
        return "scratch cannot have both a VGPR and an SGPR address on this chip";
    if (!has_vaddr && !has_saddr && !chip_has(chip, FEATURE_SCRATCH_WITHOUT_REGISTER))
        return "scratch needs an address register on this chip";
    return NULL;
}

static const char *image_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned dmask = inst->memory.dmask;
    unsigned part_count = inst->source_count - IMAGE_ADDRESS;
    uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS];
    if ((part_count > 1 || chip->family >= FAMILY_GFX12) &&
        part_count != image_address_parts(chip, inst, dwords))
        return "the image address has the wrong number of parts";
    Operand address = inst_sources(inst)[IMAGE_ADDRESS];
    if (operand_is_physical(address) &&
        address.reg % register_alignment(chip, OPERAND_VGPR, 2) != 0)
        return "misaligned register for an image address";
    if (dmask > 0xF || inst->memory.format > (chip->family >= FAMILY_GFX10 ? 7 : 0))
        return "no such dmask or image dimension";
    if ((row->flags & OPCODE_GATHER) && !is_power_of_two(dmask))
        return "a gather's dmask must select one component";
    bool compares =
        inst->opcode == OP_IMAGE_ATOMIC_CMPSWAP || inst->opcode == OP_IMAGE_ATOMIC_FCMPSWAP;
    if (row_is_atomic(row) && dmask != 0x3 && dmask != (compares ? 0xF : 0x1))
        return "an image atomic's dmask must cover 32 or 64 bits for each of its values";
    bool is_multisampled = inst->memory.format >= FIRST_MULTISAMPLED_DIMENSION;
    if (is_multisampled && (has_source(inst, IMAGE_SAMPLER) || row->image_address == ADDRESS_LEVEL))
        return "a multisampled image has neither a sampler nor mip levels";
    if (!is_multisampled &&
        (inst->opcode == OP_IMAGE_MSAA_LOAD || inst->opcode == OP_IMAGE_MSAA_LOAD_X))
        return "this instruction needs a multisampled image";
    if ((inst->memory.flags & MEMORY_D16) && !(row->flags & OPCODE_PACKED_D16))
        return "this image instruction has no d16 form";
    return NULL;
}

// One bit says for the result and all the data whether they are in AGPRs.
static const char *register_file_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned files = inst->def_count > 0 ? 1U << inst_defs(inst)[0].kind : 0;
    for (unsigned i = 0; i < MIN(inst->source_count, row->source_count); i++)
        if (row->sources[i].accepts & ACCEPTS_AGPR)
            files |= 1U << inst_sources(inst)[i].kind;
    if (!(files & 1U << OPERAND_AGPR))
        return NULL;
    if (!chip_has(chip, FEATURE_UNIFIED_VGPR_FILE))
        return "memory instructions cannot use AGPRs on this chip";
    return files & 1U << OPERAND_VGPR ? "result and data must be in one register file" : NULL;
}

static bool accesses_memory(const OpcodeInfo *row) {
    return (row->flags & (OPCODE_LOADS | OPCODE_STORES)) && !(row->image_address & ADDRESS_RAY);
}

static unsigned flags_allowed(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned flags =
        layout_field_mask(memory_layout(chip, inst->opcode), FIELD_FLAGS) & ~MEMORY_LDS;
    if (row->image_address & ADDRESS_RAY)
        return row->defs[0].dwords == 4 ? MEMORY_A16 : 0;
    if (row->format == FORMAT_DS)
        return row->source_count > 0 ? flags : 0;
    if (!accesses_memory(row) && row->format != FORMAT_GLOBAL)
        return 0;
    return (row->flags & OPCODE_TO_LDS) && chip->family < FAMILY_GFX11 ? flags | MEMORY_LDS : flags;
}

static unsigned cache_bits_allowed(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned bits = layout_field_mask(memory_layout(chip, inst->opcode), FIELD_CACHE);
    if (inst->opcode == OP_BUFFER_INV || inst->opcode == OP_BUFFER_WBL2)
        return chip->family == FAMILY_GFX942 ? CACHE_SC0 | CACHE_SC1 : 0;
    if (!accesses_memory(row) && row->format != FORMAT_GLOBAL)
        return 0;
    if (row_is_atomic(row) && chip->family == FAMILY_GFX90A)
        return bits & ~CACHE_SCC;
    if (row_is_atomic(row) && chip->family == FAMILY_GFX10)
        return bits & ~CACHE_DLC;
    return bits;
}

static const char *temporal_hint_rule(const Chip *chip, const Inst *inst) {
    unsigned cache = inst->memory.cache;
    bool is_atomic = row_is_atomic(inst_row(inst));
    if (is_atomic && inst->def_count > 0)
        cache |= ATOMIC_RETURNS;
    if ((cache & CACHE_HINT_MASK) > HINT_BYPASS &&
        !name_of_value(chip, hint_names(inst->opcode), cache & CACHE_HINT_MASK))
        return "no such temporal hint";
    // llvm-mc takes these bits for a request to bypass the caches, and refuses them.
    return is_atomic && cache == BYPASS_AT_SYSTEM_SCOPE
               ? "a returning atomic cannot be non-temporal at system scope"
               : NULL;
}

static const char *policy_rule(const Chip *chip, const Inst *inst) {
    if (inst->memory.flags != 0 && (inst->memory.flags & ~flags_allowed(chip, inst)))
        return "the instruction has no such flag on this chip";
    if (inst->memory.cache == 0)
        return NULL;
    if (inst->memory.cache & ~cache_bits_allowed(chip, inst))
        return "the instruction has no such cache policy bit on this chip";
    if (row_is_atomic(inst_row(inst)) && (inst->memory.cache & ATOMIC_RETURNS))
        return "the cache bit that makes an atomic return must be left to its result";
    return chip->family >= FAMILY_GFX12 ? temporal_hint_rule(chip, inst) : NULL;
}

const char *memory_broken_rule(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (!inst_offset_fits(chip, inst, inst->memory.offset))
        return "the offset is out of range";
    if (inst->memory.offset1 != 0 && !(row->flags & OPCODE_TWO_ADDRESSES))
        return "only two-address instructions have a second offset";
    const char *broken = register_file_rule(chip, inst);
    if (!broken)
        broken = policy_rule(chip, inst);
    if (broken || row->source_count + row->def_count == 0)
        return broken;
    if (row->feature == FEATURE_GFX908_INSTS && chip->family == FAMILY_GFX9 && inst->def_count > 0)
        return "this chip's float atomics cannot return a value";
    switch (row->format) {
    case FORMAT_SMEM: return smem_rule(chip, inst);
    case FORMAT_DS: return ds_rule(chip, inst);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: return buffer_rule(chip, inst);
    case FORMAT_MIMG: return image_rule(chip, inst);
    default: return flat_rule(chip, inst);
    }
}

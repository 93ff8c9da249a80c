// Flat, global and scratch instructions.
#include "access.h"

// Before gfx9 the register holds the size of a lane's scratch, then an offset in 256 bytes.
static void require_flat_scratch(const Wave *wave, uint64_t lane) {
    uint64_t offset = wave_scratch_offset(wave);
    uint64_t wanted = wave->chip->family < FAMILY_GFX9
                          ? offset / 256 << 32 | wave->machine->scratch_size
                          : SCRATCH_ADDRESS + offset;
    if (sgpr_pair(wave, REG_FLAT_SCRATCH) != wanted)
        wave_fault(wave, lane, "flat_scratch does not point at this wave's scratch");
}

// The register alone picks the space, before the offset is added.
static Space space_of(const Wave *wave, const Inst *inst, uint64_t lane) {
    if (opcode_format(inst->opcode) != FORMAT_FLAT)
        return opcode_format(inst->opcode) == FORMAT_GLOBAL ? SPACE_GLOBAL : SPACE_SCRATCH;
    uint64_t aperture = read_lane(wave, inst_sources(inst)[FLAT_VADDR], lane) >> 32 << 32;
    if (aperture == LDS_APERTURE)
        return SPACE_LDS;
    return aperture == SCRATCH_APERTURE ? SPACE_SCRATCH : SPACE_GLOBAL;
}

unsigned flat_spaces_reached(const Wave *wave, const Inst *inst) {
    unsigned spaces = 0;
    if (inst->source_count)
        FOR_EACH_LANE (lane, active_lanes(wave))
            spaces |= space_of(wave, inst, lane);
    return spaces;
}

static uint64_t scratch_offset(const Access *access, uint64_t lane, uint64_t vector,
                               uint64_t scalar) {
    const Wave *wave = access->wave;
    const Operand *sources = inst_sources(access->inst);
    uint64_t immediate = (uint64_t)access->inst->memory.offset;
    if (chip_has(wave->chip, FEATURE_SIGNED_SCRATCH_REGISTERS))
        return (uint32_t)(vector + scalar + immediate);
    if (chip_has(wave->chip, FEATURE_BUG_SCRATCH_SWIZZLE_CARRY) &&
        operand_is_register(sources[FLAT_SADDR]) && sources[FLAT_SADDR].reg != REG_NULL &&
        vector % 4 + (scalar + immediate) % 4 >= 4)
        wave_fault(wave, lane, "%s loses the carry out of bit 1 of a scratch address",
                   wave->chip->name);
    return vector + scalar + immediate;
}

static Location locate(const Access *access, uint64_t lane, unsigned offset) {
    const Wave *wave = access->wave;
    const Inst *inst = access->inst;
    uint64_t vector = access->row->flags & BY_LANE_NUMBER
                          ? lane * sizeof(uint32_t)
                          : read_lane(wave, inst_sources(inst)[FLAT_VADDR], lane);
    uint64_t scalar = read_scalar(wave, inst_sources(inst)[FLAT_SADDR]);
    uint64_t immediate = (uint64_t)inst->memory.offset + offset;
    Space space = space_of(wave, inst, lane);
    if (space == SPACE_GLOBAL)
        return (Location){space, vector + scalar + immediate};
    if (space == SPACE_SCRATCH)
        require_flat_scratch(wave, lane);
    if (opcode_format(inst->opcode) == FORMAT_SCRATCH)
        return (Location){space, scratch_offset(access, lane, vector, scalar)};
    return (Location){space, (uint32_t)(vector + immediate)};
}

static void execute(Wave *wave, const Inst *inst, const Semantics *row) {
    Access access = {
        .wave = wave, .inst = inst, .row = row, .piece_size = row->size, .locate = locate};
    if (inst->source_count > FLAT_DATA)
        access.data = inst_sources(inst)[FLAT_DATA];
    access_memory(&access);
}

// clang-format off
#define LOADS_INTO_LDS(family) \
    TRANSFER(family##_LOAD_LDS_UBYTE, execute, LOAD, U8, 1), \
    TRANSFER(family##_LOAD_LDS_SBYTE, execute, LOAD, I8, 1), \
    TRANSFER(family##_LOAD_LDS_USHORT, execute, LOAD, U16, 2), \
    TRANSFER(family##_LOAD_LDS_SSHORT, execute, LOAD, I16, 2), \
    TRANSFER(family##_LOAD_LDS_DWORD, execute, LOAD, U32, 4)

static const Semantics rows[] = {
    LOADS_AND_STORES(FLAT, execute),
    LOADS_AND_STORES(GLOBAL, execute),
    LOADS_AND_STORES(SCRATCH, execute),
    VECTOR_ATOMICS(FLAT, execute),
    VECTOR_ATOMICS(GLOBAL, execute),
    ATOMIC_ROW(FLAT_ATOMIC_CSUB_U32, execute, ATOMIC_SUBTRACT_OR_ZERO, U32, 4),
    ATOMIC_ROW(GLOBAL_ATOMIC_CSUB, execute, ATOMIC_SUBTRACT_OR_ZERO, U32, 4),
    LOADS_INTO_LDS(GLOBAL),
    LOADS_INTO_LDS(SCRATCH),
    TRANSFER(GLOBAL_LOAD_LDS_DWORDX3, execute, LOAD, U32, 12),
    TRANSFER(GLOBAL_LOAD_LDS_DWORDX4, execute, LOAD, U32, 16),
    TRANSFER(GLOBAL_LOAD_DWORD_ADDTID, execute, LOAD | BY_LANE_NUMBER, U32, 4),
    TRANSFER(GLOBAL_STORE_DWORD_ADDTID, execute, STORE | BY_LANE_NUMBER, U32, 4),
    NO_EFFECT(GLOBAL_INV),
    NO_EFFECT(GLOBAL_WB),
    NO_EFFECT(GLOBAL_WBINV),
};
// clang-format on

const SemanticsTable flat_semantics = {rows, COUNT_OF(rows)};

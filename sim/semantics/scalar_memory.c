// Scalar loads, stores and atomics, from an address or through a buffer resource.
#include "access.h"

enum {
    MAX_SCALAR_DWORDS = 16
};

typedef struct {
    Location location;
    unsigned size; // How many of the bytes are within the buffer's range.
} ScalarAccess;

static ScalarAccess locate(const Wave *wave, const Inst *inst, unsigned size) {
    Operand base = inst_sources(inst)[SMEM_BASE];
    uint64_t offset = read_scalar(wave, inst_sources(inst)[SMEM_SOFFSET]);
    offset += wave->chip->family == FAMILY_GFX7 ? (uint32_t)inst->memory.offset
                                                : (uint64_t)inst->memory.offset;
    if ((int64_t)offset < 0)
        wave_fault(wave, NO_LANE, "the offsets of a scalar access add up to less than zero");
    ScalarAccess access = {{SPACE_GLOBAL, read_scalar(wave, base) + offset}, size};
    unsigned unit = MIN(size, sizeof(uint32_t));
    if (base.dwords == RESOURCE_DWORDS) {
        BufferResource resource = read_buffer_resource(wave, base);
        uint64_t limit = (uint64_t)MAX(resource.stride, 1) * resource.records;
        access.location.address = resource.base + offset;
        access.size = offset < limit ? (unsigned)MIN(size, round_up(limit - offset, unit)) : 0;
    }
    require_alignment(wave, NO_LANE, access.location.address, unit);
    return access;
}

static void load(Wave *wave, const Inst *inst, const Semantics *row) {
    ScalarAccess access = locate(wave, inst, row->size);
    Operand result = inst_defs(inst)[0];
    uint32_t dwords[MAX_SCALAR_DWORDS] = {0};
    if (access.size)
        load_memory(wave, NO_LANE, access.location, dwords, access.size);
    dwords[0] = (uint32_t)extend_integer(row->result, dwords[0]);
    if (result.reg != REG_NULL)
        memcpy(&wave->sgprs[result.reg], dwords, result.dwords * sizeof(uint32_t));
}

static void store(Wave *wave, const Inst *inst, const Semantics *row) {
    ScalarAccess access = locate(wave, inst, row->size);
    if (access.size)
        store_memory(wave, NO_LANE, access.location,
                     &wave->sgprs[inst_sources(inst)[SMEM_DATA].reg], access.size);
}

static void atomic(Wave *wave, const Inst *inst, const Semantics *row) {
    ScalarAccess access = locate(wave, inst, row->size);
    unsigned dwords = row->size / sizeof(uint32_t);
    Operand data = operand_physical(inst_sources(inst)[SMEM_DATA].reg, dwords);
    uint64_t compared = row->variant == ATOMIC_COMPARE_SWAP
                            ? read_scalar(wave, operand_physical(data.reg + dwords, dwords))
                            : 0;
    uint64_t old = 0;
    if (access.size == row->size)
        old = apply_atomic(wave, NO_LANE, row, access.location, read_scalar(wave, data), compared);
    if (inst->def_count)
        write_scalar(wave, data, old);
}

// clang-format off
#define SCALAR_ACCESSES(family) \
    TRANSFER(family##_LOAD_U8, load, LOAD, U8, 1), \
    TRANSFER(family##_LOAD_I8, load, LOAD, I8, 1), \
    TRANSFER(family##_LOAD_U16, load, LOAD, U16, 2), \
    TRANSFER(family##_LOAD_I16, load, LOAD, I16, 2), \
    TRANSFER(family##_LOAD_DWORD, load, LOAD, U32, 4), \
    TRANSFER(family##_LOAD_DWORDX2, load, LOAD, U32, 8), \
    TRANSFER(family##_LOAD_DWORDX3, load, LOAD, U32, 12), \
    TRANSFER(family##_LOAD_DWORDX4, load, LOAD, U32, 16), \
    TRANSFER(family##_LOAD_DWORDX8, load, LOAD, U32, 32), \
    TRANSFER(family##_LOAD_DWORDX16, load, LOAD, U32, 64), \
    TRANSFER(family##_STORE_DWORD, store, STORE, U32, 4), \
    TRANSFER(family##_STORE_DWORDX2, store, STORE, U32, 8), \
    TRANSFER(family##_STORE_DWORDX4, store, STORE, U32, 16), \
    INTEGER_ATOMICS(family, atomic)

static const Semantics rows[] = {
    SCALAR_ACCESSES(S),
    SCALAR_ACCESSES(S_BUFFER),
    NO_EFFECT(S_DCACHE_INV),
    NO_EFFECT(S_DCACHE_INV_VOL),
    NO_EFFECT(S_DCACHE_WB),
    NO_EFFECT(S_DCACHE_WB_VOL),
    NO_EFFECT(S_GL1_INV),
    NO_EFFECT(S_ATC_PROBE),
    NO_EFFECT(S_ATC_PROBE_BUFFER),
    NO_EFFECT(S_PREFETCH_DATA),
    NO_EFFECT(S_PREFETCH_INST),
    NO_EFFECT(S_PREFETCH_DATA_PC_REL),
    NO_EFFECT(S_PREFETCH_INST_PC_REL),
    NO_EFFECT(S_BUFFER_PREFETCH_DATA),
};
// clang-format on

const SemanticsTable scalar_memory_semantics = {rows, COUNT_OF(rows)};

// DS instructions that reach LDS. Those that only move data between lanes are in cross_lane.c.
#include "access.h"

static Location locate(const Access *access, uint64_t lane, unsigned offset) {
    const Wave *wave = access->wave;
    const MemoryFields *fields = &access->inst->memory;
    uint32_t base = (uint32_t)read_lane(wave, inst_sources(access->inst)[DS_ADDRESS], lane);
    uint32_t immediate = (uint32_t)fields->offset;
    if (access->row->flags & BY_LANE_NUMBER)
        base = (wave->sgprs[REG_M0] & UINT16_MAX) + (uint32_t)(lane * sizeof(uint32_t));
    if (access->piece_size < access->row->size)
        immediate =
            (offset ? fields->offset1 : immediate) * access->piece_size * access->row->variant;
    if (base > INT32_MAX && chip_has(wave->chip, FEATURE_BUG_DS_NEGATIVE_BASE))
        wave_fault(wave, lane, "%s cannot add an offset to a negative LDS address",
                   wave->chip->name);
    return (Location){SPACE_LDS, (uint32_t)(base + immediate)};
}

static void access_pieces(Wave *wave, const Inst *inst, const Semantics *row, unsigned pieces) {
    Access access = {
        .wave = wave, .inst = inst, .row = row, .piece_size = row->size / pieces, .locate = locate};
    if (inst->source_count > DS_DATA0)
        access.data = inst_sources(inst)[DS_DATA0];
    if (inst->source_count > DS_DATA1)
        access.second_data = inst_sources(inst)[DS_DATA1];
    access_memory(&access);
}

static void one_address(Wave *wave, const Inst *inst, const Semantics *row) {
    access_pieces(wave, inst, row, 1);
}

// The variant is how many elements a unit of the offsets is.
static void two_addresses(Wave *wave, const Inst *inst, const Semantics *row) {
    access_pieces(wave, inst, row, 2);
}

// ds_append and ds_consume count the active lanes up or down, and give each lane the old count.
static void count_lanes(Wave *wave, const Inst *inst, const Semantics *row) {
    if (inst->memory.flags & MEMORY_GDS)
        wave_fault(wave, NO_LANE, "gds is not simulated");
    uint64_t address = (wave->sgprs[REG_M0] & UINT16_MAX) + (uint64_t)inst->memory.offset;
    uint64_t old = apply_atomic(wave, NO_LANE, row, (Location){SPACE_LDS, address},
                                count_ones(active_lanes(wave)), 0);
    FOR_EACH_LANE (lane, active_lanes(wave))
        vector_dword(wave, inst_defs(inst)[0], 0)[lane] = (uint32_t)old;
}

// clang-format off
#define PAIRS(name, row_flags) \
    ROW(name##2_B32, two_addresses, .flags = (row_flags), .size = 8, .variant = 1), \
    ROW(name##2_B64, two_addresses, .flags = (row_flags), .size = 16, .variant = 1), \
    ROW(name##2ST64_B32, two_addresses, .flags = (row_flags), .size = 8, .variant = 64), \
    ROW(name##2ST64_B64, two_addresses, .flags = (row_flags), .size = 16, .variant = 64)
#define UPDATE_ROW(name, operation, row_flags, type, bytes) \
    ROW(name, one_address, .flags = ATOMIC | (row_flags), .variant = (operation), \
        .result = (type), .size = (bytes))
#define UPDATE(name, suffix, ...) \
    UPDATE_ROW(name##_##suffix, __VA_ARGS__), UPDATE_ROW(name##_RTN_##suffix, __VA_ARGS__)
#define UPDATES(name, letter, operation, flags, kind) \
    UPDATE(name, letter##32, operation, flags, kind##32, 4), \
    UPDATE(name, letter##64, operation, flags, kind##64, 8)

static const Semantics rows[] = {
    TRANSFER(DS_READ_U8, one_address, LOAD, U8, 1),
    TRANSFER(DS_READ_I8, one_address, LOAD, I8, 1),
    TRANSFER(DS_READ_U16, one_address, LOAD, U16, 2),
    TRANSFER(DS_READ_I16, one_address, LOAD, I16, 2),
    TRANSFER(DS_READ_B32, one_address, LOAD, U32, 4),
    TRANSFER(DS_READ_B64, one_address, LOAD, U32, 8),
    TRANSFER(DS_READ_B96, one_address, LOAD, U32, 12),
    TRANSFER(DS_READ_B128, one_address, LOAD, U32, 16),
    TRANSFER(DS_READ_U8_D16, one_address, LOAD | LOW_HALF, U8, 1),
    TRANSFER(DS_READ_I8_D16, one_address, LOAD | LOW_HALF, I8, 1),
    TRANSFER(DS_READ_U16_D16, one_address, LOAD | LOW_HALF, U16, 2),
    TRANSFER(DS_READ_U8_D16_HI, one_address, LOAD | HIGH_HALF, U8, 1),
    TRANSFER(DS_READ_I8_D16_HI, one_address, LOAD | HIGH_HALF, I8, 1),
    TRANSFER(DS_READ_U16_D16_HI, one_address, LOAD | HIGH_HALF, U16, 2),
    TRANSFER(DS_READ_ADDTID_B32, one_address, LOAD | BY_LANE_NUMBER, U32, 4),
    PAIRS(DS_READ, LOAD),
    TRANSFER(DS_WRITE_B8, one_address, STORE, U8, 1),
    TRANSFER(DS_WRITE_B16, one_address, STORE, U16, 2),
    TRANSFER(DS_WRITE_B32, one_address, STORE, U32, 4),
    TRANSFER(DS_WRITE_B64, one_address, STORE, U32, 8),
    TRANSFER(DS_WRITE_B96, one_address, STORE, U32, 12),
    TRANSFER(DS_WRITE_B128, one_address, STORE, U32, 16),
    TRANSFER(DS_WRITE_B8_D16_HI, one_address, STORE | HIGH_HALF, U8, 1),
    TRANSFER(DS_WRITE_B16_D16_HI, one_address, STORE | HIGH_HALF, U16, 2),
    TRANSFER(DS_WRITE_ADDTID_B32, one_address, STORE | BY_LANE_NUMBER, U32, 4),
    PAIRS(DS_WRITE, STORE),

    UPDATES(DS_ADD, U, ATOMIC_ADD, 0, U),
    UPDATES(DS_ADD, F, ATOMIC_ADD, 0, F),
    UPDATES(DS_SUB, U, ATOMIC_SUBTRACT, 0, U),
    UPDATES(DS_RSUB, U, ATOMIC_SUBTRACT_FROM, 0, U),
    UPDATES(DS_INC, U, ATOMIC_INCREMENT, 0, U),
    UPDATES(DS_DEC, U, ATOMIC_DECREMENT, 0, U),
    UPDATES(DS_MIN, U, ATOMIC_MIN, 0, U),
    UPDATES(DS_MIN, I, ATOMIC_MIN, 0, I),
    UPDATES(DS_MIN, F, ATOMIC_MIN, 0, F),
    UPDATES(DS_MAX, U, ATOMIC_MAX, 0, U),
    UPDATES(DS_MAX, I, ATOMIC_MAX, 0, I),
    UPDATES(DS_MAX, F, ATOMIC_MAX, 0, F),
    UPDATES(DS_AND, B, ATOMIC_AND, 0, U),
    UPDATES(DS_OR, B, ATOMIC_OR, 0, U),
    UPDATES(DS_XOR, B, ATOMIC_XOR, 0, U),
    UPDATES(DS_MSKOR, B, ATOMIC_MASK_OR, 0, U),
    UPDATES(DS_CMPST, B, ATOMIC_COMPARE_SWAP, COMPARES_FIRST, U),
    UPDATES(DS_CMPST, F, ATOMIC_COMPARE_SWAP, COMPARES_FIRST, F),
    UPDATES(DS_CMPSTORE, B, ATOMIC_COMPARE_SWAP, 0, U),
    UPDATES(DS_CMPSTORE, F, ATOMIC_COMPARE_SWAP, 0, F),
    UPDATE(DS_COND_SUB, U32, ATOMIC_SUBTRACT_OR_KEEP, 0, U32, 4),
    UPDATE(DS_SUB_CLAMP, U32, ATOMIC_SUBTRACT_OR_ZERO, 0, U32, 4),
    UPDATE(DS_PK_ADD, F16, ATOMIC_ADD, 0, F16, 4),
    UPDATE(DS_PK_ADD, BF16, ATOMIC_ADD, 0, BF16, 4),
    ATOMIC_ROW(DS_WRXCHG_RTN_B32, one_address, ATOMIC_SWAP, U32, 4),
    ATOMIC_ROW(DS_WRXCHG_RTN_B64, one_address, ATOMIC_SWAP, U64, 8),
    ATOMIC_ROW(DS_WRAP_RTN_B32, one_address, ATOMIC_SUBTRACT_OR_ADD, U32, 4),
    ATOMIC_ROW(DS_APPEND, count_lanes, ATOMIC_ADD, U32, 4),
    ATOMIC_ROW(DS_CONSUME, count_lanes, ATOMIC_SUBTRACT, U32, 4),
    NO_EFFECT(DS_NOP),
};
// clang-format on

const SemanticsTable lds_semantics = {rows, COUNT_OF(rows)};

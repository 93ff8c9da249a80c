#include "access.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_LANE_DWORDS = 4
};

void require_alignment(const Wave *wave, uint64_t lane, uint64_t address, unsigned alignment) {
    if (address & (alignment - 1))
        wave_fault(wave, lane, "misaligned: address 0x%" PRIx64 " is not a multiple of %u", address,
                   alignment);
}

static unsigned needed_alignment(const Chip *chip, Space space, unsigned size) {
    if (space != SPACE_LDS) {
        Feature any = space == SPACE_GLOBAL ? FEATURE_UNALIGNED_GLOBAL_ACCESS
                                            : FEATURE_UNALIGNED_SCRATCH_ACCESS;
        return chip_has(chip, any) ? 1 : MIN(size, 4);
    }
    bool is_faulty =
        size > 4 && !chip->cu_mode && chip_has(chip, FEATURE_BUG_LDS_MISALIGNED_IN_WGP_MODE);
    return chip_has(chip, FEATURE_UNALIGNED_LDS_ACCESS) && !is_faulty ? 1
                                                                      : 1U << bit_length(size - 1);
}

static Location locate_piece(const Access *access, uint64_t lane, unsigned offset) {
    const Wave *wave = access->wave;
    Location location = access->locate(access, lane, offset);
    if (!location.space)
        return location;
    // A flat access reaches LDS a dword at a time where LDS must be aligned.
    bool by_dwords = opcode_format(access->inst->opcode) == FORMAT_FLAT &&
                     !chip_has(wave->chip, FEATURE_UNALIGNED_LDS_ACCESS);
    unsigned size = by_dwords ? MIN(access->piece_size, 4) : access->piece_size;
    require_alignment(wave, lane, location.address,
                      needed_alignment(wave->chip, location.space, size));
    if (location.space == SPACE_LDS && chip_has(wave->chip, FEATURE_LDS_NEEDS_M0) &&
        location.address + access->piece_size > (wave->sgprs[REG_M0] & low_bits(17)))
        wave_fault(wave, lane, "LDS address %" PRIu64 " is beyond the limit in m0",
                   location.address);
    return location;
}

static uint64_t integer_atomic(const Semantics *row, uint64_t old, uint64_t data, uint64_t second) {
    NumberType type = row->result;
    bool is_less = number_formats[type].is_signed
                       ? sign_extend(data, type_bits(type)) < sign_extend(old, type_bits(type))
                       : data < old;
    switch ((AtomicOperation)row->variant) {
    case ATOMIC_COMPARE_SWAP: return old == second ? data : old;
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUBTRACT: return old - data;
    case ATOMIC_SUBTRACT_FROM: return data - old;
    case ATOMIC_SUBTRACT_OR_ZERO: return old >= data ? old - data : 0;
    case ATOMIC_SUBTRACT_OR_KEEP: return old >= data ? old - data : old;
    case ATOMIC_SUBTRACT_OR_ADD: return old >= data ? old - data : old + second;
    case ATOMIC_MIN: return is_less ? data : old;
    case ATOMIC_MAX: return is_less ? old : data;
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASK_OR: return (old & ~data) | second;
    case ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
    case ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
    default: return data;
    }
}

static uint64_t float_atomic(const Semantics *row, uint64_t old_bits, uint64_t data_bits,
                             uint64_t second_bits) {
    NumberType type = row->result;
    double old = widen_float(type, old_bits), data = widen_float(type, data_bits);
    if (row->variant == ATOMIC_ADD)
        return narrow_float(type, old + data, ROUND_NEAREST_EVEN);
    if (row->variant == ATOMIC_COMPARE_SWAP)
        return old == widen_float(type, second_bits) ? data_bits : old_bits;
    if (isnan(old) || isnan(data))
        return isnan(data) ? old_bits : data_bits;
    bool is_less = data < old || (data == old && signbit(data));
    return is_less == (row->variant == ATOMIC_MIN) ? data_bits : old_bits;
}

uint64_t apply_atomic(const Wave *wave, uint64_t lane, const Semantics *row, Location location,
                      uint64_t data, uint64_t second_data) {
    uint64_t old = 0, new = 0;
    require_alignment(wave, lane, location.address, row->size);
    load_memory(wave, lane, location, &old, row->size);
    if (!type_is_float(row->result))
        new = integer_atomic(row, old, data, second_data);
    else if (type_bits(row->result) > 16)
        new = float_atomic(row, old, data, second_data);
    else
        new = float_atomic(row, old >> 16, data >> 16, 0) << 16 | float_atomic(row, old, data, 0);
    store_memory(wave, lane, location, &new, row->size);
    return old;
}

static void write_dwords(const Access *access, uint64_t lane, const uint32_t *dwords) {
    Operand result = inst_defs(access->inst)[0];
    for (unsigned i = 0; i < MAX(access->row->size / sizeof(uint32_t), 1); i++)
        vector_dword(access->wave, result, i)[lane] = dwords[i];
}

static void atomic_lane(const Access *access, uint64_t lane) {
    const Semantics *row = access->row;
    Operand first = access->data, second = access->second_data;
    first.dwords = row->size / sizeof(uint32_t);
    if (second.kind == OPERAND_NONE && access->data.dwords > first.dwords)
        second = operand_physical(first.reg + first.dwords, first.dwords);
    uint64_t values[2] = {read_lane(access->wave, first, lane),
                          read_lane(access->wave, second, lane)};
    unsigned stored = row->flags & COMPARES_FIRST ? 1 : 0;
    Location location = locate_piece(access, lane, 0);
    uint64_t old = 0;
    if (location.space)
        old = apply_atomic(access->wave, lane, row, location, values[stored], values[1 - stored]);
    if (access->inst->def_count)
        write_dwords(access, lane, (uint32_t[]){(uint32_t)old, (uint32_t)(old >> 32)});
}

// With SRAM ECC the load writes the whole register. Code for either setting can count on nothing.
static uint32_t merge_half(const Access *access, uint64_t lane, uint32_t loaded) {
    const Wave *wave = access->wave;
    uint32_t other = vector_dword(wave, inst_defs(access->inst)[0], 0)[lane];
    if (wave->chip->sramecc == SETTING_ON)
        other = 0;
    else if (wave->chip->sramecc == SETTING_ANY)
        fill_with_garbage(wave->machine, &other, sizeof other);
    return access->row->flags & HIGH_HALF ? loaded << 16 | (other & UINT16_MAX)
                                          : other >> 16 << 16 | (loaded & UINT16_MAX);
}

// Lanes land a dword apart, or 16 bytes for the wider loads.
static void deposit_in_lds(const Access *access, uint64_t lane, const uint32_t *dwords) {
    const Wave *wave = access->wave;
    unsigned size = MAX(access->row->size, sizeof(uint32_t));
    uint64_t start = (wave->sgprs[REG_M0] & low_bits(18)) + (uint64_t)access->inst->memory.offset;
    Location location = {SPACE_LDS, start + (lane << bit_length(size - 1))};
    store_memory(wave, lane, location, dwords, size);
}

static void load_lane(const Access *access, uint64_t lane) {
    const Semantics *row = access->row;
    uint32_t dwords[MAX_LANE_DWORDS] = {0};
    for (unsigned offset = 0; offset < row->size; offset += access->piece_size) {
        Location location = locate_piece(access, lane, offset);
        if (location.space)
            load_memory(access->wave, lane, location, (uint8_t *)dwords + offset,
                        access->piece_size);
    }
    if (row->size < sizeof(uint32_t))
        dwords[0] = (uint32_t)extend_integer(row->result, dwords[0]);
    if (row->flags & (LOW_HALF | HIGH_HALF))
        dwords[0] = merge_half(access, lane, dwords[0]);
    if (access->inst->def_count)
        write_dwords(access, lane, dwords);
    else
        deposit_in_lds(access, lane, dwords);
}

static void store_lane(const Access *access, uint64_t lane) {
    const Semantics *row = access->row;
    uint32_t dwords[MAX_LANE_DWORDS] = {0};
    unsigned first_count = access->data.dwords;
    for (unsigned i = 0; i < first_count; i++)
        dwords[i] = vector_dword(access->wave, access->data, i)[lane];
    for (unsigned i = 0; operand_is_vector(access->second_data) && i < first_count; i++)
        dwords[first_count + i] = vector_dword(access->wave, access->second_data, i)[lane];
    if (row->flags & HIGH_HALF)
        dwords[0] >>= 16;
    for (unsigned offset = 0; offset < row->size; offset += access->piece_size) {
        Location location = locate_piece(access, lane, offset);
        if (location.space)
            store_memory(access->wave, lane, location, (uint8_t *)dwords + offset,
                         access->piece_size);
    }
}

void access_memory(const Access *access) {
    unsigned flags = access->row->flags;
    if (access->inst->memory.flags & (MEMORY_GDS | MEMORY_TFE))
        wave_fault(access->wave, NO_LANE, "gds and tfe are not simulated");
    FOR_EACH_LANE (lane, active_lanes(access->wave)) {
        if (flags & LOAD)
            load_lane(access, lane);
        else if (flags & STORE)
            store_lane(access, lane);
        else
            atomic_lane(access, lane);
    }
}

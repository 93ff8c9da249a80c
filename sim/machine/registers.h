// Reading and writing a wave's registers through operands.
#ifndef WAVELC_SIM_REGISTERS_H
#define WAVELC_SIM_REGISTERS_H

#include "machine.h"

// Each field is its lowest bit and its width, for bit_field.
// The immediate of s_getreg and s_setreg:
#define HARDWARE_REG_ID 0, 6
#define HARDWARE_REG_FIRST_BIT 6, 5
#define HARDWARE_REG_EXTRA_BITS 11, 5
// M0 after s_set_gpr_idx_on. The operands have a bit each: three sources, then the result.
#define GPR_INDEX 0, 8
#define GPR_INDEXED_OPERANDS 12, 4
// M0 for the "movrelsd_2" instructions:
#define SPLIT_SOURCE_INDEX 0, 10
#define SPLIT_RESULT_INDEX 16, 10

enum {
    GPR_INDEXED_RESULT = 3,
    RESOURCE_DWORDS = 4, // Of a buffer.
};

enum {
    HARDWARE_REG_MODE = 1,
    HARDWARE_REG_STATUS = 2,
    HARDWARE_REG_STATE_PRIV = 4,
    HARDWARE_REG_APERTURES = 15,
    HARDWARE_REG_FLAT_SCRATCH = 20,
    HARDWARE_REG_FLAT_SCRATCH_HI = 21,
    HARDWARE_REG_CYCLES = 29,
    HARDWARE_REG_CYCLES_HI = 30,
};

// `lane` takes the number of each set bit of `mask` in turn.
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint64_t lane##s_left = (mask), lane = 0;                                                 \
         lane##s_left && (lane = trailing_zeros(lane##s_left), true);                              \
         lane##s_left &= lane##s_left - 1)

static inline uint64_t sgpr_pair(const Wave *wave, unsigned reg) {
    return (uint64_t)wave->sgprs[reg + 1] << 32 | wave->sgprs[reg];
}

static inline uint64_t lane_mask_in(const Wave *wave, unsigned reg) {
    return wave->lane_count == 32 ? wave->sgprs[reg] : sgpr_pair(wave, reg);
}

static inline uint64_t active_lanes(const Wave *wave) {
    return lane_mask_in(wave, REG_EXEC);
}

static inline bool mask_has(uint64_t mask, uint64_t lane) {
    return (mask >> lane) & 1;
}

// The lanes of one dword of a VGPR or AGPR operand.
static inline uint32_t *vector_dword(const Wave *wave, Operand operand, unsigned dword) {
    return wave->vgprs[operand.reg - REG_VGPR0 + dword];
}

// A constant or up to two SGPRs. An absent operand reads as 0.
uint64_t read_scalar(const Wave *wave, Operand operand);
void write_scalar(Wave *wave, Operand operand, uint64_t value);
void write_exec(Wave *wave, uint64_t mask);

// Up to two dwords of any operand, as one lane sees them.
static inline uint64_t read_lane(const Wave *wave, Operand operand, uint64_t lane) {
    if (!operand_is_vector(operand))
        return read_scalar(wave, operand);
    uint64_t high = operand.dwords > 1 ? vector_dword(wave, operand, 1)[lane] : 0;
    return high << 32 | vector_dword(wave, operand, 0)[lane];
}

// Items are packed into a lane's registers, little end first. A constant is in every item.
static inline uint64_t read_item(const Wave *wave, Operand operand, unsigned lane, unsigned item,
                                 unsigned bits) {
    unsigned position = item * bits;
    if (!operand_is_vector(operand))
        return read_scalar(wave, operand);
    Operand dwords =
        operand_physical(operand.reg + position / 32, position % 32 + bits > 32 ? 2 : 1);
    return read_lane(wave, dwords, lane) >> position % 32;
}

// A fault if the operand names a register beyond the descriptor's counts.
void check_register(Wave *wave, Operand operand);
// The register `index` places after the operand's, checked in the same way.
Operand indexed_register(Wave *wave, Operand operand, uint32_t index);

#endif

// The lane patterns of DPP, as `dpp_control` encodes them.
#ifndef WAVELC_ISA_DPP_H
#define WAVELC_ISA_DPP_H

#include "isa/chip.h"

enum {
    DPP_QUAD_PERM = 0x000,
    DPP_ROW_SHARE = 0x150, // row_newbcast on gfx90a and its successors.
    DPP_FULL_MASK = 0xF,
    DPP_QUAD_LANES = 4,
    DPP_QUAD_SELECT_BITS = 2,
    DPP8_LANES = 8,
    DPP8_SELECT_BITS = 3,
};

// "name:N" has the control `base + N`. A pattern without an argument has `least` and `most` 0.
typedef struct {
    char name[16];
    uint16_t base;
    uint8_t least;
    uint8_t most;
    uint8_t first_family;
    uint8_t last_family;
} DppPattern;

// Each returns NULL if the chip has no such pattern.
const DppPattern *find_dpp_pattern(const Chip *chip, uint32_t control);
const DppPattern *find_dpp_pattern_by_name(const Chip *chip, String name, uint64_t argument);

#endif

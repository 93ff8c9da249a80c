// A chip is a row of named features and sizes. Passes ask for a feature by name; only tables with
// a column per encoding family look at `family`.
#ifndef WAVELC_ISA_CHIP_H
#define WAVELC_ISA_CHIP_H

#include "base/buffer.h"

// Chips of one family number their opcodes alike and lay out their instruction words alike.
typedef enum {
    FAMILY_GFX6,
    FAMILY_GFX7,
    FAMILY_GFX8,
    FAMILY_GFX9,
    FAMILY_GFX90A,
    FAMILY_GFX942, // With gfx950.
    FAMILY_GFX10,
    FAMILY_GFX11,
    FAMILY_GFX12,
    FAMILY_COUNT
} Family;

typedef enum {
#define FEATURE(name) FEATURE_##name,
#include "isa/features.def"
#undef FEATURE
    FEATURE_COUNT
} Feature;

// The state of `xnack` or `sramecc` in a target ID.
typedef enum {
    SETTING_UNSUPPORTED,
    SETTING_ANY,
    SETTING_OFF,
    SETTING_ON
} TargetSetting;

// A row of the chip table with -mattr applied.
typedef struct {
    const char *name; // "gfx803", also when it was asked for as "fiji".
    Family family;
    uint8_t elf_machine;
    uint8_t generic_version; // Nonzero for the -generic targets.
    uint64_t features[(FEATURE_COUNT + 63) / 64];

    uint8_t wave_size;
    bool cu_mode; // False only where work-group processors exist and are used.
    bool tg_split;
    bool real_true16;
    TargetSetting xnack;
    TargetSetting sramecc;

    uint8_t constant_bus_limit;
    uint8_t addressable_sgprs;
    uint8_t max_waves;       // Per SIMD.
    uint8_t vgpr_granule;    // Of allocation, at this wave size.
    uint16_t vgpr_file_size; // Per SIMD, at this wave size.
    uint32_t lds_bytes;      // The most that one work-group may have.
} Chip;

static inline bool chip_has(const Chip *chip, Feature feature) {
    return (chip->features[feature / 64] >> (feature % 64)) & 1;
}

static inline void chip_add_feature(Chip *chip, Feature feature) {
    chip->features[feature / 64] |= UINT64_C(1) << (feature % 64);
}

// The registers in a lane mask: 1 or 2.
static inline unsigned chip_mask_dwords(const Chip *chip) {
    return chip->wave_size / 32;
}

// Each returns false for a chip that is not in the table.
bool chip_from_name(String name, Chip *chip);
bool chip_from_elf_flags(uint32_t flags, Chip *chip);

// Applies a list such as "+wavefrontsize64,-xnack". A wish that the chip cannot meet fails.
// Names that mean nothing to wavelc are appended to `unknown`, if given, each ending in a newline.
void chip_apply_features(Chip *chip, String features, Buffer *unknown, Failure *failure);
void chip_set_wave_size(Chip *chip, unsigned wave_size);

// The names that -mcpu takes, in the order of -mcpu=help. NULL past the end.
const char *chip_name_at(unsigned index);

uint32_t chip_elf_flags(const Chip *chip);
// For example "gfx942:sramecc+:xnack-".
void chip_print_target_id(const Chip *chip, Buffer *out);

// Waves per SIMD that a register count allows, and the most registers that allow so many waves.
// Where VGPRs and AGPRs share a file, the count is of both.
unsigned chip_waves_for_vgprs(const Chip *chip, unsigned vgprs);
unsigned chip_waves_for_sgprs(const Chip *chip, unsigned sgprs);
unsigned chip_vgprs_for_waves(const Chip *chip, unsigned waves);
unsigned chip_sgprs_for_waves(const Chip *chip, unsigned waves);
// The SGPRs that a kernel is charged beyond those it numbers: VCC, flat scratch, the XNACK mask.
unsigned chip_extra_sgprs(const Chip *chip, bool uses_vcc, bool uses_flat_scratch);

#endif

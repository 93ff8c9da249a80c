#include "isa/chip.h"

#include "base/bitset.h"

enum {
    CHIP_NAME_SIZE = 16,
    ELF_MACHINE_MASK = 0xFF,
    ELF_XNACK_SHIFT = 8, // Two bits of TargetSetting, as are those of SRAM ECC.
    ELF_SRAMECC_SHIFT = 10,
    ELF_GENERIC_VERSION_SHIFT = 24,
    ADDRESSABLE_VGPRS = 256,
    SGPRS_WITH_INIT_BUG = 96,
    MOST_EXTRA_SGPRS = 6,
};

typedef struct {
    char name[CHIP_NAME_SIZE];
    uint8_t family;
    uint8_t elf_machine;
    uint8_t max_waves;
    uint8_t vgpr_granule;
    uint16_t vgpr_file_size;
    uint8_t lds_kibibytes;
    uint8_t feature_count;
    uint8_t features[FEATURE_COUNT];
} ChipRow;

static const ChipRow chips[] = {
#define CHIP(name, family, machine, registers, lds, ...)                                           \
    {name,         FAMILY_##family, machine, registers, lds, sizeof((uint8_t[]){__VA_ARGS__}),     \
     {__VA_ARGS__}},
#include "isa/chips.def"
#undef CHIP
};

static const struct {
    char old_name[CHIP_NAME_SIZE];
    char name[CHIP_NAME_SIZE];
} aliases[] = {
    {"tahiti", "gfx600"},    {"pitcairn", "gfx601"}, {"verde", "gfx601"},
    {"hainan", "gfx602"},    {"oland", "gfx602"},    {"kaveri", "gfx700"},
    {"hawaii", "gfx701"},    {"kabini", "gfx703"},   {"mullins", "gfx703"},
    {"bonaire", "gfx704"},   {"carrizo", "gfx801"},  {"iceland", "gfx802"},
    {"tonga", "gfx802"},     {"fiji", "gfx803"},     {"polaris10", "gfx803"},
    {"polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
};

static uint8_t addressable_sgprs(const Chip *chip) {
    if (chip_has(chip, FEATURE_BUG_SGPR_INIT))
        return SGPRS_WITH_INIT_BUG;
    if (chip->family >= FAMILY_GFX10)
        return 106;
    return chip->family >= FAMILY_GFX8 ? 102 : 104;
}

static Chip chip_from_row(const ChipRow *row) {
    Chip chip = {.name = row->name,
                 .family = (Family)row->family,
                 .elf_machine = row->elf_machine,
                 .generic_version = strstr(row->name, "-generic") != NULL,
                 .real_true16 = row->family == FAMILY_GFX11,
                 .constant_bus_limit = row->family >= FAMILY_GFX10 ? 2 : 1,
                 .max_waves = row->max_waves,
                 .vgpr_granule = row->vgpr_granule,
                 .vgpr_file_size = row->vgpr_file_size,
                 .lds_bytes = row->lds_kibibytes * UINT32_C(1024)};
    for (unsigned i = 0; i < row->feature_count; i++)
        chip_add_feature(&chip, (Feature)row->features[i]);
    chip.wave_size = chip_has(&chip, FEATURE_WAVE32) ? 32 : 64;
    chip.cu_mode = !chip_has(&chip, FEATURE_WORKGROUP_PROCESSORS);
    chip.xnack = chip_has(&chip, FEATURE_XNACK) ? SETTING_ANY : SETTING_UNSUPPORTED;
    chip.sramecc = chip_has(&chip, FEATURE_SRAMECC) ? SETTING_ANY : SETTING_UNSUPPORTED;
    chip.addressable_sgprs = addressable_sgprs(&chip);
    return chip;
}

bool chip_from_name(String name, Chip *chip) {
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (string_is(name, aliases[i].old_name))
            name = string_from(aliases[i].name);
    for (const ChipRow *row = chips; row < chips + COUNT_OF(chips); row++) {
        if (string_is(name, row->name)) {
            *chip = chip_from_row(row);
            return true;
        }
    }
    return false;
}

bool chip_from_elf_flags(uint32_t flags, Chip *chip) {
    for (const ChipRow *row = chips; row < chips + COUNT_OF(chips); row++) {
        if (row->elf_machine != (flags & ELF_MACHINE_MASK))
            continue;
        *chip = chip_from_row(row);
        TargetSetting xnack = (TargetSetting)(flags >> ELF_XNACK_SHIFT & 3);
        TargetSetting sramecc = (TargetSetting)(flags >> ELF_SRAMECC_SHIFT & 3);
        if (chip->xnack != SETTING_UNSUPPORTED && xnack != SETTING_UNSUPPORTED)
            chip->xnack = xnack;
        if (chip->sramecc != SETTING_UNSUPPORTED && sramecc != SETTING_UNSUPPORTED)
            chip->sramecc = sramecc;
        return true;
    }
    return false;
}

const char *chip_name_at(unsigned index) {
    if (index < COUNT_OF(chips))
        return chips[index].name;
    index -= COUNT_OF(chips);
    return index < COUNT_OF(aliases) ? aliases[index].old_name : NULL;
}

void chip_set_wave_size(Chip *chip, unsigned wave_size) {
    // The file holds so many bytes, so it has half as many registers for waves twice as wide.
    chip->vgpr_granule = (uint8_t)(chip->vgpr_granule * chip->wave_size / wave_size);
    chip->vgpr_file_size = (uint16_t)(chip->vgpr_file_size * chip->wave_size / wave_size);
    chip->wave_size = (uint8_t)wave_size;
}

// -mattr switches that need a feature of the chip. On a chip without it, they can only be off.
typedef enum {
    SWITCH_WAVE32,
    SWITCH_XNACK,
    SWITCH_SRAMECC,
    SWITCH_TG_SPLIT,
    SWITCH_REAL_TRUE16,
    SWITCH_COUNT
} Switch;

static const struct {
    char name[CHIP_NAME_SIZE];
    uint8_t feature;
} switches[SWITCH_COUNT] = {
    [SWITCH_WAVE32] = {"wavefrontsize32", FEATURE_WAVE32},
    [SWITCH_XNACK] = {"xnack", FEATURE_XNACK},
    [SWITCH_SRAMECC] = {"sramecc", FEATURE_SRAMECC},
    [SWITCH_TG_SPLIT] = {"tgsplit", FEATURE_TG_SPLIT},
    [SWITCH_REAL_TRUE16] = {"real-true16", FEATURE_TRUE16},
};

static void set_switch(Chip *chip, Switch which, bool on) {
    switch (which) {
    case SWITCH_WAVE32: chip_set_wave_size(chip, on ? 32 : 64); break;
    case SWITCH_XNACK: chip->xnack = on ? SETTING_ON : SETTING_OFF; break;
    case SWITCH_SRAMECC: chip->sramecc = on ? SETTING_ON : SETTING_OFF; break;
    case SWITCH_TG_SPLIT: chip->tg_split = on; break;
    default: chip->real_true16 = on; break;
    }
}

// Hazards that LLVM lets -mattr switch. Switching one off is for testing the checks only.
static const struct {
    char name[2 * CHIP_NAME_SIZE];
    uint8_t feature;
} hazard_switches[] = {
    {"valu-trans-use-hazard", FEATURE_HAZARD_TRANS_USE},
    {"vcmpx-permlane-hazard", FEATURE_HAZARD_CMPX_PERMLANE},
    {"lds-branch-vmem-war-hazard", FEATURE_BUG_LDS_BRANCH_VMEM},
};

static bool apply_hazard_switch(Chip *chip, String name, bool on) {
    for (size_t i = 0; i < COUNT_OF(hazard_switches); i++) {
        if (string_is(name, hazard_switches[i].name)) {
            (on ? bitset_add : bitset_remove)(chip->features, hazard_switches[i].feature);
            return true;
        }
    }
    return false;
}

// Returns whether the name is known.
static bool apply_feature(Chip *chip, String name, bool on, Failure *failure) {
    if (string_is(name, "cumode")) {
        chip->cu_mode = on || !chip_has(chip, FEATURE_WORKGROUP_PROCESSORS);
        return true;
    }
    if (string_is(name, "wavefrontsize64")) {
        if (chip_has(chip, FEATURE_WAVE32))
            set_switch(chip, SWITCH_WAVE32, !on);
        return true;
    }
    for (unsigned i = 0; i < SWITCH_COUNT; i++) {
        if (!string_is(name, switches[i].name))
            continue;
        if (chip_has(chip, (Feature)switches[i].feature))
            set_switch(chip, (Switch)i, on);
        else if (on)
            fail_at(failure, NO_POSITION, "%s does not support the feature '%s'", chip->name,
                    switches[i].name);
        return true;
    }
    return apply_hazard_switch(chip, name, on);
}

void chip_apply_features(Chip *chip, String features, Buffer *unknown, Failure *failure) {
    for (uint32_t start = 0, end = 0; start < features.length; start = end + 1) {
        for (end = start; end < features.length && features.bytes[end] != ',';)
            end++;
        char sign = features.bytes[start];
        if (sign == '+' || sign == '-')
            start++;
        String name = {features.bytes + start, end - start};
        if (name.length > 0 && !apply_feature(chip, name, sign != '-', failure) && unknown) {
            buffer_string(unknown, name);
            buffer_char(unknown, '\n');
        }
    }
}

uint32_t chip_elf_flags(const Chip *chip) {
    return chip->elf_machine | (uint32_t)chip->xnack << ELF_XNACK_SHIFT |
           (uint32_t)chip->sramecc << ELF_SRAMECC_SHIFT |
           (uint32_t)chip->generic_version << ELF_GENERIC_VERSION_SHIFT;
}

void chip_print_target_id(const Chip *chip, Buffer *out) {
    if (chip->elf_machine != 0)
        buffer_text(out, chip->name);
    else
        buffer_text(out, chip->family == FAMILY_GFX6 ? "gfx600" : "gfx700");
    if (chip->sramecc >= SETTING_OFF)
        buffer_text(out, chip->sramecc == SETTING_ON ? ":sramecc+" : ":sramecc-");
    if (chip->xnack >= SETTING_OFF)
        buffer_text(out, chip->xnack == SETTING_ON ? ":xnack+" : ":xnack-");
}

unsigned chip_waves_for_vgprs(const Chip *chip, unsigned vgprs) {
    unsigned allocated = (unsigned)round_up(MAX(vgprs, 1), chip->vgpr_granule);
    return MAX(MIN(chip->vgpr_file_size / allocated, chip->max_waves), 1);
}

unsigned chip_vgprs_for_waves(const Chip *chip, unsigned waves) {
    unsigned share = chip->vgpr_file_size / MAX(MIN(waves, chip->max_waves), 1);
    unsigned files = chip_has(chip, FEATURE_UNIFIED_VGPR_FILE) ? 2 : 1;
    return MIN(share - share % chip->vgpr_granule, files * ADDRESSABLE_VGPRS);
}

// These counts include the extra SGPRs.
unsigned chip_sgprs_for_waves(const Chip *chip, unsigned waves) {
    static const uint8_t before_gfx8[] = {[6] = 80, [7] = 72, [8] = 64, [9] = 56, [10] = 48};
    static const uint8_t from_gfx8[] = {[8] = 100, [9] = 88, [10] = 80};
    if (chip->family >= FAMILY_GFX10)
        return chip->addressable_sgprs + chip_extra_sgprs(chip, true, true);
    if (chip_has(chip, FEATURE_BUG_SGPR_INIT))
        return SGPRS_WITH_INIT_BUG;
    waves = MIN(waves, chip->max_waves);
    if (chip->family < FAMILY_GFX8)
        return before_gfx8[waves] ? before_gfx8[waves] : chip->addressable_sgprs;
    return from_gfx8[waves] ? from_gfx8[waves] : chip->addressable_sgprs + MOST_EXTRA_SGPRS;
}

unsigned chip_waves_for_sgprs(const Chip *chip, unsigned sgprs) {
    const unsigned waves_with_init_bug = 8;
    if (chip_has(chip, FEATURE_BUG_SGPR_INIT))
        return waves_with_init_bug;
    sgprs = MIN(sgprs, chip_sgprs_for_waves(chip, 1));
    unsigned waves = chip->max_waves;
    while (sgprs > chip_sgprs_for_waves(chip, waves))
        waves--;
    return waves;
}

// The extras lie in a fixed order at the top, so a kernel pays for all above the lowest it uses.
unsigned chip_extra_sgprs(const Chip *chip, bool uses_vcc, bool uses_flat_scratch) {
    if (chip->family < FAMILY_GFX8 && uses_flat_scratch)
        return 4;
    if (chip->family >= FAMILY_GFX8 && chip->family < FAMILY_GFX10) {
        if (uses_flat_scratch || chip_has(chip, FEATURE_ARCHITECTED_FLAT_SCRATCH))
            return MOST_EXTRA_SGPRS;
        if (chip->xnack == SETTING_ON || chip->xnack == SETTING_ANY)
            return 4;
    }
    return uses_vcc ? 2 : 0;
}

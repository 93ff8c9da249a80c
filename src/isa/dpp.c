#include "isa/dpp.h"

#include "isa/syntax.h"

#define ALL FAMILY_GFX8, FAMILY_GFX12
#define BEFORE_GFX10 FAMILY_GFX8, FAMILY_GFX942
#define FROM_GFX10 FAMILY_GFX10, FAMILY_GFX12

static const DppPattern patterns[] = {
    {"quad_perm", DPP_QUAD_PERM, 0, 255, ALL},
    {"row_shl", 0x100, 1, 15, ALL},
    {"row_shr", 0x110, 1, 15, ALL},
    {"row_ror", 0x120, 1, 15, ALL},
    {"wave_shl", 0x130 - 1, 1, 1, BEFORE_GFX10},
    {"wave_rol", 0x134 - 1, 1, 1, BEFORE_GFX10},
    {"wave_shr", 0x138 - 1, 1, 1, BEFORE_GFX10},
    {"wave_ror", 0x13C - 1, 1, 1, BEFORE_GFX10},
    {"row_mirror", 0x140, 0, 0, ALL},
    {"row_half_mirror", 0x141, 0, 0, ALL},
    {"row_bcast", 0x142 - 15, 15, 15, BEFORE_GFX10},
    {"row_bcast", 0x143 - 31, 31, 31, BEFORE_GFX10},
    {"row_newbcast", DPP_ROW_SHARE, 0, 15, FAMILY_GFX90A, FAMILY_GFX942},
    {"row_share", DPP_ROW_SHARE, 0, 15, FROM_GFX10},
    {"row_xmask", 0x160, 0, 15, FROM_GFX10},
};

static bool takes(const Chip *chip, const DppPattern *pattern, uint64_t argument) {
    return chip->family >= pattern->first_family && chip->family <= pattern->last_family &&
           argument >= pattern->least && argument <= pattern->most;
}

const DppPattern *find_dpp_pattern(const Chip *chip, uint32_t control) {
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (takes(chip, &patterns[i], control - patterns[i].base))
            return &patterns[i];
    return NULL;
}

const DppPattern *find_dpp_pattern_by_name(const Chip *chip, String name, uint64_t argument) {
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (equal_ignoring_case(name, patterns[i].name) && takes(chip, &patterns[i], argument))
            return &patterns[i];
    return NULL;
}

#include "object/families.h"

const FamilyFacts *family_facts(const Chip *chip) {
    static const FamilyFacts table[FAMILY_COUNT] = {
        [FAMILY_GFX6] = {1024, 13, 0, true, 0, 0, OP_NONE},
        [FAMILY_GFX7] = {1024, 13, 0, true, 0, 0, OP_NONE},
        [FAMILY_GFX8] = {1024, 13, 0, true, 0, 0, OP_NONE},
        [FAMILY_GFX9] = {1024, 13, 0, true, 0, 0, OP_NONE},
        [FAMILY_GFX90A] = {1024, 13, 0, true, 6, 16, OP_S_NOP},
        [FAMILY_GFX942] = {1024, 13, 0, true, 6, 16, OP_S_NOP},
        [FAMILY_GFX10] = {1024, 13, 0, false, 6, 3, OP_S_CODE_END},
        [FAMILY_GFX11] = {256, 15, 6, false, 7, 3, OP_S_CODE_END},
        [FAMILY_GFX12] = {256, 18, 8, false, 7, 3, OP_S_CODE_END},
    };
    return &table[chip->family];
}

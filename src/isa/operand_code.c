#include "isa/operand_code.h"

#include "isa/legality.h"

enum {
    TTMP_COUNT = 16,
    // Before gfx9 the trap registers took the first four codes of the temporaries.
    CODE_TBA = REG_TTMP0,
    TRAP_REGISTER_COUNT = 4,
    CODE_FLAT_SCRATCH_GFX7 = 104,
    CODE_FLAT_SCRATCH_GFX8 = 102,
    CODE_XNACK_MASK = 104,
    MOST_POSITIVE = CODE_LAST_POSITIVE - CODE_ZERO,
    MOST_NEGATIVE = CODE_LAST_POSITIVE - CODE_LAST_NEGATIVE,
    FLOAT_COUNT = CODE_INVERSE_2PI - CODE_FIRST_FLOAT + 1,
};

static unsigned code_if(bool exists, unsigned code) {
    return exists ? code : CODE_INVALID;
}

unsigned special_register_code(const Chip *chip, unsigned reg) {
    bool from_gfx9 = chip->family >= FAMILY_GFX9;
    bool from_gfx11 = chip->family >= FAMILY_GFX11;
    switch (reg) {
    case REG_VCC:
    case REG_VCC_HI:
    case REG_EXEC:
    case REG_EXEC_HI:
    case REG_SCC: return reg;
    case REG_M0: return from_gfx11 ? REG_NULL : REG_M0;
    case REG_NULL:
        return code_if(chip_has(chip, FEATURE_NULL_REGISTER), from_gfx11 ? REG_M0 : REG_NULL);
    case REG_FLAT_SCRATCH:
    case REG_FLAT_SCRATCH_HI:
        if (chip->family == FAMILY_GFX7)
            return CODE_FLAT_SCRATCH_GFX7 + reg - REG_FLAT_SCRATCH;
        return code_if(has_gfx8_layouts(chip), CODE_FLAT_SCRATCH_GFX8 + reg - REG_FLAT_SCRATCH);
    case REG_XNACK_MASK:
    case REG_XNACK_MASK_HI:
        return code_if(has_gfx8_layouts(chip) && chip_has(chip, FEATURE_XNACK),
                       CODE_XNACK_MASK + reg - REG_XNACK_MASK);
    case REG_POPS_EXITING_WAVE_ID: return code_if(from_gfx9 && !from_gfx11, reg);
    case REG_VCCZ:
    case REG_EXECZ: return code_if(!from_gfx11, reg);
    case REG_LDS_DIRECT: return code_if(!from_gfx11 && !chip_has(chip, FEATURE_TG_SPLIT), reg);
    default: break;
    }
    if (reg >= REG_SHARED_BASE && reg <= REG_PRIVATE_LIMIT)
        return code_if(chip_has(chip, FEATURE_APERTURE_REGISTERS), reg);
    if (reg - REG_TBA < TRAP_REGISTER_COUNT)
        return code_if(!from_gfx9, CODE_TBA + reg - REG_TBA);
    unsigned skipped = from_gfx9 ? 0 : TRAP_REGISTER_COUNT;
    return code_if(reg - REG_TTMP0 < TTMP_COUNT - skipped, reg + skipped);
}

unsigned register_from_code(const Chip *chip, unsigned code) {
    if (code >= CODE_VGPR0 || code < chip->addressable_sgprs)
        return code;
    if (special_register_code(chip, code) == code)
        return code;
    for (unsigned reg = REG_TTMP0; reg < REG_MODE; reg++)
        if (special_register_code(chip, reg) == code)
            return reg;
    return REG_NONE;
}

// 0.5, 1, 2 and 4, each followed by its negative, and then 1/(2 pi).
static const uint64_t halves[FLOAT_COUNT] = {0x3800, 0xB800, 0x3C00, 0xBC00, 0x4000,
                                             0xC000, 0x4400, 0xC400, 0x3118};
static const uint64_t bfloats[FLOAT_COUNT] = {0x3F00, 0xBF00, 0x3F80, 0xBF80, 0x4000,
                                              0xC000, 0x4080, 0xC080, 0x3E22};
static const uint64_t floats[FLOAT_COUNT] = {0x3F000000, 0xBF000000, 0x3F800000,
                                             0xBF800000, 0x40000000, 0xC0000000,
                                             0x40800000, 0xC0800000, 0x3E22F983};
static const uint64_t doubles[FLOAT_COUNT] = {
    0x3FE0000000000000, 0xBFE0000000000000, 0x3FF0000000000000,
    0xBFF0000000000000, 0x4000000000000000, 0xC000000000000000,
    0x4010000000000000, 0xC010000000000000, 0x3FC45F306DC9C882};

// Chips without 16-bit arithmetic give their f16 conversions the f32 constants.
static const uint64_t *float_constants(const Chip *chip, SlotType type) {
    if ((type == SLOT_F16 || type == SLOT_PACKED_F16) && chip_has(chip, FEATURE_16_BIT_INSTS))
        return halves;
    if (type == SLOT_BF16 || type == SLOT_PACKED_BF16)
        return bfloats;
    return type_is_64_bit(type) ? doubles : floats;
}

static unsigned float_count(const Chip *chip) {
    return FLOAT_COUNT - !chip_has(chip, FEATURE_INLINE_INV_2PI);
}

unsigned constant_code(const Chip *chip, SlotType type, uint64_t bits) {
    int64_t integer = (int64_t)bits;
    if (!type_is_64_bit(type) && (type != SLOT_PACKED_F32 || bits <= UINT32_MAX)) {
        bits = (uint32_t)bits;
        integer = sign_extend(bits, type_is_16_bit(type) && bits <= UINT16_MAX ? 16 : 32);
    }
    if (integer >= 0 && integer <= MOST_POSITIVE)
        return CODE_ZERO + (unsigned)integer;
    if (integer < 0 && integer >= MOST_NEGATIVE)
        return CODE_LAST_POSITIVE + (unsigned)-integer;

    const uint64_t *constants = float_constants(chip, type);
    uint64_t fraction_mask = constants[2] - constants[0] - 1; // 1.0 less 0.5 is one exponent step.
    if ((bits & fraction_mask) && bits != constants[FLOAT_COUNT - 1])
        return CODE_LITERAL;
    for (unsigned i = 0, count = float_count(chip); i < count; i++)
        if (constants[i] == bits)
            return CODE_FIRST_FLOAT + i;
    return CODE_LITERAL;
}

bool constant_is_inline(const Chip *chip, SlotType type, uint64_t bits) {
    return constant_code(chip, type, bits) != CODE_LITERAL;
}

bool constant_from_code(const Chip *chip, SlotType type, unsigned code, Operand *constant) {
    if (code - CODE_FIRST_FLOAT < float_count(chip)) {
        *constant = typed_constant(type, float_constants(chip, type)[code - CODE_FIRST_FLOAT]);
        return true;
    }
    if (code < CODE_ZERO || code > CODE_LAST_NEGATIVE)
        return false;
    int64_t integer =
        code <= CODE_LAST_POSITIVE ? (int64_t)code - CODE_ZERO : CODE_LAST_POSITIVE - (int64_t)code;
    *constant = typed_constant(type, type_is_16_bit(type) ? (uint16_t)integer : (uint64_t)integer);
    return true;
}

Operand constant_from_literal(const Chip *chip, Slot slot, uint32_t literal) {
    uint64_t bits = literal;
    if (slot.type == SLOT_F64)
        bits <<= 32;
    else if (slot.type == SLOT_I64)
        bits = (uint64_t)sign_extend(bits, 32);
    Operand constant = typed_constant((SlotType)slot.type, bits);
    if (constant_operand_code(chip, slot, constant) != CODE_LITERAL)
        constant.modifiers = MOD_LITERAL;
    return constant;
}

bool literal_fits(SlotType type, uint64_t bits) {
    switch (type) {
    case SLOT_F64: return (uint32_t)bits == 0;
    case SLOT_I64: return (uint64_t)sign_extend(bits, 32) == bits;
    case SLOT_U64:
    case SLOT_PACKED_F32: return bits <= UINT32_MAX;
    default: return true;
    }
}

uint32_t literal_word(SlotType type, Operand operand) {
    if (!operand_is_constant(operand))
        return 0;
    if (type_is_16_bit(type))
        return (uint16_t)operand.constant.low;
    return type == SLOT_F64 ? operand.constant.high : operand.constant.low;
}

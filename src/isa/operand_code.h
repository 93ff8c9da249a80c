// The codes that stand for registers and constants in instruction words.
#ifndef WAVELC_ISA_OPERAND_CODE_H
#define WAVELC_ISA_OPERAND_CODE_H

#include "isa/opcode.h"

enum {
    CODE_ZERO = 128, // Codes below it are the registers that can be written.
    CODE_LAST_POSITIVE = 192,
    CODE_LAST_NEGATIVE = 208,
    CODE_DPP8 = 233,
    CODE_DPP8_FETCH_INACTIVE = 234,
    CODE_FIRST_FLOAT = 240,
    CODE_INVERSE_2PI = 248,
    CODE_SDWA = 249,
    CODE_DPP = 250,
    CODE_LITERAL = 255,
    CODE_VGPR0 = 256,
    CODE_INVALID = 0xFFFF,
};

// CODE_INVALID for a register that the chip lacks. An AGPR has the code of the same VGPR.
unsigned special_register_code(const Chip *chip, unsigned reg);

static inline unsigned register_code(const Chip *chip, unsigned reg) {
    if (reg >= REG_VGPR0)
        return CODE_VGPR0 + reg % (REG_AGPR0 - REG_VGPR0);
    return reg < chip->addressable_sgprs ? reg : special_register_code(chip, reg);
}

// The reverse, or REG_NONE.
unsigned register_from_code(const Chip *chip, unsigned code);

// The code of an inline constant, or CODE_LITERAL.
unsigned constant_code(const Chip *chip, SlotType type, uint64_t bits);
// The reverse. False if the code is no inline constant.
bool constant_from_code(const Chip *chip, SlotType type, unsigned code, Operand *constant);
Operand constant_from_literal(const Chip *chip, Slot slot, uint32_t literal);

// Whether a literal can give a slot of this type these bits, and the word that does.
bool literal_fits(SlotType type, uint64_t bits);
uint32_t literal_word(SlotType type, Operand operand);

static inline bool type_is_16_bit(unsigned type) {
    return type == SLOT_I16 || type == SLOT_F16 || type == SLOT_BF16;
}

static inline bool type_is_float(unsigned type) {
    return (type >= SLOT_F16 && type <= SLOT_F64) ||
           (type >= SLOT_PACKED_F16 && type <= SLOT_PACKED_F32);
}

static inline bool type_is_64_bit(unsigned type) {
    return type == SLOT_I64 || type == SLOT_U64 || type == SLOT_F64;
}

static inline Operand typed_constant(SlotType type, uint64_t bits) {
    return type_is_64_bit(type) ? operand_constant64(bits) : operand_constant((uint32_t)bits);
}

// For any operand that is not a register.
static inline unsigned constant_operand_code(const Chip *chip, Slot slot, Operand operand) {
    if (!operand_is_constant(operand) || (operand.modifiers & MOD_LITERAL) ||
        (slot.traits & SLOT_LITERAL_ONLY))
        return CODE_LITERAL;
    uint64_t bits = operand_bits(operand);
    bool is_small = bits <= CODE_LAST_POSITIVE - CODE_ZERO; // Most are, and no type matters then.
    return is_small ? CODE_ZERO + (unsigned)bits : constant_code(chip, (SlotType)slot.type, bits);
}

#endif

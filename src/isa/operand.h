// An operand of a machine instruction. Modifiers live here and move with it, so a rewrite cannot
// lose them. Ask an operand's kind before reading its register or its constant.
#ifndef WAVELC_ISA_OPERAND_H
#define WAVELC_ISA_OPERAND_H

#include "base/common.h"

// Physical registers, numbered alike on every chip. The encoder maps them to operand codes.
enum {
    REG_SGPR0 = 0,
    REG_VCC = 106,
    REG_VCC_HI = 107,
    REG_TTMP0 = 108,
    REG_M0 = 124,
    REG_NULL = 125,
    REG_EXEC = 126,
    REG_EXEC_HI = 127,
    REG_FLAT_SCRATCH = 128,
    REG_FLAT_SCRATCH_HI = 129,
    REG_XNACK_MASK = 130,
    REG_XNACK_MASK_HI = 131,
    REG_TBA = 132,
    REG_TMA = 134,
    REG_MODE = 136,
    REG_SHARED_BASE = 235, // Each aperture has this one number, also when read as 64 bits.
    REG_SHARED_LIMIT = 236,
    REG_PRIVATE_BASE = 237,
    REG_PRIVATE_LIMIT = 238,
    REG_POPS_EXITING_WAVE_ID = 239,
    REG_VCCZ = 251,
    REG_EXECZ = 252,
    REG_SCC = 253,
    REG_LDS_DIRECT = 254,
    REG_VGPR0 = 256,
    REG_AGPR0 = 512,
    REG_COUNT = 768,
    REG_NONE = 0xFFFF,
};

typedef enum {
    OPERAND_NONE, // An optional slot left empty: "off".
    OPERAND_SGPR, // Any register below REG_VGPR0.
    OPERAND_VGPR,
    OPERAND_AGPR,
    OPERAND_CONSTANT,
    OPERAND_BLOCK,      // A branch target. Decoded branches hold a constant instead.
    OPERAND_SYMBOL,     // A literal that a relocation fills in.
    OPERAND_STACK_SLOT, // The scratch address of a slot, until the frame is laid out.
} OperandKind;

enum {
    MOD_NEG = 1 << 0, // neg_lo in a packed operand.
    MOD_ABS = 1 << 1,
    MOD_SEXT = 1 << 2,
    MOD_HIGH = 1 << 3,      // op_sel, or ".h": the high half. Also on a 16-bit result.
    MOD_OP_SEL_HI = 1 << 4, // Set for an ordinary packed operand; see inst.h.
    MOD_NEG_HI = 1 << 5,
    MOD_LITERAL = 1 << 6, // Encoded as a literal although an inline constant has its value.
    MOD_SELECT_SHIFT = 8, // Three bits of SubwordSelect.
    MOD_SELECT_MASK = 7 << MOD_SELECT_SHIFT,
};

// What SDWA reads or writes. The whole dword is 0 here, unlike in the encoding.
typedef enum {
    SELECT_DWORD,
    SELECT_BYTE_0,
    SELECT_BYTE_1,
    SELECT_BYTE_2,
    SELECT_BYTE_3,
    SELECT_WORD_0,
    SELECT_WORD_1,
} SubwordSelect;

enum {
    REGISTER_KILLED = 1 << 0, // A source: its last use.
    REGISTER_DEAD = 1 << 1,   // A result that nothing reads.
    REGISTER_UNDEF = 1 << 2,  // A source whose value does not matter. It keeps nothing alive.
    REGISTER_EARLY_CLOBBER = 1 << 3,
    REGISTER_RENAMABLE = 1 << 4,    // Only carried, for MIR that llc wrote.
    REGISTER_IMPLICIT_DEF = 1 << 5, // Among an instruction's extra operands: written, not read.
    REGISTER_HALF = 1 << 6,         // Only carried: MIR named 16 bits of the register.
    REGISTER_INTERNAL = 1 << 7,     // Only carried: MIR's mark on a value made in the same bundle.
};

typedef enum {
    RELOCATION_REL32_LO,
    RELOCATION_REL32_HI,
    RELOCATION_GOTPCREL32_LO,
    RELOCATION_GOTPCREL32_HI,
    RELOCATION_ABS32_LO,
    RELOCATION_ABS32_HI,
} RelocationKind;

// A virtual register. 0 is none.
typedef uint32_t TempId;

// A register operand has a `temp`, a `reg`, or both. Before allocation, both means that the
// temporary must be in that register at this instruction. After it, `reg` alone counts: it is the
// first register that the operand touches, with `part` already added.
//
// Operands are passed by value everywhere. As two aligned words they stay in registers; packed into
// twelve bytes they would go through the stack, by loads that stall on narrower stores.
typedef struct __attribute__((aligned(8))) {
    union {
        struct {
            TempId temp;
            uint16_t reg;
            uint8_t part; // The first dword read of a wider temporary.
            uint8_t flags;
        };
        // The bits that the operation sees, zero-extended from the slot's width. The encoder
        // decides between an inline constant and a literal.
        struct {
            uint32_t low;
            uint32_t high;
        } constant;
        struct {
            uint32_t index : 28; // Of a block, a global or a stack slot.
            uint32_t relocation : 4;
            int32_t addend;
        } target;
    };
    uint8_t kind;
    uint8_t dwords; // 1 for 16-bit operands too.
    uint16_t modifiers;
} Operand;

_Static_assert(sizeof(Operand) == 16, "operands are most of the machine IR's memory");

static inline OperandKind register_file(unsigned reg) {
    if (reg < REG_VGPR0)
        return OPERAND_SGPR;
    return reg < REG_AGPR0 ? OPERAND_VGPR : OPERAND_AGPR;
}

static inline Operand operand_none(void) {
    return (Operand){.kind = OPERAND_NONE};
}

static inline Operand operand_physical(unsigned reg, unsigned dwords) {
    return (Operand){.kind = register_file(reg), .dwords = (uint8_t)dwords, .reg = (uint16_t)reg};
}

static inline Operand operand_constant(uint32_t value) {
    return (Operand){.kind = OPERAND_CONSTANT, .dwords = 1, .constant = {value, 0}};
}

static inline Operand operand_constant64(uint64_t value) {
    return (Operand){.kind = OPERAND_CONSTANT,
                     .dwords = 2,
                     .constant = {(uint32_t)value, (uint32_t)(value >> 32)}};
}

static inline Operand operand_block(uint32_t block) {
    return (Operand){.kind = OPERAND_BLOCK, .target = {.index = block}};
}

static inline bool operand_is_register(Operand operand) {
    return operand.kind >= OPERAND_SGPR && operand.kind <= OPERAND_AGPR;
}

// A VGPR or an AGPR.
static inline bool operand_is_vector(Operand operand) {
    return operand.kind == OPERAND_VGPR || operand.kind == OPERAND_AGPR;
}

static inline bool operand_is_temp(Operand operand) {
    return operand_is_register(operand) && operand.temp != 0;
}

static inline bool operand_is_physical(Operand operand) {
    return operand_is_register(operand) && operand.reg != REG_NONE;
}

static inline bool operand_is_constant(Operand operand) {
    return operand.kind == OPERAND_CONSTANT;
}

static inline uint64_t operand_bits(Operand operand) {
    return (uint64_t)operand.constant.high << 32 | operand.constant.low;
}

static inline bool operand_is(Operand operand, uint64_t bits) {
    return operand_is_constant(operand) && operand_bits(operand) == bits;
}

static inline SubwordSelect operand_select(Operand operand) {
    return (SubwordSelect)((operand.modifiers & MOD_SELECT_MASK) >> MOD_SELECT_SHIFT);
}

// Whether the operand is a physical register that shares a dword with `dwords` from `reg` on.
static inline bool operand_overlaps(Operand operand, unsigned reg, unsigned dwords) {
    return operand_is_physical(operand) && operand.reg != REG_NULL && operand.reg < reg + dwords &&
           reg < (unsigned)operand.reg + operand.dwords;
}

#endif

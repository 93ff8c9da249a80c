// The opcode table. Encoder, decoder, assembly syntax, MIR syntax, verifier, scheduler and
// simulator all read their facts about an instruction from its row.
//
// An opcode is named as LLVM's MIR names it, without the suffixes for encoding and addressing
// form (_e64, _SADDR, _IMM, _OFFEN, _gfx9, _fake16): OP_V_ADD_F32, OP_GLOBAL_LOAD_DWORDX2,
// OP_DS_READ_B32, OP_S_LOAD_DWORD, OP_V_ADD_U32 (no carry), OP_V_ADD_CO_U32, OP_V_ADDC_U32.
// One operation is one row on every chip, however its mnemonic changed.
#ifndef WAVELC_ISA_OPCODE_H
#define WAVELC_ISA_OPCODE_H

#include "isa/chip.h"
#include "isa/operand.h"

typedef enum {
    OP_NONE,
#define PSEUDO(name) OP_##name,
#include "isa/pseudo_opcodes.def"
#undef PSEUDO
#define OPCODE(name, ...) OP_##name,
#include "isa/opcodes.def"
#undef OPCODE
    OP_COUNT
} Opcode;

typedef enum {
    FORMAT_PSEUDO,
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SMEM,
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3, // Has no short encoding.
    FORMAT_VOP3P,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_FLAT,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
} Format;

// How an instruction reads the bits in a slot. It decides inline constants and modifiers.
typedef enum {
    SLOT_BITS, // `dwords` registers of anything.
    SLOT_I16,
    SLOT_I32,
    SLOT_I64, // A literal is sign-extended.
    SLOT_U64,
    SLOT_F16,
    SLOT_BF16,
    SLOT_F32,
    SLOT_F64,
    SLOT_PACKED_I16,
    SLOT_PACKED_F16,
    SLOT_PACKED_BF16,
    SLOT_PACKED_F32,
    SLOT_LANE_MASK, // As wide as the wave.
    SLOT_IMMEDIATE, // A field of the instruction word, given as a constant operand.
    SLOT_BRANCH,
} SlotType;

enum {
    ACCEPTS_SGPR = 1 << 0,
    ACCEPTS_VGPR = 1 << 1,
    ACCEPTS_AGPR = 1 << 2,
    ACCEPTS_CONSTANT = 1 << 3,
    ACCEPTS_NONE = 1 << 4,
};

// What a slot takes in the widest encoding on the most liberal chip. inst_is_legal knows the rest.
typedef struct {
    uint8_t type;
    uint8_t dwords; // 0 where the wave size or the instruction's fields decide.
    uint8_t accepts;
} Slot;

enum {
    IMPLICIT_SCC = 1 << 0,
    IMPLICIT_VCC = 1 << 1,
    IMPLICIT_EXEC = 1 << 2,
    IMPLICIT_M0 = 1 << 3,
    IMPLICIT_MODE = 1 << 4,
    IMPLICIT_FLAT_SCRATCH = 1 << 5,
};

enum {
    OPCODE_LOADS = 1 << 0,
    OPCODE_STORES = 1 << 1, // An atomic both loads and stores.
    OPCODE_HAS_SIDE_EFFECTS = 1 << 2,
    OPCODE_BRANCH = 1 << 3,
    OPCODE_ENDS_FLOW = 1 << 4, // Control never reaches the next instruction.
    OPCODE_TIED = 1 << 5,      // The last source is the old value of the first result.
    OPCODE_TRANSCENDENTAL = 1 << 6,
    OPCODE_MATRIX = 1 << 7,
    OPCODE_DOT = 1 << 8,
    OPCODE_CROSS_LANE = 1 << 9,
    OPCODE_CLAMP = 1 << 10,
    OPCODE_OMOD = 1 << 11,
};

enum {
    MAX_DEF_SLOTS = 2,
    MAX_SOURCE_SLOTS = 5,
};

typedef struct {
    uint8_t format;
    uint8_t def_count;
    uint8_t source_count;
    uint8_t implicit_defs;
    uint8_t implicit_uses;
    uint8_t passes; // Of a matrix instruction; see opcode_passes.
    uint32_t flags;
    uint16_t commuted; // The opcode with the first two sources swapped, or OP_NONE.
    Slot defs[MAX_DEF_SLOTS];
    Slot sources[MAX_SOURCE_SLOTS];
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OP_COUNT];

// "V_ADD_F32".
const char *opcode_name(Opcode opcode);
// The reverse, or OP_NONE.
Opcode opcode_from_name(String name);
bool chip_has_opcode(const Chip *chip, Opcode opcode);
// How many passes a matrix instruction takes on this chip.
unsigned opcode_passes(const Chip *chip, Opcode opcode);

static inline Format opcode_format(Opcode opcode) {
    return (Format)opcode_table[opcode].format;
}

static inline bool opcode_is(Opcode opcode, uint32_t flags) {
    return (opcode_table[opcode].flags & flags) != 0;
}

static inline bool opcode_is_salu(Opcode opcode) {
    return opcode_format(opcode) >= FORMAT_SOP1 && opcode_format(opcode) <= FORMAT_SOPP;
}

static inline bool opcode_is_valu(Opcode opcode) {
    return opcode_format(opcode) >= FORMAT_VOP1 && opcode_format(opcode) <= FORMAT_VOP3P;
}

static inline bool opcode_is_vmem(Opcode opcode) {
    return opcode_format(opcode) >= FORMAT_MUBUF;
}

#endif

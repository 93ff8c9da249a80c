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

enum {
    SLOT_TAKES_NEG = 1 << 0, // MOD_NEG; MOD_ABS too in VOP3, and MOD_NEG_HI in VOP3P.
    SLOT_HALF = 1 << 1,      // Half a register ("v0.l") in an OPCODE_TRUE16 instruction.
    SLOT_INLINE_ONLY = 1 << 2,
    SLOT_LITERAL_ONLY = 1 << 3, // The constant of v_fmaak and its kin.
    SLOT_SIGNED = 1 << 4,       // An immediate that the hardware sign-extends.
    SLOT_BYTE = 1 << 5,         // An immediate of 8 bits, not 16.
    // A matrix operand of gfx11 that is twice as wide as on gfx12...
    SLOT_DOUBLED_ON_GFX11 = 1 << 6,
    // ...and one that has that width in wave64 too, because each half wave holds a copy.
    SLOT_REPLICATED_ON_GFX11 = 1 << 7,
};

// What a slot takes in the widest encoding on the most liberal chip. inst_is_legal knows the rest.
typedef struct {
    uint8_t type;
    uint8_t dwords; // 0 where the wave size or the instruction's fields decide.
    uint8_t accepts;
    uint8_t traits;
    uint8_t wave32_dwords; // Of an operand spread over the wave. Ask inst_source_dwords.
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
    OPCODE_OP_SEL = 1 << 12, // Takes MOD_HIGH without true16, where it has no short encoding.
    OPCODE_SDWA = 1 << 13,   // These two say "on some chip". Ask opcode_has_encoding.
    OPCODE_DPP = 1 << 14,
    OPCODE_TRUE16 = 1 << 15,        // From gfx11, it has a form with half registers.
    OPCODE_RESULT_BYTE = 1 << 16,   // `byte_select` says which byte of the result is written.
    OPCODE_SOURCE_BYTE = 1 << 17,   // On gfx12, `byte_select` says which byte is read.
    OPCODE_EARLY_CLOBBER = 1 << 18, // On every chip. Ask inst_is_early_clobber.
    OPCODE_SPARSE = 1 << 19,        // A matrix instruction with the sources A, B, index, C.
    OPCODE_XDL = 1 << 20,           // On gfx942 and gfx950, it runs on the XDL matrix unit.
    OPCODE_TWO_ADDRESSES = 1 << 21,
    OPCODE_GDS_ONLY = 1 << 22,
    // A buffer load that may have MEMORY_LDS, or another instruction that always goes through LDS.
    OPCODE_TO_LDS = 1 << 23,
    OPCODE_PACKED_D16 = 1 << 24, // Its 16-bit components are packed in pairs, if the chip can.
    OPCODE_GATHER = 1 << 25,     // An image read that gives four values of one component.
};

// What an image address holds besides the coordinates.
enum {
    ADDRESS_OFFSET = 1 << 0,
    ADDRESS_BIAS = 1 << 1,
    ADDRESS_COMPARE = 1 << 2,
    ADDRESS_GRADIENTS = 1 << 3,
    ADDRESS_G16 = 1 << 4,   // The gradients have 16 bits.
    ADDRESS_LEVEL = 1 << 5, // A level of detail, its clamp, or a mip level.
    ADDRESS_NO_COORDINATES = 1 << 6,
    ADDRESS_RAY = 1 << 7,
};

// Instructions of one class take about equally long on a given chip.
typedef enum {
    COST_NONE,
    COST_SALU,
    COST_SCALAR_FLOAT,
    COST_BRANCH,
    COST_BARRIER,
    COST_SMEM,
    COST_LDS,
    COST_VMEM,
    COST_VALU,
    COST_VALU_64, // 64-bit shifts and integer compares.
    COST_CONVERT,
    COST_FMA, // Full rate with FEATURE_FAST_FMA_F32.
    COST_QUARTER_RATE,
    COST_TRANS,
    COST_DOUBLE,
    COST_DOUBLE_ADD,
    COST_DOUBLE_CONVERT,
    COST_DOUBLE_TRANS,
    COST_MATRIX,
    COST_COUNT
} CostClass;

// An entry of `numbers`. VOP1, VOP2 and VOPC opcodes have their VOP3 number, whose range tells
// which short encoding they have in that family, if any.
enum {
    NUMBER_MASK = 0x3FF,
    NUMBER_SHORT_ONLY = 1 << 12,
    NUMBER_NEEDS_FEATURE = 1 << 13, // Only the family's chips with the row's `feature` have it.
    NUMBER_WITH_LDS_BIT = 1 << 14,  // The number of the ordinary load; the LDS bit is set too.
    NUMBER_ABSENT = 0xFFFF,

    FIRST_VOP2_NUMBER = 0x100,
    VOP2_NUMBER_COUNT = 0x40,
    VOP1_NUMBER_COUNT = 0x80,
};

// gfx8 laid out most formats anew, and gfx10 went back to the layouts before it.
static inline bool has_gfx8_layouts(const Chip *chip) {
    return chip->family >= FAMILY_GFX8 && chip->family < FAMILY_GFX10;
}

static inline unsigned first_vop1_number(const Chip *chip) {
    return has_gfx8_layouts(chip) ? 0x140 : 0x180;
}

enum {
    MAX_DEF_SLOTS = 2,
    MAX_SOURCE_SLOTS = 5,
};

typedef struct {
    uint8_t format;
    uint8_t def_count; // With the results that are optional: those of atomics and of v_cmpx.
    uint8_t source_count;
    uint8_t implicit_defs;
    uint8_t implicit_uses;
    uint8_t passes; // Of a matrix instruction; see opcode_passes.
    uint8_t passes_from_gfx942;
    uint8_t cost;
    uint32_t flags;
    uint16_t numbers[FAMILY_COUNT];
    uint8_t feature;
    uint8_t image_address;

    // Twins, or OP_NONE. A chip that has this opcode need not have its twin.
    uint16_t commuted;            // The first two sources are swapped.
    uint16_t imm16_form;          // s_cmpk, s_movk, s_addk, s_mulk.
    uint16_t exec_form;           // v_cmpx of v_cmp, s_and_saveexec of s_and.
    uint16_t tied_form;           // v_fmac of v_fma, v_mac of v_mad.
    uint16_t literal_addend_form; // v_fmaak of v_fma and v_fmac.
    uint16_t literal_factor_form; // v_fmamk of the same.

    Slot defs[MAX_DEF_SLOTS];
    Slot sources[MAX_SOURCE_SLOTS];
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OP_COUNT];

// "V_ADD_F32".
const char *opcode_name(Opcode opcode);
// The reverse, or OP_NONE.
Opcode opcode_from_name(String name);

static inline bool chip_has_opcode(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    unsigned number = row->numbers[chip->family];
    if (number == NUMBER_ABSENT || opcode == OP_NONE)
        return false;
    return !(number & NUMBER_NEEDS_FEATURE) || chip_has(chip, (Feature)row->feature);
}

// Appends the opcode's name in this chip's assembly, without a suffix for the encoding.
void print_mnemonic(const Chip *chip, Opcode opcode, Buffer *out);
// Takes the mnemonic, in lower case, that this or any other chip has for an opcode of this chip.
Opcode opcode_from_mnemonic(const Chip *chip, String mnemonic);
// OP_NONE if there is none. Ask for VOP1, VOP2 and VOPC by FORMAT_VOP3 and their number there.
// The number may include NUMBER_WITH_LDS_BIT.
Opcode opcode_from_number(const Chip *chip, Format format, unsigned number);
// How many passes a matrix instruction takes on this chip.
unsigned opcode_passes(const Chip *chip, Opcode opcode);

static inline Format opcode_format(Opcode opcode) {
    return (Format)opcode_table[opcode].format;
}

static inline bool opcode_is(Opcode opcode, uint32_t flags) {
    return (opcode_table[opcode].flags & flags) != 0;
}

// FORMAT_VOP1, FORMAT_VOP2 or FORMAT_VOPC if the opcode has a short encoding on this chip, and
// FORMAT_VOP3 for any other opcode.
static inline Format opcode_short_format(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    if (row->format < FORMAT_VOP1 || row->format > FORMAT_VOPC)
        return FORMAT_VOP3;
    unsigned number = row->numbers[chip->family] & NUMBER_MASK;
    if (number < FIRST_VOP2_NUMBER)
        return FORMAT_VOPC;
    if (number < FIRST_VOP2_NUMBER + VOP2_NUMBER_COUNT)
        return FORMAT_VOP2;
    return number - first_vop1_number(chip) < VOP1_NUMBER_COUNT ? FORMAT_VOP1 : FORMAT_VOP3;
}

// The number in a half of a dual-issue instruction, or -1.
static inline int opcode_dual_number(Opcode opcode) {
    switch (opcode) {
#define DUAL(name, number, ...)                                                                    \
    case OP_##name: return number;
#include "isa/opcodes/dual.def"
#undef DUAL
    default: return -1;
    }
}

// The row's count, less the result of a v_cmpx on chips where it writes only EXEC.
static inline unsigned opcode_def_count(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    bool is_cmpx = row->format == FORMAT_VOPC && (row->implicit_defs & IMPLICIT_EXEC);
    return is_cmpx && chip_has(chip, FEATURE_CMPX_WRITES_ONLY_EXEC) ? 0 : row->def_count;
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

// A machine instruction: an opcode, an encoding and operands. The compiler builds these, the
// decoder and the assembly parser produce them, and the simulator runs them.
//
// The operands do not depend on the encoding:
// - Lane masks that a short encoding leaves implicit (a compare's result, carries, the selector of
//   v_cndmask) are explicit, and must then be VCC. Carry-out is the second result; carry-in and
//   selector are the third source. v_div_fmas has VCC as its fourth source.
// - v_cmpx has a result operand only on chips where it writes one besides EXEC.
// - What an instruction both reads and writes (v_fmac, v_writelane, s_addk, D16 loads) is a result
//   and also the last source: OPCODE_TIED. DPP, and SDWA that preserves, add such a last source.
//   A second result in a VGPR (v_swap) is in the register of the first source.
// - The constant of v_fmaak and v_fmamk stands where it does in the arithmetic: a * b + c.
// - The 16-bit field of SOPK and SOPP is a constant source, extended as the hardware does.
//   s_setreg has its value first and that field second.
// - A packed source that is read the ordinary way has MOD_OP_SEL_HI. On v_fma_mix and v_mad_mix
//   the same bit marks an f16 source.
// - SCC, EXEC, M0 and MODE are implicit, as the opcode's row says.
// - Memory instructions have the fixed source positions below, with OPERAND_NONE for "off". Loads
//   stop before the data. A flat, buffer, image or scalar atomic returns a value if it has a
//   result.
#ifndef WAVELC_ISA_INST_H
#define WAVELC_ISA_INST_H

#include "isa/opcode.h"

enum {
    SMEM_BASE = 0,
    SMEM_SOFFSET = 1,
    SMEM_DATA = 2,

    DS_ADDRESS = 0,
    DS_DATA0 = 1,
    DS_DATA1 = 2,

    FLAT_VADDR = 0, // Flat, global and scratch.
    FLAT_SADDR = 1,
    FLAT_DATA = 2,

    BUFFER_VADDR = 0,
    BUFFER_RESOURCE = 1,
    BUFFER_SOFFSET = 2,
    BUFFER_DATA = 3,

    IMAGE_RESOURCE = 0,
    IMAGE_SAMPLER = 1,
    IMAGE_DATA = 2,
    IMAGE_ADDRESS = 3, // One tuple, or one operand for each part of a non-sequential address.
};

typedef enum {
    ENCODING_NATIVE, // All but VALU, and VALU in its full form: VOP3 ("e64") or VOP3P.
    ENCODING_E32,
    ENCODING_SDWA,
    ENCODING_DPP,
    ENCODING_DPP8,
    ENCODING_E64_DPP,
    ENCODING_E64_DPP8,
    ENCODING_DUAL_X, // A dual-issue instruction is two adjacent Insts: X, then Y.
    ENCODING_DUAL_Y,
} Encoding;

typedef enum {
    UNUSED_PAD,
    UNUSED_SEXT,
    UNUSED_PRESERVE
} SdwaUnused;

typedef struct {
    bool clamp;
    uint8_t omod; // 0: none, 1: times 2, 2: times 4, 3: halved.
    uint8_t sdwa_unused;
    uint8_t row_mask;
    uint8_t bank_mask;
    bool bound_control;
    bool fetch_inactive;
    uint8_t byte_select; // Also the index key of a sparse matrix, and bitop3's truth table.
    uint8_t cbsz;
    uint8_t abid;
    uint8_t blgp;
    uint32_t dpp_control; // As encoded; for DPP8 the eight lane selects.
} AluFields;

// Cache policy, in the bits of LLVM's `cpol` operand.
enum {
    CACHE_GLC = 1,
    CACHE_SLC = 2,
    CACHE_DLC = 4,
    CACHE_SCC = 16,
    CACHE_SC0 = CACHE_GLC,
    CACHE_NT = CACHE_SLC,
    CACHE_SC1 = CACHE_SCC,
    CACHE_HINT_MASK = 7, // gfx12: the temporal hint, then two bits of scope.
    CACHE_SCOPE_SHIFT = 3,
};

enum {
    MEMORY_OFFEN = 1 << 0,
    MEMORY_IDXEN = 1 << 1,
    MEMORY_ADDR64 = 1 << 2,
    MEMORY_LDS = 1 << 3, // The load goes to LDS, and has no result operand.
    MEMORY_GDS = 1 << 4,
    MEMORY_TFE = 1 << 5,
    MEMORY_LWE = 1 << 6,
    MEMORY_UNORM = 1 << 7,
    MEMORY_DA = 1 << 8,
    MEMORY_R128 = 1 << 9,
    MEMORY_A16 = 1 << 10,
    MEMORY_D16 = 1 << 11,
    MEMORY_NV = 1 << 12, // Only read from MIR: none of these chips has it.
};

typedef struct {
    int32_t offset; // In bytes, except that two-address DS forms hold offset0 as encoded.
    uint16_t flags;
    uint8_t offset1;
    uint8_t cache;  // The bit that makes an atomic return is not kept here: the result implies it.
    uint8_t format; // MTBUF's format; an image's dimension.
    uint8_t dmask;

    // Not encoded: what the compiler knows of the access, in the terms of src/ir/memory.h.
    uint8_t ordering;
    uint8_t scope;
    uint16_t traits;
    uint16_t object; // Accesses to two different nonzero objects never overlap.
} MemoryFields;

// Of INLINE_ASM and ASM_NOTE.
typedef struct {
    const char *text;
    uint32_t length;
    uint16_t tie_count;
} AssemblyFields;

enum {
    INST_TERMINATOR = 1 << 0, // A write of EXEC that MIR spells with "_term".
    INST_SCC_DEAD = 1 << 1,   // Nothing reads the SCC that this writes.
    INST_BUNDLED = 1 << 2,    // Nothing may be put between this and the instruction before it.
    INST_SOFT_WAIT = 1 << 3,  // A wait that may be dropped when nothing is pending.
    INST_NO_SIGNED_ZEROS = 1 << 4,
    INST_NO_NANS = 1 << 5,
    INST_NO_FP_EXCEPT = 1 << 6,
    INST_TRUE16 = 1 << 7,  // 16-bit VGPR operands are halves (v0.l), not whole registers.
    INST_BALLOT = 1 << 12, // It reads EXEC for the program's sake, not to steer lanes.
};

typedef struct {
    uint16_t opcode;
    uint8_t encoding;
    uint8_t extra_count; // Implicit operands beyond the row's. They follow the sources.
    uint16_t flags;
    uint16_t def_count;
    uint32_t source_count;
    SourcePos position;
    Operand *operands; // Results, sources, extras.
    union {
        AluFields alu;
        MemoryFields memory;
        AssemblyFields assembly;
    };
} Inst;

static inline const OpcodeInfo *inst_row(const Inst *inst) {
    return &opcode_table[inst->opcode];
}

static inline bool inst_has_text(const Inst *inst) {
    return inst->opcode == OP_INLINE_ASM || inst->opcode == OP_ASM_NOTE;
}

static inline String assembly_text(const Inst *inst) {
    return (String){inst->assembly.text, inst->assembly.length};
}

static inline Operand *inst_defs(const Inst *inst) {
    return inst->operands;
}

static inline Operand *inst_sources(const Inst *inst) {
    return inst->operands + inst->def_count;
}

static inline Operand *inst_extras(const Inst *inst) {
    return inst->operands + inst->def_count + inst->source_count;
}

static inline uint32_t inst_operand_count(const Inst *inst) {
    return inst->def_count + inst->source_count + inst->extra_count;
}

// The IMPLICIT_ registers of the row, with what the chip or the fields add (M0 for LDS).
static inline unsigned inst_implicit_uses(const Chip *chip, const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    unsigned uses = row->implicit_uses;
    if (row->format < FORMAT_DS)
        return uses;
    if (inst->memory.flags & (MEMORY_GDS | MEMORY_LDS))
        uses |= IMPLICIT_M0;
    if (row->format == FORMAT_DS && (row->flags & (OPCODE_LOADS | OPCODE_STORES)) &&
        chip_has(chip, FEATURE_LDS_NEEDS_M0))
        uses |= IMPLICIT_M0;
    if (row->format == FORMAT_FLAT || row->format == FORMAT_SCRATCH)
        uses |= IMPLICIT_FLAT_SCRATCH;
    return uses;
}

static inline unsigned inst_implicit_defs(const Chip *chip, const Inst *inst) {
    (void)chip; // No chip adds any so far.
    return inst_row(inst)->implicit_defs;
}

enum {
    MAX_INST_OPERANDS = 24
};

// An instruction with room for its own operands: a decoded one, or a candidate for a rewrite.
// `inst.operands` points into it, so it must not be copied by assignment.
typedef struct {
    Inst inst;
    Operand storage[MAX_INST_OPERANDS];
} InstBuffer;

// The source that must be in the same register as the first result, or -1. That is the last one as
// described above, or the data of a returning buffer, image or scalar atomic. A load with tfe or
// lwe may leave its result unwritten: its first extra operand, if it has one, is tied.
int inst_tied_source(const Inst *inst);
// The source that says where a direct branch goes, or NULL.
Operand *branch_offset_of(const Inst *inst);
// Swaps the first two sources and adjusts the opcode. False, with no change, if it cannot.
bool inst_commute(const Chip *chip, Inst *inst);
// Makes a multiply-add with a literal its v_fmaak or v_fmamk form, which may not be legal. False if
// there is no such form; the first two sources may have been swapped all the same.
bool inst_use_literal_form(const Chip *chip, Inst *inst);
// Whether no source but a tied one may share a register with the first result. An MFMA's or WMMA's
// third source may also be the very same registers.
bool inst_is_early_clobber(const Chip *chip, const Inst *inst);
// Like opcode_passes, which for the F8F6F4 instructions assumes the slowest number format.
unsigned inst_passes(const Chip *chip, const Inst *inst);

// An opcode that has only a short encoding takes both ENCODING_E32 and ENCODING_NATIVE.
bool opcode_has_encoding(const Chip *chip, Opcode opcode, Encoding encoding);

// How many registers an operand takes, given the wave size and the instruction's fields. It is 0
// for an operand that must be "off". A global instruction's VGPR address depends on FLAT_SADDR.
unsigned inst_def_dwords(const Chip *chip, const Inst *inst, unsigned index);
unsigned inst_source_dwords(const Chip *chip, const Inst *inst, unsigned index);

enum {
    MAX_IMAGE_ADDRESS_PARTS = 13
};

// The registers that an image instruction's result or data may take beyond those that its assembly
// names: for the status of lwe, and on chips that check for more than they use.
unsigned image_spare_dwords(const Chip *chip, const Inst *inst);

typedef struct {
    uint8_t coordinates; // With the slice, face or fragment.
    uint8_t axes;        // Those that have gradients.
    bool is_layered;
} ImageDimension;

// By the value of the `dim` field.
const ImageDimension *image_dimension(unsigned number);
// The registers in a whole image address. Before gfx10 the descriptor, not the instruction, knows
// the dimension, so there this is only the least that it can be.
unsigned image_address_dwords(const Chip *chip, const Inst *inst);
// The width of each operand of a non-sequential address. Returns how many there are, or 0 if the
// chip cannot take this address in parts. gfx12 takes addresses only in parts.
unsigned image_address_parts(const Chip *chip, const Inst *inst,
                             uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS]);

#endif

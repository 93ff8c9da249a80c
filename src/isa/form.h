// What the opcode's row and the encoding say about an instruction's form. The encoder, the decoder,
// the rules and the syntaxes of assembly and MIR share these answers. Passes do not need them.
#ifndef WAVELC_ISA_FORM_H
#define WAVELC_ISA_FORM_H

#include "isa/inst.h"

enum {
    MAX_ENCODED_SOURCES = 3,
    HALF_REGISTER_LIMIT = 128, // In a short encoding, the top bit of the number picks the half.
    OP_SEL_RESULT_BIT = 3,
    OP_SEL_RESULT_BYTE_SHIFT = 2,
    SCALE_SOURCE = 3,           // The first of the two scales of v_mfma_scale.
    ATOMIC_RETURNS = CACHE_GLC, // gfx12's temporal hint has it in the same bit.
};

// Optional sources at the end may be left out.
static inline Operand source_or_none(const Inst *inst, unsigned index) {
    return index < inst->source_count ? inst_sources(inst)[index] : operand_none();
}

// The row's sources without the old value of a tied result.
static inline unsigned untied_source_count(const OpcodeInfo *row) {
    return row->source_count - ((row->flags & OPCODE_TIED) != 0);
}

// Buffers and images.
static inline bool format_is_texture(unsigned format) {
    return format >= FORMAT_MUBUF && format <= FORMAT_MIMG;
}

static inline bool encoding_is_dpp(unsigned encoding) {
    return encoding >= ENCODING_DPP && encoding <= ENCODING_E64_DPP8;
}

static inline bool encoding_is_dpp8(unsigned encoding) {
    return encoding == ENCODING_DPP8 || encoding == ENCODING_E64_DPP8;
}

static inline bool encoding_is_dual(unsigned encoding) {
    return encoding >= ENCODING_DUAL_X;
}

static inline bool opcode_is_short_only(const Chip *chip, Opcode opcode) {
    return (opcode_table[opcode].numbers[chip->family] & NUMBER_SHORT_ONLY) != 0;
}

// Whether a VALU instruction is laid out as VOP3 or VOP3P.
static inline bool has_full_form(const Chip *chip, const Inst *inst) {
    if (inst->encoding == ENCODING_NATIVE)
        return !opcode_is_short_only(chip, inst->opcode);
    return inst->encoding == ENCODING_E64_DPP || inst->encoding == ENCODING_E64_DPP8;
}

// Whether the encoding adds the result's old value to the sources of the row.
static inline bool encoding_adds_old_value(const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    bool preserves = encoding_is_dpp(inst->encoding) ||
                     (inst->encoding == ENCODING_SDWA && inst->alu.sdwa_unused == UNUSED_PRESERVE);
    return preserves && !(row->flags & OPCODE_TIED) && (row->defs[0].accepts & ACCEPTS_VGPR);
}

static inline bool row_has_carry_out(const OpcodeInfo *row) {
    return row->def_count == 2 && row->defs[1].type == SLOT_LANE_MASK;
}

static inline bool row_is_compare(const OpcodeInfo *row) {
    return row->format == FORMAT_VOPC;
}

// Compares, and conversions from 8-bit floats, have no "dst_sel" and "dst_unused".
static inline bool sdwa_selects_result(const OpcodeInfo *row) {
    return !row_is_compare(row) && row->feature != FEATURE_FP8_INSTS;
}

// These have no form for whole registers.
static inline bool opcode_needs_halves(Opcode opcode) {
    return opcode == OP_V_MOV_B16 || opcode == OP_V_SWAP_B16;
}

static inline bool row_is_mfma(const OpcodeInfo *row) {
    return (row->flags & OPCODE_MATRIX) && (row->defs[0].accepts & ACCEPTS_AGPR);
}

static inline bool row_is_scaled_mfma(const OpcodeInfo *row) {
    return (row->flags & OPCODE_MATRIX) && row->source_count == MAX_SOURCE_SLOTS;
}

// The scales of v_mfma_scale are an instruction of their own in front of the MFMA.
static inline Inst scales_of(const Inst *mfma) {
    return (Inst){.opcode = OP_V_MFMA_LD_SCALE_B32,
                  .source_count = 2,
                  .operands = inst_sources(mfma) + SCALE_SOURCE};
}

// v_fma_mix and v_mad_mix.
static inline bool row_is_mixed(const OpcodeInfo *row) {
    return row->format == FORMAT_VOP3P &&
           row->sources[0].traits == (SLOT_TAKES_NEG | SLOT_INLINE_ONLY);
}

// An atomic whose result is optional. Those of the LDS have two opcodes instead.
static inline bool row_is_atomic(const OpcodeInfo *row) {
    return (row->flags & OPCODE_STORES) && row->def_count > 0 && row->format != FORMAT_DS;
}

// Scalar memory, buffer and image instructions have one field for their result and their data.
static inline bool row_has_one_data_field(const OpcodeInfo *row) {
    return row->format != FORMAT_DS && row->format < FORMAT_FLAT;
}

// The global wave sync instructions have their data in the field for an address.
static inline bool row_has_data_as_address(const OpcodeInfo *row) {
    return (row->flags & OPCODE_GDS_ONLY) && row->def_count == 0;
}

// gfx12 has one layout for the image instructions that go through the sampler, and one for the
// rest.
static inline bool row_has_sampler_layout(const OpcodeInfo *row) {
    return row->sources[IMAGE_SAMPLER].accepts != ACCEPTS_NONE || (row->flags & OPCODE_GATHER);
}

static inline bool slot_is_packed(Slot slot) {
    return slot.type >= SLOT_PACKED_I16 && slot.type <= SLOT_PACKED_F32;
}

// Whether MOD_OP_SEL_HI has a bit of its own for this source. Elsewhere that bit is always set.
static inline bool source_encodes_op_sel_hi(const Inst *inst, unsigned index) {
    const OpcodeInfo *row = inst_row(inst);
    return row->format == FORMAT_VOP3P && (row->flags & OPCODE_OP_SEL) &&
           index < untied_source_count(row) &&
           (slot_is_packed(row->sources[index]) || row_is_mixed(row) ||
            inst->opcode == OP_V_MFMA_LD_SCALE_B32);
}

// Instructions whose op_sel bits are `fetch_inactive` and `bound_control`.
static inline bool row_is_permlane(const OpcodeInfo *row) {
    const uint32_t both = OPCODE_CROSS_LANE | OPCODE_TIED;
    return (row->flags & (both | OPCODE_MATRIX)) == both && row->sources[0].accepts == ACCEPTS_VGPR;
}

static inline bool opcode_is_bitop3(Opcode opcode) {
    return opcode == OP_V_BITOP3_B32 || opcode == OP_V_BITOP3_B16;
}

// Whether the hardware reads the slot as half a register.
static inline bool slot_is_half(const Chip *chip, const OpcodeInfo *row, Slot slot) {
    return (row->flags & OPCODE_TRUE16) && (slot.traits & SLOT_HALF) &&
           chip_has(chip, FEATURE_TRUE16);
}

// Whether assembly spells such halves as "v0.l" and "v0.h".
static inline bool uses_half_syntax(const Chip *chip, const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_TRUE16) && chip_has(chip, FEATURE_TRUE16) &&
           (chip->real_true16 || (inst->flags & INST_TRUE16));
}

// Whether it then spells op_sel too, which alone can pick the high half of an SGPR or a constant.
static inline bool spells_op_sel_with_halves(const Inst *inst) {
    return inst->encoding == ENCODING_NATIVE && inst->opcode != OP_V_CNDMASK_B16 &&
           !opcode_is(inst->opcode, OPCODE_TIED);
}

// The slot of a source, also of one that the encoding adds or of a part of an image address. A
// source of v_fma_mix gets the type that its modifiers give it.
static inline Slot source_slot(const Inst *inst, unsigned index, unsigned modifiers) {
    const OpcodeInfo *row = inst_row(inst);
    if (index >= row->source_count)
        return row->format == FORMAT_MIMG ? row->sources[IMAGE_ADDRESS] : row->defs[0];
    Slot slot = row->sources[index];
    if ((modifiers & MOD_OP_SEL_HI) && row_is_mixed(row))
        slot.type = SLOT_F16;
    return slot;
}

// One bit for each of the first three sources that has the modifier.
unsigned modifier_bits(const Inst *inst, unsigned modifier);
void add_modifier(Inst *inst, unsigned modifier, unsigned bits);
// The op_sel and op_sel_hi fields of VOP3 and VOP3P, and their reverse.
unsigned op_sel_field(const Chip *chip, const Inst *inst);
unsigned op_sel_hi_field(const Inst *inst);
void apply_op_sel_field(const Chip *chip, Inst *inst, unsigned bits);

// How many sets of indices the index operand of a sparse WMMA holds.
unsigned sparse_index_keys(const Chip *chip, Opcode opcode);

// The position of a memory instruction's data among its sources.
unsigned memory_data_index(Format format);

// Starts an instruction in `buffer` with every operand OPERAND_NONE.
Inst *start_inst(InstBuffer *buffer, Opcode opcode, Encoding encoding, unsigned def_count,
                 unsigned source_count);
// Fills in the operands that neither the bytes nor the assembly spell, since they repeat another.
void add_repeated_operands(Inst *inst);

#endif

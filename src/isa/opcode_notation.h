// The notation of the rows in opcodes/. Only opcode_table.c includes this file.
//
//   OPCODE(name, format, NUMBERS(a column for each family), traits, operands, more facts...)
//
// The macros that take a type paste it at once, because the types are macros themselves.
#ifndef WAVELC_ISA_OPCODE_NOTATION_H
#define WAVELC_ISA_OPCODE_NOTATION_H

#include "isa/opcode.h"

// clang-format off

// Every column is demanded: a forgotten one would be 0, which is some other instruction's number.
#define NUMBERS(gfx6, gfx7, gfx8, gfx9, gfx90a, gfx942, gfx10, gfx11, gfx12) \
    .numbers = {gfx6, gfx7, gfx8, gfx9, gfx90a, gfx942, gfx10, gfx11, gfx12}
#define NO              NUMBER_ABSENT
#define SHORT(number)   ((number) | NUMBER_SHORT_ONLY)
#define SOME(number)    ((number) | NUMBER_NEEDS_FEATURE)
#define LDS_BIT(number) ((number) | NUMBER_WITH_LDS_BIT)

// Traits: the OPCODE_ flags, and above them what OPCODE takes apart into other fields.
enum { USES_SHIFT = 32, DEFS_SHIFT = 40, COST_SHIFT = 48 };
#define READS(reg)    ((uint64_t)IMPLICIT_##reg << USES_SHIFT)
#define WRITES(reg)   ((uint64_t)IMPLICIT_##reg << DEFS_SHIFT)
#define COST(class)   ((uint64_t)COST_##class << COST_SHIFT)
#define IGNORES_EXEC  (UINT64_C(1) << 56)
#define LOADS         OPCODE_LOADS
#define STORES        OPCODE_STORES
#define EFFECTS       OPCODE_HAS_SIDE_EFFECTS
#define BRANCH        (OPCODE_BRANCH | COST(BRANCH))
#define ENDS_FLOW     OPCODE_ENDS_FLOW
#define TIED          OPCODE_TIED
#define TRANS         OPCODE_TRANSCENDENTAL
#define MATRIX        (OPCODE_MATRIX | OPCODE_CROSS_LANE | COST(MATRIX))
#define DOT           OPCODE_DOT
#define CROSS_LANE    OPCODE_CROSS_LANE
#define CLAMP         OPCODE_CLAMP
#define OMOD          OPCODE_OMOD
#define FLOAT         (CLAMP | OMOD | READS(MODE))
#define OP_SEL        OPCODE_OP_SEL
#define SDWA          OPCODE_SDWA
#define DPP           OPCODE_DPP
#define SDWA_DPP      (SDWA | DPP)
#define TRUE16        OPCODE_TRUE16
#define RESULT_BYTE   OPCODE_RESULT_BYTE
#define SOURCE_BYTE   OPCODE_SOURCE_BYTE
#define EARLY_CLOBBER OPCODE_EARLY_CLOBBER
#define SPARSE        OPCODE_SPARSE
#define XDL           OPCODE_XDL
#define TWO_ADDRESSES OPCODE_TWO_ADDRESSES
#define GDS_ONLY      OPCODE_GDS_ONLY
#define TO_LDS        OPCODE_TO_LDS
#define PACKED_D16    OPCODE_PACKED_D16
#define GATHER        OPCODE_GATHER

// More facts.
#define NEEDS(name)        .feature = FEATURE_##name
#define COMMUTED(name)     .commuted = OP_##name
#define IMM16_FORM(name)   .imm16_form = OP_##name
#define EXEC_FORM(name)    .exec_form = OP_##name
#define TIED_FORM(name)    .tied_form = OP_##name
#define LITERAL_FORMS(addend, factor) \
    .literal_addend_form = OP_##addend, .literal_factor_form = OP_##factor
#define PASSES(before_gfx942, from_gfx942) \
    .passes = (before_gfx942), .passes_from_gfx942 = (from_gfx942)
#define ADDRESS(parts)     .image_address = (parts)

// Slots.
#define SLOT(type, dwords, accepts, traits) {type, dwords, accepts, traits, 0}
#define TYPED(type, accepts, traits) \
    SLOT(type, IS_64_BIT(type) ? 2 : 1, accepts, (traits) | (IS_16_BIT(type) ? SLOT_HALF : 0))
#define IS_16_BIT(type) ((type) == SLOT_I16 || (type) == SLOT_F16 || (type) == SLOT_BF16)
#define IS_64_BIT(type) \
    ((type) == SLOT_I64 || (type) == SLOT_U64 || (type) == SLOT_F64 || (type) == SLOT_PACKED_F32)
#define ACCEPTS_SCALAR (ACCEPTS_SGPR | ACCEPTS_CONSTANT)
#define ACCEPTS_SOURCE (ACCEPTS_SCALAR | ACCEPTS_VGPR)
#define ACCEPTS_VECTOR (ACCEPTS_VGPR | ACCEPTS_AGPR)

// Registers.
#define SREG(dwords)     SLOT(SLOT_BITS, dwords, ACCEPTS_SGPR, 0)
#define VREG(dwords)     SLOT(SLOT_BITS, dwords, ACCEPTS_VGPR, 0)
#define AREG(dwords)     SLOT(SLOT_BITS, dwords, ACCEPTS_AGPR, 0)
#define DATA(dwords)     SLOT(SLOT_BITS, dwords, ACCEPTS_VECTOR, 0)
#define VREG_NEG(dwords) SLOT(SLOT_BITS, dwords, ACCEPTS_VGPR, SLOT_TAKES_NEG)
#define HALF_REG         SLOT(SLOT_BITS, 1, ACCEPTS_VGPR, SLOT_HALF)
#define VGPR(type)       TYPED(SLOT_##type, ACCEPTS_VGPR, 0)
#define MASK             SLOT(SLOT_LANE_MASK, 0, ACCEPTS_SGPR, 0)

// Sources of vector instructions: a VGPR, an SGPR or a constant. Floats and packed values take
// the neg and abs modifiers unless they are PLAIN, and integers only if they are NEG.
#define PLAIN(type)      TYPED(SLOT_##type, ACCEPTS_SOURCE, 0)
#define NEG(type)        TYPED(SLOT_##type, ACCEPTS_SOURCE, SLOT_TAKES_NEG)
#define I16              PLAIN(I16)
#define I32              PLAIN(I32)
#define I64              PLAIN(I64)
#define U64              PLAIN(U64)
#define F16              NEG(F16)
#define BF16             NEG(BF16)
#define F32              NEG(F32)
#define F64              NEG(F64)
#define PACKED_I16       NEG(PACKED_I16)
#define PACKED_F16       NEG(PACKED_F16)
#define PACKED_BF16      NEG(PACKED_BF16)
#define PACKED_F32       NEG(PACKED_F32)
#define HALF_I32         SLOT(SLOT_I32, 1, ACCEPTS_SOURCE, SLOT_HALF)
#define NO_LITERAL_I32   SLOT(SLOT_I32, 1, ACCEPTS_SOURCE, SLOT_INLINE_ONLY)
#define MIXED            SLOT(SLOT_F32, 1, ACCEPTS_SOURCE, SLOT_TAKES_NEG | SLOT_INLINE_ONLY)
#define LITERAL(type)    SLOT(SLOT_##type, 1, ACCEPTS_CONSTANT, SLOT_LITERAL_ONLY)

// An SGPR or a constant.
#define S_I32            SLOT(SLOT_I32, 1, ACCEPTS_SCALAR, 0)
#define S_I64            SLOT(SLOT_I64, 2, ACCEPTS_SCALAR, 0)
#define S_U64            SLOT(SLOT_U64, 2, ACCEPTS_SCALAR, 0)
#define S_F16            SLOT(SLOT_F16, 1, ACCEPTS_SCALAR, 0)
#define S_F32            SLOT(SLOT_F32, 1, ACCEPTS_SCALAR, 0)
#define S_INLINE_U64     SLOT(SLOT_U64, 2, ACCEPTS_SCALAR, SLOT_INLINE_ONLY)
#define SCALAR_NEG(type) SLOT(SLOT_##type, 1, ACCEPTS_SCALAR, SLOT_TAKES_NEG)
#define LANE             SLOT(SLOT_I32, 1, ACCEPTS_SCALAR, SLOT_INLINE_ONLY)
#define BARRIER_ID       LANE

// Fields of the instruction word.
#define IMM8             SLOT(SLOT_IMMEDIATE, 1, ACCEPTS_CONSTANT, SLOT_BYTE)
#define IMM16            SLOT(SLOT_IMMEDIATE, 1, ACCEPTS_CONSTANT, 0)
#define SIGNED_IMM16     SLOT(SLOT_IMMEDIATE, 1, ACCEPTS_CONSTANT, SLOT_SIGNED)
#define OPTIONAL_IMM16   SLOT(SLOT_IMMEDIATE, 1, ACCEPTS_CONSTANT | ACCEPTS_NONE, 0)
#define TARGET           SLOT(SLOT_BRANCH, 1, ACCEPTS_CONSTANT, SLOT_SIGNED)

// Parts of addresses.
#define OFF              SLOT(SLOT_BITS, 0, ACCEPTS_NONE, 0)
#define VADDR            SLOT(SLOT_BITS, 0, ACCEPTS_VGPR | ACCEPTS_NONE, 0)
#define SADDR            SLOT(SLOT_BITS, 0, ACCEPTS_SGPR | ACCEPTS_NONE, 0)
#define SOFFSET          SLOT(SLOT_I32, 1, ACCEPTS_SGPR | ACCEPTS_NONE, 0)
#define BUFFER_OFFSET    SLOT(SLOT_I32, 1, ACCEPTS_SCALAR | ACCEPTS_NONE, SLOT_INLINE_ONLY)
#define FLAT_ADDRESS     VADDR, SADDR
#define BUFFER_ADDRESS   VADDR, SREG(4), BUFFER_OFFSET

// Operand lists.
#define SLOT_COUNT(...) (sizeof((Slot[]){__VA_ARGS__}) / sizeof(Slot))
#define OUT(...)        .def_count = SLOT_COUNT(__VA_ARGS__), .defs = {__VA_ARGS__}
#define IN(...)         .source_count = SLOT_COUNT(__VA_ARGS__), .sources = {__VA_ARGS__}
#define NO_OPERANDS     .def_count = 0

// The second result is the new value of the first source.
#define SWAP(...) OUT(__VA_ARGS__, __VA_ARGS__), IN(__VA_ARGS__, __VA_ARGS__)

#define SMEM_LOAD(base, dwords)   OUT(SREG(dwords)), IN(SREG(base), SOFFSET)
#define SMEM_STORE(base, dwords)  IN(SREG(base), SOFFSET, SREG(dwords))
#define SMEM_ATOMIC(base, dwords) OUT(SREG(dwords)), SMEM_STORE(base, dwords)
#define SMEM_HINT(...)            IN(__VA_ARGS__, SOFFSET, IMM8)
#define FLAT_LOAD(dwords)         OUT(DATA(dwords)), IN(FLAT_ADDRESS)
#define FLAT_STORE(dwords)        IN(FLAT_ADDRESS, DATA(dwords))
#define FLAT_ATOMIC(result, data) OUT(DATA(result)), FLAT_STORE(data)
#define FLAT_LOAD_HALF            OUT(DATA(1)), IN(FLAT_ADDRESS, DATA(1))
#define BUFFER_LOAD(dwords)       OUT(DATA(dwords)), IN(BUFFER_ADDRESS)
#define BUFFER_STORE(dwords)      IN(BUFFER_ADDRESS, DATA(dwords))
#define BUFFER_ATOMIC(dwords)     OUT(DATA(dwords)), BUFFER_STORE(dwords)
#define BUFFER_LOAD_HALF          OUT(DATA(1)), IN(BUFFER_ADDRESS, DATA(1))
#define IMAGE_READ                OUT(DATA(0)), IN(SREG(8), OFF, OFF, VREG(0))
#define SAMPLED_READ              OUT(DATA(0)), IN(SREG(8), SREG(4), OFF, VREG(0))
#define IMAGE_WRITE               IN(SREG(8), OFF, DATA(0), VREG(0))
#define IMAGE_UPDATE              OUT(DATA(0)), IMAGE_WRITE
#define IMAGE_RAY(dwords)         OUT(DATA(dwords)), IN(SREG(4), OFF, OFF, VREG(0))

// Matrix instructions: the type and width of the result, then the widths of A and B.
#define MFMA_RESULT(type, dwords) SLOT(type, dwords, ACCEPTS_VECTOR, 0)
#define MFMA_ADDEND(type, dwords) \
    SLOT(type, dwords, ACCEPTS_VECTOR | ACCEPTS_CONSTANT, SLOT_INLINE_ONLY)
#define MFMA(type, dwords, factor) \
    OUT(MFMA_RESULT(SLOT_##type, dwords)), \
    IN(DATA(factor), DATA(factor), MFMA_ADDEND(SLOT_##type, dwords))
#define SPARSE_MFMA(type, dwords, a) \
    OUT(MFMA_RESULT(SLOT_##type, dwords)), \
    IN(DATA(a), DATA(2 * (a)), VREG(1), MFMA_RESULT(SLOT_##type, dwords))
// `cbsz` and `blgp` give the number formats of A and B, and so their widths.
#define MIXED_MFMA(dwords)  MFMA(F32, dwords, 0)
#define SCALED_MFMA(dwords) \
    OUT(MFMA_RESULT(SLOT_F32, dwords)), \
    IN(DATA(0), DATA(0), MFMA_ADDEND(SLOT_F32, dwords), VREG(1), VREG(1))

// The widths of these are those of gfx12 in wave32.
#define SPREAD(type, dwords, accepts, traits) {type, 0, accepts, traits, dwords}
#define PER_WAVE(dwords) SPREAD(SLOT_BITS, dwords, ACCEPTS_VGPR, 0)
#define WMMA_FACTOR(type, dwords) \
    SPREAD(type, dwords, ACCEPTS_VGPR, \
           SLOT_DOUBLED_ON_GFX11 | SLOT_REPLICATED_ON_GFX11 | \
           ((type) == SLOT_BITS ? 0 : SLOT_TAKES_NEG))
#define WMMA_SUM(type, dwords, accepts, traits) \
    SPREAD(type, dwords, accepts, (traits) | (IS_16_BIT(type) ? SLOT_DOUBLED_ON_GFX11 : 0))
#define WMMA(type, dwords, factor_type, factor) \
    OUT(WMMA_SUM(SLOT_##type, dwords, ACCEPTS_VGPR, 0)), \
    IN(WMMA_FACTOR(SLOT_##factor_type, factor), WMMA_FACTOR(SLOT_##factor_type, factor), \
       WMMA_SUM(SLOT_##type, dwords, ACCEPTS_VGPR | ACCEPTS_CONSTANT, \
                SLOT_INLINE_ONLY | (SLOT_##type == SLOT_I32 ? 0 : SLOT_TAKES_NEG)))
#define SPARSE_WMMA(type, dwords, factor_type, a, b) \
    OUT(WMMA_SUM(SLOT_##type, dwords, ACCEPTS_VGPR, 0)), \
    IN(WMMA_FACTOR(SLOT_##factor_type, a), WMMA_FACTOR(SLOT_##factor_type, b), VREG(1), \
       WMMA_SUM(SLOT_##type, dwords, ACCEPTS_VGPR, 0))

// clang-format on

#endif

// Where the fields of an instruction lie in its words. The encoder turns an Inst into field values
// and packs them by a layout; the decoder does the reverse with the same layouts.
#ifndef WAVELC_ISA_LAYOUT_H
#define WAVELC_ISA_LAYOUT_H

#include "isa/inst.h"

typedef enum {
    FIELD_OPCODE,
    FIELD_RESULT,
    // The sources in order. For memory instructions that is the order of inst.h.
    FIELD_SOURCE0,
    FIELD_SOURCE1,
    FIELD_SOURCE2,
    FIELD_SOURCE3,
    FIELD_IMMEDIATE, // Also the offset of an address.
    FIELD_CLAMP,
    FIELD_ACCUMULATOR, // The result or the data is in AGPRs.

    FIELD_SCALAR_RESULT,
    FIELD_ABS, // neg_hi in VOP3P.
    FIELD_NEG,
    FIELD_OMOD,
    FIELD_OP_SEL,
    FIELD_OP_SEL_HI,
    FIELD_CBSZ,
    FIELD_ABID,
    FIELD_BLGP,
    FIELD_ACCUMULATOR_SOURCES,

    FIELD_EXTENDED_SOURCE, // The first source, where FIELD_SOURCE0 only announces SDWA or DPP.
    FIELD_SEXT,
    FIELD_SCALAR_SOURCES,
    FIELD_RESULT_SELECT,
    FIELD_SELECT0,
    FIELD_SELECT1,
    FIELD_UNUSED,
    FIELD_DPP_CONTROL,
    FIELD_FETCH_INACTIVE,
    FIELD_BOUND_CONTROL,
    FIELD_BANK_MASK,
    FIELD_ROW_MASK,

    FIELD_FLAGS, // In the bits of MemoryFields, like the next.
    FIELD_CACHE,
    FIELD_FORMAT,
    FIELD_DMASK,
    FIELD_SEGMENT,
    FIELD_HAS_IMMEDIATE,
    FIELD_HAS_REGISTER,  // SMEM has a scalar offset too, or scratch has a VGPR address.
    FIELD_ADDRESS_WORDS, // How many words of image addresses follow...
    FIELD_ADDRESSES,     // ...or on gfx12 the second to the fifth address, a byte each.
    FIELD_COUNT
} Field;

typedef struct {
    uint32_t of[FIELD_COUNT];
} FieldValues;

// `width` bits of a field, from its bit `shift` on, lie at `position`.
typedef struct {
    uint8_t field;
    uint8_t position;
    uint8_t width;
    uint8_t shift;
} Placement;

enum {
    MAX_PLACEMENTS = 20
};

typedef struct {
    uint32_t prefix; // The top `prefix_width` bits of the first word tell the layout.
    uint8_t prefix_width;
    uint8_t word_count;
    uint8_t placement_count;
    Placement placements[MAX_PLACEMENTS];
} Layout;

// The layouts of whole instructions are numbered like the formats, and these follow them.
enum {
    LAYOUT_SAMPLE = FORMAT_SCRATCH + 1,
    LAYOUT_MFMA,
    LAYOUT_DUAL_X,
    LAYOUT_DUAL_Y,
    LAYOUT_SDWA, // From here on, one more word after a VALU instruction.
    LAYOUT_DPP,
    LAYOUT_DPP8,
    LAYOUT_KIND_COUNT
};

enum {
    SEGMENT_FLAT,
    SEGMENT_SCRATCH,
    SEGMENT_GLOBAL,
    TYPED_BUFFER_OPCODE_BIT = 0x80, // gfx12 has one layout for both kinds of buffer instruction.
    NO_SCALAR_ADDRESS = 0x7F,       // Before there was a null register.
    SDWA_SCALAR_RESULT_BIT = 0x80,
    SDWA_SELECT_DWORD = 6,
};

// NULL if the chip has no such instructions.
const Layout *find_layout(const Chip *chip, unsigned kind);
unsigned memory_layout_kind(const Chip *chip, Opcode opcode);

static inline const Layout *memory_layout(const Chip *chip, Opcode opcode) {
    return find_layout(chip, memory_layout_kind(chip, opcode));
}

bool layout_matches(const Layout *layout, uint32_t first_word);
// Adds its bits to what the words hold already, and returns how many words the layout has. Bits of
// a value that have no place are dropped.
unsigned pack_fields(const Chip *chip, unsigned kind, const FieldValues *values,
                     uint32_t *restrict words);
void unpack_fields(const Layout *layout, const uint32_t *words, FieldValues *values);
// The bits of a field that have a place.
uint32_t layout_field_mask(const Layout *layout, Field field);

#endif

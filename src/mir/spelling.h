// How LLVM's MIR writes an instruction: the suffixes of its name, and the order of its operands.
// Both follow from the opcode's row. The printer and the reader share this description.
#ifndef WAVELC_MIR_SPELLING_H
#define WAVELC_MIR_SPELLING_H

#include "isa/form.h"
#include "mir/mir.h"

// In the order in which they follow the opcode's name.
typedef enum {
#define SUFFIX(name, text) SUFFIX_##name,
#include "mir/suffixes.def"
#undef SUFFIX
    SUFFIX_COUNT
} Suffix;

#define WITH(suffix) (UINT64_C(1) << SUFFIX_##suffix)

_Static_assert(SUFFIX_COUNT <= 64, "a set of suffixes is one word");

enum {
    MAX_IMAGE_ADDRESSES = 13
};

typedef struct {
    Opcode opcode;
    Encoding encoding;
    uint64_t suffixes;
    uint8_t image_addresses; // How many operands hold an image's address.
} Spelling;

static inline bool spellings_equal(Spelling a, Spelling b) {
    return a.opcode == b.opcode && a.encoding == b.encoding && a.suffixes == b.suffixes &&
           a.image_addresses == b.image_addresses;
}

static inline bool has_half_registers(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_TRUE16) && (inst->flags & INST_TRUE16);
}

// The usual spelling of an instruction that is not a pseudo.
Spelling spell_inst(const Chip *chip, const Inst *inst);
void print_spelling(Spelling spelling, const Inst *inst, Buffer *out);
// False if the name is no opcode with suffixes. It sets all but `image_addresses`.
bool parse_spelling(const Chip *chip, String name, Spelling *spelling);
// The suffixes in which a name may depart from the usual, since they change nothing for wavelc.
uint64_t optional_suffixes(Opcode opcode);

// The same for two adjacent instructions that are issued together.
void print_dual_spelling(const Chip *chip, const Inst *x, Buffer *out);
bool parse_dual_spelling(String name, Opcode halves[2]);

typedef enum {
    FIELD_RESULT,
    FIELD_RESULT_AS_SOURCE, // v_movreld's destination stands among the sources.
    FIELD_SOURCE,
#define NUMBER(name, ...) FIELD_##name,
#include "mir/numbers.def"
#undef NUMBER
    FIELD_KIND_COUNT
} FieldKind;

typedef struct {
    uint8_t kind;
    uint8_t index; // Of a result, a source, or a MEMORY_ flag's bit.
    uint8_t half;  // 1 for the second instruction of a dual issue.
} Field;

typedef struct {
    uint8_t bit; // IMPLICIT_
    bool written;
    bool is_operand; // A lane mask that is explicit in the Inst, at `field`.
    Field field;
} ImplicitField;

typedef struct {
    Field fields[40]; // Results first.
    ImplicitField implicit[8];
    uint8_t field_count;
    uint8_t implicit_count;
    uint8_t def_count[2]; // Of each Inst.
    uint8_t source_count[2];
} Layout;

Layout lay_out_operands(const Chip *chip, Spelling spelling);
Layout lay_out_dual_operands(const Chip *chip, Opcode x, Opcode y);

static inline bool field_is_operand(Field field) {
    return field.kind <= FIELD_SOURCE;
}

// The operand of a field, or NULL if a broken instruction lacks it.
static inline Operand *field_operand(const Inst *inst, Field field) {
    inst += field.half;
    if (field.kind == FIELD_RESULT || field.kind == FIELD_RESULT_AS_SOURCE)
        return field.index < inst->def_count ? &inst_defs(inst)[field.index] : NULL;
    return field.index < inst->source_count ? &inst_sources(inst)[field.index] : NULL;
}

// The slot that an operand field fills. Sources that the row does not list are plain registers.
Slot field_slot(const Inst *inst, Field field);
// Whether MIR names a half of the field's VGPR, rather than setting a modifier bit.
bool field_is_half_register(const Inst *inst, Field field);

// The first unused implicit field that a written operand stands for, or -1. Marks it in `used`.
int match_implicit_field(const Chip *chip, const Layout *layout, Operand written, unsigned *used);

// The other fields are numbers. Setting one needs the operands to be in place.
int64_t get_number(const Chip *chip, const Inst *inst, Field field);
void set_number(const Chip *chip, Inst *inst, Field field, int64_t value);
// Whether the number may be written otherwise than get_number gives it back.
bool number_has_spare_bits(FieldKind kind);
const char *number_name(FieldKind kind);

// A constant as MIR writes it in a slot, and the reverse.
int64_t constant_to_number(const Inst *inst, Operand constant, Slot slot);
Operand constant_from_number(const Chip *chip, int64_t number, Slot slot);
// The modifiers of v_fma_mix decide the types of its constants, so this comes after set_number.
void widen_mixed_constants(Inst *inst);

#endif

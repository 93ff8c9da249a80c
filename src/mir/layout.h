// The order in which LLVM's MIR writes the operands of an instruction, with the numbers between
// them and the implicit registers after them. The printer and the reader share this description.
#ifndef WAVELC_MIR_LAYOUT_H
#define WAVELC_MIR_LAYOUT_H

#include "mir/spelling.h"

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

#endif

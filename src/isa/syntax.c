#include "isa/syntax.h"

#include "isa/form.h"

typedef struct {
    uint8_t group;
    uint8_t first_family;
    uint8_t last_family;
    uint16_t value;
    char name[28];
} NamedValue;

static const NamedValue named_values[] = {
#define NAME(group, name, value, families) {NAMES_##group, families, value, name},
#include "isa/syntax_names.def"
#undef NAME
};

static bool applies(const NamedValue *row, const Chip *chip, NameGroup group) {
    return row->group == group && chip->family >= row->first_family &&
           chip->family <= row->last_family;
}

const char *name_of_value(const Chip *chip, NameGroup group, unsigned value) {
    for (const NamedValue *row = named_values; row < named_values + COUNT_OF(named_values); row++)
        if (row->value == value && applies(row, chip, group))
            return row->name;
    return NULL;
}

void print_named_value(const Chip *chip, NameGroup group, unsigned value, Buffer *out) {
    const char *name = name_of_value(chip, group, value);
    if (name)
        buffer_text(out, name);
    else
        buffer_printf(out, "%u", value);
}

int value_of_name(const Chip *chip, NameGroup group, String name) {
    for (const NamedValue *row = named_values; row < named_values + COUNT_OF(named_values); row++)
        if (applies(row, chip, group) && equal_ignoring_case(name, row->name))
            return row->value;
    return -1;
}

NameGroup hint_names(Opcode opcode) {
    if (row_is_atomic(&opcode_table[opcode]))
        return NAMES_ATOMIC_HINT;
    return opcode_is(opcode, OPCODE_STORES) ? NAMES_STORE_HINT : NAMES_LOAD_HINT;
}

const char *dual_mnemonic(const Chip *chip, Opcode opcode) {
    static const struct {
        uint16_t opcode;
        char mnemonics[2][20];
    } rows[] = {
#define DUAL(name, number, gfx11, gfx12) {OP_##name, {gfx11, gfx12}},
#include "isa/opcodes/dual.def"
#undef DUAL
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].opcode == opcode)
            return rows[i].mnemonics[chip->family >= FAMILY_GFX12];
    return NULL;
}

bool blgp_is_negation(const Chip *chip, Opcode opcode) {
    return chip->family == FAMILY_GFX942 && opcode_table[opcode].defs[0].type == SLOT_F64;
}

bool spells_byte_select(const Chip *chip, Opcode opcode) {
    return opcode_is(opcode, OPCODE_RESULT_BYTE | OPCODE_SOURCE_BYTE) &&
           chip->family >= FAMILY_GFX12;
}

unsigned op_sel_source_count(Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    if (row->flags & OPCODE_RESULT_BYTE)
        return MAX_ENCODED_SOURCES;
    return MIN(untied_source_count(row), MAX_ENCODED_SOURCES);
}

typedef struct {
    const OpcodeInfo *row;
    SpelledOperand *operands;
    unsigned count;
} Spelling;

static void spell(Spelling *spelling, SpelledKind kind, unsigned index) {
    spelling->operands[spelling->count++] = (SpelledOperand){(uint8_t)kind, (uint8_t)index};
}

// Adds a source, if the opcode has one in that position.
static void spell_source(Spelling *spelling, unsigned index) {
    if (index < untied_source_count(spelling->row) &&
        spelling->row->sources[index].accepts != ACCEPTS_NONE)
        spell(spelling, SPELL_SOURCE, index);
}

static void spell_alu(Spelling *spelling, Opcode opcode, unsigned def_count) {
    const OpcodeInfo *row = spelling->row;
    if (def_count == 2 && row_has_carry_out(row))
        spell(spelling, SPELL_RESULT, 1);
    if (opcode == OP_S_SETREG_B32 || opcode == OP_S_SETREG_IMM32_B32) {
        spell_source(spelling, 1);
        spell_source(spelling, 0);
        return;
    }
    for (unsigned i = 0; i < row->source_count; i++)
        if (i < MAX_ENCODED_SOURCES || row->sources[i].type != SLOT_LANE_MASK)
            spell_source(spelling, i);
}

static void spell_smem(Spelling *spelling, Opcode opcode, unsigned def_count) {
    if (spelling->row->source_count == 0)
        return;
    bool is_prefetch = spelling->row->sources[SMEM_DATA].type == SLOT_IMMEDIATE &&
                       opcode != OP_S_ATC_PROBE && opcode != OP_S_ATC_PROBE_BUFFER;
    if (is_prefetch) {
        spell_source(spelling, SMEM_BASE);
        spell(spelling, SPELL_OFFSET, 0);
        spell_source(spelling, SMEM_SOFFSET);
        spell_source(spelling, SMEM_DATA);
        return;
    }
    if (def_count == 0)
        spell_source(spelling, SMEM_DATA);
    spell_source(spelling, SMEM_BASE);
    spell(spelling, SPELL_REGISTER_OR_OFFSET, SMEM_SOFFSET);
}

unsigned spelled_operands(Opcode opcode, unsigned def_count,
                          SpelledOperand spelled[MAX_SPELLED_OPERANDS]) {
    const OpcodeInfo *row = &opcode_table[opcode];
    Spelling spelling = {.row = row, .operands = spelled};
    // An atomic with one field for its data and its result is spelled alike with and without one.
    if (row_is_atomic(row) && row_has_one_data_field(row))
        def_count = 0;
    if (def_count > 0)
        spell(&spelling, SPELL_RESULT, 0);

    switch (row->format) {
    case FORMAT_SMEM: spell_smem(&spelling, opcode, def_count); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF:
        spell_source(&spelling, BUFFER_DATA);
        for (unsigned i = BUFFER_VADDR; i <= BUFFER_SOFFSET; i++)
            spell_source(&spelling, i);
        break;
    case FORMAT_MIMG:
        spell_source(&spelling, IMAGE_DATA);
        spell(&spelling, SPELL_IMAGE_ADDRESS, IMAGE_ADDRESS);
        spell_source(&spelling, IMAGE_RESOURCE);
        spell_source(&spelling, IMAGE_SAMPLER);
        break;
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH:
        spell_source(&spelling, FLAT_VADDR);
        spell_source(&spelling, FLAT_DATA);
        if (row->format != FORMAT_FLAT)
            spell_source(&spelling, FLAT_SADDR);
        break;
    default: spell_alu(&spelling, opcode, def_count); break;
    }
    return spelling.count;
}

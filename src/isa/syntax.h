// What the assembly printer and the parser both know: the order of operands, and names of values.
#ifndef WAVELC_ISA_SYNTAX_H
#define WAVELC_ISA_SYNTAX_H

#include "isa/inst.h"

typedef enum {
    NAMES_NONE,
    NAMES_REGISTER,
    NAMES_REGISTER_PAIR,
    NAMES_ANY_WIDTH_REGISTER,
    NAMES_CACHE_BIT,
    NAMES_MEMORY_FLAG,
    NAMES_SCOPE,
    NAMES_LOAD_HINT,
    NAMES_STORE_HINT,
    NAMES_ATOMIC_HINT,
    NAMES_SUBWORD,
    NAMES_UNUSED_BITS,
    NAMES_DIMENSION,
    NAMES_DEPENDENCY,
    NAMES_SKIP,
    NAMES_INDEXED_OPERAND,
    NAMES_MESSAGE,
    NAMES_HARDWARE_REGISTER,
} NameGroup;

static inline char lower_case(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline bool equal_ignoring_case(String word, const char *text) {
    for (uint32_t i = 0; i < word.length; i++)
        if (text[i] == 0 || lower_case(word.bytes[i]) != lower_case(text[i]))
            return false;
    return text[word.length] == 0;
}

// NULL if the value has no name on this chip.
const char *name_of_value(const Chip *chip, NameGroup group, unsigned value);
// Appends the name, or else the number.
void print_named_value(const Chip *chip, NameGroup group, unsigned value, Buffer *out);
// The reverse, whatever the case of the letters. -1 for an unknown name.
int value_of_name(const Chip *chip, NameGroup group, String name);

NameGroup hint_names(Opcode opcode);
// What follows "v_dual_", or NULL.
const char *dual_mnemonic(const Chip *chip, Opcode opcode);
// Whether `blgp` is spelled as the neg bits of the three sources.
bool blgp_is_negation(const Chip *chip, Opcode opcode);
// Whether `byte_select` is spelled "byte_sel:N", and not as bits of op_sel.
bool spells_byte_select(const Chip *chip, Opcode opcode);
// How many sources have a place in "op_sel:[...]" before the result's.
unsigned op_sel_source_count(Opcode opcode);

enum {
    MAX_SPELLED_OPERANDS = MAX_DEF_SLOTS + MAX_SOURCE_SLOTS,
    DEFAULT_BUFFER_FORMAT = 1,
    HINT_BYPASS = 3,
    BYPASS_AT_SYSTEM_SCOPE = HINT_BYPASS | 3 << CACHE_SCOPE_SHIFT,
};

typedef enum {
    SPELL_RESULT,
    SPELL_SOURCE,
    SPELL_OFFSET,             // The immediate of a scalar memory instruction.
    SPELL_REGISTER_OR_OFFSET, // Its offset register, or without one the immediate.
    SPELL_IMAGE_ADDRESS,
} SpelledKind;

typedef struct {
    uint8_t kind;
    uint8_t index;
} SpelledOperand;

// The operands that assembly spells, in its order. Returns how many they are.
unsigned spelled_operands(Opcode opcode, unsigned def_count,
                          SpelledOperand spelled[MAX_SPELLED_OPERANDS]);

#endif

// The names that LLVM's MIR gives to instructions: an opcode and its suffixes. The printer and the
// reader share this description.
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

#endif

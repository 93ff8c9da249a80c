// Questions to the opcode table, and the names of opcodes.
#include "isa/opcode.h"

#include "isa/syntax.h"

// Names are arrays, not pointers, so that the loader has nothing to relocate.
enum {
    NAME_SIZE = 40
};

static const char names[OP_COUNT][NAME_SIZE] = {
    "NONE",
#define PSEUDO(name) #name,
#include "isa/pseudo_opcodes.def"
#undef PSEUDO
#define OPCODE(name, ...) #name,
#include "isa/opcodes.def"
#undef OPCODE
};

typedef struct {
    uint16_t opcode;
    uint8_t first_family;
    uint8_t last_family;
    char mnemonic[NAME_SIZE];
} Renaming;

static const Renaming renamings[] = {
#define RENAMED(name, first, last, mnemonic) {OP_##name, FAMILY_##first, FAMILY_##last, mnemonic},
#include "isa/opcodes/mnemonics.def"
#undef RENAMED
};

const char *opcode_name(Opcode opcode) {
    return names[opcode];
}

static int compare_name(const char name[NAME_SIZE], String wanted) {
    int order = memcmp(name, wanted.bytes, wanted.length);
    return order != 0 ? order : name[wanted.length] != 0;
}

Opcode opcode_from_name(String name) {
    if (name.length == 0 || name.length >= NAME_SIZE)
        return OP_NONE;
    unsigned low = OP_NONE + 1;
    for (; opcode_format((Opcode)low) == FORMAT_PSEUDO; low++)
        if (compare_name(names[low], name) == 0)
            return (Opcode)low;
    for (unsigned high = OP_COUNT; low < high;) {
        unsigned middle = (low + high) / 2;
        int order = compare_name(names[middle], name);
        if (order == 0)
            return (Opcode)middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return OP_NONE;
}

static bool renaming_applies(const Renaming *renaming, const Chip *chip) {
    return chip->family >= renaming->first_family && chip->family <= renaming->last_family;
}

static const Renaming *find_renaming(const Chip *chip, Opcode opcode) {
    size_t low = 0;
    for (size_t high = COUNT_OF(renamings); low < high;) {
        size_t middle = (low + high) / 2;
        if (renamings[middle].opcode < opcode)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < COUNT_OF(renamings) && renamings[low].opcode == opcode; low++)
        if (renaming_applies(&renamings[low], chip))
            return &renamings[low];
    return NULL;
}

void print_mnemonic(const Chip *chip, Opcode opcode, Buffer *out) {
    const Renaming *renaming = find_renaming(chip, opcode);
    if (renaming) {
        buffer_text(out, renaming->mnemonic);
        return;
    }
    const char *name = names[opcode];
    size_t length = strlen(name);
    char *text = buffer_extend(out, length);
    for (size_t i = 0; i < length; i++)
        text[i] = lower_case(name[i]);
}

Opcode opcode_from_mnemonic(const Chip *chip, String mnemonic) {
    if (mnemonic.length == 0 || mnemonic.length >= NAME_SIZE)
        return OP_NONE;

    // The chip's own spelling comes first: v_add_u32 is the add with a carry on gfx8.
    Opcode of_another_family = OP_NONE;
    uint32_t last = mnemonic.length - 1;
    for (const Renaming *row = renamings; row < renamings + COUNT_OF(renamings); row++) {
        if (row->mnemonic[last] != mnemonic.bytes[last]) // Few rows pass this quick test.
            continue;
        if (compare_name(row->mnemonic, mnemonic) != 0 || !chip_has_opcode(chip, row->opcode))
            continue;
        // A load into LDS may share its mnemonic with the ordinary load. A later word tells.
        if (opcode_table[row->opcode].numbers[chip->family] & NUMBER_WITH_LDS_BIT)
            continue;
        if (renaming_applies(row, chip))
            return (Opcode)row->opcode;
        if (row->last_family < chip->family)
            of_another_family = (Opcode)row->opcode;
    }

    char name[NAME_SIZE];
    for (uint32_t i = 0; i < mnemonic.length; i++) {
        char letter = mnemonic.bytes[i];
        name[i] = (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    }
    Opcode opcode = opcode_from_name((String){name, mnemonic.length});
    bool is_real = opcode_format(opcode) != FORMAT_PSEUDO && chip_has_opcode(chip, opcode);
    return is_real ? opcode : of_another_family;
}

Opcode opcode_from_number(const Chip *chip, Format format, unsigned number) {
    for (unsigned opcode = OP_NONE + 1; opcode < OP_COUNT; opcode++) {
        const OpcodeInfo *row = &opcode_table[opcode];
        if ((row->numbers[chip->family] & (NUMBER_MASK | NUMBER_WITH_LDS_BIT)) != number)
            continue;
        bool as_vop3 = row->format >= FORMAT_VOP1 && row->format <= FORMAT_VOPC;
        if ((as_vop3 ? FORMAT_VOP3 : row->format) == format && chip_has_opcode(chip, opcode))
            return (Opcode)opcode;
    }
    return OP_NONE;
}

unsigned opcode_passes(const Chip *chip, Opcode opcode) {
    const OpcodeInfo *row = &opcode_table[opcode];
    // gfx950 halved the rate of f64 matrices.
    if (opcode == OP_V_MFMA_F64_16X16X4F64 && chip_has(chip, FEATURE_GFX950_INSTS))
        return 2 * row->passes_from_gfx942;
    return chip->family >= FAMILY_GFX942 ? row->passes_from_gfx942 : row->passes;
}

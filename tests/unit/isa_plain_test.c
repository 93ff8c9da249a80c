// The short cut of legality_plain.c must accept nothing that the rules refuse.
#include "isa/rules.h"
#include "llvm_tool.h"
#include "random_inst.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    TRIES = 48 // For each opcode on each chip.
};

#define PICK(seed, array) (array)[random_below(seed, COUNT_OF(array))]

// Mostly one that suits the slot, or few instructions would come near being legal.
static Operand random_operand(uint64_t *seed, const Chip *chip, Slot slot) {
    static const uint64_t constants[] = {0, 64, 65, UINT32_MAX, 0x3F800000, 0x3C00, UINT64_MAX};
    static const uint16_t scalars[] = {REG_NONE, REG_NONE, REG_VCC, REG_VCC, 0, 1, 105, REG_M0};
    static const uint16_t vectors[] = {REG_NONE, REG_NONE, REG_VGPR0, REG_VGPR0 + 255};
    unsigned dwords = slot.type == SLOT_LANE_MASK ? chip_mask_dwords(chip) : slot.dwords;
    unsigned accepts = random_below(seed, 16) ? slot.accepts : UINT8_MAX;
    Operand operand = {.kind = OPERAND_SGPR, .reg = PICK(seed, scalars)};
    if ((accepts & ACCEPTS_VGPR) && random_below(seed, 2))
        operand = (Operand){.kind = OPERAND_VGPR, .reg = PICK(seed, vectors)};
    else if ((accepts & ACCEPTS_CONSTANT) && random_below(seed, 2))
        operand = operand_constant64(PICK(seed, constants));
    else if (!(accepts & ACCEPTS_SGPR))
        operand = (Operand){.kind = OPERAND_VGPR, .reg = PICK(seed, vectors)};
    if (operand_is_register(operand))
        operand.temp = 1 + random_below(seed, 3);
    operand.dwords = (uint8_t)(random_below(seed, 32) ? dwords : 1);
    operand.modifiers = random_below(seed, 32) ? 0 : 1 << random_below(seed, MOD_SELECT_SHIFT + 1);
    return operand;
}

static bool is_plain_and_legal(uint64_t *seed, const Chip *chip, Opcode opcode) {
    static const Encoding encodings[] = {ENCODING_NATIVE, ENCODING_NATIVE, ENCODING_NATIVE,
                                         ENCODING_E32,    ENCODING_E32,    ENCODING_E32,
                                         ENCODING_SDWA,   ENCODING_DUAL_X};
    const OpcodeInfo *row = &opcode_table[opcode];
    Operand operands[MAX_DEF_SLOTS + MAX_SOURCE_SLOTS];
    Inst inst = {.opcode = (uint16_t)opcode,
                 .encoding = (uint8_t)PICK(seed, encodings),
                 .def_count = (uint16_t)opcode_def_count(chip, opcode),
                 .source_count = row->source_count,
                 .operands = operands,
                 .alu = {.clamp = random_below(seed, 32) == 0}};
    for (unsigned i = 0; i < inst.def_count; i++)
        inst_defs(&inst)[i] = random_operand(seed, chip, row->defs[i]);
    for (unsigned i = 0; i < inst.source_count; i++)
        inst_sources(&inst)[i] = random_operand(seed, chip, row->sources[i]);
    if (plain_scalar_reads(chip, &inst) >= NOT_PLAIN)
        return false;
    const char *broken = first_broken_rule(chip, &inst);
    if (broken)
        fail_msg("%s on %s: %s", opcode_name(opcode), chip->name, broken);
    return true;
}

static void plain_instructions_break_no_rule(void **state) {
    (void)state;
    static const char *const cpus[] = {"gfx600", "gfx700",  "gfx803",  "gfx900",  "gfx90a",
                                       "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1201"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        Chip chip = chip_for_test(cpus[i], "");
        unsigned plain_count = 0;
        for (Opcode opcode = OP_NONE; opcode < OP_COUNT; opcode++)
            for (unsigned try = 0; try < TRIES; try++)
                plain_count += is_plain_and_legal(&seed, &chip, opcode);
        assert_true(plain_count > OP_COUNT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_instructions_break_no_rule)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

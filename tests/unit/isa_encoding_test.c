// For every opcode of every chip, in each of its encodings and with random operands: llvm-mc makes
// of our text the bytes that we make, and decoding or parsing gives the instruction back.
#include "base/map.h"
#include "isa/assembly.h"
#include "isa/encoding.h"
#include "isa/form.h"
#include "isa/legality.h"
#include "llvm_tool.h"
#include "random_inst.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MIXES = 3,
    MAX_PAIRINGS = 200,
};

typedef struct {
    const char *text;
    uint32_t words[MAX_INST_WORDS];
    unsigned word_count;
} Sample;

typedef struct {
    Chip chip;
    Arena arena;
    uint64_t seed;
    VEC(Sample) samples;
    unsigned faults;
} Run;

static void report(Run *run, const char *text, const char *fault, const char *detail) {
    print_error("%s: %s: %s %s\n", run->chip.name, text, fault, detail);
    run->faults++;
}

static const char *text_of(Run *run, const Inst *first, const Inst *second) {
    Buffer text = {.arena = &run->arena};
    print_inst(&run->chip, first, NULL, &text);
    if (first->encoding == ENCODING_DUAL_X)
        print_inst(&run->chip, second, NULL, &text);
    return buffer_c_string(&text);
}

static bool same_operand(const Inst *inst, unsigned index, Operand found) {
    Operand expected = inst->operands[index];
    // A buffer's scalar offset comes back as the zero that stands for none.
    if (expected.kind == OPERAND_NONE && index == inst->def_count + (unsigned)BUFFER_SOFFSET)
        return found.constant.low == 0 && (found.constant.high == 0 || found.reg == REG_NULL);
    if (expected.reg == REG_NULL && opcode_format(inst->opcode) == FORMAT_SMEM &&
        found.kind == OPERAND_NONE)
        return true;
    return expected.kind == found.kind && expected.dwords == found.dwords &&
           expected.modifiers == found.modifiers && operand_bits(expected) == operand_bits(found);
}

static bool same_inst(const Inst *expected, const Inst *found) {
    if (expected->opcode != found->opcode || expected->encoding != found->encoding ||
        expected->def_count != found->def_count || expected->source_count != found->source_count ||
        expected->flags != found->flags)
        return false;
    for (unsigned i = 0; i < inst_operand_count(expected); i++)
        if (!same_operand(expected, i, found->operands[i]))
            return false;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): start_inst zeroes the padding.
    return memcmp(&expected->alu, &found->alu, MAX(sizeof found->alu, sizeof found->memory)) == 0;
}

static void compare(Run *run, const char *text, const char *fault, const Inst expected[2],
                    const InstBuffer found[2]) {
    if (!same_inst(&expected[0], &found[0].inst) ||
        (expected[0].encoding == ENCODING_DUAL_X && !same_inst(&expected[1], &found[1].inst)))
        report(run, text, fault, text_of(run, &found[0].inst, &found[1].inst));
}

static void check_parsing(Run *run, const char *text, const Inst insts[2]) {
    Failure failure;
    if (setjmp(failure.unwind)) {
        report(run, text, "does not parse:", failure.message);
        return;
    }
    InstBuffer parsed[2];
    parse_inst(&run->chip, string_from(text), NO_POSITION, parsed, &failure);
    compare(run, text, "parses as", insts, parsed);
}

static void add_sample(Run *run, const Inst insts[2]) {
    Sample sample = {.text = text_of(run, &insts[0], &insts[1])};
    sample.word_count = encode_inst(&run->chip, insts, sample.words);
    vec_push(&run->arena, &run->samples, sample);

    InstBuffer decoded[2];
    if (decode_inst(&run->chip, sample.words, sample.word_count, decoded) == sample.word_count)
        compare(run, sample.text, "decodes as", insts, decoded);
    else
        report(run, sample.text, "does not decode", "");
    check_parsing(run, sample.text, insts);
}

// Finds a partner for one half of a dual-issue instruction.
static bool add_dual_sample(Run *run, Opcode opcode, Encoding encoding) {
    static const uint16_t partners[] = {
#define DUAL(name, ...) OP_##name,
#include "isa/opcodes/dual.def"
#undef DUAL
    };
    for (unsigned tries = 0; tries < MAX_PAIRINGS; tries++) {
        InstBuffer halves[2];
        bool made = true;
        for (unsigned i = 0; i < 2 && made; i++) {
            Encoding half = (Encoding)(ENCODING_DUAL_X + i);
            Opcode partner = partners[random_below(&run->seed, COUNT_OF(partners))];
            made = random_inst(&run->seed, &run->chip, half == encoding ? opcode : partner, half,
                               &halves[i]);
        }
        if (made && !dual_issue_broken_rule(&run->chip, &halves[0].inst, &halves[1].inst)) {
            add_sample(run, (Inst[]){halves[0].inst, halves[1].inst});
            return true;
        }
    }
    return false;
}

// What the hardware takes and llvm-mc cannot assemble. The compiler has no use for any of it.
static bool is_beyond_llvm_mc(const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand source = inst_sources(inst)[i];
        if ((source.modifiers & MOD_LITERAL) && (source.modifiers & (MOD_ABS | MOD_OP_SEL_HI)))
            return true;
        const uint32_t bfloat_inverse_2pi = 0x3E22;
        if (inst->opcode == OP_V_WMMA_BF16_16X16X16_BF16 && operand_is_constant(source) &&
            source.constant.low == bfloat_inverse_2pi)
            return true;
        if (inst->opcode == OP_V_LDEXP_F16 && i == 1 && operand_is_constant(source) &&
            ((source.modifiers & MOD_SEXT) || source.constant.low > 64))
            return true;
    }
    return opcode_is(inst->opcode, OPCODE_GATHER) && inst_defs(inst)[0].dwords == 3;
}

static bool add_single_sample(Run *run, Opcode opcode, Encoding encoding) {
    InstBuffer made;
    do {
        if (!random_inst(&run->seed, &run->chip, opcode, encoding, &made))
            return false;
    } while (is_beyond_llvm_mc(&made.inst));
    add_sample(run, (Inst[2]){made.inst});
    return true;
}

static void add_samples(Run *run, Opcode opcode, Encoding encoding, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (!(encoding_is_dual(encoding) ? add_dual_sample : add_single_sample)(run, opcode,
                                                                                encoding))
            report(run, opcode_name(opcode), "has no legal form", "");
}

// Reads "[0x01,0x02,...]".
static bool same_bytes(const Sample *sample, char *listed) {
    for (unsigned i = 0; i < sample->word_count * 4; i++)
        if (*listed == ']' ||
            strtoul(listed + 1, &listed, 16) != (uint8_t)(sample->words[i / 4] >> i % 4 * 8))
            return false;
    return *listed == ']';
}

static void compare_with_assembler(Run *run, const char *attributes) {
    // A label before each line shows which lines the assembler refused.
    Buffer input = {.arena = &run->arena};
    for (uint32_t i = 0; i < run->samples.count; i++)
        buffer_printf(&input, "L%u: %s\n", i, run->samples.items[i].text);
    char *output = run_tool(
        &input, "llvm-mc-22 -triple=amdgcn -mcpu=%s -mattr=%s -show-encoding || echo FAILED",
        run->chip.name, attributes);
    // After some errors it still shows the encoding.
    if (strstr(output, "FAILED"))
        report(run, "llvm-mc", "reported errors", "");
    Sample *sample = NULL;
    for (char *line = strtok(output, "\n"); line; line = strtok(NULL, "\n")) {
        char *listed = strstr(line, "encoding: [");
        if (line[0] == 'L') {
            sample = &run->samples.items[strtoul(line + 1, NULL, 10)];
        } else if (listed && sample) {
            if (!same_bytes(sample, listed + strlen("encoding: ")))
                report(run, sample->text, "has other bytes in", line);
            sample->word_count = 0;
        }
    }
    VEC_FOR_EACH (unseen, &run->samples)
        if (unseen->word_count != 0)
            report(run, unseen->text, "is refused by llvm-mc", "");
}

static unsigned check_chip(const char *cpu, const char *attributes, bool is_thorough) {
    unsigned mixes = is_thorough ? MIXES : 1;
    Run run = {.chip = chip_for_test(cpu, attributes), .seed = hash_string(string_from(cpu))};
    for (unsigned opcode = 0; opcode < OP_COUNT; opcode++) {
        if (opcode_format(opcode) == FORMAT_PSEUDO ||
            (opcode_needs_halves(opcode) && !run.chip.real_true16))
            continue;
        unsigned first = opcode_is_short_only(&run.chip, opcode) ? ENCODING_E32 : ENCODING_NATIVE;
        unsigned last = is_thorough ? ENCODING_DUAL_Y : first;
        for (unsigned encoding = first; encoding <= last; encoding++)
            if (opcode_has_encoding(&run.chip, opcode, encoding))
                add_samples(&run, opcode, encoding, mixes);
    }
    assert_true(run.samples.count > 500 * mixes);
    compare_with_assembler(&run, attributes);
    arena_destroy(&run.arena);
    return run.faults;
}

static void each_generation_with_many_operands(void **state) {
    (void)state;
    static const char *const targets[][2] = {{"gfx600", ""},
                                             {"gfx700", ""},
                                             {"gfx803", ""},
                                             {"gfx810", ""},
                                             {"gfx900", ""},
                                             {"gfx908", ""},
                                             {"gfx90a", ""},
                                             {"gfx942", ""},
                                             {"gfx950", ""},
                                             {"gfx1010", ""},
                                             {"gfx1030", "+wavefrontsize64"},
                                             {"gfx1100", ""},
                                             {"gfx1151", "-real-true16,+wavefrontsize64"},
                                             {"gfx1200", ""},
                                             {"gfx1201", "+real-true16,+wavefrontsize64"}};
    unsigned faults = 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        faults += check_chip(targets[i][0], targets[i][1], true);
    assert_int_equal(faults, 0);
}

static void each_chip(void **state) {
    (void)state;
    unsigned faults = 0;
    for (unsigned i = 0; chip_name_at(i); i++)
        if (string_starts_with(string_from(chip_name_at(i)), "gfx"))
            faults += check_chip(chip_name_at(i), "", false);
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_generation_with_many_operands),
                                       cmocka_unit_test(each_chip)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

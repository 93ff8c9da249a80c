// For every opcode of every generation, in each of its encodings and with random operands: llc
// reads and verifies the MIR that we print and makes of it the bytes that we make, and our own
// reader gives the same instruction and the same text back.
#include "base/map.h"
#include "isa/encoding.h"
#include "isa/form.h"
#include "isa/legality.h"
#include "llvm_tool.h"
#include "mir/print.h"
#include "mir/read.h"
#include "random_inst.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MIXES = 2,
    MAX_TRIES = 2000,
};

typedef struct {
    Chip chip;
    const char *attributes;
    Failure failure;
    Arena arena;
    Arena scratch;
    Settings settings;
    uint64_t seed;
    MirFunction *function;
    unsigned faults;
} Run;

static void report(Run *run, const Inst *inst, const char *fault, const char *detail) {
    Buffer text = {.arena = &run->arena};
    print_mir_inst(run->function, inst, &text);
    print_error("%s: %s: %s %s\n", run->chip.name, buffer_c_string(&text), fault, detail);
    run->faults++;
}

// LLVM's code generator has no opcode for the others, or one that it cannot verify or emit.
static bool llc_has_opcode(const Chip *chip, Opcode opcode, Encoding encoding) {
    const OpcodeInfo *row = &opcode_table[opcode];
    if (encoding_is_dpp8(encoding))
        return opcode == OP_V_MOV_B32 && encoding == ENCODING_DPP8;
    switch (opcode) {
    case OP_S_CALL_B64: // It wants a number for the target of these two.
    case OP_S_CBRANCH_I_FORK:
    case OP_V_MOVRELD_B32: // And the whole array as an implicit operand of these.
    case OP_V_MOVRELS_B32: return false;
    case OP_V_MOVRELSD_B32:
    case OP_V_MOVRELSD_2_B32: return encoding <= ENCODING_E32;
    case OP_V_MAD_F16:
    case OP_V_MAD_I16:
    case OP_V_MAD_U16: return chip->family != FAMILY_GFX9;
    case OP_V_SCREEN_PARTITION_4SE_B32: return encoding <= ENCODING_E32;
    case OP_V_PK_FMAC_F16: return chip->family != FAMILY_GFX9 || encoding == ENCODING_E32;
    case OP_S_ATC_PROBE:
    case OP_S_ATC_PROBE_BUFFER: return chip->family != FAMILY_GFX12;
    case OP_V_DOT2C_F32_F16:
    case OP_V_DOT4C_I32_I8: return encoding != ENCODING_DPP || chip->family >= FAMILY_GFX10;
    case OP_V_FMAC_F16:
    case OP_V_DOT2_BF16_BF16:
    case OP_V_DOT2_F16_F16:
    case OP_V_DOT4_F32_BF8_BF8:
    case OP_V_DOT4_F32_BF8_FP8:
    case OP_V_DOT4_F32_FP8_BF8:
    case OP_V_DOT4_F32_FP8_FP8: return encoding != ENCODING_E64_DPP;
    default:
        return !(row->image_address & ADDRESS_RAY) &&
               !(row_has_data_as_address(row) && chip_has(chip, FEATURE_ALIGNED_VGPR_TUPLES));
    }
}

// Its verifier knows fewer inline constants than the hardware has.
static bool llc_takes_constant(const Inst *inst, unsigned source) {
    if (source_slot(inst, source, 0).traits & SLOT_LITERAL_ONLY)
        return true;
    return inst->encoding != ENCODING_SDWA && inst_row(inst)->cost != COST_SCALAR_FLOAT &&
           !opcode_is(inst->opcode, OPCODE_MATRIX) && inst->opcode != OP_V_ALIGNBIT_B32 &&
           inst->opcode != OP_V_ALIGNBYTE_B32 && inst->opcode != OP_V_WRITELANE_B32;
}

// Its register classes leave out most special registers.
static bool llc_takes_operand(const Inst *inst, unsigned index) {
    Operand operand = inst->operands[index];
    if (operand_is_constant(operand))
        return !(operand.modifiers & MOD_LITERAL) &&
               llc_takes_constant(inst, index - inst->def_count);
    if (operand.kind != OPERAND_SGPR)
        return true;
    if (inst_row(inst)->cost == COST_BARRIER && index >= inst->def_count)
        return operand.reg == REG_M0;
    return operand.reg <= REG_VCC ||
           (operand.reg == REG_NULL && opcode_format(inst->opcode) == FORMAT_SOPK);
}

static bool llc_takes_image(const Inst *inst) {
    bool has_only_lwe = (inst->memory.flags & (MEMORY_LWE | MEMORY_TFE)) == MEMORY_LWE;
    return !has_only_lwe && inst_sources(inst)[IMAGE_ADDRESS].reg % 2 == 0 &&
           !(opcode_is(inst->opcode, OPCODE_GATHER) && inst_defs(inst)[0].dwords == 3);
}

static bool llc_has_operands(const Chip *chip, const Inst *inst) {
    for (unsigned i = 0; i < inst_operand_count(inst); i++)
        if (!llc_takes_operand(inst, i))
            return false;
    if (opcode_format(inst->opcode) == FORMAT_MIMG)
        return llc_takes_image(inst);
    if (opcode_format(inst->opcode) == FORMAT_SMEM) // gfx9 has two encodings for a register alone.
        return source_or_none(inst, SMEM_SOFFSET).kind == OPERAND_NONE ||
               inst->memory.offset != 0 || !chip_has(chip, FEATURE_SMEM_REGISTER_PLUS_OFFSET);
    if (inst->encoding == ENCODING_SDWA)
        return !opcode_is(inst->opcode, OPCODE_TIED) || inst->alu.sdwa_unused != UNUSED_PRESERVE;
    return !encoding_is_dpp(inst->encoding) || encoding_is_dpp8(inst->encoding) ||
           !inst->alu.fetch_inactive;
}

static bool make_sample(Run *run, Opcode opcode, Encoding encoding, InstBuffer *made) {
    for (unsigned tries = 0; tries < MAX_TRIES; tries++)
        if (random_inst(&run->seed, &run->chip, opcode, encoding, made) &&
            llc_has_operands(&run->chip, &made->inst))
            return true;
    return false;
}

// Whatever changes the flow gets a block to end, and branches to the next.
static void append(Run *run, const Inst *sample) {
    MirFunction *function = run->function;
    BlockId block = function->blocks.count - 1;
    Inst *inst = mir_append(function, &mir_block(function, block)->insts, *sample);
    inst->operands =
        arena_copy(&run->arena, sample->operands, inst_operand_count(sample) * sizeof(Operand));
    if (!opcode_is(inst->opcode, OPCODE_BRANCH | OPCODE_ENDS_FLOW) && inst->opcode != OP_S_CALL_B64)
        return;
    bool reaches_next = !opcode_is(inst->opcode, OPCODE_ENDS_FLOW);
    for (unsigned i = 0; i < inst->source_count; i++) {
        if (inst_row(inst)->sources[i].type == SLOT_BRANCH) {
            inst_sources(inst)[i] = operand_block(block + 1);
            reaches_next = true;
        }
    }
    mir_new_block(function);
    if (reaches_next)
        mir_add_edge(function, GRAPH_LINEAR, block, block + 1);
}

static void add_dual_sample(Run *run, Opcode opcode) {
    InstBuffer x;
    InstBuffer y;
    for (unsigned tries = 0; tries < MAX_TRIES; tries++) {
        bool leads = opcode_has_encoding(&run->chip, opcode, ENCODING_DUAL_X) && tries % 2 == 0;
        Opcode partner = leads ? opcode : OP_V_MOV_B32;
        if (make_sample(run, partner, ENCODING_DUAL_X, &x) &&
            make_sample(run, opcode, ENCODING_DUAL_Y, &y) &&
            !dual_issue_broken_rule(&run->chip, &x.inst, &y.inst)) {
            append(run, &x.inst);
            append(run, &y.inst);
            return;
        }
    }
    fail_msg("%s has no partner", opcode_name(opcode));
}

static void add_samples(Run *run, Opcode opcode) {
    unsigned first = opcode_is_short_only(&run->chip, opcode) ? ENCODING_E32 : ENCODING_NATIVE;
    for (unsigned encoding = first; encoding <= ENCODING_DUAL_Y; encoding++) {
        if (encoding == ENCODING_DUAL_X || !opcode_has_encoding(&run->chip, opcode, encoding) ||
            !llc_has_opcode(&run->chip, opcode, encoding))
            continue;
        InstBuffer made;
        for (unsigned i = 0; i < MIXES; i++) {
            if (encoding == ENCODING_DUAL_Y)
                add_dual_sample(run, opcode);
            else if (make_sample(run, opcode, encoding, &made))
                append(run, &made.inst);
            else
                fail_msg("%s: %s has no form that MIR can hold", run->chip.name,
                         opcode_name(opcode));
        }
    }
}

static MirFunction *read_text(Run *run, const char *text) {
    const MirFile *file = read_mir_file(&run->arena, string_from(text), &run->settings);
    return read_mir_function(file, 1, &run->chip, &run->arena, &run->scratch);
}

static void compare_with_reader(Run *run, Buffer *text) {
    const MirFunction *read = read_text(run, buffer_c_string(text));
    assert_int_equal(read->blocks.count, run->function->blocks.count);
    for (BlockId block = 0; block < read->blocks.count; block++) {
        const InstList *expected = &mir_block(run->function, block)->insts;
        const InstList *found = &mir_block(read, block)->insts;
        assert_int_equal(found->count, expected->count);
        for (uint32_t i = 0; i < found->count; i++) {
            uint32_t words[2][MAX_INST_WORDS] = {0};
            const char *rule = inst_broken_rule(&run->chip, &found->items[i]);
            if (rule)
                report(run, &expected->items[i], "reads back as illegal:", rule);
            else if (encode_inst(&run->chip, &expected->items[i], words[0]) !=
                         encode_inst(&run->chip, &found->items[i], words[1]) ||
                     memcmp(words[0], words[1], sizeof words[0]) != 0)
                report(run, &expected->items[i], "reads back with other bytes", "");
        }
    }
    Buffer again = {.arena = &run->arena};
    print_mir(read, &again);
    String first = {text->items, text->count};
    for (String second = {again.items, again.count}; first.length || second.length;) {
        String expected = string_take_item(&first, '\n');
        String found = string_take_item(&second, '\n');
        if (!string_equal(expected, found))
            fail_msg("%.*s\nreads back as\n%.*s", STRING_ARGS(expected), STRING_ARGS(found));
    }
}

// Reads "[0x01,0x02,...]". The letters of a branch's offset stand for the zeros that we encode.
static bool same_bytes(const uint32_t *words, unsigned word_count, const char *listed) {
    for (unsigned i = 0; i < word_count * 4; i++) {
        if (*listed == ']' || (listed[1] == 'A' ? 0 : strtoul(listed + 1, NULL, 16)) !=
                                  (uint8_t)(words[i / 4] >> i % 4 * 8))
            return false;
        listed += 1 + strcspn(listed + 1, ",]");
    }
    return *listed == ']';
}

static void compare_with_llc(Run *run, Buffer *text) {
    char *output =
        run_tool(text,
                 "llc-22 -x mir -mtriple=amdgcn -mcpu=%s -mattr=%s -verify-machineinstrs "
                 "-start-after=branch-relaxation -show-mc-encoding",
                 run->chip.name, run->attributes);
    char *line = strtok(output, "\n");
    VEC_FOR_EACH (block, &run->function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            if (inst->encoding == ENCODING_DUAL_Y)
                continue;
            while (line && !strstr(line, "encoding: ["))
                line = strtok(NULL, "\n");
            if (!line) {
                report(run, inst, "was not emitted by llc", "");
                return;
            }
            uint32_t words[MAX_INST_WORDS];
            unsigned count = encode_inst(&run->chip, inst, words);
            if (!same_bytes(words, count, strstr(line, "encoding: [") + strlen("encoding: ")))
                report(run, inst, "has other bytes in", line);
            line = strtok(NULL, "\n");
        }
    }
}

static void check_chip(void **state) {
    const char *const *target = *state;
    static Run run;
    run = (Run){.chip = chip_for_test(target[0], target[1]),
                .attributes = target[1],
                .arena = {.failure = &run.failure},
                .scratch = {.failure = &run.failure},
                .seed = hash_string(string_from(target[0]))};
    if (setjmp(run.failure.unwind))
        fail_msg("%s: %s", run.chip.name, run.failure.message);
    run.settings.chip = run.chip;
    const MirFunction *empty = read_text(&run, "name: all");
    run.function =
        mir_new_function(empty->module, empty->global, &run.chip, &run.arena, &run.scratch);
    run.function->form = FORM_FINAL;
    mir_new_block(run.function);
    for (unsigned opcode = 0; opcode < OP_COUNT; opcode++)
        if (opcode_format(opcode) != FORMAT_PSEUDO &&
            (run.chip.real_true16 || !opcode_needs_halves(opcode)))
            add_samples(&run, opcode);
    MIR_EMIT(run.function, &vec_last(&run.function->blocks).insts, OP_S_ENDPGM, 0,
             operand_constant(0));

    Buffer text = {.arena = &run.arena};
    print_mir(run.function, &text);
    assert_true(text.count > 1000 * strlen("S_NOP 0") * MIXES);
    compare_with_llc(&run, &text);
    compare_with_reader(&run, &text);
    arena_destroy(&run.arena);
    arena_destroy(&run.scratch);
    assert_int_equal(run.faults, 0);
}

#define TARGET(cpu, attributes)                                                                    \
    {                                                                                              \
        cpu attributes, check_chip, NULL, NULL, (const char *[]) {                                 \
            cpu, attributes                                                                        \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        TARGET("gfx600", ""),  TARGET("gfx700", ""),
        TARGET("gfx803", ""),  TARGET("gfx900", ""),
        TARGET("gfx908", ""),  TARGET("gfx90a", ""),
        TARGET("gfx942", ""),  TARGET("gfx950", ""),
        TARGET("gfx1010", ""), TARGET("gfx1030", "+wavefrontsize64"),
        TARGET("gfx1100", ""), TARGET("gfx1151", "-real-true16,+wavefrontsize64"),
        TARGET("gfx1200", ""), TARGET("gfx1201", "+real-true16,+wavefrontsize64"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Each peephole gets random legal blocks. What it leaves must pass the verifier, and compute on the
// simulator what the input did. WAVELC_SEED picks other blocks than the usual ones.
#include "block_runner.h"
#include "isa/form.h"
#include "mir/notes.h"
#include "mir/print.h"
#include "mir/verify.h"
#include "peephole/passes.h"
#include "random_sequence.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    ROUNDS = 300 // For each pass and chip.
};

typedef struct {
    void (*generate)(Generator *generator);
    void (*run)(MirFunction *function);
    MirForm form;
    Feature needs;          // FEATURE_COUNT if every chip will do.
    unsigned least_percent; // Of the blocks that it must change.
} Subject;

typedef struct {
    unsigned blocks;
    unsigned changed;
    unsigned wrong;
} Tally;

typedef struct {
    Failure failure;
    Arena arena;
    Settings settings;
    RegisterValue results[2][MAX_RUN_TEMPS];
} Bench;

static Bench bench;

static void simulate(const MirFunction *function, uint64_t seed, RegisterValue *results) {
    const InstList *insts = &mir_block(function, ENTRY_BLOCK)->insts;
    run_block(insts->items, insts->count, seed, results);
}

static IndexList plain_alu_opcodes(const Chip *chip) {
    IndexList opcodes = {0};
    for (Opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        const OpcodeInfo *row = &opcode_table[opcode];
        bool is_alu = (row->format >= FORMAT_SOP1 && row->format <= FORMAT_SOPC) ||
                      (row->format >= FORMAT_VOP1 && row->format <= FORMAT_VOP3);
        bool is_plain =
            is_alu && !(row->implicit_defs & ~IMPLICIT_SCC) && row->source_count &&
            !(row->implicit_uses & IMPLICIT_M0) && row->defs[0].dwords <= 2 &&
            !(row->flags & (OPCODE_HAS_SIDE_EFFECTS | OPCODE_CROSS_LANE | OPCODE_BRANCH)) &&
            (row->def_count < 2 || row_has_carry_out(row)) && row->defs[0].accepts != ACCEPTS_AGPR;
        if (is_plain && chip_has_opcode(chip, opcode) && runner_knows(opcode))
            vec_push(&bench.arena, &opcodes, opcode);
    }
    return opcodes;
}

static const char *text_of(const MirFunction *function) {
    Buffer text = {.arena = function->arena};
    VEC_FOR_EACH (inst, &mir_block(function, ENTRY_BLOCK)->insts) {
        print_mir_inst(function, inst, &text);
        buffer_char(&text, '\n');
    }
    return buffer_c_string(&text);
}

static void try_block(const Subject *subject, const IndexList *opcodes, uint64_t seed, Tally *tally,
                      bool reports) {
    Arena arena = {.failure = &bench.failure};
    Module module = {.settings = &bench.settings};
    Global global = {.name = string_from("random"), .kind = GLOBAL_FUNCTION};
    MirFunction *function =
        mir_new_function(&module, &global, &bench.settings.chip, &arena, &arena);
    function->form = subject->form;
    function->foreign = seed % 2 && subject->run != fold_constant_shifts;
    function->notes = function->foreign ? NEW(&arena, FunctionNotes) : NULL;
    mir_new_block(function);
    MirBlock *block = mir_block(function, ENTRY_BLOCK);
    MIR_EMIT(function, &block->insts, OP_S_CMP_EQ_U32, 0, operand_constant(0),
             operand_constant(seed & 2)); // SCC is never live into a block.
    subject->generate(&(Generator){seed, function, opcodes});
    verify_mir(function, "generation");
    const char *before = text_of(function);
    simulate(function, seed, bench.results[0]);

    subject->run(function);
    verify_mir(function, "the peephole");
    const char *after = text_of(function);
    simulate(function, seed, bench.results[1]);
    size_t size = vec_last(&block->insts).extra_count * sizeof(RegisterValue);
    bool is_wrong = memcmp(bench.results[0], bench.results[1], size) != 0;
    if (is_wrong && reports && tally->wrong < 2)
        printf("%s computes something else after\n%s\nbecame\n%s\n", bench.settings.chip.name,
               before, after);
    tally->blocks++;
    tally->changed += strcmp(before, after) != 0;
    tally->wrong += is_wrong;
    arena_destroy(&arena);
}

static void set_up_bench(const char *chip_name, unsigned wave_size) {
    Chip *chip = &bench.settings.chip;
    bench.arena = (Arena){.failure = &bench.failure};
    assert_true(chip_from_name(string_from(chip_name), chip));
    chip_set_wave_size(chip, wave_size);
    set_up_runner(chip, &bench.arena);
}

static Tally try_subject(const Subject *subject, bool reports) {
    static const struct {
        const char *name;
        unsigned wave_size;
    } chips[] = {{"gfx600", 64},  {"gfx803", 64},  {"gfx900", 64},  {"gfx942", 64}, {"gfx1010", 32},
                 {"gfx1030", 32}, {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1201", 64}};
    if (setjmp(bench.failure.unwind) != 0)
        fail_msg("%s: %s", bench.settings.chip.name, bench.failure.message);
    const char *chosen_seed = getenv("WAVELC_SEED");
    uint64_t seed = chosen_seed ? strtoull(chosen_seed, NULL, 0) : 1;
    Tally tally = {0};
    for (unsigned i = 0; i < COUNT_OF(chips); i++) {
        set_up_bench(chips[i].name, chips[i].wave_size);
        IndexList opcodes = plain_alu_opcodes(&bench.settings.chip);
        bool applies =
            subject->needs == FEATURE_COUNT || chip_has(&bench.settings.chip, subject->needs);
        for (unsigned round = 0; applies && round < ROUNDS; round++) {
            seed = hash_mix(seed, round) >> 1;
            try_block(subject, &opcodes, seed, &tally, reports);
        }
        arena_destroy(&bench.arena);
    }
    printf("%u blocks, %u changed, %u wrong\n", tally.blocks, tally.changed, tally.wrong);
    return tally;
}

static void keeps_meaning(void **state) {
    const Subject *subject = *state;
    Tally tally = try_subject(subject, true);
    assert_int_equal(tally.wrong, 0);
    assert_true(100 * tally.changed >= subject->least_percent * tally.blocks);
}

static void fault_is_caught(void **state) {
    assert_true(try_subject(*state, false).wrong > 0);
}

// The faults that these passes are known for, planted in their output.

static void spoil(MirFunction *function, void (*pass)(MirFunction *), void (*fault)(Inst *)) {
    pass(function);
    VEC_FOR_EACH (inst, &mir_block(function, ENTRY_BLOCK)->insts)
        fault(inst);
}

static void drop_cmpx_modifiers(Inst *inst) {
    for (unsigned i = 0; i < 2 && row_is_compare(inst_row(inst)) && inst->def_count == 0; i++)
        inst_sources(inst)[i].modifiers = 0;
}

static void drop_sign_extension(Inst *inst) {
    if (inst->encoding == ENCODING_SDWA)
        inst_sources(inst)[0].modifiers &= ~MOD_SEXT;
}

static void forget_to_commute(Inst *inst) {
    if (inst->opcode == OP_S_CMPK_GT_I32)
        inst->opcode = OP_S_CMPK_LT_I32;
}

static void faulty_exec_masking(MirFunction *function) {
    spoil(function, optimise_exec_masking, drop_cmpx_modifiers);
}

static void faulty_subwords(MirFunction *function) {
    spoil(function, fold_subword_selects, drop_sign_extension);
}

static void faulty_shrinking(MirFunction *function) {
    spoil(function, shrink_instructions, forget_to_commute);
}

#define TEST(check, generate, pass, form, ...)                                                     \
    {                                                                                              \
        .name = #check ": " #pass ", " #form, .test_func = (check), .initial_state = &(Subject) {  \
            generate_for_##generate, pass, FORM_##form, __VA_ARGS__                                \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(keeps_meaning, shrinking, shrink_instructions, ALLOCATED, FEATURE_COUNT, 30),
        TEST(keeps_meaning, shrinking, shrink_instructions, SSA, FEATURE_COUNT, 10),
        TEST(keeps_meaning, exec_masking, optimise_exec_masking, ALLOCATED, FEATURE_COUNT, 30),
        TEST(keeps_meaning, subwords, fold_subword_selects, SSA, FEATURE_SDWA, 30),
        TEST(keeps_meaning, constant_shifts, fold_constant_shifts, SSA, FEATURE_COUNT, 30),
        TEST(fault_is_caught, shrinking, faulty_shrinking, ALLOCATED, FEATURE_SDWA, 0),
        TEST(fault_is_caught, exec_masking, faulty_exec_masking, ALLOCATED, FEATURE_FAST_CMPX, 0),
        TEST(fault_is_caught, subwords, faulty_subwords, SSA, FEATURE_SDWA, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

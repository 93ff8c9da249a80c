// The simulator's semantics and the opcode table are written apart. Here every simulated opcode
// runs in random forms on garbage, and may change only the registers that the table says it writes.
#include "isa/assembly.h"
#include "machine/spaces.h"
#include "random_inst.h"
#include "run.h"
#include "semantics/semantics.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    VECTOR_REGISTERS = REG_COUNT - REG_VGPR0,
    LDS_BYTES = 1 << 16,
};

typedef struct {
    Failure failure;
    Arena arena;
    CodeObject object;
    Kernel kernel;
    Machine machine;
    Wave wave;
    VectorRegister vgprs[VECTOR_REGISTERS];
    VectorRegister vgprs_before[VECTOR_REGISTERS];
    uint8_t lds[LDS_BYTES];
} Bench;

static Bench bench;

// Their operands name registers only together with M0.
static bool is_indexed_move(Opcode opcode) {
    return strstr(opcode_name(opcode), "MOVREL") != NULL;
}

static bool may_write(const Inst *inst, unsigned reg) {
    const Chip *chip = bench.wave.chip;
    unsigned implicit = inst_implicit_defs(chip, inst);
    for (unsigned i = 0; i < inst->def_count; i++)
        if (operand_overlaps(inst_defs(inst)[i], reg, 1))
            return true;
    if (reg == REG_EXEC || reg == REG_EXEC_HI)
        return implicit & IMPLICIT_EXEC;
    if (reg == REG_FLAT_SCRATCH || reg == REG_FLAT_SCRATCH_HI)
        return implicit & IMPLICIT_MODE; // s_setreg
    return reg == REG_M0 && (implicit & IMPLICIT_M0);
}

static bool wrote_only_results(const Inst *inst, const Wave *before) {
    const Wave *after = &bench.wave;
    unsigned implicit = inst_implicit_defs(after->chip, inst);
    bool right = (before->scc == after->scc || (implicit & IMPLICIT_SCC)) &&
                 (before->mode == after->mode || (implicit & IMPLICIT_MODE));
    for (unsigned reg = 0; reg < REG_VGPR0; reg++)
        right &= before->sgprs[reg] == after->sgprs[reg] || may_write(inst, reg);
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        if (memcmp(bench.vgprs[i], bench.vgprs_before[i], sizeof(VectorRegister)) != 0) {
            right &= may_write(inst, REG_VGPR0 + i);
            memcpy(bench.vgprs[i], bench.vgprs_before[i], sizeof(VectorRegister));
        }
    return right;
}

// False after a fault, which garbage addresses mostly give.
static bool execute(const Inst *inst) {
    if (setjmp(bench.failure.unwind) != 0)
        return false;
    const Semantics *row = bench.machine.semantics[inst->opcode];
    row->execute(&bench.wave, inst, row);
    return true;
}

static void check_inst(const Inst *inst) {
    Wave *wave = &bench.wave;
    fill_with_garbage(&bench.machine, wave->sgprs, sizeof wave->sgprs);
    wave->mode = (uint32_t)next_random(&bench.machine.garbage_state);
    wave->scc = wave->sgprs[0] & 1;
    wave->indexes_vgprs = false;
    Wave before = *wave;
    bool finished = execute(inst);
    if (wrote_only_results(inst, &before) && (finished || !opcode_is_valu(inst->opcode) ||
                                              strstr(bench.failure.message, "special register")))
        return;
    Buffer text = {.arena = &bench.arena};
    print_inst(wave->chip, inst, NULL, &text);
    fail_msg("%s: %s: %s", wave->chip->name, buffer_c_string(&text),
             finished ? "wrote another register" : bench.failure.message);
}

static void set_up_bench(const char *chip_name) {
    memset(&bench, 0, sizeof bench);
    bench.arena.failure = &bench.failure;
    assert_true(chip_from_name(string_from(chip_name), &bench.kernel.chip));
    bench.machine = (Machine){.arena = &bench.arena,
                              .object = &bench.object,
                              .kernel = &bench.kernel,
                              .lds = {bench.lds, LDS_BYTES}};
    bench.wave = (Wave){.machine = &bench.machine,
                        .chip = &bench.kernel.chip,
                        .lane_count = bench.kernel.chip.wave_size,
                        .vgprs = bench.vgprs,
                        .scratch = bench.lds};
    prepare_decoding(&bench.machine);
    fill_with_garbage(&bench.machine, bench.vgprs, sizeof bench.vgprs);
    memcpy(bench.vgprs_before, bench.vgprs, sizeof bench.vgprs);
}

static void instructions_write_only_their_results(void **state) {
    (void)state;
    static const char *const chips[] = {"gfx600",  "gfx803",  "gfx908", "gfx950",
                                        "gfx1030", "gfx1151", "gfx1201"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        set_up_bench(chips[i]);
        const Chip *chip = bench.wave.chip;
        unsigned checked = 0;
        for (Opcode opcode = OP_NONE; opcode < OP_COUNT; opcode++) {
            if (!bench.machine.semantics[opcode] || !chip_has_opcode(chip, opcode) ||
                is_indexed_move(opcode))
                continue;
            InstBuffer made;
            for (Encoding encoding = ENCODING_NATIVE; encoding < ENCODING_DUAL_X; encoding++)
                if (opcode_has_encoding(chip, opcode, encoding) &&
                    random_inst(&seed, chip, opcode, encoding, &made)) {
                    check_inst(&made.inst);
                    checked++;
                }
        }
        assert_true(checked > 500);
        arena_destroy(&bench.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_write_only_their_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Random parallel copies among registers, lanes and scratch, run on a model of the few instructions
// that they may become.
#include "isa/legality.h"
#include "random_inst.h"
#include "regalloc/moves.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    PLACES = 10, // Of each kind. The next ones are the spares.
    FIRST_LANE = REG_COUNT,
    FIRST_SCRATCH = FIRST_LANE + 2 * PLACES,
    CELL_COUNT = FIRST_SCRATCH + 2 * PLACES,
    FIRST_SGPR = 4,
    ROUNDS = 3000,
};

typedef struct {
    uint32_t cells[CELL_COUNT];
} Machine;

static unsigned cell_of(Location location) {
    if (location_is_register(location))
        return location;
    return (location >= LOCATION_SCRATCH ? FIRST_SCRATCH : FIRST_LANE) +
           (location & LOCATION_NUMBER_MASK);
}

static uint32_t read_dword(const Machine *machine, Operand source, unsigned dword) {
    if (operand_is_constant(source))
        return dword ? source.constant.high : source.constant.low;
    return machine->cells[source.reg + dword];
}

static void run_inst(Machine *machine, const Inst *inst) {
    const Machine before = *machine;
    const Operand *sources = inst_sources(inst);
    Operand first = inst->operands[0];
    if (opcode_is_vmem(inst->opcode)) {
        uint32_t *memory = &machine->cells[FIRST_SCRATCH + inst->memory.offset / 4];
        Operand data = inst->def_count ? first : sources[inst->source_count - 1];
        uint32_t *registers = &machine->cells[data.reg];
        memcpy(inst->def_count ? registers : memory, inst->def_count ? memory : registers,
               data.dwords * sizeof(uint32_t));
        return;
    }
    uint32_t *result = &machine->cells[first.reg];
    switch (inst->opcode) {
    case OP_V_READLANE_B32: *result = before.cells[FIRST_LANE + sources[1].constant.low]; break;
    case OP_V_WRITELANE_B32:
        machine->cells[FIRST_LANE + sources[1].constant.low] = read_dword(&before, sources[0], 0);
        break;
    case OP_V_XOR_B32: *result = before.cells[sources[0].reg] ^ before.cells[sources[1].reg]; break;
    case OP_V_SWAP_B32:
        *result = before.cells[sources[0].reg];
        machine->cells[sources[0].reg] = before.cells[first.reg];
        break;
    case OP_S_BFM_B64: {
        uint64_t mask = low_bits(sources[0].constant.low) << sources[1].constant.low;
        memcpy(result, &mask, sizeof mask);
        break;
    }
    case OP_V_PK_MOV_B32:
        for (unsigned i = 0; i < 2; i++)
            result[i] = read_dword(&before, sources[i], sources[i].modifiers & MOD_HIGH ? 1 : 0);
        break;
    default:
        assert_int_equal(inst->source_count, 1);
        assert_false(opcode_table[inst->opcode].implicit_defs & IMPLICIT_SCC);
        for (unsigned i = 0; i < first.dwords; i++)
            result[i] = read_dword(&before, sources[0], i);
    }
}

// Returns how many moves there are. Sources often follow each other, so that moves can pair up.
static unsigned choose_moves(uint64_t *random, const Location *kinds, unsigned kind_count,
                             Move *moves) {
    static const uint32_t constants[] = {0, 0, 7, UINT32_MAX, 1000, 0x80000000, 0x3FF00000};
    unsigned places = kind_count * PLACES;
    unsigned count = 0;
    unsigned source = 0;
    for (unsigned i = 0; i < places; i++) {
        source = random_below(random, 2) ? (source + 1) % places : random_below(random, places);
        Move move = {kinds[i / PLACES] + i % PLACES, kinds[source / PLACES] + source % PLACES,
                     false};
        if (random_below(random, 5) == 0)
            move = (Move){move.to, constants[random_below(random, COUNT_OF(constants))], true};
        if (random_below(random, 8))
            moves[count++] = move;
    }
    return count;
}

static void try_copy(MirFunction *function, uint64_t *random) {
    static const Location scalar[] = {FIRST_SGPR, LOCATION_LANE};
    static const Location vector[] = {REG_VGPR0, LOCATION_SCRATCH, REG_AGPR0};
    bool is_scalar = random_below(random, 2);
    bool has_agprs = !is_scalar && chip_has(function->chip, FEATURE_AGPRS);
    const Location *kinds = is_scalar ? scalar : vector;
    unsigned kind_count = 1 + random_below(random, has_agprs ? 3 : 2);
    Move moves[3 * PLACES];
    unsigned count = choose_moves(random, kinds, kind_count, moves);

    Machine machine;
    for (unsigned i = 0; i < CELL_COUNT; i++)
        machine.cells[i] = (uint32_t)hash_mix(i, 1);
    Machine expected = machine;
    for (unsigned i = 0; i < count; i++)
        expected.cells[cell_of(moves[i].to)] =
            moves[i].from_constant ? moves[i].from : machine.cells[cell_of(moves[i].from)];

    InstList insts = {0};
    Emitter emitter = new_emitter(function);
    emitter.out = &insts;
    emitter.spares = (Spares){FIRST_SGPR + PLACES, REG_VGPR0 + PLACES, REG_VGPR0 + PLACES + 1,
                              LOCATION_LANE + PLACES, LOCATION_SCRATCH + PLACES};
    emitter.lane_vgprs = (const uint32_t[]){REG_VGPR0 + 2 * PLACES};
    emit_parallel_copy(&emitter, moves, count);
    VEC_FOR_EACH (inst, &insts) {
        const char *broken_rule = inst_broken_rule(function->chip, inst);
        if (broken_rule)
            fail_msg("%s on %s: %s", opcode_name(inst->opcode), function->chip->name, broken_rule);
        run_inst(&machine, inst);
    }
    for (unsigned kind = 0; kind < kind_count; kind++)
        assert_memory_equal(&machine.cells[cell_of(kinds[kind])],
                            &expected.cells[cell_of(kinds[kind])], PLACES * sizeof(uint32_t));
}

static void copies_happen_all_at_once(void **state) {
    (void)state;
    static const char *const chips[] = {"gfx600", "gfx803", "gfx900",  "gfx908",
                                        "gfx90a", "gfx942", "gfx1100", "gfx1201"};
    static Failure failure;
    Arena arena = {.failure = &failure};
    if (setjmp(failure.unwind))
        fail_msg("%s", failure.message);
    Global kernel = {.kind = GLOBAL_FUNCTION, .signature = {.convention = CONVENTION_KERNEL}};
    uint64_t random = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        Chip chip;
        assert_true(chip_from_name(string_from(chips[round % COUNT_OF(chips)]), &chip));
        try_copy(mir_new_function(NULL, &kernel, &chip, &arena, &arena), &random);
        arena_reset(&arena);
    }
    arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_happen_all_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Picks the checks for a chip, runs them before each step, and words what they find.
#include "checker.h"

#include "check.h"
#include "isa/assembly.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_EXPLANATION = 320
};

// The first row that fits decides.
static const struct {
    Family family;
    const char *name_start;
    unsigned chips;
    unsigned other_members;
} chip_groups[] = {
    {FAMILY_GFX6, "", GFX6, 0},
    {FAMILY_GFX7, "", GFX7, 0},
    {FAMILY_GFX8, "", GFX8, 0},
    {FAMILY_GFX9, "gfx908", GFX908, 0},
    {FAMILY_GFX9, "", GFX900, 0},
    {FAMILY_GFX90A, "", GFX90A, 0},
    {FAMILY_GFX942, "gfx950", GFX950, 0},
    {FAMILY_GFX942, "gfx9-4-generic", GFX942, GFX950},
    {FAMILY_GFX942, "", GFX942, 0},
    {FAMILY_GFX10, "gfx101", GFX10_1, 0},
    {FAMILY_GFX10, "gfx10-1-generic", GFX10_1, 0},
    {FAMILY_GFX10, "", GFX10_3, 0},
    {FAMILY_GFX11, "gfx115", GFX11_5, 0},
    {FAMILY_GFX11, "", GFX11_0, 0},
    {FAMILY_GFX12, "", GFX12, 0},
};

// Waits come first: the others ask what is pending.
static const struct {
    Check *check;
    unsigned chips;
} all_checks[] = {
    {check_waits, EVERY_CHIP},        {watch_addresses, EVERY_CHIP},
    {check_distances, EVERY_CHIP},    {check_matrix_distances, GFX908 | GFX90A_UP},
    {check_vccz, GFX6_TO_9},          {check_scalar_overwrites, GFX10_1},
    {check_lds_branch_vmem, GFX10_1}, {check_scalar_forwarding, GFX11 | GFX12},
    {check_vector_forwarding, GFX11}, {check_next_valu, GFX10_UP},
    {check_replay, GFX8_9 | GFX10_1}, {check_clauses, GFX10_UP},
    {check_quirks, EVERY_CHIP},
};

_Static_assert(COUNT_OF(all_checks) <= MAX_CHECKS, "a chip may have them all");

static bool is_first_warning(Checker *checker, const char *rule, const Step *earlier) {
    VEC_FOR_EACH (warning, &checker->record->warnings)
        if (warning->earlier == earlier && strcmp(warning->rule, rule) == 0)
            return false;
    vec_push(checker->machine->arena, &checker->record->warnings, (Warning){earlier, rule});
    return true;
}

void report_rule(Checker *checker, const char *rule, Severity severity, Event earlier,
                 const char *format, ...) {
    const Step *earlier_step = earlier.facts ? earlier.facts->step : NULL;
    if (severity == SEVERITY_WARNING && !is_first_warning(checker, rule, earlier_step))
        return;
    char explanation[MAX_EXPLANATION];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(explanation, sizeof explanation, format, arguments);
    va_end(arguments);
    report_conflict(checker->wave, earlier_step, severity, "%s: %s", rule, explanation);
}

ShortText register_name(const Checker *checker, unsigned reg) {
    Arena *arena = checker->machine->arena;
    ArenaMark mark = arena_mark(arena);
    Buffer buffer = {.arena = arena};
    if (reg >= REG_COUNT)
        buffer_printf(&buffer, "hwreg(%u)", reg - REG_COUNT);
    else
        print_register(checker->wave->chip, reg, 1, &buffer);
    ShortText name;
    (void)snprintf(name.text, sizeof name.text, "%s", buffer_c_string(&buffer));
    arena_rewind(arena, mark);
    return name;
}

static void find_facts(Checker *checker, const Step *step) {
    const Machine *machine = checker->machine;
    StepRecord **record =
        &checker->records[(step->address - machine->object->address) / sizeof(uint32_t)];
    if (!*record)
        *record = NEW(machine->arena, StepRecord);
    uint32_t indices = register_indices(checker->wave, step);
    Facts **facts = &(*record)->facts;
    while (*facts && (*facts)->indices != indices)
        facts = &(*facts)->other_indices;
    if (!*facts) {
        *facts = describe_step(checker->wave, step, indices);
        find_distance_rules(checker, *facts);
    }
    checker->record = *record;
    checker->facts = *facts;
}

static void before_step(void *context, const Wave *wave, const Step *step) {
    Checker *checker = context;
    WaveChecks *state = &checker->waves[wave->index];
    checker->wave = wave;
    checker->state = state;
    find_facts(checker, step);
    checker->now = (Event){checker->facts, state->time};
    for (unsigned i = 0; i < checker->check_count; i++)
        checker->checks[i](checker);

    Opcode opcode = checker->facts->opcode;
    if (opcode == OP_S_SWAPPC_B64 || opcode == OP_S_CALL_B64 || opcode == OP_S_SETPC_B64)
        state->last_call_time = state->time;
    remember(&state->history, checker->now);
    state->time += checker->facts->wait_states;
}

static void before_access(void *context, Location location, unsigned size, bool is_store) {
    check_access(context, location, size, is_store);
}

static void start_checking_wave(void *context, const Wave *wave) {
    Checker *checker = context;
    memset(&checker->waves[wave->index], 0, sizeof(WaveChecks));
    checker->waves[wave->index].time = 1;
    checker->scalar_accesses[wave->index].count = 0;
    checker->groups_started += wave->index == 0;
}

Observer checking_observer(Machine *machine) {
    const Chip *chip = &machine->kernel->chip;
    Checker *checker = NEW(machine->arena, Checker);
    checker->machine = machine;
    checker->records = NEW_ARRAY(machine->arena, StepRecord *, machine->code_words + 1);
    checker->waves = NEW_UNINITIALISED(machine->arena, WaveChecks, machine->wave_count);
    checker->scalar_accesses = NEW_ARRAY(machine->arena, ScalarAccesses, machine->wave_count);
    for (size_t i = 0; i < COUNT_OF(chip_groups) && !checker->chips; i++)
        if (chip_groups[i].family == chip->family &&
            string_starts_with(string_from(chip->name), chip_groups[i].name_start)) {
            checker->chips = chip_groups[i].chips;
            checker->members = chip_groups[i].chips | chip_groups[i].other_members;
        }
    CHECK(machine->arena->failure, checker->chips != 0);
    for (size_t i = 0; i < COUNT_OF(all_checks); i++)
        if (all_checks[i].chips & checker->chips)
            checker->checks[checker->check_count++] = all_checks[i].check;
    return (Observer){.start_wave = start_checking_wave,
                      .before_step = before_step,
                      .before_access = before_access,
                      .context = checker};
}

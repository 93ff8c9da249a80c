#include "watch.h"

#include "isa/assembly.h"
#include "machine/registers.h"
#include "machine/report.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LANES_PER_LINE = 8,
    STEPS_PER_UPDATE = 1000000,
};

#define ERASE_TO_END_OF_LINE "\033[K"

static void trace_step(void *context, const Wave *wave, const Step *step) {
    (void)context;
    Arena *arena = wave->machine->arena;
    ArenaMark mark = arena_mark(arena);
    Buffer line = {.arena = arena};
    print_wave(wave, &line);
    buffer_text(&line, ": ");
    print_step(wave->machine, step, &line);
    (void)puts(buffer_c_string(&line));
    arena_rewind(arena, mark);
}

Observer tracing_observer(void) {
    return (Observer){.before_step = trace_step};
}

// What an instruction wrote is printed when the wave comes to its next.
typedef struct {
    WaveName name;
    const Step *previous;
    uint64_t previous_exec;
    bool previous_scc;
} WaveTrace;

static bool is_same_in_all(const uint32_t *values, uint64_t lanes) {
    FOR_EACH_LANE (lane, lanes)
        if (values[lane] != values[trailing_zeros(lanes)])
            return false;
    return true;
}

static void print_lanes(const uint32_t *values, uint64_t lanes, Buffer *out) {
    if (is_same_in_all(values, lanes)) {
        buffer_printf(out, " = %08x", values[trailing_zeros(lanes)]);
        return;
    }
    for (unsigned lane = 0; lane < bit_length(lanes); lane++) {
        if (lane % LANES_PER_LINE == 0)
            buffer_printf(out, "\n      %2u:", lane);
        if (mask_has(lanes, lane))
            buffer_printf(out, " %08x", values[lane]);
        else
            buffer_text(out, " --------");
    }
}

static void print_written(const Wave *wave, Operand def, uint64_t lanes, Buffer *out) {
    if (operand_is_vector(def) ? !lanes : def.kind != OPERAND_SGPR || def.reg == REG_NULL)
        return;
    for (unsigned i = 0; i < def.dwords; i++) {
        buffer_text(out, "    ");
        print_register(wave->chip, def.reg + i, 1, out);
        if (operand_is_vector(def))
            print_lanes(vector_dword(wave, def, i), lanes, out);
        else
            buffer_printf(out, " = %08x", wave->sgprs[def.reg + i]);
        buffer_text(out, "\n");
    }
}

static void print_effects(const WaveTrace *trace, const Wave *wave, Buffer *out) {
    const Step *step = trace->previous;
    for (const Inst *inst = step->insts; inst < step->insts + step->inst_count; inst++)
        for (unsigned i = 0; i < inst->def_count; i++)
            if (!operand_overlaps(inst_defs(inst)[i], REG_EXEC, 2))
                print_written(wave, inst_defs(inst)[i], trace->previous_exec, out);
    if (wave->scc != trace->previous_scc)
        buffer_printf(out, "    scc = %d\n", wave->scc);
    if (active_lanes(wave) != trace->previous_exec)
        buffer_printf(out, "    exec = %0*" PRIx64 "\n", (int)wave->lane_count / 4,
                      active_lanes(wave));
}

static void trace_wave_step(void *context, const Wave *wave, const Step *step) {
    WaveTrace *trace = context;
    const Machine *machine = wave->machine;
    bool is_traced = wave->index == trace->name.index;
    for (unsigned axis = 0; axis < AXES; axis++)
        is_traced &= machine->group_id[axis] == trace->name.group[axis];
    if (!is_traced)
        return;
    ArenaMark mark = arena_mark(machine->arena);
    Buffer text = {.arena = machine->arena};
    if (trace->previous)
        print_effects(trace, wave, &text);
    print_step(machine, step, &text);
    (void)puts(buffer_c_string(&text));
    arena_rewind(machine->arena, mark);
    *trace = (WaveTrace){trace->name, step, active_lanes(wave), wave->scc};
}

Observer wave_tracing_observer(const Machine *machine, WaveName name) {
    const uint32_t *groups = machine->launch->groups;
    bool exists = name.index < machine->wave_count;
    for (unsigned axis = 0; axis < AXES; axis++)
        exists &= name.group[axis] < groups[axis];
    if (!exists)
        fail_at(machine->arena->failure, NO_POSITION,
                "there is no such wave to trace: the last is %u,%u,%u:%u", groups[0] - 1,
                groups[1] - 1, groups[2] - 1, machine->wave_count - 1);
    WaveTrace *trace = NEW(machine->arena, WaveTrace);
    trace->name = name;
    return (Observer){.before_step = trace_wave_step, .context = trace};
}

// The cursor is left at the start of the line, so that any other output takes its place.
static void show_progress(void *context, const Wave *wave, const Step *step) {
    (void)step;
    const Machine *machine = wave->machine;
    if (machine->steps_run % STEPS_PER_UPDATE != 0)
        return;
    Progress *progress = context;
    progress->is_shown = true;
    double finished = 0, total = 1;
    for (unsigned axis = AXES; axis-- > 0;) {
        finished = finished * machine->launch->groups[axis] + machine->group_id[axis];
        total *= machine->launch->groups[axis];
    }
    (void)fprintf(stderr,
                  "group %.0f of %.0f, %" PRIu64 " million instructions" ERASE_TO_END_OF_LINE "\r",
                  finished + 1, total, machine->steps_run / STEPS_PER_UPDATE);
}

Observer progress_observer(Progress *progress) {
    return (Observer){.before_step = show_progress, .context = progress};
}

void erase_progress(Progress *progress) {
    if (progress->is_shown)
        (void)fputs(ERASE_TO_END_OF_LINE, stderr);
    progress->is_shown = false;
}

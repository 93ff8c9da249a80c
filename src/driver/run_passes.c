// Takes one function through the planned passes, with the checks and reports that were asked for.
#include "driver/compilation.h"

#include "ir/compact.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "mir/compact.h"
#include "mir/print.h"
#include "mir/verify.h"

#include <time.h>

void charge_time(Compilation *compilation, const char *name) {
    if (!compilation->options.time_passes)
        return;
    struct timespec time;
    CHECK(compilation->arena->failure, timespec_get(&time, TIME_UTC));
    int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    double seconds = (double)(now - compilation->last_tick) * 1e-9;
    compilation->last_tick = now;
    if (!name)
        return;
    VEC_FOR_EACH (entry, &compilation->pass_times) {
        if ((*entry)->name == name || strcmp((*entry)->name, name) == 0) {
            (*entry)->seconds += seconds;
            return;
        }
    }
    wavelc_pass_time *first = NEW(compilation->arena, wavelc_pass_time);
    *first = (wavelc_pass_time){name, seconds};
    vec_push(compilation->arena, &compilation->pass_times, first);
}

void print_unit(const Unit *unit, Buffer *out) {
    if (unit->mir)
        print_mir(unit->mir, out);
    else
        print_ir(unit->ir, out);
}

void verify_unit(const Unit *unit, const char *after_pass) {
    if (unit->mir)
        verify_mir(unit->mir, after_pass);
    else
        verify_ir(unit->ir, after_pass);
}

static const Global *unit_global(const Unit *unit) {
    return unit->mir ? unit->mir->global : unit->ir->global;
}

// A MIR file can enter the pipeline anywhere; the passes that it is already beyond are left out.
static bool is_beyond(const Unit *unit, const Pass *pass) {
    return unit->mir && (pass->forms >> unit->mir->form) == 0;
}

static bool is_skipped(const Compilation *compilation, const Unit *unit, const Pass *pass) {
    if (compilation->plan.hand_picked)
        return false;
    bool optimises = compilation->settings.optimisation_level > 0 &&
                     !unit_global(unit)->attributes.optimise_none;
    return (pass->necessity == OPTIONAL && !optimises) || is_beyond(unit, pass);
}

// Numbers the optional passes as they come, and says which run, in the words of llc.
static bool is_bisected_away(Compilation *compilation, const Unit *unit, const Pass *pass) {
    if (!compilation->options.bisect || pass->necessity == REQUIRED)
        return false;
    int number = ++compilation->optional_passes_met;
    bool runs =
        compilation->options.bisect_limit < 0 || number <= compilation->options.bisect_limit;
    Buffer name = {.arena = compilation->scratch};
    print_global_name(unit_global(unit)->name, &name);
    buffer_printf(&compilation->log, "BISECT: %srunning pass (%d) %s on function (%s)\n",
                  runs ? "" : "NOT ", number, pass->name, buffer_c_string(&name) + strlen("@"));
    return !runs;
}

static void check_form(Failure *failure, const Unit *unit, const Pass *pass) {
    static const char *const form_names[] = {
        [FORM_SSA] = "machine IR in SSA form",
        [FORM_VIRTUAL] = "machine IR with virtual registers that is not in SSA form",
        [FORM_ALLOCATED] = "machine IR with physical registers",
        [FORM_FINAL] = "machine IR with physical registers",
    };
    if (unit->mir ? (pass->forms >> unit->mir->form) & 1 : !pass->on_mir)
        return;
    const Global *global = unit_global(unit);
    fail_at(failure, global->position, "the pass '%s' cannot run on '%.*s', which is %s",
            pass->name, STRING_ARGS(global->name),
            unit->mir ? form_names[unit->mir->form] : "still LLVM IR");
}

static void report_after_pass(Compilation *compilation, const Unit *unit, const Pass *pass) {
    if (compilation->options.print_after_each_pass) {
        buffer_printf(&compilation->log, "%c *** IR Dump After %s ***\n", unit->mir ? '#' : ';',
                      pass->name);
        print_unit(unit, &compilation->log);
        charge_time(compilation, "(print)");
    }
    // Verifying at once puts the blame on the pass that broke the rule.
    if (compilation->settings.verify_each_pass) {
        verify_unit(unit, pass->name);
        charge_time(compilation, "(verify)");
    }
}

static void run_pass(Compilation *compilation, Unit *unit, const Pass *pass) {
    if (pass->on_ir) {
        ir_compact_values(unit->ir);
        pass->on_ir(unit->ir);
    } else if (pass->select) {
        ArenaMark ir_end = arena_mark(compilation->function_arena);
        unit->mir = pass->select(unit->ir);
        arena_release_between(compilation->function_arena, unit->start, ir_end);
        unit->ir = NULL;
        // Only now, so that the copies can take the memory that the IR had.
        mir_compact(unit->mir);
    } else {
        pass->on_mir(unit->mir);
    }
}

void run_passes(Compilation *compilation, Unit *unit, bool stops_at_selection) {
    compilation->last_function = unit_global(unit);
    for (; unit->passes_run < compilation->plan.passes.count; unit->passes_run++) {
        const Pass *pass = compilation->plan.passes.items[unit->passes_run];
        if (pass->select && stops_at_selection)
            return;
        if (is_skipped(compilation, unit, pass) || is_bisected_away(compilation, unit, pass))
            continue;
        // llc's MIR with no virtual register is in SSA form as well as allocated.
        if (unit->mir && unit->mir->foreign && unit->mir->temps.count == 1 && pass->on_mir)
            unit->mir->form = pass->forms & ON_ALLOCATED ? FORM_ALLOCATED : FORM_SSA;
        if (compilation->plan.hand_picked && unit->mir)
            pass = row_for_form(pass, unit->mir->form);
        check_form(compilation->arena->failure, unit, pass);
        run_pass(compilation, unit, pass);
        charge_time(compilation, pass->name);
        report_after_pass(compilation, unit, pass);
        arena_reset(compilation->scratch);
    }
}

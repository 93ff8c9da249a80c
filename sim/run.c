// The step loop, and the order in which waves and work-groups take their turns.
#include "run.h"

#include "machine/report.h"
#include "machine/spaces.h"
#include "semantics/semantics.h"

#include <inttypes.h>

// A wave runs far ahead of the others, which shows up a missing barrier, but not for ever, since it
// may be spinning on something that another will write.
enum {
    STEPS_PER_TURN = 20000
};

// An instruction that is not simulated is still known to do nothing if it works lane by lane and
// every lane is off. So its waits and hazards can be checked.
static void pass_over(const Wave *wave, const Inst *inst) {
    bool is_by_lane = (inst_implicit_uses(wave->chip, inst) & IMPLICIT_EXEC) &&
                      !opcode_is(inst->opcode, OPCODE_CROSS_LANE | OPCODE_GDS_ONLY);
    for (unsigned i = 0; i < inst->def_count; i++)
        is_by_lane &= operand_is_vector(inst_defs(inst)[i]);
    if (!is_by_lane || active_lanes(wave))
        wave_fault(wave, NO_LANE, "this instruction is not simulated");
}

static void run_step(Wave *wave) {
    Machine *machine = wave->machine;
    const Step *step = fetch_step(wave);
    wave->step = step;
    if (machine->steps_run++ == machine->max_steps)
        wave_fault(wave, NO_LANE,
                   "still running after %" PRIu64 " instructions; --max-steps raises the limit",
                   machine->max_steps);
    VEC_FOR_EACH (observer, &machine->observers)
        observer->before_step(observer->context, wave, step);

    wave->pc += step->size;
    if (!step->semantics[0] || !step->semantics[step->inst_count - 1])
        pass_over(wave, &step->insts[0]);
    else if (step->inst_count == 2)
        execute_dual_issue(wave, step);
    else
        step->semantics[0]->execute(wave, &step->insts[0], step->semantics[0]);
}

// A wave that has ended no longer counts at barriers.
static uint64_t barriers_completed(const Machine *machine) {
    uint64_t completed = UINT64_MAX;
    for (unsigned i = 0; i < machine->wave_count; i++)
        if (!machine->waves[i].has_ended)
            completed = MIN(completed, machine->waves[i].barriers_signalled);
    return completed;
}

static void run_turn(Wave *wave) {
    uint64_t completed = barriers_completed(wave->machine);
    for (unsigned steps = 0; steps < STEPS_PER_TURN; steps++) {
        if (wave->has_ended || wave->barriers_awaited > completed)
            return;
        run_step(wave);
    }
}

static void start_group(Machine *machine) {
    fill_with_garbage(machine, machine->lds.bytes, machine->lds.size);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        start_wave(&machine->waves[i]);
        VEC_FOR_EACH (observer, &machine->observers)
            if (observer->start_wave)
                observer->start_wave(observer->context, &machine->waves[i]);
    }
}

static void run_group(Machine *machine) {
    start_group(machine);
    for (;;) {
        uint64_t steps_before = machine->steps_run;
        const Wave *unfinished = NULL;
        for (unsigned i = 0; i < machine->wave_count; i++) {
            run_turn(&machine->waves[i]);
            if (!machine->waves[i].has_ended)
                unfinished = &machine->waves[i];
        }
        if (!unfinished)
            return;
        if (machine->steps_run == steps_before)
            wave_fault(unfinished, NO_LANE, "deadlock: every wave waits at a barrier");
    }
}

static void allocate_waves(Machine *machine) {
    size_t scratch_bytes = (size_t)machine->scratch_size * machine->kernel->chip.wave_size;
    machine->waves = NEW_ARRAY(machine->arena, Wave, machine->wave_count);
    for (unsigned i = 0; i < machine->wave_count; i++)
        machine->waves[i] = (Wave){
            .machine = machine,
            .index = i,
            .vgprs = NEW_UNINITIALISED(machine->arena, VectorRegister, REG_COUNT - REG_VGPR0),
            .scratch = NEW_UNINITIALISED(machine->arena, uint8_t, scratch_bytes + 1)};
}

void run_dispatch(Machine *machine) {
    allocate_waves(machine);
    const uint32_t *groups = machine->launch->groups;
    uint32_t *id = machine->group_id;
    for (id[2] = 0; id[2] < groups[2]; id[2]++)
        for (id[1] = 0; id[1] < groups[1]; id[1]++)
            for (id[0] = 0; id[0] < groups[0]; id[0]++)
                run_group(machine);
}

// A caller needs the most registers of any function that it reaches, and scratch for its deepest
// chain of calls. Where that chain is unknown (recursion, a call through a pointer or into another
// object), it is charged the registers of every plain function, and the runtime sizes the stack.
#include "object/program.h"

typedef enum {
    UNSEEN,
    ON_PATH,
    CHARGED,
} Progress;

typedef struct {
    GlobalId function;
    uint32_t next_address;
} Visit;

typedef struct {
    Program *program;
    uint8_t *progress;
    CompiledFunction unknown_callee;
    VEC(Visit) path;
} Walk;

static void merge_needs(CompiledFunction *caller, const CompiledFunction *callee) {
    RegisterUse *use = &caller->registers;
    use->sgprs = MAX(use->sgprs, callee->registers.sgprs);
    use->vgprs = MAX(use->vgprs, callee->registers.vgprs);
    use->agprs = MAX(use->agprs, callee->registers.agprs);
    use->vcc |= callee->registers.vcc;
    use->flat_scratch |= callee->registers.flat_scratch;
    caller->resources.uses_dynamic_stack |= callee->resources.uses_dynamic_stack;
}

static void charge(Walk *walk, CompiledFunction *caller) {
    const Program *program = walk->program;
    uint32_t deepest = 0;
    if (caller->resources.has_indirect_calls)
        merge_needs(caller, &walk->unknown_callee);
    VEC_FOR_EACH (address, &caller->addresses) {
        if (module_global(program->module, address->target)->kind != GLOBAL_FUNCTION)
            continue;
        const CompiledFunction *callee = program->functions[address->target];
        if (!callee || walk->progress[address->target] == ON_PATH)
            callee = &walk->unknown_callee;
        merge_needs(caller, callee);
        deepest = MAX(deepest, callee->resources.scratch_bytes);
    }
    caller->resources.scratch_bytes += deepest;
    check_resources(program->arena->failure, caller);
}

static void enter(Walk *walk, GlobalId id) {
    const CompiledFunction *function = walk->program->functions[id];
    if (!function || !function->has_calls || walk->progress[id] != UNSEEN)
        return;
    walk->progress[id] = ON_PATH;
    vec_push(walk->program->arena, &walk->path, (Visit){id, 0});
}

static void charge_from(Walk *walk, GlobalId root) {
    for (enter(walk, root); walk->path.count;) {
        Visit *visit = &vec_last(&walk->path);
        CompiledFunction *function = walk->program->functions[visit->function];
        if (visit->next_address < function->addresses.count) {
            enter(walk, function->addresses.items[visit->next_address++].target);
        } else {
            charge(walk, function);
            walk->progress[vec_pop(&walk->path).function] = CHARGED;
        }
    }
}

void charge_callees(Program *program) {
    uint32_t count = program->module->globals.count;
    Walk walk = {.program = program,
                 .progress = NEW_ARRAY(program->arena, uint8_t, count),
                 .unknown_callee = {.registers.vcc = true, .resources.uses_dynamic_stack = true}};
    for (GlobalId id = 1; id < count; id++)
        if (program->functions[id] && !program->functions[id]->is_kernel)
            merge_needs(&walk.unknown_callee, program->functions[id]);
    for (GlobalId id = 1; id < count; id++)
        charge_from(&walk, id);
}

// Compiles a module: reads it, takes each function that is needed through the pipeline, and writes
// the output.
#include "driver/compilation.h"

#include "mir/callee_facts.h"
#include "mir/foreign.h"
#include "mir/print.h"
#include "object/placement.h"
#include "object/program.h"
#include "opt/inline_policy.h"
#include "read/read.h"
#include "select/lds_plan.h"

// A function that waits, just before selection, for its callees to be compiled.
typedef struct {
    GlobalId id;
    Unit unit;
    IndexList callees;
} Waiting;

// The globals that belong in the output. Those that other modules can see are there from the
// start; the rest join when finished code or data turns out to name them.
typedef struct {
    Arena *arena;
    const Module *module;
    bool *needed;
    IndexList queue;
    uint32_t queue_position;
    bool *started;
    bool *finished;
    atomic_bool *claims;
    const CalleeFacts **callees;
    VEC(Waiting) path;
    ArenaMark last_finished;
} Needs;

static void need(Needs *needs, GlobalId id) {
    if (needs->needed[id])
        return;
    needs->needed[id] = true;
    vec_push(needs->arena, &needs->queue, id);
}

static uint64_t body_size(const Needs *needs, GlobalId id) {
    const Global *global = module_global(needs->module, id);
    return global->body_end - global->body_start;
}

// Threads that end on small functions end at nearly the same time.
static void put_small_functions_last(Needs *needs) {
    uint64_t total = 0;
    VEC_FOR_EACH (id, &needs->queue)
        total += body_size(needs, *id);
    GlobalId *first_small = needs->queue.items;
    VEC_FOR_EACH (id, &needs->queue) {
        GlobalId function = *id;
        if (2 * body_size(needs, function) * needs->queue.count > total) {
            *id = *first_small;
            *first_small++ = function;
        }
    }
}

static Needs find_visible_globals(const Compilation *compilation, const Module *module) {
    Needs needs = {.arena = compilation->arena, .module = module};
    needs.needed = NEW_ARRAY(needs.arena, bool, module->globals.count);
    needs.started = NEW_ARRAY(needs.arena, bool, module->globals.count);
    needs.finished = NEW_ARRAY(needs.arena, bool, module->globals.count);
    needs.claims = compilation->claims;
    needs.callees = NEW_ARRAY(needs.arena, const CalleeFacts *, module->globals.count);
    needs.last_finished = arena_mark(compilation->function_arena);
    for (GlobalId id = 1; id < module->globals.count; id++) {
        const Global *global = module_global(module, id);
        if (global_is_exported(global) ||
            (global_has_own_definition(global) && compilation->plan.hand_picked))
            need(&needs, id);
    }
    if (needs.claims)
        put_small_functions_last(&needs);
    return needs;
}

static void need_globals_of_ir(Needs *needs, const Function *function) {
    const uint32_t *uses = ir_count_uses(function);
    for (ValueId id = 1; id < function->value_count; id++)
        if (uses[id] && ir_value(function, id)->op == IR_GLOBAL)
            need(needs, ir_value(function, id)->index);
}

static void need_globals_of_mir(Needs *needs, const MirFunction *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            for (uint32_t i = 0; i < inst->source_count; i++)
                if (inst_sources(inst)[i].kind == OPERAND_SYMBOL)
                    need(needs, inst_sources(inst)[i].target.index);
}

static Unit read_unit(Compilation *compilation, const Module *module, GlobalId id) {
    const Chip *chip = chip_for_function(compilation, module_global(module, id));
    Arena *arena = compilation->function_arena;
    if (!compilation->mir_file) {
        Function *function = read_function(module, id, chip, arena, compilation->scratch);
        function->call_graph = compilation->call_graph;
        function->lds_plan = compilation->lds_plan;
        return (Unit){.ir = function};
    }
    Unit unit = {
        .mir = read_mir_function(compilation->mir_file, id, chip, arena, compilation->scratch)};
    verify_unit(&unit, NULL); // The passes trust what they are given.
    if (compilation->plan.emits_code)
        lower_foreign_insts(unit.mir);
    return unit;
}

// Takes a function as far as selection.
static Unit start_function(Compilation *compilation, const Module *module, GlobalId id) {
    const Global *global = module_global(module, id);
    if (global->signature.convention == CONVENTION_GRAPHICS && !compilation->mir_file)
        fail_at(compilation->arena->failure, global->position,
                "'%.*s' has a graphics calling convention; wavelc compiles only compute code",
                STRING_ARGS(global->name));
    arena_reset(compilation->scratch);
    ArenaMark start = arena_mark(compilation->function_arena);
    Unit unit = read_unit(compilation, module, id);
    unit.start = start;
    arena_reset(compilation->scratch);
    charge_time(compilation, "(read function)");
    if (unit.ir)
        run_passes(compilation, &unit, true);
    return unit;
}

static void finish_function(Compilation *compilation, Unit *unit) {
    if (unit->ir || unit->mir->blocks.count)
        run_passes(compilation, unit, false);
    // In a MIR file, a pseudo instruction with odd registers may have become something illegal.
    if (compilation->mir_file && compilation->plan.emits_code)
        verify_unit(unit, "the last pass");
}

// False if another thread was first.
static bool claim(Needs *needs, GlobalId id) {
    return !needs->claims || !atomic_exchange(&needs->claims[id], true);
}

// The next needed function with a body, or 0. Variables and aliases on the way pass the need on.
static GlobalId next_needed_function(Needs *needs) {
    while (needs->queue_position < needs->queue.count) {
        GlobalId id = needs->queue.items[needs->queue_position++];
        const Global *global = module_global(needs->module, id);
        if (!global_has_own_definition(global) || needs->started[id])
            continue;
        if (global->kind == GLOBAL_FUNCTION && claim(needs, id))
            return id;
        if (global->kind == GLOBAL_ALIAS)
            need(needs, global->aliasee);
        VEC_FOR_EACH (address, &global->addresses)
            need(needs, address->target);
    }
    return 0;
}

static IndexList list_callees(const Function *function) {
    IndexList callees = {0};
    if (!ir_may_have(function, IR_CALL))
        return callees;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = ir_value(function, *id);
            GlobalId callee = value->op == IR_CALL ? direct_callee(function, value) : 0;
            if (callee && global_has_own_definition(module_global(function->module, callee)))
                vec_push(function->arena, &callees, callee);
        }
    }
    return callees;
}

static void begin_waiting(Compilation *compilation, Needs *needs, GlobalId id) {
    need(needs, id);
    claim(needs, id);
    needs->started[id] = true;
    Waiting waiting = {.id = id, .unit = start_function(compilation, needs->module, id)};
    if (waiting.unit.ir) {
        waiting.unit.ir->callees = needs->callees;
        waiting.callees = list_callees(waiting.unit.ir);
    }
    vec_push(needs->arena, &needs->path, waiting);
}

// Compiles another needed function, and returns it, or 0 if there is none. Callees come before
// their callers, unless they are recursive. The unit lasts until the next call.
static GlobalId compile_next(Compilation *compilation, Needs *needs, Unit *unit) {
    arena_rewind(compilation->function_arena, needs->last_finished);
    if (needs->path.count == 0) {
        GlobalId root = next_needed_function(needs);
        if (!root)
            return 0;
        begin_waiting(compilation, needs, root);
    }
    while (vec_last(&needs->path).callees.count) {
        GlobalId callee = vec_pop(&vec_last(&needs->path).callees);
        if (!needs->started[callee])
            begin_waiting(compilation, needs, callee);
        else if (!needs->finished[callee])
            compilation->met_recursion = true;
    }
    Waiting ready = vec_pop(&needs->path);
    *unit = ready.unit;
    finish_function(compilation, unit);
    // The linker may put another definition in the place of a weak one.
    if (!compilation->mir_file && unit->mir && !unit->mir->is_kernel &&
        !global_is_weak(unit->mir->global))
        needs->callees[ready.id] = gather_callee_facts(needs->arena, unit->mir);
    needs->finished[ready.id] = true;
    needs->last_finished = unit->start;
    return ready.id;
}

static void compile_mir_to_text(Compilation *compilation, const MirFile *file) {
    bool prints = compilation->options.output != WAVELC_OUTPUT_NONE;
    if (prints && file->module_text.length)
        print_mir_module(file->module_text, NULL, &compilation->output);
    for (GlobalId id = 1; id < file->module->globals.count; id++) {
        if (!mir_file_has_function(file, id))
            continue;
        arena_reset(compilation->function_arena);
        Unit unit = start_function(compilation, file->module, id);
        finish_function(compilation, &unit);
        if (prints)
            print_unit(&unit, &compilation->output);
        charge_time(compilation, "(print)");
    }
}

// For a pipeline that stops early. Functions are printed in the order of the module.
static void compile_to_text(Compilation *compilation, const Module *module) {
    Buffer *texts = NEW_ARRAY(compilation->arena, Buffer, module->globals.count);
    Needs needs = find_visible_globals(compilation, module);
    Unit unit;
    for (GlobalId id; (id = compile_next(compilation, &needs, &unit));) {
        if (unit.mir)
            need_globals_of_mir(&needs, unit.mir);
        else
            need_globals_of_ir(&needs, unit.ir);
        if (compilation->options.output == WAVELC_OUTPUT_NONE)
            continue;
        if (unit.mir && compilation->inputs.count > 1)
            fail_at(compilation->arena->failure, NO_POSITION,
                    "MIR holds its module as text, so it cannot be written from several inputs");
        if (unit.mir && compilation->inputs.items[0].bitcode)
            fail_at(compilation->arena->failure, NO_POSITION,
                    "MIR holds its module as text, so it cannot be written from bitcode; "
                    "llvm-dis turns that into text");
        if (unit.mir && compilation->output.count == 0)
            print_mir_module(compilation->inputs.items[0].bytes, module, &compilation->output);
        texts[id].arena = compilation->arena;
        print_unit(&unit, &texts[id]);
        charge_time(compilation, "(print)");
    }
    for (GlobalId id = 1; id < module->globals.count; id++)
        buffer_append(&compilation->output, texts[id].items, texts[id].count);
}

void finish_program(Compilation *compilation, Program *program) {
    // The functions are done with their arena, whose pages cost no further faults.
    arena_reset(compilation->function_arena);
    program->arena = compilation->output.arena = compilation->function_arena;
    charge_callees(program);
    check_stored_size(program);
    describe_kernels(compilation, program);
    warn_of_link_slips(compilation, program);
    switch (compilation->options.output) {
    case WAVELC_OUTPUT_CODE_OBJECT: write_code_object(program, &compilation->output); break;
    case WAVELC_OUTPUT_OBJECT: write_relocatable(program, &compilation->output); break;
    case WAVELC_OUTPUT_ASSEMBLY: write_assembly(program, &compilation->output); break;
    case WAVELC_OUTPUT_NONE: break;
    }
    charge_time(compilation, "(write)");
}

Program compile_functions(Compilation *compilation, const Module *module) {
    Needs needs = find_visible_globals(compilation, module);
    Program program = new_program(compilation->arena, module, needs.needed,
                                  compilation->options.output == WAVELC_OUTPUT_ASSEMBLY);
    program.keeps_listings = compilation->options.list_kernels;
    Unit unit;
    for (GlobalId id; (id = compile_next(compilation, &needs, &unit));) {
        if (!unit.mir)
            fail_at(compilation->arena->failure, module_global(module, id)->position,
                    "no instructions were selected: for LLVM IR, the pipeline must include "
                    "amdgpu-isel");
        const CompiledFunction *compiled = program_add_function(&program, unit.mir);
        VEC_FOR_EACH (address, &compiled->addresses)
            need(&needs, address->target);
        charge_time(compilation, "(encode)");
    }
    return program;
}

static Module *read_all_inputs(Compilation *compilation) {
    Input *inputs = compilation->inputs.items;
    VEC_FOR_EACH (input, &compilation->inputs)
        if (compilation->options.default_attributes && !input->is_library)
            input->default_attributes = string_from(compilation->options.default_attributes);
    if (compilation->options.language == WAVELC_LANGUAGE_IR)
        return read_inputs(compilation->arena, inputs, compilation->inputs.count,
                           &compilation->settings, compilation->function_arena,
                           compilation->scratch);
    if (compilation->inputs.count > 1 || inputs->is_library)
        fail_at(compilation->arena->failure, NO_POSITION, "machine IR cannot be linked");
    compilation->mir_file =
        read_mir_file(compilation->arena, inputs->bytes, &compilation->settings);
    return compilation->mir_file->module;
}

Module *prepare_module(Compilation *compilation) {
    charge_time(compilation, NULL);
    begin_settings(compilation);
    compilation->plan = plan_passes(compilation->arena, &compilation->options);
    Module *module = read_all_inputs(compilation);
    require_library_controls(compilation, module);
    complete_settings(compilation, module);
    compilation->call_graph = new_call_graph(compilation->arena);
    compilation->lds_plan = new_lds_plan(compilation->arena);
    charge_time(compilation, "(read module)");
    return module;
}

void compile_module(Compilation *compilation) {
    const Module *module = prepare_module(compilation);
    if (compilation->plan.emits_code) {
        Program program = compile_functions(compilation, module);
        finish_program(compilation, &program);
    } else if (compilation->mir_file) {
        compile_mir_to_text(compilation, compilation->mir_file);
    } else {
        compile_to_text(compilation, module);
    }
}

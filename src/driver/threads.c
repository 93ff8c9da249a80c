// Each thread reads the module for itself, which takes little time since bodies are only skimmed.
// So they share nothing but a flag for each function, by which the first to come claims it. A
// thread also compiles the callees of what it has claimed, since a caller's code depends on them.
//
// What a function compiles to must not depend on the functions before it. Where it might (an error,
// a warning, recursion, functions that disagree on the target), the threads' work is thrown away.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for affinity.

#include "driver/threads.h"

#include "opt/inline_policy.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 256
};

typedef struct Worker {
    struct Worker *next;
    Workspace workspace;
    pthread_t thread;
    bool is_running;
    bool has_result;
    Program program;
    Workers *crew;
} Worker;

bool wants_threads(const Compilation *compilation) {
    const wavelc_options *options = &compilation->options;
    return options->threads > 1 && options->language == WAVELC_LANGUAGE_IR &&
           !options->print_after_each_pass && !options->time_passes && !options->bisect;
}

// The flags belong to whichever thread has read the module first.
static atomic_bool *shared_claims(Workers *workers, Arena *arena, const Module *module) {
    atomic_bool *own = NEW_ARRAY(arena, atomic_bool, module->globals.count);
    atomic_bool *earlier = NULL;
    return atomic_compare_exchange_strong(&workers->claims, &earlier, own) ? own : earlier;
}

// Returns whether the result is what any order of the functions would give.
static bool compile_share(Compilation *compilation, Workers *workers, const Module *module,
                          Program *program) {
    compilation->claims = shared_claims(workers, compilation->arena, module);
    uint32_t earlier_warnings = compilation->diagnostics.count;
    *program = compile_functions(compilation, module);
    return compilation->diagnostics.count == earlier_warnings && !compilation->met_recursion &&
           !call_graph_has_cycle(compilation->call_graph);
}

static void *run_worker(void *argument) {
    Worker *worker = argument;
    Compilation *compilation = &worker->workspace.compilation;
    if (setjmp(worker->workspace.failure.unwind))
        return NULL;
    // Reading an input notes its parser in it.
    compilation->inputs.items = arena_copy(compilation->arena, compilation->inputs.items,
                                           compilation->inputs.count * sizeof(Input));
    const Module *module = prepare_module(compilation);
    worker->has_result = compile_share(compilation, worker->crew, module, &worker->program);
    return NULL;
}

static unsigned count_roots(const Module *module) {
    unsigned count = 0;
    VEC_FOR_EACH (global, &module->globals)
        count += global->kind == GLOBAL_FUNCTION && global_is_exported(global);
    return count;
}

// Some kernels queue a new thread behind its creator for milliseconds, although a processor is
// idle. So it starts on any other, and is then free to go where its creator may.
static bool start_thread(Worker *worker) {
#ifdef __GLIBC__
    cpu_set_t allowed;
    pthread_attr_t attributes;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1 &&
        pthread_attr_init(&attributes) == 0) {
        cpu_set_t others = allowed;
        CPU_CLR((size_t)sched_getcpu(), &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
        int error = pthread_create(&worker->thread, &attributes, run_worker, worker);
        pthread_attr_destroy(&attributes);
        if (!error) {
            pthread_setaffinity_np(worker->thread, sizeof allowed, &allowed);
            return true;
        }
    }
#endif
    return pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
}

// If the system grants fewer threads, the others do more.
static void start_workers(Workers *workers, const Compilation *model, unsigned threads) {
    Worker **place = &workers->first;
    for (unsigned i = 1; i < threads; i++, place = &(*place)->next) {
        *place = *place ? *place : calloc(1, sizeof(Worker));
        Worker *worker = *place;
        if (!worker)
            return;
        if (worker->is_running)
            continue;
        worker->crew = workers;
        Compilation *compilation = begin_compilation(&worker->workspace);
        compilation->inputs = model->inputs;
        compilation->options = model->options;
        worker->is_running = start_thread(worker);
    }
}

// Returns whether all that ran have a result.
static bool join_workers(Workers *workers) {
    bool succeeded = true;
    for (Worker *worker = workers->first; worker; worker = worker->next) {
        if (worker->is_running)
            succeeded &= pthread_join(worker->thread, NULL) == 0 && worker->has_result;
        worker->is_running = false;
    }
    return succeeded;
}

static void adopt_functions(Program *program, Module *module, const Program *other) {
    for (GlobalId id = 1; id < module->globals.count; id++) {
        program->needed[id] |= other->needed[id];
        if (program->functions[id] || !other->functions[id])
            continue;
        // In bitcode, a function's metadata is known only to the thread that read its body.
        module->globals.items[id] = *other->functions[id]->global;
        program->functions[id] = other->functions[id];
        program->function_count++;
        program->functions[id]->global = module_global(module, id);
    }
}

// One function's xnack or sramecc setting passes on to those that are compiled after it.
static bool agree_on_target(const Program *program, Chip *shared) {
    bool is_first = true;
    for (GlobalId id = 1; id < program->module->globals.count; id++) {
        if (!program->functions[id])
            continue;
        const Chip *own = &program->functions[id]->chip;
        if (!is_first && (own->xnack != shared->xnack || own->sramecc != shared->sramecc))
            return false;
        shared->xnack = own->xnack;
        shared->sramecc = own->sramecc;
        is_first = false;
    }
    return true;
}

static bool compile_together(Compilation *compilation, Workers *workers) {
    Compilation model = *compilation;
    model.inputs.items =
        arena_copy(compilation->arena, model.inputs.items, model.inputs.count * sizeof(Input));
    if (!plan_passes(compilation->arena, &compilation->options).emits_code)
        return false;
    // How many are worth starting is not known yet, but one can read the module meanwhile.
    atomic_store(&workers->claims, NULL);
    start_workers(workers, &model, 2);
    Module *module = prepare_module(compilation);
    start_workers(workers, &model,
                  MIN(MIN(compilation->options.threads, count_roots(module)), MAX_THREADS));

    Program program;
    bool has_result = compile_share(compilation, workers, module, &program);
    if (!join_workers(workers) || !has_result)
        return false;
    for (const Worker *worker = workers->first; worker; worker = worker->next)
        if (worker->has_result)
            adopt_functions(&program, module, &worker->program);
    if (!agree_on_target(&program, &compilation->settings.chip))
        return false;
    finish_program(compilation, &program);
    return true;
}

bool compile_on_threads(Compilation *compilation, Workers *workers) {
    for (Worker *worker = workers->first; worker; worker = worker->next)
        worker->has_result = false;
    if (setjmp(compilation->arena->failure->unwind)) {
        join_workers(workers);
        return false;
    }
    return compile_together(compilation, workers);
}

void free_workers(Workers *workers) {
    while (workers->first) {
        Worker *worker = workers->first;
        workers->first = worker->next;
        free_workspace(&worker->workspace);
        free(worker);
    }
}

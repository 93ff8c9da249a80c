// wavelc-run: runs one kernel of a code object on a strict simulator and checks its results.
#include "base/map.h"
#include "check/check.h"
#include "launch/results.h"
#include "machine/spaces.h"
#include "options.h"
#include "run.h"
#include "runtime/host.h"
#include "timing/timing.h"
#include "watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Jansson's allocator takes no context, and what a longjmp leaves behind must not be automatic.
static Failure failure;
static Arena arena = {.failure = &failure};
static Progress progress;
static Machine machine;

static void *allocate_for_jansson(size_t size) {
    return arena_allocate(&arena, size);
}

static void free_with_the_arena(void *memory) {
    (void)memory;
}

static void run_to_the_end(void) {
    run_dispatch(&machine);
    erase_progress(&progress);
    if (!drain_printf_buffer(&machine))
        fail_at(&failure, NO_POSITION, "the printf buffer holds a record that fits no format");
}

// Memory lasts from one launch to the next.
static void set_up_machine(const Options *options, const CodeObject *object, const Launch *launch) {
    Kernel *kernel = NEW(&arena, Kernel);
    *kernel = find_kernel(object, launch);
    machine = (Machine){.arena = &arena,
                        .object = object,
                        .kernel = kernel,
                        .launch = launch,
                        .is_strict = options->is_strict,
                        .max_steps = options->max_steps,
                        .allocations = machine.allocations,
                        .heap_address = machine.heap_address};
    prepare_dispatch(&machine);
    prepare_decoding(&machine);
}

// A runtime launches the kernels of the kind "init" when it loads code, and "fini" when it unloads.
static void run_kernels_of_kind(const Options *options, const CodeObject *object,
                                const char *kind) {
    StringMap launched = {0}; // A weak kernel is listed by each object that had it.
    for (size_t i = 0; i < json_array_size(object->kernels); i++) {
        const json_t *metadata = json_array_get(object->kernels, i);
        const char *name = json_string_value(json_object_get(metadata, ".name"));
        const char *own_kind = json_string_value(json_object_get(metadata, ".kind"));
        if (!name || !own_kind || strcmp(own_kind, kind) != 0 ||
            (*string_map_slot(&arena, &launched, string_from(name)))++)
            continue;
        Launch *launch = NEW(&arena, Launch);
        *launch = (Launch){name, .groups = {1, 1, 1}, .group_size = {1, 1, 1}, .dimensions = 1};
        set_up_machine(options, object, launch);
        vec_push(&arena, &machine.observers, checking_observer(&machine));
        run_to_the_end();
    }
}

static void simulate(const Options *options) {
    Bytes code = read_whole_file(&arena, options->code_path);
    static CodeObject object;
    object = load_code_object(&arena, options->code_path, code, CODE_OBJECT_ADDRESS);
    Launch launch = read_launch(&arena, options->launch_path);
    run_kernels_of_kind(options, &object, "init");
    set_up_machine(options, &object, &launch);
    VEC_FOR_EACH (index, &options->printed_buffers)
        require_buffer(&failure, &launch, *index);
    if (options->traces_one_wave)
        vec_push(&arena, &machine.observers, wave_tracing_observer(&machine, options->traced_wave));
    else if (options->traces)
        vec_push(&arena, &machine.observers, tracing_observer());
    else if (isatty(STDERR_FILENO))
        vec_push(&arena, &machine.observers, progress_observer(&progress));
    Observer checking = checking_observer(&machine);
    vec_push(&arena, &machine.observers, checking);
    Observer recording = recording_observer(&machine, checking);
    if (options->prints_statistics)
        vec_push(&arena, &machine.observers, recording);
    run_to_the_end();
    VEC_FOR_EACH (index, &options->printed_buffers)
        print_buffer(&arena, &launch, *index);
    if (options->prints_statistics)
        print_statistics(recording);
    run_kernels_of_kind(options, &object, "fini");
    if (options->dump_folder)
        dump_buffers(&arena, &launch, options->dump_folder);
    check_expectations(&arena, &launch);
}

static void run_command(int count, char **words) {
    Options options;
    if (parse_options(&arena, count, words, &options))
        simulate(&options);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_at(&failure, NO_POSITION, "cannot write to standard output");
}

int main(int count, char **words) {
    json_set_alloc_funcs(allocate_for_jansson, free_with_the_arena);
    if (setjmp(failure.unwind) != 0) {
        erase_progress(&progress);
        drain_printf_buffer(&machine); // What a kernel said before its fault may explain that.
        (void)fflush(stdout);
        (void)fprintf(stderr, "wavelc-run: error: %s\n", failure.message);
        return EXIT_FAILURE;
    }
    run_command(count, words);
    return EXIT_SUCCESS;
}

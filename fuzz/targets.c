#include "targets.h"

#include "base/buffer.h"
#include "check/check.h"
#include "machine/spaces.h"
#include "run.h"
#include "runtime/host.h"
#include "wavelc.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OPTION_O0 = 1 << 0,
    OPTION_WAVE64 = 1 << 1,
    OPTION_ASSEMBLY = 1 << 2,
    OPTION_FAST = 1 << 3,

    BYTES_PER_INPUT = 16 << 20,
    SIMULATED_STEPS = 300,
    BUFFER_BYTES = 1024,
};

typedef struct {
    String file;
    wavelc_options options;
} Case;

// Static, because Jansson's allocator takes no context, and a longjmp must not lose them.
static Failure failure;
static Arena arena = {.failure = &failure};

// The linker sends the library's calls of malloc here. A valid input can ask for gigabytes and
// minutes, so each has an allowance, beyond which the library must report that memory ran out.
static size_t bytes_allowed = SIZE_MAX;

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): the linker's names.
void *__real_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    if (size > bytes_allowed)
        return NULL;
    bytes_allowed -= size;
    return __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)

static Case split_off_options(String input) {
    uint8_t bytes[OPTION_BYTES] = {0};
    if (input.length >= OPTION_BYTES) {
        input.length -= OPTION_BYTES;
        memcpy(bytes, input.bytes + input.length, OPTION_BYTES);
    }
    unsigned flags = bytes[1];
    return (Case){
        input,
        {.size = sizeof(wavelc_options),
         .cpu = wavelc_cpu_name(bytes[0]),
         .features = flags & OPTION_WAVE64 ? "+wavefrontsize64" : NULL,
         .optimisation = flags & OPTION_O0 ? WAVELC_OPTIMISE_0 : WAVELC_OPTIMISE_2,
         .output = flags & OPTION_ASSEMBLY ? WAVELC_OUTPUT_ASSEMBLY : WAVELC_OUTPUT_CODE_OBJECT,
         .contraction =
             flags & OPTION_FAST ? WAVELC_CONTRACT_ALWAYS : WAVELC_CONTRACT_WHERE_FLAGGED,
         .verify_each_pass = true}};
}

static _Noreturn void report_finding(const Case *test, const char *what, const char *message) {
    const wavelc_options *options = &test->options;
    (void)fprintf(stderr, "finding: %s: %s\nwith -mcpu=%s -mattr=%s -O%d -fp-contract=%s\n", what,
                  message, options->cpu ? options->cpu : "",
                  options->features ? options->features : "",
                  (int)options->optimisation - WAVELC_OPTIMISE_0,
                  options->contraction == WAVELC_CONTRACT_ALWAYS ? "fast" : "on");
    abort();
}

static void check_message(const Case *test, const char *message) {
    bool is_mir = test->options.language == WAVELC_LANGUAGE_MIR;
    if (strstr(message, "internal error") == message ||
        (!is_mir && strstr(message, "bad machine code") == message))
        report_finding(test, "a broken invariant", message);
}

// A copy of the exact size, so that ASan sees a read past the end of the file.
static char *copy_file(const Case *test) {
    return memcpy(__real_malloc(MAX(test->file.length, 1)), test->file.bytes, test->file.length);
}

static bool ran_out_of_memory(const wavelc_result *result) {
    return !result->succeeded && strcmp(result->diagnostics[0]->message, "out of memory") == 0;
}

static const wavelc_result *compile(wavelc_context *context, const Case *test) {
    char *copy = copy_file(test);
    const wavelc_result *result = wavelc_compile(context, copy, test->file.length, &test->options);
    free(copy);
    if (result->succeeded)
        return result;
    const wavelc_diagnostic *error = result->diagnostics[result->diagnostic_count - 1];
    check_message(test, error->message);
    bool has_place = error->position != 0 && error->position <= test->file.length + 1;
    if (!has_place && !ran_out_of_memory(result))
        report_finding(test, "an error with no place", error->message);
    return result;
}

static bool compiles(const Case *test) {
    wavelc_context *context = wavelc_context_create();
    bool succeeded = compile(context, test)->succeeded;
    wavelc_context_destroy(context);
    return succeeded;
}

// The content decides which reader runs, so these two targets differ only in their seeds.
static bool fuzz_ir(String input) {
    Case test = split_off_options(input);
    return compiles(&test);
}

static String output_of(const wavelc_result *result) {
    return (String){result->output_size ? result->output : "", (uint32_t)result->output_size};
}

static bool reads_back_unchanged(Case test) {
    test.options.run_passes = "none";
    wavelc_context *contexts[] = {wavelc_context_create(), wavelc_context_create()};
    const wavelc_result *printed = compile(contexts[0], &test);
    bool accepted = printed->succeeded;
    if (accepted) {
        test.file = output_of(printed);
        const wavelc_result *again = compile(contexts[1], &test);
        if (ran_out_of_memory(again))
            accepted = false;
        else if (!again->succeeded || !string_equal(test.file, output_of(again)))
            report_finding(&test, "printed MIR does not read back",
                           again->succeeded ? "it differs" : again->diagnostics[0]->message);
    }
    wavelc_context_destroy(contexts[0]);
    wavelc_context_destroy(contexts[1]);
    return accepted;
}

static bool fuzz_mir(String input) {
    Case test = split_off_options(input);
    test.options.language = WAVELC_LANGUAGE_MIR;
    if (!reads_back_unchanged(test))
        return false;
    test.options.start_after = "amdgpu-isel";
    return compiles(&test);
}

// The file is the text of an inline assembly statement, with an operand of each common kind.
static bool fuzz_assembly(String input) {
    Case test = split_off_options(input);
    Buffer module = {.arena = &arena};
    buffer_text(&module, "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {\n"
                         "  %r = call i32 asm sideeffect \"");
    for (uint32_t i = 0; i < test.file.length; i++)
        buffer_printf(&module, "\\%02X", (uint8_t)test.file.bytes[i]);
    buffer_text(&module, "\", \"=v,v,s,v,s,i\"(i32 %x, i32 %x, ptr addrspace(1) %p, "
                         "ptr addrspace(1) %p, i32 7)\n"
                         "  store i32 %r, ptr addrspace(1) %p\n  ret void\n}\n");
    test.file = (String){module.items, module.count};
    bool succeeded = compiles(&test);
    arena_destroy(&arena);
    return succeeded;
}

static void *allocate_for_jansson(size_t size) {
    return arena_allocate(&arena, size);
}

static void free_with_the_arena(void *memory) {
    (void)memory;
}

static void make_up_arguments(const Kernel *kernel, Launch *launch) {
    launch->arguments = NEW_ARRAY(&arena, Argument, kernel->slots.count);
    VEC_FOR_EACH (slot, &kernel->slots) {
        if (string_starts_with(string_from(slot->kind), "hidden_"))
            continue;
        bool is_buffer = strcmp(slot->kind, "global_buffer") == 0;
        size_t size = is_buffer ? BUFFER_BYTES : slot->size;
        launch->arguments[launch->argument_count++] = (Argument){
            .is_buffer = is_buffer, .contents = {NEW_ARRAY(&arena, uint8_t, size + 1), size}};
    }
}

static void run_first_kernel(const CodeObject *object) {
    const char *name =
        json_string_value(json_object_get(json_array_get(object->kernels, 0), ".name"));
    Launch launch = {.kernel = name ? name : "", .groups = {1, 1, 1}, .group_size = {2, 1, 1}};
    Kernel kernel = find_kernel(object, &launch);
    make_up_arguments(&kernel, &launch);
    Machine *machine = NEW(&arena, Machine);
    *machine = (Machine){.arena = &arena,
                         .object = object,
                         .kernel = &kernel,
                         .launch = &launch,
                         .is_strict = true,
                         .max_steps = SIMULATED_STEPS};
    prepare_dispatch(machine);
    prepare_decoding(machine);
    vec_push(&arena, &machine->observers, checking_observer(machine));
    run_dispatch(machine);
}

static bool simulates(const Case *test, Bytes file) {
    if (setjmp(failure.unwind)) {
        check_message(test, failure.message);
        return false;
    }
    CodeObject object = load_code_object(&arena, "input", file, CODE_OBJECT_ADDRESS);
    run_first_kernel(&object);
    return true;
}

// The library's disassembler reads the same kind of file, so it gets a turn too.
static bool fuzz_loader(String input) {
    Case test = split_off_options(input);
    char *copy = copy_file(&test);
    wavelc_context *context = wavelc_context_create();
    const wavelc_result *result = wavelc_disassemble(context, copy, test.file.length);
    if (!result->succeeded)
        check_message(&test, result->diagnostics[0]->message);
    wavelc_context_destroy(context);

    json_set_alloc_funcs(allocate_for_jansson, free_with_the_arena);
    bool succeeded = simulates(&test, (Bytes){(uint8_t *)copy, test.file.length});
    arena_destroy(&arena);
    free(copy);
    return succeeded;
}

bool run_fuzz_target(FuzzTarget *target, String input) {
    bytes_allowed = BYTES_PER_INPUT;
    bool accepted = target(input);
    bytes_allowed = SIZE_MAX;
    return accepted;
}

FuzzTarget *find_fuzz_target(const char *name) {
    static const struct {
        const char *name;
        FuzzTarget *target;
    } targets[] = {{"text", fuzz_ir},
                   {"bitcode", fuzz_ir},
                   {"mir", fuzz_mir},
                   {"assembly", fuzz_assembly},
                   {"loader", fuzz_loader}};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].target;
    return NULL;
}

// The promises of wavelc.h that the command line cannot show.
#include "wavelc.h"

#include "base/map.h"

#include <glob.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char kernel[] = "@shared = internal addrspace(3) global [10 x i32] poison\n"
                             "define amdgpu_kernel void @k(i32 %value, i8 %byte) {\n"
                             "  store volatile i32 %value, ptr addrspace(3) @shared\n"
                             "  ret void\n"
                             "}\n";

static const wavelc_options gfx1100 = {.size = sizeof(wavelc_options), .cpu = "gfx1100"};

// The text is copied to a block of its exact size, so that ASan sees a read past its end or after
// the call.
static const wavelc_result *compile(wavelc_context *context, const char *text,
                                    const wavelc_options *options) {
    size_t size = strlen(text);
    char *copy = malloc(size);
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i];
    const wavelc_result *result = wavelc_compile(context, copy, size, options);
    free(copy);
    return result;
}

static bool same_output(const wavelc_result *a, const wavelc_result *b) {
    return a->succeeded && b->succeeded && a->output_size == b->output_size &&
           memcmp(a->output, b->output, a->output_size) == 0;
}

static void reports_resources(void **context) {
    const wavelc_result *result = compile(*context, kernel, &gfx1100);
    assert_true(result->succeeded);
    assert_memory_equal(result->output, "\177ELF", 4);
    assert_int_equal(result->kernel_count, 1);
    assert_string_equal(result->kernels[0]->name, "k");
    assert_int_equal(result->kernels[0]->lds_bytes, 40);
    assert_int_equal(result->kernels[0]->kernarg_bytes, 8);
    assert_int_equal(result->kernels[0]->wave_size, 32);
    assert_int_equal(result->kernels[0]->occupancy, 16);
}

static void reports_the_place_of_an_error(void **context) {
    const wavelc_result *result = compile(*context, "; one\r\n  nonsense\r\n", &gfx1100);
    assert_false(result->succeeded);
    assert_int_equal(result->output_size, 0);
    assert_int_equal(result->diagnostic_count, 1);
    const wavelc_diagnostic *error = result->diagnostics[0];
    assert_int_equal(error->severity, WAVELC_ERROR);
    assert_int_equal(error->line, 2);
    assert_int_equal(error->column, 3);
    assert_int_equal(error->line_offset, 7);
    assert_int_equal(error->line_length, 10);
}

// The kernel that runs the constructors is missing, and the file has no place for it.
static void keeps_a_place_within_the_input(void **context) {
    static const char mir[] = "--- |\n"
                              "  @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]\n"
                              "      [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]\n"
                              "  declare void @f()\n"
                              "...\n";
    wavelc_options options = gfx1100;
    options.language = WAVELC_LANGUAGE_MIR;
    options.start_after = "amdgpu-isel";
    const wavelc_result *result = compile(*context, mir, &options);
    assert_false(result->succeeded);
    assert_non_null(strstr(result->diagnostics[0]->message, "amdgcn.device.init"));
    assert_int_equal(result->diagnostics[0]->position, strlen(mir) + 1);
}

static void keeps_nothing_between_calls(void **context) {
    wavelc_options other = {.size = sizeof other, .cpu = "gfx942", .time_passes = true};
    assert_true(compile(*context, kernel, &other)->succeeded);
    assert_false(compile(*context, "define void @f() {", &gfx1100)->succeeded);
    const wavelc_result *again = compile(*context, kernel, &gfx1100);
    wavelc_context *fresh = wavelc_context_create();
    assert_true(same_output(again, compile(fresh, kernel, &gfx1100)));
    assert_int_equal(again->pass_time_count, 0);
    wavelc_context_destroy(fresh);
}

static void takes_options_of_other_versions(void **context) {
    wavelc_options older = {.size = offsetof(wavelc_options, features), .features = "+beyond"};
    assert_int_equal(compile(*context, kernel, &older)->diagnostic_count, 0);

    struct {
        wavelc_options known;
        int added;
    } newer = {.known = {.size = sizeof newer}};
    memset((char *)&newer + sizeof newer.known, 0, sizeof newer - sizeof newer.known);
    assert_true(compile(*context, kernel, &newer.known)->succeeded);
    newer.added = 1;
    assert_false(compile(*context, kernel, &newer.known)->succeeded);
    assert_false(compile(*context, kernel, &(wavelc_options){0})->succeeded);
}

enum {
    THREADS = 4,
    LARGEST_FILE = 1 << 16,
};

typedef struct {
    glob_t files;
    uint32_t hash; // Of all the outputs, or 0 after a failure.
} Batch;

static void *compile_batch(void *argument) {
    static const char *const chips[] = {"gfx803", "gfx942", "gfx1100", "gfx1201"};
    Batch *batch = argument;
    wavelc_context *context = wavelc_context_create();
    char *text = malloc(LARGEST_FILE);
    uint64_t hash = 0;
    bool succeeded = true;
    for (size_t i = 0; i < batch->files.gl_pathc; i++) {
        FILE *file = fopen(batch->files.gl_pathv[i], "r");
        size_t size = file ? fread(text, 1, LARGEST_FILE, file) : 0;
        succeeded &= file && fclose(file) == 0;
        wavelc_options options = {.size = sizeof options,
                                  .cpu = chips[i % COUNT_OF(chips)],
                                  .output = (wavelc_output)(i % WAVELC_OUTPUT_NONE)};
        const wavelc_result *result = wavelc_compile(context, text, size, &options);
        succeeded &= result->succeeded;
        hash = hash_mix(hash, hash_string((String){result->output, (uint32_t)result->output_size}));
    }
    batch->hash = succeeded ? (uint32_t)hash : 0;
    free(text);
    wavelc_context_destroy(context);
    return NULL;
}

// `make check-threads` runs this under ThreadSanitizer. The threads come first, so that they would
// meet in anything that is set up on first use.
static void compiles_on_several_threads(void **state) {
    (void)state;
    Batch alone = {0};
    assert_int_equal(glob("tests/run/*.ll", 0, NULL, &alone.files), 0);
    pthread_t threads[THREADS];
    Batch batches[THREADS];
    for (int i = 0; i < THREADS; i++) {
        batches[i] = alone;
        assert_int_equal(pthread_create(&threads[i], NULL, compile_batch, &batches[i]), 0);
    }
    compile_batch(&alone);
    assert_int_not_equal(alone.hash, 0);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(batches[i].hash, alone.hash);
    }
    globfree(&alone.files);
}

// The library's own threads, which ThreadSanitizer must see too.
static void shares_functions_among_threads(void **context) {
    enum {
        KERNELS = 40
    };
    char text[LARGEST_FILE] = "define i32 @f(i32 %x) noinline { %y = udiv i32 9, %x ret i32 %y }";
    for (int i = 0; i < KERNELS; i++)
        assert_true(snprintf(text + strlen(text), sizeof text - strlen(text),
                             "define amdgpu_kernel void @k%d(ptr %%p) { %%y = call i32 @f(i32 %d) "
                             "store i32 %%y, ptr %%p ret void }",
                             i, i) > 0);
    wavelc_context *other = wavelc_context_create();
    wavelc_options threaded = gfx1100;
    threaded.threads = THREADS;
    assert_true(same_output(compile(other, text, &threaded), compile(*context, text, &gfx1100)));
    wavelc_context_destroy(other);
}

// Each byte in turn is changed. Whatever the answer is, there must be one.
static void disassembles_damaged_objects(void **context) {
    const wavelc_result *result = compile(*context, kernel, &gfx1100);
    assert_true(result->succeeded);
    size_t size = result->output_size;
    char *object = memcpy(malloc(size), result->output, size);
    size_t refused = 0;
    for (size_t i = 0; i < size; i++) {
        object[i] = (char)~object[i];
        refused += !wavelc_disassemble(*context, object, size)->succeeded;
        object[i] = (char)~object[i];
    }
    assert_in_range(refused, 1, size - 1);
    assert_true(wavelc_disassemble(*context, object, size)->succeeded);
    free(object);
}

static int create_context(void **context) {
    *context = wavelc_context_create();
    return *context == NULL;
}

static int destroy_context(void **context) {
    wavelc_context_destroy(*context);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiles_on_several_threads),
        cmocka_unit_test(shares_functions_among_threads),
        cmocka_unit_test(reports_resources),
        cmocka_unit_test(reports_the_place_of_an_error),
        cmocka_unit_test(keeps_a_place_within_the_input),
        cmocka_unit_test(keeps_nothing_between_calls),
        cmocka_unit_test(takes_options_of_other_versions),
        cmocka_unit_test(disassembles_damaged_objects),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}

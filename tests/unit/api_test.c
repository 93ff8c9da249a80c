// The promises of wavelc.h that the command line cannot show.
#include "wavelc.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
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

// Returns its argument if every round gave that result.
static void *compile_repeatedly(void *expected) {
    wavelc_context *context = wavelc_context_create();
    bool same = true;
    for (int round = 0; round < 50; round++)
        same &= same_output(expected, compile(context, kernel, &gfx1100));
    wavelc_context_destroy(context);
    return same ? expected : NULL;
}

static void compiles_on_several_threads(void **context) {
    void *expected = (void *)compile(*context, kernel, &gfx1100);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_repeatedly, expected), 0);
    for (int i = 0; i < 4; i++) {
        void *outcome;
        assert_int_equal(pthread_join(threads[i], &outcome), 0);
        assert_ptr_equal(outcome, expected);
    }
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
        cmocka_unit_test(reports_resources),
        cmocka_unit_test(reports_the_place_of_an_error),
        cmocka_unit_test(keeps_nothing_between_calls),
        cmocka_unit_test(takes_options_of_other_versions),
        cmocka_unit_test(compiles_on_several_threads),
        cmocka_unit_test(disassembles_damaged_objects),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}

// MIR files damaged at random are refused with a place, or else print as text that reads back the
// same. Those that are accepted also go on through the rest of the pipeline, which must not crash.
#include "random_inst.h"
#include "wavelc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    ROUNDS = 400,
    LARGEST_FILE = 1 << 16,
};

typedef struct {
    char bytes[2 * LARGEST_FILE];
    uint32_t length;
} Text;

typedef struct {
    const char *path;
    const char *cpu;
    const char *stop_after; // For IR, which is made into MIR first.
    const char *start_after;
} Seed;

static void splice(Text *text, uint32_t start, uint32_t removed, String inserted) {
    memmove(text->bytes + start + inserted.length, text->bytes + start + removed,
            text->length - start - removed);
    memcpy(text->bytes + start, inserted.bytes, inserted.length);
    text->length += inserted.length - removed;
}

// A random stretch that lies between separators.
static String pick(uint64_t *seed, const Text *text, const char *separators) {
    uint32_t start = random_below(seed, text->length);
    uint32_t end = start;
    while (start > 0 && !strchr(separators, text->bytes[start - 1]))
        start--;
    while (end < text->length && !strchr(separators, text->bytes[end]))
        end++;
    return (String){text->bytes + start, end - start};
}

static void damage(uint64_t *seed, const Text *original, Text *text) {
    static const char *const separators[] = {"\n", ",=\n", " ,\n", " ,.:_()%$\n"};
    static const char *const oddities[] = {
        "",  "0", "1", "2",  "-1", "255", "65536", "4294967295", "$noreg", "$exec",
        "%", "(", "{", "\"", "\n", "#",   "$scc",  "%bb.0",      "$m0",    "$src_shared_base"};
    const char *unit = separators[random_below(seed, COUNT_OF(separators))];
    String old = pick(seed, text, unit);
    String new = random_below(seed, 3)
                     ? pick(seed, original, unit)
                     : string_from(oddities[random_below(seed, COUNT_OF(oddities))]);
    splice(text, (uint32_t)(old.bytes - text->bytes), old.length, new);
}

// The text is copied to a block of its exact size, so that ASan sees a read past its end.
static const wavelc_result *compile(wavelc_context *context, const Text *text,
                                    wavelc_options options) {
    char *copy = malloc(text->length);
    memcpy(copy, text->bytes, text->length);
    options.size = sizeof options;
    const wavelc_result *result = wavelc_compile(context, copy, text->length, &options);
    free(copy);
    return result;
}

static void require_success(const wavelc_result *result, const Text *input) {
    if (result->succeeded)
        return;
    const wavelc_diagnostic *error = result->diagnostics[result->diagnostic_count - 1];
    fail_msg("%s\n%.*s", error->message, (int)error->line_length,
             input->bytes + error->line_offset);
}

static void keep_output(const wavelc_result *result, Text *text) {
    require_success(result, text);
    assert_in_range(result->output_size, 0, sizeof text->bytes);
    text->length = (uint32_t)result->output_size;
    if (text->length)
        memcpy(text->bytes, result->output, text->length);
}

static void load(wavelc_context *context, const Seed *seed, Text *text) {
    FILE *file = fopen(seed->path, "r");
    assert_non_null(file);
    text->length = (uint32_t)fread(text->bytes, 1, LARGEST_FILE, file);
    fclose(file);
    if (seed->stop_after)
        keep_output(compile(context, text,
                            (wavelc_options){.cpu = seed->cpu,
                                             .output = WAVELC_OUTPUT_ASSEMBLY,
                                             .stop_after = seed->stop_after}),
                    text);
}

// Returns whether the text was accepted.
static bool check(wavelc_context *context, const Seed *seed, Text *text) {
    wavelc_options options = {.cpu = seed->cpu,
                              .output = WAVELC_OUTPUT_ASSEMBLY,
                              .language = WAVELC_LANGUAGE_MIR,
                              .start_after = seed->start_after};
    compile(context, text, options);
    options.start_after = NULL;
    options.run_passes = "none";
    const wavelc_result *result = compile(context, text, options);
    if (!result->succeeded) {
        const wavelc_diagnostic *error = result->diagnostics[result->diagnostic_count - 1];
        if (error->line == 0)
            fail_msg("'%s' has no place", error->message);
        return false;
    }
    keep_output(result, text);
    result = compile(context, text, options);
    require_success(result, text);
    String first = {text->bytes, text->length};
    for (String second = {result->output, (uint32_t)result->output_size};
         first.length || second.length;) {
        String expected = string_take_item(&first, '\n');
        String found = string_take_item(&second, '\n');
        if (!string_equal(expected, found))
            fail_msg("%.*s\nreads back as\n%.*s", STRING_ARGS(expected), STRING_ARGS(found));
    }
    return true;
}

static void survives_damage(void **state) {
    const Seed *seed = *state;
    static Text original;
    static Text text;
    wavelc_context *context = wavelc_context_create();
    load(context, seed, &original);
    uint64_t random = original.length;
    unsigned accepted = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        text = original;
        for (unsigned i = 0; i <= round % 2; i++)
            damage(&random, &original, &text);
        accepted += check(context, seed, &text);
    }
    assert_in_range(accepted, 1, ROUNDS - 1);
    wavelc_context_destroy(context);
}

#define SEED(path, cpu, ...)                                                                       \
    {                                                                                              \
        path " " cpu, survives_damage, NULL, NULL, &(Seed) {                                       \
            "tests/mir/" path, cpu, __VA_ARGS__                                                    \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        SEED("hand-written.mir", "gfx900", NULL, "amdgpu-isel"),
        SEED("halves.mir", "gfx1100", NULL, "regalloc"),
        SEED("round-trip.ll", "gfx700", "amdgpu-isel", "amdgpu-isel"),
        SEED("round-trip.ll", "gfx1201", "regalloc", "regalloc"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

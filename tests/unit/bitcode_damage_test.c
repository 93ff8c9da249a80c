// Bitcode that is cut, or damaged at random, is read or else refused with a place and a cause.
#include "random_inst.h"
#include "read/read.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#ifndef ROUNDS
#define ROUNDS 2000
#endif

enum {
    LARGEST_FILE = 1 << 16,
    MAGIC_BYTES = 4,
    CUT_STEP = 7,
};

typedef struct {
    char bytes[LARGEST_FILE];
    uint32_t length;
} File;

// These are not locals, which would lose their values in an unwinding.
static Failure failure;
static Arena arena = {.failure = &failure};

static void load(const char *command, File *file) {
    FILE *pipe = popen(command, "r"); // NOLINT(bugprone-command-processor): the command is ours.
    assert_non_null(pipe);
    file->length = (uint32_t)fread(file->bytes, 1, sizeof file->bytes, pipe);
    assert_int_equal(pclose(pipe), 0);
}

static bool reads(String input) {
    static const Settings settings = {0};
    if (setjmp(failure.unwind))
        return false;
    const Module *module = read_module(&arena, input, 1, &settings);
    for (GlobalId id = 1; id < module->globals.count; id++)
        if (module_global(module, id)->kind == GLOBAL_FUNCTION &&
            module_global(module, id)->defined)
            read_function(module, id, &settings.chip, &arena, &arena);
    return true;
}

// The bytes are copied to a block of their exact size, so that ASan sees a read past their end.
static bool is_accepted(const File *file, uint32_t length) {
    char *copy = malloc(length);
    assert_non_null(copy);
    memcpy(copy, file->bytes, length);
    bool accepted = reads((String){copy, length});
    free(copy);
    arena_destroy(&arena);
    if (!accepted && (failure.position == NO_POSITION || failure.position > length + 1))
        fail_msg("'%s' has no place in the file", failure.message);
    return accepted;
}

static void damage(uint64_t *seed, File *file) {
    uint32_t at = MAGIC_BYTES + random_below(seed, file->length - MAGIC_BYTES);
    if (random_below(seed, 4))
        file->bytes[at] ^= (char)(1 << random_below(seed, 8));
    else
        file->bytes[at] = (char)random_below(seed, UINT8_MAX + 1);
}

static void survives_damage(void **state) {
    static File original;
    static File file;
    load(*state, &original);
    assert_true(is_accepted(&original, original.length));
    // The file ends with tables that the reader may do without.
    for (uint32_t length = MAGIC_BYTES; length < original.length; length += CUT_STEP)
        assert_true(!is_accepted(&original, length) || length > original.length / 2);

    uint64_t seed = original.length;
    unsigned accepted = 0;
    file.length = original.length;
    for (unsigned round = 0; round < ROUNDS; round++) {
        memcpy(file.bytes, original.bytes, original.length);
        for (unsigned i = 0; i <= round % 3; i++)
            damage(&seed, &file);
        accepted += is_accepted(&file, file.length);
    }
    assert_in_range(accepted, 1, ROUNDS - 1);
}

int main(void) {
    static char new_bitcode[] = "llvm-as-22 < tests/read/bitcode.ll";
    static char old_bitcode[] = "llvm-as-14 < tests/read/bitcode-14.ll";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(survives_damage, new_bitcode),
        cmocka_unit_test_prestate(survives_damage, old_bitcode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

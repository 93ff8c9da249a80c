// Usage: mutate TARGET SEED ROUNDS FILE...
// Gives a fuzz target each file, and then ROUNDS changed copies of each. It needs no libFuzzer, and
// does the same on every run. Its changes to text keep to words and lines, so more of them get past
// the readers than libFuzzer's do. The input of a finding is left in the file `finding`.
#include "targets.h"

#include "base/buffer.h"
#include "data/files.h"
#include "data/numbers.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CHANGES = 3,
    CUTS_ONE_IN = 16,
    CHIPS = 48, // About as many as there are.
};

static Failure failure;
static Arena arena = {.failure = &failure};
static uint64_t random_state;

static uint32_t below(uint64_t limit) {
    return (uint32_t)(next_random(&random_state) % limit);
}

// A random stretch that lies between separators.
static String pick(String text, const char *separators) {
    uint32_t start = below(text.length + 1);
    uint32_t end = start;
    while (start > 0 && !strchr(separators, text.bytes[start - 1]))
        start--;
    while (end < text.length && !strchr(separators, text.bytes[end]))
        end++;
    return (String){text.bytes + start, end - start};
}

// Words that start alike, such as two values or two integer types, tend to fit the same places.
static String pick_alike(String text, const char *separators, String old) {
    enum {
        TRIES = 40
    };
    String word = pick(text, separators);
    for (unsigned i = 0; i < TRIES && old.length && !(word.length && *word.bytes == *old.bytes);
         i++)
        word = pick(text, separators);
    return word;
}

static String replaced(String text, String old, String replacement) {
    Buffer result = {.arena = &arena};
    uint32_t start = (uint32_t)(old.bytes - text.bytes);
    buffer_append(&result, text.bytes, start);
    buffer_string(&result, replacement);
    buffer_append(&result, old.bytes + old.length, text.length - start - old.length);
    return (String){buffer_c_string(&result), result.count};
}

static String replaced_everywhere(String text, String old, String replacement) {
    Buffer result = {.arena = &arena};
    for (uint32_t at = 0; at < text.length;) {
        bool matches = old.length && old.length <= text.length - at &&
                       memcmp(text.bytes + at, old.bytes, old.length) == 0;
        buffer_string(&result, matches ? replacement : (String){text.bytes + at, 1});
        at += matches ? old.length : 1;
    }
    return (String){buffer_c_string(&result), result.count};
}

static String change_text(String text, String donor) {
    static const char *const separators[] = {"\n", ",=\n", " ,\n", " ,()[]<>\n", " ,.:_()%$\n"};
    static const char *const oddities[] = {
        "",       "0",     "1",   "2",   "-1",  "255",  "65536", "4294967295", "poison",
        "$noreg", "$exec", "$m0", "%",   "(",   "{",    "\"",    "\n",         "%bb.0",
        "i1",     "i7",    "i64", "i96", "ptr", "half", "{}",    "<3 x i8>",   "[2 x i16]"};
    const char *unit = separators[below(COUNT_OF(separators))];
    String old = pick(text, unit);
    String new = below(4) ? pick_alike(below(2) ? text : donor, unit, old)
                          : string_from(oddities[below(COUNT_OF(oddities))]);
    bool everywhere = old.length > 1 && below(3) == 0;
    return everywhere ? replaced_everywhere(text, old, new) : replaced(text, old, new);
}

static String change_byte(String file) {
    if (file.length == 0)
        return file;
    String old = {file.bytes + below(file.length), 1};
    char new = (char)(below(4) ? *old.bytes ^ 1 << below(8) : (int)below(UINT8_MAX + 1));
    return replaced(file, old, (String){&new, 1});
}

static String without_options(String input) {
    return (String){input.bytes, input.length - OPTION_BYTES};
}

static String mutate(String input, String donor) {
    String file = without_options(input);
    bool is_text = !memchr(file.bytes, 0, file.length);
    for (unsigned changes = 1 + below(1 + below(MOST_CHANGES)); changes > 0; changes--)
        file = is_text ? change_text(file, without_options(donor)) : change_byte(file);
    if (below(CUTS_ONE_IN) == 0)
        file.length = below(file.length + 1);
    char options[OPTION_BYTES] = {below(4) ? input.bytes[input.length - OPTION_BYTES]
                                           : (char)below(CHIPS),
                                  (char)below(UINT8_MAX + 1)};
    return replaced(file, (String){file.bytes + file.length, 0}, (String){options, OPTION_BYTES});
}

static String read_input(const char *path) {
    Bytes file = read_whole_file(&arena, path);
    if (file.size < OPTION_BYTES)
        fail_at(&failure, NO_POSITION, "%s is too short", path);
    return (String){(const char *)file.bytes, (uint32_t)file.size};
}

static bool try_input(FuzzTarget *target, String input) {
    write_whole_file(&failure, "finding", (Bytes){(uint8_t *)input.bytes, input.length});
    return run_fuzz_target(target, input);
}

static void run_rounds(FuzzTarget *target, unsigned long rounds, char **paths, unsigned count) {
    unsigned long accepted = 0;
    for (unsigned i = 0; i < count; i++) {
        String original = read_input(paths[i]);
        String donor = read_input(paths[below(count)]);
        try_input(target, original);
        for (unsigned long round = 0; round < rounds; round++) {
            ArenaMark mark = arena_mark(&arena);
            accepted += try_input(target, mutate(original, donor));
            arena_rewind(&arena, mark);
        }
        arena_reset(&arena);
    }
    (void)remove("finding");
    (void)printf("%lu accepted, %lu refused\n", accepted, rounds * count - accepted);
}

int main(int count, char **words) {
    enum {
        FIRST_FILE = 4
    };
    if (setjmp(failure.unwind)) {
        (void)fprintf(stderr, "mutate: %s\n", failure.message);
        return EXIT_FAILURE;
    }
    if (count <= FIRST_FILE || !find_fuzz_target(words[1]))
        fail_at(&failure, NO_POSITION, "expected a target, a seed, a number of rounds and files");
    random_state = strtoull(words[2], NULL, 10);
    run_rounds(find_fuzz_target(words[1]), strtoul(words[3], NULL, 10), words + FIRST_FILE,
               (unsigned)(count - FIRST_FILE));
    return EXIT_SUCCESS;
}

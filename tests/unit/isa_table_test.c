// The opcode table is in order, agrees with itself, and is whole: of all opcode numbers of all
// formats, each that llvm-mc can disassemble has a row with the same mnemonic.
#include "base/map.h"
#include "isa/encoding.h"
#include "isa/layout.h"
#include "llvm_tool.h"

#include <stdarg.h>

#include <cmocka.h>

static const char *const graphics_only[] = {"v_interp_",       "exp",           "lds_param_load",
                                            "lds_direct_load", "ds_param_load", "ds_direct_load"};

static void names_are_found(void **state) {
    (void)state;
    for (unsigned opcode = OP_NONE + 1; opcode < OP_COUNT; opcode++)
        assert_int_equal(opcode_from_name(string_from(opcode_name(opcode))), opcode);
    assert_int_equal(opcode_from_name(string_from("V_ADD_F3")), OP_NONE);
    assert_int_equal(opcode_from_name(string_from("V_ADD_F320")), OP_NONE);
}

static void commuting_twice_changes_nothing(void **state) {
    (void)state;
    for (unsigned opcode = 0; opcode < OP_COUNT; opcode++) {
        const OpcodeInfo *row = &opcode_table[opcode];
        if (row->commuted == OP_NONE)
            continue;
        const OpcodeInfo *twin = &opcode_table[row->commuted];
        assert_int_equal(twin->commuted, opcode);
        assert_int_equal(twin->sources[0].type, row->sources[1].type);
        assert_int_equal(twin->sources[1].type, row->sources[0].type);
    }
}

// Instructions differ in which other fields they need set or clear. One of these suits each.
static const FieldValues fillings[] = {
    {{0}},
    {.of = {[FIELD_SOURCE0] = 256, [FIELD_DMASK] = 1, [FIELD_FORMAT] = 6, [FIELD_OP_SEL_HI] = 7}},
    {.of = {[FIELD_SOURCE0] = 256,
            [FIELD_SOURCE1] = 256,
            [FIELD_SOURCE2] = 256,
            [FIELD_OP_SEL_HI] = 7,
            [FIELD_FLAGS] = MEMORY_GDS | MEMORY_LDS,
            [FIELD_DMASK] = 3}},
    {.of = {[FIELD_SOURCE1] = 124, [FIELD_CACHE] = CACHE_GLC, [FIELD_DMASK] = 3}},
    {.of = {[FIELD_SOURCE1] = 125}},
    {.of = {[FIELD_DMASK] = 15, [FIELD_FLAGS] = MEMORY_UNORM | MEMORY_R128}},
};

static void list_words(const Chip *chip, unsigned kind, const FieldValues *values, Buffer *out) {
    uint32_t words[MAX_INST_WORDS] = {0};
    unsigned count = pack_fields(chip, kind, values, words);
    // One more word, which is a literal where one is needed, and otherwise an instruction.
    words[count] = 0xBF800000;
    for (unsigned i = 0; i < (count + 1) * 4; i++)
        buffer_printf(out, "%c%u", i == 0 ? '[' : ' ', (uint8_t)(words[i / 4] >> i % 4 * 8));
    buffer_text(out, "]\n");
}

static void list_every_number(const Chip *chip, unsigned kind, Buffer *out) {
    const Layout *layout = find_layout(chip, kind);
    if (!layout)
        return;
    for (size_t i = 0; i < COUNT_OF(fillings); i++) {
        FieldValues values = fillings[i];
        if (kind == FORMAT_GLOBAL || kind == FORMAT_SCRATCH)
            values.of[FIELD_SEGMENT] = kind == FORMAT_GLOBAL ? SEGMENT_GLOBAL : SEGMENT_SCRATCH;
        uint32_t last = layout_field_mask(layout, FIELD_OPCODE);
        for (; values.of[FIELD_OPCODE] <= last; values.of[FIELD_OPCODE]++)
            list_words(chip, kind, &values, out);
    }
}

static String first_word_without_suffix(const char *line) {
    static const char *const suffixes[] = {"_dpp", "_sdwa", "_e32", "_e64"};
    line += strspn(line, " \t");
    String word = {line, (uint32_t)strcspn(line, " \t")};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        uint32_t length = (uint32_t)strlen(suffixes[i]);
        if (word.length > length && !memcmp(line + word.length - length, suffixes[i], length))
            word.length -= length;
    }
    return word;
}

static bool is_left_out(String mnemonic) {
    for (size_t i = 0; i < COUNT_OF(graphics_only); i++)
        if (string_starts_with(mnemonic, graphics_only[i]))
            return true;
    return false;
}

static unsigned count_differences(const char *cpu) {
    Chip chip = chip_for_test(cpu, "");
    Arena arena = {0};
    Buffer text = {.arena = &arena};
    for (unsigned kind = FORMAT_SOP1; kind <= LAYOUT_SAMPLE; kind++)
        list_every_number(&chip, kind, &text);
    char *output =
        run_tool(&text, "llvm-mc-22 -triple=amdgcn -mcpu=%s -mattr=%s --disassemble 2>/dev/null",
                 cpu, chip_has(&chip, FEATURE_TRUE16) ? "+real-true16" : "");

    StringMap ours = {0};
    for (unsigned opcode = OP_COUNT - 1; opcode_format(opcode) != FORMAT_PSEUDO; opcode--) {
        Buffer mnemonic = {.arena = &arena};
        print_mnemonic(&chip, opcode, &mnemonic);
        if (chip_has_opcode(&chip, opcode))
            *string_map_slot(&arena, &ours, (String){mnemonic.items, mnemonic.count}) = opcode;
    }
    StringMap seen = {0};
    unsigned differences = 0;
    for (char *line = strtok(output, "\n"); line; line = strtok(NULL, "\n")) {
        String mnemonic = first_word_without_suffix(line);
        if (string_map_get(&seen, mnemonic) || is_left_out(mnemonic))
            continue;
        *string_map_slot(&arena, &seen, mnemonic) = 1;
        if (!string_map_get(&ours, mnemonic)) {
            print_error("%s: no row for %s\n", cpu, line);
            differences++;
        }
    }
    // The probes are only worth something if they reach the instructions that are known to exist.
    for (unsigned opcode = OP_COUNT - 1; opcode_format(opcode) != FORMAT_PSEUDO; opcode--) {
        text.count = 0;
        print_mnemonic(&chip, opcode, &text);
        bool is_two_instructions = opcode_table[opcode].source_count == MAX_SOURCE_SLOTS;
        if (chip_has_opcode(&chip, opcode) && !is_two_instructions &&
            !string_map_get(&seen, (String){text.items, text.count})) {
            print_error("%s: no probe gave %s\n", cpu, buffer_c_string(&text));
            differences++;
        }
    }
    arena_destroy(&arena);
    return differences;
}

static void the_table_is_whole(void **state) {
    (void)state;
    // Every other chip from gfx8 on has the instructions of one of these.
    static const char *const cpus[] = {
        "gfx803",  "gfx810",  "gfx900",  "gfx904",  "gfx906",       "gfx908",
        "gfx90a",  "gfx942",  "gfx950",  "gfx1010", "gfx1012",      "gfx1013",
        "gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx9-generic", "gfx9-4-generic"};
    unsigned differences = 0;
    for (size_t i = 0; i < COUNT_OF(cpus); i++)
        differences += count_differences(cpus[i]);
    assert_int_equal(differences, 0);
}

// llvm-mc cannot disassemble gfx6 and gfx7, but it can say which mnemonics they lack.
static void the_oldest_chips_lack_no_row(void **state) {
    (void)state;
    static const char *const cpus[] = {"gfx600", "gfx700"};
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        Chip chip = chip_for_test(cpus[i], "");
        Arena arena = {0};
        Buffer text = {.arena = &arena};
        for (unsigned opcode = OP_COUNT - 1; opcode_format(opcode) != FORMAT_PSEUDO; opcode--) {
            uint32_t start = text.count;
            print_mnemonic(&chip, opcode, &text);
            if (opcode_from_mnemonic(&chip, (String){text.items + start, text.count - start}))
                text.count = start;
            else
                buffer_text(&text, " v0\n");
        }
        assert_string_equal(
            run_tool(&text,
                     "llvm-mc-22 -triple=amdgcn -mcpu=%s 2>&1 | grep -A1 error: | "
                     "sed -E '/not supported on this GPU|invalid instruction/,+1d; /^--/d'",
                     cpus[i]),
            "");
        arena_destroy(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_found), cmocka_unit_test(commuting_twice_changes_nothing),
        cmocka_unit_test(the_table_is_whole), cmocka_unit_test(the_oldest_chips_lack_no_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

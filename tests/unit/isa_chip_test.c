// The table of chips against llc: names, ELF flags, target IDs, and what registers cost.
#include "llvm_tool.h"

#include <elf.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define LLC "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=%s -mattr=%s"

static void llc_has_the_same_names(void **state) {
    (void)state;
    Arena arena = {0};
    char *listed = run_tool(&(Buffer){.arena = &arena},
                            "llc-22 -mtriple=amdgcn -mcpu=help 2>&1 | "
                            "awk '/Select the .* processor/ && !/gfx125/ {print $1}' | sort -u");
    unsigned count = 0;
    for (char *name = strtok(listed, "\n"); name; name = strtok(NULL, "\n"), count++)
        chip_for_test(name, "");
    assert_non_null(chip_name_at(count - 1));
    assert_null(chip_name_at(count));
    arena_destroy(&arena);
}

static void check_elf_flags(const char *cpu, const char *attributes) {
    Arena arena = {0};
    Chip chip = chip_for_test(cpu, attributes);
    Elf64_Ehdr header;
    memcpy(&header, run_tool(&(Buffer){.arena = &arena}, LLC " -filetype=obj", cpu, attributes),
           sizeof header);
    assert_int_equal(chip_elf_flags(&chip), header.e_flags);

    Chip found;
    assert_true(chip_from_elf_flags(header.e_flags, &found));
    assert_string_equal(found.name, chip.name);
    assert_int_equal(chip_elf_flags(&found), header.e_flags);
    arena_destroy(&arena);
}

// Moves past the next `label`, and returns the number after it.
static unsigned number_after(char **text, const char *label) {
    *text = strstr(*text, label);
    assert_non_null(*text);
    return (unsigned)strtoul(*text + strlen(label), text, 10);
}

static void check_resources(const char *cpu, const char *attributes) {
    // The highest VGPR and SGPR of each kernel.
    static const unsigned highest[][2] = {{0, 44},  {0, 47},  {0, 63}, {0, 76}, {0, 85},
                                          {24, 0},  {36, 0},  {64, 0}, {96, 0}, {128, 0},
                                          {168, 0}, {192, 0}, {255, 0}};
    Arena arena = {0};
    Chip chip = chip_for_test(cpu, attributes);
    Buffer text = {.arena = &arena};
    for (unsigned i = 0; i < COUNT_OF(highest); i++)
        buffer_printf(
            &text,
            "define amdgpu_kernel void @k%u() #0 {\n"
            "  call void asm sideeffect \"\", \"~{v%u},~{s%u},~{vcc}\"()\n  ret void\n}\n",
            i, highest[i][0], MAX(highest[i][1], 20));
    buffer_text(&text, "attributes #0 = {\"amdgpu-flat-work-group-size\"=\"1,256\" "
                       "\"amdgpu-no-flat-scratch-init\" \"amdgpu-agpr-alloc\"=\"0\"}\n");
    char *assembly = run_tool(&text, LLC " 2>/dev/null", cpu, attributes);

    Buffer target = {.arena = &arena};
    buffer_text(&target, "\"amdgcn-amd-amdhsa--");
    chip_print_target_id(&chip, &target);
    buffer_char(&target, '"');
    assert_non_null(strstr(assembly, buffer_c_string(&target)));
    for (unsigned i = 0; i < COUNT_OF(highest); i++) {
        unsigned sgprs = MAX(highest[i][1], 20) + 1 + chip_extra_sgprs(&chip, true, false);
        if (!chip_has(&chip, FEATURE_BUG_SGPR_INIT))
            assert_int_equal(sgprs, number_after(&assembly, "; TotalNumSgprs:"));
        unsigned waves = chip_waves_for_vgprs(&chip, highest[i][0] + 1);
        assert_true(chip_vgprs_for_waves(&chip, waves) > highest[i][0]);
        assert_int_equal(MIN(waves, chip_waves_for_sgprs(&chip, sgprs)),
                         number_after(&assembly, "; Occupancy:"));
    }
    assert_int_equal(chip.wave_size, number_after(&assembly, ".wavefront_size:"));
    arena_destroy(&arena);
}

static void each_chip_agrees_with_llc(void **state) {
    (void)state;
    for (unsigned i = 0; chip_name_at(i); i++) {
        const char *name = chip_name_at(i);
        if (strstr(name, "generic") == name)
            continue; // These two have no number in ELF.
        check_elf_flags(name, "");
        if (strstr(name, "gfx") == name)
            check_resources(name, "");
    }
}

static void attributes_agree_with_llc(void **state) {
    (void)state;
    static const char *const targets[][2] = {{"gfx900", "-xnack"},
                                             {"gfx906", "+sramecc"},
                                             {"gfx942", "+xnack,-sramecc"},
                                             {"gfx1010", "+xnack,+wavefrontsize64"},
                                             {"gfx1030", "+wavefrontsize64"},
                                             {"gfx1100", "+wavefrontsize64,+cumode"}};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        check_elf_flags(targets[i][0], targets[i][1]);
        check_resources(targets[i][0], targets[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(llc_has_the_same_names),
                                       cmocka_unit_test(each_chip_agrees_with_llc),
                                       cmocka_unit_test(attributes_agree_with_llc)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

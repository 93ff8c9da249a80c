// LLVM writes the operand of s_delay_alu as ".id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1".
#include "mir/delay_names.h"

enum {
    DEPENDENCY_MASK = 0xF,
    SKIP_SHIFT = 4,
    SKIP_MASK = 7,
    SECOND_SHIFT = 7,
    DELAY_LIMIT = 1 << 11,
};

static const char *const dependencies[DEPENDENCY_MASK + 1] = {
    "NONE",         "VALU_DEP_1",    "VALU_DEP_2",    "VALU_DEP_3",
    "VALU_DEP_4",   "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "SALU_CYCLE_0", "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3",
    "SALU_CYCLE_4", "SALU_CYCLE_5",  "SALU_CYCLE_6",  "SALU_CYCLE_7",
};

static const char *const skips[SKIP_MASK + 1] = {"SAME",   "NEXT",   "SKIP_1", "SKIP_2",
                                                 "SKIP_3", "SKIP_4", "SKIP_5", "SKIP_6"};

bool print_delay_name(uint32_t delay, Buffer *out) {
    if (delay >= DELAY_LIMIT)
        return false;
    buffer_printf(out, ".id0_%s", dependencies[delay & DEPENDENCY_MASK]);
    if (delay >> SKIP_SHIFT)
        buffer_printf(out, "_skip_%s_id1_%s", skips[(delay >> SKIP_SHIFT) & SKIP_MASK],
                      dependencies[delay >> SECOND_SHIFT]);
    return true;
}

static unsigned scan_choice(Scanner *scanner, const char *const *choices, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (scan_take(scanner, choices[i]))
            return i;
    SCAN_FAIL(scanner, scanner->next, "unknown part of a delay");
}

bool scan_delay_name(Scanner *scanner, int64_t *delay) {
    if (!scan_take(scanner, ".id0_"))
        return false;
    *delay = scan_choice(scanner, dependencies, COUNT_OF(dependencies));
    if (scan_take(scanner, "_skip_")) {
        *delay |= scan_choice(scanner, skips, COUNT_OF(skips)) << SKIP_SHIFT;
        scan_expect(scanner, "_id1_");
        *delay |= scan_choice(scanner, dependencies, COUNT_OF(dependencies)) << SECOND_SHIFT;
    }
    return true;
}

// The wait states after an MFMA. They depend on how many passes it takes, on the unit that runs it,
// and on how the later instruction uses its registers.
#include "checker.h"

enum {
    LONGEST_DISTANCE = 20,
    SHORTEST_PASSES = 2,
    SHORT_F64_PASSES = 4,
};

typedef enum {
    USE_SAME_ADDEND, // The result is exactly the next MFMA's C.
    USE_OVERLAPPING_ADDEND,
    USE_FACTOR,
    USE_VALU_READ,
    USE_MEMORY_READ,
    USE_OVERWRITE,
    USE_ADDEND_OVERWRITE, // The earlier MFMA's C is overwritten.
} Use;

static const struct {
    const char *rule;
    const char *story;
} wordings[] = {
    [USE_SAME_ADDEND] = {"mfma-same-c", "is an MFMA's result and the next one's C"},
    [USE_OVERLAPPING_ADDEND] = {"mfma-overlap-c", "is an MFMA's result and overlaps another's C"},
    [USE_FACTOR] = {"mfma-factor", "is an MFMA's result and another's A, B or index"},
    [USE_VALU_READ] = {"mfma-read", "is an MFMA's result and is read by VALU"},
    [USE_MEMORY_READ] = {"mfma-memory", "is an MFMA's result and is read by VMEM or DS"},
    [USE_OVERWRITE] = {"mfma-overwrite", "is an MFMA's result and is overwritten"},
    [USE_ADDEND_OVERWRITE] = {"mfma-overwrite-c", "is an MFMA's C and is overwritten"},
};

typedef enum {
    UNIT_XDL,
    UNIT_F32, // Before gfx942, these run on the XDL unit too.
    UNIT_F64,
} Unit;

typedef struct {
    unsigned chip; // One group.
    Use use;
    Unit unit;
    unsigned passes;
    Unit later_unit; // These two only where the later instruction is an MFMA.
    unsigned later_passes;
} Pair;

static Unit unit_of(const Checker *checker, const Facts *facts) {
    if (is_f64_matrix(facts))
        return UNIT_F64;
    return !(checker->chips & GFX942_UP) || opcode_is(facts->opcode, OPCODE_XDL) ? UNIT_XDL
                                                                                 : UNIT_F32;
}

static unsigned after_gfx908(Pair pair) {
    switch (pair.use) {
    case USE_OVERLAPPING_ADDEND: return 2;
    case USE_FACTOR: return 4;
    case USE_VALU_READ: return pair.passes + 2;
    case USE_OVERWRITE: return pair.passes - 1;
    case USE_ADDEND_OVERWRITE: return pair.passes == SHORTEST_PASSES ? 0 : pair.passes - 3;
    default: return 0;
    }
}

static unsigned after_short_f64(Pair pair) {
    switch (pair.use) {
    case USE_SAME_ADDEND: return pair.later_unit == UNIT_F64 ? 4 : 0;
    case USE_OVERLAPPING_ADDEND: return pair.later_unit == UNIT_XDL ? 0 : 4;
    case USE_MEMORY_READ: return 9;
    case USE_ADDEND_OVERWRITE: return 0;
    default: return 6;
    }
}

static unsigned after_long_f64(Pair pair) {
    unsigned slower = pair.chip == GFX950 ? 8 : 0;
    switch (pair.use) {
    case USE_OVERLAPPING_ADDEND: return pair.later_unit == UNIT_XDL ? 0 : 9 + slower;
    case USE_FACTOR:
    case USE_VALU_READ: return 11 + slower;
    case USE_OVERWRITE: return 11;
    case USE_MEMORY_READ: return 18;
    default: return 0;
    }
}

static unsigned after_f32(Pair pair) {
    switch (pair.use) {
    case USE_SAME_ADDEND: return pair.passes == SHORTEST_PASSES ? 2 : 0;
    case USE_OVERLAPPING_ADDEND: return pair.later_unit == UNIT_XDL ? 0 : pair.passes;
    case USE_ADDEND_OVERWRITE: return 0;
    default: return pair.passes + 2;
    }
}

static unsigned after_xdl(Pair pair) {
    bool is_short = pair.passes == SHORTEST_PASSES;
    switch (pair.use) {
    case USE_SAME_ADDEND: return is_short && pair.chip != GFX90A ? 2 : 0;
    case USE_OVERLAPPING_ADDEND:
        if (pair.chip == GFX90A)
            return pair.passes + (pair.later_unit == UNIT_F64);
        return pair.passes + 1 +
               (pair.chip == GFX950 && (!is_short || pair.later_unit == UNIT_XDL));
    case USE_ADDEND_OVERWRITE: return pair.passes - 1;
    default: return pair.passes + 3 + (pair.chip == GFX950 && !is_short);
    }
}

static unsigned kept_by_llc(Pair pair) {
    if (pair.chip == GFX908)
        return after_gfx908(pair);
    if (pair.unit == UNIT_F64)
        return pair.passes == SHORT_F64_PASSES ? after_short_f64(pair) : after_long_f64(pair);
    return pair.unit == UNIT_F32 ? after_f32(pair) : after_xdl(pair);
}

// Where the manuals ask for more than llc gives.
static unsigned documented(Pair pair) {
    unsigned kept = kept_by_llc(pair);
    bool is_forwarded =
        pair.passes == pair.later_passes && (pair.unit == pair.later_unit || pair.unit == UNIT_F32);
    if (pair.use == USE_SAME_ADDEND && !is_forwarded)
        pair.use = USE_OVERLAPPING_ADDEND;
    if (pair.chip == GFX942 && pair.unit == UNIT_F32 && pair.use == USE_OVERLAPPING_ADDEND)
        return pair.passes;
    if (pair.unit == UNIT_F64 && pair.use == USE_OVERWRITE)
        pair.use = USE_VALU_READ;
    return MAX(kept, kept_by_llc(pair));
}

static void check_pair(Checker *checker, Event earlier, Use use, unsigned reg, bool is_nearest) {
    const Chip *chip = checker->wave->chip;
    Pair pair = {.chip = checker->chips,
                 .use = use,
                 .unit = unit_of(checker, earlier.facts),
                 .passes = inst_passes(chip, earlier.facts->inst)};
    if (checker->facts->kind == KIND_MATRIX) {
        pair.later_unit = unit_of(checker, checker->facts);
        pair.later_passes = inst_passes(chip, checker->facts->inst);
    }
    unsigned kept = kept_by_llc(pair), needed = 0;
    for (unsigned left = checker->members; left; left &= left - 1) {
        pair.chip = 1U << trailing_zeros(left);
        needed = MAX(needed, documented(pair));
    }
    uint64_t found = wait_states_since(checker, earlier);
    if (found >= needed)
        return;
    // llc looks only at the nearest MFMA that touches an operand.
    Severity severity =
        found < kept && is_nearest ? kept_within_functions(checker, earlier) : SEVERITY_WARNING;
    report_distance(checker, wordings[use].rule, severity, earlier, reg, wordings[use].story,
                    needed);
}

static Use use_of_result(const Checker *checker, const Span *span, const Facts *mfma) {
    Operand result = inst_defs(mfma->inst)[0];
    if (span->role == ROLE_ADDEND)
        return span->first == result.reg && span->count == result.dwords ? USE_SAME_ADDEND
                                                                         : USE_OVERLAPPING_ADDEND;
    if (span->role & ROLE_WRITE)
        return USE_OVERWRITE;
    if (checker->facts->kind == KIND_MATRIX)
        return USE_FACTOR;
    return checker->facts->kind & KIND_VALU ? USE_VALU_READ : USE_MEMORY_READ;
}

static void check_span(Checker *checker, const Span *span, unsigned role_in_mfma) {
    bool is_nearest = true;
    for (unsigned age = 0;; age++) {
        Event earlier = recall(&checker->state->matrix_history, age);
        if (!earlier.facts || wait_states_since(checker, earlier) >= LONGEST_DISTANCE)
            return;
        unsigned reg = register_within(span, earlier.facts, (Pick){FILE_VECTOR, role_in_mfma});
        if (reg == REG_NONE)
            continue;
        Use use = role_in_mfma == ROLE_ADDEND ? USE_ADDEND_OVERWRITE
                                              : use_of_result(checker, span, earlier.facts);
        check_pair(checker, earlier, use, reg, is_nearest);
        is_nearest = false;
        // Its result has replaced whatever came before.
        if (use == USE_SAME_ADDEND)
            return;
    }
}

void check_matrix_distances(Checker *checker) {
    const Facts *facts = checker->facts;
    bool is_mfma = facts->kind == KIND_MATRIX;
    if (checker->state->matrix_history.count > 0)
        FOR_EACH_SPAN (span, facts, ((Pick){FILE_VECTOR, is_mfma ? ROLE_READ : ROLE_ANY})) {
            check_span(checker, span, ROLE_RESULT);
            if (span->role & ROLE_WRITE)
                check_span(checker, span, ROLE_ADDEND);
        }
    if (is_mfma)
        remember(&checker->state->matrix_history, checker->now);
}

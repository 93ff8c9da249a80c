// The wait states after an MFMA. They depend on how many passes it takes, on the unit that runs it,
// and on what the later instruction does with its registers.
#include "schedule/hazard_rules.h"

typedef struct {
    unsigned same_accumulator; // The next MFMA accumulates into exactly the result.
    unsigned overlapping_accumulator;
    unsigned read_as_factor;
    unsigned read_by_valu;
    unsigned read_by_memory;
    unsigned overwritten;
    unsigned accumulator_overwritten;
} Distances;

static bool operands_overlap(Operand a, Operand b) {
    return operand_is_physical(b) && operand_overlaps(a, b.reg, b.dwords);
}

static bool is_f64(const Inst *inst) {
    return opcode_table[inst->opcode].defs[0].type == SLOT_F64;
}

static Distances separate_file_distances(unsigned passes) {
    return (Distances){0, 2, 4, passes + 2, 0, passes - 1, passes == 2 ? 0 : passes - 3};
}

static Distances f64_distances(const Chip *chip, unsigned passes, const Inst *later) {
    bool has_xdl = chip_has(chip, FEATURE_HAZARD_FORWARDING);
    bool is_free = has_xdl ? opcode_is(later->opcode, OPCODE_XDL) : !is_f64(later);
    if (passes == 4)
        return (Distances){4, is_free ? 0 : 4, 6, 6, 9, 6, 0};
    return (Distances){0, is_free ? 0 : passes + 1, passes + 3, passes + 3, 18, passes + 3, 0};
}

static Distances distances_after(const Chip *chip, const Inst *matrix, const Inst *later) {
    unsigned passes = opcode_passes(chip, matrix->opcode);
    if (!chip_has(chip, FEATURE_UNIFIED_VGPR_FILE))
        return separate_file_distances(passes);
    if (is_f64(matrix))
        return f64_distances(chip, passes, later);
    unsigned done = passes + 3;
    if (!chip_has(chip, FEATURE_HAZARD_FORWARDING))
        return (Distances){0, passes + is_f64(later), done, done, done, done, passes - 1};

    unsigned same = passes == 2 ? 2 : 0;
    bool into_xdl = opcode_is(later->opcode, OPCODE_XDL);
    if (!opcode_is(matrix->opcode, OPCODE_XDL))
        return (Distances){same, passes, done - 1, done - 1, done - 1, done - 1, 0};
    unsigned overlapping = passes + 1;
    if (chip_has(chip, FEATURE_GFX950_INSTS)) {
        overlapping += passes > 2 || into_xdl;
        done += passes > 2;
    }
    return (Distances){same, overlapping, done, done, done, done, passes - 1};
}

static Operand accumulator_of(const Inst *matrix) {
    return inst_sources(matrix)[MATRIX_ACCUMULATOR + opcode_is(matrix->opcode, OPCODE_SPARSE)];
}

static unsigned before_next_matrix(const Chip *chip, const Inst *matrix, const Inst *next) {
    Operand result = inst_defs(matrix)[0];
    Distances distances = distances_after(chip, matrix, next);
    unsigned factor_count = MATRIX_ACCUMULATOR + opcode_is(next->opcode, OPCODE_SPARSE);
    for (unsigned i = 0; i < factor_count; i++)
        if (operands_overlap(inst_sources(next)[i], result))
            return distances.read_as_factor;
    Operand accumulator = accumulator_of(next);
    if (!operands_overlap(accumulator, result))
        return 0;
    bool is_same = accumulator.reg == result.reg && accumulator.dwords == result.dwords &&
                   opcode_passes(chip, matrix->opcode) == opcode_passes(chip, next->opcode) &&
                   !(chip_has(chip, FEATURE_HAZARD_FORWARDING) &&
                     opcode_is(matrix->opcode, OPCODE_XDL) && !opcode_is(next->opcode, OPCODE_XDL));
    return is_same ? distances.same_accumulator : distances.overlapping_accumulator;
}

unsigned matrix_wait_states(const Chip *chip, const Inst *matrix, const Inst *later) {
    if (opcode_is(later->opcode, OPCODE_MATRIX))
        return before_next_matrix(chip, matrix, later);
    Operand result = inst_defs(matrix)[0];
    bool reads = reads_operand(later, result);
    bool overwrites = writes_operand(later, result);
    bool overwrites_accumulator = writes_operand(later, accumulator_of(matrix));
    if (!reads && !overwrites && !overwrites_accumulator)
        return 0;
    Distances distances = distances_after(chip, matrix, later);
    unsigned needed = overwrites_accumulator ? distances.accumulator_overwritten : 0;
    if (overwrites)
        needed = MAX(needed, distances.overwritten);
    if (reads)
        needed = MAX(needed, opcode_is_valu(later->opcode) ? distances.read_by_valu
                                                           : distances.read_by_memory);
    return needed;
}

// From an address to a Step. All that does not depend on the wave's state is checked here, once.
#include "isa/encoding.h"
#include "isa/legality.h"
#include "machine/registers.h"
#include "machine/report.h"
#include "run.h"
#include "semantics/semantics.h"

#include <inttypes.h>

static const SemanticsTable *const families[] = {
    &integer_semantics,       &float_semantics,
    &conversion_semantics,    &scaled_conversion_semantics,
    &compare_semantics,       &cross_lane_semantics,
    &matrix_semantics,        &control_semantics,
    &scalar_memory_semantics, &lds_semantics,
    &flat_semantics,          &buffer_semantics,
    &image_semantics,         &sampler_semantics,
};

void prepare_decoding(Machine *machine) {
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (size_t i = 0; i < families[family]->count; i++) {
            const Semantics *row = &families[family]->rows[i];
            CHECK(machine->arena->failure, !machine->semantics[row->opcode]);
            machine->semantics[row->opcode] = row;
        }
    VEC_FOR_EACH (segment, &machine->object->segments)
        if (segment->executable)
            machine->code_words = MAX(machine->code_words, segment->end / sizeof(uint32_t));
    machine->steps = NEW_ARRAY(machine->arena, const Step *, machine->code_words + 1);
}

// llc lets the result of a 64-bit multiply-add overlap the addend, on chips where none may.
static bool llc_would_allow(const Chip *chip, const Inst *inst) {
    Chip mended = *chip;
    Feature bug = FEATURE_BUG_MAD_64_OVERLAP;
    mended.features[bug / 64] &= ~(UINT64_C(1) << bug % 64);
    return inst_is_legal(&mended, inst);
}

static void judge_inst(Wave *wave, Step *step, unsigned half) {
    const Inst *inst = &step->insts[half];
    const char *rule = inst_broken_rule(wave->chip, inst);
    if (rule)
        report_conflict(wave, NULL,
                        llc_would_allow(wave->chip, inst) ? SEVERITY_WARNING : SEVERITY_FAULT,
                        "illegal instruction: %s", rule);
    rule = half == 1 ? dual_issue_hardware_rule(wave->chip, &step->insts[0], inst) : NULL;
    if (rule)
        wave_fault(wave, NO_LANE, "illegal instruction: %s", rule);
    for (uint32_t i = 0; i < inst_operand_count(inst); i++)
        check_register(wave, inst->operands[i]);
    step->semantics[half] = wave->machine->semantics[inst->opcode];
}

static const Step *decode_step(Wave *wave, uint64_t offset) {
    Machine *machine = wave->machine;
    const Segment *segment = segment_holding(machine->object, offset, sizeof(uint32_t));
    if (!segment || !segment->executable || offset % sizeof(uint32_t) != 0)
        wave_fault(wave, NO_LANE, "execution left the code, for address 0x%" PRIx64, wave->pc);
    uint32_t words[MAX_INST_WORDS];
    size_t word_count = MIN(MAX_INST_WORDS, (segment->end - offset) / sizeof(uint32_t));
    memcpy(words, machine->object->image.bytes + offset, word_count * sizeof(uint32_t));

    Step *step = NEW(machine->arena, Step);
    step->address = wave->pc;
    wave->step = step;
    InstBuffer decoded[2];
    step->size = decode_inst(wave->chip, words, word_count, decoded) * sizeof(uint32_t);
    if (step->size == 0)
        wave_fault(wave, NO_LANE, "0x%08x does not start an instruction of %s", words[0],
                   wave->chip->name);
    step->inst_count = decoded[0].inst.encoding == ENCODING_DUAL_X ? 2 : 1;
    for (unsigned half = 0; half < step->inst_count; half++) {
        Inst *inst = &step->insts[half];
        *inst = decoded[half].inst;
        inst->operands =
            arena_copy(machine->arena, inst->operands, inst_operand_count(inst) * sizeof(Operand));
    }
    for (unsigned half = 0; half < step->inst_count; half++)
        judge_inst(wave, step, half);
    return step;
}

const Step *fetch_step(Wave *wave) {
    Machine *machine = wave->machine;
    uint64_t offset = wave->pc - machine->object->address;
    uint64_t word = offset / sizeof(uint32_t);
    if (word < machine->code_words && offset % sizeof(uint32_t) == 0 && machine->steps[word])
        return machine->steps[word];
    const Step *step = decode_step(wave, offset);
    machine->steps[word] = step;
    return step;
}

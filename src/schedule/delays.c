// Inserts s_delay_alu, which lets other waves issue while this one's operands are not ready.
//
// Needs: the final order, with waits and hazards done. A hint only adds distance, which is safe.
#include "schedule/edits.h"
#include "schedule/hazard_roles.h"
#include "schedule/latency.h"
#include "schedule/passes.h"

enum {
    // The dependences that s_delay_alu can name: so many VALU or trans instructions back.
    VALU_DEPTH = 4,
    TRANS_DEPTH = 3,
    TRANS_DEPENDENCE = 4, // Added to a trans depth, to give its code.
    SALU_DEPENDENCE = 9,
    // One s_delay_alu may speak for two instructions that are this close.
    MAX_SKIP = 5,
    SKIP_SHIFT = 4,
    SECOND_DEPENDENCE_SHIFT = 7,
};

typedef enum {
    UNIT_VALU,
    UNIT_TRANS,
    UNIT_COUNT
} Unit;

// Each unit numbers its instructions, and a dual-issue pair is one. Time counts cycles if nothing
// else runs.
typedef struct {
    uint32_t issued[UNIT_COUNT];
    uint32_t ready_at[UNIT_COUNT][VALU_DEPTH]; // Of the latest, by their numbers modulo the depth.
    uint32_t last_writers[REG_COUNT][UNIT_COUNT];
    const Inst *salu; // The instruction just before, if it is scalar.
    uint32_t time;
} InFlight;

static unsigned halves_of(const Inst *inst) {
    return inst->encoding == ENCODING_DUAL_X ? 2 : 1;
}

static bool feeds(const Inst *producer, const Inst *consumer) {
    for (uint32_t def = 0; def < producer->def_count; def++)
        for (unsigned half = 0; half < halves_of(consumer); half++)
            if (reads_operand(&consumer[half], inst_defs(producer)[def]))
                return true;
    return false;
}

static inline void find_latest_writers(const InFlight *in_flight, const Inst *inst,
                                       uint32_t latest[UNIT_COUNT]) {
    for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++) {
        const Operand *source = &inst->operands[i];
        if (!operand_is_physical(*source) || (source->flags & REGISTER_IMPLICIT_DEF))
            continue;
        for (size_t reg = source->reg, end = reg + source->dwords; reg < end; reg++)
            for (Unit unit = 0; unit < UNIT_COUNT; unit++)
                latest[unit] = MAX(latest[unit], in_flight->last_writers[reg][unit]);
    }
}

// Returns how far back in its unit the producer is, or 0 if there is no need or way to wait for it.
static unsigned wait_for_producer(InFlight *in_flight, Unit unit, uint32_t number) {
    uint32_t depth = in_flight->issued[unit] - number + 1;
    uint32_t ready_at = in_flight->ready_at[unit][number % VALU_DEPTH];
    if (depth > (unit == UNIT_TRANS ? TRANS_DEPTH : VALU_DEPTH) || ready_at <= in_flight->time)
        return 0;
    in_flight->time = ready_at;
    return depth;
}

static unsigned dependence_of(InFlight *in_flight, const Inst *inst) {
    uint32_t latest[UNIT_COUNT] = {0};
    find_latest_writers(in_flight, inst, latest);
    if (inst->encoding == ENCODING_DUAL_X)
        find_latest_writers(in_flight, inst + 1, latest);
    unsigned trans = wait_for_producer(in_flight, UNIT_TRANS, latest[UNIT_TRANS]);
    unsigned valu = wait_for_producer(in_flight, UNIT_VALU, latest[UNIT_VALU]);
    if (valu || trans)
        return valu ? valu : TRANS_DEPENDENCE + trans;
    return in_flight->salu && feeds(in_flight->salu, inst) ? SALU_DEPENDENCE : 0;
}

// Puts all that has been issued out of reach.
static void forget_producers(InFlight *in_flight) {
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        in_flight->issued[unit] += VALU_DEPTH;
    in_flight->salu = NULL;
}

static void note_valu(InFlight *in_flight, const Inst *inst) {
    bool is_trans = opcode_is(inst->opcode, OPCODE_TRANSCENDENTAL);
    Unit unit = is_trans ? UNIT_TRANS : UNIT_VALU;
    unsigned passes = vector_passes(inst->opcode);
    uint32_t number = ++in_flight->issued[unit];
    in_flight->ready_at[unit][number % VALU_DEPTH] =
        in_flight->time + passes + (is_trans ? TRANSCENDENTAL_DEPTH : PIPELINE_DEPTH);
    in_flight->time += is_trans ? 0 : passes - 1;
    for (const Operand *result = inst_defs(inst); result < inst_sources(inst); result++)
        if (operand_is_physical(*result) && result->reg != REG_NULL)
            for (size_t reg = result->reg, end = reg + result->dwords; reg < end; reg++)
                in_flight->last_writers[reg][unit] = number;
    if (inst->encoding == ENCODING_DUAL_X)
        in_flight->last_writers[inst_defs(inst + 1)->reg][unit] = number;
}

static void note_issue(InFlight *in_flight, const Inst *inst) {
    in_flight->salu = opcode_is_salu(inst->opcode) ? inst : NULL;
    if (opcode_is_valu(inst->opcode))
        note_valu(in_flight, inst);
    else if (opcode_format(inst->opcode) >= FORMAT_DS || depctr_waits_for(inst, DEPCTR_VA_VDST))
        forget_producers(in_flight); // These wait for the VALU by themselves.
    in_flight->time++;
}

static void insert_delays_in(InFlight *in_flight, Editor *editor) {
    const InstList *insts = &editor->block->insts;
    forget_producers(in_flight);
    Operand *open_hint = NULL; // The last hint, while it has room for a second dependence.
    unsigned skip = 0;
    for (uint32_t i = 0; i < insts->count; i += halves_of(&insts->items[i])) {
        const Inst *inst = &insts->items[i];
        if (inst_takes_no_space(inst))
            continue;
        skip++;
        unsigned dependence = opcode_is_valu(inst->opcode) ? dependence_of(in_flight, inst) : 0;
        if (dependence && open_hint && skip <= MAX_SKIP) {
            open_hint->constant.low |= skip << SKIP_SHIFT | dependence << SECOND_DEPENDENCE_SHIFT;
            open_hint = NULL;
        } else if (dependence) {
            Inst hint = new_immediate_inst(editor->function, OP_S_DELAY_ALU, dependence);
            insert_before(editor, i, hint);
            open_hint = inst_sources(&hint);
            skip = 0;
        }
        note_issue(in_flight, inst);
    }
}

void insert_delays(MirFunction *function) {
    if (!chip_has(function->chip, FEATURE_DELAY_ALU))
        return;
    InFlight *in_flight = NEW(function->scratch, InFlight);
    Editor editor = {.function = function};
    VEC_FOR_EACH (block, &function->blocks) {
        begin_edits(&editor, block);
        insert_delays_in(in_flight, &editor);
        apply_edits(&editor, block);
    }
}

// The hazards between VALU instructions from gfx10 on. Their distances count VALU instructions
// only, so s_nop does not help.
#include "checker.h"

enum {
    TRANS_USE_VALUS = 6, // So many in between are enough, or this many transcendentals:
    TRANS_USE_TRANSCENDENTALS = 2,
    PARTIAL_FORWARD_VALUS_TO_READ = 5,
    PARTIAL_FORWARD_VALUS_BETWEEN_WRITES = 3,
    PARITY_VALUS = 8, // No source gives this distance; it is that of the longest other rule.
};

static const Pick vgpr_results = {FILE_VGPR, ROLE_WRITE};
static const Pick vgpr_sources = {FILE_VGPR, ROLE_READ};

static void check_trans_use(Checker *checker, const History *valu) {
    unsigned transcendentals = 0;
    for (unsigned age = 0; age < TRANS_USE_VALUS; age++) {
        Event earlier = recall(valu, age);
        if (!earlier.facts || transcendentals == TRANS_USE_TRANSCENDENTALS)
            return;
        if (earlier.facts->kind != KIND_TRANS)
            continue;
        // llc takes the halves of a register for two registers.
        Operand result = inst_defs(earlier.facts->inst)[0];
        unsigned reg = register_within(&(Span){.first = result.reg, .count = result.dwords},
                                       checker->facts, vgpr_sources);
        bool is_kept =
            common_register(earlier.facts, vgpr_results, checker->facts, vgpr_sources) != REG_NONE;
        if (reg != REG_NONE)
            report_rule(checker, "trans-use",
                        is_kept ? kept_within_functions(checker, earlier) : SEVERITY_WARNING,
                        earlier,
                        "%s is a transcendental's result and is read by VALU: needs "
                        "s_waitcnt_depctr va_vdst(0) or %d VALU instructions in between, has %u",
                        register_name(checker, reg).text, TRANS_USE_VALUS, age);
        transcendentals++;
    }
}

// How many VALU instructions ago the span was last written. `limit` if not since then.
static unsigned age_of_write(const History *valu, const Span *span, unsigned limit) {
    for (unsigned age = 0; age < limit && age < valu->count; age++)
        if (register_within(span, recall(valu, age).facts, vgpr_results) != REG_NONE)
            return age;
    return limit;
}

// llc takes each operand as a whole, and so misses two writes to the parts of one.
static void check_partial_forward(Checker *checker, const VectorHazards *state, bool by_dwords) {
    unsigned newest = PARTIAL_FORWARD_VALUS_TO_READ;
    FOR_EACH_SPAN (span, checker->facts, vgpr_sources)
        newest = age_of_write(&state->valu, span, newest);
    if (newest == PARTIAL_FORWARD_VALUS_TO_READ)
        return;
    Event exec_write = recall(&state->exec_writes, newest);
    unsigned limit = newest + 1 + PARTIAL_FORWARD_VALUS_BETWEEN_WRITES;
    FOR_EACH_REGISTER (reg, checker->facts, vgpr_sources) {
        Span dword = {.first = reg, .count = 1};
        unsigned age = age_of_write(&state->valu, by_dwords ? &dword : reg_span, limit);
        Event write = recall(&state->valu, age);
        if (age < limit && write.time < exec_write.time)
            report_rule(checker, "partial-forward",
                        by_dwords ? SEVERITY_WARNING : kept_within_functions(checker, write), write,
                        "%s and another source are written on either side of an SALU write of "
                        "exec: needs s_waitcnt_depctr va_vdst(0) or %d VALU instructions after the "
                        "later write, has %u",
                        register_name(checker, reg).text, PARTIAL_FORWARD_VALUS_TO_READ, newest);
    }
}

static void check_parity(Checker *checker, const History *valu, unsigned source) {
    const Inst *halves = checker->facts->step->insts;
    if (source >= halves[0].source_count || source >= halves[1].source_count)
        return;
    Operand x = inst_sources(&halves[0])[source], y = inst_sources(&halves[1])[source];
    if (x.kind != OPERAND_VGPR || y.kind != OPERAND_VGPR || x.reg == y.reg || (x.reg ^ y.reg) % 2)
        return;
    unsigned age = age_of_write(valu, &(Span){.first = x.reg, .count = 1}, PARITY_VALUS);
    age = age_of_write(valu, &(Span){.first = y.reg, .count = 1}, age);
    if (age < PARITY_VALUS)
        report_rule(checker, "vopd-parity", SEVERITY_WARNING, recall(valu, age),
                    "%s and %s are src%u of the two halves, and one is a recent VALU result: needs "
                    "one even and one odd register, or two separate instructions",
                    register_name(checker, x.reg).text, register_name(checker, y.reg).text, source);
}

void check_vector_forwarding(Checker *checker) {
    const Facts *facts = checker->facts;
    VectorHazards *state = &checker->state->vector;
    if ((facts->kind & KIND_VECTOR_MEMORY) || drains(facts, DEPCTR_VA_VDST))
        state->valu.count = state->exec_writes.count = 0;
    if (facts->kind == KIND_SALU && touches(facts, WRITING(FILE_EXEC)))
        state->exec_write = checker->now;
    if (!(facts->kind & KIND_VALU))
        return;
    if (checker->chips & GFX11_0)
        check_trans_use(checker, &state->valu);
    if (checker->wave->lane_count == 64) {
        check_partial_forward(checker, state, false);
        check_partial_forward(checker, state, true);
    }
    for (unsigned source = 0; facts->step->inst_count == 2 && source < 2; source++)
        check_parity(checker, &state->valu, source);
    remember(&state->valu, checker->now);
    remember(&state->exec_writes, state->exec_write);
}

static void check_wmma(Checker *checker, Event earlier) {
    Pick all_but_addend = {FILE_VGPR, ROLE_SOURCE & ~ROLE_ADDEND};
    unsigned reg = common_register(earlier.facts, vgpr_results, checker->facts, all_but_addend);
    if (reg != REG_NONE)
        report_rule(checker, "wmma", kept_within_functions(checker, earlier), earlier,
                    "%s is a WMMA's result and the next one's A, B or index: needs a VALU "
                    "instruction in between, has none",
                    register_name(checker, reg).text);
}

// The rules that one VALU instruction in between satisfies.
void check_next_valu(Checker *checker) {
    const Facts *facts = checker->facts;
    VectorHazards *state = &checker->state->vector;
    if (!(facts->kind & KIND_VALU))
        return;
    Event cmpx = state->unsettled_cmpx, previous = state->last_valu;
    if (cmpx.facts && is_permlane(facts))
        report_rule(checker, "cmpx-permlane",
                    checker->chips & GFX10_3 ? SEVERITY_WARNING
                                             : kept_within_functions(checker, cmpx),
                    cmpx,
                    "exec is written by v_cmpx before lanes are permuted: needs a VALU instruction "
                    "other than v_nop in between, has none");
    if (facts->kind == KIND_MATRIX && previous.facts && previous.facts->kind == KIND_MATRIX)
        check_wmma(checker, previous);
    if (facts->opcode != OP_V_NOP)
        state->unsettled_cmpx = is_cmpx(facts) ? checker->now : (Event){0};
    state->last_valu = checker->now;
}

// Runs of adjacent memory instructions: those that XNACK may replay whole, and hard clauses.
#include "checker.h"

enum {
    LLC_LOOK_BACK = 5, // The instructions of a run that llc compares with the next one.
    CLAUSE_LENGTH_BITS = 6,
    LONGEST_CLAUSE_GFX10 = 63,
    LONGEST_CLAUSE = 32,
};

static const Pick all_sources = {FILE_SCALAR | FILE_VECTOR, ROLE_READ};
static const Pick all_results = {FILE_SCALAR | FILE_VECTOR, ROLE_WRITE};

// llc breaks a run only once it holds a load, and on gfx10.1 only a scalar one.
static Severity severity_in_run(const Checker *checker, Event earlier) {
    const Runs *runs = &checker->state->runs;
    bool is_seen = runs->last_load.facts &&
                   wait_states_since(checker, runs->last_load) < LLC_LOOK_BACK &&
                   wait_states_since(checker, earlier) < LLC_LOOK_BACK;
    bool is_kept = checker->facts->kind == KIND_SMEM || !(checker->chips & GFX10_1);
    return is_seen && is_kept ? SEVERITY_FAULT : SEVERITY_WARNING;
}

static void report_overwrite(Checker *checker, Event earlier, unsigned reg) {
    report_rule(checker, "xnack-overwrite", severity_in_run(checker, earlier), earlier,
                "%s is both read and written in a run of memory instructions that XNACK may "
                "replay: needs another kind of instruction in between, has none",
                register_name(checker, reg).text);
}

static void check_longer_run(Checker *checker, Event previous) {
    const Facts *facts = checker->facts;
    const Runs *runs = &checker->state->runs;
    if (runs->last_load.facts && opcode_is(facts->opcode, OPCODE_STORES))
        report_rule(checker, "xnack-store", severity_in_run(checker, runs->last_load),
                    runs->last_load,
                    "a store follows a load in a run that XNACK may replay: needs another kind of "
                    "instruction in between, has none");
    FOR_EACH_REGISTER (reg, facts, all_results)
        if (runs->read_by[reg].time >= runs->start)
            report_overwrite(checker, runs->read_by[reg], reg);
    // The first instruction could overwrite its own sources for as long as it was alone.
    unsigned reg = common_register(facts, all_results, facts, all_sources);
    if (reg == REG_NONE && previous.time == runs->start)
        reg = common_register(previous.facts, all_results, previous.facts, all_sources);
    if (reg != REG_NONE)
        report_overwrite(checker, previous, reg);
}

// A load that spans two pages may deliver its first part and then be replayed. The manuals forbid
// it for any load of several dwords; llc only where the load is not aligned to its size.
static void check_lone_scalar_load(Checker *checker) {
    const Facts *facts = checker->facts;
    const Inst *inst = facts->inst;
    unsigned reg = common_register(facts, all_results, facts, all_sources);
    if (reg == REG_NONE || inst_defs(inst)[0].dwords == 1 ||
        opcode_is(facts->opcode, OPCODE_STORES))
        return;
    uint64_t address = sgpr_pair(checker->wave, inst_sources(inst)[SMEM_BASE].reg) +
                       read_scalar(checker->wave, inst_sources(inst)[SMEM_SOFFSET]) +
                       (uint64_t)inst->memory.offset;
    bool is_aligned = address % (inst_defs(inst)[0].dwords * sizeof(uint32_t)) == 0;
    report_rule(checker, "xnack-own-address", is_aligned ? SEVERITY_WARNING : SEVERITY_FAULT,
                (Event){0},
                "%s is part of the address of %s scalar load that XNACK may replay half done: "
                "needs a result in other registers",
                register_name(checker, reg).text, is_aligned ? "a" : "an unaligned");
}

void check_replay(Checker *checker) {
    const Facts *facts = checker->facts;
    Runs *runs = &checker->state->runs;
    TargetSetting xnack = checker->wave->chip->xnack;
    if (!(facts->kind & (KIND_SMEM | KIND_VMEM)) || (xnack != SETTING_ON && xnack != SETTING_ANY))
        return;
    Event previous = recall(&checker->state->history, 0);
    if (previous.facts && previous.facts->kind == facts->kind) {
        check_longer_run(checker, previous);
    } else {
        runs->start = checker->now.time;
        runs->last_load = (Event){0};
        if (facts->kind == KIND_SMEM)
            check_lone_scalar_load(checker);
    }
    FOR_EACH_REGISTER (reg, facts, all_sources)
        runs->read_by[reg] = checker->now;
    if (facts->inst->def_count > 0)
        runs->last_load = checker->now;
}

// The instructions of a clause must have equal types. 0 is for those that no clause may hold.
static unsigned clause_type(const Checker *checker, const Facts *facts) {
    enum {
        FLAT = KIND_ANY + 1,
        IMAGE = FLAT << 1,
        SAMPLE = FLAT << 2,
        RAY = FLAT << 3,
        LOADS = FLAT << 4,
        STORES = FLAT << 5,
    };
    if (facts->kind & KIND_VALU)
        return KIND_VALU;
    if (facts->kind != KIND_VMEM)
        return facts->kind & ~KIND_SALU;
    unsigned type = KIND_VMEM | (is_format(facts, FORMAT_FLAT) ? FLAT : 0) |
                    (opcode_is(facts->opcode, OPCODE_LOADS) ? LOADS : 0) |
                    (opcode_is(facts->opcode, OPCODE_STORES) ? STORES : 0);
    if ((checker->chips & GFX11) && is_format(facts, FORMAT_MIMG))
        type |= IMAGE | (is_sampling(facts) ? SAMPLE : 0) | (is_ray_query(facts) ? RAY : 0);
    return type;
}

static void check_clause_member(Checker *checker) {
    const Facts *facts = checker->facts;
    Runs *runs = &checker->state->runs;
    if ((checker->chips & GFX10_1) && is_scattered_image(facts))
        report_rule(checker, "clause-nsa", SEVERITY_FAULT, runs->clause,
                    "an NSA image instruction is in a clause: needs the clause to end before it");
    // On gfx10 an instruction of another type just ends the clause.
    if (checker->chips & GFX10)
        return;
    bool is_filler =
        facts->opcode == OP_S_NOP || facts->opcode == OP_S_SLEEP || facts->opcode == OP_S_DELAY_ALU;
    if (!runs->clause_first.facts)
        runs->clause_first = checker->now;
    else if (is_filler)
        return;
    unsigned type = clause_type(checker, facts);
    if (type == 0 || type != clause_type(checker, runs->clause_first.facts))
        report_rule(checker, "clause-type", SEVERITY_FAULT, runs->clause,
                    "%s: needs the clause to end before it",
                    type ? "the instruction is not of its clause's type"
                         : "no clause may hold this instruction here");
}

void check_clauses(Checker *checker) {
    Runs *runs = &checker->state->runs;
    if (runs->clause_left > 0) {
        runs->clause_left--;
        check_clause_member(checker);
    }
    if (checker->facts->opcode != OP_S_CLAUSE)
        return;
    runs->clause = checker->now;
    runs->clause_first = (Event){0};
    runs->clause_left = 1 + bit_field(immediate_of(checker->facts->inst), 0, CLAUSE_LENGTH_BITS);
    unsigned longest = checker->chips & GFX10 ? LONGEST_CLAUSE_GFX10 : LONGEST_CLAUSE;
    if (runs->clause_left > longest)
        report_rule(checker, "clause-length", SEVERITY_FAULT, (Event){0},
                    "a clause is too long: needs at most %u instructions, has %u", longest,
                    runs->clause_left);
}

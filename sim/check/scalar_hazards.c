// The hazards on scalar registers that no distance resolves: each lasts until something clears it.
#include "checker.h"

static Event event_of(const ScalarEvents *events, unsigned reg) {
    return events->events[reg].time > events->cleared_at ? events->events[reg] : (Event){0};
}

static void note_registers(const Checker *checker, ScalarEvents *events, Pick pick) {
    FOR_EACH_REGISTER (reg, checker->facts, pick)
        events->events[reg] = checker->now;
}

static void report_unmended(Checker *checker, const char *rule, Severity severity, Event earlier,
                            unsigned reg, const char *story, const char *mend) {
    report_rule(checker, rule, severity, earlier, "%s %s: needs %s in between, has none",
                register_name(checker, reg).text, story, mend);
}

// The branch tests a cached bit, which only a write of all of VCC brings up to date.
void check_vccz(Checker *checker) {
    const Facts *facts = checker->facts;
    const Waits *waits = &checker->state->waits;
    Event *spoiled_by = &checker->state->scalar.vccz_spoiled_by;
    bool branches = facts->opcode == OP_S_CBRANCH_VCCZ || facts->opcode == OP_S_CBRANCH_VCCNZ;
    if (branches && spoiled_by->facts) {
        bool is_load = (checker->chips & GFX6_7) && spoiled_by->facts->kind == KIND_SMEM;
        report_unmended(
            checker, is_load ? "vccz-smem" : "vccz-half", SEVERITY_FAULT, *spoiled_by, REG_VCCZ,
            is_load ? "may be spoilt by a scalar access" : "is stale after a write of half of vcc",
            is_load ? "lgkmcnt(0) and then s_mov_b64 vcc, vcc" : "s_mov_b64 vcc, vcc");
    }
    FOR_EACH_SPAN (span, facts, WRITING(FILE_VCC))
        *spoiled_by = span->count == 2 ? (Event){0} : checker->now;
    Operation scalar = waits->queues[QUEUE_SCALAR].newest;
    if ((checker->chips & GFX6_7) && is_pending(waits, scalar))
        *spoiled_by = scalar.event;
}

static void check_vmem_operands(Checker *checker) {
    const Facts *facts = checker->facts;
    ScalarEvents *reads = &checker->state->scalar.read_by_vmem;
    if (facts->kind & KIND_VECTOR_MEMORY)
        note_registers(checker, reads, READING(FILE_SCALAR));
    if ((facts->kind & KIND_VALU) || drains(facts, DEPCTR_VM_VSRC) ||
        (facts->opcode == OP_S_WAITCNT && immediate_of(facts->inst) == 0))
        reads->cleared_at = checker->now.time;
    FOR_EACH_REGISTER (reg, facts, WRITING(FILE_SCALAR)) {
        Event read = event_of(reads, reg);
        // llc overlooks the EXEC that s_and_saveexec and its kin write.
        if (read.facts)
            report_unmended(checker, "vmem-sgpr-war",
                            reg_span->role == ROLE_RESULT ? kept_within_functions(checker, read)
                                                          : SEVERITY_WARNING,
                            read, reg, "is overwritten while VMEM or DS may still read it",
                            "s_waitcnt_depctr vm_vsrc(0) or a VALU instruction");
    }
}

static bool orders_scalar_loads(const Checker *checker) {
    const Facts *facts = checker->facts;
    return waits_for_all(checker, QUEUE_SCALAR) ||
           (facts->kind == KIND_SALU && !is_format(facts, FORMAT_SOPP) &&
            facts->opcode != OP_S_VERSION && !is_counter_wait(facts));
}

static void check_smem_operands(Checker *checker) {
    const Facts *facts = checker->facts;
    ScalarEvents *reads = &checker->state->scalar.read_by_smem;
    if (facts->kind == KIND_SMEM)
        note_registers(checker, reads, READING(FILE_SCALAR));
    else if (orders_scalar_loads(checker))
        reads->cleared_at = checker->now.time;
    if (!(facts->kind & KIND_VALU))
        return;
    FOR_EACH_REGISTER (reg, facts, WRITING(FILE_SCALAR)) {
        Event read = event_of(reads, reg);
        if (read.facts)
            report_unmended(checker, "smem-sgpr-war", kept_within_functions(checker, read), read,
                            reg, "is overwritten by VALU while SMEM may still read it",
                            "s_mov_b32 null, 0 or lgkmcnt(0)");
    }
}

// Also where that result is null.
static bool has_scalar_result(const Facts *facts) {
    for (unsigned i = 0; i < facts->inst->def_count; i++)
        if (inst_defs(facts->inst)[i].kind == OPERAND_SGPR)
            return true;
    return is_cmpx(facts);
}

static void check_exec_readers(Checker *checker) {
    const Facts *facts = checker->facts;
    Event *read = &checker->state->scalar.exec_read;
    bool is_valu = facts->kind & KIND_VALU;
    if (is_valu && read->facts && touches(facts, WRITING(FILE_EXEC)))
        report_unmended(checker, "exec-war", kept_within_functions(checker, *read), *read, REG_EXEC,
                        "is overwritten by VALU while another unit may still read it",
                        "s_waitcnt_depctr sa_sdst(0) or a VALU write of an SGPR");
    if (drains(facts, DEPCTR_SA_SDST) || (is_valu && has_scalar_result(facts)))
        *read = (Event){0};
    else if (!is_valu && touches(facts, READING(FILE_EXEC)))
        *read = checker->now;
}

void check_scalar_overwrites(Checker *checker) {
    check_vmem_operands(checker);
    check_smem_operands(checker);
    check_exec_readers(checker);
}

static bool goes_to_lds(const Facts *facts) {
    return facts->kind == KIND_DS || is_load_into_lds(facts);
}

void check_lds_branch_vmem(Checker *checker) {
    const Facts *facts = checker->facts;
    ScalarHazards *state = &checker->state->scalar;
    Event earlier = state->last_vector_memory;
    if (waits_for_all(checker, QUEUE_STORE))
        state->last_vector_memory = (Event){0};
    state->has_branched_since |= opcode_is(facts->opcode, OPCODE_BRANCH);
    if (!(facts->kind & KIND_VECTOR_MEMORY))
        return;
    if (earlier.facts && state->has_branched_since &&
        goes_to_lds(earlier.facts) != goes_to_lds(facts))
        report_rule(checker, "lds-branch-vmem", kept_within_functions(checker, earlier), earlier,
                    "a branch separates an LDS and a VMEM access: needs s_waitcnt_vscnt null, 0 "
                    "in between, has none");
    state->last_vector_memory = checker->now;
    state->has_branched_since = false;
}

// On gfx11 in wave64, and on gfx12, VALU may go on seeing the old value of an SGPR that it has
// read: on gfx11 as a lane mask, on gfx12 in any way and in either half of the aligned pair. A
// write to such a register must be waited for before it is read.
enum {
    FORWARDED_FILES = FILE_SGPR | FILE_VCC
};

static bool is_vcc(unsigned reg) {
    return reg == REG_VCC || reg == REG_VCC_HI;
}

static void settle_writes(Checker *checker) {
    const Facts *facts = checker->facts;
    ScalarHazards *state = &checker->state->scalar;
    bool is_gfx12 = checker->chips & GFX12;
    bool settles_all = is_gfx12 && (facts->kind == KIND_SMEM || is_buffer_access(facts) ||
                                    is_format(facts, FORMAT_MIMG));
    // SALU waits for VALU by itself before it reads a register.
    bool is_interlocked = is_gfx12 && facts->kind == KIND_SALU;
    if (settles_all || drains(facts, DEPCTR_SA_SDST))
        state->written_by_salu.cleared_at = checker->now.time;
    if (settles_all || drains(facts, DEPCTR_VA_SDST) ||
        (is_interlocked && touches(facts, READING(FILE_SGPR))))
        state->written_by_valu.cleared_at = checker->now.time;
    if (settles_all || drains(facts, DEPCTR_VA_VCC) ||
        (is_interlocked && touches(facts, READING(FILE_VCC))))
        state->vcc_written_by_valu = (Event){0};
}

static void report_unsettled(Checker *checker, Event write, unsigned reg, const char *field) {
    bool is_gfx12 = checker->chips & GFX12, by_salu = write.facts->kind == KIND_SALU;
    const char *gfx12_rule = by_salu ? "sgpr-salu-write" : "sgpr-valu-write";
    Severity severity = is_gfx12
                            ? SEVERITY_FAULT
                            : kept_within_functions(checker, checker->state->scalar.cause[reg]);
    report_rule(checker, is_gfx12 ? gfx12_rule : "mask-write", severity, write,
                "%s is written by %s after VALU has read %s, and is then read: needs %s %s(0) in "
                "between, has none",
                register_name(checker, reg).text, by_salu ? "SALU" : "VALU",
                is_gfx12 ? "its pair" : "it as a lane mask", alu_wait_name(checker), field);
}

static void check_forwarded_reads(Checker *checker) {
    const ScalarHazards *state = &checker->state->scalar;
    FOR_EACH_REGISTER (reg, checker->facts, READING(FORWARDED_FILES)) {
        Event by_salu = event_of(&state->written_by_salu, reg);
        Event by_valu =
            is_vcc(reg) ? state->vcc_written_by_valu : event_of(&state->written_by_valu, reg);
        if (by_salu.facts)
            report_unsettled(checker, by_salu, reg, "sa_sdst");
        if (by_valu.facts && (checker->facts->kind & KIND_VALU))
            report_unsettled(checker, by_valu, reg, is_vcc(reg) ? "va_vcc" : "va_sdst");
    }
}

static void note_forwarded_write(Checker *checker, unsigned reg) {
    ScalarHazards *state = &checker->state->scalar;
    if (!state->read_by_valu[reg].facts)
        return;
    state->cause[reg] = state->read_by_valu[reg];
    if (checker->chips & GFX11) {
        state->read_by_valu[reg] = (Event){0};
    } else if (is_vcc(reg)) {
        state->written_by_salu.events[reg] = (Event){0};
        state->vcc_written_by_valu = (Event){0};
    }
    if (checker->facts->kind == KIND_SALU)
        state->written_by_salu.events[reg] = checker->now;
    else if ((checker->facts->kind & KIND_VALU) && is_vcc(reg))
        state->vcc_written_by_valu = checker->now;
    else if (checker->facts->kind & KIND_VALU)
        state->written_by_valu.events[reg] = checker->now;
}

void check_scalar_forwarding(Checker *checker) {
    const Facts *facts = checker->facts;
    ScalarHazards *state = &checker->state->scalar;
    bool is_gfx12 = checker->chips & GFX12;
    if (!is_gfx12 && checker->wave->lane_count == 32)
        return;
    if (!(facts->kind & KIND_VALU))
        settle_writes(checker);
    if (facts->kind & (KIND_SALU | KIND_VALU))
        check_forwarded_reads(checker);
    if (is_gfx12 && (facts->kind & KIND_VALU))
        FOR_EACH_REGISTER (reg, facts, READING(FORWARDED_FILES))
            state->read_by_valu[reg] = state->read_by_valu[reg ^ 1] = checker->now;
    // A jump takes longer than the write of its return address.
    if (facts->opcode != OP_S_SWAPPC_B64 && facts->opcode != OP_S_CALL_B64)
        FOR_EACH_REGISTER (reg, facts, WRITING(FORWARDED_FILES))
            note_forwarded_write(checker, reg);
    // On gfx11, an instruction's own carry-in does not endanger its carry-out.
    if (!is_gfx12)
        FOR_EACH_REGISTER (reg, facts, ((Pick){FORWARDED_FILES, ROLE_LANE_MASK}))
            state->read_by_valu[reg] = checker->now;
}

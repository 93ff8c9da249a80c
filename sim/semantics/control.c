// Program flow, the exec mask, barriers and the hardware registers.
#include "machine/spaces.h"
#include "runtime/host.h"
#include "semantics.h"

typedef enum {
    ALWAYS,
    NEVER, // A debugger's conditions.
    IF_SCC_CLEAR,
    IF_SCC_SET,
    IF_VCC_ZERO,
    IF_VCC_NONZERO,
    IF_EXEC_ZERO,
    IF_EXEC_NONZERO,
} Condition;

// The new exec mask is the union of some of these, for a source S and the old mask E.
enum {
    NEITHER = 1,
    ONLY_EXEC = 2,
    ONLY_SOURCE = 4,
    BOTH = 8,
    GIVES_NEW_MASK = 16,
};

enum {
    MESSAGE_INTERRUPT = 1,
    MESSAGE_RELEASE_VGPRS = 3,
    MESSAGE_GET_TIME = 131,
    TRAP_DEBUG = 3,
    FAULTY_BRANCH_OFFSET = 0x3F,
};

static uint64_t source(const Wave *wave, const Inst *inst, unsigned index) {
    return read_scalar(wave, inst_sources(inst)[index]);
}

static uint32_t with_field(uint32_t word, unsigned low, unsigned width, uint64_t value) {
    uint64_t mask = low_bits(width) << low;
    return (uint32_t)((word & ~mask) | (value << low & mask));
}

void do_nothing(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)wave, (void)inst, (void)row;
}

static void end_program(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)inst, (void)row;
    wave->has_ended = true;
}

static void stop(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    if (inst->opcode == OP_S_CODE_END)
        wave_fault(wave, NO_LANE, "execution ran past the end of the program");
    if (inst->opcode == OP_S_SETHALT && (source(wave, inst, 0) & 1))
        wave_fault(wave, NO_LANE, "the wave halted");
    if (inst->opcode == OP_S_TRAP && source(wave, inst, 0) != TRAP_DEBUG)
        wave_fault(wave, NO_LANE, "the kernel trapped");
}

static bool condition_holds(const Wave *wave, Condition condition) {
    switch (condition) {
    case IF_SCC_CLEAR: return !wave->scc;
    case IF_SCC_SET: return wave->scc;
    case IF_VCC_ZERO: return lane_mask_in(wave, REG_VCC) == 0;
    case IF_VCC_NONZERO: return lane_mask_in(wave, REG_VCC) != 0;
    case IF_EXEC_ZERO: return active_lanes(wave) == 0;
    case IF_EXEC_NONZERO: return active_lanes(wave) != 0;
    default: return condition == ALWAYS;
    }
}

static void branch(Wave *wave, const Inst *inst, const Semantics *row) {
    int64_t words = sign_extend(source(wave, inst, 0), 16);
    if (words == FAULTY_BRANCH_OFFSET && chip_has(wave->chip, FEATURE_BUG_BRANCH_OFFSET_3F))
        wave_fault(wave, NO_LANE, "a branch offset of 0x3f misbehaves on %s", wave->chip->name);
    if (inst->def_count)
        write_scalar(wave, inst_defs(inst)[0], wave->pc);
    if (condition_holds(wave, row->variant))
        wave->pc += (uint64_t)words * sizeof(uint32_t);
}

// s_getpc has only the result, s_setpc only the source, and s_swappc both.
static void exchange_pc(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    uint64_t next = wave->pc;
    if (inst->source_count)
        wave->pc = source(wave, inst, 0);
    if (inst->def_count)
        write_scalar(wave, inst_defs(inst)[0], next);
}

static void move_if_scc(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    if (wave->scc)
        write_scalar(wave, inst_defs(inst)[0], source(wave, inst, 0));
}

static void combine_with_exec(Wave *wave, const Inst *inst, const Semantics *row) {
    Operand exec = operand_physical(REG_EXEC, row->size / sizeof(uint32_t));
    uint64_t old = read_scalar(wave, exec), mask = source(wave, inst, 0);
    uint64_t new =
        (row->variant & NEITHER ? ~mask & ~old : 0) | (row->variant & ONLY_EXEC ? ~mask & old : 0) |
        (row->variant & ONLY_SOURCE ? mask & ~old : 0) | (row->variant & BOTH ? mask & old : 0);
    write_scalar(wave, exec, new);
    wave->scc = read_scalar(wave, exec) != 0;
    write_scalar(wave, inst_defs(inst)[0], row->variant & GIVES_NEW_MASK ? new : old);
}

static void require_group_barrier(const Wave *wave, const Inst *inst) {
    if (inst->source_count && sign_extend(source(wave, inst, 0), 16) != -1)
        wave_fault(wave, NO_LANE, "barriers other than the work-group's are not simulated");
}

static void signal_barrier(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    const Machine *machine = wave->machine;
    require_group_barrier(wave, inst);
    if (inst->opcode == OP_S_BARRIER_SIGNAL_ISFIRST) {
        wave->scc = true;
        for (unsigned i = 0; i < machine->wave_count; i++)
            wave->scc &= machine->waves[i].barriers_signalled <= wave->barriers_signalled;
    }
    wave->barriers_signalled++;
}

static void await_barrier(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    require_group_barrier(wave, inst);
    wave->barriers_awaited++;
}

static void signal_and_await_barrier(Wave *wave, const Inst *inst, const Semantics *row) {
    signal_barrier(wave, inst, row);
    await_barrier(wave, inst, row);
}

static uint32_t *writable_hardware_register(Wave *wave, unsigned id) {
    if (id == HARDWARE_REG_MODE)
        return &wave->mode;
    bool is_flat_scratch = id == HARDWARE_REG_FLAT_SCRATCH || id == HARDWARE_REG_FLAT_SCRATCH_HI;
    if (!is_flat_scratch || wave->chip->family < FAMILY_GFX10)
        wave_fault(wave, NO_LANE, "this access to hardware register %u is not simulated", id);
    return &wave->sgprs[REG_FLAT_SCRATCH + id - HARDWARE_REG_FLAT_SCRATCH];
}

static uint32_t hardware_register(Wave *wave, unsigned id) {
    switch (id) {
    case HARDWARE_REG_APERTURES: return LDS_APERTURE >> 48 << 16 | SCRATCH_APERTURE >> 48;
    case HARDWARE_REG_CYCLES: return (uint32_t)wave->machine->steps_run;
    case HARDWARE_REG_CYCLES_HI: return (uint32_t)(wave->machine->steps_run >> 32);
    default: return *writable_hardware_register(wave, id);
    }
}

static void get_register(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    uint64_t place = source(wave, inst, 0);
    uint32_t value = hardware_register(wave, bit_field(place, HARDWARE_REG_ID));
    write_scalar(wave, inst_defs(inst)[0],
                 bit_field(value, bit_field(place, HARDWARE_REG_FIRST_BIT),
                           bit_field(place, HARDWARE_REG_EXTRA_BITS) + 1));
}

static void set_register(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    uint64_t place = source(wave, inst, 1);
    uint32_t *value = writable_hardware_register(wave, bit_field(place, HARDWARE_REG_ID));
    *value = with_field(*value, bit_field(place, HARDWARE_REG_FIRST_BIT),
                        bit_field(place, HARDWARE_REG_EXTRA_BITS) + 1, source(wave, inst, 0));
}

static void set_vskip(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    if (bit_field(source(wave, inst, 0), source(wave, inst, 1) % 32, 1))
        wave_fault(wave, NO_LANE, "skipping vector instructions is not simulated");
}

static void set_float_mode(Wave *wave, const Inst *inst, const Semantics *row) {
    wave->mode = with_field(wave->mode, row->variant, 4, source(wave, inst, 0));
}

static void set_vgpr_indexing(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    uint32_t *m0 = &wave->sgprs[REG_M0];
    bool turns_on = inst->opcode == OP_S_SET_GPR_IDX_ON;
    if (turns_on || inst->opcode == OP_S_SET_GPR_IDX_IDX)
        *m0 = with_field(*m0, GPR_INDEX, source(wave, inst, 0));
    if (turns_on || inst->opcode == OP_S_SET_GPR_IDX_MODE)
        *m0 = with_field(*m0, GPR_INDEXED_OPERANDS, source(wave, inst, inst->source_count - 1));
    if (turns_on || inst->opcode == OP_S_SET_GPR_IDX_OFF)
        wave->indexes_vgprs = turns_on;
}

// Time is the count of instructions run.
static void read_clock(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    write_scalar(wave, inst_defs(inst)[0], wave->machine->steps_run);
}

static void send_message(Wave *wave, const Inst *inst, const Semantics *row) {
    if (inst->opcode == OP_S_SENDMSG && source(wave, inst, 0) == MESSAGE_INTERRUPT)
        serve_hostcalls(wave);
    else if (source(wave, inst, 0) != row->variant || wave->chip->family < FAMILY_GFX11)
        wave_fault(wave, NO_LANE, "this message is not simulated");
    if (inst->def_count)
        read_clock(wave, inst, row);
}

#define BRANCH(name, condition) ROW(name, branch, .variant = (condition))
#define EXEC_UPDATE(name, parts)                                                                   \
    ROW(name##_B32, combine_with_exec, .variant = (parts), .size = 4),                             \
        ROW(name##_B64, combine_with_exec, .variant = (parts), .size = 8)

static const Semantics rows[] = {
    PLAIN(S_ENDPGM, end_program),
    PLAIN(S_SETVSKIP, set_vskip),
    PLAIN(S_TRAP, stop),
    PLAIN(S_SETHALT, stop),
    PLAIN(S_CODE_END, stop),
    BRANCH(S_BRANCH, ALWAYS),
    BRANCH(S_CALL_B64, ALWAYS),
    BRANCH(S_CBRANCH_SCC0, IF_SCC_CLEAR),
    BRANCH(S_CBRANCH_SCC1, IF_SCC_SET),
    BRANCH(S_CBRANCH_VCCZ, IF_VCC_ZERO),
    BRANCH(S_CBRANCH_VCCNZ, IF_VCC_NONZERO),
    BRANCH(S_CBRANCH_EXECZ, IF_EXEC_ZERO),
    BRANCH(S_CBRANCH_EXECNZ, IF_EXEC_NONZERO),
    BRANCH(S_CBRANCH_CDBGSYS, NEVER),
    BRANCH(S_CBRANCH_CDBGUSER, NEVER),
    BRANCH(S_CBRANCH_CDBGSYS_OR_USER, NEVER),
    BRANCH(S_CBRANCH_CDBGSYS_AND_USER, NEVER),
    PLAIN(S_GETPC_B64, exchange_pc),
    PLAIN(S_SETPC_B64, exchange_pc),
    PLAIN(S_SWAPPC_B64, exchange_pc),
    PLAIN(S_CMOV_B32, move_if_scc),
    PLAIN(S_CMOV_B64, move_if_scc),
    PLAIN(S_CMOVK_I32, move_if_scc),

    EXEC_UPDATE(S_AND_SAVEEXEC, BOTH),
    EXEC_UPDATE(S_OR_SAVEEXEC, ONLY_EXEC | ONLY_SOURCE | BOTH),
    EXEC_UPDATE(S_XOR_SAVEEXEC, ONLY_EXEC | ONLY_SOURCE),
    EXEC_UPDATE(S_NAND_SAVEEXEC, NEITHER | ONLY_EXEC | ONLY_SOURCE),
    EXEC_UPDATE(S_NOR_SAVEEXEC, NEITHER),
    EXEC_UPDATE(S_XNOR_SAVEEXEC, NEITHER | BOTH),
    EXEC_UPDATE(S_ANDN1_SAVEEXEC, ONLY_EXEC),
    EXEC_UPDATE(S_ANDN2_SAVEEXEC, ONLY_SOURCE),
    EXEC_UPDATE(S_ORN1_SAVEEXEC, NEITHER | ONLY_EXEC | BOTH),
    EXEC_UPDATE(S_ORN2_SAVEEXEC, NEITHER | ONLY_SOURCE | BOTH),
    EXEC_UPDATE(S_ANDN1_WREXEC, ONLY_EXEC | GIVES_NEW_MASK),
    EXEC_UPDATE(S_ANDN2_WREXEC, ONLY_SOURCE | GIVES_NEW_MASK),

    PLAIN(S_BARRIER, signal_and_await_barrier),
    PLAIN(S_BARRIER_SIGNAL, signal_barrier),
    PLAIN(S_BARRIER_SIGNAL_ISFIRST, signal_barrier),
    PLAIN(S_BARRIER_WAIT, await_barrier),

    PLAIN(S_GETREG_B32, get_register),
    PLAIN(S_SETREG_B32, set_register),
    PLAIN(S_SETREG_IMM32_B32, set_register),
    ROW(S_ROUND_MODE, set_float_mode, .variant = MODE_ROUNDING_SHIFT),
    ROW(S_DENORM_MODE, set_float_mode, .variant = MODE_DENORMALS_SHIFT),
    PLAIN(S_SET_GPR_IDX_ON, set_vgpr_indexing),
    PLAIN(S_SET_GPR_IDX_OFF, set_vgpr_indexing),
    PLAIN(S_SET_GPR_IDX_IDX, set_vgpr_indexing),
    PLAIN(S_SET_GPR_IDX_MODE, set_vgpr_indexing),
    PLAIN(S_MEMTIME, read_clock),
    PLAIN(S_MEMREALTIME, read_clock),
    ROW(S_SENDMSG, send_message, .variant = MESSAGE_RELEASE_VGPRS),
    ROW(S_SENDMSG_RTN_B32, send_message, .variant = MESSAGE_GET_TIME),
    ROW(S_SENDMSG_RTN_B64, send_message, .variant = MESSAGE_GET_TIME),

    NO_EFFECT(S_NOP),
    NO_EFFECT(V_NOP),
    NO_EFFECT(V_CLREXCP),
    NO_EFFECT(V_PIPEFLUSH),
    NO_EFFECT(S_WAITCNT),
    NO_EFFECT(S_WAITCNT_DEPCTR),
    NO_EFFECT(S_WAITCNT_EXPCNT),
    NO_EFFECT(S_WAITCNT_LGKMCNT),
    NO_EFFECT(S_WAITCNT_VMCNT),
    NO_EFFECT(S_WAITCNT_VSCNT),
    NO_EFFECT(S_WAIT_BVHCNT),
    NO_EFFECT(S_WAIT_DSCNT),
    NO_EFFECT(S_WAIT_EXPCNT),
    NO_EFFECT(S_WAIT_KMCNT),
    NO_EFFECT(S_WAIT_LOADCNT),
    NO_EFFECT(S_WAIT_LOADCNT_DSCNT),
    NO_EFFECT(S_WAIT_SAMPLECNT),
    NO_EFFECT(S_WAIT_STORECNT),
    NO_EFFECT(S_WAIT_STORECNT_DSCNT),
    NO_EFFECT(S_WAIT_EVENT),
    NO_EFFECT(S_WAIT_IDLE),
    NO_EFFECT(S_CLAUSE),
    NO_EFFECT(S_DELAY_ALU),
    NO_EFFECT(S_SETPRIO),
    NO_EFFECT(S_SLEEP),
    NO_EFFECT(S_SLEEP_VAR),
    NO_EFFECT(S_WAKEUP),
    NO_EFFECT(S_VERSION),
    NO_EFFECT(S_ICACHE_INV),
    NO_EFFECT(S_INST_PREFETCH),
    NO_EFFECT(S_INCPERFLEVEL),
    NO_EFFECT(S_DECPERFLEVEL),
    NO_EFFECT(S_TTRACEDATA),
    NO_EFFECT(S_TTRACEDATA_IMM),
};

const SemanticsTable control_semantics = {rows, COUNT_OF(rows)};

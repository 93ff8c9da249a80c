// The hazards that do not pass with time, but stand until some instruction clears them: XNACK
// replay, the write-after-read hazards of gfx10.1, lane masks on gfx11 in wave64, and the SGPR
// cache of gfx12. The state is sets of registers and flags, and paths meet by union.
//
// Needs: physical registers, with the waits in place.
#include "schedule/standing_hazards.h"

#include "schedule/counters.h"
#include "schedule/forward.h"
#include "schedule/hazard_roles.h"

// A bit for each register below REG_FLAT_SCRATCH.
typedef struct {
    uint64_t words[2];
} Scalars;

enum {
    RUN_OF_SMEM = 1 << 0, // The last instruction belongs to a run that XNACK may replay.
    RUN_OF_VMEM = 1 << 1,
    RUN_WRITES_REGISTERS = 1 << 2,
    EXEC_WAS_READ = 1 << 3,
    LAST_WAS_DS = 1 << 4,
    LAST_WAS_VMEM = 1 << 5,
    BRANCHED_SHIFT = 2, // The same two flags, once a branch has followed.
    LAST_ACCESS_FLAGS = LAST_WAS_DS | LAST_WAS_VMEM,
    RUN_FLAGS = RUN_OF_SMEM | RUN_OF_VMEM | RUN_WRITES_REGISTERS,
};

// It is merged and compared as plain words.
typedef struct {
    uint64_t flags;
    RegisterSet run_reads;
    RegisterSet run_writes;
    Scalars read_by_vmem;
    Scalars read_by_smem;
    Scalars read_by_valu; // On gfx11 as a lane mask; on gfx12 in any way, by pairs.
    Scalars written_by_salu;
    Scalars written_by_valu;
} Standing;

typedef struct {
    MirFunction *function;
    const Chip *chip;
    bool replays;
    bool guards_lane_masks;
    bool guards_scalars; // In any way.
    Editor *editor;
    uint32_t index;
    Standing state;
} Guard;

static inline void add_scalar(Scalars *set, Operand operand) {
    if (operand.kind != OPERAND_SGPR || operand.reg >= REG_FLAT_SCRATCH || operand.reg == REG_NULL)
        return;
    for (unsigned word = 0; word < COUNT_OF(set->words); word++) {
        unsigned start = MAX(operand.reg, 64 * word) - 64 * word;
        unsigned end = MAX(operand.reg + operand.dwords, 64 * word) - 64 * word;
        set->words[word] |= low_bits(end) & ~low_bits(start);
    }
}

static Scalars scalars_among(const Operand *operands, uint32_t count) {
    Scalars set = {{0}};
    for (uint32_t i = 0; i < count; i++)
        add_scalar(&set, operands[i]);
    return set;
}

static Scalars both(Scalars a, Scalars b) {
    return (Scalars){{a.words[0] & b.words[0], a.words[1] & b.words[1]}};
}

static Scalars either(Scalars a, Scalars b) {
    return (Scalars){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static Scalars without(Scalars a, Scalars b) {
    return (Scalars){{a.words[0] & ~b.words[0], a.words[1] & ~b.words[1]}};
}

static bool has_any(Scalars set) {
    return (set.words[0] | set.words[1]) != 0;
}

static bool meet(Scalars a, Scalars b) {
    return has_any(both(a, b));
}

static inline Scalars scalar_range(unsigned reg, unsigned dwords) {
    Scalars set = {{0}};
    add_scalar(&set, operand_physical(reg, dwords));
    return set;
}

static Scalars with_implicit(const Chip *chip, Scalars set, unsigned implicit) {
    for (unsigned rest = implicit & (IMPLICIT_VCC | IMPLICIT_EXEC | IMPLICIT_M0); rest;
         rest &= rest - 1)
        add_scalar(&set, implicit_register(chip, rest & -rest));
    return set;
}

static Scalars scalars_read(const Chip *chip, const Inst *inst) {
    return with_implicit(chip, scalars_among(inst_sources(inst), inst->source_count),
                         inst_implicit_uses(chip, inst));
}

static Scalars scalars_written(const Chip *chip, const Inst *inst) {
    return with_implicit(chip, scalars_among(inst_defs(inst), inst->def_count),
                         opcode_table[inst->opcode].implicit_defs);
}

static void insert_here(Guard *guard, Inst inst) {
    insert_before(guard->editor, guard->index, inst);
}

static void insert_drain(Guard *guard, Counter counter) {
    Inst waits[MAX_WAIT_INSTS];
    make_wait(guard->function, wait_to_drain(guard->chip, COUNTER_BIT(counter)), waits);
    insert_here(guard, waits[0]);
}

static bool register_sets_meet(const RegisterSet *a, const RegisterSet *b) {
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

static void end_run(Standing *state) {
    if (!(state->flags & RUN_FLAGS))
        return;
    state->flags &= ~(uint64_t)RUN_FLAGS;
    state->run_reads = state->run_writes = (RegisterSet){{0}};
}

static void join_run(Standing *state, const Inst *inst, unsigned kind) {
    for (uint32_t i = 0; i < inst->def_count + inst->source_count; i++)
        register_set_add(i < inst->def_count ? &state->run_writes : &state->run_reads,
                         inst->operands[i]);
    state->flags |= kind | (inst->def_count ? RUN_WRITES_REGISTERS : 0);
}

// A run of adjacent accesses may be replayed whole, so it must leave its own inputs alone.
static void guard_replay(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    unsigned kind = opcode_is_vmem(inst->opcode) ? RUN_OF_VMEM : 0;
    kind |= opcode_format(inst->opcode) == FORMAT_SMEM ? RUN_OF_SMEM : 0;
    bool continues = state->flags & kind;
    if (!continues)
        end_run(state);
    if (!kind)
        return;
    bool stores_after_load =
        (state->flags & RUN_WRITES_REGISTERS) && opcode_is(inst->opcode, OPCODE_STORES);
    join_run(state, inst, kind);
    if (continues &&
        (stores_after_load || register_sets_meet(&state->run_reads, &state->run_writes))) {
        insert_here(guard, new_immediate_inst(guard->function, OP_S_NOP, 0));
        end_run(state);
        join_run(state, inst, kind);
    }
}

static bool drains(const Chip *chip, const Inst *inst, unsigned counters) {
    Wait wait = wait_for_nothing();
    if (!read_wait(chip, inst, &wait))
        return false;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if ((counters & COUNTER_BIT(counter)) && wait.limit[counter] != 0)
            return false;
    return true;
}

static void guard_vmem_reads(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    bool is_scalar = opcode_is_salu(inst->opcode) || opcode_format(inst->opcode) == FORMAT_SMEM;
    bool collides = is_scalar && meet(state->read_by_vmem, scalars_written(guard->chip, inst));
    if (collides)
        insert_here(guard, new_depctr(guard->function, DEPCTR_VM_VSRC));
    if (collides || opcode_is_valu(inst->opcode) || depctr_waits_for(inst, DEPCTR_VM_VSRC) ||
        (inst->opcode == OP_S_WAITCNT && inst_sources(inst)[0].constant.low == 0))
        state->read_by_vmem = (Scalars){{0}};
    if (opcode_format(inst->opcode) >= FORMAT_DS)
        state->read_by_vmem = either(state->read_by_vmem, scalars_read(guard->chip, inst));
}

static void guard_smem_reads(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    bool collides = opcode_is_valu(inst->opcode) &&
                    meet(state->read_by_smem, scalars_written(guard->chip, inst));
    if (collides) {
        Operand operands[] = {operand_physical(REG_NULL, 1), operand_constant(0)};
        insert_here(guard, mir_new_inst(guard->function, OP_S_MOV_B32, 1, 1, operands));
    }
    if (collides || (opcode_is_salu(inst->opcode) && inst->def_count) ||
        drains(guard->chip, inst, COUNTER_BIT(COUNTER_DS)))
        state->read_by_smem = (Scalars){{0}};
    if (opcode_format(inst->opcode) == FORMAT_SMEM)
        state->read_by_smem = either(state->read_by_smem, scalars_read(guard->chip, inst));
}

static void guard_exec_reads(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    Scalars exec = scalar_range(REG_EXEC, 2);
    if (!opcode_is_valu(inst->opcode)) {
        if (depctr_waits_for(inst, DEPCTR_SA_SDST))
            state->flags &= ~(uint64_t)EXEC_WAS_READ;
        if (meet(scalars_read(guard->chip, inst), exec))
            state->flags |= EXEC_WAS_READ;
        return;
    }
    Scalars written = scalars_written(guard->chip, inst);
    if ((state->flags & EXEC_WAS_READ) && meet(written, exec))
        insert_here(guard, new_depctr(guard->function, DEPCTR_SA_SDST));
    if (has_any(written))
        state->flags &= ~(uint64_t)EXEC_WAS_READ;
}

// A branch between a DS and a VMEM access lets the second overtake the first's reads.
static void guard_branch_between_accesses(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    const uint64_t all = LAST_ACCESS_FLAGS | LAST_ACCESS_FLAGS << BRANCHED_SHIFT;
    Format format = opcode_format(inst->opcode);
    if (opcode_is(inst->opcode, OPCODE_BRANCH))
        state->flags |= (state->flags & LAST_ACCESS_FLAGS) << BRANCHED_SHIFT;
    if (drains(guard->chip, inst, COUNTER_BIT(COUNTER_STORE)))
        state->flags &= ~all;
    if (format < FORMAT_DS)
        return;
    unsigned kind = format == FORMAT_DS || is_load_to_lds(inst) ? LAST_WAS_DS : LAST_WAS_VMEM;
    if (state->flags & (uint64_t)(LAST_ACCESS_FLAGS ^ kind) << BRANCHED_SHIFT)
        insert_drain(guard, COUNTER_STORE);
    state->flags = (state->flags & ~all) | kind;
}

static unsigned fields_for_valu_writes(Scalars written) {
    Scalars vcc = scalar_range(REG_VCC, 2);
    return (meet(written, vcc) ? DEPCTR_VA_VCC : 0) |
           (has_any(without(written, vcc)) ? DEPCTR_VA_SDST : 0);
}

static void apply_depctr(Standing *state, const Inst *inst) {
    Scalars vcc = scalar_range(REG_VCC, 2);
    if (depctr_waits_for(inst, DEPCTR_SA_SDST))
        state->written_by_salu = (Scalars){{0}};
    if (depctr_waits_for(inst, DEPCTR_VA_VCC))
        state->written_by_valu = without(state->written_by_valu, vcc);
    if (depctr_waits_for(inst, DEPCTR_VA_SDST))
        state->written_by_valu = both(state->written_by_valu, vcc);
}

static void insert_depctr(Guard *guard, uint32_t index, unsigned fields) {
    if (!fields)
        return;
    Inst wait = new_depctr(guard->function, fields);
    insert_before(guard->editor, index, wait);
    apply_depctr(&guard->state, &wait);
}

static Scalars ordinary_scalars(Scalars set) {
    return without(set, scalar_range(REG_M0, REG_FLAT_SCRATCH - REG_M0));
}

// The other side of a call cannot know which masks were read, so they are overwritten here, with
// their own values. A call does not wait for scalar loads, which that could undo.
static void retire_lane_masks(Guard *guard, const Inst *jump) {
    Scalars *masks = &guard->state.read_by_valu;
    *masks = both(*masks, scalar_range(REG_SGPR0, REG_VCC + 2));
    if (!has_any(*masks))
        return;
    if (inst_is_call(jump))
        insert_drain(guard, COUNTER_SCALAR);
    for (unsigned reg = REG_SGPR0; reg <= REG_VCC; reg += 2) {
        Operand pair[] = {operand_physical(reg, 2), operand_physical(reg, 2)};
        pair[1].flags = REGISTER_UNDEF;
        if (meet(*masks, scalar_range(reg, 2)))
            insert_here(guard, mir_new_inst(guard->function, OP_S_MOV_B64, 1, 1, pair));
    }
    insert_depctr(guard, guard->index, DEPCTR_SA_SDST);
    *masks = (Scalars){{0}};
}

// The second half of a wave64 may still be reading a mask when it is overwritten.
static void guard_lane_masks(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    bool is_valu = opcode_is_valu(inst->opcode);
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    if ((inst->opcode == OP_SI_RETURN || inst_is_call(inst)) && !guard->function->foreign)
        retire_lane_masks(guard, inst);
    Scalars written = ordinary_scalars(scalars_written(guard->chip, inst));
    Scalars overwritten = both(written, state->read_by_valu);
    if ((is_valu || opcode_is_salu(inst->opcode)) && has_any(overwritten)) {
        unsigned fields = is_valu ? fields_for_valu_writes(overwritten) : DEPCTR_SA_SDST;
        const InstList *insts = &guard->editor->block->insts;
        if (guard->index + 1 == insts->count || !depctr_waits_for(inst + 1, fields))
            insert_depctr(guard, guard->index + 1, fields);
        state->read_by_valu = without(state->read_by_valu, overwritten);
    }
    for (uint32_t i = 0; is_valu && i < MIN(inst->source_count, row->source_count); i++)
        if (row->sources[i].type == SLOT_LANE_MASK)
            add_scalar(&state->read_by_valu, inst_sources(inst)[i]);
}

static Scalars whole_pairs(Scalars set) {
    const uint64_t even = UINT64_C(0x5555555555555555);
    for (unsigned i = 0; i < 2; i++)
        set.words[i] |= (set.words[i] & even) << 1 | (set.words[i] & ~even) >> 1;
    return set;
}

// Once the VALU has read a pair of SGPRs it keeps a copy, which later writes reach only slowly.
static void guard_sgpr_cache(Guard *guard, const Inst *inst) {
    Standing *state = &guard->state;
    Format format = opcode_format(inst->opcode);
    bool is_valu = opcode_is_valu(inst->opcode);
    apply_depctr(state, inst);
    if (format == FORMAT_SMEM || format == FORMAT_MUBUF || format == FORMAT_MTBUF)
        state->written_by_salu = state->written_by_valu = (Scalars){{0}};
    bool leaves = inst->opcode == OP_SI_RETURN || inst_is_call(inst);
    if (!is_valu && !opcode_is_salu(inst->opcode) && !leaves)
        return;
    Scalars read = ordinary_scalars(leaves ? scalar_range(REG_SGPR0, REG_M0)
                                           : scalars_read(guard->chip, inst));
    unsigned fields = meet(read, state->written_by_salu) ? DEPCTR_SA_SDST : 0;
    if (is_valu || leaves)
        fields |= fields_for_valu_writes(both(read, state->written_by_valu));
    insert_depctr(guard, guard->index, fields);
    if (is_valu)
        state->read_by_valu = either(state->read_by_valu, whole_pairs(read));
    Scalars *writes = is_valu ? &state->written_by_valu : &state->written_by_salu;
    *writes = either(*writes, both(scalars_written(guard->chip, inst), state->read_by_valu));
}

// What the other side of a call may have left standing, where that is cheap to assume. The rest is
// resolved before control passes.
static void assume_unknown_past(Guard *guard, Standing *state) {
    if (chip_has(guard->chip, FEATURE_HAZARD_SGPR_CACHE))
        state->read_by_valu = scalar_range(REG_SGPR0, REG_M0);
    if (chip_has(guard->chip, FEATURE_HAZARD_SCALAR_WRITE_AFTER_READ) &&
        !guard->function->foreign) {
        state->read_by_vmem = scalar_range(REG_SGPR0, REG_FLAT_SCRATCH);
        state->flags |= EXEC_WAS_READ;
    }
    if (chip_has(guard->chip, FEATURE_BUG_LDS_BRANCH_VMEM) && !guard->function->foreign)
        state->flags |= LAST_ACCESS_FLAGS | LAST_ACCESS_FLAGS << BRANCHED_SHIFT;
}

static const void *visit_block(void *context, const void *state, Editor *editor) {
    Guard *guard = context;
    guard->state = *(const Standing *)state;
    guard->editor = editor;
    for (guard->index = 0; guard->index < editor->block->insts.count; guard->index++) {
        const Inst *inst = &editor->block->insts.items[guard->index];
        if (inst_takes_no_space(inst))
            continue;
        if (guard->replays)
            guard_replay(guard, inst);
        if (!guard->guards_scalars)
            continue;
        if (chip_has(guard->chip, FEATURE_HAZARD_SCALAR_WRITE_AFTER_READ)) {
            guard_vmem_reads(guard, inst);
            guard_smem_reads(guard, inst);
            guard_exec_reads(guard, inst);
        }
        if (chip_has(guard->chip, FEATURE_BUG_LDS_BRANCH_VMEM))
            guard_branch_between_accesses(guard, inst);
        if (guard->guards_lane_masks)
            guard_lane_masks(guard, inst);
        if (chip_has(guard->chip, FEATURE_HAZARD_SGPR_CACHE))
            guard_sgpr_cache(guard, inst);
        if (inst_is_call(inst))
            assume_unknown_past(guard, &guard->state);
    }
    return arena_copy(guard->function->scratch, &guard->state, sizeof guard->state);
}

static const void *merge_states(void *context, const void *known, const void *arriving) {
    const Guard *guard = context;
    uint64_t merged[sizeof(Standing) / sizeof(uint64_t)];
    uint64_t added[COUNT_OF(merged)];
    memcpy(merged, known, sizeof merged);
    memcpy(added, arriving, sizeof added);
    uint64_t gained = 0;
    for (size_t i = 0; i < COUNT_OF(merged); i++) {
        gained |= added[i] & ~merged[i];
        merged[i] |= added[i];
    }
    return gained ? arena_copy(guard->function->scratch, merged, sizeof merged) : known;
}

void resolve_standing_hazards(MirFunction *function) {
    const Chip *chip = function->chip;
    Guard guard = {.function = function,
                   .chip = chip,
                   .replays = may_be_replayed(chip),
                   .guards_lane_masks =
                       chip->wave_size == 64 && chip_has(chip, FEATURE_HAZARD_WAVE64_FORWARDING)};
    guard.guards_scalars = guard.guards_lane_masks || chip_has(chip, FEATURE_HAZARD_SGPR_CACHE) ||
                           chip_has(chip, FEATURE_HAZARD_SCALAR_WRITE_AFTER_READ) ||
                           chip_has(chip, FEATURE_BUG_LDS_BRANCH_VMEM);
    if (!guard.replays && !guard.guards_scalars)
        return;
    Standing entry = {0};
    if (!function->is_kernel)
        assume_unknown_past(&guard, &entry);
    run_forward_pass(function, &(ForwardPass){&guard, visit_block, merge_states}, &entry);
}

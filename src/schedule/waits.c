// Inserts the waits that protect the registers of memory operations in flight.
//
// Each counter numbers its operations as they issue. A register remembers the number of the last
// operation that will write it, and a wait for as many as have issued since covers it, provided
// that the counter's operations finish in order. Between blocks only the distances are kept, and
// where paths meet the shortest counts.
//
// Needs: physical registers. Leaves: no soft wait.
#include "mir/live_registers.h"
#include "schedule/counters.h"
#include "schedule/forward.h"
#include "schedule/passes.h"

// Operations of one kind finish in order, except scalar loads; different kinds need not.
enum {
    KIND_VECTOR = 1 << 0,
    KIND_LDS = 1 << 1,
    KIND_GDS = 1 << 2,
    KIND_SCALAR_LOAD = 1 << 3,
    KIND_MESSAGE = 1 << 4,
    KIND_UNORDERED_FLAT = 1 << 5, // Before gfx10 it may overtake anything on either counter.
};

// Stand-ins for what else a pending operation can guard, in numbers that no register has.
enum {
    LDS_BEING_LOADED = REG_MODE + 1,
    MEMORY_BEING_READ, // By a scalar load, which a later vector store must not overtake.
};

enum {
    REMEMBERED_OPERATIONS = 64,
    // One wait also serves the instructions that follow it closely, if what they need was issued
    // just after what it waits for.
    MAX_GAP_BETWEEN_USES = 6,
    MAX_EXTRA_LDS_OPERATIONS = 15,
    MAX_EXTRA_MEMORY_OPERATIONS = 7,
    MAX_GAP_IN_RUN = 2,
};

typedef struct {
    uint16_t reg;
    uint8_t counter;
    uint8_t returns; // See VectorReturn.
    uint8_t distance;
} PendingRegister;

// Vector loads write their results in order only among those of one of these.
typedef enum {
    RETURNS_ANY_TIME,
    RETURNS_PLAIN,
    RETURNS_SAMPLED,
    RETURNS_RAYS,
} VectorReturn;

typedef struct {
    uint8_t outstanding[COUNTER_COUNT];
    uint8_t kinds[COUNTER_COUNT];
    VEC(PendingRegister) registers;
} WaitState;

typedef struct {
    uint32_t number[COUNTER_COUNT];
    uint8_t returns;
} RegisterScore;

enum {
    LISTED = 1 << COUNTER_COUNT
};

typedef struct {
    MirFunction *function;
    const Chip *chip;
    uint32_t issued[COUNTER_COUNT]; // These only ever grow.
    uint32_t finished[COUNTER_COUNT];
    uint8_t kinds[COUNTER_COUNT];
    uint8_t longest_wait[COUNTER_COUNT];
    bool joins_waits;
    uint32_t block_start[COUNTER_COUNT]; // How many had issued when this block began.
    uint32_t place;                      // In the block.
    uint32_t issued_at[COUNTER_COUNT][REMEMBERED_OPERATIONS];
    IndexList listed; // The registers whose score may be pending.
    // For each register: LISTED if its score is set, and the counters that may have it pending.
    uint8_t marks[REG_COUNT];
    RegisterScore *scores;
    uint32_t last_guarded[COUNTER_COUNT]; // The highest number in any score.
    unsigned guarding;                    // The counters that have a register pending.
} Scoreboard;

static void set_pending(Scoreboard *board, unsigned reg, Counter counter, uint32_t number,
                        VectorReturn returns) {
    RegisterScore *score = &board->scores[reg];
    if (!board->marks[reg]) {
        vec_push(board->function->scratch, &board->listed, reg);
        *score = (RegisterScore){0};
    }
    board->marks[reg] |= LISTED | COUNTER_BIT(counter);
    score->number[counter] = MAX(score->number[counter], number);
    board->last_guarded[counter] = MAX(board->last_guarded[counter], number);
    board->guarding |= COUNTER_BIT(counter);
    if (counter == COUNTER_LOAD)
        score->returns = (uint8_t)returns;
}

static bool is_pending(const Scoreboard *board, unsigned reg, Counter counter) {
    return (board->marks[reg] & COUNTER_BIT(counter)) &&
           board->scores[reg].number[counter] > board->finished[counter];
}

static void clear_board(Scoreboard *board) {
    VEC_FOR_EACH (reg, &board->listed)
        board->marks[*reg] = 0;
    board->listed.count = 0;
    board->guarding = 0;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        board->issued[counter] += UINT8_MAX; // Room for the operations of any state.
        board->finished[counter] = board->issued[counter];
        board->kinds[counter] = 0;
    }
}

// Adds a state to what is on the board.
static void load_state(Scoreboard *board, const WaitState *state) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        board->finished[counter] =
            MIN(board->finished[counter], board->issued[counter] - state->outstanding[counter]);
        board->kinds[counter] |= state->kinds[counter];
    }
    VEC_FOR_EACH (pending, &state->registers) {
        bool differs = is_pending(board, pending->reg, COUNTER_LOAD) &&
                       board->scores[pending->reg].returns != pending->returns;
        set_pending(board, pending->reg, pending->counter,
                    board->issued[pending->counter] - pending->distance,
                    differs ? RETURNS_ANY_TIME : pending->returns);
    }
}

static const WaitState *save_state(const Scoreboard *board) {
    Arena *scratch = board->function->scratch;
    WaitState *state = NEW(scratch, WaitState);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint32_t outstanding = board->issued[counter] - board->finished[counter];
        state->outstanding[counter] = (uint8_t)MIN(outstanding, board->longest_wait[counter] + 1U);
        state->kinds[counter] = board->kinds[counter];
    }
    VEC_FOR_EACH (reg, &board->listed) {
        const RegisterScore *score = &board->scores[*reg];
        for (unsigned rest = board->marks[*reg] & board->guarding; rest; rest &= rest - 1) {
            Counter counter = trailing_zeros(rest);
            uint32_t distance = board->issued[counter] - score->number[counter];
            if (is_pending(board, *reg, counter))
                vec_push(scratch, &state->registers,
                         (PendingRegister){(uint16_t)*reg, (uint8_t)counter, score->returns,
                                           (uint8_t)MIN(distance, board->longest_wait[counter])});
        }
    }
    return state;
}

static bool board_covers(const Scoreboard *board, const WaitState *state) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (state->outstanding[counter] > board->issued[counter] - board->finished[counter] ||
            (state->kinds[counter] & ~board->kinds[counter]))
            return false;
    VEC_FOR_EACH (pending, &state->registers) {
        const RegisterScore *score = &board->scores[pending->reg];
        if (!board->marks[pending->reg] ||
            score->number[pending->counter] < board->issued[pending->counter] - pending->distance ||
            (pending->counter == COUNTER_LOAD && score->returns != pending->returns &&
             score->returns != RETURNS_ANY_TIME))
            return false;
    }
    return true;
}

// A loop that only stores would otherwise be visited once for every step of its counter.
static const void *merge_states(void *context, const void *known, const void *arriving) {
    Scoreboard *board = context;
    clear_board(board);
    load_state(board, known);
    if (board_covers(board, arriving))
        return known;
    const WaitState *more = arriving;
    WaitState saturated = *more;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (more->outstanding[counter] > ((const WaitState *)known)->outstanding[counter])
            saturated.outstanding[counter] = board->longest_wait[counter] + 1;
    load_state(board, &saturated);
    return save_state(board);
}

static bool finishes_in_order(const Scoreboard *board, Counter counter) {
    return !(board->kinds[counter] & (KIND_SCALAR_LOAD | KIND_UNORDERED_FLAT)) &&
           is_power_of_two(board->kinds[counter]);
}

static inline void wait_for_register(Scoreboard *board, unsigned reg, unsigned counters,
                                     Wait *wait) {
    const RegisterScore *score = &board->scores[reg];
    for (unsigned rest = board->marks[reg] & counters; rest; rest &= rest - 1) {
        Counter counter = trailing_zeros(rest);
        uint32_t distance = board->issued[counter] - score->number[counter];
        if (is_pending(board, reg, counter))
            tighten_wait(wait, counter,
                         finishes_in_order(board, counter)
                             ? MIN(distance, board->longest_wait[counter])
                             : 0);
        else
            board->marks[reg] &= ~COUNTER_BIT(counter);
    }
}

static VectorReturn return_order_of(const Inst *inst) {
    if (!opcode_is_vmem(inst->opcode) || opcode_format(inst->opcode) == FORMAT_FLAT)
        return RETURNS_ANY_TIME;
    if (opcode_format(inst->opcode) != FORMAT_MIMG)
        return RETURNS_PLAIN;
    if (opcode_table[inst->opcode].image_address & ADDRESS_RAY)
        return RETURNS_RAYS;
    bool uses_sampler = inst_sources(inst)[IMAGE_SAMPLER].kind != OPERAND_NONE ||
                        inst->opcode == OP_IMAGE_MSAA_LOAD;
    return uses_sampler ? RETURNS_SAMPLED : RETURNS_PLAIN;
}

// A store's data, which is what the export counter guards, may be read but not overwritten. A load
// may overwrite the result of an earlier one that is sure to return first.
static unsigned counters_that_guard(const Scoreboard *board, const Inst *inst, bool writes,
                                    unsigned reg) {
    if (!writes)
        return ALL_COUNTERS & ~COUNTER_BIT(COUNTER_EXPORT);
    VectorReturn returns = return_order_of(inst);
    bool follows_in_order = returns != RETURNS_ANY_TIME && returns == board->scores[reg].returns &&
                            !chip_has(board->chip, FEATURE_SPLIT_WAIT_COUNTERS);
    return follows_in_order ? ALL_COUNTERS & ~COUNTER_BIT(COUNTER_LOAD) : ALL_COUNTERS;
}

static bool waits_for_operand(const Inst *inst, uint32_t index) {
    uint32_t sources_end = inst->def_count + inst->source_count;
    if (inst_is_call(inst)) // A callee waits for its own arguments.
        return index < sources_end;
    // A load into half of a register does not read the other half.
    return index + 1 != sources_end || !opcode_is(inst->opcode, OPCODE_TIED) ||
           !opcode_is(inst->opcode, OPCODE_LOADS) || opcode_is(inst->opcode, OPCODE_STORES);
}

static OUT_OF_LINE void wait_for_dword(Scoreboard *board, const Inst *inst, uint32_t index,
                                       unsigned reg, Wait *wait) {
    if (waits_for_operand(inst, index))
        wait_for_register(board, reg,
                          counters_that_guard(board, inst, inst_writes_operand(inst, index), reg),
                          wait);
}

static void wait_for_operands(Scoreboard *board, const Inst *inst, Wait *wait) {
    unsigned guarding = board->guarding;
    for (uint32_t i = 0, count = inst_operand_count(inst); i < count; i++) {
        const Operand *operand = &inst->operands[i];
        if (!operand_is_physical(*operand) ||
            (operand->dwords == 1 && !(board->marks[operand->reg] & guarding)))
            continue;
        for (unsigned reg = operand->reg, end = reg + operand->dwords; reg < end; reg++)
            if (board->marks[reg] & guarding)
                wait_for_dword(board, inst, i, reg, wait);
    }
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    unsigned implicit = row->implicit_defs | row->implicit_uses;
    if (board->marks[REG_SCC] && (implicit & IMPLICIT_SCC))
        wait_for_register(board, REG_SCC, ALL_COUNTERS, wait);
    for (unsigned half = 0; (implicit & IMPLICIT_VCC) && half < 2; half++)
        wait_for_register(board, REG_VCC + half, ALL_COUNTERS, wait);
}

static void add_drain(const Scoreboard *board, unsigned kinds, Wait *wait) {
    Wait drain = wait_to_drain(board->chip, kinds);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        tighten_wait(wait, counter, drain.limit[counter]);
}

static void wait_for_special_cases(Scoreboard *board, const Inst *inst, Wait *wait) {
    switch (inst->opcode) {
    case OP_SI_RETURN: add_drain(board, DRAINED_BY_CALLS, wait); break;
    case OP_S_BARRIER:
        if (!chip_has(board->chip, FEATURE_BACK_OFF_BARRIER))
            add_drain(board, ALL_COUNTERS, wait);
        break;
    case OP_BUFFER_WBINVL1:
    case OP_BUFFER_WBINVL1_SC:
    case OP_BUFFER_WBINVL1_VOL:
    case OP_BUFFER_GL0_INV:
    case OP_BUFFER_GL1_INV: tighten_wait(wait, COUNTER_LOAD, 0); break;
    default: break;
    }
    Format format = opcode_format(inst->opcode);
    if (format == FORMAT_DS || format == FORMAT_FLAT)
        wait_for_register(board, LDS_BEING_LOADED, ALL_COUNTERS, wait);
    if (format > FORMAT_DS && opcode_is(inst->opcode, OPCODE_STORES) &&
        !(inst->memory.traits & ACCESS_SPILL))
        wait_for_register(board, MEMORY_BEING_READ, ALL_COUNTERS, wait);
}

static void apply_wait(Scoreboard *board, Wait wait) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        unsigned limit = wait.limit[counter];
        if (limit == NO_WAIT || (limit && !finishes_in_order(board, counter)))
            continue;
        if (limit == 0)
            board->kinds[counter] = 0;
        board->finished[counter] = MAX(board->finished[counter], board->issued[counter] - limit);
        if (board->finished[counter] >= board->last_guarded[counter])
            board->guarding &= ~COUNTER_BIT(counter);
    }
}

// Keeps only the part of a wait that has something to wait for.
static Wait without_idle_counters(const Scoreboard *board, Wait wait) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (wait.limit[counter] >= board->issued[counter] - board->finished[counter])
            wait.limit[counter] = NO_WAIT;
    return wait;
}

static void guard_operand(Scoreboard *board, Operand operand, Counter counter,
                          VectorReturn returns) {
    for (unsigned i = 0;
         operand_is_physical(operand) && operand.reg != REG_NULL && i < operand.dwords; i++)
        set_pending(board, operand.reg + i, counter, board->issued[counter], returns);
}

static Counter issue(Scoreboard *board, const Inst *inst, Counter kind_of_counter, unsigned kinds) {
    Counter counter = counter_on_chip(board->chip, kind_of_counter);
    board->issued_at[counter][++board->issued[counter] % REMEMBERED_OPERATIONS] = board->place;
    board->kinds[counter] |= kinds;
    for (uint32_t i = 0; i < inst->def_count; i++)
        guard_operand(board, inst_defs(inst)[i], counter, return_order_of(inst));
    return counter;
}

static Counter vector_counter_of(const Inst *inst) {
    if (inst->opcode == OP_GLOBAL_INV)
        return COUNTER_LOAD;
    if (!opcode_is(inst->opcode, OPCODE_LOADS) ||
        (opcode_is(inst->opcode, OPCODE_STORES) && !opcode_is(inst->opcode, OPCODE_TO_LDS) &&
         !inst->def_count))
        return COUNTER_STORE;
    static const uint8_t by_return[] = {COUNTER_LOAD, COUNTER_LOAD, COUNTER_SAMPLE, COUNTER_BVH};
    return by_return[return_order_of(inst)];
}

static void issue_vector_access(Scoreboard *board, const Inst *inst) {
    const Chip *chip = board->chip;
    Format format = opcode_format(inst->opcode);
    bool is_invalidation =
        format == FORMAT_MUBUF && inst->source_count == 0 && inst->opcode != OP_BUFFER_WBL2;
    if (is_invalidation)
        return; // It is safe to leave out one that the hardware counts, and not the reverse.
    bool overtakes = format == FORMAT_FLAT && !chip_has(chip, FEATURE_STORE_COUNTER);
    unsigned flat = overtakes ? KIND_UNORDERED_FLAT : 0;
    Counter counter = issue(board, inst, vector_counter_of(inst), KIND_VECTOR | flat);
    if (format == FORMAT_FLAT)
        issue(board, inst, COUNTER_DS, KIND_LDS | flat);
    if (is_load_to_lds(inst))
        guard_operand(board, operand_physical(LDS_BEING_LOADED, 1), counter, RETURNS_ANY_TIME);
    if (opcode_is(inst->opcode, OPCODE_STORES) &&
        chip_has(chip, FEATURE_STORE_DATA_ON_EXPORT_COUNTER)) {
        board->issued[COUNTER_EXPORT]++;
        board->kinds[COUNTER_EXPORT] |= KIND_VECTOR;
        guard_operand(board, inst_sources(inst)[format == FORMAT_MIMG ? IMAGE_DATA : BUFFER_DATA],
                      COUNTER_EXPORT, RETURNS_ANY_TIME);
    }
}

static void issue_inst(Scoreboard *board, const Inst *inst) {
    if (opcode_is_vmem(inst->opcode)) {
        issue_vector_access(board, inst);
    } else if (opcode_format(inst->opcode) == FORMAT_DS) {
        issue(board, inst, COUNTER_DS, inst->memory.flags & MEMORY_GDS ? KIND_GDS : KIND_LDS);
    } else if (opcode_format(inst->opcode) == FORMAT_SMEM) {
        Counter counter = issue(board, inst, COUNTER_SCALAR, KIND_SCALAR_LOAD);
        if ((inst->memory.traits & (ACCESS_UNCLOBBERED | ACCESS_INVARIANT)) == ACCESS_UNCLOBBERED)
            guard_operand(board, operand_physical(MEMORY_BEING_READ, 1), counter, RETURNS_ANY_TIME);
    } else if (inst->opcode == OP_S_SENDMSG || inst->opcode == OP_S_SENDMSGHALT ||
               inst->opcode == OP_S_SENDMSG_RTN_B32 || inst->opcode == OP_S_SENDMSG_RTN_B64 ||
               inst->opcode == OP_S_GET_BARRIER_STATE) {
        issue(board, inst, COUNTER_SCALAR, KIND_MESSAGE);
    } else if (inst->opcode == OP_S_BARRIER_SIGNAL_ISFIRST) {
        Counter counter = issue(board, inst, COUNTER_SCALAR, KIND_MESSAGE);
        guard_operand(board, operand_physical(REG_SCC, 1), counter, RETURNS_ANY_TIME);
    }
}

static void insert_wait(Scoreboard *board, Editor *editor, uint32_t index, Wait wait) {
    Inst insts[MAX_WAIT_INSTS];
    unsigned count = make_wait(board->function, wait, insts);
    for (unsigned i = 0; i < count; i++)
        insert_before(editor, index, insts[i]);
    apply_wait(board, wait);
}

static void insert_needed_wait(Scoreboard *board, Editor *editor, uint32_t index, Wait *wait) {
    if (wait_is_empty(*wait))
        return;
    insert_wait(board, editor, index, without_idle_counters(board, *wait));
    *wait = wait_for_nothing();
}

// Whether the operation that a limit of `stricter` waits for follows closely on that of `limit`.
static bool follows_closely(const Scoreboard *board, Counter counter, unsigned limit,
                            unsigned stricter) {
    uint32_t first = board->issued[counter] - limit;
    uint32_t last = board->issued[counter] - stricter;
    const uint32_t *places = board->issued_at[counter];
    return first > board->block_start[counter] &&
           last - first <=
               (counter == COUNTER_DS ? MAX_EXTRA_LDS_OPERATIONS : MAX_EXTRA_MEMORY_OPERATIONS) &&
           places[last % REMEMBERED_OPERATIONS] - places[first % REMEMBERED_OPERATIONS] <=
               last - first + MAX_GAP_IN_RUN;
}

// Results that were asked for together arrive together, and a wait for each would only cost time.
static void join_next_waits(Scoreboard *board, const InstList *insts, Counter counter, Wait *wait) {
    unsigned own = wait->limit[counter];
    uint32_t last_use = board->place;
    for (uint32_t i = last_use + 1;
         wait->limit[counter] && i < insts->count && i - last_use <= MAX_GAP_BETWEEN_USES; i++) {
        const Inst *inst = &insts->items[i];
        if (opcode_is(insts->items[i - 1].opcode, OPCODE_MATRIX) || opcode_is_vmem(inst->opcode))
            return; // There is better to do than to wait.
        Wait next = wait_for_nothing();
        wait_for_operands(board, inst, &next);
        if (next.limit[counter] >= wait->limit[counter])
            continue;
        if (!follows_closely(board, counter, own, next.limit[counter]))
            return;
        wait->limit[counter] = next.limit[counter];
        last_use = i;
    }
}

// On gfx6 and gfx7 a scalar load that returns may corrupt VCCZ. Before gfx10, writing half of VCC
// does not update it. The remedy for both is to write all of VCC again, with no load in flight.
static void mend_vccz(Scoreboard *board, Editor *editor, uint32_t index) {
    const Inst *insts = editor->block->insts.items;
    bool loads_corrupt = chip_has(board->chip, FEATURE_BUG_SCALAR_LOAD_CORRUPTS_VCCZ);
    if (!loads_corrupt && !chip_has(board->chip, FEATURE_BUG_HALF_VCC_LEAVES_VCCZ))
        return;
    for (uint32_t i = index; !loads_corrupt && i-- > 0;) {
        for (uint32_t def = 0; def < insts[i].def_count; def++) {
            Operand result = inst_defs(&insts[i])[def];
            if (operand_overlaps(result, REG_VCC, 2) && result.dwords == 2)
                return;
            if (operand_overlaps(result, REG_VCC, 2))
                loads_corrupt = true;
        }
    }
    Wait wait = wait_for_nothing();
    if (board->kinds[COUNTER_DS] & KIND_SCALAR_LOAD)
        wait.limit[COUNTER_DS] = 0;
    insert_needed_wait(board, editor, index, &wait);
    Operand vcc[] = {operand_physical(REG_VCC, 2), operand_physical(REG_VCC, 2)};
    insert_before(editor, index, mir_new_inst(board->function, OP_S_MOV_B64, 1, 1, vcc));
}

// Returns whether the instruction is a wait. A soft one joins the wait before the next instruction.
static bool take_in_wait(Scoreboard *board, Editor *editor, uint32_t index, Wait *wanted) {
    const Inst *inst = &editor->block->insts.items[index];
    Wait own = wait_for_nothing();
    if (!read_wait(board->chip, inst, inst->flags & INST_SOFT_WAIT ? wanted : &own))
        return false;
    if (inst->flags & INST_SOFT_WAIT)
        delete_at(editor, index);
    apply_wait(board, own);
    return true;
}

// A callee cannot know what its caller left in flight.
static void wait_on_entry(Scoreboard *board, Editor *editor) {
    const InstList *insts = &editor->block->insts;
    uint32_t first = insts->count && insts->items[0].opcode == OP_ENTRY;
    Wait present = wait_for_nothing();
    for (uint32_t i = first;
         i < insts->count && read_wait(board->chip, &insts->items[i], &present);)
        i++;
    Wait wait = wait_to_drain(board->chip, DRAINED_BY_CALLS);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (present.limit[counter] == 0)
            wait.limit[counter] = NO_WAIT;
    insert_wait(board, editor, first, wait);
}

// A callee leaves nothing in flight but its stores.
static void resume_after_call(Scoreboard *board) {
    apply_wait(board, wait_to_drain(board->chip, DRAINED_BY_CALLS));
    if (chip_has(board->chip, FEATURE_STORE_COUNTER)) {
        board->issued[COUNTER_STORE] += board->longest_wait[COUNTER_STORE] + 1;
        board->kinds[COUNTER_STORE] |= KIND_VECTOR;
    }
}

static const void *visit_block(void *context, const void *state, Editor *editor) {
    Scoreboard *board = context;
    const InstList *insts = &editor->block->insts;
    clear_board(board);
    load_state(board, state);
    memcpy(board->block_start, board->issued, sizeof board->block_start);
    if (!board->function->is_kernel && editor->block == mir_block(board->function, ENTRY_BLOCK))
        wait_on_entry(board, editor);
    Wait wait = wait_for_nothing();
    for (uint32_t i = 0; i < insts->count; i++) {
        const Inst *inst = &insts->items[i];
        bool is_valu = opcode_is_valu(inst->opcode);
        if (!is_valu && (inst_takes_no_space(inst) || take_in_wait(board, editor, i, &wait)))
            continue;
        if (board->guarding)
            wait_for_operands(board, inst, &wait);
        if (inst->encoding == ENCODING_DUAL_X)
            continue; // One wait serves both halves.
        if (!is_valu)
            wait_for_special_cases(board, inst, &wait);
        board->place = i;
        if (!wait_is_empty(wait)) {
            for (Counter counter = COUNTER_LOAD; board->joins_waits && counter <= COUNTER_DS;
                 counter++)
                if (wait.limit[counter] < REMEMBERED_OPERATIONS)
                    join_next_waits(board, insts, counter, &wait);
            insert_needed_wait(board, editor, i, &wait);
        }
        if (inst->opcode == OP_S_CBRANCH_VCCZ || inst->opcode == OP_S_CBRANCH_VCCNZ)
            mend_vccz(board, editor, i);
        if (inst_is_call(inst))
            resume_after_call(board);
        else if (!is_valu)
            issue_inst(board, inst);
    }
    insert_needed_wait(board, editor, insts->count, &wait);
    return save_state(board);
}

void insert_waits(MirFunction *function) {
    Scoreboard *board = NEW(function->scratch, Scoreboard);
    board->scores = NEW_UNINITIALISED(function->scratch, RegisterScore, REG_COUNT);
    board->function = function;
    board->chip = function->chip;
    board->joins_waits = !function->foreign && function->module->settings->optimisation_level > 0;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        board->longest_wait[counter] = (uint8_t)(counter_maximum(function->chip, counter) - 1);
    WaitState entry = {0};
    if (!function->is_kernel && chip_has(function->chip, FEATURE_STORE_COUNTER)) {
        entry.outstanding[COUNTER_STORE] = board->longest_wait[COUNTER_STORE] + 1;
        entry.kinds[COUNTER_STORE] = KIND_VECTOR;
    }
    run_forward_pass(function, &(ForwardPass){board, visit_block, merge_states}, &entry);
}

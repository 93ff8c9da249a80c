// Gives the operands of one instruction their registers in one file. It may insert two parallel
// copies before it: one gathers the sources, and one makes room for the results.
#include "regalloc/spill.h"
#include "regalloc/walker.h"

enum {
    SHIFT_BUG_PERIOD = 8,
};

static const FileSet no_registers;

static uint32_t read_count(const Inst *inst) {
    return inst->source_count + inst->extra_count;
}

static _Noreturn void fail_for_registers(const Walker *walker, const Inst *inst) {
    const MirFunction *function = walker->allocator->function;
    fail_at(mir_failure(function), inst->position ? inst->position : function->global->position,
            "the operands of %s do not fit in the %u %s registers that '%.*s' may use",
            opcode_name(inst->opcode), set_count(&walker->file->allowed),
            walker->file->kind == OPERAND_SGPR ? "scalar" : "vector",
            STRING_ARGS(function->global->name));
}

static bool has_shift_bug(const Walker *walker, const Inst *inst, const Operand *source) {
    return is_64_bit_shift(inst->opcode) && source == inst_sources(inst) &&
           source->kind == OPERAND_VGPR &&
           chip_has(walker->allocator->function->chip, FEATURE_BUG_SHIFT_64_AMOUNT);
}

static inline bool is_in_one_piece(const Walker *walker, const Dword *values, unsigned width) {
    unsigned base = values[0].reg;
    for (unsigned i = 1; i < width; i++)
        if (values[i].reg != base + i)
            return false;
    return !(base & (walker->file->alignments[width] - 1U));
}

// The first register of a source whose values are already where it can read them.
static inline unsigned source_in_place(const Walker *walker, const Inst *inst,
                                       const Operand *source) {
    const Dword *values = &walker->values[first_value(walker->allocator, *source)];
    unsigned base = values[0].reg;
    if (source->flags & REGISTER_UNDEF)
        return source->reg == REG_NONE ? lowest_window(walker, source->dwords, &no_registers)
                                       : (unsigned)source->reg - walker->file->first_register;
    if (source->reg != REG_NONE && source->reg != walker->file->first_register + base)
        return NO_REGISTER;
    if (source->dwords == 1)
        return (base + 1) % SHIFT_BUG_PERIOD == 0 && has_shift_bug(walker, inst, source)
                   ? NO_REGISTER
                   : base;
    return is_in_one_piece(walker, values, source->dwords) ? base : NO_REGISTER;
}

// An instruction's registers so far.
typedef struct {
    Inst *inst;
    const DwordMask *dying; // For each of its operands.
    uint16_t *bases;        // For each source.
    FileSet locked;
    const FileSet *barred; // To the sources that are not fixed, or NULL.
} Step;

static bool is_barred(const Step *step, const Operand *source, unsigned base) {
    return step->barred && source->reg == REG_NONE &&
           set_window(step->barred, base, source->dwords);
}

static bool find_sources_in_place(const Walker *walker, Step *step) {
    const Operand *sources = inst_sources(step->inst);
    for (uint32_t i = 0; i < read_count(step->inst); i++) {
        if (!operand_is_of(sources[i], walker->file))
            continue;
        step->bases[i] = (uint16_t)source_in_place(walker, step->inst, &sources[i]);
        if (step->bases[i] == NO_REGISTER || is_barred(step, &sources[i], step->bases[i]))
            return false;
    }
    return true;
}

static void lock_sources(const Walker *walker, Step *step) {
    const Operand *sources = inst_sources(step->inst);
    for (uint32_t i = 0; i < read_count(step->inst); i++)
        if (operand_is_of(sources[i], walker->file) && !(sources[i].flags & REGISTER_UNDEF))
            set_add_range(&step->locked, step->bases[i], sources[i].dwords);
}

static void bring_source(Walker *walker, Step *step, Operand source, unsigned base) {
    DwordId first = first_value(walker->allocator, source);
    for (unsigned i = 0; i < source.dwords; i++) {
        unsigned reg = walker->values[first + i].reg;
        if (reg == base + i)
            continue;
        clear_window(walker, base + i, 1);
        if (reg != NO_REGISTER && set_has(&step->locked, reg)) {
            copy_value_to(walker, first + i, base + i); // Another source reads it where it is.
        } else {
            lift_value(walker, first + i);
            put_value(walker, first + i, base + i);
        }
    }
    set_add_range(&step->locked, base, source.dwords);
}

static unsigned choose_source_window(Walker *walker, const Step *step, const Operand *source,
                                     bool packed) {
    unsigned base = source_in_place(walker, step->inst, source);
    if (source->reg != REG_NONE)
        return (unsigned)source->reg - walker->file->first_register;
    if (base != NO_REGISTER && !is_barred(step, source, base) &&
        (!packed || source->flags & REGISTER_UNDEF ||
         set_has_range(&step->locked, base, source->dwords)))
        return base;
    FileSet unfit = step->barred ? set_union(step->locked, *step->barred) : step->locked;
    if (has_shift_bug(walker, step->inst, source))
        for (unsigned reg = SHIFT_BUG_PERIOD - 1; reg < FILE_SIZE; reg += SHIFT_BUG_PERIOD)
            set_add(&unfit, reg);
    return packed ? lowest_window(walker, source->dwords, &unfit)
                  : choose_window(walker, first_value(walker->allocator, *source), source->dwords,
                                  &unfit);
}

// Sources are placed from the most constrained down. Those that can stay go before their like.
static unsigned gathering_rank(const Walker *walker, const Inst *inst, const Operand *source,
                               bool packed) {
    if (source->reg != REG_NONE)
        return UINT32_MAX;
    if (packed)
        return source->dwords;
    bool can_stay = source_in_place(walker, inst, source) != NO_REGISTER;
    return source->dwords == 1 ? 1U + can_stay : 2U * source->dwords + can_stay * FILE_SIZE;
}

static bool try_gathering(Walker *walker, Step *step, bool packed) {
    const Operand *sources = inst_sources(step->inst);
    uint32_t count = read_count(step->inst);
    step->locked = no_registers;
    walker->file->moves.count = walker->first_move;
    for (uint32_t i = 0; i < count; i++)
        step->bases[i] = NO_REGISTER;
    for (;;) {
        uint32_t next = 0;
        unsigned best_rank = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (!operand_is_of(sources[i], walker->file) || step->bases[i] != NO_REGISTER)
                continue;
            unsigned rank = gathering_rank(walker, step->inst, &sources[i], packed);
            next = rank > best_rank ? i : next;
            best_rank = MAX(best_rank, rank);
        }
        if (best_rank == 0)
            return true;
        step->bases[next] = (uint16_t)choose_source_window(walker, step, &sources[next], packed);
        if (step->bases[next] == NO_REGISTER)
            return false;
        if (!(sources[next].flags & REGISTER_UNDEF))
            bring_source(walker, step, sources[next], step->bases[next]);
    }
}

// Packing puts the sources side by side at the bottom of the file, which leaves the most room.
static void gather_sources(Walker *walker, Step *step, bool must_pack) {
    if ((must_pack || !try_gathering(walker, step, false)) && !try_gathering(walker, step, true))
        fail_for_registers(walker, step->inst);
    finish_copy(walker, &step->locked);
    step->locked = no_registers;
}

static inline void assign(const Walker *walker, Operand *operand, unsigned base) {
    operand->temp = 0;
    operand->reg = (uint16_t)(walker->file->first_register + base);
    operand->part = 0;
    operand->flags &= REGISTER_UNDEF;
}

static void put_result(Walker *walker, TempId temp, unsigned base) {
    DwordId first = walker->allocator->temps[temp].first_value;
    unsigned width = temp_width(walker->allocator, temp);
    if (width > 1 || walker->holders[base])
        clear_window(walker, base, width);
    for (unsigned i = 0; i < width; i++)
        put_value(walker, first + i, base + i);
}

static unsigned place_result(Walker *walker, const Inst *inst, Operand result,
                             const FileSet *locked) {
    unsigned base = result.reg != REG_NONE ? (unsigned)result.reg - walker->file->first_register
                                           : choose_window_for_result(walker, result.temp, locked);
    if (base == NO_REGISTER)
        fail_for_registers(walker, inst);
    put_result(walker, result.temp, base);
    return base;
}

static inline void retire_results(Walker *walker, const Step *step) {
    Operand *results = inst_defs(step->inst);
    for (uint32_t i = 0; i < step->inst->def_count; i++) {
        if (!operand_is_of(results[i], walker->file))
            continue;
        TempId temp = results[i].temp;
        unsigned base = walker->values[walker->allocator->temps[temp].first_value].reg;
        release_dwords(walker, temp,
                       step->dying[i] & (DwordMask)low_bits(temp_width(walker->allocator, temp)));
        assign(walker, &results[i], base);
    }
}

static bool source_dies(const Step *step, int index) {
    return step->dying[step->inst->def_count + index] ==
           operand_dword_mask(inst_sources(step->inst)[index]);
}

static bool can_accumulate_in_place(const Walker *walker, const Step *step) {
    const Operand *sources = inst_sources(step->inst);
    Operand accumulator = sources[MATRIX_ACCUMULATOR];
    if (!operand_is_of(accumulator, walker->file) || !source_dies(step, MATRIX_ACCUMULATOR) ||
        accumulator.dwords != inst_defs(step->inst)[0].dwords)
        return false;
    for (unsigned i = 0; i < MATRIX_ACCUMULATOR; i++)
        if (operand_is_of(sources[i], walker->file) && sources[i].temp == accumulator.temp &&
            operand_dword_mask(sources[i]) & operand_dword_mask(accumulator))
            return false;
    return true;
}

// The source whose registers the first result must have, or -1.
static inline int find_tie(const Walker *walker, const Step *step) {
    const Inst *inst = step->inst;
    if (inst->def_count == 0 || !operand_is_of(inst_defs(inst)[0], walker->file))
        return -1;
    int tied = tied_source(inst);
    if (tied < 0 && opcode_is(inst->opcode, OPCODE_MATRIX) && can_accumulate_in_place(walker, step))
        return MATRIX_ACCUMULATOR;
    return tied;
}

// A load that may be replayed needs its address until the end of its run.
static void keep_cool(Walker *walker, Operand source, unsigned base) {
    Position end = walker->values[first_value(walker->allocator, source)].end;
    if (end <= block_end(walker->allocator, walker->block))
        for (unsigned i = 0; i < source.dwords; i++)
            walker->free_since[base + i] = end;
}

static inline void release_source(Walker *walker, const Inst *inst, Operand source, DwordMask dying,
                                  unsigned base) {
    release_dwords(walker, source.temp, dying);
    if (walker->may_replay && dying && opcode_is(inst->opcode, OPCODE_LOADS))
        keep_cool(walker, source, base);
}

static void release_sources(Walker *walker, const Step *step) {
    const Inst *inst = step->inst;
    for (uint32_t i = 0; i < read_count(inst); i++)
        if (operand_is_of(inst_sources(inst)[i], walker->file))
            release_source(walker, inst, inst_sources(inst)[i], step->dying[inst->def_count + i],
                           opcode_is_transfer(inst->opcode) ? NO_REGISTER : step->bases[i]);
}

// A tied source that lives on is copied into the result's registers first.
static void copy_tied_source(Walker *walker, Step *step, int tied, unsigned base) {
    Operand source = inst_sources(step->inst)[tied];
    Location first = walker->file->first_register;
    if (base == step->bases[tied])
        return;
    for (unsigned i = 0; i < source.dwords && !(source.flags & REGISTER_UNDEF); i++)
        vec_push(walker->allocator->arena, &walker->file->moves,
                 (Move){first + base + i, first + step->bases[tied] + i, false});
    step->bases[tied] = (uint16_t)base;
}

static void place_tied_result(Walker *walker, Step *step, int tied, const FileSet *apart) {
    Operand result = inst_defs(step->inst)[0];
    if (source_dies(step, tied) && result.reg == REG_NONE)
        put_result(walker, result.temp, step->bases[tied]);
    else
        copy_tied_source(walker, step, tied, place_result(walker, step->inst, result, apart));
}

// How many registers in a row the results need that no source has.
static inline unsigned room_needed_apart(const Walker *walker, const Step *step, int tied) {
    const Operand *results = inst_defs(step->inst);
    unsigned room = 0;
    for (uint32_t i = 0; i < step->inst->def_count; i++)
        if (operand_is_of(results[i], walker->file) &&
            (i == 0 && tied >= 0 ? !source_dies(step, tied)
                                 : results[i].flags & REGISTER_EARLY_CLOBBER))
            room = MAX(room, temp_width(walker->allocator, results[i].temp));
    return room;
}

static void place_results(Walker *walker, Step *step, int tied) {
    const Operand *results = inst_defs(step->inst);
    FileSet written = no_registers;
    for (uint32_t i = 0; i < step->inst->def_count; i++) {
        if (!operand_is_of(results[i], walker->file))
            continue;
        if (i == 0 && tied >= 0)
            place_tied_result(walker, step, tied, &step->locked);
        else
            place_result(walker, step->inst, results[i],
                         results[i].flags & REGISTER_EARLY_CLOBBER ? &step->locked : &written);
        if (step->inst->def_count == 1 && walker->movers.count == 0)
            break;
        unsigned base = walker->values[first_value(walker->allocator, results[i])].reg;
        unsigned width = temp_width(walker->allocator, results[i].temp);
        set_add_range(&written, base, width);
        set_add_range(&step->locked, base, width);
    }
}

// Whatever lives on leaves the registers that the callee may overwrite.
static void make_way_for_call(Walker *walker, Step *step) {
    const IndexList *calls = &walker->allocator->calls;
    walker->calls_left--;
    walker->next_call = walker->calls_left ? calls->items[walker->calls_left - 1] : NEVER;
    step->locked = set_union(step->locked, walker->file->clobbered);
    BITSET_FOR_EACH (reg, walker->occupied.words, FILE_SIZE)
        if (set_has(&walker->file->clobbered, reg))
            lift_value(walker, walker->holders[reg]);
}

static inline void finish_operands(Walker *walker, const Step *step) {
    retire_results(walker, step);
    Operand *sources = inst_sources(step->inst);
    for (uint32_t i = 0; i < read_count(step->inst); i++)
        if (operand_is_of(sources[i], walker->file))
            assign(walker, &sources[i], step->bases[i]);
}

static void colour_constrained_inst(Walker *walker, Step *step) {
    if (!find_sources_in_place(walker, step))
        gather_sources(walker, step, false);
    int tied = find_tie(walker, step);
    unsigned room = room_needed_apart(walker, step, tied);
    if (room) {
        lock_sources(walker, step);
        if (lowest_window(walker, room, &step->locked) == NO_REGISTER) {
            gather_sources(walker, step, true);
            lock_sources(walker, step);
        }
    }

    release_sources(walker, step);
    if (step->inst->opcode == OP_SI_CALL)
        make_way_for_call(walker, step);
    place_results(walker, step, tied);
    if (walker->movers.count || walker->first_move != walker->file->moves.count) {
        lock_sources(walker, step);
        finish_copy(walker, &step->locked);
    }
    finish_operands(walker, step);
}

// Whether a tied source of inline assembly can give its registers to the result.
static bool can_take_over(const Walker *walker, const Step *step, uint32_t tie) {
    const Operand *sources = inst_sources(step->inst);
    if (!source_dies(step, (int)tie))
        return false;
    if (!(inst_defs(step->inst)[tie].flags & REGISTER_EARLY_CLOBBER))
        return true;
    for (uint32_t i = 0; i < step->inst->source_count; i++)
        if (i != tie && operand_is_of(sources[i], walker->file) &&
            step->bases[i] < step->bases[tie] + sources[tie].dwords &&
            step->bases[tie] < step->bases[i] + sources[i].dwords)
            return false;
    return true;
}

// The results of inline assembly are placed from the most constrained down.
typedef enum {
    RANK_FIXED,
    RANK_TAKES_OVER,
    RANK_APART,
    RANK_FREE,
    RANK_COUNT
} ResultRank;

static ResultRank rank_of_result(const Walker *walker, const Step *step, uint32_t index) {
    Operand result = inst_defs(step->inst)[index];
    if (result.reg != REG_NONE)
        return RANK_FIXED;
    if (index < step->inst->assembly.tie_count)
        return can_take_over(walker, step, index) ? RANK_TAKES_OVER : RANK_APART;
    return result.flags & REGISTER_EARLY_CLOBBER ? RANK_APART : RANK_FREE;
}

static void place_asm_results(Walker *walker, Step *step) {
    const Inst *inst = step->inst;
    FileSet written = no_registers;
    for (ResultRank rank = 0; rank < RANK_COUNT; rank++) {
        for (uint32_t i = 0; i < inst->def_count; i++) {
            Operand result = inst_defs(inst)[i];
            if (!operand_is_of(result, walker->file) || rank_of_result(walker, step, i) != rank)
                continue;
            unsigned base = rank == RANK_TAKES_OVER ? step->bases[i] : NO_REGISTER;
            if (rank == RANK_TAKES_OVER)
                put_result(walker, result.temp, base);
            else
                base = place_result(walker, step->inst, result,
                                    rank == RANK_APART ? &step->locked : &written);
            set_add_range(&written, base, result.dwords);
            set_add_range(&step->locked, base, result.dwords);
        }
    }
    for (uint32_t i = 0; i < inst->assembly.tie_count; i++)
        if (operand_is_of(inst_defs(inst)[i], walker->file))
            copy_tied_source(
                walker, step, (int)i,
                walker->values[first_value(walker->allocator, inst_defs(inst)[i])].reg);
}

static void colour_inline_asm(Walker *walker, Step *step) {
    FileSet fixed = no_registers;
    for (uint32_t i = 0; i < step->inst->def_count; i++) {
        Operand result = inst_defs(step->inst)[i];
        if (operand_is_of(result, walker->file) && result.reg != REG_NONE)
            set_add_range(&fixed, result.reg - walker->file->first_register, result.dwords);
    }
    step->barred = &fixed;
    if (!find_sources_in_place(walker, step))
        gather_sources(walker, step, false);
    step->barred = NULL;
    lock_sources(walker, step);
    release_sources(walker, step);
    place_asm_results(walker, step);
    finish_copy(walker, &step->locked);
    finish_operands(walker, step);
}

static inline bool has_dual_form(const Inst *inst) {
    return opcode_dual_number(inst->opcode == OP_V_FMA_F32 ? OP_V_FMAC_F32 : inst->opcode) >= 0;
}

// The sources have their registers by now.
static void finish_copy_for_result(Walker *walker, const Inst *inst, unsigned base,
                                   unsigned width) {
    FileSet locked = no_registers;
    set_add_range(&locked, base, width);
    const Operand *sources = inst_sources(inst);
    for (uint32_t i = 0; i < read_count(inst); i++)
        if (sources[i].kind == walker->file->kind)
            set_add_range(&locked, sources[i].reg - walker->file->first_register,
                          sources[i].dwords);
    finish_copy(walker, &locked);
}

static inline void colour_plain_result(Walker *walker, const Inst *inst, Operand *result,
                                       DwordMask dying) {
    walker->may_pair = walker->cares_for_pairs && has_dual_form(inst);
    const TempState *state = &walker->allocator->temps[result->temp];
    bool is_lone = !state->group && state->wanted == NO_REGISTER;
    unsigned base =
        is_lone ? choose_lone_register(walker, state->first_value, &no_registers) : NO_REGISTER;
    if (base != NO_REGISTER) {
        put_value(walker, state->first_value, base);
        if (dying & 1)
            release_value(walker, state->first_value);
    } else {
        base = place_result(walker, inst, *result, &no_registers);
        unsigned width = temp_width(walker->allocator, result->temp);
        if (walker->movers.count)
            finish_copy_for_result(walker, inst, base, width);
        release_dwords(walker, result->temp, dying & (DwordMask)low_bits(width));
    }
    walker->last_half = walker->may_pair ? base : walker->last_half;
    walker->may_pair = false;
    assign(walker, result, base);
}

static bool are_sources_whole(const Walker *walker, const Inst *inst) {
    const Operand *sources = inst_sources(inst);
    for (uint32_t i = 0, count = read_count(inst); i < count; i++) {
        if (!operand_is_of(sources[i], walker->file))
            continue;
        const Dword *values = &walker->values[first_value(walker->allocator, sources[i])];
        if (values->reg == NO_REGISTER || !is_in_one_piece(walker, values, sources[i].dwords))
            return false;
    }
    return true;
}

// The short way for most instructions, whose sources are in place and whose result may go anywhere.
static inline void colour_plain_inst(Walker *walker, const Inst *inst, const DwordMask *dying) {
    Operand *operands = inst->operands;
    OperandKind kind = walker->file->kind;
    const TempState *temps = walker->allocator->temps;
    const Dword *values = walker->values;
    for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++) {
        Operand source = operands[i];
        if (source.kind != kind || !source.temp)
            continue;
        DwordId first = temps[source.temp].first_value + source.part;
        unsigned base = values[first].last_reg; // An earlier source may have released it.
        assign(walker, &operands[i], base);
        if (source.dwords > 1 || walker->may_replay)
            release_source(walker, inst, source, dying[i], base);
        else if (dying[i])
            release_value(walker, first);
        if (walker->shuns_vector_sources && opcode_is_valu(inst->opcode))
            set_add_range(&walker->vector_sources, base & ~1U, 2);
    }
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operands[i].kind == kind && operands[i].temp)
            colour_plain_result(walker, inst, &operands[i], dying[i]);
}

// Adds a move for each live dword that comes from this file. Their destinations are not known
// yet, so each holds its value instead. Returns how many there are.
static uint32_t start_transfer_moves(Walker *walker, const Step *step) {
    const Inst *inst = step->inst;
    RegisterFile *file = walker->file;
    for (Pieces pieces = {.inst = inst}; next_piece(&pieces);) {
        Operand source = inst_sources(inst)[pieces.source];
        Operand result = inst_defs(inst)[pieces.def];
        CHECK(mir_failure(walker->allocator->function), operand_is_of(result, file));
        if (!operand_is_of(source, file) || source.flags & REGISTER_UNDEF)
            continue;
        DwordId from = first_value(walker->allocator, source) + pieces.source_offset;
        DwordId to = first_value(walker->allocator, result) + pieces.def_offset;
        for (unsigned i = 0; i < pieces.dwords; i++)
            if (!(step->dying[pieces.def] >> (pieces.def_offset + i) & 1))
                vec_push(walker->allocator->arena, &file->moves,
                         fetch_value(walker->allocator, file, from + i,
                                     walker->values[from + i].reg, to + i));
    }
    return file->moves.count - walker->first_move;
}

// The sources of a transfer within the file may be anywhere. Those from elsewhere stay in it.
static void colour_transfer(Walker *walker, Step *step) {
    RegisterFile *file = walker->file;
    uint32_t count = start_transfer_moves(walker, step);
    release_sources(walker, step);
    place_results(walker, step, -1);

    Move *moves = count ? &file->moves.items[walker->first_move] : NULL;
    file->moves.count = walker->first_move;
    for (uint32_t i = 0; i < count; i++) {
        moves[i].to = file->first_register + walker->values[moves[i].to].reg;
        if (moves[i].from_constant || moves[i].from != moves[i].to)
            file->moves.items[file->moves.count++] = moves[i];
    }
    finish_copy(walker, &step->locked);
    retire_results(walker, step);
    Operand *sources = inst_sources(step->inst);
    for (uint32_t i = 0; i < step->inst->source_count; i++)
        if (operand_is_of(sources[i], file))
            sources[i] = (Operand){.kind = OPERAND_NONE, .dwords = sources[i].dwords};
}

// An input may arrive where the scratch resource is to be. The prologue, which follows these
// moves, still needs the other inputs.
static void leave_reserved_registers(Walker *walker) {
    const MirFunction *function = walker->allocator->function;
    FileSet inputs = no_registers;
    if (function->is_kernel && walker->file->kind == OPERAND_SGPR)
        set_add_range(&inputs, 0, function->inputs.registers[INPUT_SCRATCH_WAVE_OFFSET] + 1U);
    if (sets_meet(&walker->occupied, &walker->file->reserved))
        BITSET_FOR_EACH (reg, walker->file->reserved.words, FILE_SIZE)
            clear_window(walker, reg, 1);
    finish_copy(walker, &inputs);
}

static OUT_OF_LINE void colour_other_inst(Walker *walker, Inst *inst, const DwordMask *dying) {
    uint16_t usual_bases[MAX_INST_OPERANDS];
    Step step = {.inst = inst, .dying = dying, .bases = usual_bases};
    if (read_count(inst) > MAX_INST_OPERANDS)
        step.bases = NEW_UNINITIALISED(walker->allocator->arena, uint16_t, read_count(inst));
    if (opcode_is_transfer(inst->opcode) && operand_is_of(inst_defs(inst)[0], walker->file))
        colour_transfer(walker, &step);
    else if (inst->opcode == OP_INLINE_ASM)
        colour_inline_asm(walker, &step);
    else
        colour_constrained_inst(walker, &step);
    if (inst->opcode == OP_ENTRY)
        leave_reserved_registers(walker);
}

void colour_inst(Walker *walker, Inst *inst, const DwordMask *dying) {
    unsigned traits = walker->allocator->traits[walker->inst];
    bool may_be_scattered = (traits & INST_READS_TUPLE) || walker->file->spiller;
    if ((traits & INST_CONSTRAINED) || (may_be_scattered && !are_sources_whole(walker, inst)))
        colour_other_inst(walker, inst, dying);
    else
        colour_plain_inst(walker, inst, dying);
}

// The source that most edges bring, by Boyer and Moore's vote, if it is well ahead. Otherwise NULL.
static const Operand *usual_source(const Inst *phi) {
    const Operand *leader = NULL;
    uint32_t lead = 0;
    for (const Operand *source = inst_sources(phi); source < inst_extras(phi); source++) {
        leader = lead ? leader : source;
        bool agrees =
            source->kind == leader->kind && operand_bits(*source) == operand_bits(*leader);
        lead = agrees ? lead + 1 : lead - 1;
    }
    return lead > 2 && operand_reads_temp(*leader) ? leader : NULL;
}

// Whatever the plan says, a phi after a switch does best where most cases have left its value.
static bool place_at_usual_source(Walker *walker, const Inst *phi) {
    const Operand *source = usual_source(phi);
    if (!source)
        return false;
    const Dword *values = &walker->values[first_value(walker->allocator, *source)];
    unsigned base = values[0].last_reg;
    if (values[0].start >= walker->now || base & (walker->file->alignments[source->dwords] - 1U) ||
        base + source->dwords > FILE_SIZE || set_window(&walker->occupied, base, source->dwords) ||
        !set_has_range(&walker->file->allowed, base, source->dwords))
        return false;
    put_result(walker, inst_defs(phi)[0].temp, base);
    return true;
}

void place_phi(Walker *walker, Inst *phi, const DwordMask *dying) {
    Step step = {.inst = phi, .dying = dying};
    Operand result = inst_defs(phi)[0];
    if (!place_at_usual_source(walker, phi))
        place_results(walker, &step, -1);
    finish_copy(walker, &step.locked);
    release_dwords(walker, result.temp, dying[0] & operand_dword_mask(result));
}

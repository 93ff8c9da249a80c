// The choice of registers, and the moves that make room in them.
#include "regalloc/spill.h"
#include "regalloc/walker.h"

enum {
    // What it costs to put one dword in a register, in sixteenths of a move.
    COST_OF_MOVE = 16,
    COST_OF_BREAKING_TUPLE = 8,
    COST_OF_GROWTH = 20, // Above the target.
    // Spilling what is needed again at once. It falls off with the distance to that use.
    COST_OF_EARLY_RELOAD = 1024,
    RELOAD_DISTANCE_SCALE = 32,
    RECHECKS_BEFORE_USE = 8,
    COST_OF_CUTTING_TUPLE = 32,
    COST_OF_STALL = 96,
    LONGEST_ROW_OF_LOADS = 16, // In instructions.

    MAX_WAIT_FOR_PIECES = 512, // In positions.
};

#define EVEN_REGISTERS UINT64_C(0x5555555555555555)

static unsigned register_before_copy(const Walker *walker, DwordId value) {
    if (walker->values[value].moving)
        VEC_FOR_EACH (mover, &walker->movers)
            if (mover->value == value)
                return mover->origin;
    return walker->values[value].reg;
}

static void add_fetch(Walker *walker, DwordId value, unsigned from, unsigned to) {
    RegisterFile *file = walker->file;
    if (from != to && !walker->at_block_entry)
        vec_push(walker->allocator->arena, &file->moves,
                 fetch_value(walker->allocator, file, value, from, file->first_register + to));
    if (to >= file->height && set_has(&file->allowed, to))
        file->height = to + 1;
}

void copy_value_to(Walker *walker, DwordId value, unsigned reg) {
    add_fetch(walker, value, register_before_copy(walker, value), reg);
}

void lift_value(Walker *walker, DwordId value) {
    Dword *state = &walker->values[value];
    if (!state->moving)
        vec_push(walker->allocator->arena, &walker->movers, (Mover){value, state->reg});
    state->moving = true;
    walker->file->has_wanderers |= state->start <= block_start(walker->allocator, walker->block) ||
                                   state->end >= block_end(walker->allocator, walker->block);
    release_value(walker, value);
}

void clear_window(Walker *walker, unsigned base, unsigned width) {
    for (uint64_t held = set_window(&walker->occupied, base, width); held; held &= held - 1)
        lift_value(walker, walker->holders[base + trailing_zeros(held)]);
}

static inline FileSet free_registers(const Walker *walker, const FileSet *locked) {
    return set_without(walker->file->allowed, set_union(walker->occupied, *locked));
}

// When the next value that is planned for a register is born.
static inline Position next_claim(Walker *walker, unsigned reg) {
    if (walker->claim_start[reg] < walker->now) {
        DwordId claim = walker->file->claims[reg];
        while (claim && walker->values[claim].start < walker->now)
            claim = walker->values[claim].next;
        walker->file->claims[reg] = claim;
        walker->claim_start[reg] =
            claim ? walker->values[claim].start - walker->values[claim].lead : NEVER;
    }
    // A call wants every register that it overwrites.
    if (walker->next_call < walker->claim_start[reg] && set_has(&walker->file->clobbered, reg))
        return walker->next_call;
    return walker->claim_start[reg];
}

// For how long the values could stay in a free window: NEVER if it is as long as they live.
static inline Position undisturbed_until(Walker *walker, DwordId first, unsigned width,
                                         unsigned base) {
    Position until = NEVER;
    for (unsigned i = 0; i < width; i++) {
        Position claim = next_claim(walker, base + i);
        if (claim < walker->values[first + i].end)
            until = MIN(until, claim);
        else if (walker->free_since[base + i] > walker->now)
            until = MIN(until, NEVER - 1);
    }
    return until;
}

// The lowest free register below `end` in which a value can stay for all its life, or NO_REGISTER.
// Each word of the candidates is masked with the pattern.
static inline unsigned find_lasting_register(Walker *walker, DwordId value, unsigned end,
                                             const FileSet *locked, uint64_t pattern) {
    Position life_end = walker->values[value].end;
    for (unsigned word = 0; word * 64 < end; word++) {
        uint64_t bits = walker->file->allowed.words[word] & pattern &
                        ~(walker->occupied.words[word] | locked->words[word]);
        for (; bits; bits &= bits - 1) {
            unsigned reg = word * 64 + trailing_zeros(bits);
            if (reg >= end)
                return NO_REGISTER;
            if (next_claim(walker, reg) >= life_end && walker->free_since[reg] <= walker->now)
                return reg;
        }
    }
    return NO_REGISTER;
}

static inline unsigned end_of_cheap_registers(const RegisterFile *file) {
    return MAX(file->target, file->height);
}

unsigned find_free_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked) {
    FileSet free = free_registers(walker, locked);
    unsigned end = end_of_cheap_registers(walker->file);
    unsigned misalignment = walker->file->alignments[width] - 1U;
    unsigned best = NO_REGISTER;
    Position best_until = 0;
    for (unsigned word = 0; word < FILE_SET_WORDS; word++) {
        for (uint64_t bits = free.words[word]; bits; bits &= bits - 1) {
            unsigned base = word * 64 + trailing_zeros(bits);
            if (base + width > end)
                return best;
            if (width > 1 && (base & misalignment || !set_has_range(&free, base, width)))
                continue;
            Position until = undisturbed_until(walker, first, width, base);
            if (until == NEVER)
                return base;
            if (best == NO_REGISTER || until > best_until) {
                best = base;
                best_until = until;
            }
        }
    }
    return best;
}

unsigned lowest_window(const Walker *walker, unsigned width, const FileSet *locked) {
    const RegisterFile *file = walker->file;
    FileSet usable = set_without(file->allowed, *locked);
    BITSET_FOR_EACH (base, usable.words, FILE_SIZE)
        if (!(base & (file->alignments[width] - 1U)) && set_has_range(&usable, base, width))
            return base;
    return NO_REGISTER;
}

static unsigned count_free(const Walker *walker, const FileSet *locked) {
    FileSet free = free_registers(walker, locked);
    return set_count(&free);
}

// In a crowded file, whatever makes way is spilled, so it should be needed late.
static inline unsigned spill_cost(Walker *walker, unsigned reg) {
    Eviction *known = &walker->evictions[reg];
    DwordId value = walker->holders[reg];
    if (known->value != value || known->until <= walker->now) {
        uint64_t appeal = spill_appeal(walker, value);
        Position span = (Position)MIN(appeal / RECHECKS_BEFORE_USE,
                                      block_end(walker->allocator, walker->block) - walker->now);
        uint64_t scale = RELOAD_DISTANCE_SCALE;
        *known = (Eviction){value, walker->now + span,
                            (unsigned)(COST_OF_EARLY_RELOAD * scale / (scale + appeal))};
    }
    return known->cost;
}

static inline unsigned eviction_cost(Walker *walker, unsigned reg, bool crowded) {
    if (crowded)
        return COST_OF_MOVE + spill_cost(walker, reg);
    bool is_grouped = walker->allocator->temps[walker->values[walker->holders[reg]].temp].group;
    return COST_OF_MOVE + (is_grouped ? COST_OF_BREAKING_TUPLE : 0);
}

static bool is_vector_load(const Inst *inst) {
    return opcode_is_vmem(inst->opcode) && inst->def_count;
}

// The first position in the row of loads that the present instruction ends, or NEVER. Moving what
// those fetch would wait for memory before the last of them has started.
static Position start_of_loads(const Walker *walker) {
    const Allocator *allocator = walker->allocator;
    const InstList *insts = &mir_block(allocator->function, walker->block)->insts;
    uint32_t index = walker->inst - allocator->starts[walker->block].first_inst;
    if (walker->at_block_entry || index >= insts->count || !is_vector_load(&insts->items[index]))
        return NEVER;
    uint32_t count = 0;
    while (count < MIN(index, (uint32_t)LONGEST_ROW_OF_LOADS) &&
           is_vector_load(&insts->items[index - count - 1]))
        count++;
    return 2 * (walker->inst - count);
}

static void find_costs(Walker *walker, unsigned width, const FileSet *locked, unsigned *costs) {
    const RegisterFile *file = walker->file;
    bool crowded = file->spiller &&
                   (walker->crowded || count_free(walker, locked) < width + walker->movers.count);
    bool can_grow = !crowded && end_of_cheap_registers(file) + 2 * width <= file->ceiling;
    Position in_flight = can_grow ? start_of_loads(walker) : NEVER;
    for (unsigned reg = 0; reg < file->limit; reg++) {
        costs[reg] = COST_OF_MOVE + (reg >= end_of_cheap_registers(file) ? COST_OF_GROWTH : 0);
        if (walker->holders[reg])
            costs[reg] +=
                eviction_cost(walker, reg, crowded) +
                (walker->values[walker->holders[reg]].start >= in_flight ? COST_OF_STALL : 0);
    }
}

// Whether a tuple lies across the lower boundary of a register.
static bool cuts_tuple(const Walker *walker, unsigned reg) {
    return reg > 0 && reg < FILE_SIZE && walker->holders[reg - 1] &&
           walker->holders[reg] == walker->holders[reg - 1] + 1 &&
           walker->values[walker->holders[reg]].temp ==
               walker->values[walker->holders[reg - 1]].temp;
}

static unsigned planned_register(const Walker *walker, DwordId value) {
    const TempState *state = &walker->allocator->temps[walker->values[value].temp];
    const Group *group = group_at(walker->allocator, state->group);
    return state->group && group->base != NO_REGISTER
               ? group->base + state->offset + (value - state->first_value)
               : NO_REGISTER;
}

// Where the end of the loop will want a value, or else where its group is.
static unsigned home_register(const Walker *walker, DwordId value) {
    unsigned reg = register_at_loop_start(walker, value);
    return reg != NO_REGISTER ? reg : planned_register(walker, value);
}

// `first` is 0 if none of the values exists yet.
static unsigned cheapest_window(Walker *walker, DwordId first, unsigned width,
                                const FileSet *locked) {
    const RegisterFile *file = walker->file;
    FileSet usable = set_without(file->allowed, *locked);
    unsigned costs[FILE_SIZE];
    find_costs(walker, width, locked, costs);
    unsigned home = first ? home_register(walker, first) : NO_REGISTER;
    unsigned best = NO_REGISTER;
    unsigned best_cost = UINT32_MAX;
    for (unsigned base = 0; base + width <= file->limit; base += file->alignments[width]) {
        unsigned cost = base == home ? 0 : COST_OF_MOVE * width;
        for (unsigned i = 0; i < width && cost < best_cost; i++)
            if (!first || walker->holders[base + i] != first + i)
                cost += costs[base + i];
        if (cost >= best_cost || !set_has_range(&usable, base, width))
            continue;
        cost +=
            COST_OF_CUTTING_TUPLE * (cuts_tuple(walker, base) + cuts_tuple(walker, base + width));
        if (cost < best_cost) {
            best = base;
            best_cost = cost;
        }
    }
    return best;
}

static bool is_free_window(const Walker *walker, unsigned base, unsigned width,
                           const FileSet *locked) {
    return base + width <= FILE_SIZE && base % walker->file->alignments[width] == 0 &&
           set_has_range(&walker->file->allowed, base, width) &&
           !set_window(&walker->occupied, base, width) && !set_window(locked, base, width);
}

unsigned choose_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked) {
    if (is_free_window(walker, home_register(walker, first), width, locked))
        return home_register(walker, first);
    bool partly_placed = false;
    for (unsigned i = 0; i < width; i++)
        partly_placed |= walker->values[first + i].reg != NO_REGISTER;
    unsigned base = partly_placed ? NO_REGISTER : find_free_window(walker, first, width, locked);
    return base != NO_REGISTER ? base : cheapest_window(walker, first, width, locked);
}

static bool column_fits(Walker *walker, const Column *column, unsigned reg) {
    DwordId holder = walker->holders[reg];
    return (holder ? walker->values[holder].end : walker->free_since[reg]) <= column->start &&
           next_claim(walker, reg) >= column->end;
}

// A group's values can be in only one list of claims, so one that moves makes no new ones.
static void move_group(Walker *walker, Group *group, unsigned base) {
    RegisterFile *file = walker->file;
    bool has_claims = group->base != NO_REGISTER;
    group->base = (uint16_t)base;
    for (unsigned i = 0; i < group->width && !has_claims; i++) {
        const Column *column = &group->columns[i];
        walker->values[column->last].next = file->claims[base + i];
        file->claims[base + i] = column->first;
        walker->claim_start[base + i] = walker->values[column->first].start;
    }
}

static unsigned find_place_for_group(Walker *walker, const Group *group, const FileSet *locked) {
    const RegisterFile *file = walker->file;
    FileSet usable = set_without(file->allowed, *locked);
    unsigned end = end_of_cheap_registers(file);
    if (group->width == 1) // It is being born now.
        usable = set_without(usable, walker->occupied);
    BITSET_FOR_EACH (base, usable.words, end) {
        if (base + group->width > end || (base & (group->alignment - 1U)) != group->residue)
            continue;
        unsigned fitting = 0;
        while (fitting < group->width && set_has(&usable, base + fitting) &&
               column_fits(walker, &group->columns[fitting], base + fitting))
            fitting++;
        if (fitting == group->width)
            return base;
    }
    return NO_REGISTER;
}

// Whether values that the plan did not expect, or only those in tuples, are in the way.
static bool is_blocked(const Walker *walker, const Group *group, bool by_tuples) {
    for (unsigned i = 0; i < group->width; i++) {
        DwordId holder = walker->holders[group->base + i];
        if (holder && walker->values[holder].end > group->columns[i].start &&
            (!by_tuples || is_read_in_tuple(walker, holder)))
            return true;
    }
    return false;
}

// In a crowded file, the pieces of a tuple are born in place only if room is made for all at once.
static void make_room_for_group(Walker *walker, Group *group, const FileSet *locked) {
    if (group->residue || group->width > MAX_TUPLE_DWORDS)
        return;
    for (unsigned i = 0; i < group->width; i++)
        if (group->columns[i].start > walker->now + MAX_WAIT_FOR_PIECES)
            return;
    unsigned base = cheapest_window(walker, 0, group->width, locked);
    if (base == NO_REGISTER)
        return;
    for (unsigned reg = base; reg < base + group->width; reg++)
        if (walker->holders[reg] && is_read_in_tuple(walker, walker->holders[reg]))
            lift_value(walker, walker->holders[reg]);
    move_group(walker, group, base);
}

// The registers that would not pair with the last result, or that the function can do without.
static FileSet unpairable_registers(const Walker *walker) {
    FileSet set = set_without(lowest_registers(FILE_SIZE),
                              lowest_registers(MAX(walker->file->demand, walker->file->height)));
    for (unsigned word = 0; word < FILE_SET_WORDS; word++)
        set.words[word] |= EVEN_REGISTERS << walker->last_half % 2;
    return set;
}

// When the first temporary of a group is born.
static void meet_group(Walker *walker, Group *group, unsigned width, const FileSet *locked) {
    group->started = true;
    if (group->base == NO_REGISTER || is_blocked(walker, group, false)) {
        unsigned base = NO_REGISTER;
        if (walker->may_pair && group->width == 1) {
            FileSet unpairable = unpairable_registers(walker);
            base = find_place_for_group(walker, group, &unpairable);
        }
        if (base == NO_REGISTER)
            base = find_place_for_group(walker, group, locked);
        if (base != NO_REGISTER)
            move_group(walker, group, base);
    }
    if (walker->crowded && width < group->width &&
        (group->base == NO_REGISTER || is_blocked(walker, group, true)))
        make_room_for_group(walker, group, locked);
}

// Values that only borrowed a planned register give it back, if they have somewhere to go.
static bool can_take_planned(const Walker *walker, unsigned base, unsigned width,
                             const FileSet *locked) {
    uint64_t held = set_window(&walker->occupied, base, width);
    if (set_window(locked, base, width) ||
        (held && !walker->crowded && count_free(walker, locked) < width))
        return false;
    for (; held; held &= held - 1) {
        DwordId holder = walker->holders[base + trailing_zeros(held)];
        if (planned_register(walker, holder) == walker->values[holder].reg ||
            is_read_in_tuple(walker, holder))
            return false;
    }
    return true;
}

static bool can_take_wanted(const Walker *walker, unsigned base, unsigned width,
                            const FileSet *locked) {
    if (walker->file->kind == OPERAND_SGPR && base == REG_VCC)
        return width <= 2 && !set_window(&walker->occupied, base, width) &&
               !set_window(locked, base, width);
    return is_free_window(walker, base, width, locked);
}

unsigned choose_lone_register(Walker *walker, DwordId value, const FileSet *locked) {
    const RegisterFile *file = walker->file;
    unsigned end = end_of_cheap_registers(file);
    unsigned reg = NO_REGISTER;
    if (walker->may_pair) {
        reg = find_lasting_register(walker, value, MIN(end, MAX(file->demand, file->height)),
                                    locked, ~(EVEN_REGISTERS << walker->last_half % 2));
    } else if (walker->shuns_vector_sources) {
        FileSet shunned = set_union(*locked, walker->vector_sources);
        reg = find_lasting_register(walker, value, end, &shunned, UINT64_MAX);
    }
    return reg != NO_REGISTER ? reg : find_lasting_register(walker, value, end, locked, UINT64_MAX);
}

unsigned choose_window_for_result(Walker *walker, TempId temp, const FileSet *locked) {
    const TempState *state = &walker->allocator->temps[temp];
    unsigned width = temp_width(walker->allocator, temp);
    Group *group = state->group ? group_at(walker->allocator, state->group) : NULL;
    if (group && !group->started)
        meet_group(walker, group, width, locked);
    if (group && group->base != NO_REGISTER &&
        can_take_planned(walker, group->base + state->offset, width, locked))
        return group->base + state->offset;
    if (state->wanted != NO_REGISTER && can_take_wanted(walker, state->wanted, width, locked))
        return state->wanted;

    unsigned reg = group ? NO_REGISTER : choose_lone_register(walker, state->first_value, locked);
    if (reg != NO_REGISTER)
        return reg;
    unsigned base = find_free_window(walker, state->first_value, width, locked);
    if (base == NO_REGISTER)
        base = cheapest_window(walker, state->first_value, width, locked);
    // The rest of the group does best to follow.
    if (group &&
        (group->base == NO_REGISTER || (walker->at_block_entry && walker->file->spiller)) &&
        group->width == width && group->residue == 0)
        group->base = (uint16_t)base;
    return base;
}

// Empties a register for a value that has lost its own, unless that value is the one to spill.
static unsigned make_way_for(Walker *walker, DwordId value, const FileSet *locked) {
    CHECK(mir_failure(walker->allocator->function), walker->file->spiller);
    FileSet held = set_without(walker->occupied, *locked);
    unsigned best = NO_REGISTER;
    uint64_t best_appeal = 2 * spill_appeal(walker, value); // Staying costs a move.
    BITSET_FOR_EACH (reg, held.words, FILE_SIZE) {
        uint64_t appeal = spill_appeal(walker, walker->holders[reg]);
        appeal /= is_read_in_tuple(walker, walker->holders[reg]) ? 2 : 1;
        if (appeal > best_appeal && set_has(&walker->file->allowed, reg) &&
            !walker->values[walker->holders[reg]].moving) {
            best = reg;
            best_appeal = appeal;
        }
    }
    if (best != NO_REGISTER)
        drop_value(walker, walker->holders[best]);
    return best;
}

static void settle(Walker *walker, Mover mover, const FileSet *locked) {
    unsigned reg = find_free_window(walker, mover.value, 1, locked);
    if (reg == NO_REGISTER) {
        FileSet taken = set_union(walker->occupied, *locked);
        reg = lowest_window(walker, 1, &taken);
    }
    if (reg == NO_REGISTER)
        reg = make_way_for(walker, mover.value, locked);
    if (reg == NO_REGISTER)
        spill_value(walker, mover.value, mover.origin);
    else
        put_value(walker, mover.value, reg);
}

static bool is_homeless(const Walker *walker, Mover mover) {
    return walker->values[mover.value].reg == NO_REGISTER && mover.origin != NO_REGISTER;
}

// The rest of a tuple is of no use without the part that has been spilled.
static void spill_neighbours(Walker *walker, DwordId value, int step, const FileSet *locked) {
    for (DwordId next = value + step; next < walker->allocator->value_count; next += step) {
        const Dword *state = &walker->values[next];
        if (state->temp != walker->values[value].temp || state->reg == NO_REGISTER ||
            state->moving || set_has(locked, state->reg) ||
            !are_next_read_together(walker, value, next))
            return;
        drop_value(walker, next);
    }
}

// Neighbours stay together if they can. In a crowded file they are spilled rather than scattered.
static void settle_run(Walker *walker, const Mover *movers, unsigned count, const FileSet *locked) {
    DwordId first = movers[0].value;
    bool spills = walker->crowded && is_read_in_tuple(walker, first);
    unsigned base =
        count > 1 && !spills ? find_free_window(walker, first, count, locked) : NO_REGISTER;
    for (unsigned i = 0; i < count; i++) {
        if (base != NO_REGISTER)
            put_value(walker, first + i, base + i);
        else if (spills)
            spill_value(walker, first + i, movers[i].origin);
        else
            settle(walker, movers[i], locked);
    }
    if (spills) {
        spill_neighbours(walker, first, -1, locked);
        spill_neighbours(walker, first + count - 1, 1, locked);
    }
}

void finish_copy(Walker *walker, const FileSet *locked) {
    RegisterFile *file = walker->file;
    const Mover *movers = walker->movers.items;
    for (uint32_t first = 0, end = 1; first < walker->movers.count; first = end++) {
        if (!is_homeless(walker, movers[first]))
            continue;
        while (end < walker->movers.count && is_homeless(walker, movers[end]) &&
               movers[end].value == movers[end - 1].value + 1 &&
               walker->values[movers[end].value].temp == walker->values[movers[first].value].temp)
            end++;
        settle_run(walker, &movers[first], end - first, locked);
    }
    VEC_FOR_EACH (mover, &walker->movers) {
        Dword *state = &walker->values[mover->value];
        state->moving = false;
        state->stored |= mover->origin == NO_REGISTER;
        if (state->reg != NO_REGISTER)
            add_fetch(walker, mover->value, mover->origin, state->reg);
    }
    walker->movers.count = 0;

    MoveRun run = {walker->first_move, file->moves.count - walker->first_move};
    if (run.count)
        vec_push(walker->allocator->arena, &file->insertions, (Insertion){walker->inst, run});
    walker->first_move = file->moves.count;
}

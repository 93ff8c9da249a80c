// The choice of registers, and the moves that make room in them.
#include "regalloc/spill.h"
#include "regalloc/walker.h"

enum {
    // What it costs to put one dword in a register, in sixteenths of a move.
    COST_OF_MOVE = 16,
    COST_OF_BREAKING_TUPLE = 8,
    COST_OF_GROWTH = 20, // Above the target.
    COST_OF_EARLY_RELOAD = 64,
};

static unsigned origin_of(const Walker *walker, DwordId value) {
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
    add_fetch(walker, value, origin_of(walker, value), reg);
}

void lift_value(Walker *walker, DwordId value) {
    Dword *state = &walker->values[value];
    if (!state->moving)
        vec_push(walker->allocator->arena, &walker->movers, (Mover){value, state->reg});
    state->moving = true;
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
        walker->claim_start[reg] = claim ? walker->values[claim].start : NEVER;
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

unsigned find_free_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked) {
    const RegisterFile *file = walker->file;
    FileSet free = free_registers(walker, locked);
    unsigned misalignment = file->alignments[width] - 1U;
    unsigned best = NO_REGISTER;
    Position best_until = 0;
    for (unsigned word = 0; word < FILE_SET_WORDS; word++) {
        for (uint64_t bits = free.words[word]; bits; bits &= bits - 1) {
            unsigned base = word * 64 + trailing_zeros(bits);
            if (base + width > MAX(file->target, file->height))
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
    for (unsigned base = 0; base + width <= file->limit; base += file->alignments[width])
        if (set_has_range(&usable, base, width))
            return base;
    return NO_REGISTER;
}

static unsigned count_free(const Walker *walker, const FileSet *locked) {
    FileSet free = free_registers(walker, locked);
    return set_count(&free);
}

// When the file is full, whatever makes way is spilled, so it should be needed late.
static void add_spill_costs(Walker *walker, const FileSet *locked, unsigned *costs) {
    FileSet held = set_without(walker->occupied, *locked);
    uint64_t appeals[FILE_SIZE];
    uint64_t best = 1;
    BITSET_FOR_EACH (reg, held.words, FILE_SIZE) {
        appeals[reg] = spill_appeal(walker, walker->holders[reg]);
        best = MAX(best, appeals[reg]);
    }
    float scale = (float)COST_OF_EARLY_RELOAD / (float)best;
    BITSET_FOR_EACH (reg, held.words, FILE_SIZE)
        costs[reg] += (unsigned)((float)(best - appeals[reg]) * scale);
}

static void find_costs(Walker *walker, unsigned width, const FileSet *locked, unsigned *costs) {
    const RegisterFile *file = walker->file;
    for (unsigned reg = 0; reg < file->limit; reg++) {
        DwordId holder = walker->holders[reg];
        costs[reg] = COST_OF_MOVE + (reg >= MAX(file->target, file->height) ? COST_OF_GROWTH : 0);
        if (holder)
            costs[reg] += COST_OF_MOVE;
        if (holder && walker->allocator->temps[walker->values[holder].temp].group)
            costs[reg] += COST_OF_BREAKING_TUPLE;
    }
    if (file->spiller && count_free(walker, locked) < width + walker->movers.count)
        add_spill_costs(walker, locked, costs);
}

static unsigned cheapest_window(Walker *walker, DwordId first, unsigned width,
                                const FileSet *locked) {
    const RegisterFile *file = walker->file;
    FileSet usable = set_without(file->allowed, *locked);
    unsigned costs[FILE_SIZE];
    find_costs(walker, width, locked, costs);
    unsigned best = NO_REGISTER;
    unsigned best_cost = UINT32_MAX;
    for (unsigned base = 0; base + width <= file->limit; base += file->alignments[width]) {
        if (!set_has_range(&usable, base, width))
            continue;
        unsigned cost = 0;
        for (unsigned i = 0; i < width && cost < best_cost; i++)
            if (walker->holders[base + i] != first + i)
                cost += costs[base + i];
        if (cost < best_cost) {
            best = base;
            best_cost = cost;
        }
    }
    return best;
}

unsigned choose_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked) {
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

// Places a group that has no plan, when its first temporary is born.
static void place_group(Walker *walker, Group *group, const FileSet *locked) {
    RegisterFile *file = walker->file;
    FileSet usable = set_without(file->allowed, *locked);
    group->tried = true;
    for (unsigned base = group->residue; base + group->width <= MAX(file->target, file->height);
         base += group->alignment) {
        unsigned fitting = 0;
        while (fitting < group->width && set_has(&usable, base + fitting) &&
               column_fits(walker, &group->columns[fitting], base + fitting))
            fitting++;
        if (fitting < group->width)
            continue;
        group->base = (uint16_t)base;
        for (unsigned i = 0; i < group->width; i++) {
            const Column *column = &group->columns[i];
            walker->values[column->last].next = file->claims[base + i];
            file->claims[base + i] = column->first;
            walker->claim_start[base + i] = walker->values[column->first].start;
        }
        return;
    }
}

static bool is_where_planned(const Walker *walker, DwordId value) {
    const TempState *state = &walker->allocator->temps[walker->values[value].temp];
    const Group *group = group_at(walker->allocator, state->group);
    return state->group &&
           group->base + state->offset + (value - state->first_value) == walker->values[value].reg;
}

// Values that only borrowed a planned register give it back, if they have somewhere to go.
static bool can_take_planned(const Walker *walker, unsigned base, unsigned width,
                             const FileSet *locked) {
    uint64_t held = set_window(&walker->occupied, base, width);
    if (set_window(locked, base, width) || (held && count_free(walker, locked) < width))
        return false;
    for (; held; held &= held - 1)
        if (is_where_planned(walker, walker->holders[base + trailing_zeros(held)]))
            return false;
    return true;
}

static bool can_take_wanted(const Walker *walker, unsigned base, unsigned width,
                            const FileSet *locked) {
    const RegisterFile *file = walker->file;
    bool is_vcc = file->kind == OPERAND_SGPR && base == REG_VCC;
    return base + width <= FILE_SIZE && base % file->alignments[width] == 0 &&
           (is_vcc ? width <= 2 : set_has_range(&file->allowed, base, width)) &&
           !set_window(&walker->occupied, base, width) && !set_window(locked, base, width);
}

unsigned choose_window_for_result(Walker *walker, TempId temp, const FileSet *locked) {
    const TempState *state = &walker->allocator->temps[temp];
    unsigned width = temp_width(walker->allocator, temp);
    Group *group = state->group ? group_at(walker->allocator, state->group) : NULL;
    if (group && !group->tried)
        place_group(walker, group, locked);
    if (group && group->base != NO_REGISTER &&
        can_take_planned(walker, group->base + state->offset, width, locked))
        return group->base + state->offset;
    if (state->wanted != NO_REGISTER && can_take_wanted(walker, state->wanted, width, locked))
        return state->wanted;

    unsigned base = find_free_window(walker, state->first_value, width, locked);
    if (base == NO_REGISTER)
        base = cheapest_window(walker, state->first_value, width, locked);
    // The rest of the group does best to follow.
    if (group && group->base == NO_REGISTER && group->width == width && group->residue == 0)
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
        if (appeal > best_appeal && set_has(&walker->file->allowed, reg) &&
            !walker->values[walker->holders[reg]].moving) {
            best = reg;
            best_appeal = appeal;
        }
    }
    if (best != NO_REGISTER) {
        DwordId victim = walker->holders[best];
        release_value(walker, victim);
        spill_value(walker, victim, best);
    }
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

void finish_copy(Walker *walker, const FileSet *locked) {
    RegisterFile *file = walker->file;
    VEC_FOR_EACH (mover, &walker->movers)
        if (walker->values[mover->value].reg == NO_REGISTER && mover->origin != NO_REGISTER)
            settle(walker, *mover, locked);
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

// Pulls loads up in batches, with the arithmetic for their addresses, so that they are in flight
// early. The next batch goes when half of the last has been used.
#include "schedule/placer.h"
#include "schedule/steps.h"

enum {
    LOOK_AHEAD = 400,      // Instructions.
    MAX_ADDRESS_WORK = 12, // Groups that may be pulled up with one load.
    MAX_REFUSALS = 6,      // Loads that may be passed over in one batch.
};

typedef struct {
    Registers budget;
    Registers early; // Taken by results that were made before their place in the source order.
    unsigned early_loads;
    unsigned refill_at; // The next batch goes when only so many early loads are left.
    uint32_t batch;
    uint32_t *loads; // Of the batch being gathered.
    uint32_t load_count;
    bool has_both_kinds; // Loads from LDS, and from beyond it.
    Registers *held;     // For each group that has been pulled up, its part of `early`.
    Registers pulled;    // The results of all that has been pulled up.
} Puller;

static Registers results_of(const Placer *placer, uint32_t group) {
    Registers results = {0, 0};
    for (uint32_t i = group; i < placer->nodes[group].group_end; i++) {
        const Inst *inst = &placer->insts[i];
        // A tuple takes the place of its pieces, and a second result is a carry that dies at once.
        if (inst->def_count && inst->opcode != OP_REG_SEQUENCE && inst->opcode != OP_SPLIT &&
            !completes_register(inst))
            *(operand_is_vector(inst_defs(inst)[0]) ? &results.vgprs : &results.sgprs) +=
                inst_defs(inst)[0].dwords;
    }
    return results;
}

// Whether a load must stay, because it needs something that cannot move, or that would first have
// to wait for a load of this very batch.
static bool is_held_by(const Placer *placer, const Puller *puller, uint32_t source) {
    if (placer->placed[source] == NOT_PLACED)
        return placer->nodes[source].mobility != MOVES_FREELY;
    return placer->nodes[source].mobility == MOVES_AS_LOAD &&
           placer->placed[source] == puller->batch;
}

// Groups, from the last to the first: a load, and the unplaced ones that it needs.
typedef struct {
    uint32_t groups[MAX_ADDRESS_WORK + 1];
    uint32_t count;
} Work;

static uint32_t find_in_work(const Work *work, uint32_t group) {
    uint32_t at = 0;
    while (at < work->count && work->groups[at] != group)
        at++;
    return at;
}

static void add_to_work(Work *work, uint32_t group) {
    uint32_t at = work->count++;
    for (; work->groups[at - 1] < group; at--)
        work->groups[at] = work->groups[at - 1];
    work->groups[at] = group;
}

static bool reads_first_half(const Placer *placer, const Read *read) {
    return read + 1 == &placer->order->reads[placer->nodes[read->reader + 1].first_read] &&
           completes_register(&placer->insts[read->reader]);
}

// False if the load must stay.
static bool gather_address_work(const Placer *placer, const Puller *puller, uint32_t load,
                                Work *work) {
    work->groups[0] = load;
    work->count = 1;
    for (uint32_t next = 0; next < work->count; next++) {
        uint32_t group = work->groups[next];
        FOR_EACH_READ (read, placer->order, group, placer->nodes[group].group_end) {
            uint32_t source = group_of_read(placer, read);
            if (source >= group)
                continue;
            bool is_placed = placer->placed[source] != NOT_PLACED;
            if (is_placed ? reads_first_half(placer, read)
                          : find_in_work(work, source) < work->count)
                continue;
            if (is_held_by(placer, puller, source) || work->count > MAX_ADDRESS_WORK)
                return false;
            if (!is_placed)
                add_to_work(work, source);
        }
    }
    return true;
}

// Most steps of an address only feed the next one, and hold no register while the load is out.
// Returns what the others hold.
static Registers find_held_registers(const Placer *placer, const Puller *puller, const Work *work) {
    for (uint32_t i = 0; i < work->count; i++)
        puller->held[work->groups[i]] = results_of(placer, work->groups[i]);
    Registers total = {0, 0};
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t group = work->groups[i];
        total = sum_of(total, puller->held[group]);
        if (!opcode_is_valu(placer->insts[group].opcode))
            continue;
        FOR_EACH_READ (read, placer->order, group, group + 1) {
            uint32_t source = group_of_read(placer, read);
            if ((read->last_use & placer->nodes[group].last_uses) && source < group &&
                placer->placed[source] == NOT_PLACED)
                puller->held[source] = (Registers){0, 0};
        }
    }
    return total;
}

// `peak` is the highest demand between here and the load, with all that has been pulled up.
static bool pull_load(Placer *placer, Puller *puller, const Work *work, Registers *peak) {
    Registers added = find_held_registers(placer, puller, work);
    if ((added.vgprs && peak->vgprs + added.vgprs > puller->budget.vgprs) ||
        (added.sgprs && peak->sgprs + added.sgprs > puller->budget.sgprs))
        return false;
    puller->early = sum_of(puller->early, added);
    *peak = sum_of(*peak, added);
    puller->early_loads++;
    for (uint32_t at = work->count; at-- > 0;) {
        uint32_t group = work->groups[at];
        for (uint32_t i = group; i < placer->nodes[group].group_end; i++)
            puller->pulled = sum_of(puller->pulled, placer->nodes[i].results);
        if (at)
            place_group(placer, group, puller->batch);
    }
    placer->placed[work->groups[0]] = puller->batch;
    puller->loads[puller->load_count++] = work->groups[0];
    return true;
}

static void gather_batch(Placer *placer, Puller *puller, uint32_t cursor, bool only_far) {
    const Node *nodes = placer->nodes;
    uint32_t end = MIN(only_far ? placer->order->far_loads_end : placer->order->loads_end,
                       cursor + LOOK_AHEAD);
    Registers ahead = puller->early; // Of those, the ones whose own place is still to come.
    Registers peak = cursor ? sum_of(ahead, nodes[cursor - 1].demand) : ahead;
    unsigned refusals = 0;
    for (uint32_t i = cursor;
         i < end && refusals < MAX_REFUSALS && nodes[i].mobility != STAYS_AS_BARRIER; i++) {
        if (placer->placed[i] != NOT_PLACED) {
            ahead = difference_of(ahead, puller->held[i]);
        } else if (nodes[i].mobility == MOVES_AS_LOAD &&
                   (!only_far || opcode_is_vmem(placer->insts[i].opcode))) {
            Work work;
            if (nodes[i].earliest > cursor || !gather_address_work(placer, puller, i, &work))
                refusals++;
            else if (!pull_load(placer, puller, &work, &peak))
                break;
        }
        peak = highest_of(peak, sum_of(nodes[i].demand, ahead));
    }
}

// The loads go after all of their address work, so that they issue back to back. Those from beyond
// LDS take longest, and have the first claim on the registers.
static void pull_batch(Placer *placer, Puller *puller, uint32_t cursor) {
    puller->batch++;
    puller->load_count = 0;
    if (puller->has_both_kinds)
        gather_batch(placer, puller, cursor, true);
    gather_batch(placer, puller, cursor, false);
    // The second half of a register waits for the first, so one wait serves many if they go last.
    for (unsigned seconds = 0; seconds < 2; seconds++)
        for (const uint32_t *load = puller->loads; load < puller->loads + puller->load_count;
             load++)
            if (completes_register(&placer->insts[*load]) == seconds)
                place_group(placer, *load, puller->batch);
    puller->refill_at = puller->early_loads / 2;
}

Registers pull_loads_up(const BlockAnalyser *analyser, const BlockOrder *order, Registers budget,
                        uint32_t *sequence) {
    Placer placer = new_placer(analyser, order, sequence);
    Puller puller = {.budget = budget,
                     .has_both_kinds = order->far_loads_end && order->has_lds_load,
                     .batch = 1,
                     .loads = NEW_UNINITIALISED(placer.scratch, uint32_t, order->load_count),
                     .held = NEW_UNINITIALISED(placer.scratch, Registers, order->count)};
    bool pulls = true;
    for (uint32_t group = 0; group < order->count; group = order->nodes[group].group_end) {
        Mobility mobility = order->nodes[group].mobility;
        if (mobility != STAYS_AS_BARRIER &&
            (pulls || (mobility == MOVES_AS_LOAD && !placer.placed[group])))
            pull_batch(&placer, &puller, group);
        pulls = mobility == STAYS_AS_BARRIER;
        if (placer.placed[group] == NOT_PLACED) {
            place_group(&placer, group, 1);
            continue;
        }
        puller.early = difference_of(puller.early, puller.held[group]);
        pulls = mobility == MOVES_AS_LOAD && --puller.early_loads == puller.refill_at;
    }
    CHECK(mir_failure(analyser->function), placer.placed_count == order->count);
    return puller.pulled;
}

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
    IndexList loads;     // Of the batch being gathered.
    bool has_both_kinds; // Loads from LDS, and from beyond it.
    bool *spent;         // For each group: its result's last use has been pulled up with it.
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

static Registers early_results(const Placer *placer, const Puller *puller, uint32_t group) {
    return puller->spent[group] ? (Registers){0, 0} : results_of(placer, group);
}

// Whether a load must stay, because it needs something that cannot move, or that would first have
// to wait for a load of this very batch.
static bool is_held_by(const Placer *placer, const Puller *puller, uint32_t source) {
    if (placer->placed[source] == NOT_PLACED)
        return placer->nodes[source].mobility != MOVES_FREELY;
    return placer->nodes[source].mobility == MOVES_AS_LOAD &&
           placer->placed[source] == puller->batch;
}

// Lists in the stack, from the last to the first, the load and the unplaced groups that it needs.
static bool gather_address_work(Placer *placer, const Puller *puller, uint32_t load) {
    IndexList *work = &placer->stack;
    work->count = 0;
    vec_push(placer->scratch, work, load);
    for (uint32_t next = 0; next < work->count; next++) {
        uint32_t group = work->items[next];
        for (uint32_t i = group; i < placer->nodes[group].group_end; i++) {
            const Inst *inst = &placer->insts[i];
            for (uint32_t operand = 0; operand < inst->source_count; operand++) {
                uint32_t source = group_of_source(placer, inst_sources(inst)[operand]);
                if (source >= group || index_list_find(work, source) != NOT_FOUND)
                    continue;
                if (placer->placed[source] != NOT_PLACED && operand + 1 == inst->source_count &&
                    completes_register(inst))
                    continue;
                if (is_held_by(placer, puller, source) || work->count > MAX_ADDRESS_WORK)
                    return false;
                if (placer->placed[source] != NOT_PLACED)
                    continue;
                vec_push(placer->scratch, work, source);
                for (uint32_t at = work->count - 1; work->items[at - 1] < source; at--) {
                    work->items[at] = work->items[at - 1];
                    work->items[at - 1] = source;
                }
            }
        }
    }
    return true;
}

// Most steps of an address only feed the next one, and hold no register while the load is out.
static void mark_spent_steps(const Placer *placer, Puller *puller) {
    const IndexList *work = &placer->stack;
    VEC_FOR_EACH (group, work)
        puller->spent[*group] = false;
    VEC_FOR_EACH (group, work) {
        const Inst *inst = &placer->insts[*group];
        if (!opcode_is_valu(inst->opcode))
            continue;
        for (unsigned rest = placer->nodes[*group].last_uses; rest; rest &= rest - 1) {
            Operand source = inst_sources(inst)[trailing_zeros(rest)];
            uint32_t origin = group_of_source(placer, source);
            if (origin != NOT_FOUND && placer->placed[origin] == NOT_PLACED)
                puller->spent[origin] = true;
        }
    }
}

// `peak` is the highest demand between here and the load, with all that has been pulled up.
static bool pull_load(Placer *placer, Puller *puller, Registers *peak) {
    Registers added = {0, 0};
    mark_spent_steps(placer, puller);
    VEC_FOR_EACH (group, &placer->stack)
        added = sum_of(added, early_results(placer, puller, *group));
    if ((added.vgprs && peak->vgprs + added.vgprs > puller->budget.vgprs) ||
        (added.sgprs && peak->sgprs + added.sgprs > puller->budget.sgprs))
        return false;
    puller->early = sum_of(puller->early, added);
    *peak = sum_of(*peak, added);
    puller->early_loads++;
    VEC_FOR_EACH (group, &placer->stack)
        for (uint32_t i = *group; i < placer->nodes[*group].group_end; i++)
            puller->pulled = sum_of(puller->pulled, placer->nodes[i].results);
    while (placer->stack.count > 1)
        place_group(placer, vec_pop(&placer->stack), puller->batch);
    placer->placed[placer->stack.items[0]] = puller->batch;
    vec_push(placer->scratch, &puller->loads, placer->stack.items[0]);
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
            ahead = difference_of(ahead, early_results(placer, puller, i));
        } else if (nodes[i].mobility == MOVES_AS_LOAD &&
                   (!only_far || opcode_is_vmem(placer->insts[i].opcode))) {
            if (nodes[i].earliest > cursor || !gather_address_work(placer, puller, i))
                refusals++;
            else if (!pull_load(placer, puller, &peak))
                break;
        }
        peak = highest_of(peak, sum_of(nodes[i].demand, ahead));
    }
}

// The loads go after all of their address work, so that they issue back to back. Those from beyond
// LDS take longest, and have the first claim on the registers.
static void pull_batch(Placer *placer, Puller *puller, uint32_t cursor) {
    puller->batch++;
    puller->loads.count = 0;
    if (puller->has_both_kinds)
        gather_batch(placer, puller, cursor, true);
    gather_batch(placer, puller, cursor, false);
    placer->stack.count = 0;
    // The second half of a register waits for the first, so one wait serves many if they go last.
    for (unsigned seconds = 0; seconds < 2; seconds++)
        VEC_FOR_EACH (load, &puller->loads)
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
                     .spent = NEW_ARRAY(placer.scratch, bool, order->count)};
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
        puller.early = difference_of(puller.early, early_results(&placer, &puller, group));
        pulls = mobility == MOVES_AS_LOAD && --puller.early_loads == puller.refill_at;
    }
    CHECK(mir_failure(analyser->function), placer.placed_count == order->count);
    return puller.pulled;
}

// Orders the instructions of each block so that loads are in flight early, within the registers
// that the function's occupancy leaves.
//
// All the steps keep the source order as far as they can. Where a block needs so many registers
// that it costs occupancy, whatever only adds to the demand is first put off until its result is
// needed (put_off.c), and whatever lowers it is brought forward (retire.c). Then loads are pulled
// up in batches (pull_loads.c). Last, independent arithmetic fills the stalls that are left
// (interleave.c). This file decides which steps a block gets, and how many registers.
//
// Needs: SSA form. Leaves: the same instructions in the same blocks.
#include "regalloc/limits.h"
#include "regalloc/parking.h"
#include "schedule/passes.h"
#include "schedule/steps.h"

enum {
    MIN_LOADS_FOR_ROUNDS = 8,
    // How far a block may go beyond its own demand. More loads in flight than this gain little.
    VGPRS_IN_FLIGHT = 40,
    SGPRS_IN_FLIGHT = 32,
    // LDS answers soon, so one wide load ahead is enough, or in a large block an eighth more.
    VGPRS_FOR_LDS = 4,
    LDS_SHARE_DIVISOR = 8,
    // And how many more it may take to interleave chains.
    VGPRS_FOR_CHAINS = 8,
    INSTS_PER_CHAIN_VGPR = 16, // Long blocks have long chains, which hold more.
    MOST_VGPRS_FOR_CHAINS = 24,
    SGPRS_FOR_CHAINS = 12,
    // Instructions in a block.
    MIN_REORDERED = 3,
    MIN_INTERLEAVED = 12,
    // Tuples and alignment keep the allocator from using every register.
    VGPR_SLACK = 6,
    VGPR_SLACK_DIVISOR = 16,
    SGPR_SLACK = 16,
    UNSAVED_VGPRS = 40,
};

typedef struct {
    MirFunction *function;
    BlockAnalyser analyser;
    uint32_t *sequence; // These two have room for the longest block.
    Inst *reordered;
} Scheduler;

// The first place at which a sequence moves anything, or else its length.
static uint32_t first_change(const uint32_t *sequence, uint32_t count) {
    uint32_t place = 0;
    while (place < count && sequence[place] == place)
        place++;
    return place;
}

static void adopt_sequence(const Scheduler *scheduler, BlockId block) {
    const InstList *insts = &mir_block(scheduler->function, block)->insts;
    const uint32_t *sequence = scheduler->sequence;
    uint32_t first = first_change(sequence, insts->count);
    for (uint32_t i = first; i < insts->count; i++)
        scheduler->reordered[i - first] = insts->items[sequence[i]];
    memcpy(&insts->items[first], scheduler->reordered, (insts->count - first) * sizeof(Inst));
}

static void adopt_if_leaner(Scheduler *scheduler, BlockId block, BlockOrder *order,
                            unsigned most_sgprs) {
    if (first_change(scheduler->sequence, order->count) == order->count)
        return;
    Registers peak = measure_demand(&scheduler->analyser, order, scheduler->sequence);
    bool spares_sgprs = order->peak.sgprs > most_sgprs && peak.sgprs < order->peak.sgprs;
    if (peak.vgprs < order->peak.vgprs + spares_sgprs) {
        adopt_sequence(scheduler, block);
        *order = analyse_order(&scheduler->analyser, block);
    } else {
        measure_demand(&scheduler->analyser, order, NULL);
    }
}

static bool is_crowded(const BlockOrder *order, Registers free) {
    return order->peak.vgprs + VGPR_SLACK > free.vgprs;
}

// `free` is what costs no occupancy.
static void lower_demand(Scheduler *scheduler, BlockId block, BlockOrder *order, Registers free) {
    put_off_until_needed(&scheduler->analyser, order, false, scheduler->sequence);
    adopt_if_leaner(scheduler, block, order, free.sgprs);
    if (is_crowded(order, free) && order->load_count >= MIN_LOADS_FOR_ROUNDS &&
        !order->has_products) {
        put_off_until_needed(&scheduler->analyser, order, true, scheduler->sequence);
        adopt_if_leaner(scheduler, block, order, free.sgprs);
    }
    if (is_crowded(order, free) &&
        retire_values_early(&scheduler->analyser, order, scheduler->sequence))
        adopt_if_leaner(scheduler, block, order, free.sgprs);
}

static unsigned without_slack(unsigned limit, unsigned slack) {
    return limit > slack ? limit - slack : 0;
}

static unsigned vgprs_with_loads(const BlockOrder *order) {
    unsigned for_lds = MAX(VGPRS_FOR_LDS, order->peak.vgprs / LDS_SHARE_DIVISOR);
    return order->peak.vgprs + (order->far_loads_end ? VGPRS_IN_FLIGHT : for_lds);
}

static bool has_load(const MirFunction *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            if (opcode_is(inst->opcode, OPCODE_LOADS))
                return true;
    return false;
}

// The most registers that any block may take, if the most crowded one needs `peak` VGPRs.
static Registers find_allowance(const MirFunction *function, RegisterLimits limits, unsigned peak) {
    const Chip *chip = function->chip;
    unsigned waves = chip_waves_for_vgprs(chip, MIN(peak + VGPR_SLACK, limits.vgprs));
    unsigned beside_lds =
        waves_beside_lds(chip, &function->global->attributes, function->resources.lds_bytes);
    waves = MIN(waves, MAX(beside_lds, 1));
    unsigned vgprs = MIN(limits.vgprs, chip_vgprs_for_waves(chip, waves));
    if (!function->is_kernel) // More would have to be saved and restored.
        vgprs = MIN(vgprs, MAX(peak + VGPR_SLACK, UNSAVED_VGPRS));
    return (Registers){
        without_slack(vgprs, MAX(VGPR_SLACK, vgprs / VGPR_SLACK_DIVISOR)),
        without_slack(MIN(limits.sgprs, chip_sgprs_for_waves(chip, waves)), SGPR_SLACK)};
}

static bool has_loads_to_pull(const BlockOrder *order) {
    return order->load_count && order->count >= MIN_REORDERED;
}

static bool has_latency_to_hide(const BlockOrder *order) {
    return has_loads_to_pull(order) || order->count >= MIN_INTERLEAVED;
}

static void hide_latency(Scheduler *scheduler, BlockId block, BlockOrder *order, unsigned peak,
                         Registers allowance) {
    bool pulls = has_loads_to_pull(order);
    ArenaMark mark = arena_mark(scheduler->function->scratch);
    Registers pulled = {0, 0};
    if (pulls) {
        Registers budget = {MIN(allowance.vgprs, MAX(peak, vgprs_with_loads(order))),
                            MIN(allowance.sgprs, order->peak.sgprs + SGPRS_IN_FLIGHT)};
        pulled = pull_loads_up(&scheduler->analyser, order, budget, scheduler->sequence);
    } else {
        for (uint32_t i = 0; i < order->count; i++)
            scheduler->sequence[i] = i;
    }
    if (order->count >= MIN_INTERLEAVED) {
        Headroom headroom = {
            {MIN(VGPRS_FOR_CHAINS + order->count / INSTS_PER_CHAIN_VGPR, MOST_VGPRS_FOR_CHAINS),
             SGPRS_FOR_CHAINS},
            {allowance.vgprs + 1, allowance.sgprs}};
        // The exact demand matters only near the limits.
        Registers most = sum_of(sum_of(order->peak, pulled), headroom.extra);
        if (pulls && (most.vgprs > headroom.limits.vgprs || most.sgprs > headroom.limits.sgprs))
            measure_demand(&scheduler->analyser, order, scheduler->sequence);
        interleave_chains(&scheduler->analyser, order, headroom, scheduler->sequence);
    }
    adopt_sequence(scheduler, block);
    arena_rewind(scheduler->function->scratch, mark);
}

void schedule_instructions(MirFunction *function) {
    if (function->foreign || !has_load(function) || needs_parking(function))
        return;
    const Chip *chip = function->chip;
    uint32_t longest = 0;
    VEC_FOR_EACH (block, &function->blocks)
        longest = MAX(longest, block->insts.count);
    Scheduler scheduler = {.function = function,
                           .analyser = new_block_analyser(function),
                           .sequence = NEW_UNINITIALISED(function->scratch, uint32_t, longest),
                           .reordered = NEW_UNINITIALISED(function->scratch, Inst, longest)};
    RegisterLimits limits = find_register_limits(chip, &function->global->attributes);
    Registers free = {MIN(limits.vgprs, chip_vgprs_for_waves(chip, chip->max_waves)),
                      without_slack(limits.sgprs, SGPR_SLACK)};
    BlockOrder *orders = NEW_UNINITIALISED(function->scratch, BlockOrder, function->blocks.count);
    unsigned peak = 0;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ArenaMark mark = arena_mark(function->scratch);
        BlockOrder *order = &orders[id];
        *order = analyse_order(&scheduler.analyser, id);
        if ((is_crowded(order, free) || order->peak.sgprs > free.sgprs) &&
            order->count >= MIN_REORDERED)
            lower_demand(&scheduler, id, order, free);
        peak = MAX(peak, order->peak.vgprs);
        if (!has_latency_to_hide(order)) // Its nodes are not needed again.
            arena_rewind(function->scratch, mark);
    }
    Registers allowance = find_allowance(function, limits, peak);
    for (BlockId id = 0; id < function->blocks.count; id++)
        if (has_latency_to_hide(&orders[id]))
            hide_latency(&scheduler, id, &orders[id], peak, allowance);
}

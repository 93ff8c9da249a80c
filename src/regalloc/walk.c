// The walk over the blocks, in layout order, that allocates one register file. A block starts from
// the state that one of its predecessors left; edges.c mends the others.
#include "regalloc/spill.h"
#include "regalloc/walker.h"

static Snapshot take_snapshot(const Walker *walker) {
    Snapshot snapshot = {
        NEW_UNINITIALISED(walker->allocator->arena, Held, set_count(&walker->occupied)), 0, 0};
    for (unsigned word = 0; word < FILE_SET_WORDS; word++) {
        for (uint64_t bits = walker->occupied.words[word]; bits; bits &= bits - 1) {
            unsigned reg = word * 64 + trailing_zeros(bits);
            DwordId value = walker->holders[reg];
            snapshot.items[snapshot.count++] =
                (Held){value, (uint16_t)reg, walker->values[value].stored};
        }
    }
    return snapshot;
}

static bool ends_in_branch(const Walker *walker, BlockId id) {
    return mir_block(walker->allocator->function, id)->successors[walker->file->graph].count > 1;
}

// Copies are dearest on an edge that leaves a branch, so that is the one to agree with. But in a
// crowded file the longer way has made room for the phis, and stores harm no other edge.
static BlockId choose_predecessor(const Walker *walker, const IndexList *predecessors) {
    bool all_agree = !walker->file->has_wanderers && !walker->file->spiller;
    if ((all_agree || walker->crowded) &&
        index_list_find(predecessors, walker->previous_block) != NOT_FOUND)
        return walker->previous_block;
    BlockId last_walked = NOT_FOUND;
    VEC_FOR_EACH (id, predecessors) {
        if (*id >= walker->block)
            continue;
        if (ends_in_branch(walker, *id))
            return *id;
        last_walked = *id;
    }
    return last_walked;
}

static void restore_state(Walker *walker, BlockId block) {
    if (walker->previous_block != NOT_FOUND)
        VEC_FOR_EACH (held, &walker->file->blocks[walker->previous_block].exit)
            release_value(walker, held->value);
    if (block == NOT_FOUND)
        return;
    VEC_FOR_EACH (held, &walker->file->blocks[block].exit) {
        put_value(walker, held->value, held->reg);
        walker->values[held->value].stored = held->stored;
    }
}

// Returns whether any value has died on the way.
static bool take_over_from(Walker *walker, BlockId predecessor) {
    const Allocator *allocator = walker->allocator;
    if (predecessor != walker->previous_block)
        restore_state(walker, predecessor);
    if (predecessor == NOT_FOUND)
        return true;
    bool any_died = false;
    LiveChanges changes = {.liveness = &allocator->liveness,
                           .from = &allocator->liveness.live_out[walker->file->graph][predecessor],
                           .to = live_into(allocator, walker->file, walker->block)};
    for (LiveTemp change; next_live_change(&changes, &change);) {
        Temp temp = allocator->function->temps.items[change.temp];
        if (temp.file != walker->file->kind)
            continue;
        release_dwords(walker, change.temp, (DwordMask)low_bits(temp.dwords) & ~change.dwords);
        any_died = true;
    }
    return any_died;
}

// Returns how many phis there are.
static uint32_t place_phis(Walker *walker, const MirBlock *block, const DwordMask **dying) {
    uint32_t count = 0;
    for (; count < block->insts.count && inst_is_phi(&block->insts.items[count]); count++) {
        Inst *phi = &block->insts.items[count];
        if (operand_is_of(inst_defs(phi)[0], walker->file))
            place_phi(walker, phi, *dying);
        *dying += inst_operand_count(phi);
    }
    return count;
}

static uint32_t enter_block(Walker *walker, const MirBlock *block, const DwordMask **dying) {
    RegisterFile *file = walker->file;
    const IndexList *predecessors = &block->predecessors[file->graph];

    bool adjusts = file->spiller && predecessors->count > 1;
    walker->now = block_start(walker->allocator, walker->block);
    walker->at_block_entry = true;
    walker->crowded = file->spiller && file->blocks[walker->block].peak > set_count(&file->allowed);
    BlockId predecessor = choose_predecessor(walker, predecessors);
    bool differs = take_over_from(walker, predecessor) || adjusts;
    if (adjusts)
        spill_before_phis(walker);
    uint32_t phi_count = place_phis(walker, block, dying);
    if (adjusts)
        reload_after_phis(walker);
    file->blocks[walker->block].entry =
        differs || phi_count ? take_snapshot(walker) : file->blocks[predecessor].exit;
    walker->at_block_entry = false;
    return phi_count;
}

static void colour_block(Walker *walker) {
    Allocator *allocator = walker->allocator;
    const MirBlock *block = mir_block(allocator->function, walker->block);
    BlockStart start = allocator->starts[walker->block];
    const DwordMask *dying = allocator->dying + start.first_operand;

    bool changed = false;
    for (uint32_t i = enter_block(walker, block, &dying); i < block->insts.count; i++) {
        Inst *inst = &block->insts.items[i];
        walker->inst = start.first_inst + i;
        if (allocator->traits[walker->inst] >> walker->file->kind & 1) {
            walker->now = 2 * walker->inst + 1;
            colour_inst(walker, inst, dying);
            changed = true;
        }
        dying += inst_operand_count(inst);
    }
    BlockState *state = &walker->file->blocks[walker->block];
    state->exit = changed ? take_snapshot(walker) : state->entry;
    walker->previous_block = walker->block;
}

void colour_file(Allocator *allocator, RegisterFile *file) {
    const MirFunction *function = allocator->function;
    Walker walker = {.allocator = allocator,
                     .file = file,
                     .values = allocator->values,
                     .calls_left = allocator->calls.count,
                     .next_call = allocator->calls.count ? vec_last(&allocator->calls) : NEVER,
                     .cares_for_pairs = file->kind == OPERAND_VGPR && !file->may_spill &&
                                        function->chip->wave_size == 32 &&
                                        chip_has(function->chip, FEATURE_DUAL_ISSUE),
                     .shuns_vector_sources = file->kind == OPERAND_SGPR && !file->may_spill &&
                                             chip_has(function->chip, FEATURE_HAZARD_SGPR_CACHE),
                     .may_replay = may_be_replayed(function->chip),
                     .previous_block = NOT_FOUND};
    if (file->may_spill) {
        file->spiller = new_spiller(allocator, file);
        walker.evictions = NEW_ARRAY(allocator->arena, Eviction, FILE_SIZE);
    }
    for (walker.block = 0; walker.block < function->blocks.count; walker.block++) {
        const MirBlock *block = mir_block(function, walker.block);
        if (walker.block == 0 || block->predecessors[file->graph].count ||
            block->successors[file->graph].count)
            colour_block(&walker);
    }
    restore_state(&walker, NOT_FOUND);
}

// Gives every cycle a single entry, so that later passes see natural loops only.
//
// All edges into the entries of a cycle, from outside it and from inside, are led to one new
// header, which then tests a phi to find out where each was going. No code is duplicated. The
// cycles nested in the result may be irreducible in their turn, and are mended in the next round.
// After a few rounds, or at once in a huge cycle, the new header takes over the inner cycles and
// joins too, as far as it can.
//
// Needs: sorted blocks and no switch. Leaves: the same, and a reducible graph.
#include "structure/passes.h"

#include "base/map.h"
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/dominators.h"
#include "ir/loops.h"

#include <stdlib.h>

enum {
    NESTING_ROUNDS = 4,
    MAX_NESTED_BLOCKS = 2048,
};

// The arrays are for the blocks that existed when the round began.
typedef struct {
    Function *function;
    uint32_t block_count;
    bool flattens;
    Dominators dominators;
    BlockId *reaches; // This and the next hold the last header whose search reached the block.
    BlockId *cycle;
    bool *is_entry;
} Round;

static bool heads_irreducible_cycle(const Round *round, BlockId header) {
    VEC_FOR_EACH (predecessor, &ir_block(round->function, header)->predecessors)
        if (*predecessor > header && *predecessor < round->block_count &&
            !dominates(&round->dominators, header, *predecessor))
            return true;
    return false;
}

static void mark_blocks_that_reach(Round *round, BlockId header) {
    IndexList stack = {0};
    vec_push(round->function->scratch, &stack, header);
    while (stack.count) {
        const Block *block = ir_block(round->function, vec_pop(&stack));
        VEC_FOR_EACH (predecessor, &block->predecessors) {
            if (*predecessor <= header || *predecessor >= round->block_count ||
                round->reaches[*predecessor] == header)
                continue;
            round->reaches[*predecessor] = header;
            vec_push(round->function->scratch, &stack, *predecessor);
        }
    }
}

static bool is_in_cycle(const Round *round, BlockId block, BlockId header) {
    return block < round->block_count && round->cycle[block] == header;
}

static int compare_blocks(const void *left, const void *right) {
    BlockId a = *(const BlockId *)left;
    BlockId b = *(const BlockId *)right;
    return (a > b) - (a < b);
}

// The blocks that reach the header and are reached from it without passing an earlier block, in
// their order.
static IndexList find_cycle(Round *round, BlockId header) {
    mark_blocks_that_reach(round, header);
    IndexList members = {0};
    vec_push(round->function->scratch, &members, header);
    round->cycle[header] = header;
    for (uint32_t i = 0; i < members.count; i++) {
        VEC_FOR_EACH (successor, &ir_block(round->function, members.items[i])->successors) {
            if (*successor >= round->block_count || round->reaches[*successor] != header ||
                is_in_cycle(round, *successor, header))
                continue;
            round->cycle[*successor] = header;
            vec_push(round->function->scratch, &members, *successor);
        }
    }
    qsort(members.items, members.count, sizeof(BlockId), compare_blocks);
    return members;
}

static IndexList find_entries(Round *round, BlockId header, const IndexList *members) {
    IndexList entries = {0};
    bool flattens = round->flattens || members->count > MAX_NESTED_BLOCKS;
    VEC_FOR_EACH (member, members) {
        // An entry loses its dominators within the cycle, and with them the values that they make.
        bool is_entry = flattens && !is_in_cycle(round, round->dominators.parent[*member], header);
        VEC_FOR_EACH (predecessor, &ir_block(round->function, *member)->predecessors)
            is_entry |= !is_in_cycle(round, *predecessor, header);
        round->is_entry[*member] = is_entry;
        if (is_entry)
            vec_push(round->function->scratch, &entries, *member);
    }
    return entries;
}

// No edge goes to two entries, so the entries share the hub's phis: its first of a type stands for
// the first of that type in each, and so on.
typedef struct {
    BlockId hub;
    IntMap phis;   // By type and ordinal.
    IntMap counts; // By type and entry.
} HubPhis;

static ValueId next_hub_phi(Function *function, HubPhis *shared, BlockId entry, const Value *old) {
    uint64_t type = (uint64_t)old->type << 32;
    uint32_t ordinal = ++*int_map_slot(function->scratch, &shared->counts, type | entry);
    ValueId *phi = int_map_slot(function->scratch, &shared->phis, type | ordinal);
    if (*phi == NO_VALUE) {
        *phi = ir_new_phi(function, shared->hub, old->type);
        ir_value(function, *phi)->position = old->position;
        FOR_EACH_OPERAND (operand, ir_value(function, *phi))
            *operand = ir_undef(function, old->type);
    }
    return *phi;
}

// Moves the phis of an entry to the hub, whose predecessors from `first` on were the entry's.
static void move_phis(Function *function, HubPhis *shared, BlockId entry, uint32_t first) {
    VEC_FOR_EACH (id, &ir_block(function, entry)->phis) {
        const Value *old = ir_value(function, *id);
        ValueId phi = next_hub_phi(function, shared, entry, old);
        memcpy(ir_value(function, phi)->operands + first, old->operands,
               old->operand_count * sizeof(ValueId));
        ir_replace(function, *id, phi);
    }
    ir_block(function, entry)->phis.count = 0;
}

static void lead_edge_to_hub(Function *function, BlockId source, BlockId entry, BlockId hub) {
    // One branch may go to two entries, and the hub must be able to tell its edges apart.
    if (index_list_find(&ir_block(function, source)->successors, hub) != NOT_FOUND)
        source = cfg_split_edge(function, source, entry);
    index_list_replace(&ir_block(function, source)->successors, entry, hub);
    vec_push(function->arena, &ir_block(function, hub)->predecessors, source);
}

// Returns a phi of the hub that holds the index of the entry that each edge was going to.
static ValueId lead_edges_to_hub(Function *function, const IndexList *entries, BlockId hub) {
    VEC_FOR_EACH (entry, entries)
        VEC_FOR_EACH (source, &ir_block(function, *entry)->predecessors)
            lead_edge_to_hub(function, *source, *entry, hub);
    ValueId destination = ir_new_phi(function, hub, TYPE_I32);
    HubPhis shared = {.hub = hub};
    uint32_t edge = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        move_phis(function, &shared, entries->items[i], edge);
        IndexList *predecessors = &ir_block(function, entries->items[i])->predecessors;
        for (; predecessors->count; predecessors->count--)
            ir_value(function, destination)->operands[edge++] = ir_constant(function, TYPE_I32, i);
    }
    return destination;
}

// The block that chooses among `count` entries from `first` on. A chain of tests would nest as
// deeply as there are entries, and each level of nesting carries the masks of all below it.
static BlockId choose_entry(Builder builder, ValueId destination, const IndexList *entries,
                            uint32_t first, uint32_t count) {
    Function *function = builder.function;
    if (count == 1)
        return entries->items[first];
    if (builder.block == NO_BLOCK)
        builder.block = ir_new_block(function);
    Builder below = {function, NO_BLOCK, builder.position};
    uint32_t half = count / 2;
    BlockId low = choose_entry(below, destination, entries, first, half);
    BlockId high = choose_entry(below, destination, entries, first + half, count - half);
    ValueId is_low =
        build_compare(&builder, half == 1 ? ICMP_EQ : ICMP_ULT, destination,
                      ir_constant(function, TYPE_I32, half == 1 ? first : first + half));
    build_conditional_branch(&builder, is_low, low, high);
    return builder.block;
}

static bool is_entry_of(const Round *round, BlockId block, BlockId header) {
    return is_in_cycle(round, block, header) && round->is_entry[block];
}

// Splitting these by source, not by entry, makes the new blocks in the order that sorting will give
// them. In a huge cycle, the sweeps that follow would otherwise miss the cache at each one.
static void split_branches_to_two_entries(const Round *round, BlockId header,
                                          const IndexList *members) {
    VEC_FOR_EACH (member, members) {
        const IndexList *targets = &ir_block(round->function, *member)->successors;
        if (targets->count == 2 && is_entry_of(round, targets->items[0], header) &&
            is_entry_of(round, targets->items[1], header))
            cfg_split_edge(round->function, *member, targets->items[0]);
    }
}

static void give_cycle_one_entry(Round *round, BlockId header) {
    Function *function = round->function;
    IndexList members = find_cycle(round, header);
    IndexList entries = find_entries(round, header, &members);
    CHECK(ir_failure(function), entries.count > 1);
    SourcePos position = ir_terminator(function, entries.items[0])->position;
    Builder hub = {function, ir_new_block(function), position};
    split_branches_to_two_entries(round, header, &members);
    choose_entry(hub, lead_edges_to_hub(function, &entries, hub.block), &entries, 0, entries.count);
}

static bool mend_outermost_cycles(Function *function, bool flattens) {
    uint32_t count = function->blocks.count;
    Round round = {function,
                   count,
                   flattens,
                   find_dominators(function),
                   NEW_ARRAY(function->scratch, BlockId, count),
                   NEW_ARRAY(function->scratch, BlockId, count),
                   NEW_ARRAY(function->scratch, bool, count)};
    for (BlockId header = 1; header < count; header++)
        if (!round.cycle[header] && heads_irreducible_cycle(&round, header))
            give_cycle_one_entry(&round, header);
    return function->blocks.count != count;
}

void make_reducible(Function *function) {
    if (!has_loops(function))
        return;
    ArenaMark mark = arena_mark(function->scratch);
    for (unsigned round = 0; mend_outermost_cycles(function, round >= NESTING_ROUNDS); round++) {
        ir_resolve_all(function);
        cfg_sort(function);
        arena_rewind(function->scratch, mark);
    }
}

// Orders the blocks, and then follows the wave through them to see where lanes may be waiting.
#include "structure/plan.h"

#include "ir/cfg.h"
#include "ir/dominators.h"

// Effort counts the members of sets that are copied, and the pairs of exits of divergent loops.
// Selection makes about as many operands for its phis of masks.
enum {
    FREE_EFFORT = 16384,
    EFFORT_PER_BLOCK = 16,
};

// A sorted set of blocks. Sets are never changed, and share their tails.
typedef struct Waiting {
    BlockId block;
    const struct Waiting *later;
} Waiting;

// All arrays are indexed by the new block numbers.
typedef struct {
    Function *function;
    WavePlan *plan;
    BlockId *parent;   // In the tree whose preorder is the block order.
    BlockId *header;   // Of the innermost loop around the block, or the entry.
    BlockId *loop_end; // One past that loop.
    bool *in_divergent_loop;
    const Waiting **waiting; // When the wave arrives.
    const Waiting **exits;   // For the header of a divergent loop, where that leads.
    int64_t effort_left;
} Planner;

// The outermost loop around `inner` that ends before the block. `around` leads outwards from each
// loop, and skips more and more of those that have ended.
static LoopId outermost_loop_left(const Loops *loops, LoopId *around, LoopId inner, BlockId block) {
    LoopId outermost = inner;
    while (!loop_contains(loops, around[outermost], block))
        outermost = around[outermost];
    while (inner != outermost) {
        LoopId next = around[inner];
        around[inner] = outermost;
        inner = next;
    }
    return outermost;
}

// The dominator tree, except that what follows a loop hangs from the header, after its members.
static BlockId *find_tree_parents(const Function *function, const Loops *loops) {
    Dominators dominators = find_dominators(function);
    BlockId *parents = NEW_UNINITIALISED(function->scratch, BlockId, function->blocks.count);
    LoopId *around = NEW_UNINITIALISED(function->scratch, LoopId, loops->count);
    for (LoopId loop = 0; loop < loops->count; loop++)
        around[loop] = loops->loops[loop].parent;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        BlockId block = loops->blocks[i];
        parents[block] = dominators.parent[block];
        LoopId loop = loops->innermost[parents[block]];
        if (!loop_contains(loops, loop, block))
            parents[block] = loops->loops[outermost_loop_left(loops, around, loop, block)].header;
    }
    return parents;
}

// Loops.blocks is topological and has a loop's members before its exits, so it orders siblings.
static BlockId *number_in_preorder(const Function *function, const Loops *loops,
                                   const BlockId *parent) {
    uint32_t count = function->blocks.count;
    uint32_t *size = NEW_ARRAY(function->scratch, uint32_t, count);
    for (BlockId block = count - 1; block > ENTRY_BLOCK; block--)
        size[parent[block]] += ++size[block];
    BlockId *new_id = NEW_ARRAY(function->scratch, BlockId, count);
    BlockId *last_given = NEW_ARRAY(function->scratch, BlockId, count);
    for (uint32_t i = 1; i < count; i++) {
        BlockId block = loops->blocks[i];
        last_given[block] = new_id[block] = last_given[parent[block]] + 1;
        last_given[parent[block]] += size[block];
    }
    return new_id;
}

static void order_blocks(Planner *planner, const Loops *loops, const uint64_t *leaves_apart) {
    Function *function = planner->function;
    uint32_t count = function->blocks.count;
    const BlockId *parent = find_tree_parents(function, loops);
    const BlockId *new_id = number_in_preorder(function, loops, parent);

    BlockId *order = NEW_UNINITIALISED(function->scratch, BlockId, count);
    for (BlockId block = 0; block < count; block++) {
        BlockId id = new_id[block];
        const Loop *loop = &loops->loops[loops->innermost[block]];
        order[id] = block;
        planner->parent[id] = new_id[parent[block]];
        planner->header[id] = new_id[loop->header];
        planner->loop_end[id] = new_id[loop->header] + loop->block_count;
        planner->in_divergent_loop[id] =
            bitset_has(leaves_apart, vec_last(&ir_block(function, loop->header)->body));
        planner->plan->blocks[id] =
            (BlockPlan){.skip_to = NO_BLOCK,
                        .rejoins = NO_BLOCK,
                        .completes = NO_BLOCK,
                        .stays = NO_BLOCK,
                        .next = NO_BLOCK,
                        .is_header = loop->depth && loop->header == block,
                        .loop_depth = (uint16_t)MIN(loop->depth, UINT16_MAX)};
    }
    cfg_reorder(function, order, count);
}

// A block gets all the lanes of its parent if no edge from the blocks between them jumps over it.
static void find_rejoins(Planner *planner) {
    const Function *function = planner->function;
    uint32_t count = function->blocks.count;
    BlockId *furthest_so_far = NEW_ARRAY(function->scratch, BlockId, count);
    BlockId *furthest_of_subtree = NEW_ARRAY(function->scratch, BlockId, count);
    for (BlockId block = count; block-- > 0;) {
        VEC_FOR_EACH (successor, &ir_block(function, block)->successors)
            furthest_so_far[block] = MAX(furthest_so_far[block], *successor);
        BlockId *own = &furthest_of_subtree[block];
        BlockId *above = &furthest_of_subtree[planner->parent[block]];
        *own = MAX(*own, furthest_so_far[block]);
        *above = MAX(*above, *own);
    }
    for (BlockId block = 1; block < count; block++) {
        BlockId parent = planner->parent[block];
        // After a loop it is the preheader's lanes that come together again.
        bool follows_loop = block >= planner->loop_end[parent];
        if (furthest_so_far[parent] <= block)
            planner->plan->blocks[block].rejoins = follows_loop ? planner->parent[parent] : parent;
        furthest_so_far[parent] = MAX(furthest_so_far[parent], furthest_of_subtree[block]);
    }
}

static const Waiting *unite(Planner *planner, const Waiting *a, const Waiting *b) {
    const Waiting *united = NULL;
    const Waiting **end = &united;
    while (a && b && a != b) {
        planner->effort_left--;
        Waiting *first = NEW(planner->function->scratch, Waiting);
        first->block = MIN(a->block, b->block);
        a = a->block == first->block ? a->later : a;
        b = b->block == first->block ? b->later : b;
        *end = first;
        end = &first->later;
    }
    *end = a ? a : b;
    return united;
}

static const Waiting *with_block(Planner *planner, const Waiting *set, BlockId block) {
    Waiting *single = NEW(planner->function->scratch, Waiting);
    single->block = block;
    return unite(planner, set, single);
}

static void send_wave(Planner *planner, BlockId target, const Waiting *waiting) {
    if (waiting && waiting->block == target) {
        planner->plan->blocks[target].gated = true;
        waiting = waiting->later;
    }
    CHECK(ir_failure(planner->function), !waiting || waiting->block > target);
    planner->waiting[target] = unite(planner, planner->waiting[target], waiting);
}

// The block whose branch leads either here or to a region that ends just before, with all of its
// lanes together. Otherwise NO_BLOCK.
static BlockId branch_before_else(const Planner *planner, BlockId id) {
    const IndexList *predecessors = &ir_block(planner->function, id)->predecessors;
    BlockId branch = predecessors->items[0];
    const BlockPlan *blocks = planner->plan->blocks;
    BlockId then = blocks[branch].stays;
    if (predecessors->count != 1 || then != branch + 1 || blocks[branch].next != id ||
        blocks[then].gated || planner->header[branch] != planner->header[id])
        return NO_BLOCK;
    BlockId last = id - 1;
    bool is_whole = last == then || blocks[last].rejoins == then;
    return is_whole && ir_block(planner->function, last)->successors.count == 1 ? branch : NO_BLOCK;
}

static void plan_gate(Planner *planner, BlockId id) {
    BlockPlan *block = &planner->plan->blocks[id];
    const Waiting *waiting = planner->waiting[id];
    if (block->gated && block->rejoins == NO_BLOCK)
        block->completes = branch_before_else(planner, id);
    if (block->completes != NO_BLOCK)
        planner->plan->blocks[block->completes].lanes_are_saved = true;
    if (!block->gated) {
        block->rejoins = NO_BLOCK;
    } else if (block->rejoins != NO_BLOCK) {
        // No lane needs to be switched back on only to end the kernel.
        const Block *body = ir_block(planner->function, id);
        if (body->body.count > 1 || body->successors.count ||
            !global_is_kernel(planner->function->global))
            planner->plan->blocks[block->rejoins].lanes_are_saved = true;
    } else if (waiting &&
               (waiting->block < planner->loop_end[id] || planner->in_divergent_loop[id])) {
        block->skip_to = waiting->block;
        send_wave(planner, waiting->block, waiting);
    }
}

// From the second round on, lanes may be waiting at any exit of a divergent loop.
static void plan_divergent_loop(Planner *planner, BlockId header) {
    Function *function = planner->function;
    const Waiting *exits = planner->exits[header];
    IndexList *listed = &planner->plan->blocks[header].divergent_exits;
    for (const Waiting *exit = exits; exit; exit = exit->later) {
        planner->effort_left -= listed->count; // The wave may skip out at each, with every mask.
        vec_push(function->arena, listed, exit->block);
    }
    planner->waiting[header] = unite(planner, planner->waiting[header], exits);
}

// For each block, the header of the innermost divergent loop around it, or the entry.
static BlockId *find_divergent_headers(const Planner *planner) {
    uint32_t count = planner->function->blocks.count;
    BlockId *headers = NEW_ARRAY(planner->function->scratch, BlockId, count);
    for (BlockId id = 1; id < count; id++)
        headers[id] = planner->in_divergent_loop[id]
                          ? planner->header[id]
                          : headers[planner->parent[planner->header[id]]];
    return headers;
}

// Going backwards finishes each loop before the one around it.
static void find_exits(Planner *planner) {
    Function *function = planner->function;
    const BlockId *headers = find_divergent_headers(planner);
    for (BlockId id = function->blocks.count - 1; id != ENTRY_BLOCK && planner->effort_left >= 0;
         id--) {
        const Waiting **exits = &planner->exits[headers[id]];
        VEC_FOR_EACH (successor, &ir_block(function, id)->successors)
            if (*successor >= planner->loop_end[headers[id]])
                *exits = with_block(planner, *exits, *successor);
        if (headers[id] != id)
            continue;
        BlockId around = headers[planner->parent[id]];
        const Waiting *further = *exits;
        while (further && further->block < planner->loop_end[around])
            further = further->later;
        planner->exits[around] = unite(planner, planner->exits[around], further);
    }
}

static void plan_parting(Planner *planner, BlockId id, const BlockId *successors) {
    BlockPlan *block = &planner->plan->blocks[id];
    BlockId first = MIN(successors[0], successors[1]);
    const Waiting *waiting =
        with_block(planner, planner->waiting[id], MAX(successors[0], successors[1]));
    if (first <= id) {
        block->stays = first;
    } else if (first < waiting->block &&
               ir_block(planner->function, first)->predecessors.count == 1) {
        block->stays = first;
        send_wave(planner, first, waiting);
    } else {
        waiting = with_block(planner, waiting, first);
    }
    block->next = waiting->block;
    send_wave(planner, block->next, waiting);
}

static void plan_jump(Planner *planner, BlockId id, BlockId target) {
    const Waiting *waiting = planner->waiting[id];
    BlockId next = target;
    if (target > id) {
        if (waiting && waiting->block < target) {
            next = waiting->block;
            waiting = with_block(planner, waiting, target);
        }
        send_wave(planner, next, waiting);
    }
    planner->plan->blocks[id].next = next;
}

static void plan_block(Planner *planner, BlockId id) {
    const Block *block = ir_block(planner->function, id);
    plan_gate(planner, id);
    if (planner->plan->blocks[id].is_header && planner->in_divergent_loop[id])
        plan_divergent_loop(planner, id);
    if (block->successors.count == 1) {
        plan_jump(planner, id, block->successors.items[0]);
    } else if (block->successors.count == 2 &&
               planner->plan->divergent_values[vec_last(&block->body)]) {
        plan_parting(planner, id, block->successors.items);
    } else {
        VEC_FOR_EACH (successor, &block->successors)
            send_wave(planner, *successor, planner->waiting[id]);
    }
}

bool plan_wave(Function *function, const Loops *loops, const uint64_t *leaves_apart,
               bool may_give_up, WavePlan *plan) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    plan->blocks = NEW_UNINITIALISED(function->arena, BlockPlan, count);
    Planner planner = {.function = function,
                       .plan = plan,
                       .parent = NEW_UNINITIALISED(scratch, BlockId, count),
                       .header = NEW_UNINITIALISED(scratch, BlockId, count),
                       .exits = NEW_ARRAY(scratch, const Waiting *, count),
                       .loop_end = NEW_UNINITIALISED(scratch, BlockId, count),
                       .in_divergent_loop = NEW_UNINITIALISED(scratch, bool, count),
                       .waiting = NEW_ARRAY(scratch, const Waiting *, count),
                       .effort_left = may_give_up ? FREE_EFFORT + (int64_t)EFFORT_PER_BLOCK * count
                                                  : INT64_MAX};
    order_blocks(&planner, loops, leaves_apart);
    find_rejoins(&planner);
    find_exits(&planner);
    for (BlockId block = 0; block < count && planner.effort_left >= 0; block++)
        plan_block(&planner, block);
    return planner.effort_left >= 0;
}

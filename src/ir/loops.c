#include "ir/loops.h"

#include "ir/cfg.h"
#include "ir/graph_facts.h"

// What the backward search learns, indexed by block.
typedef struct {
    BlockId *enclosing_header; // Of the innermost loop around a block, or around a header's loop.
    BlockId *collapsed_into;   // Union-find: the header of the outermost loop found so far.
    uint32_t *block_count;     // For a header, of its loop.
    uint32_t *loop_count;      // For a header, of its loop and those inside; else 0.
} Nesting;

static BlockId outermost_so_far(const Nesting *nesting, BlockId block) {
    while (nesting->collapsed_into[block] != block) {
        nesting->collapsed_into[block] = nesting->collapsed_into[nesting->collapsed_into[block]];
        block = nesting->collapsed_into[block];
    }
    return block;
}

static void collapse_loop(const Function *function, Nesting *nesting, BlockId header,
                          IndexList *stack) {
    VEC_FOR_EACH (latch, &ir_block(function, header)->predecessors)
        if (*latch >= header)
            vec_push(function->scratch, stack, *latch);
    nesting->loop_count[header] = stack->count != 0;
    while (stack->count) {
        BlockId block = outermost_so_far(nesting, vec_pop(stack));
        if (block == header)
            continue;
        CHECK(ir_failure(function), block > header); // Else the graph is irreducible.
        nesting->enclosing_header[block] = nesting->collapsed_into[block] = header;
        nesting->block_count[header] += nesting->block_count[block];
        nesting->loop_count[header] += nesting->loop_count[block];
        VEC_FOR_EACH (predecessor, &ir_block(function, block)->predecessors)
            if (*predecessor < block) // The latches of an inner loop came with its header.
                vec_push(function->scratch, stack, *predecessor);
    }
}

static Nesting find_nesting(const Function *function, uint32_t *loop_count) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    Nesting nesting = {
        NEW_ARRAY(scratch, BlockId, count), NEW_UNINITIALISED(scratch, BlockId, count),
        NEW_UNINITIALISED(scratch, uint32_t, count), NEW_ARRAY(scratch, uint32_t, count)};
    for (BlockId block = 0; block < count; block++) {
        nesting.collapsed_into[block] = block;
        nesting.block_count[block] = 1;
    }
    IndexList stack = {0};
    for (BlockId header = count - 1; header > ENTRY_BLOCK; header--) {
        collapse_loop(function, &nesting, header, &stack);
        *loop_count += nesting.loop_count[header] != 0;
    }
    return nesting;
}

bool has_loops(const Function *function) {
    for (BlockId block = 0; block < function->blocks.count; block++)
        VEC_FOR_EACH (successor, &ir_block(function, block)->successors)
            if (*successor <= block)
                return true;
    return false;
}

static Loops compute_loops(const Function *function) {
    Arena *arena = function->arena;
    uint32_t block_count = function->blocks.count;
    Loops loops = {.count = 1,
                   .innermost = NEW_ARRAY(arena, LoopId, block_count),
                   .blocks = NEW_UNINITIALISED(arena, BlockId, block_count)};
    if (!has_loops(function)) {
        loops.loops = NEW(arena, Loop);
        loops.loops[NO_LOOP] = (Loop){.end = 1, .block_count = block_count};
        for (BlockId block = 0; block < block_count; block++)
            loops.blocks[block] = block;
        return loops;
    }
    Nesting nesting = find_nesting(function, &loops.count);
    loops.loops = NEW_UNINITIALISED(arena, Loop, loops.count);
    // A loop's `end` and `block_count` grow as its members are met, and so give their places.
    loops.loops[NO_LOOP] = (Loop){.end = 1};
    for (BlockId block = 0; block < block_count; block++) {
        LoopId id = loops.innermost[nesting.enclosing_header[block]];
        Loop *around = &loops.loops[id];
        uint32_t place = around->first_block + around->block_count;
        around->block_count += nesting.block_count[block];
        if (nesting.loop_count[block]) {
            LoopId parent = id;
            id = around->end;
            around->end += nesting.loop_count[block];
            loops.loops[id] = (Loop){.header = block,
                                     .parent = parent,
                                     .end = id + 1,
                                     .depth = around->depth + 1,
                                     .first_block = place,
                                     .block_count = 1};
        }
        loops.innermost[block] = id;
        loops.blocks[place] = block;
    }
    for (const Loop *loop = &loops.loops[loops.count - 1]; loop != loops.loops; loop--)
        loops.loops[loop->parent].height = MAX(loops.loops[loop->parent].height, loop->height + 1);
    return loops;
}

Loops find_loops(const Function *function) {
    GraphFacts *facts = current_graph_facts(function);
    if (!facts->loops.count)
        facts->loops = compute_loops(function);
    return facts->loops;
}

static bool normalise_loop(Function *function, const Loops *loops, LoopId loop) {
    BlockId header = loops->loops[loop].header;
    IndexList entries = {0};
    IndexList latches = {0};
    VEC_FOR_EACH (predecessor, &ir_block(function, header)->predecessors)
        vec_push(function->scratch, *predecessor < header ? &entries : &latches, *predecessor);
    bool has_preheader =
        entries.count == 1 && ir_block(function, entries.items[0])->successors.count == 1;
    bool has_latch = latches.count == 1 && loops->innermost[latches.items[0]] == loop;
    if (!has_preheader)
        cfg_merge_edges(function, header, entries.items, entries.count);
    if (!has_latch)
        cfg_merge_edges(function, header, latches.items, latches.count);
    return !has_preheader || !has_latch;
}

void normalise_loops(Function *function) {
    if (function->blocks.count == 1)
        return;
    ArenaMark mark = arena_mark(function->scratch);
    Loops loops = find_loops(function);
    bool changed = false;
    for (LoopId loop = 1; loop < loops.count; loop++)
        changed |= normalise_loop(function, &loops, loop);
    if (changed)
        cfg_sort(function);
    arena_rewind(function->scratch, mark);
}

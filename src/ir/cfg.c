#include "ir/cfg.h"

#include "ir/builder.h"
#include "ir/compact.h"

#include <stdlib.h>

enum {
    SHORT_LIST = 16
};

static uint32_t *position_hint(const Function *function, BlockId from, BlockId to) {
    Block *source = ir_block(function, from);
    return &source
                ->position_hints[source->successors.count > 1 && source->successors.items[1] == to];
}

uint32_t cfg_predecessor_position(const Function *function, BlockId from, BlockId to) {
    const IndexList *predecessors = &ir_block(function, to)->predecessors;
    if (predecessors->count <= SHORT_LIST)
        return index_list_find(predecessors, from);
    for (unsigned side = 0; side < 2; side++) {
        uint32_t hint = ir_block(function, from)->position_hints[side];
        if (hint < predecessors->count && predecessors->items[hint] == from)
            return hint;
    }
    for (uint32_t i = 0; i < predecessors->count; i++)
        *position_hint(function, predecessors->items[i], to) = i;
    return index_list_find(predecessors, from);
}

void cfg_replace_predecessor(Function *function, BlockId to, BlockId old, BlockId replacement) {
    uint32_t position = cfg_predecessor_position(function, old, to);
    ir_block(function, to)->predecessors.items[position] = replacement;
    *position_hint(function, replacement, to) = position;
}

void cfg_add_edge(Function *function, BlockId from, BlockId to) {
    Arena *arena = function->arena;
    Block *target = ir_block(function, to);
    vec_push(arena, &ir_block(function, from)->successors, to);
    vec_push(arena, &target->predecessors, from);
    VEC_FOR_EACH (id, &target->phis) {
        Value *phi = ir_value(function, *id);
        ValueId *operands = NEW_ARRAY(arena, ValueId, phi->operand_count + 1);
        for (uint32_t i = 0; i < phi->operand_count; i++)
            operands[i] = phi->operands[i];
        phi->operands = operands;
        phi->operand_count++;
    }
}

// The last predecessor fills the gap in a long list.
static void remove_predecessor(const Function *function, BlockId to, BlockId from) {
    Block *block = ir_block(function, to);
    uint32_t position = cfg_predecessor_position(function, from, to);
    if (block->predecessors.count > SHORT_LIST) {
        block->predecessors.items[position] = vec_last(&block->predecessors);
        *position_hint(function, vec_last(&block->predecessors), to) = position;
        VEC_FOR_EACH (id, &block->phis) {
            const Value *phi = ir_value(function, *id);
            phi->operands[position] = phi->operands[phi->operand_count - 1];
        }
        position = block->predecessors.count - 1;
    }
    index_list_remove_at(&block->predecessors, position);
    VEC_FOR_EACH (id, &block->phis) {
        Value *phi = ir_value(function, *id);
        IndexList operands = {phi->operands, phi->operand_count, phi->operand_count};
        index_list_remove_at(&operands, position);
        phi->operand_count--;
    }
}

void cfg_remove_edge(Function *function, BlockId from, BlockId to) {
    IndexList *successors = &ir_block(function, from)->successors;
    index_list_remove_at(successors, index_list_find(successors, to));
    remove_predecessor(function, to, from);
}

// A block that only branches to `target`, which does not know of it yet.
static BlockId new_forwarding_block(Function *function, BlockId target, SourcePos position) {
    Builder builder = {function, ir_new_block(function), position};
    build(&builder, IR_BR, TYPE_VOID, NULL, 0);
    vec_push(function->arena, &ir_block(function, builder.block)->successors, target);
    return builder.block;
}

BlockId cfg_split_edge(Function *function, BlockId from, BlockId to) {
    BlockId middle = new_forwarding_block(function, to, ir_terminator(function, from)->position);
    vec_push(function->arena, &ir_block(function, middle)->predecessors, from);
    cfg_replace_predecessor(function, to, from, middle);
    index_list_replace(&ir_block(function, from)->successors, to, middle);
    return middle;
}

// Moves the operands at the `merged` positions of a phi to a phi of `funnel`, unless they agree.
static void merge_phi_operands(Function *function, Value *phi, BlockId funnel, const bool *merged) {
    ValueId *moved = NEW_UNINITIALISED(function->arena, ValueId, phi->operand_count);
    uint32_t moved_count = 0;
    uint32_t kept = 0;
    bool all_alike = true;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        if (merged[i]) {
            moved[moved_count++] = phi->operands[i];
            all_alike &= phi->operands[i] == moved[0];
        } else {
            phi->operands[kept++] = phi->operands[i];
        }
    }
    ValueId incoming = moved[0];
    if (!all_alike) {
        incoming = ir_new_phi(function, funnel, phi->type);
        ir_value(function, incoming)->operands = moved;
        ir_value(function, incoming)->position = phi->position;
    }
    phi->operands[kept] = incoming;
    phi->operand_count = kept + 1;
}

BlockId cfg_merge_edges(Function *function, BlockId target, const BlockId *sources,
                        uint32_t count) {
    SourcePos position = ir_terminator(function, sources[0])->position;
    BlockId funnel = new_forwarding_block(function, target, position);
    for (uint32_t i = 0; i < count; i++)
        index_list_replace(&ir_block(function, sources[i])->successors, target, funnel);

    IndexList *predecessors = &ir_block(function, target)->predecessors;
    bool *merged = NEW_ARRAY(function->scratch, bool, predecessors->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        BlockId predecessor = predecessors->items[i];
        const IndexList *successors = &ir_block(function, predecessor)->successors;
        merged[i] = index_list_find(successors, funnel) != NOT_FOUND;
        if (merged[i])
            vec_push(function->arena, &ir_block(function, funnel)->predecessors, predecessor);
        else
            predecessors->items[kept++] = predecessor;
    }
    predecessors->items[kept] = funnel;
    predecessors->count = kept + 1;
    VEC_FOR_EACH (phi, &ir_block(function, target)->phis)
        merge_phi_operands(function, ir_value(function, *phi), funnel, merged);
    return funnel;
}

void cfg_move_successors(Function *function, BlockId block, BlockId heir) {
    IndexList successors = ir_block(function, block)->successors;
    ir_block(function, block)->successors = (IndexList){0};
    ir_block(function, heir)->successors = successors;
    VEC_FOR_EACH (successor, &successors)
        cfg_replace_predecessor(function, *successor, block, heir);
}

static void renumber_predecessors(const Function *function, Block *block, const BlockId *new_id) {
    IndexList *predecessors = &block->predecessors;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        BlockId predecessor = new_id[predecessors->items[i]];
        if (predecessor == NO_BLOCK)
            continue;
        if (kept != i) {
            VEC_FOR_EACH (id, &block->phis) {
                Value *phi = ir_value(function, *id);
                phi->operands[kept] = phi->operands[i];
            }
        }
        predecessors->items[kept++] = predecessor;
    }
    if (kept != predecessors->count) {
        VEC_FOR_EACH (id, &block->phis)
            ir_value(function, *id)->operand_count = kept;
    }
    predecessors->count = kept;
}

static int compare_edges(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// Lets a walk over very many predecessors go through memory in order.
static void sort_predecessors(const Function *function, const Block *block) {
    uint32_t count = block->predecessors.count;
    BlockId *predecessors = block->predecessors.items;
    uint32_t in_order = 1;
    while (in_order < count && predecessors[in_order - 1] < predecessors[in_order])
        in_order++;
    if (in_order == count)
        return;
    // Each is a predecessor above its old position.
    uint64_t *edges = NEW_UNINITIALISED(function->scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        edges[i] = (uint64_t)predecessors[i] << 32 | i;
    qsort(edges, count, sizeof *edges, compare_edges);
    for (uint32_t i = 0; i < count; i++)
        predecessors[i] = (BlockId)(edges[i] >> 32);
    ValueId *old = NEW_UNINITIALISED(function->scratch, ValueId, count);
    VEC_FOR_EACH (id, &block->phis) {
        ValueId *operands = ir_value(function, *id)->operands;
        memcpy(old, operands, count * sizeof *old);
        for (uint32_t i = 0; i < count; i++)
            operands[i] = old[(uint32_t)edges[i]];
    }
}

static void set_block_of(const Function *function, const IndexList *values, BlockId block) {
    VEC_FOR_EACH (id, values)
        ir_value(function, *id)->block = block;
}

void cfg_reorder(Function *function, const BlockId *order, uint32_t count) {
    uint32_t old_count = function->blocks.count;
    uint32_t unmoved = 0;
    while (unmoved < count && order[unmoved] == unmoved)
        unmoved++;
    if (unmoved == old_count)
        return;

    ArenaMark mark = arena_mark(function->scratch);
    BlockId *new_id = NEW_UNINITIALISED(function->scratch, BlockId, old_count);
    memset(new_id, 0xFF, old_count * sizeof(BlockId));
    for (uint32_t i = 0; i < count; i++)
        new_id[order[i]] = i;
    const Block *old =
        arena_copy(function->scratch, function->blocks.items, old_count * sizeof(Block));
    for (BlockId id = 0; id < count; id++) {
        Block *block = ir_block(function, id);
        *block = old[order[id]];
        renumber_predecessors(function, block, new_id);
        if (block->predecessors.count >= FEWEST_BLOCKS_TO_COMPACT)
            sort_predecessors(function, block);
        VEC_FOR_EACH (successor, &block->successors)
            *successor = new_id[*successor];
        if (order[id] != id) {
            set_block_of(function, &block->phis, id);
            set_block_of(function, &block->body, id);
        }
    }
    function->blocks.count = count;
    ir_compact_lists(function, order);
    arena_rewind(function->scratch, mark);
}

// What a search needs of a block. In a huge graph these fit the cache, and the blocks do not.
typedef struct {
    BlockId first_successors[2];
    uint32_t untried;
    bool seen;
} SearchedBlock;

static SearchedBlock *start_search(const Function *function) {
    SearchedBlock *blocks = NEW_ARRAY(function->scratch, SearchedBlock, function->blocks.count);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const IndexList *successors = &ir_block(function, id)->successors;
        blocks[id].untried = successors->count;
        for (uint32_t i = 0; i < MIN(successors->count, 2U); i++)
            blocks[id].first_successors[i] = successors->items[i];
    }
    return blocks;
}

void cfg_sort(Function *function) {
    uint32_t count = function->blocks.count;
    if (count == 1)
        return;
    ArenaMark mark = arena_mark(function->scratch);
    BlockId *order = NEW_UNINITIALISED(function->scratch, BlockId, count);
    BlockId *stack = NEW_UNINITIALISED(function->scratch, BlockId, count);
    SearchedBlock *blocks = start_search(function);
    uint32_t first = count;
    uint32_t depth = 0;
    stack[depth++] = ENTRY_BLOCK;
    blocks[ENTRY_BLOCK].seen = true;
    while (depth) {
        BlockId block = stack[depth - 1];
        if (blocks[block].untried == 0) {
            order[--first] = block;
            depth--;
            continue;
        }
        // What is searched last comes first in the order, so successor 0 follows its branch.
        uint32_t side = --blocks[block].untried;
        BlockId successor = side < 2 ? blocks[block].first_successors[side]
                                     : ir_block(function, block)->successors.items[side];
        if (!blocks[successor].seen) {
            blocks[successor].seen = true;
            stack[depth++] = successor;
        }
    }
    cfg_reorder(function, order + first, count - first);
    arena_rewind(function->scratch, mark);
}

#include "ir/compact.h"

#include "ir/prefetch.h"

// The processor foresees a few steady runs through memory, such as old blocks and new ones in turn.
static bool is_shuffle(const BlockId *order, uint32_t count) {
    enum {
        RUNS = 4,
        LONGEST_STEP = 16,
        BLOCKS_PER_JUMP = 16,
    };
    uint32_t jumps = 0;
    for (uint32_t i = RUNS; i < count; i++) {
        bool continues = false;
        for (uint32_t earlier = i - RUNS; earlier < i; earlier++)
            continues |= order[i] - order[earlier] + LONGEST_STEP <= 2 * LONGEST_STEP;
        jumps += !continues;
    }
    return jumps > count / BLOCKS_PER_JUMP;
}

// Many sweeps read only the edges, so those stand apart from the instructions.
void ir_compact_lists(Function *function, const BlockId *order) {
    if (function->blocks.count < FEWEST_BLOCKS_TO_COMPACT)
        return;
    function->is_shuffled |= is_shuffle(order, function->blocks.count);
    size_t edge_count = 0;
    size_t instruction_count = 0;
    VEC_FOR_EACH (block, &function->blocks) {
        edge_count += block->predecessors.count + block->successors.count;
        instruction_count += block->phis.count + block->body.count;
    }
    BlockId *edges = NEW_UNINITIALISED(function->arena, BlockId, edge_count);
    ValueId *instructions = NEW_UNINITIALISED(function->arena, ValueId, instruction_count);
    VEC_FOR_EACH (block, &function->blocks) {
        edges = index_list_move(&block->successors, index_list_move(&block->predecessors, edges));
        instructions = index_list_move(&block->body, index_list_move(&block->phis, instructions));
    }
}

// Values are numbered as they are met. Those that `simplify` has seen stay below the others.
typedef struct {
    Function *function;
    ValueId *new_ids; // NO_VALUE for one that has none yet.
    ValueId *order;   // The reverse.
    ValueId next[2];
} Numbering;

static void number(Numbering *numbering, ValueId id) {
    if (id != NO_VALUE && numbering->new_ids[id] == NO_VALUE) {
        ValueId new_id = numbering->next[id >= numbering->function->simplified_count]++;
        numbering->new_ids[id] = new_id;
        numbering->order[new_id] = id;
    }
}

// A constant goes beside its first user. A phi's operands wait for their own blocks.
static void number_instructions(Numbering *numbering, const IndexList *instructions) {
    Function *function = numbering->function;
    VEC_FOR_EACH (id, instructions) {
        number(numbering, *id);
        FOR_EACH_OPERAND (operand, ir_value(function, *id))
            if (!numbering->new_ids[*operand] && ir_value(function, *operand)->block == NO_BLOCK)
                number(numbering, *operand);
    }
}

static void rename_all(const Numbering *numbering, ValueId *ids, size_t count) {
    for (size_t i = 0; i < count; i++)
        ids[i] = numbering->new_ids[ids[i]];
}

static void rename_everywhere(const Numbering *numbering) {
    Function *function = numbering->function;
    for (ValueId id = 1; id < function->value_count; id++) {
        Value *value = ir_value(function, id);
        rename_all(numbering, value->operands, value->operand_count);
        rename_all(numbering, &value->replacement, 1);
    }
    VEC_FOR_EACH (block, &function->blocks) {
        rename_all(numbering, block->phis.items, block->phis.count);
        rename_all(numbering, block->body.items, block->body.count);
        rename_all(numbering, &block->former_terminator, 1);
    }
    rename_all(numbering, function->arguments, function->global->signature.parameter_count);
    for (uint32_t i = 0; i < function->interned_capacity; i++)
        rename_all(numbering, &function->interned[i].id, 1);
    rename_all(numbering, function->small_integers, COUNT_OF(function->small_integers));
}

void ir_compact_values(Function *function) {
    if (!function->is_shuffled || function->plan)
        return;
    function->is_shuffled = false;
    ArenaMark mark = arena_mark(function->scratch);
    Numbering numbering = {.function = function,
                           .new_ids = NEW_ARRAY(function->scratch, ValueId, function->value_count),
                           .order = NEW_ARRAY(function->scratch, ValueId, function->value_count),
                           .next = {1, MAX(function->simplified_count, 1)}};
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ir_prefetch_ahead(function, id, FORWARDS);
        number_instructions(&numbering, &ir_block(function, id)->phis);
        number_instructions(&numbering, &ir_block(function, id)->body);
    }
    for (ValueId id = 1; id < function->value_count; id++)
        number(&numbering, id);
    ir_permute_values(function, numbering.order);
    rename_everywhere(&numbering);
    arena_rewind(function->scratch, mark);
}

// A load under a condition, a gate, cuts its block in two, and the scheduler cannot see across the
// cut. So along a row of gates this moves two kinds of instruction down to the block that first
// needs them: the arithmetic on what a gate loaded, which would make the next gate wait for it, and
// loads from LDS, which are quick and would only hold registers.
#include "combine/accesses.h"
#include "combine/passes.h"
#include "ir/builder.h"
#include "ir/dead_code.h"

enum {
    MAX_DWORDS_IN_FLIGHT = 48, // A row ends where its gates have loaded so many.
};

// A row is a list of blocks, each the join of a gate that the one before it opens.
typedef struct {
    BlockId head;    // The first block of the row, plus one; 0 if the block is in none.
    BlockId next;    // Plus one. For an arm, 0.
    BlockId last;    // Of a head.
    BlockId spine;   // For an arm, the block that opens its gate. Otherwise the block itself.
    uint32_t dwords; // That the row's gates have loaded since memory last changed.
} RowPlace;

typedef struct {
    Function *function;
    RowPlace *places;
    bool *moves;
    BlockId *inverted_homes; // For a value that moves: the earliest block that needs it, inverted.
    IndexList *arrivals;     // For each block, last first.
} Mover;

static bool may_change_memory(const Value *value) {
    return op_is(value->op, PROPERTY_WRITES_MEMORY | PROPERTY_SIDE_EFFECT) ||
           (value_has_effects(value) && !op_is(value->op, PROPERTY_TERMINATOR));
}

static bool changes_memory(const Function *function, BlockId block) {
    VEC_FOR_EACH (id, &ir_block(function, block)->body)
        if (may_change_memory(ir_value(function, *id)))
            return true;
    return false;
}

static bool is_arm(const Block *block) {
    return block->predecessors.count == 1 && block->successors.count == 1;
}

// How many dwords the arms between a block and its join load, or 0 if they are no gate.
static uint32_t find_gate(const Function *function, BlockId id, BlockId *join) {
    const IndexList *sides = &ir_block(function, id)->successors;
    if (sides->count != 2)
        return 0;
    BlockId ends[2];
    for (unsigned i = 0; i < 2; i++) {
        const Block *side = ir_block(function, sides->items[i]);
        ends[i] = is_arm(side) ? side->successors.items[0] : sides->items[i];
    }
    *join = ends[0];
    if (ends[1] != *join || *join <= id || ir_block(function, *join)->predecessors.count != 2)
        return 0;
    uint32_t dwords = 0;
    VEC_FOR_EACH (side, sides) {
        if (*side == *join)
            continue;
        VEC_FOR_EACH (inside, &ir_block(function, *side)->body) {
            const Value *value = ir_value(function, *inside);
            if (may_change_memory(value))
                return 0;
            if (value->op == IR_LOAD || value->op == IR_BUFFER_LOAD || value->op == IR_IMAGE_READ)
                dwords += type_dwords(value->type);
        }
    }
    return dwords;
}

// NULL if there is no gate.
static RowPlace *find_rows(const Function *function) {
    RowPlace *places = NULL;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        BlockId join;
        uint32_t dwords = find_gate(function, id, &join);
        if (!dwords)
            continue;
        if (!places)
            places = NEW_ARRAY(function->scratch, RowPlace, function->blocks.count);
        RowPlace *place = &places[id];
        if (!place->head)
            *place = (RowPlace){.head = id + 1, .last = id, .spine = id};
        if (place->dwords && changes_memory(function, id))
            place->dwords = 0;
        if (place->dwords >= MAX_DWORDS_IN_FLIGHT)
            continue;
        place->next = join + 1;
        places[place->head - 1].last = join;
        VEC_FOR_EACH (side, &ir_block(function, id)->successors)
            places[*side] = (RowPlace){.head = place->head, .spine = id};
        places[join] =
            (RowPlace){.head = place->head, .spine = join, .dwords = place->dwords + dwords};
    }
    return places;
}

static bool is_lds_load(const Function *function, const Value *value) {
    return value->op == IR_LOAD && access_is_plain(value) &&
           ir_type(function, value->operands[0]) == pointer_type(SPACE_LOCAL);
}

static void mark_what_moves(Mover *mover, BlockId id) {
    const Function *function = mover->function;
    const Block *block = ir_block(function, id);
    BlockId head = mover->places[id].head;
    VEC_FOR_EACH (each, &block->body) {
        const Value *value = ir_value(function, *each);
        bool moves = is_lds_load(function, value);
        for (uint32_t i = 0; op_is(value->op, PROPERTY_PURE) && i < value->operand_count; i++) {
            const Value *source = ir_operand(function, value, i);
            if (source->block != NO_BLOCK && mover->places[source->block].head == head)
                moves |= source->op == IR_PHI ? source->block + 1 != head
                                              : mover->moves[value->operands[i]];
        }
        mover->moves[*each] = moves;
    }
}

static void note_use(Mover *mover, ValueId id, BlockId user) {
    if (!mover->moves[id])
        return;
    BlockId head = mover->places[ir_value(mover->function, id)->block].head;
    BlockId home =
        mover->places[user].head == head ? mover->places[user].spine : mover->places[head - 1].last;
    mover->inverted_homes[id] = MAX(mover->inverted_homes[id], ~home);
}

// Going backwards meets each user before its operands. A load from LDS may not pass a block that
// changes memory: `limits` has the first such for each block of a row.
static void send_down(Mover *mover, BlockId id, BlockId *limits) {
    const Function *function = mover->function;
    const IndexList *body = &ir_block(function, id)->body;
    BlockId next = mover->places[id].next;
    limits[id] = next ? limits[next - 1] : id;
    for (uint32_t i = body->count; i-- > 0;) {
        ValueId each = body->items[i];
        const Value *value = ir_value(function, each);
        BlockId home = id;
        if (next && may_change_memory(value))
            limits[id] = id;
        if (mover->moves[each])
            home = MIN(~mover->inverted_homes[each], value->op == IR_LOAD ? limits[id] : NO_BLOCK);
        mover->moves[each] = home != id;
        if (home != id)
            vec_push(function->scratch, &mover->arrivals[home], each);
        for (uint32_t j = 0; j < value->operand_count; j++)
            note_use(mover, value->operands[j], home);
    }
}

static void rewrite_block(Mover *mover, BlockId id) {
    Builder builder = {.function = mover->function};
    IndexList old = builder_rewrite_block(&builder, id);
    while (mover->arrivals[id].count)
        builder_place(&builder, vec_pop(&mover->arrivals[id]));
    VEC_FOR_EACH (each, &old)
        if (!mover->moves[*each])
            builder_place(&builder, *each);
}

void sink_past_gates(Function *function) {
    Mover mover = {.function = function, .places = find_rows(function)};
    if (!mover.places)
        return;
    ir_remove_dead_code(function);
    uint32_t count = function->blocks.count;
    mover.moves = NEW_ARRAY(function->scratch, bool, function->value_count);
    mover.inverted_homes = NEW_ARRAY(function->scratch, BlockId, function->value_count);
    mover.arrivals = NEW_ARRAY(function->scratch, IndexList, count);
    for (BlockId id = 0; id < count; id++)
        if (mover.places[id].next)
            mark_what_moves(&mover, id);
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (phi, &block->phis)
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                note_use(&mover, ir_value(function, *phi)->operands[i],
                         block->predecessors.items[i]);
    BlockId *limits = NEW_UNINITIALISED(function->scratch, BlockId, count);
    for (BlockId id = count; id-- > 0;)
        send_down(&mover, id, limits);
    for (BlockId id = 0; id < count; id++)
        if (mover.places[id].head && mover.places[id].spine == id)
            rewrite_block(&mover, id);
}

// Makes a loop that tests at the top test at the bottom, which saves a branch in every iteration
// and lets the other loop passes count on the body running.
//
// A copy of the header guards the loop from the preheader, so the body and the exit each get a
// second predecessor. Each value of the header gets a stand-in in both: a phi if the test needs the
// value, and otherwise the same calculation again, so that counters are not stepped a round ahead.
#include "ir/cfg.h"
#include "opt/fold.h"
#include "opt/loop_shape.h"
#include "opt/passes.h"

enum {
    MAX_HEADER_SIZE = 24
};

typedef struct {
    LoopId loop; // NO_LOOP unless this is a value of a rotated header.
    bool is_kept;
    ValueId in_guard;
    ValueId stand_ins[2]; // For users outside the loop, and inside.
} HeaderValue;

typedef struct {
    Function *function;
    Loops loops;
    Folder folder;
    HeaderValue *values;
    uint32_t value_count;
} Rotator;

static bool should_rotate(const Function *function, const LoopShape *shape) {
    const Block *header = ir_block(function, shape->header);
    if (shape->sole_exiting != shape->header || shape->header == shape->latch ||
        header->body.count > MAX_HEADER_SIZE)
        return false;
    // A latch that only closes the loop means that the test is at the bottom already.
    if (shape->blocks.count == 2 && ir_block(function, shape->latch)->body.count == 1)
        return false;
    VEC_FOR_EACH (id, &header->body)
        if (op_is(ir_value(function, *id)->op, PROPERTY_CONVERGENT) ||
            ir_value(function, *id)->op == IR_ALLOCA)
            return false;
    return true;
}

static HeaderValue *header_value(const Rotator *rotator, LoopId loop, ValueId id) {
    return id < rotator->value_count && rotator->values[id].loop == loop ? &rotator->values[id]
                                                                         : NULL;
}

static ValueId in_guard(const Rotator *rotator, LoopId loop, ValueId id) {
    const HeaderValue *value = header_value(rotator, loop, id);
    return value ? value->in_guard : id;
}

static void mark_header_values(Rotator *rotator, const LoopShape *shape) {
    const Function *function = rotator->function;
    const Block *header = ir_block(function, shape->header);
    VEC_FOR_EACH (id, &header->phis)
        rotator->values[*id] = (HeaderValue){
            shape->id, true, ir_value(function, *id)->operands[shape->entry_position], {0}};
    for (uint32_t i = header->body.count; i-- > 0;) {
        const Value *value = ir_value(function, header->body.items[i]);
        HeaderValue *marks = &rotator->values[header->body.items[i]];
        marks->loop = shape->id;
        marks->is_kept |= !op_is(value->op, PROPERTY_PURE);
        for (uint32_t j = 0; marks->is_kept && j < value->operand_count; j++)
            if (ir_operand(function, value, j)->block == shape->header)
                rotator->values[value->operands[j]].is_kept = true;
    }
}

// Leaves the preheader ending in a copy of the header's branch, with no edges yet.
static void build_guard(Rotator *rotator, const LoopShape *shape) {
    Function *function = rotator->function;
    cfg_remove_edge(function, shape->preheader, shape->header);
    ir_block(function, shape->preheader)->body.count--;
    rotator->folder.builder.block = shape->preheader;
    VEC_FOR_EACH (id, &ir_block(function, shape->header)->body) {
        if (!rotator->values[*id].is_kept)
            continue;
        ValueId copy_id = ir_clone_value(function, ir_value(function, *id));
        Value *copy = ir_value(function, copy_id);
        bool is_constant = true;
        for (uint32_t i = 0; i < copy->operand_count; i++) {
            copy->operands[i] = in_guard(rotator, shape->id, copy->operands[i]);
            is_constant &= value_is_constant(ir_operand(function, copy, i));
        }
        // Other rules would look through operands that have yet to get their stand-ins.
        if (is_constant)
            copy_id = fold_place(&rotator->folder, copy_id);
        else
            builder_place(&rotator->folder.builder, copy_id);
        rotator->values[*id].in_guard = copy_id;
    }
}

static ValueId merge_with_guard(Rotator *rotator, BlockId block, ValueId id) {
    Function *function = rotator->function;
    ValueId phi = ir_new_phi(function, block, ir_type(function, id));
    ir_value(function, phi)->operands[0] = id;
    ir_value(function, phi)->operands[1] = rotator->values[id].in_guard;
    return phi;
}

// The header is the block's only predecessor, and the block has no phis.
static void make_stand_ins(Rotator *rotator, const LoopShape *shape, BlockId block) {
    Function *function = rotator->function;
    bool inside = loop_contains(&rotator->loops, shape->id, block);
    const Block *header = ir_block(function, shape->header);
    cfg_add_edge(function, shape->preheader, block);
    VEC_FOR_EACH (id, &header->phis)
        rotator->values[*id].stand_ins[inside] = merge_with_guard(rotator, block, *id);
    Builder builder = {.function = function};
    IndexList old = builder_rewrite_block(&builder, block);
    VEC_FOR_EACH (id, &header->body) {
        ValueId *stand_in = &rotator->values[*id].stand_ins[inside];
        if (!rotator->values[*id].is_kept) {
            *stand_in = ir_clone_value(function, ir_value(function, *id));
            builder_place(&builder, *stand_in);
        } else if (ir_type(function, *id) != TYPE_VOID) {
            *stand_in = merge_with_guard(rotator, block, *id);
        }
    }
    VEC_FOR_EACH (id, &old)
        builder_place(&builder, *id);
}

static void rotate(Rotator *rotator, const LoopShape *shape) {
    Function *function = rotator->function;
    mark_header_values(rotator, shape);
    build_guard(rotator, shape);
    VEC_FOR_EACH (successor, &ir_block(function, shape->header)->successors)
        make_stand_ins(rotator, shape, *successor);
    ir_terminator(function, shape->header)->flags |= ir_terminator(function, shape->latch)->flags;
}

static void use_stand_in(const Rotator *rotator, ValueId *operand, BlockId where) {
    if (*operand >= rotator->value_count)
        return;
    const HeaderValue *value = &rotator->values[*operand];
    if (value->loop != NO_LOOP && where != rotator->loops.loops[value->loop].header)
        *operand = value->stand_ins[loop_contains(&rotator->loops, value->loop, where)];
}

static void use_stand_ins(const Rotator *rotator, BlockId id) {
    const Block *block = ir_block(rotator->function, id);
    VEC_FOR_EACH (phi, &block->phis)
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            use_stand_in(rotator, &ir_value(rotator->function, *phi)->operands[i],
                         block->predecessors.items[i]);
    VEC_FOR_EACH (user_id, &block->body) {
        Value *user = ir_value(rotator->function, *user_id);
        for (uint32_t i = 0; i < user->operand_count; i++)
            use_stand_in(rotator, &user->operands[i], id);
    }
}

typedef VEC(LoopShape) ShapeList;

static ShapeList choose_loops(const Rotator *rotator) {
    const Function *function = rotator->function;
    ShapeList shapes = {0};
    for (LoopId loop = 1; loop < rotator->loops.count; loop++) {
        if (!is_worth_optimising(&rotator->loops, loop))
            continue;
        LoopShape shape = loop_shape(function, &rotator->loops, loop);
        if (should_rotate(function, &shape))
            vec_push(function->scratch, &shapes, shape);
    }
    return shapes;
}

// Gives the headers successors without phis or other predecessors. Returns whether that took new
// blocks.
static bool split_edges_from_headers(Function *function, const ShapeList *shapes) {
    uint32_t block_count = function->blocks.count;
    VEC_FOR_EACH (shape, shapes) {
        for (uint32_t side = 0; side < 2; side++) {
            BlockId successor = ir_block(function, shape->header)->successors.items[side];
            if (ir_block(function, successor)->predecessors.count > 1 ||
                ir_block(function, successor)->phis.count)
                cfg_split_edge(function, shape->header, successor);
        }
    }
    return function->blocks.count != block_count;
}

void rotate_loops(Function *function) {
    Rotator rotator = {.function = function, .loops = find_normalised_loops(function)};
    ShapeList shapes = choose_loops(&rotator);
    if (shapes.count == 0)
        return;
    if (split_edges_from_headers(function, &shapes)) {
        cfg_sort(function);
        rotator.loops = find_loops(function);
        shapes = choose_loops(&rotator);
    }
    rotator.folder = folder_new(function, FOLD_GENERIC);
    rotator.value_count = function->value_count;
    rotator.values = NEW_ARRAY(function->scratch, HeaderValue, function->value_count);
    VEC_FOR_EACH (shape, &shapes)
        rotate(&rotator, shape);
    for (BlockId block = 0; block < function->blocks.count; block++)
        use_stand_ins(&rotator, block);
    cfg_sort(function);
    tidy_cfg(function);
}

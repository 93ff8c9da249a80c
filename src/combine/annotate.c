// Says of each access which object it touches, and of each global load whether the kernel can have
// written its memory before. The scalar cache does not see vector stores, so only a load that
// nothing can have clobbered may use it.
#include "combine/accesses.h"
#include "combine/passes.h"
#include "ir/loops.h"

enum {
    MAX_WRITTEN_OBJECTS = 16,
    // For all objects that plain pointer arguments may point to.
    SHARED_OBJECT = UINT16_MAX,
};

// The global memory that some part of the function writes.
typedef struct {
    bool anything;
    uint32_t count;
    Location objects[MAX_WRITTEN_OBJECTS];
} Writes;

typedef struct {
    Function *function;
    IndexList touching; // The instructions that touch memory, in the order of Loops.blocks.
    uint32_t *starts;   // For each block in that order, where its instructions start in `touching`.
    Writes everywhere;  // Found at the first barrier.
    Writes so_far;
    // After a barrier, other waves may have run any part of the kernel.
    bool synchronised;
} Annotator;

static Location whole_object(const Function *function, const Value *access) {
    ValueId object = underlying_object(function, access->operands[0]);
    return (Location){.object = object,
                      .base = object,
                      .size = UNKNOWN_SIZE,
                      .space = type_address_space(ir_operand(function, access, 0)->type)};
}

static void note_write(const Function *function, const Value *instruction, Writes *writes) {
    if (!op_is_access(instruction->op)) {
        writes->anything = true;
        return;
    }
    if (!spaces_may_overlap(type_address_space(ir_operand(function, instruction, 0)->type),
                            SPACE_GLOBAL))
        return;
    Location written = whole_object(function, instruction);
    for (uint32_t i = 0; i < writes->count; i++)
        if (writes->objects[i].object == written.object)
            return;
    if (writes->count == MAX_WRITTEN_OBJECTS)
        writes->anything = true;
    else
        writes->objects[writes->count++] = written;
}

static bool is_barrier(const Value *value) {
    return value->op == IR_BARRIER || value->op == IR_WAVE_BARRIER;
}

static bool writes_memory(const Value *value) {
    return op_is(value->op, PROPERTY_WRITES_MEMORY) && !is_barrier(value) && value->op != IR_FENCE;
}

static void synchronise(Annotator *annotator) {
    annotator->synchronised = true;
    VEC_FOR_EACH (id, &annotator->touching) {
        const Value *instruction = ir_value(annotator->function, *id);
        if (writes_memory(instruction))
            note_write(annotator->function, instruction, &annotator->everywhere);
    }
}

static void note_effects(Annotator *annotator, const Value *instruction) {
    bool acquires = (instruction->op == IR_FENCE || op_is_access(instruction->op)) &&
                    ordering_acquires(instruction->access.ordering);
    if (!annotator->synchronised && (acquires || is_barrier(instruction)))
        synchronise(annotator);
    // It lets in what the host or another kernel wrote.
    annotator->so_far.anything |= acquires && instruction->access.scope >= SCOPE_AGENT;
    if (writes_memory(instruction))
        note_write(annotator->function, instruction, &annotator->so_far);
}

static bool is_unclobbered(const Annotator *annotator, const Location *read) {
    const Function *function = annotator->function;
    // `noalias readonly` holds only during the call, and a caller may have written before it.
    if (location_is_constant(function, read) &&
        (global_is_kernel(function->global) || ir_value(function, read->object)->op != IR_ARGUMENT))
        return true;
    const Writes *writes = annotator->synchronised ? &annotator->everywhere : &annotator->so_far;
    if (annotator->so_far.anything || writes->anything)
        return false;
    for (uint32_t i = 0; i < writes->count; i++)
        if (locations_may_overlap(function, &writes->objects[i], read))
            return false;
    return true;
}

static uint16_t object_number(const Function *function, ValueId object) {
    if (!object || object >= SHARED_OBJECT)
        return 0;
    const Value *value = ir_value(function, object);
    // A kernel's arguments cannot point to the LDS variables whose size is fixed.
    bool arguments_may_reach =
        value->op == IR_GLOBAL &&
        (type_address_space(value->type) != SPACE_LOCAL || !global_is_kernel(function->global));
    return object_is_distinct(function, object) && !arguments_may_reach ? (uint16_t)object
                                                                        : SHARED_OBJECT;
}

static void annotate(Annotator *annotator, Value *access) {
    Location location = whole_object(annotator->function, access);
    access->access.object = object_number(annotator->function, location.object);
    if (access->op == IR_LOAD && access_is_plain(access) && space_is_global(location.space) &&
        is_unclobbered(annotator, &location))
        access->access.traits |= ACCESS_UNCLOBBERED;
}

static void list_touching(Annotator *annotator, const Loops *loops) {
    const Function *function = annotator->function;
    annotator->starts = NEW_ARRAY(function->scratch, uint32_t, function->blocks.count + 1);
    vec_reserve(function->scratch, &annotator->touching, function->value_count);
    IndexList touching = annotator->touching;
    for (uint32_t place = 0; place < function->blocks.count; place++) {
        VEC_FOR_EACH (id, &ir_block(function, loops->blocks[place])->body) {
            const Value *value = ir_value(function, *id);
            touching.items[touching.count] = *id;
            touching.count += !value_is_asm_arithmetic(value) &&
                              op_is(value->op, PROPERTY_READS_MEMORY | PROPERTY_WRITES_MEMORY);
        }
        annotator->starts[place + 1] = touching.count;
    }
    annotator->touching = touching;
}

void annotate_accesses(Function *function) {
    Annotator annotator = {.function = function};
    annotator.so_far.anything = !global_is_kernel(function->global); // A caller may have written.
    Loops loops = find_loops(function);
    list_touching(&annotator, &loops);

    const uint32_t *starts = annotator.starts;
    for (uint32_t place = 0; place < function->blocks.count; place++) {
        const Loop *loop = &loops.loops[loops.innermost[loops.blocks[place]]];
        // In a loop, what comes later has run before.
        if (loop->depth == 1 && loop->first_block == place)
            for (uint32_t i = starts[place]; i < starts[place + loop->block_count]; i++)
                note_effects(&annotator, ir_value(function, annotator.touching.items[i]));
        for (uint32_t i = starts[place]; i < starts[place + 1]; i++) {
            Value *instruction = ir_value(function, annotator.touching.items[i]);
            if (op_is_access(instruction->op))
                annotate(&annotator, instruction);
            if (loop->depth == 0)
                note_effects(&annotator, instruction);
        }
    }
}

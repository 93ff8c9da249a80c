#include "opt/alias.h"

enum {
    MAX_STEPS = 16,
    MAX_FORKS = 2, // Phis and selects on the way to an object.
    MAX_FORK_WIDTH = 4,
};

static inline ValueId strip_arithmetic(const Function *function, ValueId pointer) {
    pointer = ir_resolve(function, pointer);
    for (unsigned step = 0; step < MAX_STEPS; step++) {
        const Value *value = ir_value(function, pointer);
        if (value->op != IR_PTRADD && value->op != IR_ADDRSPACECAST && value->op != IR_LANE_COPY)
            break;
        pointer = ir_resolve(function, value->operands[0]);
    }
    return pointer;
}

static ValueId find_object(const Function *function, ValueId pointer, unsigned forks) {
    pointer = strip_arithmetic(function, pointer);
    const Value *value = ir_value(function, pointer);
    if (value->op == IR_ARGUMENT || value->op == IR_GLOBAL || value->op == IR_ALLOCA)
        return pointer;
    if ((value->op != IR_PHI && value->op != IR_SELECT) || forks == MAX_FORKS ||
        value->operand_count > MAX_FORK_WIDTH)
        return NO_VALUE;

    ValueId common = NO_VALUE;
    for (uint32_t i = value->op == IR_SELECT; i < value->operand_count; i++) {
        ValueId source = strip_arithmetic(function, value->operands[i]);
        if (source == pointer) // A pointer that walks through a loop stays in its object.
            continue;
        ValueId object = find_object(function, source, forks + 1);
        if (!object || (common && object != common))
            return NO_VALUE;
        common = object;
    }
    return common;
}

ValueId underlying_object(const Function *function, ValueId pointer) {
    return find_object(function, pointer, 0);
}

static unsigned argument_flags(const Function *function, const Value *argument) {
    return function->global->signature.parameters[argument->index].flags;
}

bool object_is_distinct(const Function *function, ValueId object) {
    const Value *value = ir_value(function, object);
    if (value->op == IR_ARGUMENT)
        return argument_flags(function, value) & (PARAMETER_NOALIAS | PARAMETER_BYVAL);
    if (value->op == IR_GLOBAL) {
        const Global *global = module_global(function->module, value->index);
        // All LDS variables whose size is given at launch start at one address.
        bool is_dynamic = global->address_space == SPACE_LOCAL && !global->defined;
        return global->kind == GLOBAL_VARIABLE && !is_dynamic;
    }
    return value->op == IR_ALLOCA;
}

static inline Location strip_offsets(const Function *function, ValueId pointer, uint32_t size) {
    pointer = ir_resolve(function, pointer);
    Type type = ir_type(function, pointer);
    uint64_t offset = 0;
    for (unsigned step = 0; step < MAX_STEPS; step++) {
        const Value *value = ir_value(function, pointer);
        if (value->op != IR_PTRADD)
            break;
        const Value *index = ir_value(function, ir_resolve(function, value->operands[1]));
        if (!value_is_constant(index))
            break;
        uint64_t count =
            value->flags & FLAG_UNSIGNED_INDEX ? index->bits : (uint64_t)value_signed(index);
        offset += count * (uint64_t)value->scale;
        pointer = ir_resolve(function, value->operands[0]);
    }
    return (Location){.base = pointer,
                      .offset = sign_extend(offset, type_element_bits(type) == 64 ? 64 : 32),
                      .size = size,
                      .space = type_address_space(type)};
}

static Location locate_pointer(const Function *function, ValueId pointer, uint32_t size) {
    Location location = strip_offsets(function, pointer, size);
    location.object = underlying_object(function, location.base);
    return location;
}

Location locate_bytes(const Function *function, const Value *access) {
    Type type = access->op == IR_STORE
                    ? ir_type(function, ir_resolve(function, access->operands[1]))
                    : access->type;
    uint64_t size = access->access.narrow_bytes ? access->access.narrow_bytes
                                                : type_store_size(&function->module->types, type);
    Location location =
        strip_offsets(function, access->operands[0], (uint32_t)MIN(size, UNKNOWN_SIZE));
    location.offset = (int64_t)((uint64_t)location.offset + (uint64_t)access->access.offset);
    return location;
}

Location locate_access(const Function *function, const Value *access) {
    Location location = locate_bytes(function, access);
    location.object = underlying_object(function, location.base);
    return location;
}

// Global memory goes by several names.
static unsigned memory_of(unsigned space) {
    return space == SPACE_LOCAL || space == SPACE_PRIVATE || space == SPACE_REGION ? space
                                                                                   : SPACE_GLOBAL;
}

bool spaces_may_overlap(unsigned a, unsigned b) {
    return a == SPACE_FLAT || b == SPACE_FLAT || memory_of(a) == memory_of(b);
}

static bool objects_are_apart(const Function *function, ValueId a, ValueId b) {
    if (!a || !b || a == b)
        return false;
    bool a_is_distinct = object_is_distinct(function, a);
    bool b_is_distinct = object_is_distinct(function, b);
    // An ordinary argument may point to a variable, but not to what is the function's own.
    return (a_is_distinct && (b_is_distinct || ir_value(function, a)->op != IR_GLOBAL)) ||
           (b_is_distinct && ir_value(function, b)->op != IR_GLOBAL);
}

bool locations_may_overlap(const Function *function, const Location *a, const Location *b) {
    if (a->base == b->base && a->size != UNKNOWN_SIZE && b->size != UNKNOWN_SIZE) {
        uint64_t distance = (uint64_t)b->offset - (uint64_t)a->offset;
        return distance < a->size || -distance < b->size;
    }
    return spaces_may_overlap(a->space, b->space) &&
           !objects_are_apart(function, a->object, b->object);
}

bool location_is_constant(const Function *function, const Location *location) {
    if (location->space == SPACE_CONSTANT || location->space == SPACE_CONSTANT_32BIT)
        return true;
    const Value *object = ir_value(function, location->object);
    if (object->op == IR_GLOBAL)
        return module_global(function->module, object->index)->constant;
    unsigned wanted = PARAMETER_NOALIAS | PARAMETER_READONLY;
    return object->op == IR_ARGUMENT && (argument_flags(function, object) & wanted) == wanted;
}

bool may_change_location(const Function *function, const Value *instruction,
                         const Location *location) {
    Op op = instruction->op;
    bool is_access = op_is_access(op);
    bool synchronises = op == IR_FENCE || op == IR_BARRIER || op == IR_WAVE_BARRIER ||
                        (is_access && instruction->access.ordering > ORDERING_MONOTONIC);
    if ((!synchronises && !op_is(op, PROPERTY_WRITES_MEMORY)) ||
        value_is_asm_arithmetic(instruction) || location_is_constant(function, location))
        return false;
    if (synchronises && location->space != SPACE_PRIVATE)
        return true;

    Location written;
    if (is_access && op != IR_LOAD)
        written = locate_access(function, instruction);
    else if (op_is_transfer(op))
        written = locate_pointer(function, instruction->operands[0], UNKNOWN_SIZE);
    else if (op == IR_BUFFER_STORE || op == IR_BUFFER_ATOMIC || op == IR_IMAGE_UPDATE)
        return spaces_may_overlap(location->space, SPACE_GLOBAL);
    else
        return !synchronises;
    return locations_may_overlap(function, &written, location);
}

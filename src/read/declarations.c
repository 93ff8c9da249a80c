#include "read/declarations.h"

#include "read/initialiser.h"

#include <inttypes.h>

static Type limit_depth(Module *module, IndexList *depths, Type type, const Type *members,
                        uint32_t count, SourcePos position) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < count; i++)
        if (type_is_aggregate(members[i]))
            depth = MAX(depth, depths->items[members[i] >> 4]);
    if (depth == MAX_NESTING)
        fail_at(module->arena->failure, position,
                "this type is nested more than %d deep, which is the limit", MAX_NESTING);
    while (depths->count <= type >> 4)
        vec_push(module->arena, depths, 1);
    depths->items[type >> 4] = depth + 1;
    return type;
}

Type limited_struct_type(Module *module, IndexList *depths, const Type *members, uint32_t count,
                         bool packed, SourcePos position) {
    for (uint32_t i = 0; i < count; i++)
        if (members[i] == TYPE_OPAQUE)
            return TYPE_OPAQUE;
    Type type = struct_type(module->arena, &module->types, members, count, packed, position);
    return limit_depth(module, depths, type, members, count, position);
}

Type limited_array_type(Module *module, IndexList *depths, Type element, uint64_t count,
                        SourcePos position) {
    if (element == TYPE_OPAQUE)
        return TYPE_OPAQUE;
    Type type = array_type(module->arena, &module->types, element, count, position);
    return limit_depth(module, depths, type, &element, 1, position);
}

Type checked_vector_type(Failure *failure, Type element, uint64_t length, SourcePos position) {
    if (length == 0 || !type_has_size(element) || type_is_aggregate(element) ||
        type_is_vector(element))
        fail_at(failure, position, "a vector needs one or more integers, floats or pointers");
    return vector_type(element, (unsigned)length);
}

Convention numbered_convention(Failure *failure, uint64_t number, SourcePos position) {
    enum {
        COLD_CALL = 9, // It and those before it are plain.
        SPIR_FUNCTION = 75,
        SPIR_KERNEL = 76,
        VERTEX = 87,
        GEOMETRY = 88,
        PIXEL = 89,
        COMPUTE_SHADER = 90,
        KERNEL = 91,
        HULL = 93,
        LOCAL_SHADER = 95,
        EXPORT_SHADER = 96,
        GRAPHICS_FUNCTION = 100,
        CHAIN = 104,
        PRESERVING_CHAIN = 105,
        WHOLE_WAVE = 124,
    };
    switch (number) {
    case KERNEL:
    case SPIR_KERNEL: return CONVENTION_KERNEL;
    case VERTEX:
    case GEOMETRY:
    case PIXEL:
    case COMPUTE_SHADER:
    case HULL:
    case LOCAL_SHADER:
    case EXPORT_SHADER:
    case GRAPHICS_FUNCTION:
    case CHAIN:
    case PRESERVING_CHAIN:
    case WHOLE_WAVE: return CONVENTION_GRAPHICS;
    default:
        if (number > COLD_CALL && number != SPIR_FUNCTION)
            fail_at(failure, position, "calling convention %" PRIu64 " is not supported", number);
        return CONVENTION_PLAIN;
    }
}

String numbered_global_name(Arena *arena, uint32_t number) {
    Buffer name = {.arena = arena};
    buffer_printf(&name, "__unnamed_%u", number + 1);
    return (String){name.items, name.count};
}

GlobalId append_global(Module *module, Input *input, String name, SourcePos position) {
    if (string_starts_with(name, "\1")) // LLVM's mark for "do not mangle".
        name = (String){name.bytes + 1, name.length - 1};
    if (name.length == 0 || memchr(name.bytes, 0, name.length))
        fail_at(module->arena->failure, position,
                "the name of a global cannot be empty or have a zero byte");
    vec_push(module->arena, &module->globals,
             (Global){.name = name, .position = position, .input = input});
    return module->globals.count - 1;
}

void infer_dso_local(Global *global) {
    global->dso_local |= global->linkage == LINKAGE_INTERNAL ||
                         global->linkage == LINKAGE_PRIVATE ||
                         (global->visibility != VISIBILITY_DEFAULT &&
                          (global->defined || global->linkage != LINKAGE_WEAK));
}

void set_aliasee(Global *alias, const Function *constants, ValueId target, SourcePos position) {
    LinkedValue address = evaluate_constant(constants, target, position);
    const Global *aliasee = module_global(constants->module, address.target);
    if (!address.target || address.addend ||
        ir_type(constants, target) != pointer_type(aliasee->address_space))
        fail_at(ir_failure(constants), position,
                "only an alias of a whole function or variable is supported");
    alias->aliasee = address.target;
    alias->address_space = aliasee->address_space;
}

void resolve_aliases(Module *module) {
    Global *globals = module->globals.items;
    VEC_FOR_EACH (alias, &module->globals) {
        for (unsigned steps = 0; globals[alias->aliasee].kind == GLOBAL_ALIAS; steps++) {
            if (steps == MAX_NESTING)
                fail_at(module->arena->failure, alias->position,
                        "this alias leads to no function or variable");
            alias->aliasee = globals[alias->aliasee].aliasee;
        }
    }
}

uint64_t checked_variable_size(const Module *module, const Global *variable) {
    uint64_t size = type_allocated_size(&module->types, variable->value_type);
    if (size > MAX_VARIABLE_BYTES)
        fail_at(module->arena->failure, variable->position,
                "'%.*s' has %" PRIu64 " bytes, and the limit is %d", STRING_ARGS(variable->name),
                size, MAX_VARIABLE_BYTES);
    return size;
}

uint8_t *new_contents(const Module *module, const Global *variable, uint64_t size,
                      uint64_t *total) {
    *total += size;
    if (*total > MAX_INITIALISED_BYTES)
        fail_at(module->arena->failure, variable->position,
                "the initialisers up to this one have %" PRIu64 " bytes, and the limit is %d",
                *total, MAX_INITIALISED_BYTES);
    return NEW_ARRAY(module->arena, uint8_t, size);
}

void set_contents(Global *variable, const uint8_t *contents, uint64_t size) {
    uint64_t zeros = 0;
    while (zeros < size && !contents[zeros])
        zeros++;
    if (zeros < size || variable->addresses.count)
        variable->contents = contents;
}

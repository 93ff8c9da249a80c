// Makes one module of several inputs, by LLVM's rules of linkage. Nothing is copied: every input
// puts its globals into the module, and one that loses to another of its name points at the winner.
//
// A library gives only what the program leaves undefined, and what that reaches in turn. Those
// globals become internal.
#include "read/declarations.h"
#include "read/input.h"
#include "read/printf.h"

// In the order in which one definition displaces another.
typedef enum {
    CLAIM_DECLARATION,
    CLAIM_AVAILABLE_EXTERNALLY,
    CLAIM_LINKONCE,
    CLAIM_WEAK,
    CLAIM_COMMON,
    CLAIM_STRONG,
} Claim;

typedef struct {
    Module *module;
    Input *inputs;
    uint32_t input_count;
    Arena *bodies; // Emptied after each that is read.
    Arena *scratch;
    IndexList taken; // From libraries, in the order in which they were reached.
    IntMap is_taken;
    IntMap was_sought; // The declarations for which the libraries have been searched.
} Linker;

static Global *global_at(const Linker *linker, GlobalId id) {
    return &linker->module->globals.items[id];
}

static Failure *failure_of(const Linker *linker) {
    return linker->module->arena->failure;
}

static Claim claim_of(const Global *global) {
    if (!global->defined)
        return CLAIM_DECLARATION;
    switch (global->linkage) {
    case LINKAGE_AVAILABLE_EXTERNALLY: return CLAIM_AVAILABLE_EXTERNALLY;
    case LINKAGE_LINKONCE: return CLAIM_LINKONCE;
    case LINKAGE_WEAK: return CLAIM_WEAK;
    case LINKAGE_COMMON: return CLAIM_COMMON;
    default: return CLAIM_STRONG;
    }
}

static uint64_t size_of(const Linker *linker, const Global *variable) {
    return type_allocated_size(&linker->module->types, variable->value_type);
}

static bool displaces(const Linker *linker, const Global *later, const Global *earlier) {
    Claim claim = claim_of(later);
    if (claim != claim_of(earlier))
        return claim > claim_of(earlier);
    if (claim == CLAIM_STRONG)
        fail_at(failure_of(linker), later->position,
                "'%.*s' is already defined in an earlier input", STRING_ARGS(later->name));
    if (claim == CLAIM_COMMON)
        return size_of(linker, later) > size_of(linker, earlier);
    return claim == CLAIM_DECLARATION && earlier->linkage == LINKAGE_WEAK;
}

static bool is_function(const Linker *linker, const Global *global) {
    return (global->aliasee ? global_at(linker, global->aliasee) : global)->kind == GLOBAL_FUNCTION;
}

static void replace_global(const Linker *linker, GlobalId loser_id, GlobalId winner_id) {
    Global *loser = global_at(linker, loser_id);
    Global *winner = global_at(linker, winner_id);
    if (is_function(linker, loser) != is_function(linker, winner))
        fail_at(failure_of(linker), loser->position,
                "'%.*s' is a function in one input and a variable in another",
                STRING_ARGS(loser->name));
    if (loser->address_space != winner->address_space)
        fail_at(failure_of(linker), loser->position,
                "'%.*s' is in address space %u here, but in %u in another input",
                STRING_ARGS(loser->name), loser->address_space, winner->address_space);
    if (loser->visibility == VISIBILITY_HIDDEN || winner->visibility == VISIBILITY_DEFAULT)
        winner->visibility = loser->visibility;
    if (loser->linkage == LINKAGE_COMMON && winner->linkage == LINKAGE_COMMON)
        winner->alignment = MAX(winner->alignment, loser->alignment);
    infer_dso_local(winner);
    loser->replacement = winner_id;
    // An alias may still need the definition, though no longer under this name.
    if (loser->defined)
        loser->linkage = LINKAGE_PRIVATE;
}

// Joins two lists such as llvm.global_ctors.
static void append_contents(const Linker *linker, Global *whole, const Global *part) {
    Module *module = linker->module;
    TypeTable *types = &module->types;
    if (whole->linkage != part->linkage || type_kind(whole->value_type) != KIND_ARRAY ||
        type_kind(part->value_type) != KIND_ARRAY ||
        type_member(types, whole->value_type, 0) != type_member(types, part->value_type, 0))
        fail_at(failure_of(linker), part->position,
                "'%.*s' can be appended only to an appending array of the same elements",
                STRING_ARGS(part->name));
    uint64_t offset = size_of(linker, whole);
    whole->value_type = array_type(module->arena, types, type_member(types, part->value_type, 0),
                                   type_member_count(types, whole->value_type) +
                                       type_member_count(types, part->value_type),
                                   part->position);
    uint64_t size = checked_variable_size(module, whole);
    uint8_t *contents = NEW_ARRAY(module->arena, uint8_t, size);
    if (whole->contents)
        memcpy(contents, whole->contents, offset);
    if (part->contents)
        memcpy(contents + offset, part->contents, size - offset);
    VEC_FOR_EACH (address, &part->addresses) {
        vec_push(module->arena, &whole->addresses, *address);
        vec_last(&whole->addresses).offset += offset;
    }
    set_contents(whole, contents, size);
}

static void enter_program_global(const Linker *linker, GlobalId id) {
    Module *module = linker->module;
    Global *global = global_at(linker, id);
    uint32_t *holder = string_map_slot(module->arena, &module->global_names, global->name);
    Global *earlier = global_at(linker, *holder);
    if (!*holder) {
        *holder = id;
    } else if (global->defined && earlier->defined &&
               (global->linkage == LINKAGE_APPENDING || earlier->linkage == LINKAGE_APPENDING)) {
        append_contents(linker, earlier, global);
        replace_global(linker, id, *holder);
    } else if (displaces(linker, global, earlier)) {
        replace_global(linker, *holder, id);
        *holder = id;
    } else {
        replace_global(linker, id, *holder);
    }
}

static void take_from_library(Linker *linker, GlobalId id) {
    if (!(*int_map_slot(linker->scratch, &linker->is_taken, id))++)
        vec_push(linker->scratch, &linker->taken, id);
}

// The first strong definition, or else the first of the strongest.
static GlobalId search_libraries(const Linker *linker, String name) {
    GlobalId best = 0;
    Claim best_claim = CLAIM_AVAILABLE_EXTERNALLY;
    for (uint32_t i = 0; i < linker->input_count && best_claim != CLAIM_STRONG; i++) {
        const Input *input = &linker->inputs[i];
        GlobalId id = input->is_library ? find_library_global(input, name) : 0;
        const Global *global = global_at(linker, id);
        if (id && !global_is_local(global) && claim_of(global) > best_claim) {
            best = id;
            best_claim = claim_of(global);
        }
    }
    return best;
}

// Settles what a global stands for, now that something needs it.
static void reach(Linker *linker, GlobalId id) {
    Module *module = linker->module;
    const Global *global = global_at(linker, id);
    if (global->replacement || (*int_map_slot(linker->scratch, &linker->was_sought, id))++)
        return;
    if (global_is_local(global)) {
        if (global->input->is_library)
            take_from_library(linker, id);
        return;
    }
    GlobalId holder = string_map_get(&module->global_names, global->name);
    GlobalId winner = holder;
    if (!holder || !global_has_own_definition(global_at(linker, holder))) {
        GlobalId found = search_libraries(linker, global->name);
        if (found || !holder)
            winner = found ? found : id;
        *string_map_slot(module->arena, &module->global_names, global->name) = winner;
        if (global_at(linker, winner)->input->is_library)
            take_from_library(linker, winner);
        if (holder && holder != winner && holder != id)
            replace_global(linker, holder, winner);
    }
    if (id != winner)
        replace_global(linker, id, winner);
}

static void reach_from_body(Linker *linker, GlobalId id) {
    const Function *function =
        read_plain_body(linker->module, id, NULL, linker->bodies, linker->bodies);
    for (ValueId value = 1; value < function->value_count; value++)
        if (ir_value(function, value)->op == IR_GLOBAL)
            reach(linker, ir_value(function, value)->index);
    arena_reset(linker->bodies);
}

static void follow_library_global(Linker *linker, GlobalId id) {
    const Global *global = global_at(linker, id);
    if (!global->defined)
        return;
    if (global->kind == GLOBAL_FUNCTION) {
        reach_from_body(linker, id);
    } else if (global->kind == GLOBAL_ALIAS) {
        take_from_library(linker, global->aliasee);
    } else {
        complete_library_variable(linker->module, id);
        VEC_FOR_EACH (address, &global->addresses)
            reach(linker, address->target);
    }
}

void inherit_target(Module *module, Global *function, const Global *model) {
    static const char *const keys[] = {"target-cpu", "target-features"};
    FunctionAttributes *attributes = &function->attributes;
    FunctionAttributes own = *attributes;
    attributes->strings.items = NULL;
    attributes->strings.count = attributes->strings.capacity = 0;
    VEC_FOR_EACH (attribute, &own.strings)
        if (!string_is(attribute->key, keys[0]) && !string_is(attribute->key, keys[1]))
            vec_push(module->arena, &attributes->strings, *attribute);
    if (!model)
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const String *value = function_attribute(model, keys[i]);
        if (value)
            vec_push(module->arena, &attributes->strings,
                     (StringAttribute){string_from(keys[i]), *value});
    }
    attributes->f32_denormals = model->attributes.f32_denormals;
    attributes->f16_f64_denormals = model->attributes.f16_f64_denormals;
    attributes->caller_sets_denormals = model->attributes.caller_sets_denormals;
}

static bool same_denormal_modes(const FunctionAttributes *a, const FunctionAttributes *b) {
    return a->f32_denormals == b->f32_denormals && a->f16_f64_denormals == b->f16_f64_denormals &&
           a->caller_sets_denormals == b->caller_sets_denormals;
}

// What the functions of libraries take after: the program's first. If the program has more than one
// denormal mode, they may be called in any, and must neither count on one nor leave one behind.
static const Global *library_model(const Linker *linker) {
    Global *model = NULL;
    VEC_FOR_EACH (global, &linker->module->globals) {
        if (global->kind != GLOBAL_FUNCTION || !global->defined || global->input->is_library)
            continue;
        if (!model)
            model = arena_copy(linker->scratch, global, sizeof *global);
        if (!same_denormal_modes(&model->attributes, &global->attributes)) {
            model->attributes.f32_denormals = model->attributes.f16_f64_denormals = DENORMALS_KEPT;
            model->attributes.caller_sets_denormals = true;
        }
    }
    return model;
}

// A library is built for any chip and any mode, and runs as its callers do.
static void settle_library_global(const Linker *linker, GlobalId id, const Global *model) {
    Global *global = global_at(linker, id);
    global->defined &= int_map_get(&linker->is_taken, id) != 0;
    if (!global->defined)
        return;
    if (!global_is_local(global))
        global->linkage = LINKAGE_INTERNAL;
    global->visibility = VISIBILITY_DEFAULT;
    global->dso_local = true;
    if (global->kind == GLOBAL_FUNCTION)
        inherit_target(linker->module, global, model);
}

static void link_libraries(Linker *linker, GlobalId program_end) {
    Module *module = linker->module;
    for (GlobalId id = 1; id < program_end; id++)
        if (!global_has_own_definition(global_at(linker, id)))
            reach(linker, id);
    GlobalId printf_helper = number_printf_calls(module, linker->bodies);
    if (printf_helper)
        reach(linker, printf_helper);
    for (uint32_t i = 0; i < linker->taken.count; i++)
        follow_library_global(linker, linker->taken.items[i]);
    const Global *model = library_model(linker);
    for (GlobalId id = program_end; id < module->globals.count; id++)
        settle_library_global(linker, id, model);
}

// As in LLVM, a number after a dot tells an internal name from another that is the same.
static void enter_local_global(const Linker *linker, GlobalId id) {
    Module *module = linker->module;
    Global *global = global_at(linker, id);
    String stem = global->name;
    for (uint32_t number = id;; number++) {
        uint32_t *holder = string_map_slot(module->arena, &module->global_names, global->name);
        if (!*holder || *holder == id) {
            *holder = id;
            return;
        }
        Buffer name = {.arena = module->arena};
        buffer_printf(&name, "%.*s.%u", STRING_ARGS(stem), number);
        global->name = (String){name.items, name.count};
    }
}

// Leads whatever points at a loser to the winner in one step.
static void shorten_paths(const Linker *linker) {
    Module *module = linker->module;
    VEC_FOR_EACH (global, &module->globals)
        while (global_at(linker, global->replacement)->replacement)
            global->replacement = global_at(linker, global->replacement)->replacement;
    VEC_FOR_EACH (global, &module->globals)
        VEC_FOR_EACH (address, &global->addresses)
            address->target = final_global(module, address->target);
}

// Among those from `first` on. HIP's are known by their hashes, and all have the number 0.
static bool has_numbered_formats(const Module *module, uint32_t first) {
    for (uint32_t i = first; i < module->printf_formats.count; i++)
        if (!string_starts_with(module->printf_formats.items[i], "0:"))
            return true;
    return false;
}

// What an input says of the whole module counts if no earlier one has said it.
static void read_program_input(Module *module, Input *input) {
    Module before = *module;
    read_input(module, input);
    if (before.code_object_version && before.code_object_version != module->code_object_version)
        fail_at(module->arena->failure, input->start,
                "this input is for code object version %u, but an earlier one is for %u",
                module->code_object_version, before.code_object_version);
    if (has_numbered_formats(&before, 0) &&
        has_numbered_formats(module, before.printf_formats.count))
        fail_at(module->arena->failure, input->start,
                "this input and an earlier one have each numbered their printf formats; "
                "compile them with -Xclang -disable-llvm-passes");
    if (before.triple.length) {
        module->triple = before.triple;
        module->triple_position = before.triple_position;
    }
    if (before.source_name.length)
        module->source_name = before.source_name;
    if (before.opencl_version[0])
        memcpy(module->opencl_version, before.opencl_version, sizeof before.opencl_version);
}

// A library has no say in what the module is.
static void read_library(Module *module, Input *library) {
    Module before = *module;
    read_input(module, library);
    module->triple = before.triple;
    module->triple_position = before.triple_position;
    module->source_name = before.source_name;
    module->code_object_version = before.code_object_version;
    module->flags_position = before.flags_position;
    memcpy(module->opencl_version, before.opencl_version, sizeof before.opencl_version);
}

void link_inputs(Module *module, Input *inputs, uint32_t count, Arena *bodies, Arena *scratch) {
    Linker linker = {module, inputs, count, .bodies = bodies, .scratch = scratch};
    for (uint32_t i = 0; i < count; i++)
        if (!inputs[i].is_library)
            read_program_input(module, &inputs[i]);
    GlobalId program_end = module->globals.count;
    for (GlobalId id = 1; id < program_end; id++)
        if (!global_is_local(global_at(&linker, id)))
            enter_program_global(&linker, id);

    size_t room = 1; // For what printf needs.
    for (uint32_t i = 0; i < count; i++) {
        if (inputs[i].is_library)
            read_library(module, &inputs[i]);
        room += inputs[i].waiting_globals;
    }
    // The globals must stay in place while a body is read.
    vec_reserve(module->arena, &module->globals, module->globals.count + room);
    link_libraries(&linker, program_end);

    shorten_paths(&linker);
    for (GlobalId id = 1; id < module->globals.count; id++)
        if (global_at(&linker, id)->defined && global_is_local(global_at(&linker, id)))
            enter_local_global(&linker, id);
}

#include "read/metadata.h"

#include "ir/debug_info.h"

static Item item_at(Items items, uint32_t index) {
    return index < items.count ? items.items[index] : (Item){0};
}

static Items items_of(MetadataSource source, Node node) {
    return source.read_items(source.reader, node);
}

static bool forbids_unrolling(MetadataSource source, Items loop) {
    // The first item is the node itself.
    for (uint32_t i = 1; i < loop.count; i++) {
        Items hint = items_of(source, loop.items[i].node);
        String name = item_at(hint, 0).string;
        if (string_is(name, "llvm.loop.unroll.disable") ||
            (string_is(name, "llvm.loop.unroll.count") && item_at(hint, 1).number == 1))
            return true;
    }
    return false;
}

static uint16_t fenced_space(Items tag) {
    String key = item_at(tag, 0).string;
    String space = item_at(tag, 1).string;
    if (!string_is(key, "amdgpu-synchronize-as") && !string_is(key, "amdgpu-as"))
        return 0;
    if (string_is(space, "local"))
        return ACCESS_FENCES_ONLY_LOCAL;
    return string_is(space, "global") ? ACCESS_FENCES_ONLY_GLOBAL : 0;
}

// The node is a tag, or a list of tags.
static uint16_t fence_traits(MetadataSource source, Items tags) {
    uint16_t traits = fenced_space(tags);
    VEC_FOR_EACH (tag, &tags)
        traits |= fenced_space(items_of(source, tag->node));
    return is_power_of_two(traits) ? traits : 0;
}

static bool excludes_private(Items ranges) {
    for (uint32_t i = 0; i + 1 < ranges.count; i += 2)
        if (ranges.items[i].number <= SPACE_PRIVATE && SPACE_PRIVATE < ranges.items[i + 1].number)
            return true;
    return false;
}

// The attachments that speak by being there.
static uint16_t trait_named(String name) {
    if (string_is(name, "nontemporal"))
        return ACCESS_NONTEMPORAL;
    if (string_is(name, "invariant.load"))
        return ACCESS_INVARIANT | ACCESS_UNCLOBBERED;
    if (string_is(name, "amdgpu.noclobber"))
        return ACCESS_UNCLOBBERED;
    if (string_is(name, "amdgpu.no.fine.grained.memory"))
        return ACCESS_NO_FINE_GRAINED;
    if (string_is(name, "amdgpu.no.remote.memory"))
        return ACCESS_NO_REMOTE;
    return string_is(name, "amdgpu.ignore.denormal.mode") ? ACCESS_IGNORES_DENORMAL_MODE : 0;
}

void attach_to_instruction(MetadataSource source, Attachment attachment, Value *instruction) {
    String name = attachment.name;
    unsigned op = instruction->op;
    bool accesses = op_is_access(op);
    if (accesses && string_is(name, "noalias.addrspace")) {
        if (excludes_private(items_of(source, attachment.node)))
            instruction->access.traits |= ACCESS_NOT_PRIVATE;
    } else if (accesses) {
        instruction->access.traits |= trait_named(name);
    } else if ((op == IR_FDIV || op == IR_SQRT) && string_is(name, "fpmath")) {
        double ulps = item_at(items_of(source, attachment.node), 0).real;
        instruction->max_ulps = ulps > 0 ? (float)ulps : 0;
    } else if (op == IR_FENCE && string_is(name, "mmra")) {
        instruction->access.traits |= fence_traits(source, items_of(source, attachment.node));
    } else if (op_is(op, PROPERTY_TERMINATOR) && string_is(name, "llvm.loop")) {
        if (forbids_unrolling(source, items_of(source, attachment.node)))
            instruction->flags |= FLAG_NO_UNROLL;
    }
}

// As in llc, anything but three sizes counts for nothing.
static void set_group_size(Items items, uint16_t *sizes) {
    bool valid = items.count == 3;
    VEC_FOR_EACH (item, &items)
        valid &= item->number - 1 < UINT16_MAX;
    for (unsigned axis = 0; valid && axis < 3; axis++)
        sizes[axis] = (uint16_t)items.items[axis].number;
}

static String *argument_string(Parameter *parameter, String name) {
    if (string_is(name, "kernel_arg_name"))
        return &parameter->source_name;
    if (string_is(name, "kernel_arg_type"))
        return &parameter->source_type;
    if (string_is(name, "kernel_arg_base_type"))
        return &parameter->source_base_type;
    if (string_is(name, "kernel_arg_access_qual"))
        return &parameter->access_qualifier;
    return string_is(name, "kernel_arg_type_qual") ? &parameter->type_qualifiers : NULL;
}

uint32_t add_debug_location(MetadataSource source, DebugNode location) {
    enum {
        MAX_COLUMN = UINT16_MAX // As in LLVM, a higher one counts as unknown.
    };
    uint32_t *file = int_map_slot(source.scratch, source.scope_files, location.scope);
    if (!*file) {
        DebugNode scope = source.read_debug_node(source.reader, location.scope);
        DebugNode names = source.read_debug_node(source.reader, scope.file);
        *file = add_source_file(source.module, names.directory, names.name);
    }
    return add_source_location(source.module, *file, location.line,
                               location.column > MAX_COLUMN ? 0 : location.column);
}

static void attach_subprogram(MetadataSource source, Node node, const Global *function) {
    DebugNode subprogram = source.read_debug_node(source.reader, node);
    if (source.read_debug_node(source.reader, subprogram.unit).wants_no_tables)
        return;
    DebugNode start = {subprogram.scope_line ? subprogram.scope_line : subprogram.line,
                       .scope = node};
    set_source_location(source.module, function->position, add_debug_location(source, start));
}

void attach_to_global(MetadataSource source, Attachment attachment, Global *global) {
    String name = attachment.name;
    const Signature *signature = &global->signature;
    if (string_is(name, "reqd_work_group_size")) {
        set_group_size(items_of(source, attachment.node), global->attributes.required_group_size);
    } else if (string_is(name, "work_group_size_hint")) {
        set_group_size(items_of(source, attachment.node), global->attributes.group_size_hint);
    } else if (string_is(name, "vec_type_hint")) {
        Items hint = items_of(source, attachment.node);
        global->attributes.type_hint = item_at(hint, 0).type;
        global->attributes.type_hint_is_signed = item_at(hint, 1).number;
    } else if (string_is(name, "associated")) {
        global->associated = item_at(items_of(source, attachment.node), 0).global;
    } else if (string_is(name, "dbg") && global->kind == GLOBAL_FUNCTION && global->defined) {
        attach_subprogram(source, attachment.node, global);
    } else if (global_is_kernel(global) && signature->parameter_count &&
               argument_string(signature->parameters, name)) {
        Items items = items_of(source, attachment.node);
        for (uint32_t i = 0; i < signature->parameter_count; i++)
            *argument_string(&signature->parameters[i], name) = item_at(items, i).string;
    }
}

static void apply_module_flag(Module *module, Items flag) {
    enum {
        VERSION_SCALE = 100
    };
    String key = item_at(flag, 1).string;
    if (string_is(key, "amdhsa_code_object_version") ||
        string_is(key, "amdgpu_code_object_version"))
        module->code_object_version = (unsigned)item_at(flag, 2).number / VERSION_SCALE;
}

void attach_to_module(MetadataSource source, Attachment attachment, SourcePos position) {
    Module *module = source.module;
    String name = attachment.name;
    if (string_is(name, "llvm.module.flags")) {
        Items flags = items_of(source, attachment.node);
        module->flags_position = position;
        VEC_FOR_EACH (flag, &flags)
            apply_module_flag(module, items_of(source, flag->node));
    } else if (string_is(name, "opencl.ocl.version")) {
        Items version = items_of(source, item_at(items_of(source, attachment.node), 0).node);
        module->opencl_version[0] = (uint8_t)item_at(version, 0).number;
        module->opencl_version[1] = (uint8_t)item_at(version, 1).number;
    } else if (string_is(name, "llvm.printf.fmts")) {
        Items formats = items_of(source, attachment.node);
        VEC_FOR_EACH (format, &formats)
            vec_push(module->arena, &module->printf_formats,
                     item_at(items_of(source, format->node), 0).string);
    }
}

// The keys are those of LLVM's AMDGPUUsage, under "Code Object Metadata". They are written in
// alphabetical order, as llc writes them.
#include "object/metadata.h"

#include "object/placement.h"

typedef enum {
    LISTED_ALWAYS,
    LISTED_IF_READ, // A runtime sets up a buffer or a queue for each of these that it finds.
    LISTED_WITH_PRINTF,
    LISTED_WITH_DYNAMIC_LDS,
    LISTED_WITHOUT_APERTURES,
    LISTED_WITH_QUEUE,
} Listing;

typedef struct {
    const char *kind;
    uint8_t offset;
    uint8_t size;
    Listing listing;
} HiddenArgument;

static const HiddenArgument hidden_arguments_of_version_4[] = {
    {"hidden_global_offset_x", 0, 8, LISTED_ALWAYS},
    {"hidden_global_offset_y", 8, 8, LISTED_ALWAYS},
    {"hidden_global_offset_z", 16, 8, LISTED_ALWAYS},
    {"hidden_printf_buffer", 24, 8, LISTED_WITH_PRINTF},
    {"hidden_hostcall_buffer", 24, 8, LISTED_IF_READ},
    {"hidden_none", 24, 8, LISTED_ALWAYS},
    {"hidden_default_queue", 32, 8, LISTED_IF_READ},
    {"hidden_none", 32, 8, LISTED_ALWAYS},
    {"hidden_completion_action", 40, 8, LISTED_IF_READ},
    {"hidden_none", 40, 8, LISTED_ALWAYS},
    {"hidden_multigrid_sync_arg", 48, 8, LISTED_IF_READ},
    {"hidden_none", 48, 8, LISTED_ALWAYS},
    {0},
};

static const HiddenArgument hidden_arguments[] = {
    {"hidden_block_count_x", 0, 4, LISTED_ALWAYS},
    {"hidden_block_count_y", 4, 4, LISTED_ALWAYS},
    {"hidden_block_count_z", 8, 4, LISTED_ALWAYS},
    {"hidden_group_size_x", 12, 2, LISTED_ALWAYS},
    {"hidden_group_size_y", 14, 2, LISTED_ALWAYS},
    {"hidden_group_size_z", 16, 2, LISTED_ALWAYS},
    {"hidden_remainder_x", 18, 2, LISTED_ALWAYS},
    {"hidden_remainder_y", 20, 2, LISTED_ALWAYS},
    {"hidden_remainder_z", 22, 2, LISTED_ALWAYS},
    {"hidden_global_offset_x", 40, 8, LISTED_ALWAYS},
    {"hidden_global_offset_y", 48, 8, LISTED_ALWAYS},
    {"hidden_global_offset_z", 56, 8, LISTED_ALWAYS},
    {"hidden_grid_dims", 64, 2, LISTED_ALWAYS},
    {"hidden_printf_buffer", 72, 8, LISTED_WITH_PRINTF},
    {"hidden_hostcall_buffer", 80, 8, LISTED_IF_READ},
    {"hidden_multigrid_sync_arg", 88, 8, LISTED_IF_READ},
    {"hidden_heap_v1", 96, 8, LISTED_IF_READ},
    {"hidden_default_queue", 104, 8, LISTED_IF_READ},
    {"hidden_completion_action", 112, 8, LISTED_IF_READ},
    {"hidden_dynamic_lds_size", 120, 4, LISTED_WITH_DYNAMIC_LDS},
    {"hidden_private_base", 192, 4, LISTED_WITHOUT_APERTURES},
    {"hidden_shared_base", 196, 4, LISTED_WITHOUT_APERTURES},
    {"hidden_queue_ptr", 200, 8, LISTED_WITH_QUEUE},
    {0},
};

static void add_text(Document *document, const char *key, const char *text) {
    if (text)
        document_string(document, key, string_from(text));
}

static void add_unless_empty(Document *document, const char *key, String text) {
    if (text.length)
        document_string(document, key, text);
}

// An attribute such as "amdgpu-no-heap-ptr" promises that the argument is not read, even where the
// pointer to the hidden arguments goes out of sight.
static bool is_read(const CompiledFunction *kernel, const HiddenArgument *argument) {
    static const struct {
        const char *kind;
        const char *attribute;
    } denials[] = {
        {"hidden_hostcall_buffer", "amdgpu-no-hostcall-ptr"},
        {"hidden_multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"},
        {"hidden_heap_v1", "amdgpu-no-heap-ptr"},
        {"hidden_default_queue", "amdgpu-no-default-queue"},
        {"hidden_completion_action", "amdgpu-no-completion-action"},
        {"hidden_queue_ptr", "amdgpu-no-queue-ptr"},
    };
    uint64_t dwords = low_bits(argument->size / WORD_BYTES) << (argument->offset / WORD_BYTES);
    if (!(kernel->inputs.implicit_dwords_read & dwords))
        return false;
    for (size_t i = 0; i < COUNT_OF(denials); i++)
        if (strcmp(denials[i].kind, argument->kind) == 0)
            return !function_attribute(kernel->global, denials[i].attribute);
    return true;
}

static bool takes_lds_pointer(const Global *kernel) {
    for (uint32_t i = 0; i < kernel->signature.parameter_count; i++)
        if (kernel->signature.parameters[i].type == pointer_type(SPACE_LOCAL))
            return true;
    return false;
}

static bool is_listed(const Module *module, const CompiledFunction *kernel,
                      const HiddenArgument *argument) {
    switch (argument->listing) {
    case LISTED_IF_READ: return is_read(kernel, argument);
    case LISTED_WITH_PRINTF: return module->printf_formats.count > 0;
    case LISTED_WITH_DYNAMIC_LDS:
        return kernel->resources.uses_dynamic_lds || takes_lds_pointer(kernel->global);
    case LISTED_WITHOUT_APERTURES: return !chip_has(&kernel->chip, FEATURE_APERTURE_REGISTERS);
    case LISTED_WITH_QUEUE: return has_input(kernel, INPUT_QUEUE_PTR) || is_read(kernel, argument);
    default: return true;
    }
}

// Of the rows with one offset, the first that applies is listed.
static void add_hidden_arguments(Document *document, const Module *module,
                                 const CompiledFunction *kernel) {
    const HiddenArgument *argument = module->settings->code_object_version < 5
                                         ? hidden_arguments_of_version_4
                                         : hidden_arguments;
    for (unsigned end = 0; argument->kind; argument++) {
        if (argument->offset < end || !is_listed(module, kernel, argument))
            continue;
        end = argument->offset + argument->size;
        document_open_map(document, NULL);
        document_number(document, ".offset", kernel->kernargs.implicit_offset + argument->offset);
        document_number(document, ".size", argument->size);
        add_text(document, ".value_kind", argument->kind);
        document_close(document);
    }
}

static bool has_qualifier(const Parameter *parameter, const char *qualifier) {
    for (String rest = parameter->type_qualifiers; rest.length;)
        if (string_is(string_take_item(&rest, ' '), qualifier))
            return true;
    return false;
}

// The kind of an OpenCL object that is passed as a handle, or NULL.
static const char *handle_kind(const Parameter *parameter) {
    String base = parameter->source_base_type;
    if (has_qualifier(parameter, "pipe"))
        return "pipe";
    if (string_is(base, "sampler_t"))
        return "sampler";
    if (string_is(base, "queue_t"))
        return "queue";
    bool is_image = (string_starts_with(base, "image1d_") || string_starts_with(base, "image2d_") ||
                     string_starts_with(base, "image3d_")) &&
                    memcmp(base.bytes + base.length - 2, "_t", 2) == 0;
    return is_image ? "image" : NULL;
}

static const char *value_kind(const Parameter *parameter) {
    const char *handle = handle_kind(parameter);
    Type type = kernarg_type(parameter);
    if (handle)
        return handle;
    if (!type_is_scalar_pointer(type))
        return "by_value";
    return type == pointer_type(SPACE_LOCAL) ? "dynamic_shared_pointer" : "global_buffer";
}

static const char *address_space_name(const Parameter *parameter) {
    static const char *const names[] = {
        [SPACE_FLAT] = "generic", [SPACE_GLOBAL] = "global",     [SPACE_REGION] = "region",
        [SPACE_LOCAL] = "local",  [SPACE_CONSTANT] = "constant", [SPACE_PRIVATE] = "private",
    };
    Type type = kernarg_type(parameter);
    if (!type_is_scalar_pointer(type) || handle_kind(parameter) ||
        type_address_space(type) >= COUNT_OF(names))
        return NULL;
    return names[type_address_space(type)];
}

static const char *actual_access(const CompiledFunction *kernel, uint32_t index) {
    uint32_t flags = kernel->global->signature.parameters[index].flags;
    if (!(flags & PARAMETER_NOALIAS))
        return NULL;
    if (kernel->parameter_access)
        flags |= kernel->parameter_access[index];
    if (flags & (PARAMETER_READONLY | PARAMETER_READNONE))
        return "read_only";
    return flags & PARAMETER_WRITEONLY ? "write_only" : NULL;
}

static void add_argument(Document *document, const Module *module, const CompiledFunction *kernel,
                         uint32_t index) {
    static const char *const qualifier_keys[] = {".is_const", ".is_pipe", ".is_restrict",
                                                 ".is_volatile"};
    const Parameter *parameter = &kernel->global->signature.parameters[index];
    Type type = kernarg_type(parameter);
    String access = parameter->access_qualifier;
    document_open_map(document, NULL);
    if (string_is(access, "read_only") || string_is(access, "write_only") ||
        string_is(access, "read_write"))
        document_string(document, ".access", access);
    add_text(document, ".actual_access", actual_access(kernel, index));
    add_text(document, ".address_space", address_space_name(parameter));
    for (size_t i = 0; i < COUNT_OF(qualifier_keys); i++)
        if (has_qualifier(parameter, qualifier_keys[i] + strlen(".is_")))
            document_boolean(document, qualifier_keys[i], true);
    add_unless_empty(document, ".name",
                     parameter->source_name.length ? parameter->source_name : parameter->name);
    document_number(document, ".offset", kernel->kernargs.offsets[index]);
    if (type == pointer_type(SPACE_LOCAL))
        document_number(document, ".pointee_align", MAX(parameter->alignment, 1));
    document_number(document, ".size", (uint32_t)type_allocated_size(&module->types, type));
    add_unless_empty(document, ".type_name", parameter->source_type);
    add_text(document, ".value_kind", value_kind(parameter));
    document_close(document);
}

static void add_group_size(Document *document, const char *key, const uint16_t size[3]) {
    if (size[0] == 0)
        return;
    document_open_list(document, key);
    for (unsigned axis = 0; axis < 3; axis++)
        document_number(document, NULL, size[axis]);
    document_close(document);
}

static void add_pair(Document *document, const char *key, uint32_t first, uint32_t second) {
    document_open_list(document, key);
    document_number(document, NULL, first);
    document_number(document, NULL, second);
    document_close(document);
}

// From an attribute such as "16,1,1", where 0 and the largest number mean no limit.
static void add_group_count_limits(Document *document, const Global *kernel) {
    static const char *const keys[] = {".max_num_workgroups_x", ".max_num_workgroups_y",
                                       ".max_num_workgroups_z"};
    const String *attribute = function_attribute(kernel, "amdgpu-max-num-workgroups");
    String rest = attribute ? *attribute : (String){0};
    for (size_t axis = 0; axis < COUNT_OF(keys) && rest.length; axis++) {
        String digits = string_take_item(&rest, ',');
        uint64_t limit = 0;
        for (uint32_t i = 0; i < digits.length && limit < UINT32_MAX; i++)
            if (digits.bytes[i] >= '0' && digits.bytes[i] <= '9')
                limit = 10 * limit + (unsigned)(digits.bytes[i] - '0');
        if (limit > 0 && limit < UINT32_MAX)
            document_number(document, keys[axis], (uint32_t)limit);
    }
}

// In OpenCL's words, such as "uchar4".
static void add_type_hint(Document *document, Arena *arena, const FunctionAttributes *attributes) {
    Type element = type_element(attributes->type_hint);
    if (element == TYPE_VOID)
        return;
    Buffer name = {.arena = arena};
    if (type_is_integer(element) && !attributes->type_hint_is_signed)
        buffer_char(&name, 'u');
    switch (element) {
    case TYPE_I8: buffer_text(&name, "char"); break;
    case TYPE_I16: buffer_text(&name, "short"); break;
    case TYPE_I32: buffer_text(&name, "int"); break;
    case TYPE_I64: buffer_text(&name, "long"); break;
    case TYPE_F16: buffer_text(&name, "half"); break;
    case TYPE_F32: buffer_text(&name, "float"); break;
    case TYPE_F64: buffer_text(&name, "double"); break;
    default:
        if (type_is_integer(element))
            buffer_printf(&name, "i%u", type_bits(element));
        else
            buffer_text(&name, "unknown");
    }
    if (type_is_vector(attributes->type_hint))
        buffer_printf(&name, "%u", type_length(attributes->type_hint));
    document_string(document, ".vec_type_hint", (String){name.items, name.count});
}

static void add_arguments(Document *document, const Module *module,
                          const CompiledFunction *kernel) {
    document_open_list(document, ".args");
    for (uint32_t i = 0; i < kernel->kernargs.explicit_count; i++)
        add_argument(document, module, kernel, i);
    if (hidden_argument_bytes(module, kernel))
        add_hidden_arguments(document, module, kernel);
    document_close(document);
}

static void add_kernel(Document *document, const Program *program, const CompiledFunction *kernel) {
    enum {
        HIDDEN_ARGUMENT_ALIGNMENT = 8
    };
    const Module *module = program->module;
    const Global *global = kernel->global;
    const Resources *resources = &kernel->resources;
    bool since_version_5 = module->settings->code_object_version >= 5;
    const String *uniform_groups = function_attribute(global, "uniform-work-group-size");
    unsigned hidden_alignment =
        hidden_argument_bytes(module, kernel) ? HIDDEN_ARGUMENT_ALIGNMENT : 0;

    document_open_map(document, NULL);
    if (chip_has(&kernel->chip, FEATURE_AGPRS))
        document_number(document, ".agpr_count", kernel->registers.agprs);
    add_arguments(document, module, kernel);
    const Global *associated = module_global(module, global->associated);
    if (global_is_runtime_handle(associated))
        document_string(document, ".device_enqueue_symbol", associated->name);
    document_number(document, ".group_segment_fixed_size", resources->lds_bytes);
    document_number(document, ".kernarg_segment_align",
                    MAX(kernel->kernargs.alignment, hidden_alignment));
    document_number(document, ".kernarg_segment_size", kernarg_segment_bytes(module, kernel));
    if (function_attribute(global, "device-init"))
        add_text(document, ".kind", "init");
    else if (function_attribute(global, "device-fini"))
        add_text(document, ".kind", "fini");
    if (module->opencl_version[0]) {
        add_text(document, ".language", "OpenCL C");
        add_pair(document, ".language_version", module->opencl_version[0],
                 module->opencl_version[1]);
    }
    document_number(document, ".max_flat_workgroup_size", global->attributes.max_group_size);
    add_group_count_limits(document, global);
    document_string(document, ".name", global->name);
    document_number(document, ".private_segment_fixed_size", resources->scratch_bytes);
    add_group_size(document, ".reqd_workgroup_size", global->attributes.required_group_size);
    document_number(document, ".sgpr_count", total_sgprs(kernel));
    document_number(document, ".sgpr_spill_count", resources->sgpr_spills);
    document_string(document, ".symbol", descriptor_name(program, global));
    if (since_version_5 && uniform_groups && string_is(*uniform_groups, "true"))
        document_number(document, ".uniform_work_group_size", 1);
    if (since_version_5)
        document_boolean(document, ".uses_dynamic_stack", resources->uses_dynamic_stack);
    add_type_hint(document, program->arena, &global->attributes);
    document_number(document, ".vgpr_count", total_vgprs(kernel));
    document_number(document, ".vgpr_spill_count", resources->vgpr_spills);
    document_number(document, ".wavefront_size", kernel->chip.wave_size);
    if (since_version_5 && chip_has(&kernel->chip, FEATURE_WORKGROUP_PROCESSORS))
        document_number(document, ".workgroup_processor_mode", !kernel->chip.cu_mode);
    add_group_size(document, ".workgroup_size_hint", global->attributes.group_size_hint);
    document_close(document);
}

String target_name(const Program *program) {
    Buffer name = {.arena = program->arena};
    buffer_text(&name, "amdgcn-amd-amdhsa--");
    chip_print_target_id(&program->module->settings->chip, &name);
    return (String){name.items, name.count};
}

void write_metadata(const Program *program, DocumentSyntax syntax, Buffer *out) {
    const Module *module = program->module;
    Document document = {.out = out, .syntax = syntax};
    document_open_map(&document, NULL);
    document_open_list(&document, "amdhsa.kernels");
    for (GlobalId id = 1; id < module->globals.count; id++)
        if (program->functions[id] && program->functions[id]->is_kernel)
            add_kernel(&document, program, program->functions[id]);
    document_close(&document);
    if (module->printf_formats.count) {
        document_open_list(&document, "amdhsa.printf");
        VEC_FOR_EACH (format, &module->printf_formats)
            document_string(&document, NULL, *format);
        document_close(&document);
    }
    document_string(&document, "amdhsa.target", target_name(program));
    add_pair(&document, "amdhsa.version", 1, module->settings->code_object_version < 5 ? 1 : 2);
    document_close(&document);
}

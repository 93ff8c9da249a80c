#include "kernel.h"

// The layout of "Kernel Descriptor" in LLVM's AMDGPUUsage.
typedef struct {
    uint32_t lds_size;
    uint32_t scratch_size;
    uint32_t kernarg_size;
    uint8_t reserved0[4];
    uint64_t entry_offset;
    uint8_t reserved1[20];
    uint32_t rsrc3;
    uint32_t rsrc1;
    uint32_t rsrc2;
    uint16_t properties;
    uint16_t preload;
    uint8_t reserved2[4];
} Descriptor;

_Static_assert(sizeof(Descriptor) == 64, "a kernel descriptor is 64 bytes");

// Each field is its lowest bit and its width, for bit_field.
#define RSRC1_VGPR_GRANULES 0, 6
#define RSRC1_SGPR_GRANULES 6, 4
#define RSRC1_FLOAT_MODES 12, 8
#define RSRC1_DX10_CLAMP 21, 1
#define RSRC1_IEEE_MODE 23, 1
#define RSRC1_FP16_OVERFLOW 26, 1
#define RSRC1_WGP_MODE 29, 1
#define RSRC1_MEM_ORDERED 30, 1
#define RSRC2_SCRATCH 0, 1
#define RSRC2_USER_SGPR_COUNT 1, 5
#define RSRC2_GROUP_IDS 7, 3
#define RSRC2_GROUP_INFO 10, 1
#define RSRC2_LAST_ITEM_ID 11, 2
#define RSRC3_ACCUM_OFFSET 0, 6
#define RSRC3_TG_SPLIT 16, 1
#define PROPERTY_WAVE32 10, 1
#define PROPERTY_DYNAMIC_STACK 11, 1
#define PRELOAD_COUNT 0, 7
#define PRELOAD_OFFSET 7, 9

enum {
    ENTRY_ALIGNMENT = 256,
    PRELOAD_PROLOGUE_BYTES = 256,
    SGPR_GRANULE = 8,
    ADDRESSABLE_VGPRS = 256,
    LEAST_KERNARG_ALIGNMENT = 16,
    MAX_KERNARG_BYTES = 1 << 20,
};

static json_t *kernel_metadata(const CodeObject *object, const char *name) {
    Buffer others = {.arena = object->arena};
    for (size_t i = 0; i < json_array_size(object->kernels); i++) {
        json_t *metadata = json_array_get(object->kernels, i);
        const char *candidate = json_string_value(json_object_get(metadata, ".name"));
        if (candidate && strcmp(candidate, name) == 0)
            return metadata;
        if (candidate)
            buffer_printf(&others, " '%s'", candidate);
    }
    refuse_code_object(object, "no kernel is named '%s'; the metadata lists%s", name,
                       others.count ? buffer_c_string(&others) : " none");
}

static uint32_t metadata_number(const CodeObject *object, const json_t *map, const char *key) {
    const json_t *number = json_object_get(map, key);
    json_int_t value = json_integer_value(number);
    if (!json_is_integer(number) || value < 0 || value > MAX_KERNARG_BYTES)
        refuse_code_object(object, "the metadata's %s is missing or out of range", key);
    return (uint32_t)value;
}

static const char *metadata_text(const CodeObject *object, const json_t *map, const char *key) {
    const char *text = json_string_value(json_object_get(map, key));
    if (!text)
        refuse_code_object(object, "the metadata's %s is missing", key);
    return text;
}

static void read_kernarg_layout(const CodeObject *object, const json_t *metadata, Kernel *kernel) {
    kernel->kernarg_size = metadata_number(object, metadata, ".kernarg_segment_size");
    uint32_t alignment = metadata_number(object, metadata, ".kernarg_segment_align");
    kernel->kernarg_alignment = MAX(alignment, LEAST_KERNARG_ALIGNMENT);
    const json_t *arguments = json_object_get(metadata, ".args");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *argument = json_array_get(arguments, i);
        KernargSlot slot = {.kind = metadata_text(object, argument, ".value_kind"),
                            .offset = metadata_number(object, argument, ".offset"),
                            .size = metadata_number(object, argument, ".size")};
        if (json_object_get(argument, ".pointee_align"))
            slot.pointee_alignment = metadata_number(object, argument, ".pointee_align");
        if (slot.offset + slot.size > kernel->kernarg_size)
            refuse_code_object(object, "argument %zu lies outside the kernarg segment", i);
        vec_push(object->arena, &kernel->slots, slot);
    }
}

static void check_group_size(const CodeObject *object, const json_t *metadata,
                             const Launch *launch) {
    uint32_t allowed = metadata_number(object, metadata, ".max_flat_workgroup_size");
    if (launch_items_per_group(launch) > allowed)
        refuse_code_object(object, "the launch has groups of %u work-items; the kernel allows %u",
                           launch_items_per_group(launch), allowed);
    const json_t *required = json_object_get(metadata, ".reqd_workgroup_size");
    for (unsigned axis = 0; required && axis < AXES; axis++)
        if (json_integer_value(json_array_get(required, axis)) != launch->group_size[axis])
            refuse_code_object(object, "the launch's group size is not the one that the kernel "
                                       "requires");
}

static void read_chip_settings(const Descriptor *descriptor, Kernel *kernel) {
    Chip *chip = &kernel->chip;
    if (chip_has(chip, FEATURE_WAVE32))
        chip_set_wave_size(chip, bit_field(descriptor->properties, PROPERTY_WAVE32) ? 32 : 64);
    if (chip_has(chip, FEATURE_WORKGROUP_PROCESSORS))
        chip->cu_mode = !bit_field(descriptor->rsrc1, RSRC1_WGP_MODE);
    if (chip_has(chip, FEATURE_UNIFIED_VGPR_FILE))
        chip->tg_split = bit_field(descriptor->rsrc3, RSRC3_TG_SPLIT);
    chip->real_true16 = chip_has(chip, FEATURE_TRUE16); // Only compilers can do without it.
    kernel->memory_ordered = bit_field(descriptor->rsrc1, RSRC1_MEM_ORDERED);

    kernel->mode = bit_field(descriptor->rsrc1, RSRC1_FLOAT_MODES);
    if (bit_field(descriptor->rsrc1, RSRC1_FP16_OVERFLOW))
        kernel->mode |= MODE_FP16_OVERFLOW;
    if (!chip_has(chip, FEATURE_IEEE_MODE_BIT))
        return;
    if (bit_field(descriptor->rsrc1, RSRC1_DX10_CLAMP))
        kernel->mode |= MODE_DX10_CLAMP;
    if (bit_field(descriptor->rsrc1, RSRC1_IEEE_MODE))
        kernel->mode |= MODE_IEEE;
}

static void read_register_counts(const CodeObject *object, const Descriptor *descriptor,
                                 Kernel *kernel) {
    const Chip *chip = &kernel->chip;
    bool unified = chip_has(chip, FEATURE_UNIFIED_VGPR_FILE);
    unsigned granule = unified || chip->wave_size == 32 ? 8 : 4;
    unsigned vgprs = (bit_field(descriptor->rsrc1, RSRC1_VGPR_GRANULES) + 1) * granule;
    unsigned agprs = chip_has(chip, FEATURE_AGPRS) ? vgprs : 0;
    if (unified) {
        unsigned first_agpr = (bit_field(descriptor->rsrc3, RSRC3_ACCUM_OFFSET) + 1) * 4;
        if (first_agpr > vgprs)
            refuse_code_object(object, "the descriptor's AGPRs start at register %u of %u",
                               first_agpr, vgprs);
        agprs = vgprs - first_agpr;
        vgprs = first_agpr;
    }
    kernel->vgpr_count = MIN(vgprs, ADDRESSABLE_VGPRS);
    kernel->agpr_count = MIN(agprs, ADDRESSABLE_VGPRS);
    if (chip->family < FAMILY_GFX10)
        kernel->sgpr_count = (bit_field(descriptor->rsrc1, RSRC1_SGPR_GRANULES) + 1) * SGPR_GRANULE;
}

static void read_inputs(const CodeObject *object, const Descriptor *descriptor, Kernel *kernel) {
    kernel->user_inputs = bit_field(descriptor->properties, 0, INPUT_COUNT);
    kernel->user_sgpr_count = bit_field(descriptor->rsrc2, RSRC2_USER_SGPR_COUNT);
    for (unsigned axis = 0; axis < AXES; axis++)
        kernel->wants_group_id[axis] = bit_field(descriptor->rsrc2, RSRC2_GROUP_IDS) >> axis & 1;
    kernel->wants_group_info = bit_field(descriptor->rsrc2, RSRC2_GROUP_INFO);
    kernel->item_id_count = MIN(bit_field(descriptor->rsrc2, RSRC2_LAST_ITEM_ID) + 1, AXES);
    kernel->preload_count = bit_field(descriptor->preload, PRELOAD_COUNT);
    kernel->preload_offset = bit_field(descriptor->preload, PRELOAD_OFFSET);

    unsigned scratch_inputs = 1U << INPUT_SCRATCH_RESOURCE | 1U << INPUT_FLAT_SCRATCH_INIT;
    if (chip_has(&kernel->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH) &&
        (kernel->user_inputs & scratch_inputs))
        refuse_code_object(object, "the descriptor asks for scratch SGPRs, which %s lacks",
                           kernel->chip.name);
    if (kernel->preload_count && !chip_has(&kernel->chip, FEATURE_KERNARG_PRELOAD))
        refuse_code_object(object, "%s cannot preload kernel arguments", kernel->chip.name);
}

static void read_descriptor(const CodeObject *object, const char *name, Kernel *kernel) {
    Descriptor descriptor;
    const Symbol *symbol = symbol_named(object, name);
    if (!symbol || symbol->value % sizeof descriptor != 0 ||
        !segment_holding(object, symbol->value, sizeof descriptor))
        refuse_code_object(object, "the descriptor '%s' is missing or not aligned to 64 bytes",
                           name);
    memcpy(&descriptor, object->image.bytes + symbol->value, sizeof descriptor);

    kernel->descriptor_address = object->address + symbol->value;
    kernel->entry = kernel->descriptor_address + descriptor.entry_offset;
    if (kernel->entry % ENTRY_ALIGNMENT != 0)
        refuse_code_object(object, "the kernel's code is not aligned to %d bytes", ENTRY_ALIGNMENT);
    kernel->lds_size = descriptor.lds_size;
    kernel->scratch_size = descriptor.scratch_size;
    kernel->has_scratch = bit_field(descriptor.rsrc2, RSRC2_SCRATCH);
    kernel->has_dynamic_stack = bit_field(descriptor.properties, PROPERTY_DYNAMIC_STACK);
    read_chip_settings(&descriptor, kernel);
    read_register_counts(object, &descriptor, kernel);
    read_inputs(object, &descriptor, kernel);
    if (kernel->preload_count) // Firmware that preloads skips the code that would do it.
        kernel->entry += PRELOAD_PROLOGUE_BYTES;
}

Kernel find_kernel(const CodeObject *object, const Launch *launch) {
    Kernel kernel = {.chip = object->chip};
    const json_t *metadata = kernel_metadata(object, launch->kernel);
    read_descriptor(object, metadata_text(object, metadata, ".symbol"), &kernel);
    read_kernarg_layout(object, metadata, &kernel);
    check_group_size(object, metadata, launch);
    return kernel;
}

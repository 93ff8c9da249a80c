#include "ir/module.h"

#include <stdlib.h>

enum {
    // Without an operating system, nine dwords of grid sizes come before the arguments.
    LEGACY_KERNARG_HEADER_BYTES = 36,
    MAX_KERNARG_BYTES = 1 << 24,
};

void check_triple_is_amdgcn(Failure *failure, String triple, SourcePos position) {
    // LLVM 24 writes the chip into the architecture's name: "amdgpu9.42".
    if (!string_is(triple, "amdgcn") && !string_starts_with(triple, "amdgcn-") &&
        !string_starts_with(triple, "amdgpu"))
        fail_at(failure, position, "the triple is '%.*s', but wavelc compiles only for amdgcn",
                STRING_ARGS(triple));
}

const String *find_attribute(const FunctionAttributes *attributes, String key) {
    VEC_FOR_EACH (attribute, &attributes->strings)
        if (string_equal(attribute->key, key))
            return &attribute->value;
    return NULL;
}

uint32_t function_attribute_number(const Global *function, const char *key) {
    const String *text = function_attribute(function, key);
    if (!text || !text->length)
        return 0;
    char digits[sizeof "0x0123456789abcdef"] = {0};
    memcpy(digits, text->bytes, MIN(text->length, sizeof digits - 1));
    return (uint32_t)strtoul(digits, NULL, 0);
}

unsigned max_workitem_id(const Global *function, unsigned axis) {
    const FunctionAttributes *attributes = &function->attributes;
    unsigned required = attributes->required_group_size[axis];
    return (required ? required : attributes->max_group_size) - 1;
}

KernargLayout lay_out_kernargs(Arena *arena, const Module *module, const Global *kernel) {
    const Signature *signature = &kernel->signature;
    bool is_hsa = module->settings->os == OS_AMDHSA;
    uint32_t start = is_hsa ? 0 : LEGACY_KERNARG_HEADER_BYTES;
    KernargLayout layout = {.offsets = NEW_ARRAY(arena, uint32_t, signature->parameter_count),
                            .alignment = 4};
    uint32_t hidden_alignment = is_hsa ? 8 : 4;
    uint64_t size = 0;
    uint64_t explicit_size = 0;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        Type type = kernarg_type(parameter);
        uint32_t alignment = (parameter->flags & PARAMETER_BYREF) && parameter->alignment
                                 ? parameter->alignment
                                 : type_alignment(&module->types, type);
        bool is_explicit = layout.explicit_count == i && !(parameter->flags & PARAMETER_HIDDEN);
        if (!is_explicit && layout.explicit_count == i)
            alignment = MAX(alignment, hidden_alignment);
        layout.alignment = MAX(layout.alignment, alignment);
        size = round_up(size, alignment);
        layout.offsets[i] = start + (uint32_t)size;
        size += type_allocated_size(&module->types, type);
        if (size > MAX_KERNARG_BYTES)
            fail_at(arena->failure, kernel->position,
                    "the kernel's arguments take more than the limit of %d bytes",
                    MAX_KERNARG_BYTES);
        layout.explicit_count += is_explicit;
        explicit_size = is_explicit ? size : explicit_size;
    }
    layout.explicit_end = start + (uint32_t)explicit_size;
    layout.implicit_offset = start + (uint32_t)round_up(explicit_size, hidden_alignment);
    return layout;
}

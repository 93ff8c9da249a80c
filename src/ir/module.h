// A module: its variables, and the signatures and attributes of its functions. Function bodies are
// read one at a time, when they are compiled, and the module does not change meanwhile.
#ifndef WAVELC_IR_MODULE_H
#define WAVELC_IR_MODULE_H

#include "ir/type.h"
#include "isa/chip.h"

typedef enum {
    OS_UNKNOWN,
    OS_AMDHSA,
} OperatingSystem;

typedef enum {
    CONTRACT_NEVER,
    CONTRACT_WHERE_FLAGGED,
    CONTRACT_ALWAYS,
} Contraction;

// What the caller asked for, completed from the module by the driver.
typedef struct {
    Chip chip; // Of the code object. A function's attributes may change its own wave size.
    OperatingSystem os;
    unsigned code_object_version;
    unsigned optimisation_level;
    Contraction contraction;
    bool verify_each_pass;
} Settings;

// An index into the module's globals, which start at 1.
typedef uint32_t GlobalId;

typedef enum {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
    LINKAGE_WEAK, // weak, weak_odr, extern_weak
    LINKAGE_COMMON,
    LINKAGE_LINKONCE, // Weak, and may be dropped when nothing uses it.
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_APPENDING,
} Linkage;

typedef enum {
    VISIBILITY_DEFAULT,
    VISIBILITY_HIDDEN,
    VISIBILITY_PROTECTED,
} Visibility;

typedef enum {
    CONVENTION_PLAIN,
    CONVENTION_KERNEL,
    CONVENTION_GRAPHICS,
} Convention;

// MIR files hold the numbers of PARAMETER_READONLY and PARAMETER_WRITEONLY: never renumber those.
enum {
    PARAMETER_INREG = 1 << 0,
    PARAMETER_SIGNEXT = 1 << 1,
    PARAMETER_ZEROEXT = 1 << 2,
    PARAMETER_NOALIAS = 1 << 3,
    PARAMETER_READONLY = 1 << 4,
    PARAMETER_WRITEONLY = 1 << 5,
    PARAMETER_READNONE = 1 << 6,
    PARAMETER_BYVAL = 1 << 7,
    PARAMETER_BYREF = 1 << 8,
    PARAMETER_SRET = 1 << 9,
    PARAMETER_NONNULL = 1 << 10,
    PARAMETER_HIDDEN = 1 << 11, // One of a kernel's hidden arguments, which follow the others.
};

typedef struct {
    Type type;
    Type pointee; // For byval, byref and sret.
    uint32_t flags;
    uint32_t alignment; // The `align` attribute, or 0.
    uint64_t dereferenceable;
    String name;
    // OpenCL's !kernel_arg_* strings, empty if absent.
    String source_name;
    String source_type;
    String source_base_type;
    String access_qualifier;
    String type_qualifiers;
} Parameter;

typedef struct {
    Convention convention;
    bool variadic;
    Parameter result;
    Parameter *parameters;
    uint32_t parameter_count;
    uint32_t fixed_count; // At a variadic call: how many of those the callee's type names.
    // At a call in legal IR, whose arguments are dwords: the register of each. Otherwise NULL.
    const uint16_t *registers;
} Signature;

// What a float mode does with denormals; the values are those of the MODE register.
typedef enum {
    DENORMALS_FLUSHED,
    DENORMALS_READ,
    DENORMALS_WRITTEN,
    DENORMALS_KEPT,
} DenormalMode;

typedef struct {
    String key;
    String value;
} StringAttribute;

// The reader fills in LLVM's defaults for what is not given.
typedef struct {
    bool always_inline;
    bool no_inline;
    bool optimise_none;
    bool ieee_mode;
    bool dx10_clamp;
    DenormalMode f32_denormals;
    DenormalMode f16_f64_denormals;
    bool caller_sets_denormals; // The mode "dynamic". The two above then say that they are kept.
    uint16_t min_group_size;    // "amdgpu-flat-work-group-size"
    uint16_t max_group_size;
    uint16_t required_group_size[3]; // !reqd_work_group_size, or 0.
    uint16_t group_size_hint[3];
    Type type_hint; // !vec_type_hint, or void.
    bool type_hint_is_signed;
    uint16_t min_waves; // "amdgpu-waves-per-eu", or 0.
    uint16_t max_waves;
    uint16_t max_vgprs; // "amdgpu-num-vgpr", or 0.
    uint16_t max_sgprs;
    uint16_t max_agprs;           // The second number of "amdgpu-agpr-alloc", or 0.
    VEC(StringAttribute) strings; // Every "key"="value" attribute, also those decoded above.
} FunctionAttributes;

// A place in an initialiser that holds the address of a global.
typedef struct {
    uint64_t offset;
    uint8_t size;
    GlobalId target;
    int64_t addend;
} AddressInData;

typedef enum {
    GLOBAL_VARIABLE,
    GLOBAL_FUNCTION,
    GLOBAL_ALIAS,
} GlobalKind;

typedef struct {
    String name;
    SourcePos position;
    GlobalKind kind;
    Linkage linkage;
    Visibility visibility;
    bool defined;
    bool dso_local;
    uint32_t address_space;
    uint32_t alignment; // For a variable never 0: its type's, if none was given.
    String section;

    // A variable.
    Type value_type;
    bool constant;
    bool externally_initialised;
    bool undefined_contents;
    const uint8_t *contents; // NULL if they are all zero or undefined.
    VEC(AddressInData) addresses;

    // A function.
    Signature signature;
    FunctionAttributes attributes;
    uint32_t body_start; // Where the body is, if the input is text.
    uint32_t body_end;
    GlobalId associated; // By !associated, or 0.

    GlobalId aliasee;

    struct Input *input;  // NULL if wavelc made it up.
    uint32_t number;      // Among the input's globals.
    GlobalId replacement; // The global of this name that linking has preferred, or 0.
} Global;

typedef struct {
    Arena *arena;
    const Settings *settings;
    String source_name;
    String triple; // Empty if the module names none.
    SourcePos triple_position;
    unsigned code_object_version; // From the module flags, or 0.
    SourcePos flags_position;
    uint8_t opencl_version[2]; // !opencl.ocl.version, or 0.
    VEC(String) printf_formats;
    struct PrintfCalls *printf_calls; // See read/printf.h. NULL if nothing calls printf.
    struct DebugInfo *debug_info;     // See ir/debug_info.h. NULL if nothing has a location.
    struct Symbols *assembly_symbols; // What `module asm` has named (isa/listing.h), or NULL.
    TypeTable types;
    VEC(Global) globals; // Item 0 is unused.
    StringMap global_names;
    bool has_library_controls; // See src/read/controls.h.
} Module;

static inline const Global *module_global(const Module *module, GlobalId id) {
    return &module->globals.items[id];
}

// Whether the function can count on denormals of a float type, both as operands and as results.
static inline bool surely_keeps_denormals(const Global *function, Type type) {
    const FunctionAttributes *attributes = &function->attributes;
    bool has_float_range = type == TYPE_F32 || type == TYPE_BF16;
    DenormalMode mode = has_float_range ? attributes->f32_denormals : attributes->f16_f64_denormals;
    return mode == DENORMALS_KEPT && !attributes->caller_sets_denormals;
}

static inline bool global_is_kernel(const Global *global) {
    return global->kind == GLOBAL_FUNCTION && global->signature.convention == CONVENTION_KERNEL;
}

// Whether it is where the runtime describes a kernel that OpenCL's enqueue_kernel launches.
static inline bool global_is_runtime_handle(const Global *global) {
    return string_is(global->section, ".amdgpu.kernel.runtime.handle");
}

// Whether other modules cannot see it.
static inline bool global_is_local(const Global *global) {
    return global->linkage == LINKAGE_INTERNAL || global->linkage == LINKAGE_PRIVATE;
}

static inline bool global_is_weak(const Global *global) {
    return global->linkage == LINKAGE_WEAK || global->linkage == LINKAGE_COMMON ||
           global->linkage == LINKAGE_LINKONCE;
}

// Whether this module's output is the place for its code or data.
static inline bool global_has_own_definition(const Global *global) {
    return global->defined && global->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
}

// Whether it belongs in the output although nothing there may use it.
static inline bool global_is_exported(const Global *global) {
    bool is_discardable = global_is_local(global) || global->linkage == LINKAGE_LINKONCE;
    return global_has_own_definition(global) && !global->replacement &&
           (!is_discardable || global_is_kernel(global));
}

// Whether the loader decides its address, so that code must read that from the global offset table.
static inline bool global_is_preemptible(const Global *global) {
    return !global_is_local(global) && global->visibility == VISIBILITY_DEFAULT;
}

void check_triple_is_amdgcn(Failure *failure, String triple, SourcePos position);

const String *find_attribute(const FunctionAttributes *attributes, String key);

// NULL if the function does not have the attribute.
static inline const String *function_attribute(const Global *function, const char *key) {
    return find_attribute(&function->attributes, string_from(key));
}

// Of an attribute that is a number in C's syntax. It is 0 if the function does not have it.
uint32_t function_attribute_number(const Global *function, const char *key);

// The high half of every address in the 32-bit constant space.
static inline uint32_t constant_window(const Global *function) {
    return function_attribute_number(function, "amdgpu-32bit-address-high-bits");
}

// The largest work-item ID that a function can see on an axis (0 to 2).
unsigned max_workitem_id(const Global *function, unsigned axis);

typedef struct {
    uint32_t *offsets;        // Of each parameter, from the start of the segment.
    uint32_t explicit_count;  // The parameters before any that are hidden.
    uint32_t explicit_end;    // The first byte after those.
    uint32_t implicit_offset; // Where the hidden arguments start.
    uint32_t alignment;
} KernargLayout;

// The type that a kernel's parameter has in the argument segment: for byref, what it points to.
static inline Type kernarg_type(const Parameter *parameter) {
    return parameter->flags & PARAMETER_BYREF ? parameter->pointee : parameter->type;
}

KernargLayout lay_out_kernargs(Arena *arena, const Module *module, const Global *kernel);

#endif

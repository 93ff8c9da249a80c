// wavelc: a compiler back end for AMD GPUs. LLVM IR in memory goes in, and assembly or a code
// object in memory comes out.
//
// The library has no global state, touches no file, and never prints, exits or aborts. Structures
// only ever grow at their end, so a program keeps working with a newer library.
#ifndef WAVELC_H
#define WAVELC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAVELC_VERSION "0.1.0"
#define WAVELC_VERSION_MAJOR 0
#define WAVELC_VERSION_MINOR 1
#define WAVELC_API __attribute__((visibility("default")))

typedef enum {
    WAVELC_OUTPUT_CODE_OBJECT, // Linked, and ready for a runtime to load (.hsaco).
    WAVELC_OUTPUT_OBJECT,      // Relocatable, for ld.lld.
    WAVELC_OUTPUT_ASSEMBLY,
    WAVELC_OUTPUT_NONE, // Compile, and give only diagnostics and resource use.
} wavelc_output;

typedef enum {
    WAVELC_LANGUAGE_IR,
    WAVELC_LANGUAGE_MIR, // LLVM's serialised machine IR.
} wavelc_language;

typedef enum {
    WAVELC_OPTIMISE_DEFAULT, // The same as WAVELC_OPTIMISE_2.
    WAVELC_OPTIMISE_0,
    WAVELC_OPTIMISE_1,
    WAVELC_OPTIMISE_2,
    WAVELC_OPTIMISE_3,
} wavelc_optimisation;

// When a multiplication and an addition may become one operation that rounds once.
typedef enum {
    WAVELC_CONTRACT_WHERE_FLAGGED,
    WAVELC_CONTRACT_NEVER,
    WAVELC_CONTRACT_ALWAYS,
} wavelc_contraction;

// Zero the structure, set `size`, then set what you need: zero or NULL is the default of every
// other field. The strings are not kept after the call.
typedef struct {
    size_t size; // sizeof(wavelc_options)

    const char *cpu;            // "gfx1100". Default: the functions' "target-cpu".
    const char *features;       // "+wavefrontsize64,-xnack"
    const char *triple;         // Overrides the module's.
    const char *default_triple; // For a module that names none. Default: amdgcn-amd-amdhsa.
    wavelc_output output;
    wavelc_language language;
    wavelc_optimisation optimisation;
    wavelc_contraction contraction;
    unsigned code_object_version; // 4, 5 or 6, for a module that names none. Default: 6.
    bool list_kernels;            // Give each kernel a `listing`.

    // For work on the compiler. A pipeline that ends early outputs IR or MIR as text.
    bool verify_each_pass;
    bool print_after_each_pass;  // Into the result's log.
    bool time_passes;            // Into the result's pass times.
    const char *disabled_passes; // Names of optional passes, separated by commas.
    const char *run_passes;      // Run only these, separated by commas; or "none".
    // A pass name. "name,1" means the second time that the pipeline runs it.
    const char *start_before;
    const char *start_after;
    const char *stop_before;
    const char *stop_after;
    // Number the runs of optional passes in the result's log, and skip those after the limit. A
    // negative limit skips none.
    bool bisect;
    int bisect_limit;

    // Compile the functions on up to so many threads, the caller's among them. The result is the
    // same as with one. They have all ended when the call returns.
    unsigned threads;

    // Treat so many of each kernel's first arguments as `inreg`, on the chips that preload those.
    unsigned preloaded_arguments;
    // For each function of the program that has no attribute of the name, separated by semicolons:
    // "denormal-fp-math-f32=preserve-sign;amdgpu-waves-per-eu=2,4". The last of a name counts.
    const char *default_attributes;
} wavelc_options;

typedef enum {
    WAVELC_INPUT_PROGRAM, // All of it is compiled.
    // A device library. It gives only what the program leaves undefined, and what that reaches.
    WAVELC_INPUT_LIBRARY,
} wavelc_input_kind;

// LLVM IR, as text or bitcode. Zero the structure and set `size`, as for the options.
typedef struct {
    size_t size; // sizeof(wavelc_input)
    wavelc_input_kind kind;
    const void *bytes; // They need not end in a zero, and are not kept after the call.
    size_t byte_count;
} wavelc_input;

typedef enum {
    WAVELC_ERROR,
    WAVELC_WARNING,
} wavelc_severity;

typedef struct {
    wavelc_severity severity;
    const char *message;
    // From 1, with the column in bytes. Both are 0 if the cause is not at a place in the input.
    unsigned line;
    unsigned column;
    // The bytes of that line, without its end, as a range of the input.
    size_t line_offset;
    size_t line_length;
    // One more than the offset of the place in the input, or 0. Bitcode has only this, and no
    // lines.
    size_t position;
    size_t input; // The index of the input that has the place, or 0.
} wavelc_diagnostic;

typedef enum {
    WAVELC_SGPR,
    WAVELC_VGPR,
    WAVELC_AGPR,
} wavelc_register_file;

// Where an instruction came from.
typedef struct {
    size_t input;
    unsigned line; // Of the IR, from 1. It is 0 in bitcode.
    // In the program's own source, by the IR's debug locations. The file is NULL without one, and
    // the line is 0 for code that belongs to no one line.
    const char *source_file;
    unsigned source_line;
} wavelc_origin;

typedef struct {
    const char *text;            // An instruction or a label, in assembly.
    const wavelc_origin *origin; // NULL for a label, and for much that the compiler adds.
} wavelc_line;

// A register holds something that will be read, as the lines from index `first` to `last` begin.
typedef struct {
    wavelc_register_file file;
    unsigned number;
    unsigned first;
    unsigned last;
    int writer; // The last line above that wrote it, through copies; or -1 for a kernel's input.
} wavelc_lifetime;

typedef struct {
    wavelc_register_file file;
    unsigned registers;
    const wavelc_origin *origin; // Of the value. It may be NULL.
} wavelc_spill;

// A kernel's own code, without its callees'.
typedef struct {
    const wavelc_line *const *lines;
    size_t line_count;
    const wavelc_lifetime *const *lifetimes;
    size_t lifetime_count;
    const wavelc_spill *const *spills;
    size_t spill_count;
} wavelc_listing;

typedef enum {
    WAVELC_LIMITED_BY_CHIP,
    WAVELC_LIMITED_BY_VGPRS, // With the AGPRs.
    WAVELC_LIMITED_BY_SGPRS,
    WAVELC_LIMITED_BY_LDS,
    WAVELC_LIMITED_BY_ATTRIBUTE, // "amdgpu-waves-per-eu"
} wavelc_occupancy_limit;

// What a kernel needs, with the functions that it calls.
typedef struct {
    const char *name;
    unsigned sgprs; // With those that the hardware adds, such as VCC.
    unsigned vgprs;
    unsigned agprs;
    unsigned sgpr_spills;
    unsigned vgpr_spills;
    unsigned scratch_bytes; // For each work-item.
    unsigned lds_bytes;     // For each work-group, without what a launch adds.
    unsigned kernarg_bytes;
    unsigned code_bytes;
    unsigned wave_size;
    unsigned occupancy; // Waves per SIMD.
    unsigned max_occupancy;
    wavelc_occupancy_limit occupancy_limit;
    bool has_dynamic_lds;
    bool has_dynamic_stack;
    const char *cpu;
    const wavelc_listing *listing; // NULL unless the options ask for it.
} wavelc_kernel;

typedef struct {
    const char *name; // Static.
    double seconds;
} wavelc_pass_time;

typedef struct {
    bool succeeded; // If not, the last diagnostic is the error, and there is no output.
    const char *output;
    size_t output_size;
    const wavelc_diagnostic *const *diagnostics;
    size_t diagnostic_count;
    const wavelc_kernel *const *kernels;
    size_t kernel_count;
    const wavelc_pass_time *const *pass_times;
    size_t pass_time_count;
    const char *log;
    size_t log_size;
} wavelc_result;

// Holds the memory of compilations. Using one again saves asking the system for that memory;
// nothing else carries over from one call to the next. A context may be used by one thread at a
// time, and different contexts by any number of threads at once.
typedef struct wavelc_context wavelc_context;

// The caller owns the new context. NULL if memory ran out. Safe on any thread.
WAVELC_API wavelc_context *wavelc_context_create(void);

// Frees the context and its last result. NULL is allowed. No other thread may be using it.
WAVELC_API void wavelc_context_destroy(wavelc_context *context);

// Compiles a module. The input need not end in a zero, and is not kept after the call. The result
// is never NULL. It and all that it points to belong to the context, and last until the next call
// with that context. No other thread may use the context meanwhile.
WAVELC_API const wavelc_result *wavelc_compile(wavelc_context *context, const void *input,
                                               size_t input_size, const wavelc_options *options);

// The same for several inputs, which are linked by LLVM's rules. Of libraries that define a name
// equally strongly, the first counts. Machine IR cannot be linked.
WAVELC_API const wavelc_result *wavelc_compile_inputs(wavelc_context *context,
                                                      const wavelc_input *const *inputs,
                                                      size_t input_count,
                                                      const wavelc_options *options);

// Outputs the instructions of a code object or a relocatable object as text. Ownership and thread
// safety are as for wavelc_compile.
WAVELC_API const wavelc_result *wavelc_disassemble(wavelc_context *context, const void *object,
                                                   size_t object_size);

// The names that `cpu` takes, from index 0; NULL past the last. The string is static. Safe on any
// thread.
WAVELC_API const char *wavelc_cpu_name(unsigned index);

// The library's WAVELC_VERSION. The string is static. Safe on any thread.
WAVELC_API const char *wavelc_version(void);

#ifdef __cplusplus
}
#endif

#endif

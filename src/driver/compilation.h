// The state of one call of the API.
#ifndef WAVELC_DRIVER_COMPILATION_H
#define WAVELC_DRIVER_COMPILATION_H

#include "driver/plan.h"
#include "mir/read.h"
#include "object/program.h"
#include "read/input.h"

#include <stdatomic.h>

typedef struct {
    Arena *arena;          // Lives as long as the result.
    Arena *function_arena; // Rewound after each function, and then left to the output.
    Arena *scratch;        // Emptied after each pass.
    VEC(Input) inputs;
    const MirFile *mir_file; // Or NULL, if the input is IR.
    wavelc_options options;
    Settings settings;
    Plan plan;
    struct CallGraph *call_graph;
    atomic_bool *claims; // For each function, whether a thread has taken it. NULL on one thread.
    bool met_recursion;
    struct LdsPlan *lds_plan;

    // The chip for the "target-features" seen last. Most modules repeat one list.
    String last_features;
    const Chip *last_chip;
    bool warned_of_another_chip;

    const Global *last_function; // That a pass was run on.
    int optional_passes_met;

    Buffer output;
    Buffer log;
    VEC(const wavelc_diagnostic *) diagnostics;
    VEC(const wavelc_kernel *) kernels;
    VEC(wavelc_pass_time *) pass_times;
    int64_t last_tick; // In nanoseconds.
} Compilation;

// The memory of one thread. Start it zeroed.
typedef struct {
    Failure failure;
    Arena arena;
    Arena function_arena;
    Arena scratch;
    Compilation compilation;
} Workspace;

// Ends the life of the workspace's last compilation, and keeps its memory for this one.
Compilation *begin_compilation(Workspace *workspace);
void free_workspace(Workspace *workspace);

// A function on its way through the pipeline. It is IR until `mir` is set.
typedef struct {
    Function *ir; // Until selection.
    MirFunction *mir;
    ArenaMark start;     // Of its part of the function arena.
    uint32_t passes_run; // How far along the plan it is.
} Unit;

// Fills the output and the kernels.
void compile_module(Compilation *compilation);
// Its three steps, for a pipeline that ends in code.
Module *prepare_module(Compilation *compilation);
Program compile_functions(Compilation *compilation, const Module *module);
void finish_program(Compilation *compilation, Program *program);

void describe_kernels(Compilation *compilation, const Program *program);

// Runs the planned passes that are left.
void run_passes(Compilation *compilation, Unit *unit, bool stops_at_selection);
void print_unit(const Unit *unit, Buffer *out);
void verify_unit(const Unit *unit, const char *after_pass);
// If passes are timed, charges the time since the last call to `name`, unless that is NULL.
void charge_time(Compilation *compilation, const char *name);

// Everything in the settings that the options alone decide.
void begin_settings(Compilation *compilation);
// The rest, and checks that the module is for a target that wavelc has.
void complete_settings(Compilation *compilation, Module *module);
// The module's chip, with the function's own features.
const Chip *chip_for_function(Compilation *compilation, const Global *function);

// Fails if a code object is to be written, and one of ROCm's libraries lacks a control constant.
void require_library_controls(const Compilation *compilation, const Module *module);
void warn_of_link_slips(Compilation *compilation, const Program *program);

// Gives an error from inside the passes the place of its function, if it has none.
void place_failure(const Compilation *compilation, Failure *failure);
size_t input_index_at(const Compilation *compilation, SourcePos position);
wavelc_diagnostic make_diagnostic(const Compilation *compilation, wavelc_severity severity,
                                  SourcePos position, const char *message);
// The message must last as long as the result.
void warn_at(Compilation *compilation, SourcePos position, const char *message);

#endif

#include "driver/pipeline.h"

#include "expand/passes.h"
#include "object/passes.h"
#include "regalloc/passes.h"
#include "structure/passes.h"

// Where llc has a pass with the same job, the name is llc's, so that one test can drive both
// compilers. A pass may appear more than once.
//
//   {"name", OPTIONAL, .on_ir = function},
//   {"name", REQUIRED, ON_SSA, .on_mir = function},
const Pass pipeline[] = {
    // Clean up.
    {"fix-irreducible", REQUIRED, .on_ir = make_reducible},

    // Expand what the chip lacks.
    {"expand", REQUIRED, .on_ir = expand_to_legal},

    // Combine.

    // Structure the control flow, and select instructions.

    // Optimise and schedule the machine IR in SSA form.

    // Allocate registers.
    {"regalloc", REQUIRED, ON_SSA, .on_mir = allocate_registers},
    {"postrapseudos", REQUIRED, ON_ALLOCATED, .on_mir = lower_copies},

    // Optimise with physical registers.

    // Make the code safe to run.
    {"expand-relative-addresses", REQUIRED, ON_ALLOCATED, .on_mir = expand_relative_addresses},

    {.name = NULL},
};

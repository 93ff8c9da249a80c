// Which passes of the pipeline a compilation runs.
#ifndef WAVELC_DRIVER_PLAN_H
#define WAVELC_DRIVER_PLAN_H

#include "driver/pipeline.h"
#include "wavelc.h"

typedef struct {
    VEC(const Pass *) passes;
    bool hand_picked; // The caller named each pass, so none is skipped.
    bool emits_code;  // Otherwise the output is IR or MIR as text.
} Plan;

// Fails, with the list of names, if the options name a pass that does not exist.
Plan plan_passes(Arena *arena, const wavelc_options *options);

// The next row of this name that takes this form, or else `pass`.
const Pass *row_for_form(const Pass *pass, MirForm form);

#endif

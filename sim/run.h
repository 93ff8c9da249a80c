// Running a launch: fetch.c decodes, and run.c steps.
#ifndef WAVELC_SIM_RUN_H
#define WAVELC_SIM_RUN_H

#include "machine/machine.h"

// Call this after prepare_dispatch, and before adding any observer.
void prepare_decoding(Machine *machine);
// The step at the wave's pc. A fault if there is none that this kernel may run.
const Step *fetch_step(Wave *wave);

void run_dispatch(Machine *machine);

#endif

// `--stats`: what a launch executed, and how long a model of one compute unit takes over it.
// docs/cycle-model.md has the model and its sources.
#ifndef WAVELC_SIM_TIMING_H
#define WAVELC_SIM_TIMING_H

#include "machine/machine.h"

// It must come after the checking observer, from which it learns what each step waits for.
Observer recording_observer(Machine *machine, Observer checking);

void print_statistics(Observer recording);

#endif

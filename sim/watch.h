// Observers that show a person what a run is doing.
#ifndef WAVELC_SIM_WATCH_H
#define WAVELC_SIM_WATCH_H

#include "machine/machine.h"

typedef struct {
    uint64_t group[AXES];
    uint64_t index;
} WaveName;

// Prints each instruction of every wave to standard output.
Observer tracing_observer(void);
// Prints those of one wave, each with what it wrote. Fails if the launch has no such wave.
Observer wave_tracing_observer(const Machine *machine, WaveName name);

typedef struct {
    bool is_shown;
} Progress;

// Keeps a line of standard error, which must be a terminal, up to date in a long run.
Observer progress_observer(Progress *progress);
void erase_progress(Progress *progress);

#endif

// What becomes of the buffers after a run.
#ifndef WAVELC_SIM_RESULTS_H
#define WAVELC_SIM_RESULTS_H

#include "launch.h"

// Writes argN.bin for each buffer, making the folder if it is missing.
void dump_buffers(Arena *arena, const Launch *launch, const char *folder);
// Fails unless the launch has a buffer at this index.
void require_buffer(Failure *failure, const Launch *launch, size_t index);
// Prints a buffer's elements to standard output.
void print_buffer(Arena *arena, const Launch *launch, size_t index);
// Fails at the first element that is not as expected.
void check_expectations(Arena *arena, const Launch *launch);

#endif

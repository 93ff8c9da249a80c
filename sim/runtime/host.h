// What ROCm's runtime does for a kernel: it sets up the dispatch, answers host calls, by which HIP
// and Triton print and allocate, while it runs, and prints from the printf buffer once it has
// ended.
#ifndef WAVELC_SIM_HOST_H
#define WAVELC_SIM_HOST_H

#include "machine/machine.h"

// Sets up the buffers, the kernel arguments, the dispatch packet and the queue.
void prepare_dispatch(Machine *machine);

// Each gives the address for a hidden argument.
uint64_t map_printf_buffer(Machine *machine);
uint64_t map_hostcall_buffer(Machine *machine);
uint64_t map_heap(Machine *machine);

// When the wave interrupts the host.
void serve_hostcalls(const Wave *wave);

// Prints the records, and empties the buffer. Returns false at one that makes no sense.
bool drain_printf_buffer(const Machine *machine);

// Each gives the address for an explicit argument.
uint64_t map_image(Machine *machine, const ImageArgument *argument, uint64_t texels);
uint64_t map_sampler(Machine *machine, const Sampler *sampler);

#endif

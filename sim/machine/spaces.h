// Global memory, LDS and scratch, with every access checked.
#ifndef WAVELC_SIM_SPACES_H
#define WAVELC_SIM_SPACES_H

#include "machine.h"

// Global memory is cut into regions of 64 GiB, each with at most one allocation near its middle.
// So an address names its allocation, and no wild 32-bit offset reaches another.
#define REGION_BITS 36
#define REGION_MIDDLE(index) (((uint64_t)(index) << REGION_BITS) + (UINT64_C(1) << 35))
#define SCRATCH_ADDRESS REGION_MIDDLE(1) // What scratch resources point at. No access gets there.
#define CODE_OBJECT_ADDRESS REGION_MIDDLE(2)
#define FIRST_ALLOCATION_REGION 3
#define LDS_APERTURE (UINT64_C(1) << 48)
#define SCRATCH_APERTURE (UINT64_C(2) << 48)

// Makes the bytes reachable, and returns their address.
uint64_t map_allocation(Machine *machine, const char *name, Bytes contents, bool writable);

void fill_with_garbage(Machine *machine, void *bytes, size_t size);

// Where the scratch of a wave lies for the instructions that take its address.
static inline uint64_t wave_scratch_offset(const Wave *wave) {
    // From 1, so that code which forgets to add the offset is caught in the first wave too.
    return (uint64_t)(wave->index + 1) * wave->machine->scratch_size * wave->lane_count;
}

// A load may start inside an object and run past its end up to its own alignment, as compilers
// widen loads that cannot cross a page. It gets garbage there. `lane` is NO_LANE for a scalar.
void load_memory(const Wave *wave, uint64_t lane, Location from, void *bytes, unsigned size);
void store_memory(const Wave *wave, uint64_t lane, Location to, const void *bytes, unsigned size);

#endif

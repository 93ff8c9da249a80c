// A launch file: which kernel to run, over what grid, on which arguments, with what result.
#ifndef WAVELC_SIM_LAUNCH_H
#define WAVELC_SIM_LAUNCH_H

#include "data/files.h"
#include "data/image_descriptors.h"
#include "data/numbers.h"

enum {
    MAX_GROUP_SIZE = 1024
};

// How far a float may be from the expected one. Being within any of the three is enough.
typedef struct {
    bool is_given; // If not, the bits must be the same.
    double ulp;
    double relative;
    double absolute;
} Tolerance;

typedef struct {
    Image layout;          // Without an address.
    uint32_t channel_type; // These two in HSA's numbers.
    uint32_t channel_order;
} ImageArgument;

typedef struct {
    bool is_buffer;
    NumberType type;
    Bytes contents; // A buffer's elements, which the kernel changes in place, or the value.
    Bytes expected; // NULL bytes if nothing is expected.
    Bytes mask;     // The bits that are compared; NULL bytes for all.
    Tolerance tolerance;
    const ImageArgument *image; // If the buffer holds the texels of one.
    const Sampler *sampler;
} Argument;

typedef struct {
    const char *kernel;
    uint32_t groups[AXES];
    uint32_t group_size[AXES];
    uint32_t global_offset[AXES];
    uint32_t dimensions;
    uint32_t dynamic_lds;
    Argument *arguments;
    size_t argument_count;
} Launch;

Launch read_launch(Arena *arena, const char *path);

static inline uint32_t launch_items_per_group(const Launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

#endif

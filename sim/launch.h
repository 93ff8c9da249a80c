// A launch file: which kernel to run, over what grid, on which arguments, with what result.
#ifndef WAVELC_SIM_LAUNCH_H
#define WAVELC_SIM_LAUNCH_H

#include "files.h"
#include "numbers.h"

enum {
    AXES = 3,
    MAX_GROUP_SIZE = 1024,
};

typedef struct {
    bool is_buffer;
    NumberType type;
    Bytes contents; // A buffer's elements, which the kernel changes in place, or the value.
    Bytes expected; // NULL bytes if nothing is expected.
    double tolerance;
} Argument;

typedef struct {
    const char *kernel;
    uint32_t groups[AXES];
    uint32_t group_size[AXES];
    uint32_t dynamic_lds;
    Argument *arguments;
    size_t argument_count;
} Launch;

Launch read_launch(Arena *arena, const char *path);

static inline uint32_t launch_items_per_group(const Launch *launch) {
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

#endif

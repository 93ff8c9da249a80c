// What the files that read a launch share.
#ifndef WAVELC_SIM_LAUNCH_READER_H
#define WAVELC_SIM_LAUNCH_READER_H

#include "launch.h"

#include <jansson.h>

typedef struct {
    Arena *arena;
    const char *path;
    char place[32]; // Such as "args[2]: ".
} LaunchReader;

PRINTF_LIKE(2) _Noreturn void refuse_launch(const LaunchReader *reader, const char *format, ...);
// As json_unpack, but it refuses unknown keys: a mistyped "expect" must not pass for a match.
void unpack(const LaunchReader *reader, json_t *object, const char *format, ...);
uint32_t read_count(const LaunchReader *reader, const json_t *number, const char *name,
                    uint32_t least, uint32_t greatest);

// images.c

// Makes an image of a buffer.
void read_image(const LaunchReader *reader, json_t *object, Argument *buffer);
Argument read_sampler(const LaunchReader *reader, json_t *object);

#endif

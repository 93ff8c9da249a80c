// The command line of wavelc-run.
#ifndef WAVELC_SIM_OPTIONS_H
#define WAVELC_SIM_OPTIONS_H

#include "watch.h"

typedef struct {
    const char *code_path;
    const char *launch_path;
    const char *dump_folder;
    uint64_t max_steps;
    bool is_strict;
    bool traces;
    bool traces_one_wave;
    WaveName traced_wave;
    VEC(size_t) printed_buffers;
    bool prints_statistics;
} Options;

// False if the command line asked only for a text, which has been printed. A mistake unwinds
// through the arena's Failure.
bool parse_options(Arena *arena, int count, char **words, Options *options);

#endif

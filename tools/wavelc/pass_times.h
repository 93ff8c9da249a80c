// -time-passes: the mean time of each pass over all rounds, on standard error.
#ifndef WAVELC_TOOLS_PASS_TIMES_H
#define WAVELC_TOOLS_PASS_TIMES_H

#include "wavelc.h"

enum {
    MAX_TIMED_PASSES = 128
};

typedef struct {
    wavelc_pass_time passes[MAX_TIMED_PASSES];
    size_t count;
    unsigned rounds;
} PassTimes;

void add_pass_times(PassTimes *times, const wavelc_result *result);
void print_pass_times(const PassTimes *times);

#endif

#include "pass_times.h"

#include <stdio.h>
#include <sys/param.h>

// Every round runs the same passes in the same order.
void add_pass_times(PassTimes *times, const wavelc_result *result) {
    times->count = MIN(result->pass_time_count, MAX_TIMED_PASSES);
    for (size_t i = 0; i < times->count; i++) {
        times->passes[i].name = result->pass_times[i]->name;
        times->passes[i].seconds += result->pass_times[i]->seconds;
    }
    times->rounds++;
}

void print_pass_times(const PassTimes *times) {
    double total = 0;
    for (size_t i = 0; i < times->count; i++)
        total += times->passes[i].seconds;
    double to_microseconds = 1e6 / times->rounds;
    fputs("Pass execution timing report: wall time of one compilation\n", stderr);
    for (size_t i = 0; i < times->count; i++) {
        const wavelc_pass_time *pass = &times->passes[i];
        fprintf(stderr, "%12.1f us %5.1f%%  %s\n", pass->seconds * to_microseconds,
                100 * pass->seconds / total, pass->name);
    }
    fprintf(stderr, "%12.1f us 100.0%%  Total\n", total * to_microseconds);
}

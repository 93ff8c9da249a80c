// The steps of the scheduler. Each gives a new sequence for a block, as the indices of its nodes,
// and leaves the instructions where they are.
#ifndef WAVELC_SCHEDULE_STEPS_H
#define WAVELC_SCHEDULE_STEPS_H

#include "schedule/dependences.h"

// put_off.c. With `has_all_arithmetic`, unrolled dot products go round by round like matrix ones.
void put_off_until_needed(const BlockAnalyser *analyser, const BlockOrder *order,
                          bool has_all_arithmetic, uint32_t *sequence);

// retire.c. Returns whether anything moved far. If not, the sequence is not set.
bool retire_values_early(const BlockAnalyser *analyser, const BlockOrder *order,
                         uint32_t *sequence);

// pull_loads.c. The demand is to stay within the budget. Returns the results of all that was
// pulled, which is the most by which it can have grown.
Registers pull_loads_up(const BlockAnalyser *analyser, const BlockOrder *order, Registers budget,
                        uint32_t *sequence);

// A new order may take so many more registers than the old one, as long as that stays within the
// limits.
typedef struct {
    Registers extra;
    Registers limits;
} Headroom;

// interleave.c. It starts from the sequence that it is given.
void interleave_chains(const BlockAnalyser *analyser, const BlockOrder *order, Headroom headroom,
                       uint32_t *sequence);

#endif

// Which values and branches may differ between the lanes of a wave.
#ifndef WAVELC_IR_UNIFORMITY_H
#define WAVELC_IR_UNIFORMITY_H

#include "base/bitset.h"
#include "ir/loops.h"

// The sets live in the scratch arena, and do not cover values made later.
typedef struct {
    bool *divergent_values;    // A terminator counts when its lanes may part.
    uint64_t *divergent_loops; // Those that lanes may leave at different times or places.
    LoopId *nearest_divergent; // For each loop, the innermost divergent one around it, or itself.
} Uniformity;

// Needs a sorted, reducible function with no switch.
Uniformity find_uniformity(const Function *function, const Loops *loops);

// This speaks of the place where the value is made. A value that is uniform in a divergent loop
// still differs between lanes once they have left it; its users there count as divergent.
static inline bool is_divergent(const Uniformity *uniformity, ValueId value) {
    return uniformity->divergent_values[value];
}

// For a pass that seldom asks: `uniformity` starts zeroed, and is found at the first question.
bool is_divergent_on_demand(const Function *function, Uniformity *uniformity, ValueId value);

// Whether the way from one block to the other leaves a divergent loop.
bool leaves_divergent_loop(const Loops *loops, const Uniformity *uniformity, BlockId from,
                           BlockId to);

#endif

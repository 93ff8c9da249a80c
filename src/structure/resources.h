// Loops around the accesses and calls whose scalar operands may differ between lanes.
#ifndef WAVELC_STRUCTURE_RESOURCES_H
#define WAVELC_STRUCTURE_RESOURCES_H

#include "ir/uniformity.h"

// Returns whether it made any. The graph is then sorted again, and both analyses are out of date.
bool loop_over_varying_resources(Function *function, const Loops *loops,
                                 const Uniformity *uniformity);

#endif

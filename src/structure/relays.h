// For a function in which lanes would wait for very many blocks at once, each with a mask of its
// own. The blocks are cut into short stretches, and every edge that would pass the start of one is
// led to a relay there. A phi tells each lane's destination, so all wait for the next relay alone.
#ifndef WAVELC_STRUCTURE_RELAYS_H
#define WAVELC_STRUCTURE_RELAYS_H

#include "ir/function.h"

// Relays put phis between values and their uses. Those keep only the active lanes, hide constants
// from inline assembly, and cannot take a pair, so some functions must do without.
bool may_use_relays(const Function *function);
// Needs sorted blocks, and loops with a preheader and one latch. Leaves the blocks sorted.
void lead_edges_through_relays(Function *function);

#endif

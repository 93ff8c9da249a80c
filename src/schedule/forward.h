// Forward dataflow over the linear graph, for passes that insert instructions to keep a rule.
//
// Visiting a block gives the state after it and the edits that it needs. A block is visited again
// whenever the state before it grows, and its last visit's edits are applied at the end.
#ifndef WAVELC_SCHEDULE_FORWARD_H
#define WAVELC_SCHEDULE_FORWARD_H

#include "schedule/edits.h"

// States live in the scratch arena, and are never changed once returned.
typedef struct {
    void *context;
    const void *(*visit)(void *context, const void *state, Editor *editor);
    // Returns `known` itself if it already covers `arriving`.
    const void *(*merge)(void *context, const void *known, const void *arriving);
} ForwardPass;

void run_forward_pass(MirFunction *function, const ForwardPass *pass, const void *entry_state);

#endif

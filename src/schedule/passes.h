// The passes that order machine instructions, and make the order safe to run.
#ifndef WAVELC_SCHEDULE_PASSES_H
#define WAVELC_SCHEDULE_PASSES_H

#include "mir/mir.h"

void schedule_instructions(MirFunction *function);
void form_dual_issue(MirFunction *function);
void apply_memory_model(MirFunction *function);
void insert_waits(MirFunction *function);
void resolve_hazards(MirFunction *function);
void insert_clauses(MirFunction *function);
void insert_delays(MirFunction *function);

#endif

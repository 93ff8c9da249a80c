// The hazards that stand until some instruction clears them.
#ifndef WAVELC_SCHEDULE_STANDING_HAZARDS_H
#define WAVELC_SCHEDULE_STANDING_HAZARDS_H

#include "mir/mir.h"

// The first half of resolve_hazards.
void resolve_standing_hazards(MirFunction *function);

#endif

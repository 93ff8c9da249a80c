// The scheduler's last step, which hides the latency of vector arithmetic.
#ifndef WAVELC_SCHEDULE_INTERLEAVE_H
#define WAVELC_SCHEDULE_INTERLEAVE_H

#include "schedule/dependences.h"

// How many more registers the new order may take than the old one.
typedef struct {
    int vgprs;
    int sgprs;
} Headroom;

// `order` is the analysis of the block as it stands, and is out of date afterwards.
void interleave_chains(const BlockAnalyser *analyser, BlockId block, const BlockOrder *order,
                       Headroom headroom);

#endif

// What to do with the innermost loops that test at the bottom and run a constant number of times.
#ifndef WAVELC_OPT_UNROLL_POLICY_H
#define WAVELC_OPT_UNROLL_POLICY_H

#include "opt/induction.h"
#include "opt/loop_shape.h"

// Some trips in a row, then a loop of the rest, and then perhaps the last trip by itself.
typedef struct {
    LoopShape shape;
    ValueId counter; // The phi that the branch back tests.
    Induction induction;
    uint32_t before;
    uint32_t factor; // Copies of the body in the loop that stays, or 0 if none does.
    ValueId last;    // The counter's value on the last trip, if that is peeled.
} UnrollPlan;

typedef VEC(UnrollPlan) UnrollPlans;

// The loops must be normalised. The plans are in the scratch arena.
UnrollPlans plan_unrolling(Function *function, const Loops *loops);

#endif

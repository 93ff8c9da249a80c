// Tidies the counters of a normalised loop, so that each needs only one register.
#ifndef WAVELC_OPT_COUNTERS_H
#define WAVELC_OPT_COUNTERS_H

#include "opt/fold.h"
#include "opt/loop_shape.h"

// Turns the test `i == n` into `i + step == n + step`, so that `i` need not outlive its step. The
// folder must be building in the preheader.
void test_after_step(Folder *preheader, const Loops *loops, const LoopShape *shape);

// Moves the latch's test, and the step of the counter that it tests, down to their first users. The
// old and the new value can then share a register.
void delay_step(const Function *function, const LoopShape *shape);

// Makes one of the counters that have the same start and step. Returns whether it replaced any; the
// caller must then resolve operands.
bool merge_equal_counters(Function *function, const LoopShape *shape);

#endif

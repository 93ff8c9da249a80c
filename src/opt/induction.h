// Counters of loops that test at the bottom. It takes no loop analysis to recognise one: a phi of
// two values, one of which is the phi plus a constant.
#ifndef WAVELC_OPT_INDUCTION_H
#define WAVELC_OPT_INDUCTION_H

#include "ir/function.h"

typedef struct {
    ValueId start;
    ValueId next; // The phi plus the step.
    int64_t step;
    // If the branch back tests the counter, it is taken when `tested predicate bound` holds.
    // Otherwise `bound` is NO_VALUE.
    ValueId tested; // The phi, or `next`.
    ValueId bound;
    unsigned predicate;
} Induction;

// False if the phi is not a counter. It may be asked in the middle of a rewrite.
bool match_induction(const Function *function, ValueId phi, Induction *induction);

// How many times the header runs unless another exit is taken, or 0 if that is not a known
// constant. When it is known, the counter never wraps as a signed number.
uint64_t induction_trip_count(const Function *function, const Induction *induction);

// The counter's value when the header has run so many times before. Its start must be a constant.
ValueId induction_on_trip(Function *function, const Induction *induction, uint64_t trip);

#endif

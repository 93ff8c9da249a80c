// A select that holds a float to one side of a constant, as in `x > c ? x : c`.
#ifndef WAVELC_IR_FLOAT_BOUND_H
#define WAVELC_IR_FLOAT_BOUND_H

#include "ir/function.h"

typedef struct {
    Op op; // IR_MINNUM or IR_MAXNUM, or IR_NONE if the select is no such thing.
    ValueId number;
    ValueId bound;
} FloatBound;

// The operation gives what the select does, unless the number is a signalling NaN or a denormal
// that the operation flushes. Those are for the caller to rule out.
FloatBound match_float_bound(const Function *function, const Value *select);

#endif

// The clean-up: what raw IR needs to become as good as optimised IR. Each pass takes and leaves
// sorted blocks, and all but the first two need a reducible graph.
#ifndef WAVELC_OPT_PASSES_H
#define WAVELC_OPT_PASSES_H

#include "ir/function.h"

void inline_calls(Function *function);
void lower_switches(Function *function);
void infer_address_spaces(Function *function);
void promote_allocas(Function *function);
// Also takes small arrays with variable indices, so it is for when unrolling has had its turn.
void promote_indexed_allocas(Function *function);
void simplify_cfg(Function *function);
void simplify(Function *function);
void rotate_loops(Function *function);
void unroll_loops(Function *function);
void form_vector_phis(Function *function);

// These keep legal IR legal (ir/legal.h).
void hoist_invariants(Function *function);
void sink_into_branches(Function *function);
void simplify_legal(Function *function);
// Removes constant branches and needless blocks, and makes no selects.
void tidy_cfg(Function *function);
// The same for just before `simplify`, which resolves all operands anyway.
void tidy_cfg_unresolved(Function *function);

#endif

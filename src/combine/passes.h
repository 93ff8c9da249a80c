// The combining passes, in the order in which they run. Each takes legal IR (ir/legal.h) and
// leaves legal IR. What they make unused stays until sink_index_arithmetic.
#ifndef WAVELC_COMBINE_PASSES_H
#define WAVELC_COMBINE_PASSES_H

#include "ir/function.h"

void narrow_image_reads(Function *function);
// Sets `access.object`, and ACCESS_UNCLOBBERED where nothing can have written what a load reads.
void annotate_accesses(Function *function);
// Splits addresses into a base, a 32-bit offset and `access.offset`, which accesses then share.
void split_addresses(Function *function);
// Makes one access of loads, or of stores, that lie side by side.
void merge_accesses(Function *function);
// Packs bytes and halves from where they first were, which may leave nothing to do.
void combine_bytes(Function *function);
// Does the arithmetic on the two halves of a dword with packed instructions.
void pack_integer_pairs(Function *function);
// Forms fused multiply-adds and 24-bit multiplies.
void combine_multiplies(Function *function);
// Pairs independent float operations into packed ones, where that saves instructions.
void pack_float_pairs(Function *function);
// Lets the loads under a row of conditions be in flight at once.
void sink_past_gates(Function *function);
// Drops unused instructions, and moves cheap arithmetic on indices down to where it is needed.
void sink_index_arithmetic(Function *function);
// Lets one lane make an atomic update that all lanes ask for alike.
void combine_uniform_atomics(Function *function);

#endif

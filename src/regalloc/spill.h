// What the parts of the allocator ask about spilled values.
#ifndef WAVELC_REGALLOC_SPILL_H
#define WAVELC_REGALLOC_SPILL_H

#include "regalloc/allocator.h"

// Must come before the file is coloured.
struct Spiller *new_spiller(Allocator *allocator, const RegisterFile *file);

// Whether a value is made again rather than stored, and from which bits.
bool is_spilled_as_constant(const RegisterFile *file, DwordId value, uint32_t *bits);
// Whether a value is stored on the way into a loop that contains the block.
bool is_stored_before_loop(const RegisterFile *file, DwordId value, BlockId block);
// The place in memory of a value that is accessed there at `position`.
Location spill_location(const Allocator *allocator, const RegisterFile *file, DwordId value,
                        Position position);
// A move that fetches a value from `reg`, or, for NO_REGISTER, from wherever it was spilled.
Move fetch_value(const Allocator *allocator, const RegisterFile *file, DwordId value, unsigned reg,
                 Location to);

// Numbers the file's spilled values in `homes`, and sets its spill_slots.
void assign_spill_slots(Allocator *allocator, RegisterFile *file);

#endif

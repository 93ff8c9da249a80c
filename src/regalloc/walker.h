// The state of the walk that colours one register file, and the steps that change it.
#ifndef WAVELC_REGALLOC_WALKER_H
#define WAVELC_REGALLOC_WALKER_H

#include "regalloc/allocator.h"

typedef struct {
    DwordId value;
    uint16_t origin; // Its register before the parallel copy, or NO_REGISTER.
} Mover;

// What it costs to spill a register's value. That changes slowly, so it is kept for a while.
typedef struct {
    DwordId value;
    Position until;
    unsigned cost;
} Eviction;

typedef struct {
    Allocator *allocator;
    RegisterFile *file;
    Dword *values;
    BlockId block;
    BlockId previous_block; // Whose state the registers hold between blocks, or NOT_FOUND.
    uint32_t inst;
    Position now;
    bool crowded; // The block needs more registers than there are.
    // Two instructions can issue together only if one result is even and the other odd.
    bool cares_for_pairs;
    bool may_pair;      // Said of the present instruction.
    unsigned last_half; // The result of the last one that may.
    // On gfx12, writing a pair of SGPRs that the vector unit has ever read costs a wait.
    bool shuns_vector_sources;
    FileSet vector_sources;
    bool may_replay;     // Loads, after a page fault.
    bool at_block_entry; // Changes cost no moves here: the edges make them.

    DwordId holders[FILE_SIZE];
    FileSet occupied;
    Position free_since[FILE_SIZE]; // Later than now while a replayed load may still read it.
    Position claim_start[FILE_SIZE];
    uint32_t calls_left;
    Position next_call;
    Eviction *evictions; // For each register, if the file may spill.
    VEC(Mover) movers;
    uint32_t first_move; // Of the parallel copy that is being put together.
} Walker;

static inline void put_value(Walker *walker, DwordId value, unsigned reg) {
    walker->holders[reg] = value;
    walker->values[value].reg = (uint16_t)reg;
    walker->values[value].last_reg = (uint16_t)reg;
    set_add(&walker->occupied, reg);
    if (reg >= walker->file->height && set_has(&walker->file->allowed, reg))
        walker->file->height = reg + 1;
}

static inline void release_value(Walker *walker, DwordId value) {
    unsigned reg = walker->values[value].reg;
    if (reg == NO_REGISTER)
        return;
    walker->holders[reg] = 0;
    walker->values[value].reg = NO_REGISTER;
    walker->free_since[reg] = walker->now;
    set_remove(&walker->occupied, reg);
}

static inline void release_dwords(Walker *walker, TempId temp, DwordMask dwords) {
    DwordId first = walker->allocator->temps[temp].first_value;
    for (; dwords; dwords &= dwords - 1)
        release_value(walker, first + trailing_zeros(dwords));
}

// colour.c. `dying` is that of the instruction's operands.

void colour_inst(Walker *walker, Inst *inst, const DwordMask *dying);
// A phi keeps its temporaries, for edges.c.
void place_phi(Walker *walker, Inst *phi, const DwordMask *dying);

// placement.c. `locked` registers are neither chosen nor emptied.

// Adds a move to the parallel copy, from where the value was before it began.
void copy_value_to(Walker *walker, DwordId value, unsigned reg);
// Takes a value out of its register. It needs another by the time of finish_copy, or is spilled.
void lift_value(Walker *walker, DwordId value);
void clear_window(Walker *walker, unsigned base, unsigned width);
// Finds places for the lifted values, and inserts the parallel copy before the instruction.
void finish_copy(Walker *walker, const FileSet *locked);

// These return the first register of a window, or NO_REGISTER.
// The lowest that is not locked, whatever it holds.
unsigned lowest_window(const Walker *walker, unsigned width, const FileSet *locked);
// An empty one below the target.
unsigned find_free_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked);
// An empty one in which a value that is in no group can stay for all its life.
unsigned choose_lone_register(Walker *walker, DwordId value, const FileSet *locked);
// The one that takes the fewest moves to hold these values.
unsigned choose_window(Walker *walker, DwordId first, unsigned width, const FileSet *locked);
// The same for a temporary that is being born, with regard to its group.
unsigned choose_window_for_result(Walker *walker, TempId temp, const FileSet *locked);

// spill.c

// Grows with the distance to the next use, and is larger for values that cost less to spill.
uint64_t spill_appeal(Walker *walker, DwordId value);
// Gives up the register that a lifted value had, storing it if need be.
void spill_value(Walker *walker, DwordId value, unsigned origin);
// The same for a value that is still in its register.
void drop_value(Walker *walker, DwordId value);
// These know nothing unless the file may spill.
bool is_read_in_tuple(const Walker *walker, DwordId value);
unsigned register_at_loop_start(const Walker *walker, DwordId value);
bool are_next_read_together(const Walker *walker, DwordId a, DwordId b);
// These adjust the state that a block with several predecessors takes over from one of them.
void spill_before_phis(Walker *walker);
void reload_after_phis(Walker *walker);

#endif

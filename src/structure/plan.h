// How a wave walks a function whose lanes may go different ways.
//
// The blocks are numbered so that each loop is contiguous, and so is all that a block dominates.
// Where lanes part, the wave takes the earliest block that any of them is bound for, and the others
// wait. It never passes a block where lanes may be waiting. Uniform branches stay what they are.
// This is the partial linearisation of Moll and Hack, with a mask of waiting lanes for each block.
#ifndef WAVELC_STRUCTURE_PLAN_H
#define WAVELC_STRUCTURE_PLAN_H

#include "ir/uniformity.h"

typedef struct {
    // Lanes may be waiting for this block, so the wave enters through a gate that sets EXEC.
    bool gated;
    // Where the wave goes if the gate finds no lanes, or NO_BLOCK if there are always some.
    BlockId skip_to;
    // A block whose lanes are exactly those that arrive here, or NO_BLOCK. The gate then restores
    // that block's EXEC, and nobody needs to note who is waiting.
    BlockId rejoins;
    // For a plain `else`: the block with the branch, or NO_BLOCK. The wave arrives with exactly
    // the lanes of the other side, so the gate takes the rest of that block's.
    BlockId completes;
    bool lanes_are_saved; // A later block rejoins or completes this one.

    // Where lanes part: the successor whose lanes stay in EXEC, if the wave goes straight there.
    BlockId stays;
    // Where the wave goes after an unconditional branch, and where lanes part and none stay.
    BlockId next;

    bool is_header;
    uint16_t loop_depth;
    IndexList divergent_exits; // For the header of a loop that lanes leave at different times.
} BlockPlan;

typedef struct WavePlan {
    BlockPlan *blocks;
    // A conditional branch counts if the wave must treat it as parting its lanes.
    bool *divergent_values;
} WavePlan;

// Renumbers the blocks and fills in plan->blocks. `leaves_apart` holds the terminators of the
// headers of the divergent loops. With `may_give_up`, it returns false if lanes wait for so many
// blocks at once that their masks would take more than linear time and code.
bool plan_wave(Function *function, const Loops *loops, const uint64_t *leaves_apart,
               bool may_give_up, WavePlan *plan);

#endif

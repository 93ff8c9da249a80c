// The state of the control flow during selection, shared by control.c and phis.c.
#ifndef WAVELC_SELECT_FLOW_H
#define WAVELC_SELECT_FLOW_H

#include "select/variables.h"

// The operand of a loop's LINEAR_PHI that the latch has yet to fill.
typedef struct {
    uint64_t key;
    Operand *from_latch;
} Carried;

typedef struct {
    BlockId entrance; // The machine block where the wave arrives: the gate, or else the body.
    BlockId body;
    BlockId preheader;      // The machine block before the innermost loop, or NO_BLOCK.
    VariableLists arrivals; // One for each linear edge into the entrance so far.
    Inst *vector_phis;      // One for each phi, with OP_NONE for the scalar ones.
    Operand saved_lanes;
    VEC(Carried) carried; // For a header, sorted by key.
} BlockFlow;

typedef struct Flow {
    BlockFlow *blocks;         // By IR block.
    const Variable *variables; // In the current block.
    Operand known_lanes;       // A temporary that equals EXEC, or OPERAND_NONE.
    uint32_t *last_visit;      // By value, for the searches that predict a phi's register file.
    uint32_t visit;
} Flow;

// Adds the logical edge from the current block, and gives the target's phis their values for it.
const Variable *pass_to_phis(Selector *selector, const Variable *variables, BlockId target);
// Takes the scalar phis' values out of the variables, and places the vector phis.
void receive_phis(Selector *selector, BlockId block);
// Gives a LINEAR_PHI to each variable that changes from one round of the loop to the next.
void carry_into_loop(Selector *selector, BlockId header);
void carry_round_loop(Selector *selector, const Variable *variables, BlockId header);

#endif

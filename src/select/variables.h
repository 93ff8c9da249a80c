// Scalar values on their way to a later block: the mask of the lanes that wait for it, and what its
// scalar phis will be. The wave may reach that block by other edges than the lanes do, so these are
// carried along the linear graph like variables, and get a LINEAR_PHI where its edges meet.
#ifndef WAVELC_SELECT_VARIABLES_H
#define WAVELC_SELECT_VARIABLES_H

#include "select/selector.h"

// A list sorted by key. Lists are never changed, and share their tails. A mask of waiting lanes
// that is not in the list is 0, and a phi that is not is undefined.
typedef struct Variable {
    uint64_t key;
    Operand value;
    const struct Variable *next;
} Variable;

typedef VEC(const Variable *) VariableLists;

static inline uint64_t lanes_key(BlockId block) {
    return (uint64_t)block << 32;
}

static inline uint64_t phi_key(BlockId block, uint32_t phi_index) {
    return lanes_key(block) + 1 + phi_index;
}

// The list from the first variable whose key is at least this one.
const Variable *variables_from(const Variable *list, uint64_t key);
// For a variable that is not in the list, 0 or OPERAND_NONE.
Operand variable_value(const Selector *selector, const Variable *list, uint64_t key);
// Makes `*rest` a list with that variable, and returns where the list goes on after it. Setting
// variables from there in the order of their keys copies the list only once.
const Variable **set_variable(Selector *selector, const Variable **rest, uint64_t key,
                              Operand value);
// One list for the current block, from one for each of its linear predecessors.
const Variable *merge_variables(Selector *selector, VariableLists *arrivals);

#endif

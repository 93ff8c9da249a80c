// Liveness and register demand of a function in SSA form. Each dword of a temporary lives and dies
// by itself. Vector registers are live along the logical graph, scalar ones along the linear one.
#ifndef WAVELC_MIR_LIVENESS_H
#define WAVELC_MIR_LIVENESS_H

#include "mir/mir.h"

// A bit for each dword of a temporary.
typedef uint32_t DwordMask;

typedef struct {
    TempId temp;
    DwordMask dwords;
} LiveTemp;

typedef VEC(LiveTemp) LiveList; // Sorted by temporary.

typedef struct {
    // Each graph has a list for each block, of the temporaries that are live along it.
    LiveList *live_in[GRAPH_COUNT];  // Without the results of the block's phis.
    LiveList *live_out[GRAPH_COUNT]; // With what the phis of its successors take from it.
    BlockId *def_block;              // For each temporary.
} Liveness;

// Takes time in proportion to the function and the lists. The result is in the scratch arena.
Liveness find_liveness(const MirFunction *function);

DwordMask live_list_find(const LiveList *list, TempId temp);

// Steps through the temporaries in which two lists differ. Neighbouring blocks differ in few.
typedef struct {
    const LiveList *from;
    const LiveList *to;
    uint32_t from_index;
    uint32_t to_index;
} LiveChanges;

// Gives the next such temporary, with the dwords that it has in `to`.
bool next_live_change(LiveChanges *changes, LiveTemp *change);

static inline Graph temp_graph(Temp temp) {
    return temp.file == OPERAND_SGPR || temp.flags & TEMP_WHOLE_WAVE ? GRAPH_LINEAR : GRAPH_LOGICAL;
}

static inline DwordMask operand_dword_mask(Operand operand) {
    return (DwordMask)(((UINT64_C(1) << operand.dwords) - 1) << operand.part);
}

// Whether a source keeps a temporary alive.
static inline bool operand_reads_temp(Operand source) {
    return operand_is_temp(source) && !(source.flags & (REGISTER_UNDEF | REGISTER_IMPLICIT_DEF));
}

// Registers in use, indexed by OPERAND_SGPR, OPERAND_VGPR and OPERAND_AGPR.
typedef struct {
    uint32_t registers[OPERAND_AGPR + 1];
} Demand;

// What is live at one point, for walking a block backwards from its live_out.
typedef struct {
    const Temp *temps;
    DwordMask *dwords; // For each temporary.
    Demand demand;
} LiveSet;

LiveSet live_set_new(const MirFunction *function);
void live_set_add_list(LiveSet *set, const LiveList *list);
// After a walk, removing the block's live_in leaves the set empty for the next block.
void live_set_remove_list(LiveSet *set, const LiveList *list);
// From just after an instruction to just before it.
void live_set_step_back(LiveSet *set, const Inst *inst);

// Nearly every mask is 0 or 1, and a baseline x86-64 has no instruction that counts bits.
static inline unsigned count_dwords(DwordMask mask) {
    return mask <= 1 ? mask : count_ones(mask);
}

static inline void live_set_add(LiveSet *set, TempId temp, DwordMask dwords) {
    set->demand.registers[set->temps[temp].file] += count_dwords(dwords & ~set->dwords[temp]);
    set->dwords[temp] |= dwords;
}

static inline void live_set_remove(LiveSet *set, TempId temp) {
    set->demand.registers[set->temps[temp].file] -= count_dwords(set->dwords[temp]);
    set->dwords[temp] = 0;
}

#endif

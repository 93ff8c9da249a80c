// Liveness of a function in SSA form. Each dword of a temporary lives and dies by itself. Vector
// registers are live along the logical graph, scalar ones along the linear one.
//
// Only the dwords of temporaries that are read outside their block have a bit. The bits of one
// temporary lie in one word, and the temporaries of a word share their file and their graph.
#ifndef WAVELC_MIR_LIVENESS_H
#define WAVELC_MIR_LIVENESS_H

#include "mir/mir.h"

enum {
    LIVE_WORD_BITS = 64
};

// A bit for each dword of a temporary.
typedef uint32_t DwordMask;

typedef struct {
    TempId temp;
    DwordMask dwords;
} LiveTemp;

typedef struct {
    uint32_t index;
    OperandKind file;
    uint64_t bits;
} LiveWord;

typedef VEC(LiveWord) LiveList; // The words that are not 0, in order.

typedef struct {
    // Each graph has a list for each block, of what is live along it.
    LiveList *live_in[GRAPH_COUNT];  // Without the results of the block's phis.
    LiveList *live_out[GRAPH_COUNT]; // With what the phis of its successors take from it.
    const Temp *temps;
    BlockId *def_block;  // For each temporary.
    uint32_t *first_bit; // For each temporary, or 0. Word 0 is in no list.
    IndexList owners;    // The temporary of each bit.
} Liveness;

// Takes time in proportion to the function and the lists. The result is in the scratch arena.
Liveness find_liveness(const MirFunction *function);

DwordMask live_dwords(const Liveness *liveness, const LiveList *list, TempId temp);

// Steps through the temporaries in which two lists differ. Neighbouring blocks differ in few.
typedef struct {
    const Liveness *liveness;
    const LiveList *from; // NULL for an empty one.
    const LiveList *to;
    uint32_t from_index;
    uint32_t to_index;
    LiveWord word;      // As it is in `to`.
    uint64_t differing; // The bits of that word that are still to come.
} LiveChanges;

// Gives the next such temporary, with the dwords that it has in `to`.
bool next_live_change(LiveChanges *changes, LiveTemp *change);

// Declares `live`, a LiveTemp. The temporaries of each file come in order.
#define FOR_EACH_LIVE(live, owner, list)                                                           \
    for (LiveChanges live##_rest = {.liveness = (owner), .to = (list)}; live##_rest.to;            \
         live##_rest.to = NULL)                                                                    \
        for (LiveTemp live; next_live_change(&live##_rest, &(live));)

static inline Graph temp_graph(Temp temp) {
    return temp.file == OPERAND_SGPR || temp.flags & TEMP_WHOLE_WAVE ? GRAPH_LINEAR : GRAPH_LOGICAL;
}

// It means nothing unless the operand is a register.
static inline DwordMask operand_dword_mask(Operand operand) {
    return (DwordMask)((UINT64_C(1) << operand.dwords) - 1) << operand.part % 32;
}

// Whether a source keeps a temporary alive.
static inline bool operand_reads_temp(Operand source) {
    return operand_is_temp(source) && !(source.flags & (REGISTER_UNDEF | REGISTER_IMPLICIT_DEF));
}

// 0 for any other operand, with no branch. Registers and constants follow no pattern, so it is
// quicker for a sweep to work on the unused item 0 of its tables than to ask.
static inline TempId temp_named_by(Operand operand) {
    return operand.temp & -(TempId)operand_is_register(operand);
}

// Registers in use, indexed by OPERAND_SGPR, OPERAND_VGPR and OPERAND_AGPR.
typedef struct {
    uint32_t registers[OPERAND_AGPR + 1];
} Demand;

// Nearly every mask is 0 or 1, and a baseline x86-64 has no instruction that counts bits.
static inline unsigned count_dwords(DwordMask mask) {
    return mask <= 1 ? mask : count_ones(mask);
}

#endif

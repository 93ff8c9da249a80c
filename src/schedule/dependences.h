// What holds the instructions of one block in SSA form in their order, for the scheduler.
#ifndef WAVELC_SCHEDULE_DEPENDENCES_H
#define WAVELC_SCHEDULE_DEPENDENCES_H

#include "mir/liveness.h"

typedef enum {
    MOVES_FREELY, // Only its operands hold it.
    MOVES_AS_LOAD,
    STAYS_AS_STORE,
    STAYS_AS_BARRIER, // Nothing moves across it.
} Mobility;

typedef struct {
    unsigned vgprs;
    unsigned sgprs;
} Registers;

static inline Registers sum_of(Registers a, Registers b) {
    return (Registers){a.vgprs + b.vgprs, a.sgprs + b.sgprs};
}

// The counts may wrap, if a later sum makes up for it.
static inline Registers difference_of(Registers a, Registers b) {
    return (Registers){a.vgprs - b.vgprs, a.sgprs - b.sgprs};
}

static inline Registers highest_of(Registers a, Registers b) {
    return (Registers){MAX(a.vgprs, b.vgprs), MAX(a.sgprs, b.sgprs)};
}

// One for each instruction. Those between which SCC is live form a group, which moves as one. Its
// first node speaks for it.
typedef struct {
    uint32_t group_start;
    uint32_t group_end;
    // A load may not go before this many of the block's instructions.
    uint32_t earliest;
    uint32_t first_read;
    Registers results; // All that it writes. AGPRs count as VGPRs here, and nowhere else.
    Registers lasting; // The part of its results that outlives the block.
    Registers demand;  // In use just after it.
    uint8_t mobility;
    uint8_t last_uses;  // A bit for each of the first sources that ends a vector register's life.
    bool store_follows; // See find_following_stores.
} Node;

// A source that is a temporary.
typedef struct {
    TempId temp;
    DwordMask mortal; // The dwords that it reads and that do not outlive the block.
    uint32_t reader;
    uint32_t origin; // The node that defines it, or else the one after the last.
    bool is_vgpr;
    bool is_sgpr;
    uint8_t last_use; // Its bit in `last_uses`, if it has one.
} Read;

typedef struct {
    const MirFunction *function;
    Liveness liveness;
    uint64_t *live_out; // The words of the block that is being analysed.
    DwordMask *seen;    // For each temporary. All 0 between sweeps.
    uint32_t *numbers;  // For each temporary, that of its definition.
    uint32_t next_number;
} BlockAnalyser;

typedef struct {
    const Inst *insts;
    Node *nodes; // With one more, at which the reads end.
    Read *reads;
    uint32_t count;
    uint32_t first_number; // Each analysis gives its instructions new numbers.
    Registers at_end;
    Registers peak;
    unsigned load_count;
    uint32_t loads_end;     // One past the last load.
    uint32_t far_loads_end; // The same for the vector loads from beyond LDS.
    bool has_lds_load;
    bool has_products; // Of matrices.
} BlockOrder;

// `read` points at each read of the nodes from `first` up to `end`.
#define FOR_EACH_READ(read, order, first, end)                                                     \
    for (const Read *read = &(order)->reads[(order)->nodes[first].first_read],                     \
                    *read##_end = &(order)->reads[(order)->nodes[end].first_read];                 \
         (read) < read##_end; (read)++)

// All that these make is in the scratch arena.
BlockAnalyser new_block_analyser(const MirFunction *function);
BlockOrder analyse_order(BlockAnalyser *analyser, BlockId block);

// Sets the nodes' demand and last uses as if they ran in this sequence, or in their own for NULL.
// Returns the peak.
Registers measure_demand(const BlockAnalyser *analyser, const BlockOrder *order,
                         const uint32_t *sequence);
// Marks the loads whose memory a store may overwrite before the next barrier.
void find_following_stores(const BlockOrder *order);

// Fences, waits and the barriers of a work-group only order accesses to memory.
static inline bool stops_arithmetic(const Node *node, const Inst *inst) {
    if (node->mobility != STAYS_AS_BARRIER)
        return false;
    switch (inst->opcode) {
    case OP_ATOMIC_FENCE:
    case OP_S_WAITCNT:
    case OP_S_WAIT_DSCNT:
    case OP_S_BARRIER:
    case OP_S_BARRIER_SIGNAL:
    case OP_S_BARRIER_WAIT: return inst->flags & INST_BUNDLED;
    default: return true;
    }
}

// The node that defines a source, or NOT_FOUND.
static inline uint32_t origin_of(const BlockAnalyser *analyser, const BlockOrder *order,
                                 Operand source) {
    if (!operand_reads_temp(source))
        return NOT_FOUND;
    uint32_t index = analyser->numbers[source.temp] - order->first_number;
    return index < order->count ? index : NOT_FOUND;
}

#endif

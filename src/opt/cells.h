// Which allocas can live in registers, and how each falls apart into cells: runs of bytes that no
// access cuts through. src/opt/sroa.c makes an SSA variable of each cell.
#ifndef WAVELC_OPT_CELLS_H
#define WAVELC_OPT_CELLS_H

#include "ir/function.h"

enum {
    MAX_INDEXED_CELLS = 32,
    MAX_TRANSFER_BYTES = 512, // Of a memcpy or a memset.
};

typedef struct {
    uint32_t offset;
    uint32_t size;
    Type type;
} Cell;

typedef struct {
    uint32_t size;
    bool stays; // In memory.
    // If an access has a variable index, the type of all cells, which are then of one size.
    Type indexed_type;
    uint32_t indexed_accesses;
    uint64_t strides;  // The scales of the variable indices, or-ed together.
    bool *cut_before;  // For each byte and the end.
    uint32_t *cell_at; // For each byte.
} Slot;

// Where a pointer into an alloca points.
typedef struct {
    uint32_t slot;   // One more than its place in `slots`, or 0 for any other value.
    int32_t offset;  // The constant part.
    bool is_indexed; // There is a variable part too.
} SlotPointer;

typedef struct {
    VEC(Slot) slots;
    VEC(Cell) cells;
    SlotPointer *pointers; // For each value.
    uint32_t pointer_count;
    IndexList accesses; // The instructions that read or write a slot.
    bool leaves_allocas;
} CellPlan;

// There are no cells if no alloca can go. The plan lives in the scratch arena.
CellPlan plan_cells(const Function *function, bool takes_indexed);

// The slot that the value points into, if that slot is promoted. Otherwise NULL.
static inline const Slot *promoted_slot(const CellPlan *plan, ValueId id) {
    if (id >= plan->pointer_count || !plan->pointers[id].slot)
        return NULL;
    const Slot *slot = &plan->slots.items[plan->pointers[id].slot - 1];
    return slot->stays ? NULL : slot;
}

// A memcpy or memset moves dwords, and then bytes. This is the type of the piece at `offset`.
static inline Type transfer_piece(uint32_t offset, uint32_t length) {
    return length - offset >= 4 ? TYPE_I32 : TYPE_I8;
}

// How many bytes a load, a store, or a memcpy or memset of constant length touches.
uint64_t accessed_bytes(const Function *function, const Value *access);

#endif

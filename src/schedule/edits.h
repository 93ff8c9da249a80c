// Notes insertions and deletions in a block, and makes them all in one sweep.
#ifndef WAVELC_SCHEDULE_EDITS_H
#define WAVELC_SCHEDULE_EDITS_H

#include "mir/mir.h"

typedef struct {
    uint32_t index;
    Inst inserted; // With OP_NONE, the instruction at `index` is deleted instead.
} Edit;

// Edits are made in the order of the block.
typedef struct {
    MirFunction *function;
    const MirBlock *block;
    VEC(Edit) edits;
} Editor;

// The index may be the block's length. Inside a bundle or a dual-issue pair, it goes before that.
void insert_before(Editor *editor, uint32_t index, Inst inst);
void delete_at(Editor *editor, uint32_t index);
void begin_edits(Editor *editor, const MirBlock *block);
void apply_edits(const Editor *editor, MirBlock *block);

// An instruction whose only operand is a 16-bit immediate.
Inst new_immediate_inst(MirFunction *function, Opcode opcode, unsigned immediate);

#endif

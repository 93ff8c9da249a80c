// Forward dataflow over the linear graph, for passes that insert instructions to keep a rule.
//
// Visiting a block gives the state after it and the edits that it needs. A block is visited again
// whenever the state before it grows, and its last visit's edits are applied at the end.
#ifndef WAVELC_SCHEDULE_FORWARD_H
#define WAVELC_SCHEDULE_FORWARD_H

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
// For a pass that edits one block at a time, with no dataflow.
void begin_edits(Editor *editor, const MirBlock *block);
void apply_edits(const Editor *editor, MirBlock *block);

// States live in the scratch arena, and are never changed once returned.
typedef struct {
    void *context;
    const void *(*visit)(void *context, const void *state, Editor *editor);
    // Returns `known` itself if it already covers `arriving`.
    const void *(*merge)(void *context, const void *known, const void *arriving);
} ForwardPass;

void run_forward_pass(MirFunction *function, const ForwardPass *pass, const void *entry_state);

// An instruction whose only operand is a 16-bit immediate.
Inst new_immediate_inst(MirFunction *function, Opcode opcode, unsigned immediate);

#endif

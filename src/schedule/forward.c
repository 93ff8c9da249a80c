#include "schedule/forward.h"

#include "base/worklist.h"

void run_forward_pass(MirFunction *function, const ForwardPass *pass, const void *entry_state) {
    uint32_t count = function->blocks.count;
    Editor *editors = NEW_ARRAY(function->scratch, Editor, count);
    const void **states = NEW_ARRAY(function->scratch, const void *, count);
    Worklist pending = worklist_new(function->scratch, count);
    states[ENTRY_BLOCK] = entry_state;
    worklist_add(&pending, ENTRY_BLOCK);
    // Always taking the earliest block settles a loop before going on to what follows it.
    while (pending.count) {
        BlockId id = worklist_take(&pending);
        Editor *editor = &editors[id];
        editor->function = function;
        begin_edits(editor, mir_block(function, id));
        const void *after = pass->visit(pass->context, states[id], editor);
        VEC_FOR_EACH (successor, &editor->block->successors[GRAPH_LINEAR]) {
            const void *known = states[*successor];
            states[*successor] = known ? pass->merge(pass->context, known, after) : after;
            if (states[*successor] != known)
                worklist_add(&pending, *successor);
        }
    }
    for (BlockId id = 0; id < count; id++)
        apply_edits(&editors[id], mir_block(function, id));
}

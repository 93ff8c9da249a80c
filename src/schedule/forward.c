#include "schedule/forward.h"

#include "base/bitset.h"

void run_forward_pass(MirFunction *function, const ForwardPass *pass, const void *entry_state) {
    uint32_t count = function->blocks.count;
    Editor *editors = NEW_ARRAY(function->scratch, Editor, count);
    const void **states = NEW_ARRAY(function->scratch, const void *, count);
    uint64_t *pending = bitset_new(function->scratch, count);
    states[ENTRY_BLOCK] = entry_state;
    bitset_add(pending, ENTRY_BLOCK);
    // Always taking the earliest block settles a loop before going on to what follows it.
    for (BlockId id = 0; id < count;) {
        bitset_remove(pending, id);
        Editor *editor = &editors[id];
        editor->function = function;
        begin_edits(editor, mir_block(function, id));
        const void *after = pass->visit(pass->context, states[id], editor);
        BlockId earliest = id;
        VEC_FOR_EACH (successor, &editor->block->successors[GRAPH_LINEAR]) {
            const void *known = states[*successor];
            states[*successor] = known ? pass->merge(pass->context, known, after) : after;
            if (states[*successor] != known) {
                bitset_add(pending, *successor);
                earliest = MIN(earliest, *successor);
            }
        }
        id = bitset_next(pending, earliest, count);
    }
    for (BlockId id = 0; id < count; id++)
        apply_edits(&editors[id], mir_block(function, id));
}

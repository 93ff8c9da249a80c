#include "schedule/forward.h"

#include "base/bitset.h"

void insert_before(Editor *editor, uint32_t index, Inst inst) {
    const InstList *insts = &editor->block->insts;
    while (index > 0 && index < insts->count &&
           ((insts->items[index].flags & INST_BUNDLED) ||
            insts->items[index].encoding == ENCODING_DUAL_Y))
        index--;
    if (index < insts->count)
        inst.position = insts->items[index].position;
    vec_push(editor->function->scratch, &editor->edits, (Edit){index, inst});
}

void delete_at(Editor *editor, uint32_t index) {
    vec_push(editor->function->scratch, &editor->edits, (Edit){.index = index});
}

Inst new_immediate_inst(MirFunction *function, Opcode opcode, unsigned immediate) {
    Operand operand = operand_constant(immediate);
    return mir_new_inst(function, opcode, 0, 1, &operand);
}

static void copy_range(InstList *to, const InstList *from, uint32_t first, uint32_t end) {
    if (end <= first)
        return;
    memcpy(to->items + to->count, from->items + first, (end - first) * sizeof(Inst));
    to->count += end - first;
}

void begin_edits(Editor *editor, const MirBlock *block) {
    editor->block = block;
    editor->edits.count = 0;
}

void apply_edits(const Editor *editor, MirBlock *block) {
    if (editor->edits.count == 0)
        return;
    InstList edited = {0};
    vec_reserve(editor->function->arena, &edited, block->insts.count + editor->edits.count);
    uint32_t copied = 0;
    VEC_FOR_EACH (edit, &editor->edits) {
        copy_range(&edited, &block->insts, copied, edit->index);
        copied = MAX(copied, edit->index + (edit->inserted.opcode == OP_NONE));
        if (edit->inserted.opcode != OP_NONE)
            edited.items[edited.count++] = edit->inserted;
    }
    copy_range(&edited, &block->insts, copied, block->insts.count);
    block->insts = edited;
}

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

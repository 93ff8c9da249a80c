#include "schedule/edits.h"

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

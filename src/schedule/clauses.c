// Puts s_clause before each run of loads, which keeps them together in the memory pipeline.
//
// Needs: the final order, with waits and hazards done. A hint only adds distance, which is safe.
#include "schedule/edits.h"
#include "schedule/passes.h"

enum {
    MAX_CLAUSE_LENGTH = 32
};

static Format clause_kind(const Inst *inst) {
    Format format = opcode_format(inst->opcode);
    bool is_load = opcode_is(inst->opcode, OPCODE_LOADS) && !opcode_is(inst->opcode, OPCODE_STORES);
    if (!is_load || format == FORMAT_DS || format == FORMAT_MIMG || (inst->flags & INST_BUNDLED))
        return FORMAT_PSEUDO;
    return format;
}

void insert_clauses(MirFunction *function) {
    if (!chip_has(function->chip, FEATURE_HARD_CLAUSES))
        return;
    Editor editor = {.function = function};
    VEC_FOR_EACH (block, &function->blocks) {
        const InstList *insts = &block->insts;
        begin_edits(&editor, block);
        for (uint32_t first = 0, end = 1; first < insts->count; first = end++) {
            Format kind = clause_kind(&insts->items[first]);
            while (kind != FORMAT_PSEUDO && end < MIN(insts->count, first + MAX_CLAUSE_LENGTH) &&
                   clause_kind(&insts->items[end]) == kind)
                end++;
            if (end - first > 1)
                insert_before(&editor, first,
                              new_immediate_inst(function, OP_S_CLAUSE, end - first - 1));
        }
        apply_edits(&editor, block);
    }
}

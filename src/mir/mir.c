#include "mir/mir.h"

#include "isa/legality.h"

MirFunction *mir_new_function(const Module *module, const Global *global, const Chip *chip,
                              Arena *arena, Arena *scratch) {
    MirFunction *function = NEW(arena, MirFunction);
    *function = (MirFunction){.module = module,
                              .global = global,
                              .chip = chip,
                              .arena = arena,
                              .scratch = scratch,
                              .is_kernel = global_is_kernel(global)};
    vec_push(arena, &function->temps, (Temp){0});
    return function;
}

BlockId mir_new_block(MirFunction *function) {
    vec_push(function->arena, &function->blocks, (MirBlock){0});
    return function->blocks.count - 1;
}

void mir_add_edge(MirFunction *function, Graph graph, BlockId from, BlockId to) {
    vec_push(function->arena, &mir_block(function, from)->successors[graph], to);
    vec_push(function->arena, &mir_block(function, to)->predecessors[graph], from);
}

static void renumber_block(MirBlock *block, const BlockId *new_id) {
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++) {
        VEC_FOR_EACH (neighbour, &block->predecessors[graph])
            *neighbour = new_id[*neighbour];
        VEC_FOR_EACH (neighbour, &block->successors[graph])
            *neighbour = new_id[*neighbour];
    }
    VEC_FOR_EACH (inst, &block->insts) {
        if (!opcode_is(inst->opcode, OPCODE_BRANCH))
            continue;
        for (uint32_t i = 0; i < inst->source_count; i++) {
            Operand *source = &inst_sources(inst)[i];
            if (source->kind == OPERAND_BLOCK)
                source->target.index = new_id[source->target.index];
        }
    }
}

void mir_reorder_blocks(MirFunction *function, const BlockId *order, uint32_t count) {
    BlockId *new_id = NEW_ARRAY(function->scratch, BlockId, function->blocks.count);
    const MirBlock *old = arena_copy(function->scratch, function->blocks.items,
                                     function->blocks.count * sizeof(MirBlock));
    for (uint32_t i = 0; i < count; i++)
        new_id[order[i]] = i;
    for (uint32_t i = 0; i < count; i++) {
        function->blocks.items[i] = old[order[i]];
        renumber_block(&function->blocks.items[i], new_id);
    }
    function->blocks.count = count;
}

Operand operand_part(Operand whole, unsigned first, unsigned dwords) {
    Operand part = whole;
    part.dwords = (uint8_t)dwords;
    part.modifiers = 0;
    if (operand_is_constant(whole) && dwords == 1)
        return operand_constant(first == 0 ? whole.constant.low : whole.constant.high);
    if (operand_is_temp(whole))
        part.part += first;
    if (operand_is_physical(whole))
        part.reg += first;
    return part;
}

Inst mir_new_inst(MirFunction *function, Opcode opcode, unsigned def_count, unsigned source_count,
                  const Operand *operands) {
    unsigned count = def_count + source_count;
    Operand *storage = NEW_UNINITIALISED(function->arena, Operand, count);
    for (unsigned i = 0; i < count; i++)
        storage[i] = operands ? operands[i] : operand_none();
    return (Inst){.opcode = (uint16_t)opcode,
                  .def_count = (uint16_t)def_count,
                  .source_count = source_count,
                  .operands = storage,
                  .memory = {0}};
}

Inst *mir_begin_candidate(InstBuffer *buffer, const Inst *original) {
    buffer->inst = *original;
    buffer->inst.operands = buffer->storage;
    uint32_t count = MIN(inst_operand_count(original), MAX_INST_OPERANDS);
    for (uint32_t i = 0; i < count; i++)
        buffer->storage[i] = original->operands[i];
    return &buffer->inst;
}

bool mir_commit_if_legal(MirFunction *function, Inst *original, const Inst *candidate) {
    uint32_t count = inst_operand_count(candidate);
    if (count > MAX_INST_OPERANDS || !inst_is_legal(function->chip, candidate))
        return false;
    Operand *storage = count <= inst_operand_count(original)
                           ? original->operands
                           : NEW_UNINITIALISED(function->arena, Operand, count);
    for (uint32_t i = 0; i < count; i++)
        storage[i] = candidate->operands[i];
    *original = *candidate;
    original->operands = storage;
    return true;
}

void mir_compact_block(MirBlock *block) {
    Inst *insts = block->insts.items;
    uint32_t count = block->insts.count;
    uint32_t kept = 0;
    while (kept < count && insts[kept].opcode != OP_NONE)
        kept++;
    for (uint32_t i = kept + 1; i < count; i++)
        if (insts[i].opcode != OP_NONE)
            insts[kept++] = insts[i];
    block->insts.count = kept;
}

// Writes each block anew, with the parallel copies of all files in their places and no pseudo left.
#include "regalloc/allocator.h"
#include "regalloc/frame.h"

typedef struct {
    Allocator *allocator;
    const SpillLayout *layout;
    const Frame *frame;
    Emitter emitter;
    uint32_t next_insertion[OPERAND_AGPR + 1];
    uint32_t next_inserted_at; // The first instruction that has a copy before it, in any file.
    BlockId block;
} Rewriter;

static Location slot_location(const SpillLayout *layout, const RegisterFile *file, uint32_t slot) {
    if (file->kind == OPERAND_SGPR)
        return LOCATION_LANE + slot;
    if (file->kind == OPERAND_VGPR && slot < layout->spill_agprs)
        return layout->first_spill_agpr + slot;
    slot -= file->kind == OPERAND_VGPR ? layout->spill_agprs : 0;
    return LOCATION_SCRATCH + layout->first_scratch_dword[file->kind] + slot;
}

static Location final_location(const Rewriter *rewriter, const RegisterFile *file,
                               Location location) {
    if (location_is_register(location))
        return location;
    return slot_location(rewriter->layout, file,
                         rewriter->allocator->homes[location - LOCATION_SPILLED]);
}

static void emit_run(Rewriter *rewriter, const RegisterFile *file, MoveRun run) {
    Resources *resources = &rewriter->allocator->function->resources;
    Move *moves = &file->moves.items[run.first];
    for (uint32_t i = 0; i < run.count && file->spill_slots; i++) {
        if (!location_is_register(moves[i].to))
            ++*(file->kind == OPERAND_SGPR ? &resources->sgpr_spills : &resources->vgpr_spills);
        moves[i].to = final_location(rewriter, file, moves[i].to);
        if (!moves[i].from_constant)
            moves[i].from = final_location(rewriter, file, moves[i].from);
    }
    emit_parallel_copy(&rewriter->emitter, moves, run.count);
}

static void emit_insertions(Rewriter *rewriter, uint32_t inst) {
    rewriter->next_inserted_at = NEVER;
    FOR_EACH_FILE (file, rewriter->allocator) {
        uint32_t *next = &rewriter->next_insertion[file->kind];
        for (; *next < file->insertions.count && file->insertions.items[*next].inst == inst;
             ++*next)
            emit_run(rewriter, file, file->insertions.items[*next].moves);
        if (*next < file->insertions.count)
            rewriter->next_inserted_at =
                MIN(rewriter->next_inserted_at, file->insertions.items[*next].inst);
    }
}

static void emit_masked_copy(Rewriter *rewriter, const RegisterFile *file, const Inst *marker,
                             uint32_t successor) {
    Emitter *emitter = &rewriter->emitter;
    const MirFunction *function = emitter->function;
    CHECK(mir_failure(function), marker && marker->opcode == OP_LANES_BRANCH && marker->def_count);
    Operand exec = mir_exec(function);
    Operand saved = inst_defs(marker)[0];
    Operand mask = inst_sources(marker)[0];
    if (successor == 0) {
        EMIT(emitter, MASK_OPCODE(function->chip, S_AND_SAVEEXEC), 1, saved, mask);
    } else {
        EMIT(emitter, MASK_OPCODE(function->chip, S_MOV), 1, saved, exec);
        EMIT(emitter, MASK_OPCODE(function->chip, S_ANDN2), 1, exec, exec, mask);
    }
    emit_run(rewriter, file, edge_copy(file, rewriter->block, successor)->moves);
    EMIT(emitter, MASK_OPCODE(function->chip, S_MOV), 1, exec, saved);
}

// `next` is the instruction that the copies run before, if there is one.
static void emit_outgoing_copies(Rewriter *rewriter, const RegisterFile *file, const Inst *next) {
    const MirBlock *block = mir_block(rewriter->allocator->function, rewriter->block);
    uint32_t count = block->successors[file->graph].count;
    for (uint32_t i = 0; i < count; i++) {
        const EdgeCopy *copy =
            edge_copy(file, rewriter->block, i ^ file->blocks[rewriter->block].first_edge);
        if (copy && copy->place == EDGE_AT_SOURCE)
            emit_run(rewriter, file, copy->moves);
    }
    for (uint32_t i = 0; i < count; i++) {
        const EdgeCopy *copy = edge_copy(file, rewriter->block, i);
        if (copy && copy->place == EDGE_MASKED)
            emit_masked_copy(rewriter, file, next, i);
    }
}

static void emit_incoming_copies(Rewriter *rewriter, const RegisterFile *file) {
    const MirFunction *function = rewriter->allocator->function;
    const IndexList *predecessors =
        &mir_block(function, rewriter->block)->predecessors[file->graph];
    if (predecessors->count != 1 || !file->blocks[predecessors->items[0]].edges)
        return;
    BlockId from = predecessors->items[0];
    const EdgeCopy *copy = edge_copy(
        file, from,
        index_list_find(&mir_block(function, from)->successors[file->graph], rewriter->block));
    if (copy && copy->place == EDGE_AT_TARGET)
        emit_run(rewriter, file, copy->moves);
}

// The SGPRs pass through lanes of the spare VGPR. Nothing is kept in the upper half of a wave64, so
// that half of EXEC can stay.
static void emit_scalar_parking(Rewriter *rewriter, const Inst *inst, Operand value,
                                uint32_t slot) {
    Emitter *emitter = &rewriter->emitter;
    Opcode move_mask = MASK_OPCODE(emitter->function->chip, S_MOV);
    Operand exec = mir_exec(emitter->function);
    Operand saved = inst_defs(inst)[inst->def_count - 1];
    Operand vgpr = spare_register(emitter, emitter->spares.vgpr);
    uint32_t lane = slot % SGPRS_PER_SCRATCH_DWORD;
    uint32_t dword = rewriter->layout->first_scratch_dword[OPERAND_SGPR] +
                     (slot - SGPRS_PARKED_IN_LANES) / SGPRS_PER_SCRATCH_DWORD;
    for (unsigned i = 0; inst->opcode == OP_PARK && i < value.dwords; i++)
        EMIT(emitter, OP_V_WRITELANE_B32, 1, vgpr, operand_physical(value.reg + i, 1),
             operand_constant(lane + i), vgpr);
    EMIT(emitter, move_mask, 1, saved, exec);
    EMIT(emitter, OP_S_MOV_B32, 1, operand_physical(REG_EXEC, 1),
         operand_constant((uint32_t)low_bits(value.dwords) << lane));
    emit_scratch_access(emitter, inst->opcode == OP_PARK, vgpr, dword * sizeof(uint32_t));
    EMIT(emitter, move_mask, 1, exec, saved);
    for (unsigned i = 0; inst->opcode == OP_UNPARK && i < value.dwords; i++)
        EMIT(emitter, OP_V_READLANE_B32, 1, operand_physical(value.reg + i, 1), vgpr,
             operand_constant(lane + i));
}

static void emit_parking(Rewriter *rewriter, const Inst *inst) {
    MirFunction *function = rewriter->allocator->function;
    bool stores = inst->opcode == OP_PARK;
    Operand value = stores ? inst_sources(inst)[1] : inst_defs(inst)[0];
    uint32_t slot = inst_sources(inst)[0].constant.low;
    if (stores)
        *(value.kind == OPERAND_SGPR ? &function->resources.sgpr_spills
                                     : &function->resources.vgpr_spills) += value.dwords;
    if (is_parked_in_scratch(function, value.kind, slot)) {
        emit_scalar_parking(rewriter, inst, value, slot);
        return;
    }
    Move moves[MAX_TUPLE_DWORDS];
    for (unsigned i = 0; i < value.dwords; i++) {
        Location home =
            slot_location(rewriter->layout, &rewriter->allocator->files[value.kind], slot + i);
        moves[i] = stores ? (Move){home, value.reg + i, false} : (Move){value.reg + i, home, false};
    }
    emit_parallel_copy(&rewriter->emitter, moves, value.dwords);
}

static void rewrite_pseudo(Rewriter *rewriter, const Inst *inst) {
    Emitter *emitter = &rewriter->emitter;
    if (opcode_is_transfer(inst->opcode)) {
        emit_transfer(emitter, inst);
        return;
    }
    switch (inst->opcode) {
    case OP_ENTRY: emit_prologue(emitter, rewriter->frame); return;
    case OP_SI_CALL: emit_call(emitter, rewriter->frame, inst); return;
    case OP_SI_RETURN: emit_epilogue(emitter, rewriter->frame); break;
    case OP_PARK:
    case OP_UNPARK: emit_parking(rewriter, inst); return;
    case OP_PHI:
    case OP_LINEAR_PHI:
    case OP_IMPLICIT_DEF:
    case OP_LANES_BRANCH: return;
    default: break;
    }
    mir_append(emitter->function, emitter->out, *inst);
}

// Takes over the instructions from `first` on that need nothing done, up to `end` at most. Returns
// how many there are.
static uint32_t keep_plain_insts(const Emitter *emitter, const Inst *first, const Inst *end) {
    const Inst *inst = first;
    for (; inst < end && opcode_format(inst->opcode) != FORMAT_PSEUDO; inst++)
        if (is_packed_f32_arithmetic(inst->opcode))
            widen_splats(inst);
    uint32_t count = (uint32_t)(inst - first);
    InstList *out = emitter->out;
    vec_reserve(emitter->function->arena, out, out->count + count);
    memcpy(&out->items[out->count], first, count * sizeof(Inst));
    out->count += count;
    return count;
}

// The old instructions are read from a copy, so that the new ones can use the block's memory.
static void rewrite_block(Rewriter *rewriter, InstList *old) {
    Allocator *allocator = rewriter->allocator;
    Emitter *emitter = &rewriter->emitter;
    MirBlock *block = mir_block(allocator->function, rewriter->block);
    uint32_t points[OPERAND_AGPR + 1];
    uint32_t first_point = NEVER;
    FOR_EACH_FILE (file, allocator) {
        points[file->kind] =
            file->blocks[rewriter->block].edges ? edge_copy_point(block, file->graph) : NEVER;
        first_point = MIN(first_point, points[file->kind]);
    }
    uint32_t count = block->insts.count;
    vec_reserve(allocator->arena, old, count + 1);
    if (count)
        memcpy(old->items, block->insts.items, count * sizeof(Inst));
    block->insts.count = 0;
    emitter->out = &block->insts;
    emitter->following = old->items;
    emitter->following_end = old->items + count;
    FOR_EACH_FILE (file, allocator)
        emit_incoming_copies(rewriter, file);

    uint32_t first_inst = allocator->starts[rewriter->block].first_inst;
    for (uint32_t i = 0;;) {
        const Inst *inst = i < count ? &old->items[i] : NULL;
        emitter->following = MAX(emitter->following, old->items + i);
        emitter->position = count ? old->items[MIN(i, count - 1)].position : emitter->position;
        if (first_inst + i == rewriter->next_inserted_at)
            emit_insertions(rewriter, rewriter->next_inserted_at);
        if (i >= first_point)
            FOR_EACH_FILE (file, allocator)
                if (points[file->kind] == i)
                    emit_outgoing_copies(rewriter, file, inst);
        if (!inst)
            return;
        if (opcode_format(inst->opcode) == FORMAT_PSEUDO) {
            rewrite_pseudo(rewriter, inst);
            i++;
        } else {
            uint32_t end = MIN(MAX(first_point, i + 1), rewriter->next_inserted_at - first_inst);
            i += keep_plain_insts(emitter, inst, &old->items[MIN(end, count)]);
        }
    }
}

// Makes the branches to one block go to another. False if none does, so that the edge falls
// through.
static bool retarget_branches(MirBlock *block, BlockId old_target, BlockId new_target) {
    bool found = false;
    for (uint32_t i = edge_copy_point(block, GRAPH_LINEAR); i < block->insts.count; i++) {
        Operand *target = inst_sources(&block->insts.items[i]);
        if (target->kind == OPERAND_BLOCK && target->target.index == old_target) {
            target->target.index = new_target;
            found = true;
        }
    }
    return found;
}

// Returns the new block if it must come straight after the present one, else 0.
static BlockId split_edge(Rewriter *rewriter, const RegisterFile *file, uint32_t successor) {
    MirFunction *function = rewriter->allocator->function;
    BlockId from = rewriter->block;
    BlockId middle = mir_new_block(function);
    MirBlock *source = mir_block(function, from);
    BlockId to = source->successors[GRAPH_LINEAR].items[successor];
    IndexList *predecessors = &mir_block(function, to)->predecessors[GRAPH_LINEAR];
    source->successors[GRAPH_LINEAR].items[successor] = middle;
    predecessors->items[edge_copy(file, from, successor)->predecessor_index] = middle;

    MirBlock *block = mir_block(function, middle);
    vec_push(function->arena, &block->predecessors[GRAPH_LINEAR], from);
    vec_push(function->arena, &block->successors[GRAPH_LINEAR], to);
    block->loop_depth = MIN(source->loop_depth, mir_block(function, to)->loop_depth);
    rewriter->emitter.out = &block->insts;
    rewriter->emitter.following = rewriter->emitter.following_end;
    emit_run(rewriter, file, edge_copy(file, from, successor)->moves);
    bool branches = retarget_branches(source, to, middle);
    if (branches || to != from + 1)
        EMIT(&rewriter->emitter, OP_S_BRANCH, 0, operand_block(to));
    return branches ? 0 : middle;
}

// A new block goes at the end of the function, unless the edge that it splits falls through.
static void split_edges(Rewriter *rewriter) {
    Allocator *allocator = rewriter->allocator;
    MirFunction *function = allocator->function;
    const RegisterFile *file = &allocator->files[OPERAND_SGPR];
    uint32_t old_count = function->blocks.count;
    IndexList order = {0};
    IndexList outlying = {0};
    for (rewriter->block = 0; rewriter->block < old_count; rewriter->block++) {
        vec_push(allocator->arena, &order, rewriter->block);
        uint32_t count = mir_block(function, rewriter->block)->successors[GRAPH_LINEAR].count;
        for (uint32_t i = 0; i < count; i++) {
            const EdgeCopy *copy = edge_copy(file, rewriter->block, i);
            if (!copy || copy->place != EDGE_SPLIT)
                continue;
            IndexList *list = split_edge(rewriter, file, i) ? &order : &outlying;
            vec_push(allocator->arena, list, function->blocks.count - 1);
        }
    }
    if (order.count == old_count)
        return;
    VEC_FOR_EACH (id, &outlying)
        vec_push(allocator->arena, &order, *id);
    mir_reorder_blocks(function, order.items, order.count);
}

void rewrite_function(Allocator *allocator, const SpillLayout *layout, const Frame *frame) {
    Rewriter rewriter = {.allocator = allocator,
                         .layout = layout,
                         .frame = frame,
                         .emitter = new_emitter(allocator->function)};
    rewriter.emitter.spares = layout->spares;
    rewriter.emitter.lane_vgprs = layout->lane_vgprs.items;
    InstList old = {0};
    for (; rewriter.block < allocator->function->blocks.count; rewriter.block++)
        rewrite_block(&rewriter, &old);
    if (allocator->files[OPERAND_SGPR].moves.count)
        split_edges(&rewriter);
}

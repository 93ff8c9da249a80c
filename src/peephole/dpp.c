// Folds a DPP move into the one instruction that reads its result.
//
// The move's old value may be undefined, and selection drops the old value where all lanes are
// written. A reader such as `and` may have a defined result even so, and must still run in every
// lane: those that the move left unwritten read whatever a full mask gives them, or 0.
//
// Or it may be a 0 that does nothing to the reader's other source, as in a scan. That source is
// then the reader's old value.
//
// Needs: SSA form, in which EXEC does not change within the body of a block.
#include "isa/dpp.h"
#include "isa/legality.h"
#include "peephole/accesses.h"
#include "peephole/passes.h"

static bool is_dpp_move(const Inst *inst) {
    return inst->opcode == OP_V_MOV_B32 &&
           (inst->encoding == ENCODING_DPP || inst->encoding == ENCODING_DPP8);
}

static bool is_zero(const Inst *definition) {
    if (definition->opcode != OP_COPY && definition->opcode != OP_V_MOV_B32)
        return false;
    return definition->source_count == 1 && operand_is(inst_sources(definition)[0], 0);
}

static bool ignores_zero(Opcode opcode) {
    return opcode == OP_V_ADD_U32 || opcode == OP_V_OR_B32 || opcode == OP_V_XOR_B32 ||
           opcode == OP_V_MAX_U32;
}

static Inst *sole_move(const TempUse *uses, BlockId block, Operand operand) {
    if (operand.kind != OPERAND_VGPR || !operand.temp || operand.dwords != 1)
        return NULL;
    const TempUse *use = &uses[operand.temp];
    Inst *move = use->definition;
    return move && is_dpp_move(move) && use->block == block && use->reads == 1 ? move : NULL;
}

static bool fold_move(MirFunction *function, Inst *reader, unsigned index, const Inst *move,
                      bool keeps_other) {
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, reader);
    if (index == 1 && !inst_commute(function->chip, candidate))
        return false;
    Operand *sources = inst_sources(candidate);
    uint16_t modifiers = sources[0].modifiers;
    sources[0] = inst_sources(move)[0];
    sources[0].modifiers = modifiers;
    if (keeps_other && (sources[1].kind != OPERAND_VGPR || sources[1].modifiers))
        return false;
    sources[candidate->source_count++] = keeps_other ? sources[1] : inst_sources(move)[1];
    candidate->alu.dpp_control = move->alu.dpp_control;
    if (move->encoding == ENCODING_DPP) {
        candidate->alu.row_mask = keeps_other ? move->alu.row_mask : DPP_FULL_MASK;
        candidate->alu.bank_mask = keeps_other ? move->alu.bank_mask : DPP_FULL_MASK;
        candidate->alu.bound_control = !keeps_other || move->alu.bound_control;
    }
    candidate->alu.fetch_inactive = move->alu.fetch_inactive;
    candidate->encoding = move->encoding;
    if (!inst_is_legal(function->chip, candidate))
        candidate->encoding = move->encoding == ENCODING_DPP ? ENCODING_E64_DPP : ENCODING_E64_DPP8;
    return mir_commit_if_legal(function, reader, candidate);
}

static bool may_take_dpp(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_DPP) && !opcode_is(inst->opcode, OPCODE_TIED) &&
           (inst->encoding == ENCODING_NATIVE || inst->encoding == ENCODING_E32) &&
           inst->def_count == 1 && inst->extra_count == 0 &&
           inst_defs(inst)[0].kind == OPERAND_VGPR && inst_defs(inst)[0].dwords == 1;
}

static void fold_source(MirFunction *function, TempUse *uses, BlockId block, Inst *reader,
                        unsigned index) {
    Inst *move = sole_move(uses, block, inst_sources(reader)[index]);
    Inst *old = move ? definition_of(uses, inst_sources(move)[1]) : NULL;
    if (!old)
        return;
    bool keeps_other = is_zero(old) && ignores_zero(reader->opcode);
    if ((!keeps_other && old->opcode != OP_IMPLICIT_DEF) ||
        !fold_move(function, reader, index, move, keeps_other))
        return;
    move->opcode = OP_NONE;
    if (keeps_other && --uses[inst_sources(move)[1].temp].reads == 0)
        old->opcode = OP_NONE;
}

void fold_dpp_moves(MirFunction *function) {
    bool any = false;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            any |= is_dpp_move(inst);
    if (!any || function->foreign)
        return;
    TempUse *uses = find_temp_uses(function);
    for (BlockId block = 0; block < function->blocks.count; block++)
        VEC_FOR_EACH (inst, &mir_block(function, block)->insts)
            for (unsigned i = 0; i < MIN(inst->source_count, 2) && may_take_dpp(inst); i++)
                fold_source(function, uses, block, inst, i);
    VEC_FOR_EACH (block, &function->blocks)
        mir_compact_block(block);
}

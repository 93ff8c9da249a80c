// One sweep from the last instruction to the first meets every use before its definition, except
// the uses by the phis of loop headers, which are counted as live beforehand.
#include "mir/dead_code.h"

#include "mir/liveness.h"

// For each temporary.
typedef struct {
    DwordMask read;
    DwordMask read_with_next; // Some operand reads this dword and the one after it together.
    const Operand *dissolved_into;
} Reads;

typedef struct {
    const MirFunction *function;
    Reads *reads;
    VEC(Operand *) tuple_reads; // The sources that name a tuple, or a part of one.
} Sweep;

static inline void note_reads(Sweep *sweep, const Inst *inst) {
    const Temp *temps = sweep->function->temps.items;
    Reads *reads = sweep->reads;
    uint32_t count = inst_operand_count(inst);
    vec_reserve(sweep->function->scratch, &sweep->tuple_reads, sweep->tuple_reads.count + count);
    uint32_t listed = sweep->tuple_reads.count;
    for (Operand *source = inst_sources(inst); source < inst->operands + count; source++) {
        TempId temp = temp_named_by(*source);
        DwordMask dwords = operand_dword_mask(*source);
        reads[temp].read |= dwords;
        reads[temp].read_with_next |= dwords & dwords >> 1;
        sweep->tuple_reads.items[listed] = source;
        listed += temps[temp].dwords > 1;
    }
    sweep->tuple_reads.count = listed;
}

static bool pseudo_is_removable(Opcode opcode) {
    switch (opcode) {
    case OP_PHI:
    case OP_LINEAR_PHI:
    case OP_COPY:
    case OP_IMPLICIT_DEF:
    case OP_REG_SEQUENCE:
    case OP_SPLIT:
    case OP_WHOLE_WAVE:
    case OP_WHOLE_QUAD:
    case OP_SET_INACTIVE:
    case OP_SI_PC_ADD_REL_OFFSET: return true;
    default: return false;
    }
}

static bool is_dead(const Reads *reads, const Inst *inst, bool scc_is_live) {
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (!operand_is_temp(inst->operands[i]) || reads[inst->operands[i].temp].read)
            return false;
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    if (row->format == FORMAT_PSEUDO)
        return pseudo_is_removable(inst->opcode);
    if ((row->flags & OPCODE_LOADS) &&
        ((inst->memory.traits & ACCESS_VOLATILE) || inst->memory.ordering > ORDERING_UNORDERED))
        return false;
    bool has_result = inst->def_count || row->implicit_defs;
    return has_result && inst->extra_count == 0 &&
           !(row->flags & (OPCODE_STORES | OPCODE_HAS_SIDE_EFFECTS | OPCODE_BRANCH)) &&
           !(row->implicit_defs & ~(scc_is_live ? 0 : IMPLICIT_SCC));
}

static bool can_dissolve(const Reads *tuple, const Inst *sequence) {
    unsigned start = 0;
    for (uint32_t i = 0; i < sequence->source_count; i++) {
        Operand piece = inst_sources(sequence)[i];
        bool is_read = (tuple->read >> start) & low_bits(piece.dwords);
        start += piece.dwords;
        if (((tuple->read_with_next >> (start - 1)) & 1) ||
            (is_read && (!operand_is_temp(piece) || piece.kind != inst_defs(sequence)[0].kind)))
            return false;
    }
    return start > 1;
}

static void dissolve(Reads *reads, const Inst *sequence) {
    Reads *tuple = &reads[inst_defs(sequence)[0].temp];
    tuple->dissolved_into = inst_sources(sequence);
    unsigned start = 0;
    for (uint32_t i = 0; i < sequence->source_count; i++) {
        Operand piece = inst_sources(sequence)[i];
        uint32_t mask = (uint32_t)low_bits(piece.dwords);
        if (operand_is_temp(piece)) {
            reads[piece.temp].read |= ((tuple->read >> start) & mask) << piece.part;
            reads[piece.temp].read_with_next |= ((tuple->read_with_next >> start) & mask)
                                                << piece.part;
        }
        start += piece.dwords;
    }
}

static void sweep_block(Sweep *sweep, MirBlock *block) {
    Reads *reads = sweep->reads;
    bool scc_is_live = false;
    for (uint32_t i = block->insts.count; i-- > 0;) {
        Inst *inst = &block->insts.items[i];
        if (inst->opcode == OP_NONE || is_dead(reads, inst, scc_is_live)) {
            inst->opcode = OP_NONE;
        } else if (inst->opcode == OP_REG_SEQUENCE &&
                   can_dissolve(&reads[inst_defs(inst)[0].temp], inst)) {
            dissolve(reads, inst);
            inst->opcode = OP_NONE;
        } else {
            const OpcodeInfo *row = &opcode_table[inst->opcode];
            if ((row->implicit_defs & IMPLICIT_SCC) && !scc_is_live)
                inst->flags |= INST_SCC_DEAD;
            scc_is_live = (scc_is_live && !(row->implicit_defs & IMPLICIT_SCC)) ||
                          (row->implicit_uses & IMPLICIT_SCC);
            note_reads(sweep, inst);
        }
    }
    mir_compact_block(block);
}

static void read_piece(const Reads *reads, Operand *operand) {
    while (reads[operand->temp].dissolved_into) {
        const Operand *piece = reads[operand->temp].dissolved_into;
        for (; operand->part >= piece->dwords; piece++)
            operand->part -= piece->dwords;
        operand->temp = piece->temp;
        operand->part += piece->part;
    }
}

static bool heads_loop(const MirBlock *block, BlockId id) {
    VEC_FOR_EACH (predecessor, &block->predecessors[GRAPH_LINEAR])
        if (*predecessor >= id)
            return true;
    return false;
}

void remove_dead_instructions(MirFunction *function) {
    Sweep sweep = {.function = function,
                   .reads = NEW_ARRAY(function->scratch, Reads, function->temps.count)};
    vec_reserve(function->scratch, &sweep.tuple_reads, function->temps.count);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const MirBlock *block = mir_block(function, id);
        if (!heads_loop(block, id))
            continue;
        for (uint32_t i = 0; i < block->insts.count && inst_is_phi(&block->insts.items[i]); i++)
            note_reads(&sweep, &block->insts.items[i]);
    }
    for (BlockId id = function->blocks.count; id-- > 0;)
        sweep_block(&sweep, mir_block(function, id));
    VEC_FOR_EACH (source, &sweep.tuple_reads)
        read_piece(sweep.reads, *source);
}

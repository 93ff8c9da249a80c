// Takes out the copies that SSA form makes needless, and puts in those that operands call for.
// Afterwards a tied source is a register of the result's file, and no transfer reads a lane.
#include "isa/legality.h"
#include "regalloc/allocator.h"

// From here on, a temporary is read as part of another.
typedef struct {
    TempId temp;
    uint8_t part;
} Alias;

typedef struct {
    Alias alias;
    BlockId block;
    bool consumed; // A phi or a tie wants to take over its registers.
} TempFacts;

typedef struct {
    MirFunction *function;
    TempFacts *facts;
    uint32_t fact_count;
    BlockId block;
    InstList added; // What must go before the present instruction.
} Preparer;

static void mark_consumed(Preparer *preparer, Operand source) {
    if (operand_is_temp(source))
        preparer->facts[source.temp].consumed = true;
}

static void find_consumed(Preparer *preparer) {
    VEC_FOR_EACH (block, &preparer->function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            int tied =
                opcode_is(inst->opcode, OPCODE_MATRIX) ? MATRIX_ACCUMULATOR : tied_source(inst);
            if (tied >= 0)
                mark_consumed(preparer, inst_sources(inst)[tied]);
            if (inst_is_phi(inst))
                for (uint32_t i = 0; i < inst->source_count; i++)
                    mark_consumed(preparer, inst_sources(inst)[i]);
        }
    }
}

static Alias resolve(Preparer *preparer, TempId temp) {
    Alias found = {temp, 0};
    while (preparer->facts[found.temp].alias.temp) {
        Alias next = preparer->facts[found.temp].alias;
        found = (Alias){next.temp, (uint8_t)(found.part + next.part)};
    }
    preparer->facts[temp].alias = found;
    return found;
}

static void resolve_sources(Preparer *preparer, const Inst *inst) {
    Operand *sources = inst_sources(inst);
    for (uint32_t i = 0; i < inst->source_count + inst->extra_count; i++) {
        if (!operand_is_temp(sources[i]) || !preparer->facts[sources[i].temp].alias.temp)
            continue;
        Alias alias = resolve(preparer, sources[i].temp);
        sources[i].temp = alias.temp;
        sources[i].part += alias.part;
    }
}

static bool is_aligned(const Preparer *preparer, Operand operand, unsigned part) {
    return operand.dwords == 1 ||
           part % register_alignment(preparer->function->chip, operand.kind, operand.dwords) == 0;
}

static bool is_free_temp_of(Operand operand, OperandKind file) {
    return operand.kind == file && operand_reads_temp(operand) && operand.reg == REG_NONE;
}

static bool can_forward(const Preparer *preparer, Operand result, Operand source, unsigned offset) {
    return is_free_temp_of(result, result.kind) && is_free_temp_of(source, result.kind) &&
           is_aligned(preparer, result, source.part + offset);
}

// A sequence that only puts neighbouring parts of one tuple back together.
static bool is_plain_run(const Inst *sequence) {
    const Operand *sources = inst_sources(sequence);
    for (uint32_t i = 1; i < sequence->source_count; i++)
        if (!is_free_temp_of(sources[i], sources[0].kind) || sources[i].temp != sources[0].temp ||
            sources[i].part != sources[i - 1].part + sources[i - 1].dwords)
            return false;
    return true;
}

// Lets the readers of a transfer's results read its sources. False if the transfer must stay.
static bool forward_transfer(Preparer *preparer, const Inst *inst) {
    const Operand *results = inst_defs(inst);
    Operand source = inst_sources(inst)[0];
    if (inst->opcode == OP_PARALLEL_COPY ||
        (inst->opcode == OP_REG_SEQUENCE && !is_plain_run(inst)))
        return false;
    unsigned offset = 0;
    for (uint32_t i = 0; i < inst->def_count; offset += results[i++].dwords)
        if (!can_forward(preparer, results[i], source, offset))
            return false;
    offset = source.part;
    for (uint32_t i = 0; i < inst->def_count; offset += results[i++].dwords) {
        preparer->facts[results[i].temp].alias = (Alias){source.temp, (uint8_t)offset};
        preparer->facts[source.temp].consumed |= preparer->facts[results[i].temp].consumed;
    }
    return true;
}

// Later readers of a piece read it from the tuple. The piece then dies at the sequence, so the two
// can share a register.
static void absorb_pieces(Preparer *preparer, const Inst *sequence) {
    Operand tuple = inst_defs(sequence)[0];
    if (!operand_is_temp(tuple) || preparer->facts[tuple.temp].consumed)
        return;
    for (Pieces pieces = {.inst = sequence}; next_piece(&pieces);) {
        Operand piece = inst_sources(sequence)[pieces.source];
        if (!is_free_temp_of(piece, tuple.kind) || piece.temp >= preparer->fact_count)
            continue;
        TempFacts *facts = &preparer->facts[piece.temp];
        if (facts->block == preparer->block && !facts->alias.temp && !facts->consumed &&
            piece.dwords == preparer->function->temps.items[piece.temp].dwords &&
            is_aligned(preparer, piece, pieces.def_offset))
            facts->alias = (Alias){tuple.temp, (uint8_t)pieces.def_offset};
    }
}

static void add_inst(Preparer *preparer, Opcode opcode, Operand result, Operand source) {
    source.modifiers = 0;
    vec_push(preparer->function->scratch, &preparer->added,
             mir_new_inst(preparer->function, opcode, 1, 1, (Operand[]){result, source}));
}

// Turns a copy from vector registers to SGPRs into a sequence of first lanes.
static void read_first_lanes(Preparer *preparer, Inst *copy) {
    MirFunction *function = preparer->function;
    Operand source = inst_sources(copy)[0];
    Inst sequence = mir_new_inst(function, OP_REG_SEQUENCE, 1, source.dwords, NULL);
    sequence.position = copy->position;
    inst_defs(&sequence)[0] = inst_defs(copy)[0];
    for (unsigned i = 0; i < source.dwords; i++) {
        Operand dword = operand_part(source, i, 1);
        if (dword.kind == OPERAND_AGPR) {
            Operand carrier = mir_new_temp(function, OPERAND_VGPR, 1);
            add_inst(preparer, OP_COPY, carrier, dword);
            dword = carrier;
        }
        inst_sources(&sequence)[i] = mir_new_temp(function, OPERAND_SGPR, 1);
        add_inst(preparer, OP_V_READFIRSTLANE_B32, inst_sources(&sequence)[i], dword);
    }
    *copy = sequence;
}

static void prepare_transfer(Preparer *preparer, Inst *inst) {
    if (forward_transfer(preparer, inst))
        inst->opcode = OP_NONE;
    else if (inst->opcode == OP_REG_SEQUENCE)
        absorb_pieces(preparer, inst);
    else if (inst->opcode == OP_COPY && inst_defs(inst)[0].kind == OPERAND_SGPR &&
             operand_is_vector(inst_sources(inst)[0]))
        read_first_lanes(preparer, inst);
}

static void prepare_tie(Preparer *preparer, const Inst *inst, Operand *source) {
    MirFunction *function = preparer->function;
    Operand result = inst_defs(inst)[0];
    if (!operand_is_temp(result))
        return;
    // A compare-and-swap returns fewer dwords than it takes.
    Temp *temp = &function->temps.items[result.temp];
    temp->dwords = MAX(temp->dwords, source->dwords);
    if (source->kind == result.kind && source->temp)
        return;
    Operand copy = mir_new_temp(function, result.kind, temp->dwords);
    copy.modifiers = source->modifiers;
    if (source->kind == OPERAND_NONE)
        copy.flags = REGISTER_UNDEF;
    else
        add_inst(preparer, OP_COPY, operand_part(copy, 0, copy.dwords), *source);
    *source = copy;
}

static void prepare_inst(Preparer *preparer, Inst *inst) {
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operand_is_temp(inst_defs(inst)[i]))
            preparer->facts[inst_defs(inst)[i].temp].block = preparer->block;
    if (inst_is_phi(inst))
        return;
    resolve_sources(preparer, inst);
    if (opcode_is_transfer(inst->opcode)) {
        prepare_transfer(preparer, inst);
        return;
    }
    if (inst->def_count == 0)
        return;

    Operand *result = inst_defs(inst);
    int tied = tied_source(inst);
    if (tied >= 0)
        prepare_tie(preparer, inst, &inst_sources(inst)[tied]);
    else if (inst->opcode == OP_LANES_BRANCH ||
             (opcode_format(inst->opcode) == FORMAT_SMEM && result->dwords > 1 &&
              may_be_replayed(preparer->function->chip)))
        result->flags |= REGISTER_EARLY_CLOBBER;
}

static void prepare_block(Preparer *preparer, MirBlock *block) {
    InstList old = block->insts;
    block->insts.count = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        Inst inst = old.items[i];
        prepare_inst(preparer, &inst);
        // The block is written over itself until it would overtake what is still to be read.
        if (block->insts.count + preparer->added.count > i && block->insts.items == old.items)
            vec_reserve(preparer->function->arena, &block->insts, old.capacity + 1);
        VEC_FOR_EACH (added, &preparer->added)
            mir_append(preparer->function, &block->insts, *added)->position = inst.position;
        preparer->added.count = 0;
        if (inst.opcode != OP_NONE)
            mir_append(preparer->function, &block->insts, inst);
    }
}

void prepare_for_allocation(MirFunction *function) {
    Preparer preparer = {.function = function,
                         .facts = NEW_ARRAY(function->scratch, TempFacts, function->temps.count),
                         .fact_count = function->temps.count};
    find_consumed(&preparer);
    for (preparer.block = 0; preparer.block < function->blocks.count; preparer.block++)
        prepare_block(&preparer, mir_block(function, preparer.block));
    VEC_FOR_EACH (block, &function->blocks)
        for (uint32_t i = 0; i < block->insts.count && inst_is_phi(&block->insts.items[i]); i++)
            resolve_sources(&preparer, &block->insts.items[i]);
}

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
    const Operand *pieces; // Of a sequence that has been dissolved.
    bool is_replaced;      // By an alias, or by pieces.
    bool read_as_tuple;
    bool consumed; // A phi or a tie wants to take over its registers.
} TempFacts;

typedef struct {
    MirFunction *function;
    TempFacts *facts;
    uint32_t fact_count;
    BlockId block;
    InstList added; // What must go before the present instruction.
} Preparer;

static void set_alias(TempFacts *facts, TempId temp, unsigned part) {
    facts->alias = (Alias){temp, (uint8_t)part};
    facts->is_replaced = true;
}

static void mark_consumed(Preparer *preparer, Operand source) {
    if (operand_is_temp(source))
        preparer->facts[source.temp].consumed = true;
}

// A packed source that reads one dword twice can be in either half of any pair.
static void narrow_splats(const Inst *inst) {
    const uint16_t both_high = MOD_HIGH | MOD_OP_SEL_HI;
    Operand *sources = inst_sources(inst);
    unsigned scalars = 0;
    for (uint32_t i = 0; i < inst->source_count; i++)
        scalars += sources[i].kind == OPERAND_SGPR;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        unsigned selects = sources[i].modifiers & both_high;
        // Two reads of one scalar pair could part, and overfill the constant bus.
        if (!operand_is_temp(sources[i]) || (selects && selects != both_high) ||
            (sources[i].kind == OPERAND_SGPR && scalars > 1))
            continue;
        sources[i].dwords = 1;
        sources[i].part += selects != 0;
        sources[i].modifiers &= ~both_high;
    }
}

void widen_splats(const Inst *inst) {
    Operand *sources = inst_sources(inst);
    for (uint32_t i = 0; i < inst->source_count; i++) {
        if (!operand_is_register(sources[i]) || sources[i].dwords != 1)
            continue;
        sources[i].modifiers |= sources[i].reg % 2 ? MOD_HIGH | MOD_OP_SEL_HI : 0;
        sources[i].reg &= ~1U;
        sources[i].dwords = 2;
    }
}

static void survey_inst(Preparer *preparer, const Inst *inst) {
    const Operand *sources = inst_sources(inst);
    if (is_packed_f32_arithmetic(inst->opcode))
        narrow_splats(inst);
    int tied = consumed_source(inst);
    if (tied >= 0)
        mark_consumed(preparer, sources[tied]);
    for (uint32_t i = 0; inst_is_phi(inst) && i < inst->source_count; i++)
        mark_consumed(preparer, sources[i]);
    for (const Operand *end = inst_extras(inst) + inst->extra_count; sources < end; sources++)
        preparer->facts[temp_named_by(*sources)].read_as_tuple |= sources->dwords > 1;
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

// Makes a read of one dword of a dissolved sequence a read of the piece.
static void read_piece(const Operand *piece, Operand *source) {
    unsigned part = source->part;
    for (; part >= piece->dwords; piece++)
        part -= piece->dwords;
    if (piece->kind == OPERAND_NONE) {
        source->flags |= REGISTER_UNDEF;
        return;
    }
    source->temp = piece->temp;
    source->part = (uint8_t)(piece->part + part);
}

static void resolve_source(Preparer *preparer, Operand *source) {
    if (preparer->facts[source->temp].pieces)
        read_piece(preparer->facts[source->temp].pieces, source);
    if (!preparer->facts[source->temp].alias.temp)
        return;
    Alias alias = resolve(preparer, source->temp);
    source->temp = alias.temp;
    source->part += alias.part;
}

static inline void resolve_sources(Preparer *preparer, const Inst *inst) {
    const TempFacts *facts = preparer->facts;
    const Operand *end = inst_extras(inst) + inst->extra_count;
    for (Operand *source = inst_sources(inst); source < end; source++)
        if (facts[temp_named_by(*source)].is_replaced)
            resolve_source(preparer, source);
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
        set_alias(&preparer->facts[results[i].temp], source.temp, offset);
        preparer->facts[source.temp].consumed |= preparer->facts[results[i].temp].consumed;
    }
    return true;
}

// A tuple that is only read a dword at a time need not be put together.
static bool dissolve_sequence(Preparer *preparer, const Inst *inst) {
    Operand tuple = inst_defs(inst)[0];
    if (inst->opcode != OP_REG_SEQUENCE || !is_free_temp_of(tuple, tuple.kind) ||
        preparer->facts[tuple.temp].read_as_tuple)
        return false;
    const Operand *pieces = inst_sources(inst);
    for (uint32_t i = 0; i < inst->source_count; i++)
        if (pieces[i].kind != OPERAND_NONE && !is_free_temp_of(pieces[i], tuple.kind))
            return false;
    preparer->facts[tuple.temp].pieces = pieces;
    preparer->facts[tuple.temp].is_replaced = true;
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
            set_alias(facts, tuple.temp, pieces.def_offset);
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
    if (forward_transfer(preparer, inst) || dissolve_sequence(preparer, inst))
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
        preparer->facts[temp_named_by(inst_defs(inst)[i])].block = preparer->block;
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
        Inst *inst = &old.items[i];
        prepare_inst(preparer, inst);
        if (preparer->added.count) {
            // The block is written over itself until it would overtake what is still to be read.
            if (block->insts.count + preparer->added.count > i && block->insts.items == old.items)
                vec_reserve(preparer->function->arena, &block->insts, old.capacity + 1);
            VEC_FOR_EACH (added, &preparer->added)
                mir_append(preparer->function, &block->insts, *added)->position = inst->position;
            preparer->added.count = 0;
        }
        if (inst->opcode == OP_NONE)
            continue;
        if (block->insts.items == old.items && block->insts.count == i)
            block->insts.count++;
        else
            mir_append(preparer->function, &block->insts, *inst);
    }
}

void prepare_for_allocation(MirFunction *function) {
    Preparer preparer = {.function = function,
                         .facts = NEW_ARRAY(function->scratch, TempFacts, function->temps.count),
                         .fact_count = function->temps.count};
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            survey_inst(&preparer, inst);
    for (preparer.block = 0; preparer.block < function->blocks.count; preparer.block++)
        prepare_block(&preparer, mir_block(function, preparer.block));
    VEC_FOR_EACH (block, &function->blocks)
        for (uint32_t i = 0; i < block->insts.count && inst_is_phi(&block->insts.items[i]); i++)
            resolve_sources(&preparer, &block->insts.items[i]);
}

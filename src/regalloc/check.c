// A symbolic run of the allocated function, in which registers and spill slots hold the names of
// values. Each block starts with only what the allocator says it holds there; each edge must
// deliver that, and each operand must find the value that it named before. So no fixed point is
// needed, and a wrong claim fails like a wrong move.
#include "regalloc/spill.h"

// 0 for garbage, a value, or this plus the bits of a constant.
typedef uint64_t Content;
#define CONTENT_CONSTANT (UINT64_C(1) << 32)

typedef struct {
    const Allocator *allocator;
    const RegisterFile *file;
    const Operand *original;
    Content *contents; // The registers, then the slots.
    Content *on_edge;
    Content *in_flight;
    size_t content_bytes;
    uint32_t next_insertion;
    BlockId block;
} Checker;

const Operand *copy_all_operands(const Allocator *allocator) {
    const MirFunction *function = allocator->function;
    Operand *copy = NEW_UNINITIALISED(allocator->arena, Operand,
                                      allocator->starts[function->blocks.count].first_operand);
    Operand *next = copy;
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            for (uint32_t i = 0; i < inst_operand_count(inst); i++)
                *next++ = inst->operands[i];
    return copy;
}

static _Noreturn void fail_check(const Checker *checker, const char *problem, DwordId value,
                                 const char *place) {
    const Allocator *allocator = checker->allocator;
    TempId temp = allocator->values[value].temp;
    fail_at(mir_failure(allocator->function), NO_POSITION,
            "internal error: register allocation of '%.*s' %s dword %u of %%%u, at %s in bb.%u",
            STRING_ARGS(allocator->function->global->name), problem,
            value - allocator->temps[temp].first_value, temp, place, checker->block);
}

static uint32_t index_of(const Checker *checker, Location location) {
    if (location_is_register(location))
        return location - checker->file->first_register;
    return FILE_SIZE + checker->allocator->homes[location - LOCATION_SPILLED];
}

static void expect(const Checker *checker, Content content, DwordId value, const char *place) {
    uint32_t bits;
    if (content != value && !(is_spilled_as_constant(checker->file, value, &bits) &&
                              content == CONTENT_CONSTANT + bits))
        fail_check(checker, "lost", value, place);
}

static void run_moves(const Checker *checker, Content *contents, MoveRun run) {
    const Move *moves = &checker->file->moves.items[run.first];
    for (uint32_t i = 0; i < run.count; i++)
        checker->in_flight[i] = moves[i].from_constant ? CONTENT_CONSTANT + moves[i].from
                                                       : contents[index_of(checker, moves[i].from)];
    for (uint32_t i = 0; i < run.count; i++)
        contents[index_of(checker, moves[i].to)] = checker->in_flight[i];
}

// The instruction as it was before colouring.
static Inst original_inst(const Inst *inst, const Operand *operands) {
    Inst original = *inst;
    original.operands = (Operand *)operands;
    return original;
}

// One visit of the values that a block claims to start with: to assume them, or to demand them.
typedef struct {
    Content *contents;
    BlockId block;
    uint32_t predecessor_index; // NOT_FOUND to assume them.
} Claims;

// False for a wrong constant.
static bool check_phi_value(const Checker *checker, const Claims *claims, const Inst *phi,
                            unsigned dword, Content content) {
    Operand source = inst_sources(phi)[claims->predecessor_index];
    if (operand_is_constant(source))
        return content == CONTENT_CONSTANT + operand_part(source, dword, 1).constant.low;
    if (operand_reads_temp(source))
        expect(checker, content, first_value(checker->allocator, source) + dword, "a phi's edge");
    return true;
}

static void visit_claim(const Checker *checker, const Claims *claims, DwordId value, uint32_t index,
                        const Inst *phi) {
    if (claims->predecessor_index == NOT_FOUND)
        claims->contents[index] = value;
    else if (!phi)
        expect(checker, claims->contents[index], value, "an edge");
    else if (!check_phi_value(checker, claims, phi,
                              value - first_value(checker->allocator, inst_defs(phi)[0]),
                              claims->contents[index]))
        fail_check(checker, "has the wrong constant for", value, "an edge");
}

static void visit_value(const Checker *checker, const Claims *claims, DwordId value,
                        const Inst *phi) {
    const Dword *state = &checker->allocator->values[value];
    uint32_t bits;
    if (state->reg != NO_REGISTER)
        visit_claim(checker, claims, value, state->reg, phi);
    if (is_spilled_as_constant(checker->file, value, &bits))
        return;
    if (state->reg == NO_REGISTER || state->stored ||
        is_stored_before_loop(checker->file, value, claims->block)) {
        if (!checker->file->spill_slots)
            fail_check(checker, "has no place for", value, "the start of a block");
        visit_claim(checker, claims, value, index_of(checker, LOCATION_SPILLED + value), phi);
    }
}

static void visit_temp(const Checker *checker, const Claims *claims, LiveTemp live,
                       const Inst *phi) {
    const Allocator *allocator = checker->allocator;
    if (allocator->function->temps.items[live.temp].file == checker->file->kind)
        for (DwordMask dwords = live.dwords; dwords; dwords &= dwords - 1)
            visit_value(checker, claims,
                        allocator->temps[live.temp].first_value + trailing_zeros(dwords), phi);
}

static void visit_claims(const Checker *checker, const Claims *claims) {
    const Allocator *allocator = checker->allocator;
    const Snapshot *entry = &checker->file->blocks[claims->block].entry;
    VEC_FOR_EACH (held, entry) {
        allocator->values[held->value].reg = held->reg;
        allocator->values[held->value].stored = held->stored;
    }
    FOR_EACH_LIVE (live, &allocator->liveness, live_into(allocator, checker->file, claims->block))
        visit_temp(checker, claims, live, NULL);
    const DwordMask *dying = allocator->dying + allocator->starts[claims->block].first_operand;
    VEC_FOR_EACH (phi, &mir_block(allocator->function, claims->block)->insts) {
        if (!inst_is_phi(phi))
            break;
        Operand result = inst_defs(phi)[0];
        visit_temp(checker, claims, (LiveTemp){result.temp, operand_dword_mask(result) & ~*dying},
                   phi);
        dying += inst_operand_count(phi);
    }
    VEC_FOR_EACH (held, entry)
        allocator->values[held->value].reg = NO_REGISTER;
}

static void check_sources(const Checker *checker, const Inst *inst, const Inst *original) {
    for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++) {
        Operand source = original->operands[i];
        if (!operand_is_of(source, checker->file) || !operand_reads_temp(source))
            continue;
        DwordId first = first_value(checker->allocator, source);
        if (source.reg != REG_NONE && source.reg != inst->operands[i].reg)
            fail_check(checker, "did not fix", first, opcode_name(inst->opcode));
        for (unsigned dword = 0; dword < source.dwords; dword++)
            expect(checker, checker->contents[index_of(checker, inst->operands[i].reg + dword)],
                   first + dword, opcode_name(inst->opcode));
    }
}

// The moves before a transfer must have put each live piece in its place.
static void check_pieces(const Checker *checker, const Inst *inst, const Inst *original,
                         const DwordMask *dying) {
    for (Pieces pieces = {.inst = original}; next_piece(&pieces);) {
        Operand source = inst_sources(original)[pieces.source];
        if (!operand_is_of(source, checker->file) || !operand_reads_temp(source))
            continue;
        uint32_t first = index_of(checker, inst_defs(inst)[pieces.def].reg + pieces.def_offset);
        for (unsigned i = 0; i < pieces.dwords; i++)
            if (!(dying[pieces.def] >> (pieces.def_offset + i) & 1))
                expect(checker, checker->contents[first + i],
                       first_value(checker->allocator, source) + pieces.source_offset + i,
                       opcode_name(inst->opcode));
    }
}

static void check_early_result(const Checker *checker, const Inst *inst, uint32_t index,
                               DwordId value) {
    int tied = tied_source(inst);
    if (inst->opcode == OP_INLINE_ASM && index < inst->assembly.tie_count)
        tied = (int)index;
    Operand result = inst_defs(inst)[index];
    for (uint32_t i = 0; i < inst->source_count; i++) {
        Operand source = inst_sources(inst)[i];
        bool may_share =
            (int)i == tied || (opcode_is(inst->opcode, OPCODE_MATRIX) && i == MATRIX_ACCUMULATOR);
        if (operand_overlaps(source, result.reg, result.dwords) &&
            !(source.flags & REGISTER_UNDEF) && !(may_share && source.reg == result.reg))
            fail_check(checker, "let a source overlap", value, opcode_name(inst->opcode));
    }
}

static void write_results(const Checker *checker, const Inst *inst, const Inst *original) {
    if (inst->opcode == OP_SI_CALL)
        BITSET_FOR_EACH (reg, checker->file->clobbered.words, FILE_SIZE)
            checker->contents[reg] = 0;
    for (uint32_t i = 0; i < inst->def_count; i++) {
        Operand result = inst_defs(inst)[i];
        Operand named = inst_defs(original)[i];
        if (result.kind != checker->file->kind)
            continue;
        DwordId first = named.temp ? first_value(checker->allocator, named) : 0;
        if (named.flags & REGISTER_EARLY_CLOBBER &&
            (inst->opcode != OP_INLINE_ASM || named.reg == REG_NONE))
            check_early_result(checker, inst, i, first);
        if (inst->opcode == OP_INLINE_ASM && i < inst->assembly.tie_count &&
            inst_sources(inst)[i].reg != result.reg)
            fail_check(checker, "did not tie", first, opcode_name(inst->opcode));
        for (unsigned dword = 0; dword < result.dwords; dword++)
            checker->contents[index_of(checker, result.reg + dword)] = first ? first + dword : 0;
    }
}

static void run_insertions(Checker *checker, uint32_t inst) {
    const RegisterFile *file = checker->file;
    while (checker->next_insertion < file->insertions.count &&
           file->insertions.items[checker->next_insertion].inst == inst)
        run_moves(checker, checker->contents,
                  file->insertions.items[checker->next_insertion++].moves);
}

static void run_outgoing_copies(const Checker *checker, const MirBlock *block) {
    const RegisterFile *file = checker->file;
    for (uint32_t i = 0; i < block->successors[file->graph].count; i++) {
        const EdgeCopy *copy =
            edge_copy(file, checker->block, i ^ file->blocks[checker->block].first_edge);
        if (copy && copy->place == EDGE_AT_SOURCE)
            run_moves(checker, checker->contents, copy->moves);
    }
}

static void run_block(Checker *checker, const MirBlock *block) {
    const Allocator *allocator = checker->allocator;
    BlockStart start = allocator->starts[checker->block];
    uint32_t point = edge_copy_point(block, checker->file->graph);
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const Inst *inst = &block->insts.items[i];
        Inst original = original_inst(inst, checker->original + start.first_operand);
        const DwordMask *dying = allocator->dying + start.first_operand;
        start.first_operand += inst_operand_count(inst);
        if (inst->opcode == OP_ENTRY) // Its moves take the inputs from where they arrive.
            write_results(checker, inst, &original);
        run_insertions(checker, start.first_inst + i);
        if (i == point)
            run_outgoing_copies(checker, block);
        if (inst_is_phi(inst) || inst->opcode == OP_ENTRY)
            continue;
        if (opcode_is_transfer(inst->opcode) &&
            operand_is_of(inst_defs(&original)[0], checker->file))
            check_pieces(checker, inst, &original, dying);
        else
            check_sources(checker, inst, &original);
        write_results(checker, inst, &original);
    }
    if (point == block->insts.count)
        run_outgoing_copies(checker, block);
}

static bool copies_were_hoisted(const Checker *checker, BlockId block) {
    const EdgeCopy *edges = checker->file->blocks[block].edges;
    return edges && edges[0].place == EDGE_HOISTED;
}

static void check_edge(const Checker *checker, uint32_t successor) {
    const MirFunction *function = checker->allocator->function;
    Graph graph = checker->file->graph;
    BlockId from = checker->block;
    BlockId to = mir_block(function, from)->successors[graph].items[successor];
    const EdgeCopy *copy = edge_copy(checker->file, from, successor);
    memcpy(checker->on_edge, checker->contents, checker->content_bytes);
    if (copy && copy->place != EDGE_AT_SOURCE)
        run_moves(checker, checker->on_edge, copy->moves);
    if (copies_were_hoisted(checker, to)) {
        from = to;
        to = mir_block(function, from)->successors[graph].items[0];
    }
    Claims claims = {checker->on_edge, to,
                     index_list_find(&mir_block(function, to)->predecessors[graph], from)};
    visit_claims(checker, &claims);
}

static void check_file(const Allocator *allocator, const RegisterFile *file,
                       const Operand *original) {
    uint32_t count = FILE_SIZE + file->spill_slots;
    Checker checker = {.allocator = allocator,
                       .file = file,
                       .original = original,
                       .contents = NEW_UNINITIALISED(allocator->arena, Content, count),
                       .on_edge = NEW_UNINITIALISED(allocator->arena, Content, count),
                       .in_flight = NEW_UNINITIALISED(allocator->arena, Content, file->moves.count),
                       .content_bytes = count * sizeof(Content)};
    for (; checker.block < allocator->function->blocks.count; checker.block++) {
        const MirBlock *block = mir_block(allocator->function, checker.block);
        if (copies_were_hoisted(&checker, checker.block))
            continue;
        memset(checker.contents, 0, checker.content_bytes);
        visit_claims(&checker, &(Claims){checker.contents, checker.block, NOT_FOUND});
        run_block(&checker, block);
        for (uint32_t i = 0; i < block->successors[file->graph].count; i++)
            check_edge(&checker, i);
    }
}

void check_allocation(const Allocator *allocator, const Operand *original) {
    for (OperandKind kind = OPERAND_SGPR; kind <= OPERAND_AGPR; kind++)
        if (allocator->files[kind].used)
            check_file(allocator, &allocator->files[kind], original);
}

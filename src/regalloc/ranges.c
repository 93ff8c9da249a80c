// One backward sweep that finds each value's extent, what dies at each operand, and the demand.
#include "isa/assembly.h"
#include "mir/prefetch.h"
#include "regalloc/allocator.h"

enum {
    ALL_FILES = 1 << OPERAND_SGPR | 1 << OPERAND_VGPR | 1 << OPERAND_AGPR,
    SCALAR_LOAD_SHADOW = 6, // In instructions.
};

typedef struct {
    Allocator *allocator;
    const Temp *temps;
    TempState *states;
    Dword *values;
    DwordMask *live; // For each temporary.
    Demand demand;
    LiveList present[GRAPH_COUNT]; // What `live` holds between blocks.
    Demand peak;                   // Of the block.
    Demand safe_peak;
    BlockId block;
    Position now;     // Where the present instruction writes.
    Position run_end; // Of a run of loads that may be replayed, which need their sources till then.
} Sweep;

static void number_values(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    allocator->temps = NEW_UNINITIALISED(allocator->arena, TempState, function->temps.count);
    uint32_t count = 1;
    for (TempId temp = 0; temp < function->temps.count; temp++) {
        allocator->temps[temp] = (TempState){.first_value = count, .wanted = NO_REGISTER};
        count += function->temps.items[temp].dwords;
    }
    allocator->value_count = count;
    allocator->values = NEW_ARRAY(allocator->arena, Dword, count);
}

static void number_insts(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    allocator->starts = NEW_UNINITIALISED(allocator->arena, BlockStart, function->blocks.count + 1);
    BlockStart next = {0, 0};
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const InstList *insts = &mir_block(function, id)->insts;
        allocator->starts[id] = next;
        next.first_inst += insts->count + 1; // One more, for the copies at its end.
        VEC_FOR_EACH (inst, insts)
            next.first_operand += inst_operand_count(inst);
    }
    allocator->starts[function->blocks.count] = next;
    allocator->dying = NEW_UNINITIALISED(allocator->arena, DwordMask, next.first_operand);
    allocator->traits = NEW_UNINITIALISED(allocator->arena, uint8_t, next.first_inst);
}

static inline void make_live(Sweep *sweep, TempId temp, OperandKind file, DwordMask dwords,
                             Position end) {
    sweep->live[temp] |= dwords;
    Dword *values = &sweep->values[sweep->states[temp].first_value];
    for (; dwords; dwords &= dwords - 1) {
        Dword *value = &values[trailing_zeros(dwords)];
        value->end = MAX(value->end, end);
        sweep->demand.registers[file]++;
    }
}

static inline void make_dead(Sweep *sweep, TempId temp, OperandKind file) {
    sweep->demand.registers[file] -= count_dwords(sweep->live[temp]);
    sweep->live[temp] = 0;
}

static void note_physical(Allocator *allocator, Operand operand) {
    const RegisterFile *file = &allocator->files[operand.kind];
    unsigned reg = operand.reg - file->first_register;
    if (operand.temp)
        allocator->temps[operand.temp].wanted = (uint16_t)(reg - operand.part);
    else if (reg + operand.dwords <= FILE_SIZE)
        set_add_range(&allocator->named_registers[operand.kind], reg, operand.dwords);
}

// Returns the width.
static inline unsigned define(Sweep *sweep, const Inst *inst, TempId temp) {
    Allocator *allocator = sweep->allocator;
    Position start = inst_is_phi(inst) ? block_start(allocator, sweep->block) : sweep->now;
    Dword *values = &sweep->values[sweep->states[temp].first_value];
    unsigned width = sweep->temps[temp].dwords;
    for (Dword *value = values; value < values + width; value++) {
        // A scalar load writes its unread dwords too, and the next load would wait for those.
        if (!value->end && opcode_format(inst->opcode) == FORMAT_SMEM)
            value->end = MIN(start + 2 * SCALAR_LOAD_SHADOW, block_end(allocator, sweep->block));
        value->start = start;
        value->end = MAX(value->end, start + 1);
        value->temp = temp;
        value->reg = NO_REGISTER;
    }
    allocator->births.items[allocator->births.count++] = temp;
    return width;
}

static inline void note_if_fusable(Allocator *allocator, const Inst *inst) {
    Opcode tied_form = (Opcode)opcode_table[inst->opcode].tied_form;
    if (tied_form != OP_NONE && chip_has_opcode(allocator->function->chip, tied_form))
        vec_push(allocator->arena, &allocator->fusable, inst);
}

// Returns what it adds to the instruction's traits.
static unsigned use_source(Sweep *sweep, const Operand *source, DwordMask *dying, Position end) {
    if (!operand_is_register(*source))
        return 0;
    unsigned traits = 1U << source->kind | (source->dwords > 1 ? INST_READS_TUPLE : 0);
    if (source->reg != REG_NONE) {
        note_physical(sweep->allocator, *source);
        if (!source->temp)
            return 0;
        traits |= INST_CONSTRAINED;
    }
    if (source->flags & (REGISTER_UNDEF | REGISTER_IMPLICIT_DEF)) {
        *dying = 0;
        return traits | INST_CONSTRAINED;
    }
    DwordMask dwords = operand_dword_mask(*source) & ~sweep->live[source->temp];
    *dying = dwords;
    make_live(sweep, source->temp, source->kind, dwords, end);
    return traits;
}

// Sources that an early result must keep off live a little longer. Where two sources read one
// value, it dies at the one that the result takes over.
static inline unsigned use_sources(Sweep *sweep, const Inst *inst, DwordMask *dying, int consumed,
                                   bool early) {
    uint32_t first = consumed < 0 ? NOT_FOUND : inst->def_count + (uint32_t)consumed;
    unsigned traits = 0;
    if (consumed >= 0)
        traits = use_source(sweep, &inst->operands[first], &dying[first], sweep->now);
    Position end = MAX(sweep->now + early, sweep->run_end);
    for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++)
        if (i != first)
            traits |= use_source(sweep, &inst->operands[i], &dying[i], end);
    return traits;
}

static inline bool transfers_registers(const Inst *inst) {
    return inst->opcode == OP_COPY ? operand_is_register(inst_sources(inst)[0])
                                   : opcode_is_transfer(inst->opcode);
}

// Lists the instruction where it belongs, and returns what it adds to its traits.
static inline unsigned classify(const Sweep *sweep, const Inst *inst, int consumed) {
    Allocator *allocator = sweep->allocator;
    if (consumed < 0 && opcode_format(inst->opcode) != FORMAT_PSEUDO) {
        note_if_fusable(allocator, inst);
        return is_64_bit_shift(inst->opcode) ? INST_CONSTRAINED : 0;
    }
    if (consumed >= 0 || (inst->opcode == OP_INLINE_ASM && inst->assembly.tie_count) ||
        inst_is_phi(inst) || transfers_registers(inst))
        vec_push(allocator->arena, &allocator->related, inst);
    return INST_CONSTRAINED;
}

// Between the results and the sources, what is live is what outlives the call.
static void note_call(const Sweep *sweep) {
    vec_push(sweep->allocator->arena, &sweep->allocator->calls, sweep->now);
    FOR_EACH_FILE (file, sweep->allocator)
        file->demand_across_calls =
            MAX(file->demand_across_calls, sweep->demand.registers[file->kind]);
}

static void note_asm_registers(const Sweep *sweep, const Inst *inst) {
    Allocator *allocator = sweep->allocator;
    bool has_code = text_has_code(assembly_text(inst));
    for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
        Operand operand = inst->operands[i];
        if (!operand_is_temp(operand) || operand.reg == REG_NONE)
            continue;
        unsigned reg = operand.reg - allocator->files[operand.kind].first_register;
        set_add_range(&allocator->asm_registers[operand.kind], reg, operand.dwords);
        bool holds_value = i >= inst->def_count || sweep->live[operand.temp];
        if (holds_value)
            set_add_range(&allocator->asm_operands[operand.kind], reg, operand.dwords);
        if (operand.kind == OPERAND_VGPR && (holds_value || has_code))
            set_add_range(&allocator->asm_touched_vgprs, reg, operand.dwords);
    }
}

// `dying` is for its operands. Returns its traits.
static OUT_OF_LINE unsigned sweep_inst(Sweep *sweep, const Inst *inst, DwordMask *dying) {
    Demand written = {{0}};
    bool early = false;
    if (inst->opcode == OP_INLINE_ASM)
        note_asm_registers(sweep, inst);
    int consumed = consumed_source(inst);
    unsigned traits = classify(sweep, inst, consumed);
    for (uint32_t i = 0; i < inst->def_count; i++) {
        Operand result = inst_defs(inst)[i];
        if (operand_is_physical(result))
            note_physical(sweep->allocator, result);
        if (!operand_is_temp(result))
            continue;
        dying[i] = ~sweep->live[result.temp];
        make_dead(sweep, result.temp, result.kind);
        early |= result.flags & REGISTER_EARLY_CLOBBER;
        if (early || written.registers[result.kind] || result.reg != REG_NONE)
            traits |= INST_CONSTRAINED;
        written.registers[result.kind] += define(sweep, inst, result.temp);
        traits |= 1U << result.kind;
        sweep->peak.registers[result.kind] =
            MAX(sweep->peak.registers[result.kind],
                sweep->demand.registers[result.kind] + written.registers[result.kind]);
    }
    if (inst->opcode == OP_SI_CALL) {
        note_call(sweep);
        traits |= ALL_FILES;
    }
    unsigned written_files = traits & ALL_FILES;
    if (!inst_is_phi(inst))
        traits |= use_sources(sweep, inst, dying, consumed, early);
    // The demand falls only at a definition, so its peaks are there and at the start of the block.
    for (; written_files; written_files &= written_files - 1) {
        unsigned file = trailing_zeros(written_files);
        uint32_t apart = sweep->demand.registers[file] + written.registers[file];
        sweep->safe_peak.registers[file] = MAX(sweep->safe_peak.registers[file], apart);
        if (early && consumed < 0)
            sweep->peak.registers[file] = MAX(sweep->peak.registers[file], apart);
    }
    return traits;
}

// Arithmetic with no tie, and one result of one dword that may be anywhere.
static inline bool is_plain(const Inst *inst) {
    const Operand *result = inst_defs(inst);
    return inst->def_count == 1 && !inst->extra_count && inst->encoding <= ENCODING_E32 &&
           (opcode_is_valu(inst->opcode) || opcode_is_salu(inst->opcode)) &&
           !opcode_is(inst->opcode, OPCODE_TIED | OPCODE_MATRIX) && result->dwords == 1 &&
           result->reg == REG_NONE && !result->flags;
}

// What sweep_inst does, by a short way for the plain instructions, which are most of them.
static OUT_OF_LINE unsigned sweep_plain_inst(Sweep *sweep, const Inst *inst, DwordMask *dying) {
    const Operand *operands = inst->operands;
    DwordMask *live = sweep->live;
    Position now = sweep->now;
    TempId temp = operands[0].temp;
    OperandKind file = operands[0].kind;
    Dword *born = &sweep->values[sweep->states[temp].first_value];
    *born = (Dword){.start = now, .end = MAX(born->end, now + 1), .temp = temp, .reg = NO_REGISTER};
    sweep->allocator->births.items[sweep->allocator->births.count++] = temp;
    dying[0] = ~live[temp];
    sweep->demand.registers[file] -= live[temp];
    live[temp] = 0;
    sweep->peak.registers[file] =
        MAX(sweep->peak.registers[file], sweep->demand.registers[file] + 1);

    unsigned traits = 1U << file;
    for (uint32_t i = 1, last = inst->source_count; i <= last; i++) {
        const Operand *source = &operands[i];
        if (!operand_is_register(*source))
            continue;
        if (source->dwords > 1 || source->reg != REG_NONE || source->flags) {
            traits |= use_source(sweep, source, &dying[i], now);
            continue;
        }
        traits |= 1U << source->kind;
        dying[i] = 1U << source->part & ~live[source->temp];
        if (dying[i]) {
            live[source->temp] |= dying[i];
            Dword *value = &sweep->values[sweep->states[source->temp].first_value + source->part];
            value->end = MAX(value->end, now);
            sweep->demand.registers[source->kind]++;
        }
    }
    sweep->safe_peak.registers[file] =
        MAX(sweep->safe_peak.registers[file], sweep->demand.registers[file] + 1);
    note_if_fusable(sweep->allocator, inst);
    return traits;
}

static bool loads_are_alike(const Inst *a, const Inst *b) {
    if (!opcode_is(a->opcode, OPCODE_LOADS) || !opcode_is(b->opcode, OPCODE_LOADS))
        return false;
    if (opcode_format(a->opcode) == FORMAT_SMEM)
        return opcode_format(b->opcode) == FORMAT_SMEM;
    return opcode_is_vmem(a->opcode) && opcode_is_vmem(b->opcode);
}

static void follow_load_run(Sweep *sweep, const InstList *insts, uint32_t index) {
    const Inst *inst = &insts->items[index];
    if (!opcode_is(inst->opcode, OPCODE_LOADS))
        sweep->run_end = 0;
    else if (index + 1 == insts->count || !loads_are_alike(inst, inst + 1))
        sweep->run_end = index > 0 && loads_are_alike(inst - 1, inst) ? sweep->now + 1 : 0;
}

// Turns what is live at the start of the block swept last into what is live at the end of this one.
static void start_from_live_out(Sweep *sweep, Graph graph) {
    const Allocator *allocator = sweep->allocator;
    const MirBlock *block = mir_block(allocator->function, sweep->block);
    if (sweep->block && !block->predecessors[graph].count && !block->successors[graph].count)
        return;
    LiveChanges changes = {.liveness = &allocator->liveness,
                           .from = &sweep->present[graph],
                           .to = &allocator->liveness.live_out[graph][sweep->block]};
    for (LiveTemp change; next_live_change(&changes, &change);) {
        OperandKind file = sweep->temps[change.temp].file;
        make_dead(sweep, change.temp, file);
        make_live(sweep, change.temp, file, change.dwords, block_end(allocator, sweep->block));
    }
    sweep->present[graph] = allocator->liveness.live_in[graph][sweep->block];
}

static void sweep_block(Sweep *sweep) {
    Allocator *allocator = sweep->allocator;
    const InstList *insts = &mir_block(allocator->function, sweep->block)->insts;
    start_from_live_out(sweep, GRAPH_LOGICAL);
    start_from_live_out(sweep, GRAPH_LINEAR);
    sweep->peak = sweep->demand;

    bool may_replay = may_be_replayed(allocator->function->chip);
    uint32_t first_inst = allocator->starts[sweep->block].first_inst;
    DwordMask *dying = allocator->dying + allocator->starts[sweep->block + 1].first_operand;
    for (uint32_t i = insts->count; i-- > 0;) {
        sweep->now = 2 * (first_inst + i) + 1;
        const Inst *inst = &insts->items[i];
        dying -= inst_operand_count(inst);
        if (may_replay)
            follow_load_run(sweep, insts, i);
        allocator->traits[first_inst + i] =
            (uint8_t)(is_plain(inst) ? sweep_plain_inst(sweep, inst, dying)
                                     : sweep_inst(sweep, inst, dying));
    }

    FOR_EACH_FILE (file, allocator) {
        uint32_t peak = MAX(sweep->peak.registers[file->kind], sweep->demand.registers[file->kind]);
        file->blocks[sweep->block].peak = peak;
        file->demand = MAX(file->demand, peak);
    }
}

void find_ranges(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    allocator->liveness = find_liveness(function);
    number_values(allocator);
    number_insts(allocator);
    vec_reserve(allocator->arena, &allocator->births, function->temps.count);
    FOR_EACH_FILE (file, allocator)
        file->blocks = NEW_ARRAY(allocator->arena, BlockState, function->blocks.count);

    Sweep sweep = {.allocator = allocator,
                   .temps = function->temps.items,
                   .states = allocator->temps,
                   .values = allocator->values,
                   .live = NEW_ARRAY(allocator->arena, DwordMask, function->temps.count)};
    for (sweep.block = function->blocks.count; sweep.block-- > 0;) {
        mir_prefetch_ahead(function, sweep.block, BACKWARDS);
        sweep_block(&sweep);
    }
    FOR_EACH_FILE (file, allocator) {
        // Whatever is still live is read on some path that does not define it.
        CHECK(mir_failure(function), sweep.demand.registers[file->kind] == 0);
        file->safe_demand = MAX(sweep.safe_peak.registers[file->kind], file->demand);
        file->used = file->safe_demand > 0;
    }
}

// One backward sweep that finds each value's extent, what dies at each operand, and the demand.
#include "isa/assembly.h"
#include "regalloc/allocator.h"

enum {
    ALL_FILES = 1 << OPERAND_SGPR | 1 << OPERAND_VGPR | 1 << OPERAND_AGPR,
    SCALAR_LOAD_SHADOW = 6, // In instructions.
};

typedef struct {
    Allocator *allocator;
    LiveSet live;
    LiveList present[GRAPH_COUNT]; // What `live` holds between blocks.
    BlockId block;
    uint32_t inst;
    Position run_end; // Of a run of loads that may be replayed, which need their sources till then.
    unsigned traits;
    DwordMask *ended; // For each temporary, the dwords whose end has been found.
    DwordMask *dying; // Of the present instruction's operands.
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

// The sweep goes backwards, so the first sight of a value is its end.
static inline void note_end(Sweep *sweep, TempId temp, DwordMask dwords, Position end) {
    dwords &= ~sweep->ended[temp];
    if (!dwords)
        return;
    sweep->ended[temp] |= dwords;
    Dword *values = &sweep->allocator->values[sweep->allocator->temps[temp].first_value];
    for (; dwords; dwords &= dwords - 1)
        values[trailing_zeros(dwords)].end = end;
}

static void note_physical(Allocator *allocator, Operand operand) {
    const RegisterFile *file = &allocator->files[operand.kind];
    unsigned reg = operand.reg - file->first_register;
    if (operand.temp)
        allocator->temps[operand.temp].wanted = (uint16_t)(reg - operand.part);
    else if (reg + operand.dwords <= FILE_SIZE)
        set_add_range(&allocator->named_registers[operand.kind], reg, operand.dwords);
}

static void define(Sweep *sweep, const Inst *inst, uint32_t index) {
    Allocator *allocator = sweep->allocator;
    TempId temp = inst_defs(inst)[index].temp;
    Position start = inst_is_phi(inst) ? block_start(allocator, sweep->block) : 2 * sweep->inst + 1;
    Dword *values = &allocator->values[allocator->temps[temp].first_value];
    // A scalar load writes its unread dwords too, and the next load would wait for those registers.
    Position settled = start + 1;
    if (opcode_format(inst->opcode) == FORMAT_SMEM)
        settled = MIN(start + 2 * SCALAR_LOAD_SHADOW, block_end(allocator, sweep->block));
    for (unsigned i = 0; i < temp_width(allocator, temp); i++) {
        values[i].start = start;
        values[i].end = values[i].end ? MAX(values[i].end, start + 1) : settled;
        values[i].temp = temp;
        values[i].reg = NO_REGISTER;
    }
    sweep->dying[index] = ~sweep->live.dwords[temp];
    live_set_remove(&sweep->live, temp);
    allocator->births.items[allocator->births.count++] = temp;
}

static bool has_short_tied_form(const Chip *chip, Opcode opcode) {
    return chip_has_opcode(chip, (Opcode)opcode_table[opcode].tied_form);
}

static inline void use_source(Sweep *sweep, const Inst *inst, uint32_t index, Position end) {
    Operand source = inst->operands[index];
    if (!operand_is_register(source))
        return;
    if (source.reg != REG_NONE)
        note_physical(sweep->allocator, source);
    if (!source.temp)
        return;
    sweep->traits |= 1U << source.kind;
    if (source.reg != REG_NONE || !operand_reads_temp(source))
        sweep->traits |= INST_CONSTRAINED;
    DwordMask dying = operand_reads_temp(source)
                          ? operand_dword_mask(source) & ~sweep->live.dwords[source.temp]
                          : 0;
    sweep->dying[index] = dying;
    if (dying) {
        note_end(sweep, source.temp, dying, end);
        live_set_add(&sweep->live, source.temp, dying);
    }
}

// Sources that an early result must keep off live a little longer. Where two sources read one
// value, it dies at the one that the result takes over.
static void use_sources(Sweep *sweep, const Inst *inst, int consumed, bool early) {
    Position end = 2 * sweep->inst + 1;
    uint32_t first = consumed < 0 ? NOT_FOUND : inst->def_count + (uint32_t)consumed;
    if (consumed >= 0)
        use_source(sweep, inst, first, end);
    end = MAX(end + early, sweep->run_end);
    for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++)
        if (i != first)
            use_source(sweep, inst, i, end);
}

static inline void note_demand(Sweep *sweep, OperandKind kind, unsigned written, unsigned through,
                               bool early) {
    RegisterFile *file = &sweep->allocator->files[kind];
    uint32_t before = sweep->live.demand.registers[kind];
    uint32_t demand = MAX(before, (early ? before : through) + written);
    BlockState *block = &file->blocks[sweep->block];
    block->peak = MAX(block->peak, demand);
    file->safe_demand = MAX(file->safe_demand, before + written);
}

static void classify(Sweep *sweep, const Inst *inst, int consumed) {
    Allocator *allocator = sweep->allocator;
    if (consumed >= 0 || opcode_format(inst->opcode) == FORMAT_PSEUDO ||
        is_64_bit_shift(inst->opcode) || inst_operand_count(inst) > MAX_INST_OPERANDS)
        sweep->traits |= INST_CONSTRAINED;
    if (consumed >= 0 || (inst->opcode == OP_INLINE_ASM && inst->assembly.tie_count) ||
        inst_is_phi(inst) || opcode_is_transfer(inst->opcode))
        vec_push(allocator->arena, &allocator->related, inst);
    else if (has_short_tied_form(allocator->function->chip, inst->opcode))
        vec_push(allocator->arena, &allocator->fusable, inst);
    if (inst->opcode == OP_SI_CALL) {
        vec_push(allocator->arena, &allocator->calls, 2 * sweep->inst + 1);
        sweep->traits |= ALL_FILES;
    }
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
        bool holds_value = i >= inst->def_count || sweep->live.dwords[operand.temp];
        if (holds_value)
            set_add_range(&allocator->asm_operands[operand.kind], reg, operand.dwords);
        if (operand.kind == OPERAND_VGPR && (holds_value || has_code))
            set_add_range(&allocator->asm_touched_vgprs, reg, operand.dwords);
    }
}

static void sweep_inst(Sweep *sweep, const Inst *inst) {
    Allocator *allocator = sweep->allocator;
    unsigned written[OPERAND_AGPR + 1] = {0};
    bool early = false;
    if (inst->opcode == OP_INLINE_ASM)
        note_asm_registers(sweep, inst);
    sweep->traits = 0;
    for (uint32_t i = 0; i < inst->def_count; i++) {
        Operand result = inst_defs(inst)[i];
        if (operand_is_physical(result))
            note_physical(allocator, result);
        if (!operand_is_temp(result))
            continue;
        define(sweep, inst, i);
        early |= result.flags & REGISTER_EARLY_CLOBBER;
        if (early || written[result.kind] || result.reg != REG_NONE)
            sweep->traits |= INST_CONSTRAINED;
        written[result.kind] += temp_width(allocator, result.temp);
        sweep->traits |= 1U << result.kind;
    }
    int consumed = consumed_source(inst);
    classify(sweep, inst, consumed);

    Demand through = sweep->live.demand;
    if (!inst_is_phi(inst))
        use_sources(sweep, inst, consumed, early);
    allocator->traits[sweep->inst] = (uint8_t)sweep->traits;
    for (unsigned files = sweep->traits & ALL_FILES; files; files &= files - 1) {
        OperandKind kind = (OperandKind)trailing_zeros(files);
        note_demand(sweep, kind, written[kind], through.registers[kind], early && consumed < 0);
        RegisterFile *file = &allocator->files[kind];
        if (inst->opcode == OP_SI_CALL)
            file->demand_across_calls = MAX(file->demand_across_calls, through.registers[kind]);
    }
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
    if (index + 1 < insts->count && loads_are_alike(inst, inst + 1))
        return;
    sweep->run_end = index > 0 && loads_are_alike(inst - 1, inst) ? 2 * sweep->inst + 2 : 0;
}

// Turns what is live at the start of the block swept last into what is live at the end of this one.
static void start_from_live_out(Sweep *sweep, Graph graph) {
    const Allocator *allocator = sweep->allocator;
    const MirBlock *block = mir_block(allocator->function, sweep->block);
    if (sweep->block && !block->predecessors[graph].count && !block->successors[graph].count)
        return;
    LiveChanges changes = {&sweep->present[graph],
                           &allocator->liveness.live_out[graph][sweep->block], 0, 0};
    for (LiveTemp change; next_live_change(&changes, &change);) {
        live_set_remove(&sweep->live, change.temp);
        live_set_add(&sweep->live, change.temp, change.dwords);
        note_end(sweep, change.temp, change.dwords, block_end(allocator, sweep->block));
    }
    sweep->present[graph] = allocator->liveness.live_in[graph][sweep->block];
}

static void sweep_block(Sweep *sweep) {
    Allocator *allocator = sweep->allocator;
    const InstList *insts = &mir_block(allocator->function, sweep->block)->insts;
    start_from_live_out(sweep, GRAPH_LOGICAL);
    start_from_live_out(sweep, GRAPH_LINEAR);
    FOR_EACH_FILE (file, allocator)
        file->blocks[sweep->block].peak = sweep->live.demand.registers[file->kind];

    for (uint32_t i = insts->count; i-- > 0;) {
        sweep->inst = allocator->starts[sweep->block].first_inst + i;
        sweep->dying -= inst_operand_count(&insts->items[i]);
        if (may_be_replayed(allocator->function->chip))
            follow_load_run(sweep, insts, i);
        sweep_inst(sweep, &insts->items[i]);
    }

    FOR_EACH_FILE (file, allocator)
        file->demand = MAX(file->demand, file->blocks[sweep->block].peak);
}

void find_ranges(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    uint32_t block_count = function->blocks.count;
    allocator->liveness = find_liveness(function);
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
        CHECK(mir_failure(function), allocator->liveness.live_in[graph][0].count == 0);
    number_values(allocator);
    number_insts(allocator);
    vec_reserve(allocator->arena, &allocator->births, function->temps.count);
    FOR_EACH_FILE (file, allocator)
        file->blocks = NEW_ARRAY(allocator->arena, BlockState, block_count);

    Sweep sweep = {.allocator = allocator,
                   .live = live_set_new(function),
                   .ended = NEW_ARRAY(allocator->arena, DwordMask, function->temps.count),
                   .dying = allocator->dying + allocator->starts[block_count].first_operand};
    for (sweep.block = block_count; sweep.block-- > 0;)
        sweep_block(&sweep);
    FOR_EACH_FILE (file, allocator)
        file->used = file->safe_demand > 0;
}

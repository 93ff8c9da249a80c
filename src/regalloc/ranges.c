// One backward sweep that finds each value's extent, what dies at each operand, and the demand.
#include "regalloc/allocator.h"

typedef struct {
    Allocator *allocator;
    LiveSet live;
    BlockId block;
    uint32_t inst;
    Position run_end; // Of a run of loads that may be replayed, which need their sources till then.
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
    allocator->files_touched = NEW_UNINITIALISED(allocator->arena, uint8_t, next.first_inst);
}

static inline void extend(Allocator *allocator, TempId temp, DwordMask dwords, Position end) {
    Dword *values = &allocator->values[allocator->temps[temp].first_value];
    for (; dwords; dwords &= dwords - 1) {
        Dword *value = &values[trailing_zeros(dwords)];
        value->end = MAX(value->end, end);
    }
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
    for (unsigned i = 0; i < temp_width(allocator, temp); i++) {
        values[i].start = start;
        values[i].end = MAX(values[i].end, start + 1);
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

static void note_relations(Allocator *allocator, const Inst *inst) {
    if (inst_is_phi(inst) || opcode_is_transfer(inst->opcode) ||
        opcode_is(inst->opcode, OPCODE_MATRIX) || tied_source(inst) >= 0)
        vec_push(allocator->arena, &allocator->related, inst);
    else if (has_short_tied_form(allocator->function->chip, inst->opcode))
        vec_push(allocator->arena, &allocator->fusable, inst);
}

// Sources that an early result must keep off live a little longer. Returns the files that they are
// in.
static unsigned use_sources(Sweep *sweep, const Inst *inst, unsigned early_files) {
    Allocator *allocator = sweep->allocator;
    const Operand *sources = inst_sources(inst);
    DwordMask *dying = sweep->dying + inst->def_count;
    uint32_t count = inst->source_count + inst->extra_count;
    unsigned files = 0;
    int shared = -1;
    if (early_files)
        shared = opcode_is(inst->opcode, OPCODE_MATRIX) ? MATRIX_ACCUMULATOR : tied_source(inst);

    for (uint32_t i = 0; i < count; i++) {
        if (!operand_is_register(sources[i]))
            continue;
        if (sources[i].reg != REG_NONE)
            note_physical(allocator, sources[i]);
        if (!sources[i].temp)
            continue;
        files |= 1U << sources[i].kind;
        dying[i] = operand_reads_temp(sources[i])
                       ? operand_dword_mask(sources[i]) & ~sweep->live.dwords[sources[i].temp]
                       : 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!operand_is_temp(sources[i]) || !dying[i])
            continue;
        bool outlasts = (early_files >> sources[i].kind & 1) && (int)i != shared;
        extend(allocator, sources[i].temp, dying[i],
               MAX(2 * sweep->inst + 1 + outlasts, sweep->run_end));
        live_set_add(&sweep->live, sources[i].temp, dying[i]);
    }
    return files;
}

static void note_demand(Sweep *sweep, OperandKind kind, unsigned written, unsigned through,
                        bool early) {
    RegisterFile *file = &sweep->allocator->files[kind];
    uint32_t before = sweep->live.demand.registers[kind];
    uint32_t demand = MAX(before, through + written + (early ? before - through : 0));
    BlockState *block = &file->blocks[sweep->block];
    block->peak = MAX(block->peak, demand);
    file->safe_demand = MAX(file->safe_demand, before + written);
}

static void sweep_inst(Sweep *sweep, const Inst *inst) {
    Allocator *allocator = sweep->allocator;
    unsigned written[OPERAND_AGPR + 1] = {0};
    unsigned files = 0;
    unsigned early_files = 0;
    for (uint32_t i = 0; i < inst->def_count; i++) {
        Operand result = inst_defs(inst)[i];
        if (operand_is_physical(result))
            note_physical(allocator, result);
        if (!operand_is_temp(result))
            continue;
        define(sweep, inst, i);
        written[result.kind] += temp_width(allocator, result.temp);
        files |= 1U << result.kind;
        if (result.flags & REGISTER_EARLY_CLOBBER)
            early_files |= 1U << result.kind;
    }
    if (files)
        note_relations(allocator, inst);
    if (inst->opcode == OP_SI_CALL) {
        vec_push(allocator->arena, &allocator->calls, 2 * sweep->inst + 1);
        files = 1U << OPERAND_SGPR | 1U << OPERAND_VGPR | 1U << OPERAND_AGPR;
    }

    Demand through = sweep->live.demand;
    if (!inst_is_phi(inst))
        files |= use_sources(sweep, inst, early_files);
    allocator->files_touched[sweep->inst] = (uint8_t)files;
    if (opcode_is(inst->opcode, OPCODE_MATRIX))
        early_files = 0; // The result nearly always takes the place of the accumulator.
    for (; files; files &= files - 1) {
        OperandKind kind = (OperandKind)trailing_zeros(files);
        note_demand(sweep, kind, written[kind], through.registers[kind], early_files >> kind & 1);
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

static void sweep_block(Sweep *sweep) {
    Allocator *allocator = sweep->allocator;
    const InstList *insts = &mir_block(allocator->function, sweep->block)->insts;
    const LiveList *live_out = &allocator->liveness.live_out[sweep->block];
    live_set_add_list(&sweep->live, live_out);
    VEC_FOR_EACH (live, live_out)
        extend(allocator, live->temp, live->dwords, block_end(allocator, sweep->block));
    FOR_EACH_FILE(file, allocator)
    file->blocks[sweep->block].peak = sweep->live.demand.registers[file->kind];

    for (uint32_t i = insts->count; i-- > 0;) {
        sweep->inst = allocator->starts[sweep->block].first_inst + i;
        sweep->dying -= inst_operand_count(&insts->items[i]);
        if (may_be_replayed(allocator->function->chip))
            follow_load_run(sweep, insts, i);
        sweep_inst(sweep, &insts->items[i]);
    }
    live_set_remove_list(&sweep->live, &allocator->liveness.live_in[sweep->block]);
    FOR_EACH_FILE(file, allocator)
    file->demand = MAX(file->demand, file->blocks[sweep->block].peak);
}

void find_ranges(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    uint32_t block_count = function->blocks.count;
    allocator->liveness = find_liveness(function);
    CHECK(mir_failure(function), allocator->liveness.live_in[0].count == 0);
    number_values(allocator);
    number_insts(allocator);
    vec_reserve(allocator->arena, &allocator->births, function->temps.count);
    FOR_EACH_FILE(file, allocator)
    file->blocks = NEW_ARRAY(allocator->arena, BlockState, block_count);

    Sweep sweep = {.allocator = allocator,
                   .live = live_set_new(function),
                   .dying = allocator->dying + allocator->starts[block_count].first_operand};
    for (sweep.block = block_count; sweep.block-- > 0;)
        sweep_block(&sweep);
    FOR_EACH_FILE(file, allocator)
    file->used = file->safe_demand > 0;
}

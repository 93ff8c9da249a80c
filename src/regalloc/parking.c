#include "regalloc/parking.h"

#include "regalloc/allocator.h"

enum {
    // Parking starts when so many temporaries live in the average block, and also so many for each
    // instruction. The first is well above what the registers hold; the second spares long blocks.
    CROWD_PER_BLOCK = 384,
    CROWD_PER_INST = 32,
    KEPT_PER_INST = 8,
    FEWEST_BLOCKS = 256,
    NEAR_BLOCKS = 4, // See is_near.
    LENGTH_CLASSES = 33,
    // In a kernel with so many SGPRs live at once, their lanes would take up most of the VGPRs.
    SCALAR_CROWD = 2048,
    LONGEST_SCALAR_WAIT = 64, // In instructions. A scalar of the crowd is fetched again after that.
};

// The blocks in which a temporary may be live lie between these two, in layout order.
typedef struct {
    BlockId first;
    BlockId last;
    TempId next_ending; // In the same block.
    bool goes_far;      // Else it is live in few of the blocks between the two.
} Life;

typedef struct {
    Life *lives;
    TempId *first_ending;  // For each block.
    unsigned parked_class; // Lives of this class and the longer ones are parked; 0 for none.
    bool *crowded_scalars; // For each temporary. These are parked too, also within one block.
} Survey;

typedef struct {
    BlockId header;
    BlockId last;
} LoopExtent;

typedef VEC(LoopExtent) LoopStack;

// A phi reads its source at the end of a predecessor.
static BlockId reading_block(const MirFunction *function, BlockId id, const Inst *inst,
                             uint32_t source) {
    return inst_is_phi(inst) ? mir_block(function, id)->predecessors[phi_graph(inst)].items[source]
                             : id;
}

// Whether the only way to the reader is a short one from the maker, as with the exit of a loop. The
// temporary is live on that way alone, however far apart the layout puts the two.
static bool is_near(const MirFunction *function, TempId temp, BlockId maker, BlockId reader) {
    Graph graph = temp_graph(function->temps.items[temp]);
    for (unsigned step = 0; step < NEAR_BLOCKS && reader != maker; step++) {
        const IndexList *predecessors = &mir_block(function, reader)->predecessors[graph];
        if (predecessors->count != 1)
            return false;
        reader = predecessors->items[0];
    }
    return reader == maker;
}

static void note_accesses(const MirFunction *function, Life *lives, BlockId id, const Inst *inst) {
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operand_is_temp(inst_defs(inst)[i]))
            lives[inst_defs(inst)[i].temp].first = id;
    for (uint32_t i = 0; i < inst->source_count + inst->extra_count; i++) {
        if (!operand_reads_temp(inst_sources(inst)[i]))
            continue;
        TempId temp = inst_sources(inst)[i].temp;
        Life *life = &lives[temp];
        BlockId reader = reading_block(function, id, inst, i);
        life->last = MAX(life->last, reader);
        life->goes_far |= !is_near(function, temp, life->first, reader);
    }
}

static void link_by_last_block(const MirFunction *function, Survey *survey) {
    memset(survey->first_ending, 0, function->blocks.count * sizeof(TempId));
    for (TempId temp = 1; temp < function->temps.count; temp++) {
        Life *life = &survey->lives[temp];
        if (life->last > life->first) {
            life->next_ending = survey->first_ending[life->last];
            survey->first_ending[life->last] = temp;
        }
    }
}

static void follow_loops(const MirFunction *function, LoopStack *loops, BlockId id) {
    while (loops->count && vec_last(loops).last < id)
        loops->count--;
    BlockId last = 0;
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
        VEC_FOR_EACH (predecessor, &mir_block(function, id)->predecessors[graph])
            last = MAX(last, *predecessor);
    if (last > id)
        vec_push(function->scratch, loops, (LoopExtent){id, last});
}

// What is read in a loop and made before it lives to the loop's end.
static void extend_over_loops(const LoopStack *loops, Life *life) {
    uint32_t outermost = 0;
    for (uint32_t high = loops->count; outermost < high;) {
        uint32_t middle = (outermost + high) / 2;
        if (loops->items[middle].header <= life->first)
            outermost = middle + 1;
        else
            high = middle;
    }
    if (outermost < loops->count)
        life->last = loops->items[outermost].last;
}

static unsigned length_class(const Life *life) {
    return life->goes_far && life->last > life->first ? bit_length(life->last - life->first) : 0;
}

static unsigned choose_parked_class(const MirFunction *function, const Life *lives,
                                    uint64_t inst_count) {
    uint64_t blocks_lived[LENGTH_CLASSES] = {0};
    uint64_t total = 0;
    for (TempId temp = 1; temp < function->temps.count; temp++) {
        uint32_t length = length_class(&lives[temp]) ? lives[temp].last - lives[temp].first : 0;
        blocks_lived[length_class(&lives[temp])] += length;
        total += length;
    }
    if (total <= (uint64_t)CROWD_PER_BLOCK * function->blocks.count ||
        total <= CROWD_PER_INST * inst_count)
        return 0;
    unsigned parked_class = LENGTH_CLASSES;
    while (total > KEPT_PER_INST * inst_count)
        total -= blocks_lived[--parked_class];
    return parked_class;
}

static bool has_many_scalars(const MirFunction *function) {
    if (!function->is_kernel || function->temps.count < SCALAR_CROWD / MAX_TUPLE_DWORDS)
        return false;
    uint64_t dwords = 0;
    VEC_FOR_EACH (temp, &function->temps)
        dwords += (uint64_t)(temp->file == OPERAND_SGPR) * temp->dwords;
    return dwords > SCALAR_CROWD;
}

// From a definition to the last read, counted in instructions along the layout.
typedef struct {
    uint32_t start;
    uint32_t end;
} Span;

// The position after each block's last instruction.
static uint32_t *find_block_ends(const MirFunction *function) {
    uint32_t *ends = NEW_UNINITIALISED(function->scratch, uint32_t, function->blocks.count);
    uint32_t position = 0;
    for (BlockId id = 0; id < function->blocks.count; id++)
        ends[id] = position += mir_block(function, id)->insts.count;
    return ends;
}

static Span *find_spans(const MirFunction *function, const uint32_t *block_ends) {
    Span *spans = NEW_ARRAY(function->scratch, Span, function->temps.count);
    uint32_t position = 0;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        VEC_FOR_EACH (inst, &mir_block(function, id)->insts) {
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                if (!operand_is_temp(inst->operands[i]))
                    continue;
                Span *span = &spans[inst->operands[i].temp];
                uint32_t access = position;
                if (i < inst->def_count)
                    span->start = position;
                else if (inst_is_phi(inst))
                    access = block_ends[reading_block(function, id, inst, i - inst->def_count)];
                span->end = MAX(span->end, access);
            }
            position++;
        }
    }
    return spans;
}

// NULL unless there is a crowd.
static bool *find_crowded_scalars(const MirFunction *function) {
    if (!has_many_scalars(function))
        return NULL;
    const uint32_t *block_ends = find_block_ends(function);
    const Span *spans = find_spans(function, block_ends);
    uint32_t inst_count = block_ends[function->blocks.count - 1];
    int32_t *changes = NEW_ARRAY(function->scratch, int32_t, inst_count + 1);
    bool *waits_long = NEW_ARRAY(function->scratch, bool, function->temps.count);
    for (TempId id = 1; id < function->temps.count; id++) {
        Temp temp = function->temps.items[id];
        if (temp.file != OPERAND_SGPR || spans[id].end - spans[id].start <= LONGEST_SCALAR_WAIT)
            continue;
        waits_long[id] = true;
        changes[spans[id].start] += temp.dwords;
        changes[spans[id].end] -= temp.dwords;
    }
    int32_t live = 0;
    for (uint32_t position = 0; position < inst_count && live <= SCALAR_CROWD; position++)
        live += changes[position];
    return live > SCALAR_CROWD ? waits_long : NULL;
}

static Survey survey_lives(const MirFunction *function) {
    bool *crowded_scalars = find_crowded_scalars(function);
    if (!crowded_scalars &&
        (function->blocks.count < FEWEST_BLOCKS || function->temps.count <= CROWD_PER_BLOCK))
        return (Survey){0};
    uint64_t inst_count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        inst_count += block->insts.count;
    Survey survey = {NEW_ARRAY(function->scratch, Life, function->temps.count),
                     NEW_UNINITIALISED(function->scratch, TempId, function->blocks.count), 0,
                     crowded_scalars};
    for (BlockId id = 0; id < function->blocks.count; id++)
        VEC_FOR_EACH (inst, &mir_block(function, id)->insts)
            note_accesses(function, survey.lives, id, inst);
    link_by_last_block(function, &survey);
    LoopStack loops = {0};
    for (BlockId id = 0; id < function->blocks.count; id++) {
        follow_loops(function, &loops, id);
        for (TempId temp = survey.first_ending[id]; temp; temp = survey.lives[temp].next_ending)
            extend_over_loops(&loops, &survey.lives[temp]);
    }
    survey.parked_class = choose_parked_class(function, survey.lives, inst_count);
    if (crowded_scalars && !survey.parked_class)
        survey.parked_class = LENGTH_CLASSES;
    return survey;
}

bool needs_parking(const MirFunction *function) {
    ArenaMark mark = arena_mark(function->scratch);
    bool needed = survey_lives(function).parked_class != 0;
    arena_rewind(function->scratch, mark);
    return needed;
}

typedef struct {
    uint32_t slot;
    TempId copy;   // Itself, or what it was last fetched into.
    BlockId block; // Where that was last made or read.
    uint32_t position;
} Spot;

typedef VEC(Operand *) OperandPlaces;

typedef struct {
    MirFunction *function;
    Survey survey;
    uint32_t temp_count; // Before any copy was made.
    Spot *spots;
    OperandPlaces *phi_reads[GRAPH_COUNT]; // For each block, those that happen at its end.
    uint32_t slot_counts[OPERAND_AGPR + 1];
    IndexList vacant[OPERAND_AGPR + 1][MAX_TUPLE_DWORDS + 1]; // By file and width.
    BlockId block;
    InstList *out;
} Parker;

static bool is_crowded_scalar(const Parker *parker, TempId temp) {
    return parker->survey.crowded_scalars && parker->survey.crowded_scalars[temp];
}

static bool is_parked(const Parker *parker, TempId temp) {
    return temp < parker->temp_count &&
           (length_class(&parker->survey.lives[temp]) >= parker->survey.parked_class ||
            is_crowded_scalar(parker, temp)) &&
           !(parker->function->temps.items[temp].flags & TEMP_WHOLE_WAVE);
}

static uint32_t take_slot(Parker *parker, Temp temp) {
    IndexList *vacant = &parker->vacant[temp.file][temp.dwords];
    if (vacant->count)
        return vec_pop(vacant);
    // This keeps a tuple of SGPRs within one dword of scratch.
    uint32_t alignment = temp.file == OPERAND_SGPR ? 1U << bit_length(temp.dwords - 1U) : 1;
    uint32_t slot = (uint32_t)round_up(parker->slot_counts[temp.file], alignment);
    parker->slot_counts[temp.file] = slot + temp.dwords;
    return slot;
}

static void vacate_slots(Parker *parker) {
    const Survey *survey = &parker->survey;
    for (TempId id = survey->first_ending[parker->block]; id; id = survey->lives[id].next_ending) {
        Temp temp = parker->function->temps.items[id];
        if (is_parked(parker, id))
            vec_push(parker->function->scratch, &parker->vacant[temp.file][temp.dwords],
                     parker->spots[id].slot);
    }
}

static void emit_parking(Parker *parker, Opcode opcode, Operand value, uint32_t slot) {
    MirFunction *function = parker->function;
    Operand operands[3];
    unsigned count = 0;
    if (opcode == OP_UNPARK)
        operands[count++] = value;
    if (is_parked_in_scratch(function, value.kind, slot))
        operands[count++] = mir_new_temp(function, OPERAND_SGPR, chip_mask_dwords(function->chip));
    unsigned def_count = count;
    operands[count++] = operand_constant(slot);
    if (opcode == OP_PARK)
        operands[count++] = value;
    mir_append(function, parker->out,
               mir_new_inst(function, opcode, def_count, count - def_count, operands));
}

static void park_results(Parker *parker, const Inst *inst) {
    for (uint32_t i = 0; i < inst->def_count; i++) {
        TempId id = operand_is_temp(inst_defs(inst)[i]) ? inst_defs(inst)[i].temp : 0;
        if (!is_parked(parker, id))
            continue;
        Temp temp = parker->function->temps.items[id];
        vec_push(parker->function->arena, &parker->function->spills,
                 (SpilledValue){inst->position, temp.file, temp.dwords});
        parker->spots[id] = (Spot){take_slot(parker, temp), id, parker->block, parker->out->count};
        emit_parking(
            parker, OP_PARK,
            (Operand){.kind = temp.file, .dwords = temp.dwords, .temp = id, .reg = REG_NONE},
            parker->spots[id].slot);
    }
}

static bool reads_parked(const Parker *parker, Operand source) {
    return operand_reads_temp(source) && is_parked(parker, source.temp);
}

static bool is_at_hand(const Parker *parker, TempId temp) {
    const Spot *spot = &parker->spots[temp];
    return spot->block == parker->block &&
           (!is_crowded_scalar(parker, temp) ||
            parker->out->count - spot->position <= LONGEST_SCALAR_WAIT);
}

static void fetch_source(Parker *parker, Operand *source) {
    MirFunction *function = parker->function;
    if (!reads_parked(parker, *source))
        return;
    Spot *spot = &parker->spots[source->temp];
    if (!is_at_hand(parker, source->temp)) {
        Temp temp = function->temps.items[source->temp];
        Operand copy = mir_new_temp(function, temp.file, temp.dwords);
        function->temps.items[copy.temp] = temp;
        emit_parking(parker, OP_UNPARK, copy, spot->slot);
        spot->copy = copy.temp;
    }
    spot->block = parker->block;
    spot->position = parker->out->count;
    source->temp = spot->copy;
}

static void list_phi_reads(Parker *parker, BlockId id) {
    const MirFunction *function = parker->function;
    VEC_FOR_EACH (phi, &mir_block(function, id)->insts) {
        if (!inst_is_phi(phi))
            break;
        for (uint32_t i = 0; i < phi->source_count; i++) {
            BlockId from = reading_block(function, id, phi, i);
            if (reads_parked(parker, inst_sources(phi)[i]))
                vec_push(function->scratch, &parker->phi_reads[phi_graph(phi)][from],
                         &inst_sources(phi)[i]);
        }
    }
}

static void park_in_block(Parker *parker) {
    MirFunction *function = parker->function;
    MirBlock *block = mir_block(function, parker->block);
    uint32_t ends[] = {[GRAPH_LOGICAL] = edge_copy_point(block, GRAPH_LOGICAL),
                       [GRAPH_LINEAR] = edge_copy_point(block, GRAPH_LINEAR)};
    InstList old = block->insts;
    block->insts = (InstList){0};
    parker->out = &block->insts;
    uint32_t at = 0;
    for (; at < old.count && inst_is_phi(&old.items[at]); at++)
        mir_append(function, parker->out, old.items[at]);
    for (uint32_t phi = 0; phi < at; phi++)
        park_results(parker, &old.items[phi]);
    for (;; at++) {
        for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
            if (at == ends[graph])
                VEC_FOR_EACH (source, &parker->phi_reads[graph][parker->block])
                    fetch_source(parker, *source);
        if (at == old.count)
            return;
        const Inst *inst = &old.items[at];
        for (uint32_t i = 0; i < inst->source_count + inst->extra_count; i++)
            fetch_source(parker, &inst_sources(inst)[i]);
        mir_append(function, parker->out, *inst);
        park_results(parker, inst);
    }
}

static ParkingSpace space_taken(const Parker *parker) {
    ParkingSpace space = {.any = true};
    memcpy(space.slots, parker->slot_counts, sizeof space.slots);
    uint32_t scalars = space.slots[OPERAND_SGPR];
    if (is_parked_in_scratch(parker->function, OPERAND_SGPR, scalars)) {
        space.slots[OPERAND_SGPR] = SGPRS_PARKED_IN_LANES;
        space.scalar_scratch_dwords =
            (scalars - SGPRS_PARKED_IN_LANES) / SGPRS_PER_SCRATCH_DWORD + 1;
    }
    return space;
}

ParkingSpace park_long_lived_temps(MirFunction *function) {
    Survey survey = survey_lives(function);
    if (!survey.parked_class)
        return (ParkingSpace){0};
    link_by_last_block(function, &survey);
    Parker parker = {.function = function,
                     .survey = survey,
                     .temp_count = function->temps.count,
                     .spots = NEW_ARRAY(function->scratch, Spot, function->temps.count)};
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
        parker.phi_reads[graph] =
            NEW_ARRAY(function->scratch, OperandPlaces, function->blocks.count);
    for (BlockId id = 0; id < function->blocks.count; id++)
        list_phi_reads(&parker, id);
    for (; parker.block < function->blocks.count; parker.block++) {
        park_in_block(&parker);
        vacate_slots(&parker);
    }
    return space_taken(&parker);
}

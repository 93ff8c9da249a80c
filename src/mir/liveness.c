// Each temporary that is read outside its block is followed from those reads up to its definition.
#include "mir/liveness.h"

// Some dwords of a temporary that are live at the start or the end of a block.
typedef struct {
    BlockId block;
    DwordMask dwords;
    uint32_t next; // Of the same temporary, or 0.
    bool at_end;
} Exposure;

typedef struct {
    const MirFunction *function;
    Liveness result;
    uint32_t *first_exposure; // For each temporary.
    VEC(Exposure) exposures;
    VEC(Exposure) pending;
} Analysis;

static void expose(Analysis *analysis, Operand source, BlockId block, bool at_end) {
    uint32_t *first = &analysis->first_exposure[source.temp];
    Exposure *latest = &analysis->exposures.items[*first];
    if (*first && latest->block == block && latest->at_end == at_end) {
        latest->dwords |= operand_dword_mask(source);
        return;
    }
    vec_push(analysis->function->scratch, &analysis->exposures,
             (Exposure){block, operand_dword_mask(source), *first, at_end});
    *first = analysis->exposures.count - 1;
}

static void scan_block(Analysis *analysis, BlockId id) {
    const MirBlock *block = mir_block(analysis->function, id);
    BlockId *def_block = analysis->result.def_block;
    VEC_FOR_EACH (inst, &block->insts) {
        const Operand *sources = inst_sources(inst);
        if (inst_is_phi(inst)) {
            Graph graph = inst->opcode == OP_PHI ? GRAPH_LOGICAL : GRAPH_LINEAR;
            for (uint32_t i = 0; i < inst->source_count; i++)
                if (operand_reads_temp(sources[i]))
                    expose(analysis, sources[i], block->predecessors[graph].items[i], true);
        } else {
            for (uint32_t i = 0; i < inst->source_count + inst->extra_count; i++)
                if (operand_reads_temp(sources[i]) && def_block[sources[i].temp] != id)
                    expose(analysis, sources[i], id, false);
        }
        for (uint32_t i = 0; i < inst->def_count; i++)
            if (operand_is_temp(inst_defs(inst)[i]))
                def_block[inst_defs(inst)[i].temp] = id;
    }
}

// Temporaries are followed in order, so an earlier entry for this one is the last of the list.
// Returns the dwords that are new.
static DwordMask add_to_list(Arena *arena, LiveList *list, TempId temp, DwordMask dwords) {
    if (list->count == 0 || vec_last(list).temp != temp) {
        vec_push(arena, list, (LiveTemp){temp, dwords});
        return dwords;
    }
    dwords &= ~vec_last(list).dwords;
    vec_last(list).dwords |= dwords;
    return dwords;
}

static void follow_temp(Analysis *analysis, TempId temp) {
    Arena *arena = analysis->function->scratch;
    Liveness *result = &analysis->result;
    Graph graph = temp_graph(analysis->function->temps.items[temp]);
    for (uint32_t i = analysis->first_exposure[temp]; i; i = analysis->exposures.items[i].next)
        vec_push(arena, &analysis->pending, analysis->exposures.items[i]);

    while (analysis->pending.count) {
        Exposure item = vec_pop(&analysis->pending);
        DwordMask dwords = item.dwords;
        if (item.at_end)
            dwords = add_to_list(arena, &result->live_out[item.block], temp, dwords);
        if (!dwords || item.block == result->def_block[temp])
            continue;
        dwords = add_to_list(arena, &result->live_in[item.block], temp, dwords);
        if (!dwords)
            continue;
        const IndexList *predecessors =
            &mir_block(analysis->function, item.block)->predecessors[graph];
        VEC_FOR_EACH (predecessor, predecessors)
            vec_push(arena, &analysis->pending, (Exposure){*predecessor, dwords, 0, true});
    }
}

Liveness find_liveness(const MirFunction *function) {
    Arena *arena = function->scratch;
    uint32_t temp_count = function->temps.count;
    Analysis analysis = {
        .function = function,
        .result = {.live_in = NEW_ARRAY(arena, LiveList, function->blocks.count),
                   .live_out = NEW_ARRAY(arena, LiveList, function->blocks.count),
                   .def_block = NEW_UNINITIALISED(arena, BlockId, temp_count)},
        .first_exposure = NEW_ARRAY(arena, uint32_t, temp_count),
    };
    memset(analysis.result.def_block, 0xFF, temp_count * sizeof(BlockId));
    vec_push(arena, &analysis.exposures, (Exposure){0});
    for (BlockId id = 0; id < function->blocks.count; id++)
        scan_block(&analysis, id);
    for (TempId temp = 1; temp < temp_count; temp++)
        if (analysis.first_exposure[temp])
            follow_temp(&analysis, temp);
    return analysis.result;
}

DwordMask live_list_find(const LiveList *list, TempId temp) {
    uint32_t low = 0;
    uint32_t high = list->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (list->items[middle].temp == temp)
            return list->items[middle].dwords;
        if (list->items[middle].temp < temp)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

LiveSet live_set_new(const MirFunction *function) {
    return (LiveSet){.temps = function->temps.items,
                     .dwords = NEW_ARRAY(function->scratch, DwordMask, function->temps.count)};
}

void live_set_add_list(LiveSet *set, const LiveList *list) {
    VEC_FOR_EACH (live, list)
        live_set_add(set, live->temp, live->dwords);
}

void live_set_remove_list(LiveSet *set, const LiveList *list) {
    VEC_FOR_EACH (live, list)
        live_set_remove(set, live->temp);
}

void live_set_step_back(LiveSet *set, const Inst *inst) {
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operand_is_temp(inst_defs(inst)[i]))
            live_set_remove(set, inst_defs(inst)[i].temp);
    if (inst_is_phi(inst))
        return;
    const Operand *sources = inst_sources(inst);
    for (uint32_t i = 0; i < inst->source_count + inst->extra_count; i++)
        if (operand_reads_temp(sources[i]))
            live_set_add(set, sources[i].temp, operand_dword_mask(sources[i]));
}

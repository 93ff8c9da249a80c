// The temporaries that are read outside their block are followed from those reads up to their
// definitions, a word of them at a time.
#include "mir/liveness.h"

#include "base/worklist.h"
#include "mir/prefetch.h"

enum {
    FIRST_EXPOSURE_CAPACITY = 64,
};

// Some dwords of a temporary that are live at the start or the end of a block.
typedef struct {
    LiveTemp live;
    BlockId block;
    uint32_t next; // Of the same word, or 0.
    bool at_end;
} Exposure;

// The bits of one word that are live into a block and out of it.
typedef struct {
    BlockId block;
    uint32_t index;
    uint64_t in;
    uint64_t out;
} Finding;

typedef struct {
    const MirFunction *function;
    Liveness result;
    VEC(Exposure) exposures; // Item 0 is unused.
    uint64_t *exposed;       // A bit for each temporary.
    uint64_t *defined;       // For each block, the bits of the present word that it defines.
    // The blocks whose predecessors have yet to hear from them, counted from the last.
    Worklist pending;
    IndexList headers;        // Those whose latches have yet to hear from them.
    VEC(Finding) findings;    // In the order of their words. Item 0 is unused.
    uint32_t *latest_finding; // For each block.
} Analysis;

static void expose(Analysis *analysis, const Operand *source, BlockId block, bool at_end) {
    bitset_add(analysis->exposed, source->temp);
    vec_push(analysis->function->scratch, &analysis->exposures,
             (Exposure){{source->temp, operand_dword_mask(*source)}, block, 0, at_end});
}

static void scan_block(Analysis *analysis, BlockId id) {
    const MirBlock *block = mir_block(analysis->function, id);
    BlockId *def_block = analysis->result.def_block;
    def_block[0] = id;
    VEC_FOR_EACH (inst, &block->insts) {
        const Operand *sources = inst_sources(inst);
        const Operand *end = inst->operands + inst_operand_count(inst);
        if (inst_is_phi(inst)) {
            const BlockId *from = block->predecessors[phi_graph(inst)].items;
            for (const Operand *source = sources; source < end; source++, from++)
                if (operand_reads_temp(*source))
                    expose(analysis, source, *from, true);
        } else {
            for (const Operand *source = sources; source < end; source++)
                if (def_block[temp_named_by(*source)] != id && operand_reads_temp(*source))
                    expose(analysis, source, id, false);
        }
        for (const Operand *result = inst_defs(inst); result < sources; result++)
            def_block[temp_named_by(*result)] = id;
    }
}

static uint32_t add_word(Arena *arena, IndexList *owners) {
    uint32_t first = owners->count;
    vec_reserve(arena, owners, first + LIVE_WORD_BITS);
    memset(&owners->items[first], 0, LIVE_WORD_BITS * sizeof(TempId));
    owners->count += LIVE_WORD_BITS;
    return first;
}

// The bits that are left in a word.
typedef struct {
    uint32_t next;
    uint32_t end;
} OpenWord;

static void number_bits(Analysis *analysis) {
    Arena *arena = analysis->function->scratch;
    Liveness *result = &analysis->result;
    OpenWord open_words[GRAPH_COUNT][OPERAND_AGPR + 1] = {0};
    add_word(arena, &result->owners);
    BITSET_FOR_EACH (id, analysis->exposed, analysis->function->temps.count) {
        Temp temp = result->temps[id];
        OpenWord *word = &open_words[temp_graph(temp)][temp.file];
        if (word->next + temp.dwords > word->end) {
            word->next = add_word(arena, &result->owners);
            word->end = word->next + LIVE_WORD_BITS;
        }
        result->first_bit[id] = word->next;
        for (unsigned i = 0; i < temp.dwords; i++)
            result->owners.items[word->next++] = id;
    }
}

static inline Finding *finding_for(Analysis *analysis, BlockId block, uint32_t index) {
    uint32_t *latest = &analysis->latest_finding[block];
    if (analysis->findings.items[*latest].index != index) {
        *latest = analysis->findings.count;
        vec_push(analysis->function->scratch, &analysis->findings, (Finding){block, index, 0, 0});
    }
    return &analysis->findings.items[*latest];
}

static inline void make_live(Analysis *analysis, BlockId block, bool at_end, LiveWord word) {
    Finding *finding = finding_for(analysis, block, word.index);
    finding->out |= at_end ? word.bits : 0;
    uint64_t added = word.bits & ~(analysis->defined[block] | finding->in);
    finding->in |= added;
    if (added)
        worklist_add(&analysis->pending, analysis->function->blocks.count - 1 - block);
}

static inline LiveWord found_live_in(const Analysis *analysis, BlockId block) {
    const Finding *finding = &analysis->findings.items[analysis->latest_finding[block]];
    return (LiveWord){.index = finding->index, .bits = finding->in};
}

// Always taking the latest block, it meets each once.
static void sweep_upwards(Analysis *analysis, Graph graph) {
    while (analysis->pending.count) {
        BlockId block = analysis->function->blocks.count - 1 - worklist_take(&analysis->pending);
        LiveWord word = found_live_in(analysis, block);
        bool is_header = false;
        VEC_FOR_EACH (from, &mir_block(analysis->function, block)->predecessors[graph]) {
            is_header |= *from >= block;
            if (*from < block)
                make_live(analysis, *from, true, word);
        }
        if (is_header)
            vec_push(analysis->function->scratch, &analysis->headers, block);
    }
}

// It waits for the end of a sweep, so that all the bits go through a nest together.
static void go_round_loops(Analysis *analysis, Graph graph) {
    while (analysis->headers.count) {
        BlockId header = vec_pop(&analysis->headers);
        VEC_FOR_EACH (from, &mir_block(analysis->function, header)->predecessors[graph])
            if (*from >= header)
                make_live(analysis, *from, true, found_live_in(analysis, header));
    }
}

static void follow_word(Analysis *analysis, uint32_t index, uint32_t first_exposure) {
    const Liveness *result = &analysis->result;
    const TempId *owners = &result->owners.items[(size_t)index * LIVE_WORD_BITS];
    Graph graph = temp_graph(result->temps[owners[0]]);
    LiveWord word = {.index = index};
    unsigned used = 0;
    for (; used < LIVE_WORD_BITS && owners[used]; used++)
        analysis->defined[result->def_block[owners[used]]] |= UINT64_C(1) << used;

    for (uint32_t i = first_exposure; i; i = analysis->exposures.items[i].next) {
        const Exposure *item = &analysis->exposures.items[i];
        word.bits = (uint64_t)item->live.dwords
                    << result->first_bit[item->live.temp] % LIVE_WORD_BITS;
        make_live(analysis, item->block, item->at_end, word);
    }
    while (analysis->pending.count) {
        sweep_upwards(analysis, graph);
        go_round_loops(analysis, graph);
    }
    while (used)
        analysis->defined[result->def_block[owners[--used]]] = 0;
}

static void follow_words(Analysis *analysis) {
    Arena *arena = analysis->function->scratch;
    uint32_t word_count = analysis->result.owners.count / LIVE_WORD_BITS;
    uint32_t *first_exposures = NEW_ARRAY(arena, uint32_t, word_count);
    for (uint32_t i = 1; i < analysis->exposures.count; i++) {
        Exposure *item = &analysis->exposures.items[i];
        uint32_t index = analysis->result.first_bit[item->live.temp] / LIVE_WORD_BITS;
        item->next = first_exposures[index];
        first_exposures[index] = i;
    }
    for (uint32_t index = 1; index < word_count; index++)
        follow_word(analysis, index, first_exposures[index]);
}

static Temp first_owner(const Liveness *liveness, uint32_t index) {
    return liveness->temps[liveness->owners.items[(size_t)index * LIVE_WORD_BITS]];
}

// Returns where the room that is left starts.
static LiveWord *share_out_room(LiveList *lists, uint32_t count, LiveWord *room) {
    for (LiveList *list = lists; list < lists + count; room += list++->capacity)
        list->items = room;
    return room;
}

// The lists get their room at the end. Those of a kind lie side by side in the order of the blocks,
// since most sweeps read only one kind.
static void make_room_in_lists(Analysis *analysis) {
    Liveness *result = &analysis->result;
    for (uint32_t i = 1; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        Graph graph = temp_graph(first_owner(result, finding->index));
        result->live_in[graph][finding->block].capacity += finding->in != 0;
        result->live_out[graph][finding->block].capacity += finding->out != 0;
    }
    LiveWord *room = NEW_UNINITIALISED(analysis->function->scratch, LiveWord,
                                       2 * (size_t)analysis->findings.count);
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++) {
        room = share_out_room(result->live_in[graph], analysis->function->blocks.count, room);
        room = share_out_room(result->live_out[graph], analysis->function->blocks.count, room);
    }
}

static inline void add_to_list(LiveList *list, LiveWord word) {
    if (word.bits)
        list->items[list->count++] = word;
}

static void list_findings(Analysis *analysis) {
    make_room_in_lists(analysis);
    Liveness *result = &analysis->result;
    for (uint32_t i = 1; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        Temp owner = first_owner(result, finding->index);
        add_to_list(&result->live_in[temp_graph(owner)][finding->block],
                    (LiveWord){finding->index, owner.file, finding->in});
        add_to_list(&result->live_out[temp_graph(owner)][finding->block],
                    (LiveWord){finding->index, owner.file, finding->out});
    }
}

Liveness find_liveness(const MirFunction *function) {
    Arena *arena = function->scratch;
    uint32_t temp_count = function->temps.count;
    uint32_t block_count = function->blocks.count;
    Analysis analysis = {
        .function = function,
        .result = {.temps = function->temps.items,
                   .def_block = NEW_ARRAY(arena, BlockId, temp_count),
                   .first_bit = NEW_ARRAY(arena, uint32_t, temp_count)},
        .exposed = bitset_new(arena, temp_count),
        .defined = NEW_ARRAY(arena, uint64_t, block_count),
        .pending = worklist_new(arena, block_count),
        .latest_finding = NEW_ARRAY(arena, uint32_t, block_count),
    };
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++) {
        analysis.result.live_in[graph] = NEW_ARRAY(arena, LiveList, block_count);
        analysis.result.live_out[graph] = NEW_ARRAY(arena, LiveList, block_count);
    }
    vec_reserve(arena, &analysis.exposures, FIRST_EXPOSURE_CAPACITY);
    analysis.exposures.count = 1;
    // The entry block reads only its own temporaries, which are those that no other defines.
    for (BlockId id = ENTRY_BLOCK + 1; id < block_count; id++) {
        mir_prefetch_ahead(function, id, FORWARDS);
        scan_block(&analysis, id);
    }
    number_bits(&analysis);
    vec_reserve(arena, &analysis.findings, 4 * (size_t)block_count);
    vec_push(arena, &analysis.findings, (Finding){0});
    follow_words(&analysis);
    list_findings(&analysis);
    return analysis.result;
}

static DwordMask dwords_in_word(const Liveness *liveness, uint64_t bits, TempId temp) {
    return (DwordMask)(bits >> liveness->first_bit[temp] % LIVE_WORD_BITS &
                       low_bits(liveness->temps[temp].dwords));
}

DwordMask live_dwords(const Liveness *liveness, const LiveList *list, TempId temp) {
    uint32_t index = liveness->first_bit[temp] / LIVE_WORD_BITS;
    uint32_t low = 0;
    uint32_t high = list->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (list->items[middle].index == index)
            return dwords_in_word(liveness, list->items[middle].bits, temp);
        if (list->items[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

static LiveWord word_at(const LiveList *list, uint32_t place) {
    return list && place < list->count ? list->items[place] : (LiveWord){.index = NOT_FOUND};
}

bool next_live_change(LiveChanges *changes, LiveTemp *change) {
    while (!changes->differing) {
        LiveWord old = word_at(changes->from, changes->from_index);
        LiveWord new = word_at(changes->to, changes->to_index);
        uint32_t index = MIN(old.index, new.index);
        if (index == NOT_FOUND)
            return false;
        changes->from_index += old.index == index;
        changes->to_index += new.index == index;
        changes->word = new.index == index ? new : (LiveWord){index, old.file, 0};
        changes->differing = changes->word.bits ^ (old.index == index ? old.bits : 0);
    }
    const Liveness *liveness = changes->liveness;
    TempId temp =
        liveness->owners
            .items[changes->word.index * LIVE_WORD_BITS + trailing_zeros(changes->differing)];
    changes->differing &=
        ~low_bits(liveness->first_bit[temp] % LIVE_WORD_BITS + liveness->temps[temp].dwords);
    *change = (LiveTemp){temp, dwords_in_word(liveness, changes->word.bits, temp)};
    return true;
}

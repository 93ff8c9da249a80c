#include "schedule/dependences.h"

enum {
    // Objects that share a bucket are taken to overlap, which is safe. The last is for the unknown.
    OBJECT_BUCKETS = 31,
    ALL_BUCKETS = OBJECT_BUCKETS + 1,
};

typedef enum {
    MEMORY_GLOBAL,
    MEMORY_LOCAL,
    MEMORY_KIND_COUNT
} MemoryKind;

static Mobility mobility_of(const Inst *inst) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    if (inst->extra_count || (row->implicit_defs & ~IMPLICIT_SCC) ||
        (row->flags & (OPCODE_HAS_SIDE_EFFECTS | OPCODE_BRANCH | OPCODE_ENDS_FLOW)))
        return STAYS_AS_BARRIER;
    if (row->format == FORMAT_PSEUDO)
        return inst->opcode == OP_COPY || inst->opcode == OP_REG_SEQUENCE ||
                       inst->opcode == OP_SPLIT || inst->opcode == OP_IMPLICIT_DEF
                   ? MOVES_FREELY
                   : STAYS_AS_BARRIER;
    if (!(row->flags & (OPCODE_LOADS | OPCODE_STORES)))
        return MOVES_FREELY;
    if (inst->memory.ordering > ORDERING_UNORDERED || (inst->memory.traits & ACCESS_VOLATILE) ||
        ((!(row->flags & OPCODE_STORES) || (row->flags & OPCODE_TO_LDS)) && inst->def_count == 0))
        return STAYS_AS_BARRIER;
    return row->flags & OPCODE_STORES ? STAYS_AS_STORE : MOVES_AS_LOAD;
}

static bool reaches(const Inst *access, MemoryKind kind) {
    Format format = opcode_format(access->opcode);
    return format == FORMAT_FLAT || (format == FORMAT_DS) == (kind == MEMORY_LOCAL);
}

static unsigned bucket_of(const Inst *access) {
    return access->memory.object ? access->memory.object % OBJECT_BUCKETS : OBJECT_BUCKETS;
}

// The latest stores, while they differ only in their immediates.
typedef struct {
    const Inst *first; // NULL if there are none.
    uint64_t dwords;   // Those that they write, counted modulo 64.
    uint32_t before;   // One past the place of the last store before them.
} Streak;

// One past the place of the last store so far, for each kind of memory.
typedef struct {
    uint32_t by_bucket[MEMORY_KIND_COUNT][ALL_BUCKETS];
    uint32_t any[MEMORY_KIND_COUNT];
    Streak streaks[MEMORY_KIND_COUNT];
    bool is_empty; // Then the rest is not set. Most blocks have no store.
} StoresSeen;

// How many sources make the address of a plain access at an offset in bytes. 0 for any other.
static unsigned address_source_count(const Inst *access) {
    if (opcode_is(access->opcode, OPCODE_LOADS) == opcode_is(access->opcode, OPCODE_STORES) ||
        opcode_is(access->opcode, OPCODE_TWO_ADDRESSES) || (access->memory.flags & MEMORY_LDS))
        return 0;
    switch (opcode_format(access->opcode)) {
    case FORMAT_DS: return DS_DATA0;
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH: return FLAT_DATA;
    case FORMAT_MUBUF: // Only scratch: another resource may have a format, or wrap.
        return operand_is_physical(inst_sources(access)[BUFFER_RESOURCE]) ? BUFFER_DATA : 0;
    default: return 0;
    }
}

static bool continues_streak(const Streak *streak, const Inst *access) {
    const Inst *first = streak->first;
    unsigned count = first ? address_source_count(access) : 0;
    if (!count || opcode_format(first->opcode) != opcode_format(access->opcode) ||
        first->memory.flags != access->memory.flags)
        return false;
    for (unsigned i = 0; i < count; i++) {
        Operand one = inst_sources(first)[i];
        Operand other = inst_sources(access)[i];
        if (one.kind != other.kind ||
            (one.kind != OPERAND_NONE && operand_bits(one) != operand_bits(other)))
            return false;
    }
    return true;
}

static uint64_t dwords_touched(const Inst *access) {
    Operand data = access->def_count ? inst_defs(access)[0]
                                     : inst_sources(access)[address_source_count(access)];
    uint32_t offset = (uint32_t)access->memory.offset;
    uint64_t run = low_bits(data.dwords + (offset % 4 != 0));
    unsigned first = offset / 4 % 64;
    return run << first | (first ? run >> (64 - first) : 0);
}

static void note_store(StoresSeen *seen, const Inst *store, uint32_t place) {
    if (seen->is_empty)
        *seen = (StoresSeen){0};
    for (MemoryKind kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
        if (!reaches(store, kind))
            continue;
        Streak *streak = &seen->streaks[kind];
        if (!continues_streak(streak, store))
            *streak = (Streak){address_source_count(store) ? store : NULL, 0, seen->any[kind]};
        streak->dwords |= streak->first ? dwords_touched(store) : 0;
        seen->by_bucket[kind][bucket_of(store)] = seen->any[kind] = place + 1;
    }
}

// 0 if no store so far may overlap the load.
static uint32_t overlapping_store(const StoresSeen *seen, const Inst *load) {
    if (seen->is_empty || (load->memory.traits & ACCESS_INVARIANT))
        return 0;
    uint32_t last = 0;
    unsigned bucket = bucket_of(load);
    for (MemoryKind kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
        if (!reaches(load, kind))
            continue;
        const uint32_t *stores = seen->by_bucket[kind];
        uint32_t store = bucket == OBJECT_BUCKETS ? seen->any[kind]
                                                  : MAX(stores[bucket], stores[OBJECT_BUCKETS]);
        const Streak *streak = &seen->streaks[kind];
        if (store && continues_streak(streak, load) && !(streak->dwords & dwords_touched(load)))
            store = MIN(store, streak->before);
        last = MAX(last, store);
    }
    return last;
}

BlockAnalyser new_block_analyser(const MirFunction *function) {
    Liveness liveness = find_liveness(function);
    return (BlockAnalyser){
        .function = function,
        .liveness = liveness,
        .live_out = NEW_ARRAY(function->scratch, uint64_t, liveness.owners.count / LIVE_WORD_BITS),
        .seen = NEW_ARRAY(function->scratch, DwordMask, function->temps.count),
        .numbers = NEW_ARRAY(function->scratch, uint32_t, function->temps.count),
        .next_number = 1};
}

static Registers registers_in(OperandKind file, unsigned count) {
    return (Registers){file == OPERAND_VGPR ? count : 0, file == OPERAND_SGPR ? count : 0};
}

// Returns how many registers that is.
static Registers load_live_out(const BlockAnalyser *analyser, BlockId block) {
    Registers total = {0, 0};
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++) {
        VEC_FOR_EACH (word, &analyser->liveness.live_out[graph][block]) {
            analyser->live_out[word->index] = word->bits;
            total = sum_of(total, registers_in(word->file, count_ones(word->bits)));
        }
    }
    return total;
}

static void clear_live_out(const BlockAnalyser *analyser, BlockId block) {
    for (unsigned graph = 0; graph < GRAPH_COUNT; graph++)
        VEC_FOR_EACH (word, &analyser->liveness.live_out[graph][block])
            analyser->live_out[word->index] = 0;
}

// The bits above those of the temporary belong to others.
static inline DwordMask lasting_dwords(const BlockAnalyser *analyser, TempId temp) {
    uint32_t bit = analyser->liveness.first_bit[temp];
    return (DwordMask)(analyser->live_out[bit / LIVE_WORD_BITS] >> bit % LIVE_WORD_BITS);
}

// Returns where the reads end.
static inline Read *list_reads(const BlockAnalyser *analyser, const BlockOrder *order,
                               uint32_t index, Read *read) {
    const Inst *inst = &order->insts[index];
    const Operand *end = inst->operands + inst_operand_count(inst);
    DwordMask read_here = inst_is_phi(inst) ? 0 : UINT32_MAX;
    uint8_t last_use = 1;
    for (const Operand *source = inst_sources(inst); source < end; source++, last_use <<= 1) {
        if (!operand_reads_temp(*source))
            continue;
        TempId temp = source->temp;
        uint32_t origin = analyser->numbers[temp] - order->first_number;
        *read++ = (Read){.temp = temp,
                         .mortal = operand_dword_mask(*source) & read_here &
                                   ~lasting_dwords(analyser, temp),
                         .reader = index,
                         .origin = MIN(origin, order->count),
                         .is_vgpr = source->kind == OPERAND_VGPR,
                         .is_sgpr = source->kind == OPERAND_SGPR,
                         .last_use = source->kind == OPERAND_SGPR ? 0 : last_use};
    }
    return read;
}

// A physical register holds its writer in place, and so does one that is live in all lanes.
static inline void note_results(const BlockAnalyser *analyser, const Inst *inst, uint32_t number,
                                Node *node) {
    for (const Operand *result = inst_defs(inst); result < inst_sources(inst); result++) {
        node->results.vgprs += operand_is_vector(*result) ? result->dwords : 0;
        node->results.sgprs += operand_is_vector(*result) ? 0 : result->dwords;
        if (!operand_is_temp(*result)) {
            node->mobility = result->reg == REG_NULL ? node->mobility : STAYS_AS_BARRIER;
            continue;
        }
        analyser->numbers[result->temp] = number;
        if (analyser->liveness.temps[result->temp].flags & TEMP_WHOLE_WAVE)
            node->mobility = STAYS_AS_BARRIER;
        DwordMask lasting = lasting_dwords(analyser, result->temp) & operand_dword_mask(*result);
        if (lasting)
            node->lasting =
                sum_of(node->lasting, registers_in(result->kind, count_dwords(lasting)));
    }
}

static void join_group(Node *nodes, uint32_t scc_writer, uint32_t scc_reader) {
    uint32_t start = nodes[scc_writer].group_start;
    Node *group = &nodes[start];
    for (; group->group_end <= scc_reader; group->group_end++) {
        nodes[group->group_end].group_start = start;
        if (nodes[group->group_end].mobility != MOVES_FREELY)
            group->mobility = nodes[scc_reader].mobility = STAYS_AS_BARRIER;
    }
}

static void note_load(BlockOrder *order, uint32_t index) {
    Opcode opcode = order->insts[index].opcode;
    order->load_count++;
    order->loads_end = index + 1;
    order->far_loads_end = opcode_is_vmem(opcode) ? index + 1 : order->far_loads_end;
    order->has_lds_load |= opcode_format(opcode) == FORMAT_DS;
}

static void find_nodes(const BlockAnalyser *analyser, BlockOrder *order) {
    StoresSeen seen;
    seen.is_empty = true;
    uint32_t barrier_end = 0;
    uint32_t scc_writer = 0;
    Read *next_read = order->reads;
    for (uint32_t i = 0; i < order->count; i++) {
        const Inst *inst = &order->insts[i];
        const OpcodeInfo *row = &opcode_table[inst->opcode];
        Node *node = &order->nodes[i];
        *node = (Node){.group_start = i,
                       .group_end = i + 1,
                       .first_read = (uint32_t)(next_read - order->reads),
                       .mobility = mobility_of(inst)};
        next_read = list_reads(analyser, order, i, next_read);
        note_results(analyser, inst, order->first_number + i, node);
        if (row->implicit_uses & IMPLICIT_SCC)
            join_group(order->nodes, scc_writer, i);
        scc_writer = row->implicit_defs & IMPLICIT_SCC ? i : scc_writer;
        order->has_products |= (row->flags & OPCODE_MATRIX) != 0;
        if (node->mobility == MOVES_FREELY)
            continue;
        if (node->mobility == STAYS_AS_BARRIER) {
            barrier_end = i + 1;
        } else if (node->mobility == STAYS_AS_STORE) {
            note_store(&seen, inst, i);
        } else {
            node->earliest = MAX(barrier_end, overlapping_store(&seen, inst));
            note_load(order, i);
        }
    }
    order->nodes[order->count] =
        (Node){.group_start = order->count, .first_read = (uint32_t)(next_read - order->reads)};
}

Registers measure_demand(const BlockAnalyser *analyser, const BlockOrder *order,
                         const uint32_t *sequence) {
    Arena *scratch = analyser->function->scratch;
    ArenaMark mark = arena_mark(scratch);
    Registers *awaited = NEW_ARRAY(scratch, Registers, order->count + 1); // Of each node's results.
    DwordMask *seen = analyser->seen;
    const Read *reads = order->reads;
    Registers demand = order->at_end;
    Registers peak = {0, 0};
    for (uint32_t place = order->count; place-- > 0;) {
        uint32_t index = sequence ? sequence[place] : place;
        Node *node = &order->nodes[index];
        node->demand = demand;
        peak = highest_of(peak, demand);
        demand = difference_of(demand, sum_of(node->lasting, awaited[index]));
        unsigned last_uses = 0;
        FOR_EACH_READ (read, order, index, index + 1) {
            DwordMask dying = read->mortal & ~seen[read->temp];
            seen[read->temp] |= dying;
            unsigned count = count_dwords(dying);
            Registers added = {count * read->is_vgpr, count * read->is_sgpr};
            demand = sum_of(demand, added);
            awaited[read->origin] = sum_of(awaited[read->origin], added);
            last_uses |= read->last_use * (dying != 0);
        }
        node->last_uses = (uint8_t)last_uses;
    }
    for (uint32_t i = order->nodes[order->count].first_read; i-- > 0;)
        seen[reads[i].temp] = 0;
    arena_rewind(scratch, mark);
    return peak;
}

BlockOrder analyse_order(BlockAnalyser *analyser, BlockId block) {
    Arena *scratch = analyser->function->scratch;
    uint32_t count = mir_block(analyser->function, block)->insts.count;
    const Inst *insts = mir_block(analyser->function, block)->insts.items;
    size_t source_count = 0;
    for (uint32_t i = 0; i < count; i++)
        source_count += insts[i].source_count + insts[i].extra_count;
    BlockOrder order = {.insts = insts,
                        .nodes = NEW_UNINITIALISED(scratch, Node, count + 1),
                        .reads = NEW_UNINITIALISED(scratch, Read, source_count),
                        .count = count,
                        .first_number = analyser->next_number,
                        .at_end = load_live_out(analyser, block)};
    analyser->next_number += count;
    find_nodes(analyser, &order);
    clear_live_out(analyser, block);
    order.peak = measure_demand(analyser, &order, NULL);
    return order;
}

void find_following_stores(const BlockOrder *order) {
    StoresSeen seen;
    seen.is_empty = true;
    for (uint32_t i = order->load_count ? order->count : 0; i-- > 0;) {
        Node *node = &order->nodes[i];
        if (node->mobility == STAYS_AS_STORE)
            note_store(&seen, &order->insts[i], i);
        else if (node->mobility == MOVES_AS_LOAD)
            node->store_follows = overlapping_store(&seen, &order->insts[i]) != 0;
        else if (node->mobility == STAYS_AS_BARRIER)
            seen.is_empty = true;
    }
}

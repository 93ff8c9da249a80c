// Gives atomic, volatile and non-temporal accesses their cache policy, and turns fences and the
// ordering of atomics into waits and cache operations, as AMDGPUUsage's memory model tables say.
//
// Needs: accesses described by their `memory` fields. Leaves: no ATOMIC_FENCE. The waits are soft:
// the next pass drops those that have nothing to wait for.
#include "schedule/counters.h"
#include "schedule/passes.h"

// How far apart the waves that synchronise may be.
typedef enum {
    REACH_ONE_CU,
    REACH_WORKGROUP, // Spread over several compute units: WGP mode, or tgsplit.
    REACH_AGENT,
    REACH_SYSTEM,
    REACH_COUNT
} Reach;

typedef struct {
    uint8_t load; // The cache policy of each kind of atomic access.
    uint8_t store;
    uint8_t update;
    uint16_t write_back;     // Before a release.
    uint16_t invalidate[2];  // After an acquire.
    uint8_t cache_operation; // The policy of those two.
} ReachRules;

typedef struct {
    ReachRules by_reach[REACH_COUNT];
    uint8_t volatile_load;
    uint8_t volatile_store;
    uint8_t nontemporal_load;
    uint8_t nontemporal_store;
    bool releases_wait_in_one_cu;
} MemoryModel;

enum {
    GLC = CACHE_GLC,
    SLC = CACHE_SLC,
    DLC = CACHE_DLC,
    SC0 = CACHE_SC0,
    SC1 = CACHE_SC1,
    ENGINE = 1 << CACHE_SCOPE_SHIFT,
    DEVICE = 2 << CACHE_SCOPE_SHIFT,
    SYSTEM = 3 << CACHE_SCOPE_SHIFT,
    HINT_NONTEMPORAL = 1,
};

#define PAST_L1(opcode)                                                                            \
    {                                                                                              \
        .load = GLC, .invalidate = { opcode }                                                      \
    }
#define GCN_MODEL(opcode, ...)                                                                     \
    {{{0}, PAST_L1(opcode), PAST_L1(opcode), __VA_ARGS__}, GLC, 0, GLC | SLC, GLC | SLC, false}
#define PAST_GL1(policy)                                                                           \
    {                                                                                              \
        .load = (policy), .invalidate = { OP_BUFFER_GL1_INV, OP_BUFFER_GL0_INV }                   \
    }
#define SCOPED(scope, write_back) {scope, scope, scope, write_back, {OP_GLOBAL_INV}, scope}

static const MemoryModel models[FAMILY_COUNT] = {
    [FAMILY_GFX6] = GCN_MODEL(OP_BUFFER_WBINVL1, PAST_L1(OP_BUFFER_WBINVL1)),
    [FAMILY_GFX7] = GCN_MODEL(OP_BUFFER_WBINVL1_VOL, PAST_L1(OP_BUFFER_WBINVL1_VOL)),
    [FAMILY_GFX8] = GCN_MODEL(OP_BUFFER_WBINVL1_VOL, PAST_L1(OP_BUFFER_WBINVL1_VOL)),
    [FAMILY_GFX9] = GCN_MODEL(OP_BUFFER_WBINVL1_VOL, PAST_L1(OP_BUFFER_WBINVL1_VOL)),
    [FAMILY_GFX90A] =
        GCN_MODEL(OP_BUFFER_WBINVL1_VOL,
                  {GLC, 0, 0, OP_BUFFER_WBL2, {OP_BUFFER_INVL2, OP_BUFFER_WBINVL1_VOL}, 0}),
    [FAMILY_GFX942] = {{{.load = SC0, .store = SC0},
                        {SC0, SC0, 0, OP_NONE, {OP_BUFFER_INV}, SC0},
                        {SC1, SC1, 0, OP_BUFFER_WBL2, {OP_BUFFER_INV}, SC1},
                        {SC0 | SC1, SC0 | SC1, SC1, OP_BUFFER_WBL2, {OP_BUFFER_INV}, SC0 | SC1}},
                       SC0 | SC1,
                       SC0 | SC1,
                       CACHE_NT,
                       CACHE_NT,
                       false},
    [FAMILY_GFX10] = {{{0}, PAST_L1(OP_BUFFER_GL0_INV), PAST_GL1(GLC | DLC), PAST_GL1(GLC | DLC)},
                      GLC | DLC,
                      0,
                      SLC,
                      GLC | SLC,
                      true},
    [FAMILY_GFX11] = {{{0}, PAST_L1(OP_BUFFER_GL0_INV), PAST_GL1(GLC), PAST_GL1(GLC)},
                      GLC | DLC,
                      DLC,
                      SLC | DLC,
                      GLC | SLC | DLC,
                      true},
    [FAMILY_GFX12] =
        {{{0}, SCOPED(ENGINE, OP_NONE), SCOPED(DEVICE, OP_NONE), SCOPED(SYSTEM, OP_GLOBAL_WB)},
         SYSTEM,
         SYSTEM,
         HINT_NONTEMPORAL,
         HINT_NONTEMPORAL,
         true},
};

enum {
    VECTOR_LOADS =
        COUNTER_BIT(COUNTER_LOAD) | COUNTER_BIT(COUNTER_SAMPLE) | COUNTER_BIT(COUNTER_BVH),
    VECTOR_STORES = COUNTER_BIT(COUNTER_STORE),
    LDS_ACCESSES = COUNTER_BIT(COUNTER_DS),
};

// What one fence or atomic has to order.
typedef struct {
    const ReachRules *rules;
    bool orders_global;
    unsigned counters; // Those to wait on.
} Synchronisation;

typedef struct {
    MirFunction *function;
    const MemoryModel *model;
    bool loads_to_lds; // Anywhere in the function. None is in flight across a call.
    InstList out;
} Rewriter;

static void emit_drain(Rewriter *rewriter, unsigned counters, SourcePos position) {
    Inst waits[MAX_WAIT_INSTS];
    unsigned count =
        make_wait(rewriter->function, wait_to_drain(rewriter->function->chip, counters), waits);
    for (unsigned i = 0; i < count; i++) {
        waits[i].flags |= INST_SOFT_WAIT;
        waits[i].position = position;
        mir_append(rewriter->function, &rewriter->out, waits[i]);
    }
}

static void emit_cache_operation(Rewriter *rewriter, Opcode opcode, const Synchronisation *sync) {
    if (opcode == OP_NONE || !sync->orders_global)
        return;
    Inst inst = mir_new_inst(rewriter->function, opcode, 0, 0, NULL);
    inst.memory.cache = sync->rules->cache_operation;
    mir_append(rewriter->function, &rewriter->out, inst);
}

static Reach reach_of(const Chip *chip, const Inst *inst) {
    if (inst->memory.scope > SCOPE_WORKGROUP && opcode_format(inst->opcode) != FORMAT_DS)
        return inst->memory.scope == SCOPE_AGENT ? REACH_AGENT : REACH_SYSTEM;
    return chip->tg_split || !chip->cu_mode ? REACH_WORKGROUP : REACH_ONE_CU;
}

static Synchronisation synchronisation_of(const Rewriter *rewriter, const Inst *inst) {
    const Chip *chip = rewriter->function->chip;
    unsigned traits = inst->memory.traits;
    Reach reach = reach_of(chip, inst);
    bool one_space = traits & ACCESS_ONE_ADDRESS_SPACE;
    Synchronisation sync = {.rules = &rewriter->model->by_reach[reach]};
    sync.orders_global = !(traits & ACCESS_FENCES_ONLY_LOCAL) &&
                         !(one_space && opcode_format(inst->opcode) == FORMAT_DS);
    if (sync.orders_global && (reach != REACH_ONE_CU || (rewriter->model->releases_wait_in_one_cu &&
                                                         ordering_releases(inst->memory.ordering))))
        sync.counters |= VECTOR_LOADS | VECTOR_STORES;
    // LDS keeps its own accesses in order, so they are waited for only to order them with others.
    if (!one_space && !(traits & ACCESS_FENCES_ONLY_GLOBAL))
        sync.counters |= LDS_ACCESSES;
    // Those writes to LDS come by way of vector memory, and keep no order with the others.
    if (rewriter->loads_to_lds && ordering_releases(inst->memory.ordering) &&
        !(traits & ACCESS_FENCES_ONLY_GLOBAL))
        sync.counters |= COUNTER_BIT(COUNTER_LOAD);
    return sync;
}

static void emit_acquire(Rewriter *rewriter, const Synchronisation *sync) {
    emit_cache_operation(rewriter, sync->rules->invalidate[0], sync);
    emit_cache_operation(rewriter, sync->rules->invalidate[1], sync);
}

static void rewrite_fence(Rewriter *rewriter, const Inst *fence) {
    Synchronisation sync = synchronisation_of(rewriter, fence);
    if (ordering_releases(fence->memory.ordering))
        emit_cache_operation(rewriter, sync.rules->write_back, &sync);
    else // An acquire pairs with an atomic, and those are neither samples nor ray queries.
        sync.counters &= ~(COUNTER_BIT(COUNTER_SAMPLE) | COUNTER_BIT(COUNTER_BVH));
    emit_drain(rewriter, sync.counters, fence->position);
    if (ordering_acquires(fence->memory.ordering))
        emit_acquire(rewriter, &sync);
}

static unsigned counters_of_access(const Inst *access) {
    Format format = opcode_format(access->opcode);
    unsigned vector = access->def_count ? COUNTER_BIT(COUNTER_LOAD) : VECTOR_STORES;
    if (format == FORMAT_DS)
        return LDS_ACCESSES;
    return format == FORMAT_FLAT ? vector | LDS_ACCESSES : vector;
}

static void rewrite_atomic(Rewriter *rewriter, Inst access) {
    Synchronisation sync = synchronisation_of(rewriter, &access);
    bool loads = opcode_is(access.opcode, OPCODE_LOADS);
    bool stores = opcode_is(access.opcode, OPCODE_STORES);
    if (opcode_format(access.opcode) != FORMAT_DS && loads && stores)
        access.memory.cache |= sync.rules->update;
    else if (opcode_format(access.opcode) != FORMAT_DS)
        access.memory.cache |= loads ? sync.rules->load : sync.rules->store;

    if (ordering_releases(access.memory.ordering)) {
        if (stores)
            emit_cache_operation(rewriter, sync.rules->write_back, &sync);
        emit_drain(rewriter, sync.counters, access.position);
    }
    mir_append(rewriter->function, &rewriter->out, access);
    if (loads && ordering_acquires(access.memory.ordering)) {
        emit_drain(rewriter, sync.counters & counters_of_access(&access), access.position);
        emit_acquire(rewriter, &sync);
    }
}

// A volatile access reaches memory, and does so before the next one.
static void rewrite_volatile(Rewriter *rewriter, Inst access) {
    bool stores = opcode_is(access.opcode, OPCODE_STORES);
    access.memory.cache |=
        stores ? rewriter->model->volatile_store : rewriter->model->volatile_load;
    if (stores && chip_has(rewriter->function->chip, FEATURE_SPLIT_WAIT_COUNTERS))
        emit_drain(rewriter, VECTOR_LOADS | VECTOR_STORES | COUNTER_BIT(COUNTER_SCALAR),
                   access.position);
    mir_append(rewriter->function, &rewriter->out, access);
    emit_drain(rewriter, counters_of_access(&access) & ~LDS_ACCESSES, access.position);
}

static bool is_plain_vector_access(const Inst *inst) {
    return opcode_is_vmem(inst->opcode) &&
           opcode_is(inst->opcode, OPCODE_LOADS) != opcode_is(inst->opcode, OPCODE_STORES);
}

static bool synchronises(const Inst *inst) {
    Format format = opcode_format(inst->opcode);
    return (inst->opcode == OP_ATOMIC_FENCE || (format >= FORMAT_DS && format != FORMAT_SCRATCH)) &&
           inst->memory.ordering > ORDERING_UNORDERED && inst->memory.scope >= SCOPE_WORKGROUP;
}

static inline bool needs_rewriting(const Inst *inst) {
    if (opcode_format(inst->opcode) < FORMAT_DS)
        return inst->opcode == OP_ATOMIC_FENCE;
    return synchronises(inst) || (is_plain_vector_access(inst) &&
                                  (inst->memory.traits & (ACCESS_VOLATILE | ACCESS_NONTEMPORAL)));
}

static void rewrite_inst(Rewriter *rewriter, Inst inst) {
    if (inst.opcode == OP_ATOMIC_FENCE) {
        if (synchronises(&inst))
            rewrite_fence(rewriter, &inst);
    } else if (synchronises(&inst)) {
        rewrite_atomic(rewriter, inst);
    } else if (needs_rewriting(&inst) && (inst.memory.traits & ACCESS_VOLATILE)) {
        rewrite_volatile(rewriter, inst);
    } else {
        if (needs_rewriting(&inst))
            inst.memory.cache |= inst.def_count ? rewriter->model->nontemporal_load
                                                : rewriter->model->nontemporal_store;
        mir_append(rewriter->function, &rewriter->out, inst);
    }
}

static bool has_load_to_lds(const MirFunction *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            if (is_load_to_lds(inst))
                return true;
    return false;
}

void apply_memory_model(MirFunction *function) {
    Rewriter rewriter = {0};
    VEC_FOR_EACH (block, &function->blocks) {
        bool any = false;
        VEC_FOR_EACH (inst, &block->insts)
            any |= needs_rewriting(inst);
        if (!any)
            continue;
        if (!rewriter.function)
            rewriter = (Rewriter){.function = function,
                                  .model = &models[function->chip->family],
                                  .loads_to_lds = has_load_to_lds(function)};
        rewriter.out = (InstList){0};
        vec_reserve(function->arena, &rewriter.out, block->insts.count + MAX_WAIT_INSTS);
        VEC_FOR_EACH (inst, &block->insts)
            rewrite_inst(&rewriter, *inst);
        block->insts = rewriter.out;
    }
}

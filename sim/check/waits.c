// The wait counters. No memory operation finishes here until a wait proves that it has.
//
// A counter may count several queues. A wait for N leaves at most N operations on the counter, and
// so at most N in each of its queues: where a queue is in order, all before its last N are done.
#include "checker.h"

#include "semantics/semantics.h"

#include <stdio.h>

enum {
    PAIRED_LIMIT_SHIFT = 8, // Of the first counter in s_wait_loadcnt_dscnt and its twin.
};

typedef struct {
    const char *name;
    unsigned bits;
} Counter;

static Counter counter_of(unsigned chips, QueueId queue) {
    static const Counter gfx12_counters[QUEUE_COUNT] = {
        [QUEUE_LOAD] = {"loadcnt", 6},      [QUEUE_SAMPLE] = {"samplecnt", 6},
        [QUEUE_RAY] = {"bvhcnt", 3},        [QUEUE_STORE] = {"storecnt", 6},
        [QUEUE_STORE_DATA] = {"expcnt", 3}, [QUEUE_LDS] = {"dscnt", 6},
        [QUEUE_SCALAR] = {"kmcnt", 5},      [QUEUE_MESSAGE] = {"kmcnt", 5},
    };
    if ((chips & GFX12) || queue == QUEUE_STORE_DATA)
        return gfx12_counters[queue];
    if (queue == QUEUE_STORE)
        return (Counter){"vscnt", 6};
    if (queue >= QUEUE_LDS)
        return (Counter){"lgkmcnt", chips & GFX10_UP ? 6 : 4};
    return (Counter){"vmcnt", chips & (GFX6_7 | GFX8) ? 4 : 6};
}

// Bits above the counter's width are ignored, and all ones means "do not wait".
static void wait_for_queue(Checker *checker, QueueId id, uint32_t field) {
    Queue *queue = &checker->state->waits.queues[id];
    unsigned bits = counter_of(checker->chips, id).bits;
    unsigned limit = bit_field(field, 0, bits);
    if (limit == low_bits(bits))
        return;
    queue->last_wait = checker->now;
    queue->last_limit = limit;
    if (limit == 0 || (queue->unordered_end <= queue->finished && limit < queue->newest.number))
        queue->finished = MAX(queue->finished, queue->newest.number - limit);
}

static void wait_for_queues(Checker *checker, QueueId first, QueueId last, uint32_t field) {
    for (QueueId id = first; id <= last; id++)
        wait_for_queue(checker, id, field);
}

static void wait_for_packed_counters(Checker *checker, uint32_t fields) {
    bool is_gfx11 = checker->chips & GFX11;
    uint32_t vmcnt = is_gfx11 ? fields >> 10 : bit_field(fields, 0, 4) | fields >> 14 << 4;
    wait_for_queues(checker, QUEUE_LOAD, QUEUE_RAY, vmcnt);
    wait_for_queue(checker, QUEUE_STORE_DATA, is_gfx11 ? fields : fields >> 4);
    wait_for_queues(checker, QUEUE_LDS, QUEUE_MESSAGE, is_gfx11 ? fields >> 4 : fields >> 8);
}

// The forms with a register add it to their constant.
static uint32_t limit_of(const Checker *checker) {
    const Inst *inst = checker->facts->inst;
    uint64_t added = inst->source_count > 1 ? read_scalar(checker->wave, inst_sources(inst)[0]) : 0;
    return immediate_of(inst) + (uint32_t)added;
}

static void apply_wait(Checker *checker) {
    Opcode opcode = checker->facts->opcode;
    if (opcode == OP_S_WAIT_IDLE || (opcode == OP_S_WAITCNT && (checker->chips & GFX12))) {
        wait_for_queues(checker, 0, QUEUE_COUNT - 1, 0);
        return;
    }
    switch (opcode) {
    case OP_S_WAITCNT: wait_for_packed_counters(checker, limit_of(checker)); break;
    case OP_S_WAITCNT_VMCNT:
        wait_for_queues(checker, QUEUE_LOAD, QUEUE_RAY, limit_of(checker));
        break;
    case OP_S_WAITCNT_LGKMCNT:
        wait_for_queues(checker, QUEUE_LDS, QUEUE_MESSAGE, limit_of(checker));
        break;
    case OP_S_WAIT_KMCNT:
        wait_for_queues(checker, QUEUE_SCALAR, QUEUE_MESSAGE, limit_of(checker));
        break;
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAIT_STORECNT: wait_for_queue(checker, QUEUE_STORE, limit_of(checker)); break;
    case OP_S_WAIT_LOADCNT: wait_for_queue(checker, QUEUE_LOAD, limit_of(checker)); break;
    case OP_S_WAIT_SAMPLECNT: wait_for_queue(checker, QUEUE_SAMPLE, limit_of(checker)); break;
    case OP_S_WAIT_BVHCNT: wait_for_queue(checker, QUEUE_RAY, limit_of(checker)); break;
    case OP_S_WAIT_DSCNT: wait_for_queue(checker, QUEUE_LDS, limit_of(checker)); break;
    case OP_S_WAIT_LOADCNT_DSCNT:
    case OP_S_WAIT_STORECNT_DSCNT:
        wait_for_queue(checker, opcode == OP_S_WAIT_LOADCNT_DSCNT ? QUEUE_LOAD : QUEUE_STORE,
                       limit_of(checker) >> PAIRED_LIMIT_SHIFT);
        wait_for_queue(checker, QUEUE_LDS, limit_of(checker));
        break;
    // The barrier cannot be passed before the signal has been answered.
    case OP_S_BARRIER_WAIT: checker->state->waits.loading[REG_SCC] = (Operation){0}; break;
    default: break;
    }
}

void report_missing_wait(Checker *checker, const char *rule, Severity severity, const Waits *waits,
                         Operation operation, const char *what) {
    const Queue *queue = &waits->queues[operation.queue];
    Counter counter = counter_of(checker->chips, operation.queue);
    bool is_unordered = queue->unordered_end > queue->finished;
    uint64_t later = queue->newest.number - operation.number;
    unsigned needed = is_unordered ? 0 : (unsigned)MIN(later, low_bits(counter.bits) - 1);
    const char *reason = "";
    if (is_unordered && queue->last_wait.time > operation.event.time)
        reason = operation.queue == QUEUE_SCALAR ? ", as scalar accesses finish in any order"
                                                 : ", as flat accesses finish in any order";
    char found[MAX_STORY] = "no wait on that counter";
    if (queue->last_wait.time > operation.event.time)
        (void)snprintf(found, sizeof found, "%s(%u) at the last wait", counter.name,
                       queue->last_limit);
    report_rule(checker, rule, severity, operation.event, "%s: needs %s(%u)%s, has %s", what,
                counter.name, needed, reason, found);
}

static void require_finished(Checker *checker, const char *rule, Operation operation,
                             const char *what) {
    const Waits *waits = &checker->state->waits;
    if (is_pending(waits, operation))
        report_missing_wait(checker, rule, SEVERITY_FAULT, waits, operation, what);
}

static void report_register(Checker *checker, const char *rule, Operation operation, unsigned reg,
                            const char *story) {
    char what[MAX_STORY];
    (void)snprintf(what, sizeof what, "%s is %s", register_name(checker, reg).text, story);
    require_finished(checker, rule, operation, what);
}

static QueueId queue_by_type(const Facts *facts) {
    if (is_ray_query(facts))
        return QUEUE_RAY;
    return is_sampling(facts) ? QUEUE_SAMPLE : QUEUE_LOAD;
}

// Before gfx12, vector loads of one type write their registers in order.
static bool writes_after(const Checker *checker, Operation earlier) {
    const Facts *facts = checker->facts, *load = earlier.event.facts;
    return !(checker->chips & GFX12) && facts->kind == KIND_VMEM && load->kind == KIND_VMEM &&
           !is_format(facts, FORMAT_FLAT) && queue_by_type(facts) == queue_by_type(load);
}

static void report_pending_load(Checker *checker, Operation load, unsigned reg, bool writes) {
    if (writes)
        report_register(checker, "wait-overwrite", load, reg,
                        "overwritten while its load may be pending");
    else
        report_register(checker, "wait-use", load, reg, "read while its load may be pending");
}

static void check_registers(Checker *checker) {
    const Waits *waits = &checker->state->waits;
    FOR_EACH_REGISTER (reg, checker->facts, ((Pick){FILE_ANY, ROLE_ANY})) {
        bool writes = reg_span->role & ROLE_WRITE;
        Operation load = waits->loading[reg];
        if (is_pending(waits, load) && !(writes && writes_after(checker, load)))
            report_pending_load(checker, load, reg, writes);
        if (reg >= REG_VGPR0 && is_pending(waits, waits->loading_from_lds[reg - REG_VGPR0]))
            report_pending_load(checker, waits->loading_from_lds[reg - REG_VGPR0], reg, writes);
    }
}

// A store that has finished has read its data too.
static void check_store_data(Checker *checker) {
    const Waits *waits = &checker->state->waits;
    FOR_EACH_REGISTER (reg, checker->facts, WRITING(FILE_VGPR)) {
        Operation store = waits->storing[reg - REG_VGPR0];
        Operation data = {store.event, waits->storing_data_number[reg - REG_VGPR0],
                          QUEUE_STORE_DATA};
        if (is_pending(waits, store) && is_pending(waits, data))
            report_register(checker, "wait-store-data", data, reg,
                            "overwritten while a store may not have read it");
    }
}

static void check_drained(Checker *checker) {
    const Waits *waits = &checker->state->waits;
    switch (checker->facts->opcode) {
    case OP_S_BARRIER:
        if (checker->chips & GFX6_TO_9 & ~GFX90A_UP)
            for (QueueId id = 0; id < QUEUE_COUNT; id++)
                if (id != QUEUE_STORE_DATA)
                    require_finished(checker, "wait-barrier", waits->queues[id].newest,
                                     "this chip must reach a barrier with nothing pending");
        break;
    case OP_BUFFER_WBINVL1:
    case OP_BUFFER_WBINVL1_SC:
    case OP_BUFFER_WBINVL1_VOL:
    case OP_BUFFER_GL0_INV:
    case OP_BUFFER_GL1_INV:
        require_finished(checker, "wait-invalidate", waits->last_load,
                         "a cache is invalidated while a load may be pending");
        break;
    case OP_S_SENDMSG:
        if (releases_vgprs(checker))
            require_finished(checker, "wait-release", waits->last_scratch_store,
                             "scratch is released while a store to it may be pending");
        break;
    default: break;
    }
}

static Operation issue(Checker *checker, QueueId id, bool is_unordered) {
    Queue *queue = &checker->state->waits.queues[id];
    queue->newest = (Operation){checker->now, queue->newest.number + 1, id};
    if (is_unordered)
        queue->unordered_end = queue->newest.number;
    // A full counter holds up the next operation. llc counts on that only for this one.
    if (id == QUEUE_STORE_DATA &&
        queue->newest.number - queue->finished > low_bits(counter_of(checker->chips, id).bits))
        queue->finished++;
    return queue->newest;
}

static void mark_results(Checker *checker, Operation operation) {
    FOR_EACH_REGISTER (reg, checker->facts, WRITING(FILE_ANY))
        checker->state->waits.loading[reg] = operation;
}

// Before gfx9, flat is the only way to global memory, and there it counts as any other access.
static bool may_reach_lds(const Checker *checker) {
    if (!is_format(checker->facts, FORMAT_FLAT) || checker->wave->chip->tg_split)
        return false;
    return !(checker->chips & (GFX7 | GFX8)) ||
           (flat_spaces_reached(checker->wave, checker->facts->inst) & SPACE_LDS);
}

static bool may_reach_scratch(const Checker *checker) {
    return is_format(checker->facts, FORMAT_SCRATCH) ||
           (is_format(checker->facts, FORMAT_FLAT) &&
            (flat_spaces_reached(checker->wave, checker->facts->inst) & SPACE_SCRATCH));
}

static QueueId vector_queue(const Checker *checker, bool loads) {
    if (checker->chips & GFX6_TO_9)
        return QUEUE_LOAD;
    if (!loads)
        return QUEUE_STORE;
    bool share_order = !(checker->chips & GFX12) && checker->machine->kernel->memory_ordered;
    return share_order ? QUEUE_LOAD : queue_by_type(checker->facts);
}

static void issue_cache_control(Checker *checker) {
    switch (checker->facts->opcode) {
    case OP_GLOBAL_INV: issue(checker, QUEUE_LOAD, false); break;
    case OP_GLOBAL_WB:
    case OP_GLOBAL_WBINV:
    case OP_BUFFER_WBL2: issue(checker, vector_queue(checker, false), false); break;
    default: break;
    }
}

static void issue_vector_access(Checker *checker) {
    const Facts *facts = checker->facts;
    Waits *waits = &checker->state->waits;
    bool loads = facts->inst->def_count > 0 || is_load_into_lds(facts);
    bool has_lds_half = may_reach_lds(checker);
    bool is_unordered = has_lds_half && (checker->chips & GFX6_TO_9);
    Operation operation = issue(checker, vector_queue(checker, loads), is_unordered);
    mark_results(checker, operation);
    if (loads)
        waits->last_load = operation;
    else if ((checker->chips & (GFX11 | GFX12)) && may_reach_scratch(checker))
        waits->last_scratch_store = operation;

    if (has_lds_half) {
        Operation half = issue(checker, QUEUE_LDS, is_unordered);
        FOR_EACH_REGISTER (reg, facts, WRITING(FILE_VECTOR))
            waits->loading_from_lds[reg - REG_VGPR0] = half;
    }
    if ((checker->chips & GFX6) && opcode_is(facts->opcode, OPCODE_STORES)) {
        uint64_t number = issue(checker, QUEUE_STORE_DATA, false).number;
        FOR_EACH_REGISTER (reg, facts, ((Pick){FILE_VGPR, ROLE_DATA})) {
            waits->storing[reg - REG_VGPR0] = operation;
            waits->storing_data_number[reg - REG_VGPR0] = number;
        }
    }
}

static bool is_message(Opcode opcode) {
    return opcode == OP_S_SENDMSG || opcode == OP_S_SENDMSG_RTN_B32 ||
           opcode == OP_S_SENDMSG_RTN_B64 || opcode == OP_S_BARRIER_SIGNAL_ISFIRST;
}

void check_waits(Checker *checker) {
    const Facts *facts = checker->facts;
    check_registers(checker);
    if (checker->chips & GFX6)
        check_store_data(checker);
    if (facts->kind & KIND_VALU)
        return;
    check_drained(checker);
    if (facts->kind == KIND_SMEM)
        mark_results(checker, issue(checker, QUEUE_SCALAR, true));
    else if (facts->kind == KIND_DS && facts->opcode != OP_DS_NOP)
        mark_results(checker, issue(checker, QUEUE_LDS, false));
    else if (facts->kind == KIND_VMEM && facts->inst->source_count > 0)
        issue_vector_access(checker);
    else if (facts->kind == KIND_VMEM)
        issue_cache_control(checker);
    else if (is_message(facts->opcode))
        mark_results(checker, issue(checker, QUEUE_MESSAGE, false));
    else
        apply_wait(checker);
}

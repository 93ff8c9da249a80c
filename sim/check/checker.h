// What the checks share. Each file has its own part of a wave's state, which starts as zeros.
//
// The rules are written apart from the compiler's, so that one misreading cannot hide in both:
// they know chips by the groups below, not by the features that the compiler asks for.
#ifndef WAVELC_SIM_CHECK_CHECKER_H
#define WAVELC_SIM_CHECK_CHECKER_H

#include "facts.h"
#include "machine/report.h"
#include "machine/spaces.h"

enum {
    GFX6 = 1 << 0,
    GFX7 = 1 << 1,
    GFX8 = 1 << 2,
    GFX900 = 1 << 3, // gfx9 without matrix instructions.
    GFX908 = 1 << 4,
    GFX90A = 1 << 5,
    GFX942 = 1 << 6,
    GFX950 = 1 << 7,
    GFX10_1 = 1 << 8,
    GFX10_3 = 1 << 9,
    GFX11_0 = 1 << 10,
    GFX11_5 = 1 << 11,
    GFX12 = 1 << 12,

    GFX6_7 = GFX6 | GFX7,
    GFX942_UP = GFX942 | GFX950,
    GFX90A_UP = GFX90A | GFX942_UP,
    GFX9 = GFX900 | GFX908 | GFX90A_UP,
    GFX8_9 = GFX8 | GFX9,
    GFX6_TO_9 = GFX6_7 | GFX8_9,
    GFX10 = GFX10_1 | GFX10_3,
    GFX11 = GFX11_0 | GFX11_5,
    GFX10_UP = GFX10 | GFX11 | GFX12,
    EVERY_CHIP = GFX6_TO_9 | GFX10_UP,
};

// One run of an instruction. Time is counted in wait states, from 1. No facts: nothing happened.
typedef struct {
    const Facts *facts;
    uint64_t time;
} Event;

enum {
    HISTORY_LENGTH = 32 // More than any rule's distance.
};

typedef struct {
    Event events[HISTORY_LENGTH];
    uint64_t count;
} History;

static inline void remember(History *history, Event event) {
    history->events[history->count++ % HISTORY_LENGTH] = event;
}

// Age 0 is the newest.
static inline Event recall(const History *history, unsigned age) {
    if (age >= MIN(history->count, HISTORY_LENGTH))
        return (Event){0};
    return history->events[(history->count - 1 - age) % HISTORY_LENGTH];
}

// Memory operations of one queue finish in the order of their issue, but for QUEUE_SCALAR.
typedef enum {
    QUEUE_LOAD, // Before gfx10, stores too.
    QUEUE_SAMPLE,
    QUEUE_RAY,
    QUEUE_STORE,
    QUEUE_STORE_DATA, // gfx6 reads a store's registers late.
    QUEUE_LDS,
    QUEUE_SCALAR,
    QUEUE_MESSAGE,
    QUEUE_COUNT
} QueueId;

// A memory operation in one of its queues.
typedef struct {
    Event event;
    uint64_t number; // From 1.
    QueueId queue;
} Operation;

typedef struct {
    Operation newest;
    uint64_t finished;      // Every operation up to this number is known to have.
    uint64_t unordered_end; // Until this one has finished, only a wait for 0 proves anything.
    Event last_wait;
    unsigned last_limit;
} Queue;

typedef struct {
    Queue queues[QUEUE_COUNT];
    Operation loading[REG_COUNT];
    Operation loading_from_lds[REG_COUNT - REG_VGPR0]; // The other half of a flat load.
    Operation storing[REG_AGPR0 - REG_VGPR0];          // The store that last took it as data.
    uint64_t storing_data_number[REG_AGPR0 - REG_VGPR0];
    Operation last_load;
    Operation last_scratch_store;
} Waits;

typedef struct {
    Operation operation;
    uint64_t start;
    uint64_t end;
    bool is_store;
} ScalarAccess;

enum {
    SCALAR_REGISTERS = REG_MODE
};

// An event for each scalar register, all of which can be forgotten at once.
typedef struct {
    Event events[SCALAR_REGISTERS];
    uint64_t cleared_at;
} ScalarEvents;

typedef struct {
    Event vccz_spoiled_by;

    ScalarEvents read_by_vmem;
    ScalarEvents read_by_smem;
    Event exec_read;
    Event last_vector_memory;
    bool has_branched_since;

    Event read_by_valu[SCALAR_REGISTERS];
    ScalarEvents written_by_salu;
    ScalarEvents written_by_valu;
    Event vcc_written_by_valu;
    Event cause[SCALAR_REGISTERS]; // The read that made the last write a hazard.
} ScalarHazards;

typedef struct {
    History valu;        // Since the last thing that let their results settle.
    History exec_writes; // For each of those, the last write of EXEC by SALU before it.
    Event exec_write;
    Event last_valu;
    Event unsettled_cmpx;
} VectorHazards;

typedef struct {
    uint64_t start;
    Event last_load;
    Event read_by[REG_COUNT];

    Event clause;
    Event clause_first;
    unsigned clause_left;
} Runs;

typedef struct {
    uint64_t time;
    uint64_t last_call_time; // Of a call or a return.
    History history;
    History matrix_history;
    Waits waits;
    ScalarHazards scalar;
    VectorHazards vector;
    Runs runs;
} WaveChecks;

typedef struct {
    Operation operation;
    unsigned wave;
    uint64_t group;
} LdsDeposit;

typedef struct {
    const Step *earlier;
    const char *rule;
} Warning;

typedef struct {
    Facts *facts;
    VEC(Warning) warnings;
} StepRecord;

typedef VEC(ScalarAccess) ScalarAccesses;

typedef struct Checker Checker;
typedef void Check(Checker *checker);

enum {
    MAX_CHECKS = 16,
    MAX_STORY = 96, // The part of a message that says what happened.
    MESSAGE_RELEASE_VGPRS = 3,
};

struct Checker {
    Machine *machine;
    unsigned chips;   // The chip's group, as llc treats it.
    unsigned members; // The groups that the code must run on: more, for a generic target.
    Check *checks[MAX_CHECKS];
    unsigned check_count;
    StepRecord **records; // By word of the code.
    WaveChecks *waves;

    uint64_t groups_started;
    ScalarAccesses *scalar_accesses; // For each wave, those that may be pending.
    LdsDeposit *deposits;            // By dword of LDS. NULL until something is loaded into LDS.

    // The step that is about to run.
    const Wave *wave;
    WaveChecks *state;
    StepRecord *record;
    const Facts *facts;
    Event now;
};

// Reports that the step breaks a rule. A warning is given once for each pair of instructions.
void report_rule(Checker *checker, const char *rule, Severity severity, Event earlier,
                 const char *format, ...) PRINTF_LIKE(5);
// For an argument of report_rule.
typedef struct {
    char text[24];
} ShortText;
ShortText register_name(const Checker *checker, unsigned reg);

// llc looks for most hazards within one function only.
static inline Severity kept_within_functions(const Checker *checker, Event earlier) {
    return earlier.time > checker->state->last_call_time ? SEVERITY_FAULT : SEVERITY_WARNING;
}

static inline uint64_t wait_states_since(const Checker *checker, Event event) {
    return checker->now.time - event.time - event.facts->wait_states;
}

// The fields of s_waitcnt_depctr, which gfx12 calls s_wait_alu.
enum {
    DEPCTR_SA_SDST = 0x0001,
    DEPCTR_VA_VCC = 0x0002,
    DEPCTR_VM_VSRC = 0x001C,
    DEPCTR_VA_SDST = 0x0E00,
    DEPCTR_VA_VDST = 0xF000,
};

static inline bool drains(const Facts *facts, unsigned field) {
    return facts->opcode == OP_S_WAITCNT_DEPCTR && !(immediate_of(facts->inst) & field);
}

static inline bool releases_vgprs(const Checker *checker) {
    return (checker->chips & (GFX11 | GFX12)) && checker->facts->opcode == OP_S_SENDMSG &&
           immediate_of(checker->facts->inst) == MESSAGE_RELEASE_VGPRS;
}

static inline const char *alu_wait_name(const Checker *checker) {
    return checker->chips & GFX12 ? "s_wait_alu" : "s_waitcnt_depctr";
}

// waits.c
static inline bool is_pending(const Waits *waits, Operation operation) {
    return operation.number > waits->queues[operation.queue].finished;
}
// Whether the step that is about to run waits for all of this queue.
static inline bool waits_for_all(const Checker *checker, QueueId id) {
    const Queue *queue = &checker->state->waits.queues[id];
    return queue->last_wait.time == checker->now.time && queue->last_limit == 0;
}
// Reports "`what` before `operation` is known to have finished", and the wait that it takes.
void report_missing_wait(Checker *checker, const char *rule, Severity severity, const Waits *waits,
                         Operation operation, const char *what);
Check check_waits;

// addresses.c
Check watch_addresses;
void check_access(Checker *checker, Location location, unsigned size, bool is_store);

// distances.c
void find_distance_rules(const Checker *checker, Facts *facts);
void report_distance(Checker *checker, const char *rule, Severity severity, Event earlier,
                     unsigned reg, const char *story, unsigned distance);
Check check_distances;

// matrix.c
Check check_matrix_distances;

// scalar_hazards.c
Check check_vccz, check_scalar_overwrites, check_lds_branch_vmem, check_scalar_forwarding;

// vector_hazards.c
Check check_vector_forwarding, check_next_valu;

// runs.c
Check check_replay, check_clauses;

// quirks.c
Check check_quirks;

#endif

// The state of the simulated GPU during one launch. Work-groups run one after another.
#ifndef WAVELC_SIM_MACHINE_H
#define WAVELC_SIM_MACHINE_H

#include "isa/inst.h"
#include "loader/kernel.h"

enum {
    MAX_LANES = 64,
    MAX_USER_SGPRS = 32,
};

typedef struct Machine Machine;
typedef struct Wave Wave;
typedef struct Semantics Semantics;

// The instruction at one address, decoded and judged once.
typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t inst_count; // 2 for dual issue.
    Inst insts[2];
    const Semantics *semantics[2]; // NULL for what is not simulated.
} Step;

typedef enum {
    SPACE_GLOBAL = 1 << 0,
    SPACE_LDS = 1 << 1,
    SPACE_SCRATCH = 1 << 2,
} Space;

typedef struct {
    Space space;
    uint64_t address; // In scratch, an offset into the lane's own bytes.
} Location;

// Sees each instruction just before a wave runs it.
typedef struct {
    void (*start_wave)(void *context, const Wave *wave); // May be NULL.
    void (*before_step)(void *context, const Wave *wave, const Step *step);
    // May be NULL. It is called for each lane, and only while `observes_accesses` is set.
    void (*before_access)(void *context, Location location, unsigned size, bool is_store);
    void *context;
} Observer;

typedef uint32_t VectorRegister[MAX_LANES];

struct Wave {
    Machine *machine;
    const Chip *chip;
    unsigned index; // In its work-group.
    unsigned lane_count;
    uint64_t pc;      // While an instruction runs, the address of the next.
    const Step *step; // The one that is running, or ran last.
    bool has_ended;

    bool scc;
    uint32_t mode;
    uint32_t sgprs[REG_VGPR0]; // By register number, special registers included.
    VectorRegister *vgprs;     // By register number from REG_VGPR0 on, so AGPRs too.
    bool indexes_vgprs;        // Between s_set_gpr_idx_on and s_set_gpr_idx_off.
    uint8_t *scratch;          // Lane after lane.

    uint64_t barriers_signalled;
    uint64_t barriers_awaited; // It sleeps until every wave has signalled so many.
};

typedef struct {
    const char *name;
    uint64_t address;
    Bytes contents;
    bool writable;
} Allocation;

struct Machine {
    Arena *arena;
    const CodeObject *object;
    const Kernel *kernel;
    const Launch *launch;
    VEC(Observer) observers;
    bool observes_accesses;
    bool is_strict;
    uint64_t max_steps;
    uint64_t steps_run;
    uint64_t garbage_state;

    // The dispatch.
    VEC(Allocation) allocations;
    uint32_t user_sgprs[MAX_USER_SGPRS];
    unsigned user_sgprs_filled;
    uint32_t scratch_size; // Per lane.
    unsigned wave_count;   // In each work-group.

    // The host's side: see runtime/host.h.
    Bytes printf_buffer;
    struct Hostcalls *hostcalls;
    uint64_t heap_address;

    // The work-group that is running.
    uint32_t group_id[AXES];
    Bytes lds;
    Wave *waves;

    // The code.
    const Semantics *semantics[OP_COUNT];
    const Step **steps; // By word of the image, up to the end of the code.
    size_t code_words;
    unsigned sgprs_named;
    bool names_vcc;
    bool names_flat_scratch;
};

// Gives a wave of the current group the state that the descriptor asks for, and garbage elsewhere.
void start_wave(Wave *wave);

#endif

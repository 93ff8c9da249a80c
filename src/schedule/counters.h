// The counters of outstanding memory operations, and the instructions that wait on them.
#ifndef WAVELC_SCHEDULE_COUNTERS_H
#define WAVELC_SCHEDULE_COUNTERS_H

#include "mir/mir.h"

// gfx12 has them all. Earlier chips count several kinds of operation on one of the first four.
typedef enum {
    COUNTER_LOAD,   // vmcnt
    COUNTER_DS,     // lgkmcnt
    COUNTER_EXPORT, // expcnt
    COUNTER_STORE,  // vscnt
    COUNTER_SAMPLE,
    COUNTER_BVH,
    COUNTER_SCALAR, // kmcnt
    COUNTER_COUNT
} Counter;

#define COUNTER_BIT(counter) (1U << (counter))

enum {
    NO_WAIT = UINT8_MAX,
    ALL_COUNTERS = (1 << COUNTER_COUNT) - 1,
    DRAINED_BY_CALLS = ALL_COUNTERS & ~COUNTER_BIT(COUNTER_STORE), // A callee waits for these.
    MAX_WAIT_INSTS = COUNTER_COUNT,
};

// For each counter, how many operations may still be outstanding, or NO_WAIT.
typedef struct {
    uint8_t limit[COUNTER_COUNT + 1];
} Wait;

static inline Wait wait_for_nothing(void) {
    Wait wait;
    memset(&wait, NO_WAIT, sizeof wait);
    return wait;
}

static inline bool wait_is_empty(Wait wait) {
    Wait nothing = wait_for_nothing();
    return memcmp(&wait, &nothing, sizeof wait) == 0;
}

static inline void tighten_wait(Wait *wait, Counter counter, unsigned limit) {
    wait->limit[counter] = (uint8_t)MIN(wait->limit[counter], limit);
}

// The counter that stands for `kind` on this chip.
Counter counter_on_chip(const Chip *chip, Counter kind);
// The value with all bits set, which means "do not wait".
unsigned counter_maximum(const Chip *chip, Counter counter);
// A wait for 0 on each counter that stands for one of these COUNTER_BITs.
Wait wait_to_drain(const Chip *chip, unsigned kinds);

// Returns whether the instruction is a wait, and if so adds what it waits for to `wait`.
bool read_wait(const Chip *chip, const Inst *inst, Wait *wait);
// Returns how many instructions it takes.
unsigned make_wait(MirFunction *function, Wait wait, Inst insts[MAX_WAIT_INSTS]);

#endif

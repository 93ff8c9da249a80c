// The waits that depend on addresses: accesses that take different paths to the same bytes.
#include "checker.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    // Bounds the work on a wave that never waits. Hardware stalls before so many are in flight.
    MAX_SCALAR_ACCESSES = 64,
};

static ScalarAccesses *scalar_accesses(const Checker *checker) {
    return &checker->scalar_accesses[checker->wave->index];
}

void watch_addresses(Checker *checker) {
    const Facts *facts = checker->facts;
    Machine *machine = checker->machine;
    if (waits_for_all(checker, QUEUE_SCALAR))
        scalar_accesses(checker)->count = 0;
    if (!checker->deposits && is_load_into_lds(facts))
        checker->deposits =
            NEW_ARRAY(machine->arena, LdsDeposit, machine->lds.size / sizeof(uint32_t) + 1);
    machine->observes_accesses = facts->kind == KIND_SMEM || checker->deposits ||
                                 (facts->kind == KIND_VMEM && scalar_accesses(checker)->count > 0 &&
                                  opcode_is(facts->opcode, OPCODE_STORES));
}

// The load may be another wave's, which must wait for it before the barrier.
static void check_lds_dword(Checker *checker, uint64_t dword) {
    LdsDeposit *deposit = &checker->deposits[dword];
    if (is_load_into_lds(checker->facts)) {
        *deposit = (LdsDeposit){checker->state->waits.last_load, checker->wave->index,
                                checker->groups_started};
        return;
    }
    const Waits *waits = &checker->waves[deposit->wave].waits;
    if (deposit->group != checker->groups_started || !is_pending(waits, deposit->operation))
        return;
    char what[MAX_STORY];
    (void)snprintf(what, sizeof what,
                   "LDS address %" PRIu64 " is used while wave %u's load into it may be pending",
                   dword * sizeof(uint32_t), deposit->wave);
    report_missing_wait(checker, "wait-lds", SEVERITY_FAULT, waits, deposit->operation, what);
}

// llc keeps the first rule only where it sees the same pointer, and does not know the second.
static void check_global_access(Checker *checker, uint64_t start, uint64_t end, bool is_store) {
    const Waits *waits = &checker->state->waits;
    ScalarAccesses *accesses = scalar_accesses(checker);
    bool is_scalar = checker->facts->kind == KIND_SMEM;
    VEC_FOR_EACH (access, accesses) {
        if (access->end <= start || end <= access->start || access->is_store == is_store)
            continue;
        if (!is_scalar && is_store)
            report_missing_wait(checker, "wait-smem-load", SEVERITY_WARNING, waits,
                                access->operation,
                                "memory is overwritten while a scalar load of it may be pending");
        else if (is_scalar && !is_store && (checker->chips & GFX10_1))
            report_missing_wait(checker, "smem-store", SEVERITY_WARNING, waits, access->operation,
                                "memory is loaded while a scalar store to it may be pending");
    }
    if (is_scalar && accesses->count < MAX_SCALAR_ACCESSES)
        vec_push(checker->machine->arena, accesses,
                 (ScalarAccess){waits->queues[QUEUE_SCALAR].newest, start, end, is_store});
}

void check_access(Checker *checker, Location location, unsigned size, bool is_store) {
    uint64_t end = location.address + size;
    if (location.space == SPACE_GLOBAL)
        check_global_access(checker, location.address, end, is_store);
    if (location.space != SPACE_LDS || !checker->deposits)
        return;
    end = MIN(end, checker->machine->lds.size);
    for (uint64_t dword = location.address / sizeof(uint32_t); dword * sizeof(uint32_t) < end;
         dword++)
        check_lds_dword(checker, dword);
}

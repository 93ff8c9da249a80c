// Records what each wave executes and what its memory instructions touch, and prints the totals.
#include "model.h"
#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 4, // How often the compute unit is filled, so that its start and end count for little.
    GCN_ADDRESSES_PER_CYCLE = 16,
    RDNA_ADDRESSES_PER_CYCLE = 32,
    DELAY_SKIP_SHIFT = 4,
    DELAY_SKIP_BITS = 3,
};

typedef VEC(uint64_t) Addresses;

typedef struct {
    uint64_t next_address; // Where it goes on if it does not jump.
    unsigned announced;    // A bit for each coming instruction that s_delay_alu has named.
} WaveRecord;

typedef struct {
    Machine *machine;
    const Checker *checker;
    Cost **costs; // By word of the code.
    Traces traces;
    WaveRecord *waves;

    // What the last instruction has touched.
    Execution *open;
    Addresses lines;
    Addresses lds_dwords;
    unsigned scratch_bytes;

    uint64_t instructions, vector_alu, scalar_alu, memory, hints;
    uint64_t vector_lines, scalar_lines, lds_cycles;
} Recorder;

static int compare_addresses(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void drop_repeats(Addresses *addresses) {
    if (addresses->count == 0)
        return;
    qsort(addresses->items, addresses->count, sizeof(uint64_t), compare_addresses);
    uint32_t kept = 1;
    VEC_FOR_EACH (address, addresses)
        if (*address != addresses->items[kept - 1])
            addresses->items[kept++] = *address;
    addresses->count = kept;
}

// Each bank gives one dword in a cycle, to all the lanes that want it.
static unsigned bank_cycles(Addresses *dwords) {
    drop_repeats(dwords);
    unsigned demand[LDS_BANKS] = {0}, cycles = 0;
    VEC_FOR_EACH (dword, dwords) {
        demand[*dword % LDS_BANKS]++;
        cycles = MAX(cycles, demand[*dword % LDS_BANKS]);
    }
    return cycles;
}

static void close_access(Recorder *recorder) {
    Execution *execution = recorder->open;
    if (!execution)
        return;
    const Chip *chip = &recorder->machine->kernel->chip;
    drop_repeats(&recorder->lines);
    // The lanes' scratch is interleaved, so it is taken to be read in whole lines.
    unsigned line_bytes = cache_line_bytes(chip);
    unsigned lines =
        recorder->lines.count + (recorder->scratch_bytes + line_bytes - 1) / line_bytes;
    unsigned lds_cycles = bank_cycles(&recorder->lds_dwords);
    if (execution->cost->unit == UNIT_SCALAR) {
        recorder->scalar_lines += lines;
    } else if (execution->cost->unit == UNIT_LDS) {
        lds_cycles = MAX(lds_cycles, chip->wave_size / LDS_BANKS);
        execution->transfer_cycles = (uint16_t)lds_cycles;
    } else {
        unsigned rate = is_rdna(chip) ? RDNA_ADDRESSES_PER_CYCLE : GCN_ADDRESSES_PER_CYCLE;
        execution->transfer_cycles = (uint16_t)MAX(MAX(lines, lds_cycles), chip->wave_size / rate);
        recorder->vector_lines += lines;
    }
    recorder->lds_cycles += lds_cycles;
    recorder->open = NULL;
    recorder->lines.count = recorder->lds_dwords.count = recorder->scratch_bytes = 0;
}

static void note_blocks(Recorder *recorder, Addresses *blocks, uint64_t address, unsigned size,
                        unsigned block_bytes) {
    for (uint64_t block = address / block_bytes; block * block_bytes < address + size; block++)
        vec_push(recorder->machine->arena, blocks, block);
}

static void before_access(void *context, Location location, unsigned size, bool is_store) {
    (void)is_store;
    Recorder *recorder = context;
    if (!recorder->open)
        return;
    if (location.space == SPACE_SCRATCH)
        recorder->scratch_bytes += MAX(size, sizeof(uint32_t));
    else if (location.space == SPACE_LDS)
        note_blocks(recorder, &recorder->lds_dwords, location.address, size, sizeof(uint32_t));
    else
        note_blocks(recorder, &recorder->lines, location.address, size,
                    cache_line_bytes(&recorder->machine->kernel->chip));
}

static const Cost *find_cost(Recorder *recorder, const Wave *wave, const Step *step) {
    const Checker *checker = recorder->checker;
    Cost **cost =
        &recorder->costs[(step->address - recorder->machine->object->address) / sizeof(uint32_t)];
    if (*cost)
        return *cost;
    *cost = NEW(recorder->machine->arena, Cost);
    **cost = cost_of(wave->chip, checker->facts);
    (*cost)->facts = checker->facts;
    for (QueueId id = 0; id < QUEUE_COUNT; id++) {
        const Queue *queue = &checker->state->waits.queues[id];
        bool waits = queue->last_wait.time == checker->now.time;
        (*cost)->wait_limits[id] = waits ? (uint8_t)queue->last_limit : NO_WAIT;
        (*cost)->is_wait |= waits;
    }
    return *cost;
}

static uint8_t queues_joined(const Checker *checker) {
    unsigned queues = 0;
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        if (checker->state->waits.queues[id].newest.event.time == checker->now.time)
            queues |= 1U << id;
    return (uint8_t)queues;
}

static void count_step(Recorder *recorder, const Cost *cost) {
    recorder->instructions++;
    if (cost->unit == UNIT_NONE)
        recorder->hints++;
    else if (cost->facts->kind == KIND_SALU)
        recorder->scalar_alu++;
    else if (cost->facts->kind & KIND_VALU)
        recorder->vector_alu++;
    else
        recorder->memory++;
}

static unsigned announced_after(unsigned announced, const Inst *inst) {
    if (inst->opcode != OP_S_DELAY_ALU)
        return announced >> 1;
    return 1U | 1U << bit_field(immediate_of(inst), DELAY_SKIP_SHIFT, DELAY_SKIP_BITS);
}

static void before_step(void *context, const Wave *wave, const Step *step) {
    Recorder *recorder = context;
    Machine *machine = recorder->machine;
    close_access(recorder);
    WaveRecord *record = &recorder->waves[wave->index];
    Trace *trace =
        &recorder->traces.items[recorder->traces.count - machine->wave_count + wave->index];
    if (trace->count > 0)
        trace->items[trace->count - 1].jumps = step->address != record->next_address;

    Execution execution = {.cost = find_cost(recorder, wave, step),
                           .queues = queues_joined(recorder->checker),
                           .is_announced = record->announced & 1};
    vec_push(machine->arena, trace, execution);
    count_step(recorder, execution.cost);
    *record = (WaveRecord){step->address + step->size,
                           announced_after(record->announced, &step->insts[0])};
    if (execution.cost->facts->kind & (KIND_SMEM | KIND_VECTOR_MEMORY)) {
        recorder->open = &trace->items[trace->count - 1];
        machine->observes_accesses = true;
    }
}

static void start_recording_wave(void *context, const Wave *wave) {
    Recorder *recorder = context;
    recorder->waves[wave->index] = (WaveRecord){0};
    vec_push(recorder->machine->arena, &recorder->traces, (Trace){0});
}

Observer recording_observer(Machine *machine, Observer checking) {
    Recorder *recorder = NEW(machine->arena, Recorder);
    recorder->machine = machine;
    recorder->checker = checking.context;
    recorder->waves = NEW_ARRAY(machine->arena, WaveRecord, machine->wave_count);
    recorder->costs = NEW_ARRAY(machine->arena, Cost *, machine->code_words + 1);
    return (Observer){.start_wave = start_recording_wave,
                      .before_step = before_step,
                      .before_access = before_access,
                      .context = recorder};
}

static void print_figure(const char *name, uint64_t value) {
    (void)printf("%-26s %12" PRIu64 "\n", name, value);
}

// The launch's share of the time for which a full compute unit works on launches like it.
static uint64_t busy_cycles(const Recorder *recorder, uint64_t groups, unsigned resident) {
    uint64_t replayed = round_up(MAX(groups, (uint64_t)ROUNDS * resident), groups);
    uint64_t cycles = replay(recorder->machine, &recorder->traces, resident, replayed);
    uint64_t launches = replayed / groups;
    return round_up(cycles, launches) / launches;
}

void print_statistics(Observer recording) {
    const Recorder *recorder = recording.context;
    const Machine *machine = recorder->machine;
    uint64_t groups = recorder->traces.count / machine->wave_count;
    unsigned resident = resident_groups(machine);
    print_figure("waves", recorder->traces.count);
    print_figure("instructions", recorder->instructions);
    print_figure("  vector ALU", recorder->vector_alu);
    print_figure("  scalar ALU and branches", recorder->scalar_alu);
    print_figure("  memory", recorder->memory);
    print_figure("  waits and hints", recorder->hints);
    print_figure("vector cache lines", recorder->vector_lines);
    print_figure("scalar cache lines", recorder->scalar_lines);
    print_figure("LDS bank cycles", recorder->lds_cycles);
    print_figure("resident groups", resident);
    print_figure("modelled cycles", busy_cycles(recorder, groups, resident));
    print_figure("modelled cycles, unshared", replay(machine, &recorder->traces, 1, groups));
}

// The protocol of ROCm's __ockl_hostcall. A wave takes a packet from the free stack, fills in eight
// words for each lane, puts it on the ready stack, rings the doorbell, and waits for the host to
// clear the packet's flag. The answer is in the first words.
#include "format.h"
#include "host.h"
#include "machine/report.h"
#include "machine/spaces.h"

#include <inttypes.h>

enum {
    PACKET_COUNT = 32, // One for each wave of the largest group. It must be a power of two.
    PAYLOAD_WORDS = 8,
    PACKET_IS_READY = 1,

    SERVICE_PRINT = 2,
    SERVICE_MEMORY = 3,

    // A message may take several packets. The first word of each says what it holds.
    MESSAGE_BEGINS = 1 << 0,
    MESSAGE_ENDS = 1 << 1,
    MESSAGE_TO_STDERR = 1, // In the message's own first word.

    HEAP_BYTES = 128 << 10,
    MAX_REQUESTED_BYTES = 1 << 30,
};

#define MESSAGE_WORDS 5, 3
#define MESSAGE_ID_SHIFT 8

typedef struct {
    uint64_t next;
    uint64_t active_lanes;
    uint32_t service;
    uint32_t control;
} PacketHeader;

// All that the kernel sees. It starts with what the device library knows as the buffer.
typedef struct {
    uint64_t headers_address;
    uint64_t payloads_address;
    uint64_t doorbell_address;
    // The top of each stack is an index with a tag above it, or 0.
    uint64_t free_stack;
    uint64_t ready_stack;
    uint64_t index_mask;
    // An amd_signal_t. The library sends an interrupt only if it has a mailbox.
    struct {
        uint64_t kind;
        uint64_t value;
        uint64_t mailbox_address;
        uint64_t event;
    } doorbell;
    uint64_t mailbox;
    PacketHeader headers[PACKET_COUNT];
    uint64_t payloads[PACKET_COUNT][MAX_LANES][PAYLOAD_WORDS];
} SharedMemory;

typedef struct Hostcalls {
    SharedMemory shared;
    VEC(Buffer) messages; // By their IDs. One that is not in use has no arena.
    IndexList free_ids;
} Hostcalls;

uint64_t map_hostcall_buffer(Machine *machine) {
    machine->hostcalls = NEW(machine->arena, Hostcalls);
    SharedMemory *shared = &machine->hostcalls->shared;
    uint64_t address = map_allocation(machine, "the hostcall buffer",
                                      (Bytes){(uint8_t *)shared, sizeof *shared}, true);
    shared->headers_address = address + offsetof(SharedMemory, headers);
    shared->payloads_address = address + offsetof(SharedMemory, payloads);
    shared->doorbell_address = address + offsetof(SharedMemory, doorbell);
    shared->doorbell.mailbox_address = address + offsetof(SharedMemory, mailbox);
    shared->index_mask = PACKET_COUNT - 1;
    for (unsigned i = 0; i < PACKET_COUNT; i++) {
        shared->headers[i].next = shared->free_stack;
        shared->free_stack = PACKET_COUNT + i;
    }
    return address;
}

uint64_t map_heap(Machine *machine) {
    if (machine->heap_address)
        return machine->heap_address;
    Bytes heap = {NEW_ARRAY(machine->arena, uint8_t, HEAP_BYTES), HEAP_BYTES};
    return machine->heap_address = map_allocation(machine, "the state of the heap", heap, true);
}

static uint32_t begin_message(const Machine *machine) {
    Hostcalls *host = machine->hostcalls;
    if (!host->free_ids.count) {
        vec_push(machine->arena, &host->free_ids, host->messages.count);
        vec_push(machine->arena, &host->messages, (Buffer){0});
    }
    uint32_t id = vec_pop(&host->free_ids);
    host->messages.items[id].arena = machine->arena;
    host->messages.items[id].count = 0;
    return id;
}

// Returns how many bytes it printed.
static uint32_t end_message(const Wave *wave, unsigned lane, uint32_t id) {
    Machine *machine = wave->machine;
    Buffer *message = &machine->hostcalls->messages.items[id];
    PrintArguments arguments = {.rest = {(uint8_t *)message->items, message->count}};
    FILE *stream = take_printed_word(&arguments) & MESSAGE_TO_STDERR ? stderr : stdout;
    String format = take_printed_string(&arguments);
    if (!format.bytes)
        wave_fault(wave, lane, "a message to the host has no format");
    message->arena = NULL;
    vec_push(machine->arena, &machine->hostcalls->free_ids, id);
    return print_formatted(machine->arena, stream, format, arguments);
}

static void serve_print(const Wave *wave, unsigned lane, uint64_t *payload) {
    Hostcalls *host = wave->machine->hostcalls;
    uint64_t head = payload[0];
    uint64_t id = head & MESSAGE_BEGINS ? begin_message(wave->machine) : head >> MESSAGE_ID_SHIFT;
    if (id >= host->messages.count || !host->messages.items[id].arena)
        wave_fault(wave, lane, "a host call adds to message %" PRIu64 ", which is not open", id);
    buffer_append(&host->messages.items[id], payload + 1,
                  bit_field(head, MESSAGE_WORDS) * sizeof *payload);
    payload[0] =
        head & MESSAGE_ENDS ? end_message(wave, lane, (uint32_t)id) : id << MESSAGE_ID_SHIFT;
}

// The words are an address to free, or else 0 and a size. What is freed becomes out of bounds.
static void serve_memory(const Wave *wave, unsigned lane, uint64_t *payload) {
    Machine *machine = wave->machine;
    if (payload[0]) {
        uint64_t index = (payload[0] >> REGION_BITS) - FIRST_ALLOCATION_REGION;
        if (index >= machine->allocations.count ||
            machine->allocations.items[index].address != payload[0])
            wave_fault(wave, lane, "nothing to free is at address 0x%" PRIx64, payload[0]);
        machine->allocations.items[index].contents.size = 0;
    } else if (payload[1] <= MAX_REQUESTED_BYTES) {
        Bytes memory = {NEW_UNINITIALISED(machine->arena, uint8_t, payload[1] + 1), payload[1]};
        fill_with_garbage(machine, memory.bytes, memory.size);
        uint64_t address = map_allocation(machine, "a block of the heap", memory, true);
        // The library finds the start of a slab by rounding down.
        payload[0] = vec_last(&machine->allocations).address =
            REGION_MIDDLE(address >> REGION_BITS);
    }
}

static void serve_packet(const Wave *wave, PacketHeader *header, unsigned index) {
    if (!(header->control & PACKET_IS_READY))
        wave_fault(wave, NO_LANE, "a packet on the stack of host calls is not marked as ready");
    if (header->service != SERVICE_PRINT && header->service != SERVICE_MEMORY)
        wave_fault(wave, NO_LANE, "the host's service %u is not simulated", header->service);
    for (unsigned lane = 0; lane < wave->lane_count; lane++)
        if (header->active_lanes >> lane & 1)
            (header->service == SERVICE_PRINT ? serve_print : serve_memory)(
                wave, lane, wave->machine->hostcalls->shared.payloads[index][lane]);
    header->control &= ~PACKET_IS_READY;
}

void serve_hostcalls(const Wave *wave) {
    if (!wave->machine->hostcalls)
        return;
    SharedMemory *shared = &wave->machine->hostcalls->shared;
    while (shared->ready_stack) {
        unsigned index = shared->ready_stack % PACKET_COUNT;
        shared->ready_stack = shared->headers[index].next;
        serve_packet(wave, &shared->headers[index], index);
    }
}

#include "spaces.h"

#include "report.h"

#include <inttypes.h>

enum {
    ALLOCATION_ALIGNMENT = 256,
    MAX_REGIONS = 1 << (47 - REGION_BITS),
    SCALAR_WIDENING = 16,
    GARBAGE_BYTE = 0xDB,
};

// An allocation straddles a multiple of 4 GiB, so that a lost carry in an address shows.
uint64_t map_allocation(Machine *machine, const char *name, Bytes contents, bool writable) {
    unsigned region = FIRST_ALLOCATION_REGION + machine->allocations.count;
    if (region >= MAX_REGIONS)
        fail_at(machine->arena->failure, NO_POSITION, "the launch has too many buffers");
    uint64_t below = contents.size / 2 / ALLOCATION_ALIGNMENT * ALLOCATION_ALIGNMENT;
    Allocation allocation = {name, REGION_MIDDLE(region) - below, contents, writable};
    vec_push(machine->arena, &machine->allocations, allocation);
    return allocation.address;
}

void fill_with_garbage(Machine *machine, void *bytes, size_t size) {
    uint8_t *next = bytes;
    uint64_t garbage = next_random(&machine->garbage_state);
    uint64_t stride = next_random(&machine->garbage_state) | 1;
    for (; size >= sizeof garbage; size -= sizeof garbage, next += sizeof garbage) {
        memcpy(next, &garbage, sizeof garbage);
        garbage += stride;
    }
    memcpy(next, &garbage, size);
}

static Allocation global_allocation(const Wave *wave, uint64_t lane, uint64_t address) {
    const Machine *machine = wave->machine;
    uint64_t index = (address >> REGION_BITS) - FIRST_ALLOCATION_REGION;
    if (index < machine->allocations.count)
        return machine->allocations.items[index];
    const CodeObject *object = machine->object;
    const Segment *segment = segment_holding(object, address - object->address, 1);
    if (!segment)
        wave_fault(wave, lane, "nothing is allocated at address 0x%" PRIx64, address);
    Bytes contents = {object->image.bytes + segment->start, segment->end - segment->start};
    return (Allocation){"a segment of the code object", object->address + segment->start, contents,
                        segment->writable};
}

static Allocation allocation_at(const Wave *wave, uint64_t lane, Location location) {
    if (location.space == SPACE_GLOBAL)
        return global_allocation(wave, lane, location.address);
    if (location.space == SPACE_LDS)
        return (Allocation){"LDS", 0, wave->machine->lds, true};
    uint32_t size = wave->machine->scratch_size;
    return (Allocation){"the lane's scratch", 0, {wave->scratch + lane * size, size}, true};
}

static _Noreturn void out_of_bounds(const Wave *wave, uint64_t lane, const char *access,
                                    const Allocation *allocation, uint64_t offset, unsigned size) {
    wave_fault(wave, lane,
               "out of bounds: a %s of %u bytes at offset %" PRId64 " of %s, which has %zu", access,
               size, (int64_t)offset, allocation->name, allocation->contents.size);
}

// The block within which a load may run on past the end of its object.
static uint64_t widening_block(uint64_t lane, uint64_t address, unsigned size) {
    uint64_t block = UINT64_C(1) << MIN(trailing_zeros(address), bit_length(size - 1));
    return lane == NO_LANE ? MAX(block, SCALAR_WIDENING) : block;
}

static void show_observers(const Machine *machine, Location location, unsigned size,
                           bool is_store) {
    if (!machine->observes_accesses)
        return;
    VEC_FOR_EACH (observer, &machine->observers)
        if (observer->before_access)
            observer->before_access(observer->context, location, size, is_store);
}

void load_memory(const Wave *wave, uint64_t lane, Location from, void *bytes, unsigned size) {
    Allocation allocation = allocation_at(wave, lane, from);
    uint64_t offset = from.address - allocation.address;
    if (offset >= allocation.contents.size)
        out_of_bounds(wave, lane, "load", &allocation, offset, size);
    uint64_t present = allocation.contents.size - offset;
    if (size > present) {
        uint64_t block = widening_block(lane, from.address, size);
        if (from.address + size > round_up(from.address + present, block))
            out_of_bounds(wave, lane, "load", &allocation, offset, size);
        memset(bytes, GARBAGE_BYTE, size);
    }
    show_observers(wave->machine, from, size, false);
    memcpy(bytes, allocation.contents.bytes + offset, MIN(size, present));
}

void store_memory(const Wave *wave, uint64_t lane, Location to, const void *bytes, unsigned size) {
    Allocation allocation = allocation_at(wave, lane, to);
    uint64_t offset = to.address - allocation.address;
    if (offset >= allocation.contents.size || size > allocation.contents.size - offset)
        out_of_bounds(wave, lane, "store", &allocation, offset, size);
    if (!allocation.writable)
        wave_fault(wave, lane, "a store to %s, which is read-only", allocation.name);
    show_observers(wave->machine, to, size, true);
    memcpy(allocation.contents.bytes + offset, bytes, size);
}

// What a runtime and the command processor do before the first wave starts.
#include "host.h"
#include "machine/spaces.h"

enum {
    DYNAMIC_STACK_BYTES = 16 << 10, // Per lane, as ROCm's runtime gives by default.
    MAX_SCRATCH_BYTES = 256 << 10,
    SCRATCH_GRANULE = 4,
    PACKET_TYPE_KERNEL_DISPATCH = 2,
    QUEUE_BYTES = 256,
    QUEUE_LDS_APERTURE = 0x40,
    QUEUE_SCRATCH_APERTURE = 0x44,
};

// HSA's hsa_kernel_dispatch_packet_t.
typedef struct {
    uint16_t header;
    uint16_t dimensions;
    uint16_t group_size[AXES];
    uint16_t reserved0;
    uint32_t grid_size[AXES];
    uint32_t scratch_size;
    uint32_t lds_size;
    uint64_t descriptor;
    uint64_t kernargs;
    uint64_t reserved1;
    uint64_t completion_signal;
} DispatchPacket;

typedef struct {
    Machine *machine;
    Bytes kernargs;
    uint64_t kernarg_address;
    uint64_t packet_address;
    uint64_t queue_address;
    uint64_t lds_size;
} Dispatch;

// Any other is 0. That is right for the remainders, and makes a null pointer of the other buffers.
static uint64_t hidden_value(const Dispatch *dispatch, const char *kind) {
    if (strcmp(kind, "hidden_printf_buffer") == 0)
        return map_printf_buffer(dispatch->machine);
    if (strcmp(kind, "hidden_hostcall_buffer") == 0)
        return map_hostcall_buffer(dispatch->machine);
    if (strcmp(kind, "hidden_heap_v1") == 0)
        return map_heap(dispatch->machine);
    const Launch *launch = dispatch->machine->launch;
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", launch->groups[0]},
        {"hidden_block_count_y", launch->groups[1]},
        {"hidden_block_count_z", launch->groups[2]},
        {"hidden_group_size_x", launch->group_size[0]},
        {"hidden_group_size_y", launch->group_size[1]},
        {"hidden_group_size_z", launch->group_size[2]},
        {"hidden_global_offset_x", launch->global_offset[0]},
        {"hidden_global_offset_y", launch->global_offset[1]},
        {"hidden_global_offset_z", launch->global_offset[2]},
        {"hidden_grid_dims", launch->dimensions},
        {"hidden_dynamic_lds_size", launch->dynamic_lds},
        {"hidden_shared_base", LDS_APERTURE >> 32},
        {"hidden_private_base", SCRATCH_APERTURE >> 32},
        {"hidden_queue_ptr", dispatch->queue_address},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(kind, values[i].kind) == 0)
            return values[i].value;
    return 0;
}

static uint64_t map_buffer(Machine *machine, size_t index) {
    Buffer name = {.arena = machine->arena};
    buffer_printf(&name, "argument %zu", index);
    return map_allocation(machine, buffer_c_string(&name),
                          machine->launch->arguments[index].contents, true);
}

// As in OpenCL, the value given for a pointer to LDS is how many bytes to set aside for it.
static uint64_t reserve_lds(Dispatch *dispatch, const KernargSlot *slot, uint64_t size) {
    uint64_t address = round_up(dispatch->lds_size, MAX(slot->pointee_alignment, 1));
    dispatch->lds_size = address + (uint32_t)size;
    return address;
}

static void pass_argument(Dispatch *dispatch, const KernargSlot *slot, size_t index) {
    Machine *machine = dispatch->machine;
    const Argument *argument = &machine->launch->arguments[index];
    uint8_t *place = dispatch->kernargs.bytes + slot->offset;
    size_t size =
        argument->is_buffer || argument->sampler ? sizeof(uint64_t) : argument->contents.size;
    if (size != slot->size)
        refuse_code_object(machine->object, "argument %zu takes %u bytes, but the launch gives %zu",
                           index, slot->size, size);
    if (argument->image)
        store_bytes(place, map_image(machine, argument->image, map_buffer(machine, index)),
                    slot->size);
    else if (argument->sampler)
        store_bytes(place, map_sampler(machine, argument->sampler), slot->size);
    else if (argument->is_buffer)
        store_bytes(place, map_buffer(machine, index), slot->size);
    else
        memcpy(place, argument->contents.bytes, size);
    if (strcmp(slot->kind, "dynamic_shared_pointer") == 0 && size == sizeof(uint32_t))
        store_bytes(place, reserve_lds(dispatch, slot, load_bytes(place, slot->size)), slot->size);
}

static void fill_kernargs(Dispatch *dispatch) {
    Machine *machine = dispatch->machine;
    const Kernel *kernel = machine->kernel;
    size_t size = round_up(kernel->kernarg_size, kernel->kernarg_alignment);
    dispatch->kernargs = (Bytes){NEW_ARRAY(machine->arena, uint8_t, size + 1), size};
    fill_with_garbage(machine, dispatch->kernargs.bytes, size);
    dispatch->kernarg_address =
        map_allocation(machine, "the kernel arguments", dispatch->kernargs, false);

    size_t explicit_count = 0;
    VEC_FOR_EACH (slot, &kernel->slots) {
        if (string_starts_with(string_from(slot->kind), "hidden_"))
            store_bytes(dispatch->kernargs.bytes + slot->offset, hidden_value(dispatch, slot->kind),
                        MIN(slot->size, sizeof(uint64_t)));
        else if (explicit_count++ < machine->launch->argument_count)
            pass_argument(dispatch, slot, explicit_count - 1);
    }
    if (explicit_count != machine->launch->argument_count)
        refuse_code_object(machine->object,
                           "the kernel takes %zu arguments, but the launch gives %zu",
                           explicit_count, machine->launch->argument_count);
}

static uint64_t map_queue(Machine *machine) {
    Bytes queue = {NEW_ARRAY(machine->arena, uint8_t, QUEUE_BYTES), QUEUE_BYTES};
    store_bytes(queue.bytes + QUEUE_LDS_APERTURE, LDS_APERTURE >> 32, sizeof(uint32_t));
    store_bytes(queue.bytes + QUEUE_SCRATCH_APERTURE, SCRATCH_APERTURE >> 32, sizeof(uint32_t));
    return map_allocation(machine, "the queue", queue, false);
}

static uint64_t map_packet(const Dispatch *dispatch) {
    Machine *machine = dispatch->machine;
    const Launch *launch = machine->launch;
    DispatchPacket *packet = NEW(machine->arena, DispatchPacket);
    *packet = (DispatchPacket){.header = PACKET_TYPE_KERNEL_DISPATCH,
                               .dimensions = (uint16_t)launch->dimensions,
                               .scratch_size = machine->scratch_size,
                               .lds_size = (uint32_t)machine->lds.size,
                               .descriptor = machine->kernel->descriptor_address,
                               .kernargs = dispatch->kernarg_address};
    for (unsigned axis = 0; axis < AXES; axis++) {
        packet->group_size[axis] = (uint16_t)launch->group_size[axis];
        packet->grid_size[axis] = launch->groups[axis] * launch->group_size[axis];
    }
    return map_allocation(machine, "the dispatch packet",
                          (Bytes){(uint8_t *)packet, sizeof *packet}, false);
}

static void size_lds_and_scratch(const Dispatch *dispatch) {
    Machine *machine = dispatch->machine;
    const Kernel *kernel = machine->kernel;
    if (dispatch->lds_size > kernel->chip.lds_bytes)
        refuse_code_object(machine->object, "the launch needs %llu bytes of LDS, but %s has %u",
                           (unsigned long long)dispatch->lds_size, kernel->chip.name,
                           kernel->chip.lds_bytes);
    machine->lds.size = dispatch->lds_size;
    machine->lds.bytes = NEW_ARRAY(machine->arena, uint8_t, machine->lds.size + 1);

    if (kernel->scratch_size > MAX_SCRATCH_BYTES)
        refuse_code_object(machine->object, "%u bytes of scratch per lane are more than %d",
                           kernel->scratch_size, MAX_SCRATCH_BYTES);
    if (kernel->has_scratch)
        machine->scratch_size = (uint32_t)round_up(kernel->scratch_size, SCRATCH_GRANULE) +
                                (kernel->has_dynamic_stack ? DYNAMIC_STACK_BYTES : 0);
}

static void push_user_sgprs(Machine *machine, uint64_t value, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (machine->user_sgprs_filled == machine->kernel->user_sgpr_count)
            refuse_code_object(machine->object,
                               "the descriptor enables more user SGPRs than its count of %u",
                               machine->kernel->user_sgpr_count);
        machine->user_sgprs[machine->user_sgprs_filled++] = (uint32_t)(value >> 32 * i);
    }
}

// Swizzled by lane, with elements of 4 bytes and no bound.
static void push_scratch_resource(Machine *machine) {
    const uint64_t swizzled = UINT64_C(1) << 63, add_lane = 1 << 23, four_byte_elements = 1 << 19;
    const Chip *chip = &machine->kernel->chip;
    uint64_t index_stride = chip->wave_size == 64 ? 3 : 2;
    uint64_t last_word = add_lane | index_stride << 21;
    if (chip->family < FAMILY_GFX9)
        last_word |= four_byte_elements;
    push_user_sgprs(machine, SCRATCH_ADDRESS | swizzled, 2);
    push_user_sgprs(machine, last_word << 32 | UINT32_MAX, 2);
}

static void push_user_input(const Dispatch *dispatch, UserInput input) {
    Machine *machine = dispatch->machine;
    switch (input) {
    case INPUT_SCRATCH_RESOURCE: push_scratch_resource(machine); break;
    case INPUT_DISPATCH_PACKET: push_user_sgprs(machine, dispatch->packet_address, 2); break;
    case INPUT_QUEUE: push_user_sgprs(machine, dispatch->queue_address, 2); break;
    case INPUT_KERNARGS: push_user_sgprs(machine, dispatch->kernarg_address, 2); break;
    case INPUT_DISPATCH_ID: push_user_sgprs(machine, 0, 2); break;
    case INPUT_FLAT_SCRATCH_INIT: // Before gfx9, an offset (here 0) and the size per lane.
        push_user_sgprs(machine,
                        machine->kernel->chip.family < FAMILY_GFX9
                            ? (uint64_t)machine->scratch_size << 32
                            : SCRATCH_ADDRESS,
                        2);
        break;
    default: push_user_sgprs(machine, machine->scratch_size, 1); break;
    }
}

static void fill_user_sgprs(const Dispatch *dispatch) {
    Machine *machine = dispatch->machine;
    const Kernel *kernel = machine->kernel;
    for (unsigned input = 0; input < INPUT_COUNT; input++)
        if (kernel->user_inputs >> input & 1)
            push_user_input(dispatch, (UserInput)input);
    for (unsigned i = 0; i < kernel->preload_count; i++) {
        size_t offset = (kernel->preload_offset + i) * sizeof(uint32_t);
        if (offset + sizeof(uint32_t) > dispatch->kernargs.size)
            refuse_code_object(machine->object, "the descriptor preloads past the arguments' end");
        push_user_sgprs(machine, load_bytes(dispatch->kernargs.bytes + offset, sizeof(uint32_t)),
                        1);
    }
}

void prepare_dispatch(Machine *machine) {
    unsigned lanes = machine->kernel->chip.wave_size;
    machine->wave_count = (launch_items_per_group(machine->launch) + lanes - 1) / lanes;
    Dispatch dispatch = {.machine = machine,
                         .queue_address = map_queue(machine),
                         .lds_size =
                             (uint64_t)machine->kernel->lds_size + machine->launch->dynamic_lds};
    fill_kernargs(&dispatch);
    size_lds_and_scratch(&dispatch);
    dispatch.packet_address = map_packet(&dispatch);
    fill_user_sgprs(&dispatch);
}

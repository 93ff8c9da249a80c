// One kernel of a code object: what its descriptor and its metadata ask of the machine.
#ifndef WAVELC_SIM_KERNEL_H
#define WAVELC_SIM_KERNEL_H

#include "code_object.h"
#include "launch/launch.h"

// The user SGPRs, in the order of their descriptor bits and of their registers.
typedef enum {
    INPUT_SCRATCH_RESOURCE,
    INPUT_DISPATCH_PACKET,
    INPUT_QUEUE,
    INPUT_KERNARGS,
    INPUT_DISPATCH_ID,
    INPUT_FLAT_SCRATCH_INIT,
    INPUT_SCRATCH_SIZE,
    INPUT_COUNT
} UserInput;

// The MODE register. Rounding and denormals each have two bits for f32, then two for f16 and f64.
enum {
    MODE_ROUNDING_SHIFT = 0,
    MODE_DENORMALS_SHIFT = 4,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_FP16_OVERFLOW = 1 << 23,
};

typedef struct {
    const char *kind; // The metadata's .value_kind.
    uint32_t offset;
    uint32_t size;
    uint32_t pointee_alignment;
} KernargSlot;

typedef struct {
    Chip chip;
    uint64_t descriptor_address;
    uint64_t entry;

    uint32_t lds_size;
    uint32_t scratch_size; // Per lane.
    bool has_scratch;
    bool has_dynamic_stack;
    unsigned vgpr_count;
    unsigned agpr_count;
    unsigned sgpr_count; // VCC and the other extras included. 0 where all are always there.
    uint32_t mode;       // The MODE register at the start.
    bool memory_ordered; // The descriptor's MEM_ORDERED, on chips that have the bit.

    unsigned user_inputs; // A bit for each UserInput.
    unsigned user_sgpr_count;
    unsigned preload_count; // In dwords, as is the offset.
    unsigned preload_offset;
    bool wants_group_id[AXES];
    bool wants_group_info;
    unsigned item_id_count;

    uint32_t kernarg_size;
    uint32_t kernarg_alignment;
    VEC(KernargSlot) slots;
} Kernel;

// Also refuses a launch that the kernel's metadata forbids.
Kernel find_kernel(const CodeObject *object, const Launch *launch);

#endif

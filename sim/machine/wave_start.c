// "Initial Kernel Execution State" of LLVM's AMDGPUUsage. What it leaves out is garbage.
#include "registers.h"
#include "spaces.h"

enum {
    PACKED_ID_BITS = 10,
    TTMP_GROUP_Y_AND_Z = REG_TTMP0 + 7,
    TTMP_WAVE_INDEX = REG_TTMP0 + 8,
    TTMP_GROUP_X = REG_TTMP0 + 9,
};

static void scramble(Wave *wave) {
    Machine *machine = wave->machine;
    const Kernel *kernel = machine->kernel;
    fill_with_garbage(machine, wave->sgprs, sizeof wave->sgprs);
    fill_with_garbage(machine, wave->vgprs, kernel->vgpr_count * sizeof(VectorRegister));
    fill_with_garbage(machine, wave->vgprs + (REG_AGPR0 - REG_VGPR0),
                      kernel->agpr_count * sizeof(VectorRegister));
    fill_with_garbage(machine, wave->scratch, (size_t)machine->scratch_size * wave->lane_count);
    wave->scc = next_random(&machine->garbage_state) & 1;
}

static uint32_t group_info(const Wave *wave) {
    uint32_t is_first = wave->index == 0;
    uint32_t info = is_first << 31 | wave->index << 6 | wave->machine->wave_count;
    return wave->chip->family >= FAMILY_GFX10 ? info | wave->index << 20 : info;
}

static void set_group_ids_in_ttmps(Wave *wave) {
    const uint32_t *id = wave->machine->group_id;
    wave->sgprs[TTMP_GROUP_X] = id[0];
    wave->sgprs[TTMP_WAVE_INDEX] = wave->index << 25;
    wave->sgprs[TTMP_GROUP_Y_AND_Z] = id[1] | id[2] << 16;
}

static void set_sgprs(Wave *wave) {
    const Machine *machine = wave->machine;
    const Kernel *kernel = machine->kernel;
    memcpy(wave->sgprs, machine->user_sgprs, machine->user_sgprs_filled * sizeof(uint32_t));
    unsigned next = kernel->user_sgpr_count;
    if (chip_has(wave->chip, FEATURE_WORKGROUP_IDS_IN_TTMPS))
        set_group_ids_in_ttmps(wave);
    else
        for (unsigned axis = 0; axis < AXES; axis++)
            if (kernel->wants_group_id[axis])
                wave->sgprs[next++] = machine->group_id[axis];
    if (kernel->wants_group_info)
        wave->sgprs[next++] = group_info(wave);

    if (chip_has(wave->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        write_scalar(wave, operand_physical(REG_FLAT_SCRATCH, 2),
                     SCRATCH_ADDRESS + wave_scratch_offset(wave));
    else if (kernel->has_scratch)
        wave->sgprs[next++] = (uint32_t)wave_scratch_offset(wave);
}

static void set_item_ids(Wave *wave) {
    const Machine *machine = wave->machine;
    unsigned first_item = wave->index * wave->lane_count;
    unsigned items = MIN(wave->lane_count, launch_items_per_group(machine->launch) - first_item);
    bool packed = chip_has(wave->chip, FEATURE_PACKED_WORKITEM_IDS);
    for (unsigned lane = 0; lane < items; lane++) {
        unsigned rest = first_item + lane;
        wave->vgprs[0][lane] = 0;
        for (unsigned axis = 0; axis < machine->kernel->item_id_count; axis++) {
            unsigned extent = machine->launch->group_size[axis];
            if (packed)
                wave->vgprs[0][lane] |= rest % extent << axis * PACKED_ID_BITS;
            else
                wave->vgprs[axis][lane] = rest % extent;
            rest /= extent;
        }
    }
    write_scalar(wave, operand_physical(REG_EXEC, 2), low_bits(items));
}

void start_wave(Wave *wave) {
    const Kernel *kernel = wave->machine->kernel;
    *wave = (Wave){.machine = wave->machine,
                   .index = wave->index,
                   .vgprs = wave->vgprs,
                   .scratch = wave->scratch,
                   .chip = &kernel->chip,
                   .lane_count = kernel->chip.wave_size,
                   .pc = kernel->entry,
                   .mode = kernel->mode};
    scramble(wave);
    set_sgprs(wave);
    set_item_ids(wave);
}

#include "registers.h"

#include "report.h"
#include "spaces.h"

static uint64_t read_special(const Wave *wave, Operand operand) {
    uint64_t value = 0;
    switch (operand.reg) {
    case REG_SCC: return wave->scc;
    case REG_VCCZ: return lane_mask_in(wave, REG_VCC) == 0;
    case REG_EXECZ: return active_lanes(wave) == 0;
    case REG_SHARED_BASE: value = LDS_APERTURE; break;
    case REG_SHARED_LIMIT: value = LDS_APERTURE + UINT32_MAX; break;
    case REG_PRIVATE_BASE: value = SCRATCH_APERTURE; break;
    case REG_PRIVATE_LIMIT: value = SCRATCH_APERTURE + UINT32_MAX; break;
    default: wave_fault(wave, NO_LANE, "reading this special register is not simulated");
    }
    return operand.dwords > 1 ? value : (uint32_t)value;
}

uint64_t read_scalar(const Wave *wave, Operand operand) {
    if (operand.kind == OPERAND_CONSTANT)
        return operand_bits(operand);
    if (operand.kind != OPERAND_SGPR || operand.reg == REG_NULL)
        return 0;
    if (operand.reg >= REG_TBA)
        return read_special(wave, operand);
    return operand.dwords > 1 ? sgpr_pair(wave, operand.reg) : wave->sgprs[operand.reg];
}

void write_scalar(Wave *wave, Operand operand, uint64_t value) {
    if (operand.kind != OPERAND_SGPR || operand.reg == REG_NULL)
        return;
    wave->sgprs[operand.reg] = (uint32_t)value;
    if (operand.dwords > 1)
        wave->sgprs[operand.reg + 1] = (uint32_t)(value >> 32);
}

void write_exec(Wave *wave, uint64_t mask) {
    write_scalar(wave, operand_physical(REG_EXEC, chip_mask_dwords(wave->chip)), mask);
}

// VCC and flat scratch sit at the top of the allocation, so naming them leaves fewer for the rest.
static void check_sgprs(Wave *wave, Operand operand) {
    Machine *machine = wave->machine;
    unsigned allocated = machine->kernel->sgpr_count;
    if (operand.reg < REG_VCC)
        machine->sgprs_named = MAX(machine->sgprs_named, (unsigned)operand.reg + operand.dwords);
    machine->names_vcc |= operand_overlaps(operand, REG_VCC, 2);
    machine->names_flat_scratch |= operand_overlaps(operand, REG_FLAT_SCRATCH, 2);
    unsigned extras = chip_extra_sgprs(wave->chip, machine->names_vcc, machine->names_flat_scratch);
    if (allocated && machine->sgprs_named + extras > allocated)
        wave_fault(wave, NO_LANE,
                   "%u SGPRs and %u special ones are in use, beyond the descriptor's count of %u",
                   machine->sgprs_named, extras, allocated);
}

static void check_range(const Wave *wave, Operand operand, uint32_t index) {
    const Kernel *kernel = wave->machine->kernel;
    const struct {
        char letter;
        unsigned first;
        unsigned count;
    } files[] = {[OPERAND_SGPR] = {'s', REG_SGPR0, wave->chip->addressable_sgprs},
                 [OPERAND_VGPR] = {'v', REG_VGPR0, kernel->vgpr_count},
                 [OPERAND_AGPR] = {'a', REG_AGPR0, kernel->agpr_count}};
    unsigned long long last =
        operand.reg - files[operand.kind].first + (uint64_t)index + operand.dwords - 1;
    if (last >= files[operand.kind].count)
        wave_fault(wave, NO_LANE, "%c%llu is beyond the descriptor's count of %u",
                   files[operand.kind].letter, last, files[operand.kind].count);
}

void check_register(Wave *wave, Operand operand) {
    if (operand.kind == OPERAND_SGPR)
        check_sgprs(wave, operand);
    else if (operand_is_vector(operand))
        check_range(wave, operand, 0);
}

Operand indexed_register(Wave *wave, Operand operand, uint32_t index) {
    if (!operand_is_register(operand))
        wave_fault(wave, NO_LANE, "only a register can be indexed");
    check_range(wave, operand, index);
    operand.reg += index;
    check_register(wave, operand);
    return operand;
}

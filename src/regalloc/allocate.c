// Shares out the register files, and runs the parts of the allocator. SGPRs come first, since those
// that spill take VGPRs away. Above the values in each file come the VGPRs that hold SGPRs, and
// then the spares, which cost nothing unless a copy uses them.
#include "isa/legality.h"
#include "mir/live_registers.h"
#include "regalloc/frame.h"
#include "regalloc/limits.h"
#include "regalloc/passes.h"
#include "regalloc/spill.h"

enum {
    DEMAND_MARGIN = 4, // For the odd value that one instruction needs in two places.
    VGPR_TARGET_SLACK = 2,
    VGPR_SLACK_DIVISOR = 8,
    SHARED_FILE_GRANULE = 4, // AGPRs start at such a multiple.
    MOST_SPARE_VGPRS = 2,
    FEWEST_VGPRS_FOR_VALUES = 8,
    VGPRS_WORTH_NO_SAVING = 96,
    UNSAVED_RUN = 8,         // Saved and unsaved registers take turns in runs of so many.
    SGPRS_FOR_FAR_JUMPS = 3, // An aligned pair, left free for object/far_jumps.c.
    // The convention itself needs so many, whatever the attributes wish.
    FEWEST_SGPRS_FOR_CALLS = 42,
    FEWEST_VGPRS_FOR_CALLS = 64,
};

static void start_files(Allocator *allocator) {
    static const uint16_t first_registers[] = {
        [OPERAND_SGPR] = REG_SGPR0, [OPERAND_VGPR] = REG_VGPR0, [OPERAND_AGPR] = REG_AGPR0};
    const Chip *chip = allocator->function->chip;
    for (OperandKind kind = OPERAND_SGPR; kind <= OPERAND_AGPR; kind++) {
        RegisterFile *file = &allocator->files[kind];
        file->kind = kind;
        file->spill_slots = allocator->parked.slots[kind];
        file->graph = kind == OPERAND_SGPR ? GRAPH_LINEAR : GRAPH_LOGICAL;
        file->first_register = first_registers[kind];
        file->alignments[1] = 1;
        file->alignments[2] = (uint8_t)register_alignment(chip, kind, 2);
        memset(&file->alignments[3], (int)register_alignment(chip, kind, 4), MAX_TUPLE_DWORDS - 2);
    }
}

// One more than the highest register that inline assembly fixes, VCC aside.
static unsigned asm_height(const Allocator *allocator, OperandKind kind) {
    unsigned height = 0;
    BITSET_FOR_EACH (reg, allocator->asm_registers[kind].words, FILE_SIZE)
        height = kind == OPERAND_SGPR && reg >= REG_VCC ? height : reg + 1;
    return height;
}

// The function counts as using these in any case.
static void admit_asm_registers(const Allocator *allocator, RegisterLimits *limits) {
    unsigned vgprs = asm_height(allocator, OPERAND_VGPR);
    unsigned agprs = asm_height(allocator, OPERAND_AGPR);
    limits->sgprs = MAX(limits->sgprs, asm_height(allocator, OPERAND_SGPR));
    limits->vgprs = MAX(limits->vgprs, vgprs);
    limits->agprs = MAX(limits->agprs, agprs);
    limits->vector_total = MAX(MAX(limits->vector_total, limits->vgprs),
                               (unsigned)round_up(vgprs, SHARED_FILE_GRANULE) + agprs);
}

static FileSet clobbered_by_calls(const MirFunction *function, const RegisterFile *file) {
    FileSet written = lowest_registers(FILE_SIZE);
    for (unsigned reg = 0; function->written_by_callees && reg < FILE_SIZE; reg++)
        if (!bitset_has(function->written_by_callees->words, file->first_register + reg))
            set_remove(&written, reg);
    return set_without(written, callee_saved_registers(function->chip, file->kind));
}

static bool has_tuple_wider_than(const MirFunction *function, OperandKind kind, unsigned dwords) {
    VEC_FOR_EACH (temp, &function->temps)
        if (temp->file == kind && temp->dwords > dwords)
            return true;
    return false;
}

// Each callee-saved register that a plain function takes costs every call a store and a load. So it
// gets only as many as it lacks, for all its values or for those that outlive its own calls.
static FileSet needless_saved_registers(const Allocator *allocator, const RegisterFile *file) {
    const Chip *chip = allocator->function->chip;
    FileSet saved = set_common(callee_saved_registers(chip, file->kind), file->allowed);
    // Only inline assembly can need more SGPRs at once than a leaf gets for nothing.
    if (file->kind == OPERAND_SGPR &&
        (allocator->calls.count || !allocator->function->has_inline_asm))
        return allocator->calls.count ? (FileSet){0} : saved;
    if (file->safe_demand + DEMAND_MARGIN > MAX_TUPLE_DWORDS &&
        has_tuple_wider_than(allocator->function, file->kind, UNSAVED_RUN))
        return (FileSet){0};
    // Half of the file is saved, so stepping over those must not cost a large function a wave.
    unsigned waves =
        chip_waves_for_vgprs(chip, MIN(file->safe_demand + DEMAND_MARGIN, file->limit));
    FileSet cheap = lowest_registers(
        MIN(MAX(chip_vgprs_for_waves(chip, waves), VGPRS_WORTH_NO_SAVING), file->limit));
    FileSet unsaved = set_common(set_without(file->allowed, saved), cheap);
    FileSet lasting = set_without(unsaved, file->clobbered);
    int lacking = MAX((int)file->safe_demand - (int)set_count(&unsaved),
                      (int)file->demand_across_calls - (int)set_count(&lasting));
    if (lacking <= 0)
        return saved;
    lacking += DEMAND_MARGIN;
    for (unsigned reg = 0; reg < file->limit && lacking; reg++) {
        lacking -= set_has(&saved, reg);
        set_remove(&saved, reg);
    }
    return saved;
}

static void allow_registers(Allocator *allocator, RegisterFile *file, unsigned limit) {
    const MirFunction *function = allocator->function;
    file->limit = limit;
    file->reserved = set_union(file->reserved, allocator->named_registers[file->kind]);
    file->allowed = set_without(lowest_registers(limit), file->reserved);
    bool has_calls = allocator->calls.count > 0;
    if (has_calls)
        file->clobbered = set_without(clobbered_by_calls(function, file), file->reserved);
    if (!function->is_kernel)
        file->allowed = set_without(file->allowed, needless_saved_registers(allocator, file));
    file->may_spill =
        file->used && (has_calls || file->safe_demand + DEMAND_MARGIN > set_count(&file->allowed));
}

static void allocate_file(Allocator *allocator, RegisterFile *file, unsigned target) {
    if (!file->used)
        return;
    if (!allocator->function->is_kernel) // It steps over the registers that it would have to save.
        for (unsigned reg = 0; reg < MIN(target, file->limit); reg++)
            target += !set_has(&file->allowed, reg);
    file->target = allocator->calls.count ? file->limit : MIN(target, file->limit);
    file->ceiling = MAX(MIN(file->ceiling, file->limit), file->target);
    plan_groups(allocator, file);
    colour_file(allocator, file);
    reconcile_edges(allocator, file);
    if (file->spiller)
        assign_spill_slots(allocator, file);
}

// The first register from `reg` on that nothing else has a claim to.
static unsigned next_unclaimed(const Allocator *allocator, const RegisterFile *file, unsigned reg) {
    FileSet claimed = set_union(file->reserved, allocator->asm_operands[file->kind]);
    if (!allocator->function->is_kernel && file->kind == OPERAND_SGPR)
        claimed = set_union(claimed, callee_saved_registers(allocator->function->chip, file->kind));
    while (reg < FILE_SIZE && set_has(&claimed, reg))
        reg++;
    return reg;
}

static unsigned lane_vgprs_for(const Chip *chip, uint32_t slots) {
    return slots ? slots / chip->wave_size + 1 : 0; // With room for the spare lane.
}

typedef struct {
    unsigned vgprs;
    unsigned agprs;
} VectorLimits;

// A shared file is divided by demand when both halves are needed.
static VectorLimits divide_vector_file(const Allocator *allocator, const RegisterLimits *limits) {
    const RegisterFile *agprs = &allocator->files[OPERAND_AGPR];
    VectorLimits result = {limits->vgprs, limits->agprs};
    if (!agprs->used || limits->vgprs + limits->agprs <= limits->vector_total)
        return result;
    unsigned wanted = (unsigned)round_up(agprs->safe_demand + DEMAND_MARGIN, SHARED_FILE_GRANULE);
    unsigned half = (unsigned)round_up(limits->vector_total / 2, SHARED_FILE_GRANULE);
    result.agprs = MIN(MIN(wanted, half), limits->agprs);
    result.vgprs = MIN(limits->vector_total - result.agprs, limits->vgprs);
    result.vgprs -= result.vgprs % SHARED_FILE_GRANULE;
    return result;
}

static unsigned spare_vgprs_for_agprs(const Allocator *allocator) {
    return allocator->files[OPERAND_AGPR].used ? 2 : 0;
}

// Must be answered before any register is chosen, so it errs towards yes.
static bool may_need_frame(const Allocator *allocator, const RegisterLimits *limits,
                           VectorLimits vectors) {
    const RegisterFile *files = allocator->files;
    unsigned needed = files[OPERAND_VGPR].safe_demand + DEMAND_MARGIN +
                      spare_vgprs_for_agprs(allocator) +
                      set_count(&allocator->named_registers[OPERAND_VGPR]);
    if (files[OPERAND_SGPR].safe_demand + 2 * DEMAND_MARGIN > limits->sgprs)
        needed += lane_vgprs_for(allocator->function->chip, allocator->value_count);
    return allocator->function->stack_slots.count || allocator->calls.count ||
           allocator->parked.any || needed > vectors.vgprs ||
           (files[OPERAND_AGPR].used &&
            files[OPERAND_AGPR].safe_demand + DEMAND_MARGIN > vectors.agprs);
}

static void allocate_sgprs(Allocator *allocator, const RegisterLimits *limits, VectorLimits vectors,
                           SpillLayout *layout) {
    const MirFunction *function = allocator->function;
    RegisterFile *file = &allocator->files[OPERAND_SGPR];
    if (!chip_has(function->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH) &&
        (!function->is_kernel || may_need_frame(allocator, limits, vectors)))
        set_add_range(&file->reserved, REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS);
    if (!function->is_kernel || allocator->calls.count)
        set_add(&file->reserved, REG_STACK_POINTER);

    unsigned spare = limits->sgprs - 1; // Kept back, so that there is one.
    while (next_unclaimed(allocator, file, spare) != spare)
        if (spare-- == 0)
            fail_at(mir_failure(function), function->global->position,
                    "inline assembly has an operand in every SGPR that '%.*s' could spare",
                    STRING_ARGS(function->global->name));
    allow_registers(allocator, file, limits->sgprs);
    set_remove(&file->allowed, spare);
    if (function->is_kernel) // The prologue reads inputs that have no temporary.
        file->height = MIN(function->inputs.registers[INPUT_SCRATCH_WAVE_OFFSET] + 1U, spare);
    allocate_file(allocator, file, file->limit);
    layout->spares.sgpr = (uint16_t)MIN(next_unclaimed(allocator, file, file->height), spare);
    layout->spares.scalar_memory = LOCATION_LANE + file->spill_slots;
}

// Once the file is coloured, the registers that the function writes.
static FileSet find_written_registers(const Allocator *allocator, const RegisterFile *file) {
    FileSet written = allocator->asm_registers[file->kind];
    if (!file->used && !allocator->calls.count)
        return written;
    VEC_FOR_EACH (move, &file->moves)
        if (location_is_register(move->to))
            set_add(&written, move->to - file->first_register);
    VEC_FOR_EACH (block, &allocator->function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            for (const Operand *result = inst_defs(inst); result < inst_sources(inst); result++)
                if (result->kind == file->kind && !inst_is_phi(inst) &&
                    result->reg + result->dwords <= file->first_register + FILE_SIZE)
                    set_add_range(&written, result->reg - file->first_register, result->dwords);
    return written;
}

// Callee-saved SGPRs go to the lanes after the spilled ones. Returns how many lanes are in use.
static uint32_t save_sgprs(Allocator *allocator, Frame *frame) {
    const RegisterFile *file = &allocator->files[OPERAND_SGPR];
    const FileSet *fixed = &allocator->asm_registers[OPERAND_SGPR];
    FileSet saved = callee_saved_registers(allocator->function->chip, OPERAND_SGPR);
    bool may_have_written =
        allocator->calls.count || allocator->function->has_inline_asm || sets_meet(fixed, &saved);
    if (allocator->function->is_kernel || !may_have_written)
        return file->spill_slots;
    FileSet written = set_common(find_written_registers(allocator, file), saved);
    uint32_t lane = file->spill_slots + 1;
    for (unsigned reg = allocator->calls.count ? REG_RETURN_ADDRESS : REG_STACK_POINTER;
         reg < REG_VCC; reg++)
        if (set_has(&written, reg) && reg != REG_STACK_POINTER)
            vec_push(allocator->arena, &frame->saves, (Move){LOCATION_LANE + lane++, reg, false});
    return lane - 1;
}

static unsigned vgpr_ceiling(const Chip *chip, const RegisterFile *file, unsigned taken) {
    unsigned most = chip_vgprs_for_waves(chip, chip_waves_for_vgprs(chip, file->demand + taken));
    return most - MIN(most, taken);
}

// A little above the demand, as long as that costs no wave.
static unsigned vgpr_target(const RegisterFile *file) {
    unsigned roomy = file->demand + file->demand / VGPR_SLACK_DIVISOR + VGPR_TARGET_SLACK;
    return MAX(MIN(roomy, file->ceiling), file->demand);
}

static _Noreturn void fail_for_lanes(const MirFunction *function, unsigned count, unsigned limit) {
    fail_at(mir_failure(function), function->global->position,
            "'%.*s' needs %u VGPRs to hold spilled SGPRs, too many of the %u that it may use",
            STRING_ARGS(function->global->name), count, limit);
}

// Lanes that hold SGPRs must be in VGPRs that callees save, and that inline assembly leaves alone.
static void reserve_lane_vgprs(Allocator *allocator, unsigned count, unsigned limit,
                               SpillLayout *layout) {
    RegisterFile *file = &allocator->files[OPERAND_VGPR];
    FileSet usable = callee_saved_registers(allocator->function->chip, OPERAND_VGPR);
    if (allocator->function->written_by_callees)
        usable = set_without(
            set_without(lowest_registers(FILE_SIZE), lowest_registers(RESULT_VGPR_COUNT)),
            clobbered_by_calls(allocator->function, file));
    if (!allocator->calls.count && allocator->function->is_kernel)
        usable = set_without(lowest_registers(FILE_SIZE), lowest_registers(KERNEL_INPUT_VGPRS));
    usable = set_common(lowest_registers(limit),
                        set_without(usable, allocator->named_registers[OPERAND_VGPR]));
    FileSet unclobbered = set_without(usable, allocator->asm_registers[OPERAND_VGPR]);
    usable = set_count(&unclobbered) >= count ? unclobbered
                                              : set_without(usable, allocator->asm_touched_vgprs);
    for (unsigned reg = 0; layout->lane_vgprs.count < count; reg++) {
        reg = bitset_next(usable.words, reg, limit);
        if (reg == limit)
            fail_for_lanes(allocator->function, count, limit);
        set_add(&file->reserved, reg);
        vec_push(allocator->arena, &layout->lane_vgprs, REG_VGPR0 + reg);
    }
}

// A wish for few VGPRs gives way where spilled SGPRs would leave too few of them.
static void admit_lane_vgprs(const Allocator *allocator, unsigned count, RegisterLimits *limits) {
    const Chip *chip = allocator->function->chip;
    unsigned needed = count + spare_vgprs_for_agprs(allocator) + FEWEST_VGPRS_FOR_VALUES;
    if (allocator->calls.count && count) {
        FileSet saved = callee_saved_registers(chip, OPERAND_VGPR);
        for (needed = 0; needed < FILE_SIZE && count; needed++)
            count -= set_has(&saved, needed);
        needed += MOST_SPARE_VGPRS;
    }
    if (needed <= limits->vgprs)
        return;
    FunctionAttributes wishless = allocator->function->global->attributes;
    wishless.max_vgprs = wishless.min_waves = 0;
    limits->vgprs = MAX(limits->vgprs, MIN(needed, find_register_limits(chip, &wishless).vgprs));
    limits->vector_total = MAX(limits->vector_total, limits->vgprs);
}

static uint16_t take_spare_vgpr(const Allocator *allocator, unsigned *next) {
    while (*next + 1 < FILE_SIZE && set_has(&allocator->asm_operands[OPERAND_VGPR], *next))
        ++*next;
    return (uint16_t)(REG_VGPR0 + (*next)++);
}

static void allocate_vectors(Allocator *allocator, VectorLimits limits, unsigned lane_vgprs,
                             SpillLayout *layout) {
    RegisterFile *vgprs = &allocator->files[OPERAND_VGPR];
    RegisterFile *agprs = &allocator->files[OPERAND_AGPR];
    unsigned spares = spare_vgprs_for_agprs(allocator);
    if (allocator->calls.count)
        reserve_lane_vgprs(allocator, lane_vgprs, limits.vgprs - MOST_SPARE_VGPRS, layout);
    else if (set_count(&allocator->asm_registers[OPERAND_VGPR]))
        reserve_lane_vgprs(allocator, lane_vgprs, limits.vgprs, layout);
    unsigned taken = lane_vgprs - layout->lane_vgprs.count + spares;
    if (taken + FEWEST_VGPRS_FOR_VALUES > limits.vgprs)
        fail_for_lanes(allocator->function, lane_vgprs, limits.vgprs);
    // The spares come last, and must not be where an operand of inline assembly waits.
    while (limits.vgprs > taken + FEWEST_VGPRS_FOR_VALUES &&
           set_window(&allocator->asm_operands[OPERAND_VGPR], limits.vgprs - 2, 2))
        limits.vgprs--;
    allow_registers(allocator, vgprs, limits.vgprs - taken);
    if ((vgprs->may_spill || allocator->parked.any) && !spares)
        allow_registers(allocator, vgprs, limits.vgprs - taken - 1);
    vgprs->ceiling = vgpr_ceiling(allocator->function->chip, vgprs, taken);
    allocate_file(allocator, vgprs, vgpr_target(vgprs));
    if (agprs->used) {
        allow_registers(allocator, agprs, limits.agprs);
        allocate_file(allocator, agprs, agprs->demand);
    }

    unsigned next = vgprs->height;
    BITSET_FOR_EACH (reg, vgprs->reserved.words, FILE_SIZE)
        next = MAX(next, reg + 1);
    while (layout->lane_vgprs.count < lane_vgprs)
        vec_push(allocator->arena, &layout->lane_vgprs, REG_VGPR0 + next++);
    if (vgprs->spill_slots || agprs->used || allocator->parked.any)
        layout->spares.vgpr = take_spare_vgpr(allocator, &next);
    if (agprs->used)
        layout->spares.second_vgpr = take_spare_vgpr(allocator, &next);
    vgprs->height = next;
}

// VGPRs spill to the AGPRs that are left, and then to scratch.
static void lay_out_spills(Allocator *allocator, const RegisterLimits *limits, SpillLayout *layout,
                           Frame *frame) {
    const RegisterFile *vgprs = &allocator->files[OPERAND_VGPR];
    RegisterFile *agprs = &allocator->files[OPERAND_AGPR];
    layout->first_scratch_dword[OPERAND_SGPR] = frame->dwords;
    frame->dwords += allocator->parked.scalar_scratch_dwords;
    if (!vgprs->spill_slots && !agprs->spill_slots)
        return;
    unsigned used =
        MIN((unsigned)round_up(vgprs->height, SHARED_FILE_GRANULE), limits->vector_total);
    unsigned most = MIN(limits->agprs, limits->vector_total - used);
    if (!allocator->function->is_kernel)
        most = MIN(most, MAX_TUPLE_DWORDS); // Saving the others would cost as much as spilling.
    if (allocator->calls.count)
        most = 0;
    BITSET_FOR_EACH (reg, allocator->named_registers[OPERAND_AGPR].words, FILE_SIZE)
        agprs->height = MAX(agprs->height, reg + 1);
    agprs->height = MAX(agprs->height, asm_height(allocator, OPERAND_AGPR));
    unsigned left = most - MIN(most, agprs->height);

    layout->first_spill_agpr = (uint16_t)(REG_AGPR0 + agprs->height);
    layout->spill_agprs = (uint16_t)MIN(left, vgprs->spill_slots);
    layout->first_scratch_dword[OPERAND_VGPR] = frame->dwords;
    frame->dwords += vgprs->spill_slots - layout->spill_agprs;
    layout->first_scratch_dword[OPERAND_AGPR] = frame->dwords;
    frame->dwords += agprs->spill_slots;
    layout->spares.vector_memory = left > vgprs->spill_slots
                                       ? layout->first_spill_agpr + vgprs->spill_slots
                                       : LOCATION_SCRATCH + frame->dwords++;
}

static void save_vector_registers(Allocator *allocator, const SpillLayout *layout, Frame *frame) {
    for (OperandKind kind = OPERAND_VGPR; kind <= OPERAND_AGPR; kind++) {
        const RegisterFile *file = &allocator->files[kind];
        FileSet saved = callee_saved_registers(allocator->function->chip, kind);
        unsigned height = MAX(file->height, asm_height(allocator, kind));
        FileSet written = lowest_registers(height);
        if (sets_meet(&written, &saved))
            written = find_written_registers(allocator, file);
        for (unsigned reg = 0; reg < height; reg++) {
            Location location = file->first_register + reg;
            bool in_all_lanes =
                index_list_find(&layout->lane_vgprs, location) != NOT_FOUND ||
                (kind == OPERAND_VGPR && set_has(&allocator->whole_wave_vgprs, reg));
            bool is_spare =
                location == layout->spares.vgpr || location == layout->spares.second_vgpr;
            MoveList *list = in_all_lanes ? &frame->whole_saves : &frame->saves;
            if (in_all_lanes || (set_has(&saved, reg) && (is_spare || set_has(&written, reg))))
                vec_push(allocator->arena, list,
                         (Move){LOCATION_SCRATCH + frame->dwords++, location, false});
        }
    }
}

// What the attributes allow, raised to what the function cannot do without.
static RegisterLimits find_limits(const Allocator *allocator) {
    const MirFunction *function = allocator->function;
    RegisterLimits limits = find_register_limits(function->chip, &function->global->attributes);
    if (allocator->calls.count || !function->is_kernel || function->resources.uses_dynamic_stack) {
        limits.sgprs = MAX(limits.sgprs, FEWEST_SGPRS_FOR_CALLS);
        limits.vgprs = MAX(limits.vgprs, FEWEST_VGPRS_FOR_CALLS);
        limits.vector_total = MAX(limits.vector_total, limits.vgprs);
    }
    if (function->has_inline_asm)
        admit_asm_registers(allocator, &limits);
    if (allocator->parked.any && function->is_kernel && !allocator->calls.count)
        limits.sgprs -= SGPRS_FOR_FAR_JUMPS;
    return limits;
}

void allocate_registers(MirFunction *function) {
    if (function->foreign)
        fail_at(mir_failure(function), function->global->position,
                "registers can be allocated only in MIR that wavelc made, which has both graphs");
    Allocator *allocator = NEW(function->scratch, Allocator);
    allocator->parked = park_long_lived_temps(function);
    allocator->whole_wave_vgprs = assign_whole_wave_registers(function);
    prepare_for_allocation(function);
    allocator->function = function;
    allocator->arena = function->scratch;
    start_files(allocator);
    find_ranges(allocator);
    form_groups(allocator);
    const Operand *original =
        function->module->settings->verify_each_pass ? copy_all_operands(allocator) : NULL;

    // That register is saved like those of inline assembly.
    if (function->resources.uses_dynamic_stack)
        set_add(&allocator->asm_registers[OPERAND_SGPR], REG_STACK_GROWTH);
    RegisterLimits limits = find_limits(allocator);
    Frame frame = start_frame(function, allocator->calls.count > 0);
    VectorLimits vectors = divide_vector_file(allocator, &limits);
    SpillLayout layout = {.spares = {.vgpr = REG_NONE, .second_vgpr = REG_NONE}};
    allocate_sgprs(allocator, &limits, vectors, &layout);
    unsigned lane_vgprs = lane_vgprs_for(function->chip, save_sgprs(allocator, &frame));
    admit_lane_vgprs(allocator, lane_vgprs, &limits);
    allocate_vectors(allocator, divide_vector_file(allocator, &limits), lane_vgprs, &layout);
    if (original)
        check_allocation(allocator, original);

    lay_out_spills(allocator, &limits, &layout, &frame);
    if (!function->is_kernel)
        save_vector_registers(allocator, &layout, &frame);
    finish_frame(function, &frame);
    rewrite_function(allocator, &layout, &frame);
    function->form = FORM_ALLOCATED;
}

// Gives places to the wide groups of one file by a linear scan, before any lone dword has one,
// since those can fill the gaps. It also shares out VCC. All of this is advice: the walk mends with
// copies whatever turns out not to hold.
#include "regalloc/allocator.h"

typedef struct {
    Allocator *allocator;
    RegisterFile *file;
    Position busy_until[FILE_SIZE];
    DwordId last_claim[FILE_SIZE];
    unsigned raised_target;
} Planner;

static bool spans_call(const IndexList *calls, const Column *column) {
    uint32_t later = 0; // How many calls come after the start.
    for (uint32_t high = calls->count; later < high;) {
        uint32_t middle = (later + high) / 2;
        if (calls->items[middle] > column->start)
            later = middle + 1;
        else
            high = middle;
    }
    return later && calls->items[later - 1] < column->end;
}

static inline bool fits_plan(const Planner *planner, const Group *group, unsigned base) {
    for (unsigned i = 0; i < group->width; i++)
        if (planner->busy_until[base + i] > group->columns[i].start)
            return false;
    for (unsigned i = 0; planner->allocator->calls.count && i < group->width; i++)
        if (set_has(&planner->file->clobbered, base + i) &&
            spans_call(&planner->allocator->calls, &group->columns[i]))
            return false;
    return true;
}

static void commit_plan(Planner *planner, Group *group, unsigned base) {
    group->base = (uint16_t)base;
    for (unsigned i = 0; i < group->width; i++) {
        DwordId *last = &planner->last_claim[base + i];
        if (*last)
            planner->allocator->values[*last].next = group->columns[i].first;
        else
            planner->file->claims[base + i] = group->columns[i].first;
        *last = group->columns[i].last;
        planner->busy_until[base + i] = group->columns[i].end;
    }
}

// Tries to put the group where one of its temporaries is wanted.
static void plan_wanted(Planner *planner, const TempState *state) {
    Group *group = group_at(planner->allocator, state->group);
    int base = state->wanted - state->offset;
    if (group->base == NO_REGISTER && base >= 0 &&
        base + group->width <= (int)planner->file->limit &&
        (base & (group->alignment - 1)) == group->residue &&
        fits_plan(planner, group, (unsigned)base))
        commit_plan(planner, group, (unsigned)base);
}

static void set_input_busy(Planner *planner, Operand input, bool busy) {
    const Dword *values = &planner->allocator->values[first_value(planner->allocator, input)];
    unsigned reg = input.reg - planner->file->first_register;
    for (unsigned i = 0; i < input.dwords; i++)
        if (!planner->last_claim[reg + i] && set_has(&planner->file->allowed, reg + i))
            planner->busy_until[reg + i] = busy ? values[i].end : 0;
}

// Marks the inputs of one group, or all of them for 0.
static void set_inputs_busy(Planner *planner, const Inst *entry, uint32_t group, bool busy) {
    for (uint32_t i = 0; i < entry->def_count; i++) {
        Operand input = inst_defs(entry)[i];
        if (operand_is_of(input, planner->file) &&
            (!group || planner->allocator->temps[input.temp].group == group))
            set_input_busy(planner, input, busy);
    }
}

static void plan_inputs(Planner *planner) {
    const InstList *insts = &mir_block(planner->allocator->function, 0)->insts;
    if (insts->count == 0 || insts->items[0].opcode != OP_ENTRY)
        return;
    const Inst *entry = &insts->items[0];
    set_inputs_busy(planner, entry, 0, true);
    for (uint32_t i = 0; i < entry->def_count; i++) {
        Operand input = inst_defs(entry)[i];
        if (!operand_is_of(input, planner->file) || !planner->allocator->temps[input.temp].group)
            continue;
        const TempState *state = &planner->allocator->temps[input.temp];
        set_inputs_busy(planner, entry, state->group, false);
        plan_wanted(planner, state);
        set_inputs_busy(planner, entry, state->group, true);
    }
}

static void give_vcc(Allocator *allocator, TempId temp) {
    TempState *state = &allocator->temps[temp];
    state->wanted = REG_VCC;
    if (state->group)
        group_at(allocator, state->group)->base = REG_VCC;
}

// As many lane masks as possible get VCC: of two that overlap, the one that ends first. One that
// must be there when it is read, but was passed over, is copied there then. So none that overlaps
// it gets VCC, or the two would have to change places.
static void plan_vcc(Allocator *allocator) {
    const MirFunction *function = allocator->function;
    TempId chosen = 0;
    bool chosen_must = false;
    Position chosen_end = 0;
    Position needed_until = 0;
    for (uint32_t i = 0; i < allocator->masks.count; i++) {
        TempId temp = allocator->masks.items[i];
        TempState *state = &allocator->temps[temp];
        bool must = state->wanted == REG_VCC;
        if (temp_width(allocator, temp) != chip_mask_dwords(function->chip) ||
            (state->group && group_at(allocator, state->group)->temp_count > 1))
            continue;
        const Dword *value = &allocator->values[state->first_value];
        bool is_in_the_way = value->start < needed_until && value->end > needed_until;
        if (must) {
            state->wanted = NO_REGISTER;
            needed_until = MAX(needed_until, value->end);
        }
        if (is_in_the_way)
            continue;
        if (value->start >= chosen_end) {
            if (chosen)
                give_vcc(allocator, chosen);
        } else if (must == chosen_must ? value->end >= chosen_end : !must) {
            continue;
        }
        chosen = temp;
        chosen_must = must;
        chosen_end = value->end;
    }
    if (chosen)
        give_vcc(allocator, chosen);
}

static void plan_lowest(Planner *planner, Group *group, unsigned end) {
    Position start = group->columns[0].start;
    for (unsigned base = group->residue; base + group->width <= end; base += group->alignment) {
        if (planner->busy_until[base] <= start && fits_plan(planner, group, base)) {
            commit_plan(planner, group, base);
            return;
        }
    }
}

static void plan_group(Planner *planner, const TempState *state) {
    Group *group = group_at(planner->allocator, state->group);
    if (state->wanted != NO_REGISTER)
        plan_wanted(planner, state);
    // Without a place, a group whose pieces pass through phis would cost two copies for each.
    RegisterFile *file = planner->file;
    unsigned end = group->temp_count > group->width + 1U
                       ? MIN(file->target + group->width, file->ceiling)
                       : file->target;
    if (group->base == NO_REGISTER)
        plan_lowest(planner, group, end);
    // The lone values that it shuts out need room too.
    if (end > file->target && group->base != NO_REGISTER &&
        group->base + group->width + group->width / 2U > file->target)
        planner->raised_target = end;
}

void plan_groups(Allocator *allocator, RegisterFile *file) {
    Planner planner = {.allocator = allocator, .file = file};
    FileSet barred = set_without(lowest_registers(file->limit), file->allowed);
    BITSET_FOR_EACH (reg, barred.words, FILE_SIZE)
        planner.busy_until[reg] = NEVER;
    plan_inputs(&planner);
    if (file->kind == OPERAND_SGPR && !set_has(&allocator->named_registers[file->kind], REG_VCC))
        plan_vcc(allocator);

    VEC_FOR_EACH (temp, &file->founders)
        plan_group(&planner, &allocator->temps[*temp]);
    file->target = MAX(file->target, planner.raised_target);
}

// Coalescing. Temporaries that a copy, a tie or a phi relates join a group, in which each has an
// offset, unless that would give two values one register at one time. This is advice: the walk
// mends with copies whatever turns out not to hold.
#include "regalloc/allocator.h"

enum {
    MAX_GROUP_WIDTH = 2 * MAX_TUPLE_DWORDS,
    // Columns whose extents overlap are compared value by value, but no further than this.
    MAX_COLUMN_STEPS = 512,
};

static RegisterFile *file_of(Allocator *allocator, TempId temp) {
    return &allocator->files[allocator->function->temps.items[temp].file];
}

static void start_group(Allocator *allocator, TempId temp) {
    unsigned width = temp_width(allocator, temp);
    Column *columns = NEW_UNINITIALISED(allocator->arena, Column, width);
    for (unsigned i = 0; i < width; i++) {
        DwordId value = allocator->temps[temp].first_value + i;
        columns[i] =
            (Column){value, value, allocator->values[value].start, allocator->values[value].end};
    }
    allocator->temps[temp].group = allocator->groups.count;
    vec_push(allocator->arena, &allocator->groups,
             (Group){.width = (uint8_t)width,
                     .alignment = file_of(allocator, temp)->alignments[width],
                     .base = NO_REGISTER,
                     .temp_count = 1,
                     .columns = columns});
}

// Points the temporary straight at its outermost group.
static TempState *find_group(Allocator *allocator, TempId temp) {
    TempState *state = &allocator->temps[temp];
    if (!state->group)
        start_group(allocator, temp);
    while (group_at(allocator, state->group)->parent) {
        state->offset = (int16_t)(state->offset + group_at(allocator, state->group)->offset);
        state->group = group_at(allocator, state->group)->parent;
    }
    return state;
}

// Whether the older value is still live where the younger is born. One that dies in that block but
// lives again in a later one, as in the two arms of an `if`, gets the benefit of the doubt.
static bool values_interfere(const Allocator *allocator, DwordId older, DwordId younger) {
    const Dword *old = &allocator->values[older];
    const Dword *young = &allocator->values[younger];
    if (old->end <= young->start)
        return false;
    BlockId block = allocator->liveness.def_block[young->temp];
    if (old->end <= block_end(allocator, block) || old->start == young->start)
        return true;
    Graph graph = temp_graph(allocator->function->temps.items[old->temp]);
    return value_is_live(allocator, &allocator->liveness.live_out[graph][block], older);
}

static bool columns_interfere(const Allocator *allocator, const Column *a, const Column *b) {
    if (a->end <= b->start || b->end <= a->start)
        return false;
    const Dword *values = allocator->values;
    DwordId next[2] = {a->first, b->first};
    DwordId latest[2] = {0, 0};
    DwordId longest[2] = {0, 0};
    for (unsigned steps = 0; next[0] || next[1]; steps++) {
        unsigned side = !next[0] || (next[1] && values[next[1]].start < values[next[0]].start);
        DwordId value = next[side];
        if (!next[!side] && values[longest[!side]].end <= values[value].start)
            return false;
        if (steps == MAX_COLUMN_STEPS || values_interfere(allocator, latest[!side], value) ||
            values_interfere(allocator, longest[!side], value))
            return true;
        latest[side] = value;
        if (values[value].end > values[longest[side]].end)
            longest[side] = value;
        next[side] = values[value].next;
    }
    return false;
}

static Column join_columns(Allocator *allocator, Column a, Column b) {
    Dword *values = allocator->values;
    if (values[b.first].start < values[a.first].start) {
        Column earlier = b;
        b = a;
        a = earlier;
    }
    bool in_turn = values[a.last].start <= values[b.first].start;
    bool b_is_last = values[a.last].start <= values[b.last].start;
    DwordId *link = &values[in_turn ? a.last : a.first].next;
    DwordId other = b.first;
    for (; *link && other; link = &values[*link].next) {
        if (values[other].start < values[*link].start) {
            DwordId rest = *link;
            *link = other;
            other = rest;
        }
    }
    if (other)
        *link = other;
    DwordId last = b_is_last ? b.last : a.last;
    while (values[last].next) // Values that are born together may be in either order.
        last = values[last].next;
    return (Column){a.first, last, MIN(a.start, b.start), MAX(a.end, b.end)};
}

// `shift` is where the guest's first column falls among the host's.
static bool can_join(const Allocator *allocator, const Group *host, const Group *guest, int shift) {
    if (MAX(host->width, shift + guest->width) - MIN(shift, 0) > MAX_GROUP_WIDTH ||
        (host->residue + shift - guest->residue) & (MIN(host->alignment, guest->alignment) - 1))
        return false;
    for (int i = MAX(shift, 0); i < MIN(host->width, shift + guest->width); i++)
        if (columns_interfere(allocator, &host->columns[i], &guest->columns[i - shift]))
            return false;
    return true;
}

// The guest must not start below the host.
static void join_groups(Allocator *allocator, uint32_t host_index, Group *guest, int shift) {
    Group *host = group_at(allocator, host_index);
    int old_width = host->width;
    if (shift + guest->width > old_width) {
        host->width = (uint8_t)(shift + guest->width);
        Column *wider = NEW_UNINITIALISED(allocator->arena, Column, host->width);
        host->columns = memcpy(wider, host->columns, (size_t)old_width * sizeof(Column));
    }
    for (int i = 0; i < guest->width; i++) {
        Column *column = &host->columns[shift + i];
        *column = shift + i < old_width ? join_columns(allocator, *column, guest->columns[i])
                                        : guest->columns[i];
    }
    if (guest->alignment > host->alignment) {
        host->alignment = guest->alignment;
        host->residue = (uint8_t)((guest->residue - shift) & (guest->alignment - 1));
    }
    host->temp_count += guest->temp_count;
    guest->parent = host_index;
    guest->offset = (int16_t)shift;
}

// Tries to put the source where the result's dwords from `offset` on will be.
static void relate(Allocator *allocator, Operand result, int offset, Operand source) {
    if (!operand_is_temp(result) || source.kind != result.kind || !operand_reads_temp(source))
        return;
    TempState a = *find_group(allocator, result.temp);
    TempState b = *find_group(allocator, source.temp);
    if (a.group == b.group)
        return;
    Group *first = group_at(allocator, a.group);
    Group *second = group_at(allocator, b.group);
    int shift = a.offset + offset - (b.offset + source.part);
    if (!can_join(allocator, first, second, shift))
        return;
    if (shift > 0 || (shift == 0 && first->temp_count >= second->temp_count))
        join_groups(allocator, a.group, second, shift);
    else
        join_groups(allocator, b.group, first, -shift);
}

static void relate_transfer(Allocator *allocator, const Inst *inst) {
    for (Pieces pieces = {.inst = inst}; next_piece(&pieces);)
        relate(allocator, inst_defs(inst)[pieces.def],
               (int)pieces.def_offset - (int)pieces.source_offset,
               inst_sources(inst)[pieces.source]);
}

// A copy on an edge can run before the branch if its register holds nothing for the other edge.
static void keep_free_from(Allocator *allocator, TempId temp, Position position) {
    const TempState *state = find_group(allocator, temp);
    Column *columns = &group_at(allocator, state->group)->columns[state->offset];
    for (unsigned i = 0; i < temp_width(allocator, temp); i++) {
        Dword *first = &allocator->values[columns[i].first];
        columns[i].start = MIN(columns[i].start, position);
        first->lead = (uint16_t)MIN(first->start - columns[i].start, UINT16_MAX);
    }
}

static void relate_phi(Allocator *allocator, const Inst *phi) {
    const MirFunction *function = allocator->function;
    Operand result = inst_defs(phi)[0];
    Graph graph = file_of(allocator, result.temp)->graph;
    const MirBlock *block = mir_block(function, allocator->liveness.def_block[result.temp]);
    // Last first, so that the edge that closes a loop has the better chance.
    for (uint32_t i = phi->source_count; i-- > 0;) {
        BlockId from = block->predecessors[graph].items[i];
        relate(allocator, result, 0, inst_sources(phi)[i]);
        if (inst_sources(phi)[i].kind != OPERAND_NONE &&
            mir_block(function, from)->successors[graph].count > 1)
            keep_free_from(allocator, result.temp, block_end(allocator, from));
    }
}

static unsigned group_width(Allocator *allocator, TempId temp) {
    return allocator->temps[temp].group
               ? group_at(allocator, find_group(allocator, temp)->group)->width
               : temp_width(allocator, temp);
}

// This only saves bytes, so it must not chain tuples together, which would cost registers.
static void relate_addend(Allocator *allocator, const Inst *inst) {
    Operand result = inst_defs(inst)[0];
    Operand addend = inst_sources(inst)[2];
    if (operand_is_temp(result) && operand_is_temp(addend) && addend.modifiers == 0 &&
        MIN(group_width(allocator, result.temp), group_width(allocator, addend.temp)) <=
            result.dwords)
        relate(allocator, result, 0, addend);
}

typedef enum {
    URGENCY_TIE, // Nothing later can spare this copy.
    URGENCY_IN_LOOP,
    URGENCY_ONCE,
    URGENCY_COUNT
} Urgency;

static Urgency urgency_of(const Allocator *allocator, const Inst *inst) {
    if (opcode_format(inst->opcode) != FORMAT_PSEUDO || inst->opcode == OP_INLINE_ASM)
        return URGENCY_TIE;
    Operand result = inst_defs(inst)[0];
    bool in_loop =
        operand_is_temp(result) &&
        mir_block(allocator->function, allocator->liveness.def_block[result.temp])->loop_depth;
    return in_loop ? URGENCY_IN_LOOP : URGENCY_ONCE;
}

static void list_for_planning(Allocator *allocator) {
    for (uint32_t i = allocator->births.count; i-- > 0;) {
        TempId id = allocator->births.items[i];
        Temp temp = allocator->function->temps.items[id];
        const TempState *state = &allocator->temps[id];
        if (temp.file == OPERAND_SGPR && (state->wanted == REG_VCC || temp.flags & TEMP_LANE_MASK))
            vec_push(allocator->arena, &allocator->masks, id);
        if (!state->group && temp.dwords == 1)
            continue;
        uint32_t index = find_group(allocator, id)->group;
        Group *group = group_at(allocator, index);
        if (group->width > 1 && !group->listed)
            vec_push(allocator->arena, &allocator->files[temp.file].founders, id);
        group->listed = true;
    }
}

void form_groups(Allocator *allocator) {
    vec_push(allocator->arena, &allocator->groups, (Group){0});
    uint8_t *urgencies = NEW_UNINITIALISED(allocator->arena, uint8_t, allocator->related.count);
    for (uint32_t i = 0; i < allocator->related.count; i++)
        urgencies[i] = (uint8_t)urgency_of(allocator, allocator->related.items[i]);
    for (Urgency round = 0; round < URGENCY_COUNT; round++) {
        for (uint32_t i = allocator->related.count; i-- > 0;) {
            if (round != urgencies[i])
                continue;
            const Inst *inst = allocator->related.items[i];
            if (inst->opcode == OP_INLINE_ASM)
                for (uint32_t tie = 0; tie < inst->assembly.tie_count; tie++)
                    relate(allocator, inst_defs(inst)[tie], 0, inst_sources(inst)[tie]);
            else if (round == URGENCY_TIE)
                relate(allocator, inst_defs(inst)[0], 0, inst_sources(inst)[consumed_source(inst)]);
            else if (inst_is_phi(inst))
                relate_phi(allocator, inst);
            else
                relate_transfer(allocator, inst);
        }
    }
    for (uint32_t i = allocator->fusable.count; i-- > 0;)
        relate_addend(allocator, allocator->fusable.items[i]);
    list_for_planning(allocator);
}

// Merges the loads, or the stores, of a block that lie side by side. A sweep gathers accesses with
// one base into a group until something gets in the way. The group is then cut into runs that one
// instruction can move. A run of loads takes the place of its first, a run of stores of its last.
#include "combine/accesses.h"
#include "combine/passes.h"
#include "ir/legal.h"
#include "ir/uniformity.h"
#include "opt/fold.h"

enum {
    MAX_OPEN_GROUPS = 16,
    MAX_GROUP_MEMBERS = 256,
    MAX_VECTOR_BYTES = 16,
    MAX_SCALAR_BYTES = 64,
    MAX_DWORDS = MAX_SCALAR_BYTES / DWORD_BYTES,
    MAX_OFFSET = 1 << 30,
    MAX_LOG2_ALIGNMENT = 6,
};

typedef struct {
    ValueId id;
    int32_t offset;
    uint32_t size;
    uint32_t order; // In the group.
} Member;

// Bytes from a group's base. It is empty if `start` is not below `end`.
typedef struct {
    int64_t start;
    int64_t end;
} Span;

typedef struct {
    const Value *first;
    Location location; // With an unknown size.
    Span hull;         // Of stores, what they write. Of loads, what was written since the first.
    VEC(Member) members;
} Group;

typedef struct {
    ValueId base;
    const Member *members;
    uint32_t count;
    uint32_t bytes;
    uint8_t log2_align;
    ValueId place;  // The member that the wide access stands in for.
    ValueId loaded; // Once it is built.
} Run;

typedef struct {
    Function *function;
    Folder folder;
    Group groups[MAX_OPEN_GROUPS];
    uint32_t group_count;
    VEC(Run) runs;
    uint32_t *run_numbers; // For each access, its run's index plus one, or 0.
    Uniformity uniformity; // Found when first needed.
} Merger;

static uint16_t shared_traits(const Value *access) {
    return access->access.traits & ~ACCESS_SIGN_EXTENDS;
}

static bool is_scalar_group(Merger *merger, const Group *group) {
    return may_be_scalar_load(group->first, group->location.space) &&
           !is_divergent_on_demand(merger->function, &merger->uniformity, group->location.base);
}

// The address base + `offset` is aligned so.
typedef struct {
    int32_t offset;
    unsigned log2;
} Alignment;

static Alignment best_alignment(Merger *merger, const Group *group) {
    Known base = known_bits(&merger->folder.known, group->location.base);
    Alignment best = {0, MIN(known_trailing_zeros(base), MAX_LOG2_ALIGNMENT)};
    VEC_FOR_EACH (member, &group->members) {
        unsigned log2 = ir_value(merger->function, member->id)->access.log2_align;
        if (log2 > best.log2)
            best = (Alignment){member->offset, MIN(log2, MAX_LOG2_ALIGNMENT)};
    }
    return best;
}

// The longest run that starts with the first of `count` sorted members.
static Run longest_run(Merger *merger, const Group *group, const Member *members, uint32_t count,
                       unsigned log2_align) {
    Run run = {group->location.base, members, 1, members->size, (uint8_t)log2_align, 0, 0};
    uint32_t bytes = members->size;
    for (uint32_t i = 1; i < count && members[i].offset == members->offset + (int32_t)bytes; i++) {
        if (bytes % MIN(members[i].size, DWORD_BYTES) || bytes + members[i].size > MAX_SCALAR_BYTES)
            break;
        bytes += members[i].size;
        if (bytes > MAX_VECTOR_BYTES &&
            (log2_align < LOG2_DWORD_BYTES || !is_scalar_group(merger, group)))
            break;
        if (bytes % DWORD_BYTES == 0 && (bytes <= MAX_VECTOR_BYTES || is_power_of_two(bytes)) &&
            access_is_legal(merger->function->chip, group->location.space, bytes,
                            1U << log2_align)) {
            run.count = i + 1;
            run.bytes = bytes;
        }
    }
    return run;
}

static void add_run(Merger *merger, Run run, bool stores) {
    Function *function = merger->function;
    if (!merger->run_numbers)
        merger->run_numbers = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    run.members = arena_copy(function->scratch, run.members, run.count * sizeof(Member));
    const Member *place = run.members;
    for (const Member *member = run.members; member < run.members + run.count; member++) {
        merger->run_numbers[member->id] = merger->runs.count + 1;
        if ((member->order > place->order) == stores)
            place = member;
    }
    run.place = place->id;
    vec_push(function->scratch, &merger->runs, run);
}

static void cut_into_runs(Merger *merger, Group *group) {
    Member *members = group->members.items;
    uint32_t count = group->members.count;
    for (uint32_t i = 1; i < count; i++) {
        Member member = members[i];
        uint32_t at = i;
        for (; at > 0 && members[at - 1].offset > member.offset; at--)
            members[at] = members[at - 1];
        members[at] = member;
    }
    Alignment best = best_alignment(merger, group);
    for (uint32_t i = 0; i + 1 < count;) {
        unsigned log2 = MIN(best.log2, trailing_zeros((uint32_t)(members[i].offset - best.offset)));
        Run run = longest_run(merger, group, members + i, count - i, log2);
        if (run.count > 1)
            add_run(merger, run, group->first->op == IR_STORE);
        i += run.count;
    }
}

// The groups stay in the order of their age, and the closed one's memory is kept.
static void close_group(Merger *merger, uint32_t index) {
    Group closed = merger->groups[index];
    if (closed.members.count > 1)
        cut_into_runs(merger, &closed);
    merger->group_count--;
    memmove(&merger->groups[index], &merger->groups[index + 1],
            (merger->group_count - index) * sizeof(Group));
    merger->groups[merger->group_count] = closed;
}

static bool touches(Span span, const Location *location) {
    return location->offset < span.end && span.start < location->offset + location->size;
}

static void widen(Span *span, const Location *location) {
    span->start = MIN(span->start, location->offset);
    span->end = MAX(span->end, location->offset + location->size);
}

static bool touches_member(const Group *group, const Location *location) {
    if (!touches(group->hull, location))
        return false;
    VEC_FOR_EACH (member, &group->members)
        if (touches((Span){member->offset, (int64_t)member->offset + member->size}, location))
            return true;
    return false;
}

// Whether the group must end before a plain access to the location.
static bool gets_in_the_way(Merger *merger, Group *group, const Value *access,
                            const Location *location) {
    bool same_base = location->base == group->location.base;
    if (group->first->op == IR_STORE)
        return same_base ? touches_member(group, location)
                         : locations_may_overlap(merger->function, location, &group->location);
    if (access->op == IR_LOAD)
        return same_base && touches(group->hull, location);
    if (same_base) {
        widen(&group->hull, location);
        return false;
    }
    return locations_may_overlap(merger->function, location, &group->location) &&
           !location_is_constant(merger->function, &group->location);
}

static Group *group_for(Merger *merger, const Value *access, const Location *location) {
    for (uint32_t i = 0; i < merger->group_count; i++) {
        Group *group = &merger->groups[i];
        if (group->location.base != location->base || group->first->op != access->op ||
            shared_traits(group->first) != shared_traits(access))
            continue;
        if (group->members.count < MAX_GROUP_MEMBERS)
            return group;
        close_group(merger, i);
        break;
    }
    if (merger->group_count == MAX_OPEN_GROUPS)
        close_group(merger, 0);
    Group *group = &merger->groups[merger->group_count++];
    group->first = access;
    group->location = *location;
    group->location.size = UNKNOWN_SIZE;
    group->hull = (Span){INT64_MAX, INT64_MIN};
    group->members.count = 0;
    // Stores that are still being gathered may end up after this load.
    for (const Group *other = merger->groups; access->op == IR_LOAD && other < group; other++)
        if (other->first->op == IR_STORE && other->location.base == location->base)
            group->hull = (Span){MIN(group->hull.start, other->hull.start),
                                 MAX(group->hull.end, other->hull.end)};
    return group;
}

static void close_all_groups(Merger *merger) {
    while (merger->group_count)
        close_group(merger, merger->group_count - 1);
}

// A volatile or atomic store does not keep a later load of other memory from moving above it.
static void close_groups_ordered_with(Merger *merger, const Value *access,
                                      const Location *location) {
    for (uint32_t i = merger->group_count; i-- > 0;) {
        const Group *group = &merger->groups[i];
        if (access->op == IR_LOAD || group->first->op == IR_STORE ||
            locations_may_overlap(merger->function, location, &group->location))
            close_group(merger, i);
    }
}

static void close_groups_of_stores(Merger *merger) {
    for (uint32_t i = merger->group_count; i-- > 0;)
        if (merger->groups[i].first->op == IR_STORE)
            close_group(merger, i);
}

static void gather(Merger *merger, ValueId id) {
    Function *function = merger->function;
    const Value *access = ir_value(function, id);
    if (access->op == IR_IMAGE_READ || (access->op == IR_BUFFER_LOAD && access_is_plain(access))) {
        close_groups_of_stores(merger); // Loads may pass it.
        return;
    }
    if (access->op != IR_LOAD && access->op != IR_STORE) {
        close_all_groups(merger);
        return;
    }
    Location location = locate_access(function, access);
    if (!access_is_plain(access)) {
        close_groups_ordered_with(merger, access, &location);
        return;
    }
    if (location.offset <= -MAX_OFFSET || location.offset >= MAX_OFFSET) {
        close_all_groups(merger);
        return;
    }
    for (uint32_t i = merger->group_count; i-- > 0;)
        if (gets_in_the_way(merger, &merger->groups[i], access, &location))
            close_group(merger, i);
    Type type = accessed_type(function, access);
    if (type_is_pointer(type) && type_is_vector(type))
        return;
    Group *group = group_for(merger, access, &location);
    if (access->op == IR_STORE)
        widen(&group->hull, &location);
    vec_push(function->scratch, &group->members,
             (Member){id, (int32_t)location.offset, location.size, group->members.count});
}

static ValueId dword_of(Folder *folder, ValueId dwords, uint32_t index) {
    return type_is_vector(ir_type(folder_function(folder), dwords))
               ? fold_extract(folder, dwords, index)
               : dwords;
}

static ValueId join_dwords(Folder *folder, const ValueId *dwords, uint32_t bytes) {
    return bytes > DWORD_BYTES ? fold_build(folder, dwords_type(bytes / DWORD_BYTES), dwords)
                               : dwords[0];
}

static ValueId build_access(Merger *merger, const Run *run, ValueId stored) {
    Function *function = merger->function;
    const Value *lowest = ir_value(function, run->members->id);
    int32_t immediate = lowest->access.offset;
    // The run may be a scalar load where its members were not, and that wants each part aligned.
    if (immediate % DWORD_BYTES &&
        may_be_scalar_load(lowest, type_address_space(ir_type(function, run->base))))
        immediate = 0;
    ValueId operands[] = {fold_offset(&merger->folder, ir_resolve(function, run->base),
                                      (int64_t)run->members->offset - immediate, 0),
                          stored};
    ValueId id =
        build(&merger->folder.builder, lowest->op,
              stored ? TYPE_VOID : dwords_type(run->bytes / DWORD_BYTES), operands, stored ? 2 : 1);
    ir_value(function, id)->access = (Access){.offset = immediate,
                                              .traits = shared_traits(lowest),
                                              .object = lowest->access.object,
                                              .log2_align = run->log2_align};
    return id;
}

static ValueId extract_field(Folder *folder, ValueId dword, unsigned start, unsigned width,
                             bool is_signed) {
    Function *function = folder_function(folder);
    if (start + width == 32)
        return fold_with_constant(folder, is_signed ? IR_ASHR : IR_LSHR, dword, start);
    if (start == 0 && !is_signed)
        return fold_with_constant(folder, IR_AND, dword, low_bits(width));
    return fold_ternary(folder, is_signed ? IR_HW_SBFE : IR_HW_UBFE, dword,
                        ir_constant(function, TYPE_I32, start),
                        ir_constant(function, TYPE_I32, width), 0);
}

// What a load gave, from the bytes at `start` of the wide one.
static ValueId extract_member(Folder *folder, ValueId wide, const Value *load, uint32_t start,
                              uint32_t size) {
    ValueId dwords[MAX_DWORDS] = {dword_of(folder, wide, start / DWORD_BYTES)};
    if (load->access.narrow_bytes)
        return extract_field(folder, dwords[0], start % DWORD_BYTES * 8, size * 8,
                             load->access.traits & ACCESS_SIGN_EXTENDS);
    if (size == 2)
        return fold_extract(folder,
                            fold_cast(folder, IR_BITCAST, vector_type(load->type, 2), dwords[0]),
                            start % DWORD_BYTES / 2);
    for (uint32_t i = 1; i < size / DWORD_BYTES; i++)
        dwords[i] = dword_of(folder, wide, start / DWORD_BYTES + i);
    ValueId joined = join_dwords(folder, dwords, size);
    if (!type_is_pointer(load->type))
        return fold_cast(folder, IR_BITCAST, load->type, joined);
    return fold_cast(folder, IR_INTTOPTR, load->type,
                     fold_cast(folder, IR_BITCAST, integer_type(size * 8), joined));
}

static void replace_load(Merger *merger, Run *run, ValueId id) {
    if (id == run->place)
        run->loaded = build_access(merger, run, NO_VALUE);
    const Member *member = run->members;
    while (member->id != id)
        member++;
    ir_replace(merger->function, id,
               extract_member(&merger->folder, run->loaded, ir_value(merger->function, id),
                              (uint32_t)(member->offset - run->members->offset), member->size));
}

static ValueId stored_value(const Merger *merger, const Member *member) {
    return ir_value(merger->function, member->id)->operands[1];
}

// The result may have anything in its high half.
static ValueId join_bytes(Folder *folder, ValueId low, ValueId high) {
    enum {
        PERMUTE_LOW_BYTES = 0x0C0C0400
    };
    Function *function = folder_function(folder);
    if (chip_has_opcode(function->chip, OP_V_PERM_B32) &&
        !value_is_constant(ir_value(function, low)) &&
        !value_is_constant(ir_value(function, high)) &&
        known_unsigned_bits(known_bits(&folder->known, low)) > 8)
        return fold_ternary(folder, IR_HW_PERM, high, low,
                            ir_constant(function, TYPE_I32, PERMUTE_LOW_BYTES), 0);
    return fold_binary(folder, IR_OR, fold_with_constant(folder, IR_SHL, high, 8),
                       fold_with_constant(folder, IR_AND, low, UINT8_MAX), 0);
}

// Takes one store of two bytes, or two of one, and gives a 16-bit value.
static ValueId take_half(Merger *merger, const Member **next) {
    Folder *folder = &merger->folder;
    ValueId value = stored_value(merger, *next);
    if ((*next)++->size == 1) {
        value = join_bytes(folder, value, stored_value(merger, (*next)++));
    }
    return ir_type(merger->function, value) == TYPE_I32
               ? fold_cast(folder, IR_TRUNC, TYPE_I16, value)
               : value;
}

static void build_store(Merger *merger, const Run *run) {
    Folder *folder = &merger->folder;
    ValueId dwords[MAX_DWORDS] = {NO_VALUE};
    uint32_t count = 0;
    for (const Member *member = run->members; member < run->members + run->count;) {
        if (member->size < DWORD_BYTES) {
            ValueId halves[2] = {take_half(merger, &member)};
            Type type = ir_type(merger->function, halves[0]);
            halves[1] = fold_cast(folder, IR_BITCAST, type, take_half(merger, &member));
            dwords[count++] = fold_cast(folder, IR_BITCAST, TYPE_I32,
                                        fold_build(folder, vector_type(type, 2), halves));
            continue;
        }
        ValueId value = stored_value(merger, member);
        if (type_is_pointer(ir_type(merger->function, value)))
            value = fold_cast(folder, IR_PTRTOINT, integer_type(member->size * 8), value);
        value = fold_cast(folder, IR_BITCAST, dwords_type(member->size / DWORD_BYTES), value);
        for (uint32_t i = 0; i < member->size / DWORD_BYTES; i++)
            dwords[count++] = dword_of(folder, value, i);
        member++;
    }
    build_access(merger, run, join_dwords(folder, dwords, run->bytes));
}

static void rewrite_block(Merger *merger, BlockId block) {
    Function *function = merger->function;
    Builder *builder = &merger->folder.builder;
    IndexList old = builder_rewrite_block(builder, block);
    VEC_FOR_EACH (id, &old) {
        Value *value = ir_value(function, *id);
        ir_resolve_operands(function, value);
        if (!merger->run_numbers[*id]) {
            builder_place(builder, *id);
            continue;
        }
        Run *run = &merger->runs.items[merger->run_numbers[*id] - 1];
        builder->position = value->position;
        if (value->op == IR_LOAD)
            replace_load(merger, run, *id);
        else if (*id == run->place)
            build_store(merger, run);
    }
}

void merge_accesses(Function *function) {
    Merger merger = {.function = function, .folder = folder_new(function, FOLD_LEGAL)};
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body)
            if (op_is(ir_value(function, *id)->op,
                      PROPERTY_READS_MEMORY | PROPERTY_WRITES_MEMORY | PROPERTY_SIDE_EFFECT))
                gather(&merger, *id);
        close_all_groups(&merger);
    }
    if (!merger.runs.count)
        return;
    for (BlockId block = 0; block < function->blocks.count; block++)
        rewrite_block(&merger, block);
    ir_resolve_phis(function);
}

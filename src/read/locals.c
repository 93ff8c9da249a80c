#include "read/locals.h"

enum {
    SHORTEST_DEFINITION = 4, // In bytes.
    FEWEST_LOCALS = 16,
    SLOTS_PER_NAME = 4, // At least, so that most names are in the slot where they are first sought.
    PROBE_STEP = 11,    // Odd, and enough to leave a run of ten names that end in the digits.
};

Locals start_locals(Arena *arena, uint32_t body_bytes, uint32_t expected_count) {
    expected_count += FEWEST_LOCALS;
    return (Locals){.arena = arena,
                    .expected_count = expected_count,
                    .highest_near_number = body_bytes / SHORTEST_DEFINITION + expected_count};
}

// A function mostly has either numbers or names. The kind that comes first is given the room.
static uint32_t room_to_make(const Locals *locals, uint32_t count_of_other_kind) {
    return count_of_other_kind > FEWEST_LOCALS ? FEWEST_LOCALS : locals->expected_count;
}

static uint32_t *probe_short_name(const Locals *locals, uint64_t key) {
    uint32_t at = short_name_slot(locals, key);
    while (locals->short_names[at] && locals->named.items[locals->short_names[at]].key != key)
        at = (at + PROBE_STEP) & locals->short_name_mask;
    return &locals->short_names[at];
}

static void make_room_for_names(Locals *locals) {
    vec_reserve(locals->arena, &locals->named,
                MAX(locals->named.count + 2, room_to_make(locals, locals->numbered.count)));
    if (locals->named.count == 0)
        locals->named.items[locals->named.count++] = (NamedLocal){0};
    unsigned bits = bit_length((uint64_t)SLOTS_PER_NAME * locals->named.capacity - 1);
    locals->short_names = NEW_ARRAY(locals->arena, uint32_t, (size_t)1 << bits);
    locals->short_name_mask = (uint32_t)low_bits(bits);
    locals->short_name_shift = 64 - bits;
    for (uint32_t i = 1; i < locals->named.count; i++)
        if (locals->named.items[i].key)
            *probe_short_name(locals, locals->named.items[i].key) = i;
}

static Local *new_numbered_local(Locals *locals, uint32_t number) {
    uint32_t old_count = locals->numbered.count;
    uint32_t count =
        MAX(number + 1, MAX(2 * old_count, room_to_make(locals, locals->named.capacity)));
    count = MIN(count, locals->highest_near_number + 1);
    vec_reserve(locals->arena, &locals->numbered, count);
    memset(locals->numbered.items + old_count, 0, (count - old_count) * sizeof(Local));
    locals->numbered.count = count;
    return &locals->numbered.items[number];
}

Local *find_any_local(Locals *locals, const Token *name) {
    if (name->value < locals->numbered.count)
        return &locals->numbered.items[name->value];
    if (name->value <= locals->highest_near_number)
        return new_numbered_local(locals, (uint32_t)name->value);

    if (locals->named.count == locals->named.capacity)
        make_room_for_names(locals);
    uint64_t key = is_short_name(name) ? short_name_key(name->text) : 0;
    uint32_t *slot;
    if (key)
        slot = probe_short_name(locals, key);
    else if (name->value == NOT_NUMBERED)
        slot = string_map_slot(locals->arena, &locals->long_names, name->text);
    else
        slot = int_map_slot(locals->arena, &locals->distant_numbers, name->value);
    if (!*slot) {
        *slot = locals->named.count++;
        locals->named.items[*slot] = (NamedLocal){.key = key};
    }
    return &locals->named.items[*slot].local;
}

uint32_t first_undefined_use(const Locals *locals) {
    uint32_t earliest = UINT32_MAX;
    VEC_FOR_EACH (local, &locals->numbered)
        earliest = local->first_use ? MIN(earliest, local->first_use) : earliest;
    VEC_FOR_EACH (named, &locals->named)
        earliest = named->local.first_use ? MIN(earliest, named->local.first_use) : earliest;
    return earliest;
}

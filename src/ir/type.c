#include "ir/type.h"

// Far above any real program, and low enough that sizes can be added without overflow.
#define MAX_TYPE_SIZE (UINT64_C(1) << 48)

enum {
    MAX_PRINTED_DEPTH = 8,
    MAX_PRINTED_MEMBERS = 64,
};

uint64_t type_member_count(const TypeTable *table, Type type) {
    return type_is_aggregate(type) ? type_aggregate(table, type)->count : type_length(type);
}

Type type_member(const TypeTable *table, Type type, uint64_t index) {
    if (!type_is_aggregate(type))
        return type_element(type);
    return type_aggregate(table, type)->members[type_kind(type) == KIND_STRUCT ? index : 0];
}

uint64_t type_member_offset(const TypeTable *table, Type type, uint64_t index) {
    if (type_kind(type) == KIND_STRUCT)
        return type_aggregate(table, type)->offsets[index];
    if (type_kind(type) == KIND_ARRAY)
        return index * type_allocated_size(table, type_member(table, type, 0));
    return index * type_element_bits(type) / 8;
}

uint64_t type_store_size(const TypeTable *table, Type type) {
    return type_is_aggregate(type) ? type_aggregate(table, type)->size : type_bytes(type);
}

uint64_t type_allocated_size(const TypeTable *table, Type type) {
    uint64_t mask = type_alignment(table, type) - 1;
    return (type_store_size(table, type) + mask) & ~mask;
}

uint32_t type_alignment(const TypeTable *table, Type type) {
    if (type_is_aggregate(type))
        return type_aggregate(table, type)->alignment;
    uint64_t size = MAX(type_store_size(table, type), 1);
    uint32_t natural = UINT32_C(1) << bit_length(size - 1);
    return type_is_scalar_integer(type) ? MIN(natural, 8) : natural;
}

const Aggregate built_in_aggregates[BUILT_IN_AGGREGATES] = {
    {false, 4, 8, 2, (const Type[]){TYPE_F32, TYPE_I1}, (const uint64_t[]){0, 4}},
    {false, 8, 16, 2, (const Type[]){TYPE_F64, TYPE_I1}, (const uint64_t[]){0, 8}},
};

static void require_size(Arena *arena, Type member, SourcePos position) {
    if (type_kind(member) == KIND_VOID || type_kind(member) == KIND_OPAQUE)
        fail_at(arena->failure, position, "a member of this type has no size");
}

static _Noreturn void refuse_size(Arena *arena, SourcePos position) {
    fail_at(arena->failure, position, "this type is too large: the limit is 2^48 bytes");
}

// The key is the members followed by the count and the kind. It doubles as the list of members.
static Type intern(Arena *arena, TypeTable *table, TypeKind kind, Aggregate aggregate,
                   const Type *members, uint32_t member_count) {
    Type *key = NEW_UNINITIALISED(arena, Type, member_count + 3);
    for (uint32_t i = 0; i < member_count; i++)
        key[i] = members[i];
    key[member_count] = (uint32_t)aggregate.count;
    key[member_count + 1] = (uint32_t)(aggregate.count >> 32);
    key[member_count + 2] = kind | (uint32_t)aggregate.packed << 4;
    String key_bytes = {(const char *)key, (member_count + 3) * (uint32_t)sizeof(Type)};
    uint32_t *type = string_map_slot(arena, &table->interned, key_bytes);
    if (!*type) {
        *type = kind | (BUILT_IN_AGGREGATES + table->aggregates.count) << 4;
        aggregate.members = key;
        vec_push(arena, &table->aggregates, aggregate);
    }
    return *type;
}

Type struct_type(Arena *arena, TypeTable *table, const Type *members, uint32_t count, bool packed,
                 SourcePos position) {
    if (!packed && count == 2 && members[1] == TYPE_I1 &&
        (members[0] == TYPE_F32 || members[0] == TYPE_F64))
        return members[0] == TYPE_F32 ? TYPE_F32_AND_FLAG : TYPE_F64_AND_FLAG;
    uint64_t *offsets = NEW_UNINITIALISED(arena, uint64_t, count);
    Aggregate layout = {.packed = packed, .alignment = 1, .count = count, .offsets = offsets};
    for (uint32_t i = 0; i < count; i++) {
        require_size(arena, members[i], position);
        uint32_t alignment = packed ? 1 : type_alignment(table, members[i]);
        layout.alignment = MAX(layout.alignment, alignment);
        offsets[i] = round_up(layout.size, alignment);
        layout.size = offsets[i] + type_allocated_size(table, members[i]);
        if (layout.size > MAX_TYPE_SIZE)
            refuse_size(arena, position);
    }
    layout.size = round_up(layout.size, layout.alignment);
    return intern(arena, table, KIND_STRUCT, layout, members, count);
}

Type array_type(Arena *arena, TypeTable *table, Type element, uint64_t count, SourcePos position) {
    require_size(arena, element, position);
    uint64_t stride = type_allocated_size(table, element);
    if (count > MAX_TYPE_SIZE / MAX(stride, 1))
        refuse_size(arena, position);
    Aggregate layout = {
        .alignment = type_alignment(table, element), .size = count * stride, .count = count};
    return intern(arena, table, KIND_ARRAY, layout, &element, 1);
}

static void print_scalar(Type type, Buffer *out) {
    switch (type_kind(type)) {
    case KIND_VOID: buffer_text(out, "void"); break;
    case KIND_INTEGER: buffer_printf(out, "i%u", type_bits(type)); break;
    case KIND_BFLOAT: buffer_text(out, "bfloat"); break;
    case KIND_QUAD: buffer_text(out, "fp128"); break;
    case KIND_FLOAT:
        if (type == TYPE_F16)
            buffer_text(out, "half");
        else
            buffer_text(out, type == TYPE_F32 ? "float" : "double");
        break;
    case KIND_POINTER:
        buffer_text(out, "ptr");
        if (type_address_space(type) != SPACE_FLAT)
            buffer_printf(out, " addrspace(%u)", type_address_space(type));
        break;
    default: buffer_text(out, "opaque"); break;
    }
}

// `budget` counts the members that may still be printed, since sharing can make a type's text
// exponentially long.
static void print_nested(const TypeTable *table, Type type, unsigned depth, unsigned *budget,
                         Buffer *out) {
    if (type_is_vector(type)) {
        buffer_printf(out, "<%u x ", type_length(type));
        print_scalar(type_element(type), out);
        buffer_char(out, '>');
    } else if (!type_is_aggregate(type)) {
        print_scalar(type, out);
    } else if (depth == MAX_PRINTED_DEPTH) {
        buffer_text(out, "...");
    } else if (type_kind(type) == KIND_ARRAY) {
        buffer_printf(out, "[%llu x ", (unsigned long long)type_member_count(table, type));
        print_nested(table, type_member(table, type, 0), depth + 1, budget, out);
        buffer_char(out, ']');
    } else {
        const Aggregate *structure = type_aggregate(table, type);
        buffer_text(out, structure->packed ? "<{ " : "{ ");
        for (uint64_t i = 0; i < structure->count; i++) {
            buffer_text(out, i ? ", " : "");
            if (*budget == 0) {
                buffer_text(out, "...");
                break;
            }
            --*budget;
            print_nested(table, structure->members[i], depth + 1, budget, out);
        }
        buffer_text(out, structure->packed ? " }>" : " }");
    }
}

void print_type(const TypeTable *table, Type type, Buffer *out) {
    unsigned budget = MAX_PRINTED_MEMBERS;
    print_nested(table, type, 0, &budget, out);
}

const char *type_name(Arena *arena, const TypeTable *table, Type type) {
    Buffer name = {.arena = arena};
    print_type(table, type, &name);
    return buffer_c_string(&name);
}

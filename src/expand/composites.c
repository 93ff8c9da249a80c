// Vectors, structures and arrays: taking members out of them, and putting them together.
#include "expand/emit.h"

enum {
    MAX_NESTING = 32,
    MAX_MEMBERS_IN_ALL = 1 << 16,
    LONGEST_SELECT_CHAIN = 6,
};

// Takes the members of `type`, at all levels, from the budget. False if it does not last.
static bool fits_budget(const TypeTable *types, Type type, unsigned depth, uint64_t *budget) {
    if (type_class(type) != CLASS_COMPOSITE)
        return true;
    uint64_t count = type_member_count(types, type);
    if (depth > MAX_NESTING || count > *budget)
        return false;
    *budget -= count;
    for (uint64_t i = 0; type_is_aggregate(type) && i < count; i++)
        if (!fits_budget(types, type_member(types, type, i), depth + 1, budget))
            return false;
    return true;
}

void require_modest_type(const Expander *pass, Type type) {
    uint64_t budget = MAX_MEMBERS_IN_ALL;
    if (!fits_budget(pass->types, type, 0, &budget))
        fail_at(ir_failure(pass->function), pass->folder.builder.position,
                "holding in registers a whole value of type %s is not supported: the limit is %d "
                "members in %d levels",
                type_name(pass->function->scratch, pass->types, type), MAX_MEMBERS_IN_ALL,
                MAX_NESTING);
}

uint32_t count_members(const Expander *pass, Type type) {
    uint64_t count = type_member_count(pass->types, type);
    if (count > MAX_MEMBERS_IN_ALL)
        require_modest_type(pass, type);
    return (uint32_t)count;
}

// Whether the members of a real instruction are better taken from its operands.
static bool is_transparent(const Expander *pass, const Value *whole) {
    while (whole->op == IR_BITCAST) {
        whole = value_of(pass, whole->operands[0]);
        if (whole->op == IR_CONSTANT)
            return true;
    }
    return whole->op == IR_BUILD;
}

static ValueId member_of_bitcast(Expander *pass, ValueId whole, uint32_t index) {
    Type element = type_element(type_of(pass, whole));
    unsigned first_bit = index * type_bits(element);
    ValueId dwords[2] = {NO_VALUE};
    for (unsigned i = 0; i < type_dwords(element); i++)
        dwords[i] = dword_of(pass, whole, first_bit / 32 + i);
    return value_from_dwords(pass, element, dwords, first_bit % 32);
}

ValueId member_of(Expander *pass, ValueId whole, uint32_t index) {
    const Value *value = value_of(pass, whole);
    switch (value->op) {
    case IR_BUILD:
    case IR_AGGREGATE_CONSTANT: return value->operands[index];
    case IR_UNDEF: return ir_undef(pass->function, type_member(pass->types, value->type, index));
    case IR_ZERO: return ir_zero(pass->function, type_member(pass->types, value->type, index));
    default:
        return is_transparent(pass, value) ? member_of_bitcast(pass, whole, index)
                                           : fold_extract(&pass->folder, whole, index);
    }
}

// The tuple that a list of members was taken from, whole and in order, or NO_VALUE.
static ValueId reassembled_source(const Expander *pass, Type type, const ValueId *members) {
    ValueId source = NO_VALUE;
    for (unsigned i = 0; i < type_length(type); i++) {
        const Value *member = value_of(pass, members[i]);
        if (member->op == IR_UNDEF)
            continue;
        if (member->op == IR_BITCAST)
            member = value_of(pass, member->operands[0]);
        if (member->op != IR_EXTRACT || !value_is(value_of(pass, member->operands[1]), i) ||
            (source && member->operands[0] != source))
            return NO_VALUE;
        source = member->operands[0];
    }
    Type source_type = source ? type_of(pass, source) : TYPE_VOID;
    bool fits = type_is_vector(source_type) && type_length(source_type) == type_length(type);
    return fits ? source : NO_VALUE;
}

ValueId assemble_members(Expander *pass, Type type, const ValueId *members) {
    if (!type_is_tuple(type))
        return new_stand_in(pass, type, members, count_members(pass, type));
    ValueId source = reassembled_source(pass, type, members);
    return source ? fold_cast(&pass->folder, IR_BITCAST, type, source)
                  : fold_build(&pass->folder, type, members);
}

static ValueId *members_of(Expander *pass, ValueId whole) {
    uint32_t count = count_members(pass, type_of(pass, whole));
    ValueId *members = new_values(pass, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = member_of(pass, whole, i);
    return members;
}

ValueId as_carrier(Expander *pass, ValueId value) {
    Op op = value_of(pass, value)->op;
    if (op != IR_ZERO && op != IR_AGGREGATE_CONSTANT)
        return value;
    return assemble_members(pass, type_of(pass, value), members_of(pass, value));
}

// An index beyond the vector gives poison, so its high bits do not matter.
static ValueId element_index(Expander *pass, ValueId index) {
    return resize(pass, IR_ZEXT, TYPE_I32, index);
}

// A tree has as many selects as a chain, but only one condition for each bit of the index. This
// part of it chooses among every `stride`th value. The lowest bit, which is most often known,
// decides last.
static ValueId select_by_bits(Expander *pass, const ValueId *values, uint32_t count, ValueId index,
                              uint32_t stride) {
    if (count <= stride)
        return values[0];
    ValueId if_clear = select_by_bits(pass, values, count, index, 2 * stride);
    ValueId if_set = select_by_bits(pass, values + stride, count - stride, index, 2 * stride);
    ValueId bit = with_constant(pass, IR_AND, index, stride);
    return choose(pass, compare_with(pass, ICMP_NE, bit, 0), if_set, if_clear);
}

static ValueId select_by_index(Expander *pass, const ValueId *values, uint32_t count,
                               ValueId index) {
    if (count > LONGEST_SELECT_CHAIN)
        return select_by_bits(pass, values, count, index, 1);
    ValueId chosen = values[0];
    for (uint32_t i = 1; i < count; i++)
        chosen = choose(pass, compare_with(pass, ICMP_EQ, index, i), values[i], chosen);
    return chosen;
}

static ValueId extract_dynamically(Expander *pass, ValueId vector, ValueId index) {
    Type type = type_of(pass, vector);
    if (!has_small_elements(type))
        return select_by_index(pass, members_of(pass, vector), type_length(type), index);
    ValueId first_bit = with_constant(pass, IR_MUL, index, type_element_bits(type));
    ValueId which = with_constant(pass, IR_LSHR, first_bit, 5);
    ValueId dword =
        select_by_index(pass, dwords_of(pass, vector, IR_ANYEXT), type_dwords(type), which);
    dword = binary(pass, IR_LSHR, dword, first_bit);
    return value_from_dwords(pass, type_element(type), &dword, 0);
}

static ValueId insert_small_element(Expander *pass, ValueId vector, ValueId element,
                                    ValueId index) {
    Type type = type_of(pass, vector);
    unsigned width = type_element_bits(type);
    ValueId first_bit = with_constant(pass, IR_MUL, index, width);
    ValueId which = with_constant(pass, IR_LSHR, first_bit, 5);
    ValueId mask = binary(pass, IR_SHL, i32_constant(pass, low_bits(width)), first_bit);
    ValueId moved = binary(pass, IR_SHL, dword_of(pass, element, 0), first_bit);
    ValueId new_bits = binary(pass, IR_AND, moved, mask);
    ValueId *dwords = dwords_of(pass, vector, IR_ANYEXT);
    for (unsigned i = 0; i < type_dwords(type); i++) {
        ValueId kept = binary(pass, IR_AND, dwords[i], complement(pass, mask));
        ValueId merged = binary(pass, IR_OR, new_bits, kept);
        dwords[i] = type_dwords(type) == 1
                        ? merged
                        : choose(pass, compare_with(pass, ICMP_EQ, which, i), merged, dwords[i]);
    }
    return value_from_dwords(pass, type, dwords, 0);
}

static ValueId insert_dynamically(Expander *pass, ValueId vector, ValueId element, ValueId index) {
    Type type = type_of(pass, vector);
    if (has_small_elements(type))
        return insert_small_element(pass, vector, element, index);
    ValueId *members = members_of(pass, vector);
    for (unsigned i = 0; i < type_length(type); i++)
        members[i] = choose(pass, compare_with(pass, ICMP_EQ, index, i), element, members[i]);
    return assemble_members(pass, type, members);
}

static ValueId expand_extract(Expander *pass, const Value *value) {
    const Value *whole = value_of(pass, value->operands[0]);
    const Value *index = value_of(pass, value->operands[1]);
    if (!value_is_constant(index))
        return extract_dynamically(pass, value->operands[0],
                                   element_index(pass, value->operands[1]));
    if (index->bits >= type_member_count(pass->types, whole->type))
        return ir_undef(pass->function, value->type);
    bool is_real = whole->block != NO_BLOCK || whole->op == IR_ARGUMENT;
    if (is_real && !is_transparent(pass, whole) && type_class(index->type) == CLASS_PLAIN)
        return ALREADY_LEGAL;
    return member_of(pass, value->operands[0], (uint32_t)index->bits);
}

static ValueId expand_insert(Expander *pass, const Value *value) {
    const Value *index = value_of(pass, value->operands[2]);
    if (!value_is_constant(index))
        return insert_dynamically(pass, value->operands[0], value->operands[1],
                                  element_index(pass, value->operands[2]));
    if (index->bits >= count_members(pass, value->type))
        return ir_undef(pass->function, value->type);
    ValueId *members = members_of(pass, value->operands[0]);
    members[index->bits] = value->operands[1];
    return assemble_members(pass, value->type, members);
}

bool insert_in_place(Expander *pass, ValueId id) {
    const Value *value = value_of(pass, id);
    ValueId before = value->operands[0];
    const Value *index = value_of(pass, value->operands[2]);
    if (!pass->use_counts || value_of(pass, before)->op != IR_INSERT ||
        pass->use_counts[before] != 1 || !value_is_constant(index) || type_is_tuple(value->type))
        return false;
    ValueId whole = ir_resolve(pass->function, before);
    Value *stand_in = value_of(pass, whole);
    if (stand_in->op != IR_BUILD || index->bits >= stand_in->operand_count)
        return false;
    stand_in->operands[index->bits] = ir_resolve(pass->function, value->operands[1]);
    ir_replace(pass->function, id, whole);
    return true;
}

static ValueId expand_shuffle(Expander *pass, const Value *value) {
    unsigned source_length = type_length(type_of(pass, value->operands[0]));
    ValueId *members = new_values(pass, type_length(value->type));
    for (unsigned i = 0; i < type_length(value->type); i++) {
        int32_t chosen = value->shuffle_mask[i];
        members[i] = chosen < 0 ? ir_undef(pass->function, type_element(value->type))
                                : member_of(pass, value->operands[(unsigned)chosen / source_length],
                                            (unsigned)chosen % source_length);
    }
    return assemble_members(pass, value->type, members);
}

ValueId expand_member_operation(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_EXTRACT: return expand_extract(pass, value);
    case IR_INSERT: return expand_insert(pass, value);
    case IR_SHUFFLE: return expand_shuffle(pass, value);
    default:
        return type_is_tuple(value->type) ? ALREADY_LEGAL
                                          : assemble_members(pass, value->type, value->operands);
    }
}

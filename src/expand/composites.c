// Vectors, structures and arrays. Arithmetic on them is done member by member, or pair by pair
// where the chip has packed instructions.
#include "expand/emit.h"

enum {
    MAX_NESTING = 32,
    MAX_MEMBERS_IN_ALL = 1 << 16,
    MAX_ELEMENTWISE_OPERANDS = 3,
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

static bool has_small_elements(Type vector) {
    return type_element_bits(vector) == 8 || type_element_bits(vector) == 16;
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

ValueId expand_reduction(Expander *pass, const Value *value) {
    // In the order of the REDUCE_ rows.
    static const uint16_t steps[] = {IR_ADD,  IR_MUL,    IR_AND,    IR_OR,      IR_XOR,
                                     IR_SMAX, IR_SMIN,   IR_UMAX,   IR_UMIN,    IR_FADD,
                                     IR_FMUL, IR_MAXNUM, IR_MINNUM, IR_MAXIMUM, IR_MINIMUM};
    ValueId vector = value->operands[value->operand_count - 1];
    Type type = type_of(pass, vector);
    if (!type_is_vector(type) || type_element(type) != value->type)
        refuse_operation(pass, value, type);
    bool has_start = value->operand_count == 2;
    ValueId result = has_start ? value->operands[0] : member_of(pass, vector, 0);
    for (unsigned i = !has_start; i < type_length(type); i++)
        result = flagged(pass, steps[value->op - IR_REDUCE_ADD], result, member_of(pass, vector, i),
                         value->flags);
    return result;
}

// The index of the first element that is not 0, or the length. LLVM's optimiser makes this of a
// loop that it has vectorised and that can end early.
ValueId expand_first_nonzero(Expander *pass, const Value *value) {
    ValueId vector = value->operands[0];
    Type type = type_of(pass, vector);
    if (!type_is_vector(type) || !type_is_scalar_integer(value->type))
        refuse_operation(pass, value, type);
    ValueId index = integer_constant(pass, value->type, type_length(type));
    for (unsigned i = type_length(type); i-- > 0;) {
        ValueId is_zero = compare_with(pass, ICMP_EQ, member_of(pass, vector, i), 0);
        index = choose(pass, is_zero, index, integer_constant(pass, value->type, i));
    }
    return index;
}

// The result of an operation on vectors that gives a structure of two vectors.
static ValueId transposed_pairs(Expander *pass, Type type, const ValueId *pairs, unsigned count) {
    ValueId columns[2];
    for (unsigned column = 0; column < 2; column++) {
        ValueId *members = new_values(pass, count);
        for (unsigned i = 0; i < count; i++)
            members[i] = value_of(pass, pairs[i])->operands[column];
        columns[column] = assemble_members(pass, type_member(pass->types, type, column), members);
    }
    return new_stand_in(pass, type, columns, 2);
}

// For an operation that gives a pair, the scalar form keeps the type of the vector form, which is
// only asked for the elements of its members.
static ValueId element_of_result(Expander *pass, const Value *value, unsigned index) {
    ValueId operands[MAX_ELEMENTWISE_OPERANDS];
    for (uint32_t i = 0; i < value->operand_count; i++) {
        ValueId operand = value->operands[i];
        operands[i] =
            type_is_vector(type_of(pass, operand)) ? member_of(pass, operand, index) : operand;
    }
    Type type = type_is_aggregate(value->type) ? value->type : type_element(value->type);
    return emit_like(pass, value, type, operands);
}

static bool has_packed_form(const Expander *pass, const Value *value) {
    Type element = type_element(value->type);
    bool halves = element == TYPE_F16 && chip_has(pass->chip, FEATURE_PACKED_16_BIT_INSTS);
    // Longer vectors often have a dead element, so pack-floats pairs what is left of them.
    bool floats = value->type == TYPE_V2F32 && chip_has(pass->chip, FEATURE_PACKED_F32_INSTS);
    switch (value->op) {
    case IR_FNEG:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FMULADD: return halves || floats;
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_CANONICALIZE: return halves;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_UADD_SAT:
    case IR_SADD_SAT:
    case IR_USUB_SAT:
    case IR_SSUB_SAT:
        return element == TYPE_I16 && chip_has(pass->chip, FEATURE_PACKED_16_BIT_INSTS);
    default: return false;
    }
}

static ValueId pair_of(Expander *pass, ValueId vector, unsigned index) {
    Type pair = vector_type(type_element(type_of(pass, vector)), 2);
    if (type_bits(pair) == 32)
        return cast(pass, IR_BITCAST, pair, dword_of(pass, vector, index));
    ValueId low = member_of(pass, vector, 2 * index);
    return assemble_members(pass, pair, (ValueId[]){low, member_of(pass, vector, 2 * index + 1)});
}

static ValueId expand_by_pairs(Expander *pass, const Value *value) {
    unsigned length = type_length(value->type);
    Type pair = vector_type(type_element(value->type), 2);
    if (length == 2) {
        for (uint32_t i = 0; i < value->operand_count; i++)
            value->operands[i] = as_carrier(pass, value->operands[i]);
        return pair == TYPE_V2I16 ? ALREADY_LEGAL : expand_float(pass, value);
    }
    bool fills_dword = type_bits(pair) == 32;
    ValueId *pieces = new_values(pass, length); // Dwords of 16-bit pairs, or else members.
    ValueId *next = pieces;
    for (unsigned i = 0; i < length / 2; i++) {
        ValueId operands[MAX_ELEMENTWISE_OPERANDS];
        for (uint32_t k = 0; k < value->operand_count; k++)
            operands[k] = pair_of(pass, value->operands[k], i);
        ValueId result = emit_like(pass, value, pair, operands);
        *next++ = fills_dword ? dword_of(pass, result, 0) : member_of(pass, result, 0);
        if (!fills_dword)
            *next++ = member_of(pass, result, 1);
    }
    if (length % 2) {
        ValueId last = element_of_result(pass, value, length - 1);
        *next = fills_dword ? dword_of(pass, last, 0) : last;
    }
    return fills_dword ? value_from_dwords(pass, value->type, pieces, 0)
                       : assemble_members(pass, value->type, pieces);
}

static ValueId expand_bitwise_by_dwords(Expander *pass, const Value *value) {
    ValueId *dwords = dwords_of(pass, value->operands[0], IR_ANYEXT);
    for (unsigned i = 0; i < type_dwords(value->type); i++)
        dwords[i] = binary(pass, value->op, dwords[i], dword_of(pass, value->operands[1], i));
    return value_from_dwords(pass, value->type, dwords, 0);
}

ValueId expand_elementwise(Expander *pass, const Value *value) {
    bool gives_pair = type_is_aggregate(value->type);
    if (!gives_pair && has_packed_form(pass, value))
        return expand_by_pairs(pass, value);
    bool is_bitwise = value->op == IR_AND || value->op == IR_OR || value->op == IR_XOR;
    if (is_bitwise && has_small_elements(value->type))
        return expand_bitwise_by_dwords(pass, value);

    unsigned length = type_length(gives_pair ? type_of(pass, value->operands[0]) : value->type);
    ValueId *results = new_values(pass, length);
    for (unsigned i = 0; i < length; i++)
        results[i] = element_of_result(pass, value, i);
    return gives_pair ? transposed_pairs(pass, value->type, results, length)
                      : assemble_members(pass, value->type, results);
}

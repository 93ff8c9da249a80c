// Arithmetic on vectors. It is done element by element, or pair by pair where the chip has packed
// instructions.
#include "expand/emit.h"

enum {
    MAX_ELEMENTWISE_OPERANDS = 3
};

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

// Where values meet something that the expansion does not look into: the intrinsics of the machine
// and inline assembly. There they must be real values of a carried type.
#include "expand/emit.h"
#include "ir/inline_asm.h"

// The carried type with the same bits, or TYPE_VOID if there is none.
static Type carrier_for(Type type) {
    if (type_is_carried(type))
        return type;
    if (type_is_aggregate(type))
        return TYPE_VOID;
    Type as_integers = vector_type(TYPE_I16, type_length(type));
    if (type_kind(type) == KIND_BFLOAT && type_is_carried(as_integers))
        return as_integers;
    if (type_length(type) == 1)
        return carrier_for(type_element(type));
    if (type_bits(type) == 16)
        return TYPE_I16;
    bool fills_dwords = type_bits(type) % 32 == 0 && type_dwords(type) <= MAX_CARRIER_DWORDS;
    return fills_dwords ? dwords_type(type_dwords(type)) : TYPE_VOID;
}

// Whether the intrinsic's signature asks for floats or pointers, and would get integers.
static bool loses_its_kind(const Value *user, Type type, Type carrier) {
    return type_kind(carrier) != type_kind(type) &&
           (type_is_float(type) || type_is_pointer(type)) &&
           strchr(op_table[user->op].signature, type_is_float(type) ? 'F' : 'p');
}

// An intrinsic is told apart by the size of its types. Assembly just takes the next whole register.
static Type carrier_in(const Expander *pass, const Value *user, Type type) {
    Type carrier = carrier_for(type);
    if (loses_its_kind(user, type, carrier))
        refuse_operation(pass, user, type);
    if (carrier != TYPE_VOID || type == TYPE_VOID)
        return carrier;
    if (user->op != IR_INLINE_ASM || type_is_aggregate(type) ||
        type_dwords(type) > MAX_CARRIER_DWORDS)
        refuse_operation(pass, user, type);
    return dwords_type(type_dwords(type));
}

// Whether a result is one that selection can be asked for, member by member if it has several.
static bool is_carried_result(const Expander *pass, Type type) {
    if (!type_is_aggregate(type))
        return type_is_carried(type);
    for (uint32_t i = 0; i < count_members(pass, type); i++)
        if (!type_is_carried(type_member(pass->types, type, i)))
            return false;
    return true;
}

// Whether it moves values of any type, as between lanes: those that its signature calls T.
static bool is_cross_lane_move(const Value *value) {
    return (op_table[value->op].signature[0] == 'T' && op_is(value->op, PROPERTY_CONVERGENT)) ||
           value->op == IR_ARITHMETIC_FENCE;
}

static ValueId move_by_dwords(Expander *pass, const Value *value) {
    if (type_is_aggregate(value->type))
        refuse_operation(pass, value, value->type);
    const char *kinds = op_table[value->op].signature + strlen("T:");
    ValueId *operands = new_values(pass, value->operand_count);
    ValueId *results = new_values(pass, type_dwords(value->type));
    for (unsigned dword = 0; dword < type_dwords(value->type); dword++) {
        const char *kind = kinds;
        for (uint32_t i = 0; i < value->operand_count; i++, kind++) {
            kind += *kind == '#';
            operands[i] =
                *kind == 'T' ? dword_of(pass, value->operands[i], dword) : value->operands[i];
        }
        results[dword] = emit_like(pass, value, TYPE_I32, operands);
    }
    return value_from_dwords(pass, value->type, results, 0);
}

static ValueId carried_operand(Expander *pass, const Value *user, ValueId operand) {
    Type type = type_of(pass, operand);
    Type carrier = carrier_in(pass, user, type);
    return carrier == type ? as_carrier(pass, operand) : reinterpret_bits(pass, carrier, operand);
}

ValueId expand_boundary(Expander *pass, const Value *value) {

    if (is_cross_lane_move(value) && value->type != TYPE_I32)
        return move_by_dwords(pass, value);
    if (operation_class(pass, value) == CLASS_PLAIN)
        return ALREADY_LEGAL;

    for (uint32_t i = 0; i < value->operand_count; i++)
        value->operands[i] = carried_operand(pass, value, value->operands[i]);
    pass->changed = true;
    if (is_carried_result(pass, value->type))
        return ALREADY_LEGAL;
    Value carried = *value;
    carried.type = carrier_in(pass, value, value->type);
    return reinterpret_bits(pass, value->type, emit_legal(pass, &carried));
}

// A narrow integer keeps its sign, in case it is written as a constant.
static ValueId carried_asm_input(Expander *pass, const Value *statement, uint32_t index) {
    ValueId input = statement->operands[index];
    Type type = type_of(pass, input);
    if (asm_inputs(statement->inline_asm)[index].is_lane_mask)
        return input;
    if (type_is_scalar_integer(type) && type_bits(type) < 32 && type != TYPE_I16)
        return resize(pass, type == TYPE_I1 ? IR_ZEXT : IR_SEXT, TYPE_I32, input);
    return carried_operand(pass, statement, input);
}

static Type asm_output_type(const Expander *pass, const Value *statement, uint32_t index) {
    return type_is_aggregate(statement->type) ? type_member(pass->types, statement->type, index)
                                              : statement->type;
}

static ValueId emit_asm_result(Expander *pass, const Value *statement, ValueId legal,
                               uint32_t index) {
    const AsmConstraint *output = &statement->inline_asm->items[index];
    Type type = asm_output_type(pass, statement, index);
    bool is_uniform = output->file == OPERAND_SGPR && !output->is_lane_mask;
    Value result = {.op = is_uniform ? IR_ASM_UNIFORM_RESULT : IR_ASM_RESULT,
                    .type = type == TYPE_I1 && !output->is_lane_mask
                                ? TYPE_I32
                                : carrier_in(pass, statement, type),
                    .operands = &legal,
                    .operand_count = 1,
                    .index = index};
    return emit_legal(pass, &result);
}

ValueId expand_inline_asm_call(Expander *pass, const Value *value) {
    uint32_t count = value->inline_asm->output_count;
    for (uint32_t i = 0; i < value->operand_count; i++)
        value->operands[i] = carried_asm_input(pass, value, i);
    Value statement = *value;
    statement.type = count ? TYPE_I32 : TYPE_VOID;
    statement.flags = 0;
    ValueId legal = emit_legal(pass, &statement);
    if (value->type == TYPE_VOID)
        return no_result(pass);

    ValueId *outputs = new_values(pass, count);
    for (uint32_t i = 0; i < count; i++)
        outputs[i] = emit_asm_result(pass, value, legal, i);
    for (uint32_t i = 0; i < count; i++) {
        Type type = asm_output_type(pass, value, i);
        if (type != type_of(pass, outputs[i]))
            outputs[i] = reinterpret_bits(pass, type, outputs[i]);
    }
    return type_is_aggregate(value->type) ? assemble_members(pass, value->type, outputs)
                                          : outputs[0];
}

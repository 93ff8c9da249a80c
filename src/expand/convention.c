// The arguments and results of plain functions. Each takes whole registers, as in LLVM's calling
// convention: one or more for each scalar in it, except that 16-bit elements go in pairs where the
// chip has 16-bit instructions. Elsewhere a half or a bfloat travels as a float. A value whose own
// bits are not in that form is passed as the tuple of its registers.
#include "expand/emit.h"

static bool has_16_bit_registers(const Expander *pass) {
    return chip_has(pass->chip, FEATURE_16_BIT_INSTS);
}

static bool travels_as_float(const Expander *pass, Type type) {
    return type_is_float(type) && type_element_bits(type) == 16 && !has_16_bit_registers(pass);
}

static bool travels_by_members(const Expander *pass, Type type) {
    if (!type_is_vector(type))
        return type_is_aggregate(type);
    return type_element_bits(type) != 16 || !has_16_bit_registers(pass);
}

static bool travels_as_it_is(const Expander *pass, Type type) {
    if (type == TYPE_I1 || !type_is_carried(type))
        return false;
    return type_element_bits(type) != 16 || (type != TYPE_I16 && has_16_bit_registers(pass));
}

static uint32_t count_registers(const Expander *pass, Type type) {
    if (!travels_by_members(pass, type))
        return type_dwords(type);
    uint32_t count = 0;
    for (uint32_t i = 0; i < count_members(pass, type); i++)
        count += count_registers(pass, type_member(pass->types, type, i));
    return count;
}

static Type register_type(const Expander *pass, Type type) {
    require_modest_type(pass, type);
    uint32_t count = count_registers(pass, type);
    if (count > MAX_CARRIER_DWORDS)
        refuse_type(pass, "passing or returning a value", type);
    return count ? dwords_type(count) : TYPE_VOID;
}

// Returns the place after the last register that it fills.
static ValueId *fill_registers(Expander *pass, ValueId value, Op extension, ValueId *registers) {
    Type type = type_of(pass, value);
    if (travels_by_members(pass, type)) {
        for (uint32_t i = 0; i < count_members(pass, type); i++)
            registers = fill_registers(pass, member_of(pass, value, i), extension, registers);
        return registers;
    }
    if (travels_as_float(pass, type))
        value = cast(pass, IR_FPEXT, TYPE_F32, value);
    const ValueId *dwords = dwords_of(pass, value, type_is_vector(type) ? IR_ANYEXT : extension);
    for (unsigned i = 0; i < type_dwords(type); i++)
        *registers++ = dwords[i];
    return registers;
}

static ValueId to_registers(Expander *pass, ValueId value, const Parameter *parameter) {
    if (travels_as_it_is(pass, type_of(pass, value)))
        return as_carrier(pass, value);
    pass->changed = true;
    Type type = register_type(pass, type_of(pass, value));
    if (type == TYPE_VOID)
        return no_result(pass);
    unsigned flags = parameter ? parameter->flags : 0;
    Op extension = flags & PARAMETER_ZEROEXT ? IR_ZEXT : IR_ANYEXT;
    ValueId registers[MAX_CARRIER_DWORDS];
    fill_registers(pass, value, flags & PARAMETER_SIGNEXT ? IR_SEXT : extension, registers);
    return value_from_dwords(pass, type, registers, 0);
}

// Moves `*next` past the registers that it takes.
static ValueId read_registers(Expander *pass, Type type, ValueId tuple, unsigned *next) {
    if (travels_by_members(pass, type)) {
        ValueId *members = new_values(pass, count_members(pass, type));
        for (uint32_t i = 0; i < count_members(pass, type); i++)
            members[i] = read_registers(pass, type_member(pass->types, type, i), tuple, next);
        return assemble_members(pass, type, members);
    }
    ValueId dwords[MAX_CARRIER_DWORDS] = {NO_VALUE};
    for (unsigned i = 0; i < type_dwords(type); i++)
        dwords[i] = dword_of(pass, tuple, (*next)++);
    if (!travels_as_float(pass, type))
        return value_from_dwords(pass, type, dwords, 0);
    if (type == TYPE_BF16)
        return value_from_dwords(pass, type, dwords, 16);
    return cast(pass, IR_FPTRUNC, type, cast(pass, IR_BITCAST, TYPE_F32, dwords[0]));
}

static ValueId from_registers(Expander *pass, Type type, ValueId tuple) {
    unsigned next = 0;
    return read_registers(pass, type, tuple, &next);
}

void receive_function_arguments(Expander *pass) {
    Function *function = pass->function;
    for (uint32_t i = 0; i < function->global->signature.parameter_count; i++) {
        ValueId old = function->arguments[i];
        Type type = type_of(pass, old);
        if (travels_as_it_is(pass, type))
            continue;
        ValueId tuple = ir_clone_value(function, value_of(pass, old));
        value_of(pass, tuple)->type = register_type(pass, type);
        function->arguments[i] = tuple;
        ir_replace(function, old, from_registers(pass, type, tuple));
        pass->changed = true;
    }
}

ValueId expand_return(Expander *pass, const Value *value) {
    if (value->operand_count)
        value->operands[0] =
            to_registers(pass, value->operands[0], &pass->function->global->signature.result);
    return ALREADY_LEGAL;
}

ValueId expand_call(Expander *pass, const Value *value) {
    const Signature *signature = value->call;
    for (uint32_t i = 0; i + 1 < value->operand_count; i++)
        value->operands[i + 1] =
            to_registers(pass, value->operands[i + 1],
                         i < signature->parameter_count ? &signature->parameters[i] : NULL);
    if (travels_as_it_is(pass, value->type))
        return ALREADY_LEGAL;
    Value call = *value;
    call.type = register_type(pass, value->type);
    return from_registers(pass, value->type, emit_legal(pass, &call));
}

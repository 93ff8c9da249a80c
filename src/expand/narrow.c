// Integers narrower than the registers that hold them. The bits above a value are arbitrary, and
// are cleared or filled only for an operation that reads them, and only if they are not known to be
// right already. An i16 is a real truncation, since carriers and intrinsics take those.
#include "expand/emit.h"

static Type promoted_type(Type type) {
    return type_bits(type) <= 32 ? TYPE_I32 : TYPE_I64;
}

static bool is_sign_extended(Expander *pass, ValueId value, unsigned width) {
    return known_signed_bits(known_of(pass, value)) <= width;
}

static ValueId sign_extend_in_place(Expander *pass, ValueId value, unsigned width) {
    if (is_sign_extended(pass, value, width))
        return value;
    unsigned padding = type_bits(type_of(pass, value)) - width;
    ValueId result =
        with_constant(pass, IR_ASHR, with_constant(pass, IR_SHL, value, padding), padding);
    const Value *source = value_of(pass, value);
    if (source->op == IR_LOAD && source->access.narrow_bytes * 8U == width)
        vec_push(pass->function->scratch, &pass->sign_extended_loads, result);
    return result;
}

ValueId extend_in_place(Expander *pass, ValueId value, unsigned width, Op extension) {
    const Value *holder = value_of(pass, value);
    if (extension == IR_ANYEXT || width == type_bits(holder->type))
        return value;
    if (holder->op == IR_UNDEF)
        return ir_constant(pass->function, holder->type, 0);
    if (holder->op == IR_ANYEXT && width == 16)
        return fold_cast(&pass->folder, extension, holder->type, holder->operands[0]);
    if (extension == IR_SEXT)
        return sign_extend_in_place(pass, value, width);
    if (known_unsigned_bits(known_of(pass, value)) <= width)
        return value;
    return with_constant(pass, IR_AND, value, low_bits(width));
}

ValueId promoted(Expander *pass, ValueId value, Op extension) {
    const Value *narrow = value_of(pass, value);
    Type type = promoted_type(narrow->type);
    if (narrow->type == type)
        return value;
    if (value_is_constant(narrow))
        return ir_constant(pass->function, type,
                           extension == IR_SEXT ? (uint64_t)value_signed(narrow) : narrow->bits);
    ValueId holder;
    if (narrow->op == IR_UNDEF)
        holder = ir_undef(pass->function, type);
    else if (narrow->type == TYPE_I1)
        return fold_cast(&pass->folder, extension == IR_SEXT ? IR_SEXT : IR_ZEXT, type, value);
    else if (narrow->op == IR_BUILD ||
             (narrow->op == IR_TRUNC && type_of(pass, narrow->operands[0]) == type))
        holder = narrow->operands[0];
    else if (narrow->type == TYPE_I16)
        return fold_cast(&pass->folder, extension, type, value);
    else
        refuse_operation(pass, narrow, narrow->type);
    return extend_in_place(pass, holder, type_bits(narrow->type), extension);
}

ValueId narrowed(Expander *pass, Type type, ValueId value) {
    const Value *holder = value_of(pass, value);
    if (holder->type == type)
        return value;
    if (value_is_constant(holder))
        return ir_constant(pass->function, type, holder->bits);
    if (holder->op == IR_UNDEF)
        return ir_undef(pass->function, type);
    if (type == TYPE_I1)
        return compare_with(pass, ICMP_NE, extend_in_place(pass, value, 1, IR_ZEXT), 0);
    if (type == TYPE_I16)
        return fold_cast(&pass->folder, IR_TRUNC, type, value);
    return new_stand_in(pass, type, &value, 1);
}

static ValueId expand_narrow_cast(Expander *pass, const Value *value) {
    Op extension = value->op == IR_TRUNC ? IR_ANYEXT : value->op;
    ValueId holder = promoted(pass, value->operands[0], extension);
    holder = fold_resize(&pass->folder, extension == IR_SEXT ? IR_SEXT : IR_ZEXT,
                         promoted_type(value->type), holder);
    return narrowed(pass, value->type, holder);
}

static Op extension_for_compare(Expander *pass, const Value *value) {
    if (value->predicate & ICMP_SIGNED)
        return IR_SEXT;
    // Sign extension keeps the unsigned order too, and here it costs nothing.
    for (unsigned i = 0; i < 2; i++) {
        ValueId operand = value->operands[i];
        if (!value_is_constant(value_of(pass, operand)) &&
            !is_sign_extended(pass, promoted(pass, operand, IR_ANYEXT),
                              type_bits(type_of(pass, operand))))
            return IR_ZEXT;
    }
    return IR_SEXT;
}

static Op extension_for(Expander *pass, const Value *value, unsigned index) {
    enum {
        SHIFT_AMOUNT_BITS = 6
    };
    bool is_shift = value->op == IR_SHL || value->op == IR_LSHR || value->op == IR_ASHR;
    if (is_shift && index == 1)
        return type_bits(value->type) < SHIFT_AMOUNT_BITS ? IR_ZEXT : IR_ANYEXT;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: // Small negative constants are inline ones.
        return value_is_constant(value_of(pass, value->operands[index])) ? IR_SEXT : IR_ANYEXT;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL: return IR_ANYEXT;
    case IR_ASHR:
    case IR_SDIV:
    case IR_SREM:
    case IR_SMIN:
    case IR_SMAX:
    case IR_ABS: return IR_SEXT;
    case IR_LSHR:
    case IR_UDIV:
    case IR_UREM:
    case IR_UMIN:
    case IR_UMAX: return IR_ZEXT;
    case IR_ICMP: return extension_for_compare(pass, value);
    default: refuse_operation(pass, value, value->type);
    }
}

ValueId expand_narrow(Expander *pass, const Value *value) {
    if (value->operand_count == 1)
        return expand_narrow_cast(pass, value);
    ValueId left = promoted(pass, value->operands[0], extension_for(pass, value, 0));
    if (value->op == IR_ABS)
        return narrowed(pass, value->type, magnitude_of(pass, left));
    ValueId right = promoted(pass, value->operands[1], extension_for(pass, value, 1));
    if (value->op == IR_ICMP)
        return compare(pass, value->predicate, left, right);
    return narrowed(pass, value->type,
                    flagged(pass, value->op, left, right, value->flags & FLAG_EXACT));
}

// Narrow loads extend with zeros at first. One that turns out to be used only with its sign
// extended does that itself.
void sign_extend_in_loads(Expander *pass) {
    if (pass->sign_extended_loads.count == 0)
        return;
    Function *function = pass->function;
    const uint32_t *uses = ir_count_uses(function);
    VEC_FOR_EACH (id, &pass->sign_extended_loads) {
        const Value *right_shift = value_of(pass, *id);
        if (!uses[*id] || right_shift->op != IR_ASHR || right_shift->replacement)
            continue;
        ValueId left_shift = right_shift->operands[0];
        if (value_of(pass, left_shift)->op != IR_SHL || uses[left_shift] != 1)
            continue;
        ValueId load = value_of(pass, left_shift)->operands[0];
        if (value_of(pass, load)->op != IR_LOAD || uses[load] != 1)
            continue;
        value_of(pass, load)->access.traits |= ACCESS_SIGN_EXTENDS;
        ir_replace(function, left_shift, load);
        ir_replace(function, *id, load);
    }
    ir_resolve_all(function);
}

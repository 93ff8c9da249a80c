// Chains of casts, and arithmetic that need not have been done in the wider type.
#include "opt/rules.h"

enum {
    MAX_NARROWING_DEPTH = 3
};

static bool is_extension(const Value *value) {
    return value->op == IR_ZEXT || value->op == IR_SEXT || value->op == IR_ANYEXT;
}

// Legal IR widens a boolean to i32 alone, and has only one IR_ANYEXT.
static bool may_resize(const Folder *folder, Op extension, Type from, Type to) {
    if (from == to)
        return true;
    if (extension == IR_ANYEXT && type_bits(from) < type_bits(to))
        return from == TYPE_I16 && to == TYPE_I32;
    return folder->mode == FOLD_GENERIC || from != TYPE_I1 || to == TYPE_I32;
}

// Whether the low 32 bits of the result follow from those of the operands.
static bool is_closed_under_truncation(const Folder *folder, const Value *value) {
    uint64_t amount;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return true;
    default: return match_constant_right(folder, value, IR_SHL, &amount) && amount < 32;
    }
}

// Whether the calculation is wide for no reason: it is made of constants and of i32s. One such
// factor is enough for a product, since the wide one costs so much more.
static bool widens_i32(const Folder *folder, const Value *value, unsigned depth) {
    if (value_is_constant(value))
        return true;
    if (is_extension(value))
        return operand_of(folder, value, 0)->type == TYPE_I32;
    if (depth == MAX_NARROWING_DEPTH || !is_closed_under_truncation(folder, value))
        return false;
    bool left = widens_i32(folder, operand_of(folder, value, 0), depth + 1);
    bool right = widens_i32(folder, operand_of(folder, value, 1), depth + 1);
    return value->op == IR_MUL && depth == 0 ? left || right : left && right;
}

static ValueId simplify_trunc(Folder *folder, const Value *value) {
    const Value *source = operand_of(folder, value, 0);
    Type type = value->type;
    if (source->op == IR_TRUNC)
        return fold_cast(folder, IR_TRUNC, type, source->operands[0]);
    if (is_extension(source))
        return may_resize(folder, source->op, operand_of(folder, source, 0)->type, type)
                   ? fold_resize(folder, source->op, type, source->operands[0])
                   : NO_VALUE;
    if (source->op == IR_BITCAST) {
        const Value *parts = operand_of(folder, source, 0);
        if (parts->op == IR_BUILD && type_element(parts->type) == type)
            return parts->operands[0];
    }
    if (!is_small_scalar(source->type))
        return NO_VALUE;
    ValueId demanded_source =
        skip_undemanded(folder, value->operands[0], low_bits(type_bits(type)));
    if (demanded_source != value->operands[0])
        return fold_cast(folder, IR_TRUNC, type, demanded_source);
    if (type == TYPE_I32 && folder->mode == FOLD_GENERIC && widens_i32(folder, source, 0)) {
        ValueId left = fold_cast(folder, IR_TRUNC, type, source->operands[0]);
        return fold_binary(folder, source->op, left,
                           fold_cast(folder, IR_TRUNC, type, source->operands[1]), 0);
    }
    return constant_from_known_bits(folder, value);
}

static ValueId extend_truncated(Folder *folder, const Value *value, const Value *truncation) {
    ValueId original = truncation->operands[0];
    if (operand_of(folder, truncation, 0)->type != value->type)
        return NO_VALUE;
    if (value->op == IR_ANYEXT)
        return original;
    unsigned kept = type_bits(truncation->type);
    Known known = known_bits(&folder->known, original);
    if ((value->op == IR_ZEXT ? known_unsigned_bits(known) : known_signed_bits(known)) <= kept)
        return original;
    if (value->op == IR_ZEXT && value->type == TYPE_I32)
        return fold_with_constant(folder, IR_AND, original, low_bits(kept));
    return NO_VALUE;
}

static ValueId simplify_extension(Folder *folder, const Value *value) {
    const Value *source = operand_of(folder, value, 0);
    if (source->op == IR_TRUNC)
        return extend_truncated(folder, value, source);
    // A bit that was turned into a boolean, as every boolean from memory is.
    if (value->op == IR_ZEXT && source->op == IR_ICMP && source->predicate == ICMP_NE &&
        operand_of(folder, source, 0)->type == value->type &&
        value_is(operand_of(folder, source, 1), 0) &&
        known_unsigned_bits(known_bits(&folder->known, source->operands[0])) <= 1)
        return source->operands[0];
    bool chains = source->op == IR_ZEXT || (source->op == IR_SEXT && value->op != IR_ZEXT);
    if (chains && may_resize(folder, source->op, operand_of(folder, source, 0)->type, value->type))
        return fold_cast(folder, source->op, value->type, source->operands[0]);
    if (value->op == IR_SEXT && known_non_negative(known_bits(&folder->known, value->operands[0])))
        return fold_cast(folder, IR_ZEXT, value->type, value->operands[0]);
    return NO_VALUE;
}

// A float has more than twice the digits of a half, so one operation on halves that is rounded to
// float and then to half gives what the half operation does.
static ValueId narrow_to_half(Folder *folder, const Value *operation) {
    Function *function = folder_function(folder);
    if (folder->mode != FOLD_GENERIC || operation->type != TYPE_F32 ||
        (operation->op != IR_FADD && operation->op != IR_FSUB && operation->op != IR_FMUL) ||
        function->global->attributes.f16_f64_denormals != DENORMALS_KEPT)
        return NO_VALUE;
    ValueId halves[2];
    for (uint32_t i = 0; i < 2; i++) {
        const Value *operand = operand_of(folder, operation, i);
        if (operand->op == IR_FPEXT && operand_of(folder, operand, 0)->type == TYPE_F16) {
            halves[i] = operand->operands[0];
        } else if (value_is_constant(operand)) {
            halves[i] = ir_float_constant(function, TYPE_F16, value_float(operand));
            if (value_float(ir_value(function, halves[i])) != value_float(operand))
                return NO_VALUE;
        } else {
            return NO_VALUE;
        }
    }
    return fold_binary(folder, operation->op, halves[0], halves[1],
                       operation->flags & ~(unsigned)FLAG_NINF);
}

static ValueId simplify_integer_to_float(Folder *folder, const Value *value) {
    const Value *source = operand_of(folder, value, 0);
    // The way through an i64 is long. Adding zero takes the sign off a zero, as the integer did.
    if (folder->mode == FOLD_GENERIC && source->type == TYPE_I64 &&
        source->op == (value->op == IR_SITOFP ? IR_FPTOSI : IR_FPTOUI) &&
        operand_of(folder, source, 0)->type == value->type)
        return fold_with_constant(folder, IR_FADD,
                                  fold_unary(folder, IR_FTRUNC, source->operands[0], 0), 0);
    bool keeps_number = source->op == IR_ZEXT || (source->op == IR_SEXT && value->op == IR_SITOFP);
    if (!keeps_number || operand_of(folder, source, 0)->type != TYPE_I32)
        return NO_VALUE;
    return fold_cast(folder, source->op == IR_ZEXT ? IR_UITOFP : IR_SITOFP, value->type,
                     source->operands[0]);
}

// The operand of a cast that this one undoes, if nothing was lost in between.
static ValueId undo(const Folder *folder, const Value *value, Op inverse) {
    const Value *source = operand_of(folder, value, 0);
    if (source->op != inverse || operand_of(folder, source, 0)->type != value->type ||
        type_bits(source->type) < type_bits(value->type))
        return NO_VALUE;
    return source->operands[0];
}

ValueId simplify_cast(Folder *folder, const Value *value) {
    const Value *source = operand_of(folder, value, 0);
    if (source->op == IR_UNDEF)
        return value->op == IR_TRUNC || value->op == IR_ANYEXT || value->op == IR_ADDRSPACECAST
                   ? ir_undef(folder_function(folder), value->type)
                   : constant_like(folder, value, 0);
    switch (value->op) {
    case IR_TRUNC: return simplify_trunc(folder, value);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_ANYEXT: return simplify_extension(folder, value);
    case IR_FPTRUNC:
        if (source->op == IR_FPEXT)
            return undo(folder, value, IR_FPEXT);
        return value->type == TYPE_F16 ? narrow_to_half(folder, source) : NO_VALUE;
    case IR_SITOFP:
    case IR_UITOFP: return simplify_integer_to_float(folder, value);
    case IR_PTRTOINT: return undo(folder, value, IR_INTTOPTR);
    case IR_INTTOPTR: return undo(folder, value, IR_PTRTOINT);
    case IR_ADDRSPACECAST: return undo(folder, value, IR_ADDRSPACECAST);
    default: return NO_VALUE;
    }
}

// The bits of a vector of constants that fits 64 bits. Undefined elements count as zero.
static bool pack_constants(const Folder *folder, const Value *vector, uint64_t *bits) {
    *bits = 0;
    if (vector->op != IR_BUILD && vector->op != IR_AGGREGATE_CONSTANT)
        return vector->op == IR_ZERO;
    for (uint32_t i = 0; i < vector->operand_count; i++) {
        const Value *element = operand_of(folder, vector, i);
        if (value_is_constant(element))
            *bits |= element->bits << (i * type_element_bits(vector->type));
        else if (element->op != IR_UNDEF)
            return false;
    }
    return true;
}

ValueId simplify_bitcast(Folder *folder, const Value *value) {
    const Value *source = operand_of(folder, value, 0);
    if (source->type == value->type)
        return value->operands[0];
    if (source->op == IR_BITCAST)
        return fold_cast(folder, IR_BITCAST, value->type, source->operands[0]);
    if (source->op == IR_UNDEF)
        return ir_undef(folder_function(folder), value->type);
    uint64_t bits;
    if (is_small_scalar(value->type) && pack_constants(folder, source, &bits))
        return constant_like(folder, value, bits);
    return NO_VALUE;
}

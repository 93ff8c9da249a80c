// Float operations other than division, roots and the transcendental functions. bfloat, and half
// where the chip cannot compute in it, go through float and are rounded back after each operation.
#include "base/floats.h"
#include "expand/emit.h"
#include "ir/float_bound.h"

#include <math.h>

enum {
    SIGN_OF_HALF = 0x8000,
    INFINITE_HALF = 0x7c00,
    MAX_QUIETNESS_DEPTH = 3,
};

static bool has_arithmetic(const Expander *pass, Type type) {
    return type != TYPE_BF16 && (type != TYPE_F16 || chip_has(pass->chip, FEATURE_16_BIT_INSTS));
}

static ValueId compute_in(Expander *pass, Type wider, const Value *value) {
    Type type = type_of(pass, value->operands[0]);
    ValueId operands[3];
    for (uint32_t i = 0; i < value->operand_count; i++) {
        ValueId operand = value->operands[i];
        operands[i] =
            type_of(pass, operand) == type ? cast(pass, IR_FPEXT, wider, operand) : operand;
    }
    if (value->type != type)
        return emit_like(pass, value, value->type, operands);
    ValueId result = emit_like(pass, value, wider, operands);
    return emit_operation(pass, IR_FPTRUNC, type, &result, 1, value->flags & FLAG_NNAN);
}

static ValueId change_sign_bit(Expander *pass, const Value *value) {
    ValueId bits = dword_of(pass, value->operands[0], 0);
    if (value->op == IR_FNEG)
        bits = with_constant(pass, IR_XOR, bits, SIGN_OF_HALF);
    else
        bits = with_constant(pass, IR_AND, bits, SIGN_OF_HALF - 1);
    if (value->op == IR_COPYSIGN) {
        ValueId sign = dword_of(pass, value->operands[1], 0);
        bits = binary(pass, IR_OR, bits, with_constant(pass, IR_AND, sign, SIGN_OF_HALF));
    }
    return value_from_dwords(pass, value->type, &bits, 0);
}

// Converting would turn a denormal half into a normal float, and a signalling NaN into a quiet one.
static ValueId float_of_same_class(Expander *pass, ValueId number) {
    if (type_of(pass, number) == TYPE_BF16)
        return cast(pass, IR_FPEXT, TYPE_F32, number);
    ValueId bits = dword_of(pass, number, 0);
    ValueId size = with_constant(pass, IR_AND, bits, SIGN_OF_HALF - 1);
    ValueId sign = with_constant(pass, IR_SHL, with_constant(pass, IR_AND, bits, SIGN_OF_HALF), 16);
    ValueId is_special = compare_with(pass, ICMP_UGE, size, INFINITE_HALF);
    ValueId result = binary(pass, IR_OR, with_constant(pass, IR_SHL, size, 13), sign);
    result = binary(pass, IR_OR, result, choose_i32(pass, is_special, 0x70000000, 0));
    return cast(pass, IR_BITCAST, TYPE_F32, result);
}

static ValueId expand_class_test(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    if (!has_arithmetic(pass, type_of(pass, number)))
        number = float_of_same_class(pass, number);
    return is_of_class(pass, number, (unsigned)value_of(pass, value->operands[1])->bits);
}

static bool is_quiet(const Expander *pass, ValueId id, unsigned depth);

// A DPP move gives each lane the old value, zero, or the source of another active lane.
static bool moves_quiet_floats(const Expander *pass, const Value *move, unsigned depth) {
    for (unsigned i = 0; move->op == IR_UPDATE_DPP && i < 2; i++) {
        const Value *bits = value_of(pass, move->operands[i]);
        if (bits->op != IR_UNDEF && !value_is(bits, 0) &&
            (bits->op != IR_BITCAST || type_of(pass, bits->operands[0]) != TYPE_F32 ||
             !is_quiet(pass, bits->operands[0], depth)))
            return false;
    }
    return move->op == IR_UPDATE_DPP;
}

// Whether a value is certainly not a signalling NaN.
static bool is_quiet(const Expander *pass, ValueId id, unsigned depth) {
    const Value *value = value_of(pass, id);
    if (value->flags & FLAG_NNAN)
        return true;
    switch (value->op) {
    case IR_CONSTANT: return !isnan(value_float(value));
    case IR_UNDEF:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FPEXT:
    case IR_FPTRUNC:
    case IR_UITOFP:
    case IR_SITOFP:
    case IR_CANONICALIZE:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUNDEVEN:
    case IR_LDEXP:
    case IR_HW_RCP:
    case IR_HW_RSQ:
    case IR_HW_SQRT:
    case IR_HW_EXP2:
    case IR_HW_LOG2:
    case IR_HW_SIN:
    case IR_HW_COS:
    case IR_HW_FRACT:
    case IR_HW_FMAD:
    case IR_HW_DIV_FIXUP: return true;
    case IR_FNEG:
    case IR_FABS:
    case IR_COPYSIGN:
    case IR_EXTRACT: return depth > 0 && is_quiet(pass, value->operands[0], depth - 1);
    case IR_BITCAST:
        return depth > 0 && value->type == TYPE_F32 &&
               moves_quiet_floats(pass, value_of(pass, value->operands[0]), depth - 1);
    case IR_SELECT:
    case IR_BUILD: {
        uint32_t first = value->op == IR_SELECT;
        return depth > 0 && value->operand_count == first + 2 &&
               is_quiet(pass, value->operands[first], depth - 1) &&
               is_quiet(pass, value->operands[first + 1], depth - 1);
    }
    default: return false;
    }
}

static ValueId bare_extremum(Expander *pass, bool is_minimum, const ValueId *operands,
                             unsigned flags) {
    return fold_binary(&pass->folder, is_minimum ? IR_MINNUM : IR_MAXNUM, operands[0], operands[1],
                       flags);
}

// A quiet number has mostly been through the float unit, and so has been flushed already if the
// maximum would flush it. One that is quiet only by `nnan` may lose a denormal here, as in llc.
ValueId select_as_extremum(Expander *pass, const Value *select) {
    FloatBound found = match_float_bound(pass->function, select);
    if (found.op == IR_NONE ||
        (select->type == TYPE_F16 && !chip_has(pass->chip, FEATURE_16_BIT_INSTS)) ||
        !is_quiet(pass, found.number, MAX_QUIETNESS_DEPTH))
        return ALREADY_LEGAL;
    return fold_binary(&pass->folder, found.op, found.number, found.bound, select->flags);
}

// In IEEE mode the instructions answer a signalling NaN with a NaN, not with the other operand.
static ValueId expand_number_extremum(Expander *pass, const Value *value) {
    bool signals = chip_has(pass->chip, FEATURE_IEEE_MODE_BIT) &&
                   pass->function->global->attributes.ieee_mode && !(value->flags & FLAG_NNAN);
    ValueId operands[2] = {value->operands[0], value->operands[1]};
    bool is_legal = value->op == IR_MINNUM || value->op == IR_MAXNUM;
    for (unsigned i = 0; signals && i < 2; i++) {
        if (!is_quiet(pass, operands[i], MAX_QUIETNESS_DEPTH)) {
            operands[i] = unary(pass, IR_CANONICALIZE, operands[i]);
            is_legal = false;
        }
    }
    bool is_minimum = value->op == IR_MINNUM || value->op == IR_MINIMUMNUM;
    return is_legal ? ALREADY_LEGAL : bare_extremum(pass, is_minimum, operands, value->flags);
}

static ValueId expand_strict_extremum(Expander *pass, const Value *value) {
    if (chip_has_opcode(pass->chip, OP_V_MINIMUM_F32))
        return ALREADY_LEGAL;
    ValueId result = bare_extremum(pass, value->op == IR_MINIMUM, value->operands, value->flags);
    if (value->flags & FLAG_NNAN)
        return result;
    ValueId has_nan = compare(pass, FCMP_UNO, value->operands[0], value->operands[1]);
    return choose(pass, has_nan, float_like(pass, result, NAN), result);
}

static ValueId expand_multiply_add(Expander *pass, const Value *value) {
    const Chip *chip = pass->chip;
    Op fused = IR_FMA;
    if (value->type == TYPE_F32) {
        bool has_short_fma = chip_has_opcode(chip, OP_V_FMAC_F32);
        bool has_fast_fma = chip_has(chip, FEATURE_FAST_FMA_F32);
        if (!keeps_f32_denormals(pass) && chip_has_opcode(chip, OP_V_MAD_F32) && !has_short_fma)
            fused = IR_HW_FMAD;
        else if (!has_fast_fma && !has_short_fma)
            fused = IR_NONE;
    }
    if (fused == IR_FMA && pass->function->module->settings->contraction == CONTRACT_NEVER)
        fused = IR_NONE;
    if (fused != IR_NONE)
        return emit_operation(pass, fused, value->type, value->operands, 3, value->flags);
    ValueId product = flagged(pass, IR_FMUL, value->operands[0], value->operands[1], value->flags);
    return flagged(pass, IR_FADD, product, value->operands[2], value->flags);
}

static ValueId truncate_double_by_masking(Expander *pass, ValueId number) {
    ValueId high = dword_of(pass, number, 1);
    ValueId biased = with_constant(pass, IR_AND, with_constant(pass, IR_LSHR, high, 20), 0x7ff);
    ValueId exponent = with_constant(pass, IR_SUB, biased, DOUBLE_EXPONENT_BIAS);
    ValueId whole_bits = with_constant(pass, IR_SMIN, exponent, DOUBLE_FRACTION_BITS);
    ValueId fraction =
        binary(pass, IR_LSHR, integer_constant(pass, TYPE_I64, low_bits(DOUBLE_FRACTION_BITS)),
               whole_bits);
    ValueId all_but_sign = integer_constant(pass, TYPE_I64, INT64_MAX);
    fraction = choose(pass, compare_with(pass, ICMP_SLT, exponent, 0), all_but_sign, fraction);
    ValueId bits = cast(pass, IR_BITCAST, TYPE_I64, number);
    return cast(pass, IR_BITCAST, TYPE_F64, binary(pass, IR_AND, bits, complement(pass, fraction)));
}

static ValueId expand_rounding(Expander *pass, const Value *value) {
    if (value->type != TYPE_F64 || chip_has_opcode(pass->chip, OP_V_FLOOR_F64))
        return ALREADY_LEGAL;
    ValueId number = value->operands[0];
    if (value->op == IR_ROUNDEVEN) { // From 2^52 on, a double has no fraction.
        ValueId size = unary(pass, IR_FABS, number);
        ValueId rounded =
            with_float(pass, IR_FSUB, with_float(pass, IR_FADD, size, 0x1p52), 0x1p52);
        rounded = binary(pass, IR_COPYSIGN, rounded, number);
        return choose(pass, compare_with_float(pass, FCMP_OLT, size, 0x1p52), rounded, number);
    }
    ValueId whole = truncate_double_by_masking(pass, number);
    if (value->op == IR_FTRUNC)
        return whole;
    bool goes_down = value->op == IR_FLOOR;
    ValueId next = with_float(pass, IR_FADD, whole, goes_down ? -1 : 1);
    return choose(pass, compare(pass, goes_down ? FCMP_OLT : FCMP_OGT, number, whole), next, whole);
}

static ValueId round_half_away(Expander *pass, ValueId number) {
    ValueId whole = unary(pass, IR_FTRUNC, number);
    ValueId fraction = unary(pass, IR_FABS, binary(pass, IR_FSUB, number, whole));
    ValueId goes_away = compare_with_float(pass, FCMP_OGE, fraction, 0.5);
    ValueId step = choose_float(pass, type_of(pass, number), goes_away, 1, 0);
    return binary(pass, IR_FADD, whole, binary(pass, IR_COPYSIGN, step, number));
}

static ValueId expand_scaling(Expander *pass, const Value *value) {
    if (value->type == TYPE_F16) // The half instruction reads only 16 bits of the exponent.
        return compute_in(pass, TYPE_F32, value);
    ValueId exponent = value->operands[1];
    if (type_of(pass, exponent) == TYPE_I32)
        return ALREADY_LEGAL;
    if (type_bits(type_of(pass, exponent)) > 32)
        exponent = with_constant(
            pass, IR_SMIN, with_constant(pass, IR_SMAX, exponent, (uint64_t)INT32_MIN), INT32_MAX);
    return binary(pass, IR_LDEXP, value->operands[0], resize(pass, IR_SEXT, TYPE_I32, exponent));
}

static ValueId expand_fraction_and_exponent(Expander *pass, const Value *value) {
    Type type = type_of(pass, value->operands[0]);
    Type wider = type == TYPE_F64 ? TYPE_F64 : TYPE_F32;
    ValueId number = cast(pass, IR_FPEXT, wider, value->operands[0]);
    ValueId fraction = unary(pass, IR_HW_FREXP_MANT, number);
    ValueId exponent = emit_operation(pass, IR_HW_FREXP_EXP, TYPE_I32, &number, 1, 0);
    if (chip_has(pass->chip, FEATURE_BUG_FRACT_F64)) { // These chips mishandle infinities here too.
        ValueId is_special = is_of_class(pass, number, FLOAT_IS_NAN | FLOAT_IS_INFINITE);
        fraction = choose(pass, is_special, number, fraction);
        exponent = choose(pass, is_special, i32_constant(pass, 0), exponent);
    }
    Type exponent_type = type_element(type_member(pass->types, value->type, 1));
    fraction = cast(pass, IR_FPTRUNC, type, fraction);
    return new_stand_in(pass, value->type,
                        (ValueId[]){fraction, resize(pass, IR_SEXT, exponent_type, exponent)}, 2);
}

static ValueId expand_fraction_and_whole(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    ValueId whole = unary(pass, IR_FTRUNC, number);
    ValueId fraction = binary(pass, IR_FSUB, number, whole);
    ValueId is_whole = compare(pass, FCMP_OEQ, number, whole); // Infinities too.
    fraction = choose(pass, is_whole, float_like(pass, number, 0), fraction);
    return new_stand_in(pass, value->type,
                        (ValueId[]){binary(pass, IR_COPYSIGN, fraction, number), whole}, 2);
}

static ValueId expand_sine_and_cosine(Expander *pass, const Value *value) {
    ValueId sine = unary(pass, IR_SIN, value->operands[0]);
    return new_stand_in(pass, value->type,
                        (ValueId[]){sine, unary(pass, IR_COS, value->operands[0])}, 2);
}

// For a type that the chip cannot compute in.
static ValueId expand_storage_float(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_FNEG:
    case IR_FABS:
    case IR_COPYSIGN: return change_sign_bit(pass, value);
    // A product of halves and a third half fit a double, so the sum is rounded only once.
    case IR_FMA: return compute_in(pass, value->type == TYPE_F16 ? TYPE_F64 : TYPE_F32, value);
    default: return compute_in(pass, TYPE_F32, value);
    }
}

static ValueId expand_native_float(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_FSUB:
        if (!type_is_vector(value->type))
            return ALREADY_LEGAL;
        return flagged(pass, IR_FADD, value->operands[0], unary(pass, IR_FNEG, value->operands[1]),
                       value->flags);
    case IR_FMULADD: return expand_multiply_add(pass, value);
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_MINIMUMNUM:
    case IR_MAXIMUMNUM: return expand_number_extremum(pass, value);
    case IR_MINIMUM:
    case IR_MAXIMUM: return expand_strict_extremum(pass, value);
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUNDEVEN: return expand_rounding(pass, value);
    case IR_ROUND: return round_half_away(pass, value->operands[0]);
    case IR_LDEXP: return expand_scaling(pass, value);
    case IR_SQRT: return expand_square_root(pass, value);
    case IR_FDIV: return expand_float_division(pass, value);
    case IR_FREM:
        return value->type == TYPE_F16 ? compute_in(pass, TYPE_F32, value)
                                       : expand_float_division(pass, value);
    case IR_POWI:
        return value->type == TYPE_F16 ? compute_in(pass, TYPE_F32, value)
                                       : expand_transcendental(pass, value);
    case IR_POW:
    case IR_EXP:
    case IR_EXP2:
    case IR_EXP10:
    case IR_LOG:
    case IR_LOG2:
    case IR_LOG10:
    case IR_SIN:
    case IR_COS: return expand_transcendental(pass, value);
    default: return ALREADY_LEGAL;
    }
}

ValueId expand_float(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_IS_FPCLASS: return expand_class_test(pass, value);
    case IR_FREXP: return expand_fraction_and_exponent(pass, value);
    case IR_MODF: return expand_fraction_and_whole(pass, value);
    case IR_SINCOS: return expand_sine_and_cosine(pass, value);
    default:
        return has_arithmetic(pass, type_of(pass, value->operands[0]))
                   ? expand_native_float(pass, value)
                   : expand_storage_float(pass, value);
    }
}

// Constant folding. Where LLVM gives poison, any answer will do; shifts take their amount modulo
// the width, as legal IR asks. Floats are worked out in double and rounded once more, which for the
// four basic operations gives the correctly rounded narrower result. Whatever involves a NaN, or a
// denormal that the function's mode may flush, is left for the chip.
#include "base/floats.h"
#include "opt/rules.h"

enum {
    MAX_LDEXP_STEP = 300, // Takes no float or half beyond the normal range of a double.
};

static uint64_t reverse_units(uint64_t bits, unsigned width, unsigned unit) {
    uint64_t reversed = 0;
    for (unsigned at = 0; at < width; at += unit)
        reversed = reversed << unit | (bits >> at & low_bits(unit));
    return reversed;
}

static uint64_t divide(Op op, const Value *left, const Value *right) {
    if (right->bits == 0)
        return 0;
    if (op == IR_UDIV || op == IR_UREM)
        return op == IR_UDIV ? left->bits / right->bits : left->bits % right->bits;
    if (value_signed(right) == -1) // The host would trap on the most negative dividend.
        return op == IR_SDIV ? -left->bits : 0;
    return (uint64_t)(op == IR_SDIV ? value_signed(left) / value_signed(right)
                                    : value_signed(left) % value_signed(right));
}

static uint64_t funnel_shift(Op op, uint64_t high, uint64_t low, uint64_t amount, unsigned width) {
    amount %= width;
    if (amount == 0)
        return op == IR_FSHL ? high : low;
    uint64_t left = op == IR_FSHL ? amount : width - amount;
    return high << left | low >> (width - left);
}

static bool compute_integer(const Function *function, const Value *value, uint64_t *result) {
    const Value *left = ir_operand(function, value, 0);
    const Value *right = ir_operand(function, value, value->operand_count > 1);
    uint64_t a = left->bits;
    uint64_t b = right->bits;
    unsigned width = type_bits(left->type);
    switch (value->op) {
    case IR_ADD: *result = a + b; break;
    case IR_SUB: *result = a - b; break;
    case IR_MUL: *result = a * b; break;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: *result = divide(value->op, left, right); break;
    case IR_SHL: *result = a << b % width; break;
    case IR_LSHR: *result = a >> b % width; break;
    case IR_ASHR: *result = (uint64_t)(value_signed(left) >> b % width); break;
    case IR_AND: *result = a & b; break;
    case IR_OR: *result = a | b; break;
    case IR_XOR: *result = a ^ b; break;
    case IR_ICMP: *result = icmp_holds(value->predicate, left, right); break;
    case IR_FREEZE:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_PTRTOINT:
    case IR_INTTOPTR: *result = a; break;
    case IR_ANYEXT:
    case IR_SEXT: *result = (uint64_t)value_signed(left); break;
    case IR_SMIN: *result = value_signed(left) < value_signed(right) ? a : b; break;
    case IR_SMAX: *result = value_signed(left) > value_signed(right) ? a : b; break;
    case IR_UMIN: *result = MIN(a, b); break;
    case IR_UMAX: *result = MAX(a, b); break;
    case IR_ABS: *result = value_signed(left) < 0 ? -a : a; break;
    case IR_UADD_SAT: *result = a + MIN(b, low_bits(width) - a); break;
    case IR_USUB_SAT: *result = a - MIN(a, b); break;
    case IR_CTPOP: *result = count_ones(a); break;
    case IR_CTLZ: *result = width - bit_length(a); break;
    case IR_CTTZ: *result = MIN(trailing_zeros(a), width); break;
    case IR_FIND_HIGH_BIT: *result = a ? width - bit_length(a) : UINT64_MAX; break;
    case IR_FIND_LOW_BIT: *result = a ? trailing_zeros(a) : UINT64_MAX; break;
    case IR_BITREVERSE: *result = reverse_units(a, width, 1); break;
    case IR_BSWAP: *result = reverse_units(a, width, 8); break;
    case IR_FSHL:
    case IR_FSHR:
        *result = funnel_shift(value->op, a, b, ir_operand(function, value, 2)->bits, width);
        break;
    case IR_UMUL_HIGH: *result = a * b >> 32; break;
    case IR_SMUL_HIGH:
        *result = (uint64_t)value_signed(left) * (uint64_t)value_signed(right) >> 32;
        break;
    case IR_HW_MUL_U24:
        *result = (a & low_bits(MUL24_FACTOR_BITS)) * (b & low_bits(MUL24_FACTOR_BITS));
        break;
    case IR_HW_MUL_I24:
        *result = (uint64_t)(sign_extend(a, MUL24_FACTOR_BITS) * sign_extend(b, MUL24_FACTOR_BITS));
        break;
    default: return false;
    }
    return true;
}

ValueId evaluate_integer(Function *function, const Value *value) {
    uint64_t result;
    if (!compute_integer(function, value, &result))
        return NO_VALUE;
    return ir_constant(function, value->type, result);
}

static double magnitude(double number) {
    return double_from_bits(double_to_bits(number) & low_bits(63));
}

static bool is_negative(double number) {
    return double_to_bits(number) >> 63;
}

static double power_of_two(int64_t exponent) {
    return double_from_bits((uint64_t)(exponent + DOUBLE_EXPONENT_BIAS) << DOUBLE_FRACTION_BITS);
}

double least_normal(Type type) {
    if (type == TYPE_F16)
        return 0x1p-14;
    return type == TYPE_F64 ? 0x1p-1022 : 0x1p-126;
}

// Whether the chip treats the number, in that type, as the host does.
static bool is_dependable(const Function *function, Type type, double number) {
    if (number != number)
        return false;
    return surely_keeps_denormals(function->global, type) || number == 0 ||
           magnitude(number) >= least_normal(type);
}

static double round_to_integer(Op op, double number) {
    double size = magnitude(number);
    if (size >= power_of_two(DOUBLE_FRACTION_BITS))
        return number;
    uint64_t whole = (uint64_t)size;
    double fraction = size - (double)whole;
    if (op == IR_ROUND)
        whole += fraction >= 0.5;
    else if (op == IR_ROUNDEVEN)
        whole += fraction > 0.5 || (fraction == 0.5 && (whole & 1));
    else if (op != IR_FTRUNC)
        whole += fraction > 0 && is_negative(number) == (op == IR_FLOOR);
    return is_negative(number) ? -(double)whole : (double)whole;
}

// A double holds the product of two narrower floats. The sum must be exact too, or it would be
// rounded twice.
static bool fused_multiply_add(Type type, const double *numbers, double *result) {
    double product = numbers[0] * numbers[1];
    *result = product + numbers[2];
    return type != TYPE_F64 && *result - product == numbers[2] && *result - numbers[2] == product;
}

// As frexp counts it, for zero or a normal double.
static int64_t binary_exponent(double number) {
    int64_t biased = (int64_t)(double_to_bits(magnitude(number)) >> DOUBLE_FRACTION_BITS);
    return number == 0 ? 0 : biased - DOUBLE_EXPONENT_BIAS + 1;
}

static bool is_finite_float(const Value *constant) {
    return constant->type == TYPE_F32 && magnitude(value_float(constant)) < 0x1p128;
}

static bool compute_float(const Function *function, const Value *value, const double *numbers,
                          double *result) {
    double a = numbers[0];
    double b = numbers[1];
    bool a_is_lower = a < b || (a == b && is_negative(a));
    switch (value->op) {
    case IR_FADD: *result = a + b; break;
    case IR_FSUB: *result = a - b; break;
    case IR_FMUL: *result = a * b; break;
    case IR_FDIV: *result = b == 0 ? 0 : a / b; return b != 0;
    case IR_HW_RCP: // The chip is exact only for powers of two.
        *result = a == 0 ? 0 : 1 / a;
        return a != 0 && double_fraction(a) == 0 && magnitude(a) < 0x1p14 && magnitude(a) > 0x1p-14;
    case IR_HW_FREXP_MANT:
        if (!is_finite_float(ir_operand(function, value, 0)))
            return false;
        *result = a * power_of_two(-binary_exponent(a));
        break;
    case IR_FMA:
    case IR_FMULADD: return fused_multiply_add(value->type, numbers, result);
    case IR_MINNUM:
    case IR_MINIMUM: *result = a_is_lower ? a : b; break;
    case IR_MAXNUM:
    case IR_MAXIMUM: *result = a_is_lower ? b : a; break;
    case IR_FREEZE:
    case IR_CANONICALIZE:
    case IR_FPEXT:
    case IR_FPTRUNC: *result = a; break;
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_ROUND:
    case IR_ROUNDEVEN: *result = round_to_integer(value->op, a); break;
    case IR_LDEXP: {
        int64_t exponent = value_signed(ir_operand(function, value, 1));
        if (value->type == TYPE_F64 || exponent < -MAX_LDEXP_STEP || exponent > MAX_LDEXP_STEP)
            return false;
        *result = a * power_of_two(exponent);
        break;
    }
    case IR_SITOFP:
    case IR_UITOFP: {
        const Value *source = ir_operand(function, value, 0);
        *result = value->op == IR_SITOFP ? (double)value_signed(source) : (double)source->bits;
        return value->type == TYPE_F64 || magnitude(*result) < 0x1p53;
    }
    default: return false;
    }
    return true;
}

// Out of range, the chip saturates, and expansions count on that.
static ValueId evaluate_conversion(Function *function, const Value *value, double number) {
    unsigned width = type_bits(value->type);
    bool is_signed = value->op == IR_FPTOSI;
    double limit = power_of_two(width - is_signed);
    if (number >= limit || (is_signed ? number < -limit : number <= -1))
        return NO_VALUE;
    return ir_constant(function, value->type,
                       is_signed ? (uint64_t)(int64_t)number : (uint64_t)number);
}

static ValueId evaluate_sign_change(Function *function, const Value *value) {
    uint64_t sign = UINT64_C(1) << (type_bits(value->type) - 1);
    uint64_t bits = ir_operand(function, value, 0)->bits;
    if (value->op == IR_FNEG)
        return ir_constant(function, value->type, bits ^ sign);
    bool negative = value->op == IR_COPYSIGN && value_signed(ir_operand(function, value, 1)) < 0;
    return ir_constant(function, value->type, negative ? bits | sign : bits & ~sign);
}

ValueId evaluate_float(Function *function, const Value *value) {
    if (value->op == IR_FNEG || value->op == IR_FABS || value->op == IR_COPYSIGN)
        return evaluate_sign_change(function, value);
    double numbers[3] = {0};
    for (uint32_t i = 0; i < MIN(value->operand_count, COUNT_OF(numbers)); i++) {
        const Value *operand = ir_operand(function, value, i);
        if (!type_is_float(operand->type))
            continue;
        numbers[i] = value_float(operand);
        if (!is_dependable(function, operand->type, numbers[i]))
            return NO_VALUE;
    }
    if (value->op == IR_FCMP) {
        unsigned outcome = outcome_of(numbers[0] < numbers[1], numbers[0] == numbers[1]);
        return ir_constant(function, TYPE_I1, (value->predicate & outcome) != 0);
    }
    if (value->op == IR_HW_FREXP_EXP && is_finite_float(ir_operand(function, value, 0)))
        return ir_constant(function, value->type, (uint64_t)binary_exponent(numbers[0]));
    if (value->op == IR_FPTOSI || value->op == IR_FPTOUI)
        return evaluate_conversion(function, value, numbers[0]);
    double result;
    if (!compute_float(function, value, numbers, &result) ||
        !is_dependable(function, value->type, result))
        return NO_VALUE;
    return ir_float_constant(function, value->type, result);
}

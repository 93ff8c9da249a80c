// Float identities. Those that need a fast-math flag ask for it. As in LLVM, an operation that goes
// away need not have quietened a NaN or flushed a denormal; only canonicalize promises that.
#include "base/floats.h"
#include "ir/float_bound.h"
#include "opt/rules.h"

#include <math.h>

static bool has_flags(const Value *value, unsigned flags) {
    return (value->flags & flags) == flags;
}

static bool is_number(const Value *value, double number) {
    return value_is_constant(value) && double_to_bits(value_float(value)) == double_to_bits(number);
}

// Whether the operand is that zero, or the other one where the sign does not matter to the user.
static bool is_zero_for(const Value *user, const Value *operand, double zero) {
    return is_number(operand, zero) || (has_flags(user, FLAG_NSZ) && is_number(operand, -zero));
}

static ValueId negate(Folder *folder, ValueId id) {
    return fold_unary(folder, IR_FNEG, id, 0);
}

static bool is_free_to_negate(const Value *value) {
    return value->op == IR_FNEG || value_is_constant(value);
}

// (x op a) op b, with the constants combined.
static ValueId regroup_constants(Folder *folder, const Value *value) {
    const Value *inner = operand_of(folder, value, 0);
    uint64_t unused;
    if (!has_flags(value, FLAG_REASSOC | FLAG_NSZ) || !has_flags(inner, FLAG_REASSOC | FLAG_NSZ) ||
        !match_constant_right(folder, inner, value->op, &unused) ||
        !value_is_constant(operand_of(folder, value, 1)))
        return NO_VALUE;
    Value combination = *value;
    combination.operands = (ValueId[]){inner->operands[1], value->operands[1]};
    ValueId constant = evaluate_float(folder_function(folder), &combination);
    if (!constant)
        return NO_VALUE;
    double number = value_float(ir_value(folder_function(folder), constant));
    if (number * 2 == number) // It overflowed, or vanished.
        return NO_VALUE;
    return fold_binary(folder, value->op, inner->operands[0], constant,
                       value->flags & inner->flags);
}

// Beside such a constant a denormal float counts for nothing, and no sum with it is denormal.
static bool adds_ordinary_constant(const Folder *folder, const Value *sum) {
    return sum->op == IR_FADD && sum->type == TYPE_F32 &&
           value_is_constant(operand_of(folder, sum, 1)) &&
           fabs(value_float(operand_of(folder, sum, 1))) > 0x1p-100;
}

// The hardware's power of two, which flushes, will then do. That is the heart of every sigmoid.
static ValueId add_to_power(Folder *folder, const Value *sum) {
    const Value *power = operand_of(folder, sum, 0);
    if (power->op != IR_EXP2 || !adds_ordinary_constant(folder, sum))
        return NO_VALUE;
    return fold_binary(folder, IR_FADD, fold_unary(folder, IR_HW_EXP2, power->operands[0], 0),
                       sum->operands[1], sum->flags);
}

// The sign of a zero exponent does not matter, so (0 - x) * c is x * -c.
static ValueId simplify_power(Folder *folder, const Value *power, const Value *product) {
    if (product->op != IR_FMUL || !value_is_constant(operand_of(folder, product, 1)))
        return NO_VALUE;
    const Value *difference = operand_of(folder, product, 0);
    if (difference->op != IR_FSUB || !is_number(operand_of(folder, difference, 0), 0.0))
        return NO_VALUE;
    ValueId exponent = fold_binary(folder, IR_FMUL, difference->operands[1],
                                   negate(folder, product->operands[1]), product->flags);
    return fold_like(folder, power, power->type, &exponent);
}

static ValueId simplify_fadd(Folder *folder, const Value *value) {
    if (is_zero_for(value, operand_of(folder, value, 1), -0.0))
        return value->operands[0];
    for (uint32_t side = 0; side < 2; side++) {
        const Value *term = operand_of(folder, value, 1 - side);
        if (term->op == IR_FNEG)
            return fold_binary(folder, IR_FSUB, value->operands[side], term->operands[0],
                               value->flags);
    }
    ValueId simpler = add_to_power(folder, value);
    return simpler ? simpler : regroup_constants(folder, value);
}

static ValueId simplify_fsub(Folder *folder, const Value *value) {
    const Value *right = operand_of(folder, value, 1);
    if (is_zero_for(value, right, 0.0))
        return value->operands[0];
    if (is_zero_for(value, operand_of(folder, value, 0), -0.0))
        return negate(folder, value->operands[1]);
    if (right->op == IR_FNEG)
        return fold_binary(folder, IR_FADD, value->operands[0], right->operands[0], value->flags);
    return NO_VALUE;
}

// In a product or a quotient, a negation cancels against another or goes into a constant.
static ValueId cancel_negations(Folder *folder, const Value *value) {
    const Value *left = operand_of(folder, value, 0);
    const Value *right = operand_of(folder, value, 1);
    if (left->op != IR_FNEG || !is_free_to_negate(right))
        return NO_VALUE;
    ValueId operands[] = {left->operands[0], negate(folder, value->operands[1]),
                          value->operands[value->operand_count - 1]};
    return fold_like(folder, value, value->type, operands);
}

static ValueId simplify_fmul(Folder *folder, const Value *value) {
    const Value *right = operand_of(folder, value, 1);
    if (is_number(right, 1.0))
        return value->operands[0];
    if (is_number(right, -1.0))
        return negate(folder, value->operands[0]);
    if (has_flags(value, FLAG_NNAN | FLAG_NSZ) && is_zero_for(value, right, 0.0))
        return value->operands[1];
    ValueId simpler = cancel_negations(folder, value);
    return simpler ? simpler : regroup_constants(folder, value);
}

// Whether both the number and its reciprocal are normal.
static bool has_normal_reciprocal(Type type, double number) {
    double size = number < 0 ? -number : number;
    return size >= least_normal(type) && size <= 1 / least_normal(type);
}

// An approximate division by a root makes the two one reciprocal root. That takes a denormal for
// zero, which only the root's own flags can allow.
static ValueId divide_by_root(Folder *folder, const Value *division, const Value *root) {
    bool may_flush =
        has_flags(root, FLAG_AFN) ||
        !(folder_function(folder)->global->attributes.f32_denormals & DENORMALS_READ) ||
        adds_ordinary_constant(folder, operand_of(folder, root, 0));
    if (division->type != TYPE_F32 || !has_flags(division, FLAG_AFN | FLAG_CONTRACT) || !may_flush)
        return NO_VALUE;
    return fold_binary(folder, IR_FMUL, division->operands[0],
                       fold_unary(folder, IR_HW_RSQ, root->operands[0], 0), division->flags);
}

static ValueId simplify_fdiv(Folder *folder, const Value *value) {
    const Value *right = operand_of(folder, value, 1);
    if (right->op == IR_SQRT)
        return divide_by_root(folder, value, right);
    if (!value_is_constant(right))
        return cancel_negations(folder, value);
    double divisor = value_float(right);
    bool is_exact = double_fraction(divisor) == 0;
    if ((!is_exact && !has_flags(value, FLAG_ARCP)) || !has_normal_reciprocal(value->type, divisor))
        return NO_VALUE;
    return fold_binary(folder, IR_FMUL, value->operands[0],
                       ir_float_constant(folder_function(folder), value->type, 1 / divisor),
                       value->flags);
}

static ValueId simplify_fma(Folder *folder, const Value *value) {
    const ValueId *operands = value->operands;
    if (is_number(operand_of(folder, value, 1), 1.0))
        return fold_binary(folder, IR_FADD, operands[0], operands[2], value->flags);
    if (is_number(operand_of(folder, value, 1), -1.0))
        return fold_binary(folder, IR_FSUB, operands[2], operands[0], value->flags);
    if (is_zero_for(value, operand_of(folder, value, 2), -0.0))
        return fold_binary(folder, IR_FMUL, operands[0], operands[1],
                           value->flags & ~(unsigned)FLAG_CONTRACT);
    return cancel_negations(folder, value);
}

static ValueId simplify_fcmp(Folder *folder, const Value *value) {
    const Value *left = operand_of(folder, value, 0);
    const Value *right = operand_of(folder, value, 1);
    if (value->predicate == FCMP_FALSE || value->predicate == FCMP_TRUE)
        return constant_like(folder, value, value->predicate == FCMP_TRUE);
    if (left->op != IR_FNEG || !is_free_to_negate(right) || value_is(right, 0))
        return NO_VALUE;
    return fold_like(folder, value, value->type,
                     (ValueId[]){negate(folder, value->operands[1]), left->operands[0]});
}

// The expansion has yet to deal with signalling NaNs. A select keeps a denormal in any mode, and
// maxnum does not.
ValueId select_float_bound(Folder *folder, const Value *select) {
    if (folder->mode != FOLD_GENERIC || (select->type != TYPE_F32 && select->type != TYPE_F16) ||
        !surely_keeps_denormals(folder_function(folder)->global, select->type))
        return NO_VALUE;
    FloatBound found = match_float_bound(folder_function(folder), select);
    return found.op == IR_NONE ? NO_VALUE
                               : fold_binary(folder, found.op, found.number, found.bound, 0);
}

static ValueId simplify_fneg(Folder *folder, const Value *operand) {
    if (operand->op == IR_FNEG)
        return operand->operands[0];
    if (operand->op != IR_SELECT || operand_of(folder, operand, 1)->op != IR_FNEG ||
        !is_free_to_negate(operand_of(folder, operand, 2)))
        return NO_VALUE;
    ValueId if_true = negate(folder, operand->operands[1]);
    return fold_select(folder, operand->operands[0], if_true, negate(folder, operand->operands[2]));
}

ValueId simplify_float(Folder *folder, const Value *value) {
    const Value *first = operand_of(folder, value, 0);
    if (value->flags & FLAG_KEEPS_DENORMALS)
        return NO_VALUE;
    switch (value->op) {
    case IR_FNEG: return simplify_fneg(folder, first);
    case IR_FABS:
        if (first->op == IR_FNEG || first->op == IR_FABS || first->op == IR_COPYSIGN)
            return fold_unary(folder, IR_FABS, first->operands[0], 0);
        return NO_VALUE;
    case IR_CANONICALIZE: return first->op == IR_CANONICALIZE ? value->operands[0] : NO_VALUE;
    case IR_EXP2: return simplify_power(folder, value, first);
    case IR_FADD: return simplify_fadd(folder, value);
    case IR_FSUB: return simplify_fsub(folder, value);
    case IR_FMUL: return simplify_fmul(folder, value);
    case IR_FDIV: return simplify_fdiv(folder, value);
    case IR_FCMP: return simplify_fcmp(folder, value);
    default: return simplify_fma(folder, value);
    }
}

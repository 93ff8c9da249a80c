// Building inside the expansion. Anything may be asked for, at any type: what is not legal is
// expanded on the spot, and the rest goes to the folder.
//
// C leaves the order of a call's arguments open, and the output must not depend on it. So at most
// one argument of a call may itself build something, constants included.
#ifndef WAVELC_EXPAND_EMIT_H
#define WAVELC_EXPAND_EMIT_H

#include "expand/expander.h"

static inline ValueId emit_legal(Expander *pass, const Value *value) {
    return fold_like(&pass->folder, value, value->type, value->operands);
}

// The operation of `model`, with its flags, predicate and so on, on as many other operands.
ValueId emit_like(Expander *pass, const Value *model, Type type, ValueId *operands);
ValueId emit_operation(Expander *pass, Op op, Type type, ValueId *operands, uint32_t count,
                       unsigned flags);

// An integer of any width, sign-extended if it has more than 64 bits.
ValueId integer_constant(Expander *pass, Type type, uint64_t bits);

static inline ValueId i32_constant(Expander *pass, uint64_t bits) {
    return ir_constant(pass->function, TYPE_I32, bits);
}

static inline ValueId float_like(Expander *pass, ValueId model, double number) {
    return ir_float_constant(pass->function, type_of(pass, model), number);
}

// A cast to the operand's own type gives the operand.
static inline ValueId cast(Expander *pass, Op op, Type type, ValueId operand) {
    if (type_of(pass, operand) == type)
        return operand;
    return emit_operation(pass, op, type, &operand, 1, 0);
}

// Truncates an integer, or widens it by `extension`, as it takes.
static inline ValueId resize(Expander *pass, Op extension, Type type, ValueId operand) {
    bool shrinks = type_bits(type) < type_bits(type_of(pass, operand));
    return cast(pass, shrinks ? IR_TRUNC : extension, type, operand);
}

// The following have the type of their first operand.

static inline ValueId unary(Expander *pass, Op op, ValueId operand) {
    return emit_operation(pass, op, type_of(pass, operand), &operand, 1, 0);
}

static inline ValueId flagged(Expander *pass, Op op, ValueId left, ValueId right, unsigned flags) {
    return emit_operation(pass, op, type_of(pass, left), (ValueId[]){left, right}, 2, flags);
}

static inline ValueId binary(Expander *pass, Op op, ValueId left, ValueId right) {
    return flagged(pass, op, left, right, 0);
}

static inline ValueId ternary(Expander *pass, Op op, ValueId first, ValueId second, ValueId third) {
    return emit_operation(pass, op, type_of(pass, first), (ValueId[]){first, second, third}, 3, 0);
}

static inline ValueId with_constant(Expander *pass, Op op, ValueId left, uint64_t right) {
    return binary(pass, op, left, integer_constant(pass, type_of(pass, left), right));
}

static inline ValueId with_float(Expander *pass, Op op, ValueId left, double right) {
    return binary(pass, op, left, float_like(pass, left, right));
}

static inline ValueId subtract_from(Expander *pass, uint64_t left, ValueId right) {
    return binary(pass, IR_SUB, integer_constant(pass, type_of(pass, right), left), right);
}

static inline ValueId complement(Expander *pass, ValueId operand) {
    return with_constant(pass, IR_XOR, operand, UINT64_MAX);
}

static inline ValueId magnitude_of(Expander *pass, ValueId integer) {
    return binary(pass, IR_ABS, integer, ir_constant(pass->function, TYPE_I1, 0));
}

// All ones if the integer is negative, else zero.
static inline ValueId sign_mask(Expander *pass, ValueId integer) {
    return with_constant(pass, IR_ASHR, integer, type_bits(type_of(pass, integer)) - 1);
}

// Negates where `mask` is all ones.
static inline ValueId apply_sign(Expander *pass, ValueId integer, ValueId mask) {
    return binary(pass, IR_SUB, binary(pass, IR_XOR, integer, mask), mask);
}

// addend - left * right, rounded once.
static inline ValueId residual(Expander *pass, ValueId left, ValueId right, ValueId addend) {
    return ternary(pass, IR_FMA, unary(pass, IR_FNEG, left), right, addend);
}

// IR_ICMP or IR_FCMP, by the type of the operands.
ValueId compare(Expander *pass, unsigned predicate, ValueId left, ValueId right);

static inline ValueId compare_with(Expander *pass, unsigned predicate, ValueId left,
                                   uint64_t right) {
    return compare(pass, predicate, left, integer_constant(pass, type_of(pass, left), right));
}

static inline ValueId compare_with_float(Expander *pass, unsigned predicate, ValueId left,
                                         double right) {
    return compare(pass, predicate, left, float_like(pass, left, right));
}

static inline ValueId choose(Expander *pass, ValueId condition, ValueId if_true, ValueId if_false) {
    return emit_operation(pass, IR_SELECT, type_of(pass, if_true),
                          (ValueId[]){condition, if_true, if_false}, 3, 0);
}

static inline ValueId choose_i32(Expander *pass, ValueId condition, int32_t if_true,
                                 int32_t if_false) {
    ValueId first = i32_constant(pass, (uint32_t)if_true);
    return choose(pass, condition, first, i32_constant(pass, (uint32_t)if_false));
}

static inline ValueId choose_float(Expander *pass, Type type, ValueId condition, double if_true,
                                   double if_false) {
    ValueId first = ir_float_constant(pass->function, type, if_true);
    return choose(pass, condition, first, float_like(pass, first, if_false));
}

// The masks of llvm.is.fpclass, which are also the hardware's.
enum {
    FLOAT_IS_NAN = 0x3,
    FLOAT_IS_INFINITE = 0x204,
    FLOAT_IS_PLUS_INFINITY = 0x200,
    FLOAT_IS_ZERO = 0x60,
    FLOAT_IS_NEGATIVE_FINITE = 0x18, // Zero aside.
};

static inline ValueId is_of_class(Expander *pass, ValueId number, unsigned mask) {
    return emit_operation(pass, IR_HW_CLASS, TYPE_I1, (ValueId[]){number, i32_constant(pass, mask)},
                          2, 0);
}

#endif

// Square roots. They are correctly rounded unless `afn` or !fpmath asks for less. The hardware's
// root and reciprocal root are good to one unit in the last place for half and float, where they
// flush float denormals, and to about half the digits for double.
#include "expand/emit.h"

static ValueId float_neighbour(Expander *pass, ValueId number, int step) {
    ValueId bits = with_constant(pass, IR_ADD, dword_of(pass, number, 0), (uint64_t)step);
    return cast(pass, IR_BITCAST, TYPE_F32, bits);
}

// The root is the hardware's or one of its neighbours, and the signs of two residuals say which.
// Those may be denormal.
static ValueId root_among_neighbours(Expander *pass, ValueId number) {
    ValueId root = unary(pass, IR_HW_SQRT, number);
    ValueId below = float_neighbour(pass, root, -1);
    ValueId above = float_neighbour(pass, root, 1);
    ValueId is_high = compare_with_float(pass, FCMP_OLE, residual(pass, below, root, number), 0);
    ValueId is_low = compare_with_float(pass, FCMP_OGT, residual(pass, above, root, number), 0);
    return choose(pass, is_low, above, choose(pass, is_high, below, root));
}

// Goldschmidt's iteration on the root and half its reciprocal, then Newton's on the root.
static ValueId root_by_iteration(Expander *pass, ValueId number) {
    ValueId estimate = unary(pass, IR_HW_RSQ, number);
    ValueId root = binary(pass, IR_FMUL, number, estimate);
    ValueId half_inverse = with_float(pass, IR_FMUL, estimate, 0.5);
    ValueId error = residual(pass, half_inverse, root, float_like(pass, number, 0.5));
    root = ternary(pass, IR_FMA, root, error, root);
    half_inverse = ternary(pass, IR_FMA, half_inverse, error, half_inverse);
    for (unsigned round = 0; round < (type_of(pass, number) == TYPE_F64 ? 2U : 1U); round++)
        root = ternary(pass, IR_FMA, residual(pass, root, root, number), half_inverse, root);
    return choose(pass, is_of_class(pass, number, FLOAT_IS_ZERO | FLOAT_IS_PLUS_INFINITY), number,
                  root);
}

ValueId expand_square_root(Expander *pass, const Value *value) {
    ValueId number = value->operands[0];
    bool is_float = value->type == TYPE_F32;
    bool is_loose = is_float && value->max_ulps >= 1;
    if (value->type == TYPE_F16 || (is_float && (value->flags & FLAG_AFN)) ||
        (is_loose && !keeps_f32_denormals(pass)))
        return emit_operation(pass, IR_HW_SQRT, value->type, &number, 1, value->flags);

    // Small numbers are scaled up by an even power of two, to keep clear of denormals.
    int32_t scale = is_float ? 32 : 256;
    ValueId is_small = compare_with_float(pass, FCMP_OLT, number, is_float ? 0x1p-96 : 0x1p-767);
    number = binary(pass, IR_LDEXP, number, choose_i32(pass, is_small, scale, 0));
    ValueId root;
    if (is_loose)
        root = unary(pass, IR_HW_SQRT, number);
    else if (is_float && surely_keeps_denormals(pass->function->global, TYPE_F32))
        root = root_among_neighbours(pass, number);
    else
        root = root_by_iteration(pass, number);
    return binary(pass, IR_LDEXP, root, choose_i32(pass, is_small, -scale / 2, 0));
}

// The AMDGPU intrinsics that are short for other operations.
#include "expand/emit.h"
#include "ir/buffer.h"

#include <float.h>

enum {
    FIRST_INTEGER_PREDICATE = 32 // In LLVM's numbering.
};

// A predicate of the wrong kind gives poison.
static ValueId expand_wave_compare(Expander *pass, const Value *value) {
    static const uint8_t integer_predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_UGT, ICMP_UGE, ICMP_ULT,
                                                 ICMP_ULE, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE};
    Type type = type_of(pass, value->operands[0]);
    if (type_is_aggregate(type) || type_is_vector(type))
        refuse_operation(pass, value, type);
    uint64_t predicate = ir_operand(pass->function, value, 2)->bits;
    if (value->op == IR_WAVE_ICMP) {
        predicate -= FIRST_INTEGER_PREDICATE;
        if (predicate >= COUNT_OF(integer_predicates) || type_is_float(type))
            return ir_undef(pass->function, value->type);
        predicate = integer_predicates[predicate];
    } else if (predicate > FCMP_TRUE) {
        return ir_undef(pass->function, value->type);
    }
    ValueId holds = compare(pass, (unsigned)predicate, value->operands[0], value->operands[1]);
    return emit_operation(pass, IR_BALLOT, value->type, &holds, 1, 0);
}

static ValueId expand_clamped_inverse_root(Expander *pass, const Value *value) {
    if (value->type != TYPE_F32 && value->type != TYPE_F64)
        refuse_operation(pass, value, value->type);
    double largest = value->type == TYPE_F32 ? FLT_MAX : DBL_MAX;
    ValueId root = unary(pass, IR_HW_RSQ, value->operands[0]);
    return with_float(pass, IR_MAXNUM, with_float(pass, IR_MINNUM, root, largest), -largest);
}

// A huge divisor is scaled down first, since its reciprocal would be flushed to zero.
static ValueId expand_fast_division(Expander *pass, const Value *value) {
    ValueId divisor = value->operands[1];
    ValueId is_huge = compare_with_float(pass, FCMP_OGT, unary(pass, IR_FABS, divisor), 0x1p96);
    ValueId scale = choose_float(pass, TYPE_F32, is_huge, 0x1p-32, 1);
    ValueId reciprocal = unary(pass, IR_HW_RCP, binary(pass, IR_FMUL, divisor, scale));
    return binary(pass, IR_FMUL, scale, binary(pass, IR_FMUL, value->operands[0], reciprocal));
}

ValueId expand_intrinsic(Expander *pass, const Value *value) {
    if (op_is_buffer_access(value->op))
        return expand_buffer_access(pass, value);
    switch (value->op) {
    case IR_MAKE_BUFFER_RESOURCE: return expand_buffer_resource(pass, value);
    case IR_WAVE_ICMP:
    case IR_WAVE_FCMP: return expand_wave_compare(pass, value);
    case IR_RSQ_CLAMP: return expand_clamped_inverse_root(pass, value);
    case IR_FAST_DIVISION: return expand_fast_division(pass, value);
    default: return expand_boundary(pass, value);
    }
}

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

// The wave visits its active lanes one by one.
static ValueId expand_wave_reduction(Expander *pass, const Value *value) {
    static const uint16_t steps[] = {IR_ADD,  IR_SUB,  IR_AND,  IR_OR,  IR_XOR,
                                     IR_SMIN, IR_SMAX, IR_UMIN, IR_UMAX};
    Op step = steps[value->op - IR_WAVE_REDUCE_ADD];
    Type type = value->type;
    if (type != TYPE_I32 && type != TYPE_I64)
        refuse_operation(pass, value, type);
    // Any lane's value is a neutral start where repeating a value changes nothing.
    ValueId start = step == IR_ADD || step == IR_SUB || step == IR_XOR
                        ? ir_zero(pass->function, type)
                        : unary(pass, IR_READFIRSTLANE, value->operands[0]);
    ValueId all = ir_constant(pass->function, TYPE_I1, 1);
    ValueId active =
        emit_operation(pass, IR_BALLOT, integer_type(pass->chip->wave_size), &all, 1, 0);

    Region loop = open_loop(pass);
    LoopVariable lanes = loop_variable(pass, loop, active);
    LoopVariable total = loop_variable(pass, loop, start);
    ValueId lane = resize(pass, IR_ZEXT, TYPE_I32, binary(pass, IR_CTTZ, lanes.value, all));
    ValueId sum =
        binary(pass, step, total.value, binary(pass, IR_READLANE, value->operands[0], lane));
    ValueId rest = binary(pass, IR_AND, lanes.value, with_constant(pass, IR_SUB, lanes.value, 1));
    close_loop(pass, loop, compare_with(pass, ICMP_NE, rest, 0));
    set_next_value(pass, lanes, rest);
    set_next_value(pass, total, sum);
    return sum;
}

static ValueId expand_lane_swap(Expander *pass, const Value *value) {
    Type type = value->type;
    if (!type_is_aggregate(type) || count_members(pass, type) != 2 ||
        type_member(pass->types, type, 0) != TYPE_I32 ||
        type_member(pass->types, type, 1) != TYPE_I32)
        refuse_operation(pass, value, type);
    Value swap = *value;
    swap.type = dwords_type(2);
    return assemble_members(pass, type, dwords_of(pass, emit_legal(pass, &swap), IR_ANYEXT));
}

ValueId expand_intrinsic(Expander *pass, const Value *value) {
    if (op_is_buffer_access(value->op))
        return expand_buffer_access(pass, value);
    if (value->op >= IR_WAVE_REDUCE_ADD && value->op <= IR_WAVE_REDUCE_UMAX)
        return expand_wave_reduction(pass, value);
    switch (value->op) {
    case IR_PERMLANE16_SWAP:
    case IR_PERMLANE32_SWAP: return expand_lane_swap(pass, value);
    case IR_MAKE_BUFFER_RESOURCE: return expand_buffer_resource(pass, value);
    case IR_WAVE_ICMP:
    case IR_WAVE_FCMP: return expand_wave_compare(pass, value);
    case IR_CAST_NON_NULL:
        if (value->type == type_of(pass, value->operands[0]))
            return value->operands[0];
        return emit_operation(pass, IR_ADDRSPACECAST, value->type, value->operands, 1,
                              FLAG_NON_NEGATIVE);
    case IR_RSQ_CLAMP: return expand_clamped_inverse_root(pass, value);
    case IR_FAST_DIVISION: return expand_fast_division(pass, value);
    default: return expand_boundary(pass, value);
    }
}

// The AMDGPU intrinsics that are short for other operations.
#include "expand/emit.h"
#include "ir/buffer.h"
#include "isa/hardware_registers.h"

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

static ValueId lanes_where(Expander *pass, ValueId condition) {
    return emit_operation(pass, IR_BALLOT, integer_type(pass->chip->wave_size), &condition, 1, 0);
}

static ValueId active_lanes(Expander *pass) {
    return lanes_where(pass, ir_constant(pass->function, TYPE_I1, 1));
}

static ValueId first_lane_of(Expander *pass, ValueId lanes) {
    ValueId is_never_zero = ir_constant(pass->function, TYPE_I1, 1);
    return resize(pass, IR_ZEXT, TYPE_I32, binary(pass, IR_CTTZ, lanes, is_never_zero));
}

// Any lane's value will do where repeating a value changes nothing.
static ValueId neutral_start(Expander *pass, Op step, ValueId operand) {
    if (step == IR_FADD)
        return float_like(pass, operand, -0.0);
    if (step == IR_ADD || step == IR_SUB || step == IR_XOR || step == IR_FSUB)
        return ir_zero(pass->function, type_of(pass, operand));
    return unary(pass, IR_READFIRSTLANE, operand);
}

// The wave visits its active lanes one by one.
static ValueId expand_wave_reduction(Expander *pass, const Value *value) {
    static const uint16_t steps[] = {IR_ADD,  IR_SUB,    IR_AND,   IR_OR,   IR_XOR,
                                     IR_SMIN, IR_SMAX,   IR_UMIN,  IR_UMAX, IR_FADD,
                                     IR_FSUB, IR_MINNUM, IR_MAXNUM};
    Op step = steps[value->op - IR_WAVE_REDUCE_ADD];
    Type type = value->type;
    if (type_is_vector(type) || (type_bits(type) != 32 && type_bits(type) != 64))
        refuse_operation(pass, value, type);
    ValueId start = neutral_start(pass, step, value->operands[0]);
    ValueId active = active_lanes(pass);

    Region loop = open_loop(pass);
    LoopVariable lanes = loop_variable(pass, loop, active);
    LoopVariable total = loop_variable(pass, loop, start);
    ValueId lane = first_lane_of(pass, lanes.value);
    ValueId sum =
        binary(pass, step, total.value, binary(pass, IR_READLANE, value->operands[0], lane));
    ValueId rest = binary(pass, IR_AND, lanes.value, with_constant(pass, IR_SUB, lanes.value, 1));
    close_loop(pass, loop, compare_with(pass, ICMP_NE, rest, 0));
    set_next_value(pass, lanes, rest);
    set_next_value(pass, total, sum);
    return sum;
}

// Where ds_bpermute does not reach the whole wave, each round serves all who want the same lane.
static ValueId expand_wave_shuffle(Expander *pass, const Value *value) {
    const Chip *chip = pass->chip;
    if (value->type != TYPE_I32)
        return expand_boundary(pass, value);
    ValueId word = value->operands[0];
    ValueId wanted = value->operands[1];
    if (chip_has_opcode(chip, OP_DS_BPERMUTE_B32) &&
        (chip->wave_size == 32 || !chip_has(chip, FEATURE_WAVE32)))
        return binary(pass, IR_DS_BPERMUTE, with_constant(pass, IR_SHL, wanted, 2), word);
    ValueId active = active_lanes(pass);
    Region loop = open_loop(pass);
    LoopVariable waiting = loop_variable(pass, loop, active);
    LoopVariable result = loop_variable(pass, loop, word);
    ValueId source = binary(pass, IR_READLANE, wanted, first_lane_of(pass, waiting.value));
    ValueId is_served = compare(pass, ICMP_EQ, wanted, source);
    ValueId next = choose(pass, is_served, binary(pass, IR_READLANE, word, source), result.value);
    ValueId rest =
        binary(pass, IR_AND, waiting.value, complement(pass, lanes_where(pass, is_served)));
    close_loop(pass, loop, compare_with(pass, ICMP_NE, rest, 0));
    set_next_value(pass, waiting, rest);
    set_next_value(pass, result, next);
    return next;
}

static ValueId expand_quad_vote(Expander *pass, const Value *value) {
    ValueId quads = unary(pass, IR_S_WQM_B32, lanes_where(pass, value->operands[0]));
    return emit_operation(pass, IR_INVERSE_BALLOT, TYPE_I1, &quads, 1, 0);
}

// In a kernel, a lane that is killed simply returns.
static ValueId expand_kill(Expander *pass, const Value *value) {
    if (!global_is_kernel(pass->function->global))
        fail_at(ir_failure(pass->function), value->position,
                "'llvm.amdgcn.kill' is supported only in a kernel");
    Region guard = open_guard(pass, complement(pass, value->operands[0]));
    build(&pass->folder.builder, IR_RET, TYPE_VOID, NULL, 0);
    pass->folder.builder.block = guard.after;
    return no_result(pass);
}

// A context switch makes the instruction fail, which it reports as a memory violation.
static ValueId retry_wave_sync(Expander *pass, const Value *value) {
    enum {
        VIOLATION_FIELD = HARDWARE_FIELD(HARDWARE_REGISTER_TRAP_STATUS, 8, 1)
    };
    ValueId field = i32_constant(pass, VIOLATION_FIELD);
    Region loop = open_loop(pass);
    emit_operation(pass, IR_S_SETREG_B32, TYPE_VOID, (ValueId[]){field, i32_constant(pass, 0)}, 2,
                   0);
    emit_legal(pass, value);
    close_loop(pass, loop, compare_with(pass, ICMP_NE, unary(pass, IR_S_GETREG_B32, field), 0));
    return no_result(pass);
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
    if (value->op >= IR_WAVE_REDUCE_ADD && value->op <= IR_WAVE_REDUCE_FMAX)
        return expand_wave_reduction(pass, value);
    if (value->op >= IR_GWS_INIT && value->op <= IR_GWS_SEMA_RELEASE_ALL &&
        chip_has(pass->chip, FEATURE_GWS_NEEDS_RETRY))
        return retry_wave_sync(pass, value);
    switch (value->op) {
    case IR_WAVE_SHUFFLE: return expand_wave_shuffle(pass, value);
    case IR_QUAD_VOTE: return expand_quad_vote(pass, value);
    case IR_KILL: return expand_kill(pass, value);
    case IR_SANITIZER_TRAP:
        fold_operation(&pass->folder, IR_TRAP, TYPE_VOID, NULL, 0, 0);
        return no_result(pass);
    case IR_GATHER:
    case IR_SCATTER: return expand_masked_access(pass, value);
    case IR_MEMSET_PATTERN: return expand_pattern_fill(pass, value);
    case IR_LOAD_TO_LDS:
        return is_fat_pointer(pass, value->operands[0])
                   ? load_to_lds_through_fat_pointer(pass, value)
                   : expand_boundary(pass, value);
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
    case IR_FAST_DIVISION:
        return divide_without_denormals(pass, value->operands[0], value->operands[1]);
    default: return expand_boundary(pass, value);
    }
}

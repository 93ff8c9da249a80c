// A padded convolution loads under a condition, a gate, and takes a constant where that fails. If
// an activation is fused in, its result is masked by the same condition again. That does nothing
// when the activation turns the one constant into the other.
#include "opt/rules.h"

enum {
    MAX_STEPS = 4, // From the gate's phi to the mask.
};

// Whether the result depends on the first operand alone, and is exactly what evaluation gives.
static bool is_step(const Folder *folder, const Value *value) {
    switch (value->op) {
    case IR_FPEXT:
    case IR_FPTRUNC:
    case IR_FABS:
    case IR_EXTRACT:
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_FCMP:
        return !(value->flags & (FLAG_NNAN | FLAG_NINF)) &&
               (value->operand_count == 1 || value_is_constant(operand_of(folder, value, 1)));
    default: return false;
    }
}

// The block that branches to the join or to an arm that leads there, and which successor that is.
static BlockId find_fork(const Function *function, BlockId join, uint32_t position,
                         uint32_t *side) {
    BlockId fork = ir_block(function, join)->predecessors.items[position];
    BlockId next = join;
    const Block *arm = ir_block(function, fork);
    if (arm->successors.count == 1 && arm->predecessors.count == 1) {
        next = fork;
        fork = arm->predecessors.items[0];
    }
    *side = ir_block(function, fork)->successors.items[0] != next;
    return fork;
}

// The operand that the phi has whenever the outcome holds, or NO_VALUE.
static ValueId decided_operand(const Folder *folder, const Value *phi, Outcome outcome) {
    const Function *function = folder_function(folder);
    if (phi->operand_count != 2 || ir_block(function, phi->block)->predecessors.count != 2)
        return NO_VALUE;
    uint32_t sides[2];
    BlockId fork = find_fork(function, phi->block, 0, &sides[0]);
    const Block *block = ir_block(function, fork);
    if (find_fork(function, phi->block, 1, &sides[1]) != fork || sides[0] == sides[1] ||
        block->body.count == 0 || ir_terminator(function, fork)->op != IR_COND_BR)
        return NO_VALUE;
    ValueId condition = ir_resolve(function, ir_terminator(function, fork)->operands[0]);
    for (uint32_t i = 0; i < 2; i++)
        if (phi->operands[i] && implies(folder, outcome, (Outcome){condition, sides[i] == 0}))
            return ir_resolve(function, phi->operands[i]);
    return NO_VALUE;
}

// The constant that a step makes of its operand, or NO_VALUE.
static ValueId take_step(Function *function, const Value *step, ValueId operand) {
    const Value *source = ir_value(function, operand);
    if (step->op == IR_EXTRACT) {
        if (source->op == IR_ZERO)
            return ir_zero(function, step->type);
        uint64_t index = ir_operand(function, step, 1)->bits;
        bool is_member = source->op == IR_BUILD && index < source->operand_count;
        return is_member ? ir_resolve(function, source->operands[index]) : NO_VALUE;
    }
    if (!value_is_constant(source) || !is_small_scalar(step->type))
        return NO_VALUE;
    Value on_constant = *step;
    on_constant.operands = (ValueId[]){operand, step->operands[step->operand_count - 1]};
    return evaluate_float(function, &on_constant);
}

bool is_masked_by_gate(Folder *folder, ValueId id, Outcome outcome, ValueId constant) {
    Function *function = folder_function(folder);
    // Only a pass that leaves the graph alone has dominators.
    if (folder->mode != FOLD_GENERIC || !folder->dominators ||
        !value_is_constant(ir_value(function, constant)))
        return false;
    const Value *steps[MAX_STEPS];
    uint32_t count = 0;
    const Value *source = ir_value(function, id);
    for (; count < MAX_STEPS && is_step(folder, source); source = operand_of(folder, source, 0))
        steps[count++] = source;
    ValueId result = source->op == IR_PHI ? decided_operand(folder, source, outcome) : NO_VALUE;
    while (result && count)
        result = take_step(function, steps[--count], result);
    return result == constant;
}

#include "read/controls.h"

#include "ir/cfg.h"
#include "ir/dead_code.h"

enum {
    // A round is needed for each phi that a choice passes through on its way to a branch.
    MAX_ROUNDS = 8
};

static bool is_small_integer(Type type) {
    return type_is_scalar_integer(type) && type_bits(type) <= 64;
}

static ValueId load_control(Function *function, const Value *load) {
    const Value *address = ir_operand(function, load, 0);
    if (address->op != IR_GLOBAL || value_has_effects(load))
        return NO_VALUE;
    const Global *control = module_global(function->module, address->index);
    if (!is_library_control(control) || control->value_type != load->type)
        return NO_VALUE;
    uint64_t bits = 0;
    for (unsigned bit = 0; control->contents && bit < type_bits(load->type); bit += 8)
        bits |= (uint64_t)control->contents[bit / 8] << bit;
    return ir_constant(function, load->type, bits);
}

static ValueId fold_constants(Function *function, const Value *value) {
    const Value *left = ir_operand(function, value, 0);
    const Value *right = ir_operand(function, value, value->operand_count - 1);
    uint64_t bits;
    switch (value->op) {
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_FREEZE: bits = left->bits; break;
    case IR_SEXT: bits = (uint64_t)value_signed(left); break;
    case IR_ADD: bits = left->bits + right->bits; break;
    case IR_SUB: bits = left->bits - right->bits; break;
    case IR_AND: bits = left->bits & right->bits; break;
    case IR_OR: bits = left->bits | right->bits; break;
    case IR_XOR: bits = left->bits ^ right->bits; break;
    case IR_ICMP: bits = icmp_holds(value->predicate, left, right); break;
    default: return NO_VALUE;
    }
    return ir_constant(function, value->type, bits);
}

// For 'and' and 'or' of booleans, of which one is known.
static ValueId fold_logic(const Function *function, const Value *value) {
    for (uint32_t side = 0; side < 2; side++) {
        const Value *known = ir_operand(function, value, side);
        if (value_is_constant(known))
            return value->operands[known->bits == (value->op == IR_OR) ? side : 1 - side];
    }
    return NO_VALUE;
}

static ValueId fold_value(Function *function, const Value *value) {
    if (value->op == IR_SELECT) {
        const Value *condition = ir_operand(function, value, 0);
        if (value_is_constant(condition))
            return value->operands[condition->bits ? 1 : 2];
        return value->operands[1] == value->operands[2] ? value->operands[1] : NO_VALUE;
    }
    if (!is_small_integer(value->type))
        return NO_VALUE;
    if (value->op == IR_WAVEFRONT_SIZE)
        return ir_constant(function, value->type, function->chip->wave_size);
    if (value->op == IR_LOAD)
        return load_control(function, value);
    if (value->type == TYPE_I1 && (value->op == IR_AND || value->op == IR_OR))
        return fold_logic(function, value);
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!value_is_constant(ir_operand(function, value, i)))
            return NO_VALUE;
    return value->operand_count ? fold_constants(function, value) : NO_VALUE;
}

// Which of the block's successors its terminator takes, or NOT_FOUND.
static uint32_t known_successor(const Function *function, const Value *branch) {
    if ((branch->op != IR_COND_BR && branch->op != IR_SWITCH) ||
        !value_is_constant(ir_operand(function, branch, 0)))
        return NOT_FOUND;
    if (branch->op == IR_COND_BR)
        return !ir_operand(function, branch, 0)->bits;
    for (uint32_t i = 1; i < branch->operand_count; i++)
        if (branch->operands[i] == branch->operands[0])
            return branch->case_targets[i - 1];
    return 0;
}

static bool fold_branch(Function *function, BlockId id) {
    Value *branch = ir_terminator(function, id);
    uint32_t taken = known_successor(function, branch);
    if (taken == NOT_FOUND)
        return false;
    const IndexList *successors = &ir_block(function, id)->successors;
    for (uint32_t i = successors->count; i-- > 0;)
        if (i != taken)
            cfg_remove_edge(function, id, successors->items[i]);
    ir_set_op(function, branch, IR_BR);
    branch->operand_count = 0;
    branch->bits = 0;
    return true;
}

// Returns whether it has taken an edge away.
static bool fold_block(Function *function, BlockId id) {
    const Block *block = ir_block(function, id);
    // A block that has just lost its way in may be left with an edge from itself.
    if (block->predecessors.count == 1 && block->predecessors.items[0] < id) {
        VEC_FOR_EACH (phi, &block->phis)
            ir_replace(function, *phi, ir_resolve(function, ir_value(function, *phi)->operands[0]));
    }
    VEC_FOR_EACH (instruction, &block->body) {
        Value *value = ir_value(function, *instruction);
        ir_resolve_operands(function, value);
        ValueId folded = fold_value(function, value);
        if (folded)
            ir_replace(function, *instruction, folded);
    }
    return fold_branch(function, id);
}

static bool mentions_control(const Function *function) {
    for (ValueId id = 1; id < function->value_count; id++) {
        const Value *value = ir_value(function, id);
        if (value->op == IR_GLOBAL &&
            is_library_control(module_global(function->module, value->index)))
            return true;
    }
    return false;
}

void fold_library_controls(Function *function) {
    bool may_fold = mentions_control(function);
    for (unsigned round = 0; may_fold && round < MAX_ROUNDS; round++) {
        may_fold = false;
        for (BlockId id = 0; id < function->blocks.count; id++)
            may_fold |= fold_block(function, id);
        ir_resolve_all(function);
        cfg_sort(function);
        ir_remove_dead_code(function);
    }
}

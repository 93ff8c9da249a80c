// Each value that needs it becomes the variable of the same number.
#include "structure/restore_ssa.h"

#include "ir/cfg.h"
#include "ir/dead_code.h"
#include "opt/variables.h"

typedef struct {
    Function *function;
    Variables variables;
    BindingList *loose; // For each block, what it gives to loose phis.
} Restorer;

typedef void VisitUse(Restorer *restorer, ValueId *operand, BlockId block);

static bool is_out_of_reach(const Restorer *restorer, ValueId id, BlockId block) {
    const Value *value = ir_value(restorer->function, id);
    if (value->block == NO_BLOCK)
        return value->op == IR_PHI;
    return !dominates(&restorer->variables.dominators, value->block, block);
}

// The scope keeps a value that lives within one round of a loop from being carried round it.
static Variable *note_access(Restorer *restorer, ValueId id, BlockId block) {
    Variable *variable = &restorer->variables.variables[id];
    variable->scope = variable->is_accessed ? common_dominator(&restorer->variables.dominators,
                                                               variable->scope, block)
                                            : block;
    variable->is_accessed = true;
    variable->type = ir_type(restorer->function, id);
    return variable;
}

static void note_assignment(Restorer *restorer, ValueId id, BlockId block) {
    vec_push(restorer->function->scratch, &note_access(restorer, id, block)->assigned_in, block);
}

static void note_use(Restorer *restorer, ValueId *operand, BlockId block) {
    if (!is_out_of_reach(restorer, *operand, block))
        return;
    BlockId home = ir_value(restorer->function, *operand)->block;
    if (home != NO_BLOCK && !restorer->variables.variables[*operand].is_accessed)
        note_assignment(restorer, *operand, home);
    note_access(restorer, *operand, block);
}

static void mend_use(Restorer *restorer, ValueId *operand, BlockId block) {
    if (is_out_of_reach(restorer, *operand, block))
        *operand = variable_read(&restorer->variables, *operand);
}

// Also those of the phis that follow, as far as they have operands yet.
static void visit_uses(Restorer *restorer, BlockId id, VisitUse *visit) {
    const Function *function = restorer->function;
    const Block *block = ir_block(function, id);
    VEC_FOR_EACH (user, &block->body)
        FOR_EACH_OPERAND (operand, ir_value(function, *user))
            visit(restorer, operand, id);
    VEC_FOR_EACH (given, &restorer->loose[id])
        visit(restorer, &given->value, id);
    VEC_FOR_EACH (successor, &block->successors) {
        uint32_t edge = cfg_predecessor_position(function, id, *successor);
        VEC_FOR_EACH (phi, &ir_block(function, *successor)->phis)
            if (ir_value(function, *phi)->operands[edge])
                visit(restorer, &ir_value(function, *phi)->operands[edge], id);
    }
}

static void assign_definitions(Variables *variables, const IndexList *values) {
    VEC_FOR_EACH (id, values)
        if (*id < variables->count && variables->variables[*id].is_accessed)
            variable_assign(variables, *id, *id);
}

static void mend_block(Restorer *restorer, BlockId id) {
    Variables *variables = &restorer->variables;
    variables_enter_block(variables, id);
    visit_uses(restorer, id, mend_use);
    assign_definitions(variables, &ir_block(restorer->function, id)->phis);
    assign_definitions(variables, &ir_block(restorer->function, id)->body);
    VEC_FOR_EACH (given, &restorer->loose[id])
        variable_assign(variables, given->variable, given->value);
    variables_leave_block(variables);
}

void restore_ssa(Function *function, const LooseOperands *loose) {
    uint32_t count = function->blocks.count;
    Restorer restorer = {function, variables_new(function, function->value_count),
                         NEW_ARRAY(function->scratch, BindingList, count)};
    VEC_FOR_EACH (operand, loose) {
        BlockId block = ir_value(function, operand->branch)->block;
        vec_push(function->scratch, &restorer.loose[block],
                 (Binding){operand->phi, operand->value, block});
        note_assignment(&restorer, operand->phi, block);
    }
    for (BlockId block = 0; block < count; block++)
        visit_uses(&restorer, block, note_use);
    variables_place_phis(&restorer.variables);
    for (uint32_t rank = 0; rank < count; rank++)
        mend_block(&restorer, restorer.variables.dominators.by_rank[rank]);
    ir_remove_dead_code(function);
}

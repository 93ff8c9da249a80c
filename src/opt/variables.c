#include "opt/variables.h"

Variables variables_new(Function *function, uint32_t count) {
    return (Variables){.function = function,
                       .dominators = find_dominators(function),
                       .variables = NEW_ARRAY(function->scratch, Variable, count),
                       .count = count,
                       .phis = NEW_ARRAY(function->scratch, BindingList, function->blocks.count)};
}

static void push_unless_last(Arena *arena, IndexList *list, BlockId block) {
    if (list->count == 0 || vec_last(list) != block)
        vec_push(arena, list, block);
}

void variable_declare_assignment(Variables *variables, uint32_t variable, BlockId block) {
    if (block != ENTRY_BLOCK) // Its frontier is empty.
        push_unless_last(variables->function->scratch, &variables->variables[variable].assigned_in,
                         block);
}

static IndexList *find_frontiers(const Function *function, const Dominators *dominators) {
    IndexList *frontiers = NEW_ARRAY(function->scratch, IndexList, function->blocks.count);
    for (BlockId join = 0; join < function->blocks.count; join++) {
        VEC_FOR_EACH (predecessor, &ir_block(function, join)->predecessors) {
            for (BlockId block = *predecessor; block != dominators->parent[join];
                 block = dominators->parent[block]) {
                if (frontiers[block].count && vec_last(&frontiers[block]) == join)
                    break;
                vec_push(function->scratch, &frontiers[block], join);
            }
        }
    }
    return frontiers;
}

void variables_place_phis(Variables *variables) {
    Function *function = variables->function;
    const IndexList *frontiers = find_frontiers(function, &variables->dominators);
    for (uint32_t id = 0; id < variables->count; id++) {
        Variable *variable = &variables->variables[id];
        while (variable->assigned_in.count) {
            const IndexList *frontier = &frontiers[vec_pop(&variable->assigned_in)];
            VEC_FOR_EACH (join, frontier) {
                BindingList *phis = &variables->phis[*join];
                if (phis->count && vec_last(phis).variable == id)
                    continue;
                vec_push(function->scratch, phis,
                         (Binding){id, ir_new_phi(function, *join, variable->type), *join});
                vec_push(function->scratch, &variable->assigned_in, *join);
            }
        }
    }
}

void variables_enter_block(Variables *variables, BlockId block) {
    BindingList *shadowed = &variables->shadowed;
    while (shadowed->count && !dominates(&variables->dominators, vec_last(shadowed).block, block)) {
        Binding binding = vec_pop(shadowed);
        variables->variables[binding.variable].current = binding.value;
    }
    variables->block = block;
    VEC_FOR_EACH (phi, &variables->phis[block])
        variable_assign(variables, phi->variable, phi->value);
}

ValueId variable_read(const Variables *variables, uint32_t variable) {
    const Variable *read = &variables->variables[variable];
    return read->current ? read->current : ir_undef(variables->function, read->type);
}

void variable_assign(Variables *variables, uint32_t variable, ValueId value) {
    Variable *assigned = &variables->variables[variable];
    if (variables->block != ENTRY_BLOCK)
        vec_push(variables->function->scratch, &variables->shadowed,
                 (Binding){variable, assigned->current, variables->block});
    assigned->current = value;
}

void variables_leave_block(const Variables *variables) {
    const Function *function = variables->function;
    VEC_FOR_EACH (successor, &ir_block(function, variables->block)->successors) {
        if (variables->phis[*successor].count == 0)
            continue;
        uint32_t position =
            index_list_find(&ir_block(function, *successor)->predecessors, variables->block);
        VEC_FOR_EACH (phi, &variables->phis[*successor])
            ir_value(function, phi->value)->operands[position] =
                variable_read(variables, phi->variable);
    }
}

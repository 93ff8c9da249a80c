#include "opt/variables.h"

#include "ir/cfg.h"

// The dominance frontier of a block, with the joins that are deepest in the dominator tree first.
// Lists share their tails, since those of a nest repeat one another.
typedef struct Frontier {
    BlockId join;
    BlockId parent;          // The join's immediate dominator.
    uint32_t first_unserved; // The variables before this one are done with the list from here on.
    struct Frontier *next;
} Frontier;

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

// A variable that is first assigned in a block that dominates all its reads is dead elsewhere.
void variable_declare_read(Variables *variables, uint32_t variable, BlockId block) {
    Variable *read = &variables->variables[variable];
    read->is_accessed = true;
    if (!dominates(&variables->dominators, read->scope, block))
        read->scope = ENTRY_BLOCK;
}

void variable_declare_assignment(Variables *variables, uint32_t variable, BlockId block) {
    Variable *assigned = &variables->variables[variable];
    if (!assigned->is_accessed)
        assigned->scope = block;
    assigned->is_accessed = true;
    if (block != ENTRY_BLOCK) // Its frontier is empty.
        push_unless_last(variables->function->scratch, &assigned->assigned_in, block);
}

static uint64_t frontier_key(const Frontier *frontier) {
    return (uint64_t)frontier->parent << 32 | ~frontier->join;
}

static Frontier *unite_frontiers(Arena *arena, Frontier *a, Frontier *b) {
    Frontier *united = NULL;
    Frontier **end = &united;
    while (a && b && a != b) {
        Frontier *first = arena_copy(arena, frontier_key(a) > frontier_key(b) ? a : b, sizeof *a);
        a = a->join == first->join ? a->next : a;
        b = b->join == first->join ? b->next : b;
        *end = first;
        end = &first->next;
    }
    *end = a ? a : b;
    return united;
}

static Frontier **find_frontiers(const Function *function, const Dominators *dominators) {
    Arena *scratch = function->scratch;
    Frontier **frontiers = NEW_ARRAY(scratch, Frontier *, function->blocks.count);
    for (BlockId block = function->blocks.count - 1; block != ENTRY_BLOCK; block--) {
        VEC_FOR_EACH (join, &ir_block(function, block)->successors) {
            Frontier single = {.join = *join, .parent = dominators->parent[*join]};
            if (single.parent != block)
                frontiers[block] = unite_frontiers(scratch, frontiers[block],
                                                   arena_copy(scratch, &single, sizeof single));
        }
        BlockId parent = dominators->parent[block];
        Frontier *inherited = frontiers[block];
        while (inherited && inherited->parent == parent)
            inherited = inherited->next;
        frontiers[parent] = unite_frontiers(scratch, frontiers[parent], inherited);
    }
    return frontiers;
}

void variables_place_phis(Variables *variables) {
    Function *function = variables->function;
    Frontier **frontiers = find_frontiers(function, &variables->dominators);
    for (uint32_t id = 0; id < variables->count; id++) {
        Variable *variable = &variables->variables[id];
        while (variable->assigned_in.count) {
            Frontier *next = frontiers[vec_pop(&variable->assigned_in)];
            for (; next && next->parent >= variable->scope && next->first_unserved <= id;
                 next = next->next) {
                next->first_unserved = id + 1;
                BindingList *phis = &variables->phis[next->join];
                if (phis->count && vec_last(phis).variable == id)
                    continue;
                ValueId phi = ir_new_phi(function, next->join, variable->type);
                vec_push(function->scratch, phis, (Binding){id, phi, next->join});
                vec_push(function->scratch, &variable->assigned_in, next->join);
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
        uint32_t position = cfg_predecessor_position(function, variables->block, *successor);
        VEC_FOR_EACH (phi, &variables->phis[*successor])
            ir_value(function, phi->value)->operands[position] =
                variable_read(variables, phi->variable);
    }
}

// The addresses of LDS variables. A kernel lays out its own around those that it shares with its
// callees, which lds_plan.h has placed.
#include "select/intrinsics.h"
#include "select/lds_plan.h"

#include <stdlib.h>

typedef struct {
    ValueId value;
    GlobalId global;
    uint32_t alignment;
    uint64_t size;
} LdsVariable;

typedef VEC(LdsVariable) LdsVariables;

// The most aligned first wastes the least.
static int compare_lds_variables(const void *one, const void *other) {
    const LdsVariable *a = one;
    const LdsVariable *b = other;
    if (a->alignment != b->alignment)
        return a->alignment > b->alignment ? -1 : 1;
    return a->global < b->global ? -1 : 1;
}

static LdsVariable describe_lds_variable(const Selector *selector, ValueId id) {
    const Module *module = selector->ir->module;
    GlobalId index = selector_value(selector, id)->index;
    const Global *global = module_global(module, index);
    if (global->kind != GLOBAL_VARIABLE)
        fail_at(mir_failure(selector->mir), global->position,
                "'%.*s' is in LDS, where only variables are supported", STRING_ARGS(global->name));
    if (global->defined && !global->undefined_contents)
        fail_at(mir_failure(selector->mir), global->position,
                "LDS variable '%.*s' cannot have an initialiser", STRING_ARGS(global->name));
    return (LdsVariable){id, index, global->alignment, lds_variable_size(module, index)};
}

static LdsVariables find_lds_variables(const Selector *selector) {
    const Function *function = selector->ir;
    LdsVariables variables = {0};
    if (!ir_may_have(function, IR_GLOBAL))
        return variables;
    for (uint32_t i = 0; i < function->interned_capacity; i++) {
        // An empty slot names value 0, which has no operation. Asking that first predicts well.
        ValueId id = function->interned[i].id;
        if (ir_value(function, id)->op == IR_GLOBAL && selector->use_counts[id] &&
            ir_type(function, id) == pointer_type(SPACE_LOCAL))
            vec_push(selector->scratch, &variables, describe_lds_variable(selector, id));
    }
    if (variables.count)
        qsort(variables.items, variables.count, sizeof(LdsVariable), compare_lds_variables);
    return variables;
}

static void place_for_kernel(Selector *selector, const LdsVariables *variables) {
    const Function *function = selector->ir;
    SharedLds shared = {0};
    if (selector->mir->inputs.may_share_lds)
        shared = *shared_lds_of(function);
    IntMap is_shared = {0};
    VEC_FOR_EACH (id, &shared.variables)
        *int_map_slot(selector->scratch, &is_shared, *id) = true;

    VEC_FOR_EACH (variable, variables) {
        if (variable->size == 0) {
            shared.dynamic_alignment = MAX(shared.dynamic_alignment, variable->alignment);
            continue;
        }
        uint64_t address = int_map_get(&is_shared, variable->global)
                               ? shared_lds_address(function, variable->global)
                               : find_lds_room(shared.span, variable->size, variable->alignment);
        shared.span = join_lds_spans(shared.span, (LdsSpan){address, address + variable->size});
        selector->locations[variable->value].plain = operand_constant((uint32_t)address);
    }
    // Code that uses LDS by bare addresses, or that LLVM has laid out already, says how much.
    shared.span.end =
        MAX(shared.span.end, function_attribute_number(function->global, "amdgpu-lds-size"));
    uint64_t end = round_up(shared.span.end, MAX(shared.dynamic_alignment, 1));
    selector->mir->resources.lds_bytes = (uint32_t)MIN(end, UINT32_MAX);
    selector->mir->resources.uses_dynamic_lds = shared.dynamic_alignment != 0;
    selector->dynamic_lds = operand_constant((uint32_t)end);
    selector->lds_kernel_id = operand_constant(function->lds_kernel_id);
    if (shared.dynamic_alignment && selector->mir->inputs.may_share_lds)
        selector->lds_kernel_id = selector->dynamic_lds;
}

void place_lds_variables(Selector *selector) {
    LdsVariables variables = find_lds_variables(selector);
    if (selector->mir->is_kernel) {
        place_for_kernel(selector, &variables);
        return;
    }
    selector->mir->inputs.may_share_lds |= variables.count > 0;
    VEC_FOR_EACH (variable, &variables) {
        selector->mir->inputs.uses_lds_kernel_id |= variable->size == 0;
        uint64_t address =
            variable->size ? shared_lds_address(selector->ir, variable->global) : NO_LDS_ADDRESS;
        if (address != NO_LDS_ADDRESS)
            selector->locations[variable->value].plain = operand_constant((uint32_t)address);
    }
}

// Only a kernel of another object could come to a variable that has no place, and it would have set
// no LDS aside. llc traps there too.
Operand address_of_unplaced_lds(Selector *selector, GlobalId variable) {
    if (lds_variable_size(selector->ir->module, variable) == 0)
        return selector->mir->is_kernel ? selector->dynamic_lds : selector->lds_kernel_id;
    EMIT(selector, OP_S_TRAP, 0, operand_constant(TRAP_ID_ABORT));
    return operand_constant(0);
}

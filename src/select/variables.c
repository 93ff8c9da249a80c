#include "select/variables.h"

const Variable *variables_from(const Variable *list, uint64_t key) {
    while (list && list->key < key)
        list = list->next;
    return list;
}

Operand variable_value(const Selector *selector, const Variable *list, uint64_t key) {
    list = variables_from(list, key);
    if (list && list->key == key)
        return list->value;
    return (uint32_t)key == 0 ? mask_constant(selector, false) : operand_none();
}

static const Variable **append_variable(Selector *selector, const Variable **end, uint64_t key,
                                        Operand value) {
    Variable *variable = NEW(selector->scratch, Variable);
    *variable = (Variable){key, value, NULL};
    *end = variable;
    return &variable->next;
}

const Variable **set_variable(Selector *selector, const Variable **rest, uint64_t key,
                              Operand value) {
    const Variable *list = *rest;
    for (; list && list->key < key; list = list->next)
        rest = append_variable(selector, rest, list->key, list->value);
    rest = append_variable(selector, rest, key, value);
    *rest = variables_from(list, key + 1);
    return rest;
}

// The least key at the head of any list, or UINT64_MAX if the lists are one and the same.
static uint64_t next_differing_key(const VariableLists *lists) {
    uint64_t key = UINT64_MAX;
    bool all_same = true;
    VEC_FOR_EACH (list, lists) {
        all_same &= *list == lists->items[0];
        key = *list ? MIN(key, (*list)->key) : key;
    }
    return all_same ? UINT64_MAX : key;
}

// `operands` has room for a result before the values. A constant may stand for an undefined value,
// but a temporary only on the paths that pass its definition.
static Operand merge_values(Selector *selector, Operand *operands, uint32_t count) {
    Operand some = operand_none();
    for (uint32_t i = 1; i <= count && some.kind == OPERAND_NONE; i++)
        some = operands[i];
    bool all_agree = true;
    for (uint32_t i = 1; i <= count; i++)
        all_agree &= same_operand(operands[i], some) ||
                     (operands[i].kind == OPERAND_NONE && operand_is_constant(some));
    if (all_agree)
        return some;
    operands[0] = new_temp(selector, OPERAND_SGPR, some.dwords);
    emit(selector, OP_LINEAR_PHI, 1, count + 1, operands);
    return operands[0];
}

const Variable *merge_variables(Selector *selector, VariableLists *arrivals) {
    if (arrivals->count <= 1)
        return arrivals->count ? arrivals->items[0] : NULL;
    Operand *operands = NEW_UNINITIALISED(selector->scratch, Operand, arrivals->count + 1);
    const Variable *merged = NULL;
    const Variable **end = &merged;
    for (uint64_t key = next_differing_key(arrivals); key != UINT64_MAX;
         key = next_differing_key(arrivals)) {
        for (uint32_t i = 0; i < arrivals->count; i++) {
            operands[1 + i] = variable_value(selector, arrivals->items[i], key);
            arrivals->items[i] = variables_from(arrivals->items[i], key + 1);
        }
        end =
            append_variable(selector, end, key, merge_values(selector, operands, arrivals->count));
    }
    *end = arrivals->items[0];
    return merged;
}

// Calls and returns. The expansion has given each argument its register or stored it on the stack.
// What is left is to hand on the special inputs: exactly those that the callee uses if it has been
// compiled, and otherwise all that its attributes allow.
#include "select/selector.h"

#define SPECIAL_BIT(input) (1U << (input))

static const CalleeFacts *facts_of(const Selector *selector, GlobalId callee) {
    return selector->ir->callees ? selector->ir->callees[callee] : NULL;
}

static bool calls_itself(const Selector *selector, GlobalId callee) {
    return module_global(selector->ir->module, callee) == selector->ir->global &&
           !global_is_weak(selector->ir->global);
}

// The attributes are inferred before LDS is laid out, so they know nothing of the kernel's number.
static uint32_t inputs_on_offer(const Global *function) {
    uint32_t inputs = allowed_special_inputs(function);
    if (!function || !function->defined)
        return inputs;
    bool may_hold_argument = false;
    for (uint32_t i = 0; i < function->signature.parameter_count; i++)
        may_hold_argument |= (function->signature.parameters[i].flags & PARAMETER_INREG) != 0;
    if (!may_hold_argument || global_is_kernel(function))
        inputs |= SPECIAL_BIT(SPECIAL_LDS_KERNEL_ID);
    return inputs;
}

static uint32_t inputs_for_callee(const Selector *selector, GlobalId callee) {
    if (facts_of(selector, callee))
        return facts_of(selector, callee)->special_inputs;
    if (calls_itself(selector, callee))
        return special_inputs_used(selector->mir);
    const Global *global = callee ? module_global(selector->ir->module, callee) : NULL;
    return inputs_on_offer(global) & inputs_on_offer(selector->ir->global);
}

static void note_written_registers(Selector *selector, const CalleeFacts *callee) {
    MirFunction *mir = selector->mir;
    if (!selector->has_calls)
        mir->written_by_callees = selector->written_by_callees = NEW(mir->arena, RegisterSet);
    selector->has_calls = true;
    if (callee && callee->written)
        register_set_merge(selector->written_by_callees, callee->written);
    else
        mir->written_by_callees = NULL;
}

void note_call(Selector *selector, const Value *call) {
    GlobalId callee = direct_callee(selector->ir, call);
    note_written_registers(selector, facts_of(selector, callee));
    KernelInputs *inputs = &selector->mir->inputs;
    uint32_t wanted = inputs_for_callee(selector, callee);
    use_special_inputs(selector->mir, wanted);
    inputs->may_share_lds |= facts_of(selector, callee) ? facts_of(selector, callee)->may_share_lds
                                                        : !calls_itself(selector, callee);
    if (facts_of(selector, callee))
        inputs->implicit_dwords_read |= facts_of(selector, callee)->implicit_dwords_read;
    else if (!calls_itself(selector, callee) && wanted & SPECIAL_BIT(SPECIAL_IMPLICIT_ARGUMENTS))
        inputs->implicit_dwords_read = UINT64_MAX;
}

static Operand fixed_to(Selector *selector, Operand operand, unsigned reg) {
    operand = to_file(selector, operand, register_file(reg));
    operand.reg = (uint16_t)reg;
    return operand;
}

static void pass_special_inputs(Selector *selector, uint32_t wanted, OperandList *operands) {
    for (SpecialInput input = 0; input < SPECIAL_WORKITEM_ID_X; input++) {
        Operand value =
            wanted & SPECIAL_BIT(input) ? special_input(selector, input) : operand_none();
        if (value.kind != OPERAND_NONE)
            vec_push(selector->scratch, operands,
                     fixed_to(selector, value, special_place(input)->reg));
    }
    unsigned axes = wanted >> SPECIAL_WORKITEM_ID_X & low_bits(3);
    if (axes)
        vec_push(selector->scratch, operands,
                 fixed_to(selector, packed_workitem_ids(selector, axes), REG_WORKITEM_IDS));
}

static Operand argument_operand(Selector *selector, ValueId id, unsigned reg) {
    bool is_undefined = selector_value(selector, id)->op == IR_UNDEF;
    Operand argument =
        is_undefined ? undefined_temp(selector, register_file(reg), 1) : operand_of(selector, id);
    return fixed_to(selector, argument, reg);
}

static Operand new_result(Selector *selector, unsigned reg) {
    Operand result = new_temp(selector, register_file(reg), 1);
    result.reg = (uint16_t)reg;
    return result;
}

Operand select_call(Selector *selector, const Value *call) {
    GlobalId callee = direct_callee(selector->ir, call);
    unsigned result_dwords = call->type == TYPE_VOID ? 0 : type_registers(selector, call->type);
    OperandList operands = {0};
    vec_push(selector->scratch, &operands, operand_physical(REG_RETURN_ADDRESS, 2));
    for (unsigned i = 0; i < result_dwords; i++)
        vec_push(selector->scratch, &operands, new_result(selector, REG_VGPR0 + i));
    vec_push(selector->scratch, &operands,
             to_sgpr(selector, operand_of(selector, call->operands[0])));
    for (uint32_t i = 1; i < call->operand_count; i++)
        vec_push(selector->scratch, &operands,
                 argument_operand(selector, call->operands[i], call->call->registers[i - 1]));
    pass_special_inputs(selector, inputs_for_callee(selector, callee), &operands);
    emit(selector, OP_SI_CALL, 1 + result_dwords, operands.count, operands.items);

    selector->mir->resources.has_indirect_calls |= !callee;
    selector->m0_is_lds_limit = false;
    // A copy is cheaper to make again than to keep across the call.
    memset(selector->recent_copies, 0, sizeof selector->recent_copies);
    selector->recent_resource = (ResourceCache){0};
    for (unsigned i = 1; i <= result_dwords; i++)
        operands.items[i].reg = REG_NONE;
    return result_dwords ? join_parts(selector, operands.items + 1, result_dwords) : operand_none();
}

void select_return(Selector *selector, const Value *value) {
    if (selector->mir->is_kernel) {
        EMIT(selector, OP_S_ENDPGM, 0, operand_constant(0));
        return;
    }
    Operand operands[1 + RESULT_VGPR_COUNT] = {
        fixed_to(selector, selector->return_address, REG_RETURN_ADDRESS)};
    Operand result =
        value->operand_count ? operand_of(selector, value->operands[0]) : operand_none();
    for (unsigned i = 0; i < result.dwords; i++)
        operands[1 + i] = fixed_to(selector, part_of(selector, result, i, 1), REG_VGPR0 + i);
    emit(selector, OP_SI_RETURN, 0, 1U + result.dwords, operands);
}

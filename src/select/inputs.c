// What a function is given: the registers that the hardware fills for a kernel, the kernel's
// arguments, and what a caller hands a plain function. A kernel asks only for the inputs
// that it uses, since a runtime need not supply the others.
#include "select/intrinsics.h"

#define INPUT_BIT(input) (1U << (input))

enum {
    WORKITEM_ID_BITS = 10,
    USER_AND_SYSTEM_SGPRS_OF_INIT_BUG = 16,
    MAX_KERNARG_LOAD_DWORDS = 16,
};

static const uint8_t input_dwords[INPUT_WORKITEM_ID_X] = {4, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1};

// INPUT_COUNT if the operation reads none.
static KernelInput input_read_by(unsigned op) {
    switch (op) {
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z: return INPUT_WORKITEM_ID_X + (op - IR_WORKITEM_ID_X);
    case IR_WORKGROUP_ID_X:
    case IR_WORKGROUP_ID_Y:
    case IR_WORKGROUP_ID_Z: return INPUT_WORKGROUP_ID_X + (op - IR_WORKGROUP_ID_X);
    case IR_DISPATCH_PTR: return INPUT_DISPATCH_PTR;
    case IR_DISPATCH_ID: return INPUT_DISPATCH_ID;
    case IR_QUEUE_PTR: return INPUT_QUEUE_PTR;
    case IR_KERNARG_SEGMENT_PTR: return INPUT_KERNARG_SEGMENT_PTR;
    default: return INPUT_COUNT;
    }
}

// From code object version 5, the hidden arguments say what the queue used to be asked.
static void note_queue_use(Selector *selector) {
    if (selector->ir->module->settings->code_object_version < 5)
        selector->mir->inputs.enabled |= INPUT_BIT(INPUT_QUEUE_PTR);
    else
        selector->mir->inputs.uses_implicit_arguments = true;
}

static void note_aperture_use(Selector *selector, const Value *value) {
    KernelInputs *inputs = &selector->mir->inputs;
    if (op_is_intrinsic(value->op))
        require_feature(selector, value, FEATURE_FLAT);
    if (!chip_has(selector->chip, FEATURE_FLAT))
        refuse_value(selector, value);
    if (value->op == IR_ADDRSPACECAST &&
        ir_type(selector->ir, value->operands[0]) == pointer_type(SPACE_PRIVATE) &&
        !chip_has(selector->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        inputs->enabled |= INPUT_BIT(INPUT_FLAT_SCRATCH_INIT);
    if (!chip_has(selector->chip, FEATURE_APERTURE_REGISTERS))
        note_queue_use(selector);
}

static void find_used_inputs(Selector *selector) {
    KernelInputs *inputs = &selector->mir->inputs;
    VEC_FOR_EACH (block, &selector->ir->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = selector_value(selector, *id);
            if (value->op == IR_CALL)
                note_call(selector, value);
            if (value->op == IR_STACK_GROWTH || value->op == IR_SET_STACK_GROWTH)
                selector->mir->resources.uses_dynamic_stack = true;
            if (value->op < IR_WORKITEM_ID_X && value->op != IR_ADDRSPACECAST)
                continue;
            selector->mir->has_lane_modes |= value->op == IR_WHOLE_WAVE ||
                                             value->op == IR_WHOLE_QUAD ||
                                             value->op == IR_SET_INACTIVE;
            KernelInput input = input_read_by(value->op);
            if (input != INPUT_COUNT)
                inputs->enabled |= INPUT_BIT(input);
            inputs->uses_implicit_arguments |= value->op == IR_IMPLICITARG_PTR;
            inputs->uses_lds_kernel_id |= value->op == IR_LDS_KERNEL_ID;
            if (needs_aperture(selector->ir, value))
                note_aperture_use(selector, value);
            if (value->op == IR_TRAP && trap_needs_queue(selector))
                note_queue_use(selector);
        }
    }
}

static void add_inputs_that_kernels_always_have(Selector *selector) {
    KernelInputs *inputs = &selector->mir->inputs;
    const Global *kernel = selector->ir->global;
    inputs->enabled |= INPUT_BIT(INPUT_WORKGROUP_ID_X) | INPUT_BIT(INPUT_WORKITEM_ID_X);
    for (unsigned axis = 1; axis < 3; axis++)
        if (max_workitem_id(kernel, axis) == 0)
            inputs->enabled &= ~INPUT_BIT(INPUT_WORKITEM_ID_X + axis);
    if (inputs->enabled & INPUT_BIT(INPUT_WORKITEM_ID_Z))
        inputs->enabled |= INPUT_BIT(INPUT_WORKITEM_ID_Y);
    inputs->uses_implicit_arguments |=
        selector->kernargs.explicit_count < kernel->signature.parameter_count;
    if (kernel->signature.parameter_count || inputs->uses_implicit_arguments)
        inputs->enabled |= INPUT_BIT(INPUT_KERNARG_SEGMENT_PTR);
    if (selector->ir->module->settings->os == OS_AMDHSA &&
        !chip_has(selector->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        inputs->enabled |= INPUT_BIT(INPUT_PRIVATE_SEGMENT_BUFFER);
}

static bool arrives_in_ttmp(const Chip *chip, unsigned input) {
    return input >= INPUT_WORKGROUP_ID_X && input <= INPUT_WORKGROUP_ID_Z &&
           chip_has(chip, FEATURE_WORKGROUP_IDS_IN_TTMPS);
}

static unsigned number_sgprs(Selector *selector, KernelInput first, KernelInput end,
                             unsigned next) {
    KernelInputs *inputs = &selector->mir->inputs;
    for (unsigned input = first; input < end; input++) {
        inputs->registers[input] = (uint16_t)next;
        if ((inputs->enabled & INPUT_BIT(input)) && !arrives_in_ttmp(selector->chip, input))
            next += input_dwords[input];
    }
    return next;
}

static void lay_out_kernel_inputs(Selector *selector) {
    const Chip *chip = selector->chip;
    KernelInputs *inputs = &selector->mir->inputs;
    add_inputs_that_kernels_always_have(selector);
    unsigned user_count = number_sgprs(selector, 0, INPUT_WORKGROUP_ID_X, 0);
    user_count += plan_preloading(selector, user_count);
    if (chip_has(chip, FEATURE_BUG_USER_SGPR_INIT_16) && chip->wave_size == 32) {
        unsigned system_count =
            number_sgprs(selector, INPUT_WORKGROUP_ID_X, INPUT_WORKITEM_ID_X, 0);
        user_count = MAX(user_count, USER_AND_SYSTEM_SGPRS_OF_INIT_BUG - system_count);
    }
    inputs->user_sgpr_count = (uint8_t)user_count;
    number_sgprs(selector, INPUT_WORKGROUP_ID_X, INPUT_WORKITEM_ID_X, user_count);
    bool is_packed = chip_has(chip, FEATURE_PACKED_WORKITEM_IDS);
    for (unsigned axis = 0; axis < 3; axis++)
        inputs->registers[INPUT_WORKITEM_ID_X + axis] =
            (uint16_t)(REG_VGPR0 + (is_packed ? 0 : axis));
}

static void lay_out_function_inputs(Selector *selector) {
    KernelInputs *inputs = &selector->mir->inputs;
    inputs->enabled &= ~INPUT_BIT(INPUT_KERNARG_SEGMENT_PTR);
    for (SpecialInput input = 0; input < SPECIAL_FLAT_SCRATCH; input++)
        if (input_behind(input) != INPUT_COUNT)
            inputs->registers[input_behind(input)] = special_place(input)->reg;
}

// Adds a result to the ENTRY instruction, unless that register has one already.
static Operand receive(Selector *selector, OperandList *entry, unsigned reg, unsigned dwords) {
    if (entry->count == 0 || vec_last(entry).reg != reg) {
        Operand fixed = new_temp(selector, register_file(reg), dwords);
        fixed.reg = (uint16_t)reg;
        vec_push(selector->scratch, entry, fixed);
    }
    Operand temp = vec_last(entry);
    temp.reg = REG_NONE;
    return temp;
}

// The frame's own inputs are left to the pass that lays out the frame.
static void receive_hardware_inputs(Selector *selector, OperandList *entry) {
    const KernelInputs *inputs = &selector->mir->inputs;
    for (unsigned input = INPUT_DISPATCH_PTR; input < INPUT_COUNT; input++) {
        if (!(inputs->enabled & INPUT_BIT(input)) || input == INPUT_FLAT_SCRATCH_INIT ||
            arrives_in_ttmp(selector->chip, input))
            continue;
        selector->inputs[input] = receive(selector, entry, inputs->registers[input],
                                          input < INPUT_WORKITEM_ID_X ? input_dwords[input] : 1);
    }
    for (unsigned i = 0; i < inputs->preloaded_dwords; i++)
        selector->preloaded[i] = receive(selector, entry, first_preloaded_sgpr(inputs) + i, 1);
}

static unsigned register_dwords(const Selector *selector, const Value *value) {
    if (type_is_aggregate(value->type) || type_bits(value->type) > 32 * MAX_TUPLE_DWORDS)
        refuse_value(selector, value);
    return type_dwords(value->type);
}

// Gives each dword that arrives in a register a result of ENTRY.
static void receive_parameters(Selector *selector, OperandList *entry) {
    const Function *function = selector->ir;
    for (uint32_t i = 0; i < function->global->signature.parameter_count; i++) {
        const Value *argument = ir_value(function, function->arguments[i]);
        for (unsigned part = 0; part < register_dwords(selector, argument); part++)
            receive(selector, entry, function->argument_registers[i][part], 1);
    }
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (ir_value(function, *id)->op == IR_INCOMING_REGISTER)
                selector->locations[*id].plain =
                    receive(selector, entry, ir_value(function, *id)->index, 1);
    if (function->incoming_stack_bytes)
        extend_frame(selector, function->incoming_stack_bytes, 4);
}

// An attribute that denies an input frees its register for arguments.
static void check_inputs_are_free(const Selector *selector, const OperandList *parameters) {
    uint32_t used = special_inputs_used(selector->mir);
    for (SpecialInput input = 0; used >> input && input < SPECIAL_WORKITEM_ID_X; input++) {
        const SpecialPlace *place = special_place(input);
        VEC_FOR_EACH (parameter, parameters)
            if ((used >> input & 1) &&
                operand_overlaps(operand_physical(parameter->reg, 1), place->reg, place->dwords))
                fail_at(mir_failure(selector->mir), selector->ir->global->position,
                        "'%.*s' needs the input that its attribute \"%s\" denies",
                        STRING_ARGS(selector->ir->global->name), place->denial);
    }
}

static Operand receive_special(Selector *selector, OperandList *entry, SpecialInput input) {
    return receive(selector, entry, special_place(input)->reg, special_place(input)->dwords);
}

static void receive_from_caller(Selector *selector, OperandList *entry) {
    lay_out_function_inputs(selector);
    receive_parameters(selector, entry);
    check_inputs_are_free(selector, entry);
    selector->return_address = selector->has_calls
                                   ? operand_physical(REG_RETURN_ADDRESS, 2)
                                   : receive(selector, entry, REG_RETURN_ADDRESS, 2);
    if (selector->mir->inputs.uses_implicit_arguments)
        selector->implicit_arguments = receive_special(selector, entry, SPECIAL_IMPLICIT_ARGUMENTS);
    if (selector->mir->inputs.uses_lds_kernel_id)
        selector->lds_kernel_id = receive_special(selector, entry, SPECIAL_LDS_KERNEL_ID);
}

static void assemble_parameters(Selector *selector, Operand *parts) {
    for (uint32_t i = 0; i < selector->ir->global->signature.parameter_count; i++) {
        ValueId id = selector->ir->arguments[i];
        unsigned dwords = register_dwords(selector, selector_value(selector, id));
        for (unsigned part = 0; part < dwords; part++)
            parts[part].reg = REG_NONE;
        if (dwords)
            selector->locations[id].plain = join_parts(selector, parts, dwords);
        parts += dwords;
    }
}

// How many of the used arguments from `first` on a load of `dwords` serves, or 0 if it would fetch
// mostly what nobody reads, or end in a gap that may not be the segment's.
static uint32_t arguments_in_load(const Selector *selector, const IndexList *used, uint32_t first,
                                  unsigned dwords) {
    const uint32_t *offsets = selector->kernargs.offsets;
    unsigned useful = 0;
    unsigned end = 0;
    uint32_t next = first;
    for (; next < used->count; next++) {
        unsigned start = (offsets[used->items[next]] - offsets[used->items[first]]) / 4;
        unsigned width =
            type_bits(ir_type(selector->ir, selector->ir->arguments[used->items[next]])) / 32;
        if (start % width != 0 || start + width > dwords)
            break;
        useful += width;
        end = start + width;
    }
    bool may_overshoot = selector->mir->inputs.uses_implicit_arguments && 2 * end > dwords;
    return 2 * useful >= dwords && (end == dwords || may_overshoot) ? next - first : 0;
}

static void load_kernel_arguments(Selector *selector) {
    const Function *function = selector->ir;
    const uint32_t *offsets = selector->kernargs.offsets;
    IndexList used = {0};
    for (uint32_t i = 0; i < function->global->signature.parameter_count; i++) {
        const Value *argument = ir_value(function, function->arguments[i]);
        if (!selector->use_counts[function->arguments[i]])
            continue;
        if (register_dwords(selector, argument) > 2 || type_bits(argument->type) % 32 != 0)
            refuse_value(selector, argument);
        if (!take_preloaded_argument(selector, i))
            vec_push(selector->scratch, &used, i);
    }
    for (uint32_t first = 0; first < used.count;) {
        unsigned dwords = MAX_KERNARG_LOAD_DWORDS;
        while (!arguments_in_load(selector, &used, first, dwords))
            dwords /= 2;
        uint32_t start = offsets[used.items[first]];
        Operand loaded = load_constant_data(selector, selector->inputs[INPUT_KERNARG_SEGMENT_PTR],
                                            start, dwords);
        for (uint32_t end = first + arguments_in_load(selector, &used, first, dwords); first < end;
             first++) {
            ValueId id = function->arguments[used.items[first]];
            selector->locations[id].plain =
                part_of(selector, loaded, (offsets[used.items[first]] - start) / 4,
                        type_registers(selector, ir_type(function, id)));
        }
    }
}

void receive_inputs(Selector *selector) {
    MirFunction *mir = selector->mir;
    OperandList entry = {0};
    find_used_inputs(selector);
    place_lds_variables(selector);
    if (mir->is_kernel) {
        selector->kernargs = lay_out_kernargs(selector->scratch, mir->module, mir->global);
        lay_out_kernel_inputs(selector);
    } else {
        receive_from_caller(selector, &entry);
    }
    receive_hardware_inputs(selector, &entry);
    emit(selector, OP_ENTRY, entry.count, entry.count, entry.items);
    if (mir->resources.uses_dynamic_stack)
        EMIT(selector, OP_S_MOV_B32, 1, operand_physical(REG_STACK_GROWTH, 1), operand_constant(0));
    selector->entry_return_address = selector->return_address;
    if (!mir->is_kernel && selector->has_calls)
        selector->entry_return_address = ALU(selector, OP_S_MOV_B64, selector->return_address);
    if (mir->is_kernel) {
        load_kernel_arguments(selector);
        load_hidden_arguments(selector);
    } else {
        assemble_parameters(selector, entry.items);
    }
}

Operand load_implicit_argument(Selector *selector, unsigned offset) {
    selector->mir->inputs.implicit_dwords_read |= UINT64_C(1) << (offset / 4);
    if (!selector->mir->is_kernel)
        return load_constant_data(selector, selector->implicit_arguments, offset, 1);
    return load_constant_data(selector, selector->inputs[INPUT_KERNARG_SEGMENT_PTR],
                              selector->kernargs.implicit_offset + offset, 1);
}

static Operand select_workitem_id(Selector *selector, unsigned axis) {
    const KernelInputs *inputs = &selector->mir->inputs;
    Operand ids = selector->inputs[INPUT_WORKITEM_ID_X + axis];
    if (ids.kind == OPERAND_NONE)
        return operand_constant(0); // The work-group has no extent on this axis.
    bool is_alone = !chip_has(selector->chip, FEATURE_PACKED_WORKITEM_IDS) ||
                    !(inputs->enabled & INPUT_BIT(INPUT_WORKITEM_ID_Y));
    if (selector->mir->is_kernel && is_alone)
        return ids;
    return extract_bits(selector, ids, axis * WORKITEM_ID_BITS, WORKITEM_ID_BITS, false);
}

static Operand select_workgroup_id_from_ttmp(Selector *selector, unsigned axis) {
    enum {
        X_TTMP = 9,
        Y_AND_Z_TTMP = 7
    };
    Operand ids = operand_physical(REG_TTMP0 + (axis == 0 ? X_TTMP : Y_AND_Z_TTMP), 1);
    if (axis == 0)
        return ALU(selector, OP_S_MOV_B32, ids);
    return extract_bits(selector, ids, axis == 1 ? 0 : 16, 16, false);
}

Operand packed_workitem_ids(Selector *selector, unsigned axes) {
    const Operand *ids = &selector->inputs[INPUT_WORKITEM_ID_X];
    if (!selector->mir->is_kernel)
        return ids[trailing_zeros(axes)];
    if (chip_has(selector->chip, FEATURE_PACKED_WORKITEM_IDS))
        return ids[0];
    Operand packed = ids[0];
    for (unsigned axis = 1; axis < 3; axis++) {
        if (!(axes >> axis & 1) || ids[axis].kind == OPERAND_NONE)
            continue;
        Operand field =
            compute(selector, IR_SHL, ids[axis], operand_constant(axis * WORKITEM_ID_BITS));
        packed = compute(selector, IR_OR, packed, field);
    }
    return packed;
}

Operand special_input(Selector *selector, SpecialInput input) {
    bool is_kernel = selector->mir->is_kernel;
    switch (input) {
    case SPECIAL_IMPLICIT_ARGUMENTS:
        return is_kernel ? add_offset(selector, selector->inputs[INPUT_KERNARG_SEGMENT_PTR],
                                      selector->kernargs.implicit_offset)
                         : selector->implicit_arguments;
    case SPECIAL_LDS_KERNEL_ID: return selector->lds_kernel_id;
    default: return selector->inputs[input_behind(input)];
    }
}

Operand select_input(Selector *selector, const Value *value) {
    bool is_kernel = selector->mir->is_kernel;
    if (value->op == IR_IMPLICITARG_PTR)
        return special_input(selector, SPECIAL_IMPLICIT_ARGUMENTS);
    if (value->op == IR_LDS_KERNEL_ID)
        return special_input(selector, SPECIAL_LDS_KERNEL_ID);
    if (value->op == IR_RETURN_ADDRESS) { // As in llc, only the function's own is known.
        bool is_known = !is_kernel && value_is(ir_operand(selector->ir, value, 0), 0);
        return part_of(selector, is_known ? selector->entry_return_address : operand_constant64(0),
                       0, type_registers(selector, value->type));
    }
    KernelInput input = input_read_by(value->op);
    if (input >= INPUT_WORKITEM_ID_X)
        return select_workitem_id(selector, input - INPUT_WORKITEM_ID_X);
    if (arrives_in_ttmp(selector->chip, input))
        return select_workgroup_id_from_ttmp(selector, input - INPUT_WORKGROUP_ID_X);
    if (input == INPUT_KERNARG_SEGMENT_PTR && !is_kernel)
        return operand_constant64(0);
    return selector->inputs[input];
}

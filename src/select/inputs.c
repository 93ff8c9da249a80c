// What a function is given: the registers that the hardware fills for a kernel, the kernel's
// arguments, and LLVM's register convention for plain functions. A kernel asks only for the inputs
// that it uses, since a runtime need not supply the others.
#include "select/selector.h"

#define INPUT_BIT(input) (1U << (input))

enum {
    WORKITEM_ID_BITS = 10,
    USER_AND_SYSTEM_SGPRS_OF_INIT_BUG = 16,
    MAX_KERNARG_LOAD_DWORDS = 16,

    // The convention for plain functions.
    FIRST_SPECIAL_SGPR = 4,
    IMPLICIT_ARGUMENTS_SGPR = 8,
    FIRST_SGPR_AFTER_SPECIALS = 16,
    RETURN_ADDRESS_SGPR = 30,
    WORKITEM_IDS_VGPR = 31,
    RESULT_VGPR_COUNT = 32,
};

static const uint8_t input_dwords[INPUT_WORKITEM_ID_X] = {4, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1};

static const uint8_t plain_function_sgprs[INPUT_WORKITEM_ID_X] = {
    [INPUT_DISPATCH_PTR] = 4,    [INPUT_QUEUE_PTR] = 6,       [INPUT_DISPATCH_ID] = 10,
    [INPUT_WORKGROUP_ID_X] = 12, [INPUT_WORKGROUP_ID_Y] = 13, [INPUT_WORKGROUP_ID_Z] = 14,
};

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
            if (value->op < IR_WORKITEM_ID_X && value->op != IR_ADDRSPACECAST)
                continue;
            KernelInput input = input_read_by(value->op);
            if (input != INPUT_COUNT)
                inputs->enabled |= INPUT_BIT(input);
            inputs->uses_implicit_arguments |= value->op == IR_IMPLICITARG_PTR;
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
    inputs->enabled &= ~(INPUT_BIT(INPUT_KERNARG_SEGMENT_PTR) | INPUT_BIT(INPUT_FLAT_SCRATCH_INIT));
    for (unsigned input = 0; input < INPUT_COUNT; input++)
        inputs->registers[input] = input < INPUT_WORKITEM_ID_X ? plain_function_sgprs[input]
                                                               : REG_VGPR0 + WORKITEM_IDS_VGPR;
}

typedef VEC(Operand) OperandList;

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
}

static unsigned register_dwords(const Selector *selector, const Value *value) {
    if (type_is_aggregate(value->type) || type_bits(value->type) > 32 * MAX_TUPLE_DWORDS)
        refuse_value(selector, value);
    return (type_bits(value->type) + 31) / 32;
}

static _Noreturn void refuse_signature(const Selector *selector, const char *what) {
    fail_at(mir_failure(selector->mir), selector->ir->global->position,
            "a function with %s is not supported unless it is inlined", what);
}

// Gives each dword of each parameter a result of ENTRY.
static void receive_parameters(Selector *selector, OperandList *entry) {
    const Signature *signature = &selector->ir->global->signature;
    bool has_free_low_sgprs = chip_has(selector->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH);
    unsigned next_sgpr = has_free_low_sgprs ? 0 : FIRST_SGPR_AFTER_SPECIALS;
    unsigned next_vgpr = 0;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        if (signature->variadic || (signature->parameters[i].flags & PARAMETER_BYVAL))
            refuse_signature(selector, "arguments on the stack");
        unsigned dwords =
            register_dwords(selector, selector_value(selector, selector->ir->arguments[i]));
        for (unsigned part = 0; part < dwords; part++) {
            next_sgpr = next_sgpr == FIRST_SPECIAL_SGPR ? FIRST_SGPR_AFTER_SPECIALS : next_sgpr;
            if ((signature->parameters[i].flags & PARAMETER_INREG) &&
                next_sgpr < RETURN_ADDRESS_SGPR)
                receive(selector, entry, next_sgpr++, 1);
            else if (next_vgpr < WORKITEM_IDS_VGPR)
                receive(selector, entry, REG_VGPR0 + next_vgpr++, 1);
            else
                refuse_signature(selector, "arguments on the stack");
        }
    }
}

static void assemble_parameters(Selector *selector, Operand *parts) {
    for (uint32_t i = 0; i < selector->ir->global->signature.parameter_count; i++) {
        ValueId id = selector->ir->arguments[i];
        unsigned dwords = register_dwords(selector, selector_value(selector, id));
        for (unsigned part = 0; part < dwords; part++)
            parts[part].reg = REG_NONE;
        selector->locations[id].plain = join_parts(selector, parts, dwords);
        parts += dwords;
    }
}

// How many of the used arguments from `first` on a load of `dwords` serves, or 0 if it would end in
// a gap or inside one, misalign a pair, or fetch mostly what nobody reads.
static uint32_t arguments_in_load(const Selector *selector, const IndexList *used, uint32_t first,
                                  unsigned dwords) {
    const uint32_t *offsets = selector->kernargs.offsets;
    unsigned useful = 0;
    for (uint32_t i = first; i < used->count; i++) {
        unsigned start = (offsets[used->items[i]] - offsets[used->items[first]]) / 4;
        unsigned width =
            type_bits(ir_type(selector->ir, selector->ir->arguments[used->items[i]])) / 32;
        useful += width;
        if (start % width != 0 || start + width > dwords)
            return 0;
        if (start + width == dwords)
            return 2 * useful >= dwords ? i + 1 - first : 0;
    }
    return 0;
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
    if (mir->is_kernel) {
        selector->kernargs = lay_out_kernargs(selector->scratch, mir->module, mir->global);
        lay_out_kernel_inputs(selector);
    } else {
        lay_out_function_inputs(selector);
        receive_parameters(selector, &entry);
        selector->return_address = receive(selector, &entry, RETURN_ADDRESS_SGPR, 2);
        if (mir->inputs.uses_implicit_arguments)
            selector->implicit_arguments = receive(selector, &entry, IMPLICIT_ARGUMENTS_SGPR, 2);
    }
    receive_hardware_inputs(selector, &entry);
    emit(selector, OP_ENTRY, entry.count, entry.count, entry.items);
    if (mir->is_kernel)
        load_kernel_arguments(selector);
    else
        assemble_parameters(selector, entry.items);
}

Operand load_implicit_argument(Selector *selector, unsigned offset) {
    if (!selector->mir->is_kernel)
        return load_constant_data(selector, selector->implicit_arguments, offset, 1);
    selector->mir->inputs.implicit_dwords_read |= UINT64_C(1) << (offset / 4);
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

Operand select_input(Selector *selector, const Value *value) {
    bool is_kernel = selector->mir->is_kernel;
    if (value->op == IR_IMPLICITARG_PTR)
        return is_kernel ? add_offset(selector, selector->inputs[INPUT_KERNARG_SEGMENT_PTR],
                                      selector->kernargs.implicit_offset)
                         : selector->implicit_arguments;
    KernelInput input = input_read_by(value->op);
    if (input >= INPUT_WORKITEM_ID_X)
        return select_workitem_id(selector, input - INPUT_WORKITEM_ID_X);
    if (arrives_in_ttmp(selector->chip, input))
        return select_workgroup_id_from_ttmp(selector, input - INPUT_WORKGROUP_ID_X);
    if (input == INPUT_KERNARG_SEGMENT_PTR && !is_kernel)
        return operand_constant64(0);
    return selector->inputs[input];
}

void select_return(Selector *selector, const Value *value) {
    if (selector->mir->is_kernel) {
        EMIT(selector, OP_S_ENDPGM, 0, operand_constant(0));
        return;
    }
    Operand operands[1 + RESULT_VGPR_COUNT] = {selector->return_address};
    operands[0].reg = RETURN_ADDRESS_SGPR;
    unsigned dwords =
        value->operand_count ? register_dwords(selector, ir_operand(selector->ir, value, 0)) : 0;
    Operand result = dwords ? operand_of(selector, value->operands[0]) : operand_none();
    for (unsigned i = 0; i < dwords; i++) {
        operands[1 + i] = to_vgpr(selector, part_of(selector, result, i, 1));
        operands[1 + i].reg = (uint16_t)(REG_VGPR0 + i);
    }
    emit(selector, OP_SI_RETURN, 0, 1 + dwords, operands);
}

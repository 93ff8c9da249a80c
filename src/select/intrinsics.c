// Barriers, fences, traps and the operations that reach across lanes.
#include "select/address.h"

enum {
    HSA_TRAP_ID = 2,
    WORKGROUP_BARRIER_ID = -1,
};

static void select_barrier(Selector *selector) {
    const Function *function = selector->ir;
    bool is_one_wave = function->global->attributes.max_group_size <= selector->chip->wave_size;
    if (is_one_wave && function->module->settings->optimisation_level > 0) {
        emit(selector, OP_SCHED_BARRIER, 0, 0, NULL);
    } else if (chip_has(selector->chip, FEATURE_SPLIT_BARRIER)) {
        EMIT(selector, OP_S_BARRIER_SIGNAL, 0, operand_constant((uint32_t)WORKGROUP_BARRIER_ID));
        EMIT(selector, OP_S_BARRIER_WAIT, 0, operand_constant((uint16_t)WORKGROUP_BARRIER_ID));
    } else {
        emit(selector, OP_S_BARRIER, 0, 0, NULL);
    }
}

// The other chips need the queue's address or a sequence that signals it.
static void select_trap(Selector *selector, const Value *value) {
    if (selector->ir->module->settings->os != OS_AMDHSA ||
        !chip_has(selector->chip, FEATURE_APERTURE_REGISTERS) ||
        chip_has(selector->chip, FEATURE_BUG_TRAP_2_IS_NOP))
        refuse_value(selector, value);
    EMIT(selector, OP_S_TRAP, 0, operand_constant(HSA_TRAP_ID));
}

static Operand select_ballot(Selector *selector, const Value *value) {
    const Chip *chip = selector->chip;
    if (value->type != TYPE_I32 && value->type != TYPE_I64)
        refuse_value(selector, value);
    Operand lanes = ALU(selector, MASK_OPCODE(chip, S_AND),
                        operand_of(selector, value->operands[0]), mir_exec(selector->mir));
    if (value->type == TYPE_I64 && lanes.dwords == 1)
        return join_pair(selector, lanes, operand_constant(0));
    return part_of(selector, lanes, 0, type_registers(selector, value->type));
}

static Operand select_lane_read(Selector *selector, const Value *value) {
    if (type_is_aggregate(value->type) || type_bits(value->type) > 32 || value->type == TYPE_I1)
        refuse_value(selector, value);
    Operand word = operand_of(selector, value->operands[0]);
    if (!operand_is_vector(word))
        return word;
    if (value->op == IR_READFIRSTLANE)
        return ALU(selector, OP_V_READFIRSTLANE_B32, word);
    return ALU(selector, OP_V_READLANE_B32, word, operand_of(selector, value->operands[1]));
}

static Operand select_lds_shuffle(Selector *selector, const Value *value, Opcode opcode) {
    if (!chip_has_opcode(selector->chip, opcode))
        refuse_value(selector, value);
    Operand operands[] = {new_temp(selector, OPERAND_VGPR, 1),
                          to_vgpr(selector, operand_of(selector, value->operands[0])),
                          operand_of(selector, value->operands[1])};
    if (value->op == IR_DS_SWIZZLE) {
        emit(selector, opcode, 1, 2, operands)->memory.offset = (uint16_t)operands[2].constant.low;
    } else {
        operands[2] = to_vgpr(selector, operands[2]);
        emit(selector, opcode, 1, 3, operands);
    }
    return operands[0];
}

Operand select_intrinsic(Selector *selector, const Value *value) {
    switch (value->op) {
    case IR_HW_DIV_SCALE: return select_division_scale(selector, value);
    case IR_HW_DIV_FMAS: return select_division_fmas(selector, value);
    case IR_WAVEFRONT_SIZE: return operand_constant(selector->chip->wave_size);
    case IR_BALLOT: return select_ballot(selector, value);
    case IR_READFIRSTLANE:
    case IR_READLANE: return select_lane_read(selector, value);
    case IR_DS_BPERMUTE: return select_lds_shuffle(selector, value, OP_DS_BPERMUTE_B32);
    case IR_DS_PERMUTE: return select_lds_shuffle(selector, value, OP_DS_PERMUTE_B32);
    case IR_DS_SWIZZLE: return select_lds_shuffle(selector, value, OP_DS_SWIZZLE_B32);
    case IR_FENCE:
        describe_access(emit(selector, OP_ATOMIC_FENCE, 0, 0, NULL), &value->access);
        break;
    case IR_BARRIER: select_barrier(selector); break;
    case IR_WAVE_BARRIER:
    case IR_SCHED_BARRIER: emit(selector, OP_SCHED_BARRIER, 0, 0, NULL); break;
    case IR_TRAP: select_trap(selector, value); break;
    default: return select_direct(selector, value);
    }
    return operand_none();
}

// The operations that are about which lanes run: ballots, whole waves and quads, and the first
// EXEC.
#include "select/intrinsics.h"

Operand select_ballot(Selector *selector, const Value *value) {
    const Chip *chip = selector->chip;
    if (value->type != TYPE_I32 && value->type != TYPE_I64)
        refuse_value(selector, value);
    Operand lanes = operand_of(selector, value->operands[0]);
    // A vector compare under the same EXEC has already cleared the bits of the inactive lanes.
    // In whole-wave mode EXEC may differ even within a block.
    const Value *compare = ir_operand(selector->ir, value, 0);
    if (selector->mir->has_lane_modes || (compare->op != IR_ICMP && compare->op != IR_FCMP) ||
        compare->block != selector->ir_block || operand_is_constant(lanes) ||
        !operand_is_vector(selector->locations[compare->operands[0]].plain)) {
        lanes = ALU(selector, MASK_OPCODE(chip, S_AND), lanes, mir_exec(selector->mir));
        last_emitted(selector)->flags |= INST_BALLOT;
    }
    if (value->type == TYPE_I64 && lanes.dwords == 1)
        return join_pair(selector, lanes, operand_constant(0));
    return part_of(selector, lanes, 0, type_registers(selector, value->type));
}

// The copy keeps a constant mask from being taken for "true" or "false".
Operand select_inverse_ballot(Selector *selector, const Value *value) {
    Operand bits = operand_of(selector, value->operands[0]);
    Type type = ir_type(selector->ir, value->operands[0]);
    if (type == TYPE_I64 && selector->chip->wave_size == 32)
        bits = low_dword(selector, bits);
    else if (type_bits(type) != selector->chip->wave_size)
        refuse_intrinsic(selector, value, "its mask is not as wide as the wave");
    Operand mask = new_mask(selector);
    EMIT(selector, OP_COPY, 1, mask, bits);
    return mask;
}

Operand select_lane_mode(Selector *selector, const Value *value) {
    Operand source = operand_of(selector, value->operands[0]);
    bool sets_inactive = value->op == IR_SET_INACTIVE;
    bool is_scalar = !sets_inactive && !operand_is_vector(source);
    Operand result = new_temp(selector, is_scalar ? OPERAND_SGPR : OPERAND_VGPR, source.dwords);
    if (sets_inactive)
        EMIT(selector, OP_SET_INACTIVE, 1, result, source,
             operand_of(selector, value->operands[1]));
    else
        EMIT(selector, value->op == IR_WHOLE_WAVE ? OP_WHOLE_WAVE : OP_WHOLE_QUAD, 1, result,
             source);
    return result;
}

void select_initial_lanes(Selector *selector, const Value *value) {
    if (selector->ir_block != ENTRY_BLOCK)
        refuse_intrinsic(selector, value, "it must be in the entry block");
    Operand exec = mir_exec(selector->mir);
    Operand lanes = operand_of(selector, value->operands[0]);
    // A copy can make any 64-bit constant.
    EMIT(selector, MASK_OPCODE(selector->chip, S_MOV), 1, exec,
         to_sgpr(selector, operand_part(lanes, 0, exec.dwords)));
}

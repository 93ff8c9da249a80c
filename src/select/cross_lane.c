// Data that moves between lanes: DPP, swaps, reads and writes of one lane, and shuffles through
// LDS.
#include "isa/dpp.h"
#include "select/intrinsics.h"

// The constants that end the operands of update.dpp and mov.dpp, counted from the last.
enum {
    BOUND_CONTROL = 1,
    BANK_MASK,
    ROW_MASK,
    CONTROL,
};

static uint32_t trailing_constant(const Selector *selector, const Value *value, unsigned place) {
    return (uint32_t)ir_operand(selector->ir, value, value->operand_count - place)->bits;
}

// With bound control, and always in DPP8, a lane with nothing to read gets 0.
static bool writes_all_lanes(const Selector *selector, const Value *value) {
    return value->op == IR_MOV_DPP8 ||
           (trailing_constant(selector, value, BOUND_CONTROL) &&
            trailing_constant(selector, value, ROW_MASK) == DPP_FULL_MASK &&
            trailing_constant(selector, value, BANK_MASK) == DPP_FULL_MASK);
}

Operand select_dpp_move(Selector *selector, const Value *value) {
    bool is_dpp8 = value->op == IR_MOV_DPP8;
    require_feature(selector, value, is_dpp8 ? FEATURE_DPP8 : FEATURE_DPP);
    Operand sources[2];
    sources[0] =
        to_vgpr(selector, operand_of(selector, value->operands[value->op == IR_UPDATE_DPP]));
    sources[1] = writes_all_lanes(selector, value) ? undefined_temp(selector, OPERAND_VGPR, 1)
                                                   : old_value_of(selector, value->operands[0]);
    Inst inst;
    begin_alu(selector, &inst, OP_V_MOV_B32, COUNT_OF(sources), sources);
    if (is_dpp8) {
        inst.encoding = ENCODING_DPP8;
        inst.alu.dpp_control = trailing_constant(selector, value, 1);
    } else {
        inst.encoding = ENCODING_DPP;
        inst.alu.dpp_control = trailing_constant(selector, value, CONTROL);
        inst.alu.row_mask = trailing_constant(selector, value, ROW_MASK) & DPP_FULL_MASK;
        inst.alu.bank_mask = trailing_constant(selector, value, BANK_MASK) & DPP_FULL_MASK;
        inst.alu.bound_control = trailing_constant(selector, value, BOUND_CONTROL);
    }
    require_legal(selector, value, &inst);
    return finish_alu(selector, &inst);
}

// Each result overwrites a source. Allocation ties only one pair, so both are fixed.
Operand select_lane_swap(Selector *selector, const Value *value) {
    Opcode opcode =
        value->op == IR_PERMLANE16_SWAP ? OP_V_PERMLANE16_SWAP_B32 : OP_V_PERMLANE32_SWAP_B32;
    require_opcode(selector, value, opcode);
    Operand sources[2];
    sources[0] = to_vgpr(selector, operand_of(selector, value->operands[1]));
    sources[1] = old_value_of(selector, value->operands[0]);
    Inst inst;
    begin_alu(selector, &inst, opcode, COUNT_OF(sources), sources);
    Operand results[] = {inst_defs(&inst)[0], inst_defs(&inst)[1]};
    inst_defs(&inst)[1].reg = inst_sources(&inst)[0].reg = REG_VGPR0;
    inst_defs(&inst)[0].reg = inst_sources(&inst)[1].reg = REG_VGPR0 + 1;
    inst.alu.fetch_inactive = ir_operand(selector->ir, value, 2)->bits;
    inst.alu.bound_control = ir_operand(selector->ir, value, 3)->bits;
    finish_alu(selector, &inst);
    return join_pair(selector, results[0], results[1]);
}

Operand select_lane_write(Selector *selector, const Value *value) {
    const Chip *chip = selector->chip;
    Operand word = operand_of(selector, value->operands[0]);
    Operand lane = operand_of(selector, value->operands[1]);
    Operand old = old_value_of(selector, value->operands[2]);
    if (!operand_is_constant(word) || !constant_is_inline(chip, SLOT_I32, operand_bits(word)))
        word = to_sgpr(selector, word);
    if (operand_is_constant(lane)) {
        lane = operand_constant(lane.constant.low % chip->wave_size);
    } else if (chip->constant_bus_limit == 1 && !operand_is_constant(word)) {
        set_m0(selector, lane); // It is not counted against the constant bus here.
        lane = operand_physical(REG_M0, 1);
    }
    return ALU(selector, OP_V_WRITELANE_B32, word, lane, old);
}

Operand select_lane_read(Selector *selector, const Value *value) {
    if (type_is_aggregate(value->type) || type_bits(value->type) > 32 || value->type == TYPE_I1)
        refuse_value(selector, value);
    Operand word = operand_of(selector, value->operands[0]);
    if (!operand_is_vector(word))
        return word;
    if (value->op == IR_READFIRSTLANE)
        return ALU(selector, OP_V_READFIRSTLANE_B32, word);
    return ALU(selector, OP_V_READLANE_B32, word, operand_of(selector, value->operands[1]));
}

Operand select_lds_shuffle(Selector *selector, const Value *value, Opcode opcode) {
    require_opcode(selector, value, opcode);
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

// The steps of a float division that are more than one plain instruction: the scaling, the final
// multiply-add, and the mode that keeps denormals between the two.
#include "isa/hardware_registers.h"
#include "select/selector.h"

// The second result, the flag, is the temporary after the first.
Operand select_division_scale(Selector *selector, const Value *value) {
    Operand numerator = operand_of(selector, value->operands[0]);
    Operand denominator = operand_of(selector, value->operands[1]);
    // One of them is read twice, and must stay the same operand both times.
    denominator = operand_is_constant(denominator) ? to_vgpr(selector, denominator) : denominator;
    SlotType slot = numerator.dwords == 1 ? SLOT_F32 : SLOT_F64;
    bool is_inline = operand_is_constant(numerator) &&
                     constant_is_inline(selector->chip, slot, operand_bits(numerator));
    if (!is_inline && (operand_is_constant(numerator) || !operand_is_vector(denominator)))
        numerator = to_vgpr(selector, numerator);
    bool scales_numerator = !value_is(ir_operand(selector->ir, value, 2), 0);
    return ALU(selector, slot == SLOT_F32 ? OP_V_DIV_SCALE_F32 : OP_V_DIV_SCALE_F64,
               scales_numerator ? numerator : denominator, denominator, numerator);
}

Operand select_division_fmas(Selector *selector, const Value *value) {
    Operand sources[4];
    for (unsigned i = 0; i < 3; i++)
        sources[i] = modified_operand_of(selector, value->operands[i], MOD_NEG | MOD_ABS);
    sources[3] = to_sgpr(selector, operand_of(selector, value->operands[3]));
    sources[3].reg = REG_VCC;
    return emit_alu(selector, value->type == TYPE_F32 ? OP_V_DIV_FMAS_F32 : OP_V_DIV_FMAS_F64, 4,
                    sources);
}

void force_denormals(Selector *selector, bool forced) {
    enum {
        F32_DENORMAL_FIELD = HARDWARE_FIELD(HARDWARE_REGISTER_MODE, 4, 2)
    };
    if (selector->denormals_forced == forced)
        return;
    selector->denormals_forced = forced;
    const FunctionAttributes *attributes = &selector->ir->global->attributes;
    uint32_t mode = forced ? DENORMALS_KEPT : attributes->f32_denormals;
    Operand field = operand_constant(F32_DENORMAL_FIELD);
    if (attributes->caller_sets_denormals && forced)
        selector->callers_denormals = ALU(selector, OP_S_GETREG_B32, field);
    if (attributes->caller_sets_denormals && !forced)
        EMIT(selector, OP_S_SETREG_B32, 0, selector->callers_denormals, field);
    else if (!attributes->caller_sets_denormals &&
             chip_has_opcode(selector->chip, OP_S_DENORM_MODE))
        EMIT(selector, OP_S_DENORM_MODE, 0,
             operand_constant(mode | attributes->f16_f64_denormals << 2));
    else
        EMIT(selector, OP_S_SETREG_IMM32_B32, 0, operand_constant(mode), field);
}

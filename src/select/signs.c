// fneg, fabs and copysign. The first two are modifiers to the users that take them, and bit
// operations to the rest.
#include "select/selector.h"

static uint32_t sign_bits(Type type) {
    if (type_element(type) != TYPE_F16)
        return UINT32_C(0x80000000);
    return type_is_vector(type) ? UINT32_C(0x80008000) : 0x8000;
}

static Operand apply_to_word(Selector *selector, Operand word, unsigned modifiers, uint32_t sign) {
    if (!(modifiers & MOD_ABS))
        return compute(selector, IR_XOR, word, operand_constant(modifiers & MOD_NEG ? sign : 0));
    if (modifiers & MOD_NEG)
        return compute(selector, IR_OR, word, operand_constant(sign));
    return compute(selector, IR_AND, word, operand_constant(sign == 0x8000 ? 0x7FFF : ~sign));
}

Operand apply_sign_modifiers(Selector *selector, Operand operand, Type type) {
    unsigned modifiers = operand.modifiers;
    Operand low = low_dword(selector, operand);
    if (modifiers & MOD_HIGH)
        low = compute(selector, IR_LSHR, low, operand_constant(16));
    if (type != TYPE_F64)
        low = apply_to_word(selector, low, modifiers, sign_bits(type));
    if (operand.dwords == 1)
        return low;
    Operand high =
        apply_to_word(selector, high_dword(selector, operand), modifiers, sign_bits(type));
    return join_pair(selector, low, high);
}

static Operand copy_sign(Selector *selector, const Value *value) {
    Operand magnitude = operand_of(selector, value->operands[0]);
    unsigned top = magnitude.dwords - 1U;
    Operand digits = part_of(selector, magnitude, top, 1);
    Operand sign = part_of(selector, operand_of(selector, value->operands[1]), top, 1);
    uint32_t sign_mask = sign_bits(value->type);
    Operand word;
    if (operand_is_vector(digits) || operand_is_vector(sign)) {
        word = ALU(selector, OP_V_BFI_B32, operand_constant(~sign_mask), digits, sign);
    } else {
        digits = apply_to_word(selector, digits, MOD_ABS, sign_mask);
        word = compute(selector, IR_OR, digits,
                       compute(selector, IR_AND, sign, operand_constant(sign_mask)));
    }
    return top ? join_pair(selector, low_dword(selector, magnitude), word) : word;
}

Operand negated(const Selector *selector, Operand source, SlotType type) {
    if (operand_is_constant(source) && !source.modifiers) {
        unsigned sign = (type == SLOT_F16 ? 16U : 32U * source.dwords) - 1;
        uint64_t bits = operand_bits(source) ^ UINT64_C(1) << sign;
        if (constant_is_inline(selector->chip, type, bits) ||
            !constant_is_inline(selector->chip, type, operand_bits(source)))
            return operand_part(operand_constant64(bits), 0, source.dwords);
    }
    source.modifiers ^= MOD_NEG;
    return source;
}

static void note_plain_uses(const Selector *selector, const IndexList *users, uint64_t *needed) {
    VEC_FOR_EACH (id, users) {
        const Value *user = selector_value(selector, *id);
        if (user->op == IR_FCMP || user->op == IR_FNEG || user->op == IR_FABS ||
            (user->op == IR_SELECT && user->type == TYPE_F32) ||
            is_direct_operation(selector, user))
            continue;
        for (uint32_t i = 0; i < user->operand_count; i++)
            bitset_add(needed, user->operands[i]);
    }
}

bool users_take_modifiers(Selector *selector, ValueId id) {
    const Function *function = selector->ir;
    if (!selector->needed_plain) {
        uint64_t *needed =
            NEW_ARRAY(selector->scratch, uint64_t, BITSET_WORDS(function->value_count));
        for (BlockId block = 0; block < function->blocks.count; block++) {
            note_plain_uses(selector, &ir_block(function, block)->phis, needed);
            note_plain_uses(selector, &ir_block(function, block)->body, needed);
        }
        selector->needed_plain = needed;
    }
    return !bitset_has(selector->needed_plain, id);
}

bool is_float_negation(const Selector *selector, const Value *value) {
    return value->op == IR_FNEG || (value->op == IR_FSUB && !type_is_vector(value->type) &&
                                    value_is(ir_operand(selector->ir, value, 0),
                                             UINT64_C(1) << (type_bits(value->type) - 1)));
}

Location select_sign_operation(Selector *selector, ValueId id) {
    const Value *value = selector_value(selector, id);
    bool is_packed = type_is_vector(value->type);
    if (type_kind(value->type) != KIND_FLOAT || (is_packed && value->op != IR_FNEG) ||
        type_registers(selector, value->type) > (value->type == TYPE_V2F32 || !is_packed ? 2 : 1))
        refuse_value(selector, value);
    if (value->op == IR_COPYSIGN)
        return (Location){.plain = copy_sign(selector, value)};
    ValueId operand = value->operands[value->operand_count - 1];
    if (value->op != IR_FABS && is_direct_operation(selector, selector_value(selector, operand)) &&
        !users_take_modifiers(selector, id)) {
        Operand folded = negate_in_producer(selector, operand);
        if (folded.kind != OPERAND_NONE)
            return (Location){.plain = folded};
    }
    Operand modified = modified_operand_of(selector, operand, UINT16_MAX);
    if (value->op == IR_FABS)
        modified.modifiers = (modified.modifiers & ~MOD_NEG) | MOD_ABS;
    else
        modified.modifiers ^= is_packed ? MOD_NEG | MOD_NEG_HI : MOD_NEG;
    Operand plain = apply_sign_modifiers(selector, modified, value->type);
    return (Location){plain, operand_is_constant(plain) ? operand_none() : modified};
}

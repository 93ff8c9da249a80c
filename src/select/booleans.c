// Compares, the logic between them, and selects.
//
// Every boolean is a lane mask. Almost any scalar instruction overwrites SCC, so rather than keep a
// scalar compare's result there, each branch or scalar select that needs it does the compare again;
// the mask then usually dies unused.
#include "select/selector.h"

enum {
    MAX_TEST_DEPTH = 4
};

#define INTEGER_COMPARES(unit, equal, unequal, bits)                                               \
    {                                                                                              \
        [ICMP_EQ] = OP_##unit##_CMP_##equal##_U##bits,                                             \
        [ICMP_NE] = OP_##unit##_CMP_##unequal##_U##bits,                                           \
        [ICMP_UGT] = OP_##unit##_CMP_GT_U##bits,                                                   \
        [ICMP_UGE] = OP_##unit##_CMP_GE_U##bits,                                                   \
        [ICMP_ULT] = OP_##unit##_CMP_LT_U##bits,                                                   \
        [ICMP_ULE] = OP_##unit##_CMP_LE_U##bits,                                                   \
        [ICMP_SGT] = OP_##unit##_CMP_GT_I##bits,                                                   \
        [ICMP_SGE] = OP_##unit##_CMP_GE_I##bits,                                                   \
        [ICMP_SLT] = OP_##unit##_CMP_LT_I##bits,                                                   \
        [ICMP_SLE] = OP_##unit##_CMP_LE_I##bits}

#define FLOAT_COMPARES(unit, type)                                                                 \
    {[FCMP_OEQ] = OP_##unit##_CMP_EQ_##type,  [FCMP_OGT] = OP_##unit##_CMP_GT_##type,              \
     [FCMP_OGE] = OP_##unit##_CMP_GE_##type,  [FCMP_OLT] = OP_##unit##_CMP_LT_##type,              \
     [FCMP_OLE] = OP_##unit##_CMP_LE_##type,  [FCMP_ONE] = OP_##unit##_CMP_LG_##type,              \
     [FCMP_ORD] = OP_##unit##_CMP_O_##type,   [FCMP_UNO] = OP_##unit##_CMP_U_##type,               \
     [FCMP_UEQ] = OP_##unit##_CMP_NLG_##type, [FCMP_UGT] = OP_##unit##_CMP_NLE_##type,             \
     [FCMP_UGE] = OP_##unit##_CMP_NLT_##type, [FCMP_ULT] = OP_##unit##_CMP_NGE_##type,             \
     [FCMP_ULE] = OP_##unit##_CMP_NGT_##type, [FCMP_UNE] = OP_##unit##_CMP_NEQ_##type}

typedef struct {
    uint16_t scalar[FCMP_TRUE + 1];
    uint16_t vector[FCMP_TRUE + 1];
} CompareForms;

static const CompareForms compares_i32 = {INTEGER_COMPARES(S, EQ, LG, 32),
                                          INTEGER_COMPARES(V, EQ, NE, 32)};
static const CompareForms compares_i64 = {
    {[ICMP_EQ] = OP_S_CMP_EQ_U64, [ICMP_NE] = OP_S_CMP_LG_U64}, INTEGER_COMPARES(V, EQ, NE, 64)};
static const CompareForms compares_f16 = {FLOAT_COMPARES(S, F16), FLOAT_COMPARES(V, F16)};
static const CompareForms compares_f32 = {FLOAT_COMPARES(S, F32), FLOAT_COMPARES(V, F32)};
static const CompareForms compares_f64 = {{OP_NONE}, FLOAT_COMPARES(V, F64)};

static const CompareForms *compare_forms(const Selector *selector, const Value *compare) {
    Type type = ir_type(selector->ir, compare->operands[0]);
    if (type_is_scalar_pointer(type))
        type = integer_type(type_bits(type));
    switch (type) {
    case TYPE_I32: return &compares_i32;
    case TYPE_I64: return &compares_i64;
    case TYPE_F16: return &compares_f16;
    case TYPE_F32: return &compares_f32;
    case TYPE_F64: return &compares_f64;
    default: refuse_value(selector, compare);
    }
}

static unsigned predicate_of(const Value *compare, bool inverted) {
    return inverted ? predicate_inverted(compare->op, compare->predicate) : compare->predicate;
}

static bool is_scalar_compare(const Selector *selector, const Value *value) {
    return (value->op == IR_ICMP || value->op == IR_FCMP) &&
           !operand_is_vector(selector->locations[value->operands[0]].plain) &&
           !operand_is_vector(selector->locations[value->operands[1]].plain) &&
           chip_has_opcode(selector->chip,
                           compare_forms(selector, value)->scalar[value->predicate]);
}

// (x & bit) == 0, or the opposite.
static bool emit_bit_test(Selector *selector, const Value *compare, unsigned predicate) {
    const Value *masked = ir_operand(selector->ir, compare, 0);
    if (masked->op != IR_AND || masked->type != TYPE_I32 || compare->op != IR_ICMP ||
        (predicate != ICMP_EQ && predicate != ICMP_NE) ||
        !value_is(ir_operand(selector->ir, compare, 1), 0))
        return false;
    const Value *bit = ir_operand(selector->ir, masked, 1);
    Operand word = operand_of(selector, masked->operands[0]);
    if (!value_is_constant(bit) || !is_power_of_two(bit->bits) || operand_is_vector(word))
        return false;
    ALU(selector, predicate == ICMP_EQ ? OP_S_BITCMP0_B32 : OP_S_BITCMP1_B32, word,
        operand_constant(trailing_zeros(bit->bits)));
    return true;
}

static void emit_scalar_compare(Selector *selector, const Value *compare, bool inverted) {
    if (emit_bit_test(selector, compare, predicate_of(compare, inverted)))
        return;
    Operand left = operand_of(selector, compare->operands[0]);
    Operand right = operand_of(selector, compare->operands[1]);
    ALU(selector, compare_forms(selector, compare)->scalar[predicate_of(compare, inverted)], left,
        right);
}

static Operand emit_mask_logic(Selector *selector, Opcode opcode, Operand left, Operand right) {
    Operand mask = ALU(selector, opcode, left, right);
    selector->mir->temps.items[mask.temp].flags = TEMP_LANE_MASK;
    return mask;
}

static Operand emit_compare(Selector *selector, const Value *compare, bool inverted) {
    unsigned predicate = predicate_of(compare, inverted);
    Opcode opcode = compare_forms(selector, compare)->vector[predicate];
    if (opcode == OP_NONE)
        return mask_constant(selector, predicate == FCMP_TRUE);
    if (is_scalar_compare(selector, compare)) {
        emit_scalar_compare(selector, compare, inverted);
        return emit_mask_logic(selector, MASK_OPCODE(selector->chip, S_CSELECT),
                               mask_constant(selector, true), mask_constant(selector, false));
    }
    Operand left = vector_source(selector, opcode, 0, compare->operands[0]);
    Operand right = vector_source(selector, opcode, 1, compare->operands[1]);
    Inst inst;
    begin_alu(selector, &inst, opcode, 2, (Operand[]){left, right});
    if ((left.modifiers | right.modifiers) & MOD_HIGH)
        inst.flags |= INST_TRUE16;
    return finish_alu(selector, &inst);
}

Operand select_compare(Selector *selector, const Value *value) {
    return emit_compare(selector, value, false);
}

// Looks through "xor x, true", and flips `inverted` for each.
static ValueId without_negation(const Selector *selector, ValueId id, bool *inverted) {
    const Value *value = selector_value(selector, id);
    if (value->op != IR_XOR || !value_is(ir_operand(selector->ir, value, 1), 1))
        return id;
    *inverted = !*inverted;
    return value->operands[0];
}

static Condition plain_condition(Selector *selector, ValueId id) {
    Condition condition = {.inverted = false};
    condition.mask = operand_of(selector, without_negation(selector, id, &condition.inverted));
    return condition;
}

// Whether it is compares joined by `and` and `or`, all of which nothing else reads.
static bool is_private_test(const Selector *selector, ValueId id, unsigned depth) {
    const Value *value = selector_value(selector, id);
    if (!sole_use(selector, id, value->op))
        return false;
    if (value->op == IR_ICMP || value->op == IR_FCMP)
        return true;
    return (value->op == IR_AND || value->op == IR_OR) && depth < MAX_TEST_DEPTH &&
           is_private_test(selector, value->operands[0], depth + 1) &&
           is_private_test(selector, value->operands[1], depth + 1);
}

static Operand emit_test(Selector *selector, ValueId id, bool inverted) {
    const Value *value = selector_value(selector, id);
    if (value->op == IR_ICMP || value->op == IR_FCMP)
        return emit_compare(selector, value, inverted);
    const Chip *chip = selector->chip;
    Opcode opcode =
        (value->op == IR_OR) == inverted ? MASK_OPCODE(chip, S_AND) : MASK_OPCODE(chip, S_OR);
    Operand left = emit_test(selector, value->operands[0], inverted);
    return emit_mask_logic(selector, opcode, left,
                           emit_test(selector, value->operands[1], inverted));
}

Condition branch_condition_of(Selector *selector, ValueId id, bool want_inverted) {
    if (is_private_test(selector, id, 0))
        return (Condition){emit_test(selector, id, want_inverted), want_inverted};
    return plain_condition(selector, id);
}

Condition condition_of(Selector *selector, ValueId id, bool want_inverted) {
    // Making the compare again here also keeps its mask short-lived, and so in VCC.
    const Value *compare = selector_value(selector, id);
    if ((compare->op == IR_ICMP || compare->op == IR_FCMP) && sole_use(selector, id, compare->op))
        return (Condition){emit_compare(selector, compare, want_inverted), want_inverted};
    return plain_condition(selector, id);
}

void test_uniform(Selector *selector, ValueId id) {
    bool inverted = false;
    id = without_negation(selector, id, &inverted);
    const Chip *chip = selector->chip;
    if (is_scalar_compare(selector, selector_value(selector, id)))
        emit_scalar_compare(selector, selector_value(selector, id), inverted);
    else
        ALU(selector, inverted ? MASK_OPCODE(chip, S_ANDN2) : MASK_OPCODE(chip, S_AND),
            mir_exec(selector->mir), operand_of(selector, id));
}

Operand select_boolean_logic(Selector *selector, const Value *value) {
    if (value->op != IR_AND && value->op != IR_OR && value->op != IR_XOR)
        refuse_value(selector, value);
    const Chip *chip = selector->chip;
    Condition left = plain_condition(selector, value->operands[0]);
    Condition right = plain_condition(selector, value->operands[1]);
    if (left.inverted && !right.inverted) {
        Condition first = right;
        right = left;
        left = first;
    }
    // By how many of the sources are inverted; if one is, it is the second.
    const Opcode opcodes[][3] = {
        {MASK_OPCODE(chip, S_AND), MASK_OPCODE(chip, S_ANDN2), MASK_OPCODE(chip, S_NOR)},
        {MASK_OPCODE(chip, S_OR), MASK_OPCODE(chip, S_ORN2), MASK_OPCODE(chip, S_NAND)},
        {MASK_OPCODE(chip, S_XOR), MASK_OPCODE(chip, S_XNOR), MASK_OPCODE(chip, S_XOR)}};
    return emit_mask_logic(selector, opcodes[value->op - IR_AND][left.inverted + right.inverted],
                           left.mask, right.mask);
}

Operand choose_by_lane(Selector *selector, Operand mask, Operand if_true, Operand if_false) {
    if (if_true.dwords == 1)
        return same_operand(if_true, if_false) && !if_true.modifiers
                   ? if_true
                   : ALU(selector, OP_V_CNDMASK_B32, if_false, if_true, mask);
    Operand parts[MAX_TUPLE_DWORDS];
    for (unsigned i = 0; i < if_true.dwords; i++) {
        Operand one = part_of(selector, if_true, i, 1);
        Operand other = part_of(selector, if_false, i, 1);
        parts[i] =
            same_operand(one, other) ? one : ALU(selector, OP_V_CNDMASK_B32, other, one, mask);
    }
    return join_parts(selector, parts, if_true.dwords);
}

// Turning the mask of a float compare into SCC takes an instruction, and the choice is mostly for
// the vector unit again.
bool is_vector_float_test(const Selector *selector, ValueId id) {
    const Value *test = selector_value(selector, id);
    return test->op == IR_FCMP && !is_scalar_compare(selector, test);
}

static bool is_scalar_choice(const Selector *selector, ValueId condition, Operand if_true,
                             Operand if_false) {
    return !selector_is_divergent(selector, condition) && !operand_is_vector(if_true) &&
           !operand_is_vector(if_false) && if_true.dwords <= 2 &&
           !is_vector_float_test(selector, condition);
}

static Operand choose_on_scalar_unit(Selector *selector, ValueId condition, Operand if_true,
                                     Operand if_false) {
    test_uniform(selector, condition);
    return ALU(selector, if_true.dwords == 1 ? OP_S_CSELECT_B32 : OP_S_CSELECT_B64, if_true,
               if_false);
}

Operand choose(Selector *selector, ValueId condition, Operand if_true, Operand if_false) {
    if (is_scalar_choice(selector, condition, if_true, if_false))
        return choose_on_scalar_unit(selector, condition, if_true, if_false);
    // The short form needs a VGPR as the value for true.
    bool swap_helps = !operand_is_vector(if_true) && operand_is_vector(if_false);
    Condition lanes = condition_of(selector, condition, swap_helps);
    return lanes.inverted ? choose_by_lane(selector, lanes.mask, if_false, if_true)
                          : choose_by_lane(selector, lanes.mask, if_true, if_false);
}

static Operand choose_boolean(Selector *selector, ValueId condition, Operand if_true,
                              Operand if_false) {
    const Chip *chip = selector->chip;
    if (!selector_is_divergent(selector, condition))
        return choose_on_scalar_unit(selector, condition, if_true, if_false);
    Operand mask = operand_of(selector, condition);
    Operand taken = ALU(selector, MASK_OPCODE(chip, S_AND), if_true, mask);
    Operand others = ALU(selector, MASK_OPCODE(chip, S_ANDN2), if_false, mask);
    return emit_mask_logic(selector, MASK_OPCODE(chip, S_OR), taken, others);
}

// What an arm must be so that `modifiers`, applied after the select, give it back, or OPERAND_NONE.
static Operand arm_before_modifiers(Operand arm, unsigned modifiers, Type type) {
    if (!operand_is_constant(arm)) {
        bool matches = arm.modifiers == modifiers;
        arm.modifiers = 0;
        return matches ? arm : operand_none();
    }
    uint64_t sign = UINT64_C(1) << (type_bits(type) - 1);
    uint64_t bits = operand_bits(arm) ^ (modifiers & MOD_NEG ? sign : 0);
    if ((modifiers & MOD_ABS) && (bits & sign))
        return operand_none();
    return operand_part(operand_constant64(bits), 0, arm.dwords);
}

// Modifiers on an f32 select cost it 4 bytes, and spare its users as much each. They are better
// moved on where two arms have them, or where a literal then becomes an inline constant.
static bool keeps_modifiers(Selector *selector, ValueId id, const Operand *arms,
                            const Operand *bare_arms) {
    for (unsigned i = 0; i < 2; i++) {
        if (operand_is_constant(arms[i]) &&
            (constant_is_inline(selector->chip, SLOT_F32, operand_bits(arms[i])) ||
             !constant_is_inline(selector->chip, SLOT_F32, operand_bits(bare_arms[i]))))
            return true;
    }
    return selector->use_counts[id] > 1 || !users_take_modifiers(selector, id);
}

// v_cndmask_b32 has the modifiers of an f32. Those of an f16 or f64 move past it, to its users.
static Location choose_float(Selector *selector, ValueId id, Operand if_true, Operand if_false) {
    const Value *value = selector_value(selector, id);
    ValueId condition = value->operands[0];
    Operand arms[] = {modified_operand_of(selector, value->operands[1], MOD_NEG | MOD_ABS),
                      modified_operand_of(selector, value->operands[2], MOD_NEG | MOD_ABS)};
    unsigned modifiers = arms[0].modifiers | arms[1].modifiers;
    if (!modifiers)
        return (Location){.plain = choose(selector, condition, if_true, if_false)};
    Operand bare[] = {arm_before_modifiers(arms[0], modifiers, value->type),
                      arm_before_modifiers(arms[1], modifiers, value->type)};
    bool can_move = bare[0].kind != OPERAND_NONE && bare[1].kind != OPERAND_NONE;
    if (value->type == TYPE_F32 && !is_scalar_choice(selector, condition, arms[0], arms[1]) &&
        (!can_move || keeps_modifiers(selector, id, arms, bare)))
        return (Location){.plain = choose(selector, condition, arms[0], arms[1])};
    if (!can_move)
        return (Location){.plain = choose(selector, condition, if_true, if_false)};
    Operand chosen = choose(selector, condition, bare[0], bare[1]);
    chosen.modifiers = (uint16_t)modifiers;
    Operand plain = apply_sign_modifiers(selector, chosen, value->type);
    return (Location){plain, operand_is_constant(plain) ? operand_none() : chosen};
}

// OPERAND_NONE unless the chip can choose between halves, and one is a high half.
static Operand choose_half(Selector *selector, const Value *value) {
    if (!selector->chip->real_true16 || type_bits(value->type) != 16)
        return operand_none();
    Operand arms[] = {modified_operand_of(selector, value->operands[1], MOD_HIGH),
                      modified_operand_of(selector, value->operands[2], MOD_HIGH)};
    if (!(arms[0].modifiers | arms[1].modifiers) || !operand_is_vector(arms[0]) ||
        !operand_is_vector(arms[1]))
        return operand_none();
    Condition lanes = condition_of(selector, value->operands[0], false);
    Inst inst;
    begin_alu(selector, &inst, OP_V_CNDMASK_B16, 3,
              (Operand[]){arms[!lanes.inverted], arms[lanes.inverted], lanes.mask});
    inst.flags |= INST_TRUE16;
    return finish_alu(selector, &inst);
}

Location select_choice(Selector *selector, ValueId id) {
    const Value *value = selector_value(selector, id);
    ValueId condition = value->operands[0];
    if (ir_type(selector->ir, condition) != TYPE_I1 || type_is_aggregate(value->type))
        refuse_value(selector, value);
    Operand if_true = operand_of(selector, value->operands[1]);
    Operand if_false = operand_of(selector, value->operands[2]);
    if (value->type == TYPE_I1)
        return (Location){.plain = choose_boolean(selector, condition, if_true, if_false)};
    Operand extremum = select_as_minimum_or_maximum(selector, value);
    if (extremum.kind != OPERAND_NONE)
        return (Location){.plain = extremum};
    Operand half = choose_half(selector, value);
    if (half.kind != OPERAND_NONE)
        return (Location){.plain = half};
    if (type_is_float(value->type) && !type_is_vector(value->type))
        return choose_float(selector, id, if_true, if_false);
    return (Location){.plain = choose(selector, condition, if_true, if_false)};
}

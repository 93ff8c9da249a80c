// 32-bit integer arithmetic, with the bit fields, bit choices and carries that it may turn out to
// be.
#include "select/selector.h"

typedef struct {
    uint16_t scalar;
    uint16_t vector;
    bool vector_is_reversed; // It takes the shift amount first.
} BinaryForms;

static const BinaryForms binary_forms[IR_OP_COUNT] = {
    [IR_ADD] = {OP_S_ADD_I32, OP_V_ADD_U32, false},
    [IR_SUB] = {OP_S_SUB_I32, OP_V_SUB_U32, false},
    [IR_MUL] = {OP_S_MUL_I32, OP_V_MUL_LO_U32, false},
    [IR_SHL] = {OP_S_LSHL_B32, OP_V_LSHLREV_B32, true},
    [IR_LSHR] = {OP_S_LSHR_B32, OP_V_LSHRREV_B32, true},
    [IR_ASHR] = {OP_S_ASHR_I32, OP_V_ASHRREV_I32, true},
    [IR_AND] = {OP_S_AND_B32, OP_V_AND_B32, false},
    [IR_OR] = {OP_S_OR_B32, OP_V_OR_B32, false},
    [IR_XOR] = {OP_S_XOR_B32, OP_V_XOR_B32, false},
    [IR_SMIN] = {OP_S_MIN_I32, OP_V_MIN_I32, false},
    [IR_SMAX] = {OP_S_MAX_I32, OP_V_MAX_I32, false},
    [IR_UMIN] = {OP_S_MIN_U32, OP_V_MIN_U32, false},
    [IR_UMAX] = {OP_S_MAX_U32, OP_V_MAX_U32, false},
    [IR_UMUL_HIGH] = {OP_S_MUL_HI_U32, OP_V_MUL_HI_U32, false},
    [IR_SMUL_HIGH] = {OP_S_MUL_HI_I32, OP_V_MUL_HI_I32, false},
};

static uint32_t fold_constants(Op op, uint32_t left, uint32_t right) {
    int64_t signed_left = sign_extend(left, 32);
    int64_t signed_right = sign_extend(right, 32);
    switch (op) {
    case IR_ADD: return left + right;
    case IR_SUB: return left - right;
    case IR_MUL: return left * right;
    case IR_SHL: return left << (right & 31);
    case IR_LSHR: return left >> (right & 31);
    case IR_ASHR: return (uint32_t)((uint64_t)signed_left >> (right & 31));
    case IR_AND: return left & right;
    case IR_OR: return left | right;
    case IR_XOR: return left ^ right;
    case IR_SMIN: return (uint32_t)MIN(signed_left, signed_right);
    case IR_SMAX: return (uint32_t)MAX(signed_left, signed_right);
    case IR_UMIN: return MIN(left, right);
    case IR_UMAX: return MAX(left, right);
    case IR_UMUL_HIGH: return (uint32_t)((uint64_t)left * right >> 32);
    default: return (uint32_t)((uint64_t)(signed_left * signed_right) >> 32);
    }
}

// The halves of 64-bit values are often 0 or -1, which the IR could not see.
static Operand fold_identity(Op op, Operand left, uint32_t right) {
    switch (op) {
    case IR_AND:
    case IR_OR:
        if (right != 0 && right != UINT32_MAX)
            return operand_none();
        return (right == 0) == (op == IR_OR) ? left : operand_constant(right);
    case IR_MUL:
    case IR_UMUL_HIGH:
        if (right > 1)
            return operand_none();
        return right == 1 && op == IR_MUL ? left : operand_constant(0);
    case IR_ADD:
    case IR_SUB:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return right == 0 ? left : operand_none();
    default: return operand_none();
    }
}

static Operand emit_binary(Selector *selector, Op op, Operand left, Operand right) {
    BinaryForms forms = binary_forms[op];
    if (!operand_is_vector(left) && !operand_is_vector(right) &&
        chip_has_opcode(selector->chip, forms.scalar))
        return ALU(selector, forms.scalar, left, right);
    if (forms.vector_is_reversed)
        return ALU(selector, forms.vector, right, left);
    if (!chip_has_opcode(selector->chip, forms.vector)) // Before gfx9 there is always a carry.
        return ALU(selector, op == IR_ADD ? OP_V_ADD_CO_U32 : OP_V_SUB_CO_U32, left, right);
    return ALU(selector, forms.vector, left, right);
}

Operand compute(Selector *selector, Op op, Operand left, Operand right) {
    if (operand_is_constant(left) && operand_is_constant(right))
        return operand_constant(fold_constants(op, left.constant.low, right.constant.low));
    if (operand_is_constant(left) && op_is(op, PROPERTY_COMMUTATIVE)) {
        Operand constant = left;
        left = right;
        right = constant;
    }
    if (operand_is_constant(right)) {
        uint32_t constant = right.constant.low;
        Operand same = fold_identity(op, left, constant);
        if (same.kind != OPERAND_NONE)
            return same;
        if (op == IR_MUL && is_power_of_two(constant))
            return emit_binary(selector, IR_SHL, left, operand_constant(trailing_zeros(constant)));
        if (op == IR_UMUL_HIGH && is_power_of_two(constant))
            return emit_binary(selector, IR_LSHR, left,
                               operand_constant(32 - trailing_zeros(constant)));
        if (op == IR_ADD && !constant_is_inline(selector->chip, SLOT_I32, constant) &&
            constant_is_inline(selector->chip, SLOT_I32, -constant))
            return emit_binary(selector, IR_SUB, left, operand_constant(-constant));
    }
    return emit_binary(selector, op, left, right);
}

Operand extract_bits(Selector *selector, Operand word, unsigned first, unsigned count,
                     bool is_signed) {
    if (operand_is_constant(word)) {
        uint64_t bits = (word.constant.low >> first) & low_bits(count);
        return operand_constant((uint32_t)(is_signed ? (uint64_t)sign_extend(bits, count) : bits));
    }
    if (first + count >= 32)
        return compute(selector, is_signed ? IR_ASHR : IR_LSHR, word, operand_constant(first));
    if (first == 0 && !is_signed)
        return compute(selector, IR_AND, word, operand_constant((uint32_t)low_bits(count)));
    if (operand_is_vector(word))
        return ALU(selector, is_signed ? OP_V_BFE_I32 : OP_V_BFE_U32, word, operand_constant(first),
                   operand_constant(count));
    if (first == 0 && (count == 8 || count == 16))
        return ALU(selector, count == 8 ? OP_S_SEXT_I32_I8 : OP_S_SEXT_I32_I16, word);
    return ALU(selector, is_signed ? OP_S_BFE_I32 : OP_S_BFE_U32, word,
               operand_constant(count << 16 | first));
}

// (x >> a) & mask, and (x << a) >> b.
static Operand select_bit_field(Selector *selector, const Value *value) {
    const Value *outer = ir_operand(selector->ir, value, 1);
    const Value *shift =
        sole_use(selector, value->operands[0], value->op == IR_AND ? IR_LSHR : IR_SHL);
    const Value *inner = shift ? ir_operand(selector->ir, shift, 1) : NULL;
    if (inner && !value_is_constant(inner) && value->op == IR_AND && value_is_constant(outer) &&
        is_power_of_two(outer->bits + 1) && outer->bits && outer->bits < UINT32_MAX &&
        operand_is_vector(operand_of(selector, value->operands[0])))
        return try_alu(selector, OP_V_BFE_U32, 3,
                       (Operand[]){operand_of(selector, shift->operands[0]),
                                   operand_of(selector, shift->operands[1]),
                                   operand_constant(bit_length(outer->bits))});
    if (!inner || !value_is_constant(outer) || !value_is_constant(inner) || inner->bits >= 32)
        return operand_none();
    Operand word = operand_of(selector, shift->operands[0]);
    if (value->op == IR_AND && outer->bits && is_power_of_two(outer->bits + 1))
        return extract_bits(selector, word, (unsigned)inner->bits, bit_length(outer->bits), false);
    if (value->op != IR_AND && outer->bits >= inner->bits && outer->bits < 32)
        return extract_bits(selector, word, (unsigned)(outer->bits - inner->bits),
                            32 - (unsigned)outer->bits, value->op == IR_ASHR);
    return operand_none();
}

// What a value is the complement of, or NO_VALUE.
static ValueId complemented(const Selector *selector, ValueId id) {
    const Value *value = selector_value(selector, id);
    return value->op == IR_XOR && value_is(ir_operand(selector->ir, value, 1), UINT32_MAX)
               ? value->operands[0]
               : NO_VALUE;
}

// The scalar unit can invert a source for free, and the vector unit by way of v_bfi_b32.
static Operand select_with_inverse(Selector *selector, const Value *value) {
    for (unsigned i = 0; i < 2; i++) {
        ValueId inverse = complemented(selector, value->operands[i]);
        if (!inverse || !sole_use(selector, value->operands[i], IR_XOR))
            continue;
        Operand plain = operand_of(selector, value->operands[1 - i]);
        Operand mask = operand_of(selector, inverse);
        bool is_and = value->op == IR_AND;
        if (!operand_is_vector(plain) && !operand_is_vector(mask))
            return try_alu(selector, is_and ? OP_S_ANDN2_B32 : OP_S_ORN2_B32, 2,
                           (Operand[]){plain, mask});
        return try_alu(selector, OP_V_BFI_B32, 3,
                       (Operand[]){mask, is_and ? operand_constant(0) : plain,
                                   is_and ? plain : operand_constant(UINT32_MAX)});
    }
    return operand_none();
}

// The operand of a commutative operation that is beside `known`, or NO_VALUE.
static ValueId other_operand(const Value *value, ValueId known) {
    if (value->operands[0] == known)
        return value->operands[1];
    return value->operands[1] == known ? value->operands[0] : NO_VALUE;
}

static Operand insert_bits(Selector *selector, ValueId mask, ValueId ones, ValueId zeros) {
    Operand sources[] = {operand_of(selector, mask), operand_of(selector, ones),
                         operand_of(selector, zeros)};
    if (!operand_is_vector(sources[0]) && !operand_is_vector(sources[1]) &&
        !operand_is_vector(sources[2]))
        return operand_none();
    Operand chosen = try_alu(selector, OP_V_BFI_B32, 3, sources);
    if (chosen.kind != OPERAND_NONE)
        selector->temps.items[chosen.temp].is_fused = true;
    return chosen;
}

// (a & mask) | (b & ~mask), also with xor, and ((a ^ b) & mask) ^ b.
static Operand select_bit_choice(Selector *selector, const Value *value) {
    for (unsigned side = 0; side < 2; side++) {
        const Value *masked = sole_use(selector, value->operands[side], IR_AND);
        ValueId rest = value->operands[1 - side];
        const Value *twin = sole_use(selector, rest, IR_AND);
        for (unsigned i = 0; masked && i < 2; i++) {
            const Value *inner = ir_operand(selector->ir, masked, i);
            ValueId beside = masked->operands[1 - i];
            if (value->op == IR_XOR && inner->op == IR_XOR && other_operand(inner, rest))
                return insert_bits(selector, beside, other_operand(inner, rest), rest);
            ValueId mask = twin ? complemented(selector, masked->operands[i]) : NO_VALUE;
            if (mask && other_operand(twin, mask))
                return insert_bits(selector, mask, other_operand(twin, mask), beside);
        }
    }
    return operand_none();
}

// How many low bits of an operand a user needs, if that many of its own are needed.
static unsigned bits_needed_by(const Selector *selector, const Value *user, unsigned index,
                               unsigned own) {
    if (user->op == IR_TRUNC)
        return MIN(type_bits(user->type), 32U);
    switch (user->type == TYPE_I32 ? user->op : IR_NONE) {
    case IR_AND: {
        const Value *mask = ir_operand(selector->ir, user, 1 - index);
        return value_is_constant(mask) ? MIN(own, bit_length(mask->bits)) : own;
    }
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_OR:
    case IR_XOR: return own;
    default: return 32;
    }
}

// Going backwards meets every user before its operands, except the phis.
static const uint8_t *find_bits_needed(const Selector *selector) {
    const Function *function = selector->ir;
    uint8_t *needed = NEW_ARRAY(selector->scratch, uint8_t, function->value_count);
    for (BlockId block = 0; block < function->blocks.count; block++) {
        VEC_FOR_EACH (id, &ir_block(function, block)->phis) {
            const Value *phi = selector_value(selector, *id);
            for (uint32_t i = 0; i < phi->operand_count; i++)
                needed[phi->operands[i]] = 32;
        }
    }
    for (BlockId block = function->blocks.count; block-- > 0;) {
        const IndexList *body = &ir_block(function, block)->body;
        for (uint32_t place = body->count; place-- > 0;) {
            const Value *user = selector_value(selector, body->items[place]);
            for (uint32_t i = 0; i < user->operand_count; i++) {
                unsigned bits = bits_needed_by(selector, user, i, needed[body->items[place]]);
                needed[user->operands[i]] = (uint8_t)MAX(needed[user->operands[i]], bits);
            }
        }
    }
    return needed;
}

// The 24-bit multiply is four times as quick, takes SDWA, and has the low 24 bits right.
Operand select_multiply(Selector *selector, ValueId id) {
    enum {
        SHORT_MULTIPLY_BITS = 24
    };
    const Value *value = selector_value(selector, id);
    Operand left = operand_of(selector, value->operands[0]);
    Operand right = operand_of(selector, value->operands[1]);
    bool is_shift = operand_is_constant(right) && is_power_of_two(right.constant.low);
    if (is_shift || (!operand_is_vector(left) && !operand_is_vector(right)))
        return select_integer(selector, value);
    if (!selector->low_bits_needed)
        selector->low_bits_needed = find_bits_needed(selector);
    return selector->low_bits_needed[id] <= SHORT_MULTIPLY_BITS
               ? ALU(selector, OP_V_MUL_U32_U24, left, right)
               : select_integer(selector, value);
}

// A boolean that is added or subtracted goes in as a carry.
static Operand select_with_carry(Selector *selector, const Value *value) {
    for (unsigned i = value->op == IR_SUB; i < 2; i++) {
        const Value *bit = ir_operand(selector->ir, value, i);
        if ((bit->op != IR_ZEXT && bit->op != IR_SEXT) ||
            ir_type(selector->ir, bit->operands[0]) != TYPE_I1 ||
            !sole_use(selector, value->operands[i], bit->op))
            continue;
        bool adds = (value->op == IR_ADD) == (bit->op == IR_ZEXT);
        Operand other = operand_of(selector, value->operands[1 - i]);
        Operand zero = operand_constant(0);
        if (operand_is_vector(other) && selector_is_divergent(selector, bit->operands[0])) {
            Operand mask = operand_of(selector, bit->operands[0]);
            return try_alu(selector, adds ? OP_V_ADDC_U32 : OP_V_SUBBREV_U32, 3,
                           (Operand[]){zero, other, mask});
        }
        if (other.kind == OPERAND_SGPR && !selector_is_divergent(selector, bit->operands[0])) {
            test_uniform(selector, bit->operands[0]);
            return ALU(selector, adds ? OP_S_ADDC_U32 : OP_S_SUBB_U32, other, zero);
        }
    }
    return operand_none();
}

// v_bcnt adds its count to a second source.
static Operand select_counting_sum(Selector *selector, const Value *value) {
    for (unsigned i = 0; i < 2; i++) {
        const Value *count = sole_use(selector, value->operands[i], IR_CTPOP);
        if (count && operand_is_vector(selector->locations[value->operands[i]].plain))
            return ALU(selector, OP_V_BCNT_U32_B32, operand_of(selector, count->operands[0]),
                       operand_of(selector, value->operands[1 - i]));
    }
    return operand_none();
}

static Operand select_combined(Selector *selector, const Value *value) {
    Operand result = operand_none();
    if (value->op == IR_AND || value->op == IR_LSHR || value->op == IR_ASHR)
        result = select_bit_field(selector, value);
    else if (value->op == IR_ADD || value->op == IR_SUB)
        result = select_with_carry(selector, value);
    else if (value->op == IR_OR || value->op == IR_XOR)
        result = select_bit_choice(selector, value);
    if (result.kind == OPERAND_NONE && value->op == IR_ADD)
        result = select_counting_sum(selector, value);
    if (result.kind == OPERAND_NONE && (value->op == IR_AND || value->op == IR_OR))
        result = select_with_inverse(selector, value);
    return result.kind == OPERAND_NONE ? fuse_with_operand(selector, value) : result;
}

static Operand select_funnel_shift(Selector *selector, const Value *value) {
    Operand high = operand_of(selector, value->operands[0]);
    Operand low = operand_of(selector, value->operands[1]);
    Operand amount = operand_of(selector, value->operands[2]);
    if (operand_is_vector(high) || operand_is_vector(low) || operand_is_vector(amount))
        return ALU(selector, OP_V_ALIGNBIT_B32, high, low, amount);
    Operand pair = join_pair(selector, low, high);
    amount = compute(selector, IR_AND, amount, operand_constant(31));
    return low_dword(selector, ALU(selector, OP_S_LSHR_B64, pair, amount));
}

Operand select_integer(Selector *selector, const Value *value) {
    Operand left = operand_of(selector, value->operands[0]);
    bool is_scalar = !operand_is_vector(left);
    switch (value->op) {
    case IR_FSHR: return select_funnel_shift(selector, value);
    case IR_ABS:
        if (is_scalar)
            return ALU(selector, OP_S_ABS_I32, left);
        return compute(selector, IR_SMAX, left,
                       compute(selector, IR_SUB, operand_constant(0), left));
    case IR_CTPOP:
        return is_scalar ? ALU(selector, OP_S_BCNT1_I32_B32, left)
                         : ALU(selector, OP_V_BCNT_U32_B32, left, operand_constant(0));
    default: break;
    }
    Operand combined = select_combined(selector, value);
    if (combined.kind != OPERAND_NONE)
        return combined;
    return compute(selector, value->op, left, operand_of(selector, value->operands[1]));
}

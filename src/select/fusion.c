// Vector instructions that do two operations at once: outer(inner(a, b), c).
#include "select/selector.h"

typedef struct {
    uint16_t outer;
    uint16_t inner;
    Type type;
    uint16_t opcode;
} Fusion;

static const Fusion fusions[] = {
    {IR_ADD, IR_SHL, TYPE_I32, OP_V_LSHL_ADD_U32},
    {IR_ADD, IR_ADD, TYPE_I32, OP_V_ADD3_U32},
    {IR_ADD, IR_XOR, TYPE_I32, OP_V_XAD_U32},
    {IR_ADD, IR_HW_MUL_U24, TYPE_I32, OP_V_MAD_U32_U24},
    {IR_ADD, IR_HW_MUL_I24, TYPE_I32, OP_V_MAD_I32_I24},
    {IR_SHL, IR_ADD, TYPE_I32, OP_V_ADD_LSHL_U32},
    {IR_OR, IR_SHL, TYPE_I32, OP_V_LSHL_OR_B32},
    {IR_OR, IR_AND, TYPE_I32, OP_V_AND_OR_B32},
    {IR_OR, IR_OR, TYPE_I32, OP_V_OR3_B32},
    {IR_XOR, IR_XOR, TYPE_I32, OP_V_XOR3_B32},
    {IR_SMIN, IR_SMIN, TYPE_I32, OP_V_MIN3_I32},
    {IR_SMAX, IR_SMAX, TYPE_I32, OP_V_MAX3_I32},
    {IR_UMIN, IR_UMIN, TYPE_I32, OP_V_MIN3_U32},
    {IR_UMAX, IR_UMAX, TYPE_I32, OP_V_MAX3_U32},
    {IR_SMIN, IR_SMAX, TYPE_I32, OP_V_MAXMIN_I32},
    {IR_SMAX, IR_SMIN, TYPE_I32, OP_V_MINMAX_I32},
    {IR_UMIN, IR_UMAX, TYPE_I32, OP_V_MAXMIN_U32},
    {IR_UMAX, IR_UMIN, TYPE_I32, OP_V_MINMAX_U32},
    {IR_MINNUM, IR_MAXNUM, TYPE_F32, OP_V_MAXMIN_F32},
    {IR_MAXNUM, IR_MINNUM, TYPE_F32, OP_V_MINMAX_F32},
    {IR_MINNUM, IR_MINNUM, TYPE_F32, OP_V_MIN3_F32},
    {IR_MAXNUM, IR_MAXNUM, TYPE_F32, OP_V_MAX3_F32},
    {IR_MINNUM, IR_MINNUM, TYPE_F16, OP_V_MIN3_F16},
    {IR_MAXNUM, IR_MAXNUM, TYPE_F16, OP_V_MAX3_F16},
};

static const Fusion *find_fusion(const Value *outer, const Value *inner) {
    for (const Fusion *fusion = fusions; fusion < fusions + COUNT_OF(fusions); fusion++)
        if (fusion->inner == inner->op && fusion->outer == outer->op && fusion->type == outer->type)
            return fusion;
    return NULL;
}

// Before gfx10 a literal has to come through an SGPR. That moves a step from the vector unit to the
// scalar one, and saves it where the constant is needed again.
static Operand fuse_with_scalar_literal(Selector *selector, Opcode opcode, const ValueId *ids,
                                        Operand *sources) {
    int literal = -1;
    for (int i = 0; i < 3; i++) {
        bool is_literal = operand_is_constant(sources[i]) &&
                          !constant_is_inline(selector->chip, SLOT_I32, operand_bits(sources[i]));
        if (sources[i].kind == OPERAND_SGPR || (is_literal && literal >= 0))
            return operand_none();
        literal = is_literal ? i : literal;
    }
    if (literal < 0 || !chip_has_opcode(selector->chip, opcode) ||
        (selector->use_counts[ids[literal]] == 1 && selector->preheader == NO_BLOCK))
        return operand_none();
    sources[literal] = to_sgpr(selector, sources[literal]);
    return try_alu(selector, opcode, 3, sources);
}

// Two scalar terms that one instruction cannot take are summed on the scalar unit.
static Operand add_scalars_first(Selector *selector, const Operand *terms) {
    unsigned lane = operand_is_vector(terms[1]);
    if (operand_is_vector(terms[!lane]) || operand_is_vector(terms[2]))
        return operand_none();
    Operand scalars = compute(selector, IR_ADD, terms[!lane], terms[2]);
    return compute(selector, IR_ADD, terms[lane], scalars);
}

// The scalar unit can shift a term by 1 to 4 bits as it adds.
static Operand fuse_scalar_shift(Selector *selector, const Value *outer, unsigned index) {
    static const uint16_t opcodes[] = {OP_S_LSHL1_ADD_U32, OP_S_LSHL2_ADD_U32, OP_S_LSHL3_ADD_U32,
                                       OP_S_LSHL4_ADD_U32};
    const Value *shift = ir_operand(selector->ir, outer, index);
    if (outer->op != IR_ADD || shift->op != IR_SHL)
        return operand_none();
    const Value *amount = ir_operand(selector->ir, shift, 1);
    Operand sources[] = {operand_of(selector, shift->operands[0]),
                         operand_of(selector, outer->operands[1 - index])};
    if (!value_is_constant(amount) || amount->bits - 1 >= COUNT_OF(opcodes) ||
        sources[0].kind != OPERAND_SGPR || operand_is_vector(sources[1]))
        return operand_none();
    return try_alu(selector, opcodes[amount->bits - 1], 2, sources);
}

static Operand fuse(Selector *selector, const Value *outer, unsigned index) {
    ValueId inner_id = outer->operands[index];
    const Value *inner = selector_value(selector, inner_id);
    if (!sole_use(selector, inner_id, inner->op))
        return operand_none();
    // An operand on the scalar unit costs the vector unit nothing as it is.
    if (!operand_is_vector(selector->locations[inner_id].plain))
        return fuse_scalar_shift(selector, outer, index);
    const Fusion *fusion = find_fusion(outer, inner);
    if (!fusion || selector->temps.items[selector->locations[inner_id].plain.temp].is_fused)
        return operand_none();
    unsigned modifiers = type_is_float(outer->type) ? MOD_NEG | MOD_ABS : 0;
    ValueId ids[] = {inner->operands[0], inner->operands[1], outer->operands[1 - index]};
    for (unsigned i = 0; i < COUNT_OF(ids) && outer->type == TYPE_I32; i++)
        if (selector_value(selector, ids[i])->op == IR_UPDATE_DPP)
            return operand_none(); // A short instruction can take in the move.
    Operand sources[COUNT_OF(ids)];
    for (unsigned i = 0; i < COUNT_OF(ids); i++)
        sources[i] = modified_operand_of(selector, ids[i], modifiers);
    Operand fused = try_alu(selector, fusion->opcode, 3, sources);
    if (fused.kind == OPERAND_NONE && fusion->opcode == OP_V_ADD3_U32)
        fused = add_scalars_first(selector, sources);
    return fused.kind == OPERAND_NONE && outer->type == TYPE_I32
               ? fuse_with_scalar_literal(selector, fusion->opcode, ids, sources)
               : fused;
}

Operand fuse_with_operand(Selector *selector, const Value *value) {
    Operand fused = select_median(selector, value);
    if (fused.kind == OPERAND_NONE)
        fused = fuse(selector, value, 0);
    if (fused.kind == OPERAND_NONE && op_is(value->op, PROPERTY_COMMUTATIVE))
        fused = fuse(selector, value, 1);
    if (operand_is_temp(fused))
        selector->temps.items[fused.temp].is_fused = true;
    return fused;
}

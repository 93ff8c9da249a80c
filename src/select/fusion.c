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
        if (fusion->outer == outer->op && fusion->inner == inner->op && fusion->type == outer->type)
            return fusion;
    return NULL;
}

static Operand fuse(Selector *selector, const Value *outer, unsigned index) {
    ValueId inner_id = outer->operands[index];
    const Value *inner = selector_value(selector, inner_id);
    // An operand on the scalar unit costs the vector unit nothing as it is.
    if (!sole_use(selector, inner_id, inner->op) ||
        !operand_is_vector(selector->locations[inner_id].plain))
        return operand_none();
    const Fusion *fusion = find_fusion(outer, inner);
    if (!fusion || selector->temps.items[selector->locations[inner_id].plain.temp].is_fused)
        return operand_none();
    unsigned modifiers = type_is_float(outer->type) ? MOD_NEG | MOD_ABS : 0;
    Operand sources[] = {modified_operand_of(selector, inner->operands[0], modifiers),
                         modified_operand_of(selector, inner->operands[1], modifiers),
                         modified_operand_of(selector, outer->operands[1 - index], modifiers)};
    return try_alu(selector, fusion->opcode, 3, sources);
}

Operand fuse_with_operand(Selector *selector, const Value *value) {
    Operand fused = select_median(selector, value);
    if (fused.kind == OPERAND_NONE)
        fused = fuse(selector, value, 0);
    if (fused.kind == OPERAND_NONE && op_is(value->op, PROPERTY_COMMUTATIVE))
        fused = fuse(selector, value, 1);
    if (fused.kind != OPERAND_NONE)
        selector->temps.items[fused.temp].is_fused = true;
    return fused;
}

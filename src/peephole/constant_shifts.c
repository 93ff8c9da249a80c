// Folds the shifts whose sources both turn out to be constants, although selection saw registers:
// behind copies, tuples, and phis that only ever carry one value. It runs at -O0 too, where nothing
// has simplified those.
//
// Needs and leaves: SSA form.
#include "mir/dead_code.h"
#include "peephole/accesses.h"
#include "peephole/passes.h"

// The first two dwords of a temporary.
typedef struct {
    uint32_t dwords[2];
    bool is_known[2];
} Known;

typedef struct {
    uint8_t op;
    uint8_t bits; // 0 for an opcode that is no shift.
    bool takes_amount_first;
} Shift;

static const Shift shifts[OP_COUNT] = {
    [OP_S_LSHL_B32] = {IR_SHL, 32, false},    [OP_S_LSHR_B32] = {IR_LSHR, 32, false},
    [OP_S_ASHR_I32] = {IR_ASHR, 32, false},   [OP_S_LSHL_B64] = {IR_SHL, 64, false},
    [OP_S_LSHR_B64] = {IR_LSHR, 64, false},   [OP_S_ASHR_I64] = {IR_ASHR, 64, false},
    [OP_V_LSHL_B32] = {IR_SHL, 32, false},    [OP_V_LSHR_B32] = {IR_LSHR, 32, false},
    [OP_V_ASHR_I32] = {IR_ASHR, 32, false},   [OP_V_LSHL_B64] = {IR_SHL, 64, false},
    [OP_V_LSHR_B64] = {IR_LSHR, 64, false},   [OP_V_ASHR_I64] = {IR_ASHR, 64, false},
    [OP_V_LSHLREV_B16] = {IR_SHL, 16, true},  [OP_V_LSHRREV_B16] = {IR_LSHR, 16, true},
    [OP_V_ASHRREV_I16] = {IR_ASHR, 16, true}, [OP_V_LSHLREV_B32] = {IR_SHL, 32, true},
    [OP_V_LSHRREV_B32] = {IR_LSHR, 32, true}, [OP_V_ASHRREV_I32] = {IR_ASHR, 32, true},
    [OP_V_LSHLREV_B64] = {IR_SHL, 64, true},  [OP_V_LSHRREV_B64] = {IR_LSHR, 64, true},
    [OP_V_ASHRREV_I64] = {IR_ASHR, 64, true},
};

// The operand as a constant, or OPERAND_NONE.
static inline Operand known_value(const Known *known, Operand operand) {
    if (operand.modifiers || operand.dwords > 2)
        return operand_none();
    if (operand_is_constant(operand))
        return operand;
    if (!operand_is_temp(operand) || operand.part + operand.dwords > 2)
        return operand_none();
    const Known *temp = &known[operand.temp];
    if (!temp->is_known[operand.part] || !temp->is_known[operand.part + operand.dwords - 1])
        return operand_none();
    Operand whole = operand_constant64((uint64_t)temp->dwords[1] << 32 | temp->dwords[0]);
    return operand_part(whole, operand.part, operand.dwords);
}

static void learn(Known *known, Operand result, unsigned first, Operand value) {
    if (!operand_is_constant(value) || !operand_is_temp(result))
        return;
    for (unsigned i = 0; i < value.dwords && first + i < 2; i++) {
        known[result.temp].is_known[first + i] = true;
        known[result.temp].dwords[first + i] = i ? value.constant.high : value.constant.low;
    }
}

static Operand value_of_phi(const Known *known, const Inst *phi) {
    Operand common = operand_none();
    for (uint32_t i = 0; i < phi->source_count; i++) {
        Operand source = inst_sources(phi)[i];
        if (source.kind == OPERAND_NONE || same_storage(source, inst_defs(phi)[0]))
            continue;
        Operand value = known_value(known, source);
        if (!operand_is_constant(value) ||
            (operand_is_constant(common) && operand_bits(common) != operand_bits(value)))
            return operand_none();
        common = value;
    }
    return common;
}

static Operand shifted(const Shift *shift, uint64_t value, uint32_t amount) {
    amount &= shift->bits - 1U;
    value &= low_bits(shift->bits);
    if (shift->op == IR_SHL)
        value <<= amount;
    else if (shift->op == IR_LSHR)
        value >>= amount;
    else
        value = (uint64_t)sign_extend(value >> amount, shift->bits - amount);
    value &= low_bits(shift->bits);
    return shift->bits == 64 ? operand_constant64(value) : operand_constant((uint32_t)value);
}

static bool fold_shift(const Known *known, Inst *inst) {
    Operand *sources = inst_sources(inst);
    Operand values[2];
    for (unsigned i = 0; i < 2; i++) {
        values[i] = known_value(known, sources[i]);
        if (!operand_is_constant(values[i]))
            return false;
    }
    if (inst->encoding > ENCODING_E32 || inst->extra_count || inst->def_count != 1 ||
        inst_defs(inst)[0].modifiers ||
        (opcode_is_salu(inst->opcode) && !(inst->flags & INST_SCC_DEAD)))
        return false;
    const Shift *shift = &shifts[inst->opcode];
    unsigned value = shift->takes_amount_first;
    sources[0] = shifted(shift, operand_bits(values[value]), values[1 - value].constant.low);
    inst->opcode = OP_COPY;
    inst->encoding = ENCODING_NATIVE;
    inst->flags = 0;
    inst->source_count = 1;
    return true;
}

static void learn_result(Known *known, const Inst *inst) {
    const Operand *sources = inst_sources(inst);
    if (inst_is_phi(inst)) {
        learn(known, inst_defs(inst)[0], 0, value_of_phi(known, inst));
    } else if (inst->opcode == OP_REG_SEQUENCE) {
        for (unsigned i = 0, first = 0; i < inst->source_count && first < 2;
             first += sources[i++].dwords)
            learn(known, inst_defs(inst)[0], first, known_value(known, sources[i]));
    } else if (inst_is_plain_move(inst)) {
        learn(known, inst_defs(inst)[0], 0, known_value(known, sources[0]));
    }
}

void fold_constant_shifts(MirFunction *function) {
    if (function->foreign) // Its copies cannot take constants.
        return;
    Known *known = NEW_ARRAY(function->scratch, Known, function->temps.count);
    bool folded = false;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            if (shifts[inst->opcode].bits && inst->source_count == 2)
                folded |= fold_shift(known, inst);
            learn_result(known, inst);
        }
    }
    if (folded)
        remove_dead_instructions(function);
}

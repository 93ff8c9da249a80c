// Operations that the instruction before them can do to its own result: a clamp to [0, 1], a
// multiplication by 2, 4 or 0.5, and a negation. That instruction is made again with the change,
// and the first one dies unused.
#include "select/selector.h"

enum {
    PRODUCER_SEARCH_DISTANCE = 64,
    OMOD_TIMES_2 = 1,
    OMOD_TIMES_4 = 2,
    OMOD_HALVED = 3,
};

// A copy of the vector instruction that computes a float for one user alone, or NULL.
static Inst *begin_again(Selector *selector, InstBuffer *buffer, ValueId id, unsigned uses) {
    const Value *value = selector_value(selector, id);
    Operand result = selector->locations[id].plain;
    if (selector->use_counts[id] != uses || value->block != selector->ir_block ||
        result.kind != OPERAND_VGPR || !is_direct_operation(selector, value) ||
        is_float_negation(selector, value) || value->op == IR_HW_CVT_PKRTZ ||
        (value->flags & FLAG_KEEPS_DENORMALS) || selector->denormals_forced)
        return NULL;
    const InstList *insts = &mir_block(selector->mir, selector->block)->insts;
    for (uint32_t distance = 1; distance <= MIN(insts->count, PRODUCER_SEARCH_DISTANCE);
         distance++) {
        const Inst *inst = &insts->items[insts->count - distance];
        if (inst->def_count == 1 && same_operand(inst_defs(inst)[0], result))
            return opcode_is(inst->opcode, OPCODE_CLAMP) ? mir_begin_candidate(buffer, inst) : NULL;
    }
    return NULL;
}

static Operand finish_again(Selector *selector, Inst *candidate) {
    // A literal may keep it to its short encoding, which only a change of constants survives.
    if (!inst_is_legal(selector->chip, candidate))
        candidate->encoding = ENCODING_NATIVE;
    if (!inst_is_legal(selector->chip, candidate))
        return operand_none();
    Inst inst;
    begin_alu(selector, &inst, candidate->opcode, candidate->source_count, inst_sources(candidate));
    inst.encoding = candidate->encoding;
    inst.flags = candidate->flags;
    inst.alu = candidate->alu;
    return finish_alu(selector, &inst);
}

Operand clamp_in_producer(Selector *selector, ValueId id) {
    InstBuffer buffer;
    Inst *producer = begin_again(selector, &buffer, id, 1);
    if (!producer)
        return operand_none();
    producer->alu.clamp = true;
    return finish_again(selector, producer);
}

static unsigned omod_for(const Selector *selector, const Value *value) {
    const Value *factor = ir_operand(selector->ir, value, 1);
    if (value->op != IR_FMUL || !value_is_constant(factor))
        return 0;
    double number = value_float(factor);
    if (number == 0.5)
        return OMOD_HALVED;
    if (number == 4)
        return OMOD_TIMES_4;
    return number == 2 ? OMOD_TIMES_2 : 0;
}

// The hardware ignores omod in IEEE mode and where denormals are kept, and makes every zero +0.
Operand scale_in_producer(Selector *selector, const Value *value) {
    const FunctionAttributes *attributes = &selector->ir->global->attributes;
    DenormalMode denormals =
        value->type == TYPE_F32 ? attributes->f32_denormals : attributes->f16_f64_denormals;
    if (attributes->ieee_mode || (denormals & DENORMALS_WRITTEN) || !(value->flags & FLAG_NSZ))
        return operand_none();
    ValueId id = value->operands[0];
    bool doubles = value->op == IR_FADD && value->operands[1] == id;
    unsigned omod = doubles ? OMOD_TIMES_2 : omod_for(selector, value);
    InstBuffer buffer;
    Inst *producer = omod ? begin_again(selector, &buffer, id, doubles ? 2 : 1) : NULL;
    if (!producer || producer->alu.clamp || producer->alu.omod)
        return operand_none();
    producer->alu.omod = (uint8_t)omod;
    return finish_again(selector, producer);
}

static void negate_source(const Selector *selector, Inst *inst, unsigned index) {
    Operand *source = &inst_sources(inst)[index];
    *source = negated(selector, *source, opcode_table[inst->opcode].sources[index].type);
}

static Opcode opposite_extremum(Opcode opcode) {
    static const uint16_t pairs[] = {OP_V_MIN_F16,     OP_V_MAX_F16,     OP_V_MIN_F32,
                                     OP_V_MAX_F32,     OP_V_MIN_F64,     OP_V_MAX_F64,
                                     OP_V_MIN_NUM_F64, OP_V_MAX_NUM_F64, OP_V_MIN3_F32,
                                     OP_V_MAX3_F32,    OP_V_MIN3_F16,    OP_V_MAX3_F16};
    for (unsigned i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i] == opcode)
            return pairs[i ^ 1];
    return OP_NONE;
}

// A bit for each source to negate so that the result is negated. A sum that cancels is +0 either
// way, so sums need leave to ignore the sign of zero.
static unsigned sources_to_negate(const Value *value, const Inst *inst) {
    bool ignores_zero_sign = value->flags & FLAG_NSZ;
    unsigned factor = inst->source_count > 1 && !operand_is_constant(inst_sources(inst)[0]) ? 2 : 1;
    if (opposite_extremum(inst->opcode) != OP_NONE)
        return (unsigned)low_bits(inst->source_count);
    switch (value->op) {
    case IR_FMUL:
    case IR_CANONICALIZE: return factor;
    case IR_FADD:
    case IR_FSUB: return ignores_zero_sign ? 1 | 2 : 0;
    case IR_FMA:
    case IR_HW_FMAD: return ignores_zero_sign ? factor | 4 : 0;
    case IR_FPEXT:
    case IR_FPTRUNC:
    case IR_FTRUNC:
    case IR_ROUNDEVEN:
    case IR_LDEXP:
    case IR_HW_RCP: return 1;
    default: return 0;
    }
}

Operand negate_in_producer(Selector *selector, ValueId id) {
    const Value *value = selector_value(selector, id);
    InstBuffer buffer;
    Inst *producer = begin_again(selector, &buffer, id, 1);
    if (!producer || producer->alu.clamp || producer->alu.omod ||
        opcode_format(producer->opcode) == FORMAT_VOP3P)
        return operand_none();
    unsigned sources = sources_to_negate(value, producer);
    for (unsigned i = 0; i < producer->source_count; i++)
        if ((sources >> i) & 1)
            negate_source(selector, producer, i);
    if (opposite_extremum(producer->opcode) != OP_NONE)
        producer->opcode = opposite_extremum(producer->opcode);
    return sources ? finish_again(selector, producer) : operand_none();
}

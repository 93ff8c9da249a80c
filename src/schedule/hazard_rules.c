#include "schedule/hazard_rules.h"

enum {
    HARDWARE_REGISTER_ID_MASK = 63,
    HARDWARE_REGISTER_MODE = 1,
    HARDWARE_REGISTER_TRAP_STATUS = 3,
    MODE_VSKIP_BIT = 28,
};

static bool reads_vector_result(const Inst *producer, const Inst *consumer) {
    for (uint32_t i = 0; i < producer->def_count; i++)
        if (operand_is_vector(inst_defs(producer)[i]) &&
            reads_operand(consumer, inst_defs(producer)[i]))
            return true;
    return false;
}

static bool touches_vector_result(const Inst *producer, const Inst *consumer) {
    return reads_vector_result(producer, consumer) ||
           (producer->def_count && operand_is_vector(inst_defs(producer)[0]) &&
            writes_operand(consumer, inst_defs(producer)[0]));
}

static bool reads_scalar_result(const Inst *producer, const Inst *consumer) {
    for (uint32_t i = 0; i < consumer->source_count; i++) {
        Operand source = inst_sources(consumer)[i];
        if (source.kind == OPERAND_SGPR && writes_operand(producer, source))
            return true;
    }
    return false;
}

static bool reads_resource(const Inst *producer, const Inst *consumer) {
    return consumer->source_count && inst_sources(consumer)[SMEM_BASE].dwords == 4 &&
           reads_scalar_result(producer, consumer);
}

static bool selects_lane_by_result(const Inst *producer, const Inst *consumer) {
    return consumer->source_count > 1 && writes_operand(producer, inst_sources(consumer)[1]);
}

static bool writes_vcc(const Inst *producer, const Inst *consumer) {
    (void)consumer;
    return writes_operand(producer, operand_physical(REG_VCC, 2));
}

// The hardware does not see that VCC as a mask and VCC as a number are one register.
static bool reads_vcc_as_number(const Inst *producer, const Inst *consumer) {
    const OpcodeInfo *row = &opcode_table[consumer->opcode];
    for (uint32_t i = 0; i < MIN(consumer->source_count, row->source_count); i++)
        if (row->sources[i].type != SLOT_LANE_MASK &&
            operand_overlaps(inst_sources(consumer)[i], REG_VCC, 2))
            return writes_vcc(producer, consumer);
    return false;
}

static bool reads_zero_flag(const Inst *producer, const Inst *consumer) {
    return reads_operand(consumer, operand_physical(REG_VCCZ, 2)) &&
           (writes_vcc(producer, consumer) ||
            writes_operand(producer, operand_physical(REG_EXEC, 2)));
}

static unsigned hardware_register_of(const Inst *inst) {
    if (inst->opcode == OP_S_SETVSKIP)
        return HARDWARE_REGISTER_MODE;
    if (inst->opcode == OP_S_RFE_B64 || inst->opcode == OP_S_RFE_RESTORE_B64)
        return HARDWARE_REGISTER_TRAP_STATUS;
    return inst_sources(inst)[inst->source_count - 1].constant.low & HARDWARE_REGISTER_ID_MASK;
}

static bool same_hardware_register(const Inst *producer, const Inst *consumer) {
    return hardware_register_of(producer) == hardware_register_of(consumer);
}

static bool sets_vskip(const Inst *producer, const Inst *consumer) {
    (void)consumer;
    if (producer->opcode == OP_S_SETVSKIP ||
        hardware_register_of(producer) != HARDWARE_REGISTER_MODE)
        return false;
    uint32_t field = inst_sources(producer)[1].constant.low;
    unsigned first = (field >> 6) & 31;
    return first <= MODE_VSKIP_BIT && first + ((field >> 11) & 31) >= MODE_VSKIP_BIT;
}

static bool overwrites_data(const Inst *producer, const Inst *consumer) {
    return writes_operand(consumer, stored_data(producer));
}

// A buffer store with its offset in an SGPR takes a cycle longer, in which it reads its data.
static bool overwrites_unread_data(const Inst *producer, const Inst *consumer) {
    Format format = opcode_format(producer->opcode);
    bool is_slow = (format == FORMAT_MUBUF || format == FORMAT_MTBUF) &&
                   operand_is_register(inst_sources(producer)[BUFFER_SOFFSET]);
    return !is_slow && overwrites_data(producer, consumer);
}

// The same dot instruction can accumulate into the result at once.
static bool collides_with_dot(const Inst *producer, const Inst *consumer) {
    if (consumer->opcode != producer->opcode)
        return touches_vector_result(producer, consumer);
    return writes_operand(producer, inst_sources(consumer)[0]) ||
           writes_operand(producer, inst_sources(consumer)[1]);
}

static bool other_unit_reads_result(const Inst *producer, const Inst *consumer) {
    return !opcode_is(consumer->opcode, OPCODE_TRANSCENDENTAL) &&
           reads_vector_result(producer, consumer);
}

static bool reads_lanes_of_result(const Inst *producer, const Inst *consumer) {
    return consumer->opcode != OP_V_WRITELANE_B32 && reads_vector_result(producer, consumer);
}

static bool reads_result_as_factor(const Inst *producer, const Inst *consumer) {
    unsigned factor_count = 2 + opcode_is(consumer->opcode, OPCODE_SPARSE);
    for (unsigned i = 0; i < factor_count; i++)
        if (writes_operand(producer, inst_sources(consumer)[i]))
            return true;
    return false;
}

static bool reads_written_agpr(const Inst *producer, const Inst *consumer) {
    if (producer->opcode != OP_V_ACCVGPR_WRITE_B32)
        return false;
    return opcode_is(consumer->opcode, OPCODE_MATRIX) ? reads_result_as_factor(producer, consumer)
                                                      : reads_vector_result(producer, consumer);
}

static bool reads_vgpr_result(const Inst *producer, const Inst *consumer) {
    return producer->opcode != OP_V_ACCVGPR_WRITE_B32 && reads_vector_result(producer, consumer);
}

static bool has_unaligned_offset(const Inst *producer, const Inst *consumer) {
    (void)producer;
    return (consumer->memory.offset & 6) != 0;
}

static bool is_writelane(const Inst *producer, const Inst *consumer) {
    (void)consumer;
    return producer->opcode == OP_V_WRITELANE_B32;
}

// One result from before a change of EXEC, and another VGPR that may be from after it.
static bool reads_result_and_another(const Inst *producer, const Inst *consumer) {
    if (!reads_vector_result(producer, consumer))
        return false;
    const Operand *first = NULL;
    for (uint32_t i = 0; i < consumer->source_count; i++) {
        const Operand *source = &inst_sources(consumer)[i];
        if (source->kind != OPERAND_VGPR)
            continue;
        if (source->dwords > 1 || (first && first->reg != source->reg))
            return true;
        first = source;
    }
    return false;
}

#define RULE(feature, producer, consumer, collide, distance)                                       \
    {FEATURE_##feature, ROLE_##producer, ROLE_##consumer, collide,                                 \
     distance,          FIX_WITH_NOPS,   ROLE_NONE}
#define ARMED_RULE(feature, producer, between, consumer, collide, distance, fix)                   \
    {FEATURE_##feature, ROLE_##producer, ROLE_##consumer, collide, distance, fix, ROLE_##between}

static const HazardRule all_rules[] = {
    RULE(HAZARD_SGPR_TO_SMEM, VALU_WRITES_SGPR, SMEM, reads_scalar_result, 4),
    RULE(HAZARD_SGPR_TO_SMEM, SALU_WRITES_SGPR, SMEM, reads_resource, 4),

    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_SGPR, VMEM, reads_scalar_result, 5),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_EXEC, VMEM, NULL, 5),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_SGPR, LANE_ACCESS, selects_lane_by_result, 4),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_SGPR, DIV_FMAS, writes_vcc, 4),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_SGPR, VALU, reads_vcc_as_number, 1),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_SGPR, VALU, reads_zero_flag, 5),
    RULE(HAZARD_NO_INTERLOCKS, SETREG, HARDWARE_REGISTER, same_hardware_register, 2),
    RULE(HAZARD_NO_INTERLOCKS, SETREG, VECTOR, sets_vskip, 2),
    RULE(HAZARD_NO_INTERLOCKS, SALU_WRITES_M0, MESSAGE, NULL, 1),
    RULE(HAZARD_NO_INTERLOCKS, SALU_WRITES_M0, INDEXES_BY_M0, NULL, 1),
    RULE(HAZARD_NO_INTERLOCKS, VECTOR, DPP, touches_vector_result, 2),
    RULE(HAZARD_NO_INTERLOCKS, VALU_WRITES_EXEC, DPP, NULL, 5),
    RULE(HAZARD_WIDE_STORE, WIDE_STORE, VECTOR, overwrites_unread_data, 1),

    RULE(HAZARD_FORWARDING, WIDE_STORE, VALU, overwrites_unread_data, 2),
    RULE(HAZARD_FORWARDING, WIDE_STORE, VALU, overwrites_data, 1),
    RULE(HAZARD_FORWARDING, TRANS, VALU, other_unit_reads_result, 1),
    RULE(HAZARD_FORWARDING, PARTIAL_RESULT, VALU, touches_vector_result, 1),
    RULE(HAZARD_FORWARDING, VALU_WRITES_SGPR, VALU, reads_scalar_result, 2),
    RULE(HAZARD_FORWARDING, VALU_WRITES_EXEC, LANE_ACCESS, NULL, 4),
    RULE(HAZARD_FORWARDING, VALU, LANE_ACCESS, reads_lanes_of_result, 1),
    RULE(HAZARD_FORWARDING, VALU, LANE_SWAP, reads_vector_result, 2),
    RULE(HAZARD_FORWARDING, VALU_WRITES_EXEC, LANE_SWAP, NULL, 4),

    RULE(AGPRS, MATRIX, VECTOR, NULL, 20),
    RULE(AGPRS, VALU_WRITES_EXEC, MATRIX, NULL, 4),
    RULE(UNIFIED_VGPR_FILE, PLAIN_VALU, MATRIX, reads_vector_result, 2),
    RULE(UNIFIED_VGPR_FILE, DOT, VECTOR, collides_with_dot, 3),
    RULE(UNIFIED_VGPR_FILE, MATRIX_F64, FMA_F64, NULL, 2),
    ARMED_RULE(HAZARD_F64_MATRIX_MEMORY, PLAIN_VALU, MATRIX_F64, VMEM_OR_DS, reads_vector_result, 2,
               FIX_WITH_NOPS),
    RULE(HAZARD_AGPR_MOVES, PLAIN_VALU, MATRIX, reads_vgpr_result, 2),
    RULE(HAZARD_AGPR_MOVES, PLAIN_VALU, AGPR_MOVE, reads_vgpr_result, 2),
    RULE(HAZARD_AGPR_MOVES, VALU_WRITES_EXEC, AGPR_MOVE, NULL, 4),
    RULE(HAZARD_AGPR_MOVES, AGPR_MOVE, MATRIX, reads_vector_result, 1),
    RULE(HAZARD_AGPR_MOVES, AGPR_MOVE, VALU, reads_written_agpr, 3),
    RULE(HAZARD_AGPR_MOVES, AGPR_MOVE, VMEM_OR_DS, reads_vector_result, 2),
    ARMED_RULE(HAZARD_AGPR_MOVES, PLAIN_VALU, AGPR_MOVE, VMEM_OR_DS, reads_vector_result, 3,
               FIX_WITH_NOPS),

    RULE(HAZARD_SCALAR_WRITE_AFTER_READ, NSA, BUFFER, has_unaligned_offset, 1),
    RULE(HAZARD_SCALAR_WRITE_AFTER_READ, LANE_ACCESS, NSA, is_writelane, 1),
    RULE(HAZARD_ATOMIC_DENORM_MODE, SALU_WRITES_EXEC, NSA, NULL, 1),
    RULE(HAZARD_ATOMIC_DENORM_MODE, ATOMIC, DENORM_MODE, NULL, 3),
    RULE(HAZARD_SGPR_CACHE, SETS_STATUS, HARDWARE_REGISTER, NULL, 1),
    ARMED_RULE(HAZARD_CMPX_PERMLANE, VALU_WRITES_EXEC, NONE, PERMLANE, NULL, 1, FIX_WITH_V_MOV),
    ARMED_RULE(HAZARD_TRANS_USE, TRANS, NONE, VALU, reads_vector_result, 6, FIX_WITH_VALU_WAIT),
    ARMED_RULE(HAZARD_WAVE64_FORWARDING, VALU, SALU_WRITES_EXEC, VALU, reads_result_and_another, 8,
               FIX_WITH_VALU_WAIT),
    ARMED_RULE(HAZARD_WMMA, MATRIX, NONE, MATRIX, reads_result_as_factor, 1, FIX_WITH_V_NOP),
};

_Static_assert(COUNT_OF(all_rules) <= MAX_HAZARD_RULES, "a mask has a bit for each rule");

unsigned find_hazard_rules(const Chip *chip, const HazardRule *rules[MAX_HAZARD_RULES]) {
    unsigned count = 0;
    for (const HazardRule *rule = all_rules; rule < all_rules + COUNT_OF(all_rules); rule++)
        if (chip_has(chip, rule->feature) &&
            (rule->feature != FEATURE_HAZARD_WAVE64_FORWARDING || chip->wave_size == 64))
            rules[count++] = rule;
    return count;
}

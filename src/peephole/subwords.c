#include "peephole/subwords.h"

#include "isa/form.h"

static const BitRange select_ranges[] = {
    [SELECT_DWORD] = {0, 32},   [SELECT_BYTE_0] = {0, 8},  [SELECT_BYTE_1] = {8, 8},
    [SELECT_BYTE_2] = {16, 8},  [SELECT_BYTE_3] = {24, 8}, [SELECT_WORD_0] = {0, 16},
    [SELECT_WORD_1] = {16, 16},
};

BitRange selected_range(SubwordSelect select) {
    return select_ranges[select];
}

bool select_range(Operand *operand, BitRange range) {
    for (unsigned select = 0; select < COUNT_OF(select_ranges); select++) {
        if (select_ranges[select].first == range.first &&
            select_ranges[select].count == range.count) {
            operand->modifiers &= ~MOD_SELECT_MASK;
            operand->modifiers |= select << MOD_SELECT_SHIFT;
            return true;
        }
    }
    return false;
}

static bool may_count_bytes(Operand bits) {
    return !operand_is_constant(bits) || bits.constant.low % 8 == 0;
}

static bool may_mask_subword(Operand mask) {
    return !operand_is_constant(mask) || mask.constant.low == UINT8_MAX ||
           mask.constant.low == UINT16_MAX;
}

bool may_move_subword(const Inst *inst) {
    const Operand *sources = inst_sources(inst);
    switch (inst->opcode) {
    case OP_V_LSHLREV_B32:
    case OP_V_LSHRREV_B32:
    case OP_V_ASHRREV_I32:
    case OP_V_LSHLREV_B16:
    case OP_V_LSHRREV_B16:
    case OP_V_ASHRREV_I16: return may_count_bytes(sources[0]);
    case OP_V_BFE_U32:
    case OP_V_BFE_I32: return may_count_bytes(sources[1]) && may_count_bytes(sources[2]);
    case OP_V_AND_B32: return may_mask_subword(sources[0]) && may_mask_subword(sources[1]);
    default: return false;
    }
}

// The value of a constant source, or of a register that one was moved to. UINT32_MAX for anything
// else, which no pattern wants.
static uint32_t known_source(const TempUse *uses, const Inst *inst, unsigned index) {
    Operand source = inst_sources(inst)[index];
    const Inst *move = definition_of(uses, source);
    if (move && inst_is_plain_move(move))
        source = inst_sources(move)[0];
    return operand_is_constant(source) ? source.constant.low : UINT32_MAX;
}

static bool is_virtual(Operand operand) {
    return operand_is_temp(operand) && !operand_is_physical(operand) &&
           !(operand.flags & REGISTER_UNDEF);
}

static bool is_unadorned(const Inst *inst) {
    if (!may_move_subword(inst) || inst->encoding > ENCODING_E32 || inst->extra_count ||
        inst->alu.clamp || !is_virtual(inst_defs(inst)[0]))
        return false;
    for (uint32_t i = 0; i < inst_operand_count(inst); i++)
        if (inst->operands[i].modifiers)
            return false;
    return true;
}

static bool describe(Subword *subword, Operand source, uint32_t first, uint32_t count) {
    if (!is_virtual(source) || first >= 32 || count >= 32)
        return false;
    subword->source = source;
    subword->source.flags = 0;
    subword->range = (BitRange){(uint8_t)first, (uint8_t)count};
    return select_range(&source, subword->range);
}

// What stays of a shift is the bits from its amount up: a byte or a word, or else no match.
static bool match_shift(const TempUse *uses, const Inst *inst, Subword *subword) {
    uint32_t amount = known_source(uses, inst, 0);
    subword->result_bits = inst_row(inst)->defs[0].type == SLOT_I16 ? 16 : 32;
    return amount != 0 &&
           describe(subword, inst_sources(inst)[1], amount, subword->result_bits - amount);
}

static bool match_mask(const TempUse *uses, const Inst *inst, Subword *subword) {
    for (unsigned i = 0; i < 2; i++) {
        uint32_t mask = known_source(uses, inst, i);
        if (mask == UINT8_MAX || mask == UINT16_MAX)
            return describe(subword, inst_sources(inst)[1 - i], 0, count_ones(mask));
    }
    return false;
}

bool match_extraction(const TempUse *uses, const Inst *inst, Subword *subword) {
    if (!is_unadorned(inst))
        return false;
    subword->result_bits = 32;
    subword->is_signed = inst->opcode == OP_V_ASHRREV_I32 || inst->opcode == OP_V_ASHRREV_I16 ||
                         inst->opcode == OP_V_BFE_I32;
    switch (inst->opcode) {
    case OP_V_LSHLREV_B32:
    case OP_V_LSHLREV_B16: return false;
    case OP_V_AND_B32: return match_mask(uses, inst, subword);
    case OP_V_BFE_U32:
    case OP_V_BFE_I32:
        return describe(subword, inst_sources(inst)[0], known_source(uses, inst, 1),
                        known_source(uses, inst, 2));
    default: return match_shift(uses, inst, subword);
    }
}

bool match_placement(const TempUse *uses, const Inst *inst, Subword *subword) {
    subword->is_signed = false;
    return (inst->opcode == OP_V_LSHLREV_B32 || inst->opcode == OP_V_LSHLREV_B16) &&
           is_unadorned(inst) && match_shift(uses, inst, subword);
}

uint32_t bits_possibly_set(const Inst *inst) {
    if (inst->encoding != ENCODING_SDWA || inst->alu.sdwa_unused != UNUSED_PAD)
        return UINT32_MAX;
    BitRange range = selected_range(operand_select(inst_defs(inst)[0]));
    return (uint32_t)low_bits(range.count) << range.first;
}

// An instruction starts plain, and keeps each random change after which it is still legal. So
// whatever the rules allow turns up, and nothing here repeats them.
#include "random_inst.h"

#include "base/map.h"
#include "isa/dpp.h"
#include "isa/form.h"
#include "isa/legality.h"
#include "isa/operand_code.h"
#include "isa/syntax.h"

enum {
    MAX_STARTS = 10000,
    MAX_PLAIN_STARTS = 20,
    MAX_CHANGES = 40,
};

typedef struct {
    uint64_t *seed;
    const Chip *chip;
    Inst *inst;
} Maker;

uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = hash_mix(*seed, UINT64_C(0x2545F4914F6CDD1D));
    return (uint32_t)(*seed >> 24) % limit;
}

static uint32_t below(const Maker *maker, uint32_t limit) {
    return random_below(maker->seed, limit);
}

static Operand random_register(const Maker *maker, unsigned first, unsigned count,
                               unsigned dwords) {
    unsigned alignment = register_alignment(maker->chip, register_file(first), dwords);
    return operand_physical(first + below(maker, (count - dwords) / alignment + 1) * alignment,
                            dwords);
}

static Operand random_constant(const Maker *maker, Slot slot) {
    if (slot.type >= SLOT_IMMEDIATE) {
        uint32_t value = below(maker, 1U << (1 + below(maker, slot.traits & SLOT_BYTE ? 4 : 16)));
        return operand_constant(slot.traits & SLOT_SIGNED ? (uint32_t)sign_extend(value, 16)
                                                          : value);
    }
    Operand constant;
    unsigned code =
        below(maker, 2) ? CODE_ZERO + below(maker, 81) : CODE_FIRST_FLOAT + below(maker, 9);
    if (below(maker, 3) && constant_from_code(maker->chip, slot.type, code, &constant) &&
        !(slot.traits & SLOT_LITERAL_ONLY))
        return constant;
    uint32_t word = below(maker, 4) ? below(maker, UINT32_MAX) : below(maker, 100);
    return constant_from_literal(maker->chip, slot,
                                 type_is_16_bit(slot.type) ? (uint16_t)word : word);
}

static Operand plain_operand(const Maker *maker, Slot slot, unsigned dwords) {
    bool is_agpr_only = slot.accepts == ACCEPTS_AGPR ||
                        (row_is_mfma(inst_row(maker->inst)) && (slot.accepts & ACCEPTS_AGPR));
    if (dwords == 0)
        return operand_none();
    if (slot.type == SLOT_LANE_MASK)
        return operand_physical(REG_VCC, dwords);
    if (is_agpr_only || (slot.accepts & ACCEPTS_VGPR))
        return random_register(maker, is_agpr_only ? REG_AGPR0 : REG_VGPR0, 128, dwords);
    if ((slot.accepts & ACCEPTS_NONE) && below(maker, 2) && slot.type != SLOT_IMMEDIATE)
        return operand_none();
    if (slot.accepts == ACCEPTS_CONSTANT || slot.type >= SLOT_IMMEDIATE ||
        ((slot.accepts & ACCEPTS_CONSTANT) && below(maker, 2)))
        return random_constant(maker, slot);
    return random_register(maker, REG_SGPR0, maker->chip->addressable_sgprs, dwords);
}

static Operand any_operand(const Maker *maker, Slot slot, unsigned dwords) {
    switch (below(maker, 8)) {
    case 0: return random_register(maker, REG_VGPR0, 256, dwords);
    case 1: return random_register(maker, REG_AGPR0, 256, dwords);
    case 2:
    case 3: return random_register(maker, REG_SGPR0, REG_VCC, dwords);
    case 4: return operand_physical(REG_VCC + below(maker, REG_MODE - REG_VCC), dwords);
    case 5:
        if (below(maker, 2))
            return slot.type == SLOT_BITS ? operand_none() : operand_physical(REG_SCC, dwords);
        return operand_physical(REG_SHARED_BASE + below(maker, 4), dwords);
    default: return random_constant(maker, slot);
    }
}

// Gives each register the width that the fields now ask for.
static void fit_operands(const Maker *maker) {
    Inst *inst = maker->inst;
    for (unsigned i = 0; i < inst->def_count; i++)
        if (operand_is_register(inst_defs(inst)[i]))
            inst_defs(inst)[i].dwords = (uint8_t)inst_def_dwords(maker->chip, inst, i);
    for (unsigned i = inst->source_count; i-- > 0;) {
        Operand *source = &inst_sources(inst)[i];
        unsigned dwords = inst_source_dwords(maker->chip, inst, i);
        bool is_buffer_address = i == BUFFER_VADDR && opcode_format(inst->opcode) >= FORMAT_MUBUF &&
                                 opcode_format(inst->opcode) <= FORMAT_MTBUF;
        if (is_buffer_address || (i >= IMAGE_ADDRESS && source->kind == OPERAND_NONE))
            *source = plain_operand(maker, source_slot(inst, i, 0), dwords);
        else if (operand_is_register(*source))
            source->dwords = (uint8_t)dwords;
    }
    if (opcode_is_valu(inst->opcode))
        inst->source_count = inst_row(inst)->source_count;
    add_repeated_operands(inst);
}

static void choose_address_parts(const Maker *maker, bool in_parts) {
    Inst *inst = maker->inst;
    uint8_t dwords[MAX_IMAGE_ADDRESS_PARTS];
    unsigned parts = image_address_parts(maker->chip, inst, dwords);
    in_parts |= maker->chip->family >= FAMILY_GFX12;
    inst->source_count = IMAGE_ADDRESS + (in_parts ? MAX(parts, 1) : 1);
}

static void start_memory_fields(const Maker *maker) {
    Inst *inst = maker->inst;
    const OpcodeInfo *row = inst_row(inst);
    if (row->flags & OPCODE_GDS_ONLY)
        inst->memory.flags = MEMORY_GDS;
    if ((row->flags & OPCODE_TO_LDS) && inst->def_count == 0)
        inst->memory.flags = MEMORY_LDS;
    if (row->format != FORMAT_MIMG)
        return;
    if (!(row->image_address & ADDRESS_RAY)) {
        inst->memory.dmask = (uint8_t)(1 + below(maker, 3));
        inst->memory.format = maker->chip->family >= FAMILY_GFX10 ? (uint8_t)below(maker, 8) : 0;
    }
    choose_address_parts(maker, below(maker, 2));
}

static void start_plain(const Maker *maker) {
    Inst *inst = maker->inst;
    const OpcodeInfo *row = inst_row(inst);
    if (uses_half_syntax(maker->chip, inst))
        inst->flags = INST_TRUE16;
    if (!opcode_is_valu(inst->opcode) && !opcode_is_salu(inst->opcode))
        start_memory_fields(maker);
    else if (inst->encoding == ENCODING_DPP && chip_has(maker->chip, FEATURE_64_BIT_DPP))
        inst->alu.dpp_control = DPP_ROW_SHARE;
    for (unsigned i = 0; i < inst->def_count; i++)
        inst_defs(inst)[i] =
            plain_operand(maker, row->defs[i], inst_def_dwords(maker->chip, inst, i));
    for (unsigned i = 0; i < inst->source_count; i++) {
        Slot slot = source_slot(inst, i, 0);
        inst_sources(inst)[i] =
            plain_operand(maker, slot, inst_source_dwords(maker->chip, inst, i));
        if (slot_is_packed(slot))
            inst_sources(inst)[i].modifiers |= MOD_OP_SEL_HI;
    }
    if (inst->opcode == OP_V_DIV_SCALE_F32 || inst->opcode == OP_V_DIV_SCALE_F64)
        inst_sources(inst)[0] = inst_sources(inst)[1 + below(maker, 2)];
}

static void change_operand(const Maker *maker) {
    Inst *inst = maker->inst;
    unsigned index = below(maker, inst->def_count + inst->source_count);
    Operand *operand = &inst->operands[index];
    unsigned kept = operand->modifiers & ~MOD_LITERAL;
    Slot slot = index < inst->def_count ? inst_row(inst)->defs[index]
                                        : source_slot(inst, index - inst->def_count, kept);
    *operand = any_operand(maker, slot, MAX(operand->dwords, 1));
    operand->modifiers |= kept;
}

static void change_modifier(const Maker *maker) {
    Inst *inst = maker->inst;
    unsigned index = below(maker, inst->def_count + inst->source_count);
    Operand *operand = &inst->operands[index];
    unsigned modifier = 1U << below(maker, trailing_zeros(MOD_LITERAL) + 1);
    if (modifier == MOD_LITERAL) {
        operand->modifiers &= ~MOD_SELECT_MASK;
        modifier = below(maker, SELECT_WORD_1 + 1) << MOD_SELECT_SHIFT;
    }
    // Where this bit is not encoded it would not come back, and it can change a constant's type.
    bool is_scale = row_is_scaled_mfma(inst_row(inst)) && index > SCALE_SOURCE;
    if (modifier != MOD_OP_SEL_HI || is_scale ||
        (source_encodes_op_sel_hi(inst, index - inst->def_count) && operand_is_register(*operand)))
        operand->modifiers ^= modifier;
}

static void change_alu_field(const Maker *maker) {
    Inst *inst = maker->inst;
    AluFields *alu = &inst->alu;
    bool is_dpp = encoding_is_dpp(inst->encoding);
    bool is_dpp16 = is_dpp && !encoding_is_dpp8(inst->encoding);
    unsigned choice = below(maker, 6);
    if (row_is_mfma(inst_row(inst))) {
        uint8_t *fields[] = {&alu->cbsz, &alu->abid, &alu->blgp};
        *fields[choice % COUNT_OF(fields)] = (uint8_t)below(maker, 8);
    } else if (choice == 0) {
        alu->clamp = !alu->clamp;
    } else if (choice == 1) {
        alu->omod = (uint8_t)below(maker, 4);
    } else if (choice == 2) {
        alu->byte_select = (uint8_t)below(maker, opcode_is_bitop3(inst->opcode) ? 256 : 4);
    } else if (inst->encoding == ENCODING_SDWA && !row_is_compare(inst_row(inst))) {
        alu->sdwa_unused = (uint8_t)below(maker, UNUSED_PRESERVE + 1);
    } else if (choice == 3 && (is_dpp || row_is_permlane(inst_row(inst)))) {
        alu->fetch_inactive = below(maker, 2);
        alu->bound_control = !encoding_is_dpp8(inst->encoding) && below(maker, 2);
    } else if (is_dpp) {
        alu->dpp_control = is_dpp16 ? 0xF0 + below(maker, 0x80) : below(maker, 1U << 24);
        alu->row_mask = is_dpp16 ? (uint8_t)below(maker, DPP_FULL_MASK + 1) : 0;
        alu->bank_mask = is_dpp16 ? (uint8_t)below(maker, DPP_FULL_MASK + 1) : 0;
    }
}

static void change_memory_field(const Maker *maker) {
    Inst *inst = maker->inst;
    const OpcodeInfo *row = inst_row(inst);
    MemoryFields *memory = &inst->memory;
    unsigned flag = 1U << below(maker, trailing_zeros(MEMORY_D16) + 1);
    unsigned width = 1 + below(maker, 26);
    switch (below(maker, 6)) {
    case 0: memory->offset = (int32_t)sign_extend(below(maker, UINT32_MAX), width); break;
    case 1: memory->cache ^= 1U << below(maker, 5); break;
    case 2: memory->offset1 = (uint8_t)below(maker, 256); break;
    case 3:
        if (row->format == FORMAT_MTBUF)
            memory->format = (uint8_t)below(maker, 128);
        else if (row->format == FORMAT_MIMG && !(row->image_address & ADDRESS_RAY))
            memory->dmask = (uint8_t)below(maker, 16);
        break;
    default:
        if (flag != MEMORY_LDS && !(row->flags & OPCODE_GDS_ONLY))
            memory->flags ^= flag;
        if (row->format == FORMAT_MIMG)
            choose_address_parts(maker, inst->source_count > IMAGE_ADDRESS + 1);
        break;
    }
}

static void change(const Maker *maker) {
    Inst *inst = maker->inst;
    unsigned choice = inst->def_count + inst->source_count > 0 ? below(maker, 3) : 2;
    if (choice == 0 || (choice == 1 && opcode_is_salu(inst->opcode)))
        change_operand(maker);
    else if (opcode_is_valu(inst->opcode))
        (choice == 1 ? change_modifier : change_alu_field)(maker);
    else if (!opcode_is_salu(inst->opcode))
        change_memory_field(maker);
    fit_operands(maker);
}

bool random_inst(uint64_t *seed, const Chip *chip, Opcode opcode, Encoding encoding,
                 InstBuffer *out) {
    const OpcodeInfo *row = &opcode_table[opcode];
    Maker maker = {seed, chip, &out->inst};
    unsigned starts = 0;
    do {
        if (starts++ == MAX_STARTS)
            return false;
        bool has_no_result =
            (row_is_atomic(row) || (row->flags & OPCODE_TO_LDS)) && below(&maker, 2);
        start_inst(out, opcode, encoding, has_no_result ? 0 : opcode_def_count(chip, opcode),
                   row->source_count);
        start_plain(&maker);
        if (starts > MAX_PLAIN_STARTS && row->source_count > 0)
            change_operand(&maker); // A few instructions have no plain form.
        fit_operands(&maker);
    } while (!inst_is_legal(chip, maker.inst));

    for (unsigned i = below(&maker, MAX_CHANGES); i > 0; i--) {
        InstBuffer before = *out; // Its pointer to the operands stays right once it is put back.
        change(&maker);
        if (!inst_is_legal(chip, maker.inst))
            *out = before;
    }
    return true;
}

// Gives each instruction its shortest encoding: 4-byte vector forms, 16-bit immediates in place of
// literals, and constants that an inline one can be turned into.
//
// Needs: any form. Most rewrites depend on the registers, so the pipeline runs it after allocation.
// On MIR that was written for llc it leaves out the rewrites that llc makes in other passes.
#include "isa/form.h"
#include "isa/legality.h"
#include "peephole/accesses.h"
#include "peephole/passes.h"

typedef struct {
    Cursor cursor;
    MirFunction *function;
    const Chip *chip;
    TempUse *uses; // NULL once the registers are allocated.
} Shrinker;

static bool is_literal(const Chip *chip, Operand operand, SlotType type) {
    return operand_is_constant(operand) && !constant_is_inline(chip, type, operand_bits(operand));
}

static bool is_literal_word(const Chip *chip, Operand operand) {
    return is_literal(chip, operand, SLOT_I32);
}

// Rewrites `inst` if it is legal with this opcode and these sources.
static bool try_form(Shrinker *shrinker, Inst *inst, Opcode opcode, const Operand *sources) {
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, inst);
    candidate->opcode = (uint16_t)opcode;
    memcpy(inst_sources(candidate), sources, inst->source_count * sizeof(Operand));
    if (!(inst_row(candidate)->implicit_defs & IMPLICIT_SCC))
        candidate->flags &= ~INST_SCC_DEAD;
    return mir_commit_if_legal(shrinker->function, inst, candidate);
}

static bool try_inline_source(Shrinker *shrinker, Inst *move, Opcode opcode, uint32_t bits) {
    Operand source = operand_constant(bits);
    return !is_literal_word(shrinker->chip, source) && try_form(shrinker, move, opcode, &source);
}

static uint32_t reversed_bits(uint32_t bits) {
    uint32_t reversed = 0;
    for (; bits; bits &= bits - 1)
        reversed |= UINT32_C(0x80000000) >> trailing_zeros(bits);
    return reversed;
}

static void shrink_scalar_move(Shrinker *shrinker, Inst *move) {
    Operand source = inst_sources(move)[0];
    if (is_literal_word(shrinker->chip, source) && operand_is_physical(inst_defs(move)[0]) &&
        !try_form(shrinker, move, OP_S_MOVK_I32, &source))
        try_inline_source(shrinker, move, OP_S_BREV_B32, reversed_bits(source.constant.low));
}

static void shrink_vector_move(Shrinker *shrinker, Inst *move) {
    Operand source = inst_sources(move)[0];
    if (!shrinker->uses && is_literal_word(shrinker->chip, source) &&
        !try_inline_source(shrinker, move, OP_V_NOT_B32, ~source.constant.low))
        try_inline_source(shrinker, move, OP_V_BFREV_B32, reversed_bits(source.constant.low));
}

// Finds the literal of a commutative instruction, and its other source.
static bool split_at_literal(const Chip *chip, const Inst *inst, Operand *literal, Operand *other) {
    unsigned index = is_literal_word(chip, inst_sources(inst)[1]);
    *literal = inst_sources(inst)[index];
    *other = inst_sources(inst)[1 - index];
    return is_literal_word(chip, *literal) && operand_is_physical(*other);
}

static void shrink_scalar_arithmetic(Shrinker *shrinker, Inst *inst, Opcode short_form) {
    Operand sources[2];
    if (split_at_literal(shrinker->chip, inst, &sources[0], &sources[1]) &&
        same_storage(sources[1], inst_defs(inst)[0]))
        try_form(shrinker, inst, short_form, sources);
}

static void shrink_scalar_logic(Shrinker *shrinker, Inst *inst, Opcode inverting) {
    Operand literal;
    Operand other;
    if (!split_at_literal(shrinker->chip, inst, &literal, &other))
        return;
    bool in_place = same_storage(other, inst_defs(inst)[0]);
    bool clears = inst->opcode == OP_S_AND_B32;
    uint32_t changed = clears ? ~literal.constant.low : literal.constant.low;
    if (in_place && inst->opcode != OP_S_XOR_B32 && is_power_of_two(changed) &&
        (inst->flags & INST_SCC_DEAD) &&
        try_form(shrinker, inst, clears ? OP_S_BITSET0_B32 : OP_S_BITSET1_B32,
                 (Operand[]){operand_constant(trailing_zeros(changed)), other}))
        return;
    Operand inverse = operand_constant(~literal.constant.low);
    if ((in_place || !shrinker->function->foreign) && !is_literal_word(shrinker->chip, inverse))
        try_form(shrinker, inst, inverting, (Operand[]){other, inverse});
}

// Equality does not care about signs, so it takes whichever extension gives the constant.
static Opcode short_compare(Opcode compare, uint32_t constant) {
    bool fits_signed = (uint32_t)sign_extend(constant, 16) == constant;
    switch (compare) {
    case OP_S_CMP_EQ_I32:
    case OP_S_CMP_EQ_U32: return fits_signed ? OP_S_CMPK_EQ_I32 : OP_S_CMPK_EQ_U32;
    case OP_S_CMP_LG_I32:
    case OP_S_CMP_LG_U32: return fits_signed ? OP_S_CMPK_LG_I32 : OP_S_CMPK_LG_U32;
    default: return (Opcode)opcode_table[compare].imm16_form;
    }
}

static void shrink_scalar_compare(Shrinker *shrinker, Inst *compare) {
    if (inst_row(compare)->imm16_form == OP_NONE)
        return;
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, compare);
    if (operand_is_constant(inst_sources(candidate)[0]))
        inst_commute(shrinker->chip, candidate); // 900 < x becomes x > 900.
    Operand constant = inst_sources(candidate)[1];
    if (!is_literal_word(shrinker->chip, constant))
        return;
    candidate->opcode = (uint16_t)short_compare(candidate->opcode, constant.constant.low);
    mir_commit_if_legal(shrinker->function, compare, candidate);
}

// An address whose parts happen to lie side by side needs no extra words to name them.
static void join_image_address(Shrinker *shrinker, Inst *inst) {
    if (shrinker->uses || inst->source_count <= IMAGE_ADDRESS + 1)
        return;
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, inst);
    Operand *address = &inst_sources(candidate)[IMAGE_ADDRESS];
    for (uint32_t i = IMAGE_ADDRESS + 1; i < inst->source_count; i++) {
        Operand part = inst_sources(inst)[i];
        if (!operand_is_physical(part) || part.reg != address->reg + address->dwords)
            return;
        address->dwords += part.dwords;
        address->flags &= part.flags;
    }
    candidate->source_count = IMAGE_ADDRESS + 1;
    memcpy(inst_extras(candidate), inst_extras(inst), inst->extra_count * sizeof(Operand));
    mir_commit_if_legal(shrinker->function, inst, candidate);
}

// A short encoding has room only for a VGPR as its second source.
static bool wants_swap(const Inst *inst) {
    return inst->source_count >= 2 && inst_sources(inst)[1].kind != OPERAND_VGPR &&
           inst_sources(inst)[0].kind == OPERAND_VGPR;
}

// Commits the candidate in its short encoding, with the sources swapped if that takes it.
static bool commit_short(Shrinker *shrinker, Inst *inst, Inst *candidate) {
    candidate->encoding = ENCODING_E32;
    if (wants_swap(candidate))
        inst_commute(shrinker->chip, candidate);
    return mir_commit_if_legal(shrinker->function, inst, candidate);
}

static bool shrink_multiply_add(Shrinker *shrinker, Inst *inst) {
    InstBuffer buffer;
    Inst *candidate = mir_begin_candidate(&buffer, inst);
    if (!shrinker->function->foreign && same_storage(inst_sources(inst)[2], inst_defs(inst)[0]) &&
        chip_has_opcode(shrinker->chip, inst_row(inst)->tied_form)) {
        candidate->opcode = inst_row(inst)->tied_form;
        if (commit_short(shrinker, inst, candidate))
            return true;
        mir_begin_candidate(&buffer, inst);
    }
    return inst_use_literal_form(shrinker->chip, candidate) &&
           mir_commit_if_legal(shrinker->function, inst, candidate);
}

// The lane mask that an instruction writes, if nothing reads it.
static Operand *unread_mask(Shrinker *shrinker, const Inst *inst) {
    if (inst->def_count == 0 || inst_row(inst)->defs[inst->def_count - 1].type != SLOT_LANE_MASK)
        return NULL;
    Operand *mask = &inst_defs(inst)[inst->def_count - 1];
    if (shrinker->uses)
        return operand_is_temp(*mask) && !shrinker->uses[mask->temp].reads ? mask : NULL;
    bool may_be_unread =
        inst->def_count == 2 && !shrinker->function->foreign && mask->reg <= REG_VCC;
    return may_be_unread && !is_read_later(&shrinker->cursor, inst, *mask) ? mask : NULL;
}

// Before gfx10 only the short encoding holds a literal, so only now can it take one in.
static void absorb_moved_constant(Shrinker *shrinker, Inst *inst) {
    for (unsigned i = 0; i < MIN(inst->source_count, 2U); i++) {
        Operand source = inst_sources(inst)[i];
        Inst *move = definition_of(shrinker->uses, source);
        if (!move || move->opcode == OP_COPY || !inst_is_plain_move(move) ||
            operand_is_register(inst_sources(move)[0]))
            continue;
        InstBuffer buffer;
        Inst *candidate = mir_begin_candidate(&buffer, inst);
        Operand *constant = &inst_sources(candidate)[i];
        *constant = inst_sources(move)[0];
        if ((inst_row(inst)->sources[i].traits & SLOT_HALF) && operand_is_constant(*constant))
            constant->constant.low &= UINT16_MAX;
        if ((i == 0 || inst_commute(shrinker->chip, candidate)) &&
            mir_commit_if_legal(shrinker->function, inst, candidate)) {
            if (--shrinker->uses[source.temp].reads == 0)
                move->opcode = OP_NONE;
            return;
        }
    }
}

static bool may_move_carry_to_vcc(Shrinker *shrinker, const Inst *inst) {
    Operand vcc = implicit_register(shrinker->chip, IMPLICIT_VCC);
    return !shrinker->uses && inst_defs(inst)[1].reg != REG_VCC &&
           (inst->source_count == 2 || same_storage(inst_sources(inst)[2], vcc)) &&
           unread_mask(shrinker, inst) && !is_read_later(&shrinker->cursor, inst, vcc);
}

// This is why most instructions stay long, and it is quicker to see than to ask.
static bool has_mask_outside_vcc(const Inst *inst) {
    const OpcodeInfo *row = inst_row(inst);
    if (inst->def_count && row->defs[inst->def_count - 1].type == SLOT_LANE_MASK)
        return inst_defs(inst)[inst->def_count - 1].reg != REG_VCC;
    return row->sources[2].type == SLOT_LANE_MASK && inst_sources(inst)[2].reg != REG_VCC;
}

// Where the operands stay as they are, the instruction can be its own candidate.
static bool try_short_in_place(const Chip *chip, Inst *inst) {
    inst->encoding = ENCODING_E32;
    if (!inst_is_legal(chip, inst))
        inst->encoding = ENCODING_NATIVE;
    return inst->encoding == ENCODING_E32;
}

static bool shrink_to_e32(Shrinker *shrinker, Inst *inst) {
    const Chip *chip = shrinker->chip;
    if (opcode_short_format(chip, inst->opcode) == FORMAT_VOP3 ||
        (shrinker->uses && chip_has(chip, FEATURE_VOP3_LITERAL)))
        return false;
    bool moves_carry = inst->def_count == 2 && may_move_carry_to_vcc(shrinker, inst);
    if (!moves_carry && has_mask_outside_vcc(inst))
        return false;
    if (moves_carry || wants_swap(inst)) {
        InstBuffer buffer;
        Inst *candidate = mir_begin_candidate(&buffer, inst);
        if (moves_carry)
            inst_defs(candidate)[1] = implicit_register(chip, IMPLICIT_VCC);
        if (!commit_short(shrinker, inst, candidate))
            return false;
    } else if (!try_short_in_place(chip, inst)) {
        return false;
    }
    if (shrinker->uses)
        absorb_moved_constant(shrinker, inst);
    return true;
}

static void shrink_vector(Shrinker *shrinker, Inst *inst) {
    const Chip *chip = shrinker->chip;
    if (inst->encoding != ENCODING_NATIVE || opcode_is_short_only(chip, inst->opcode))
        return;
    if (inst_row(inst)->tied_form && !shrinker->uses ? shrink_multiply_add(shrinker, inst)
                                                     : shrink_to_e32(shrinker, inst))
        return;
    Operand *mask = chip_has(chip, FEATURE_NULL_LANE_MASKS) ? unread_mask(shrinker, inst) : NULL;
    if (mask) {
        uint8_t flags = mask->flags & REGISTER_DEAD;
        *mask = operand_physical(REG_NULL, mask->dwords);
        mask->flags = flags;
    }
}

static void shrink_instruction(Shrinker *shrinker, Inst *inst) {
    switch (inst->opcode) {
    case OP_S_MOV_B32: shrink_scalar_move(shrinker, inst); return;
    case OP_S_ADD_I32: shrink_scalar_arithmetic(shrinker, inst, OP_S_ADDK_I32); return;
    case OP_S_MUL_I32: shrink_scalar_arithmetic(shrinker, inst, OP_S_MULK_I32); return;
    case OP_S_AND_B32: shrink_scalar_logic(shrinker, inst, OP_S_ANDN2_B32); return;
    case OP_S_OR_B32: shrink_scalar_logic(shrinker, inst, OP_S_ORN2_B32); return;
    case OP_S_XOR_B32: shrink_scalar_logic(shrinker, inst, OP_S_XNOR_B32); return;
    default: break;
    }
    switch (opcode_format(inst->opcode)) {
    case FORMAT_SOPC: shrink_scalar_compare(shrinker, inst); break;
    case FORMAT_MIMG: join_image_address(shrinker, inst); break;
    case FORMAT_VOP1:
    case FORMAT_VOP2:
    case FORMAT_VOPC:
    case FORMAT_VOP3: shrink_vector(shrinker, inst); break;
    default: break;
    }
    if (inst->opcode == OP_V_MOV_B32 && inst->encoding == ENCODING_E32)
        shrink_vector_move(shrinker, inst);
}

void shrink_instructions(MirFunction *function) {
    Shrinker shrinker = {{.function = function}, function, function->chip, NULL};
    if (function->form < FORM_ALLOCATED)
        shrinker.uses = find_temp_uses(function);
    for (; shrinker.cursor.block < function->blocks.count; shrinker.cursor.block++)
        VEC_FOR_EACH (inst, cursor_insts(&shrinker.cursor))
            if (!(inst->flags & INST_TERMINATOR) && inst_operand_count(inst) <= MAX_INST_OPERANDS)
                shrink_instruction(&shrinker, inst);
    if (shrinker.uses)
        VEC_FOR_EACH (block, &function->blocks)
            mir_compact_block(block);
}

// Appends instructions. An ALU instruction is first built with the operands that it would like,
// constants and modifiers included, and then gives them up one at a time until it is legal.
#include "select/selector.h"

// Leaves the operands to be filled in. A compound literal would be built on the stack and copied.
static inline void clear_inst(Selector *selector, Inst *inst, Opcode opcode, unsigned def_count,
                              unsigned count) {
    memset(inst, 0, sizeof *inst);
    inst->opcode = (uint16_t)opcode;
    inst->def_count = (uint16_t)def_count;
    inst->source_count = count - def_count;
    inst->operands = NEW_UNINITIALISED(selector->mir->arena, Operand, count);
}

// The place for one more instruction. Filling it there spares a copy.
static inline Inst *extend_block(Selector *selector) {
    InstList *insts = &mir_block(selector->mir, selector->block)->insts;
    vec_reserve(selector->mir->arena, insts, insts->count + 1);
    return &insts->items[insts->count++];
}

Inst *emit(Selector *selector, Opcode opcode, unsigned def_count, unsigned count,
           const Operand *operands) {
    Inst *inst = extend_block(selector);
    clear_inst(selector, inst, opcode, def_count, count);
    inst->position = selector->position;
    for (unsigned i = 0; i < count; i++)
        inst->operands[i] = operands ? operands[i] : operand_none();
    return inst;
}

Inst *last_emitted(const Selector *selector) {
    return &vec_last(&mir_block(selector->mir, selector->block)->insts);
}

static Operand new_result(Selector *selector, Slot slot) {
    if (slot.type == SLOT_LANE_MASK)
        return new_mask(selector);
    return new_temp(selector, slot.accepts & ACCEPTS_VGPR ? OPERAND_VGPR : OPERAND_SGPR,
                    slot.dwords);
}

void begin_alu(Selector *selector, Inst *inst, Opcode opcode, unsigned count,
               const Operand *sources) {
    const OpcodeInfo *row = &opcode_table[opcode];
    clear_inst(selector, inst, opcode, row->def_count, row->def_count + count);
    Operand *operand = inst->operands;
    for (unsigned i = 0; i < row->def_count; i++)
        *operand++ = new_result(selector, row->defs[i]);
    for (unsigned i = 0; i < count; i++)
        *operand++ = sources[i];
    // Some chips have an operation only with its operands the other way round.
    if (!chip_has_opcode(selector->chip, opcode))
        inst_commute(selector->chip, inst);
}

static Slot row_slot(const Inst *inst, unsigned index) {
    return opcode_table[inst->opcode].sources[index];
}

static bool is_literal(const Selector *selector, const Inst *inst, unsigned index) {
    Operand source = inst_sources(inst)[index];
    Slot slot = row_slot(inst, index);
    return operand_is_constant(source) && slot.type != SLOT_IMMEDIATE &&
           !constant_is_inline(selector->chip, slot.type, operand_bits(source));
}

static void move_to_accepted_files(Selector *selector, Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand *source = &inst_sources(inst)[i];
        unsigned accepts = row_slot(inst, i).accepts;
        bool is_accepted =
            (source->kind == OPERAND_SGPR && (accepts & ACCEPTS_SGPR)) ||
            (source->kind == OPERAND_VGPR && (accepts & ACCEPTS_VGPR)) ||
            (source->kind == OPERAND_AGPR && opcode_is(inst->opcode, OPCODE_MATRIX)) ||
            (operand_is_constant(*source) && (accepts & ACCEPTS_CONSTANT));
        if (!is_accepted)
            *source =
                to_file(selector, *source, accepts & ACCEPTS_VGPR ? OPERAND_VGPR : OPERAND_SGPR);
    }
}

// Before gfx10 only the short encoding holds a literal.
static bool try_short_form(const Selector *selector, Inst *inst) {
    const Chip *chip = selector->chip;
    Format format = opcode_short_format(chip, inst->opcode);
    if ((format != FORMAT_VOP1 && format != FORMAT_VOP2) || inst->def_count != 1 ||
        inst->source_count > 2)
        return false;
    inst->encoding = ENCODING_E32;
    if (inst_is_legal(chip, inst))
        return true;
    if (inst_commute(chip, inst)) {
        if (inst_is_legal(chip, inst))
            return true;
        inst_commute(chip, inst);
    }
    inst->encoding = ENCODING_NATIVE;
    return false;
}

static bool try_literal_in_sgpr(Selector *selector, Inst *inst, unsigned index) {
    Operand *source = &inst_sources(inst)[index];
    Operand literal = *source;
    *source = (Operand){.kind = OPERAND_SGPR,
                        .dwords = literal.dwords,
                        .modifiers = literal.modifiers,
                        .temp = UINT32_MAX,
                        .reg = REG_NONE};
    bool helps = inst_is_legal(selector->chip, inst);
    *source = helps ? to_sgpr(selector, literal) : literal;
    return helps;
}

// The order in which sources are given up: the kind that is hardest to encode goes first.
typedef enum {
    GIVE_UP_LITERAL,
    GIVE_UP_SGPR,
    GIVE_UP_INLINE_CONSTANT,
    GIVE_UP_NEVER
} Sacrifice;

static Sacrifice sacrifice_of(const Selector *selector, const Inst *inst, unsigned index) {
    Operand source = inst_sources(inst)[index];
    Slot slot = row_slot(inst, index);
    if (slot.type == SLOT_IMMEDIATE)
        return GIVE_UP_NEVER;
    if (operand_is_constant(source))
        return is_literal(selector, inst, index) ? GIVE_UP_LITERAL : GIVE_UP_INLINE_CONSTANT;
    return source.kind == OPERAND_SGPR && (slot.accepts & ACCEPTS_VGPR) ? GIVE_UP_SGPR
                                                                        : GIVE_UP_NEVER;
}

static bool give_up_source(Selector *selector, Inst *inst, unsigned index, Sacrifice sacrifice) {
    if (sacrifice == GIVE_UP_LITERAL && try_literal_in_sgpr(selector, inst, index))
        return true;
    Operand *source = &inst_sources(inst)[index];
    bool takes_vgpr = row_slot(inst, index).accepts & ACCEPTS_VGPR;
    *source = to_file(selector, *source, takes_vgpr ? OPERAND_VGPR : OPERAND_SGPR);
    return inst_is_legal(selector->chip, inst);
}

static void make_legal(Selector *selector, Inst *inst) {
    move_to_accepted_files(selector, inst);
    if (inst_is_legal(selector->chip, inst) || try_short_form(selector, inst))
        return;
    for (Sacrifice sacrifice = 0; sacrifice < GIVE_UP_NEVER; sacrifice++)
        for (unsigned i = inst->source_count; i-- > 0;)
            if (sacrifice_of(selector, inst, i) == sacrifice &&
                give_up_source(selector, inst, i, sacrifice))
                return;
    fail_at(mir_failure(selector->mir), selector->position, "cannot use %s on %s: %s",
            opcode_name(inst->opcode), selector->chip->name,
            inst_broken_rule(selector->chip, inst));
}

static Operand append_alu(Selector *selector, Inst *inst) {
    if (opcode_format(inst->opcode) >= FORMAT_VOP3 && inst_is_early_clobber(selector->chip, inst))
        inst_defs(inst)[0].flags |= REGISTER_EARLY_CLOBBER;
    Inst *appended = extend_block(selector);
    *appended = *inst;
    appended->position = selector->position;
    if (inst->def_count == 0)
        return operand_none();
    Operand result = inst_defs(inst)[0];
    result.flags = 0;
    result.modifiers = 0;
    return result;
}

Operand finish_alu(Selector *selector, Inst *inst) {
    if (!inst_is_legal(selector->chip, inst))
        make_legal(selector, inst);
    return append_alu(selector, inst);
}

Operand emit_alu(Selector *selector, Opcode opcode, unsigned count, const Operand *sources) {
    Inst inst;
    begin_alu(selector, &inst, opcode, count, sources);
    return finish_alu(selector, &inst);
}

Operand try_alu(Selector *selector, Opcode opcode, unsigned count, const Operand *sources) {
    if (!chip_has_opcode(selector->chip, opcode))
        return operand_none();
    Inst inst;
    begin_alu(selector, &inst, opcode, count, sources);
    return inst_is_legal(selector->chip, &inst) ? append_alu(selector, &inst) : operand_none();
}

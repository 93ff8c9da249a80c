// Instructions come from random_inst, and then have their registers drawn again from a small pool,
// so that they depend on one another and overlap in every way.
#include "random_sequence.h"

#include "isa/form.h"
#include "isa/legality.h"
#include "peephole/accesses.h"
#include "random_inst.h"

enum {
    SGPR_POOL = 10,
    VGPR_POOL = 4,
    TRIES = 20,
};

#define PICK(generator, array) ((array)[below(generator, COUNT_OF(array))])

static uint32_t below(Generator *generator, uint32_t limit) {
    return random_below(&generator->seed, limit);
}

static bool one_in(Generator *generator, uint32_t count) {
    return below(generator, count) == 0;
}

static bool is_ssa(const Generator *generator) {
    return generator->function->form == FORM_SSA;
}

static InstList *insts_of(const Generator *generator) {
    return &mir_block(generator->function, ENTRY_BLOCK)->insts;
}

static Operand pooled(Generator *generator, OperandKind file, unsigned dwords) {
    unsigned alignment = register_alignment(generator->function->chip, file, dwords);
    unsigned number = below(generator, (file == OPERAND_SGPR ? SGPR_POOL : VGPR_POOL) / alignment);
    bool is_high = file == OPERAND_VGPR && one_in(generator, 12); // Beyond a 16-bit short form.
    if (file == OPERAND_SGPR && one_in(generator, 4))
        return operand_physical(REG_VCC, dwords);
    return operand_physical((file == OPERAND_SGPR ? REG_SGPR0 : REG_VGPR0) + number * alignment +
                                (is_high ? HALF_REGISTER_LIMIT : 0),
                            dwords);
}

static Operand any_value(Generator *generator, OperandKind file, unsigned dwords) {
    if (!is_ssa(generator))
        return pooled(generator, file, dwords);
    const InstList *insts = insts_of(generator);
    for (uint32_t i = insts->count; i-- > 0;) {
        const Inst *inst = &insts->items[i];
        Operand result = inst->def_count ? inst_defs(inst)[inst->def_count - 1] : operand_none();
        if (operand_is_temp(result) && result.kind == file && result.dwords == dwords &&
            one_in(generator, 4)) {
            result.modifiers = 0;
            return result;
        }
    }
    Operand input = mir_new_temp(generator->function, file, dwords);
    MIR_EMIT(generator->function, insts_of(generator), OP_IMPLICIT_DEF, 1, input);
    return input;
}

static Operand new_result(Generator *generator, OperandKind file, unsigned dwords) {
    return is_ssa(generator) ? mir_new_temp(generator->function, file, dwords)
                             : pooled(generator, file, dwords);
}

// Constants on both sides of each limit that a rewrite has.
static Operand telling_constant(Generator *generator) {
    static const uint32_t words[] = {65,         900,        0x7FFF,     0x8000,     0xFFFF,
                                     0x10000,    0xFFFF8000, 0xFFFF7FFF, 0xFFFFFFEF, 0x80000000,
                                     0x7FFFFFFF, 0xFFFFFFBF, 0xC07FFFFF, 0x1FC,      0xF0000000};
    return operand_constant(PICK(generator, words));
}

// Which of two NaNs comes out depends on their order, so only a first source may be one.
static void avoid_nan(Operand *constant, Slot slot) {
    uint32_t *top = slot.type == SLOT_F64 ? &constant->constant.high : &constant->constant.low;
    uint32_t exponent = slot.type == SLOT_F16 ? 0x7C00 : 0x7F800000;
    bool is_float = slot.type == SLOT_F16 || slot.type == SLOT_F32 || slot.type == SLOT_F64;
    if (is_float && (*top & exponent) == exponent)
        *top ^= exponent;
}

static void redraw_operands(Generator *generator, Inst *inst) {
    bool keeps_modifiers = one_in(generator, 2);
    for (uint32_t i = inst_operand_count(inst); i-- > 0;) {
        Operand *operand = &inst->operands[i];
        Slot slot = i < inst->def_count ? inst_row(inst)->defs[i]
                                        : source_slot(inst, i - inst->def_count, 0);
        uint16_t modifiers = operand->modifiers & (keeps_modifiers ? UINT16_MAX : MOD_OP_SEL_HI);
        bool is_special =
            operand->kind == OPERAND_SGPR && operand->reg >= REG_M0 && operand->reg <= REG_EXEC_HI;
        OperandKind file = operand_is_vector(*operand) ? OPERAND_VGPR : OPERAND_SGPR;
        if (i < inst->def_count)
            *operand = new_result(generator, file, operand->dwords);
        else if (slot.type == SLOT_I32 && one_in(generator, 4))
            *operand = telling_constant(generator);
        else if ((slot.accepts & ACCEPTS_VGPR) && one_in(generator, 3))
            *operand = any_value(generator, OPERAND_VGPR, operand->dwords);
        else if (operand_is_register(*operand) && (!is_special || is_ssa(generator)))
            *operand = any_value(generator, file, operand->dwords);
        operand->modifiers = modifiers;
        if (i > inst->def_count && operand_is_constant(*operand))
            avoid_nan(operand, slot);
    }
    if (!keeps_modifiers)
        inst->alu = (AluFields){.sdwa_unused = inst->alu.sdwa_unused};
    if (!is_ssa(generator) && inst->def_count && inst->source_count &&
        (inst_tied_source(inst) >= 0 || one_in(generator, 2)))
        inst_sources(inst)[one_in(generator, 3) ? 0 : inst->source_count - 1] = inst_defs(inst)[0];
}

static Inst *append(Generator *generator, const Inst *inst) {
    if (!inst_is_legal(generator->function->chip, inst))
        return NULL;
    Inst copy = *inst;
    copy.operands = arena_copy(generator->function->arena, inst->operands,
                               inst_operand_count(inst) * sizeof(Operand));
    return mir_append(generator->function, insts_of(generator), copy);
}

#define APPEND(generator, op, defs, ...)                                                           \
    append(generator, &(Inst){.opcode = (uint16_t)(op),                                            \
                              .def_count = (defs),                                                 \
                              .source_count = COUNT_OF(((Operand[]){__VA_ARGS__})) - (defs),       \
                              .operands = (Operand[]){__VA_ARGS__}})

// `wanted`, unless it is OPERAND_NONE, becomes one of the sources. NULL if nothing legal came of
// it.
static Inst *append_random(Generator *generator, Opcode opcode, Operand wanted) {
    const Chip *chip = generator->function->chip;
    Encoding encoding = (Encoding)below(generator, 3 * (ENCODING_SDWA + 1));
    if (encoding > ENCODING_SDWA || !opcode_has_encoding(chip, opcode, encoding))
        encoding = ENCODING_NATIVE;
    for (unsigned tries = 0; tries < TRIES && chip_has_opcode(chip, opcode); tries++) {
        InstBuffer buffer;
        Inst *inst = &buffer.inst;
        if (!random_inst(&generator->seed, chip, opcode, encoding, &buffer))
            break;
        redraw_operands(generator, inst);
        if (wanted.kind != OPERAND_NONE && inst->source_count) {
            Operand *source = &inst_sources(inst)[below(generator, inst->source_count)];
            wanted.modifiers = source->modifiers;
            *source = wanted;
        }
        if (append(generator, inst))
            return &vec_last(insts_of(generator));
    }
    return NULL;
}

static Opcode any_opcode(Generator *generator) {
    return (Opcode)generator->opcodes->items[below(generator, generator->opcodes->count)];
}

// One with the flag, or a compare if the flag is 0.
static Opcode opcode_with(Generator *generator, uint32_t flag) {
    for (unsigned tries = 0; tries < TRIES * TRIES; tries++) {
        Opcode opcode = any_opcode(generator);
        bool is_compare = opcode_format(opcode) == FORMAT_VOPC;
        if (flag ? opcode_is(opcode, flag) && (!is_compare || one_in(generator, 8))
                 : is_compare && opcode_table[opcode].exec_form)
            return opcode;
    }
    return OP_V_MOV_B32;
}

static void maybe_disturb(Generator *generator, Operand read) {
    if (one_in(generator, 4))
        append_random(generator, any_opcode(generator),
                      one_in(generator, 2) ? read : operand_none());
}

// Each result of a block in SSA form that nothing else reads, and a few that something does.
static void add_temp_results(Generator *generator, Inst *end) {
    const TempUse *uses = find_temp_uses(generator->function);
    for (TempId temp = 1; temp < generator->function->temps.count; temp++) {
        Temp kind = generator->function->temps.items[temp];
        bool is_wanted = uses[temp].reads ? one_in(generator, 12)
                                          : kind.file == OPERAND_VGPR || one_in(generator, 2);
        if (uses[temp].writes && is_wanted)
            end->operands[1 + end->extra_count++] =
                (Operand){.kind = kind.file, .dwords = kind.dwords, .temp = temp, .reg = REG_NONE};
    }
}

static void add_physical_results(Generator *generator, Inst *end) {
    Operand *results = inst_extras(end);
    for (unsigned i = 0; i < VGPR_POOL; i++) {
        results[end->extra_count++] = operand_physical(REG_VGPR0 + i, 1);
        results[end->extra_count++] = operand_physical(REG_VGPR0 + HALF_REGISTER_LIMIT + i, 1);
    }
    for (unsigned i = below(generator, 6); i > 0; i--)
        results[end->extra_count++] = pooled(generator, OPERAND_SGPR, 1 + below(generator, 2));
    if (one_in(generator, 4))
        results[end->extra_count++] = operand_physical(REG_SCC, 1);
}

static void finish(Generator *generator) {
    MirFunction *function = generator->function;
    Inst end =
        mir_new_inst(function, OP_S_ENDPGM, 0, function->temps.count + MAX_INST_OPERANDS, NULL);
    end.source_count = 1;
    end.operands[0] = operand_constant(0);
    (is_ssa(generator) ? add_temp_results : add_physical_results)(generator, &end);
    mir_append(function, insts_of(generator), end);

    // The mark that selection leaves.
    Cursor cursor = {.function = function};
    VEC_FOR_EACH (inst, insts_of(generator)) {
        if ((inst_row(inst)->implicit_defs & IMPLICIT_SCC) &&
            !is_read_later(&cursor, inst, operand_physical(REG_SCC, 1)))
            inst->flags |= INST_SCC_DEAD;
    }
}

void generate_for_shrinking(Generator *generator) {
    static const Opcode favourites[] = {
        OP_S_MOV_B32,    OP_S_ADD_I32,    OP_S_MUL_I32,    OP_S_AND_B32,    OP_S_OR_B32,
        OP_S_XOR_B32,    OP_S_CMP_EQ_I32, OP_S_CMP_LG_U32, OP_S_CMP_LT_I32, OP_S_CMP_GE_U32,
        OP_V_MOV_B32,    OP_V_FMA_F32,    OP_V_MAD_F32,    OP_V_FMA_F16,    OP_V_MAD_F16,
        OP_V_ADD_CO_U32, OP_V_ADDC_U32,   OP_V_SUBB_U32,   OP_V_CNDMASK_B32};
    Operand moved = operand_none();
    if (is_ssa(generator)) {
        moved = new_result(generator, OPERAND_VGPR, 1);
        APPEND(generator, OP_COPY, 1, moved, any_value(generator, OPERAND_VGPR, 1));
        Inst move = mir_new_inst(generator->function, OP_V_MOV_B32, 1, 1,
                                 (Operand[]){moved, telling_constant(generator)});
        move.encoding = ENCODING_E32;
        vec_last(insts_of(generator)) = move;
    }
    for (unsigned i = 0; i < 3; i++)
        append_random(generator,
                      one_in(generator, 2) ? PICK(generator, favourites) : any_opcode(generator),
                      one_in(generator, 2) ? moved : operand_none());
    finish(generator);
}

static Operand any_mask(Generator *generator) {
    return pooled(generator, OPERAND_SGPR, chip_mask_dwords(generator->function->chip));
}

static void append_either_way(Generator *generator, Opcode opcode, Operand result, Operand one,
                              Operand other) {
    if (one_in(generator, 2))
        APPEND(generator, opcode, 1, result, one, other);
    else
        APPEND(generator, opcode, 1, result, other, one);
}

static void narrow_in_steps(Generator *generator, Operand mask) {
    const Chip *chip = generator->function->chip;
    const Opcode logic[] = {MASK_OPCODE(chip, S_AND),  MASK_OPCODE(chip, S_AND),
                            MASK_OPCODE(chip, S_OR),   MASK_OPCODE(chip, S_XOR),
                            MASK_OPCODE(chip, S_ORN2), MASK_OPCODE(chip, S_ANDN2),
                            MASK_OPCODE(chip, S_NAND), MASK_OPCODE(chip, S_XNOR)};
    Operand exec = mir_exec(generator->function);
    Operand saved = one_in(generator, 4) ? exec : any_mask(generator);
    Operand result = any_mask(generator);
    if (saved.reg != REG_EXEC)
        APPEND(generator, MASK_OPCODE(chip, S_MOV), 1, saved, exec);
    maybe_disturb(generator, saved);
    append_either_way(generator, PICK(generator, logic), result, saved,
                      one_in(generator, 10) ? operand_part(operand_constant64(5), 0, exec.dwords)
                                            : mask);
    maybe_disturb(generator, result);
    if (one_in(generator, 3))
        append_either_way(generator, MASK_OPCODE(chip, S_XOR), any_mask(generator), result, saved);
    APPEND(generator, MASK_OPCODE(chip, S_MOV), 1, exec, result);
}

void generate_for_exec_masking(Generator *generator) {
    const Chip *chip = generator->function->chip;
    Operand exec = mir_exec(generator->function);
    const Inst *compare = append_random(generator, opcode_with(generator, 0), operand_none());
    Operand mask = compare ? inst_defs(compare)[0] : any_mask(generator);
    Operand saved = any_mask(generator);
    maybe_disturb(generator, mask);
    switch (below(generator, 6)) {
    case 0: append_either_way(generator, MASK_OPCODE(chip, S_AND), exec, exec, mask); break;
    case 1: APPEND(generator, MASK_OPCODE(chip, S_AND_SAVEEXEC), 1, saved, mask); break;
    case 2:
        APPEND(generator, MASK_OPCODE(chip, S_OR_SAVEEXEC), 1, saved, mask);
        append_either_way(generator, MASK_OPCODE(chip, S_XOR), exec, exec,
                          one_in(generator, 4) ? mask : saved);
        break;
    default: narrow_in_steps(generator, mask); break;
    }
    maybe_disturb(generator, mask);
    if (one_in(generator, 6))
        APPEND(generator, MASK_OPCODE(chip, S_MOV), 1, exec, saved);
    if (!one_in(generator, 6)) // This makes EXEC count as a result.
        APPEND(generator, OP_V_NOT_B32, 1, operand_physical(REG_VGPR0, 1),
               operand_physical(REG_VGPR0, 1));
    finish(generator);
}

// A constant as it is, or in a register.
static Operand maybe_moved(Generator *generator, uint64_t bits, unsigned dwords) {
    Operand constant = operand_part(operand_constant64(bits), 0, dwords);
    if (one_in(generator, 2))
        return constant;
    Operand moved =
        new_result(generator, one_in(generator, 2) ? OPERAND_SGPR : OPERAND_VGPR, dwords);
    APPEND(generator, OP_COPY, 1, moved, constant);
    return moved;
}

static Operand result_or(const Inst *inst, Operand otherwise) {
    if (!inst || !inst->def_count || inst_defs(inst)[0].kind != OPERAND_VGPR ||
        inst_defs(inst)[0].dwords != 1)
        return otherwise;
    return operand_part(inst_defs(inst)[0], 0, 1);
}

static Operand append_shift(Generator *generator, Opcode opcode, Operand source) {
    bool is_half = opcode_table[opcode].defs[0].type == SLOT_I16;
    uint32_t amount = is_half ? 8 : 16 + 8 * below(generator, 2);
    if (one_in(generator, 6))
        amount = below(generator, 40);
    Operand count = maybe_moved(generator, amount, 1);
    return result_or(
        APPEND(generator, opcode, 1, new_result(generator, OPERAND_VGPR, 1), count, source),
        source);
}

static Operand append_extraction(Generator *generator) {
    static const Opcode shifts[] = {OP_V_LSHRREV_B32, OP_V_ASHRREV_I32, OP_V_LSHRREV_B16,
                                    OP_V_ASHRREV_I16};
    Operand fallback = any_value(generator, OPERAND_VGPR, 1);
    Operand source = one_in(generator, 8) ? any_value(generator, OPERAND_SGPR, 1) : fallback;
    if (one_in(generator, 8))
        source = operand_constant(below(generator, 64));
    Operand result = new_result(generator, OPERAND_VGPR, 1);
    if (one_in(generator, 2))
        return append_shift(generator, PICK(generator, shifts), source);
    if (one_in(generator, 3)) {
        Operand mask = maybe_moved(generator, low_bits(8 * (1 + below(generator, 3))), 1);
        return result_or(APPEND(generator, OP_V_AND_B32, 1, result, mask, source), fallback);
    }
    Operand first = maybe_moved(generator, 8 * (uint64_t)below(generator, 4), 1);
    Operand count = operand_constant(8 * (1 + below(generator, 2)));
    return result_or(APPEND(generator, one_in(generator, 2) ? OP_V_BFE_U32 : OP_V_BFE_I32, 1,
                            result, source, first, count),
                     fallback);
}

static Operand append_subword_user(Generator *generator) {
    Operand value = append_extraction(generator);
    for (unsigned readers = 1 + one_in(generator, 4); readers > 1; readers--)
        append_random(generator, opcode_with(generator, OPCODE_SDWA), value);
    Opcode opcode = one_in(generator, 10) ? OP_V_CNDMASK_B32 : opcode_with(generator, OPCODE_SDWA);
    value = result_or(append_random(generator, opcode, value), value);
    if (one_in(generator, 3))
        return value;
    return append_shift(generator, one_in(generator, 3) ? OP_V_LSHLREV_B16 : OP_V_LSHLREV_B32,
                        value);
}

void generate_for_subwords(Generator *generator) {
    Operand one = append_subword_user(generator);
    maybe_disturb(generator, one);
    if (one_in(generator, 2)) {
        Operand other = append_subword_user(generator);
        APPEND(generator, OP_V_OR_B32, 1, new_result(generator, OPERAND_VGPR, 1), one, other);
    }
    finish(generator);
}

void generate_for_constant_shifts(Generator *generator) {
    Opcode opcode = any_opcode(generator);
    while (!strstr(opcode_name(opcode), "SH") || opcode_table[opcode].source_count != 2 ||
           opcode_table[opcode].def_count != 1)
        opcode = any_opcode(generator);
    const OpcodeInfo *row = &opcode_table[opcode];
    Operand sources[2];
    for (unsigned i = 0; i < 2; i++) {
        uint64_t bits =
            (uint64_t)sign_extend(below(generator, UINT32_MAX), 32) * below(generator, UINT32_MAX);
        bits = one_in(generator, 2) ? below(generator, 65) : bits;
        sources[i] =
            maybe_moved(generator, row->sources[i].type == SLOT_I16 ? (uint16_t)bits : bits,
                        row->sources[i].dwords);
    }
    APPEND(generator, opcode, 1,
           new_result(generator, opcode_is_valu(opcode) ? OPERAND_VGPR : OPERAND_SGPR,
                      row->defs[0].dwords),
           sources[0], sources[1]);
    finish(generator);
}

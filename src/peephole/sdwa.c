// Lets an instruction pick its own bytes and words, with the SDWA encoding of gfx8 to gfx10:
//
//   t = x >> 16; use t             use x with a source select, if all readers of t can
//   t = op a; r = t << 16          r = op a with a destination select, padded with zeros
//   t = op a (padded); r = t | u   r = op a, preserving u, if u is padded in the selected bits
//
// A source that SDWA cannot take stays in the instruction until the end of the pass, and is then
// moved to a register. That includes every constant, since llc's verifier accepts none there.
// On MIR that was written for llc it folds what llc does, and leaves the dead instructions.
//
// Needs and leaves: SSA form.
#include "isa/form.h"
#include "isa/legality.h"
#include "peephole/passes.h"
#include "peephole/subwords.h"

enum {
    LONGEST_MOVE = 64, // How many instructions one may be moved past.
    REMEMBERED_CONSTANTS = 8,
};

typedef struct Reader {
    Inst *inst;
    BlockId block;
    const struct Reader *next;
} Reader;

typedef struct {
    MirFunction *function;
    const Chip *chip;
    TempUse *uses;
    const Reader **readers; // For each result of a shift, a mask or an extract.
    bool *changed_blocks;
    Cursor cursor;
    Operand vcc;
} Folder;

static bool reads_lane_mask(const Inst *inst) {
    return inst_row(inst)->source_count == 3 && inst_row(inst)->sources[2].type == SLOT_LANE_MASK;
}

// Which register file a source must be moved to, or OPERAND_NONE if it can stay.
static OperandKind file_needed(const Folder *folder, const Inst *inst, unsigned index) {
    const Operand *sources = inst_sources(inst);
    if (sources[index].kind == OPERAND_VGPR)
        return OPERAND_NONE;
    bool bus_is_taken = reads_lane_mask(inst) || (index == 1 && sources[0].kind == OPERAND_SGPR) ||
                        !chip_has(folder->chip, FEATURE_SDWA_SCALAR_SOURCES);
    if (sources[index].kind == OPERAND_SGPR)
        return bus_is_taken ? OPERAND_VGPR : OPERAND_NONE;
    bus_is_taken |= inst->source_count > 1 && sources[1 - index].kind == OPERAND_SGPR;
    return bus_is_taken || folder->function->foreign ? OPERAND_VGPR : OPERAND_SGPR;
}

static unsigned selectable_sources(const Inst *inst) {
    return MIN(untied_source_count(inst_row(inst)), 2U);
}

// Whether the candidate is legal once its sources have been moved, and worth those moves.
static bool will_be_legal(const Folder *folder, const Inst *candidate) {
    InstBuffer buffer;
    Inst *moved = mir_begin_candidate(&buffer, candidate);
    for (unsigned i = 0; i < selectable_sources(moved); i++) {
        Operand *source = &inst_sources(moved)[i];
        OperandKind file = file_needed(folder, moved, i);
        if (file == OPERAND_NONE)
            continue;
        bool pays = source->kind == OPERAND_SGPR && folder->function->foreign;
        if (!operand_is_constant(*source) && !pays)
            return false;
        *source = (Operand){.kind = file,
                            .dwords = source->dwords,
                            .modifiers = source->modifiers & ~MOD_LITERAL,
                            .temp = UINT32_MAX - i,
                            .reg = REG_NONE};
    }
    if (moved->opcode == OP_V_CNDMASK_B32 && folder->function->foreign)
        inst_sources(moved)[2] = folder->vcc;
    return inst_is_legal(folder->chip, moved);
}

static bool vcc_is_free(Folder *folder, const Reader *at) {
    folder->cursor.block = at->block;
    return !is_read_later(&folder->cursor, at->inst, folder->vcc);
}

// The addition that alone reads the carry of `at`, if both can have it in VCC.
static Inst *carry_reader(Folder *folder, const Reader *at) {
    Operand carry = inst_defs(at->inst)[1];
    if (folder->uses[carry.temp].reads != 1 || !vcc_is_free(folder, at))
        return NULL;
    const Inst *last = &vec_last(cursor_insts(&folder->cursor));
    for (Inst *inst = at->inst + 1; inst <= last && inst - at->inst < LONGEST_MOVE; inst++) {
        if (inst->opcode == OP_NONE)
            continue;
        if (reads_lane_mask(inst) && same_storage(inst_sources(inst)[2], carry))
            return inst->def_count == 2 && operand_is_temp(inst_defs(inst)[1]) &&
                           !folder->uses[inst_defs(inst)[1].temp].reads
                       ? inst
                       : NULL;
        if (inst_writes(folder->chip, inst, folder->vcc) || inst_is_opaque(folder->function, inst))
            break;
    }
    return NULL;
}

// SDWA has its carries and selectors in VCC. Returns false if that is not to be had cheaply.
static bool claim_vcc(Folder *folder, const Reader *at, Inst *candidate) {
    bool foreign = folder->function->foreign;
    if (candidate->opcode == OP_V_CNDMASK_B32 && inst_sources(candidate)[2].reg != REG_VCC) {
        const Operand *sources = inst_sources(candidate);
        return foreign && sources[1].kind == OPERAND_VGPR &&
               !(sources[0].modifiers | sources[1].modifiers) && vcc_is_free(folder, at);
    }
    if (!row_has_carry_out(inst_row(candidate)) || operand_is_physical(inst_defs(candidate)[1]))
        return true;
    Operand *carry = &inst_defs(candidate)[1];
    if (!foreign) {
        carry->reg = REG_VCC;
        return folder->uses[carry->temp].reads == 0;
    }
    *carry = folder->vcc;
    return carry_reader(folder, at) != NULL;
}

// A copy of the instruction in the SDWA encoding, or NULL.
static Inst *begin_sdwa(Folder *folder, InstBuffer *buffer, const Reader *at) {
    const Inst *inst = at->inst;
    if (!opcode_is(inst->opcode, OPCODE_SDWA) || inst->encoding > ENCODING_SDWA ||
        inst->extra_count || (inst_row(inst)->implicit_uses & IMPLICIT_M0) ||
        inst_row(inst)->feature == FEATURE_FP8_INSTS)
        return NULL;
    Inst *candidate = mir_begin_candidate(buffer, inst);
    candidate->encoding = ENCODING_SDWA;
    return claim_vcc(folder, at, candidate) ? candidate : NULL;
}

static void commit(Folder *folder, const Reader *at, const Inst *candidate) {
    Inst *inst = at->inst;
    if (row_has_carry_out(inst_row(inst)) && folder->function->foreign &&
        operand_is_temp(inst_defs(inst)[1])) {
        Operand *carry_in = &inst_sources(carry_reader(folder, at))[2];
        uint8_t flags = carry_in->flags;
        *carry_in = folder->vcc;
        carry_in->flags = flags;
    }
    Operand *storage = arena_copy(folder->function->arena, candidate->operands,
                                  inst_operand_count(candidate) * sizeof(Operand));
    *inst = *candidate;
    inst->operands = storage;
    folder->changed_blocks[at->block] = true;
}

// Makes a source that read the result of an extraction read its source instead.
static bool read_through(Operand *source, Slot slot, const Subword *inner) {
    BitRange outer = selected_range(operand_select(*source));
    bool is_signed = source->modifiers & MOD_SEXT;
    unsigned bits_read = MIN(outer.first + outer.count, slot.traits & SLOT_HALF ? 16 : 32);
    BitRange range = {(uint8_t)(inner->range.first + outer.first), outer.count};
    if (outer.first + outer.count > inner->range.count) {
        bool extends_twice = inner->is_signed && outer.count < 32 && !is_signed;
        if (outer.first != 0 || extends_twice ||
            (inner->is_signed && bits_read > inner->result_bits))
            return false;
        range = inner->range;
        is_signed = inner->is_signed;
    }
    // A half float has no room for an extension, nor a modifier for it.
    if (slot.type == SLOT_F16 && range.count == 16)
        is_signed = false;
    uint16_t modifiers = (source->modifiers & ~MOD_SEXT) | (is_signed ? MOD_SEXT : 0);
    *source = inner->source;
    source->modifiers = modifiers;
    return select_range(source, range);
}

// Returns how many reads of `extracted` the reader can give up, and with `commits` makes it do so.
static unsigned fold_into_reader(Folder *folder, const Reader *reader, Operand extracted,
                                 const Subword *subword, bool commits) {
    InstBuffer buffer;
    Inst *candidate = begin_sdwa(folder, &buffer, reader);
    if (!candidate)
        return 0;
    unsigned folded = 0;
    for (unsigned i = 0; i < selectable_sources(candidate); i++) {
        Operand *source = &inst_sources(candidate)[i];
        if (!same_storage(*source, extracted))
            continue;
        if (!read_through(source, inst_row(candidate)->sources[i], subword))
            return 0;
        folded++;
    }
    if (commits)
        commit(folder, reader, candidate);
    return commits || will_be_legal(folder, candidate) ? folded : 0;
}

// Within a block a fold lengthens no life by much, and moves no work into a loop.
static bool is_near(const Folder *folder, BlockId one, BlockId other) {
    return one == other || folder->function->foreign;
}

static bool is_ordinary(const Folder *folder, Operand operand) {
    return folder->function->temps.items[operand.temp].flags == 0;
}

static void fold_extraction(Folder *folder, const Reader *at, const Subword *subword) {
    Operand extracted = inst_defs(at->inst)[0];
    const Reader *readers = folder->readers[extracted.temp];
    unsigned foldable = 0;
    for (const Reader *reader = readers; reader; reader = reader->next) {
        Subword placed; // Two shifts in a row would only trade one of them for a constant.
        if (is_near(folder, at->block, reader->block) &&
            !match_placement(folder->uses, reader->inst, &placed))
            foldable += fold_into_reader(folder, reader, extracted, subword, false);
    }
    if (foldable == 0 || foldable != folder->uses[extracted.temp].reads)
        return;
    for (const Reader *reader = readers; reader; reader = reader->next)
        fold_into_reader(folder, reader, extracted, subword, true);
    folder->uses[extracted.temp].reads = 0;
    folder->uses[subword->source.temp].reads += foldable - !folder->function->foreign;
    if (!folder->function->foreign)
        at->inst->opcode = OP_NONE;
}

// The instruction whose result `at` alone reads in this operand. Its `inst` is NULL if none.
static Reader sole_producer(const Folder *folder, const Reader *at, Operand operand) {
    Inst *producer = definition_of(folder->uses, operand);
    if (!producer || operand.kind != OPERAND_VGPR || folder->uses[operand.temp].reads != 1 ||
        !is_ordinary(folder, operand) || operand_is_physical(inst_defs(producer)[0]) ||
        !is_near(folder, at->block, folder->uses[operand.temp].block))
        return (Reader){0};
    return (Reader){producer, folder->uses[operand.temp].block, NULL};
}

static void fold_placement(Folder *folder, const Reader *at, const Subword *subword) {
    Reader producer = sole_producer(folder, at, subword->source);
    InstBuffer buffer;
    Subword extracted;
    if (!producer.inst || match_extraction(folder->uses, producer.inst, &extracted))
        return;
    Inst *candidate = begin_sdwa(folder, &buffer, &producer);
    if (!candidate || candidate->alu.sdwa_unused != UNUSED_PAD)
        return;
    // An integer clamp might saturate at the selected width.
    if (candidate->alu.clamp && !(inst_row(candidate)->flags & OPCODE_OMOD))
        return;
    Operand *result = &inst_defs(candidate)[0];
    BitRange old = selected_range(operand_select(*result));
    if (old.first >= subword->range.count)
        return;
    BitRange range = {(uint8_t)(subword->range.first + old.first),
                      (uint8_t)MIN(old.count, subword->range.count - old.first)};
    *result = inst_defs(at->inst)[0];
    if (!select_range(result, range) || !will_be_legal(folder, candidate))
        return;
    commit(folder, &producer, candidate);
    folder->uses[result->temp].definition = producer.inst;
    folder->uses[result->temp].block = producer.block;
    at->inst->opcode = OP_NONE;
}

// Whether an instruction would compute the same in the place of a later one of its block.
static bool can_sink(const Folder *folder, const Inst *inst, const Inst *place) {
    for (uint32_t i = 0; i < inst_operand_count(inst); i++)
        if (operand_is_physical(inst->operands[i]))
            return false;
    if (place - inst > LONGEST_MOVE || reads_lane_mask(inst))
        return false;
    while (++inst < place)
        if (inst->opcode != OP_NONE &&
            (inst_is_opaque(folder->function, inst) ||
             inst_writes(folder->chip, inst, mir_exec(folder->function)) ||
             inst_writes(folder->chip, inst, implicit_register(folder->chip, IMPLICIT_MODE))))
            return false;
    return true;
}

static bool fold_merge(Folder *folder, const Reader *at, unsigned index) {
    Reader producer = sole_producer(folder, at, inst_sources(at->inst)[index]);
    if (!producer.inst || producer.inst->encoding != ENCODING_SDWA || producer.block != at->block)
        return false;
    Operand kept = inst_sources(at->inst)[1 - index];
    const Inst *other = folder->function->foreign ? definition_of(folder->uses, kept)
                                                  : sole_producer(folder, at, kept).inst;
    if (!other || producer.inst->alu.sdwa_unused != UNUSED_PAD ||
        !can_sink(folder, producer.inst, at->inst))
        return false;
    InstBuffer buffer;
    Inst *candidate = begin_sdwa(folder, &buffer, &producer);
    if (!candidate)
        return false;
    Operand *result = &inst_defs(candidate)[0];
    BitRange range = selected_range(operand_select(*result));
    if ((bits_possibly_set(other) >> range.first) & low_bits(range.count))
        return false;
    *result = inst_defs(at->inst)[0];
    select_range(result, range);
    candidate->alu.sdwa_unused = UNUSED_PRESERVE;
    inst_sources(candidate)[candidate->source_count++] = kept;
    if (!will_be_legal(folder, candidate))
        return false;
    commit(folder, at, candidate);
    producer.inst->opcode = OP_NONE;
    return true;
}

static void fold_instruction(Folder *folder, const Reader *at) {
    const Inst *inst = at->inst;
    Subword subword;
    if (inst->opcode == OP_V_OR_B32) {
        if (inst->encoding <= ENCODING_E32 && !inst->extra_count && !inst->alu.clamp &&
            operand_is_temp(inst_defs(inst)[0]) && !fold_merge(folder, at, 0))
            fold_merge(folder, at, 1);
    } else if (match_extraction(folder->uses, inst, &subword)) {
        if (is_ordinary(folder, subword.source) && is_ordinary(folder, inst_defs(inst)[0]))
            fold_extraction(folder, at, &subword);
    } else if (match_placement(folder->uses, inst, &subword)) {
        fold_placement(folder, at, &subword);
    }
}

static void find_readers(Folder *folder) {
    const MirFunction *function = folder->function;
    folder->readers = NEW_ARRAY(function->scratch, const Reader *, function->temps.count);
    for (BlockId block = 0; block < function->blocks.count; block++) {
        VEC_FOR_EACH (inst, &mir_block(function, block)->insts) {
            if (!opcode_is(inst->opcode, OPCODE_SDWA))
                continue;
            for (unsigned i = 0; i < selectable_sources(inst); i++) {
                Operand source = inst_sources(inst)[i];
                const Inst *producer = definition_of(folder->uses, source);
                if (!producer || !may_move_subword(producer))
                    continue;
                const Reader **first = &folder->readers[source.temp];
                if (*first && (*first)->inst == inst)
                    continue;
                Reader *reader = NEW(function->scratch, Reader);
                *reader = (Reader){inst, block, *first};
                *first = reader;
            }
        }
    }
}

// The registers that a block has most recently given to constants.
typedef struct {
    uint32_t values[REMEMBERED_CONSTANTS];
    Operand registers[REMEMBERED_CONSTANTS];
    unsigned count;
} Constants;

static Operand move_to_file(MirFunction *function, InstList *insts, Constants *constants,
                            Operand source, OperandKind file) {
    source.modifiers = 0;
    if (function->foreign) {
        Operand moved = mir_new_temp(function, file, 1);
        MIR_EMIT(function, insts, OP_V_MOV_B32, 1, moved, source)->encoding = ENCODING_E32;
        return moved;
    }
    for (unsigned i = 0; i < REMEMBERED_CONSTANTS; i++)
        if (constants->registers[i].kind == file && constants->values[i] == source.constant.low)
            return constants->registers[i];
    unsigned place = constants->count++ % REMEMBERED_CONSTANTS;
    constants->values[place] = source.constant.low;
    constants->registers[place] = mir_new_temp(function, file, 1);
    MIR_EMIT(function, insts, OP_COPY, 1, constants->registers[place], source);
    return constants->registers[place];
}

static void move_sources(const Folder *folder, InstList *insts, Constants *constants, Inst *inst) {
    MirFunction *function = folder->function;
    Operand *sources = inst_sources(inst);
    if (inst->opcode == OP_V_CNDMASK_B32 && sources[2].reg != REG_VCC) {
        MIR_EMIT(function, insts, OP_COPY, 1, folder->vcc, sources[2]);
        sources[2] = folder->vcc;
    }
    for (unsigned i = 0; i < selectable_sources(inst); i++) {
        OperandKind file = file_needed(folder, inst, i);
        if (file == OPERAND_NONE || (!function->foreign && !operand_is_constant(sources[i])))
            continue;
        uint16_t modifiers = sources[i].modifiers & ~MOD_LITERAL;
        sources[i] = move_to_file(function, insts, constants, sources[i], file);
        sources[i].modifiers = modifiers;
    }
}

static void finish_block(const Folder *folder, MirBlock *block) {
    InstList insts = {0};
    Constants constants = {0};
    vec_reserve(folder->function->arena, &insts, block->insts.count + REMEMBERED_CONSTANTS);
    VEC_FOR_EACH (inst, &block->insts) {
        if (inst->opcode == OP_NONE)
            continue;
        if (inst->encoding == ENCODING_SDWA)
            move_sources(folder, &insts, &constants, inst);
        mir_append(folder->function, &insts, *inst);
    }
    block->insts = insts;
}

// What SDWA instructions read may now live longer than a MIR file's flags say.
static void forget_kills(const MirFunction *function) {
    bool *is_read = NEW_ARRAY(function->scratch, bool, function->temps.count);
    for (unsigned round = 0; round < 2; round++) {
        VEC_FOR_EACH (block, &function->blocks) {
            VEC_FOR_EACH (inst, &block->insts) {
                for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++) {
                    Operand *source = &inst->operands[i];
                    if (!operand_is_temp(*source))
                        continue;
                    is_read[source->temp] |= inst->encoding == ENCODING_SDWA;
                    if (is_read[source->temp])
                        source->flags &= ~REGISTER_KILLED;
                }
            }
        }
    }
}

static bool has_candidates(const MirFunction *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (inst, &block->insts)
            if (may_move_subword(inst) || inst->encoding == ENCODING_SDWA)
                return true;
    return false;
}

void fold_subword_selects(MirFunction *function) {
    const Chip *chip = function->chip;
    if (!chip_has(chip, FEATURE_SDWA) || !has_candidates(function))
        return;
    Folder folder = {.function = function,
                     .chip = chip,
                     .uses = find_temp_uses(function),
                     .changed_blocks = NEW_ARRAY(function->scratch, bool, function->blocks.count),
                     .cursor = {.function = function},
                     .vcc = implicit_register(chip, IMPLICIT_VCC)};
    find_readers(&folder);
    for (BlockId block = 0; block < function->blocks.count; block++)
        VEC_FOR_EACH (inst, &mir_block(function, block)->insts)
            if (inst->opcode == OP_V_OR_B32 || may_move_subword(inst))
                fold_instruction(&folder, &(Reader){inst, block, NULL});
    for (BlockId block = 0; block < function->blocks.count; block++) {
        if (folder.changed_blocks[block])
            finish_block(&folder, mir_block(function, block));
        else if (function->foreign)
            mir_compact_block(mir_block(function, block));
    }
    if (function->foreign)
        forget_kills(function);
}

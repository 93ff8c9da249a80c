// Shortens the sequences that narrow and restore EXEC:
//
//   x = exec; z = x & y; exec = z            x = s_and_saveexec y     (and the other operations)
//   z = y & exec; exec = z                   exec = y & exec
//   x = s_or_saveexec y; exec = exec ^ x     x = s_andn2_saveexec y
//   m = v_cmp a, b; x = s_and_saveexec m     x = exec; v_cmpx a, b    (these three from gfx10.3)
//   m = v_cmp a, b; exec = exec & m          v_cmpx a, b
//   m = v_cmp a, b; z = y & m; narrow by z   narrow by y; v_cmpx a, b
//
// It also drops a restore of EXEC that nothing runs under, and then the save if that is not needed.
// llc does neither that nor the last two rewrites, so MIR that was written for it is spared both.
//
// Needs: physical registers. Leaves: no instruction marked as a terminator.
#include "isa/form.h"
#include "isa/legality.h"
#include "mir/prefetch.h"
#include "peephole/accesses.h"
#include "peephole/passes.h"

enum {
    WINDOW = 26 // How far apart the instructions of a sequence may be.
};

typedef struct {
    Cursor cursor;
    MirFunction *function;
    const Chip *chip;
    Operand exec;
} Masker;

static Operand without_flags(Operand operand) {
    if (operand_is_register(operand))
        operand.flags = 0;
    return operand;
}

static bool is_exec(const Masker *masker, Operand operand) {
    return same_storage(operand, masker->exec);
}

static bool writes_exec_as_result(const Masker *masker, const Inst *inst) {
    return inst->def_count == 1 && is_exec(masker, inst_defs(inst)[0]);
}

// A new instruction in the place of `old`, which must have been written otherwise.
static void replace(Masker *masker, Inst *old, Opcode opcode, Operand result, Operand source) {
    Inst inst = mir_new_inst(masker->function, opcode, 1, 1,
                             (Operand[]){without_flags(result), without_flags(source)});
    inst.position = old->position;
    *old = inst;
}

static bool can_save_exec(const Masker *masker, Opcode opcode, Operand saved, Operand source) {
    Inst candidate = {.opcode = (uint16_t)opcode,
                      .def_count = 1,
                      .source_count = 1,
                      .operands = (Operand[]){saved, source}};
    return !storage_overlaps(saved, masker->exec) && inst_is_legal(masker->chip, &candidate);
}

// The last instruction before `inst` that writes `reg`, if EXEC stays as it is in between.
static Inst *find_writer(const Masker *masker, Inst *inst, Operand reg) {
    Inst *first = cursor_insts(&masker->cursor)->items;
    for (unsigned distance = 0; inst > first && distance < WINDOW; distance++) {
        if ((--inst)->opcode == OP_NONE)
            continue;
        if (inst_writes(masker->chip, inst, reg))
            return inst->def_count == 1 && same_storage(inst_defs(inst)[0], reg) ? inst : NULL;
        if (inst_writes(masker->chip, inst, masker->exec) || inst_is_opaque(masker->function, inst))
            break;
    }
    return NULL;
}

static bool is_read_between(const Masker *masker, const Inst *from, const Inst *to, Operand reg) {
    while (++from < to)
        if (from->opcode != OP_NONE && inst_reads(masker->chip, from, reg))
            return true;
    return false;
}

// Points the readers of `reg` between two instructions at EXEC, or only tells whether it could.
static bool read_exec_instead(Masker *masker, Inst *from, Inst *to, Operand reg, bool commits) {
    for (Inst *reader = from + 1; reader < to; reader++) {
        if (reader->opcode == OP_NONE || !inst_reads(masker->chip, reader, reg))
            continue;
        if (inst_operand_count(reader) > MAX_INST_OPERANDS)
            return false;
        InstBuffer buffer;
        Inst *candidate = mir_begin_candidate(&buffer, reader);
        for (uint32_t i = 0; i < reader->source_count; i++)
            if (same_storage(inst_sources(candidate)[i], reg))
                inst_sources(candidate)[i] = masker->exec;
        if (inst_reads(masker->chip, candidate, reg) || !inst_is_legal(masker->chip, candidate))
            return false;
        if (commits)
            mir_commit_if_legal(masker->function, reader, candidate);
    }
    return true;
}

// The n2 operations invert their second source, but their saveexec forms invert EXEC.
static Opcode saving_form(Opcode opcode, unsigned exec_index) {
    switch (exec_index == 0 ? opcode : OP_NONE) {
    case OP_S_ANDN2_B32: return OP_S_ANDN1_SAVEEXEC_B32;
    case OP_S_ANDN2_B64: return OP_S_ANDN1_SAVEEXEC_B64;
    case OP_S_ORN2_B32: return OP_S_ORN1_SAVEEXEC_B32;
    case OP_S_ORN2_B64: return OP_S_ORN1_SAVEEXEC_B64;
    default: return (Opcode)opcode_table[opcode].exec_form;
    }
}

static bool fuse_with_save(Masker *masker, Inst *logic, Inst *write, unsigned index) {
    Operand saved = inst_sources(logic)[index];
    Operand other = inst_sources(logic)[1 - index];
    Operand mask = inst_defs(logic)[0];
    Opcode opcode = saving_form(logic->opcode, index);
    Inst *save = operand_is_physical(saved) ? find_writer(masker, logic, saved) : NULL;
    if (!save || !inst_is_plain_move(save) || !is_exec(masker, inst_sources(save)[0]) ||
        storage_overlaps(other, saved) || is_read_between(masker, save, logic, saved) ||
        is_read_between(masker, logic, write, masker->exec) ||
        !can_save_exec(masker, opcode, saved, other) ||
        !read_exec_instead(masker, logic, write, mask, false))
        return false;
    read_exec_instead(masker, logic, write, mask, true);
    replace(masker, logic, opcode, saved, other);
    save->opcode = write->opcode = OP_NONE;
    return true;
}

static void fuse_exec_write(Masker *masker, Inst *write) {
    Operand mask = inst_sources(write)[0];
    Inst *logic = operand_is_physical(mask) ? find_writer(masker, write, mask) : NULL;
    if (!logic || opcode_format(logic->opcode) != FORMAT_SOP2 || !inst_row(logic)->exec_form ||
        logic->extra_count || storage_overlaps(mask, masker->exec) ||
        is_read_later(&masker->cursor, write, mask) || fuse_with_save(masker, logic, write, 0) ||
        fuse_with_save(masker, logic, write, 1))
        return;
    if (logic + 1 == write && inst_reads(masker->chip, logic, masker->exec)) {
        inst_defs(logic)[0] = masker->exec;
        write->opcode = OP_NONE;
    }
}

// The source of `exec = exec op source`, or OPERAND_NONE.
static Operand combined_with_exec(const Masker *masker, const Inst *inst) {
    for (unsigned i = 0; i < 2 && writes_exec_as_result(masker, inst); i++)
        if (is_exec(masker, inst_sources(inst)[i]))
            return inst_sources(inst)[1 - i];
    return operand_none();
}

static void fuse_else(Masker *masker, Inst *flip) {
    Opcode opcode = MASK_OPCODE(masker->chip, S_ANDN2_SAVEEXEC);
    if (flip == cursor_insts(&masker->cursor)->items)
        return;
    Inst *widen = flip - 1;
    if (widen->opcode != MASK_OPCODE(masker->chip, S_OR_SAVEEXEC) ||
        !same_storage(combined_with_exec(masker, flip), inst_defs(widen)[0]) ||
        !can_save_exec(masker, opcode, inst_defs(widen)[0], inst_sources(widen)[0]))
        return;
    replace(masker, widen, opcode, inst_defs(widen)[0], inst_sources(widen)[0]);
    flip->opcode = OP_NONE;
}

// Whether the compare would read the same values right after `narrow`.
static bool can_postpone(const Masker *masker, const Inst *compare, const Inst *narrow) {
    RegisterSet written = {0};
    for (const Inst *inst = compare + 1; inst <= narrow; inst++)
        if (inst->opcode != OP_NONE)
            add_registers_written(masker->chip, inst, &written);
    for (uint32_t i = 0; i < compare->source_count; i++)
        if (register_set_overlaps(&written, inst_sources(compare)[i]))
            return false;
    return !(inst_implicit_uses(masker->chip, compare) & IMPLICIT_MODE) ||
           !register_set_overlaps(&written, implicit_register(masker->chip, IMPLICIT_MODE));
}

static void keep_alive(Inst *from, const Inst *to, Operand reg) {
    for (; from < to; from++)
        for (uint32_t i = from->def_count; i < inst_operand_count(from); i++)
            if (storage_overlaps(from->operands[i], reg))
                from->operands[i].flags &= ~REGISTER_KILLED;
}

static bool mask_dies(Masker *masker, const Inst *narrow, Operand mask) {
    bool is_overwritten = !masker->function->foreign && same_storage(inst_defs(narrow)[0], mask);
    return is_overwritten || !is_read_later(&masker->cursor, narrow, mask);
}

static bool save_is_unused(Masker *masker, const Inst *save) {
    return !masker->function->foreign && !is_read_later(&masker->cursor, save, inst_defs(save)[0]);
}

// The compare that made `mask`, if it could as well run just after `narrow` and write EXEC itself.
// `reader` is the only instruction that may need the mask.
static Inst *find_fusable_compare(Masker *masker, Inst *reader, Inst *narrow, Operand mask,
                                  InstBuffer *fused) {
    const Chip *chip = masker->chip;
    if (!operand_is_physical(mask) || storage_overlaps(mask, masker->exec))
        return NULL;
    Inst *compare = find_writer(masker, reader, mask);
    if (!compare || !row_is_compare(inst_row(compare)) || compare->extra_count ||
        narrow->extra_count || encoding_is_dpp(compare->encoding))
        return NULL;
    mir_begin_candidate(fused, compare)->opcode = inst_row(compare)->exec_form;
    fused->inst.def_count = 0;
    fused->inst.operands++;
    if (!inst_is_legal(chip, &fused->inst) || is_read_between(masker, compare, reader, mask) ||
        !can_postpone(masker, compare, narrow) ||
        is_read_later(&masker->cursor, narrow, implicit_register(chip, IMPLICIT_SCC)))
        return NULL;
    return compare;
}

// Closing the gap that the compare leaves makes room for it in the place of `narrow`.
static void postpone_compare(Masker *masker, Inst *compare, Inst *narrow, Inst fused) {
    fused.operands = arena_copy(masker->function->arena, fused.operands,
                                inst_operand_count(&fused) * sizeof(Operand));
    for (uint32_t i = 0; i < fused.source_count; i++) {
        keep_alive(compare, narrow, inst_sources(&fused)[i]);
        inst_sources(&fused)[i] = inst_sources(compare)[i];
    }
    if (masker->function->foreign)
        fused.flags &= INST_TRUE16;
    memmove(compare, compare + 1, (size_t)(narrow - compare) * sizeof(Inst));
    *narrow = fused;
}

// The mask by which the instruction narrows EXEC, or NULL.
static Operand *narrowing_mask(const Masker *masker, const Inst *inst) {
    if (inst->opcode == MASK_OPCODE(masker->chip, S_AND_SAVEEXEC))
        return inst_sources(inst);
    if (inst->opcode != MASK_OPCODE(masker->chip, S_AND) || masker->function->foreign ||
        combined_with_exec(masker, inst).kind == OPERAND_NONE)
        return NULL;
    return &inst_sources(inst)[is_exec(masker, inst_sources(inst)[0])];
}

// For `z = x & y; narrow by z`, narrows by x and then by the compare that made y. Returns whether
// it did, which leaves the narrowing one place earlier.
static bool peel_compare(Masker *masker, Inst *narrow, Operand *mask) {
    Inst *both = narrow;
    while (both > cursor_insts(&masker->cursor)->items &&
           (both == narrow || both->opcode == OP_NONE))
        both--;
    if (both == narrow || both->opcode != MASK_OPCODE(masker->chip, S_AND) ||
        masker->function->foreign || !same_storage(inst_defs(both)[0], *mask) ||
        storage_overlaps(*mask, masker->exec) || !mask_dies(masker, narrow, *mask))
        return false;
    for (unsigned side = 2; side-- > 0;) {
        Operand peeled = inst_sources(both)[side];
        Operand rest = inst_sources(both)[!side];
        InstBuffer fused;
        Inst *compare = find_fusable_compare(masker, both, narrow, peeled, &fused);
        if (!compare || !operand_is_physical(rest) || storage_overlaps(rest, peeled) ||
            !(same_storage(peeled, *mask) || mask_dies(masker, narrow, peeled)))
            continue;
        *mask = without_flags(rest);
        both->opcode = OP_NONE;
        postpone_compare(masker, compare, narrow, fused.inst);
        return true;
    }
    return false;
}

// Before gfx10.3 v_cmpx would save one instruction at best, often at the cost of wait states. llc
// never uses it there, and tinygrad's emulator gets it wrong.
static void fuse_compares(Masker *masker, Inst *narrow) {
    const Chip *chip = masker->chip;
    if (!chip_has(chip, FEATURE_FAST_CMPX))
        return;
    bool saves = !writes_exec_as_result(masker, narrow) && !save_is_unused(masker, narrow);
    while (peel_compare(masker, narrow, narrowing_mask(masker, narrow)))
        narrow--;
    Operand mask = *narrowing_mask(masker, narrow);
    InstBuffer fused;
    Inst *compare = find_fusable_compare(masker, narrow, narrow, mask, &fused);
    if (!compare || !mask_dies(masker, narrow, mask))
        return;
    Operand saved = inst_defs(narrow)[0];
    postpone_compare(masker, compare, narrow, fused.inst);
    if (saves)
        replace(masker, narrow - 1, MASK_OPCODE(chip, S_MOV), saved, masker->exec);
    else
        narrow[-1].opcode = OP_NONE;
}

// Whether EXEC is overwritten, or the program ends, before anything depends on it.
static bool is_idle_restore(const Masker *masker, const Inst *restore) {
    const MirBlock *block = mir_block(masker->function, masker->cursor.block);
    uint32_t index = (uint32_t)(restore - block->insts.items) + 1;
    for (unsigned distance = 0; distance < WINDOW; distance++) {
        if (index == block->insts.count) {
            if (block->successors[GRAPH_LINEAR].count != 1)
                return false;
            block = mir_block(masker->function, block->successors[GRAPH_LINEAR].items[0]);
            index = 0;
            continue;
        }
        const Inst *inst = &block->insts.items[index++];
        if (inst->opcode == OP_NONE || inst->opcode == OP_S_BRANCH || inst_takes_no_space(inst))
            continue;
        if (inst->opcode == OP_S_ENDPGM)
            return true;
        if (!opcode_is_salu(inst->opcode) || inst_reads(masker->chip, inst, masker->exec) ||
            opcode_is(inst->opcode, OPCODE_HAS_SIDE_EFFECTS | OPCODE_BRANCH | OPCODE_ENDS_FLOW))
            return false;
        if (writes_exec_as_result(masker, inst))
            return true;
    }
    return false;
}

// llc marks some writes of EXEC as terminators, only so that spill code stays in front of them.
static void unmark_terminator(Inst *inst) {
    inst->flags &= ~INST_TERMINATOR;
    if (inst_is_plain_move(inst) && operand_is_register(inst_sources(inst)[0]))
        inst->opcode = OP_COPY;
}

// Returns whether the block changes EXEC.
static bool prepare_block(Masker *masker) {
    bool changes_exec = false;
    VEC_FOR_EACH (inst, cursor_insts(&masker->cursor)) {
        if (inst->flags & INST_TERMINATOR)
            unmark_terminator(inst);
        if (opcode_format(inst->opcode) > FORMAT_SOP2)
            continue;
        bool writes = writes_exec_as_result(masker, inst);
        if (writes && !masker->function->foreign && inst_is_plain_move(inst) &&
            is_idle_restore(masker, inst))
            inst->opcode = OP_NONE;
        changes_exec |= writes || (inst_row(inst)->implicit_defs & IMPLICIT_EXEC);
    }
    return changes_exec;
}

static void fuse_block(Masker *masker) {
    const Chip *chip = masker->chip;
    InstList *insts = cursor_insts(&masker->cursor);
    VEC_FOR_EACH (inst, insts) {
        if (inst_is_plain_move(inst) && writes_exec_as_result(masker, inst))
            fuse_exec_write(masker, inst);
        else if (inst->opcode == MASK_OPCODE(chip, S_XOR))
            fuse_else(masker, inst);
    }
    VEC_FOR_EACH (inst, insts)
        if (narrowing_mask(masker, inst))
            fuse_compares(masker, inst);
    mir_compact_block(mir_block(masker->function, masker->cursor.block));
}

void optimise_exec_masking(MirFunction *function) {
    Masker masker = {{.function = function}, function, function->chip, mir_exec(function)};
    // The idle restores go first, so that liveness does not count what they read.
    IndexList blocks = {0};
    for (; masker.cursor.block < function->blocks.count; masker.cursor.block++) {
        mir_prefetch_ahead(function, masker.cursor.block, FORWARDS);
        if (prepare_block(&masker)) {
            mir_compact_block(mir_block(function, masker.cursor.block));
            vec_push(function->scratch, &blocks, masker.cursor.block);
        }
    }
    VEC_FOR_EACH (block, &blocks) {
        mir_prefetch_ahead(function, *block, FORWARDS);
        masker.cursor.block = *block;
        fuse_block(&masker);
    }
}

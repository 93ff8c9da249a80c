#include "peephole/accesses.h"

#include "mir/foreign.h"

enum {
    // A register that stays untouched for this many instructions of a block is taken to be live.
    LONGEST_SEARCH = 96
};

bool storage_overlaps(Operand a, Operand b) {
    if (!operand_is_register(a) || a.kind != b.kind)
        return false;
    if (b.reg != REG_NONE)
        return operand_overlaps(a, b.reg, b.dwords);
    return a.temp == b.temp && a.part < b.part + b.dwords && b.part < a.part + a.dwords;
}

static bool any_implicit_overlaps(const Chip *chip, unsigned bits, Operand reg) {
    if (reg.kind != OPERAND_SGPR || reg.reg < REG_VCC)
        return false;
    for (; bits; bits &= bits - 1)
        if (storage_overlaps(implicit_register(chip, bits & -bits), reg))
            return true;
    return false;
}

bool inst_reads(const Chip *chip, const Inst *inst, Operand reg) {
    for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++)
        if (storage_overlaps(inst->operands[i], reg) && !inst_writes_operand(inst, i))
            return true;
    return any_implicit_overlaps(chip, inst_implicit_uses(chip, inst), reg);
}

bool inst_writes(const Chip *chip, const Inst *inst, Operand reg) {
    uint32_t count = inst->extra_count ? inst_operand_count(inst) : inst->def_count;
    for (uint32_t i = 0; i < count; i++)
        if (storage_overlaps(inst->operands[i], reg) && inst_writes_operand(inst, i))
            return true;
    return any_implicit_overlaps(chip, inst_implicit_defs(chip, inst), reg);
}

bool inst_is_opaque(const MirFunction *function, const Inst *inst) {
    switch (inst->opcode) {
    case OP_FOREIGN: return !(foreign_traits(function, inst) & FOREIGN_NO_CODE);
    case OP_INLINE_ASM:
    case OP_SI_CALL:
    case OP_S_SWAPPC_B64:
    case OP_S_CALL_B64: return true;
    default: return false;
    }
}

static bool is_live_out(Cursor *cursor, Operand reg) {
    const MirFunction *function = cursor->function;
    const IndexList *successors = &mir_block(function, cursor->block)->successors[GRAPH_LINEAR];
    if (successors->count == 0 || (reg.reg == REG_SCC && !function->foreign))
        return false;
    if (!cursor->live_in)
        cursor->live_in = find_live_scalars(function);
    VEC_FOR_EACH (successor, successors)
        if (register_set_overlaps(&cursor->live_in[*successor], reg))
            return true;
    return false;
}

static bool is_dword_read_later(Cursor *cursor, const Inst *inst, Operand dword) {
    const Chip *chip = cursor->function->chip;
    const Inst *last = &vec_last(cursor_insts(cursor));
    for (const Inst *later = inst + 1; later <= last; later++) {
        if (later->opcode == OP_NONE)
            continue;
        if (later - inst > LONGEST_SEARCH || inst_reads(chip, later, dword))
            return true;
        if (inst_writes(chip, later, dword))
            return false;
    }
    return is_live_out(cursor, dword);
}

bool is_read_later(Cursor *cursor, const Inst *inst, Operand reg) {
    for (unsigned i = 0; i < reg.dwords; i++)
        if (is_dword_read_later(cursor, inst, operand_physical(reg.reg + i, 1)))
            return true;
    return false;
}

TempUse *find_temp_uses(const MirFunction *function) {
    TempUse *uses = NEW_ARRAY(function->scratch, TempUse, function->temps.count);
    for (BlockId block = 0; block < function->blocks.count; block++) {
        VEC_FOR_EACH (inst, &mir_block(function, block)->insts) {
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                if (!operand_is_temp(inst->operands[i]))
                    continue;
                TempUse *use = &uses[inst->operands[i].temp];
                if (inst_writes_operand(inst, i)) {
                    use->definition = use->writes++ ? NULL : inst;
                    use->block = block;
                } else {
                    use->reads++;
                }
            }
        }
    }
    return uses;
}

Inst *definition_of(const TempUse *uses, Operand operand) {
    Inst *definition = operand_is_temp(operand) ? uses[operand.temp].definition : NULL;
    if (!definition || definition->opcode == OP_NONE || definition->def_count == 0)
        return NULL;
    Operand result = inst_defs(definition)[0];
    return result.temp == operand.temp && result.part == operand.part &&
                   result.dwords == operand.dwords
               ? definition
               : NULL;
}

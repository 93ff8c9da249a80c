#include "mir/live_registers.h"

#include "mir/notes.h"
#include "mir/prefetch.h"

// An aperture has one number, also when it is read as 64 bits.
static unsigned end_of_register(Operand operand) {
    bool single = operand.reg >= REG_MODE && operand.reg < REG_VGPR0;
    return MIN(operand.reg + (single ? 1U : operand.dwords), (unsigned)REG_COUNT);
}

inline void register_set_add(RegisterSet *set, Operand operand) {
    if (operand_is_physical(operand))
        for (unsigned reg = operand.reg; reg < end_of_register(operand); reg++)
            bitset_add(set->words, reg);
}

bool register_set_overlaps(const RegisterSet *set, Operand operand) {
    if (operand_is_physical(operand))
        for (unsigned reg = operand.reg; reg < end_of_register(operand); reg++)
            if (bitset_has(set->words, reg))
                return true;
    return false;
}

bool register_set_merge(RegisterSet *set, const RegisterSet *other) {
    uint64_t added = 0;
    for (unsigned i = 0; i < COUNT_OF(set->words); i++) {
        added |= other->words[i] & ~set->words[i];
        set->words[i] |= other->words[i];
    }
    return added != 0;
}

static void register_set_subtract(RegisterSet *set, const RegisterSet *other) {
    for (unsigned i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= ~other->words[i];
}

Operand implicit_register(const Chip *chip, unsigned implicit_bit) {
    switch (implicit_bit) {
    case IMPLICIT_SCC: return operand_physical(REG_SCC, 1);
    case IMPLICIT_VCC: return operand_physical(REG_VCC, chip_mask_dwords(chip));
    case IMPLICIT_EXEC: return operand_physical(REG_EXEC, chip_mask_dwords(chip));
    case IMPLICIT_M0: return operand_physical(REG_M0, 1);
    case IMPLICIT_MODE: return operand_physical(REG_MODE, 1);
    default: return operand_physical(REG_FLAT_SCRATCH, 2);
    }
}

static void add_implicit_registers(const Chip *chip, unsigned bits, RegisterSet *set) {
    for (; bits; bits &= bits - 1)
        register_set_add(set, implicit_register(chip, bits & -bits));
}

static inline bool reads_physical(const Inst *inst, uint32_t index) {
    Operand operand = inst->operands[index];
    return operand_is_physical(operand) && !inst_writes_operand(inst, index) &&
           !(operand.flags & REGISTER_UNDEF);
}

void add_registers_read(const Chip *chip, const Inst *inst, RegisterSet *set) {
    for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++)
        if (reads_physical(inst, i))
            register_set_add(set, inst->operands[i]);
    add_implicit_registers(chip, inst_implicit_uses(chip, inst), set);
}

// A write to half a register, or to the one that M0 picks, may leave the old value.
static bool may_keep_old_value(const Inst *inst, uint32_t index) {
    Operand operand = inst->operands[index];
    if ((operand.flags & REGISTER_HALF) || (operand.modifiers & MOD_HIGH))
        return true;
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    bool is_indexed = (row->implicit_uses & IMPLICIT_M0) &&
                      (row->flags & OPCODE_HAS_SIDE_EFFECTS) && row->format < FORMAT_DS;
    bool is_half = (inst->flags & INST_TRUE16) && (row->defs[0].traits & SLOT_HALF);
    return index < inst->def_count && (is_indexed || is_half);
}

static inline void add_writes(const Chip *chip, const Inst *inst, bool with_partial,
                              RegisterSet *set) {
    uint32_t count = inst->extra_count ? inst_operand_count(inst) : inst->def_count;
    for (uint32_t i = 0; i < count; i++)
        if (inst_writes_operand(inst, i) && operand_is_physical(inst->operands[i]) &&
            (with_partial || !may_keep_old_value(inst, i)))
            register_set_add(set, inst->operands[i]);
    add_implicit_registers(chip, inst_implicit_defs(chip, inst), set);
}

void add_registers_written(const Chip *chip, const Inst *inst, RegisterSet *set) {
    add_writes(chip, inst, true, set);
}

void step_registers_backward(const Chip *chip, const Inst *inst, RegisterSet *live) {
    RegisterSet overwritten = {0};
    add_writes(chip, inst, false, &overwritten);
    register_set_subtract(live, &overwritten);
    add_registers_read(chip, inst, live);
}

RegisterSet registers_live_out(const MirFunction *function, const RegisterSet *live_in,
                               BlockId block) {
    RegisterSet live = {0};
    VEC_FOR_EACH (successor, &mir_block(function, block)->successors[GRAPH_LINEAR])
        register_set_merge(&live, &live_in[*successor]);
    return live;
}

static inline void note_read(const RegisterSet *overwritten, Operand operand,
                             RegisterSet *read_first) {
    for (unsigned reg = operand.reg, end = end_of_register(operand); reg < end; reg++)
        read_first->words[reg / 64] |= UINT64_C(1) << reg % 64 & ~overwritten->words[reg / 64];
}

// The row's implicit registers are nearly always the same few, so those already seen are passed
// over.
static void summarise_block(const Chip *chip, const MirBlock *block, bool only_scalars,
                            RegisterSet *read_first, RegisterSet *overwritten) {
    unsigned implicit_seen = 0;
    VEC_FOR_EACH (inst, &block->insts) {
        unsigned fresh = inst_implicit_uses(chip, inst) & ~implicit_seen;
        implicit_seen |= fresh;
        for (; fresh; fresh &= fresh - 1)
            note_read(overwritten, implicit_register(chip, fresh & -fresh), read_first);
        for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++)
            if ((!only_scalars || inst->operands[i].kind == OPERAND_SGPR) &&
                reads_physical(inst, i))
                note_read(overwritten, inst->operands[i], read_first);
        bool writes_only_vector = inst->def_count == 1 && operand_is_vector(inst_defs(inst)[0]) &&
                                  !inst->extra_count && !inst_implicit_defs(chip, inst);
        if (!only_scalars || !writes_only_vector)
            add_writes(chip, inst, false, overwritten);
    }
    if (block->notes)
        VEC_FOR_EACH (declared, &block->notes->live_ins)
            register_set_add(read_first, declared->reg);
}

static RegisterSet *find_live(const MirFunction *function, bool only_scalars) {
    uint32_t count = function->blocks.count;
    RegisterSet *live_in = NEW_ARRAY(function->scratch, RegisterSet, count);
    RegisterSet *overwritten = NEW_ARRAY(function->scratch, RegisterSet, count);
    for (BlockId block = 0; block < count; block++) {
        mir_prefetch_ahead(function, block, FORWARDS);
        summarise_block(function->chip, mir_block(function, block), only_scalars, &live_in[block],
                        &overwritten[block]);
    }
    BlockId *work = NEW_UNINITIALISED(function->scratch, BlockId, count);
    bool *is_settled = NEW_ARRAY(function->scratch, bool, count);
    for (BlockId block = 0; block < count; block++)
        work[block] = block;
    while (count) {
        BlockId block = work[--count];
        is_settled[block] = true;
        RegisterSet through = registers_live_out(function, live_in, block);
        register_set_subtract(&through, &overwritten[block]);
        if (!register_set_merge(&live_in[block], &through))
            continue;
        VEC_FOR_EACH (from, &mir_block(function, block)->predecessors[GRAPH_LINEAR]) {
            if (is_settled[*from])
                work[count++] = *from;
            is_settled[*from] = false;
        }
    }
    return live_in;
}

RegisterSet *find_live_registers(const MirFunction *function) {
    return find_live(function, false);
}

RegisterSet *find_live_scalars(const MirFunction *function) {
    return find_live(function, true);
}

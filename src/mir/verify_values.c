// That every value is written before it is read: temporaries, SCC and M0, physical registers.
#include "mir/block_dominators.h"
#include "mir/live_registers.h"
#include "mir/notes.h"
#include "mir/verifier.h"

typedef struct {
    const Inst *inst;
    BlockId block;
} Definition;

typedef struct {
    Definition *definitions; // By temporary.
    Dominators dominators[GRAPH_COUNT];
} SsaFacts;

static void record_definitions(const Verifier *verifier, Definition *definitions) {
    const Inst *inst = verifier->inst;
    for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
        Operand operand = inst->operands[i];
        if (!inst_writes_operand(inst, i) || !operand_is_temp(operand))
            continue;
        verifier_require(verifier, !definitions[operand.temp].inst, "a temporary is defined twice");
        verifier_require(verifier,
                         operand.dwords == verifier->function->temps.items[operand.temp].dwords,
                         "only part of a temporary is defined");
        definitions[operand.temp] = (Definition){inst, verifier->block};
    }
}

static void verify_use(const Verifier *verifier, const SsaFacts *facts, uint32_t index) {
    const MirFunction *function = verifier->function;
    const Inst *inst = verifier->inst;
    Operand use = inst->operands[index];
    if (!operand_is_temp(use) || (use.flags & REGISTER_UNDEF) || inst_writes_operand(inst, index))
        return;
    uint32_t source = index - inst->def_count;
    Definition definition = facts->definitions[use.temp];
    if (!definition.inst)
        verifier_fail(verifier, "source %u is never defined", source);

    bool per_lane =
        operand_is_vector(use) && !(function->temps.items[use.temp].flags & TEMP_WHOLE_WAVE);
    const Dominators *dominators = &facts->dominators[per_lane ? GRAPH_LOGICAL : GRAPH_LINEAR];
    BlockId block = verifier->block;
    if (inst_is_phi(inst) && source < inst->source_count)
        block = mir_block(function, block)->predecessors[phi_graph(inst)].items[source];
    else if (definition.block == block && definition.inst >= inst)
        verifier_fail(verifier, "source %u is read before it is defined", source);
    if (block_is_reachable(dominators, block) && !dominates(dominators, definition.block, block))
        verifier_fail(verifier,
                      "source %u is defined in bb.%u, which does not dominate its use "
                      "in the %s graph",
                      source, definition.block, per_lane ? "logical" : "linear");
}

static void verify_ssa(Verifier *verifier) {
    const MirFunction *function = verifier->function;
    SsaFacts facts = {NEW_ARRAY(function->scratch, Definition, function->temps.count),
                      {find_block_dominators(function, GRAPH_LOGICAL),
                       find_block_dominators(function, GRAPH_LINEAR)}};
    for (verifier->block = 0; verifier->block < function->blocks.count; verifier->block++) {
        VEC_FOR_EACH (inst, &mir_block(function, verifier->block)->insts) {
            verifier->inst = inst;
            record_definitions(verifier, facts.definitions);
        }
    }
    for (verifier->block = 0; verifier->block < function->blocks.count; verifier->block++) {
        VEC_FOR_EACH (inst, &mir_block(function, verifier->block)->insts) {
            verifier->inst = inst;
            for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++)
                verify_use(verifier, &facts, i);
        }
    }
}

static void verify_scc_and_m0(Verifier *verifier) {
    const MirFunction *function = verifier->function;
    bool has_scc = false;
    bool has_m0 = function->form != FORM_SSA; // Late passes may drop a write that changes nothing.
    VEC_FOR_EACH (inst, &mir_block(function, verifier->block)->insts) {
        verifier->inst = inst;
        RegisterSet read = {0};
        RegisterSet written = {0};
        add_registers_read(function->chip, inst, &read);
        add_registers_written(function->chip, inst, &written);
        verifier_require(verifier, has_scc || !bitset_has(read.words, REG_SCC),
                         "SCC is read, but holds no value from this block");
        verifier_require(verifier, has_m0 || !bitset_has(read.words, REG_M0),
                         "M0 is read, but holds no value from this block");
        has_m0 |= bitset_has(written.words, REG_M0);
        if (inst->opcode == OP_LANES_BRANCH || inst->opcode == OP_SI_PC_ADD_REL_OFFSET)
            has_scc = false;
        else if (bitset_has(written.words, REG_SCC))
            has_scc = !(inst->flags & INST_SCC_DEAD);
    }
}

// What holds a value without having been written: the hardware's registers, and the ABI's.
static RegisterSet registers_given(const MirFunction *function) {
    enum {
        FIRST_KEPT_SGPR = REG_SGPR0 + 30, // A callee may read these and later ones, to save them.
        FIRST_KEPT_VGPR = REG_VGPR0 + 40,
        FIRST_KEPT_AGPR = REG_AGPR0 + 32,
    };
    RegisterSet given = {0};
    for (unsigned reg = REG_TTMP0; reg < REG_VGPR0; reg++)
        bitset_add(given.words, reg);
    if (!function->is_kernel) {
        register_set_add(&given, operand_physical(REG_SCRATCH_RESOURCE, SCRATCH_RESOURCE_DWORDS));
        register_set_add(&given, operand_physical(FIRST_KEPT_SGPR, REG_VCC - FIRST_KEPT_SGPR));
        register_set_add(&given, operand_physical(FIRST_KEPT_VGPR, REG_AGPR0 - FIRST_KEPT_VGPR));
        register_set_add(&given, operand_physical(FIRST_KEPT_AGPR, REG_COUNT - FIRST_KEPT_AGPR));
    }
    if (function->notes)
        VEC_FOR_EACH (reserved, &function->notes->reserved)
            register_set_add(&given, *reserved);
    return given;
}

// What some path to each block has written. Not every path need have: lanes part, and values may
// be undefined on one side.
static RegisterSet *find_written_registers(const MirFunction *function) {
    uint32_t count = function->blocks.count;
    RegisterSet *on_entry = NEW_ARRAY(function->scratch, RegisterSet, count);
    RegisterSet *on_exit = NEW_ARRAY(function->scratch, RegisterSet, count);
    RegisterSet given = registers_given(function);
    for (BlockId id = 0; id < count; id++) {
        const MirBlock *block = mir_block(function, id);
        on_entry[id] = given;
        if (block->notes)
            VEC_FOR_EACH (declared, &block->notes->live_ins)
                register_set_add(&on_entry[id], declared->reg);
        VEC_FOR_EACH (inst, &block->insts)
            add_registers_written(function->chip, inst, &on_exit[id]);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (BlockId id = 0; id < count; id++) {
            VEC_FOR_EACH (from, &mir_block(function, id)->predecessors[GRAPH_LINEAR])
                register_set_merge(&on_entry[id], &on_exit[*from]);
            changed |= register_set_merge(&on_exit[id], &on_entry[id]);
        }
    }
    return on_entry;
}

static void verify_registers_in_block(Verifier *verifier, RegisterSet *written) {
    const MirFunction *function = verifier->function;
    VEC_FOR_EACH (inst, &mir_block(function, verifier->block)->insts) {
        verifier->inst = inst;
        for (uint32_t i = inst->def_count; i < inst_operand_count(inst); i++) {
            Operand use = inst->operands[i];
            if (operand_is_physical(use) && !(use.flags & (REGISTER_UNDEF | REGISTER_INTERNAL)) &&
                !inst_writes_operand(inst, i) && !register_set_overlaps(written, use))
                verifier_fail(verifier, "source %u reads an undefined physical register",
                              i - inst->def_count);
        }
        add_registers_written(function->chip, inst, written);
    }
}

// Once ENTRY and IMPLICIT_DEF are gone, an input or an undefined value looks like a mistake.
static bool knows_inputs(const MirFunction *function) {
    if (function->foreign)
        return function->notes->tracks_liveness;
    const InstList *insts = &mir_block(function, ENTRY_BLOCK)->insts;
    return function->form == FORM_ALLOCATED && insts->count && insts->items[0].opcode == OP_ENTRY;
}

void verify_values(Verifier *verifier) {
    const MirFunction *function = verifier->function;
    if (function->form == FORM_SSA)
        verify_ssa(verifier);
    RegisterSet *written = knows_inputs(function) ? find_written_registers(function) : NULL;
    for (verifier->block = 0; verifier->block < function->blocks.count; verifier->block++) {
        // Inline assembly keeps values where it likes.
        if (!function->foreign && !(function->has_inline_asm && function->form != FORM_SSA))
            verify_scc_and_m0(verifier);
        if (written)
            verify_registers_in_block(verifier, &written[verifier->block]);
    }
}

// The rules of one instruction: its operands, its place in the block, and its legality.
#include "isa/legality.h"
#include "mir/notes.h"
#include "mir/verifier.h"

// A tuple must lie within one run of scalar registers, or it would have no name.
static bool can_hold_temp(unsigned reg, unsigned dwords) {
    static const uint16_t run_ends[] = {REG_VCC,  REG_TTMP0, REG_M0,
                                        REG_NULL, REG_EXEC,  REG_EXEC + 2};
    for (unsigned i = 0; i < COUNT_OF(run_ends); i++)
        if (reg < run_ends[i])
            return reg + dwords <= run_ends[i];
    return false;
}

static void verify_register(const Verifier *verifier, Operand operand) {
    const MirFunction *function = verifier->function;
    verifier_require(verifier, operand.dwords != 0, "a register has no width");
    if (operand_is_physical(operand)) {
        unsigned last = operand.reg + operand.dwords - 1U;
        verifier_require(verifier,
                         last < REG_COUNT && register_file(operand.reg) == operand.kind &&
                             register_file(last) == operand.kind,
                         "a register is outside its file");
    }
    if (function->form >= FORM_ALLOCATED) {
        verifier_require(verifier, operand_is_physical(operand), "a temporary has no register");
        return;
    }
    if (!operand_is_temp(operand)) {
        verifier_require(verifier, operand_is_physical(operand), "an operand names no register");
        return;
    }
    verifier_require(verifier,
                     operand.kind != OPERAND_SGPR || operand.reg == REG_NONE ||
                         can_hold_temp(operand.reg, operand.dwords),
                     "a temporary cannot be fixed to this register");
    verifier_require(verifier, operand.temp < function->temps.count, "a temporary does not exist");
    Temp temp = function->temps.items[operand.temp];
    verifier_require(verifier, temp.file == operand.kind,
                     "an operand is not in the file of its temporary");
    verifier_require(verifier, operand.part + operand.dwords <= temp.dwords,
                     "an operand reaches beyond its temporary");
}

static void verify_operand(const Verifier *verifier, Operand operand) {
    const MirFunction *function = verifier->function;
    switch (operand.kind) {
    case OPERAND_NONE:
    case OPERAND_CONSTANT:
    case OPERAND_BLOCK: break;
    case OPERAND_SYMBOL:
        verifier_require(verifier,
                         operand.target.index != 0 &&
                             operand.target.index < function->module->globals.count,
                         "a symbol does not exist");
        break;
    case OPERAND_STACK_SLOT:
        verifier_require(verifier, operand.target.index < function->stack_slots.count,
                         "a stack slot does not exist");
        verifier_require(verifier, function->form != FORM_FINAL, "a stack slot has no address");
        break;
    default: verify_register(verifier, operand);
    }
}

static void require_counts(const Verifier *verifier, uint32_t defs, uint32_t sources) {
    if (verifier->inst->def_count != defs || verifier->inst->source_count != sources)
        verifier_fail(verifier, "expected %u results and %u sources", defs, sources);
}

static void verify_copy(const Verifier *verifier, Operand result, Operand source) {
    // llc's copies may narrow a class, as from a lane mask to a register.
    if (operand_is_register(source) && !verifier->function->foreign)
        verifier_require(verifier, source.dwords == result.dwords,
                         "a source and its result differ in width");
}

static unsigned total_dwords(const Operand *operands, uint32_t count) {
    unsigned total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += operands[i].dwords;
    return total;
}

static void verify_phi(const Verifier *verifier, const MirBlock *block) {
    const Inst *phi = verifier->inst;
    require_counts(verifier, 1, block->predecessors[phi_graph(phi)].count);
    verifier_require(verifier, phi == block->insts.items || inst_is_phi(phi - 1),
                     "phis come first in a block");
    Operand result = inst_defs(phi)[0];
    verifier_require(verifier, operand_is_vector(result) == (phi->opcode == OP_PHI),
                     "PHI is for vector registers, and LINEAR_PHI for scalar ones");
    for (uint32_t i = 0; i < phi->source_count; i++) {
        Operand source = inst_sources(phi)[i];
        verify_copy(verifier, result, source);
        if (operand_is_register(source) && !verifier->function->foreign)
            verifier_require(verifier, source.kind == result.kind,
                             "a phi's source is in another register file");
    }
}

static void verify_sequence(const Verifier *verifier) {
    const Inst *inst = verifier->inst;
    require_counts(verifier, 1, inst->source_count);
    Operand result = inst_defs(inst)[0];
    verifier_require(verifier,
                     total_dwords(inst_sources(inst), inst->source_count) == result.dwords,
                     "the sources do not add up to the result");
    if (result.kind == OPERAND_SGPR && !verifier->function->foreign)
        for (uint32_t i = 0; i < inst->source_count; i++)
            verifier_require(verifier, !operand_is_vector(inst_sources(inst)[i]),
                             "a scalar result has a vector source");
}

static void verify_assembly(const Verifier *verifier) {
    const Inst *inst = verifier->inst;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        Operand source = inst_sources(inst)[i];
        verifier_require(verifier, operand_is_register(source),
                         "a source of inline assembly is not a register");
        if (i < inst->assembly.tie_count)
            verifier_require(verifier,
                             source.kind == inst_defs(inst)[i].kind &&
                                 source.dwords == inst_defs(inst)[i].dwords,
                             "a tied source and its result differ in file or width");
    }
}

static bool is_address(Operand operand) {
    return operand.kind == OPERAND_SGPR && operand.dwords == 2;
}

static void verify_pseudo(const Verifier *verifier, const MirBlock *block) {
    const Inst *inst = verifier->inst;
    switch (inst->opcode) {
    case OP_PHI:
    case OP_LINEAR_PHI: verify_phi(verifier, block); break;
    case OP_ENTRY:
        verifier_require(verifier, verifier->block == ENTRY_BLOCK && inst == block->insts.items,
                         "ENTRY comes first in the function");
        for (uint32_t i = 0; i < inst->def_count; i++)
            verifier_require(verifier, operand_is_physical(inst_defs(inst)[i]),
                             "an input is not fixed to a register");
        break;
    case OP_COPY:
    case OP_PARALLEL_COPY: {
        uint32_t count = inst->opcode == OP_COPY ? 1 : inst->def_count;
        require_counts(verifier, count, count);
        for (uint32_t i = 0; i < count; i++)
            verify_copy(verifier, inst_defs(inst)[i], inst_sources(inst)[i]);
        break;
    }
    case OP_IMPLICIT_DEF: require_counts(verifier, 1, 0); break;
    case OP_REG_SEQUENCE: verify_sequence(verifier); break;
    case OP_SPLIT:
        require_counts(verifier, inst->def_count, 1);
        verifier_require(verifier,
                         total_dwords(inst_defs(inst), inst->def_count) ==
                             inst_sources(inst)[0].dwords,
                         "the results do not add up to the source");
        break;
    case OP_INLINE_ASM:
    case OP_ASM_NOTE: verify_assembly(verifier); break;
    case OP_WHOLE_WAVE:
    case OP_WHOLE_QUAD: require_counts(verifier, 1, 1); break;
    case OP_SET_INACTIVE: require_counts(verifier, 1, 2); break;
    case OP_OVERWRITE: require_counts(verifier, 0, 2); break;
    case OP_LANES_BRANCH: require_counts(verifier, 1, 1); break;
    case OP_PARK:
    case OP_UNPARK: verifier_require(verifier, false, "only the allocator may make this"); break;
    case OP_SI_PC_ADD_REL_OFFSET:
        verifier_require(verifier,
                         inst->def_count == 1 && is_address(inst_defs(inst)[0]) &&
                             inst->source_count && inst_sources(inst)[0].kind == OPERAND_SYMBOL,
                         "expected an SGPR pair and a symbol");
        break;
    case OP_SI_CALL:
        verifier_require(verifier, inst->def_count && is_address(inst_defs(inst)[0]),
                         "the first result must be the return address");
        // fall through
    case OP_SI_RETURN:
        verifier_require(verifier, inst->source_count && is_address(inst_sources(inst)[0]),
                         "the first source must be an address in an SGPR pair");
        break;
    default: break;
    }
}

static void verify_dual_issue(const Verifier *verifier, const MirBlock *block) {
    const Inst *inst = verifier->inst;
    if (inst->encoding == ENCODING_DUAL_X)
        verifier_require(verifier,
                         inst != &vec_last(&block->insts) && inst[1].encoding == ENCODING_DUAL_Y,
                         "a dual-issue instruction lacks its second half");
    if (inst->encoding != ENCODING_DUAL_Y)
        return;
    verifier_require(verifier, inst != block->insts.items && inst[-1].encoding == ENCODING_DUAL_X,
                     "a dual-issue instruction lacks its first half");
    // Someone who writes a pair by hand may well mean both halves to read before either writes.
    const Chip *chip = verifier->function->chip;
    const char *rule = verifier->function->has_inline_asm
                           ? dual_issue_hardware_rule(chip, inst - 1, inst)
                           : dual_issue_broken_rule(chip, inst - 1, inst);
    verifier_require(verifier, !rule, rule);
}

void verify_instruction(const Verifier *verifier) {
    const MirFunction *function = verifier->function;
    const MirBlock *block = mir_block(function, verifier->block);
    const Inst *inst = verifier->inst;
    verifier_require(verifier, inst->opcode != OP_NONE && inst->opcode < OP_COUNT,
                     "a deleted instruction was left in its block");
    for (uint32_t i = 0; i < inst_operand_count(inst); i++)
        verify_operand(verifier, inst->operands[i]);
    for (uint32_t i = 0; i < inst->def_count; i++)
        verifier_require(verifier, operand_is_register(inst_defs(inst)[i]),
                         "a result is not a register");

    if (opcode_format(inst->opcode) == FORMAT_PSEUDO) {
        verifier_require(verifier, function->form != FORM_FINAL, "a pseudo instruction remains");
        verify_pseudo(verifier, block);
        return;
    }
    const char *rule = inst_broken_rule(function->chip, inst);
    const InstNotes *notes = inst_notes(function, inst);
    verifier_require(verifier, !rule || (notes && notes->tolerated_rule == rule), rule);
    verify_dual_issue(verifier, block);
}

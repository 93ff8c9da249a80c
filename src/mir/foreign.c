#include "mir/foreign.h"

#include "isa/encoding.h"
#include "isa/legality.h"
#include "mir/notes.h"

enum {
    PLAIN = 0,
    NO_CODE = FOREIGN_NO_CODE,
    BRANCHES = FOREIGN_TERMINATOR,
    LEAVES = FOREIGN_TERMINATOR | FOREIGN_ENDS_FLOW,
};

// A final '*' stands for any ending.
static const struct {
    const char *pattern;
    uint8_t traits;
} foreign_opcodes[] = {
    {"BUNDLE", NO_CODE},
    {"KILL", NO_CODE},
    {"DBG_*", NO_CODE},
    {"CFI_INSTRUCTION", NO_CODE},
    {"EH_LABEL", NO_CODE},
    {"LIFETIME_START", NO_CODE},
    {"LIFETIME_END", NO_CODE},
    {"FAKE_USE", NO_CODE},
    {"WAVE_BARRIER", NO_CODE},
    {"SCHED_GROUP_BARRIER", NO_CODE},
    {"IGLP_OPT", NO_CODE},
    {"SI_MASKED_UNREACHABLE", NO_CODE},
    {"SI_CALL", FOREIGN_CALL},
    {"SI_IF", BRANCHES},
    {"SI_ELSE", BRANCHES},
    {"SI_LOOP", BRANCHES},
    {"SI_WATERFALL_LOOP", BRANCHES},
    {"SI_BR_UNDEF", BRANCHES},
    {"SI_KILL_I1_TERMINATOR", BRANCHES},
    {"SI_KILL_F32_COND_IMM_TERMINATOR", BRANCHES},
    {"SI_DEMOTE_I1", BRANCHES},
    {"SI_RETURN_TO_EPILOG", LEAVES},
    {"SI_TCRETURN*", LEAVES},
    {"SI_CS_CHAIN_TC_*", LEAVES},
    {"SI_WHOLE_WAVE_FUNC_RETURN", LEAVES},
    {"ENDPGM_TRAP", LEAVES},
    {"INLINEASM", PLAIN},
    {"INSERT_SUBREG", PLAIN},
    {"EXTRACT_SUBREG", PLAIN},
    {"SUBREG_TO_REG", PLAIN},
    {"COPY_TO_REGCLASS", PLAIN},
    {"INIT_UNDEF", PLAIN},
    {"CONVERGENCECTRL_*", PLAIN},
    {"ADJCALLSTACKUP", PLAIN},
    {"ADJCALLSTACKDOWN", PLAIN},
    {"SI_CALL_ISEL", PLAIN},
    {"SI_END_CF", PLAIN},
    {"SI_IF_BREAK", PLAIN},
    {"SI_EARLY_TERMINATE_SCC0", PLAIN},
    {"SI_KILL_I1_PSEUDO", PLAIN},
    {"SI_KILL_F32_COND_IMM_PSEUDO", PLAIN},
    {"SI_INIT_*", PLAIN},
    {"SI_INDIRECT_*", PLAIN},
    {"SI_SPILL_*", PLAIN},
    {"SI_BLOCK_SPILL_*", PLAIN},
    {"SI_RESTORE_S32_FROM_VGPR", PLAIN},
    {"SI_ILLEGAL_COPY", PLAIN},
    {"SI_LIVE_MASK", PLAIN},
    {"SI_PS_LIVE", PLAIN},
    {"SI_WHOLE_WAVE_FUNC_SETUP", PLAIN},
    {"SIMULATED_TRAP", PLAIN},
    {"GET_GROUPSTATICSIZE", PLAIN},
    {"GET_SHADERCYCLESHILO", PLAIN},
    {"FPTRUNC_ROUND_*", PLAIN},
    {"WAVE_REDUCE_*", PLAIN},
    {"WQM", PLAIN},
    {"SOFT_WQM", PLAIN},
    {"STRICT_WQM", PLAIN},
    {"STRICT_WWM", PLAIN},
    {"WWM_COPY", PLAIN},
    {"ENTER_STRICT_*", PLAIN},
    {"EXIT_STRICT_*", PLAIN},
    {"AV_MOV_B32_IMM_PSEUDO", PLAIN},
    {"AV_MOV_B64_IMM_PSEUDO", PLAIN},
    {"S_MOV_B64_IMM_PSEUDO", PLAIN},
    {"S_ADD_U64_PSEUDO", PLAIN},
    {"S_SUB_U64_PSEUDO", PLAIN},
    {"S_ADD_CO_PSEUDO", PLAIN},
    {"S_SUB_CO_PSEUDO", PLAIN},
    {"S_UADDO_PSEUDO", PLAIN},
    {"S_USUBO_PSEUDO", PLAIN},
    {"S_MUL_I64_I32_PSEUDO", PLAIN},
    {"S_MUL_U64_U32_PSEUDO", PLAIN},
    {"S_INVERSE_BALLOT_*", PLAIN},
    {"S_INDIRECT_REG_*", PLAIN},
    {"S_WAITCNT_lds_direct", PLAIN},
    {"V_MOV_B64_PSEUDO", PLAIN},
    {"V_MOV_B64_DPP_PSEUDO", PLAIN},
    {"V_MOV_B32_indirect_*", PLAIN},
    {"V_CNDMASK_B64_PSEUDO", PLAIN},
    {"V_ADD_U64_PSEUDO", PLAIN},
    {"V_SUB_U64_PSEUDO", PLAIN},
    {"V_SET_INACTIVE_B32", PLAIN},
    {"V_INDIRECT_REG_*", PLAIN},
    {"IMAGE_BVH*", PLAIN},
    {"EXP", PLAIN},
    {"EXP_DONE", PLAIN},
    {"EXP_ROW", PLAIN},
    {"EXP_ROW_DONE", PLAIN},
    {"V_INTERP_*", PLAIN},
    {"LDS_PARAM_LOAD", PLAIN},
    {"LDS_DIRECT_LOAD", PLAIN},
    {"DS_PARAM_LOAD", PLAIN},
    {"DS_DIRECT_LOAD", PLAIN},
};

static bool matches(String name, const char *pattern) {
    String start = string_from(pattern);
    if (start.bytes[start.length - 1] != '*')
        return string_equal(name, start);
    start.length--;
    return name.length >= start.length && memcmp(name.bytes, start.bytes, start.length) == 0;
}

unsigned find_foreign_opcode(String name) {
    for (unsigned i = 0; i < COUNT_OF(foreign_opcodes); i++)
        if (matches(name, foreign_opcodes[i].pattern))
            return FOREIGN_KNOWN | foreign_opcodes[i].traits;
    return 0;
}

unsigned foreign_traits(const MirFunction *function, const Inst *inst) {
    const InstNotes *notes = inst->opcode == OP_FOREIGN ? inst_notes(function, inst) : NULL;
    return notes ? find_foreign_opcode(notes->name) : 0;
}

const char *rule_that_llc_tolerates(const Chip *chip, const Inst *inst) {
    static const char *const unchecked[] = {
        "the chip does not have this opcode",
        "the opcode has no such encoding on this chip",
        "the chip has no such register",
        "the offset is out of range",
        "the result overlaps a source",
        "the constant does not fit its immediate field",
        "the instruction has no such cache policy bit on this chip",
        "the instruction has no such flag on this chip",
        "a buffer's scalar offset cannot be a constant on this chip",
        "only a scalar instruction may write M0",
        "scratch needs an address register on this chip",
        "this chip's float atomics cannot return a value",
        "this instruction cannot use the global data share",
    };
    const char *rule = inst_broken_rule(chip, inst);
    for (unsigned i = 0; rule && i < COUNT_OF(unchecked); i++)
        if (strcmp(rule, unchecked[i]) == 0)
            return rule;
    // llc lets a stack address stand anywhere, and finds it a register when it lays out the frame.
    for (uint32_t i = 0; i < inst->source_count; i++)
        if (inst_sources(inst)[i].kind == OPERAND_STACK_SLOT)
            return rule;
    return NULL;
}

// llc's addends count the distance from s_getpc_b64 to the literal. wavelc's emitter adds that.
static void make_addends_plain(const Chip *chip, MirBlock *block) {
    uint32_t distance = 0;
    VEC_FOR_EACH (inst, &block->insts) {
        if (opcode_format(inst->opcode) == FORMAT_PSEUDO || inst->encoding == ENCODING_DUAL_Y)
            continue;
        uint32_t words[MAX_INST_WORDS];
        distance += (uint32_t)sizeof(uint32_t) * encode_inst(chip, inst, words);
        for (uint32_t i = 0; i < inst->source_count; i++) {
            Operand *source = &inst_sources(inst)[i];
            if (source->kind == OPERAND_SYMBOL && source->target.relocation < RELOCATION_ABS32_LO)
                source->target.addend =
                    (int32_t)((uint32_t)source->target.addend - (distance - sizeof(uint32_t)));
        }
        if (inst->opcode == OP_S_GETPC_B64)
            distance = 0;
    }
}

void lower_foreign_insts(MirFunction *function) {
    if (function->blocks.count == 0)
        fail_at(mir_failure(function), function->global->position, "the function has no blocks");
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            const char *rule = inst_broken_rule(function->chip, inst);
            if (rule)
                fail_at(mir_failure(function), inst->position,
                        "wavelc cannot make code for this %s: %s", opcode_name(inst->opcode), rule);
            if (inst->opcode != OP_FOREIGN)
                continue;
            unsigned traits = foreign_traits(function, inst);
            if (traits & FOREIGN_NO_CODE)
                inst->opcode = OP_NONE;
            else if ((traits & FOREIGN_CALL) && inst->def_count == 1 && inst->source_count == 1)
                inst->opcode = OP_S_SWAPPC_B64;
            else
                fail_at(mir_failure(function), inst->position,
                        "wavelc cannot make code for this %.*s",
                        STRING_ARGS(inst_notes(function, inst)->name));
        }
        mir_compact_block(block);
        if (function->foreign && function->form >= FORM_ALLOCATED)
            make_addends_plain(function->chip, block);
    }
}

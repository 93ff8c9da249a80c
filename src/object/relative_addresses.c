// Expands SI_PC_ADD_REL_OFFSET into s_getpc_b64 and a 64-bit addition of the symbol's distance.
// It needs physical registers. Later passes may put waits into the sequence, since the encoder
// measures the distance from the s_getpc_b64 itself.
#include "object/passes.h"

static void expand(MirFunction *function, const Inst *pseudo, InstList *list) {
    Operand pair = inst_defs(pseudo)[0];
    pair.flags = 0;
    Operand low = operand_part(pair, 0, 1);
    Operand high = operand_part(pair, 1, 1);
    Operand low_distance = inst_sources(pseudo)[0];
    low_distance.dwords = 1;
    Operand high_distance = low_distance;
    high_distance.target.relocation = low_distance.target.relocation == RELOCATION_GOTPCREL32_LO
                                          ? RELOCATION_GOTPCREL32_HI
                                          : RELOCATION_REL32_HI;

    MIR_EMIT(function, list, OP_S_GETPC_B64, 1, pair);
    if (chip_has(function->chip, FEATURE_BUG_GETPC_ZERO_EXTENDS))
        MIR_EMIT(function, list, OP_S_SEXT_I32_I16, 1, high, high);
    MIR_EMIT(function, list, OP_S_ADD_U32, 1, low, low, low_distance);
    MIR_EMIT(function, list, OP_S_ADDC_U32, 1, high, high, high_distance)->flags |= INST_SCC_DEAD;
}

static bool has_relative_address(const MirBlock *block) {
    VEC_FOR_EACH (inst, &block->insts)
        if (inst->opcode == OP_SI_PC_ADD_REL_OFFSET)
            return true;
    return false;
}

void expand_relative_addresses(MirFunction *function) {
    VEC_FOR_EACH (block, &function->blocks) {
        if (!has_relative_address(block))
            continue;
        InstList expanded = {0};
        VEC_FOR_EACH (inst, &block->insts) {
            if (inst->opcode == OP_SI_PC_ADD_REL_OFFSET)
                expand(function, inst, &expanded);
            else
                mir_append(function, &expanded, *inst);
        }
        block->insts = expanded;
    }
}

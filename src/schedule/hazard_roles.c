#include "schedule/hazard_roles.h"

#include "isa/form.h"
#include "schedule/edits.h"

Inst new_depctr(MirFunction *function, unsigned fields) {
    return new_immediate_inst(function, OP_S_WAITCNT_DEPCTR, UINT16_MAX & ~fields);
}

Operand stored_data(const Inst *inst) {
    Format format = opcode_format(inst->opcode);
    unsigned index = format == FORMAT_MUBUF || format == FORMAT_MTBUF ? BUFFER_DATA : FLAT_DATA;
    _Static_assert(FLAT_DATA == IMAGE_DATA, "one position serves both");
    return index < inst->source_count ? inst_sources(inst)[index] : operand_none();
}

static uint64_t role_if(bool condition, Role role) {
    return (uint64_t)condition << role;
}

// LLVM counts every packed result whose first source has op_sel_hi, and so do we.
static bool has_partial_result(const Inst *inst) {
    if (inst->def_count == 0)
        return false;
    if (opcode_format(inst->opcode) == FORMAT_VOP3P && !opcode_is(inst->opcode, OPCODE_MATRIX) &&
        (inst_sources(inst)[0].modifiers & MOD_OP_SEL_HI))
        return true;
    return (inst_defs(inst)[0].modifiers & (MOD_HIGH | MOD_SELECT_MASK)) ||
           inst->opcode == OP_V_FMA_MIXHI_F16 ||
           (opcode_is(inst->opcode, OPCODE_RESULT_BYTE) && inst->alu.byte_select);
}

static uint64_t roles_of_valu_opcode(Opcode opcode) {
    switch (opcode) {
    case OP_V_READLANE_B32:
    case OP_V_READFIRSTLANE_B32:
    case OP_V_WRITELANE_B32: return ROLE_BIT(ROLE_LANE_ACCESS);
    case OP_V_PERMLANE16_B32:
    case OP_V_PERMLANEX16_B32:
    case OP_V_PERMLANE16_VAR_B32:
    case OP_V_PERMLANEX16_VAR_B32:
    case OP_V_PERMLANE64_B32: return ROLE_BIT(ROLE_PERMLANE);
    case OP_V_PERMLANE16_SWAP_B32:
    case OP_V_PERMLANE32_SWAP_B32: return ROLE_BIT(ROLE_LANE_SWAP);
    case OP_V_DIV_FMAS_F32:
    case OP_V_DIV_FMAS_F64: return ROLE_BIT(ROLE_DIV_FMAS);
    case OP_V_ACCVGPR_READ_B32:
    case OP_V_ACCVGPR_WRITE_B32: return ROLE_BIT(ROLE_AGPR_MOVE);
    case OP_V_FMA_F64:
    case OP_V_FMAC_F64: return ROLE_BIT(ROLE_FMA_F64);
    default: return 0;
    }
}

// Most write all of one VGPR or tuple and nothing else, on the main unit.
static bool is_ordinary_valu(const Inst *inst) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    return inst->def_count == 1 && inst_defs(inst)->kind == OPERAND_VGPR &&
           !inst_defs(inst)->modifiers && row->format != FORMAT_VOP3P && !row->implicit_defs &&
           !encoding_is_dpp(inst->encoding) &&
           !(row->flags &
             (OPCODE_TRANSCENDENTAL | OPCODE_MATRIX | OPCODE_DOT | OPCODE_RESULT_BYTE));
}

static uint64_t roles_of_valu(const Inst *inst) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    uint64_t roles =
        ROLE_BIT(ROLE_VECTOR) | ROLE_BIT(ROLE_VALU) | roles_of_valu_opcode(inst->opcode);
    if (is_ordinary_valu(inst))
        return roles | ROLE_BIT(ROLE_PLAIN_VALU);
    bool is_matrix = row->flags & OPCODE_MATRIX;
    bool writes_sgpr = row->implicit_defs & IMPLICIT_EXEC;
    for (uint32_t i = 0; i < inst->def_count; i++)
        writes_sgpr |= inst_defs(inst)[i].kind == OPERAND_SGPR;
    return roles | ROLE_BIT(is_matrix ? ROLE_MATRIX : ROLE_PLAIN_VALU) |
           role_if(is_matrix && row->defs[0].type == SLOT_F64, ROLE_MATRIX_F64) |
           role_if(writes_sgpr, ROLE_VALU_WRITES_SGPR) |
           role_if(writes_sgpr && writes_operand(inst, operand_physical(REG_EXEC, 2)),
                   ROLE_VALU_WRITES_EXEC) |
           role_if(row->flags & OPCODE_TRANSCENDENTAL, ROLE_TRANS) |
           role_if(row->flags & OPCODE_DOT, ROLE_DOT) |
           role_if(has_partial_result(inst), ROLE_PARTIAL_RESULT) |
           role_if(encoding_is_dpp(inst->encoding), ROLE_DPP);
}

static uint64_t roles_of_salu_opcode(const Inst *inst) {
    switch (inst->opcode) {
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32:
    case OP_S_SETVSKIP: return ROLE_BIT(ROLE_SETREG) | ROLE_BIT(ROLE_HARDWARE_REGISTER);
    case OP_S_GETREG_B32:
    case OP_S_RFE_B64:
    case OP_S_RFE_RESTORE_B64: return ROLE_BIT(ROLE_HARDWARE_REGISTER);
    case OP_S_SETPRIO:
    case OP_S_SETHALT: return ROLE_BIT(ROLE_SETS_STATUS);
    case OP_S_DENORM_MODE: return ROLE_BIT(ROLE_DENORM_MODE);
    case OP_S_SENDMSG:
    case OP_S_SENDMSGHALT:
    case OP_S_TTRACEDATA: return ROLE_BIT(ROLE_MESSAGE);
    case OP_S_WAITCNT_DEPCTR:
        return role_if(depctr_waits_for(inst, DEPCTR_VA_VDST), ROLE_WAITS_FOR_VALU);
    default:
        return role_if(opcode_table[inst->opcode].implicit_uses & IMPLICIT_M0, ROLE_INDEXES_BY_M0);
    }
}

static uint64_t roles_of_salu(const Inst *inst) {
    return roles_of_salu_opcode(inst) | role_if(inst->def_count, ROLE_SALU_WRITES_SGPR) |
           role_if(writes_operand(inst, operand_physical(REG_M0, 1)), ROLE_SALU_WRITES_M0) |
           role_if(writes_operand(inst, operand_physical(REG_EXEC, 2)), ROLE_SALU_WRITES_EXEC);
}

static uint64_t roles_of_access(const Inst *inst) {
    const OpcodeInfo *row = &opcode_table[inst->opcode];
    bool uses_m0 = (row->implicit_uses & IMPLICIT_M0) || (inst->memory.flags & MEMORY_LDS);
    uint64_t roles = ROLE_BIT(ROLE_VECTOR) | ROLE_BIT(ROLE_VMEM_OR_DS) |
                     ROLE_BIT(ROLE_WAITS_FOR_VALU) | role_if(uses_m0, ROLE_INDEXES_BY_M0) |
                     role_if(inst->memory.flags & MEMORY_GDS, ROLE_MESSAGE);
    if (row->format == FORMAT_DS)
        return roles;
    bool stores = row->flags & OPCODE_STORES;
    return roles | ROLE_BIT(ROLE_VMEM) |
           role_if(stores && stored_data(inst).dwords > 2, ROLE_WIDE_STORE) |
           role_if(stores && (row->flags & OPCODE_LOADS), ROLE_ATOMIC) |
           role_if(row->format == FORMAT_MIMG && inst->source_count > IMAGE_ADDRESS + 1, ROLE_NSA) |
           role_if(row->format == FORMAT_MUBUF || row->format == FORMAT_MTBUF, ROLE_BUFFER);
}

uint64_t roles_of(const Inst *inst) {
    if (opcode_is_valu(inst->opcode))
        return roles_of_valu(inst);
    if (opcode_is_salu(inst->opcode))
        return roles_of_salu(inst);
    if (opcode_format(inst->opcode) >= FORMAT_DS)
        return roles_of_access(inst);
    return role_if(opcode_format(inst->opcode) == FORMAT_SMEM, ROLE_SMEM);
}

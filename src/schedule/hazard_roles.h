// What an instruction is, as far as hazards care, and how two instructions can collide.
#ifndef WAVELC_SCHEDULE_HAZARD_ROLES_H
#define WAVELC_SCHEDULE_HAZARD_ROLES_H

#include "mir/live_registers.h"

typedef enum {
    ROLE_NONE,
    ROLE_VECTOR, // Any VALU, VMEM or DS instruction.
    ROLE_VALU,
    ROLE_PLAIN_VALU, // Not a matrix instruction.
    ROLE_VALU_WRITES_SGPR,
    ROLE_VALU_WRITES_EXEC,
    ROLE_TRANS,
    ROLE_DOT,
    ROLE_MATRIX,
    ROLE_MATRIX_F64,
    ROLE_FMA_F64,
    ROLE_PARTIAL_RESULT, // Its result is moved within the register.
    ROLE_DPP,
    ROLE_LANE_ACCESS, // v_readlane, v_readfirstlane, v_writelane.
    ROLE_PERMLANE,
    ROLE_LANE_SWAP,
    ROLE_DIV_FMAS,
    ROLE_AGPR_MOVE,
    ROLE_SALU_WRITES_SGPR,
    ROLE_SALU_WRITES_M0,
    ROLE_SALU_WRITES_EXEC,
    ROLE_SETREG,
    ROLE_HARDWARE_REGISTER, // s_setreg, s_getreg, s_rfe.
    ROLE_SETS_STATUS,       // s_setprio, s_sethalt.
    ROLE_DENORM_MODE,
    ROLE_MESSAGE,
    ROLE_INDEXES_BY_M0,
    ROLE_SMEM,
    ROLE_VMEM,
    ROLE_VMEM_OR_DS,
    ROLE_WIDE_STORE,
    ROLE_ATOMIC,
    ROLE_NSA,
    ROLE_BUFFER,
    ROLE_WAITS_FOR_VALU, // va_vdst(0), or an instruction that implies it.
    ROLE_COUNT
} Role;

#define ROLE_BIT(role) (UINT64_C(1) << (role))

// The fields of s_waitcnt_depctr. The instruction waits for one that is 0.
enum {
    DEPCTR_SA_SDST = 0x0001,
    DEPCTR_VA_VCC = 0x0002,
    DEPCTR_VM_VSRC = 0x001C,
    DEPCTR_VA_SDST = 0x0E00,
    DEPCTR_VA_VDST = 0xF000,
};

uint64_t roles_of(const Inst *inst);

static inline bool depctr_waits_for(const Inst *inst, unsigned field) {
    return inst->opcode == OP_S_WAITCNT_DEPCTR && !(inst_sources(inst)[0].constant.low & field);
}

Inst new_depctr(MirFunction *function, unsigned fields);

// What a store or an atomic writes to memory.
Operand stored_data(const Inst *inst);

// The operand that these two ask about may be of any kind.

static inline bool reads_operand(const Inst *inst, Operand operand) {
    if (!operand_is_physical(operand) || operand.reg == REG_NULL)
        return false;
    for (uint32_t i = inst->def_count, count = inst_operand_count(inst); i < count; i++)
        if (operand_overlaps(inst->operands[i], operand.reg, operand.dwords) &&
            !(inst->operands[i].flags & REGISTER_IMPLICIT_DEF))
            return true;
    return false;
}

static inline bool writes_operand(const Inst *inst, Operand operand) {
    if (!operand_is_physical(operand) || operand.reg == REG_NULL)
        return false;
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operand_overlaps(inst->operands[i], operand.reg, operand.dwords))
            return true;
    return operand_overlaps(operand, REG_EXEC, 2) &&
           (opcode_table[inst->opcode].implicit_defs & IMPLICIT_EXEC);
}

#endif

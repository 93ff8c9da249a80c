// Barriers and fences, and the way to the other intrinsics.
#include "select/intrinsics.h"

#include "select/address.h"

enum {
    WORKGROUP_BARRIER_ID = -1,
};

void set_m0(Selector *selector, Operand word) {
    word = operand_is_vector(word) ? to_sgpr(selector, word) : word;
    EMIT(selector, OP_S_MOV_B32, 1, operand_physical(REG_M0, 1), word);
    selector->m0_is_lds_limit = false;
}

static void select_barrier(Selector *selector) {
    const Function *function = selector->ir;
    bool is_one_wave = function->global->attributes.max_group_size <= selector->chip->wave_size;
    if (is_one_wave && function->module->settings->optimisation_level > 0) {
        emit(selector, OP_SCHED_BARRIER, 0, 0, NULL);
    } else if (chip_has(selector->chip, FEATURE_SPLIT_BARRIER)) {
        EMIT(selector, OP_S_BARRIER_SIGNAL, 0, operand_constant((uint32_t)WORKGROUP_BARRIER_ID));
        EMIT(selector, OP_S_BARRIER_WAIT, 0, operand_constant((uint16_t)WORKGROUP_BARRIER_ID));
    } else {
        emit(selector, OP_S_BARRIER, 0, 0, NULL);
    }
}

static Operand select_barrier_query(Selector *selector, const Value *value) {
    require_feature(selector, value, FEATURE_SPLIT_BARRIER);
    Operand barrier = operand_of(selector, value->operands[0]);
    if (!operand_is_constant(barrier) || (int32_t)barrier.constant.low > MOST_BARRIER_ID ||
        (int32_t)barrier.constant.low < -MOST_BARRIER_ID) {
        set_m0(selector, barrier);
        barrier = operand_physical(REG_M0, 1);
    }
    if (value->op == IR_BARRIER_STATE) {
        Operand state = new_temp(selector, OPERAND_SGPR, 1);
        EMIT(selector, OP_S_GET_BARRIER_STATE, 1, state, barrier);
        return state;
    }
    // A work-group of one wave has no barrier, and then the instruction leaves SCC as it is.
    ALU(selector, OP_S_CMP_EQ_U32, operand_constant(0), operand_constant(0));
    EMIT(selector, OP_S_BARRIER_SIGNAL_ISFIRST, 0, barrier);
    return ALU(selector, MASK_OPCODE(selector->chip, S_CSELECT), mask_constant(selector, true),
               mask_constant(selector, false));
}

Operand select_intrinsic(Selector *selector, const Value *value) {
    switch (value->op) {
    case IR_HW_DIV_SCALE: return select_division_scale(selector, value);
    case IR_HW_DIV_FMAS: return select_division_fmas(selector, value);
    case IR_WAVEFRONT_SIZE: return operand_constant(selector->chip->wave_size);
    case IR_BALLOT: return select_ballot(selector, value);
    case IR_STATIC_LDS_SIZE: return operand_constant(selector->mir->resources.lds_bytes);
    case IR_CYCLE_COUNTER:
    case IR_STEADY_COUNTER: return select_counter(selector, value);
    case IR_INVERSE_BALLOT: return select_inverse_ballot(selector, value);
    case IR_WHOLE_WAVE:
    case IR_WHOLE_QUAD:
    case IR_SET_INACTIVE: return select_lane_mode(selector, value);
    case IR_INIT_EXEC: select_initial_lanes(selector, value); break;
    case IR_WRITELANE: return select_lane_write(selector, value);
    case IR_UPDATE_DPP:
    case IR_MOV_DPP:
    case IR_MOV_DPP8: return select_dpp_move(selector, value);
    case IR_READFIRSTLANE:
    case IR_READLANE: return select_lane_read(selector, value);
    case IR_DS_BPERMUTE: return select_lds_shuffle(selector, value, OP_DS_BPERMUTE_B32);
    case IR_DS_BPERMUTE_INACTIVE: return select_lds_shuffle(selector, value, OP_DS_BPERMUTE_FI_B32);
    case IR_ARITHMETIC_FENCE: return operand_of(selector, value->operands[0]);
    case IR_PROGRAM_COUNTER: return select_program_counter(selector);
    case IR_WAVE_ID: return select_wave_id(selector, value);
    case IR_BARRIER_SIGNAL_IS_FIRST:
    case IR_BARRIER_STATE: return select_barrier_query(selector, value);
    case IR_DS_ORDERED_ADD:
    case IR_DS_ORDERED_SWAP: return select_ordered_count(selector, value);
    case IR_GLOBAL_ORDERED_ADD: return select_global_ordered_add(selector, value);
    case IR_DS_PERMUTE: return select_lds_shuffle(selector, value, OP_DS_PERMUTE_B32);
    case IR_DS_SWIZZLE: return select_lds_shuffle(selector, value, OP_DS_SWIZZLE_B32);
    case IR_PERMLANE16_SWAP:
    case IR_PERMLANE32_SWAP: return select_lane_swap(selector, value);
    case IR_DS_APPEND:
    case IR_DS_CONSUME: return select_lds_counter(selector, value);
    case IR_DS_READ_TR4:
    case IR_DS_READ_TR6:
    case IR_DS_READ_TR8:
    case IR_DS_READ_TR16:
    case IR_GLOBAL_LOAD_TR64:
    case IR_GLOBAL_LOAD_TR128: return select_transposing_load(selector, value);
    case IR_GWS_INIT:
    case IR_GWS_BARRIER:
    case IR_GWS_SEMA_BR:
    case IR_GWS_SEMA_P:
    case IR_GWS_SEMA_V:
    case IR_GWS_SEMA_RELEASE_ALL: select_global_wave_sync(selector, value); break;
    case IR_LOAD_TO_LDS: select_load_to_lds(selector, value); break;
    case IR_BUFFER_LOAD_TO_LDS: select_buffer_load_to_lds(selector, value); break;
    case IR_FENCE:
        describe_access(emit(selector, OP_ATOMIC_FENCE, 0, 0, NULL), &value->access);
        break;
    case IR_BARRIER: select_barrier(selector); break;
    case IR_WAVE_BARRIER:
    case IR_SCHED_BARRIER: emit(selector, OP_SCHED_BARRIER, 0, 0, NULL); break;
    case IR_END_WAVE: emit(selector, OP_END_WAVE, 0, 0, NULL); break;
    case IR_DEBUG_TRAP:
    case IR_TRAP: select_trap(selector, value); break;
    default:
        return has_instruction_row(value->op) ? select_from_row(selector, value)
                                              : select_direct(selector, value);
    }
    return operand_none();
}

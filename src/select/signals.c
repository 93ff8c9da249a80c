// Traps, as AMDGPUUsage's trap handler ABI has them, the clocks, and where a wave is.
#include "isa/hardware_registers.h"
#include "select/intrinsics.h"

enum {
    IMPLICIT_QUEUE_POINTER = 200,

    MESSAGE_INTERRUPT = 1,
    MESSAGE_GET_DOORBELL = 128,
    MESSAGE_GET_REAL_TIME = 131,
    DOORBELL_MASK = 0x3FF,
    QUEUE_WAVE_ABORT = 0x400,
    HALT_FATALLY = 5,

    SHORT_CYCLE_COUNTER = HARDWARE_FIELD(HARDWARE_REGISTER_CYCLES, 0, 20),
    CYCLES_LOW = HARDWARE_FIELD(HARDWARE_REGISTER_CYCLES, 0, 32),
    CYCLES_HIGH = HARDWARE_FIELD(HARDWARE_REGISTER_CYCLES_HIGH, 0, 32),
};

// The chips that have no aperture registers cannot ask for their doorbell either.
bool trap_needs_queue(const Selector *selector) {
    return selector->ir->module->settings->os == OS_AMDHSA &&
           !chip_has(selector->chip, FEATURE_APERTURE_REGISTERS);
}

// The trap does not return, so whatever s[0:1] held may be lost.
static void pass_queue_to_handler(Selector *selector) {
    Operand queue = selector->inputs[INPUT_QUEUE_PTR];
    if (selector->ir->module->settings->code_object_version >= 5) {
        Operand low = load_implicit_argument(selector, IMPLICIT_QUEUE_POINTER);
        queue =
            join_pair(selector, low, load_implicit_argument(selector, IMPLICIT_QUEUE_POINTER + 4));
    }
    Operand pair = operand_physical(REG_SGPR0, 2);
    EMIT(selector, OP_S_MOV_B64, 1, pair, queue);
    Inst *trap = EMIT(selector, OP_S_TRAP, 0, operand_constant(TRAP_ID_ABORT), pair);
    trap->source_count = 1;
    trap->extra_count = 1;
}

// What the handler would have done, for chips on which s_trap may do nothing.
static void abort_queue(Selector *selector) {
    Operand doorbell = ALU(selector, OP_S_SENDMSG_RTN_B32, operand_constant(MESSAGE_GET_DOORBELL));
    doorbell = compute(selector, IR_AND, doorbell, operand_constant(DOORBELL_MASK));
    set_m0(selector, compute(selector, IR_OR, doorbell, operand_constant(QUEUE_WAVE_ABORT)));
    EMIT(selector, OP_S_SENDMSG, 0, operand_constant(MESSAGE_INTERRUPT));
    EMIT(selector, OP_S_SETHALT, 0, operand_constant(HALT_FATALLY));
    emit(selector, OP_END_WAVE, 0, 0, NULL); // In case a debugger lets the wave go on.
}

void select_trap(Selector *selector, const Value *value) {
    bool has_handler = selector->ir->module->settings->os == OS_AMDHSA;
    if (value->op == IR_DEBUG_TRAP) {
        if (has_handler)
            EMIT(selector, OP_S_TRAP, 0, operand_constant(TRAP_ID_DEBUG));
    } else if (!has_handler) {
        emit(selector, OP_END_WAVE, 0, 0, NULL);
    } else if (trap_needs_queue(selector)) {
        pass_queue_to_handler(selector);
    } else {
        EMIT(selector, OP_S_TRAP, 0, operand_constant(TRAP_ID_ABORT));
        if (chip_has(selector->chip, FEATURE_BUG_TRAP_2_IS_NOP))
            abort_queue(selector);
    }
}

static Operand read_hardware_field(Selector *selector, uint32_t field) {
    return ALU(selector, OP_S_GETREG_B32, operand_constant(field));
}

// If the high half changed between its two readings, the low half was 0 at some moment in between.
static Operand read_split_cycle_counter(Selector *selector) {
    Operand before = read_hardware_field(selector, CYCLES_HIGH);
    Operand low = read_hardware_field(selector, CYCLES_LOW);
    Operand high = read_hardware_field(selector, CYCLES_HIGH);
    ALU(selector, OP_S_CMP_EQ_U32, before, high);
    return join_pair(selector, ALU(selector, OP_S_CSELECT_B32, low, operand_constant(0)), high);
}

Operand select_counter(Selector *selector, const Value *value) {
    const Chip *chip = selector->chip;
    Opcode opcode = value->op == IR_CYCLE_COUNTER ? OP_S_MEMTIME : OP_S_MEMREALTIME;
    if (chip_has_opcode(chip, opcode))
        return emit_alu(selector, opcode, 0, NULL);
    if (value->op == IR_STEADY_COUNTER) // It is defined to be 0 where there is no such clock.
        return chip_has_opcode(chip, OP_S_SENDMSG_RTN_B64)
                   ? ALU(selector, OP_S_SENDMSG_RTN_B64, operand_constant(MESSAGE_GET_REAL_TIME))
                   : operand_constant64(0);
    if (chip_has(chip, FEATURE_SPLIT_CYCLE_COUNTER))
        return read_split_cycle_counter(selector);
    return join_pair(selector, read_hardware_field(selector, SHORT_CYCLE_COUNTER),
                     operand_constant(0));
}

Operand select_program_counter(Selector *selector) {
    Operand counter = emit_alu(selector, OP_S_GETPC_B64, 0, NULL);
    if (!chip_has(selector->chip, FEATURE_BUG_GETPC_ZERO_EXTENDS))
        return counter;
    Operand high = ALU(selector, OP_S_SEXT_I32_I16, high_dword(selector, counter));
    return join_pair(selector, low_dword(selector, counter), high);
}

Operand select_wave_id(Selector *selector, const Value *value) {
    enum {
        WAVE_ID_TTMP = 8,
        WAVE_ID_SHIFT = 25,
        WAVE_ID_BITS = 5
    };
    require_feature(selector, value, FEATURE_WORKGROUP_IDS_IN_TTMPS);
    return extract_bits(selector, operand_physical(REG_TTMP0 + WAVE_ID_TTMP, 1), WAVE_ID_SHIFT,
                        WAVE_ID_BITS, false);
}

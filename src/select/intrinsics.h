// What the selection of the AMDGPU intrinsics shares.
#ifndef WAVELC_SELECT_INTRINSICS_H
#define WAVELC_SELECT_INTRINSICS_H

#include "select/selector.h"

// refusals.c

typedef bool ChipTest(const Chip *chip, unsigned detail);

_Noreturn void refuse_intrinsic(const Selector *selector, const Value *value, const char *reason);
// These fail unless the chip has it. The message lists the chips that do.
void require_chip(const Selector *selector, const Value *value, ChipTest *test, unsigned detail);
void require_feature(const Selector *selector, const Value *value, Feature feature);
void require_opcode(const Selector *selector, const Value *value, Opcode opcode);
// Fails with the broken rule, which the intrinsic's types or constants are to blame for.
void require_legal(const Selector *selector, const Value *value, const Inst *inst);

// intrinsics.c

void set_m0(Selector *selector, Operand word);

// buffers.c

void apply_cache_policy(const Selector *selector, Inst *inst, ValueId constant);
// For a load that reports whether its memory is resident, and writes no result where it is not.
void start_from_zeros(Selector *selector);
void select_buffer_load_to_lds(Selector *selector, const Value *value);

// data_share.c

void select_load_to_lds(Selector *selector, const Value *value);
Operand select_transposing_load(Selector *selector, const Value *value);
Operand select_lds_counter(Selector *selector, const Value *value);
Operand select_ordered_count(Selector *selector, const Value *value);
Operand select_global_ordered_add(Selector *selector, const Value *value);
void select_global_wave_sync(Selector *selector, const Value *value);

// instruction_rows.c

bool has_instruction_row(Op op);
Operand select_from_row(Selector *selector, const Value *value);
// The VGPR for a tied source, which costs no instruction if the value is undefined.
Operand old_value_of(Selector *selector, ValueId id);

// cross_lane.c

Operand select_dpp_move(Selector *selector, const Value *value);
Operand select_lane_swap(Selector *selector, const Value *value);
Operand select_lane_read(Selector *selector, const Value *value);
Operand select_lane_write(Selector *selector, const Value *value);
Operand select_lds_shuffle(Selector *selector, const Value *value, Opcode opcode);

// active_lanes.c

Operand select_ballot(Selector *selector, const Value *value);
Operand select_inverse_ballot(Selector *selector, const Value *value);
Operand select_lane_mode(Selector *selector, const Value *value);
void select_initial_lanes(Selector *selector, const Value *value);

// signals.c

enum {
    TRAP_ID_ABORT = 2,
    TRAP_ID_DEBUG = 3,
};

bool trap_needs_queue(const Selector *selector);
void select_trap(Selector *selector, const Value *value);
Operand select_counter(Selector *selector, const Value *value);
Operand select_program_counter(Selector *selector);
Operand select_wave_id(Selector *selector, const Value *value);

#endif

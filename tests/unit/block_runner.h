// Runs a straight block of ALU instructions with the simulator's semantics. Its operands may be
// temporaries, and it may have COPY and IMPLICIT_DEF.
#ifndef WAVELC_TESTS_BLOCK_RUNNER_H
#define WAVELC_TESTS_BLOCK_RUNNER_H

#include "isa/inst.h"

enum {
    MAX_RUN_TEMPS = 128
};

typedef uint32_t RegisterValue[2][64]; // By dword and lane. A scalar is in the first lane.

void set_up_runner(const Chip *chip, Arena *arena);
bool runner_knows(Opcode opcode);
// The seed decides the registers and the mode at the start. The last instruction is not run: each
// of its extra operands gets its final value in `results`.
void run_block(const Inst *insts, uint32_t count, uint64_t seed, RegisterValue *results);

#endif

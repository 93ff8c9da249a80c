// Which physical registers an instruction touches, and which are live where.
#ifndef WAVELC_MIR_LIVE_REGISTERS_H
#define WAVELC_MIR_LIVE_REGISTERS_H

#include "base/bitset.h"
#include "mir/mir.h"

typedef struct RegisterSet {
    uint64_t words[BITSET_WORDS(REG_COUNT)];
} RegisterSet;

// These ignore an operand that is not a physical register.
void register_set_add(RegisterSet *set, Operand operand);
bool register_set_overlaps(const RegisterSet *set, Operand operand);
// Returns whether `set` grew.
bool register_set_merge(RegisterSet *set, const RegisterSet *other);

// The register that one IMPLICIT_ bit stands for.
Operand implicit_register(const Chip *chip, unsigned implicit_bit);

// Whether operand `index`, counted from the first result, is written rather than read.
static inline bool inst_writes_operand(const Inst *inst, uint32_t index) {
    if (index < inst->def_count + inst->source_count)
        return index < inst->def_count;
    Operand extra = inst->operands[index];
    return operand_is_register(extra) && (extra.flags & REGISTER_IMPLICIT_DEF);
}

// Implicit registers are included, and REGISTER_UNDEF sources are not.
void add_registers_read(const Chip *chip, const Inst *inst, RegisterSet *set);
void add_registers_written(const Chip *chip, const Inst *inst, RegisterSet *set);

// Turns what is live after an instruction into what is live before it. Writing 16 bits of a
// register does not end its life.
void step_registers_backward(const Chip *chip, const Inst *inst, RegisterSet *live);

// What is live into each block along the linear graph, with what a MIR file's `liveins` declare.
// Lanes are not told apart, so this is exact for SGPRs only. The array is in the scratch arena.
RegisterSet *find_live_registers(const MirFunction *function);
// The same, but quicker, and what it says of vector registers means nothing.
RegisterSet *find_live_scalars(const MirFunction *function);
RegisterSet registers_live_out(const MirFunction *function, const RegisterSet *live_in,
                               BlockId block);

#endif

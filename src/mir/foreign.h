// The opcodes of llc that wavelc has no row for. A MIR file may use them, and they become
// OP_FOREIGN.
#ifndef WAVELC_MIR_FOREIGN_H
#define WAVELC_MIR_FOREIGN_H

#include "mir/mir.h"

enum {
    FOREIGN_KNOWN = 1 << 0,
    FOREIGN_TERMINATOR = 1 << 1,
    FOREIGN_ENDS_FLOW = 1 << 2,
    FOREIGN_NO_CODE = 1 << 3,
    FOREIGN_CALL = 1 << 4,
};

// The FOREIGN_ traits of a name, or 0 if llc has no such opcode.
unsigned find_foreign_opcode(String name);
// The same for an instruction; 0 unless it is OP_FOREIGN.
unsigned foreign_traits(const MirFunction *function, const Inst *inst);

// The rule that an instruction breaks, if it is one that llc's verifier does not know. Tests
// written for llc break these, for instance by sharing a function between generations.
const char *rule_that_llc_tolerates(const Chip *chip, const Inst *inst);

// For a function that is to be emitted: drops what makes no code, turns calls into instructions,
// and fails on any other OP_FOREIGN, and on a rule that was tolerated.
void lower_foreign_insts(MirFunction *function);

#endif

// The machine IR in LLVM's MIR syntax. What LLVM has no syntax for is in comments, so that llc can
// read a function once its registers are allocated, and wavelc can read it at any stage.
#ifndef WAVELC_MIR_PRINT_H
#define WAVELC_MIR_PRINT_H

#include "mir/mir.h"

// One YAML document, from "---" to "...".
void print_mir(const MirFunction *function, Buffer *out);

// One instruction, without indentation or newline. It need not be legal.
void print_mir_inst(const MirFunction *function, const Inst *inst, Buffer *out);

#endif

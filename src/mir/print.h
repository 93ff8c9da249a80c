// The machine IR in LLVM's MIR syntax. What LLVM has no syntax for is in comments, so that llc can
// read a function once its registers are allocated, and wavelc can read it at any stage.
#ifndef WAVELC_MIR_PRINT_H
#define WAVELC_MIR_PRINT_H

#include "mir/mir.h"

// One YAML document, from "---" to "...".
void print_mir(const MirFunction *function, Buffer *out);

// One instruction, without indentation or newline. It need not be legal.
void print_mir_inst(const MirFunction *function, const Inst *inst, Buffer *out);

// "@name", quoted if it must be.
void print_global_name(String name, Buffer *out);

// The document of IR that goes before the functions, without comments. Given the module that was
// read from the text, each function's body is left empty.
void print_mir_module(String text, const Module *module, Buffer *out);

#endif

// One instruction in the assembly syntax of llvm-mc.
#ifndef WAVELC_ISA_ASSEMBLY_H
#define WAVELC_ISA_ASSEMBLY_H

#include "isa/inst.h"

// How to print the operands that only a compiler can name: blocks and symbols.
typedef struct {
    void (*print)(const void *context, Operand operand, Buffer *out);
    const void *context;
} TargetPrinter;

// Prints without indentation or newline. ENCODING_DUAL_Y starts with " :: ", so that it can follow
// its X on one line. `targets` may be NULL if the instruction has no block or symbol.
void print_inst(const Chip *chip, const Inst *inst, const TargetPrinter *targets, Buffer *out);

// For example "s[4:5]", "vcc_lo" or "v7".
void print_register(const Chip *chip, unsigned reg, unsigned dwords, Buffer *out);

// Parses one instruction, and returns how many Insts it is: 2 for dual issue, else 1.
// `position` is where `text` starts in the input, for errors.
unsigned parse_inst(const Chip *chip, String text, SourcePos position, InstBuffer parsed[2],
                    Failure *failure);

#endif

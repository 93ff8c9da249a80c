// Random blocks of legal ALU instructions, each kind shaped so that one peephole often fires.
// A block ends in an S_ENDPGM whose extra operands are the registers that count as its results.
#ifndef WAVELC_TESTS_RANDOM_SEQUENCE_H
#define WAVELC_TESTS_RANDOM_SEQUENCE_H

#include "mir/mir.h"

typedef struct {
    uint64_t seed;
    MirFunction *function;    // With one empty block. Its form decides the kind of registers.
    const IndexList *opcodes; // The ALU opcodes to draw from.
} Generator;

void generate_for_shrinking(Generator *generator);
void generate_for_exec_masking(Generator *generator);
void generate_for_subwords(Generator *generator);
void generate_for_constant_shifts(Generator *generator);

#endif

// Passes from machine IR to machine IR that make it shorter or quicker.
#ifndef WAVELC_PEEPHOLE_PASSES_H
#define WAVELC_PEEPHOLE_PASSES_H

#include "mir/mir.h"

void fold_constant_shifts(MirFunction *function);
void merge_half_loads(MirFunction *function);
void pair_lds_accesses(MirFunction *function);
void fold_dpp_moves(MirFunction *function);
void fold_subword_selects(MirFunction *function);
void drop_repeated_constants(MirFunction *function);
void fold_branches(MirFunction *function);
void optimise_exec_masking(MirFunction *function);
void shrink_instructions(MirFunction *function);

#endif

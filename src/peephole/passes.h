// Passes from machine IR to machine IR that make it shorter or quicker.
#ifndef WAVELC_PEEPHOLE_PASSES_H
#define WAVELC_PEEPHOLE_PASSES_H

#include "mir/mir.h"

void fold_branches(MirFunction *function);

#endif

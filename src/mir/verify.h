// Checks the promises of mir.h that apply to the function's form.
#ifndef WAVELC_MIR_VERIFY_H
#define WAVELC_MIR_VERIFY_H

#include "mir/mir.h"

// Fails with the pass, the broken rule and the instruction. `after_pass` is NULL for input.
void verify_mir(const MirFunction *function, const char *after_pass);

#endif

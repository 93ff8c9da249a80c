// Instruction selection: from legal IR with a wave plan to machine IR in SSA form.
#ifndef WAVELC_SELECT_SELECT_H
#define WAVELC_SELECT_SELECT_H

#include "mir/mir.h"

MirFunction *select_instructions(Function *function);

#endif

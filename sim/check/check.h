// The checks of waits and hazards. They watch the path that each wave takes and change nothing.
#ifndef WAVELC_SIM_CHECK_H
#define WAVELC_SIM_CHECK_H

#include "machine/machine.h"

Observer checking_observer(Machine *machine);

#endif

// MIR's words for the operand of s_delay_alu. Each returns false, having done nothing, if the
// operand is to be a plain number.
#ifndef WAVELC_MIR_DELAY_NAMES_H
#define WAVELC_MIR_DELAY_NAMES_H

#include "base/buffer.h"
#include "mir/scanner.h"

bool print_delay_name(uint32_t delay, Buffer *out);
bool scan_delay_name(Scanner *scanner, int64_t *delay);

#endif

// Runs one of LLVM's programs as the judge of a test.
#ifndef WAVELC_TESTS_LLVM_TOOL_H
#define WAVELC_TESTS_LLVM_TOOL_H

#include "isa/chip.h"

// Gives the shell command `input` to read, and returns what it printed, in the arena of `input`.
// The test fails if the command cannot be started.
char *run_tool(Buffer *input, const char *format, ...) PRINTF_LIKE(2);
// The chip that -mcpu and -mattr name. The test fails if there is none.
Chip chip_for_test(const char *cpu, const char *attributes);

#endif

// Errors and warnings, on standard error.
#ifndef WAVELC_TOOLS_MESSAGES_H
#define WAVELC_TOOLS_MESSAGES_H

#include "wavelc.h"

#include <stdio.h>

// Control characters of the input must not reach a terminal, nor a name's newline start a line.
void print_harmless(const char *text, size_t length, FILE *out);

_Noreturn void exit_with_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// As "file:line:column: error: cause", then the line of `input` and a caret.
void print_diagnostic(const char *file_name, const char *input,
                      const wavelc_diagnostic *diagnostic);

#endif

// C's and OpenCL's printf formats, applied to the arguments as a kernel has packed them.
#ifndef WAVELC_SIM_FORMAT_H
#define WAVELC_SIM_FORMAT_H

#include "base/buffer.h"
#include "data/bytes.h"

#include <stdio.h>

typedef struct {
    Bytes rest;
    // OpenCL gives the size of each. Without these, all are padded to multiples of 8 bytes.
    const IndexList *sizes;
    uint32_t taken;
} PrintArguments;

// A string that lies in the arguments itself. Its bytes are NULL if there is none.
String take_printed_string(PrintArguments *arguments);
uint64_t take_printed_word(PrintArguments *arguments); // 0 if there is none.

// Returns the number of bytes. A conversion that is unknown, or has no argument left, is shown as
// it is written.
uint32_t print_formatted(Arena *arena, FILE *stream, String format, PrintArguments arguments);

#endif

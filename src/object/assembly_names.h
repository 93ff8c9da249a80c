// Names as an assembler must be given them.
#ifndef WAVELC_OBJECT_ASSEMBLY_NAMES_H
#define WAVELC_OBJECT_ASSEMBLY_NAMES_H

#include "base/buffer.h"

void print_quoted_name(String name, Buffer *out);

// These use quotes only if the assembler would otherwise take the name for something else.
void print_symbol(String name, Buffer *out);
void print_symbol_operand(String name, Buffer *out); // Of an instruction.
void print_section_name(String name, Buffer *out);   // It is not empty.

#endif

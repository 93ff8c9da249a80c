// The instructions of an ELF file, as text.
#ifndef WAVELC_OBJECT_DISASSEMBLE_H
#define WAVELC_OBJECT_DISASSEMBLE_H

#include "base/buffer.h"

// Takes a code object or a relocatable object from any compiler, and trusts nothing in it.
void disassemble_object(Arena *arena, String object, Buffer *out);

#endif

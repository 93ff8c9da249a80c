// The metadata note, from which a runtime learns how to launch each kernel.
#ifndef WAVELC_OBJECT_METADATA_H
#define WAVELC_OBJECT_METADATA_H

#include "object/document.h"
#include "object/program.h"

void write_metadata(const Program *program, DocumentSyntax syntax, Buffer *out);

// For example "amdgcn-amd-amdhsa--gfx942:xnack-".
String target_name(const Program *program);

#endif

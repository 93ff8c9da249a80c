// Whole files in and out. An error names the file and unwinds through the arena's Failure.
#ifndef WAVELC_SIM_FILES_H
#define WAVELC_SIM_FILES_H

#include "base/arena.h"
#include "bytes.h"

enum {
    MAX_FILE_BYTES = 1 << 30
};

Bytes read_whole_file(Arena *arena, const char *path);
void write_whole_file(Failure *failure, const char *path, Bytes contents);

#endif

// Where the program's own source has each instruction. Every value and machine instruction keeps
// the position in the input that it came from, so the passes know nothing of this: the reader notes
// a location for each position that has `!dbg`, and the writer of line tables asks for them.
#ifndef WAVELC_IR_DEBUG_INFO_H
#define WAVELC_IR_DEBUG_INFO_H

#include "ir/module.h"

typedef struct {
    String directory; // Empty if there is none, or if the name starts at the root.
    String name;      // Never empty. Neither has a zero byte.
    String path;      // The two joined.
} SourceFile;

typedef struct {
    const SourceFile *file;
    uint32_t line; // 0 for code that belongs to no one line.
    uint32_t column;
} DebugLocation;

typedef struct {
    SourcePos position;
    uint32_t location;
    uint32_t next; // In its list.
} LocatedPosition;

typedef struct DebugInfo {
    VEC(const SourceFile *) files;
    StringMap file_numbers; // By path.
    VEC(DebugLocation) locations;
    // A list for each short stretch of the input. Unlike a hash table, this is used in order.
    IndexList first_positions;
    VEC(LocatedPosition) positions; // Item 0 is unused.
} DebugInfo;

// Files and locations have numbers from 1, which mean nothing outside their module.
uint32_t add_source_file(Module *module, String directory, String name);
uint32_t add_source_location(Module *module, uint32_t file, uint32_t line, uint32_t column);
void set_source_location(Module *module, SourcePos position, uint32_t location);

// NULL if the position has none. A function's own position has the line at which its body opens,
// if it is to have a line table. The pointer is good until another body is read.
const DebugLocation *source_location(const Module *module, SourcePos position);

#endif

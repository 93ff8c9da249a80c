// Reads LLVM's MIR files: those written for llc, and those that print_mir writes. Errors unwind
// through the arena's Failure.
#ifndef WAVELC_MIR_READ_H
#define WAVELC_MIR_READ_H

#include "mir/mir.h"

typedef struct {
    String input;
    String module_text; // Empty if the file has no IR; the module then has an empty function each.
    Module *module;
    VEC(String) documents; // By GlobalId. Empty where the file has no machine function.
} MirFile;

static inline bool mir_file_has_function(const MirFile *file, GlobalId id) {
    return id < file->documents.count && file->documents.items[id].length != 0;
}

// Reads the IR module and finds the functions. The input must outlive the result.
MirFile *read_mir_file(Arena *arena, String input, const Settings *settings);

// The result has the right operands for its opcodes, and is yet to be verified.
MirFunction *read_mir_function(const MirFile *file, GlobalId id, const Chip *chip, Arena *arena,
                               Arena *scratch);

#endif

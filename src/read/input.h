// One of the files that a module is read from. All of them put their types and globals into that
// module, but each looks names up among its own.
#ifndef WAVELC_READ_INPUT_H
#define WAVELC_READ_INPUT_H

#include "ir/function.h"

typedef struct Input {
    String bytes;    // They must outlive the module, and need not end in a zero.
    SourcePos start; // The position of the first of them.
    bool is_library;
    String default_attributes; // As in wavelc_options.

    // The rest is filled by reading.
    StringMap names; // To their globals, except in a library of bitcode: see find_library_global.
    uint32_t waiting_globals; // How many such a library may yet add to the module.
    // What it takes to come back for bodies: the first for text, the second for bitcode.
    struct ReaderState *text;
    struct Bitcode *bitcode;
} Input;

// Adds the input's globals to the module. A library of bitcode adds each when it is first named.
void read_input(Module *module, Input *input);
// The library's global of this name, or 0.
GlobalId find_library_global(const Input *library, String name);
// Gives a library's variable its contents, if it has yet to get them. Once for each.
void complete_library_variable(Module *module, GlobalId id);

// The body as the input has it. Until the inputs are linked no chip is known: with NULL for it, the
// body shows what it calls and names, but its inline assembly is neither checked nor usable.
Function *read_plain_body(const Module *module, GlobalId id, const Chip *chip, Arena *arena,
                          Arena *scratch);

// Reads the inputs into an empty module. It leaves the last two arenas to be emptied.
void link_inputs(Module *module, Input *inputs, uint32_t count, Arena *bodies, Arena *scratch);

// Gives a function the chip, features and denormal modes of `model`, or no target if that is NULL.
void inherit_target(Module *module, Global *function, const Global *model);

// What a mention of this global means, once linking and aliases have had their say.
static inline GlobalId final_global(const Module *module, GlobalId id) {
    const Global *global = module_global(module, id);
    if (global->replacement)
        global = module_global(module, id = global->replacement);
    return global->aliasee ? global->aliasee : id;
}

// Of the mark that some editors put at the start of UTF-8 text. It is 0 if there is none.
static inline uint32_t byte_order_mark_length(String text) {
    static const char mark[] = "\xEF\xBB\xBF";
    return string_starts_with(text, mark) ? sizeof mark - 1 : 0;
}

#endif

#include "read/read.h"

#include "read/bitcode/decoder.h"
#include "read/parser.h"

bool is_bitcode(String input) {
    return string_starts_with(input, BITCODE_MAGIC) || string_starts_with(input, WRAPPER_MAGIC);
}

Module *read_module(Arena *arena, String input, SourcePos start, const Settings *settings) {
    if (input.length > MAX_INPUT_BYTES)
        fail_at(arena->failure, start, "the input has %u bytes, and the limit is %d", input.length,
                MAX_INPUT_BYTES);
    Module *module = NEW(arena, Module);
    *module = (Module){.arena = arena, .settings = settings};
    vec_push(arena, &module->globals, (Global){0});
    if (is_bitcode(input))
        decode_module(module, input, start);
    else
        parse_module(module, input, start);
    return module;
}

Function *read_function(const Module *module, GlobalId id, const Chip *chip, Arena *arena,
                        Arena *scratch) {
    Function *function = ir_new_function(module, module_global(module, id), chip, arena, scratch);
    if (module->bitcode)
        decode_function(function, id);
    else
        parse_function(function, id);
    return function;
}

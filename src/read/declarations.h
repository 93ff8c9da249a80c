// Types and globals within the readers' limits, whatever form they were read in.
#ifndef WAVELC_READ_DECLARATIONS_H
#define WAVELC_READ_DECLARATIONS_H

#include "read/input.h"

enum {
    MAX_NESTING = 256, // Of types and constants.
    MAX_ALIGNMENT = 1 << 30,
    MAX_VARIABLE_BYTES = 1 << 30,
    MAX_INITIALISED_BYTES = 1 << 28, // Of all variables together.
    MAX_INPUT_BYTES = 1 << 30,
    MAX_ADDRESS_SPACE = MAX_TYPE_WIDTH,
};

// These give TYPE_OPAQUE if a member is. Named types can nest without nesting in the input, so
// `depths` keeps each aggregate's depth. It starts empty.
Type limited_struct_type(Module *module, IndexList *depths, const Type *members, uint32_t count,
                         bool packed, SourcePos position);
Type limited_array_type(Module *module, IndexList *depths, Type element, uint64_t count,
                        SourcePos position);
Type checked_vector_type(Failure *failure, Type element, uint64_t length, SourcePos position);

// From LLVM's number for it.
Convention numbered_convention(Failure *failure, uint64_t number, SourcePos position);

// The name of a global that has only a number.
String numbered_global_name(Arena *arena, uint32_t number);
GlobalId append_global(Module *module, Input *input, String name, SourcePos position);
// Marks it dso_local if its linkage or visibility implies that.
void infer_dso_local(Global *global);

// `target` is a value of `constants`.
void set_aliasee(Global *alias, const Function *constants, ValueId target, SourcePos position);
// Leads each alias straight to what it stands for in the end.
void resolve_aliases(Module *module);

// The size of a variable's initialiser.
uint64_t checked_variable_size(const Module *module, const Global *variable);
// Zeroed room for the initialiser. `total` counts the bytes of those that the module has so far.
uint8_t *new_contents(const Module *module, const Global *variable, uint64_t size, uint64_t *total);
// Gives the variable these bytes, unless they are all zero and stay so.
void set_contents(Global *variable, const uint8_t *contents, uint64_t size);

// The flag that a string attribute gives to a parameter, or 0.
static inline uint32_t flag_of_key(String key) {
    return string_is(key, "amdgpu-hidden-argument") ? PARAMETER_HIDDEN : 0;
}

#endif

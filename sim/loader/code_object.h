// An AMDHSA code object, loaded and relocated as a runtime would. Every offset and size in the file
// is checked before it is used.
#ifndef WAVELC_SIM_CODE_OBJECT_H
#define WAVELC_SIM_CODE_OBJECT_H

#include "data/files.h"
#include "isa/chip.h"

#include <jansson.h>

typedef struct {
    uint64_t start; // An offset into the image, like a symbol's value.
    uint64_t end;
    bool writable;
    bool executable;
} Segment;

typedef struct {
    const char *name;
    uint64_t value;
    bool is_function;
} Symbol;

typedef struct {
    const char *path;
    Arena *arena;
    Chip chip; // The wave size is each kernel's own affair.
    uint64_t address;
    Bytes image;
    VEC(Segment) segments;
    VEC(Symbol) symbols;
    json_t *kernels; // The metadata of each.
    json_t *printf_formats;
} CodeObject;

// The object keeps pointers into `file`, which was read from `path`.
CodeObject load_code_object(Arena *arena, const char *path, Bytes file, uint64_t address);
_Noreturn void refuse_code_object(const CodeObject *object, const char *format, ...) PRINTF_LIKE(2);

// Each gives NULL if there is none.
const Segment *segment_holding(const CodeObject *object, uint64_t offset, uint64_t size);
const Symbol *symbol_named(const CodeObject *object, const char *name);
const Symbol *function_before(const CodeObject *object, uint64_t offset);

#endif

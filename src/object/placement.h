// Which globals are written out, and in which sections. Assembly and objects agree through this.
#ifndef WAVELC_OBJECT_PLACEMENT_H
#define WAVELC_OBJECT_PLACEMENT_H

#include "object/program.h"

// In the order of a loaded code object.
typedef enum {
    SECTION_NOTE,
    SECTION_READ_ONLY,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_ZEROED,
    SECTION_NOT_LOADED,
} SectionKind;

typedef struct {
    String name;
    SectionKind kind;
} Placement;

Placement standard_section(SectionKind kind);
// Of a function or a variable. Fails if the global is too large or too aligned for a file.
Placement place_global(const Program *program, const Global *global);

bool is_written_variable(const Program *program, GlobalId id);
// The function or variable behind an alias that is written out, or 0 for any other global.
GlobalId written_aliasee(const Program *program, GlobalId id);
// Fails for a global that a relocation cannot refer to, such as a variable in LDS.
void check_has_address(const Program *program, GlobalId id);

static inline bool has_descriptors(const Program *program) {
    return program->module->settings->os == OS_AMDHSA;
}

// "NAME.kd"
String descriptor_name(const Program *program, const Global *kernel);
// A kernel's descriptor refers to its code, so the loader must not bind that name elsewhere.
Visibility symbol_visibility(const Program *program, const Global *global);

// What follows the last function: `word` until a multiple of `1 << log2_align`, then `count` more.
typedef struct {
    uint32_t word;
    unsigned log2_align;
    unsigned count;
} EndPadding;

EndPadding end_padding(const Program *program);

// Fails if the variables would make the file too large.
void check_stored_size(const Program *program);

#endif

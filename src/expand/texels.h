// The data of an image access, or of a buffer access that converts by a format: up to four
// components of 16 or 32 bits, and how they lie in registers.
#ifndef WAVELC_EXPAND_TEXELS_H
#define WAVELC_EXPAND_TEXELS_H

#include "expand/expander.h"

enum {
    MAX_COMPONENTS = 4
};

typedef struct {
    Type type;
    unsigned count;
    bool is_half;
    bool has_status; // `type` is the first member of the result, and an i32 follows.
    unsigned dwords; // The registers of the components.
} Texel;

Texel describe_texel(Expander *pass, const Value *access, Type type);
// As the instruction takes it, with `count` components.
ValueId *texel_to_dwords(Expander *pass, const Texel *texel, ValueId data);
// `registers` holds `count` components and then the status. Any other components are undefined.
ValueId texel_from_registers(Expander *pass, const Texel *texel, Type result, ValueId registers);
void set_component_count(const Expander *pass, Texel *texel, unsigned count);

#endif

#include "ir/op.h"

enum {
    PURE = PROPERTY_PURE,
    REMOVABLE = PROPERTY_REMOVABLE,
    COMMUTATIVE = PROPERTY_COMMUTATIVE,
    ELEMENTWISE = PROPERTY_ELEMENTWISE,
    TERMINATOR = PROPERTY_TERMINATOR,
    READS_MEMORY = PROPERTY_READS_MEMORY,
    WRITES_MEMORY = PROPERTY_WRITES_MEMORY,
    SIDE_EFFECT = PROPERTY_SIDE_EFFECT,
    CONVERGENT = PROPERTY_CONVERGENT,
    DIVERGENT = PROPERTY_DIVERGENT,
    UNIFORM = PROPERTY_UNIFORM,
    FAMILY = PROPERTY_FAMILY,
};

const OpInfo op_table[IR_OP_COUNT] = {
#define OP(name, spelling, properties) {spelling, ""},
#define INTRINSIC(name, spelling, signature, properties) {spelling, signature},
#include "ir/ops.def"
#undef OP
#undef INTRINSIC
};

const uint16_t op_properties[IR_OP_COUNT] = {
#define OP(name, spelling, properties) properties,
#define INTRINSIC(name, spelling, signature, properties) properties,
#include "ir/ops.def"
};

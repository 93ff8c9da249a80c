#include "isa/opcode_notation.h"

// What follows from the format need not be in each row.
#define IS_VECTOR(format) ((format) >= FORMAT_VOP1)
#define COST_OF_FORMAT(format)                                                                     \
    ((format) <= FORMAT_SOPP    ? COST_SALU                                                        \
     : (format) == FORMAT_SMEM  ? COST_SMEM                                                        \
     : (format) <= FORMAT_VOP3P ? COST_VALU                                                        \
     : (format) == FORMAT_DS    ? COST_LDS                                                         \
                                : COST_VMEM)
#define BYTE_OF(traits, shift) ((uint8_t)((uint64_t)(traits) >> (shift)))
#define ROW_COST(format, traits)                                                                   \
    (BYTE_OF(traits, COST_SHIFT)          ? BYTE_OF(traits, COST_SHIFT)                            \
     : ((traits) & OPCODE_TRANSCENDENTAL) ? COST_TRANS                                             \
                                          : COST_OF_FORMAT(format))
#define ROW_USES(format, traits)                                                                   \
    (BYTE_OF(traits, USES_SHIFT) |                                                                 \
     (IS_VECTOR(format) && !((traits) & IGNORES_EXEC) ? IMPLICIT_EXEC : 0))

const OpcodeInfo opcode_table[OP_COUNT] = {
#define OPCODE(name, row_format, numbers, traits, ...)                                             \
    [OP_##name] = {.format = FORMAT_##row_format,                                                  \
                   .flags = (uint32_t)(traits),                                                    \
                   .implicit_defs = BYTE_OF(traits, DEFS_SHIFT),                                   \
                   .implicit_uses = ROW_USES(FORMAT_##row_format, traits),                         \
                   .cost = ROW_COST(FORMAT_##row_format, traits),                                  \
                   numbers,                                                                        \
                   __VA_ARGS__},
#include "isa/opcodes.def"
#undef OPCODE
};

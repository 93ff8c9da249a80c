// The operations of the IR and their properties. The rows are in ops.def.
#ifndef WAVELC_IR_OP_H
#define WAVELC_IR_OP_H

#include "base/common.h"

typedef enum {
#define OP(name, ...) IR_##name,
#define INTRINSIC(name, ...) IR_##name,
#include "ir/ops.def"
#undef OP
#undef INTRINSIC
    IR_OP_COUNT
} Op;

enum {
    PROPERTY_PURE = 1 << 0, // Depends on its operands alone: may be merged, moved or speculated.
    PROPERTY_REMOVABLE = 1 << 1,   // Not pure, but may be dropped when unused.
    PROPERTY_COMMUTATIVE = 1 << 2, // In its first two operands.
    PROPERTY_ELEMENTWISE = 1 << 3, // On vectors it works element by element; scalars are shared.
    PROPERTY_TERMINATOR = 1 << 4,
    PROPERTY_READS_MEMORY = 1 << 5,
    PROPERTY_WRITES_MEMORY = 1 << 6,
    PROPERTY_SIDE_EFFECT = 1 << 7,
    PROPERTY_CONVERGENT = 1 << 8, // The set of lanes that runs it together must not change.
    PROPERTY_DIVERGENT = 1 << 9,  // Differs between lanes whatever its operands are.
    PROPERTY_UNIFORM = 1 << 10,   // The same in all lanes whatever its operands are.
    PROPERTY_FAMILY = 1 << 11,    // It stands for all intrinsics whose names start so: see ops.def.
};

typedef struct {
    char spelling[40];
    char signature[18]; // Empty unless it is an intrinsic.
} OpInfo;

extern const OpInfo op_table[IR_OP_COUNT];
extern const uint16_t op_properties[IR_OP_COUNT]; // Apart, so that they take few cache lines.

static inline bool op_is(unsigned op, unsigned properties) {
    return (op_properties[op] & properties) != 0;
}

static inline bool op_is_intrinsic(unsigned op) {
    return op_table[op].signature[0] != '\0';
}

// One that reaches memory at the address in operand 0, as its `access` describes.
static inline bool op_is_access(unsigned op) {
    return op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC_RMW || op == IR_CMPXCHG;
}

static inline bool op_is_copy(unsigned op) {
    return op == IR_MEMCPY || op == IR_MEMMOVE;
}

static inline bool op_is_transfer(unsigned op) {
    return op_is_copy(op) || op == IR_MEMSET;
}

// A predicate is the set of outcomes for which it holds.
enum {
    IF_EQUAL = 1,
    IF_GREATER = 2,
    IF_LESS = 4,
    IF_UNORDERED = 8, // Of floats.
    ICMP_SIGNED = 8,  // Of integers.
};

typedef enum {
    ICMP_EQ = IF_EQUAL,
    ICMP_NE = IF_LESS | IF_GREATER,
    ICMP_UGT = IF_GREATER,
    ICMP_UGE = IF_GREATER | IF_EQUAL,
    ICMP_ULT = IF_LESS,
    ICMP_ULE = IF_LESS | IF_EQUAL,
    ICMP_SGT = ICMP_SIGNED | ICMP_UGT,
    ICMP_SGE = ICMP_SIGNED | ICMP_UGE,
    ICMP_SLT = ICMP_SIGNED | ICMP_ULT,
    ICMP_SLE = ICMP_SIGNED | ICMP_ULE,
} IntPredicate;

typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
} FloatPredicate;

// The predicate that gives the same answer when the operands change places.
static inline unsigned predicate_swapped(unsigned predicate) {
    return (predicate & ~(unsigned)(IF_LESS | IF_GREATER)) | (predicate & IF_LESS) >> 1 |
           (predicate & IF_GREATER) << 1;
}

// The predicate of an IR_ICMP or IR_FCMP that gives the opposite answer.
static inline unsigned predicate_inverted(unsigned op, unsigned predicate) {
    return predicate ^ (op == IR_FCMP ? FCMP_TRUE : IF_LESS | IF_EQUAL | IF_GREATER);
}

// Byte selectors of IR_HW_PERM. Those from 0 to 3 choose among the second operand's bytes.
enum {
    PERM_FIRST_SOURCE = 4,
    PERM_ZERO = 0x0c,
};

typedef enum {
    ATOMIC_XCHG,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_NAND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MAX,
    ATOMIC_MIN,
    ATOMIC_UMAX,
    ATOMIC_UMIN,
    ATOMIC_FADD,
    ATOMIC_FSUB,
    ATOMIC_FMAX,
    ATOMIC_FMIN,
    ATOMIC_FMAXIMUM,
    ATOMIC_FMINIMUM,
    ATOMIC_UINC_WRAP,
    ATOMIC_UDEC_WRAP,
    ATOMIC_USUB_COND,
    ATOMIC_USUB_SAT,
    ATOMIC_OP_COUNT
} AtomicOp;

enum {
    FLAG_NSW = 1 << 0,
    FLAG_NUW = 1 << 1,
    FLAG_EXACT = 1 << 2,
    FLAG_DISJOINT = 1 << 3,
    FLAG_NON_NEGATIVE = 1 << 4, // nneg
    FLAG_INBOUNDS = 1 << 5,
    FLAG_UNSIGNED_INDEX = 1 << 6, // Unlike the others it changes the meaning: never drop it.
    FLAG_NNAN = 1 << 7,
    FLAG_NINF = 1 << 8,
    FLAG_NSZ = 1 << 9,
    FLAG_ARCP = 1 << 10,
    FLAG_CONTRACT = 1 << 11,
    FLAG_AFN = 1 << 12,
    FLAG_REASSOC = 1 << 13,
    FLAG_NO_UNROLL = 1 << 14, // On a loop's branch back: llvm.loop.unroll.disable.
    // On float arithmetic inside an exact division: it needs f32 denormals, whatever the mode is.
    FLAG_KEEPS_DENORMALS = 1 << 15,
    FLAGS_FAST_MATH =
        FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC,
};

#endif

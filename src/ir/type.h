// Types are 32-bit numbers, and equal types are equal numbers. A scalar or vector type spells
// itself out in its bits, so passes make and take apart such types without a table or a lock.
// Structures and arrays are interned in the module.
#ifndef WAVELC_IR_TYPE_H
#define WAVELC_IR_TYPE_H

#include "base/buffer.h"
#include "base/map.h"
#include "ir/memory.h"

// Bits 0-3: kind. Bits 4-17: width in bits, or a pointer's address space. Bits 18-31: the number
// of elements of a vector, 0 for a scalar. An aggregate has its table index above the kind.
typedef uint32_t Type;

typedef enum {
    KIND_VOID,
    KIND_INTEGER,
    KIND_FLOAT, // IEEE: half, float, double.
    KIND_BFLOAT,
    KIND_POINTER,
    KIND_STRUCT,
    KIND_ARRAY,
    KIND_OPAQUE, // Has no size: label, metadata, token, function, a structure with no body.
    KIND_QUAD,   // fp128. As in llc it can only be moved, so no pass takes it for a float.
} TypeKind;

#define SCALAR_TYPE(kind, width) ((kind) | (width) << 4)

enum {
    MAX_TYPE_WIDTH = (1 << 14) - 1,
    MAX_VECTOR_LENGTH = (1 << 13) - 1,
    VECTOR_LENGTH_SHIFT = 18,

    TYPE_VOID = KIND_VOID,
    TYPE_OPAQUE = KIND_OPAQUE,
    TYPE_I1 = SCALAR_TYPE(KIND_INTEGER, 1),
    TYPE_I8 = SCALAR_TYPE(KIND_INTEGER, 8),
    TYPE_I16 = SCALAR_TYPE(KIND_INTEGER, 16),
    TYPE_I32 = SCALAR_TYPE(KIND_INTEGER, 32),
    TYPE_I64 = SCALAR_TYPE(KIND_INTEGER, 64),
    TYPE_F16 = SCALAR_TYPE(KIND_FLOAT, 16),
    TYPE_F32 = SCALAR_TYPE(KIND_FLOAT, 32),
    TYPE_F64 = SCALAR_TYPE(KIND_FLOAT, 64),
    TYPE_BF16 = SCALAR_TYPE(KIND_BFLOAT, 16),
    TYPE_F128 = SCALAR_TYPE(KIND_QUAD, 128),
    TYPE_V2I16 = TYPE_I16 | 2 << VECTOR_LENGTH_SHIFT,
    TYPE_V2F16 = TYPE_F16 | 2 << VECTOR_LENGTH_SHIFT,
    TYPE_V2I32 = TYPE_I32 | 2 << VECTOR_LENGTH_SHIFT,
    TYPE_V2F32 = TYPE_F32 | 2 << VECTOR_LENGTH_SHIFT,

    // Passes cannot add to the module's table, so the structures that they make are built in.
    TYPE_F32_AND_FLAG = KIND_STRUCT,          // { float, i1 }
    TYPE_F64_AND_FLAG = KIND_STRUCT | 1 << 4, // { double, i1 }
    BUILT_IN_AGGREGATES = 2,
};

// Of a vector, the kind of its elements.
static inline TypeKind type_kind(Type type) {
    return (TypeKind)(type & 15);
}

static inline bool type_is_aggregate(Type type) {
    return type_kind(type) == KIND_STRUCT || type_kind(type) == KIND_ARRAY;
}

static inline bool type_is_vector(Type type) {
    return !type_is_aggregate(type) && (type >> VECTOR_LENGTH_SHIFT) != 0;
}

// These three also hold for a vector of such elements.
static inline bool type_is_integer(Type type) {
    return type_kind(type) == KIND_INTEGER;
}

static inline bool type_is_float(Type type) {
    return type_kind(type) == KIND_FLOAT || type_kind(type) == KIND_BFLOAT;
}

static inline bool type_is_pointer(Type type) {
    return type_kind(type) == KIND_POINTER;
}

static inline bool type_is_scalar_integer(Type type) {
    return type_is_integer(type) && !type_is_vector(type);
}

static inline bool type_is_scalar_pointer(Type type) {
    return type_is_pointer(type) && !type_is_vector(type);
}

static inline bool type_has_size(Type type) {
    return type != TYPE_VOID && type != TYPE_OPAQUE;
}

static inline Type integer_type(unsigned width) {
    return SCALAR_TYPE(KIND_INTEGER, width);
}

static inline Type pointer_type(unsigned space) {
    return SCALAR_TYPE(KIND_POINTER, space);
}

// A length of 0 gives the element type itself.
static inline Type vector_type(Type element, unsigned length) {
    return element | length << VECTOR_LENGTH_SHIFT;
}

// An i32, or a vector of them.
static inline Type dwords_type(unsigned count) {
    return vector_type(TYPE_I32, count > 1 ? count : 0);
}

// The rest of the inline functions are for scalars and vectors only.

static inline Type type_element(Type type) {
    return type & (uint32_t)low_bits(VECTOR_LENGTH_SHIFT);
}

// 0 for a scalar.
static inline unsigned type_length(Type type) {
    return type >> VECTOR_LENGTH_SHIFT;
}

static inline unsigned type_address_space(Type type) {
    return type_element(type) >> 4;
}

static inline unsigned type_element_bits(Type type) {
    unsigned width = type_element(type) >> 4;
    return type_is_pointer(type) ? pointer_bits(width) : width;
}

static inline unsigned type_bits(Type type) {
    return type_element_bits(type) * MAX(type_length(type), 1);
}

// These two round up.
static inline unsigned type_bytes(Type type) {
    return (type_bits(type) + 7) / 8;
}

static inline unsigned type_dwords(Type type) {
    return (type_bits(type) + 31) / 32;
}

typedef struct {
    bool packed;
    uint32_t alignment;
    uint64_t size;
    uint64_t count;          // Of members or elements.
    const Type *members;     // An array has one: its element type.
    const uint64_t *offsets; // Of a structure's members.
} Aggregate;

// Structures are equal when their members are; their names are not kept.
typedef struct {
    VEC(Aggregate) aggregates;
    StringMap interned;
} TypeTable;

// Both fail at `position` if a member has no size, or if the result is absurdly large.
Type struct_type(Arena *arena, TypeTable *table, const Type *members, uint32_t count, bool packed,
                 SourcePos position);
Type array_type(Arena *arena, TypeTable *table, Type element, uint64_t count, SourcePos position);

extern const Aggregate built_in_aggregates[BUILT_IN_AGGREGATES];

static inline const Aggregate *type_aggregate(const TypeTable *table, Type type) {
    uint32_t index = type >> 4;
    return index < BUILT_IN_AGGREGATES ? &built_in_aggregates[index]
                                       : &table->aggregates.items[index - BUILT_IN_AGGREGATES];
}

// The members of a structure, or the elements of an array or vector.
uint64_t type_member_count(const TypeTable *table, Type type);
Type type_member(const TypeTable *table, Type type, uint64_t index);
uint64_t type_member_offset(const TypeTable *table, Type type, uint64_t index);

// In the amdgcn data layout: the bytes that a store writes, and the stride in an array.
uint64_t type_store_size(const TypeTable *table, Type type);
uint64_t type_allocated_size(const TypeTable *table, Type type);
uint32_t type_alignment(const TypeTable *table, Type type);

// In LLVM's syntax. Aggregates nested very deeply end in "...".
void print_type(const TypeTable *table, Type type, Buffer *out);
const char *type_name(Arena *arena, const TypeTable *table, Type type);

#endif

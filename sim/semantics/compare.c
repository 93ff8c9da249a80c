// Comparisons. A row's variant is the set of relations for which it is true.
#include "alu.h"

#include <math.h>

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
    ORDERED = LESS | EQUAL | GREATER,
};

// The bits of v_cmp_class's mask. Each positive class mirrors its negative.
enum {
    CLASS_SIGNALLING_NAN,
    CLASS_QUIET_NAN,
    CLASS_NEGATIVE_INFINITY,
    CLASS_NEGATIVE_NORMAL,
    CLASS_NEGATIVE_DENORMAL,
    CLASS_NEGATIVE_ZERO,
    CLASS_POSITIVE_ZERO,
};

static unsigned class_if_negative(NumberType type, double value) {
    if (isinf(value))
        return CLASS_NEGATIVE_INFINITY;
    if (value == 0)
        return CLASS_NEGATIVE_ZERO;
    return flush_denormal(type, value) == 0 ? CLASS_NEGATIVE_DENORMAL : CLASS_NEGATIVE_NORMAL;
}

static unsigned float_class(NumberType type, uint64_t bits) {
    double value = widen_float(type, bits);
    if (isnan(value))
        return is_signalling_nan(value) ? CLASS_SIGNALLING_NAN : CLASS_QUIET_NAN;
    unsigned negative = class_if_negative(type, value);
    return signbit(value) ? negative : CLASS_POSITIVE_ZERO + CLASS_NEGATIVE_ZERO - negative;
}

static bool holds(const Lanes *lanes, bool is_less, bool is_equal, bool is_greater) {
    unsigned relation = is_less * LESS | is_equal * EQUAL | is_greater * GREATER;
    return lanes->row->variant & (relation ? relation : UNORDERED);
}

// clang-format off
LANEWISE(compare_floats, u, holds(lanes, a.f < b.f, a.f == b.f, a.f > b.f))
LANEWISE(compare_signed, u, holds(lanes, a.i < b.i, a.i == b.i, a.i > b.i))
LANEWISE(compare_unsigned, u, holds(lanes, a.u < b.u, a.u == b.u, a.u > b.u))
LANEWISE(in_class, u, b.u >> float_class(lanes->row->variant, a.u) & 1)
LANEWISE(bit_is, u, (a.u >> b.u % type_bits(lanes->row->sources[0]) & 1) == lanes->row->variant)

#define COMPARE(prefix, predicate, relations, type, function, flags) \
    TYPED_ROW(prefix##_##predicate##_##type, function, flags, relations, LANE_BIT, type, type)
#define ORDERINGS(prefix, ...) \
    COMPARE(prefix, LT, LESS, __VA_ARGS__), \
    COMPARE(prefix, EQ, EQUAL, __VA_ARGS__), \
    COMPARE(prefix, LE, LESS | EQUAL, __VA_ARGS__), \
    COMPARE(prefix, GT, GREATER, __VA_ARGS__), \
    COMPARE(prefix, GE, GREATER | EQUAL, __VA_ARGS__)
#define FLOAT_RELATIONS(prefix, ...) \
    ORDERINGS(prefix, __VA_ARGS__), \
    COMPARE(prefix, LG, LESS | GREATER, __VA_ARGS__), \
    COMPARE(prefix, O, ORDERED, __VA_ARGS__), \
    COMPARE(prefix, U, UNORDERED, __VA_ARGS__), \
    COMPARE(prefix, NGE, UNORDERED | LESS, __VA_ARGS__), \
    COMPARE(prefix, NLG, UNORDERED | EQUAL, __VA_ARGS__), \
    COMPARE(prefix, NGT, UNORDERED | LESS | EQUAL, __VA_ARGS__), \
    COMPARE(prefix, NLE, UNORDERED | GREATER, __VA_ARGS__), \
    COMPARE(prefix, NEQ, UNORDERED | LESS | GREATER, __VA_ARGS__), \
    COMPARE(prefix, NLT, UNORDERED | GREATER | EQUAL, __VA_ARGS__)
#define VECTOR_FLOATS(prefix, type, flags) \
    FLOAT_RELATIONS(prefix, type, compare_floats, flags), \
    COMPARE(prefix, F, 0, type, compare_floats, flags), \
    COMPARE(prefix, TRU, ORDERED | UNORDERED, type, compare_floats, flags)
#define VECTOR_INTEGERS(prefix, ...) \
    ORDERINGS(prefix, __VA_ARGS__), \
    COMPARE(prefix, NE, LESS | GREATER, __VA_ARGS__), \
    COMPARE(prefix, F, 0, __VA_ARGS__), \
    COMPARE(prefix, T, ORDERED, __VA_ARGS__)
#define VECTOR_COMPARES(prefix, bits, flags) \
    VECTOR_FLOATS(prefix, F##bits, flags), \
    VECTOR_INTEGERS(prefix, I##bits, compare_signed, flags), \
    VECTOR_INTEGERS(prefix, U##bits, compare_unsigned, flags), \
    TYPED_ROW(prefix##_CLASS_F##bits, in_class, flags, F##bits, LANE_BIT, U##bits, U16)
#define SCALAR_INTEGERS(prefix, type, function) \
    ORDERINGS(prefix, type, function, 0), COMPARE(prefix, LG, LESS | GREATER, type, function, 0)

static const Semantics rows[] = {
    VECTOR_COMPARES(V_CMP, 16, 0),
    VECTOR_COMPARES(V_CMP, 32, 0),
    VECTOR_COMPARES(V_CMP, 64, 0),
    VECTOR_COMPARES(V_CMPX, 16, WRITES_EXEC),
    VECTOR_COMPARES(V_CMPX, 32, WRITES_EXEC),
    VECTOR_COMPARES(V_CMPX, 64, WRITES_EXEC),
    VECTOR_FLOATS(V_CMPS, F32, 0),
    VECTOR_FLOATS(V_CMPS, F64, 0),
    VECTOR_FLOATS(V_CMPSX, F32, WRITES_EXEC),
    VECTOR_FLOATS(V_CMPSX, F64, WRITES_EXEC),

    SCALAR_INTEGERS(S_CMP, I32, compare_signed),
    SCALAR_INTEGERS(S_CMP, U32, compare_unsigned),
    SCALAR_INTEGERS(S_CMPK, I32, compare_signed),
    SCALAR_INTEGERS(S_CMPK, U32, compare_unsigned),
    COMPARE(S_CMP, EQ, EQUAL, U64, compare_unsigned, 0),
    COMPARE(S_CMP, LG, LESS | GREATER, U64, compare_unsigned, 0),
    FLOAT_RELATIONS(S_CMP, F16, compare_floats, 0),
    FLOAT_RELATIONS(S_CMP, F32, compare_floats, 0),
    TYPED_ROW(S_BITCMP0_B32, bit_is, 0, 0, LANE_BIT, U32, U32),
    TYPED_ROW(S_BITCMP1_B32, bit_is, 0, 1, LANE_BIT, U32, U32),
    TYPED_ROW(S_BITCMP0_B64, bit_is, 0, 0, LANE_BIT, U64, U32),
    TYPED_ROW(S_BITCMP1_B64, bit_is, 0, 1, LANE_BIT, U64, U32),
};
// clang-format on

const SemanticsTable compare_semantics = {rows, COUNT_OF(rows)};

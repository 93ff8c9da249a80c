// Integer and bit operations, scalar and vector. Up to 32 bits the results are exact, so carries
// and saturation need no code here.
#include "alu.h"

static uint64_t shift_amount(const Lanes *lanes, Value amount) {
    return amount.u & (lanes->width - 1);
}

static unsigned source_width(const Lanes *lanes) {
    return type_bits(lanes->row->sources[0]);
}

// A signed source is extended already, so its sign comes in from the left.
static uint64_t shift_right(const Lanes *lanes, Value value, uint64_t amount) {
    bool is_negative = number_formats[lanes->row->result].is_signed && value.i < 0;
    return is_negative ? ~(~value.u >> amount) : value.u >> amount;
}

static uint64_t extract_field(const Lanes *lanes, Value value, Value offset, uint64_t width) {
    uint64_t shifted = shift_right(lanes, value, shift_amount(lanes, offset));
    unsigned kept = (unsigned)MIN(width, 64);
    if (kept && number_formats[lanes->row->result].is_signed)
        return (uint64_t)sign_extend(shifted, kept);
    return shifted & low_bits(kept);
}

static uint64_t reverse_bits(uint64_t value, unsigned width) {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < width; bit++)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}

// Searches for a bit give -1 if there is none.
static uint64_t lowest_one(uint64_t value) {
    return value ? trailing_zeros(value) : UINT64_MAX;
}

static uint64_t zeros_above(uint64_t value, unsigned width) {
    return value ? width - bit_length(value) : UINT64_MAX;
}

// Each group of `from` bits becomes `to` bits, all set if any of the group was.
static uint64_t regroup(uint64_t value, unsigned from, unsigned to) {
    uint64_t result = 0;
    for (unsigned group = 0; group < 64 / MAX(from, to); group++)
        if (bit_field(value, group * from, from))
            result |= low_bits(to) << group * to;
    return result;
}

static uint64_t permute_bytes(uint64_t data, uint64_t selectors) {
    enum {
        FIRST_SIGN = 8,
        ZERO = 12
    };
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = bit_field(selectors, shift, 8);
        uint64_t byte = selector > ZERO ? UINT8_MAX : 0;
        if (selector < FIRST_SIGN)
            byte = data >> 8 * selector;
        else if (selector < ZERO)
            byte = -(data >> (16 * (selector - FIRST_SIGN) + 15) & 1);
        result |= (byte & UINT8_MAX) << shift;
    }
    return result;
}

static uint64_t apply_truth_table(unsigned table, uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t distance(int64_t a, int64_t b) {
    return (uint64_t)(a > b ? a - b : b - a);
}

// With `masked`, elements where the reference is zero don't count.
static uint64_t sum_distances(uint64_t data, uint64_t reference, unsigned width, bool masked) {
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        if (!masked || bit_field(reference, shift, width))
            sum += distance(bit_field(data, shift, width), bit_field(reference, shift, width));
    return sum;
}

static uint64_t slide_distances(uint64_t data, uint64_t reference, uint64_t sums, bool masked) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum = sum_distances(data >> 8 * i, reference, 8, masked) + (sums >> 16 * i);
        result |= (sum & UINT16_MAX) << 16 * i;
    }
    return result;
}

static uint64_t average_bytes(uint64_t a, uint64_t b, uint64_t round) {
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= (bit_field(a, shift, 8) + bit_field(b, shift, 8) + bit_field(round, shift, 1)) / 2
                  << shift;
    return result;
}

static int64_t dot_element(const Lanes *lanes, unsigned source, uint64_t bits) {
    NumberType type = lanes->row->variant;
    if ((lanes->row->flags & NEG_IS_SIGNED) &&
        (inst_sources(lanes->inst)[source].modifiers & MOD_NEG))
        return sign_extend(bits, type_bits(type));
    return (int64_t)extend_integer(type, bits);
}

static int64_t dot_product(const Lanes *lanes, uint64_t a, uint64_t b) {
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += type_bits(lanes->row->variant))
        sum += dot_element(lanes, 0, a >> shift) * dot_element(lanes, 1, b >> shift);
    return sum;
}

// The flag is bit 64 of the exact sum.
static uint64_t add_wide(Lanes *lanes, unsigned lane, Value product, Value addend) {
    Value sum = {.u = product.u + addend.u};
    bool is_signed = number_formats[lanes->row->result].is_signed;
    bool overflowed = is_signed ? ((product.i ^ sum.i) & (addend.i ^ sum.i)) < 0 : sum.u < addend.u;
    set_flag(lanes, lane, is_signed ? (sum.i < 0) != overflowed : overflowed);
    if (!overflowed || !lanes->inst->alu.clamp)
        return sum.u;
    return is_signed ? (uint64_t)INT64_MAX + (addend.i < 0) : UINT64_MAX;
}

static uint64_t choose_with_flag(Lanes *lanes, bool takes_first, Value first, Value second) {
    set_flag(lanes, 0, takes_first);
    return takes_first ? first.u : second.u;
}

static uint64_t shift_and_add_wide(Value value, Value amount, Value addend) {
    const unsigned greatest_shift = 4; // The hardware takes larger ones for 0.
    unsigned shift = bit_field(amount.u, 0, 3);
    return (value.u << (shift <= greatest_shift ? shift : 0)) + addend.u;
}

// clang-format off
LANEWISE(copy, u, a.u)
LANEWISE(select_by_mask, u, c.u ? b.u : a.u)
LANEWISE(select_by_scc, u, c.u ? a.u : b.u)

LANEWISE(add, u, a.u + b.u)
LANEWISE(add_three, u, a.u + b.u + c.u)
LANEWISE(subtract, u, a.u - b.u)
LANEWISE(subtract_reversed, u, b.u - a.u)
LANEWISE(subtract_borrow, u, a.u - b.u - c.u)
LANEWISE(subtract_borrow_reversed, u, b.u - a.u - c.u)
LANEWISE(multiply, u, a.u * b.u)
LANEWISE(multiply_high, u, a.u * b.u >> 32)
LANEWISE(multiply_add, u, a.u * b.u + c.u)
LANEWISE(multiply_add_wide, u, add_wide(lanes, lane, (Value){.u = a.u * b.u}, c))
LANEWISE(absolute, u, distance(a.i, 0))
LANEWISE(absolute_difference, u, distance(sign_extend(a.u - b.u, 32), 0))
LANEWISE(dot, i, dot_product(lanes, a.u, b.u) + c.i)

LANEWISE(minimum, i, MIN(a.i, b.i))
LANEWISE(maximum, i, MAX(a.i, b.i))
LANEWISE(scalar_minimum, u, choose_with_flag(lanes, a.i < b.i, a, b))
LANEWISE(scalar_maximum, u, choose_with_flag(lanes, a.i >= b.i, a, b))
LANEWISE(minimum_of_three, i, MIN(MIN(a.i, b.i), c.i))
LANEWISE(maximum_of_three, i, MAX(MAX(a.i, b.i), c.i))
LANEWISE(median, i, MAX(MIN(a.i, b.i), MIN(MAX(a.i, b.i), c.i)))
LANEWISE(minimum_then_maximum, i, MAX(MIN(a.i, b.i), c.i))
LANEWISE(maximum_then_minimum, i, MIN(MAX(a.i, b.i), c.i))

LANEWISE(bit_not, u, ~a.u)
LANEWISE(bit_and, u, a.u & b.u)
LANEWISE(bit_or, u, a.u | b.u)
LANEWISE(bit_xor, u, a.u ^ b.u)
LANEWISE(bit_nand, u, ~(a.u & b.u))
LANEWISE(bit_nor, u, ~(a.u | b.u))
LANEWISE(bit_xnor, u, ~(a.u ^ b.u))
LANEWISE(and_not, u, a.u & ~b.u)
LANEWISE(or_not, u, a.u | ~b.u)
LANEWISE(or_three, u, a.u | b.u | c.u)
LANEWISE(xor_three, u, a.u ^ b.u ^ c.u)
LANEWISE(and_or, u, (a.u & b.u) | c.u)
LANEWISE(xor_add, u, (a.u ^ b.u) + c.u)
LANEWISE(insert_bits, u, (a.u & b.u) | (~a.u & c.u))
LANEWISE(truth_table, u, apply_truth_table(lanes->inst->alu.byte_select, a.u, b.u, c.u))

LANEWISE(left, u, a.u << shift_amount(lanes, b))
LANEWISE(right, u, shift_right(lanes, a, shift_amount(lanes, b)))
LANEWISE(left_reversed, u, b.u << shift_amount(lanes, a))
LANEWISE(right_reversed, u, shift_right(lanes, b, shift_amount(lanes, a)))
LANEWISE(left_add, u, (a.u << shift_amount(lanes, b)) + c.u)
LANEWISE(left_add_wide, u, shift_and_add_wide(a, b, c))
LANEWISE(left_or, u, a.u << shift_amount(lanes, b) | c.u)
LANEWISE(add_left, u, (a.u + b.u) << shift_amount(lanes, c))
LANEWISE(fixed_left_add, u, (a.u << lanes->row->variant) + b.u)
LANEWISE(align_bits, u, (a.u << 32 | b.u) >> c.u % 32)
LANEWISE(align_bytes, u, (a.u << 32 | b.u) >> c.u % 4 * 8)
LANEWISE(permute, u, permute_bytes(a.u << 32 | b.u, c.u))
LANEWISE(field_mask, u, low_bits(shift_amount(lanes, a)) << shift_amount(lanes, b))
LANEWISE(vector_field, u, extract_field(lanes, a, b, c.u % 32))
LANEWISE(scalar_field, u, extract_field(lanes, a, b, bit_field(b.u, 16, 7)))
LANEWISE(clear_bit, u, b.u & ~(UINT64_C(1) << shift_amount(lanes, a)))
LANEWISE(set_bit, u, b.u | UINT64_C(1) << shift_amount(lanes, a))
LANEWISE(reverse, u, reverse_bits(a.u, lanes->width))
LANEWISE(whole_quads, u, regroup(a.u, 4, 4))
LANEWISE(quad_mask, u, regroup(a.u, 4, 1))
LANEWISE(double_bits, u, regroup(a.u, 1, 2))
LANEWISE(pack_low_low, u, b.u << 16 | bit_field(a.u, 0, 16))
LANEWISE(pack_low_high, u, b.u >> 16 << 16 | bit_field(a.u, 0, 16))
LANEWISE(pack_high_low, u, b.u << 16 | a.u >> 16)
LANEWISE(pack_high_high, u, b.u >> 16 << 16 | a.u >> 16)

LANEWISE(ones, u, count_ones(a.u))
LANEWISE(zeros, u, source_width(lanes) - count_ones(a.u))
LANEWISE(ones_add, u, count_ones(a.u) + b.u)
LANEWISE(lanes_below_low, u, count_ones(a.u & low_bits(lane)) + b.u)
LANEWISE(lanes_below_high, u, count_ones(a.u & low_bits(lane) >> 32) + b.u)
LANEWISE(first_one, u, lowest_one(a.u))
LANEWISE(first_zero, u, lowest_one(~a.u & low_bits(source_width(lanes))))
LANEWISE(leading_zeros, u, zeros_above(a.u, source_width(lanes)))
LANEWISE(leading_signs, u, zeros_above(a.i < 0 ? ~a.u : a.u, source_width(lanes)))

LANEWISE(distances, u, sum_distances(a.u, b.u, type_bits(lanes->row->variant), false) + c.u)
LANEWISE(high_distances, u, (sum_distances(a.u, b.u, 8, false) << 16) + c.u)
LANEWISE(masked_distances, u, sum_distances(a.u, b.u, 8, true) + c.u)
LANEWISE(sliding_distances, u, slide_distances(a.u, b.u, c.u, false))
LANEWISE(masked_sliding_distances, u, slide_distances(a.u, b.u, c.u, true))
LANEWISE(average, u, average_bytes(a.u, b.u, c.u))

#define SCC_IS_CARRY (CARRIES | SCC_IS_FLAG)
#define SCALAR_UNARY(name, function, flags) \
    UNARY(name##_B32, function, flags, U32), UNARY(name##_B64, function, flags, U64)
#define SCALAR_BINARY(name, function, flags) \
    BINARY(name##_B32, function, flags, U32), BINARY(name##_B64, function, flags, U64)
#define SCALAR_COUNT(name, function, flags) \
    TYPED(name##_I32_B32, function, flags, U32, U32), \
    TYPED(name##_I32_B64, function, flags, U32, U64)
#define SHIFT_ADD(amount) \
    TYPED_ROW(S_LSHL##amount##_ADD_U32, fixed_left_add, SCC_IS_CARRY, amount, U32, U32, U32)
#define BOTH_SIGNS(ARITY, name, function, flags, bits) \
    ARITY(name##_U##bits, function, flags, U##bits), ARITY(name##_I##bits, function, flags, I##bits)
#define DOT(name, flags, element, sum) TYPED_ROW(name, dot, flags, element, sum, U32, U32, sum)

static const Semantics rows[] = {
    SCALAR_UNARY(S_MOV, copy, 0),
    UNARY(S_MOVK_I32, copy, 0, U32),
    TYPED(S_SEXT_I32_I8, copy, 0, I32, I8),
    TYPED(S_SEXT_I32_I16, copy, 0, I32, I16),
    TYPED(S_CSELECT_B32, select_by_scc, 0, U32, U32, U32, LANE_BIT),
    TYPED(S_CSELECT_B64, select_by_scc, 0, U64, U64, U64, LANE_BIT),
    BOTH_SIGNS(BINARY, S_ADD, add, SCC_IS_CARRY, 32),
    BOTH_SIGNS(BINARY, S_SUB, subtract, SCC_IS_CARRY, 32),
    BINARY(S_ADDK_I32, add, SCC_IS_CARRY, I32),
    TYPED(S_ADDC_U32, add_three, SCC_IS_CARRY, U32, U32, U32, LANE_BIT),
    TYPED(S_SUBB_U32, subtract_borrow, SCC_IS_CARRY, U32, U32, U32, LANE_BIT),
    BINARY(S_ADD_U64, add, 0, U64),
    BINARY(S_SUB_U64, subtract, 0, U64),
    BINARY(S_MUL_U64, multiply, 0, U64),
    BINARY(S_MUL_I32, multiply, 0, I32),
    BINARY(S_MULK_I32, multiply, 0, I32),
    BOTH_SIGNS(BINARY, S_MUL_HI, multiply_high, 0, 32),
    BOTH_SIGNS(BINARY, S_MIN, scalar_minimum, SCC_IS_FLAG, 32),
    BOTH_SIGNS(BINARY, S_MAX, scalar_maximum, SCC_IS_FLAG, 32),
    UNARY(S_ABS_I32, absolute, SCC_IS_NONZERO, I32),
    BINARY(S_ABSDIFF_I32, absolute_difference, SCC_IS_NONZERO, I32),
    SCALAR_UNARY(S_NOT, bit_not, SCC_IS_NONZERO),
    SCALAR_BINARY(S_AND, bit_and, SCC_IS_NONZERO),
    SCALAR_BINARY(S_OR, bit_or, SCC_IS_NONZERO),
    SCALAR_BINARY(S_XOR, bit_xor, SCC_IS_NONZERO),
    SCALAR_BINARY(S_NAND, bit_nand, SCC_IS_NONZERO),
    SCALAR_BINARY(S_NOR, bit_nor, SCC_IS_NONZERO),
    SCALAR_BINARY(S_XNOR, bit_xnor, SCC_IS_NONZERO),
    SCALAR_BINARY(S_ANDN2, and_not, SCC_IS_NONZERO),
    SCALAR_BINARY(S_ORN2, or_not, SCC_IS_NONZERO),
    SCALAR_BINARY(S_LSHL, left, SCC_IS_NONZERO),
    SCALAR_BINARY(S_LSHR, right, SCC_IS_NONZERO),
    BINARY(S_ASHR_I32, right, SCC_IS_NONZERO, I32),
    BINARY(S_ASHR_I64, right, SCC_IS_NONZERO, I64),
    SHIFT_ADD(1), SHIFT_ADD(2), SHIFT_ADD(3), SHIFT_ADD(4),
    SCALAR_BINARY(S_BFM, field_mask, 0),
    BOTH_SIGNS(BINARY, S_BFE, scalar_field, SCC_IS_NONZERO, 32),
    BOTH_SIGNS(BINARY, S_BFE, scalar_field, SCC_IS_NONZERO, 64),
    SCALAR_BINARY(S_BITSET0, clear_bit, 0),
    SCALAR_BINARY(S_BITSET1, set_bit, 0),
    SCALAR_UNARY(S_BREV, reverse, 0),
    SCALAR_UNARY(S_WQM, whole_quads, SCC_IS_NONZERO),
    SCALAR_UNARY(S_QUADMASK, quad_mask, SCC_IS_NONZERO),
    TYPED(S_BITREPLICATE_B64_B32, double_bits, 0, U64, U32),
    BINARY(S_PACK_LL_B32_B16, pack_low_low, 0, U32),
    BINARY(S_PACK_LH_B32_B16, pack_low_high, 0, U32),
    BINARY(S_PACK_HL_B32_B16, pack_high_low, 0, U32),
    BINARY(S_PACK_HH_B32_B16, pack_high_high, 0, U32),
    SCALAR_COUNT(S_BCNT0, zeros, SCC_IS_NONZERO),
    SCALAR_COUNT(S_BCNT1, ones, SCC_IS_NONZERO),
    SCALAR_COUNT(S_FF0, first_zero, 0),
    SCALAR_COUNT(S_FF1, first_one, 0),
    SCALAR_COUNT(S_FLBIT, leading_zeros, 0),
    TYPED(S_FLBIT_I32, leading_signs, 0, U32, I32),
    TYPED(S_FLBIT_I32_I64, leading_signs, 0, U32, I64),

    UNARY(V_MOV_B16, copy, 0, U16),
    UNARY(V_MOV_B32, copy, 0, U32),
    UNARY(V_MOV_B64, copy, 0, U64),
    UNARY(V_ACCVGPR_MOV_B32, copy, 0, U32),
    UNARY(V_ACCVGPR_READ_B32, copy, 0, U32),
    UNARY(V_ACCVGPR_WRITE_B32, copy, 0, U32),
    TYPED(V_CVT_I32_I16, copy, 0, I32, I16),
    TYPED(V_CVT_U32_U16, copy, 0, U32, U16),
    TYPED(V_PACK_B32_F16, pack_low_low, 0, U32, U16, U16),
    TYPED(V_CNDMASK_B16, select_by_mask, 0, U16, U16, U16, LANE_BIT),
    TYPED(V_CNDMASK_B32, select_by_mask, 0, U32, U32, U32, LANE_BIT),

    BOTH_SIGNS(BINARY, V_ADD, add, 0, 32),
    BOTH_SIGNS(BINARY, V_SUB, subtract, 0, 32),
    BINARY(V_SUBREV_U32, subtract_reversed, 0, U32),
    BINARY(V_ADD_CO_U32, add, CARRIES, U32),
    BINARY(V_SUB_CO_U32, subtract, CARRIES, U32),
    BINARY(V_SUBREV_CO_U32, subtract_reversed, CARRIES, U32),
    TYPED(V_ADDC_U32, add_three, CARRIES, U32, U32, U32, LANE_BIT),
    TYPED(V_SUBB_U32, subtract_borrow, CARRIES, U32, U32, U32, LANE_BIT),
    TYPED(V_SUBBREV_U32, subtract_borrow_reversed, CARRIES, U32, U32, U32, LANE_BIT),
    TERNARY(V_ADD3_U32, add_three, 0, U32),
    BOTH_SIGNS(BINARY, V_MUL_LO, multiply, 0, 32),
    BOTH_SIGNS(BINARY, V_MUL_HI, multiply_high, 0, 32),
    TYPED(V_MUL_U32_U24, multiply, 0, U32, U24, U24),
    TYPED(V_MUL_I32_I24, multiply, 0, I32, I24, I24),
    TYPED(V_MUL_HI_U32_U24, multiply_high, 0, U32, U24, U24),
    TYPED(V_MUL_HI_I32_I24, multiply_high, 0, I32, I24, I24),
    TYPED(V_MAD_U32_U24, multiply_add, 0, U32, U24, U24, U32),
    TYPED(V_MAD_I32_I24, multiply_add, 0, I32, I24, I24, I32),
    TYPED(V_MAD_U32_U16, multiply_add, 0, U32, U16, U16, U32),
    TYPED(V_MAD_I32_I16, multiply_add, 0, I32, I16, I16, I32),
    TYPED(V_MAD_U64_U32, multiply_add_wide, 0, U64, U32, U32, U64),
    TYPED(V_MAD_I64_I32, multiply_add_wide, 0, I64, I32, I32, I64),
    BOTH_SIGNS(BINARY, V_MIN, minimum, 0, 32),
    BOTH_SIGNS(BINARY, V_MAX, maximum, 0, 32),
    BOTH_SIGNS(TERNARY, V_MIN3, minimum_of_three, 0, 32),
    BOTH_SIGNS(TERNARY, V_MAX3, maximum_of_three, 0, 32),
    BOTH_SIGNS(TERNARY, V_MED3, median, 0, 32),
    BOTH_SIGNS(TERNARY, V_MINMAX, minimum_then_maximum, 0, 32),
    BOTH_SIGNS(TERNARY, V_MAXMIN, maximum_then_minimum, 0, 32),

    UNARY(V_NOT_B32, bit_not, 0, U32),
    BINARY(V_AND_B32, bit_and, 0, U32),
    BINARY(V_OR_B32, bit_or, 0, U32),
    BINARY(V_XOR_B32, bit_xor, 0, U32),
    BINARY(V_XNOR_B32, bit_xnor, 0, U32),
    TERNARY(V_OR3_B32, or_three, 0, U32),
    TERNARY(V_XOR3_B32, xor_three, 0, U32),
    TERNARY(V_AND_OR_B32, and_or, 0, U32),
    TERNARY(V_XAD_U32, xor_add, 0, U32),
    TERNARY(V_BFI_B32, insert_bits, 0, U32),
    TERNARY(V_BITOP3_B32, truth_table, 0, U32),
    BINARY(V_LSHL_B32, left, 0, U32),
    BINARY(V_LSHL_B64, left, 0, U64),
    BINARY(V_LSHR_B32, right, 0, U32),
    BINARY(V_LSHR_B64, right, 0, U64),
    BINARY(V_ASHR_I32, right, 0, I32),
    BINARY(V_ASHR_I64, right, 0, I64),
    BINARY(V_LSHLREV_B32, left_reversed, 0, U32),
    BINARY(V_LSHLREV_B64, left_reversed, 0, U64),
    BINARY(V_LSHRREV_B32, right_reversed, 0, U32),
    BINARY(V_LSHRREV_B64, right_reversed, 0, U64),
    BINARY(V_ASHRREV_I32, right_reversed, 0, I32),
    BINARY(V_ASHRREV_I64, right_reversed, 0, I64),
    TERNARY(V_LSHL_ADD_U32, left_add, 0, U32),
    TERNARY(V_LSHL_ADD_U64, left_add_wide, 0, U64),
    TERNARY(V_LSHL_OR_B32, left_or, 0, U32),
    TERNARY(V_ADD_LSHL_U32, add_left, 0, U32),
    TYPED(V_ALIGNBIT_B32, align_bits, 0, U32, U32, U32, U16),
    TYPED(V_ALIGNBYTE_B32, align_bytes, 0, U32, U32, U32, U16),
    TERNARY(V_PERM_B32, permute, 0, U32),
    BINARY(V_BFM_B32, field_mask, 0, U32),
    BOTH_SIGNS(TERNARY, V_BFE, vector_field, 0, 32),
    UNARY(V_BFREV_B32, reverse, 0, U32),
    BINARY(V_BCNT_U32_B32, ones_add, 0, U32),
    BINARY(V_MBCNT_LO_U32_B32, lanes_below_low, 0, U32),
    BINARY(V_MBCNT_HI_U32_B32, lanes_below_high, 0, U32),
    UNARY(V_FFBL_B32, first_one, 0, U32),
    UNARY(V_FFBH_U32, leading_zeros, 0, U32),
    UNARY(V_FFBH_I32, leading_signs, 0, I32),

    BINARY(V_ADD_U16, add, 0, U16),
    BINARY(V_ADD_NC_U16, add, 0, U16),
    BINARY(V_ADD_I16, add, KEEPS_HIGH, I16),
    BINARY(V_SUB_U16, subtract, 0, U16),
    BINARY(V_SUB_NC_U16, subtract, 0, U16),
    BINARY(V_SUB_I16, subtract, KEEPS_HIGH, I16),
    BINARY(V_SUBREV_U16, subtract_reversed, 0, U16),
    BINARY(V_MUL_LO_U16, multiply, 0, U16),
    BOTH_SIGNS(TERNARY, V_MAD, multiply_add, KEEPS_HIGH, 16),
    BOTH_SIGNS(TERNARY, V_MAD_LEGACY, multiply_add, 0, 16),
    BOTH_SIGNS(BINARY, V_MIN, minimum, 0, 16),
    BOTH_SIGNS(BINARY, V_MAX, maximum, 0, 16),
    BOTH_SIGNS(TERNARY, V_MIN3, minimum_of_three, KEEPS_HIGH, 16),
    BOTH_SIGNS(TERNARY, V_MAX3, maximum_of_three, KEEPS_HIGH, 16),
    BOTH_SIGNS(TERNARY, V_MED3, median, KEEPS_HIGH, 16),
    UNARY(V_NOT_B16, bit_not, 0, U16),
    BINARY(V_AND_B16, bit_and, 0, U16),
    BINARY(V_OR_B16, bit_or, 0, U16),
    BINARY(V_XOR_B16, bit_xor, 0, U16),
    TERNARY(V_BITOP3_B16, truth_table, KEEPS_HIGH, U16),
    BINARY(V_LSHLREV_B16, left_reversed, 0, U16),
    BINARY(V_LSHRREV_B16, right_reversed, 0, U16),
    BINARY(V_ASHRREV_I16, right_reversed, 0, I16),

    BOTH_SIGNS(BINARY, V_PK_ADD, add, PACKED, 16),
    BOTH_SIGNS(BINARY, V_PK_SUB, subtract, PACKED, 16),
    BOTH_SIGNS(BINARY, V_PK_MIN, minimum, PACKED, 16),
    BOTH_SIGNS(BINARY, V_PK_MAX, maximum, PACKED, 16),
    BOTH_SIGNS(TERNARY, V_PK_MAD, multiply_add, PACKED, 16),
    BINARY(V_PK_MUL_LO_U16, multiply, PACKED, U16),
    BINARY(V_PK_LSHLREV_B16, left_reversed, PACKED, U16),
    BINARY(V_PK_LSHRREV_B16, right_reversed, PACKED, U16),
    BINARY(V_PK_ASHRREV_I16, right_reversed, PACKED, I16),

    DOT(V_DOT2_U32_U16, PAIRED, U16, U32),
    DOT(V_DOT2_I32_I16, PAIRED, I16, I32),
    DOT(V_DOT2C_I32_I16, 0, I16, I32),
    DOT(V_DOT4_U32_U8, 0, U8, U32),
    DOT(V_DOT4_I32_I8, 0, I8, I32),
    DOT(V_DOT4C_I32_I8, 0, I8, I32),
    DOT(V_DOT4_I32_IU8, NEG_IS_SIGNED, U8, I32),
    DOT(V_DOT8_U32_U4, 0, U4, U32),
    DOT(V_DOT8_I32_I4, 0, I4, I32),
    DOT(V_DOT8C_I32_I4, 0, I4, I32),
    DOT(V_DOT8_I32_IU4, NEG_IS_SIGNED, U4, I32),

    TYPED_ROW(V_SAD_U8, distances, 0, U8, U32, U32, U32, U32),
    TYPED_ROW(V_SAD_U16, distances, 0, U16, U32, U32, U32, U32),
    TYPED_ROW(V_SAD_U32, distances, 0, U32, U32, U32, U32, U32),
    TERNARY(V_SAD_HI_U8, high_distances, 0, U32),
    TERNARY(V_MSAD_U8, masked_distances, 0, U32),
    TERNARY(V_QSAD_PK_U16_U8, sliding_distances, 0, U64),
    TERNARY(V_MQSAD_PK_U16_U8, masked_sliding_distances, 0, U64),
    TERNARY(V_LERP_U8, average, 0, U32),
};
// clang-format on

const SemanticsTable integer_semantics = {rows, COUNT_OF(rows)};

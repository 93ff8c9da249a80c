#include "opt/known.h"

typedef struct {
    int64_t min;
    int64_t max;
} Range;

// Every result comes through here, and a call would copy it twice.
static ALWAYS_INLINE Known refined(Known known) {
    unsigned spare = 64 - known.width;
    uint64_t mask = UINT64_MAX >> spare;
    uint64_t sign = mask ^ mask >> 1;
    known.zeros &= mask;
    known.ones &= mask;
    int64_t least = (int64_t)((known.ones | (sign & ~known.zeros)) << spare) >> spare;
    int64_t most = (int64_t)((~known.zeros & ~(sign & ~known.ones)) << spare) >> spare;
    known.min = MAX(known.min, least);
    known.max = MIN(known.max, most);

    uint64_t shared = mask & ~low_bits(bit_length((uint64_t)(known.min ^ known.max)));
    known.ones |= (uint64_t)known.min & shared;
    known.zeros |= ~(uint64_t)known.min & shared;
    if (known.min > known.max || (known.ones & known.zeros))
        return known_nothing(known.width);
    return known;
}

Known known_refined(Known known) {
    return refined(known);
}

Known known_range(int64_t min, int64_t max, unsigned width) {
    return refined((Known){0, 0, min, max, width});
}

static Known from_bits(uint64_t zeros, uint64_t ones, unsigned width) {
    return refined((Known){zeros, ones, INT64_MIN, INT64_MAX, width});
}

// Adds the knowledge that the value is at most `max`, read as unsigned.
static inline Known at_most(Known known, uint64_t max) {
    if (max <= (uint64_t)signed_max(known.width)) {
        known.min = MAX(known.min, 0);
        known.max = MIN(known.max, (int64_t)max);
    }
    return refined(known);
}

Known known_either(Known a, Known b) {
    return (Known){a.zeros & b.zeros, a.ones & b.ones, MIN(a.min, b.min), MAX(a.max, b.max),
                   a.width};
}

Known known_resized(Op op, Known source, unsigned width) {
    Known result = source;
    result.width = width;
    if (op == IR_ANYEXT ||
        (op == IR_TRUNC && (source.min < signed_min(width) || source.max > signed_max(width))))
        return from_bits(source.zeros, source.ones, width);
    if (op == IR_ZEXT && width > source.width) {
        result.min = (int64_t)known_unsigned_min(source);
        result.max = (int64_t)known_unsigned_max(source);
    }
    return refined(result);
}

// Beyond 64 bits it gives the nearest number, and notes the overflow.
static int64_t saturating(Op op, int64_t a, int64_t b, bool *overflowed) {
    int64_t result;
    bool overflow;
    switch (op) {
    case IR_ADD: overflow = __builtin_add_overflow(a, b, &result); break;
    case IR_SUB: overflow = __builtin_sub_overflow(a, b, &result); break;
    default: overflow = __builtin_mul_overflow(a, b, &result);
    }
    if (!overflow)
        return result;
    *overflowed = true;
    bool negative = op == IR_MUL ? (a < 0) != (b < 0) : a < 0;
    return negative ? INT64_MIN : INT64_MAX;
}

// Finds the range of the mathematical result, and says whether it fits the width.
static ALWAYS_INLINE bool exact_range(Op op, Known left, Known right, Range *range) {
    bool overflowed = false;
    if (op == IR_SHL) {
        if (right.min < 0 || right.max >= MIN(left.width, 63)) {
            *range = (Range){INT64_MIN, INT64_MAX};
            return false;
        }
        op = IR_MUL;
        right.min = INT64_C(1) << right.min;
        right.max = INT64_C(1) << right.max;
    }
    if (op == IR_MUL) {
        int64_t a = saturating(op, left.min, right.min, &overflowed);
        int64_t b = saturating(op, left.min, right.max, &overflowed);
        int64_t c = saturating(op, left.max, right.min, &overflowed);
        int64_t d = saturating(op, left.max, right.max, &overflowed);
        *range = (Range){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
    } else {
        range->min = saturating(op, left.min, op == IR_ADD ? right.min : right.max, &overflowed);
        range->max = saturating(op, left.max, op == IR_ADD ? right.max : right.min, &overflowed);
    }
    return !overflowed && range->min >= signed_min(left.width) &&
           range->max <= signed_max(left.width);
}

bool known_fits_signed(Op op, Known left, Known right) {
    Range range;
    return exact_range(op, left, right, &range);
}

bool known_fits_unsigned(Op op, Known left, Known right) {
    uint64_t a = known_unsigned_max(left);
    uint64_t b = known_unsigned_max(right);
    uint64_t result;
    switch (op) {
    case IR_ADD: return !__builtin_add_overflow(a, b, &result) && result <= low_bits(left.width);
    case IR_MUL: return !__builtin_mul_overflow(a, b, &result) && result <= low_bits(left.width);
    case IR_SUB: return known_unsigned_min(left) >= b;
    default: return b < left.width && bit_length(a) + b <= left.width;
    }
}

static Known inverted(Known known) {
    return (Known){known.ones, known.zeros, ~known.max, ~known.min, known.width};
}

// A carry is known where the least and the greatest sum agree on it.
static Known bits_of_sum(Known left, Known right, unsigned carry) {
    uint64_t least_carries = (left.ones + right.ones + carry) ^ left.ones ^ right.ones;
    uint64_t most_carries = (~left.zeros + ~right.zeros + carry) ^ left.zeros ^ right.zeros;
    uint64_t certain =
        (left.zeros | left.ones) & (right.zeros | right.ones) & ~(least_carries ^ most_carries);
    uint64_t sum = left.ones + right.ones + carry;
    return (Known){~sum & certain, sum & certain, INT64_MIN, INT64_MAX, left.width};
}

static bool amount_is_in_range(Known amount, unsigned width) {
    return amount.min >= 0 && amount.max < width;
}

static Known of_arithmetic(Op op, Known left, Known right, unsigned flags) {
    Known result = known_nothing(left.width);
    if (op == IR_ADD) {
        result = bits_of_sum(left, right, 0);
    } else if (op == IR_SUB) {
        result = bits_of_sum(left, inverted(right), 1);
    } else if (op == IR_MUL) {
        result.zeros = low_bits(known_trailing_zeros(left) + known_trailing_zeros(right));
    } else if (!amount_is_in_range(right, left.width)) {
        result.zeros = low_bits(known_trailing_zeros(left));
    } else if (known_is_constant(right)) {
        result.zeros = left.zeros << right.min | low_bits((unsigned)right.min);
        result.ones = left.ones << right.min;
    } else {
        result.zeros = low_bits(known_trailing_zeros(left) + (unsigned)right.min);
    }

    Range range;
    if (exact_range(op, left, right, &range) || (flags & FLAG_NSW)) {
        result.min = range.min;
        result.max = range.max;
    }
    return refined(result);
}

static Known of_right_shift(Op op, Known left, Known amount) {
    unsigned width = left.width;
    if (!amount_is_in_range(amount, width))
        amount = known_range(0, width - 1, 64);
    Known result = known_nothing(width);
    if (op == IR_ASHR) {
        if (known_is_constant(amount)) {
            result.zeros = (uint64_t)(sign_extend(left.zeros, width) >> amount.min);
            result.ones = (uint64_t)(sign_extend(left.ones, width) >> amount.min);
        }
        result.min = left.min >> (left.min < 0 ? amount.min : amount.max);
        result.max = left.max >> (left.max < 0 ? amount.max : amount.min);
        return refined(result);
    }
    if (known_is_constant(amount)) {
        result.zeros = ~(known_possible_ones(left) >> amount.min);
        result.ones = left.ones >> amount.min;
    }
    return at_most(result, known_unsigned_max(left) >> amount.min);
}

static Known of_division(Op op, Known left, Known right) {
    Known nothing = known_nothing(left.width);
    if (op == IR_UDIV)
        return at_most(nothing, known_unsigned_max(left) / MAX(known_unsigned_min(right), 1));
    if (op == IR_UREM)
        return at_most(nothing, MIN(known_unsigned_max(left), known_unsigned_max(right) - 1));
    if (right.min < 0 || right.max == 0)
        return op == IR_SREM ? known_range(MIN(left.min, 0), MAX(left.max, 0), left.width)
                             : nothing;
    int64_t least_divisor = MAX(right.min, 1);
    if (op == IR_SDIV)
        return known_range(MIN(left.min / least_divisor, 0), MAX(left.max / least_divisor, 0),
                           left.width);
    return known_range(MAX(MIN(left.min, 0), 1 - right.max), MIN(MAX(left.max, 0), right.max - 1),
                       left.width);
}

static Known of_logic(Op op, Known left, Known right) {
    Known result = known_nothing(left.width);
    // Where both have a run of sign bits, so has the result.
    unsigned signed_bits = MAX(known_signed_bits(left), known_signed_bits(right));
    result.min = signed_min(signed_bits);
    result.max = signed_max(signed_bits);
    if (op == IR_AND) {
        result.zeros = left.zeros | right.zeros;
        result.ones = left.ones & right.ones;
        return at_most(result, MIN(known_unsigned_max(left), known_unsigned_max(right)));
    }
    if (op == IR_OR) {
        result.zeros = left.zeros & right.zeros;
        result.ones = left.ones | right.ones;
    } else {
        result.zeros = (left.zeros & right.zeros) | (left.ones & right.ones);
        result.ones = (left.zeros & right.ones) | (left.ones & right.zeros);
    }
    if (left.min >= 0 && right.min >= 0)
        return at_most(result, (uint64_t)left.max + (uint64_t)right.max);
    return refined(result);
}

static Known of_extremum(Op op, Known left, Known right) {
    Known result = known_either(left, right);
    if (op == IR_SMIN)
        result.max = MIN(left.max, right.max);
    else if (op == IR_SMAX)
        result.min = MAX(left.min, right.min);
    else if (op == IR_UMIN)
        return at_most(result, MIN(known_unsigned_max(left), known_unsigned_max(right)));
    return refined(result);
}

Known known_binary(Op op, Known left, Known right, unsigned flags) {
    switch (op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL: return of_arithmetic(op, left, right, flags);
    case IR_LSHR:
    case IR_ASHR: return of_right_shift(op, left, right);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return of_division(op, left, right);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return of_logic(op, left, right);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX: return of_extremum(op, left, right);
    case IR_UMUL_HIGH:
        return at_most(known_nothing(left.width),
                       known_unsigned_max(left) * known_unsigned_max(right) >> 32);
    default: return known_nothing(left.width);
    }
}

unsigned known_outcomes(Known left, Known right, bool is_signed) {
    bool less =
        is_signed ? left.min < right.max : known_unsigned_min(left) < known_unsigned_max(right);
    bool greater =
        is_signed ? left.max > right.min : known_unsigned_max(left) > known_unsigned_min(right);
    bool equal = left.min <= right.max && right.min <= left.max && !(left.ones & right.zeros) &&
                 !(left.zeros & right.ones);
    return (less ? IF_LESS : 0) | (equal ? IF_EQUAL : 0) | (greater ? IF_GREATER : 0);
}

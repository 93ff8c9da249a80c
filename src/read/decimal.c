// A float is digits * 5^e * 2^e. The first product is worked out in a long integer, far enough that
// what is left over can only break a tie.
#include "read/decimal.h"

enum {
    // No digit after these can do more than break a tie.
    MAX_DIGITS = 780,
    // A number with more digits before its point is infinite, and with more zeros after it, zero.
    MAX_MAGNITUDE = 330,
    MAX_LIMBS = 96,
    MAX_FIVES_IN_LIMB = 13,
    FRACTION_BITS = 52,
    MIN_EXPONENT = -1074, // Of the last bit of a denormal.
};

#define INFINITY_BITS UINT64_C(0x7FF0000000000000)

typedef struct {
    uint32_t limbs[MAX_LIMBS];
    unsigned count;
    bool inexact; // Something less than one has been dropped.
} LongInteger;

static void multiply_add(LongInteger *number, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (unsigned i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        number->limbs[number->count++] = (uint32_t)carry;
}

static void divide(LongInteger *number, uint32_t divisor) {
    uint64_t rest = 0;
    for (unsigned i = number->count; i-- > 0;) {
        rest = rest << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    number->inexact |= rest != 0;
    number->count -= number->limbs[number->count - 1] == 0;
}

// Returns the power of two by which the result must be multiplied.
static int scale_by_power_of_five(LongInteger *number, int power) {
    unsigned fives = (unsigned)(power < 0 ? -power : power);
    unsigned added = 0;
    if (power < 0) {
        // A five has less than 7/3 bits, so the quotient keeps more than two limbs.
        unsigned wanted = fives * 7 / 3 / 32 + 4;
        added = wanted > number->count ? wanted - number->count : 0;
        memmove(number->limbs + added, number->limbs, number->count * sizeof(uint32_t));
        memset(number->limbs, 0, added * sizeof(uint32_t));
        number->count += added;
    }
    while (fives) {
        uint32_t factor = 1;
        for (unsigned i = 0; i < MAX_FIVES_IN_LIMB && fives; i++, fives--)
            factor *= 5;
        if (power < 0)
            divide(number, factor);
        else
            multiply_add(number, factor, 0);
    }
    return -32 * (int)added;
}

// The double nearest to number * 2^exponent, for a number that is not zero.
static uint64_t round_to_double(const LongInteger *number, int exponent) {
    unsigned count = number->count;
    unsigned spare = 32 - bit_length(number->limbs[count - 1]);
    uint64_t third = count > 2 ? (uint64_t)number->limbs[count - 3] << spare : 0;
    uint64_t top = (uint64_t)number->limbs[count - 1] << 32;
    top = (top | (count > 1 ? number->limbs[count - 2] : 0)) << spare | third >> 32;
    bool inexact = number->inexact || (uint32_t)third != 0;
    for (unsigned i = 0; i + 3 < count; i++)
        inexact |= number->limbs[i] != 0;

    exponent += 32 * ((int)count - 2) - (int)spare; // Now that of the last bit of `top`.
    int dropped = MAX(63 - FRACTION_BITS, MIN_EXPONENT - exponent);
    if (dropped > 64)
        return 0;
    uint64_t kept = top >> (dropped - 1);
    inexact |= (top & low_bits((unsigned)dropped - 1)) != 0;
    kept = (kept >> 1) + ((kept & 1) && (inexact || (kept & 2)));
    // The leading one adds to the exponent field, and so does a carry out of the rounding.
    uint64_t bits = ((uint64_t)(exponent + dropped - MIN_EXPONENT) << FRACTION_BITS) + kept;
    return MIN(bits, INFINITY_BITS);
}

static int64_t read_exponent(const char *at, const char *end) {
    bool negative = *at == '-';
    int64_t exponent = 0;
    for (at += *at == '-' || *at == '+'; at < end; at++)
        exponent = MIN(exponent * 10 + (*at - '0'), INT64_C(1) << 40);
    return negative ? -exponent : exponent;
}

uint64_t double_bits_from_decimal(String text) {
    const char *at = text.bytes;
    const char *end = at + text.length;
    uint64_t sign = (uint64_t)(*at == '-') << 63;
    LongInteger number;
    number.count = 0;
    number.inexact = false;
    int64_t exponent = 0;
    int digits = 0;
    bool after_point = false;
    const char *letter = at;
    while (letter < end && *letter != 'e' && *letter != 'E')
        letter++;
    // LLVM pads a fraction with zeros, as in 1.000000e+00, and they would cost a division.
    const char *last = letter;
    if (memchr(at, '.', (size_t)(letter - at)))
        while (last[-1] == '0')
            last--;
    for (at += *at == '-' || *at == '+'; at < last; at++) {
        if (*at == '.') {
            after_point = true;
        } else if (digits == MAX_DIGITS) {
            number.inexact |= *at != '0';
            exponent += !after_point;
        } else {
            multiply_add(&number, 10, (uint32_t)(*at - '0'));
            digits += number.count != 0;
            exponent -= after_point;
        }
    }
    if (letter < end)
        exponent += read_exponent(letter + 1, end);
    if (number.count == 0 || exponent + digits < -MAX_MAGNITUDE)
        return sign;
    if (exponent + digits > MAX_MAGNITUDE)
        return sign | INFINITY_BITS;
    int twos = (int)exponent + scale_by_power_of_five(&number, (int)exponent);
    return sign | round_to_double(&number, twos);
}

void words_from_decimal(String text, uint64_t *words, uint32_t count) {
    bool negative = text.bytes[0] == '-';
    memset(words, 0, count * sizeof *words);
    for (uint32_t at = negative; at < text.length; at++) {
        uint64_t carry = (uint64_t)(text.bytes[at] - '0');
        for (uint32_t i = 0; i < count; i++) {
            uint64_t low = (words[i] & UINT32_MAX) * 10 + carry;
            uint64_t high = (words[i] >> 32) * 10 + (low >> 32);
            words[i] = high << 32 | (low & UINT32_MAX);
            carry = high >> 32;
        }
    }
    bool carry = true;
    for (uint32_t i = 0; negative && i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && words[i] == 0;
    }
}

// The bytes of IR text: their classes, and quick ways over runs of them. All of this may read up to
// SOURCE_PADDING bytes past what it needs, and stops at a zero byte.
#ifndef WAVELC_READ_CHARACTERS_H
#define WAVELC_READ_CHARACTERS_H

#include "base/common.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    SOURCE_PADDING = 32,
    CHUNK_BYTES = 16,      // What is looked at in one step.
    MAX_NUMBER_DIGITS = 9, // A name with more does not count as numbered.
};

// What each byte is: 'x' can be part of a name, and 'm' is a punctuation mark.
static const char byte_classes[] = "................................"
                                   "....x...mmm.mxx.xxxxxxxxxx..mmm."
                                   ".xxxxxxxxxxxxxxxxxxxxxxxxxxm.m.x"
                                   ".xxxxxxxxxxxxxxxxxxxxxxxxxxm.m.."
                                   "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                   "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                   "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                   "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";

static inline bool is_name_byte(char byte) {
    return byte_classes[(uint8_t)byte] == 'x';
}

static inline bool is_mark(char byte) {
    return byte_classes[(uint8_t)byte] == 'm';
}

static inline bool is_digit(char byte) {
    return (unsigned)(byte - '0') < 10;
}

// Returns the end of the digits. The value may have overflowed.
static inline const char *read_digits(const char *at, uint64_t *value) {
    uint64_t number = 0;
    for (unsigned digit; (digit = (uint8_t)*at - (unsigned)'0') < 10; at++)
        number = number * 10 + digit;
    *value = number;
    return at;
}

// Moves `*at` past `text`, a literal no longer than the padding, if that stands there.
static ALWAYS_INLINE bool skip_text(const char **at, const char *text) {
    if (memcmp(*at, text, strlen(text)) != 0)
        return false;
    *at += strlen(text);
    return true;
}

// Loops over bytes would mispredict the end of nearly every name. These three count the bytes at
// the start of a chunk that belong to a name, that equal another chunk's, or that a skim may pass.
#ifdef __SSE2__
static inline __m128i load_chunk(const char *at) {
    return _mm_loadu_si128((const __m128i *)at);
}

static inline __m128i bytes_equal(__m128i bytes, char byte) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

static inline __m128i bytes_between(__m128i bytes, char first, char last) {
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8((char)(INT8_MAX - last)));
    return _mm_cmpgt_epi8(shifted, _mm_set1_epi8((char)(INT8_MAX - 1 - last + first)));
}

static inline unsigned leading_hits(__m128i hits) {
    return (unsigned)__builtin_ctz(~(unsigned)_mm_movemask_epi8(hits));
}

static inline unsigned bytes_of_name(const char *at) {
    __m128i bytes = load_chunk(at);
    __m128i letters = bytes_between(_mm_or_si128(bytes, _mm_set1_epi8(' ')), 'a', 'z');
    __m128i numeric = _mm_andnot_si128(bytes_equal(bytes, '/'), bytes_between(bytes, '-', '9'));
    __m128i marks = _mm_or_si128(bytes_equal(bytes, '_'), bytes_equal(bytes, '$'));
    // Bytes beyond ASCII have the top bit already.
    return leading_hits(_mm_or_si128(_mm_or_si128(letters, numeric), _mm_or_si128(marks, bytes)));
}

static inline unsigned bytes_alike(const char *a, const char *b) {
    return leading_hits(_mm_cmpeq_epi8(load_chunk(a), load_chunk(b)));
}

// Up to a bracket of this pair, a string, a possible comment or a zero byte.
static inline unsigned bytes_to_skim(const char *at, char opening, char closing) {
    __m128i bytes = load_chunk(at);
    __m128i brackets = _mm_or_si128(bytes_equal(bytes, opening), bytes_equal(bytes, closing));
    __m128i comments = _mm_or_si128(bytes_equal(bytes, ';'), bytes_equal(bytes, '/'));
    __m128i others = _mm_or_si128(bytes_equal(bytes, '"'), bytes_equal(bytes, '\0'));
    __m128i stops = _mm_or_si128(_mm_or_si128(brackets, comments), others);
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(stops) | 1u << CHUNK_BYTES);
}
#else
static inline unsigned bytes_of_name(const char *at) {
    unsigned count = 0;
    while (count < CHUNK_BYTES && is_name_byte(at[count]))
        count++;
    return count;
}

static inline unsigned bytes_alike(const char *a, const char *b) {
    unsigned count = 0;
    while (count < CHUNK_BYTES && a[count] == b[count])
        count++;
    return count;
}

static inline unsigned bytes_to_skim(const char *at, char opening, char closing) {
    unsigned count = 0;
    while (count < CHUNK_BYTES && at[count] != opening && at[count] != closing &&
           !strchr(";/\"", at[count]))
        count++;
    return count;
}
#endif

static inline const char *skip_name(const char *at) {
    unsigned length = bytes_of_name(at);
    at += length;
    while (UNLIKELY(length == CHUNK_BYTES) && is_name_byte(*at))
        at++;
    return at;
}

#endif

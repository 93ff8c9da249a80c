// Small helpers that every part of wavelc uses.
#ifndef WAVELC_BASE_COMMON_H
#define WAVELC_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// For the few paths where a profile shows that the compiler's own choice is poor.
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define COLD __attribute__((cold))

// Bytes that belong to someone else. They need not end in a zero, and may contain one.
typedef struct {
    const char *bytes;
    uint32_t length;
} String;

// Print a String with "%.*s".
#define STRING_ARGS(string) (int)(string).length, (string).bytes

static inline String string_from(const char *text) {
    return (String){text, (uint32_t)strlen(text)};
}

static inline bool string_equal(String a, String b) {
    return a.length == b.length && (b.length == 0 || memcmp(a.bytes, b.bytes, b.length) == 0);
}

static inline bool string_is(String string, const char *text) {
    return string_equal(string, string_from(text));
}

static inline bool string_starts_with(String string, const char *prefix) {
    size_t length = strlen(prefix);
    return string.length >= length && (length == 0 || memcmp(string.bytes, prefix, length) == 0);
}

// Takes the text up to the next separator, and the separator, off the front of `list`.
static inline String string_take_item(String *list, char separator) {
    const char *end = memchr(list->bytes, separator, list->length);
    String item = {list->bytes, end ? (uint32_t)(end - list->bytes) : list->length};
    uint32_t taken = MIN(item.length + 1, list->length);
    *list = (String){list->bytes + taken, list->length - taken};
    return item;
}

static inline bool is_power_of_two(uint64_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// The low `count` bits set, for a count from 0 to 64.
static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// Reads the low `width` bits (1 to 64) as a signed number.
static inline int64_t sign_extend(uint64_t value, unsigned width) {
    uint64_t sign = UINT64_C(1) << ((width - 1) & 63);
    return (int64_t)(((value & low_bits(width)) ^ sign) - sign);
}

static inline unsigned trailing_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

// How many bits it takes to write `value`: 0 for 0, 3 for 7, 4 for 8.
static inline unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline unsigned count_ones(uint64_t value) {
#if defined(__x86_64__) && !defined(__POPCNT__) // The built-in would be a call.
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    value -= (value >> 1) & (0x55 * each_byte);
    value = (value & (0x33 * each_byte)) + ((value >> 2) & (0x33 * each_byte));
    return (unsigned)((((value + (value >> 4)) & (0x0F * each_byte)) * each_byte) >> 56);
#else
    return (unsigned)__builtin_popcountll(value);
#endif
}

#endif

#include "read/lexer.h"

#include "ir/function.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    PADDING = 16,
    MAX_NUMBER_DIGITS = 9, // A longer number is treated as a name.
};

typedef struct {
    char spelling[34];
    uint8_t length;
    uint8_t kind;
    uint32_t value;
} Keyword;

static const Keyword keywords[] = {
    {"", 0, TOKEN_WORD, 0},
#define KEYWORD(spelling, kind, value) {spelling, sizeof(spelling) - 1, TOKEN_##kind, value},
#include "read/keywords.def"
#undef KEYWORD
};

// For each byte, whether it can be part of a name.
static const char name_bytes[] = "................................"
                                 "....x........xx.xxxxxxxxxx......"
                                 ".xxxxxxxxxxxxxxxxxxxxxxxxxx....x"
                                 ".xxxxxxxxxxxxxxxxxxxxxxxxxx....."
                                 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";

static inline bool is_name_byte(char byte) {
    return name_bytes[(uint8_t)byte] == 'x';
}

static inline bool is_digit(char byte) {
    return (unsigned)(byte - '0') < 10;
}

static int hex_digit(char byte) {
    if (is_digit(byte))
        return byte - '0';
    return (unsigned)((byte | ' ') - 'a') < 6 ? (byte | ' ') - 'a' + 10 : -1;
}

#ifdef __SSE2__
static inline __m128i bytes_between(__m128i bytes, char first, char last) {
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8((char)(INT8_MIN - first)));
    return _mm_cmplt_epi8(shifted, _mm_set1_epi8((char)(INT8_MIN + 1 + last - first)));
}

// A bit for each of the next 16 bytes that is_name_byte accepts. The padding makes them readable.
static inline unsigned name_byte_mask(const char *at) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i letters = bytes_between(_mm_or_si128(bytes, _mm_set1_epi8(' ')), 'a', 'z');
    __m128i numeric =
        _mm_andnot_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('/')), bytes_between(bytes, '-', '9'));
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('_')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('$')));
    // Bytes beyond ASCII have the top bit already.
    return (unsigned)_mm_movemask_epi8(
        _mm_or_si128(_mm_or_si128(letters, numeric), _mm_or_si128(marks, bytes)));
}
#endif

// A loop over the bytes would mispredict the end of nearly every name.
static inline const char *skip_name(const char *at) {
#ifdef __SSE2__
    unsigned length = trailing_zeros(~name_byte_mask(at));
    at += length;
    if (length < sizeof(__m128i))
        return at;
#endif
    while (is_name_byte(*at))
        at++;
    return at;
}

static inline const char *read_digits(const char *at, uint64_t *value) {
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    *value = number;
    return at;
}

static inline String text_between(const char *start, const char *end) {
    return (String){start, (uint32_t)(end - start)};
}

// The first eight bytes of a word, with zeros past its end.
static inline uint64_t word_head(const char *word, uint32_t length) {
    uint64_t head;
    memcpy(&head, word, sizeof head);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    head = __builtin_bswap64(head);
#endif
    return head & low_bits(8 * MIN(length, 8));
}

static inline uint32_t keyword_slot(uint64_t head, uint32_t length) {
    return (uint32_t)(hash_mix(head, length) >> 40) % KEYWORD_SLOTS;
}

void source_initialise(Source *source, Arena *arena, String input, SourcePos start) {
    char *copy = arena_allocate(arena, (size_t)input.length + PADDING);
    if (input.length)
        memcpy(copy, input.bytes, input.length);
    memset(copy + input.length, 0, PADDING);
    *source = (Source){.bytes = copy, .length = input.length, .start = start};
    for (unsigned i = 1; i < COUNT_OF(keywords); i++) {
        const Keyword *keyword = &keywords[i];
        uint32_t slot = keyword_slot(word_head(keyword->spelling, 8), keyword->length);
        while (source->keywords[slot])
            slot = (slot + 1) % KEYWORD_SLOTS;
        source->keywords[slot] = (uint16_t)i;
    }
}

static inline const Keyword *find_keyword(const Source *source, String word) {
    uint64_t head = word_head(word.bytes, word.length);
    for (uint32_t slot = keyword_slot(head, word.length);; slot = (slot + 1) % KEYWORD_SLOTS) {
        const Keyword *keyword = &keywords[source->keywords[slot]];
        if (keyword == keywords)
            return keyword;
        if (word_head(keyword->spelling, 8) == head && keyword->length == word.length &&
            (word.length <= 8 || memcmp(keyword->spelling, word.bytes, word.length) == 0))
            return keyword;
    }
}

static _Noreturn void fail_here(const Lexer *lexer, const char *at, const char *message) {
    fail_at(lexer->arena->failure, lexer->source->start + (uint32_t)(at - lexer->source->bytes),
            "%s", message);
}

static const char *find_byte(const Lexer *lexer, const char *from, char byte) {
    return memchr(from, byte, (size_t)(lexer->source->bytes + lexer->source->length - from));
}

static const char *closing_quote(const Lexer *lexer, const char *opening) {
    const char *closing = find_byte(lexer, opening + 1, '"');
    if (!closing)
        fail_here(lexer, opening, "this string has no closing quote");
    return closing;
}

static const char *skip_comment(const Lexer *lexer, const char *at) {
    if (*at == ';')
        return at + strcspn(at, "\n\r");
    const char *end = strstr(at + 2, "*/");
    if (!end)
        fail_here(lexer, at, "this comment has no end");
    return end + 2;
}

String unescape(Arena *arena, String text) {
    if (!memchr(text.bytes, '\\', text.length))
        return text;
    char *bytes = arena_allocate(arena, text.length);
    uint32_t length = 0;
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        // The closing quote stops an escape that is cut short.
        if (at[0] == '\\' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0) {
            bytes[length++] = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
            at += 2;
        } else {
            bytes[length++] = *at;
            at += at[0] == '\\' && at[1] == '\\';
        }
    }
    return (String){bytes, length};
}

static inline void finish(Lexer *lexer, unsigned kind, const char *text, const char *end) {
    lexer->token.kind = kind;
    lexer->token.text = text_between(text, end);
    lexer->next = end;
}

static OUT_OF_LINE void lex_quoted(Lexer *lexer, unsigned kind, const char *quote) {
    finish(lexer, kind, quote + 1, closing_quote(lexer, quote));
    lexer->next++;
    lexer->token.value = NOT_NUMBERED;
    if (kind == TOKEN_STRING && *lexer->next == ':') {
        lexer->token.kind = TOKEN_LABEL;
        lexer->next++;
    }
    if (lexer->token.kind != TOKEN_STRING && kind != TOKEN_BYTES)
        lexer->token.text = unescape(lexer->arena, lexer->token.text);
}

static OUT_OF_LINE void lex_name(Lexer *lexer, unsigned kind, const char *name) {
    const char *end = skip_name(name);
    const char *digits_end = read_digits(name, &lexer->token.value);
    if (end != digits_end || end - name > MAX_NUMBER_DIGITS)
        lexer->token.value = NOT_NUMBERED;
    finish(lexer, kind, name, end);
    if (end != name)
        return;
    if (*name == '"' && kind != TOKEN_METADATA)
        lex_quoted(lexer, kind, name);
    else
        finish(lexer, kind == TOKEN_METADATA ? '!' : TOKEN_INVALID, name - 1, name);
}

static void lex_label(Lexer *lexer, const char *start) {
    lex_name(lexer, TOKEN_LABEL, start);
    lexer->next++;
}

static void lex_hex(Lexer *lexer, unsigned kind, const char *start) {
    const char *digits = start + (kind == TOKEN_HEX_FLOAT && hex_digit(*start) < 0 && *start);
    const char *at = digits;
    uint64_t value = 0;
    for (; hex_digit(*at) >= 0; at++)
        value = value << 4 | (uint64_t)hex_digit(*at);
    lexer->token.value = value;
    if (kind == TOKEN_HEX_FLOAT && *start == 'L' && at - digits == 32)
        finish(lexer, TOKEN_QUAD_FLOAT, digits, at);
    else
        finish(lexer, at == digits || at - digits > 16 ? TOKEN_INVALID : kind, start, at);
}

static void lex_not_finite(Lexer *lexer, const char *sign) {
    const char *end = skip_name(sign + 1);
    String word = text_between(sign + 1, end);
    bool is_valid = string_is(word, "inf") || string_is(word, "qnan");
    if ((string_is(word, "nan") || string_is(word, "snan")) && strncmp(end, "(0x", 3) == 0) {
        lex_hex(lexer, TOKEN_HEX_INTEGER, end + 3);
        is_valid = lexer->token.kind == TOKEN_HEX_INTEGER && *lexer->next == ')';
        end = lexer->next + is_valid;
    }
    finish(lexer, is_valid ? TOKEN_NOT_FINITE : TOKEN_INVALID, sign, end);
}

static OUT_OF_LINE void lex_number(Lexer *lexer, const char *start) {
    const char *digits = start + !is_digit(*start);
    uint64_t value;
    const char *at = read_digits(digits, &value);
    lexer->token.value = *start == '-' ? 0 - value : value;
    if ((is_name_byte(*at) || *at == ':') && *start != '+' && *skip_name(at) == ':') {
        lex_label(lexer, start);
    } else if (at == digits) {
        lex_not_finite(lexer, start);
    } else if (*at == 'x' && at == start + 1 && value == 0) {
        lex_hex(lexer, TOKEN_HEX_FLOAT, at + 1);
    } else {
        const char *end = *at == '.' ? read_digits(at + 1, &value) : at;
        if (*end == 'e' || *end == 'E') {
            const char *exponent = end + 1 + (end[1] == '-' || end[1] == '+');
            if (is_digit(*exponent))
                end = read_digits(exponent, &value);
        }
        finish(lexer, end == at && *start != '+' ? TOKEN_INTEGER : TOKEN_DECIMAL, start, end);
    }
}

static OUT_OF_LINE void lex_unknown_word(Lexer *lexer, const char *start) {
    if (start[0] == 'c' && start[1] == '"')
        lex_quoted(lexer, TOKEN_BYTES, start + 1);
    else if (string_starts_with(lexer->token.text, "u0x"))
        lex_hex(lexer, TOKEN_HEX_INTEGER, start + 3);
    else if (string_starts_with(lexer->token.text, "f0x"))
        lex_hex(lexer, TOKEN_FLOAT_BITS, start + 3);
    else if (string_is(lexer->token.text, "..."))
        lexer->token.kind = TOKEN_ELLIPSIS;
    else if (start[0] == '$')
        lex_name(lexer, TOKEN_OTHER_NAME, start + 1);
}

static OUT_OF_LINE void lex_word(Lexer *lexer, const char *start) {
    if (start[0] == 'i' && is_digit(start[1])) {
        uint64_t width;
        const char *end = read_digits(start + 1, &width);
        if (!is_name_byte(*end) && *end != ':') {
            bool fits = width - 1 < MAX_TYPE_WIDTH && end - start <= MAX_NUMBER_DIGITS;
            lexer->token.value = integer_type((unsigned)width);
            finish(lexer, fits ? TOKEN_TYPE : TOKEN_UNSUPPORTED_TYPE, start, end);
            return;
        }
    }
    const char *end = skip_name(start + 1);
    if (*end == ':') {
        lex_label(lexer, start);
        return;
    }
    const Keyword *keyword = find_keyword(lexer->source, text_between(start, end));
    lexer->token.value = keyword->value;
    finish(lexer, keyword->kind, start, end);
    if (keyword->kind == TOKEN_WORD)
        lex_unknown_word(lexer, start);
}

static OUT_OF_LINE void lex_any(Lexer *lexer) {
    const char *at = lexer->next;
    for (;;) {
        at += *at == ' ';
        lexer->token.offset = (uint32_t)(at - lexer->source->bytes);
        switch (*at) {
        case '\n':
            do
                at++;
            while (*at == ' ');
            continue;
        case ' ':
        case '\t':
        case '\r': at++; continue;
        case ';': at = skip_comment(lexer, at); continue;
        case '/':
            if (at[1] == '*') {
                at = skip_comment(lexer, at);
                continue;
            }
            finish(lexer, TOKEN_INVALID, at, at + 1);
            return;
        case '%': lex_name(lexer, TOKEN_LOCAL, at + 1); return;
        case '@': lex_name(lexer, TOKEN_GLOBAL, at + 1); return;
        case '!': lex_name(lexer, TOKEN_METADATA, at + 1); return;
        case '#': lex_name(lexer, TOKEN_HASH, at + 1); return;
        case '^': lex_name(lexer, TOKEN_OTHER_NAME, at + 1); return;
        case '"': lex_quoted(lexer, TOKEN_STRING, at); return;
        case ',':
        case '=':
        case '*':
        case '(':
        case ')':
        case '[':
        case ']':
        case '{':
        case '}':
        case '<':
        case '>': finish(lexer, (unsigned)*at, at, at + 1); return;
        default: break;
        }
        break;
    }
    if (is_digit(*at) || *at == '-' || *at == '+')
        lex_number(lexer, at);
    else if (is_name_byte(*at))
        lex_word(lexer, at);
    else if (lexer->token.offset == lexer->source->length)
        finish(lexer, TOKEN_END, at, at);
    else
        finish(lexer, TOKEN_INVALID, at, at + 1);
}

// Most tokens are names, words, commas and equals signs, after at most one space.
void lexer_advance(Lexer *lexer) {
    const char *at = lexer->next + (*lexer->next == ' ');
    lexer->token.offset = (uint32_t)(at - lexer->source->bytes);
    if (*at == '%')
        lex_name(lexer, TOKEN_LOCAL, at + 1);
    else if (*at >= 'a' && *at <= 'z')
        lex_word(lexer, at);
    else if (*at == ',' || *at == '=')
        finish(lexer, (unsigned)*at, at, at + 1);
    else if (*at == '!')
        lex_name(lexer, TOKEN_METADATA, at + 1);
    else
        lex_any(lexer);
}

uint32_t lexer_skip_group(Lexer *lexer) {
    const char *opening = lexer->token.text.bytes;
    const char *stops = *opening == '{' ? "{}\";/" : "()\";/";
    if (*opening == '[')
        stops = "[]\";/";
    const char *at = opening + 1;
    for (uint32_t depth = 1; depth;) {
        at += strcspn(at, stops);
        if (*at == '"') {
            at = closing_quote(lexer, at) + 1;
        } else if (*at == ';' || (at[0] == '/' && at[1] == '*')) {
            at = skip_comment(lexer, at);
        } else if (*at) {
            depth += *at == stops[0];
            depth -= *at == stops[1];
            at++;
        } else if (at == lexer->source->bytes + lexer->source->length) {
            fail_here(lexer, opening, "the input ends before this bracket is closed");
        } else {
            fail_here(lexer, at, "unexpected byte 0x00; " EXPECTED_INPUT);
        }
    }
    lexer->next = at;
    lexer_advance(lexer);
    return (uint32_t)(at - lexer->source->bytes);
}

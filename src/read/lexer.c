#include "read/lexer.h"

#include "ir/function.h"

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

static int hex_digit(char byte) {
    if (is_digit(byte))
        return byte - '0';
    return (unsigned)((byte | ' ') - 'a') < 6 ? (byte | ' ') - 'a' + 10 : -1;
}

static inline String text_between(const char *start, const char *end) {
    return (String){start, (uint32_t)(end - start)};
}

// The hash of a word that is not empty, from four of its bytes and its length. It is a macro so
// that the keywords' own are known beforehand.
#define BYTE_AT(word, index) ((uint32_t)(uint8_t)(word)[index])
#define SAMPLE_OF(word, length)                                                                    \
    (BYTE_AT(word, 0) << 24 | BYTE_AT(word, (length) / 4) << 16 |                                  \
     BYTE_AT(word, (length) / 2) << 8 | BYTE_AT(word, (length) - 1))
#define KEYWORD_SLOT(word, length)                                                                 \
    ((SAMPLE_OF(word, length) + (uint32_t)(length)) * 0x9E3779B1U >> (32 - KEYWORD_SLOT_BITS))

static const uint16_t keyword_slots[] = {
    0,
#define KEYWORD(spelling, kind, value) KEYWORD_SLOT(spelling, sizeof(spelling) - 1),
#include "read/keywords.def"
#undef KEYWORD
};

void source_initialise(Source *source, Arena *arena, String input, SourcePos start) {
    char *copy = arena_allocate(arena, (size_t)input.length + SOURCE_PADDING);
    if (input.length)
        memcpy(copy, input.bytes, input.length);
    memset(copy + input.length, 0, SOURCE_PADDING);
    uint16_t *next = NEW_UNINITIALISED(arena, uint16_t, COUNT_OF(keywords));
    *source =
        (Source){.bytes = copy, .length = input.length, .start = start, .next_keywords = next};
    for (unsigned i = COUNT_OF(keywords) - 1; i > 0; i--) {
        next[i] = source->first_keywords[keyword_slots[i]];
        source->first_keywords[keyword_slots[i]] = (uint16_t)i;
    }
}

// The first row, which is a plain word, if it is none.
static ALWAYS_INLINE const Keyword *find_keyword(const Source *source, String word) {
    unsigned row = source->first_keywords[KEYWORD_SLOT(word.bytes, word.length)];
    for (; row; row = source->next_keywords[row]) {
        const char *spelling = keywords[row].spelling;
        if (LIKELY(keywords[row].length == word.length) &&
            (word.length <= CHUNK_BYTES ? bytes_alike(spelling, word.bytes) >= word.length
                                        : memcmp(spelling, word.bytes, word.length) == 0))
            break;
    }
    return &keywords[row];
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
    char *bytes = arena_allocate(arena, text.length + sizeof(uint64_t)); // For short_name_key.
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

static void lex_quoted(Lexer *lexer, unsigned kind, const char *quote) {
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

static void lex_name(Lexer *lexer, unsigned kind, const char *name) {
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

static void lex_number(Lexer *lexer, const char *start) {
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

static void lex_unknown_word(Lexer *lexer, const char *start) {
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

static void lex_word(Lexer *lexer, const char *start) {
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

static const char *skip_blanks(const Lexer *lexer, const char *at) {
    for (;;) {
        if (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
            at += LIKELY(memcmp(at, "        ", 8) != 0) ? 1 : 8; // LLVM indents "; preds" far.
        else if (*at == ';' || (at[0] == '/' && at[1] == '*'))
            at = skip_comment(lexer, at);
        else
            return at;
    }
}

// This knows every token. The rest of lexer_advance only gets there sooner.
static OUT_OF_LINE void lex_any(Lexer *lexer) {
    const char *at = skip_blanks(lexer, lexer->next);
    lexer->token.offset = (uint32_t)(at - lexer->source->bytes);
    switch (*at) {
    case '%': lex_name(lexer, TOKEN_LOCAL, at + 1); return;
    case '@': lex_name(lexer, TOKEN_GLOBAL, at + 1); return;
    case '!': lex_name(lexer, TOKEN_METADATA, at + 1); return;
    case '#': lex_name(lexer, TOKEN_HASH, at + 1); return;
    case '^': lex_name(lexer, TOKEN_OTHER_NAME, at + 1); return;
    case '"': lex_quoted(lexer, TOKEN_STRING, at); return;
    default: break;
    }
    if (is_digit(*at) || *at == '-' || *at == '+')
        lex_number(lexer, at);
    else if (is_name_byte(*at))
        lex_word(lexer, at);
    else if (lexer->token.offset == lexer->source->length)
        finish(lexer, TOKEN_END, at, at);
    else
        finish(lexer, is_mark(*at) ? (unsigned)*at : TOKEN_INVALID, at, at + 1);
}

// These take the usual form of a token, or return false and leave it to lex_any.

static ALWAYS_INLINE bool lex_usual_number(Lexer *lexer, unsigned kind, const char *digits) {
    uint64_t value;
    const char *end = read_digits(digits, &value);
    if (is_name_byte(*end) || *end == ':' || end - digits > MAX_NUMBER_DIGITS)
        return false;
    lexer->token.value = value;
    finish(lexer, kind, digits, end);
    return true;
}

static ALWAYS_INLINE bool lex_usual_name(Lexer *lexer, unsigned kind, const char *name) {
    if (is_digit(*name))
        return lex_usual_number(lexer, kind, name);
    const char *end = skip_name(name);
    if (end == name)
        return false;
    lexer->token.value = NOT_NUMBERED;
    finish(lexer, kind, name, end);
    return true;
}

static ALWAYS_INLINE bool lex_usual_word(Lexer *lexer, const char *start) {
    unsigned length = bytes_of_name(start);
    if (length >= CHUNK_BYTES)
        return false;
    if (start[length] == ':') {
        lexer->token.value = NOT_NUMBERED;
        finish(lexer, TOKEN_LABEL, start, start + length);
        lexer->next++;
        return true;
    }
    const Keyword *keyword = find_keyword(lexer->source, (String){start, length});
    // Such a word may be the start of something else, as in i24, c"text", u0x1F and f0x3C00.
    if (keyword == keywords && (length == 1 || is_digit(start[1])))
        return false;
    lexer->token.value = keyword->value;
    finish(lexer, keyword->kind, start, start + length);
    return true;
}

// Most tokens follow one space, or none, or start a line.
void lexer_advance(Lexer *lexer) {
    const char *at = lexer->next;
    if (*at == ' ')
        at++;
    else if (*at == '\n')
        at += at[1] == ' ' && at[2] == ' ' ? 3 : 1;
    lexer->token.offset = (uint32_t)(at - lexer->source->bytes);
    bool is_done = true;
    if (*at >= 'a' && *at <= 'z')
        is_done = lex_usual_word(lexer, at);
    else if (*at == '%')
        is_done = lex_usual_name(lexer, TOKEN_LOCAL, at + 1);
    else if (is_mark(*at))
        finish(lexer, (unsigned)*at, at, at + 1);
    else if (is_digit(*at))
        is_done = lex_usual_number(lexer, TOKEN_INTEGER, at);
    else if (*at == '!' && (at[1] == '"' || at[1] == '{'))
        finish(lexer, '!', at, at + 1);
    else if (*at == '!' || *at == '@')
        is_done = lex_usual_name(lexer, *at == '!' ? TOKEN_METADATA : TOKEN_GLOBAL, at + 1);
    else
        is_done = false;
    if (UNLIKELY(!is_done))
        lex_any(lexer);
}

uint32_t lexer_skip_group(Lexer *lexer) {
    const char *opening = lexer->token.text.bytes;
    char closing = strchr("()[]{}", *opening)[1];
    const char *at = opening + 1;
    for (uint32_t depth = 1; depth;) {
        unsigned length;
        while ((length = bytes_to_skim(at, *opening, closing)) == CHUNK_BYTES)
            at += CHUNK_BYTES;
        at += length;
        if (*at == '"') {
            at = closing_quote(lexer, at) + 1;
        } else if (*at == ';' || (at[0] == '/' && at[1] == '*')) {
            at = skip_comment(lexer, at);
        } else if (*at) {
            depth += *at == *opening;
            depth -= *at == closing;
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

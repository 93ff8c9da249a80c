// The smallest pieces of the grammar, and the messages for a token that is out of place.
#include "read/parser.h"

#include <inttypes.h>

enum {
    MAX_QUOTED_BYTES = 80,
    FIRST_NON_ASCII = 0x80,
};

static const char *token_bytes(const Parser *parser) {
    return parser->state->source.bytes + parser->lexer.token.offset;
}

// Whether the token starts with a byte that no IR has outside names, strings and comments.
static bool at_foreign_byte(const Parser *parser) {
    uint8_t byte = (uint8_t)*token_bytes(parser);
    return !at_token(parser, TOKEN_END) && (byte < ' ' || byte >= FIRST_NON_ASCII - 1);
}

const char *describe_token(const Parser *parser) {
    if (at_token(parser, TOKEN_END))
        return "the end of the input";
    Buffer text = {.arena = parser->scratch};
    const char *start = token_bytes(parser);
    if (at_foreign_byte(parser)) {
        buffer_printf(&text, "the byte 0x%02X", (uint8_t)*start);
    } else {
        size_t length = MIN((size_t)(parser->lexer.next - start), strcspn(start, "\r\n"));
        buffer_printf(&text, "'%.*s%s'", (int)MIN(length, MAX_QUOTED_BYTES), start,
                      length > MAX_QUOTED_BYTES ? "..." : "");
    }
    return buffer_c_string(&text);
}

void fail_expected(const Parser *parser, const char *what) {
    FAIL_HERE(parser, "expected %s, but found %s%s", what, describe_token(parser),
              at_foreign_byte(parser) ? "; " EXPECTED_INPUT : "");
}

void fail_expected_mark(const Parser *parser, char mark) {
    fail_expected(parser, (char[]){'\'', mark, '\'', '\0'});
}

void fail_expected_word(const Parser *parser, const char *word) {
    FAIL_HERE(parser, "expected '%s', but found %s", word, describe_token(parser));
}

uint64_t parse_number(Parser *parser, uint64_t limit, const char *what) {
    enum {
        SAFE_DIGITS = 19 // More may have overflowed.
    };
    const Token *token = &parser->lexer.token;
    if (token->kind != TOKEN_INTEGER || token->text.bytes[0] == '-')
        fail_expected(parser, what);
    if (token->value > limit || token->text.length > SAFE_DIGITS)
        FAIL_HERE(parser, "%s is too large for %s: the limit is %" PRIu64, describe_token(parser),
                  what, limit);
    return take_value(parser);
}

String parse_string(Parser *parser) {
    if (!at_token(parser, TOKEN_STRING))
        fail_expected(parser, "a string");
    String string = unescape(parser->lexer.arena, parser->lexer.token.text);
    advance(parser);
    return string;
}

uint32_t parse_alignment(Parser *parser) {
    advance(parser);
    bool bracketed = accept(parser, '(');
    accept(parser, '=');
    SourcePos position = token_position(parser);
    // LLVM's greatest alignment is what it gives a null pointer. Less is as true.
    uint64_t alignment = parse_number(parser, UINT64_C(1) << 32, "an alignment");
    if (!is_power_of_two(alignment))
        FAIL_AT(parser, position, "an alignment must be a power of two");
    if (bracketed)
        expect(parser, ')');
    return (uint32_t)MIN(alignment, MAX_ALIGNMENT);
}

unsigned parse_address_space(Parser *parser) {
    if (!accept(parser, TOKEN_ADDRSPACE))
        return SPACE_FLAT;
    expect(parser, '(');
    unsigned space = SPACE_FLAT;
    if (at_token(parser, TOKEN_STRING)) { // The data layout's, for allocas, globals or programs.
        String name = parse_string(parser);
        if (string_is(name, "A"))
            space = SPACE_PRIVATE;
        else if (string_is(name, "G"))
            space = SPACE_GLOBAL;
    } else {
        space = (unsigned)parse_number(parser, MAX_ADDRESS_SPACE, "an address space");
    }
    expect(parser, ')');
    return space;
}

void skip_parentheses(Parser *parser) {
    if (at_token(parser, '('))
        lexer_skip_group(&parser->lexer);
}

void enter_nesting(Parser *parser) {
    if (++parser->depth > MAX_NESTING)
        FAIL_HERE(parser, "this is nested more than %d deep, which is the limit", MAX_NESTING);
}

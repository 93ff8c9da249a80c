// Types. A typed pointer loses its pointee, and what has no size becomes TYPE_OPAQUE.
#include "read/parser.h"

const char *parser_type_name(const Parser *parser, Type type) {
    return type_name(parser->scratch, &parser->module->types, type);
}

Type checked_struct_type(Parser *parser, const Type *members, uint32_t count, bool packed,
                         SourcePos position) {
    return limited_struct_type(parser->module, &parser->state->aggregate_depths, members, count,
                               packed, position);
}

static Type parse_struct_type(Parser *parser, bool packed, SourcePos position) {
    uint32_t first = parser->stack.count;
    advance(parser);
    if (!at_token(parser, '}')) {
        do
            vec_push(parser->scratch, &parser->stack, parse_type(parser));
        while (accept(parser, ','));
    }
    expect(parser, '}');
    if (packed)
        expect(parser, '>');
    uint32_t count = parser->stack.count - first;
    parser->stack.count = first;
    return checked_struct_type(parser, count ? parser->stack.items + first : &first, count, packed,
                               position);
}

static Type parse_array_type(Parser *parser, SourcePos position) {
    advance(parser);
    uint64_t count = parse_number(parser, INT64_MAX, "an array's length");
    expect_word(parser, "x");
    Type element = parse_type(parser);
    expect(parser, ']');
    return limited_array_type(parser->module, &parser->state->aggregate_depths, element, count,
                              position);
}

static Type parse_vector_type(Parser *parser, SourcePos position) {
    if (at_word(parser, "vscale"))
        FAIL_AT(parser, position, "scalable vectors are not supported");
    unsigned length = (unsigned)parse_number(parser, MAX_VECTOR_LENGTH, "a vector's length");
    expect_word(parser, "x");
    Type element = parse_type(parser);
    expect(parser, '>');
    return checked_vector_type(parser->scratch->failure, element, length, position);
}

// A type that is met again while it is being read has no size there; a pointer to it is fine.
Type resolve_named_type(Parser *parser, uint32_t index) {
    NamedType *named = &parser->state->named_types.items[index];
    if (!named->started) {
        named->started = true;
        Lexer saved = parser->lexer;
        lexer_seek(&parser->lexer, named->offset);
        if (!accept_word(parser, "opaque"))
            named->type = parse_type(parser);
        named->end = parser->lexer.token.offset;
        parser->lexer = saved;
    }
    return named->type;
}

static Type parse_named_type(Parser *parser) {
    uint32_t number = string_map_get(&parser->state->type_names, parser->lexer.token.text);
    if (!number)
        FAIL_HERE(parser, "expected a type, but %s is not the name of one", describe_token(parser));
    advance(parser);
    if (at_token(parser, '*') || at_token(parser, TOKEN_ADDRSPACE))
        return TYPE_OPAQUE;
    return resolve_named_type(parser, number - 1);
}

static Type parse_bracketed_or_named_type(Parser *parser) {
    SourcePos position = token_position(parser);
    switch (parser->lexer.token.kind) {
    case TOKEN_LOCAL: return parse_named_type(parser);
    case '{': return parse_struct_type(parser, false, position);
    case '[': return parse_array_type(parser, position);
    case '<':
        advance(parser);
        return at_token(parser, '{') ? parse_struct_type(parser, true, position)
                                     : parse_vector_type(parser, position);
    default:
        if (at_token(parser, TOKEN_UNSUPPORTED_TYPE) || at_word(parser, "target"))
            FAIL_HERE(parser, "the type %s is not supported", describe_token(parser));
        fail_expected(parser, "a type");
    }
}

// Returns whether it ends in "...".
static bool parse_parameter_types(Parser *parser, uint32_t *count) {
    enter_nesting(parser);
    advance(parser);
    bool variadic = false;
    if (!at_token(parser, ')')) {
        do {
            variadic = accept(parser, TOKEN_ELLIPSIS);
            if (!variadic)
                parse_type(parser);
            *count += !variadic;
        } while (!variadic && accept(parser, ','));
    }
    expect(parser, ')');
    parser->depth--;
    return variadic;
}

// Pointers to the type, and functions that return it. With `call` given, a function type gives its
// result.
static OUT_OF_LINE Type parse_type_suffixes(Parser *parser, Type type, Signature *call) {
    while (at_type_suffix(parser)) {
        if (accept(parser, '*')) {
            type = pointer_type(SPACE_FLAT);
        } else if (at_token(parser, TOKEN_ADDRSPACE)) {
            type = pointer_type(parse_address_space(parser));
            expect(parser, '*');
        } else {
            uint32_t count = 0;
            bool ends_in_ellipsis = parse_parameter_types(parser, &count);
            if (call && !at_token(parser, '*') && !at_token(parser, TOKEN_ADDRSPACE)) {
                call->variadic = ends_in_ellipsis;
                call->fixed_count = count;
                return type;
            }
            type = TYPE_OPAQUE;
        }
    }
    return type;
}

static OUT_OF_LINE Type parse_pointer_or_nested_type(Parser *parser) {
    if (accept(parser, TOKEN_PTR))
        return pointer_type(parse_address_space(parser));
    enter_nesting(parser);
    Type type = parse_bracketed_or_named_type(parser);
    parser->depth--;
    return type;
}

static Type parse_type_or_signature(Parser *parser, Signature *call) {
    Type type;
    if (at_token(parser, TOKEN_TYPE)) {
        type = (Type)take_value(parser);
    } else if (parser->depth == MAX_NESTING || !accept_usual_type(parser, &type)) {
        type = parse_pointer_or_nested_type(parser);
    }
    return at_type_suffix(parser) ? parse_type_suffixes(parser, type, call) : type;
}

Type parse_type(Parser *parser) {
    return parse_type_or_signature(parser, NULL);
}

Type parse_call_type(Parser *parser, Signature *call) {
    return parse_type_or_signature(parser, call);
}

Type parse_sized_type(Parser *parser) {
    SourcePos position = token_position(parser);
    Type type = parse_type(parser);
    if (!type_has_size(type))
        FAIL_AT(parser, position, "a type with a size is needed here");
    return type;
}

void expect_type(Parser *parser, Type type) {
    SourcePos position = token_position(parser);
    Type found = parse_type(parser);
    if (found != type)
        FAIL_AT(parser, position, "expected the type %s, but found %s",
                parser_type_name(parser, type), parser_type_name(parser, found));
}

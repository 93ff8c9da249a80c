// Metadata. A node is known by its offset in the text, and is read where an attachment needs it.
#include "base/floats.h"
#include "ir/debug_info.h"
#include "read/decimal.h"
#include "read/parser.h"

void skip_metadata(Parser *parser) {
    accept_word(parser, "distinct");
    if (accept(parser, TOKEN_METADATA))
        skip_parentheses(parser);
    else if (!accept(parser, '!'))
        fail_expected(parser, "metadata");
    else if (at_token(parser, '{'))
        lexer_skip_group(&parser->lexer);
    else if (!accept(parser, TOKEN_STRING))
        fail_expected(parser, "'{' or a string");
}

// Takes "!7", or a node that is written in place.
static Node parse_node(Parser *parser) {
    const Token *token = &parser->lexer.token;
    Node node = token->offset;
    if (token->kind == TOKEN_METADATA && token->value != NOT_NUMBERED) {
        node = int_map_get(&parser->state->metadata_nodes, token->value);
        if (!node)
            FAIL_HERE(parser, "the metadata %s is not defined", describe_token(parser));
    }
    skip_metadata(parser);
    return node;
}

static void parse_constant_item(Parser *parser, Item *item) {
    const Token *token = &parser->lexer.token;
    item->type = parse_type(parser);
    if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_BOOLEAN)
        item->number = token->value;
    else if (token->kind == TOKEN_GLOBAL)
        item->global = string_map_get(&parser->state->input->names, token->text);
    else if (token->kind == TOKEN_DECIMAL)
        item->real = double_from_bits(double_bits_from_decimal(token->text));
    else if (token->kind == TOKEN_HEX_FLOAT)
        item->real = double_from_bits(token->value);
    else if (token->kind == TOKEN_FLOAT_BITS && token->text.length == 2 * sizeof(float))
        item->real = float_from_bits((uint32_t)token->value);
    while (token->kind != ',' && token->kind != '}' && token->kind != TOKEN_END) {
        if (token->kind == '(' || token->kind == '[' || token->kind == '{')
            lexer_skip_group(&parser->lexer);
        else
            advance(parser);
    }
}

static Item parse_item(Parser *parser) {
    Item item = {0};
    if (at_token(parser, '!') && *parser->lexer.next == '"') {
        advance(parser);
        item.string = parse_string(parser);
    } else if (at_token(parser, '!') || at_token(parser, TOKEN_METADATA)) {
        item.node = parse_node(parser);
    } else if (!accept(parser, TOKEN_NULL)) {
        parse_constant_item(parser, &item);
    }
    return item;
}

// Goes to the body of a node, past its number and the word "distinct".
static void seek_node(Parser *parser, Node node) {
    lexer_seek(&parser->lexer, node);
    if (at_token(parser, TOKEN_METADATA))
        lexer_seek(&parser->lexer, parse_node(parser));
    accept_word(parser, "distinct");
}

static Items read_items(void *reader, Node node) {
    Parser *parser = reader;
    Items items = {0};
    if (!node)
        return items;
    Lexer saved = parser->lexer;
    seek_node(parser, node);
    if (accept(parser, '!') && accept(parser, '{') && !at_token(parser, '}')) {
        do
            vec_push(parser->scratch, &items, parse_item(parser));
        while (accept(parser, ','));
        expect(parser, '}');
    }
    parser->lexer = saved;
    return items;
}

String parse_metadata_word(Parser *parser) {
    Item item = parse_item(parser);
    Items items = read_items(parser, item.node);
    return items.count ? items.items[0].string : item.string;
}

static Node parse_node_or_null(Parser *parser) {
    return accept(parser, TOKEN_NULL) ? 0 : parse_node(parser);
}

// Takes the value of a field, if it is one that matters.
static void parse_debug_field(Parser *parser, String field, DebugNode *node) {
    if (string_is(field, "line"))
        node->line = (uint32_t)parse_number(parser, UINT32_MAX, "a line");
    else if (string_is(field, "column"))
        node->column = (uint32_t)parse_number(parser, UINT32_MAX, "a column");
    else if (string_is(field, "scopeLine"))
        node->scope_line = (uint32_t)parse_number(parser, UINT32_MAX, "a line");
    else if (string_is(field, "scope"))
        node->scope = parse_node_or_null(parser);
    else if (string_is(field, "file"))
        node->file = parse_node_or_null(parser);
    else if (string_is(field, "unit"))
        node->unit = parse_node_or_null(parser);
    else if (string_is(field, "filename"))
        node->name = parse_string(parser);
    else if (string_is(field, "directory"))
        node->directory = parse_string(parser);
    else if (string_is(field, "emissionKind"))
        node->wants_no_tables = at_word(parser, "NoDebug") ||
                                (at_token(parser, TOKEN_INTEGER) && !parser->lexer.token.value);
}

static DebugNode read_debug_node(void *reader, Node node) {
    Parser *parser = reader;
    DebugNode fields = {0};
    if (!node || read_usual_location(parser, node, &fields))
        return fields;
    Lexer saved = parser->lexer;
    seek_node(parser, node);
    bool has_fields = accept(parser, TOKEN_METADATA) && accept(parser, '(');
    while (has_fields && !at_token(parser, ')') && !at_token(parser, TOKEN_END)) {
        Token token = parser->lexer.token;
        if (token.kind == '(')
            lexer_skip_group(&parser->lexer);
        else
            advance(parser);
        if (token.kind == TOKEN_LABEL)
            parse_debug_field(parser, token.text, &fields);
    }
    parser->lexer = saved;
    return fields;
}

static MetadataSource source_of(Parser *parser) {
    return (MetadataSource){read_items,     read_debug_node, parser,
                            parser->module, parser->scratch, &parser->scope_files};
}

// Takes a name and its node, which is not looked up until something needs it.
static Attachment parse_attachment(Parser *parser, bool has_equals_sign) {
    String name = parser->lexer.token.text;
    advance(parser);
    if (has_equals_sign)
        expect(parser, '=');
    Attachment attachment = {name, parser->lexer.token.offset};
    skip_metadata(parser);
    return attachment;
}

// After "!dbg".
static void parse_debug_location(Parser *parser) {
    const Token *token = &parser->lexer.token;
    uint32_t unshared = 0;
    uint32_t *location = at_token(parser, TOKEN_METADATA) && token->value != NOT_NUMBERED
                             ? int_map_slot(parser->scratch, &parser->debug_locations, token->value)
                             : &unshared;
    if (*location)
        advance(parser);
    else
        *location =
            add_debug_location(source_of(parser), read_debug_node(parser, parse_node(parser)));
    set_source_location(parser->module, parser->body.builder.position, *location);
}

static OUT_OF_LINE void parse_instruction_attachment(Parser *parser, Value *instruction) {
    if (!at_token(parser, TOKEN_METADATA))
        fail_expected(parser, "metadata after the instruction's last operand");
    if (string_is(parser->lexer.token.text, "dbg")) {
        advance(parser);
        parse_debug_location(parser);
        return;
    }
    Attachment attachment = parse_attachment(parser, false);
    if (instruction)
        attach_to_instruction(source_of(parser), attachment, instruction);
}

void parse_instruction_attachments(Parser *parser, Value *instruction) {
    for (;;) {
        if (at_token(parser, ',') && accept_with_text(parser, " !dbg "))
            parse_debug_location(parser);
        else if (at_token(parser, TOKEN_METADATA) || accept(parser, ','))
            parse_instruction_attachment(parser, instruction);
        else
            return;
    }
}

void parse_global_attachment(Parser *parser, Global *global) {
    attach_to_global(source_of(parser), parse_attachment(parser, false), global);
}

void parse_named_metadata(Parser *parser) {
    SourcePos position = token_position(parser);
    attach_to_module(source_of(parser), parse_attachment(parser, true), position);
}

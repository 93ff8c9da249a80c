// A function's body: its blocks and statements, and the uses and definitions of its locals.
#include "read/parser.h"

enum {
    USUAL_STATEMENT_BYTES = 40 // On the short side.
};

static _Noreturn void fail_wrong_use(Parser *parser, const Local *local, Type type) {
    const char *name = describe_token(parser);
    if (local->kind == LOCAL_BLOCK)
        FAIL_HERE(parser, "%s is a block, but this operand needs a value", name);
    FAIL_HERE(parser, "%s %s type %s, but this operand needs %s", name,
              local->first_use ? "was first used with" : "has",
              parser_type_name(parser, local->type), parser_type_name(parser, type));
}

void foresee_value(Parser *parser, Local *local, Type type, uint32_t offset) {
    *local = (Local){LOCAL_VALUE, offset, body_forward_value(&parser->body, type), type};
    parser->undefined_locals++;
}

void foresee_block(Parser *parser, Local *local, uint32_t offset) {
    *local = (Local){LOCAL_BLOCK, offset, .id = ir_new_block(parser->body.builder.function)};
    parser->undefined_locals++;
}

// For a local that is not yet defined, or is not what the operand needs.
static OUT_OF_LINE void note_early_use(Parser *parser, Local *local, Type type) {
    if (local->kind == LOCAL_UNSEEN) {
        if (!type_has_size(type))
            FAIL_HERE(parser, "a value needs a type with a size");
        foresee_value(parser, local, type, parser->lexer.token.offset);
    }
    if (local->kind != LOCAL_VALUE || local->type != type)
        fail_wrong_use(parser, local, type);
    if (!parser->in_phi)
        parser->body.has_forward_uses = true;
}

ValueId parse_value(Parser *parser, Type type) {
    if (!at_token(parser, TOKEN_LOCAL) || !parser->locals_allowed)
        return parse_constant(parser, type);
    Local *local = find_local(&parser->locals, &parser->lexer.token);
    if (UNLIKELY(local->kind != LOCAL_VALUE || local->first_use || local->type != type))
        note_early_use(parser, local, type);
    ValueId id = local->id;
    advance(parser);
    return id;
}

ValueId parse_typed_value(Parser *parser) {
    return parse_value(parser, parse_type(parser));
}

BlockId parse_block_name(Parser *parser) {
    const Token *token = &parser->lexer.token;
    if (token->kind != TOKEN_LOCAL)
        fail_expected(parser, "the name of a block");
    Local *local = find_any_local(&parser->locals, token);
    if (local->kind == LOCAL_UNSEEN)
        foresee_block(parser, local, token->offset);
    if (local->kind != LOCAL_BLOCK)
        FAIL_HERE(parser, "%s is a value, but this operand needs a block", describe_token(parser));
    if (local->id == ENTRY_BLOCK && !parser->in_phi)
        FAIL_HERE(parser, "nothing may branch to the entry block");
    advance(parser);
    return local->id;
}

// What has no name takes the next number.
static Token next_number_as_name(const Parser *parser) {
    return (Token){.offset = parser->lexer.token.offset, .value = parser->next_number};
}

static _Noreturn void fail_definition(Parser *parser, const Token *name, const char *complaint) {
    SourcePos position = position_at(parser, name->offset);
    if (name->value != NOT_NUMBERED)
        FAIL_AT(parser, position, "'%%%u' %s", (unsigned)name->value, complaint);
    FAIL_AT(parser, position, "'%%%.*s' %s", STRING_ARGS(name->text), complaint);
}

static ALWAYS_INLINE Local *start_definition(Parser *parser, const Token *name) {
    if (name->value != NOT_NUMBERED)
        parser->next_number = (uint32_t)name->value + 1;
    return find_local(&parser->locals, name);
}

// For the definition of a local that has been seen before.
static void settle_early_uses(Parser *parser, const Token *name, Local *local, unsigned kind) {
    if (!local->first_use)
        fail_definition(parser, name, "is already defined");
    if (local->kind != kind)
        fail_definition(parser, name, "is used as a block and as a value");
    local->first_use = 0;
    parser->undefined_locals--;
}

static OUT_OF_LINE void replace_forward_value(Parser *parser, const Token *name, Local *local,
                                              ValueId id) {
    Function *function = parser->body.builder.function;
    uint32_t first_use = local->first_use;
    settle_early_uses(parser, name, local, LOCAL_VALUE);
    if (local->type != ir_type(function, id)) {
        lexer_seek(&parser->lexer, first_use);
        fail_wrong_use(parser, &(Local){LOCAL_VALUE, .type = ir_type(function, id)}, local->type);
    }
    if (id == local->id)
        fail_definition(parser, name, "is defined in terms of itself");
    ir_replace(function, local->id, id);
}

static ALWAYS_INLINE void define_value(Parser *parser, const Token *name, ValueId id) {
    const Function *function = parser->body.builder.function;
    // An instruction that changes nothing gives its operand, which may be a forward use.
    id = ir_resolve(function, id);
    Type type = ir_type(function, id);
    Local *local = start_definition(parser, name);
    if (local->kind != LOCAL_UNSEEN)
        replace_forward_value(parser, name, local, id);
    *local = (Local){LOCAL_VALUE, 0, id, type};
}

static void define_arguments(Parser *parser) {
    const Function *function = parser->body.builder.function;
    const ReaderState *state = parser->state;
    for (uint32_t i = 0; i < function->global->signature.parameter_count; i++) {
        uint32_t offset =
            state->parameter_names
                .items[state->first_parameter_name.items[function->global->number] + i];
        if (offset)
            lexer_seek(&parser->lexer, offset);
        Token name = offset ? parser->lexer.token : next_number_as_name(parser);
        define_value(parser, &name, function->arguments[i]);
    }
}

static void start_block(Parser *parser, bool is_entry) {
    Token name = at_token(parser, TOKEN_LABEL) ? parser->lexer.token : next_number_as_name(parser);
    accept(parser, TOKEN_LABEL);
    Local *local = start_definition(parser, &name);
    if (local->kind != LOCAL_UNSEEN)
        settle_early_uses(parser, &name, local, LOCAL_BLOCK);
    else
        *local = (Local){LOCAL_BLOCK, .id = is_entry ? ENTRY_BLOCK
                                                     : ir_new_block(parser->body.builder.function)};
    parser->body.builder.block = local->id;
}

static void parse_statement(Parser *parser) {
    parser->body.builder.position = token_position(parser);
    bool named = at_token(parser, TOKEN_LOCAL);
    Token name = named ? parser->lexer.token : next_number_as_name(parser);
    if (named && !accept_with_text(parser, " =")) {
        advance(parser);
        expect(parser, '=');
    }
    ValueId id = parse_instruction(parser);
    if (id && ir_type(parser->body.builder.function, id) != TYPE_VOID)
        define_value(parser, &name, id);
    else if (named)
        fail_definition(parser, &name, "names an instruction that has no result");
}

static void parse_block(Parser *parser) {
    const Function *function = parser->body.builder.function;
    BlockId block = parser->body.builder.block;
    do {
        if (at_token(parser, TOKEN_HASH) && string_starts_with(parser->lexer.token.text, "dbg_")) {
            advance(parser);
            skip_parentheses(parser);
        } else if (at_token(parser, TOKEN_LABEL) || at_token(parser, '}')) {
            FAIL_HERE(parser, "the block before this needs a terminator, such as 'br' or 'ret'");
        } else {
            parse_statement(parser);
        }
    } while (!ir_block(function, block)->body.count ||
             !op_is(ir_terminator(function, block)->op, PROPERTY_TERMINATOR));
}

static _Noreturn void fail_undefined_local(Parser *parser) {
    lexer_seek(&parser->lexer, first_undefined_use(&parser->locals));
    FAIL_HERE(parser, "%s is not defined", describe_token(parser));
}

// The verifier knows no names, so the use is looked for in the text of its instruction.
static void blame_undominated_use(Parser *parser, const IrFault *fault) {
    const Function *function = parser->body.builder.function;
    lexer_seek(&parser->lexer,
               ir_value(function, fault->instruction)->position - parser->state->source.start);
    advance(parser);
    for (; parser->lexer.token.offset < function->global->body_end; advance(parser)) {
        if (!at_token(parser, TOKEN_LOCAL))
            continue;
        const Local *local = find_any_local(&parser->locals, &parser->lexer.token);
        if (local->kind == LOCAL_VALUE && ir_resolve(function, local->id) == fault->undominated)
            FAIL_HERE(parser, "%s is not defined on every path that leads to this use",
                      describe_token(parser));
    }
}

void parse_function(Function *function) {
    ReaderState *state = function->global->input->text;
    const Global *global = function->global;
    uint32_t body_bytes = global->body_end - global->body_start;
    uint32_t expected = body_bytes / USUAL_STATEMENT_BYTES + global->signature.parameter_count;
    Parser parser = {.lexer = {.source = &state->source, .arena = function->arena},
                     .state = state,
                     .module = state->module,
                     .scratch = function->scratch,
                     .body = body_start(function),
                     .locals_allowed = true,
                     .locals = start_locals(function->scratch, body_bytes, expected)};
    if (function->module->debug_info)
        int_map_reserve(parser.scratch, &parser.debug_locations,
                        MIN(expected, state->metadata_nodes.count));
    define_arguments(&parser);
    lexer_seek(&parser.lexer, global->body_start + 1);
    bool is_entry = true;
    do {
        start_block(&parser, is_entry);
        parse_block(&parser);
        is_entry = false;
    } while (!at_token(&parser, '}') && !at_word(&parser, "uselistorder"));
    if (parser.undefined_locals)
        fail_undefined_local(&parser);
    body_finish(&parser.body);

    IrFault fault = find_ir_fault(function);
    if (fault.undominated)
        blame_undominated_use(&parser, &fault);
    refuse_fault(function, fault);
}

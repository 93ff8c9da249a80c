// The top level of a module, in two sweeps. The first notes where each name is defined, and jumps
// over everything in brackets. The second reads the variables and the heads of the functions.
#include "read/attributes.h"
#include "read/parser.h"

typedef enum {
    ENTITY_VARIABLE,
    ENTITY_ALIAS,
    ENTITY_FUNCTION,
    ENTITY_TYPE,
    ENTITY_NAMED_METADATA,
} EntityKind;

// What the second sweep has to read.
typedef struct {
    EntityKind kind;
    uint32_t index; // Of the global or named type; 0 for an intrinsic's declaration.
    uint32_t start;
    uint32_t end;
    uint32_t last_braces_start; // Of a definition, these hold the body.
    uint32_t last_braces_end;
} Entity;

typedef VEC(Entity) Entities;

static _Noreturn void fail_not_top_level(const Parser *parser) {
    FAIL_HERE(parser, "%s does not start a function, variable, type or metadata; " EXPECTED_INPUT,
              describe_token(parser));
}

static bool equals_sign_follows(const Parser *parser) {
    const char *next = parser->lexer.next;
    return next[strspn(next, " \t\r\n")] == '=';
}

static bool at_entity(const Parser *parser) {
    switch (parser->lexer.token.kind) {
    case TOKEN_END: return true;
    case TOKEN_GLOBAL:
    case TOKEN_LOCAL:
    case TOKEN_METADATA:
    case TOKEN_OTHER_NAME: return equals_sign_follows(parser);
    case TOKEN_WORD:
        return at_word(parser, "define") || at_word(parser, "declare") ||
               at_word(parser, "attributes") || at_word(parser, "source_filename") ||
               (at_word(parser, "target") && *parser->lexer.next != '(') ||
               at_word(parser, "module") || at_word(parser, "uselistorder") ||
               at_word(parser, "uselistorder_bb");
    default: return false;
    }
}

static void skip_token_or_group(Parser *parser, Entity *entity) {
    if (at_token(parser, '{')) {
        entity->last_braces_start = parser->lexer.token.offset;
        entity->last_braces_end = lexer_skip_group(&parser->lexer);
    } else if (at_token(parser, '(') || at_token(parser, '[')) {
        lexer_skip_group(&parser->lexer);
    } else {
        advance(parser);
    }
}

static void skip_to_entity(Parser *parser, Entity *entity) {
    while (!at_entity(parser))
        skip_token_or_group(parser, entity);
    entity->end = parser->lexer.token.offset;
}

static GlobalId add_global(Parser *parser) {
    Module *module = parser->module;
    const Token *token = &parser->lexer.token;
    Input *input = parser->state->input;
    uint32_t *slot = string_map_slot(module->arena, &input->names, token->text);
    if (*slot)
        FAIL_HERE(parser, "%s is already defined or declared", describe_token(parser));
    String name = token->value == NOT_NUMBERED
                      ? token->text
                      : numbered_global_name(module->arena, (uint32_t)token->value);
    GlobalId id = *slot = append_global(module, input, name, token_position(parser));
    module->globals.items[id].number = parser->state->first_parameter_name.count;
    vec_push(module->arena, &parser->state->first_parameter_name, 0);
    advance(parser);
    return id;
}

static void parse_linkage(Parser *parser, Global *global) {
    global->defined = !at_word(parser, "external") && !at_word(parser, "extern_weak");
    for (;;) {
        if (at_token(parser, TOKEN_LINKAGE))
            global->linkage = (Linkage)take_value(parser);
        else if (at_token(parser, TOKEN_VISIBILITY))
            global->visibility = (Visibility)take_value(parser);
        else if (accept_word(parser, "dso_local"))
            global->dso_local = true;
        else if (at_word(parser, "thread_local"))
            FAIL_HERE(parser, "thread-local variables are not supported");
        else if (!accept(parser, TOKEN_IGNORED_PREFIX))
            break;
    }
    infer_dso_local(global);
}

// Reads up to the type, so that an earlier initialiser can know the address space.
static Entity scan_variable(Parser *parser) {
    Entity entity = {.kind = ENTITY_VARIABLE, .index = add_global(parser)};
    Global *global = &parser->module->globals.items[entity.index];
    expect(parser, '=');
    parse_linkage(parser, global);
    global->address_space = parse_address_space(parser);
    global->externally_initialised = accept_word(parser, "externally_initialized");
    if (accept_word(parser, "constant")) {
        global->constant = true;
    } else if (accept_word(parser, "alias")) {
        global->kind = GLOBAL_ALIAS;
        entity.kind = ENTITY_ALIAS;
    } else if (!accept_word(parser, "global")) {
        fail_expected(parser, "'global', 'constant' or 'alias'");
    }
    entity.start = parser->lexer.token.offset;
    return entity;
}

static Entity scan_function(Parser *parser) {
    Entity entity = {.kind = ENTITY_FUNCTION, .start = parser->lexer.token.offset};
    advance(parser);
    while (!at_token(parser, TOKEN_GLOBAL) && !at_entity(parser))
        skip_token_or_group(parser, &entity);
    if (at_token(parser, TOKEN_GLOBAL) && !is_intrinsic_name(parser->lexer.token.text)) {
        entity.index = add_global(parser);
        parser->module->globals.items[entity.index].kind = GLOBAL_FUNCTION;
    }
    return entity;
}

static Entity scan_type(Parser *parser) {
    ReaderState *state = parser->state;
    Arena *arena = parser->module->arena;
    uint32_t *slot = string_map_slot(arena, &state->type_names, parser->lexer.token.text);
    if (*slot)
        FAIL_HERE(parser, "the type %s is already defined", describe_token(parser));
    *slot = state->named_types.count + 1;
    advance(parser);
    expect(parser, '=');
    expect_word(parser, "type");
    vec_push(arena, &state->named_types,
             (NamedType){.offset = parser->lexer.token.offset, .type = TYPE_OPAQUE});
    return (Entity){.kind = ENTITY_TYPE, .index = state->named_types.count - 1};
}

// Takes "!7 =" or "#7 =", and notes where the rest is.
static void note_numbered(Parser *parser, IntMap *offsets) {
    uint32_t *slot = int_map_slot(parser->module->arena, offsets, parser->lexer.token.value);
    if (*slot && at_token(parser, TOKEN_METADATA))
        FAIL_HERE(parser, "the metadata %s is already defined", describe_token(parser));
    advance(parser);
    expect(parser, '=');
    *slot = parser->lexer.token.offset;
}

static void scan_attribute_group(Parser *parser) {
    if (!at_token(parser, TOKEN_HASH))
        fail_expected(parser, "the number of an attribute group");
    note_numbered(parser, &parser->state->attribute_groups);
    if (!at_token(parser, '{'))
        fail_expected_mark(parser, '{');
    lexer_skip_group(&parser->lexer);
}

static void parse_target(Parser *parser) {
    bool is_triple = accept_word(parser, "triple");
    if (!is_triple && !accept_word(parser, "datalayout"))
        fail_expected(parser, "'triple' or 'datalayout'");
    expect(parser, '=');
    SourcePos position = token_position(parser);
    String value = parse_string(parser);
    if (is_triple) {
        // At once, since the rest of another target's module may well fail less clearly.
        if (value.length)
            check_triple_is_amdgcn(parser->module->arena->failure, value, position);
        parser->module->triple = value;
        parser->module->triple_position = position;
    }
}

// A macro or a condition may span the lines that follow each other.
static void parse_module_assembly(Parser *parser) {
    Buffer text = {.arena = parser->scratch};
    expect_word(parser, "asm");
    SourcePos position = token_position(parser);
    buffer_string(&text, parse_string(parser));
    while (accept_word(parser, "module")) {
        expect_word(parser, "asm");
        buffer_char(&text, '\n');
        buffer_string(&text, parse_string(parser));
    }
    read_module_assembly(parser->module, (String){text.items, text.count}, position);
}

// Those that the first sweep is done with.
static void scan_simple_entity(Parser *parser) {
    if (at_token(parser, TOKEN_METADATA)) {
        note_numbered(parser, &parser->state->metadata_nodes);
        skip_metadata(parser);
    } else if (accept_word(parser, "attributes")) {
        scan_attribute_group(parser);
    } else if (accept_word(parser, "target")) {
        parse_target(parser);
    } else if (accept_word(parser, "source_filename")) {
        expect(parser, '=');
        parser->module->source_name = parse_string(parser);
    } else if (accept_word(parser, "module")) {
        parse_module_assembly(parser);
    } else if (at_entity(parser)) { // A comdat, a summary or the order of a use list.
        advance(parser);
        skip_to_entity(parser, &(Entity){0});
    } else {
        fail_not_top_level(parser);
    }
}

static Entities scan_entities(Parser *parser) {
    Entities entities = {0};
    const Token *token = &parser->lexer.token;
    while (token->kind != TOKEN_END) {
        Entity entity;
        if (token->kind == TOKEN_GLOBAL) {
            entity = scan_variable(parser);
        } else if (token->kind == TOKEN_LOCAL) {
            entity = scan_type(parser);
        } else if (token->kind == TOKEN_METADATA && token->value == NOT_NUMBERED) {
            entity = (Entity){.kind = ENTITY_NAMED_METADATA, .start = token->offset};
            advance(parser);
        } else if (at_word(parser, "define") || at_word(parser, "declare")) {
            entity = scan_function(parser);
        } else {
            scan_simple_entity(parser);
            continue;
        }
        skip_to_entity(parser, &entity);
        vec_push(parser->scratch, &entities, entity);
    }
    return entities;
}

static bool accept_global_property(Parser *parser, Global *global) {
    if (at_token(parser, TOKEN_ALIGN))
        global->alignment = parse_alignment(parser);
    else if (accept_word(parser, "section"))
        global->section = parse_string(parser);
    else if (accept_word(parser, "partition") || accept_word(parser, "code_model") ||
             accept_word(parser, "gc"))
        parse_string(parser);
    else if (accept_word(parser, "comdat") || accept_word(parser, "no_sanitize_address") ||
             accept_word(parser, "no_sanitize_hwaddress") ||
             accept_word(parser, "sanitize_address_dyninit"))
        skip_parentheses(parser);
    else if (at_token(parser, TOKEN_METADATA) && !equals_sign_follows(parser))
        parse_global_attachment(parser, global);
    else
        return false;
    return true;
}

static void parse_variable(Parser *parser, Global *variable) {
    variable->value_type = variable->defined ? parse_sized_type(parser) : parse_type(parser);
    if (variable->value_type == TYPE_OPAQUE || variable->value_type == TYPE_VOID)
        variable->value_type = checked_struct_type(parser, &variable->value_type, 0, false, 0);
    if (variable->defined)
        parse_initialiser(parser, variable);
    while (accept(parser, ','))
        if (!accept_global_property(parser, variable))
            fail_expected(parser, "'align', 'section' or another property of a variable");
    parse_function_attributes(parser, NULL);
    if (!variable->alignment)
        variable->alignment = type_alignment(&parser->module->types, variable->value_type);
}

static void parse_alias(Parser *parser, Global *alias) {
    alias->value_type = parse_type(parser);
    expect(parser, ',');
    prepare_for_constants(parser);
    const Function *constants = parser->body.builder.function;
    SourcePos position = parser->body.builder.position = token_position(parser);
    ValueId id = at_token(parser, TOKEN_CAST) || at_token(parser, TOKEN_OPERATION)
                     ? parse_constant_expression(parser)
                     : parse_typed_value(parser);
    set_aliasee(alias, constants, id, position);
}

// `has_body` asks for parameters that a body can use.
static void parse_parameters(Parser *parser, Signature *signature, bool has_body) {
    parser->parameters.count = 0;
    expect(parser, '(');
    while (!at_token(parser, ')') && !signature->variadic) {
        if (parser->parameters.count && !accept(parser, ','))
            fail_expected(parser, "',' or ')'");
        signature->variadic = accept(parser, TOKEN_ELLIPSIS);
        if (signature->variadic)
            break;
        Parameter parameter = {.type = has_body ? parse_sized_type(parser) : parse_type(parser)};
        parse_parameter_attributes(parser, &parameter);
        if (at_token(parser, TOKEN_LOCAL)) {
            if (parser->lexer.token.value == NOT_NUMBERED)
                parameter.name = parser->lexer.token.text;
            if (has_body)
                vec_push(parser->scratch, &parser->state->parameter_names,
                         parser->lexer.token.offset);
            advance(parser);
        } else if (has_body) {
            vec_push(parser->scratch, &parser->state->parameter_names, 0);
        }
        vec_push(parser->scratch, &parser->parameters, parameter);
    }
    expect(parser, ')');
    signature->parameter_count = parser->parameters.count;
}

static void find_body(Parser *parser, const Entity *entity, Global *function) {
    if (accept_word(parser, "personality")) { // Nothing throws.
        prepare_for_constants(parser);
        parse_typed_value(parser);
    }
    while (at_token(parser, TOKEN_METADATA))
        parse_global_attachment(parser, function);
    if (at_word(parser, "prefix") || at_word(parser, "prologue"))
        FAIL_HERE(parser, "a function with %s data is not supported", describe_token(parser));
    if (!at_token(parser, '{'))
        fail_expected(parser, "an attribute or the '{' of the function's body");
    function->body_start = parser->lexer.token.offset;
    if (function->body_start == entity->last_braces_start) {
        function->body_end = entity->last_braces_end;
        lexer_seek(&parser->lexer, function->body_end);
    } else {
        function->body_end = lexer_skip_group(&parser->lexer);
    }
}

static void parse_function_head(Parser *parser, const Entity *entity, Global *function) {
    bool has_body = at_word(parser, "define");
    advance(parser);
    while (at_token(parser, TOKEN_METADATA))
        parse_global_attachment(parser, function);
    parse_linkage(parser, function);
    function->defined = has_body;
    Signature *signature = &function->signature;
    signature->convention = parse_convention(parser);
    parse_parameter_attributes(parser, &signature->result);
    SourcePos result_position = token_position(parser);
    signature->result.type = parse_type(parser);
    if (signature->convention == CONVENTION_KERNEL && signature->result.type != TYPE_VOID)
        FAIL_AT(parser, result_position, "a kernel must return void");
    if (!at_token(parser, TOKEN_GLOBAL))
        fail_expected(parser, "the name of the function");
    if (has_body && !entity->index)
        FAIL_HERE(parser, "the intrinsic %s cannot be defined", describe_token(parser));
    advance(parser);

    parser->state->first_parameter_name.items[function->number] =
        parser->state->parameter_names.count;
    parse_parameters(parser, signature, has_body);
    if (entity->index && signature->parameter_count)
        signature->parameters = arena_copy(parser->module->arena, parser->parameters.items,
                                           signature->parameter_count * sizeof(Parameter));
    else
        signature->parameter_count = 0;
    accept(parser, TOKEN_IGNORED_PREFIX);
    function->address_space = parse_address_space(parser);
    do
        parse_function_attributes(parser, entity->index ? &function->attributes : NULL);
    while (accept_global_property(parser, function));
    if (entity->index)
        decode_attributes(parser->module->arena, function);
    if (has_body)
        find_body(parser, entity, function);
}

static void parse_entity(Parser *parser, const Entity *entity) {
    Global *globals = parser->module->globals.items;
    if (entity->kind == ENTITY_TYPE) {
        resolve_named_type(parser, entity->index);
        lexer_seek(&parser->lexer, parser->state->named_types.items[entity->index].end);
    } else {
        lexer_seek(&parser->lexer, entity->start);
    }
    if (entity->kind == ENTITY_VARIABLE)
        parse_variable(parser, &globals[entity->index]);
    else if (entity->kind == ENTITY_ALIAS)
        parse_alias(parser, &globals[entity->index]);
    else if (entity->kind == ENTITY_FUNCTION)
        parse_function_head(parser, entity, entity->index ? &globals[entity->index] : &(Global){0});
    else if (entity->kind == ENTITY_NAMED_METADATA)
        parse_named_metadata(parser);
    if (parser->lexer.token.offset != entity->end)
        fail_not_top_level(parser);
}

void parse_module(Module *module, Input *input) {
    Arena *arena = module->arena;
    ReaderState *state = input->text = NEW(arena, ReaderState);
    vec_push(arena, &state->first_parameter_name, 0);
    state->module = module;
    state->input = input;
    source_initialise(&state->source, arena, input->bytes, input->start);

    Parser parser = {.lexer = {.source = &state->source, .arena = arena},
                     .state = state,
                     .module = module,
                     .scratch = arena};
    lexer_seek(&parser.lexer, byte_order_mark_length(input->bytes));
    Entities entities = scan_entities(&parser);
    VEC_FOR_EACH (entity, &entities) { // An initialiser may hold the address of a block.
        if (entity->kind == ENTITY_FUNCTION && entity->index) {
            module->globals.items[entity->index].body_start = entity->last_braces_start;
            module->globals.items[entity->index].body_end = entity->last_braces_end;
        }
    }
    // Aliases come first, so that initialisers can see through them.
    VEC_FOR_EACH (entity, &entities)
        if (entity->kind == ENTITY_ALIAS)
            parse_entity(&parser, entity);
    resolve_aliases(module);
    VEC_FOR_EACH (entity, &entities)
        if (entity->kind != ENTITY_ALIAS)
            parse_entity(&parser, entity);
}

// Calls of functions, intrinsics and inline assembly.
#include "read/parser.h"

static Intrinsic look_up_intrinsic(Parser *parser) {
    ReaderState *state = parser->state;
    Arena *arena = parser->module->arena;
    String name = parser->lexer.token.text;
    uint32_t known = string_map_get(&state->intrinsic_names, name);
    if (known)
        return state->intrinsics.items[known - 1];
    Intrinsic intrinsic = find_intrinsic(name);
    if (intrinsic.kind == INTRINSIC_UNKNOWN)
        refuse_intrinsic_name(parser->body.builder.function, name, token_position(parser));
    name.bytes = arena_copy(arena, name.bytes, name.length); // It may be in the function's arena.
    vec_push(arena, &state->intrinsics, intrinsic);
    *string_map_slot(arena, &state->intrinsic_names, name) = state->intrinsics.count;
    return intrinsic;
}

static void parse_any_arguments(Parser *parser, bool takes_metadata) {
    parser->parameters.count = 0;
    expect(parser, '(');
    while (!accept(parser, ')')) {
        if (parser->parameters.count && !accept(parser, ','))
            fail_expected(parser, "',' or ')'");
        bool is_metadata = takes_metadata && at_token(parser, TOKEN_TYPE) &&
                           parser->lexer.token.value == TYPE_OPAQUE;
        Type type = is_metadata ? parse_type(parser) : parse_sized_type(parser);
        Parameter *parameter = add_parameter(parser, type);
        if (is_metadata)
            parameter->name = parse_metadata_word(parser);
        else if (!at_token(parser, TOKEN_LOCAL))
            parse_parameter_attributes(parser, parameter);
        vec_push(parser->scratch, &parser->stack,
                 is_metadata ? ir_undef(parser->body.builder.function, type)
                             : parse_value(parser, type));
    }
}

// Pushes the values to the stack, and points the signature at the parser's own parameters.
static void parse_arguments(Parser *parser, Signature *call, bool takes_metadata) {
    if (!accept_usual_arguments(parser))
        parse_any_arguments(parser, takes_metadata);
    call->parameters = parser->parameters.items;
    call->parameter_count = parser->parameters.count;
}

static ValueId parse_intrinsic_call(Parser *parser, Signature *call) {
    String name = parser->lexer.token.text;
    Intrinsic intrinsic = look_up_intrinsic(parser);
    advance(parser);
    if (intrinsic.kind == INTRINSIC_HINT && at_token(parser, '('))
        skip_parentheses(parser);
    else
        parse_arguments(parser, call, true);
    return body_intrinsic(&parser->body, intrinsic, name, call, parser->stack.items);
}

static ValueId parse_inline_asm(Parser *parser, Signature *call) {
    InlineAsm assembly = {.has_side_effects = accept_word(parser, "sideeffect")};
    accept_word(parser, "alignstack");
    accept_word(parser, "inteldialect");
    accept_word(parser, "unwind");
    assembly.text = parse_string(parser);
    expect(parser, ',');
    assembly.constraints = parse_string(parser);
    parse_arguments(parser, call, false);
    return body_inline_asm(&parser->body, assembly, call->result.type, parser->stack.items,
                           parser->stack.count);
}

static ValueId parse_function_call(Parser *parser, Signature *call, unsigned space) {
    vec_push(parser->scratch, &parser->stack, parse_value(parser, pointer_type(space)));
    parse_arguments(parser, call, false);
    return body_call(&parser->body, call, parser->stack.items);
}

ValueId parse_call(Parser *parser) {
    Signature call = {.convention = parse_convention(parser)};
    parse_parameter_attributes(parser, &call.result);
    unsigned space = parse_address_space(parser);
    call.result.type = parse_call_type(parser, &call);
    ValueId id;
    if (at_token(parser, TOKEN_GLOBAL) && is_intrinsic_name(parser->lexer.token.text))
        id = parse_intrinsic_call(parser, &call);
    else if (accept_word(parser, "asm"))
        id = parse_inline_asm(parser, &call);
    else
        id = parse_function_call(parser, &call, space);
    parser->stack.count = 0;
    if (!at_token(parser, TOKEN_LOCAL) && !at_token(parser, ','))
        parse_function_attributes(parser, NULL);
    if (at_token(parser, '[')) // Operand bundles, which are only hints on these chips.
        lexer_skip_group(&parser->lexer);
    return id;
}

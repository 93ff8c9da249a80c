// Constants, as values of the function being read or as the bytes of a variable.
#include "base/floats.h"
#include "read/decimal.h"
#include "read/initialiser.h"
#include "read/parser.h"

#include <inttypes.h>
#include <stdlib.h>

static _Noreturn void fail_mismatch(const Parser *parser, Type type) {
    FAIL_HERE(parser, "expected a value of type %s, but found %s", parser_type_name(parser, type),
              describe_token(parser));
}

static unsigned fraction_bits_of(Type type) {
    switch (type) {
    case TYPE_BF16: return 7;
    case TYPE_F16: return 10;
    case TYPE_F32: return 23;
    default: return 52;
    }
}

// Every float may be written as a double. A NaN keeps its high bits, and so whether it is quiet.
static uint64_t narrow_double(uint64_t bits, Type type) {
    if (type == TYPE_F64)
        return bits;
    double value = double_from_bits(bits);
    if (__builtin_isnan(value)) {
        unsigned width = type_bits(type);
        unsigned fraction_bits = fraction_bits_of(type);
        uint64_t fraction = (bits & low_bits(52)) >> (52 - fraction_bits);
        return (bits >> 63) << (width - 1) | (low_bits(width - 1) & ~low_bits(fraction_bits)) |
               (fraction ? fraction : UINT64_C(1) << (fraction_bits - 1));
    }
    if (type == TYPE_F32)
        return float_to_bits((float)value);
    return type == TYPE_F16 ? half_from_double(value) : bfloat_from_double(value);
}

static bool not_finite_bits(const Token *token, Type type, uint64_t *bits) {
    unsigned fraction_bits = fraction_bits_of(type), sign_bit = type_bits(type) - 1;
    uint64_t quiet = UINT64_C(1) << (fraction_bits - 1);
    char initial = token->text.bytes[1];
    *bits = (uint64_t)(token->text.bytes[0] == '-') << sign_bit |
            (low_bits(sign_bit) & ~low_bits(fraction_bits)) |
            (initial == 'q' || initial == 'n' ? quiet : 0) | token->value;
    return token->value < quiet && (initial != 's' || token->value != 0);
}

static bool float_bits(const Token *token, Type type, uint64_t *bits) {
    char format = token->text.bytes[0];
    if (token->kind == TOKEN_NOT_FINITE)
        return not_finite_bits(token, type, bits);
    if (token->kind == TOKEN_FLOAT_BITS) {
        *bits = token->value;
        return token->text.length == type_bits(type) / 4;
    }
    if (token->kind == TOKEN_DECIMAL) {
        *bits = narrow_double(double_bits_from_decimal(token->text), type);
    } else if (format > 'F' && format < 'a') {
        *bits = token->value;
        return (format == 'H' && type == TYPE_F16) || (format == 'R' && type == TYPE_BF16);
    } else {
        *bits = narrow_double(token->value, type);
    }
    return true;
}

bool scalar_token_bits(const Token *token, Type type, uint64_t *bits) {
    if (type_length(type))
        return false;
    switch (token->kind) {
    case TOKEN_BOOLEAN:
    case TOKEN_INTEGER:
    case TOKEN_HEX_INTEGER:
        if (!type_is_integer(type) || type_bits(type) > (token->kind == TOKEN_BOOLEAN ? 1 : 64))
            return false;
        *bits = token->value & low_bits(type_bits(type));
        return true;
    case TOKEN_DECIMAL:
    case TOKEN_HEX_FLOAT:
    case TOKEN_FLOAT_BITS:
    case TOKEN_NOT_FINITE: return type_is_float(type) && float_bits(token, type, bits);
    default: return false;
    }
}

static inline bool accept_scalar_bits(Parser *parser, Type type, uint64_t *bits) {
    if (!scalar_token_bits(&parser->lexer.token, type, bits))
        return false;
    advance(parser);
    return true;
}

static ValueId parse_wide_number(Parser *parser, Type type) {
    Function *function = parser->body.builder.function;
    unsigned width = type_bits(type);
    uint32_t count = (width + 63) / 64;
    uint64_t *words = NEW_ARRAY(function->arena, uint64_t, count);
    const Token *token = &parser->lexer.token;
    if (token->kind == TOKEN_QUAD_FLOAT) {
        char low_half[sizeof "0123456789abcdef"] = {0};
        memcpy(low_half, token->text.bytes, sizeof low_half - 1);
        words[0] = strtoull(low_half, NULL, 16);
        words[1] = token->value;
    } else if (token->kind == TOKEN_HEX_INTEGER) {
        words[0] = token->value;
    } else {
        words_from_decimal(token->text, words, count);
    }
    words[count - 1] &= low_bits(width - 64 * (count - 1));
    advance(parser);
    ValueId id = ir_new_value(function, IR_WIDE_CONSTANT, type, 0);
    ir_value(function, id)->words = words;
    return id;
}

static ValueId parse_global_address(Parser *parser, Type type) {
    const Module *module = parser->module;
    GlobalId id = string_map_get(&parser->state->input->names, parser->lexer.token.text);
    if (!id && is_intrinsic_name(parser->lexer.token.text))
        FAIL_HERE(parser, "the intrinsic %s can only be called", describe_token(parser));
    if (!id)
        FAIL_HERE(parser, "%s is not defined or declared", describe_token(parser));
    const Global *global = module_global(module, id);
    if (type != pointer_type(global->address_space))
        FAIL_HERE(parser, "%s has type %s, but this operand needs %s", describe_token(parser),
                  parser_type_name(parser, pointer_type(global->address_space)),
                  parser_type_name(parser, type));
    advance(parser);
    return ir_global(parser->body.builder.function, final_global(module, id));
}

// Takes the brackets that open a list of the type's members, if they are there.
static bool open_members(Parser *parser, Type type) {
    if (type_is_vector(type))
        return accept(parser, '<');
    if (type_kind(type) == KIND_ARRAY)
        return accept(parser, '[');
    if (type_kind(type) != KIND_STRUCT)
        return false;
    if (!type_aggregate(&parser->module->types, type)->packed)
        return accept(parser, '{');
    if (!accept(parser, '<'))
        return false;
    expect(parser, '{');
    return true;
}

static void close_members(Parser *parser, Type type) {
    if (at_token(parser, ','))
        FAIL_HERE(parser, "too many members for %s", parser_type_name(parser, type));
    if (type_kind(type) != KIND_STRUCT) {
        expect(parser, type_is_vector(type) ? '>' : ']');
        return;
    }
    expect(parser, '}');
    if (type_aggregate(&parser->module->types, type)->packed)
        expect(parser, '>');
}

// Reads up to the member's value, and returns its type.
static Type start_member(Parser *parser, Type whole, uint64_t index) {
    if (index && !accept(parser, ','))
        FAIL_HERE(parser, "%s has %" PRIu64 " members, but only %" PRIu64 " are given",
                  parser_type_name(parser, whole), type_member_count(&parser->module->types, whole),
                  index);
    Type member = type_member(&parser->module->types, whole, index);
    expect_type(parser, member);
    return member;
}

static String parse_bytes(Parser *parser, Type type) {
    const TypeTable *types = &parser->module->types;
    String bytes = unescape(parser->scratch, parser->lexer.token.text);
    if (type_kind(type) != KIND_ARRAY || type_member(types, type, 0) != TYPE_I8 ||
        type_member_count(types, type) != bytes.length)
        FAIL_HERE(parser, "this string has type [%u x i8], but %s is needed", bytes.length,
                  parser_type_name(parser, type));
    advance(parser);
    return bytes;
}

// Pushes the members of a vector or aggregate to the stack.
static void parse_members(Parser *parser, Type type) {
    if (at_token(parser, TOKEN_BYTES)) {
        String bytes = parse_bytes(parser, type);
        for (uint32_t i = 0; i < bytes.length; i++)
            vec_push(parser->scratch, &parser->stack,
                     ir_constant(parser->body.builder.function, TYPE_I8, (uint8_t)bytes.bytes[i]));
    } else if (type_is_vector(type) && accept_word(parser, "splat")) {
        expect(parser, '(');
        ValueId element = parse_value_of_type(parser, type_element(type));
        expect(parser, ')');
        for (unsigned i = 0; i < type_length(type); i++)
            vec_push(parser->scratch, &parser->stack, element);
    } else if (open_members(parser, type)) {
        uint64_t count = type_member_count(&parser->module->types, type);
        for (uint64_t i = 0; i < count; i++)
            vec_push(parser->scratch, &parser->stack,
                     parse_constant(parser, start_member(parser, type, i)));
        close_members(parser, type);
    } else {
        fail_mismatch(parser, type);
    }
}

static ValueId parse_nested_constant(Parser *parser, Type type) {
    bool locals_allowed = parser->locals_allowed;
    parser->locals_allowed = false;
    enter_nesting(parser);
    ValueId id;
    unsigned kind = parser->lexer.token.kind;
    if (kind >= TOKEN_BINARY && kind <= TOKEN_UNSUPPORTED_OPERATION) {
        SourcePos position = token_position(parser);
        id = parse_constant_expression(parser);
        Type found = ir_type(parser->body.builder.function, id);
        if (found != type)
            FAIL_AT(parser, position, "this expression has type %s, but the operand needs %s",
                    parser_type_name(parser, found), parser_type_name(parser, type));
    } else {
        uint32_t first = parser->stack.count;
        parse_members(parser, type);
        uint32_t count = parser->stack.count - first;
        id = body_aggregate(&parser->body, type, count ? parser->stack.items + first : NULL, count);
        parser->stack.count = first;
    }
    parser->depth--;
    parser->locals_allowed = locals_allowed;
    return id;
}

ValueId parse_constant(Parser *parser, Type type) {
    Function *function = parser->body.builder.function;
    uint64_t bits;
    if (accept_scalar_bits(parser, type, &bits))
        return ir_constant(function, type, bits);
    if (type == TYPE_VOID || type == TYPE_OPAQUE)
        FAIL_HERE(parser, "a value needs a type with a size");
    switch (parser->lexer.token.kind) {
    case TOKEN_UNDEF: advance(parser); return ir_undef(function, type);
    case TOKEN_NULL:
        if (!type_is_scalar_pointer(type))
            fail_mismatch(parser, type);
        advance(parser);
        return ir_zero(function, type);
    case TOKEN_ZERO: advance(parser); return ir_zero(function, type);
    case TOKEN_GLOBAL: return parse_global_address(parser, type);
    case TOKEN_LOCAL: FAIL_HERE(parser, "a constant cannot contain %s", describe_token(parser));
    case TOKEN_INTEGER:
    case TOKEN_HEX_INTEGER:
        if (!type_is_scalar_integer(type))
            fail_mismatch(parser, type);
        return parse_wide_number(parser, type);
    case TOKEN_QUAD_FLOAT:
        if (type != TYPE_F128)
            fail_mismatch(parser, type);
        return parse_wide_number(parser, type);
    default:
        if (at_token(parser, TOKEN_WORD) && accept_word(parser, "blockaddress"))
            return parse_block_address(parser, type);
        if (at_token(parser, TOKEN_WORD) &&
            (accept_word(parser, "dso_local_equivalent") || accept_word(parser, "no_cfi")))
            return parse_global_address(parser, type);
        return parse_nested_constant(parser, type);
    }
}

void prepare_for_constants(Parser *parser) {
    if (parser->body.builder.function)
        return;
    Module *module = parser->module;
    parser->body = body_start(
        ir_new_function(module, module_global(module, 0), NULL, parser->scratch, parser->scratch));
}

// Tables of numbers go straight to their bytes; the rest becomes a value first.
static void parse_contents(Parser *parser, Type type, Global *variable, uint8_t *contents,
                           uint64_t offset) {
    const TypeTable *types = &parser->module->types;
    uint64_t bits;
    if (accept_scalar_bits(parser, type, &bits)) {
        store_little_endian(contents + offset, bits, type_bytes(type));
    } else if (at_token(parser, TOKEN_BYTES)) {
        String bytes = parse_bytes(parser, type);
        memcpy(contents + offset, bytes.bytes, bytes.length);
    } else if (type_is_aggregate(type) && open_members(parser, type)) {
        uint64_t count = type_member_count(types, type);
        for (uint64_t i = 0; i < count; i++)
            parse_contents(parser, start_member(parser, type, i), variable, contents,
                           offset + type_member_offset(types, type, i));
        close_members(parser, type);
    } else {
        prepare_for_constants(parser);
        SourcePos position = parser->body.builder.position = token_position(parser);
        ValueId id = parse_constant(parser, type);
        store_constant(parser->body.builder.function, id, variable, contents, offset, position);
    }
}

void parse_initialiser(Parser *parser, Global *variable) {
    uint64_t size = checked_variable_size(parser->module, variable);
    variable->undefined_contents = accept(parser, TOKEN_UNDEF);
    if (variable->undefined_contents || accept(parser, TOKEN_ZERO))
        return;
    uint8_t *contents =
        new_contents(parser->module, variable, size, &parser->state->initialised_bytes);
    parse_contents(parser, variable->value_type, variable, contents, 0);
    set_contents(variable, contents, size);
}

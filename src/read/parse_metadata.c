// The metadata that wavelc uses. A node is read where an attachment needs it; the rest is skipped.
#include "base/floats.h"
#include "read/decimal.h"
#include "read/parser.h"

// The offset of a node in the text, or 0.
typedef uint32_t Node;

// What an item is not, is zero.
typedef struct {
    String string;
    uint64_t number;
    double real;
    Node node;
} Item;

typedef VEC(Item) Items;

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
    parse_type(parser);
    if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_BOOLEAN)
        item->number = token->value;
    else if (token->kind == TOKEN_DECIMAL)
        item->real = double_from_bits(double_bits_from_decimal(token->text));
    else if (token->kind == TOKEN_HEX_FLOAT)
        item->real = double_from_bits(token->value);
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

// A node that is not a plain list has no items.
static Items read_items(Parser *parser, Node node) {
    Items items = {0};
    if (!node)
        return items;
    Lexer saved = parser->lexer;
    lexer_seek(&parser->lexer, node);
    accept_word(parser, "distinct");
    if (accept(parser, '!') && accept(parser, '{') && !at_token(parser, '}')) {
        do
            vec_push(parser->scratch, &items, parse_item(parser));
        while (accept(parser, ','));
        expect(parser, '}');
    }
    parser->lexer = saved;
    return items;
}

static Item item_at(Items items, uint32_t index) {
    return index < items.count ? items.items[index] : (Item){0};
}

static Items parse_items(Parser *parser) {
    return read_items(parser, parse_node(parser));
}

static bool forbids_unrolling(Parser *parser, Items loop) {
    // The first item is the node itself.
    for (uint32_t i = 1; i < loop.count; i++) {
        Items hint = read_items(parser, loop.items[i].node);
        String name = item_at(hint, 0).string;
        if (string_is(name, "llvm.loop.unroll.disable") ||
            (string_is(name, "llvm.loop.unroll.count") && item_at(hint, 1).number == 1))
            return true;
    }
    return false;
}

static uint16_t fenced_space(Items tag) {
    String key = item_at(tag, 0).string;
    String space = item_at(tag, 1).string;
    if (!string_is(key, "amdgpu-synchronize-as") && !string_is(key, "amdgpu-as"))
        return 0;
    if (string_is(space, "local"))
        return ACCESS_FENCES_ONLY_LOCAL;
    return string_is(space, "global") ? ACCESS_FENCES_ONLY_GLOBAL : 0;
}

// The node is a tag, or a list of tags.
static uint16_t fence_traits(Parser *parser, Items tags) {
    uint16_t traits = fenced_space(tags);
    VEC_FOR_EACH (tag, &tags)
        traits |= fenced_space(read_items(parser, tag->node));
    return is_power_of_two(traits) ? traits : 0;
}

static bool excludes_private(Items ranges) {
    for (uint32_t i = 0; i + 1 < ranges.count; i += 2)
        if (ranges.items[i].number <= SPACE_PRIVATE && SPACE_PRIVATE < ranges.items[i + 1].number)
            return true;
    return false;
}

// The attachments that speak by being there.
static uint16_t trait_named(String name) {
    if (string_is(name, "nontemporal"))
        return ACCESS_NONTEMPORAL;
    if (string_is(name, "invariant.load"))
        return ACCESS_INVARIANT | ACCESS_UNCLOBBERED;
    if (string_is(name, "amdgpu.noclobber"))
        return ACCESS_UNCLOBBERED;
    if (string_is(name, "amdgpu.no.fine.grained.memory"))
        return ACCESS_NO_FINE_GRAINED;
    if (string_is(name, "amdgpu.no.remote.memory"))
        return ACCESS_NO_REMOTE;
    return string_is(name, "amdgpu.ignore.denormal.mode") ? ACCESS_IGNORES_DENORMAL_MODE : 0;
}

void parse_instruction_attachment(Parser *parser, Value *instruction) {
    String name = parser->lexer.token.text;
    advance(parser);
    unsigned op = instruction ? instruction->op : IR_NONE;
    bool accesses = op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC_RMW || op == IR_CMPXCHG;
    if (accesses && string_is(name, "noalias.addrspace")) {
        if (excludes_private(parse_items(parser)))
            instruction->access.traits |= ACCESS_NOT_PRIVATE;
    } else if (accesses) {
        instruction->access.traits |= trait_named(name);
        skip_metadata(parser);
    } else if ((op == IR_FDIV || op == IR_SQRT) && string_is(name, "fpmath")) {
        double ulps = item_at(parse_items(parser), 0).real;
        instruction->max_ulps = ulps > 0 ? (float)ulps : 0;
    } else if (op == IR_FENCE && string_is(name, "mmra")) {
        instruction->access.traits |= fence_traits(parser, parse_items(parser));
    } else if (op_is(op, PROPERTY_TERMINATOR) && string_is(name, "llvm.loop")) {
        if (forbids_unrolling(parser, parse_items(parser)))
            instruction->flags |= FLAG_NO_UNROLL;
    } else {
        skip_metadata(parser);
    }
}

// As in llc, anything but three sizes counts for nothing.
static void parse_group_size(Parser *parser, uint16_t *sizes) {
    Items items = parse_items(parser);
    bool valid = items.count == 3;
    VEC_FOR_EACH (item, &items)
        valid &= item->number - 1 < UINT16_MAX;
    for (unsigned axis = 0; valid && axis < 3; axis++)
        sizes[axis] = (uint16_t)items.items[axis].number;
}

static String *argument_string(Parameter *parameter, String name) {
    if (string_is(name, "kernel_arg_name"))
        return &parameter->source_name;
    if (string_is(name, "kernel_arg_type"))
        return &parameter->source_type;
    if (string_is(name, "kernel_arg_base_type"))
        return &parameter->source_base_type;
    if (string_is(name, "kernel_arg_access_qual"))
        return &parameter->access_qualifier;
    return string_is(name, "kernel_arg_type_qual") ? &parameter->type_qualifiers : NULL;
}

void parse_global_attachment(Parser *parser, Global *global) {
    String name = parser->lexer.token.text;
    advance(parser);
    const Signature *signature = &global->signature;
    if (string_is(name, "reqd_work_group_size")) {
        parse_group_size(parser, global->attributes.required_group_size);
    } else if (string_is(name, "work_group_size_hint")) {
        parse_group_size(parser, global->attributes.group_size_hint);
    } else if (global_is_kernel(global) && signature->parameter_count &&
               argument_string(signature->parameters, name)) {
        Items items = parse_items(parser);
        for (uint32_t i = 0; i < signature->parameter_count; i++)
            *argument_string(&signature->parameters[i], name) = item_at(items, i).string;
    } else {
        skip_metadata(parser);
    }
}

static void apply_module_flag(Module *module, Items flag) {
    enum {
        VERSION_SCALE = 100
    };
    String key = item_at(flag, 1).string;
    if (string_is(key, "amdhsa_code_object_version") ||
        string_is(key, "amdgpu_code_object_version"))
        module->code_object_version = (unsigned)item_at(flag, 2).number / VERSION_SCALE;
}

void parse_named_metadata(Parser *parser) {
    Module *module = parser->module;
    String name = parser->lexer.token.text;
    advance(parser);
    expect(parser, '=');
    if (string_is(name, "llvm.module.flags")) {
        Items flags = parse_items(parser);
        VEC_FOR_EACH (flag, &flags)
            apply_module_flag(module, read_items(parser, flag->node));
    } else if (string_is(name, "opencl.ocl.version")) {
        Items version = read_items(parser, item_at(parse_items(parser), 0).node);
        module->opencl_version[0] = (uint8_t)item_at(version, 0).number;
        module->opencl_version[1] = (uint8_t)item_at(version, 1).number;
    } else if (string_is(name, "llvm.printf.fmts")) {
        Items formats = parse_items(parser);
        VEC_FOR_EACH (format, &formats)
            vec_push(module->arena, &module->printf_formats,
                     item_at(read_items(parser, format->node), 0).string);
    } else {
        skip_metadata(parser);
    }
}

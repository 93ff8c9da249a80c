// What the parts of the text parser share. Each parse_ function starts at the current token and
// leaves the one after what it read. Recursion follows the nesting of the text, which is limited.
#ifndef WAVELC_READ_PARSER_H
#define WAVELC_READ_PARSER_H

#include "read/declarations.h"
#include "read/intrinsics.h"
#include "read/locals.h"
#include "read/metadata.h"

typedef struct {
    uint32_t offset; // Of its definition.
    uint32_t end;
    bool started;
    Type type; // TYPE_OPAQUE until it has been read.
} NamedType;

// Where things are defined, since the text may use them first. They are read when needed.
typedef struct ReaderState {
    Source source;
    Module *module;
    Input *input;
    StringMap type_names; // To an index into named_types, plus one.
    VEC(NamedType) named_types;
    IndexList aggregate_depths;
    IntMap attribute_groups;   // To the offset of the opening brace.
    IntMap metadata_nodes;     // To the offset after the equals sign.
    IndexList parameter_names; // The offsets of those of all definitions, 0 for a nameless one.
    IndexList first_parameter_name; // By a global's number, an index into them.
    VEC(Intrinsic) intrinsics;
    StringMap intrinsic_names; // To an index into those, plus one.
    uint64_t initialised_bytes;
} ReaderState;

typedef struct {
    Lexer lexer;
    ReaderState *state;
    Module *module;
    Arena *scratch;
    unsigned depth;
    IndexList stack;           // Lists of types, values or indices that are being gathered.
    VEC(Parameter) parameters; // Of the function or call being read.

    // In a body, or in the stand-in for one that holds the constants of initialisers.
    Body body;
    bool locals_allowed;
    bool in_phi;
    Locals locals;
    uint32_t next_number;
    uint32_t undefined_locals;

    const Global *numbered_function; // The latest whose blocks had their addresses asked for.
    StringMap block_numbers;

    IntMap debug_locations; // From the number of a node to that of its location.
    IntMap scope_files;
} Parser;

static inline void advance(Parser *parser) {
    lexer_advance(&parser->lexer);
}

static inline bool at_token(const Parser *parser, unsigned kind) {
    return parser->lexer.token.kind == kind;
}

static inline bool at_word(const Parser *parser, const char *word) {
    return parser->lexer.token.kind >= TOKEN_WORD && string_is(parser->lexer.token.text, word);
}

static inline bool accept(Parser *parser, unsigned kind) {
    if (!at_token(parser, kind))
        return false;
    advance(parser);
    return true;
}

static inline bool accept_word(Parser *parser, const char *word) {
    if (!at_word(parser, word))
        return false;
    advance(parser);
    return true;
}

// Returns the current token's value, and goes on.
static inline uint64_t take_value(Parser *parser) {
    uint64_t value = parser->lexer.token.value;
    advance(parser);
    return value;
}

// Takes the current token together with `text`, if exactly that follows it. It must end a token.
static ALWAYS_INLINE bool accept_with_text(Parser *parser, const char *text) {
    const char *at = parser->lexer.next;
    if (!skip_text(&at, text))
        return false;
    lexer_resume(&parser->lexer, at);
    return true;
}

static inline SourcePos position_at(const Parser *parser, uint32_t offset) {
    return parser->state->source.start + offset;
}

static inline SourcePos token_position(const Parser *parser) {
    return position_at(parser, parser->lexer.token.offset);
}

#define FAIL_AT(parser, position, ...) fail_at((parser)->scratch->failure, position, __VA_ARGS__)
#define FAIL_HERE(parser, ...) FAIL_AT(parser, token_position(parser), __VA_ARGS__)

// parser.c

// The current token as it is written, in quotes, for a message.
const char *describe_token(const Parser *parser);
_Noreturn void fail_expected(const Parser *parser, const char *what);
_Noreturn void fail_expected_mark(const Parser *parser, char mark);
_Noreturn void fail_expected_word(const Parser *parser, const char *word);

static inline void expect(Parser *parser, char mark) {
    if (!accept(parser, (unsigned)mark))
        fail_expected_mark(parser, mark);
}

static inline void expect_word(Parser *parser, const char *word) {
    if (!accept_word(parser, word))
        fail_expected_word(parser, word);
}

uint64_t parse_number(Parser *parser, uint64_t limit, const char *what);
String parse_string(Parser *parser);
uint32_t parse_alignment(Parser *parser);     // From the word "align".
unsigned parse_address_space(Parser *parser); // 0 if there is no "addrspace".
void skip_parentheses(Parser *parser);        // If there are any.
void enter_nesting(Parser *parser);           // `depth--` leaves it.

// parse_module.c

void parse_module(Module *module, Input *input);

// parse_type.c

// Whether the current token would build a pointer or a function on a type before it.
static inline bool at_type_suffix(const Parser *parser) {
    return at_token(parser, '*') || at_token(parser, '(') || at_token(parser, TOKEN_ADDRSPACE);
}

// A function type gives TYPE_OPAQUE.
Type parse_type(Parser *parser);
Type parse_sized_type(Parser *parser);
void expect_type(Parser *parser, Type type);
// The type after "call": a result, or a function type, of which it gives the result.
Type parse_call_type(Parser *parser, Signature *call);
Type resolve_named_type(Parser *parser, uint32_t index);
Type checked_struct_type(Parser *parser, const Type *members, uint32_t count, bool packed,
                         SourcePos position);
const char *parser_type_name(const Parser *parser, Type type);

// parse_constant.c

// If the token is a number, and the type a scalar of at most 64 bits, gives its bits.
bool scalar_token_bits(const Token *token, Type type, uint64_t *bits);
ValueId parse_constant(Parser *parser, Type type);
void parse_initialiser(Parser *parser, Global *variable);
// Makes parse_constant usable outside a body.
void prepare_for_constants(Parser *parser);

// parse_function.c

void parse_function(Function *function);
// A local, where those are allowed, or a constant.
ValueId parse_value(Parser *parser, Type type);
ValueId parse_typed_value(Parser *parser);
BlockId parse_block_name(Parser *parser);
// For a local that is unseen until this use, at `offset`.
void foresee_value(Parser *parser, Local *local, Type type, uint32_t offset);
void foresee_block(Parser *parser, Local *local, uint32_t offset);

// A typed value whose type is known beforehand.
static inline ValueId parse_value_of_type(Parser *parser, Type type) {
    expect_type(parser, type);
    return parse_value(parser, type);
}

// parse_instruction.c

// From the opcode to the last attachment. Returns NO_VALUE if there is no result.
ValueId parse_instruction(Parser *parser);
ValueId parse_constant_expression(Parser *parser);

// usual.c: shortcuts. Each takes what starts at the current token if that has its usual form, and
// otherwise stays where it is.

bool accept_usual_type(Parser *parser, Type *type);
// From the opcode on. It may leave attachments. NO_VALUE if it does not take the instruction.
ValueId accept_usual_instruction(Parser *parser, uint16_t *flags);
// With their brackets. Pushes the values to the stack, and fills `parameters`.
bool accept_usual_arguments(Parser *parser);
// This one starts at the node, and never moves the parser.
bool read_usual_location(Parser *parser, Node node, DebugNode *location);

// parse_block_address.c: after the first word.

ValueId parse_block_address(Parser *parser, Type type);
void parse_indirect_branch(Parser *parser);

// parse_call.c

// Appends to `parameters`.
static inline Parameter *add_parameter(Parser *parser, Type type) {
    vec_reserve(parser->scratch, &parser->parameters, parser->parameters.count + 1);
    Parameter *parameter = &parser->parameters.items[parser->parameters.count++];
    *parameter = (Parameter){.type = type};
    return parameter;
}

ValueId parse_call(Parser *parser); // After the flags.

// parse_attributes.c

Convention parse_convention(Parser *parser);
void parse_parameter_attributes(Parser *parser, Parameter *parameter);
// Those of a call are skipped: give NULL.
void parse_function_attributes(Parser *parser, FunctionAttributes *attributes);

// parse_metadata.c

void skip_metadata(Parser *parser);
// Takes a string, or a node whose first item is one.
String parse_metadata_word(Parser *parser);
// From the comma or the first name on. `instruction` may be NULL.
void parse_instruction_attachments(Parser *parser, Value *instruction);
// These start at the attachment's or list's name.
void parse_global_attachment(Parser *parser, Global *global);
void parse_named_metadata(Parser *parser);

#endif

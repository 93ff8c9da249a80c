// Shortcuts through the commonest instructions, for when they are written as LLVM prints them. Here
// the next few bytes are compared with what should come, which is quicker than making tokens of
// them.
//
// The rest of the parser is the authority, and words all errors: at anything unusual a shortcut
// gives up, and the parser starts from the same token. A shortcut adds no instruction until it has
// seen all the operands. tests/read/shortcuts.ll holds the two against each other.
#include "ir/debug_info.h"
#include "ir/print.h"
#include "read/parser.h"

typedef struct {
    Parser *parser;
    const char *at;
    uint32_t start; // The offset of the token to go back to.
} Scanner;

// A scanner that has given up points here, where nothing matches. So it need be asked only once.
static const char nowhere[SOURCE_PADDING];

static inline uint32_t give_up(Scanner *scanner) {
    scanner->at = nowhere;
    return 0;
}

static ALWAYS_INLINE bool take(Scanner *scanner, const char *text) {
    return skip_text(&scanner->at, text);
}

static ALWAYS_INLINE void need(Scanner *scanner, const char *text) {
    if (UNLIKELY(!take(scanner, text)))
        give_up(scanner);
}

static inline bool ends_word(char byte) {
    return byte == ',' || byte == ' ' || byte == '\n' || byte == ')' || byte == '>';
}

static ALWAYS_INLINE uint32_t scan_number(Scanner *scanner, uint32_t least, uint32_t most) {
    uint64_t number;
    const char *end = read_digits(scanner->at, &number);
    if (end == scanner->at || end - scanner->at > MAX_NUMBER_DIGITS || number < least ||
        number > most)
        return give_up(scanner);
    scanner->at = end;
    return (uint32_t)number;
}

static ALWAYS_INLINE Type scan_scalar_type(Scanner *scanner) {
    if (take(scanner, "float"))
        return TYPE_F32;
    if (take(scanner, "i32"))
        return TYPE_I32;
    if (take(scanner, "ptr")) {
        if (!take(scanner, " addrspace("))
            return pointer_type(SPACE_FLAT);
        unsigned space = scan_number(scanner, 0, MAX_ADDRESS_SPACE);
        need(scanner, ")");
        return pointer_type(space);
    }
    if (take(scanner, "i"))
        return integer_type(scan_number(scanner, 1, 64));
    if (take(scanner, "half"))
        return TYPE_F16;
    if (take(scanner, "bfloat"))
        return TYPE_BF16;
    need(scanner, "double");
    return TYPE_F64;
}

// What follows must be checked, since it may be more of the type.
static Type scan_type(Scanner *scanner) {
    unsigned length = 0;
    if (take(scanner, "<")) {
        length = scan_number(scanner, 1, MAX_VECTOR_LENGTH);
        need(scanner, " x ");
    }
    Type element = scan_scalar_type(scanner);
    if (length)
        need(scanner, ">");
    return take(scanner, "*") ? pointer_type(SPACE_FLAT) : vector_type(element, length);
}

// After the '%'. NULL if it gives up.
static ALWAYS_INLINE Local *scan_name(Scanner *scanner) {
    const char *start = scanner->at;
    Token name = {.value = NOT_NUMBERED};
    if (is_digit(*start)) {
        name.value = scan_number(scanner, 0, UINT32_MAX);
    } else {
        scanner->at = skip_name(start);
        name.text = (String){start, (uint32_t)(scanner->at - start)};
    }
    if (scanner->at != start && ends_word(*scanner->at))
        return find_local(&scanner->parser->locals, &name);
    give_up(scanner);
    return NULL;
}

// Of the '%' that has just been taken.
static inline uint32_t offset_of_name(const Scanner *scanner, const char *name) {
    return (uint32_t)(name - 1 - scanner->parser->lexer.source->bytes);
}

// Only a phi may use one that is not yet defined.
static ALWAYS_INLINE ValueId scan_local(Scanner *scanner, Type type) {
    Parser *parser = scanner->parser;
    const char *name = scanner->at;
    Local *local = scan_name(scanner);
    if (!local)
        return NO_VALUE;
    if (local->kind == LOCAL_UNSEEN && parser->in_phi)
        foresee_value(parser, local, type, offset_of_name(scanner, name));
    if (local->kind != LOCAL_VALUE || local->type != type || (local->first_use && !parser->in_phi))
        return give_up(scanner);
    return local->id;
}

// After the '%'.
static BlockId scan_block(Scanner *scanner) {
    const char *name = scanner->at;
    Local *local = scan_name(scanner);
    if (!local)
        return ENTRY_BLOCK;
    if (local->kind == LOCAL_UNSEEN)
        foresee_block(scanner->parser, local, offset_of_name(scanner, name));
    if (local->kind != LOCAL_BLOCK || (local->id == ENTRY_BLOCK && !scanner->parser->in_phi))
        return give_up(scanner);
    return local->id;
}

static OUT_OF_LINE ValueId scan_simple_constant(Scanner *scanner, Type type) {
    Parser *parser = scanner->parser;
    Function *function = parser->body.builder.function;
    if (take(scanner, "poison"))
        return ends_word(*scanner->at) ? ir_undef(function, type) : give_up(scanner);
    const char *digits = scanner->at + (*scanner->at == '-');
    uint64_t number;
    const char *end = read_digits(digits, &number);
    if (end != digits && ends_word(*end) && type_is_integer(type) && !type_length(type)) {
        ValueId id = ir_constant(function, type, digits == scanner->at ? number : 0 - number);
        scanner->at = end;
        return id;
    }
    if (scanner->at == nowhere)
        return NO_VALUE;
    lexer_resume(&parser->lexer, scanner->at);
    scanner->at = parser->lexer.next;
    if (scalar_token_bits(&parser->lexer.token, type, &number))
        return ir_constant(function, type, number);
    // These too are one token, and are interned, so it leaves no trace if they are read again.
    if (at_token(parser, TOKEN_UNDEF) || at_token(parser, TOKEN_ZERO) ||
        at_token(parser, TOKEN_GLOBAL))
        return parse_constant(parser, type);
    return give_up(scanner);
}

static ValueId scan_element(Scanner *scanner, Type vector) {
    if (scan_scalar_type(scanner) != type_element(vector))
        return give_up(scanner);
    need(scanner, " ");
    return scan_simple_constant(scanner, type_element(vector));
}

// After "splat (" or "<". If the instruction is read again, this is left over, in no block.
static OUT_OF_LINE ValueId scan_vector(Scanner *scanner, Type type, bool is_splat) {
    Parser *parser = scanner->parser;
    uint32_t first = parser->stack.count;
    ValueId element = scan_element(scanner, type);
    vec_push(parser->scratch, &parser->stack, element);
    for (unsigned i = 1; i < type_length(type) && element; i++) {
        if (!is_splat) {
            need(scanner, ", ");
            element = scan_element(scanner, type);
        }
        vec_push(parser->scratch, &parser->stack, element);
    }
    parser->stack.count = first;
    if (!element || !(is_splat ? take(scanner, ")") : take(scanner, ">")))
        return give_up(scanner);
    return body_aggregate(&parser->body, type, parser->stack.items + first, type_length(type));
}

// With the space before it.
static ValueId scan_value(Scanner *scanner, Type type) {
    if (take(scanner, " %"))
        return scan_local(scanner, type);
    need(scanner, " ");
    if (type_length(type) && take(scanner, "<"))
        return scan_vector(scanner, type, false);
    if (type_length(type) && take(scanner, "splat ("))
        return scan_vector(scanner, type, true);
    return scan_simple_constant(scanner, type);
}

static inline ValueId scan_typed_value(Scanner *scanner) {
    return scan_value(scanner, scan_type(scanner));
}

static inline ValueId scan_next_operand(Scanner *scanner) {
    need(scanner, ", ");
    return scan_typed_value(scanner);
}

static inline ValueId scan_next_operand_of_type(Scanner *scanner, Type type) {
    need(scanner, ", ");
    return scan_type(scanner) == type ? scan_value(scanner, type) : give_up(scanner);
}

static ALWAYS_INLINE uint16_t scan_flag(Scanner *scanner, const char *word, uint16_t flag) {
    return take(scanner, word) ? flag : 0;
}

static uint16_t scan_integer_flags(Scanner *scanner) {
    uint16_t flags = scan_flag(scanner, "inbounds ", FLAG_INBOUNDS);
    flags |= scan_flag(scanner, "nuw ", FLAG_NUW);
    flags |= scan_flag(scanner, "nsw ", FLAG_NSW);
    flags |= scan_flag(scanner, "nneg ", FLAG_NON_NEGATIVE);
    flags |= scan_flag(scanner, "disjoint ", FLAG_DISJOINT);
    return flags | scan_flag(scanner, "exact ", FLAG_EXACT);
}

static uint16_t scan_float_flags(Scanner *scanner) {
    uint16_t flags = scan_flag(scanner, "fast ", FLAGS_FAST_MATH);
    flags |= scan_flag(scanner, "reassoc ", FLAG_REASSOC);
    flags |= scan_flag(scanner, "nnan ", FLAG_NNAN);
    flags |= scan_flag(scanner, "ninf ", FLAG_NINF);
    flags |= scan_flag(scanner, "nsz ", FLAG_NSZ);
    flags |= scan_flag(scanner, "arcp ", FLAG_ARCP);
    flags |= scan_flag(scanner, "contract ", FLAG_CONTRACT);
    return flags | scan_flag(scanner, "afn ", FLAG_AFN);
}

static inline bool attachment_follows(const char *at) {
    return skip_text(&at, ", !") && is_name_byte(*at);
}

static OUT_OF_LINE bool go_back(const Scanner *scanner) {
    lexer_seek(&scanner->parser->lexer, scanner->start);
    return false;
}

// Takes a last attachment such as ", !dbg !7", if an earlier instruction has had it.
static inline void scan_known_location(Scanner *scanner) {
    Parser *parser = scanner->parser;
    Scanner ahead = *scanner;
    if (!take(&ahead, ", !dbg !"))
        return;
    uint32_t location = int_map_get(&parser->debug_locations, scan_number(&ahead, 0, UINT32_MAX));
    if (location && *ahead.at == '\n') {
        set_source_location(parser->module, parser->body.builder.position, location);
        scanner->at = ahead.at;
    }
}

// Takes the parser to the token after the last operand, or else back to the start.
static bool end_operands(Scanner *scanner) {
    Parser *parser = scanner->parser;
    scan_known_location(scanner);
    bool has_attachment = attachment_follows(scanner->at);
    if (!has_attachment && *scanner->at != '\n')
        return go_back(scanner);
    lexer_resume(&parser->lexer, scanner->at);
    return has_attachment || !(at_token(parser, ',') || at_type_suffix(parser)) || go_back(scanner);
}

static inline Type type_of(const Scanner *scanner, ValueId id) {
    return ir_type(scanner->parser->body.builder.function, id);
}

static inline Value *value_of(const Scanner *scanner, ValueId id) {
    return ir_value(scanner->parser->body.builder.function, id);
}

static inline ValueId end_with(Scanner *scanner, Op op, Type type, const ValueId *operands,
                               uint32_t count) {
    return end_operands(scanner) ? build(&scanner->parser->body.builder, op, type, operands, count)
                                 : NO_VALUE;
}

static inline Type scan_two_alike(Scanner *scanner, ValueId *operands) {
    Type type = scan_type(scanner);
    operands[0] = scan_value(scanner, type);
    need(scanner, ",");
    operands[1] = scan_value(scanner, type);
    return type;
}

static ValueId scan_binary(Scanner *scanner, Op op) {
    ValueId operands[2];
    Type type = scan_two_alike(scanner, operands);
    return end_with(scanner, op, type, operands, 2);
}

static ValueId scan_cast(Scanner *scanner, Op op) {
    ValueId operand = scan_typed_value(scanner);
    need(scanner, " to ");
    Type type = scan_type(scanner);
    return end_operands(scanner) ? body_cast(&scanner->parser->body, op, operand, type) : NO_VALUE;
}

static ValueId scan_compare(Scanner *scanner, Op op) {
    String name = {scanner->at, bytes_of_name(scanner->at)};
    uint32_t predicate = find_predicate(op, name);
    scanner->at = predicate == NOT_FOUND ? nowhere : scanner->at + name.length;
    need(scanner, " ");
    ValueId operands[2];
    Type type = scan_two_alike(scanner, operands);
    ValueId id = end_with(scanner, op, vector_type(TYPE_I1, type_length(type)), operands, 2);
    if (id)
        value_of(scanner, id)->predicate = (uint8_t)predicate;
    return id;
}

static ValueId scan_select(Scanner *scanner) {
    ValueId operands[3] = {scan_typed_value(scanner)};
    operands[1] = scan_next_operand(scanner);
    Type type = type_of(scanner, operands[1]);
    operands[2] = scan_next_operand_of_type(scanner, type);
    return end_with(scanner, IR_SELECT, type, operands, 3);
}

static ValueId scan_element_operation(Scanner *scanner, Op op) {
    ValueId operands[3] = {scan_typed_value(scanner)};
    Type type = type_of(scanner, operands[0]);
    if (!type_is_vector(type))
        give_up(scanner);
    uint32_t count = 1;
    if (op == IR_INSERT)
        operands[count++] = scan_next_operand_of_type(scanner, type_element(type));
    operands[count++] = scan_next_operand(scanner);
    return end_with(scanner, op, op == IR_INSERT ? type : type_element(type), operands, count);
}

// Its constants are never made into values.
static ValueId scan_shuffle(Scanner *scanner) {
    ValueId operands[2] = {scan_typed_value(scanner)};
    Type type = type_of(scanner, operands[0]);
    operands[1] = scan_next_operand_of_type(scanner, type);
    need(scanner, ", <");
    uint32_t length = scan_number(scanner, 1, MAX_VECTOR_LENGTH);
    need(scanner, " x i32> ");
    if (!type_is_vector(type))
        give_up(scanner);
    int32_t *mask = NEW_ARRAY(scanner->parser->body.builder.function->arena, int32_t, length);
    if (!take(scanner, "zeroinitializer")) {
        need(scanner, "<i32 ");
        for (uint32_t i = 0; i < length; i++) {
            if (i)
                need(scanner, ", i32 ");
            mask[i] = take(scanner, "poison")
                          ? -1
                          : (int32_t)scan_number(scanner, 0, 2 * type_length(type) - 1);
        }
        need(scanner, ">");
    }
    ValueId id =
        end_with(scanner, IR_SHUFFLE, vector_type(type_element(type), length), operands, 2);
    if (id)
        value_of(scanner, id)->shuffle_mask = mask;
    return id;
}

static ValueId scan_phi(Scanner *scanner) {
    Parser *parser = scanner->parser;
    Body *body = &parser->body;
    if (ir_block(body->builder.function, body->builder.block)->body.count)
        return NO_VALUE;
    Type type = scan_type(scanner);
    uint32_t first = body->incoming.count;
    parser->in_phi = true;
    need(scanner, " [");
    do {
        ValueId value = scan_value(scanner, type);
        need(scanner, ", %");
        vec_push(parser->scratch, &body->incoming, (Incoming){value, scan_block(scanner)});
        need(scanner, " ]");
    } while (take(scanner, ", ["));
    parser->in_phi = false;
    if (end_operands(scanner))
        return body_phi(body, type, first);
    body->incoming.count = first;
    return NO_VALUE;
}

static ValueId scan_branch(Scanner *scanner) {
    Body *body = &scanner->parser->body;
    ValueId condition = NO_VALUE;
    if (take(scanner, "i1")) {
        condition = scan_value(scanner, TYPE_I1);
        need(scanner, ", ");
    }
    need(scanner, "label %");
    BlockId if_true = scan_block(scanner);
    if (condition)
        need(scanner, ", label %");
    BlockId if_false = condition ? scan_block(scanner) : if_true;
    if (!end_operands(scanner))
        return NO_VALUE;
    build_conditional_branch(&body->builder, condition, if_true, if_false);
    return vec_last(&ir_block(body->builder.function, body->builder.block)->body);
}

static ValueId scan_element_address(Scanner *scanner, uint16_t flags) {
    Type element = scan_type(scanner);
    ValueId pointer = scan_next_operand(scanner);
    ValueId index = scan_next_operand(scanner);
    return end_operands(scanner)
               ? body_element_address(&scanner->parser->body, element, pointer, &index, 1, flags)
               : NO_VALUE;
}

static ValueId scan_load_or_store(Scanner *scanner, Op op) {
    Type type = scan_type(scanner);
    ValueId operands[2] = {NO_VALUE, op == IR_STORE ? scan_value(scanner, type) : NO_VALUE};
    operands[0] = scan_next_operand(scanner);
    uint32_t alignment = take(scanner, ", align ")
                             ? scan_number(scanner, 1, MAX_ALIGNMENT)
                             : type_alignment(&scanner->parser->module->types, type);
    if (!is_power_of_two(alignment))
        give_up(scanner);
    ValueId id =
        end_with(scanner, op, op == IR_STORE ? TYPE_VOID : type, operands, op == IR_STORE ? 2 : 1);
    if (id)
        value_of(scanner, id)->access.log2_align = (uint8_t)trailing_zeros(alignment);
    return id;
}

ValueId accept_usual_instruction(Parser *parser, uint16_t *flags) {
    const Token *token = &parser->lexer.token;
    Scanner scanner = {parser, parser->lexer.next, token->offset};
    unsigned kind = token->kind;
    Op op = (Op)token->value;
    if (kind < TOKEN_BINARY || kind > TOKEN_OPERATION || !take(&scanner, " "))
        return NO_VALUE;
    // Of the instructions here, just those on floats start with an 'f'.
    *flags =
        token->text.bytes[0] == 'f' ? scan_float_flags(&scanner) : scan_integer_flags(&scanner);
    if (kind == TOKEN_BINARY)
        return scan_binary(&scanner, op);
    if (kind == TOKEN_CAST)
        return scan_cast(&scanner, op);
    switch (op) {
    case IR_PTRADD: return scan_element_address(&scanner, *flags);
    case IR_LOAD:
    case IR_STORE: return scan_load_or_store(&scanner, op);
    case IR_EXTRACT:
    case IR_INSERT: return scan_element_operation(&scanner, op);
    case IR_ICMP:
    case IR_FCMP: return scan_compare(&scanner, op);
    case IR_SELECT: return scan_select(&scanner);
    case IR_SHUFFLE: return scan_shuffle(&scanner);
    case IR_PHI: return scan_phi(&scanner);
    case IR_BR: return scan_branch(&scanner);
    default: return NO_VALUE;
    }
}

bool accept_usual_type(Parser *parser, Type *type) {
    Scanner scanner = {parser, parser->lexer.source->bytes + parser->lexer.token.offset, 0};
    *type = scan_type(&scanner);
    // A plain "ptr" may yet have an address space, in a form that is not known here.
    if (!ends_word(*scanner.at) || (at_token(parser, TOKEN_PTR) && scanner.at[-1] != ')'))
        return false;
    lexer_resume(&parser->lexer, scanner.at);
    return true;
}

bool accept_usual_arguments(Parser *parser) {
    if (!at_token(parser, '('))
        return false;
    Scanner scanner = {parser, parser->lexer.next, parser->lexer.token.offset};
    uint32_t first = parser->stack.count;
    parser->parameters.count = 0;
    for (bool more = *scanner.at != ')'; more; more = take(&scanner, ", ")) {
        Type type = scan_type(&scanner);
        take(&scanner, " noundef");
        add_parameter(parser, type);
        vec_push(parser->scratch, &parser->stack, scan_value(&scanner, type));
    }
    if (!take(&scanner, ")")) {
        parser->stack.count = first;
        return go_back(&scanner);
    }
    lexer_resume(&parser->lexer, scanner.at);
    return true;
}

static Node scan_node(Scanner *scanner) {
    uint32_t number = scan_number(scanner, 0, UINT32_MAX);
    Node node = int_map_get(&scanner->parser->state->metadata_nodes, number);
    return node ? node : give_up(scanner);
}

bool read_usual_location(Parser *parser, Node node, DebugNode *location) {
    Scanner scanner = {parser, parser->lexer.source->bytes + node, 0};
    need(&scanner, "!DILocation(line: ");
    uint32_t line = scan_number(&scanner, 0, UINT32_MAX);
    uint32_t column = take(&scanner, ", column: ") ? scan_number(&scanner, 0, UINT32_MAX) : 0;
    need(&scanner, ", scope: !");
    Node scope = scan_node(&scanner);
    if (take(&scanner, ", inlinedAt: !"))
        scan_number(&scanner, 0, UINT32_MAX);
    if (!take(&scanner, ")"))
        return false;
    *location = (DebugNode){line, column, .scope = scope};
    return true;
}

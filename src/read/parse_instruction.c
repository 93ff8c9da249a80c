// Instructions, and constant expressions, which are written much like them. The parser sees that
// each operand has the type written before it; the verifier, that the types suit the operation.
#include "ir/print.h"
#include "read/parser.h"

static Function *function_of(const Parser *parser) {
    return parser->body.builder.function;
}

static inline ValueId emit(Parser *parser, Op op, Type type, const ValueId *operands,
                           uint32_t count) {
    return build(&parser->body.builder, op, type, operands, count);
}

static inline uint16_t parse_flags(Parser *parser) {
    uint16_t flags = 0;
    while (at_token(parser, TOKEN_FLAG))
        flags |= (uint16_t)take_value(parser);
    return flags;
}

// Whether the list goes on: the comma may lead to the attachments instead.
static inline bool accept_list_comma(Parser *parser) {
    return accept(parser, ',') && !at_token(parser, TOKEN_METADATA);
}

static inline ValueId parse_next_operand(Parser *parser) {
    expect(parser, ',');
    return parse_value(parser, parse_type(parser));
}

// In a constant expression the second operand repeats the type.
static inline void parse_two_alike(Parser *parser, ValueId *operands) {
    Type type = parse_type(parser);
    operands[0] = parse_value(parser, type);
    expect(parser, ',');
    if (!parser->locals_allowed)
        expect_type(parser, type);
    operands[1] = parse_value(parser, type);
}

static unsigned parse_predicate(Parser *parser, Op op) {
    const Token *token = &parser->lexer.token;
    uint32_t predicate = token->kind >= TOKEN_WORD ? find_predicate(op, token->text) : NOT_FOUND;
    if (predicate == NOT_FOUND)
        fail_expected(parser, op == IR_ICMP ? "an integer predicate" : "a float predicate");
    advance(parser);
    return predicate;
}

static ValueId parse_compare(Parser *parser, Op op, unsigned predicate) {
    ValueId operands[2];
    parse_two_alike(parser, operands);
    Type type = ir_type(function_of(parser), operands[0]);
    ValueId id =
        emit(parser, op, vector_type(TYPE_I1, type_is_vector(type) ? type_length(type) : 0),
             operands, 2);
    ir_value(function_of(parser), id)->predicate = (uint8_t)predicate;
    return id;
}

static ValueId parse_element_address(Parser *parser, uint16_t flags) {
    Type element = parse_sized_type(parser);
    ValueId pointer = parse_next_operand(parser);
    uint32_t first = parser->stack.count;
    while (accept_list_comma(parser)) {
        accept_word(parser, "inrange");
        vec_push(parser->scratch, &parser->stack, parse_typed_value(parser));
    }
    uint32_t count = parser->stack.count - first;
    parser->stack.count = first;
    return body_element_address(&parser->body, element, pointer,
                                count ? parser->stack.items + first : NULL, count, flags);
}

static ValueId parse_element_operation(Parser *parser, Op op) {
    SourcePos position = token_position(parser);
    ValueId operands[3] = {parse_typed_value(parser)};
    Type type = ir_type(function_of(parser), operands[0]);
    if (!type_is_vector(type))
        FAIL_AT(parser, position, "a vector is needed here, not %s",
                parser_type_name(parser, type));
    if (op == IR_EXTRACT) {
        operands[1] = parse_next_operand(parser);
        return emit(parser, op, type_element(type), operands, 2);
    }
    expect(parser, ',');
    operands[1] = parse_value_of_type(parser, op == IR_INSERT ? type_element(type) : type);
    operands[2] = parse_next_operand(parser);
    if (op == IR_INSERT)
        return emit(parser, op, type, operands, 3);
    return body_shuffle(&parser->body, operands[0], operands[1], operands[2]);
}

static ValueId parse_member_operation(Parser *parser, Op op) {
    ValueId whole = parse_typed_value(parser);
    ValueId member = op == IR_INSERT ? parse_next_operand(parser) : NO_VALUE;
    uint32_t first = parser->stack.count;
    expect(parser, ',');
    do
        vec_push(parser->scratch, &parser->stack,
                 (uint32_t)parse_number(parser, INT32_MAX, "an index"));
    while (accept_list_comma(parser));
    uint32_t depth = parser->stack.count - first;
    parser->stack.count = first;
    const uint32_t *path = parser->stack.items + first;
    return member ? body_insert(&parser->body, whole, member, path, depth)
                  : body_extract(&parser->body, whole, path, depth);
}

static ValueId parse_select(Parser *parser) {
    ValueId operands[3] = {parse_typed_value(parser)};
    operands[1] = parse_next_operand(parser);
    Type type = ir_type(function_of(parser), operands[1]);
    expect(parser, ',');
    operands[2] = parse_value_of_type(parser, type);
    return emit(parser, IR_SELECT, type, operands, 3);
}

static ValueId parse_phi(Parser *parser) {
    Body *body = &parser->body;
    if (ir_block(function_of(parser), body->builder.block)->body.count)
        BODY_FAIL(body, "a phi must come before the other instructions of its block");
    Type type = parse_sized_type(parser);
    uint32_t first = body->incoming.count;
    parser->in_phi = true;
    for (bool more = at_token(parser, '['); more; more = accept_list_comma(parser)) {
        expect(parser, '[');
        ValueId value = parse_value(parser, type);
        expect(parser, ',');
        vec_push(parser->scratch, &body->incoming, (Incoming){value, parse_block_name(parser)});
        expect(parser, ']');
    }
    parser->in_phi = false;
    return body_phi(body, type, first);
}

static BlockId parse_label(Parser *parser) {
    expect_word(parser, "label");
    return parse_block_name(parser);
}

static void parse_branch(Parser *parser) {
    if (at_word(parser, "label")) {
        build_branch(&parser->body.builder, parse_label(parser));
        return;
    }
    ValueId condition = parse_value_of_type(parser, TYPE_I1);
    expect(parser, ',');
    BlockId if_true = parse_label(parser);
    expect(parser, ',');
    build_conditional_branch(&parser->body.builder, condition, if_true, parse_label(parser));
}

static void parse_switch(Parser *parser) {
    ValueId value = parse_typed_value(parser);
    Type type = ir_type(function_of(parser), value);
    expect(parser, ',');
    BlockId otherwise = parse_label(parser);
    expect(parser, '[');
    VEC(Incoming) cases = {0};
    while (!accept(parser, ']')) {
        expect_type(parser, type);
        ValueId constant = parse_constant(parser, type);
        expect(parser, ',');
        vec_push(parser->scratch, &cases, (Incoming){constant, parse_label(parser)});
    }
    body_switch(&parser->body, value, otherwise, cases.items, cases.count);
}

static void parse_return(Parser *parser) {
    Type type = function_of(parser)->global->signature.result.type;
    expect_type(parser, type);
    ValueId value = type == TYPE_VOID ? NO_VALUE : parse_value(parser, type);
    emit(parser, IR_RET, TYPE_VOID, &value, value != NO_VALUE);
}

static ValueId parse_alloca(Parser *parser) {
    Type type = parse_sized_type(parser);
    ValueId count = NO_VALUE;
    uint32_t alignment = 0;
    unsigned space = SPACE_FLAT;
    while (accept_list_comma(parser)) {
        if (at_token(parser, TOKEN_ALIGN))
            alignment = parse_alignment(parser);
        else if (at_token(parser, TOKEN_ADDRSPACE))
            space = parse_address_space(parser);
        else
            count = parse_typed_value(parser);
    }
    return body_alloca(&parser->body, type, count, alignment, space);
}

static uint8_t parse_ordering(Parser *parser) {
    for (unsigned ordering = ORDERING_UNORDERED; ordering <= ORDERING_SEQ_CST; ordering++)
        if (accept_word(parser, ordering_name(ordering)))
            return (uint8_t)ordering;
    fail_expected(parser, "an ordering, such as 'monotonic'");
}

static void parse_scope_and_ordering(Parser *parser, Access *access) {
    access->scope = SCOPE_SYSTEM;
    if (accept_word(parser, "syncscope")) {
        expect(parser, '(');
        SourcePos position = token_position(parser);
        String name = parse_string(parser);
        if (!access_set_scope(access, name))
            FAIL_AT(parser, position, "AMDGPU has no scope \"%.*s\"", STRING_ARGS(name));
        expect(parser, ')');
    }
    access->ordering = parse_ordering(parser);
}

static Access parse_volatile(Parser *parser) {
    return (Access){.traits = accept_word(parser, "volatile") ? ACCESS_VOLATILE : 0};
}

static void parse_access_alignment(Parser *parser, Access *access, Type type) {
    uint32_t alignment;
    if (!accept_list_comma(parser))
        alignment = type_alignment(&parser->module->types, type);
    else if (at_token(parser, TOKEN_ALIGN))
        alignment = parse_alignment(parser);
    else
        fail_expected(parser, "'align' or metadata");
    access->log2_align = (uint8_t)trailing_zeros(alignment);
}

static ValueId parse_load_or_store(Parser *parser, Op op) {
    bool atomic = accept_word(parser, "atomic");
    Access access = parse_volatile(parser);
    Type type = parse_sized_type(parser);
    ValueId operands[2] = {NO_VALUE, op == IR_STORE ? parse_value(parser, type) : NO_VALUE};
    operands[0] = parse_next_operand(parser);
    if (atomic)
        parse_scope_and_ordering(parser, &access);
    parse_access_alignment(parser, &access, type);
    ValueId id = op == IR_STORE ? emit(parser, op, TYPE_VOID, operands, 2)
                                : emit(parser, op, type, operands, 1);
    ir_value(function_of(parser), id)->access = access;
    return id;
}

static ValueId parse_atomic_update(Parser *parser) {
    Access access = parse_volatile(parser);
    unsigned operation = 0;
    while (!accept_word(parser, atomic_op_name(operation)))
        if (++operation == ATOMIC_OP_COUNT)
            fail_expected(parser, "an atomic operation, such as 'add'");
    ValueId address = parse_typed_value(parser);
    ValueId operand = parse_next_operand(parser);
    parse_scope_and_ordering(parser, &access);
    parse_access_alignment(parser, &access, ir_type(function_of(parser), operand));
    return body_atomic_update(&parser->body, operation, address, operand, access);
}

// Gives the old value alone.
static ValueId parse_cmpxchg(Parser *parser) {
    accept_word(parser, "weak");
    Access access = parse_volatile(parser);
    ValueId operands[3] = {parse_typed_value(parser)};
    operands[1] = parse_next_operand(parser);
    Type type = ir_type(function_of(parser), operands[1]);
    expect(parser, ',');
    operands[2] = parse_value_of_type(parser, type);
    parse_scope_and_ordering(parser, &access);
    access.ordering = stronger_ordering(access.ordering, parse_ordering(parser));
    parse_access_alignment(parser, &access, type);
    ValueId id = emit(parser, IR_CMPXCHG, type, operands, 3);
    ir_value(function_of(parser), id)->access = access;
    return id;
}

static ValueId parse_statement_operation(Parser *parser, Op op) {
    switch (op) {
    case IR_LOAD:
    case IR_STORE: return parse_load_or_store(parser, op);
    case IR_CALL: return parse_call(parser);
    case IR_PHI: return parse_phi(parser);
    case IR_ALLOCA: return parse_alloca(parser);
    case IR_ATOMIC_RMW: return parse_atomic_update(parser);
    case IR_CMPXCHG: return parse_cmpxchg(parser);
    case IR_FENCE: {
        ValueId id = emit(parser, op, TYPE_VOID, NULL, 0);
        Access access = {0};
        parse_scope_and_ordering(parser, &access);
        ir_value(function_of(parser), id)->access = access;
        return id;
    }
    case IR_BR: parse_branch(parser); break;
    case IR_SWITCH: parse_switch(parser); break;
    case IR_RET: parse_return(parser); break;
    default: emit(parser, IR_UNREACHABLE, TYPE_VOID, NULL, 0); break;
    }
    return vec_last(&ir_block(function_of(parser), parser->body.builder.block)->body);
}

static ValueId parse_exception_operation(Parser *parser, Op op) {
    if (op == IR_UNREACHABLE) { // 'resume'
        parse_typed_value(parser);
        return emit(parser, op, TYPE_VOID, NULL, 0);
    }
    if (op == IR_UNDEF) { // 'landingpad'
        Type type = parse_sized_type(parser);
        accept_word(parser, "cleanup");
        while (accept_word(parser, "catch") || accept_word(parser, "filter"))
            parse_typed_value(parser);
        return ir_undef(function_of(parser), type);
    }
    ValueId call = parse_call(parser);
    expect_word(parser, "to");
    BlockId normal = parse_label(parser);
    expect_word(parser, "unwind");
    body_leave_invoke(&parser->body, normal, parse_label(parser));
    return call;
}

// What stands before the operands.
typedef struct {
    unsigned kind;
    Op op;
    uint16_t flags;
    unsigned predicate;
} Head;

static Head parse_head(Parser *parser) {
    Head head = {.kind = parser->lexer.token.kind};
    if (head.kind == TOKEN_UNSUPPORTED_OPERATION)
        FAIL_HERE(parser, "%s is not supported", describe_token(parser));
    if (head.kind < TOKEN_BINARY || head.kind > TOKEN_MEMBER_OPERATION)
        fail_expected(parser, "an instruction");
    head.op = (Op)take_value(parser);
    head.flags = parse_flags(parser);
    if (head.op == IR_ICMP || head.op == IR_FCMP)
        head.predicate = parse_predicate(parser, head.op);
    return head;
}

static ValueId parse_operands(Parser *parser, Head head) {
    ValueId operands[2];
    if (head.kind == TOKEN_BINARY) {
        parse_two_alike(parser, operands);
        return emit(parser, head.op, ir_type(function_of(parser), operands[0]), operands, 2);
    }
    if (head.kind == TOKEN_CAST) {
        operands[0] = parse_typed_value(parser);
        expect_word(parser, "to");
        return body_cast(&parser->body, head.op, operands[0], parse_sized_type(parser));
    }
    if (head.kind == TOKEN_INDIRECT_BRANCH) {
        parse_indirect_branch(parser);
        return vec_last(&ir_block(function_of(parser), parser->body.builder.block)->body);
    }
    if (head.kind == TOKEN_EXCEPTION_OPERATION)
        return parse_exception_operation(parser, head.op);
    if (head.kind == TOKEN_MEMBER_OPERATION)
        return parse_member_operation(parser, head.op);
    switch (head.op) {
    case IR_PTRADD: return parse_element_address(parser, head.flags);
    case IR_ICMP:
    case IR_FCMP: return parse_compare(parser, head.op, head.predicate);
    case IR_SELECT: return parse_select(parser);
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_SHUFFLE: return parse_element_operation(parser, head.op);
    case IR_FNEG:
    case IR_FREEZE:
        operands[0] = parse_typed_value(parser);
        return emit(parser, head.op, ir_type(function_of(parser), operands[0]), operands, 1);
    default: return parse_statement_operation(parser, head.op);
    }
}

ValueId parse_constant_expression(Parser *parser) {
    SourcePos position = token_position(parser);
    Head head = parse_head(parser);
    if (!op_is(head.op, PROPERTY_PURE))
        FAIL_AT(parser, position, "expected a value, but found an instruction");
    if (accept_word(parser, "inrange"))
        skip_parentheses(parser);
    expect(parser, '(');
    ValueId id = parse_operands(parser, head);
    expect(parser, ')');
    return id;
}

ValueId parse_instruction(Parser *parser) {
    if (accept(parser, TOKEN_TAIL) && !at_word(parser, "call"))
        fail_expected(parser, "'call'");
    Head head = {0};
    ValueId id = accept_usual_instruction(parser, &head.flags);
    if (!id) {
        head = parse_head(parser);
        id = parse_operands(parser, head);
    }
    // An instruction that changes nothing gives an older value, which must stay as it is.
    Value *value = ir_value(function_of(parser), id);
    if (value->position != parser->body.builder.position)
        value = NULL;
    if (value && (head.flags | parser->body.fast_math))
        value->flags |= valid_flags(&parser->body, value, head.flags);
    if (at_token(parser, TOKEN_METADATA) || at_token(parser, ','))
        parse_instruction_attachments(parser, value);
    if (head.op != IR_CMPXCHG)
        return id;
    Type members[] = {ir_type(function_of(parser), id), TYPE_I1};
    Type pair = checked_struct_type(parser, members, 2, false, parser->body.builder.position);
    return body_cmpxchg_result(&parser->body, id, pair);
}

// The buffer intrinsics. Their names are made of words that each change the list of arguments:
// amdgcn.{raw,struct}[.ptr][.atomic].{buffer,tbuffer}.{load,store,atomic.OPERATION}[.format].
#include "ir/buffer.h"
#include "read/derived.h"

// A load to LDS has this argument, which waits in a place that it does not use.
enum {
    IMMEDIATE_OFFSET = BUFFER_OPERAND_EXPECTED
};

typedef struct {
    Op op; // IR_NONE if the name is not understood.
    uint32_t form;
    unsigned data_count;
    AtomicOp operation;
    bool is_atomic_load;
} Shape;

static void read_atomic_name(String name, Shape *shape) {
    if (take_word(&name, "cmpswap")) {
        shape->op = IR_BUFFER_ATOMIC;
        shape->data_count = 2;
        return;
    }
    for (unsigned i = 0; i < ATOMIC_OP_COUNT && shape->op == IR_NONE; i++) {
        unsigned operation = ATOMIC_OP_COUNT - 1 - i; // "sub.clamp.u32" must come before "sub".
        if (buffer_atomic_names[operation][0] && take_word(&name, buffer_atomic_names[operation])) {
            shape->op = IR_BUFFER_ATOMIC;
            shape->operation = operation;
            shape->data_count = 1;
        }
    }
}

static Shape shape_of(String name) {
    Shape shape = {0};
    take_word(&name, "llvm.amdgcn");
    if (take_word(&name, "s"))
        shape.form = BUFFER_SCALAR;
    else if (!take_word(&name, "raw") && take_word(&name, "struct"))
        shape.form = BUFFER_HAS_INDEX;
    shape.form |= take_word(&name, "ptr") ? BUFFER_BY_POINTER : 0;
    shape.is_atomic_load = take_word(&name, "atomic");
    if (take_word(&name, "tbuffer"))
        shape.form |= BUFFER_CONVERTS | BUFFER_TYPED;
    else if (!take_word(&name, "buffer"))
        return shape;

    if (take_word(&name, "load.lds")) {
        shape.op = IR_BUFFER_LOAD_TO_LDS;
        shape.data_count = 1;
    } else if (take_word(&name, "load")) {
        shape.op = IR_BUFFER_LOAD;
    } else if (take_word(&name, "store")) {
        shape.op = IR_BUFFER_STORE;
        shape.data_count = 1;
    } else if (take_word(&name, "atomic")) {
        read_atomic_name(name, &shape);
    }
    shape.form |= take_word(&name, "format") ? BUFFER_CONVERTS : 0;
    return shape;
}

// Returns false if the call has too few or too many arguments.
static bool arrange_operands(const Shape *shape, const ValueId *arguments, uint32_t count,
                             ValueId *operands) {
    uint8_t places[BUFFER_OPERAND_COUNT];
    bool goes_to_lds = shape->op == IR_BUFFER_LOAD_TO_LDS;
    unsigned used = 0;
    for (; !goes_to_lds && used < shape->data_count; used++)
        places[used] = (uint8_t)(BUFFER_OPERAND_DATA + used);
    places[used++] = BUFFER_OPERAND_RESOURCE;
    if (goes_to_lds) {
        places[used++] = BUFFER_OPERAND_DATA;
        places[used++] = BUFFER_OPERAND_FORMAT;
    }
    if (shape->form & BUFFER_HAS_INDEX)
        places[used++] = BUFFER_OPERAND_INDEX;
    places[used++] = BUFFER_OPERAND_OFFSET;
    if (!(shape->form & BUFFER_SCALAR))
        places[used++] = BUFFER_OPERAND_SCALAR_OFFSET;
    if (shape->form & BUFFER_TYPED)
        places[used++] = BUFFER_OPERAND_FORMAT;
    if (goes_to_lds)
        places[used++] = IMMEDIATE_OFFSET;
    places[used++] = BUFFER_OPERAND_POLICY;
    for (unsigned i = 0; used == count && i < used; i++)
        operands[places[i]] = arguments[i];
    return used == count;
}

static bool types_fit(const Function *function, const Shape *shape, const ValueId *operands,
                      Type result) {
    Type resource = ir_type(function, operands[BUFFER_OPERAND_RESOURCE]);
    bool fits =
        resource == vector_type(TYPE_I32, 4) || resource == pointer_type(SPACE_BUFFER_RESOURCE);
    for (unsigned i = BUFFER_OPERAND_INDEX; i < BUFFER_OPERAND_DATA; i++)
        fits &= ir_type(function, operands[i]) == TYPE_I32 &&
                (i < BUFFER_OPERAND_POLICY || value_is_constant(ir_value(function, operands[i])));
    for (unsigned i = 0; shape->op == IR_BUFFER_ATOMIC && i < shape->data_count; i++)
        fits &= ir_type(function, operands[BUFFER_OPERAND_DATA + i]) == result;
    if (shape->op == IR_BUFFER_LOAD_TO_LDS)
        return fits && result == TYPE_VOID && !(shape->form & BUFFER_CONVERTS) &&
               ir_type(function, operands[BUFFER_OPERAND_DATA]) == pointer_type(SPACE_LOCAL) &&
               value_is_constant(ir_value(function, operands[IMMEDIATE_OFFSET]));
    return fits && (result == TYPE_VOID) == (shape->op == IR_BUFFER_STORE);
}

ValueId derive_buffer_access(const IntrinsicCall *call) {
    Function *function = call->function;
    Shape shape = shape_of(call->name);
    if (shape.op == IR_NONE)
        BODY_FAIL(call->body, "the intrinsic '%.*s' is not supported", STRING_ARGS(call->name));
    ValueId operands[BUFFER_OPERAND_COUNT];
    for (unsigned i = 0; i < BUFFER_OPERAND_COUNT; i++)
        operands[i] = ir_constant(function, TYPE_I32, i == BUFFER_OPERAND_FORM ? shape.form : 0);
    if (!arrange_operands(&shape, call->arguments, call->count, operands) ||
        !types_fit(function, &shape, operands, call->result))
        refuse_signature_of(call);

    ValueId id = build(call->builder, shape.op, call->result, operands,
                       BUFFER_OPERAND_DATA + shape.data_count);
    Value *value = ir_value(function, id);
    value->predicate = (uint8_t)shape.operation;
    value->access.ordering = shape.is_atomic_load ? ORDERING_MONOTONIC : ORDERING_NONE;
    if (shape.op == IR_BUFFER_LOAD_TO_LDS)
        value->access.offset = (int32_t)ir_value(function, operands[IMMEDIATE_OFFSET])->bits;
    if (shape.form & BUFFER_SCALAR)
        value->access.traits = ACCESS_UNCLOBBERED | ACCESS_INVARIANT;
    else if (ir_operand(function, value, BUFFER_OPERAND_POLICY)->bits & POLICY_VOLATILE)
        value->access.traits = ACCESS_VOLATILE;
    return id;
}

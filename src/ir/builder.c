#include "ir/builder.h"

#include "ir/cfg.h"

IndexList builder_rewrite_block(Builder *builder, BlockId block) {
    IndexList *body = &ir_block(builder->function, block)->body;
    IndexList old = {
        arena_copy(builder->function->scratch, body->items, body->count * sizeof(ValueId)),
        body->count, body->count};
    if (old.count)
        ir_block(builder->function, block)->former_terminator = vec_last(&old);
    body->count = 0;
    builder->block = block;
    return old;
}

ValueId build(Builder *builder, Op op, Type type, const ValueId *operands, uint32_t count) {
    ValueId id = ir_new_value(builder->function, op, type, count);
    Value *value = ir_value(builder->function, id);
    value->position = builder->position;
    for (uint32_t i = 0; operands && i < count; i++)
        value->operands[i] = operands[i];
    builder_place(builder, id);
    return id;
}

ValueId build_binary(Builder *builder, Op op, ValueId left, ValueId right) {
    return build(builder, op, ir_type(builder->function, left), (ValueId[]){left, right}, 2);
}

ValueId build_compare(Builder *builder, unsigned predicate, ValueId left, ValueId right) {
    Type compared = ir_type(builder->function, left);
    ValueId id = build(builder, type_is_float(compared) ? IR_FCMP : IR_ICMP,
                       vector_type(TYPE_I1, type_length(compared)), (ValueId[]){left, right}, 2);
    ir_value(builder->function, id)->predicate = (uint8_t)predicate;
    return id;
}

ValueId build_select(Builder *builder, ValueId condition, ValueId if_true, ValueId if_false) {
    return build(builder, IR_SELECT, ir_type(builder->function, if_true),
                 (ValueId[]){condition, if_true, if_false}, 3);
}

void build_branch(Builder *builder, BlockId target) {
    build(builder, IR_BR, TYPE_VOID, NULL, 0);
    cfg_add_edge(builder->function, builder->block, target);
}

void build_conditional_branch(Builder *builder, ValueId condition, BlockId if_true,
                              BlockId if_false) {
    if (if_true == if_false) {
        build_branch(builder, if_true);
        return;
    }
    build_unary(builder, IR_COND_BR, TYPE_VOID, condition);
    cfg_add_edge(builder->function, builder->block, if_true);
    cfg_add_edge(builder->function, builder->block, if_false);
}

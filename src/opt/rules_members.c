// Vectors, structures and arrays: chains of inserts and shuffles become one IR_BUILD, and what is
// extracted from that is the member itself.
#include "opt/rules.h"

enum {
    MAX_BUILT_MEMBERS = 64, // Each insert of a chain copies them all.
    MAX_INSERTS_SKIPPED = 64,
};

static uint64_t member_count(const Folder *folder, Type type) {
    return type_member_count(&folder_function(folder)->module->types, type);
}

static bool has_visible_members(const Value *whole) {
    return whole->op == IR_BUILD || whole->op == IR_AGGREGATE_CONSTANT || whole->op == IR_ZERO ||
           whole->op == IR_UNDEF;
}

static ValueId visible_member(const Folder *folder, const Value *whole, uint64_t index) {
    if (whole->operand_count)
        return whole->operands[index];
    Function *function = folder_function(folder);
    Type type = type_member(&function->module->types, whole->type, index);
    return whole->op == IR_ZERO ? ir_zero(function, type) : ir_undef(function, type);
}

static ValueId extract_from_bitcast(Folder *folder, const Value *value, const Value *cast,
                                    uint64_t index) {
    const Value *source = operand_of(folder, cast, 0);
    unsigned width = type_bits(value->type);
    if (type_is_pointer(value->type))
        return NO_VALUE;
    if (value_is_constant(source))
        return constant_like(folder, value, source->bits >> (index * width));
    if (has_visible_members(source) && type_length(source->type) == type_length(cast->type))
        return fold_cast(folder, IR_BITCAST, value->type, visible_member(folder, source, index));
    if (source->op == IR_ZEXT && operand_of(folder, source, 0)->type == value->type)
        return index == 0 ? source->operands[0] : constant_like(folder, value, 0);
    if (source->op == IR_SEXT && operand_of(folder, source, 0)->type == value->type && index == 0)
        return source->operands[0];
    return NO_VALUE;
}

static ValueId simplify_extract(Folder *folder, const Value *value) {
    const Value *index = operand_of(folder, value, 1);
    if (!value_is_constant(index))
        return NO_VALUE;
    Function *function = folder_function(folder);
    ValueId whole_id = value->operands[0];
    const Value *whole = ir_value(function, whole_id);
    if (index->bits >= member_count(folder, whole->type))
        return ir_undef(function, value->type);
    for (unsigned step = 0; step < MAX_INSERTS_SKIPPED && whole->op == IR_INSERT &&
                            value_is_constant(operand_of(folder, whole, 2));
         step++) {
        if (operand_of(folder, whole, 2)->bits == index->bits)
            return whole->operands[1];
        whole_id = whole->operands[0];
        whole = ir_value(function, whole_id);
    }
    if (has_visible_members(whole))
        return visible_member(folder, whole, index->bits);
    if (index->bits <= UINT32_MAX && (whole_id != value->operands[0] || index->type != TYPE_I32))
        return fold_extract(folder, whole_id, (uint32_t)index->bits);
    return whole->op == IR_BITCAST ? extract_from_bitcast(folder, value, whole, index->bits)
                                   : NO_VALUE;
}

static bool is_extract_at(const Folder *folder, const Value *value, uint64_t index) {
    return value->op == IR_EXTRACT && value_is(operand_of(folder, value, 1), index);
}

static ValueId simplify_insert(Folder *folder, const Value *value) {
    const Value *whole = operand_of(folder, value, 0);
    const Value *member = operand_of(folder, value, 1);
    const Value *index = operand_of(folder, value, 2);
    if (!value_is_constant(index))
        return NO_VALUE;
    uint64_t count = member_count(folder, value->type);
    if (index->bits >= count ||
        (is_extract_at(folder, member, index->bits) && member->operands[0] == value->operands[0]))
        return value->operands[0];
    if (!has_visible_members(whole) || count > MAX_BUILT_MEMBERS)
        return NO_VALUE;
    ValueId members[MAX_BUILT_MEMBERS];
    for (uint32_t i = 0; i < count; i++)
        members[i] = i == index->bits ? value->operands[1] : visible_member(folder, whole, i);
    return fold_build(folder, value->type, members);
}

static ValueId simplify_shuffle(Folder *folder, const Value *value) {
    uint32_t count = type_length(value->type);
    uint32_t source_count = type_length(operand_of(folder, value, 0)->type);
    if (count > MAX_BUILT_MEMBERS)
        return NO_VALUE;
    ValueId members[MAX_BUILT_MEMBERS];
    for (uint32_t i = 0; i < count; i++) {
        int32_t chosen = value->shuffle_mask[i];
        members[i] = chosen < 0
                         ? ir_undef(folder_function(folder), type_element(value->type))
                         : fold_extract(folder, value->operands[(uint32_t)chosen >= source_count],
                                        (uint32_t)chosen % source_count);
    }
    return fold_build(folder, value->type, members);
}

// A whole that is put together again from its own members. With some of them undefined it is left
// alone, so that the rest of the original can die.
static ValueId simplify_build(Folder *folder, const Value *value) {
    uint32_t undefined = 0;
    while (undefined < value->operand_count && operand_of(folder, value, undefined)->op == IR_UNDEF)
        undefined++;
    if (undefined == value->operand_count)
        return ir_undef(folder_function(folder), value->type);

    const Value *first = operand_of(folder, value, 0);
    if (first->op != IR_EXTRACT || operand_of(folder, first, 0)->type != value->type)
        return NO_VALUE;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *member = operand_of(folder, value, i);
        if (!is_extract_at(folder, member, i) || member->operands[0] != first->operands[0])
            return NO_VALUE;
    }
    return first->operands[0];
}

ValueId simplify_members(Folder *folder, const Value *value) {
    switch (value->op) {
    case IR_EXTRACT: return simplify_extract(folder, value);
    case IR_INSERT: return simplify_insert(folder, value);
    case IR_SHUFFLE: return simplify_shuffle(folder, value);
    default: return simplify_build(folder, value);
    }
}

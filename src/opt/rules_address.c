// Addresses take the form ptradd(ptradd(pointer, index, scale), constant, 1). Constants are drawn
// out of the index wherever that is exact, so that neighbouring accesses share a base, can be told
// apart, and can use an instruction's immediate offset.
//
// A regrouped address keeps no flags: the new pointer in the middle need not be in bounds. Legal IR
// is not regrouped, since the combiner chooses the final form of its addresses.
#include "opt/index.h"
#include "opt/rules.h"

enum {
    MAX_INDEX_DEPTH = 6
};

static bool is_sum(const Value *value) {
    return value->op == IR_ADD || value->op == IR_OR;
}

static bool is_scaling(const Folder *folder, const Value *value) {
    if (value->op != IR_MUL && value->op != IR_SHL)
        return false;
    const Value *factor = operand_of(folder, value, 1);
    return value_is_constant(factor) &&
           (value->op == IR_MUL || factor->bits < type_bits(value->type));
}

static bool is_extension_from_i32(const Folder *folder, const Value *value) {
    return (value->op == IR_SEXT || value->op == IR_ZEXT) &&
           operand_of(folder, value, 0)->type == TYPE_I32;
}

// Whether a constant term can be reached through exact sums and scalings.
static bool has_constant_term(Folder *folder, const Value *index, IndexKind kind, unsigned depth) {
    if (value_is_constant(index))
        return true;
    if (depth == MAX_INDEX_DEPTH)
        return false;
    if (is_extension_from_i32(folder, index))
        return has_constant_term(folder, operand_of(folder, index, 0),
                                 index->op == IR_SEXT ? INDEX_SIGNED : INDEX_UNSIGNED, depth + 1);
    bool found = (is_sum(index) &&
                  has_constant_term(folder, operand_of(folder, index, 1), kind, depth + 1)) ||
                 ((is_sum(index) || is_scaling(folder, index)) &&
                  has_constant_term(folder, operand_of(folder, index, 0), kind, depth + 1));
    return found && widens_exactly(&folder->known, index, kind);
}

static bool is_constant_offset(const Folder *folder, const Value *value) {
    return value->op == IR_PTRADD && value->scale == 1 &&
           value_is_constant(operand_of(folder, value, 1)) &&
           index_kind(folder_function(folder), value) == INDEX_WRAPS;
}

static ValueId simplify_constant_index(Folder *folder, const Value *value) {
    const Value *base = operand_of(folder, value, 0);
    const Value *index = operand_of(folder, value, 1);
    uint64_t bytes = widened_constant(index, index_kind(folder_function(folder), value)) *
                     (uint64_t)value->scale;
    unsigned flags = value->flags & ~(unsigned)FLAG_UNSIGNED_INDEX;
    if (value_is_constant(base))
        return constant_like(folder, value, base->bits + bytes);
    if (folder->mode == FOLD_GENERIC && is_constant_offset(folder, base))
        return fold_offset(folder, base->operands[0],
                           (int64_t)(bytes + operand_of(folder, base, 1)->bits),
                           flags & base->flags & (FLAG_INBOUNDS | FLAG_NUW));
    if (bytes != 0 && value->scale == 1 && type_bits(index->type) == type_bits(value->type))
        return NO_VALUE;
    return fold_offset(folder, value->operands[0], (int64_t)bytes, flags);
}

// Two steps with one scale become one if the sum of their indices is exact.
static ValueId join_steps(Folder *folder, ValueId address, ValueId start) {
    const Value *second = ir_value(folder_function(folder), address);
    if (second->op != IR_PTRADD)
        return address;
    const Value *first = operand_of(folder, second, 0);
    if (first->op != IR_PTRADD || first->operands[0] != start || first->scale != second->scale ||
        operand_of(folder, first, 1)->type != operand_of(folder, second, 1)->type ||
        index_kind(folder_function(folder), first) != index_kind(folder_function(folder), second))
        return address;
    ValueId terms[] = {first->operands[1], second->operands[1]};
    Value sum = {.op = IR_ADD,
                 .type = operand_of(folder, first, 1)->type,
                 .operands = terms,
                 .operand_count = 2};
    if (!widens_exactly(&folder->known, &sum, index_kind(folder_function(folder), first)))
        return address;
    return fold_ptradd(folder, start, fold_binary(folder, IR_ADD, terms[0], terms[1], 0),
                       first->scale, first->flags & FLAG_UNSIGNED_INDEX);
}

static ValueId split_sum(Folder *folder, const Value *value, const Value *sum) {
    unsigned flags = value->flags & FLAG_UNSIGNED_INDEX;
    ValueId start = value->operands[0];
    ValueId address = fold_ptradd(folder, start, sum->operands[0], value->scale, flags);
    address = fold_ptradd(folder, address, sum->operands[1], value->scale, flags);
    const Value *outermost = ir_value(folder_function(folder), address);
    if (value_is_constant(operand_of(folder, sum, 1)) || !is_constant_offset(folder, outermost))
        return address;
    return fold_offset(folder, join_steps(folder, outermost->operands[0], start),
                       value_signed(operand_of(folder, outermost, 1)), 0);
}

static ValueId regroup(Folder *folder, const Value *value) {
    const Value *base = operand_of(folder, value, 0);
    const Value *index = operand_of(folder, value, 1);
    unsigned flags = value->flags & FLAG_UNSIGNED_INDEX;
    if (is_constant_offset(folder, base)) {
        ValueId moved =
            fold_ptradd(folder, base->operands[0], value->operands[1], value->scale, flags);
        return fold_offset(folder, moved, value_signed(operand_of(folder, base, 1)), 0);
    }
    IndexKind kind = index_kind(folder_function(folder), value);
    if ((!is_sum(index) && !is_scaling(folder, index)) ||
        !has_constant_term(folder, index, kind, 0))
        return NO_VALUE;
    if (is_sum(index))
        return split_sum(folder, value, index);
    const Value *factor = operand_of(folder, index, 1);
    uint64_t times =
        index->op == IR_SHL ? UINT64_C(1) << factor->bits : widened_constant(factor, kind);
    return fold_ptradd(folder, value->operands[0], index->operands[0],
                       (int64_t)((uint64_t)value->scale * times), flags);
}

ValueId simplify_ptradd(Folder *folder, const Value *value) {
    const Value *index = operand_of(folder, value, 1);
    if (value->scale == 0 || index->op == IR_UNDEF)
        return value->operands[0];
    if (!is_small_scalar(index->type))
        return NO_VALUE;
    if (value_is_constant(index))
        return simplify_constant_index(folder, value);
    if (folder->mode == FOLD_LEGAL)
        return NO_VALUE;

    if (index->type == TYPE_I64 && is_extension_from_i32(folder, index)) {
        bool is_unsigned = index->op == IR_ZEXT && type_bits(value->type) == 64;
        unsigned flags = value->flags & ~(unsigned)FLAG_UNSIGNED_INDEX;
        return fold_ptradd(folder, value->operands[0], index->operands[0], value->scale,
                           is_unsigned ? flags | FLAG_UNSIGNED_INDEX : flags);
    }
    // One spelling for a non-negative index lets equal addresses meet, and sums with nsw be split.
    if (index_kind(folder_function(folder), value) == INDEX_UNSIGNED &&
        known_non_negative(known_bits(&folder->known, value->operands[1])))
        return fold_ptradd(folder, value->operands[0], value->operands[1], value->scale,
                           value->flags & ~(unsigned)FLAG_UNSIGNED_INDEX);
    return regroup(folder, value);
}

// Shifts, rotations, and the bitwise operations on integers and booleans.
#include "opt/rules.h"

enum {
    MAX_SKIPPED_STEPS = 4
};

static uint64_t possible_ones(Folder *folder, ValueId id) {
    return known_possible_ones(known_bits(&folder->known, id));
}

// Whether the operation leaves the demanded bits of its other operand as they are.
static bool is_neutral(Folder *folder, Op op, ValueId operand, uint64_t demanded) {
    if (op == IR_AND)
        return !(demanded & ~known_bits(&folder->known, operand).ones);
    // Carries come from below.
    uint64_t relevant = op == IR_ADD ? low_bits(bit_length(demanded)) : demanded;
    return !(relevant & possible_ones(folder, operand));
}

ValueId skip_undemanded(Folder *folder, ValueId id, uint64_t demanded) {
    for (unsigned step = 0; step < MAX_SKIPPED_STEPS; step++) {
        const Value *value = ir_value(folder_function(folder), id);
        Op op = value->op;
        if (op != IR_AND && op != IR_OR && op != IR_XOR && op != IR_ADD)
            break;
        if (is_neutral(folder, op, value->operands[1], demanded))
            id = value->operands[0];
        else if (is_neutral(folder, op, value->operands[0], demanded))
            id = value->operands[1];
        else
            break;
    }
    return id;
}

static ValueId merge_shifts(Folder *folder, const Value *value, unsigned amount) {
    const Value *inner = operand_of(folder, value, 0);
    unsigned width = type_bits(value->type);
    uint64_t first;
    if (value->op == IR_SHL && match_constant_right(folder, inner, IR_MUL, &first) &&
        !((value->flags | inner->flags) & (FLAG_NSW | FLAG_NUW)))
        return fold_with_constant(folder, IR_MUL, inner->operands[0], first << amount);
    if ((inner->op != IR_SHL && inner->op != IR_LSHR && inner->op != IR_ASHR) ||
        !match_constant_right(folder, inner, inner->op, &first) || first >= width)
        return NO_VALUE;
    ValueId source = inner->operands[0];
    if (inner->op == value->op) {
        if (first + amount >= width)
            return value->op == IR_ASHR ? fold_with_constant(folder, IR_ASHR, source, width - 1)
                                        : constant_like(folder, value, 0);
        return fold_binary(folder, value->op, source, constant_like(folder, value, first + amount),
                           value->flags & inner->flags);
    }
    if (value->op == IR_SHL && first == amount)
        return inner->flags & FLAG_EXACT
                   ? source
                   : fold_with_constant(folder, IR_AND, source, ~low_bits(amount));
    if (inner->op != IR_SHL)
        return NO_VALUE;
    bool lost_nothing = value->op == IR_LSHR ? known_no_unsigned_wrap(&folder->known, inner)
                                             : known_no_signed_wrap(&folder->known, inner);
    if (lost_nothing)
        return first >= amount ? fold_with_constant(folder, IR_SHL, source, first - amount)
                               : fold_with_constant(folder, value->op, source, amount - first);
    if (value->op == IR_LSHR && first == amount)
        return fold_with_constant(folder, IR_AND, source, low_bits(width - amount));
    return NO_VALUE;
}

static ValueId simplify_constant_shift(Folder *folder, const Value *value, uint64_t amount) {
    ValueId source = value->operands[0];
    unsigned width = type_bits(value->type);
    if (amount == 0)
        return source;
    if (amount >= width)
        return fold_with_constant(folder, value->op, source, amount % width);
    ValueId simpler = merge_shifts(folder, value, (unsigned)amount);
    if (simpler || value->op == IR_SHL)
        return simpler;

    const Value *left = operand_of(folder, value, 0);
    if (value->op == IR_LSHR && width == 64 && amount == 32 && left->op == IR_BITCAST) {
        const Value *halves = operand_of(folder, left, 0);
        if (halves->op == IR_BUILD && halves->type == TYPE_V2I32)
            return fold_cast(folder, IR_ZEXT, TYPE_I64, halves->operands[1]);
    }
    ValueId demanded_source = skip_undemanded(folder, source, low_bits(width) & ~low_bits(amount));
    if (demanded_source != source)
        return fold_binary(folder, value->op, demanded_source, value->operands[1], 0);
    return constant_from_known_bits(folder, value);
}

// The chip has only the funnel shift to the right.
static ValueId simplify_funnel_shift(Folder *folder, const Value *value) {
    const Value *amount = operand_of(folder, value, 2);
    if (!value_is_constant(amount))
        return NO_VALUE;
    unsigned width = type_bits(value->type);
    uint64_t distance = amount->bits % width;
    if (distance == 0)
        return value->operands[value->op == IR_FSHR];
    uint64_t rightward = value->op == IR_FSHR ? distance : width - distance;
    if (value_is(operand_of(folder, value, 0), 0))
        return fold_with_constant(folder, IR_LSHR, value->operands[1], rightward);
    if (value_is(operand_of(folder, value, 1), 0))
        return fold_with_constant(folder, IR_SHL, value->operands[0], width - rightward);
    return NO_VALUE;
}

ValueId simplify_shift(Folder *folder, const Value *value) {
    if (value->op == IR_FSHL || value->op == IR_FSHR)
        return simplify_funnel_shift(folder, value);
    ValueId source = value->operands[0];
    const Value *amount = operand_of(folder, value, 1);
    unsigned width = type_bits(value->type);
    if (value_is(operand_of(folder, value, 0), 0) || width == 1)
        return source;
    if (value->op == IR_ASHR && known_non_negative(known_bits(&folder->known, source)))
        return fold_binary(folder, IR_LSHR, source, value->operands[1], value->flags);
    if (value_is_constant(amount))
        return simplify_constant_shift(folder, value, amount->bits);
    if (folder->mode == FOLD_LEGAL && (width == 32 || width == 64)) {
        ValueId unmasked = skip_undemanded(folder, value->operands[1], width - 1);
        if (unmasked != value->operands[1])
            return fold_binary(folder, value->op, source, unmasked, 0);
    }
    return NO_VALUE;
}

// (a << n) and (b >> 32 - n), joined by an or, an xor or an add.
ValueId simplify_rotate(Folder *folder, const Value *value) {
    if (value->type != TYPE_I32)
        return NO_VALUE;
    uint32_t high_side = operand_of(folder, value, 1)->op == IR_SHL;
    const Value *high = operand_of(folder, value, high_side);
    const Value *low = operand_of(folder, value, 1 - high_side);
    uint64_t leftward;
    uint64_t rightward;
    if (!match_constant_right(folder, high, IR_SHL, &leftward) ||
        !match_constant_right(folder, low, IR_LSHR, &rightward) || leftward + rightward != 32 ||
        leftward == 0 || rightward == 0)
        return NO_VALUE;
    return fold_ternary(folder, IR_FSHR, high->operands[0], low->operands[0], low->operands[1], 0);
}

static ValueId simplify_and_constant(Folder *folder, const Value *value, uint64_t mask) {
    ValueId source = value->operands[0];
    Known known = known_bits(&folder->known, source);
    if (!(known_possible_ones(known) & ~mask))
        return source;
    if (!(mask & ~(known.zeros | known.ones)))
        return constant_like(folder, value, mask & known.ones);
    ValueId demanded_source = skip_undemanded(folder, source, mask);
    if (demanded_source != source)
        return fold_with_constant(folder, IR_AND, demanded_source, mask);

    // Copies of the sign that the mask removes might as well be zeros.
    const Value *left = operand_of(folder, value, 0);
    if ((left->op == IR_SEXT || left->op == IR_ANYEXT) &&
        mask == low_bits(type_bits(operand_of(folder, left, 0)->type)))
        return fold_cast(folder, IR_ZEXT, value->type, left->operands[0]);
    uint64_t amount;
    if (match_constant_right(folder, left, IR_ASHR, &amount) && amount < known.width &&
        mask == low_bits(known.width - (unsigned)amount))
        return fold_binary(folder, IR_LSHR, left->operands[0], left->operands[1], 0);
    return NO_VALUE;
}

// ~max(~a, ~b) is min(a, b), and is how a front end that has only the one spells the other.
static ValueId complement_extremum(Folder *folder, const Value *extremum) {
    Op opposite;
    switch (extremum->op) {
    case IR_SMAX: opposite = IR_SMIN; break;
    case IR_SMIN: opposite = IR_SMAX; break;
    case IR_UMAX: opposite = IR_UMIN; break;
    case IR_UMIN: opposite = IR_UMAX; break;
    default: return NO_VALUE;
    }
    const Value *left = operand_of(folder, extremum, 0);
    const Value *right = operand_of(folder, extremum, 1);
    if (!is_not(folder, left) || (!is_not(folder, right) && !value_is_constant(right)))
        return NO_VALUE;
    return fold_binary(folder, opposite, left->operands[0],
                       fold_with_constant(folder, IR_XOR, extremum->operands[1], UINT64_MAX), 0);
}

static ValueId simplify_logic_constant(Folder *folder, const Value *value, const Value *constant) {
    ValueId source = value->operands[0];
    const Value *left = operand_of(folder, value, 0);
    Op op = value->op;
    if (constant->bits == 0)
        return op == IR_AND ? value->operands[1] : source;
    if (is_all_ones(constant) && op != IR_XOR)
        return op == IR_AND ? source : value->operands[1];
    uint64_t inner;
    if (match_constant_right(folder, left, op, &inner))
        return fold_binary(folder, op, left->operands[0],
                           fold_binary(folder, op, left->operands[1], value->operands[1], 0),
                           value->flags & left->flags);
    if (op == IR_AND)
        return simplify_and_constant(folder, value, constant->bits);
    if (op == IR_XOR && (left->op == IR_ICMP || left->op == IR_FCMP)) {
        Value inverse = *left;
        inverse.predicate = (uint8_t)predicate_inverted(left->op, left->predicate);
        return fold_like(folder, &inverse, value->type, left->operands);
    }
    return op == IR_XOR && is_all_ones(constant) ? complement_extremum(folder, left) : NO_VALUE;
}

// Where `inner` is one operand of the operation and `other` the second.
static ValueId absorb(Folder *folder, const Value *value, ValueId inner_id, ValueId other) {
    const Value *inner = ir_value(folder_function(folder), inner_id);
    Op op = value->op;
    if (inner->op == IR_UNDEF)
        return op == IR_XOR ? inner_id : other;
    if (are_opposites(folder, inner, other))
        return constant_like(folder, value, op == IR_AND ? 0 : UINT64_MAX);
    if ((inner->op != IR_AND && inner->op != IR_OR && inner->op != IR_XOR) ||
        (inner->operands[0] != other && inner->operands[1] != other))
        return NO_VALUE;
    if (op == IR_XOR)
        return inner->op == IR_XOR ? inner->operands[inner->operands[0] == other] : NO_VALUE;
    if (inner->op == IR_XOR)
        return NO_VALUE;
    return inner->op == op ? inner_id : other;
}

// The `and` or `or` of booleans, where one has the deciding value whenever the other has.
static ValueId drop_gate_condition(Folder *folder, const Value *value) {
    bool decisive = value->op == IR_OR;
    for (uint32_t side = 0; side < 2; side++)
        if (is_masked_by_gate(folder, value->operands[side],
                              (Outcome){value->operands[1 - side], decisive},
                              boolean(folder, decisive)))
            return value->operands[side];
    return NO_VALUE;
}

ValueId simplify_logic(Folder *folder, const Value *value) {
    ValueId left = value->operands[0];
    ValueId right = value->operands[1];
    if (value_is_constant(operand_of(folder, value, 1)))
        return simplify_logic_constant(folder, value, operand_of(folder, value, 1));
    if (left == right)
        return value->op == IR_XOR ? constant_like(folder, value, 0) : left;
    ValueId simpler = absorb(folder, value, left, right);
    if (!simpler)
        simpler = absorb(folder, value, right, left);
    if (!simpler && value->type == TYPE_I1 && value->op != IR_XOR)
        simpler = merge_range_checks(folder, value);
    if (!simpler && value->type == TYPE_I1 && value->op != IR_XOR)
        simpler = drop_gate_condition(folder, value);
    if (!simpler && value->op != IR_AND)
        simpler = simplify_rotate(folder, value);
    return simpler;
}

// The simplifications behind the folder. A rule looks at an operation whose operands are resolved
// and simplified, with any constant of a commutative pair on the right. It returns a value that
// may stand for it, which it may build with the folder, or NO_VALUE.
//
// Rules see no use counts, so as a habit each builds at most one instruction that costs anything.
// No rule may count on poison passing through an `and` or `or` of booleans, since these also stand
// for the selects that stop it.
#ifndef WAVELC_OPT_RULES_H
#define WAVELC_OPT_RULES_H

#include "opt/fold.h"

// The least positive number of a float type that is not a denormal.
double least_normal(Type type);

// For a scalar operation whose operands are all constants.
ValueId evaluate_integer(Function *function, const Value *value);
ValueId evaluate_float(Function *function, const Value *value);

// These are for scalars, and integers of up to 64 bits.
ValueId simplify_arithmetic(Folder *folder, const Value *value);
ValueId simplify_shift(Folder *folder, const Value *value);
ValueId simplify_logic(Folder *folder, const Value *value);
ValueId simplify_rotate(Folder *folder, const Value *value);
ValueId simplify_icmp(Folder *folder, const Value *value);
ValueId merge_range_checks(Folder *folder, const Value *value);
ValueId simplify_extremum(Folder *folder, const Value *value);
ValueId simplify_cast(Folder *folder, const Value *value);
ValueId simplify_float(Folder *folder, const Value *value);
ValueId select_float_bound(Folder *folder, const Value *select);
ValueId simplify_ptradd(Folder *folder, const Value *value);

// For an operation that gives an i64, and a comparison of two.
ValueId narrow_operation(Folder *folder, const Value *value);
ValueId narrow_comparison(Folder *folder, const Value *value);

// These are for any type.
ValueId simplify_select(Folder *folder, const Value *value);
ValueId simplify_bitcast(Folder *folder, const Value *value);
ValueId simplify_members(Folder *folder, const Value *value);

// A boolean, and one of its two values.
typedef struct {
    ValueId condition;
    bool truth;
} Outcome;

// False if that is not known.
bool implies(const Folder *folder, Outcome given, Outcome claimed);
// Whether `id` comes from a gated load, and so equals `constant` whenever the outcome holds.
bool is_masked_by_gate(Folder *folder, ValueId id, Outcome outcome, ValueId constant);

// An existing value that agrees with `id` in the demanded bits; `id` itself if none is simpler.
ValueId skip_undemanded(Folder *folder, ValueId id, uint64_t demanded);
// The constant that the known bits of the operation add up to, or NO_VALUE.
ValueId constant_from_known_bits(Folder *folder, const Value *value);

static inline const Value *operand_of(const Folder *folder, const Value *user, uint32_t index) {
    return ir_operand(folder_function(folder), user, index);
}

static inline ValueId constant_like(const Folder *folder, const Value *model, uint64_t bits) {
    return ir_constant(folder_function(folder), model->type, bits);
}

static inline bool is_all_ones(const Value *value) {
    return value_is_constant(value) && value->bits == low_bits(type_bits(value->type));
}

static inline bool is_small_scalar(Type type) {
    return type == TYPE_I32 || type == TYPE_F32 ||
           (!type_is_aggregate(type) && !type_is_vector(type) && type_bits(type) <= 64);
}

// Whether the value is `op` with a constant on the right, which is then stored.
static inline bool match_constant_right(const Folder *folder, const Value *value, Op op,
                                        uint64_t *constant) {
    bool matches = value->op == op && value_is_constant(operand_of(folder, value, 1));
    *constant = matches ? operand_of(folder, value, 1)->bits : 0;
    return matches;
}

static inline bool is_not(const Folder *folder, const Value *value) {
    return value->op == IR_XOR && is_all_ones(operand_of(folder, value, 1));
}

static inline bool is_negation(const Folder *folder, const Value *value) {
    return value->op == IR_SUB && value_is(operand_of(folder, value, 0), 0);
}

static inline unsigned outcomes_of(unsigned predicate) {
    return predicate & ~(unsigned)ICMP_SIGNED;
}

static inline bool is_equality(unsigned predicate) {
    return predicate == ICMP_EQ || predicate == ICMP_NE;
}

static inline ValueId boolean(const Folder *folder, bool truth) {
    return ir_constant(folder_function(folder), TYPE_I1, truth);
}

static inline bool are_opposites(const Folder *folder, const Value *a, ValueId b_id) {
    const Value *b = ir_value(folder_function(folder), b_id);
    if (is_not(folder, a))
        return a->operands[0] == b_id;
    return (a->op == IR_ICMP || a->op == IR_FCMP) && b->op == a->op &&
           a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->predicate == predicate_inverted(b->op, b->predicate);
}

#endif

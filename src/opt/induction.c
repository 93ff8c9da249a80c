#include "opt/induction.h"

#include "opt/known.h"

static ValueId resolved_operand(const Function *function, const Value *user, uint32_t index) {
    return user->operands[index] ? ir_resolve(function, user->operands[index]) : NO_VALUE;
}

static void match_exit_test(const Function *function, ValueId phi, BlockId latch,
                            Induction *induction) {
    const Block *block = ir_block(function, latch);
    bool is_complete =
        block->body.count && op_is(ir_terminator(function, latch)->op, PROPERTY_TERMINATOR);
    const Value *branch =
        ir_value(function, is_complete ? vec_last(&block->body) : block->former_terminator);
    if (branch->op != IR_COND_BR || branch->block != latch || block->successors.count != 2)
        return;
    const Value *test = ir_value(function, resolved_operand(function, branch, 0));
    // While a narrow counter is being widened, its test is not yet about the new type.
    if (test->op != IR_ICMP || ir_operand(function, test, 0)->type != ir_type(function, phi) ||
        ir_operand(function, test, 1)->type != ir_type(function, phi))
        return;
    for (uint32_t side = 0; side < 2; side++) {
        ValueId tested = resolved_operand(function, test, side);
        if (tested != phi && tested != induction->next)
            continue;
        unsigned predicate = side ? predicate_swapped(test->predicate) : test->predicate;
        bool loops_if_true = block->successors.items[0] == ir_value(function, phi)->block;
        induction->tested = tested;
        induction->bound = resolved_operand(function, test, 1 - side);
        induction->predicate = loops_if_true ? predicate : predicate_inverted(IR_ICMP, predicate);
        return;
    }
}

bool match_induction(const Function *function, ValueId phi, Induction *induction) {
    const Value *counter = ir_value(function, phi);
    if (counter->operand_count != 2 || !counter->operands[0] || !counter->operands[1])
        return false;
    for (uint32_t back = 0; back < 2; back++) {
        ValueId next = resolved_operand(function, counter, back);
        const Value *sum = ir_value(function, next);
        if (sum->op != IR_ADD || sum->type != counter->type)
            continue;
        uint32_t step_side = resolved_operand(function, sum, 0) == phi;
        const Value *step = ir_value(function, resolved_operand(function, sum, step_side));
        if (resolved_operand(function, sum, 1 - step_side) != phi || !value_is_constant(step) ||
            step->bits == 0)
            continue;
        *induction = (Induction){.start = resolved_operand(function, counter, 1 - back),
                                 .next = next,
                                 .step = value_signed(step)};
        match_exit_test(function, phi, ir_block(function, counter->block)->predecessors.items[back],
                        induction);
        return true;
    }
    return false;
}

// How many of first, first + step, ... pass the test before one fails, or -1 if none ever fails.
static int64_t passing_count(int64_t first, int64_t step, int64_t bound, unsigned outcomes) {
    if (step < 0) {
        first = -first;
        bound = -bound;
        step = -step;
        outcomes = predicate_swapped(outcomes);
    }
    if (!(outcomes & outcome_of(first < bound, first == bound)))
        return 0;
    if (first > bound)
        return -1;
    if ((bound - first) % step == 0 && !(outcomes & IF_EQUAL))
        return (bound - first) / step;
    return outcomes & IF_GREATER ? -1 : (bound - first) / step + 1;
}

// Numbers this small cannot overflow the arithmetic here.
static bool is_modest(int64_t number) {
    return number >= INT32_MIN && number <= INT32_MAX;
}

uint64_t induction_trip_count(const Function *function, const Induction *induction) {
    const Value *start = ir_value(function, induction->start);
    const Value *bound = ir_value(function, induction->bound);
    if (!induction->bound || !value_is_constant(start) || !value_is_constant(bound) ||
        !is_modest(value_signed(start)) || !is_modest(value_signed(bound)) ||
        !is_modest(induction->step))
        return 0;
    int64_t first = value_signed(start);
    if (induction->tested == induction->next)
        first += induction->step;
    unsigned outcomes = induction->predicate & ~(unsigned)ICMP_SIGNED;
    int64_t passing = passing_count(first, induction->step, value_signed(bound), outcomes);
    if (passing < 0)
        return 0;

    int64_t last = first + passing * induction->step;
    unsigned width = type_bits(start->type);
    // An unsigned order agrees with the signed one that was used if nothing is negative.
    bool is_unsigned_order =
        induction->predicate == outcomes && outcomes != ICMP_EQ && outcomes != ICMP_NE;
    int64_t least = is_unsigned_order ? 0 : signed_min(width);
    if (MIN(MIN(first, last), value_signed(bound)) < least || MAX(first, last) > signed_max(width))
        return 0;
    return (uint64_t)passing + 1;
}

ValueId induction_on_trip(Function *function, const Induction *induction, uint64_t trip) {
    const Value *start = ir_value(function, induction->start);
    return ir_constant(function, start->type, start->bits + trip * (uint64_t)induction->step);
}

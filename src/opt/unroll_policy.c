// Which loops to copy, and how often: wholly if the result fits a budget, and otherwise by a small
// factor, at best one that divides the count. A body too large for that may be peeled.
#include "opt/unroll_policy.h"

#include "opt/alias.h"
#include "opt/inline_policy.h"

// The budgets count the instructions that are likely to survive simplification.
enum {
    FULL_BUDGET = 330,
    // Next to a body that costs more than this, the counter and the branch are little to save.
    LARGE_BODY = 48,
    LARGE_BODY_BUDGET = 280,
    MAX_FULL_TRIPS = 32, // Beyond this, each trip is also charged its counter and addresses.
    COUNTER_COST = 3,
    ADDRESS_COST = 2,
    // Copies of branches that are the same on every trip. Each takes half a dozen instructions.
    MAX_GATES = 48,
    BRANCH_BONUS = 700,     // For each branch that the counter decides.
    GATED_LOAD_BONUS = 300, // Or for each load under such a branch, if that is more.
    ALLOCA_BUDGET = 2400,   // For a loop whose counter indexes an array that could be in registers.
    // For all the trips of a loop, when peeling its edges copies half of them anyway.
    NEARLY_PEELED_BUDGET = 2560,
    PARTIAL_BUDGET = 160,
    PARTIAL_OVERHEAD = 4, // For each copy's addresses and waits.
    MAX_PARTIAL_FACTOR = 12,
    TINY_BODY = 3,
    MAX_TINY_BODY_FACTOR = 16,
    MAX_COPIES_WITH_REMAINDER = 9,
    MIN_TRIPS_WITH_REMAINDER = 32,
    MAX_COPIED = 1 << 14,       // Instructions made for one loop, whether they survive or not.
    MIN_SHARE_FOR_PEELING = 10, // The counter must decide one part in so many of the body.
    MIN_TRIPS_FOR_PEELING = 4,
    MAX_REGISTER_ARRAY_BYTES = 1024,
    EXPANSION_COST = 10,
    SCALING_COST = 4,
    MATRIX_COST = 2,
};

// What a value of the loop turns into once the counter is a constant.
typedef enum {
    BECOMES_WORK,
    BECOMES_OFFSET, // An invariant plus a constant, which an address can take in.
    BECOMES_CONSTANT,
} Fate;

typedef struct {
    uint32_t cost;
    uint32_t size;
    uint32_t scaling; // A further cost, which makes whole copies long but hides no latency.
    uint32_t loads;
    uint32_t decided;
    uint32_t decided_branches;
    uint32_t gated_loads; // Those under the decided branches.
    uint32_t invariant_branches;
    bool indexes_alloca;
    bool cannot_be_copied;
} Estimate;

typedef struct {
    Function *function;
    const Loops *loops;
    LoopShape shape;
    uint8_t *fates;
} Planner;

static bool is_inside(const Planner *planner, const Value *value) {
    return is_defined_in_loop(planner->loops, planner->shape.id, value);
}

static Fate fate_of_operand(const Planner *planner, ValueId id) {
    const Value *value = ir_value(planner->function, id);
    if (is_inside(planner, value))
        return planner->fates[id];
    return value_is_constant(value) ? BECOMES_CONSTANT : BECOMES_OFFSET;
}

static Fate predict_fate(const Planner *planner, const Value *value) {
    Fate least = op_is(value->op, PROPERTY_PURE) ? BECOMES_CONSTANT : BECOMES_WORK;
    for (uint32_t i = 0; i < value->operand_count && least != BECOMES_WORK; i++)
        least = MIN(least, fate_of_operand(planner, value->operands[i]));
    bool is_linear = value->op == IR_ADD || value->op == IR_PTRADD || value->op == IR_SHL ||
                     value->op == IR_SEXT || value->op == IR_ZEXT;
    return least == BECOMES_OFFSET && !is_linear ? BECOMES_WORK : least;
}

// Whether the counter chooses one of its operands.
static bool is_decided(const Planner *planner, const Value *value) {
    if (value->op == IR_SELECT || value->op == IR_COND_BR)
        return fate_of_operand(planner, value->operands[0]) == BECOMES_CONSTANT;
    return (value->op == IR_AND || value->op == IR_OR) && value->type == TYPE_I1 &&
           MAX(fate_of_operand(planner, value->operands[0]),
               fate_of_operand(planner, value->operands[1])) == BECOMES_CONSTANT;
}

static uint32_t cost_of(const Value *value) {
    switch (value->op) {
    case IR_BUILD: return type_element_bits(value->type) < 32 ? value->operand_count / 2 : 0;
    case IR_MFMA:
    case IR_WMMA: return MATRIX_COST;
    case IR_BR:
    case IR_BITCAST:
    case IR_FNEG:
    case IR_FABS:
    case IR_EXTRACT: return 0;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
    case IR_FREM: return EXPANSION_COST;
    default: return op_is(value->op, PROPERTY_ELEMENTWISE) ? MAX(type_length(value->type), 1) : 1;
    }
}

// The hardware's forms of these flush denormals.
static bool needs_scaling(const Value *value) {
    return (value->op == IR_SQRT || value->op == IR_EXP2 || value->op == IR_LOG2) &&
           !(value->flags & FLAG_AFN);
}

static bool indexes_small_alloca(const Planner *planner, const Value *value) {
    if (value->op != IR_PTRADD || value->type != pointer_type(SPACE_PRIVATE) ||
        !is_inside(planner, ir_operand(planner->function, value, 1)) ||
        planner->fates[value->operands[1]] == BECOMES_WORK)
        return false;
    const Value *object =
        ir_value(planner->function, underlying_object(planner->function, value->operands[0]));
    return object->op == IR_ALLOCA && object->slot.size <= MAX_REGISTER_ARRAY_BYTES;
}

static bool is_behind_decided_branch(const Planner *planner, BlockId id) {
    const IndexList *predecessors = &ir_block(planner->function, id)->predecessors;
    const Value *branch = ir_terminator(planner->function, predecessors->items[0]);
    return predecessors->count == 1 && branch->op == IR_COND_BR && is_decided(planner, branch);
}

static Estimate estimate_iteration(Planner *planner) {
    const Function *function = planner->function;
    VEC_FOR_EACH (phi, &ir_block(function, planner->shape.header)->phis) {
        Induction induction;
        if (match_induction(function, *phi, &induction))
            planner->fates[*phi] = (uint8_t)fate_of_operand(planner, induction.start);
    }
    Estimate estimate = {0};
    VEC_FOR_EACH (id, &planner->shape.blocks) {
        const Block *block = ir_block(function, *id);
        estimate.size += block->body.count + block->phis.count;
        for (uint32_t i = 0; i < block->body.count - (*id == planner->shape.latch); i++) {
            const Value *value = ir_value(function, block->body.items[i]);
            Fate fate = predict_fate(planner, value);
            planner->fates[block->body.items[i]] = (uint8_t)fate;
            if (fate == BECOMES_WORK && is_decided(planner, value))
                estimate.decided++;
            else if (fate == BECOMES_WORK)
                estimate.cost += cost_of(value);
            estimate.scaling += needs_scaling(value) ? SCALING_COST : 0;
            estimate.loads += value->op == IR_LOAD;
            estimate.gated_loads += value->op == IR_LOAD && is_behind_decided_branch(planner, *id);
            estimate.invariant_branches +=
                value->op == IR_COND_BR && !is_inside(planner, ir_operand(function, value, 0));
            estimate.indexes_alloca |= indexes_small_alloca(planner, value);
            estimate.decided_branches += value->op == IR_COND_BR && is_decided(planner, value);
            // Assembly may define labels.
            estimate.cannot_be_copied |=
                value->op == IR_ALLOCA || value->op == IR_CALL || value->op == IR_INLINE_ASM;
        }
    }
    estimate.cost = MAX(estimate.cost, 1);
    return estimate;
}

static uint32_t full_budget(const Estimate *estimate, uint64_t trips) {
    if (estimate->indexes_alloca)
        return ALLOCA_BUDGET;
    uint32_t whole_cost = estimate->cost + COUNTER_COST + ADDRESS_COST * estimate->loads;
    bool is_long = trips > MAX_FULL_TRIPS && trips > FULL_BUDGET / whole_cost;
    if (is_long || trips * estimate->invariant_branches > MAX_GATES)
        return 0;
    uint32_t budget = estimate->cost > LARGE_BODY ? LARGE_BODY_BUDGET : FULL_BUDGET;
    uint32_t bonus =
        MAX(BRANCH_BONUS * estimate->decided_branches, GATED_LOAD_BONUS * estimate->gated_loads);
    return MIN(budget + bonus, ALLOCA_BUDGET);
}

// The largest divisor of the trip count, or failing that a factor that leaves few trips over.
static uint32_t partial_factor(uint64_t trips, uint32_t most) {
    for (uint32_t factor = most; factor > 1; factor--)
        if (trips % factor == 0)
            return factor;
    for (uint32_t factor = most; factor > 1 && trips >= MIN_TRIPS_WITH_REMAINDER; factor--)
        if (factor + trips % factor <= MAX_COPIES_WITH_REMAINDER)
            return factor;
    return 0;
}

static bool holds_on_trip(Function *function, const Value *test, const Induction *counter,
                          uint64_t trip) {
    ValueId count = induction_on_trip(function, counter, trip);
    return icmp_holds(test->predicate, ir_value(function, count), ir_operand(function, test, 1));
}

// Peels the first trip and the last, each if a test of the counter comes out otherwise only there.
static void peel_edges(const Planner *planner, UnrollPlan *plan, uint64_t trips) {
    Function *function = planner->function;
    ValueId exit_test = ir_terminator(function, planner->shape.latch)->operands[0];
    VEC_FOR_EACH (block, &planner->shape.blocks) {
        VEC_FOR_EACH (id, &ir_block(function, *block)->body) {
            const Value *test = ir_value(function, *id);
            if (test->op != IR_ICMP || *id == exit_test || test->operands[0] != plan->counter ||
                !value_is_constant(ir_operand(function, test, 1)))
                continue;
            bool usual = holds_on_trip(function, test, &plan->induction, 1);
            if (usual != holds_on_trip(function, test, &plan->induction, trips - 2))
                continue;
            plan->before |= usual != holds_on_trip(function, test, &plan->induction, 0);
            if (usual != holds_on_trip(function, test, &plan->induction, trips - 1))
                plan->last = induction_on_trip(function, &plan->induction, trips - 1);
        }
    }
}

// A body that is too large to unroll may still lose the tests for the edges of a padded array.
static bool plan_peeling(const Planner *planner, const Estimate *estimate, UnrollPlan *plan,
                         uint64_t trips) {
    bool pays =
        estimate->decided_branches || estimate->decided >= estimate->cost / MIN_SHARE_FOR_PEELING;
    if (trips < MIN_TRIPS_FOR_PEELING || !pays)
        return false;
    peel_edges(planner, plan, trips);
    plan->factor = 1;
    uint32_t copies = plan->factor + plan->before + (plan->last != NO_VALUE);
    uint32_t budget = LARGE_BODY_BUDGET +
                      GATED_LOAD_BONUS * MAX(estimate->decided_branches, estimate->gated_loads);
    if (copies == 1 || estimate->cost > MIN(budget, (uint32_t)ALLOCA_BUDGET) / copies ||
        estimate->size > MAX_COPIED / copies)
        return false;
    // With half of the trips copied already, the rest follow: neighbours then share their loads.
    if (trips <= 2 * (uint64_t)copies && trips * estimate->cost <= NEARLY_PEELED_BUDGET &&
        trips * estimate->size <= MAX_COPIED) {
        plan->before = (uint32_t)trips;
        plan->factor = 0;
        plan->last = NO_VALUE;
    }
    return true;
}

// False if the loop is best left as it is.
static bool plan_copies(Planner *planner, UnrollPlan *plan, uint64_t trips) {
    Estimate estimate = estimate_iteration(planner);
    if (estimate.cannot_be_copied)
        return false;
    // A loop that LLVM's own unroller has left is left too, unless it keeps an array in memory.
    if (trips > 1 && !estimate.indexes_alloca && was_optimised(planner->function->global))
        return false;
    uint32_t affordable = full_budget(&estimate, trips) / (estimate.cost + estimate.scaling);
    if (trips == 1 || trips <= MIN(affordable, MAX_COPIED / estimate.size)) {
        plan->before = (uint32_t)trips;
        return true;
    }
    uint32_t overhead = MAX(estimate.loads + 1, (uint32_t)PARTIAL_OVERHEAD);
    uint32_t most = MIN(PARTIAL_BUDGET / (estimate.cost + overhead),
                        estimate.cost <= TINY_BODY ? MAX_TINY_BODY_FACTOR : MAX_PARTIAL_FACTOR);
    if (estimate.invariant_branches)
        most = MIN(most, MAX_GATES / 2 / estimate.invariant_branches);
    plan->factor = partial_factor(trips, MIN(most, MAX_COPIED / estimate.size));
    if (!plan->factor)
        return plan_peeling(planner, &estimate, plan, trips);
    plan->before = (uint32_t)(trips % plan->factor);
    return true;
}

// Finds the phi that the branch back tests. The result is the trip count, or 0 if it is not known.
static uint64_t find_counter(const Function *function, UnrollPlan *plan) {
    VEC_FOR_EACH (phi, &ir_block(function, plan->shape.header)->phis) {
        if (match_induction(function, *phi, &plan->induction) && plan->induction.bound) {
            plan->counter = *phi;
            return induction_trip_count(function, &plan->induction);
        }
    }
    return 0;
}

UnrollPlans plan_unrolling(Function *function, const Loops *loops) {
    Planner planner = {.function = function, .loops = loops};
    UnrollPlans plans = {0};
    for (LoopId loop = 1; loop < loops->count; loop++) {
        if (loops->loops[loop].end != loop + 1)
            continue;
        planner.shape = loop_shape(function, loops, loop);
        if (planner.shape.sole_exiting != planner.shape.latch ||
            (ir_terminator(function, planner.shape.latch)->flags & FLAG_NO_UNROLL))
            continue;
        UnrollPlan plan = {.shape = planner.shape};
        uint64_t trips = find_counter(function, &plan);
        if (trips && !planner.fates)
            planner.fates = NEW_ARRAY(function->scratch, uint8_t, function->value_count);
        if (trips && plan_copies(&planner, &plan, trips))
            vec_push(function->scratch, &plans, plan);
    }
    return plans;
}

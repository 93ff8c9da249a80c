// Unrolls innermost loops that test at the bottom and run a constant number of times: wholly if the
// result fits a budget, and otherwise by a small factor, at best one that divides the count. A loop
// that has lost its inner loops gets its turn in the next round.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "opt/alias.h"
#include "opt/induction.h"
#include "opt/inline_policy.h"
#include "opt/loop_shape.h"
#include "opt/passes.h"

// The budgets count the instructions that are likely to survive simplification.
enum {
    MAX_ROUNDS = 4,
    FULL_BUDGET = 330,
    // Next to a body that costs more than this, the counter and the branch are little to save.
    LARGE_BODY = 48,
    LARGE_BODY_BUDGET = 280,
    MAX_FULL_TRIPS = 32,
    // Copies of branches that are the same on every trip. Each takes half a dozen instructions.
    MAX_GATES = 48,
    BRANCH_BONUS = 700,   // For each branch that the counter decides.
    ALLOCA_BUDGET = 2400, // For a loop whose counter indexes an array that could be in registers.
    PARTIAL_BUDGET = 160,
    PARTIAL_OVERHEAD = 4, // For each copy's addresses and waits.
    MAX_PARTIAL_FACTOR = 12,
    TINY_BODY = 3,
    MAX_TINY_BODY_FACTOR = 16,
    MAX_COPIES_WITH_REMAINDER = 9,
    MIN_TRIPS_WITH_REMAINDER = 32,
    MAX_COPIED = 1 << 14, // Instructions made for one loop, whether they survive or not.
    MAX_FUNCTION_VALUES = 1 << 20,
    MAX_REGISTER_ARRAY_BYTES = 1024,
    EXPANSION_COST = 10,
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
    uint32_t decided_branches;
    uint32_t invariant_branches;
    bool indexes_alloca;
    bool cannot_be_copied;
} Estimate;

typedef struct {
    Function *function;
    Loops loops;
    LoopShape shape;
    uint8_t *fates;
    ValueId *copies; // For each value of the loop, its twin in the newest iteration; else 0.
    BlockId *block_copies;
    Builder builder;
} Unroller;

// The phi that the branch back tests, or NO_VALUE.
static ValueId find_counter(const Unroller *unroller, Induction *induction) {
    VEC_FOR_EACH (phi, &ir_block(unroller->function, unroller->shape.header)->phis)
        if (match_induction(unroller->function, *phi, induction) && induction->bound)
            return *phi;
    return NO_VALUE;
}

static bool is_inside(const Unroller *unroller, const Value *value) {
    return is_defined_in_loop(&unroller->loops, unroller->shape.id, value);
}

static Fate fate_of_operand(const Unroller *unroller, ValueId id) {
    const Value *value = ir_value(unroller->function, id);
    if (is_inside(unroller, value))
        return unroller->fates[id];
    return value_is_constant(value) ? BECOMES_CONSTANT : BECOMES_OFFSET;
}

static Fate predict_fate(const Unroller *unroller, const Value *value) {
    Fate least = op_is(value->op, PROPERTY_PURE) ? BECOMES_CONSTANT : BECOMES_WORK;
    for (uint32_t i = 0; i < value->operand_count && least != BECOMES_WORK; i++)
        least = MIN(least, fate_of_operand(unroller, value->operands[i]));
    bool is_linear = value->op == IR_ADD || value->op == IR_PTRADD || value->op == IR_SHL ||
                     value->op == IR_SEXT || value->op == IR_ZEXT;
    return least == BECOMES_OFFSET && !is_linear ? BECOMES_WORK : least;
}

// Whether the counter chooses one of its operands.
static bool is_decided(const Unroller *unroller, const Value *value) {
    if (value->op == IR_SELECT || value->op == IR_COND_BR)
        return fate_of_operand(unroller, value->operands[0]) == BECOMES_CONSTANT;
    return (value->op == IR_AND || value->op == IR_OR) && value->type == TYPE_I1 &&
           MAX(fate_of_operand(unroller, value->operands[0]),
               fate_of_operand(unroller, value->operands[1])) == BECOMES_CONSTANT;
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

static bool indexes_small_alloca(const Unroller *unroller, const Value *value) {
    if (value->op != IR_PTRADD || value->type != pointer_type(SPACE_PRIVATE) ||
        !is_inside(unroller, ir_operand(unroller->function, value, 1)) ||
        unroller->fates[value->operands[1]] == BECOMES_WORK)
        return false;
    const Value *object =
        ir_value(unroller->function, underlying_object(unroller->function, value->operands[0]));
    return object->op == IR_ALLOCA && object->slot.size <= MAX_REGISTER_ARRAY_BYTES;
}

static Estimate estimate_iteration(Unroller *unroller) {
    const Function *function = unroller->function;
    VEC_FOR_EACH (phi, &ir_block(function, unroller->shape.header)->phis) {
        Induction induction;
        if (match_induction(function, *phi, &induction))
            unroller->fates[*phi] = (uint8_t)fate_of_operand(unroller, induction.start);
    }
    Estimate estimate = {0};
    VEC_FOR_EACH (id, &unroller->shape.blocks) {
        const Block *block = ir_block(function, *id);
        estimate.size += block->body.count + block->phis.count;
        for (uint32_t i = 0; i < block->body.count - (*id == unroller->shape.latch); i++) {
            const Value *value = ir_value(function, block->body.items[i]);
            Fate fate = predict_fate(unroller, value);
            unroller->fates[block->body.items[i]] = (uint8_t)fate;
            estimate.cost +=
                fate == BECOMES_WORK && !is_decided(unroller, value) ? cost_of(value) : 0;
            estimate.invariant_branches +=
                value->op == IR_COND_BR && !is_inside(unroller, ir_operand(function, value, 0));
            estimate.indexes_alloca |= indexes_small_alloca(unroller, value);
            estimate.decided_branches +=
                value->op == IR_COND_BR &&
                fate_of_operand(unroller, value->operands[0]) == BECOMES_CONSTANT;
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
    if (trips > MAX_FULL_TRIPS || trips * estimate->invariant_branches > MAX_GATES)
        return 0;
    uint32_t budget = estimate->cost > LARGE_BODY ? LARGE_BODY_BUDGET : FULL_BUDGET;
    return MIN(budget + BRANCH_BONUS * estimate->decided_branches, ALLOCA_BUDGET);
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

// How many copies of the body to make: the trip count, fewer for a loop that stays, or 0.
static uint32_t choose_factor(Unroller *unroller, uint64_t trips) {
    Estimate estimate = estimate_iteration(unroller);
    if (estimate.cannot_be_copied)
        return 0;
    // A loop that LLVM's own unroller has left is left too, unless it keeps an array in memory.
    if (trips > 1 && !estimate.indexes_alloca && was_optimised(unroller->function->global))
        return 0;
    uint32_t budget = full_budget(&estimate, trips);
    if (trips == 1 || (trips <= budget / estimate.cost && trips <= MAX_COPIED / estimate.size))
        return (uint32_t)trips;
    uint32_t most = MIN(PARTIAL_BUDGET / (estimate.cost + PARTIAL_OVERHEAD),
                        estimate.cost <= TINY_BODY ? MAX_TINY_BODY_FACTOR : MAX_PARTIAL_FACTOR);
    if (estimate.invariant_branches)
        most = MIN(most, MAX_GATES / 2 / estimate.invariant_branches);
    return partial_factor(trips, MIN(most, MAX_COPIED / estimate.size));
}

static ValueId copy_of(const Unroller *unroller, ValueId id) {
    return unroller->copies[id] ? unroller->copies[id] : id;
}

static ValueId copy_value(Unroller *unroller, ValueId id) {
    ValueId copy_id = ir_clone_value(unroller->function, ir_value(unroller->function, id));
    const Value *copy = ir_value(unroller->function, copy_id);
    FOR_EACH_OPERAND (operand, copy)
        *operand = copy_of(unroller, *operand);
    return unroller->copies[id] = copy_id;
}

static void copy_edges(Unroller *unroller, const IndexList *from, IndexList *to) {
    VEC_FOR_EACH (block, from)
        vec_push(unroller->function->arena, to, unroller->block_copies[*block]);
}

// The header's copy goes on in the builder's block, and the latch's is left without its branch.
static void copy_iteration(Unroller *unroller) {
    Function *function = unroller->function;
    const LoopShape *shape = &unroller->shape;
    VEC_FOR_EACH (id, &shape->blocks)
        unroller->block_copies[*id] =
            *id == shape->header ? unroller->builder.block : ir_new_block(function);
    VEC_FOR_EACH (id, &shape->blocks) {
        const Block *original = ir_block(function, *id);
        unroller->builder.block = unroller->block_copies[*id];
        Block *copy = ir_block(function, unroller->builder.block);
        if (*id != shape->header) {
            copy_edges(unroller, &original->predecessors, &copy->predecessors);
            VEC_FOR_EACH (phi, &original->phis) {
                vec_push(function->arena, &copy->phis, copy_value(unroller, *phi));
                ir_value(function, vec_last(&copy->phis))->block = unroller->builder.block;
            }
        }
        if (*id != shape->latch)
            copy_edges(unroller, &original->successors, &copy->successors);
        for (uint32_t i = 0; i < original->body.count - (*id == shape->latch); i++)
            builder_place(&unroller->builder, copy_value(unroller, original->body.items[i]));
    }
    unroller->builder.block = unroller->block_copies[shape->latch];
}

// Lets the header's phis take their values from one predecessor, all at once.
static void enter_header(Unroller *unroller, uint32_t position, ValueId *incoming) {
    const IndexList *phis = &ir_block(unroller->function, unroller->shape.header)->phis;
    for (uint32_t i = 0; i < phis->count; i++)
        incoming[i] =
            copy_of(unroller, ir_value(unroller->function, phis->items[i])->operands[position]);
    for (uint32_t i = 0; i < phis->count; i++)
        unroller->copies[phis->items[i]] = incoming[i];
}

static void redirect(IndexList *list, BlockId from, BlockId to) {
    list->items[index_list_find(list, from)] = to;
}

// Starts the loop that stays at `top`, with a phi for each of the header's.
static void open_loop(Unroller *unroller, BlockId top) {
    Function *function = unroller->function;
    VEC_FOR_EACH (id, &ir_block(function, unroller->shape.header)->phis) {
        ValueId phi = ir_new_phi(function, top, ir_type(function, *id));
        ir_value(function, phi)->operands[0] = unroller->copies[*id];
        unroller->copies[*id] = phi;
    }
}

// Makes the last copy of the step add the whole stride to the new phi, so that this is seen to be a
// counter at once.
static void join_steps(Unroller *unroller, BlockId top, uint32_t factor) {
    Function *function = unroller->function;
    Induction induction;
    ValueId counter = find_counter(unroller, &induction);
    uint32_t place = index_list_find(&ir_block(function, unroller->shape.header)->phis, counter);
    Value *step = ir_value(function, unroller->copies[induction.next]);
    step->operands[0] = ir_block(function, top)->phis.items[place];
    step->operands[1] = ir_constant(function, step->type, (uint64_t)induction.step * factor);
    step->flags = 0;
}

static void close_loop(Unroller *unroller, BlockId top) {
    Function *function = unroller->function;
    const LoopShape *shape = &unroller->shape;
    BlockId bottom = unroller->builder.block;
    builder_place(&unroller->builder,
                  copy_value(unroller, vec_last(&ir_block(function, shape->latch)->body)));
    ir_terminator(function, bottom)->flags |= FLAG_NO_UNROLL;
    cfg_add_edge(function, bottom, top);
    const IndexList *phis = &ir_block(function, shape->header)->phis;
    for (uint32_t i = 0; i < phis->count; i++)
        ir_value(function, ir_block(function, top)->phis.items[i])->operands[1] = copy_of(
            unroller, ir_value(function, phis->items[i])->operands[1 - shape->entry_position]);
}

// What follows the loop sees its last iteration.
static void replace_originals(Unroller *unroller) {
    VEC_FOR_EACH (id, &unroller->shape.blocks) {
        const Block *block = ir_block(unroller->function, *id);
        VEC_FOR_EACH (value, &block->phis)
            ir_replace(unroller->function, *value, unroller->copies[*value]);
        for (uint32_t i = 0; i + 1 < block->body.count; i++)
            ir_replace(unroller->function, block->body.items[i],
                       unroller->copies[block->body.items[i]]);
    }
}

// Starts a block after the builder's.
static BlockId follow_with_block(Unroller *unroller) {
    BlockId next = ir_new_block(unroller->function);
    build(&unroller->builder, IR_BR, TYPE_VOID, NULL, 0);
    cfg_add_edge(unroller->function, unroller->builder.block, next);
    return unroller->builder.block = next;
}

// The trips that the factor leaves over come first. The original blocks are left unreachable.
static void unroll(Unroller *unroller, uint32_t factor, uint64_t trips) {
    bool stays_a_loop = factor != trips;
    uint32_t peeled = (uint32_t)(trips % factor);
    Function *function = unroller->function;
    const LoopShape *shape = &unroller->shape;
    uint32_t side = exit_side(function, &unroller->loops, shape);
    BlockId exit = ir_block(function, shape->latch)->successors.items[side];
    ValueId *incoming = NEW_UNINITIALISED(function->scratch, ValueId,
                                          ir_block(function, shape->header)->phis.count);
    BlockId top = ir_new_block(function);
    redirect(&ir_block(function, shape->preheader)->successors, shape->header, top);
    vec_push(function->arena, &ir_block(function, top)->predecessors, shape->preheader);
    unroller->builder = (Builder){function, top, ir_terminator(function, shape->latch)->position};
    for (uint32_t copy = 0; copy < peeled + factor; copy++) {
        enter_header(unroller, copy ? 1 - shape->entry_position : shape->entry_position, incoming);
        if (copy == peeled && peeled)
            top = follow_with_block(unroller);
        if (copy == peeled && stays_a_loop)
            open_loop(unroller, top);
        copy_iteration(unroller);
    }

    BlockId bottom = unroller->builder.block;
    redirect(&ir_block(function, exit)->predecessors, shape->latch, bottom);
    if (stays_a_loop)
        join_steps(unroller, top, factor);
    // The two successors must come in the order that the latch had them.
    if (stays_a_loop && side == 1)
        close_loop(unroller, top);
    vec_push(function->arena, &ir_block(function, bottom)->successors, exit);
    if (stays_a_loop && side == 0)
        close_loop(unroller, top);
    if (!stays_a_loop)
        build(&unroller->builder, IR_BR, TYPE_VOID, NULL, 0);
    replace_originals(unroller);
}

typedef struct {
    LoopShape shape;
    uint32_t factor;
    uint64_t trips;
} Choice;

typedef VEC(Choice) ChoiceList;

static ChoiceList choose_loops(Unroller *unroller) {
    Function *function = unroller->function;
    ChoiceList choices = {0};
    for (LoopId loop = 1; loop < unroller->loops.count; loop++) {
        if (unroller->loops.loops[loop].end != loop + 1)
            continue;
        unroller->shape = loop_shape(function, &unroller->loops, loop);
        if (unroller->shape.sole_exiting != unroller->shape.latch ||
            (ir_terminator(function, unroller->shape.latch)->flags & FLAG_NO_UNROLL))
            continue;
        Induction induction;
        uint64_t trips =
            find_counter(unroller, &induction) ? induction_trip_count(function, &induction) : 0;
        if (trips && !unroller->fates)
            unroller->fates = NEW_ARRAY(function->scratch, uint8_t, function->value_count);
        uint32_t factor = trips ? choose_factor(unroller, trips) : 0;
        if (factor)
            vec_push(function->scratch, &choices, (Choice){unroller->shape, factor, trips});
    }
    return choices;
}

// Operands are left unresolved, for the sweep that follows.
static bool run_round(Function *function) {
    Unroller unroller = {.function = function, .loops = find_normalised_loops(function)};
    ChoiceList choices = choose_loops(&unroller);
    if (choices.count == 0)
        return false;
    unroller.copies = NEW_ARRAY(function->scratch, ValueId, function->value_count);
    unroller.block_copies = NEW_ARRAY(function->scratch, BlockId, function->blocks.count);
    VEC_FOR_EACH (choice, &choices) {
        unroller.shape = choice->shape;
        if (function->value_count < MAX_FUNCTION_VALUES)
            unroll(&unroller, choice->factor, choice->trips);
    }
    cfg_sort(function);
    return true;
}

void unroll_loops(Function *function) {
    for (unsigned round = 0; round < MAX_ROUNDS && run_round(function); round++) {
        tidy_cfg_unresolved(function);
        simplify(function);
    }
}

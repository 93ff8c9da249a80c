// Divergence starts at values that differ by nature, and spreads along three paths:
// - to the users of a divergent value;
// - from a divergent branch to the phis of its joins, where lanes arrive by different ways;
// - from a loop that lanes leave at different times to the users of its values outside it.
//
// One sweep in the order of the blocks finds nearly all of it. What comes round a loop is then
// passed on through lists of users, which need hold only those that still seem uniform.
//
// Joins are found by giving each way out of the branch a label and carrying the labels forward, in
// the order of Loops.blocks, until one block holds them all. A block that two labels reach is a
// join. If the search leaves the loop before that, the loop is divergent, and its exits are then
// searched as if they were the ways out of one branch.
//
// Thousands of branches may each search far. Once the searches have used up a budget, every join
// and every loop is taken for divergent, which is always safe.
#include "ir/uniformity.h"

#include "base/worklist.h"
#include "ir/prefetch.h"

enum {
    BASE_BUDGET = 1 << 17, // In blocks and values visited.
    BUDGET_PER_VALUE = 8,
};

typedef struct {
    ValueId user;
    uint32_t next; // Another use of the same value, or 0.
} Use;

typedef struct {
    const Function *function;
    const Loops *loops;
    Uniformity result;

    IndexList seem_uniform; // The instructions that the sweep did not mark.
    uint32_t *first_use;    // For each value, a place in `uses`, or 0.
    VEC(Use) uses;
    IndexList value_work;
    IndexList branch_work; // By block.
    IndexList loop_work;

    uint32_t *place;   // Of each block in Loops.blocks.
    Worklist frontier; // The places that have a label and are yet to pass it on.
    uint32_t *label;   // By place.
    uint32_t label_count;
    bool *is_join; // By block.
    int64_t budget;
    bool has_given_up;
} Analysis;

static inline void mark_value(Analysis *analysis, ValueId id) {
    const Value *value = ir_value(analysis->function, id);
    if (is_divergent(&analysis->result, id) || op_is(value->op, PROPERTY_UNIFORM))
        return;
    analysis->result.divergent_values[id] = true;
    if (value->op == IR_COND_BR)
        analysis->branch_work.items[analysis->branch_work.count++] = value->block;
    else
        analysis->value_work.items[analysis->value_work.count++] = id;
}

static void mark_loop(Analysis *analysis, LoopId loop) {
    if (loop == NO_LOOP || bitset_has(analysis->result.divergent_loops, loop))
        return;
    bitset_add(analysis->result.divergent_loops, loop);
    vec_push(analysis->function->scratch, &analysis->loop_work, loop);
}

static inline bool is_source_of_divergence(const Function *function, const Value *value) {
    if (value->op == IR_LOAD) {
        unsigned space = type_address_space(ir_type(function, value->operands[0]));
        return space == SPACE_PRIVATE || space == SPACE_FLAT; // Each lane has its own scratch.
    }
    return op_is(value->op, PROPERTY_DIVERGENT);
}

static void list_uses(Analysis *analysis) {
    const Function *function = analysis->function;
    analysis->first_use = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    vec_reserve(function->scratch, &analysis->uses, 2 * analysis->seem_uniform.count);
    vec_push(function->scratch, &analysis->uses, (Use){0});
    VEC_FOR_EACH (id, &analysis->seem_uniform) {
        FOR_EACH_OPERAND (operand, ir_value(function, *id)) {
            if (is_divergent(&analysis->result, *operand))
                mark_value(analysis, *id);
            vec_push(function->scratch, &analysis->uses, (Use){*id, analysis->first_use[*operand]});
            analysis->first_use[*operand] = analysis->uses.count - 1;
        }
    }
}

static void mark_arguments(Analysis *analysis) {
    const Function *function = analysis->function;
    const Signature *signature = &function->global->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (!global_is_kernel(function->global) &&
            !(signature->parameters[i].flags & PARAMETER_INREG))
            mark_value(analysis, function->arguments[i]);
}

static void mark_join(Analysis *analysis, BlockId block) {
    if (analysis->is_join[block])
        return;
    analysis->is_join[block] = true;
    VEC_FOR_EACH (phi, &ir_block(analysis->function, block)->phis)
        mark_value(analysis, *phi);
}

// Carries a label along an edge, in a search that started directly inside `loop`.
static void carry_label(Analysis *analysis, LoopId loop, BlockId from, BlockId to, uint32_t label) {
    if (!loop_contains(analysis->loops, loop, to)) {
        mark_loop(analysis, loop);
        return;
    }
    uint32_t place = analysis->place[to];
    if (to <= from) {
        // Lanes that are still apart can close the searched loop only by several latches.
        if (to == analysis->loops->loops[loop].header &&
            ir_block(analysis->function, to)->predecessors.count > 2)
            mark_join(analysis, to);
    } else if (worklist_add(&analysis->frontier, place)) {
        analysis->label[place] = label;
    } else if (analysis->label[place] != label) {
        analysis->label[place] = ++analysis->label_count;
        mark_join(analysis, to);
    }
}

static bool closes_loop(const Analysis *analysis, LoopId loop, BlockId block) {
    const IndexList *successors = &ir_block(analysis->function, block)->successors;
    return index_list_find(successors, analysis->loops->loops[loop].header) != NOT_FOUND;
}

// `some_went_back` says that lanes have already taken an edge to the header, and so will not be
// met again in this round of the loop.
static void search_joins(Analysis *analysis, LoopId loop, bool some_went_back) {
    while (analysis->frontier.count) {
        analysis->budget--;
        uint32_t place = worklist_take(&analysis->frontier);
        if (analysis->frontier.count == 0 && !some_went_back)
            return;
        BlockId block = analysis->loops->blocks[place];
        some_went_back |= closes_loop(analysis, loop, block);
        VEC_FOR_EACH (successor, &ir_block(analysis->function, block)->successors)
            carry_label(analysis, loop, block, *successor, analysis->label[place]);
    }
}

static void spread_from_branch(Analysis *analysis, BlockId block) {
    LoopId loop = analysis->loops->innermost[block];
    VEC_FOR_EACH (successor, &ir_block(analysis->function, block)->successors)
        carry_label(analysis, loop, block, *successor, ++analysis->label_count);
    search_joins(analysis, loop, closes_loop(analysis, loop, block));
}

static void mark_users_outside(Analysis *analysis, LoopId loop, const IndexList *values) {
    analysis->budget -= values->count;
    VEC_FOR_EACH (id, values) {
        for (uint32_t use = analysis->first_use[*id]; use; use = analysis->uses.items[use].next) {
            ValueId user = analysis->uses.items[use].user;
            if (!is_divergent(&analysis->result, user) &&
                !loop_contains(analysis->loops, loop, ir_value(analysis->function, user)->block))
                mark_value(analysis, user);
        }
    }
}

static void spread_from_loop(Analysis *analysis, LoopId id) {
    const Loops *loops = analysis->loops;
    const Loop *loop = &loops->loops[id];
    bool some_went_back = false;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        BlockId member = loops->blocks[loop->first_block + i];
        const Block *block = ir_block(analysis->function, member);
        mark_users_outside(analysis, id, &block->phis);
        mark_users_outside(analysis, id, &block->body);
        some_went_back |= closes_loop(analysis, loop->parent, member);
        VEC_FOR_EACH (successor, &block->successors) {
            if (loop_contains(loops, id, *successor))
                continue;
            carry_label(analysis, loop->parent, member, *successor, ++analysis->label_count);
            // The wave cannot follow such an exit, so it is no uniform exit for inner loops either.
            analysis->budget -= loops->loops[loops->innermost[member]].depth - loop->depth;
            for (LoopId inner = loops->innermost[member]; inner != id;
                 inner = loops->loops[inner].parent)
                mark_loop(analysis, inner);
        }
    }
    search_joins(analysis, loop->parent, some_went_back);
}

static void give_up_searching(Analysis *analysis) {
    const Function *function = analysis->function;
    for (LoopId loop = 1; loop < analysis->loops->count; loop++)
        mark_loop(analysis, loop);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const Block *block = ir_block(function, id);
        LoopId loop = analysis->loops->innermost[id];
        bool is_header = loop != NO_LOOP && analysis->loops->loops[loop].header == id;
        if (block->predecessors.count > (is_header ? 2 : 1))
            mark_join(analysis, id);
        mark_users_outside(analysis, loop, &block->phis);
        mark_users_outside(analysis, loop, &block->body);
    }
    analysis->has_given_up = true;
}

static void spread_from_value(Analysis *analysis, ValueId id) {
    for (uint32_t use = analysis->first_use[id]; use; use = analysis->uses.items[use].next)
        mark_value(analysis, analysis->uses.items[use].user);
}

static void spread_by_users(Analysis *analysis) {
    list_uses(analysis);
    for (;;) {
        while (analysis->value_work.count)
            spread_from_value(analysis, vec_pop(&analysis->value_work));
        if (analysis->has_given_up || !(analysis->branch_work.count || analysis->loop_work.count))
            return;
        if (analysis->budget < 0)
            give_up_searching(analysis);
        else if (analysis->branch_work.count)
            spread_from_branch(analysis, vec_pop(&analysis->branch_work));
        else
            spread_from_loop(analysis, vec_pop(&analysis->loop_work));
    }
}

static inline void mark_by_operands(Analysis *analysis, const IndexList *values) {
    const Function *function = analysis->function;
    bool *divergent = analysis->result.divergent_values;
    IndexList rest = analysis->seem_uniform;
    VEC_FOR_EACH (id, values) {
        const Value *user = ir_value(function, *id);
        bool differs = divergent[*id] | is_source_of_divergence(function, user);
        FOR_EACH_OPERAND (operand, user)
            differs |= divergent[*operand];
        differs &= !op_is(user->op, PROPERTY_UNIFORM);
        rest.items[rest.count] = *id;
        rest.count += !differs;
        divergent[*id] = differs;
    }
    analysis->seem_uniform.count = rest.count;
}

// Once the budget has run out, the branches are left on the work list.
static void spread_forwards(Analysis *analysis) {
    const Function *function = analysis->function;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ir_prefetch_ahead(function, id, FORWARDS);
        const Block *block = ir_block(function, id);
        mark_by_operands(analysis, &block->phis);
        mark_by_operands(analysis, &block->body);
        if (block->successors.count < 2 || !is_divergent(&analysis->result, vec_last(&block->body)))
            continue;
        if (analysis->budget >= 0)
            spread_from_branch(analysis, id);
        else
            analysis->branch_work.items[analysis->branch_work.count++] = id;
    }
}

Uniformity find_uniformity(const Function *function, const Loops *loops) {
    Arena *scratch = function->scratch;
    uint32_t block_count = function->blocks.count;
    Uniformity result = {NEW_ARRAY(scratch, bool, function->value_count),
                         bitset_new(scratch, loops->count),
                         NEW_ARRAY(scratch, LoopId, loops->count)};
    ArenaMark mark = arena_mark(scratch);
    Analysis analysis = {.function = function,
                         .loops = loops,
                         .result = result,
                         .place = NEW_UNINITIALISED(scratch, uint32_t, block_count),
                         .frontier = worklist_new(scratch, block_count),
                         .label = NEW_UNINITIALISED(scratch, uint32_t, block_count),
                         .is_join = NEW_ARRAY(scratch, bool, block_count),
                         .budget = BASE_BUDGET + (int64_t)BUDGET_PER_VALUE * function->value_count};
    vec_reserve(scratch, &analysis.value_work, function->value_count);
    vec_reserve(scratch, &analysis.branch_work, block_count);
    vec_reserve(scratch, &analysis.seem_uniform, function->value_count);
    for (uint32_t place = 0; place < block_count; place++)
        analysis.place[loops->blocks[place]] = place;
    mark_arguments(&analysis);
    spread_forwards(&analysis);
    if (loops->count > 1 || analysis.budget < 0)
        spread_by_users(&analysis);
    for (LoopId loop = 1; loop < loops->count; loop++)
        result.nearest_divergent[loop] = bitset_has(result.divergent_loops, loop)
                                             ? loop
                                             : result.nearest_divergent[loops->loops[loop].parent];
    arena_rewind(scratch, mark);
    return result;
}

bool is_divergent_on_demand(const Function *function, Uniformity *uniformity, ValueId value) {
    if (!uniformity->divergent_values) {
        Loops loops = find_loops(function);
        *uniformity = find_uniformity(function, &loops);
    }
    return is_divergent(uniformity, value);
}

bool leaves_divergent_loop(const Loops *loops, const Uniformity *uniformity, BlockId from,
                           BlockId to) {
    return !loop_contains(loops, uniformity->nearest_divergent[loops->innermost[from]], to);
}

// Turns each switch into a binary search over its cases. Neighbouring cases with one target are
// tested together, as a range, and what the tests so far have settled is not tested again.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "opt/known_bits.h"
#include "opt/passes.h"

#include <stdlib.h>

enum {
    MAX_CHAIN_LENGTH = 3 // So few ranges are tested one after another.
};

typedef struct {
    uint64_t low;
    uint64_t high;
    ValueId constant; // Of `low`.
    BlockId target;
} CaseRange;

typedef struct {
    Builder builder;
    ValueId tested;
    BlockId otherwise;
} Search;

static int compare_ranges(const void *a, const void *b) {
    const CaseRange *left = a;
    const CaseRange *right = b;
    return (left->low > right->low) - (left->low < right->low);
}

static uint32_t join_neighbours(CaseRange *ranges, uint32_t count) {
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept && ranges[kept - 1].target == ranges[i].target &&
            ranges[kept - 1].high + 1 == ranges[i].low)
            ranges[kept - 1].high = ranges[i].high;
        else
            ranges[kept++] = ranges[i];
    }
    return kept;
}

static ValueId build_range_test(Search *search, const CaseRange *range) {
    Builder *builder = &search->builder;
    if (range->low == range->high)
        return build_compare(builder, ICMP_EQ, search->tested, range->constant);
    Type type = ir_type(builder->function, search->tested);
    return build_compare(builder, ICMP_ULE,
                         build_binary(builder, IR_SUB, search->tested, range->constant),
                         ir_constant(builder->function, type, range->high - range->low));
}

static void build_chain(Search *search, const CaseRange *ranges, uint32_t count) {
    Builder *builder = &search->builder;
    if (count == 0)
        build_branch(builder, search->otherwise);
    for (uint32_t i = 0; i < count; i++) {
        BlockId next = i + 1 < count ? ir_new_block(builder->function) : search->otherwise;
        build_conditional_branch(builder, build_range_test(search, &ranges[i]), ranges[i].target,
                                 next);
        builder->block = next;
    }
}

// Whether every number from `low` to `high` has a case.
static bool leaves_no_gap(const CaseRange *ranges, uint32_t count, uint64_t low, uint64_t high) {
    for (uint32_t i = 1; i < count; i++)
        if (ranges[i].low != ranges[i - 1].high + 1)
            return false;
    return count && ranges[0].low <= low && ranges[count - 1].high >= high;
}

// The tested value is known to lie between `low` and `high`.
static void build_search(Search *search, const CaseRange *ranges, uint32_t count, uint64_t low,
                         uint64_t high) {
    Builder *builder = &search->builder;
    if (count <= MAX_CHAIN_LENGTH && !leaves_no_gap(ranges, count, low, high)) {
        build_chain(search, ranges, count);
        return;
    }
    if (count == 1) {
        build_branch(builder, ranges->target);
        return;
    }
    uint32_t half = count / 2;
    BlockId lower = ir_new_block(builder->function);
    BlockId upper = ir_new_block(builder->function);
    build_conditional_branch(
        builder, build_compare(builder, ICMP_ULT, search->tested, ranges[half].constant), lower,
        upper);
    builder->block = lower;
    build_search(search, ranges, half, low, MIN(high, ranges[half].low - 1));
    builder->block = upper;
    build_search(search, ranges + half, count - half, MAX(low, ranges[half].low), high);
}

// Cuts the edges that leave the block, and gives a block without phis that stands for each.
static const BlockId *detach_targets(Function *function, BlockId block) {
    IndexList targets = ir_block(function, block)->successors;
    // Each split finds its edge first in this list of one, which keeps the whole linear.
    for (uint32_t i = 0; i < targets.count; i++) {
        ir_block(function, block)->successors = (IndexList){&targets.items[i], 1, 1};
        const Block *target = ir_block(function, targets.items[i]);
        if (target->predecessors.count > 1 || target->phis.count)
            cfg_split_edge(function, block, targets.items[i]);
        ir_block(function, targets.items[i])->predecessors.count = 0;
    }
    ir_block(function, block)->successors = (IndexList){0};
    return targets.items;
}

static void lower_switch(Function *function, BlockId block, Known tested) {
    const Value *terminator = ir_terminator(function, block);
    const BlockId *targets = detach_targets(function, block);
    ir_block(function, block)->body.count--;

    CaseRange *ranges = NEW_UNINITIALISED(function->scratch, CaseRange, terminator->operand_count);
    bool is_wide = type_bits(ir_operand(function, terminator, 0)->type) > 64;
    uint32_t count = 0;
    for (uint32_t i = 1; i < terminator->operand_count; i++) {
        uint64_t bits = is_wide ? 0 : ir_operand(function, terminator, i)->bits;
        uint32_t target = terminator->case_targets[i - 1];
        if (target != 0)
            ranges[count++] = (CaseRange){bits, bits, terminator->operands[i], targets[target]};
    }
    Search search = {{function, block, terminator->position}, terminator->operands[0], targets[0]};
    if (is_wide)
        build_chain(&search, ranges, count);
    else
        build_search(&search, ranges, join_neighbours(ranges, count), known_unsigned_min(tested),
                     known_unsigned_max(tested));
}

void lower_switches(Function *function) {
    if (!ir_may_have(function, IR_SWITCH))
        return;
    // Lowering takes edges away for a while, so the ranges are all found first.
    KnownBits known = {.function = function};
    IndexList blocks = {0};
    VEC(Known) ranges = {0};
    for (BlockId block = 0; block < function->blocks.count; block++) {
        const Value *terminator = ir_terminator(function, block);
        if (terminator->op != IR_SWITCH)
            continue;
        vec_push(function->scratch, &blocks, block);
        vec_push(function->scratch, &ranges, known_bits(&known, terminator->operands[0]));
    }
    for (uint32_t i = 0; i < blocks.count; i++)
        lower_switch(function, blocks.items[i], ranges.items[i]);
    if (blocks.count)
        cfg_sort(function);
}

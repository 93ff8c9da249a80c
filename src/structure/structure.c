// Prepares a function for a wave to run, and plans how it will (see plan.h).
//
// Needs: legal IR with sorted blocks.
// Leaves: function->plan, which holds until the IR next changes, and
// - at most one block that returns, and no `unreachable`;
// - loops with a preheader and one latch, and no phi in a block with one predecessor;
// - no critical edge from a uniform branch;
// - no value used outside a divergent loop that made it, other than an IR_LANE_COPY.
#include "structure/passes.h"

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/prefetch.h"
#include "structure/plan.h"
#include "structure/presets.h"
#include "structure/relays.h"
#include "structure/resources.h"

// Lanes that end early wait for the rest at the one exit, like lanes at any other join.
static void unify_exits(Function *function) {
    IndexList ends = {0};
    for (BlockId block = 0; block < function->blocks.count; block++)
        if (ir_block(function, block)->successors.count == 0)
            vec_push(function->scratch, &ends, block);
    if (ends.count == 0 ||
        (ends.count == 1 && ir_terminator(function, ends.items[0])->op == IR_RET))
        return;

    BlockId exit = ir_new_block(function);
    IndexList results = {0};
    Type result_type = TYPE_VOID;
    Builder builder = {.function = function};
    VEC_FOR_EACH (end, &ends) {
        const Value *terminator = ir_value(function, vec_pop(&ir_block(function, *end)->body));
        ValueId result = terminator->operand_count ? terminator->operands[0] : NO_VALUE;
        result_type = result ? ir_type(function, result) : result_type;
        vec_push(function->scratch, &results, result);
        builder = (Builder){function, *end, terminator->position};
        build_branch(&builder, exit);
    }
    builder.block = exit;
    ValueId phi = result_type == TYPE_VOID ? NO_VALUE : ir_new_phi(function, exit, result_type);
    for (uint32_t i = 0; phi && i < results.count; i++)
        ir_value(function, phi)->operands[i] =
            results.items[i] ? results.items[i] : ir_undef(function, result_type);
    if (!phi && function->global->signature.result.type != TYPE_VOID)
        phi = ir_undef(function, TYPE_I32); // Every end was unreachable.
    build(&builder, IR_RET, TYPE_VOID, &phi, phi ? 1 : 0);
    cfg_sort(function);
}

typedef struct {
    Builder builder;
    const Loops *loops;
    const Uniformity *uniformity;
    ValueId *lane_copy; // For each value that needs one.
} Escapes;

// A boolean travels as 0 or 1 in a VGPR, which costs less in the loop than merging masks.
static void read_lane_copy(Escapes *escapes, ValueId *operand) {
    Function *function = escapes->builder.function;
    const Value *value = ir_value(function, *operand);
    if (value->block == NO_BLOCK || !leaves_divergent_loop(escapes->loops, escapes->uniformity,
                                                           value->block, escapes->builder.block))
        return;
    ValueId *copy = &escapes->lane_copy[*operand];
    if (!*copy)
        *copy = ir_new_value(function, IR_LANE_COPY,
                             value->type == TYPE_I1 ? TYPE_I32 : value->type, 1);
    *operand = value->type == TYPE_I1
                   ? build_compare(&escapes->builder, ICMP_NE, *copy, ir_zero(function, TYPE_I32))
                   : *copy;
}

static void place_lane_copy(Escapes *escapes, ValueId original) {
    Function *function = escapes->builder.function;
    ValueId copy = escapes->lane_copy[original];
    if (!copy)
        return;
    if (ir_type(function, original) == TYPE_I1)
        original = build_unary(&escapes->builder, IR_ZEXT, TYPE_I32, original);
    ir_value(function, copy)->operands[0] = original;
    builder_place(&escapes->builder, copy);
}

static void read_lane_copies_in_phis(Escapes *escapes, BlockId from) {
    Function *function = escapes->builder.function;
    VEC_FOR_EACH (successor, &ir_block(function, from)->successors) {
        const Block *target = ir_block(function, *successor);
        uint32_t edge =
            target->phis.count ? cfg_predecessor_position(function, from, *successor) : 0;
        VEC_FOR_EACH (phi, &target->phis)
            read_lane_copy(escapes, &ir_value(function, *phi)->operands[edge]);
    }
}

// Going backwards meets every use outside a loop before the definition inside it.
static void copy_escaping_values(Function *function, const Loops *loops,
                                 const Uniformity *uniformity) {
    Escapes escapes = {{.function = function},
                       loops,
                       uniformity,
                       NEW_ARRAY(function->scratch, ValueId, function->value_count)};
    for (BlockId block = function->blocks.count; block-- > 0;) {
        ir_prefetch_ahead(function, block, BACKWARDS);
        IndexList old = builder_rewrite_block(&escapes.builder, block);
        VEC_FOR_EACH (phi, &ir_block(function, block)->phis)
            place_lane_copy(&escapes, *phi);
        VEC_FOR_EACH (id, &old) {
            Value *value = ir_value(function, *id);
            escapes.builder.position = value->position;
            for (uint32_t i = 0; i < value->operand_count; i++)
                read_lane_copy(&escapes, &value->operands[i]);
            if (op_is(value->op, PROPERTY_TERMINATOR))
                read_lane_copies_in_phis(&escapes, block);
            builder_place(&escapes.builder, *id);
            place_lane_copy(&escapes, *id);
        }
    }
}

// An exit from a divergent loop leaves lanes waiting, even when all active lanes take it together.
static void mark_divergent_exits(const Function *function, const Loops *loops,
                                 Uniformity *uniformity) {
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const Block *block = ir_block(function, id);
        VEC_FOR_EACH (successor, &block->successors)
            if (leaves_divergent_loop(loops, uniformity, id, *successor))
                uniformity->divergent_values[vec_last(&block->body)] = true;
    }
}

static bool split_uniform_edges(Function *function, const Uniformity *uniformity) {
    uint32_t count = function->blocks.count;
    for (BlockId id = 0; id < count; id++) {
        const Block *block = ir_block(function, id);
        if (block->successors.count != 2 || is_divergent(uniformity, vec_last(&block->body)))
            continue;
        const BlockId *successors = block->successors.items;
        for (unsigned i = 0; i < 2; i++)
            if (ir_block(function, successors[i])->predecessors.count > 1)
                cfg_split_edge(function, id, successors[i]);
    }
    return function->blocks.count != count;
}

// Everything made since the analysis is a copy for each lane, a test of one, or a plain branch.
static bool *keep_divergence(const Function *function, const Uniformity *uniformity,
                             uint32_t analysed_count) {
    bool *kept = NEW_UNINITIALISED(function->arena, bool, function->value_count);
    memcpy(kept, uniformity->divergent_values, analysed_count * sizeof *kept);
    for (ValueId id = analysed_count; id < function->value_count; id++)
        kept[id] = ir_value(function, id)->block != NO_BLOCK;
    return kept;
}

// Such a phi would carry a value out of a loop with no block in between to make a copy in.
static void remove_single_source_phis(Function *function) {
    bool any = false;
    VEC_FOR_EACH (block, &function->blocks) {
        if (block->predecessors.count != 1)
            continue;
        VEC_FOR_EACH (phi, &block->phis)
            ir_replace(function, *phi, ir_value(function, *phi)->operands[0]);
        any |= block->phis.count != 0;
    }
    if (any)
        ir_resolve_all(function);
}

static bool prepare_and_plan(Function *function, bool may_give_up) {
    remove_single_source_phis(function);
    normalise_loops(function);
    Loops loops = find_loops(function);
    Uniformity uniformity = find_uniformity(function, &loops);
    if (loop_over_varying_resources(function, &loops, &uniformity)) {
        normalise_loops(function);
        loops = find_loops(function);
        uniformity = find_uniformity(function, &loops);
    }
    uint32_t analysed_count = function->value_count;

    IndexList divergent_headers = {0}; // Known by their terminators, which survive renumbering.
    BITSET_FOR_EACH (loop, uniformity.divergent_loops, loops.count)
        vec_push(function->scratch, &divergent_headers,
                 vec_last(&ir_block(function, loops.loops[loop].header)->body));
    if (divergent_headers.count) {
        mark_divergent_exits(function, &loops, &uniformity);
        copy_escaping_values(function, &loops, &uniformity);
    }
    preset_common_sources(function, &loops, &uniformity, analysed_count);
    if (split_uniform_edges(function, &uniformity)) {
        cfg_sort(function);
        loops = find_loops(function);
    }

    uint64_t *leaves_apart = bitset_new(function->scratch, function->value_count);
    VEC_FOR_EACH (terminator, &divergent_headers)
        bitset_add(leaves_apart, *terminator);
    function->plan = NEW(function->arena, WavePlan);
    function->plan->divergent_values = keep_divergence(function, &uniformity, analysed_count);
    return plan_wave(function, &loops, leaves_apart, may_give_up, function->plan);
}

void structure_control_flow(Function *function) {
    unify_exits(function);
    ArenaMark mark = arena_mark(function->scratch);
    if (prepare_and_plan(function, true))
        return;
    arena_rewind(function->scratch, mark);
    cfg_sort(function);
    if (may_use_relays(function))
        lead_edges_through_relays(function);
    prepare_and_plan(function, false);
}

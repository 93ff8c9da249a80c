// A relay belongs to the loop of the block that it stands before, and takes edges from within that
// loop only. A loop that has relays is long, so another follows it, and lanes leave a nest one loop
// at a time. No edge is led backwards, so lanes meet again where they did before.
#include "structure/relays.h"

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/inline_asm.h"
#include "ir/loops.h"
#include "structure/restore_ssa.h"

enum {
    BLOCKS_PER_STRETCH = 32
};

// Places count the blocks in the order of Loops.blocks.
typedef struct {
    BlockId block;
    uint32_t place;         // Of the block that it stands before.
    uint32_t furthest;      // The last place that a lane may be bound for.
    IndexList destinations; // For each predecessor, the value that tells that place.
    IndexList served;       // The places in its stretch that lanes are bound for.
} Relay;

typedef struct {
    Function *function;
    Loops loops;
    uint32_t count;     // Of places.
    uint32_t *place_of; // For each block that has one.
    Relay **before;     // For each place, the last relay up to it in the block's own loop, or NULL.
    Relay **after;      // For each place, the first relay past it in a loop around it, or NULL.
    BlockId *landings;  // For each place that is served, the block that its relay branches to.
    LooseOperands loose;
} Router;

// Whether selection may have to find a constant behind an instruction.
static bool has_computed_immediate(const Function *function, const Value *statement) {
    const AsmConstraint *inputs = asm_inputs(statement->inline_asm);
    for (uint32_t i = 0; i < statement->inline_asm->input_count; i++)
        if (inputs[i].constants && ir_operand(function, statement, i)->block != NO_BLOCK)
            return true;
    return false;
}

static bool rules_out_relays(const Function *function, const Value *value) {
    switch (value->op) {
    case IR_WHOLE_WAVE:
    case IR_WHOLE_QUAD:
    case IR_SET_INACTIVE: return true;
    case IR_INLINE_ASM: return has_computed_immediate(function, value);
    case IR_EXTRACT: {
        const Value *whole = ir_operand(function, value, 0);
        return type_is_aggregate(whole->type) && whole->block != value->block;
    }
    default: return false;
    }
}

bool may_use_relays(const Function *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (rules_out_relays(function, ir_value(function, *id)))
                return false;
    return true;
}

static void place_relays(Router *router) {
    Function *function = router->function;
    const Loops *loops = &router->loops;
    Relay **last = NEW_ARRAY(function->scratch, Relay *, loops->count);
    for (uint32_t place = 0; place < router->count; place++) {
        LoopId loop = loops->innermost[loops->blocks[place]];
        uint32_t start = last[loop] ? last[loop]->place : loops->loops[loop].first_block;
        if (place - start >= BLOCKS_PER_STRETCH) {
            last[loop] = NEW(function->scratch, Relay);
            *last[loop] = (Relay){.block = ir_new_block(function), .place = place};
        }
        router->place_of[loops->blocks[place]] = place;
        router->before[place] = last[loop];
    }
}

static Relay *relay_at(const Router *router, uint32_t place) {
    Relay *relay = router->before[place];
    return relay && relay->place == place ? relay : NULL;
}

// Going backwards meets a loop's last block after all that follows the loop.
static void find_next_relays(Router *router) {
    const Loops *loops = &router->loops;
    Relay **next = NEW_ARRAY(router->function->scratch, Relay *, loops->count);
    for (uint32_t place = router->count; place-- > 0;) {
        LoopId id = loops->innermost[loops->blocks[place]];
        const Loop *loop = &loops->loops[id];
        if (id != NO_LOOP && place == loop->first_block + loop->block_count - 1)
            next[id] = next[loop->parent];
        router->after[place] = next[id];
        if (relay_at(router, place))
            next[id] = relay_at(router, place);
    }
}

// The caller makes the relay a successor of `from`.
static void arrive(Router *router, Relay *relay, BlockId from, ValueId destination,
                   uint32_t furthest) {
    Function *function = router->function;
    vec_push(function->arena, &ir_block(function, relay->block)->predecessors, from);
    vec_push(function->arena, &relay->destinations, destination);
    relay->furthest = MAX(relay->furthest, furthest);
}

static void loosen_phis(Router *router, BlockId landing) {
    Function *function = router->function;
    Block *block = ir_block(function, landing);
    VEC_FOR_EACH (id, &block->phis) {
        Value *phi = ir_value(function, *id);
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            ValueId branch = vec_last(&ir_block(function, block->predecessors.items[i])->body);
            vec_push(function->scratch, &router->loose,
                     (LooseOperand){*id, phi->operands[i], branch});
        }
        phi->block = NO_BLOCK;
    }
    block->phis.count = block->predecessors.count = 0;
}

// Each edge gets a block of its own, since both edges of one branch may go to the same relay.
static void divert_edges_to(Router *router, uint32_t place) {
    Function *function = router->function;
    BlockId target = router->loops.blocks[place];
    IndexList edges = {0};
    IndexList sources = {0};
    for (uint32_t i = 0; i < ir_block(function, target)->predecessors.count; i++) {
        BlockId source = ir_block(function, target)->predecessors.items[i];
        if (router->place_of[source] >= router->before[place]->place)
            continue;
        vec_push(function->scratch, &sources, router->place_of[source]);
        vec_push(function->scratch, &edges, cfg_split_edge(function, source, target));
    }
    if (edges.count == 0)
        return;
    router->landings[place] = cfg_merge_edges(function, target, edges.items, edges.count);
    loosen_phis(router, router->landings[place]);
    vec_push(function->scratch, &router->before[place]->served, place);
    for (uint32_t i = 0; i < edges.count; i++) {
        Relay *first = router->after[sources.items[i]];
        ir_block(function, edges.items[i])->successors.items[0] = first->block;
        arrive(router, first, edges.items[i], ir_constant(function, TYPE_I32, place), place);
    }
}

// Ends the builder's block with a test for one place, and goes on in a new one.
static void let_lanes_off(Router *router, Builder *builder, ValueId destination, uint32_t place) {
    Function *function = router->function;
    BlockId rest = ir_new_block(function);
    ValueId is_here =
        build_compare(builder, ICMP_EQ, destination, ir_constant(function, TYPE_I32, place));
    build_conditional_branch(builder, is_here, router->landings[place], rest);
    builder->block = rest;
}

static void build_relay(Router *router, const Relay *relay) {
    Function *function = router->function;
    ValueId destination = ir_new_phi(function, relay->block, TYPE_I32);
    ir_value(function, destination)->operands = relay->destinations.items;
    SourcePos position = ir_terminator(function, router->loops.blocks[relay->place])->position;
    Builder builder = {function, relay->block, position};
    uint32_t last = vec_last(&relay->served);
    bool passes_on = relay->furthest > last;
    VEC_FOR_EACH (place, &relay->served)
        if (passes_on || *place != last)
            let_lanes_off(router, &builder, destination, *place);
    if (!passes_on) {
        build_branch(&builder, router->landings[last]);
        return;
    }
    Relay *next = router->after[relay->place];
    build(&builder, IR_BR, TYPE_VOID, NULL, 0);
    vec_push(function->arena, &ir_block(function, builder.block)->successors, next->block);
    arrive(router, next, builder.block, destination, relay->furthest);
}

void lead_edges_through_relays(Function *function) {
    Arena *scratch = function->scratch;
    uint32_t count = function->blocks.count;
    Router router = {.function = function,
                     .loops = find_loops(function),
                     .count = count,
                     .place_of = NEW_UNINITIALISED(scratch, uint32_t, count),
                     .before = NEW_UNINITIALISED(scratch, Relay *, count),
                     .after = NEW_UNINITIALISED(scratch, Relay *, count),
                     .landings = NEW_UNINITIALISED(scratch, BlockId, count)};
    place_relays(&router);
    find_next_relays(&router);
    for (uint32_t place = 0; place < count; place++)
        if (router.before[place])
            divert_edges_to(&router, place);
    for (uint32_t place = 0; place < count; place++)
        if (relay_at(&router, place))
            build_relay(&router, relay_at(&router, place));
    cfg_sort(function);
    restore_ssa(function, &router.loose);
}

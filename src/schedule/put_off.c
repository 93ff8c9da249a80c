// Lowers a block's demand for registers: whatever only adds to it is put off until its result is
// needed. The rest keeps its order.
#include "schedule/placer.h"
#include "schedule/steps.h"

enum {
    MAX_WAITING_PRODUCTS = 256,
    MAX_WAITING_ARITHMETIC = 8192,
};

// An unplaced load of the first half of one of a tuple's registers, or NOT_FOUND.
static uint32_t missing_first_half(const Placer *placer, const Inst *sequence) {
    for (uint32_t i = 0; i < sequence->source_count; i++) {
        uint32_t piece = group_of_source(placer, inst_sources(sequence)[i]);
        const Inst *second = piece == NOT_FOUND ? NULL : &placer->insts[piece];
        if (!second || !completes_register(second))
            break;
        uint32_t first = group_of_source(placer, inst_sources(second)[second->source_count - 1]);
        if (first != NOT_FOUND && placer->placed[first] == NOT_PLACED)
            return first;
    }
    return NOT_FOUND;
}

// A group that this one reads from and that is not placed yet, or NOT_FOUND.
static uint32_t missing_source(const Placer *placer, uint32_t group) {
    for (uint32_t i = group; i < placer->nodes[group].group_end; i++) {
        const Inst *inst = &placer->insts[i];
        uint32_t half =
            inst->opcode == OP_REG_SEQUENCE ? missing_first_half(placer, inst) : NOT_FOUND;
        if (half < group)
            return half;
        FOR_EACH_READ (read, placer->order, i, i + 1) {
            uint32_t source = group_of_read(placer, read);
            if (source < group && placer->placed[source] == NOT_PLACED)
                return source;
        }
    }
    return NOT_FOUND;
}

// The unplaced group that takes this one's carry, if it follows closely. Otherwise NOT_FOUND.
static uint32_t carry_reader(const Placer *placer, uint32_t group) {
    const Inst *low = &placer->insts[group];
    if (low->opcode != OP_V_ADD_CO_U32 && low->opcode != OP_V_SUB_CO_U32)
        return NOT_FOUND;
    for (uint32_t next = group + 1; next < MIN(group + 3, placer->order->count); next++) {
        const Inst *high = &placer->insts[next];
        if (high->def_count == 2 && high->source_count == 3 && !placer->placed[next] &&
            operand_is_temp(inst_sources(high)[2]) &&
            inst_sources(high)[2].temp == inst_defs(low)[1].temp)
            return next;
    }
    return NOT_FOUND;
}

// The halves of a 64-bit sum stay together, so that the carry can go through VCC.
static void place_with_sources(Placer *placer, uint32_t group) {
    IndexList *stack = &placer->stack;
    vec_push(placer->scratch, stack, group);
    while (stack->count) {
        uint32_t next = vec_last(stack);
        if (placer->placed[next] != NOT_PLACED) {
            stack->count--;
            continue;
        }
        uint32_t high = carry_reader(placer, next);
        uint32_t source = missing_source(placer, next);
        if (source == NOT_FOUND && high != NOT_FOUND && missing_source(placer, high) != next)
            source = missing_source(placer, high);
        if (source != NOT_FOUND) {
            vec_push(placer->scratch, stack, source);
            continue;
        }
        place_group(placer, next, 1);
        if (high != NOT_FOUND)
            vec_last(stack) = high;
    }
}

// Putting an instruction off pays if it frees no register that is in use by now. A compare, and the
// logic on it, follow their select, or their masks would pile up.
static bool is_worth_putting_off(const Placer *placer, uint32_t group) {
    const Node *node = &placer->nodes[group];
    const Inst *inst = &placer->insts[group];
    if (node->mobility > MOVES_AS_LOAD || node->store_follows || node->group_end != group + 1 ||
        inst->def_count == 0)
        return false;
    if (!operand_is_vector(inst_defs(inst)[0]) && !opcode_is_valu(inst->opcode))
        return placer->analyser->liveness.temps[inst_defs(inst)[0].temp].flags & TEMP_LANE_MASK;
    unsigned freed = 0;
    for (unsigned rest = node->last_uses; rest; rest &= rest - 1) {
        Operand source = inst_sources(inst)[trailing_zeros(rest)];
        uint32_t origin = group_of_source(placer, source);
        freed += origin == NOT_FOUND || placer->placed[origin] ? source.dwords : 0;
    }
    return operand_is_vector(inst_defs(inst)[0]) ? freed < inst_defs(inst)[0].dwords : freed == 0;
}

// Matrix products that have been put off. They go round by round: the first of every accumulator,
// then the second of each, so that each factor is done with soon after it is loaded.
typedef struct {
    IndexList waiting;
    uint16_t *rounds; // For each group: how long a chain of waiting products it needs or ends.
    // For each group: the first round that reads it, or 0. Only with `has_all_arithmetic`.
    uint16_t *needed;
    bool has_all_arithmetic; // Unrolled dot products go round by round too.
    uint32_t last_store;     // Then stores wait as well, in their order. One past it, or 0.
    uint32_t first_store;
} Products;

static unsigned rounds_before(const Placer *placer, const Products *products, uint32_t group) {
    unsigned rounds = 0;
    FOR_EACH_READ (read, placer->order, group, group + 1) {
        uint32_t source = group_of_read(placer, read);
        if (source < group && placer->placed[source] == NOT_PLACED)
            rounds = MAX(rounds, products->rounds[source]);
    }
    return rounds;
}

// The work on a factor, such as an activation, need not start before the round of its product.
static void take_up_slack(const Placer *placer, Products *products) {
    for (uint32_t i = products->waiting.count; i-- > 0;) {
        uint32_t group = products->waiting.items[i];
        uint16_t *round = &products->rounds[group];
        if (products->needed[group] > *round + 1)
            *round = products->needed[group];
        FOR_EACH_READ (read, placer->order, group, group + 1) {
            uint32_t source = group_of_read(placer, read);
            if (source < group && (!products->needed[source] || *round < products->needed[source]))
                products->needed[source] = *round;
        }
    }
}

// The rounds are short next to the list, so it is sorted by counting.
static void place_products(Placer *placer, Products *products) {
    uint32_t count = products->waiting.count;
    if (count == 0)
        return;
    if (products->has_all_arithmetic)
        take_up_slack(placer, products);
    uint32_t *starts = NEW_ARRAY(placer->scratch, uint32_t, count + 2);
    uint32_t *sorted = NEW_UNINITIALISED(placer->scratch, uint32_t, count);
    VEC_FOR_EACH (group, &products->waiting)
        starts[MIN(products->rounds[*group], count) + 1]++;
    for (uint32_t round = 1; round <= count; round++)
        starts[round] += starts[round - 1];
    VEC_FOR_EACH (group, &products->waiting)
        sorted[starts[MIN(products->rounds[*group], count)]++] = *group;
    for (uint32_t i = 0; i < count; i++)
        if (placer->placed[sorted[i]] == NOT_PLACED)
            place_with_sources(placer, sorted[i]);
    products->waiting.count = products->last_store = 0;
}

// Directly, or with `depth` sequences in between.
static bool reads_load(const Placer *placer, uint32_t group, unsigned depth) {
    const Inst *inst = &placer->insts[group];
    for (uint32_t i = 0; i < inst->source_count; i++) {
        uint32_t source = group_of_source(placer, inst_sources(inst)[i]);
        if (source == NOT_FOUND)
            continue;
        if (placer->nodes[source].mobility == MOVES_AS_LOAD ||
            (depth && placer->insts[source].opcode == OP_REG_SEQUENCE &&
             reads_load(placer, source, depth - 1)))
            return true;
    }
    return false;
}

static bool goes_by_rounds(const Placer *placer, const Products *products, uint32_t group) {
    Opcode opcode = placer->insts[group].opcode;
    if (placer->nodes[group].mobility == STAYS_AS_STORE)
        return products->has_all_arithmetic && placer->insts[group].def_count == 0;
    if (placer->nodes[group].mobility != MOVES_FREELY)
        return false;
    return opcode_is(opcode, OPCODE_MATRIX) ||
           (products->has_all_arithmetic && opcode_is_valu(opcode) &&
            (products->rounds[group] || reads_load(placer, group, 1)));
}

static void keep_stores_in_order(Products *products, uint32_t store) {
    if (products->last_store)
        products->rounds[store] =
            MAX(products->rounds[store], products->rounds[products->last_store - 1]);
    else
        products->first_store = store;
    products->last_store = store + 1;
}

// Whether it must come after a store that is waiting.
static bool follows_store(const Placer *placer, const Products *products, uint32_t group) {
    const Node *node = &placer->nodes[group];
    return products->last_store &&
           (node->mobility == STAYS_AS_STORE ? !goes_by_rounds(placer, products, group)
                                             : node->earliest > products->first_store);
}

// Returns whether the group is a product, and has joined them.
static bool put_off_product(Placer *placer, Products *products, uint32_t group) {
    if (products->waiting.count ==
            (products->has_all_arithmetic ? MAX_WAITING_ARITHMETIC : MAX_WAITING_PRODUCTS) ||
        follows_store(placer, products, group))
        place_products(placer, products);
    if (products->waiting.count)
        products->rounds[group] = (uint16_t)rounds_before(placer, products, group);
    if (!goes_by_rounds(placer, products, group))
        return false;
    products->rounds[group]++;
    if (placer->nodes[group].mobility == STAYS_AS_STORE)
        keep_stores_in_order(products, group);
    vec_push(placer->scratch, &products->waiting, group);
    return true;
}

static void order_by_need(Placer *placer, bool has_all_arithmetic) {
    uint32_t flushed = 0;
    uint32_t count = placer->order->count;
    Products products = {.rounds = NEW_ARRAY(placer->scratch, uint16_t, count),
                         .has_all_arithmetic = has_all_arithmetic};
    if (has_all_arithmetic)
        products.needed = NEW_ARRAY(placer->scratch, uint16_t, count);
    for (uint32_t group = 0;; group = placer->nodes[group].group_end) {
        if (group == count || placer->nodes[group].mobility == STAYS_AS_BARRIER) {
            place_products(placer, &products);
            for (; flushed < group; flushed = placer->nodes[flushed].group_end)
                if (placer->placed[flushed] == NOT_PLACED)
                    place_group(placer, flushed, 1);
        }
        if (group == count)
            return;
        if (placer->placed[group] != NOT_PLACED || put_off_product(placer, &products, group) ||
            is_worth_putting_off(placer, group))
            continue;
        if (products.rounds[group])
            place_products(placer, &products);
        place_with_sources(placer, group);
    }
}

void put_off_until_needed(const BlockAnalyser *analyser, const BlockOrder *order,
                          bool has_all_arithmetic, uint32_t *sequence) {
    Placer placer = new_placer(analyser, order, sequence);
    find_following_stores(order);
    order_by_need(&placer, has_all_arithmetic);
    CHECK(mir_failure(analyser->function), placer.placed_count == order->count);
}

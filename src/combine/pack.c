// Does two independent half operations, or on CDNA two float ones, with one packed instruction.
//
// From a seed (two neighbours in a vector, two accumulators, or two like users of neighbours) it
// follows operands while they are alike too. The tree of pairs is kept if it saves more
// instructions than putting its operands side by side costs. A packed operation stands where the
// later of its two stood.
#include "combine/passes.h"
#include "ir/dead_code.h"
#include "opt/fold.h"

enum {
    PHI_WINDOW = 16, // How far a phi looks for its partner.
    LIKENESS_DEPTH = 2,
    INSTRUCTION = 4, // Costs count in quarters of one.
};

typedef struct {
    ValueId partner;
    uint32_t place;     // In its function's order.
    ValueId first_user; // That has a packed form, or else a select.
    bool is_explored;   // By explore_seeds.
    bool is_high;
    bool is_packed;  // Otherwise the two are only meant to share a register pair.
    bool is_swapped; // Its first two operands change places.
    bool has_failed;
} Lane;

typedef struct {
    ValueId low;
    ValueId high;
} Pair;

typedef struct {
    Function *function;
    Folder folder;
    bool packs_halves;
    bool packs_floats;
    Lane *lanes;
    const uint32_t *use_counts; // Found when first needed.
    VEC(Pair) tree;             // The pairs of the present attempt.
    VEC(Pair) seeds;            // Those still to be tried.
    IntMap paid;                // Operand pairs to the attempt that paid for them.
    IndexList outcomes;         // For each attempt, whether it was kept.
    IntMap users;               // See seed_from_operands.
    bool has_packed;
} Packer;

static bool has_packed_type(const Packer *packer, const Value *value) {
    return value->type == TYPE_F16 ? packer->packs_halves
                                   : value->type == TYPE_F32 && packer->packs_floats;
}

static inline bool has_packed_form(const Packer *packer, const Value *value) {
    if (!has_packed_type(packer, value) || (value->flags & FLAG_KEEPS_DENORMALS))
        return false;
    switch (value->op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FMA:
    case IR_FNEG:
    case IR_PHI: return true;
    case IR_MINNUM:
    case IR_MAXNUM:
    case IR_CANONICALIZE: return value->type == TYPE_F16;
    default: return false;
    }
}

static bool may_pack(const Packer *packer, ValueId low, ValueId high) {
    const Value *a = ir_value(packer->function, low);
    const Value *b = ir_value(packer->function, high);
    const Lane *lanes = packer->lanes;
    return low != high && a->op == b->op && a->type == b->type && a->block == b->block &&
           has_packed_form(packer, a) && has_packed_form(packer, b) && !lanes[low].partner &&
           !lanes[high].partner && !lanes[low].has_failed && !lanes[high].has_failed;
}

static uint64_t element_index(const Function *function, const Value *extract) {
    return ir_operand(function, extract, 1)->bits;
}

static bool are_neighbours(const Packer *packer, ValueId low, ValueId high) {
    const Function *function = packer->function;
    const Value *a = ir_value(function, low);
    const Value *b = ir_value(function, high);
    if (packer->lanes[low].partner == high)
        return !packer->lanes[low].is_high;
    return a->op == IR_EXTRACT && b->op == IR_EXTRACT && a->operands[0] == b->operands[0] &&
           element_index(function, a) % 2 == 0 &&
           element_index(function, b) == element_index(function, a) + 1;
}

// How well two values would do as the lanes of an operand. The recursion is `depth` deep.
static unsigned likeness(const Packer *packer, ValueId low, ValueId high, unsigned depth) {
    enum {
        SAME_OPERATION = 1,
        SAME_VALUE,
        NEIGHBOURS
    };
    if (are_neighbours(packer, low, high))
        return NEIGHBOURS;
    if (low == high)
        return SAME_VALUE;
    const Value *a = ir_value(packer->function, low);
    const Value *b = ir_value(packer->function, high);
    if (a->op != b->op || a->op == IR_EXTRACT)
        return 0;
    unsigned score = SAME_OPERATION;
    if (depth > 0 && a->op != IR_PHI && has_packed_form(packer, a))
        for (uint32_t i = 0; i < a->operand_count; i++)
            score += likeness(packer, a->operands[i], b->operands[i], depth - 1);
    return score;
}

static void set_partner(Lane *lane, ValueId partner, bool is_high, bool is_packed) {
    lane->partner = partner;
    lane->is_high = is_high;
    lane->is_packed = is_packed;
    lane->is_swapped = false;
}

static void join(Packer *packer, ValueId low, ValueId high, bool is_packed) {
    set_partner(&packer->lanes[low], high, false, is_packed);
    set_partner(&packer->lanes[high], low, true, is_packed);
    vec_push(packer->function->scratch, &packer->tree, (Pair){low, high});
}

static void add_seed(Packer *packer, ValueId low, ValueId high) {
    if (low && high && low != high)
        vec_push(packer->function->scratch, &packer->seeds, (Pair){low, high});
}

// A result of 32 bits can be put in any register, and so beside another.
static bool may_be_placed(const Packer *packer, ValueId id) {
    const Value *value = ir_value(packer->function, id);
    return value->type == TYPE_F32 && value->block != NO_BLOCK && !packer->lanes[id].partner &&
           value->op != IR_EXTRACT && value->op != IR_FABS && value->op != IR_FNEG;
}

// Makes the two the lanes of an operand, and returns what that costs.
static int gather_operand(Packer *packer, ValueId low, ValueId high) {
    const Function *function = packer->function;
    if (low == high || are_neighbours(packer, low, high))
        return 0;
    if (may_pack(packer, low, high)) {
        join(packer, low, high, true);
        return 0;
    }
    if (may_be_placed(packer, low) && may_be_placed(packer, high)) {
        join(packer, low, high, false);
        return 0;
    }
    uint32_t *payer = int_map_slot(function->scratch, &packer->paid, (uint64_t)low << 32 | high);
    if (*payer && packer->outcomes.items[*payer - 1])
        return 0;
    *payer = packer->outcomes.count;
    int cost = (ir_type(function, low) == TYPE_F16 ? 1 : 2) * INSTRUCTION;
    if (ir_value(function, low)->op != IR_EXTRACT)
        return cost;
    // Their other users will probably want the same pair, and share the cost.
    if (!packer->use_counts)
        packer->use_counts = ir_count_uses(function);
    uint32_t users = MIN(MIN(packer->use_counts[low], packer->use_counts[high]), INSTRUCTION);
    return cost / (int)MAX(users, 1);
}

static ValueId lane_operand(const Packer *packer, ValueId id, uint32_t index) {
    bool swaps = packer->lanes[id].is_swapped && index < 2;
    return ir_value(packer->function, id)->operands[swaps ? 1 - index : index];
}

// Returns what packing the pair saves.
static int follow_operands(Packer *packer, Pair pair) {
    const Value *low = ir_value(packer->function, pair.low);
    const ValueId *a = low->operands;
    const ValueId *b = ir_value(packer->function, pair.high)->operands;
    if (op_is(low->op, PROPERTY_COMMUTATIVE))
        packer->lanes[pair.high].is_swapped =
            likeness(packer, a[0], b[1], 1) + likeness(packer, a[1], b[0], 1) >
            likeness(packer, a[0], b[0], 1) + likeness(packer, a[1], b[1], 1);
    int saved = low->op != IR_PHI && low->op != IR_FNEG ? INSTRUCTION : 0;
    for (uint32_t i = 0; i < low->operand_count; i++) {
        ValueId high = lane_operand(packer, pair.high, i);
        // A phi's constants have to be moved to registers either way.
        if (low->op != IR_PHI || !value_is_constant(ir_value(packer->function, a[i])))
            saved -= gather_operand(packer, a[i], high);
    }
    return saved;
}

// `bonus` is what having the two side by side saves by itself.
static void try_tree(Packer *packer, ValueId low, ValueId high, int bonus) {
    if (!may_pack(packer, low, high))
        return;
    vec_push(packer->function->scratch, &packer->outcomes, true);
    packer->tree.count = 0;
    join(packer, low, high, true);
    int saved = bonus * INSTRUCTION;
    for (uint32_t i = 0; i < packer->tree.count; i++)
        if (packer->lanes[packer->tree.items[i].low].is_packed)
            saved += follow_operands(packer, packer->tree.items[i]);
    if (saved > 0) {
        packer->has_packed = true;
        VEC_FOR_EACH (pair, &packer->tree) {
            add_seed(packer, packer->lanes[pair->low].first_user,
                     packer->lanes[pair->high].first_user);
            if (!packer->lanes[pair->low].is_packed)
                add_seed(packer, pair->low, pair->high);
        }
        return;
    }
    vec_last(&packer->outcomes) = false;
    // Each value fails once at most, which keeps the pass linear.
    VEC_FOR_EACH (pair, &packer->tree) {
        Lane *both[] = {&packer->lanes[pair->low], &packer->lanes[pair->high]};
        for (unsigned i = 0; i < 2; i++) {
            both[i]->has_failed |= both[i]->is_packed;
            set_partner(both[i], NO_VALUE, false, false);
        }
    }
}

// Two like operations that have no packed form may have operands that do.
static void explore_seeds(Packer *packer) {
    while (packer->seeds.count) {
        Pair seed = vec_pop(&packer->seeds);
        const Value *low = ir_value(packer->function, seed.low);
        const Value *high = ir_value(packer->function, seed.high);
        Lane *lane = &packer->lanes[seed.low];
        if (has_packed_form(packer, low)) {
            try_tree(packer, seed.low, seed.high, 0);
        } else if (!lane->is_explored && low->op == high->op && low->op != IR_EXTRACT &&
                   low->operand_count == high->operand_count && op_is(low->op, PROPERTY_PURE)) {
            lane->is_explored = true;
            for (uint32_t i = 0; i < low->operand_count; i++)
                add_seed(packer, low->operands[i], high->operands[i]);
            if (low->op == IR_SELECT)
                add_seed(packer, lane->first_user, packer->lanes[seed.high].first_user);
        }
    }
}

static void try_seed(Packer *packer, ValueId low, ValueId high, int bonus) {
    try_tree(packer, low, high, bonus);
    add_seed(packer, low, high);
    explore_seeds(packer);
}

static ValueId before_bitcast(const Function *function, ValueId id) {
    const Value *value = ir_value(function, id);
    return value->op == IR_BITCAST ? value->operands[0] : id;
}

static void seed_from_vector(Packer *packer, const Value *vector) {
    const Function *function = packer->function;
    for (uint32_t i = 0; i + 1 < vector->operand_count; i += 2)
        try_seed(packer, before_bitcast(function, vector->operands[i]),
                 before_bitcast(function, vector->operands[i + 1]),
                 type_element_bits(vector->type) == 16);
}

static unsigned phi_likeness(const Packer *packer, ValueId low, ValueId high) {
    const Value *a = ir_value(packer->function, low);
    const Value *b = ir_value(packer->function, high);
    uint32_t last = a->operand_count - 1; // Usually the way back round a loop.
    if (ir_operand(packer->function, a, last)->block == NO_BLOCK)
        last = 0;
    return likeness(packer, a->operands[last], b->operands[last], LIKENESS_DEPTH);
}

static void seed_from_phis(Packer *packer, const IndexList *phis) {
    for (uint32_t i = 0; i < phis->count; i++) {
        ValueId phi = phis->items[i];
        Pair best = {phi, phi};
        unsigned best_score = 0;
        for (uint32_t j = i + 1;
             j < MIN(phis->count, i + PHI_WINDOW) && !packer->lanes[phi].partner; j++) {
            Pair orders[] = {{phi, phis->items[j]}, {phis->items[j], phi}};
            for (unsigned k = 0; k < 2 && may_pack(packer, phi, phis->items[j]); k++) {
                unsigned score = phi_likeness(packer, orders[k].low, orders[k].high);
                if (score > best_score) {
                    best = orders[k];
                    best_score = score;
                }
            }
        }
        try_seed(packer, best.low, best.high, 0);
    }
}

// `users` leads from a lane of a pair, and an operation, to the last such user of that lane.
static void seed_from_operands(Packer *packer, ValueId id) {
    const Function *function = packer->function;
    const Value *user = ir_value(function, id);
    for (uint32_t i = 0; i < user->operand_count && !packer->lanes[id].partner; i++) {
        const Value *operand = ir_operand(function, user, i);
        const Lane *lane = &packer->lanes[user->operands[i]];
        uint64_t key;
        if (operand->op == IR_EXTRACT)
            key = (uint64_t)operand->operands[0] << 32 | element_index(function, operand);
        else if (lane->partner)
            key = (uint64_t)MIN(lane->partner, user->operands[i]) << 32 | lane->is_high;
        else
            continue;
        key |= (uint64_t)user->op << 16;
        ValueId other = int_map_get(&packer->users, key ^ 1);
        if (other)
            try_seed(packer, key & 1 ? other : id, key & 1 ? id : other, 0);
        *int_map_slot(function->scratch, &packer->users, key) = id;
    }
}

static void note_user(Packer *packer, ValueId id, bool packs) {
    FOR_EACH_OPERAND (operand, ir_value(packer->function, id)) {
        ValueId *first = &packer->lanes[*operand].first_user;
        if (!*first || (packs && ir_value(packer->function, *first)->op == IR_SELECT))
            *first = id;
    }
}

static void find_pairs(Packer *packer) {
    const Function *function = packer->function;
    IndexList vectors = {0};
    IndexList packable = {0};
    uint32_t place = 0;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->body) {
            const Value *value = ir_value(function, *id);
            packer->lanes[*id].place = ++place;
            if (has_packed_form(packer, value)) {
                note_user(packer, *id, true);
                vec_push(function->scratch, &packable, *id);
            } else if (value->op == IR_SELECT && has_packed_type(packer, value)) {
                note_user(packer, *id, false);
            } else if (value->op == IR_BUILD) {
                vec_push(function->scratch, &vectors, *id);
            }
        }
    }
    // What is loaded as a pair is worth more in a loop than what is stored as one after it.
    for (BlockId block = function->blocks.count; block-- > 0;)
        seed_from_phis(packer, &ir_block(function, block)->phis);
    VEC_FOR_EACH (id, &vectors)
        seed_from_vector(packer, ir_value(function, *id));
    VEC_FOR_EACH (id, &packable)
        seed_from_operands(packer, *id);
}

static uint32_t final_place(const Packer *packer, ValueId id) {
    const Lane *lane = &packer->lanes[id];
    return lane->is_packed ? MAX(lane->place, packer->lanes[lane->partner].place) : lane->place;
}

// Parts each pair whose earlier lane is needed before the later one is ready. Going backwards,
// every user's own place is settled by then.
static void part_late_pairs(Packer *packer, const Block *block) {
    for (uint32_t i = block->body.count; i-- > 0;) {
        ValueId id = block->body.items[i];
        const Value *user = ir_value(packer->function, id);
        uint32_t place = final_place(packer, id);
        for (uint32_t j = 0; j < user->operand_count; j++) {
            Lane *lane = &packer->lanes[user->operands[j]];
            if (lane->is_packed && final_place(packer, user->operands[j]) >= place)
                lane->is_packed = packer->lanes[lane->partner].is_packed = false;
        }
    }
}

static ValueId build_operand(Packer *packer, Pair pair, uint32_t index) {
    const Function *function = packer->function;
    ValueId members[] = {ir_resolve(function, lane_operand(packer, pair.low, index)),
                         ir_resolve(function, lane_operand(packer, pair.high, index))};
    return fold_build(&packer->folder, vector_type(ir_type(function, members[0]), 2), members);
}

static void replace_lanes(Packer *packer, Pair pair, ValueId packed) {
    ir_replace(packer->function, pair.low, fold_extract(&packer->folder, packed, 0));
    ir_replace(packer->function, pair.high, fold_extract(&packer->folder, packed, 1));
}

static Pair pair_of(const Packer *packer, ValueId id) {
    const Lane *lane = &packer->lanes[id];
    return lane->is_high ? (Pair){lane->partner, id} : (Pair){id, lane->partner};
}

static void build_packed(Packer *packer, Pair pair) {
    const Value *low = ir_value(packer->function, pair.low);
    ValueId operands[3] = {NO_VALUE};
    packer->folder.builder.position = low->position;
    for (uint32_t i = 0; i < low->operand_count; i++)
        operands[i] = build_operand(packer, pair, i);
    if (low->op == IR_FSUB)
        operands[1] = fold_unary(&packer->folder, IR_FNEG, operands[1], 0);
    unsigned flags = low->flags & ir_value(packer->function, pair.high)->flags;
    replace_lanes(packer, pair,
                  fold_operation(&packer->folder, low->op == IR_FSUB ? IR_FADD : low->op,
                                 vector_type(low->type, 2), operands, low->operand_count, flags));
}

typedef struct {
    Pair pair;
    ValueId packed;
} PackedPhi;

typedef VEC(PackedPhi) PackedPhis;

static void rewrite_block(Packer *packer, BlockId block, PackedPhis *packed_phis) {
    Function *function = packer->function;
    IndexList old = builder_rewrite_block(&packer->folder.builder, block);
    const IndexList *phis = &ir_block(function, block)->phis;
    for (uint32_t i = 0, count = phis->count; i < count; i++) {
        ValueId id = phis->items[i];
        if (!packer->lanes[id].is_packed || packer->lanes[id].is_high)
            continue;
        PackedPhi phi = {pair_of(packer, id),
                         ir_new_phi(function, block, vector_type(ir_type(function, id), 2))};
        replace_lanes(packer, phi.pair, phi.packed);
        vec_push(function->scratch, packed_phis, phi);
    }
    VEC_FOR_EACH (id, &old) {
        Value *value = ir_value(function, *id);
        if (packer->lanes[*id].is_packed) {
            if (packer->lanes[*id].place == final_place(packer, *id))
                build_packed(packer, pair_of(packer, *id));
            continue;
        }
        ir_resolve_operands(function, value);
        if (value->op == IR_BUILD)
            fold_place(&packer->folder, *id);
        else
            builder_place(&packer->folder.builder, *id);
    }
}

static void fill_phi(Packer *packer, const PackedPhi *phi) {
    Function *function = packer->function;
    Builder *builder = &packer->folder.builder;
    Value *packed = ir_value(function, phi->packed);
    for (uint32_t i = 0; i < packed->operand_count; i++) {
        BlockId source = ir_block(function, packed->block)->predecessors.items[i];
        ValueId terminator = builder_reopen_block(builder, source);
        packed->operands[i] = build_operand(packer, phi->pair, i);
        builder_place(builder, terminator);
    }
}

static bool has_candidates(const Packer *packer) {
    unsigned count = 0;
    VEC_FOR_EACH (block, &packer->function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (has_packed_form(packer, ir_value(packer->function, *id)) && ++count == 2)
                return true;
    return false;
}

void pack_float_pairs(Function *function) {
    Packer packer = {.function = function,
                     .folder = folder_new(function, FOLD_LEGAL),
                     .packs_halves = chip_has(function->chip, FEATURE_PACKED_16_BIT_INSTS),
                     .packs_floats = chip_has(function->chip, FEATURE_PACKED_F32_INSTS)};
    if ((!packer.packs_halves && !packer.packs_floats) || !has_candidates(&packer))
        return;
    ir_remove_dead_code(function); // The multiplies that were fused would be paired too.
    packer.lanes = NEW_ARRAY(function->scratch, Lane, function->value_count);
    find_pairs(&packer);
    if (!packer.has_packed)
        return;
    VEC_FOR_EACH (block, &function->blocks)
        part_late_pairs(&packer, block);
    PackedPhis packed_phis = {0};
    for (BlockId block = 0; block < function->blocks.count; block++)
        rewrite_block(&packer, block, &packed_phis);
    VEC_FOR_EACH (phi, &packed_phis)
        fill_phi(&packer, phi);
    ir_resolve_phis(function);
}

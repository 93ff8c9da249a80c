// Keeps the distances of hazard_rules.c, by inserting s_nop or whatever else a rule asks for.
//
// The state is the short list of recent instructions that some rule still watches, each with its
// age. Where paths meet, an instruction keeps its least age.
//
// Neither side of a call sees the other. The hazards of common instructions are left to the side
// that would hold the consumer, which assumes such an instruction just before the jump. The rest
// are resolved before it.
//
// Needs: physical registers, with the waits in place. Leaves: code in which no instruction may be
// removed or moved; adding one that is not itself part of a hazard is safe.
#include "ir/convention.h"
#include "mir/prefetch.h"
#include "schedule/counters.h"
#include "schedule/forward.h"
#include "schedule/hazard_rules.h"
#include "schedule/passes.h"
#include "schedule/standing_hazards.h"

enum {
    MAX_NOP_WAIT_STATES = 8,
    AGE_LIMIT = 100, // Beyond every distance.
    WAIT_STATES_OF_RETURN = 1,
    WAIT_STATES_OF_CALL = 2, // With the wait that a callee starts with.
    MAX_MERGED_PRODUCERS = 64,
};

// The roles whose hazards are left to the other side of a call.
#define COMMON_PRODUCERS                                                                           \
    (ROLE_BIT(ROLE_VECTOR) | ROLE_BIT(ROLE_VALU) | ROLE_BIT(ROLE_PLAIN_VALU) |                     \
     ROLE_BIT(ROLE_VALU_WRITES_SGPR) | ROLE_BIT(ROLE_SALU_WRITES_SGPR) | ROLE_BIT(ROLE_ATOMIC))

// The masks have a bit for each of the rules that can apply to the function.
typedef struct {
    const Inst *inst; // NULL stands for all that a merge had no room for, and collides with any.
    uint64_t rules;
    uint64_t unarmed;
    uint8_t wait_states;
    uint8_t valu_count;
    uint8_t trans_count;
} Producer;

typedef VEC(Producer) Producers;

typedef struct {
    uint64_t produces;
    uint64_t consumes;
    uint64_t arms;
} RuleMasks;

typedef struct {
    MirFunction *function;
    const HazardRule *rules[MAX_HAZARD_RULES];
    RuleMasks by_role[ROLE_COUNT];
    uint64_t **roles; // For each block, those of each instruction.
    uint64_t roles_in_rules;
    uint64_t producing_roles;
    uint64_t need_arming;
    uint64_t counted_in_valu;
    uint64_t ended_by_valu_wait;
    uint64_t ended_by_v_nop;
    uint64_t about_trans;
    uint64_t of_common_producers;
    Inst unseen; // It stands for any of those, beyond a call or return.
    uint64_t longer_than[AGE_LIMIT + 1];
    Producers recent;
} Watcher;

static void index_rules(Watcher *watcher, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const HazardRule *rule = watcher->rules[i];
        uint64_t bit = UINT64_C(1) << i;
        watcher->by_role[rule->producer].produces |= bit;
        watcher->by_role[rule->consumer].consumes |= bit;
        watcher->by_role[rule->armed_by].arms |= bit;
        watcher->roles_in_rules |=
            ROLE_BIT(rule->producer) | ROLE_BIT(rule->consumer) | ROLE_BIT(rule->armed_by);
        watcher->producing_roles |= ROLE_BIT(rule->producer);
        watcher->of_common_producers |= COMMON_PRODUCERS & ROLE_BIT(rule->producer) ? bit : 0;
        watcher->need_arming |= rule->armed_by != ROLE_NONE ? bit : 0;
        watcher->counted_in_valu |= rule->fix != FIX_WITH_NOPS ? bit : 0;
        watcher->ended_by_valu_wait |= rule->fix == FIX_WITH_VALU_WAIT ? bit : 0;
        watcher->ended_by_v_nop |= rule->fix == FIX_WITH_V_NOP ? bit : 0;
        watcher->about_trans |=
            rule->fix == FIX_WITH_VALU_WAIT && rule->producer == ROLE_TRANS ? bit : 0;
        for (unsigned age = 0; age < rule->distance; age++)
            watcher->longer_than[age] |= bit;
    }
}

static RuleMasks masks_of(const Watcher *watcher, uint64_t roles) {
    RuleMasks masks = {0};
    for (uint64_t rest = roles & watcher->roles_in_rules; rest; rest &= rest - 1) {
        const RuleMasks *role = &watcher->by_role[trailing_zeros(rest)];
        masks.produces |= role->produces;
        masks.consumes |= role->consumes;
        masks.arms |= role->arms;
    }
    return masks;
}

static uint8_t older(uint8_t age, unsigned by) {
    return (uint8_t)MIN(age + by, AGE_LIMIT);
}

// Makes the recent producers older by one instruction, and forgets those that are now harmless.
static void pass_over(Watcher *watcher, const Inst *inst, uint64_t roles, uint64_t arms) {
    unsigned wait_states =
        inst->opcode == OP_S_NOP ? (inst_sources(inst)[0].constant.low & 15) + 1 : 1;
    bool is_valu = (roles & ROLE_BIT(ROLE_VALU)) && inst->opcode != OP_V_NOP;
    uint64_t ended = roles & ROLE_BIT(ROLE_WAITS_FOR_VALU) ? watcher->ended_by_valu_wait : 0;
    ended |= inst->opcode == OP_V_NOP ? watcher->ended_by_v_nop : 0;
    uint32_t kept = 0;
    VEC_FOR_EACH (producer, &watcher->recent) {
        producer->wait_states = older(producer->wait_states, wait_states);
        producer->valu_count = older(producer->valu_count, is_valu);
        producer->trans_count = older(producer->trans_count, (roles & ROLE_BIT(ROLE_TRANS)) != 0);
        producer->unarmed &= ~arms;
        producer->rules &=
            ~ended & ~(producer->trans_count > 1 ? watcher->about_trans : 0) &
            ((watcher->longer_than[producer->wait_states] & ~watcher->counted_in_valu) |
             (watcher->longer_than[producer->valu_count] & watcher->counted_in_valu));
        if (producer->rules)
            watcher->recent.items[kept++] = *producer;
    }
    watcher->recent.count = kept;
}

typedef struct {
    unsigned wait_states;
    unsigned fixes; // A bit for each Fix.
} Remedy;

static void add_remedies(const Watcher *watcher, const Inst *inst, uint64_t consumes,
                         Remedy *remedy) {
    VEC_FOR_EACH (producer, &watcher->recent) {
        for (uint64_t rest = producer->rules & ~producer->unarmed & consumes; rest;
             rest &= rest - 1) {
            const HazardRule *rule = watcher->rules[trailing_zeros(rest)];
            if (producer->inst && rule->collide && !rule->collide(producer->inst, inst))
                continue;
            unsigned distance = rule->distance;
            if (producer->inst && rule->producer == ROLE_MATRIX && rule->fix == FIX_WITH_NOPS)
                distance = matrix_wait_states(watcher->function->chip, producer->inst, inst);
            if (rule->fix != FIX_WITH_NOPS)
                remedy->fixes |= 1U << rule->fix;
            else if (distance > producer->wait_states)
                remedy->wait_states = MAX(remedy->wait_states, distance - producer->wait_states);
        }
    }
}

static void insert_fix(Watcher *watcher, Editor *editor, uint32_t index, Inst fix) {
    insert_before(editor, index, fix);
    pass_over(watcher, &fix, roles_of(&fix), 0);
}

static void apply_remedy(Watcher *watcher, Editor *editor, uint32_t index, Remedy remedy) {
    MirFunction *function = watcher->function;
    if (remedy.fixes & 1U << FIX_WITH_VALU_WAIT)
        insert_fix(watcher, editor, index, new_depctr(function, DEPCTR_VA_VDST));
    if (remedy.fixes & (1U << FIX_WITH_V_MOV | 1U << FIX_WITH_V_NOP)) {
        Operand source = inst_sources(&editor->block->insts.items[index])[0];
        source = operand_physical(source.kind == OPERAND_VGPR ? source.reg : REG_VGPR0, 1);
        Inst filler = remedy.fixes & 1U << FIX_WITH_V_MOV
                          ? mir_new_inst(function, OP_V_MOV_B32, 1, 1, (Operand[]){source, source})
                          : mir_new_inst(function, OP_V_NOP, 0, 0, NULL);
        filler.encoding = ENCODING_E32;
        insert_fix(watcher, editor, index, filler);
    }
    while (remedy.wait_states) {
        unsigned step = MIN(remedy.wait_states, MAX_NOP_WAIT_STATES);
        insert_fix(watcher, editor, index, new_immediate_inst(function, OP_S_NOP, step - 1));
        remedy.wait_states -= step;
    }
}

// All successors get one state, and the way to the target of a first branch passes no second one.
static bool is_second_branch(const Inst *inst, uint32_t index) {
    return index && opcode_is(inst->opcode, OPCODE_BRANCH) &&
           opcode_is(inst[-1].opcode, OPCODE_BRANCH);
}

// `count` is 2 for a dual-issue pair, which is one instruction to the hardware.
static void visit_inst(Watcher *watcher, Editor *editor, uint32_t index, const uint64_t *roles,
                       unsigned count) {
    const Inst *insts = &editor->block->insts.items[index];
    RuleMasks masks[2] = {{0}};
    Remedy remedy = {0};
    for (unsigned i = 0; i < count; i++) {
        masks[i] = masks_of(watcher, roles[i]);
        add_remedies(watcher, &insts[i], masks[i].consumes, &remedy);
    }
    if (remedy.fixes || remedy.wait_states)
        apply_remedy(watcher, editor, index, remedy);
    if (watcher->recent.count && !is_second_branch(insts, index))
        pass_over(watcher, insts, roles[0], masks[0].arms);
    for (unsigned i = 0; i < count; i++)
        if (masks[i].produces)
            vec_push(watcher->function->scratch, &watcher->recent,
                     (Producer){.inst = &insts[i],
                                .rules = masks[i].produces,
                                .unarmed = watcher->need_arming});
}

// A write of every register that the other side of a call can hand over.
static Inst write_everything(MirFunction *function) {
    unsigned first =
        chip_has(function->chip, FEATURE_ARCHITECTED_FLAT_SCRATCH) ? 0 : SCRATCH_RESOURCE_DWORDS;
    unsigned half = (REG_AGPR0 - REG_VGPR0) / 2;
    Operand results[] = {
        operand_physical(REG_VGPR0, half), operand_physical(REG_VGPR0 + half, half),
        operand_physical(REG_SGPR0 + first, REG_STACK_POINTER - first),
        operand_physical(REG_STACK_POINTER + 1, REG_VCC + 2 - (REG_STACK_POINTER + 1))};
    return mir_new_inst(function, OP_V_MOV_B32, COUNT_OF(results), 0, results);
}

static void assume_unseen_producer(Watcher *watcher, uint8_t wait_states) {
    if (!watcher->unseen.def_count)
        watcher->unseen = write_everything(watcher->function);
    watcher->recent.count = 0;
    vec_push(watcher->function->scratch, &watcher->recent,
             (Producer){.inst = &watcher->unseen,
                        .rules = watcher->of_common_producers,
                        .unarmed = watcher->need_arming,
                        .wait_states = wait_states});
}

// A call does not wait for loads, and a filler's move could undo one that is still on its way.
static void drain_loads(Watcher *watcher, Editor *editor, uint32_t index) {
    MirFunction *function = watcher->function;
    Inst waits[MAX_WAIT_INSTS];
    Wait wait = wait_to_drain(function->chip, DRAINED_BY_CALLS);
    for (unsigned i = 0, count = make_wait(function, wait, waits); i < count; i++)
        insert_fix(watcher, editor, index, waits[i]);
}

// `ahead` is how many wait states are sure to pass before the other side's own code.
static void resolve_before_leaving(Watcher *watcher, Editor *editor, uint32_t index,
                                   unsigned ahead) {
    Remedy remedy = {0};
    VEC_FOR_EACH (producer, &watcher->recent) {
        uint64_t armed = watcher->need_arming & ~producer->unarmed;
        for (uint64_t rest = producer->rules & (~watcher->of_common_producers | armed); rest;
             rest &= rest - 1) {
            const HazardRule *rule = watcher->rules[trailing_zeros(rest)];
            if (rule->fix != FIX_WITH_NOPS)
                remedy.fixes |= 1U << rule->fix;
            else if (rule->distance > producer->wait_states + ahead)
                remedy.wait_states =
                    MAX(remedy.wait_states, rule->distance - producer->wait_states - ahead);
        }
    }
    if ((remedy.fixes & 1U << FIX_WITH_V_MOV) && inst_is_call(&editor->block->insts.items[index]))
        drain_loads(watcher, editor, index);
    apply_remedy(watcher, editor, index, remedy);
}

static void load_producers(Watcher *watcher, const Producers *state) {
    watcher->recent.count = 0;
    VEC_FOR_EACH (producer, state)
        vec_push(watcher->function->scratch, &watcher->recent, *producer);
}

static const Producers *save_producers(const Watcher *watcher) {
    Arena *scratch = watcher->function->scratch;
    Producers *state = NEW(scratch, Producers);
    state->count = state->capacity = watcher->recent.count;
    state->items = arena_copy(scratch, watcher->recent.items, state->count * sizeof(Producer));
    return state;
}

static const void *visit_block(void *context, const void *state, Editor *editor) {
    Watcher *watcher = context;
    const InstList *insts = &editor->block->insts;
    const uint64_t *roles = watcher->roles[editor->block - watcher->function->blocks.items];
    load_producers(watcher, state);
    for (uint32_t i = 0; i < insts->count; i++) {
        const Inst *inst = &insts->items[i];
        unsigned count = inst->encoding == ENCODING_DUAL_X ? 2 : 1;
        if (!watcher->recent.count && !inst_is_call(inst) &&
            !((roles[i] | roles[i + count - 1]) & watcher->producing_roles))
            continue;
        bool calls = inst_is_call(inst) && !watcher->function->foreign;
        if (calls || (inst->opcode == OP_SI_RETURN && !watcher->function->foreign))
            resolve_before_leaving(watcher, editor, i,
                                   calls ? WAIT_STATES_OF_CALL : WAIT_STATES_OF_RETURN);
        if (calls)
            assume_unseen_producer(watcher, WAIT_STATES_OF_RETURN);
        else if (!inst_takes_no_space(inst) && inst->encoding != ENCODING_DUAL_Y)
            visit_inst(watcher, editor, i, &roles[i], count);
    }
    return save_producers(watcher);
}

// Returns whether `known` changed.
static bool absorb_producer(Producer *known, const Producer *arriving) {
    bool changes = (arriving->rules & ~known->rules) || (known->unarmed & ~arriving->unarmed) ||
                   arriving->wait_states < known->wait_states ||
                   arriving->valu_count < known->valu_count ||
                   arriving->trans_count < known->trans_count;
    known->rules |= arriving->rules;
    known->unarmed &= arriving->unarmed;
    known->wait_states = MIN(known->wait_states, arriving->wait_states);
    known->valu_count = MIN(known->valu_count, arriving->valu_count);
    known->trans_count = MIN(known->trans_count, arriving->trans_count);
    return changes;
}

static uint32_t find_producer(const Producers *producers, const Inst *inst) {
    uint32_t at = 0;
    while (at < producers->count && producers->items[at].inst != inst)
        at++;
    return at;
}

static const void *merge_states(void *context, const void *known, const void *arriving) {
    Watcher *watcher = context;
    Producers *merged = &watcher->recent;
    bool changed = false;
    load_producers(watcher, known);
    VEC_FOR_EACH (original, (const Producers *)arriving) {
        Producer producer = *original;
        uint32_t at = find_producer(merged, producer.inst);
        if (at == merged->count && at >= MAX_MERGED_PRODUCERS) {
            producer.inst = NULL;
            at = find_producer(merged, NULL);
        }
        changed |= at == merged->count;
        if (at == merged->count)
            vec_push(watcher->function->scratch, merged, producer);
        changed |= absorb_producer(&merged->items[at], &producer);
    }
    return changed ? save_producers(watcher) : known;
}

// What a function has, as far as that decides which rules can apply.
typedef struct {
    uint64_t roles;
    bool has_other_side; // It calls, or is called.
} Contents;

static Contents find_roles(Watcher *watcher) {
    const MirFunction *function = watcher->function;
    Contents contents = {.roles = ROLE_BIT(ROLE_NONE), .has_other_side = !function->is_kernel};
    watcher->roles = NEW_UNINITIALISED(function->scratch, uint64_t *, function->blocks.count);
    for (BlockId id = 0; id < function->blocks.count; id++) {
        mir_prefetch_ahead(function, id, FORWARDS);
        const InstList *insts = &mir_block(function, id)->insts;
        uint64_t *roles = NEW_UNINITIALISED(function->scratch, uint64_t, insts->count);
        watcher->roles[id] = roles;
        for (uint32_t i = 0; i < insts->count; i++) {
            roles[i] = roles_of(&insts->items[i]);
            contents.roles |= roles[i];
            contents.has_other_side |= inst_is_call(&insts->items[i]);
        }
    }
    return contents;
}

static bool can_apply(const HazardRule *rule, Contents contents) {
    bool is_common = COMMON_PRODUCERS & ROLE_BIT(rule->producer);
    bool is_produced =
        (contents.roles & ROLE_BIT(rule->producer)) || (contents.has_other_side && is_common);
    bool is_consumed = (contents.roles & ROLE_BIT(rule->consumer)) ||
                       (contents.has_other_side && (!is_common || rule->armed_by != ROLE_NONE));
    return is_produced && is_consumed && (contents.roles & ROLE_BIT(rule->armed_by));
}

void resolve_hazards(MirFunction *function) {
    resolve_standing_hazards(function); // What it inserts counts towards the distances.
    Watcher *watcher = NEW(function->scratch, Watcher);
    watcher->function = function;
    Contents contents = find_roles(watcher);
    unsigned kept = 0;
    for (unsigned i = 0, count = find_hazard_rules(function->chip, watcher->rules); i < count; i++)
        if (can_apply(watcher->rules[i], contents))
            watcher->rules[kept++] = watcher->rules[i];
    if (!kept)
        return;
    index_rules(watcher, kept);
    if (!function->is_kernel && !function->foreign)
        assume_unseen_producer(watcher, 1); // The call itself.
    run_forward_pass(function, &(ForwardPass){watcher, visit_block, merge_states},
                     save_producers(watcher));
}

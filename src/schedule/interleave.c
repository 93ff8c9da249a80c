// Front ends write one chain of arithmetic after another, and a chip that issues every cycle then
// stalls on each link. Wherever the next instruction would stall, on arithmetic or on memory, this
// takes the earliest later one that would not. So the chains advance side by side, and can pair up
// for dual issue.
#include "schedule/steps.h"

#include "base/bitset.h"

enum {
    // In issue slots. They only steer the order.
    VALU_LATENCY = 6,
    TRANSCENDENTAL_LATENCY = 10,
    NEAR_LATENCY = 24, // Of LDS and the scalar cache.
    MEMORY_LATENCY = 320,
    CYCLES_PER_SLOT_BEFORE_RDNA = 4,
    // Where a wave does not stall, only the wait states that would become s_nop count.
    MASK_DISTANCE = 3,
    FORWARDING_DISTANCE = 2, // After a transcendental or a packed result.
    CROSSING_DISTANCE = 3,   // Before DPP or a matrix product.

    WORD_BITS = 64,
    MAX_CANDIDATES = 12, // That are tried for one slot.
    MAX_DISTANCE = 1024, // That an instruction moves up.
};

typedef struct {
    uint32_t place;            // In the sequence that the step starts from.
    uint32_t ready_at;         // When its sources are, and once it is placed, when its result is.
    uint32_t missing;          // Sources that are not placed, and one more if it may not move up.
    uint32_t first_read_of_it; // An index plus one, or 0.
    uint32_t reads_left;
    uint32_t last_reader; // The highest `place` among those that are placed.
    uint16_t latency;
    uint8_t crossing; // How much later it gets a result of plain vector arithmetic.
    bool is_plain_valu;
    bool is_pseudo;
    bool is_far_load;
    // It has no source to wait for and would only hold a register, so it goes with its first user.
    bool goes_with_user;
    bool is_placed;
} Progress;

typedef struct {
    const Chip *chip;
    const BlockOrder *order;
    const uint32_t *sequence;
    Progress *progress;   // For each node, and one for all that is outside the block.
    uint32_t *next_reads; // For each read, the next with the same origin. An index plus one, or 0.
    uint64_t *available;  // By place: may move up, and has all of its sources.
    // How many more registers the results take than they would in the old sequence, up to the first
    // instruction that is not placed. Each place has what changes once that has passed it.
    Registers excess;
    Registers *changes;
    uint32_t time;
    uint32_t memory_busy_until;
    uint32_t barrier; // The places of the next of each, as far as that is known.
    uint32_t load;
    bool stalls; // The chip issues in every cycle, and dependent arithmetic waits.
    Headroom headroom;
    Registers *peaks; // The old sequence's highest demand in each run of WORD_BITS places.
    uint32_t *next_out;
} Interleaver;

static const Inst *inst_at(const Interleaver *pass, uint32_t place) {
    return &pass->order->insts[pass->sequence[place]];
}

static bool is_constant(const Inst *inst) {
    return inst->opcode == OP_IMPLICIT_DEF ||
           (inst->opcode == OP_COPY && operand_is_constant(inst_sources(inst)[0]));
}

static bool is_light(const Inst *inst) {
    return opcode_format(inst->opcode) == FORMAT_PSEUDO ||
           opcode_format(inst->opcode) == FORMAT_DS ||
           (opcode_is_valu(inst->opcode) && inst->def_count && inst_defs(inst)[0].dwords <= 2);
}

static unsigned latency_of(const Interleaver *pass, const Inst *inst) {
    if (opcode_is_salu(inst->opcode))
        return 0;
    if (!opcode_is_valu(inst->opcode))
        return (opcode_is_vmem(inst->opcode) ? MEMORY_LATENCY : NEAR_LATENCY) /
               (pass->stalls ? 1 : CYCLES_PER_SLOT_BEFORE_RDNA);
    bool is_transcendental = opcode_is(inst->opcode, OPCODE_TRANSCENDENTAL);
    if (pass->stalls)
        return is_transcendental ? TRANSCENDENTAL_LATENCY : VALU_LATENCY;
    if (!chip_has(pass->chip, FEATURE_HAZARD_FORWARDING) || opcode_is(inst->opcode, OPCODE_MATRIX))
        return 0;
    if (inst->def_count && !operand_is_vector(inst_defs(inst)[inst->def_count - 1]))
        return MASK_DISTANCE;
    return is_transcendental || opcode_format(inst->opcode) == FORMAT_VOP3P ? FORWARDING_DISTANCE
                                                                            : 0;
}

// Where the compares for the branch start. They stay, to become v_cmpx.
static uint32_t find_branch_test(const Interleaver *pass) {
    uint32_t start = pass->order->count;
    while (start && opcode_is_salu(inst_at(pass, start - 1)->opcode))
        start--;
    if (!start || inst_at(pass, start - 1)->opcode != OP_LANES_BRANCH)
        return pass->order->count;
    start--;
    while (start && (opcode_is_salu(inst_at(pass, start - 1)->opcode) ||
                     opcode_format(inst_at(pass, start - 1)->opcode) == FORMAT_VOPC))
        start--;
    return start;
}

// Returns whether anything can stall.
static bool start_progress(Interleaver *pass) {
    const BlockOrder *order = pass->order;
    uint32_t branch_test = find_branch_test(pass);
    bool may_stall = false;
    for (uint32_t place = 0; place < order->count; place++) {
        uint32_t index = pass->sequence[place];
        const Node *node = &order->nodes[index];
        const Inst *inst = &order->insts[index];
        bool is_pseudo = opcode_format(inst->opcode) == FORMAT_PSEUDO;
        bool is_matrix = opcode_is(inst->opcode, OPCODE_MATRIX);
        bool is_free = node->mobility == MOVES_FREELY && node->group_start == index;
        bool goes_with_user = is_pseudo && is_free && is_constant(inst);
        bool may_move_up = is_free && node->group_end == index + 1 && place < branch_test &&
                           is_light(inst) && !goes_with_user;
        bool crosses = !pass->stalls && (is_matrix || inst->encoding == ENCODING_DPP);
        unsigned latency = is_pseudo ? 0 : latency_of(pass, inst);
        pass->progress[index] =
            (Progress){.place = place,
                       .missing = !may_move_up,
                       .latency = (uint16_t)latency,
                       .crossing = crosses ? CROSSING_DISTANCE : 0,
                       .is_plain_valu = opcode_is_valu(inst->opcode) && !is_matrix,
                       .is_pseudo = is_pseudo,
                       .is_far_load = opcode_is_vmem(inst->opcode) && inst->def_count,
                       .goes_with_user = goes_with_user};
        may_stall |= crosses || (latency && inst->def_count);
        pass->peaks[place / WORD_BITS] = highest_of(pass->peaks[place / WORD_BITS], node->demand);
    }
    pass->progress[order->count] = (Progress){.goes_with_user = true, .is_placed = true};
    return may_stall;
}

static void link_reads(Interleaver *pass) {
    const BlockOrder *order = pass->order;
    for (uint32_t i = 0, count = order->nodes[order->count].first_read; i < count; i++) {
        Progress *origin = &pass->progress[order->reads[i].origin];
        pass->next_reads[i] = origin->first_read_of_it;
        origin->first_read_of_it = i + 1;
        origin->reads_left++;
        pass->progress[order->reads[i].reader].missing += !origin->goes_with_user;
    }
    for (const Progress *own = pass->progress; own < &pass->progress[order->count]; own++)
        pass->available[own->place / WORD_BITS] |= (uint64_t)!own->missing
                                                   << own->place % WORD_BITS;
}

static inline void count_registers(Interleaver *pass, uint32_t index) {
    const Node *nodes = pass->order->nodes;
    Progress *progress = pass->progress;
    Registers *changes = pass->changes;
    uint32_t place = progress[index].place;
    Registers excess = sum_of(pass->excess, nodes[index].results);
    changes[place] = difference_of(changes[place], nodes[index].results);
    FOR_EACH_READ (read, pass->order, index, index + 1) {
        Progress *origin = &progress[read->origin];
        origin->last_reader = MAX(origin->last_reader, place);
        if (--origin->reads_left)
            continue;
        excess = difference_of(excess, nodes[read->origin].results);
        changes[origin->last_reader] =
            sum_of(changes[origin->last_reader], nodes[read->origin].results);
    }
    pass->excess = excess;
}

static inline void tell_readers(const Interleaver *pass, const Progress *own) {
    for (uint32_t read = own->first_read_of_it; read; read = pass->next_reads[read - 1]) {
        Progress *reader = &pass->progress[pass->order->reads[read - 1].reader];
        uint32_t arrival = own->ready_at + own->is_plain_valu * reader->crossing;
        reader->ready_at = MAX(reader->ready_at, arrival);
        pass->available[reader->place / WORD_BITS] |= (uint64_t)!--reader->missing
                                                      << reader->place % WORD_BITS;
    }
}

static void place_node(Interleaver *pass, uint32_t index) {
    Progress *own = &pass->progress[index];
    *pass->next_out++ = index;
    count_registers(pass, index);
    bitset_remove(pass->available, own->place);
    own->is_placed = true;
    if (!own->is_pseudo) {
        pass->time = MAX(pass->time, own->ready_at);
        own->ready_at = pass->time++ + own->latency;
        pass->memory_busy_until = own->is_far_load ? own->ready_at : pass->memory_busy_until;
    }
    if (!own->goes_with_user)
        tell_readers(pass, own);
}

static void place_constants_of(Interleaver *pass, uint32_t index) {
    const BlockOrder *order = pass->order;
    FOR_EACH_READ (read, order, index, index + 1)
        if (!pass->progress[read->origin].is_placed)
            place_node(pass, read->origin);
}

// Whether its result can have the register of a source.
static bool ends_a_source(const Interleaver *pass, uint32_t index) {
    const BlockOrder *order = pass->order;
    OperandKind file = inst_defs(&order->insts[index])[0].kind;
    FOR_EACH_READ (read, order, index, index + 1) {
        const Progress *origin = &pass->progress[read->origin];
        if (origin->reads_left == 1 && origin->is_placed && read->origin < order->count &&
            read->is_vgpr == (file == OPERAND_VGPR) && read->is_sgpr == (file == OPERAND_SGPR))
            return true;
    }
    return false;
}

// Whether no more results may be made early, if the old order takes so many registers on the way.
// What fills the wait for memory may stay for long, so it leaves half of them to the chains.
static bool is_full(const Interleaver *pass, Registers peak, bool waits_for_memory) {
    Headroom headroom = pass->headroom;
    int share = waits_for_memory ? 2 : 1;
    return share * (int)pass->excess.vgprs >=
               MIN((int)headroom.extra.vgprs, (int)headroom.limits.vgprs - (int)peak.vgprs) ||
           share * (int)pass->excess.sgprs >=
               MIN((int)headroom.extra.sgprs, (int)headroom.limits.sgprs - (int)peak.sgprs);
}

// One past the last place from which anything may move up to `first`.
static uint32_t find_reach(Interleaver *pass, uint32_t first) {
    const Node *nodes = pass->order->nodes;
    uint32_t barrier = MAX(pass->barrier, first);
    while (barrier < pass->order->count &&
           !stops_arithmetic(&nodes[pass->sequence[barrier]], inst_at(pass, barrier)))
        barrier++;
    pass->barrier = barrier;
    if (pass->time < pass->memory_busy_until)
        return MIN(barrier, first + MAX_DISTANCE);
    // While memory is idle nothing overtakes a load: it is better done when that is in flight.
    uint32_t load = MAX(pass->load, first);
    while (load < barrier && !(nodes[pass->sequence[load]].mobility == MOVES_AS_LOAD &&
                               opcode_is_vmem(inst_at(pass, load)->opcode)))
        load++;
    pass->load = load;
    return MIN(load, first + MAX_DISTANCE);
}

// Of the node at `first`, which would stall, and the available ones, the earliest that stalls
// least.
static uint32_t choose(Interleaver *pass, uint32_t first) {
    uint32_t best = pass->sequence[first];
    uint32_t best_time = pass->progress[best].ready_at;
    bool waits_for_memory = best_time > pass->time + NEAR_LATENCY;
    uint32_t end = find_reach(pass, first);
    unsigned tried = 0;
    Registers peak = {0, 0};
    for (uint32_t word = first / WORD_BITS; word * WORD_BITS < end; word++) {
        peak = highest_of(peak, pass->peaks[word]);
        bool has_room = !is_full(pass, peak, waits_for_memory);
        for (uint64_t rest = pass->available[word]; rest; rest &= rest - 1) {
            uint32_t place = word * WORD_BITS + trailing_zeros(rest);
            if (place >= end || tried++ == MAX_CANDIDATES)
                return best;
            uint32_t index = pass->sequence[place];
            if (pass->progress[index].ready_at >= best_time ||
                !(has_room || ends_a_source(pass, index)))
                continue;
            best = index;
            best_time = pass->progress[index].ready_at;
            if (best_time <= pass->time)
                return best;
        }
    }
    return best;
}

void interleave_chains(const BlockAnalyser *analyser, const BlockOrder *order, Headroom headroom,
                       uint32_t *sequence) {
    Arena *scratch = analyser->function->scratch;
    uint32_t count = order->count;
    Interleaver pass = {.chip = analyser->function->chip,
                        .order = order,
                        .sequence = arena_copy(scratch, sequence, count * sizeof *sequence),
                        .progress = NEW_UNINITIALISED(scratch, Progress, count + 1),
                        .next_reads =
                            NEW_UNINITIALISED(scratch, uint32_t, order->nodes[count].first_read),
                        .available = bitset_new(scratch, count),
                        .changes = NEW_ARRAY(scratch, Registers, count),
                        .stalls = chip_has(analyser->function->chip, FEATURE_WORKGROUP_PROCESSORS),
                        .headroom = headroom,
                        .peaks = NEW_ARRAY(scratch, Registers, BITSET_WORDS(count)),
                        .next_out = sequence};
    if (!start_progress(&pass))
        return;
    link_reads(&pass);
    for (uint32_t first = 0; first < count; first++) {
        uint32_t index = pass.sequence[first];
        const Progress *own = &pass.progress[index];
        while (!own->is_placed) {
            bool goes_now = own->ready_at <= pass.time || order->insts[index].flags & INST_BUNDLED;
            uint32_t chosen = goes_now ? index : choose(&pass, first);
            if (chosen != index)
                place_constants_of(&pass, chosen);
            place_node(&pass, chosen);
        }
        pass.excess = sum_of(pass.excess, pass.changes[first]);
    }
}

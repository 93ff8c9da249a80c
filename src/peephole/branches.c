// Takes out the blocks and branches that structuring and allocation turned out not to need: empty
// blocks, jumps to the next block, and the branches that skip a region too short to be worth it.
//
// Needs: physical registers, before the waits are inserted.
// Leaves: one graph. The logical one has done its work, and is made the same as the linear one.
#include "peephole/passes.h"

#include "mir/prefetch.h"

enum {
    // What a region may cost, in issue slots, if a wave with no lanes is to run through it.
    UNSKIPPED_BUDGET = 6,
    LDS_COST = 2,
};

// How a block ends, once its branch instructions have been taken off it.
typedef struct {
    Inst conditional; // OP_NONE if it has none.
    BlockId taken;
    BlockId otherwise; // NO_BLOCK if control ends here.
    uint32_t arrivals;
} Ending;

static Opcode opposite_branch(Opcode opcode) {
    switch (opcode) {
    case OP_S_CBRANCH_SCC0: return OP_S_CBRANCH_SCC1;
    case OP_S_CBRANCH_SCC1: return OP_S_CBRANCH_SCC0;
    case OP_S_CBRANCH_VCCZ: return OP_S_CBRANCH_VCCNZ;
    case OP_S_CBRANCH_VCCNZ: return OP_S_CBRANCH_VCCZ;
    case OP_S_CBRANCH_EXECZ: return OP_S_CBRANCH_EXECNZ;
    case OP_S_CBRANCH_EXECNZ: return OP_S_CBRANCH_EXECZ;
    default: return OP_NONE;
    }
}

static BlockId target_of(const Inst *branch) {
    return inst_sources(branch)[0].target.index;
}

static Ending take_ending(MirBlock *block, BlockId id) {
    InstList *insts = &block->insts;
    Ending ending = {.taken = NO_BLOCK, .otherwise = may_fall_through(block) ? id + 1 : NO_BLOCK};
    if (insts->count && vec_last(insts).opcode == OP_S_BRANCH)
        ending.otherwise = target_of(&vec_pop(insts));
    if (insts->count && opposite_branch(vec_last(insts).opcode) != OP_NONE) {
        ending.conditional = vec_pop(insts);
        ending.taken = target_of(&ending.conditional);
    }
    return ending;
}

static bool is_empty(const MirBlock *block) {
    VEC_FOR_EACH (inst, &block->insts)
        if (inst->opcode != OP_IMPLICIT_DEF)
            return false;
    return true;
}

// Where control really goes from the start of each block. Going backwards settles the forward
// chains, and a jump back leads to a header, which is left as it is.
static void thread_empty_blocks(const MirFunction *function, Ending *endings) {
    uint32_t count = function->blocks.count;
    BlockId *destination = NEW_UNINITIALISED(function->scratch, BlockId, count);
    for (BlockId id = count; id-- > 0;) {
        BlockId next = endings[id].otherwise;
        bool forwards =
            next != NO_BLOCK && endings[id].taken == NO_BLOCK && is_empty(mir_block(function, id));
        if (!forwards)
            destination[id] = id;
        else
            destination[id] = next > id ? destination[next] : next;
    }
    for (Ending *ending = endings; ending < endings + count; ending++) {
        if (ending->otherwise != NO_BLOCK)
            ending->otherwise = destination[ending->otherwise];
        if (ending->taken != NO_BLOCK)
            ending->taken = destination[ending->taken];
        if (ending->taken == ending->otherwise)
            ending->taken = NO_BLOCK;
    }
}

// Scalar instructions run even with no lanes. Arithmetic on garbage is harmless; loads, barriers
// and the like are not.
static unsigned cost_with_no_lanes(const Inst *inst) {
    if (inst_takes_no_space(inst))
        return 0;
    Format format = opcode_format(inst->opcode);
    if (format == FORMAT_PSEUDO || format == FORMAT_SMEM ||
        opcode_is(inst->opcode, OPCODE_HAS_SIDE_EFFECTS | OPCODE_ENDS_FLOW | OPCODE_BRANCH |
                                    OPCODE_CROSS_LANE | OPCODE_MATRIX))
        return UNSKIPPED_BUDGET + 1;
    if (format < FORMAT_DS)
        return 1;
    bool waits =
        inst->memory.ordering > ORDERING_UNORDERED || (inst->memory.traits & ACCESS_VOLATILE);
    // With no lanes, an access to other memory would still make the whole trip.
    return waits || format != FORMAT_DS ? UNSKIPPED_BUDGET + 1 : LDS_COST;
}

static bool skips_little(const MirFunction *function, const Ending *endings, BlockId id) {
    unsigned cost = 0;
    for (BlockId at = endings[id].otherwise; at != endings[id].taken; at = endings[at].otherwise) {
        if (at <= id || at > endings[id].taken || endings[at].taken != NO_BLOCK ||
            endings[at].otherwise <= at)
            return false;
        VEC_FOR_EACH (inst, &mir_block(function, at)->insts) {
            cost += cost_with_no_lanes(inst);
            if (cost > UNSKIPPED_BUDGET)
                return false;
        }
    }
    return true;
}

static void drop_short_skips(const MirFunction *function, Ending *endings) {
    for (BlockId id = function->blocks.count; id-- > 0;) {
        mir_prefetch_ahead(function, id, BACKWARDS);
        if (endings[id].taken != NO_BLOCK && endings[id].conditional.opcode == OP_S_CBRANCH_EXECZ &&
            skips_little(function, endings, id))
            endings[id].taken = NO_BLOCK;
    }
}

static void count_arrivals(const MirFunction *function, Ending *endings) {
    BlockId *stack = NEW_UNINITIALISED(function->scratch, BlockId, function->blocks.count);
    uint32_t depth = 0;
    stack[depth++] = ENTRY_BLOCK;
    endings[ENTRY_BLOCK].arrivals = 1;
    while (depth) {
        const Ending *ending = &endings[stack[--depth]];
        BlockId targets[] = {ending->taken, ending->otherwise};
        for (unsigned i = 0; i < COUNT_OF(targets); i++)
            if (targets[i] != NO_BLOCK && endings[targets[i]].arrivals++ == 0)
                stack[depth++] = targets[i];
    }
}

// Appends to a block the chain of those that only it leads to.
static void absorb_followers(MirFunction *function, Ending *endings, BlockId id) {
    Ending *ending = &endings[id];
    InstList *insts = &mir_block(function, id)->insts;
    while (ending->taken == NO_BLOCK && ending->otherwise != NO_BLOCK && ending->otherwise > id &&
           endings[ending->otherwise].arrivals == 1) {
        Ending *follower = &endings[ending->otherwise];
        VEC_FOR_EACH (inst, &mir_block(function, ending->otherwise)->insts)
            mir_append(function, insts, *inst);
        follower->arrivals = 0;
        *ending =
            (Ending){follower->conditional, follower->taken, follower->otherwise, ending->arrivals};
    }
}

static void connect(MirFunction *function, BlockId from, BlockId to) {
    for (Graph graph = 0; graph < GRAPH_COUNT; graph++)
        mir_add_edge(function, graph, from, to);
}

static void put_ending_back(MirFunction *function, Ending ending, BlockId id) {
    BlockId next = id + 1;
    InstList *insts = &mir_block(function, id)->insts;
    if (ending.taken != NO_BLOCK) {
        // A loop's branch back is the conditional one, since it is the one that runs often.
        if (ending.taken == next || (ending.otherwise != next && ending.otherwise <= id)) {
            ending.conditional.opcode = opposite_branch(ending.conditional.opcode);
            BlockId taken = ending.otherwise;
            ending.otherwise = ending.taken;
            ending.taken = taken;
        }
        inst_sources(&ending.conditional)[0] = operand_block(ending.taken);
        mir_append(function, insts, ending.conditional);
        connect(function, id, ending.taken);
    }
    if (ending.otherwise == NO_BLOCK)
        return;
    if (ending.otherwise != next)
        MIR_EMIT(function, insts, OP_S_BRANCH, 0, operand_block(ending.otherwise));
    connect(function, id, ending.otherwise);
}

// Merges the chains of blocks, and moves those that are left down over the rest. Until a block gets
// its ending back, nothing in it names another.
static void close_gaps(MirFunction *function, Ending *endings) {
    BlockId *new_id = NEW_UNINITIALISED(function->scratch, BlockId, function->blocks.count);
    uint32_t kept = 0;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        if (endings[id].arrivals == 0)
            continue;
        absorb_followers(function, endings, id);
        *mir_block(function, kept) = *mir_block(function, id);
        endings[kept] = endings[id];
        new_id[id] = kept++;
    }
    function->blocks.count = kept;
    for (BlockId id = 0; id < kept; id++) {
        mir_prefetch_ahead(function, id, FORWARDS);
        Ending ending = endings[id];
        ending.taken = ending.taken == NO_BLOCK ? NO_BLOCK : new_id[ending.taken];
        ending.otherwise = ending.otherwise == NO_BLOCK ? NO_BLOCK : new_id[ending.otherwise];
        put_ending_back(function, ending, id);
    }
}

// A MIR file may have more branches in a block than an Ending can stand for.
static bool has_odd_ending(const MirFunction *function) {
    for (BlockId id = 0; id < function->blocks.count; id++) {
        MirBlock rest = *mir_block(function, id);
        take_ending(&rest, id);
        VEC_FOR_EACH (inst, &rest.insts)
            if (branch_target(inst))
                return true;
    }
    return false;
}

void fold_branches(MirFunction *function) {
    uint32_t count = function->blocks.count;
    if (count == 1 || function->foreign || (function->notes && has_odd_ending(function)))
        return;
    Ending *endings = NEW_UNINITIALISED(function->scratch, Ending, count);
    for (BlockId id = 0; id < count; id++) {
        mir_prefetch_ahead(function, id, FORWARDS);
        MirBlock *block = mir_block(function, id);
        endings[id] = take_ending(block, id);
        for (Graph graph = 0; graph < GRAPH_COUNT; graph++)
            block->predecessors[graph].count = block->successors[graph].count = 0;
    }
    thread_empty_blocks(function, endings);
    drop_short_skips(function, endings);
    count_arrivals(function, endings);
    close_gaps(function, endings);
}

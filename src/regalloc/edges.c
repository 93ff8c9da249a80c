// Each edge gets a parallel copy from the state that its source leaves to the state that its target
// expects, phis included. Where the source has two successors, a copy that harms nothing on the
// other edge runs before the branch. Otherwise vector copies run under the edge's lanes, and scalar
// ones in a new block.
#include "regalloc/spill.h"

#include "mir/prefetch.h"

enum {
    // More copies than this are not worth running on both paths to save a branch.
    MAX_HOISTED_MOVES = 4,
};

typedef struct {
    Allocator *allocator;
    RegisterFile *file;
    BlockId from;
    BlockId to;
    uint32_t predecessor_index;
    bool only_phis;    // Each value has had one register all its life.
    uint16_t *wanted;  // For each value: one more than its register in the target, or 0.
    bool *wants_store; // For each value in a register there.
} Edge;

static const Snapshot no_values;

static void add_move(const Edge *edge, Move move) {
    if (move.from_constant || move.from != move.to)
        vec_push(edge->allocator->arena, &edge->file->moves, move);
}

static void add_fetch(const Edge *edge, DwordId value, Location to) {
    const Dword *state = &edge->allocator->values[value];
    add_move(edge, fetch_value(edge->allocator, edge->file, value,
                               edge->only_phis ? state->last_reg : state->reg, to));
}

static Location home_at_edge(const Edge *edge, DwordId value) {
    return spill_location(edge->allocator, edge->file, value,
                          block_end(edge->allocator, edge->from));
}

static bool needs_store(const Edge *edge, DwordId value) {
    uint32_t bits;
    bool wanted = !edge->wanted[value] || edge->wants_store[value] ||
                  is_stored_before_loop(edge->file, value, edge->to);
    return wanted && !is_spilled_as_constant(edge->file, value, &bits) &&
           !is_stored_before_loop(edge->file, value, edge->from) &&
           value_is_live(edge->allocator, live_into(edge->allocator, edge->file, edge->to), value);
}

static void carry_live_values(const Edge *edge) {
    const RegisterFile *file = edge->file;
    const Dword *values = edge->allocator->values;
    Position start_of_phis = block_start(edge->allocator, edge->to);
    VEC_FOR_EACH (held, &file->blocks[edge->to].entry)
        if (held->reg != values[held->value].reg && values[held->value].start != start_of_phis)
            add_fetch(edge, held->value, file->first_register + held->reg);
    if (file->spiller)
        VEC_FOR_EACH (held, &file->blocks[edge->from].exit)
            if (!held->stored && needs_store(edge, held->value))
                add_fetch(edge, held->value, home_at_edge(edge, held->value));
}

static void carry_phi(const Edge *edge, const Inst *phi, DwordMask dead) {
    Operand result = inst_defs(phi)[0];
    Operand source = inst_sources(phi)[edge->predecessor_index];
    for (unsigned i = 0; i < result.dwords; i++) {
        if (dead >> i & 1)
            continue;
        DwordId value = first_value(edge->allocator, result) + i;
        unsigned wanted =
            edge->only_phis ? edge->allocator->values[value].last_reg + 1U : edge->wanted[value];
        Location to = wanted ? edge->file->first_register + wanted - 1 : home_at_edge(edge, value);
        if (operand_is_constant(source))
            add_move(edge, (Move){to, operand_part(source, i, 1).constant.low, true});
        else if (operand_is_of(source, edge->file) && operand_reads_temp(source))
            add_fetch(edge, first_value(edge->allocator, source) + i, to);
        else
            CHECK(mir_failure(edge->allocator->function),
                  source.kind == OPERAND_NONE || operand_is_of(source, edge->file));
    }
}

static void carry_phis(const Edge *edge) {
    const Allocator *allocator = edge->allocator;
    const DwordMask *dying = allocator->dying + allocator->starts[edge->to].first_operand;
    VEC_FOR_EACH (phi, &mir_block(allocator->function, edge->to)->insts) {
        if (!inst_is_phi(phi))
            break;
        if (operand_is_of(inst_defs(phi)[0], edge->file))
            carry_phi(edge, phi, dying[0]);
        dying += inst_operand_count(phi);
    }
}

static EdgeCopy *own_edge_copy(Allocator *allocator, RegisterFile *file, BlockId from,
                               uint32_t successor) {
    BlockState *state = &file->blocks[from];
    if (!state->edges)
        state->edges =
            NEW_ARRAY(allocator->arena, EdgeCopy,
                      mir_block(allocator->function, from)->successors[file->graph].count);
    return &state->edges[successor];
}

static void find_edge_moves(const Edge *edge) {
    Allocator *allocator = edge->allocator;
    RegisterFile *file = edge->file;
    const Snapshot *exit = edge->only_phis ? &no_values : &file->blocks[edge->from].exit;
    VEC_FOR_EACH (held, exit)
        allocator->values[held->value].reg = held->reg;
    uint32_t first = file->moves.count;
    if (!edge->only_phis)
        carry_live_values(edge);
    carry_phis(edge);
    VEC_FOR_EACH (held, exit)
        allocator->values[held->value].reg = NO_REGISTER;
    if (first == file->moves.count)
        return;

    const IndexList *successors =
        &mir_block(allocator->function, edge->from)->successors[file->graph];
    EdgePlace place = file->graph == GRAPH_LOGICAL ? EDGE_MASKED : EDGE_SPLIT;
    if (successors->count == 1)
        place = EDGE_AT_SOURCE;
    else if (mir_block(allocator->function, edge->to)->predecessors[file->graph].count == 1)
        place = EDGE_AT_TARGET;
    *own_edge_copy(allocator, file, edge->from, index_list_find(successors, edge->to)) =
        (EdgeCopy){{first, file->moves.count - first}, place, edge->predecessor_index};
}

static void find_moves_into(Edge *edge) {
    const MirBlock *block = mir_block(edge->allocator->function, edge->to);
    const IndexList *predecessors = &block->predecessors[edge->file->graph];
    bool has_phis = block->insts.count && inst_is_phi(&block->insts.items[0]);
    if ((predecessors->count < 2 || edge->only_phis) && !has_phis)
        return;
    const Snapshot *entry = edge->only_phis ? &no_values : &edge->file->blocks[edge->to].entry;
    VEC_FOR_EACH (held, entry) {
        edge->wanted[held->value] = held->reg + 1;
        edge->wants_store[held->value] = held->stored;
    }
    for (uint32_t i = 0; i < predecessors->count; i++) {
        edge->from = predecessors->items[i];
        edge->predecessor_index = i;
        find_edge_moves(edge);
    }
    VEC_FOR_EACH (held, entry)
        edge->wanted[held->value] = 0;
}

const EdgeCopy *edge_copy(const RegisterFile *file, BlockId from, uint32_t successor) {
    const EdgeCopy *edges = file->blocks[from].edges;
    return edges && edges[successor].place != EDGE_NOWHERE ? &edges[successor] : NULL;
}

uint32_t edge_copy_point(const MirBlock *block, Graph graph) {
    const Inst *insts = block->insts.items;
    uint32_t point = block->insts.count;
    for (uint32_t i = point; graph == GRAPH_LOGICAL && i-- > 0;)
        if (insts[i].opcode == OP_LANES_BRANCH)
            return i;
    while (point > 0 && opcode_is(insts[point - 1].opcode, OPCODE_BRANCH))
        point--;
    return point;
}

// One of the two ways out of a block, seen through an empty block if it passes one.
typedef struct {
    EdgeCopy *copy; // NULL if it has no moves.
    bool may_hoist;
    FileSet reads;  // What must be intact before its copy.
    FileSet writes; // By its copy.
    FileSet holds;  // What must be intact after it.
} Way;

static bool only_forwards(const MirBlock *block, Graph graph) {
    return block->predecessors[graph].count == 1 && block->successors[graph].count == 1 &&
           (block->insts.count == 0 ||
            (block->insts.count == 1 && block->insts.items[0].opcode == OP_S_BRANCH));
}

static void add_snapshot(FileSet *set, const Snapshot *snapshot) {
    VEC_FOR_EACH (held, snapshot)
        set_add(set, held->reg);
}

static void find_accesses(const Allocator *allocator, const RegisterFile *file, BlockId target,
                          Way *way) {
    add_snapshot(&way->holds, &file->blocks[target].entry);
    for (uint32_t i = 0; way->copy && i < way->copy->moves.count; i++) {
        Move move = file->moves.items[way->copy->moves.first + i];
        if (!move.from_constant && location_is_register(move.from))
            set_add(&way->reads, move.from - file->first_register);
        if (location_is_register(move.to))
            set_add(&way->writes, move.to - file->first_register);
        else if (allocator->values[move.to - LOCATION_SPILLED].start ==
                 block_start(allocator, target))
            way->may_hoist = false; // The other way may still need what this phi was before.
    }
    way->reads = set_union(way->reads, set_without(way->holds, way->writes));
}

// Finds the way's copy, and returns the block that it leads to.
static BlockId follow_way(const Allocator *allocator, const RegisterFile *file, BlockId from,
                          uint32_t successor, Way *way) {
    const MirFunction *function = allocator->function;
    BlockId target = mir_block(function, from)->successors[file->graph].items[successor];
    if (edge_copy(file, from, successor)) {
        way->copy = &file->blocks[from].edges[successor];
        way->may_hoist = way->copy->place != EDGE_AT_TARGET;
    } else if (only_forwards(mir_block(function, target), file->graph) &&
               edge_copy(file, target, 0)) {
        way->copy = &file->blocks[target].edges[0];
        add_snapshot(&way->reads, &file->blocks[target].entry);
        target = mir_block(function, target)->successors[file->graph].items[0];
        way->may_hoist = target <= from || way->copy->moves.count <= MAX_HOISTED_MOVES;
    }
    // A way out of a loop is taken once, so its copies stay out if they have anywhere else to go.
    if (way->copy && way->copy->place != EDGE_MASKED &&
        mir_block(function, target)->loop_depth < mir_block(function, from)->loop_depth)
        way->may_hoist = false;
    return target;
}

static FileSet branch_operands(const MirBlock *block, const RegisterFile *file) {
    FileSet read = {0};
    for (uint32_t i = edge_copy_point(block, file->graph); i < block->insts.count; i++) {
        const Inst *inst = &block->insts.items[i];
        for (uint32_t j = 0; j < inst_operand_count(inst); j++)
            if (inst->operands[j].kind == file->kind)
                set_add_range(&read, inst->operands[j].reg - file->first_register,
                              inst->operands[j].dwords);
    }
    return read;
}

static void hoist_copies(Allocator *allocator, RegisterFile *file, BlockId from) {
    Way ways[2] = {0};
    BlockId targets[2];
    for (unsigned i = 0; i < 2; i++)
        targets[i] = follow_way(allocator, file, from, i, &ways[i]);
    if (!ways[0].may_hoist && !ways[1].may_hoist)
        return;
    for (unsigned i = 0; i < 2; i++)
        find_accesses(allocator, file, targets[i], &ways[i]);
    FileSet branch_reads = branch_operands(mir_block(allocator->function, from), file);

    // The first may become harmless once the second has run, so it gets two turns.
    bool any_hoisted = false;
    for (unsigned turn = 0; turn < 3; turn++) {
        unsigned index = turn % 2;
        Way *way = &ways[index];
        if (!way->may_hoist || sets_meet(&way->writes, &ways[!index].reads) ||
            sets_meet(&way->writes, &branch_reads))
            continue;
        MoveRun moves = way->copy->moves;
        way->copy->place = EDGE_HOISTED;
        *own_edge_copy(allocator, file, from, index) =
            (EdgeCopy){.moves = moves, .place = EDGE_AT_SOURCE};
        way->reads = way->holds;
        way->may_hoist = false;
        if (!any_hoisted)
            file->blocks[from].first_edge = (uint8_t)index;
        any_hoisted = true;
    }
}

void reconcile_edges(Allocator *allocator, RegisterFile *file) {
    const MirFunction *function = allocator->function;
    if (function->blocks.count == 1)
        return;
    Edge edge = {
        .allocator = allocator, .file = file, .only_phis = !file->has_wanderers && !file->spiller};
    if (!edge.only_phis) {
        edge.wanted = NEW_ARRAY(allocator->arena, uint16_t, allocator->value_count);
        edge.wants_store = NEW_UNINITIALISED(allocator->arena, bool, allocator->value_count);
    }
    for (edge.to = 0; edge.to < function->blocks.count; edge.to++) {
        mir_prefetch_ahead(function, edge.to, FORWARDS);
        find_moves_into(&edge);
    }
    for (BlockId id = 0; id < function->blocks.count; id++)
        if (mir_block(function, id)->successors[file->graph].count == 2)
            hoist_copies(allocator, file, id);
}

// When a file is full, the value that is needed last leaves it. A value is stored at most once on
// any path, where it is first evicted, or before the loop if it does not change in there. A store
// under a partial exec mask serves only the lanes that pass it, which is why VGPRs follow the
// logical graph: the other lanes store the value on their own edges. Constants are made again.
#include "regalloc/spill.h"

#include "regalloc/walker.h"

#include <stdlib.h>

// A use beyond the end of a loop is further off than any use within it.
#define DISTANCE_OF_LOOP_EXIT (UINT64_C(1) << 32)

enum {
    CONSTANT_APPEAL_FACTOR = 8,
    // Registers left free in a loop, since its tuples will not pack perfectly.
    LOOP_HEADROOM = 2,
};

typedef struct {
    BlockId header;
    BlockId last;
    uint32_t parent; // Loops are numbered from 1.
    uint32_t peak;
} Loop;

typedef struct {
    uint32_t first_use;
    uint32_t constant;
    bool is_constant;
    bool read_in_tuple;
    uint16_t header_register;
    uint32_t header_loop;   // The last loop that started with it in header_register.
    uint32_t stored_before; // A loop, or 0.
    Position memory_start;  // When its slot is in use. The end is 0 if it has none.
    Position memory_end;
    Position known_until; // How long next_use stays true.
    uint64_t next_use;
} SpillFacts;

typedef struct {
    const MirBlock *target;
    uint32_t predecessor_index;
} PhiEdge;

typedef VEC(PhiEdge) PhiEdgeList;

typedef struct Spiller {
    PhiEdgeList *phi_edges; // For each block, those that leave it.
    SpillFacts *facts;      // For each value, and one more.
    Position *uses;         // In order, for one value after another.
    VEC(Loop) loops;
    uint32_t *loop_of; // For each block, the innermost.
    uint32_t *marks;   // For each value.
    uint32_t mark;
    SourcePos *origins; // For each temporary, for reports.
} Spiller;

static void find_loops(Allocator *allocator, const RegisterFile *file, Spiller *spiller) {
    const MirFunction *function = allocator->function;
    spiller->loop_of = NEW_ARRAY(allocator->arena, uint32_t, function->blocks.count);
    vec_push(allocator->arena, &spiller->loops, (Loop){.last = NOT_FOUND});
    uint32_t current = 0;
    for (BlockId id = 0; id < function->blocks.count; id++) {
        while (spiller->loops.items[current].last < id)
            current = spiller->loops.items[current].parent;
        Loop loop = {.header = id, .parent = current};
        bool is_header = false;
        VEC_FOR_EACH (predecessor, &mir_block(function, id)->predecessors[file->graph]) {
            is_header |= *predecessor >= id;
            loop.last = MAX(loop.last, *predecessor);
        }
        if (is_header) {
            current = spiller->loops.count;
            vec_push(allocator->arena, &spiller->loops, loop);
        }
        spiller->loop_of[id] = current;
        Loop *inner = &spiller->loops.items[current];
        inner->peak = MAX(inner->peak, file->blocks[id].peak);
    }
    for (uint32_t i = spiller->loops.count; i-- > 1;) {
        Loop *parent = &spiller->loops.items[spiller->loops.items[i].parent];
        parent->peak = MAX(parent->peak, spiller->loops.items[i].peak);
    }
}

// The first sweep counts the uses in first_use, and the second takes it back down as it fills in.
static void note_use(const Allocator *allocator, const RegisterFile *file, Spiller *spiller,
                     Operand source, Position position) {
    if (!operand_is_of(source, file) || !operand_reads_temp(source))
        return;
    SpillFacts *facts = &spiller->facts[first_value(allocator, source)];
    for (unsigned i = 0; i < source.dwords; i++) {
        facts[i].read_in_tuple |= source.dwords > 1;
        if (spiller->uses)
            spiller->uses[--facts[i].first_use] = position;
        else
            facts[i].first_use++;
    }
}

static void list_phi_edges(const Allocator *allocator, const RegisterFile *file, Spiller *spiller) {
    const MirFunction *function = allocator->function;
    spiller->phi_edges = NEW_ARRAY(allocator->arena, PhiEdgeList, function->blocks.count);
    VEC_FOR_EACH (target, &function->blocks) {
        const IndexList *predecessors = &target->predecessors[file->graph];
        if (target->insts.count && inst_is_phi(&target->insts.items[0]))
            for (uint32_t i = 0; i < predecessors->count; i++)
                vec_push(allocator->arena, &spiller->phi_edges[predecessors->items[i]],
                         (PhiEdge){target, i});
    }
}

static void note_phi_uses(const Allocator *allocator, const RegisterFile *file, Spiller *spiller,
                          BlockId id) {
    VEC_FOR_EACH (edge, &spiller->phi_edges[id]) {
        VEC_FOR_EACH (phi, &edge->target->insts) {
            if (!inst_is_phi(phi))
                break;
            if (operand_is_of(inst_defs(phi)[0], file))
                note_use(allocator, file, spiller, inst_sources(phi)[edge->predecessor_index],
                         block_end(allocator, id) - 1);
        }
    }
}

static void sweep_uses(const Allocator *allocator, const RegisterFile *file, Spiller *spiller) {
    for (BlockId id = allocator->function->blocks.count; id-- > 0;) {
        const InstList *insts = &mir_block(allocator->function, id)->insts;
        note_phi_uses(allocator, file, spiller, id);
        for (uint32_t i = insts->count; i-- > 0;) {
            const Inst *inst = &insts->items[i];
            if (inst_is_phi(inst))
                break;
            for (uint32_t j = inst->def_count; j < inst_operand_count(inst); j++)
                note_use(allocator, file, spiller, inst->operands[j],
                         block_start(allocator, id) + 2 * i + 1);
        }
    }
}

static bool is_plain_move(const Inst *inst) {
    return (inst->opcode == OP_S_MOV_B32 || inst->opcode == OP_S_MOV_B64 ||
            inst->opcode == OP_V_MOV_B32) &&
           inst->encoding <= ENCODING_E32 && !inst_sources(inst)[0].modifiers;
}

static void note_constants(const Allocator *allocator, const RegisterFile *file, Spiller *spiller,
                           const Inst *inst) {
    if (!opcode_is_transfer(inst->opcode) && !is_plain_move(inst))
        return;
    for (Pieces pieces = {.inst = inst}; next_piece(&pieces);) {
        Operand result = inst_defs(inst)[pieces.def];
        Operand source = inst_sources(inst)[pieces.source];
        if (!operand_is_of(result, file))
            continue;
        SpillFacts *facts = &spiller->facts[first_value(allocator, result) + pieces.def_offset];
        for (unsigned i = 0; i < pieces.dwords; i++) {
            unsigned dword = pieces.source_offset + i;
            if (operand_is_constant(source)) {
                facts[i].is_constant = true;
                facts[i].constant = operand_part(source, dword, 1).constant.low;
            } else if (operand_is_of(source, file)) {
                const SpillFacts *copied = &spiller->facts[first_value(allocator, source) + dword];
                facts[i].is_constant = copied->is_constant;
                facts[i].constant = copied->constant;
            }
        }
    }
}

Spiller *new_spiller(Allocator *allocator, const RegisterFile *file) {
    Spiller *spiller = NEW(allocator->arena, Spiller);
    spiller->facts = NEW_ARRAY(allocator->arena, SpillFacts, allocator->value_count + 1);
    spiller->marks = NEW_ARRAY(allocator->arena, uint32_t, allocator->value_count);
    find_loops(allocator, file, spiller);
    list_phi_edges(allocator, file, spiller);
    sweep_uses(allocator, file, spiller);
    for (DwordId value = 1; value <= allocator->value_count; value++)
        spiller->facts[value].first_use += spiller->facts[value - 1].first_use;
    spiller->uses = NEW_UNINITIALISED(allocator->arena, Position,
                                      spiller->facts[allocator->value_count].first_use);
    sweep_uses(allocator, file, spiller);
    spiller->origins = NEW_ARRAY(allocator->arena, SourcePos, allocator->function->temps.count);
    VEC_FOR_EACH (block, &allocator->function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            note_constants(allocator, file, spiller, inst);
            for (uint32_t i = 0; i < inst->def_count; i++)
                if (operand_is_of(inst_defs(inst)[i], file))
                    spiller->origins[inst_defs(inst)[i].temp] = inst->position;
        }
    }
    return spiller;
}

static Position first_use_from(const Spiller *spiller, DwordId value, Position from) {
    uint32_t low = spiller->facts[value].first_use;
    uint32_t end = spiller->facts[value + 1].first_use;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (spiller->uses[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end ? spiller->uses[low] : NEVER;
}

// A position, as if each loop around the present block ran once more after this iteration.
static uint64_t find_next_use(const Walker *walker, DwordId value, Position next_in_layout) {
    const Spiller *spiller = walker->file->spiller;
    uint64_t exits = 0;
    for (uint32_t index = spiller->loop_of[walker->block]; index;
         index = spiller->loops.items[index].parent, exits += DISTANCE_OF_LOOP_EXIT) {
        const Loop *loop = &spiller->loops.items[index];
        Position start = block_start(walker->allocator, loop->header);
        Position end = block_end(walker->allocator, loop->last);
        if (next_in_layout < end)
            break;
        Position again = first_use_from(spiller, value, start);
        if (walker->values[value].start < start && again < end)
            return exits + end + (again - start);
    }
    return exits + next_in_layout;
}

static inline uint64_t use_distance(const Walker *walker, DwordId value) {
    SpillFacts *facts = &walker->file->spiller->facts[value];
    if (facts->known_until <= walker->now) {
        Position next = first_use_from(walker->file->spiller, value, walker->now + 1);
        facts->next_use = find_next_use(walker, value, next);
        facts->known_until = MIN(next, block_end(walker->allocator, walker->block));
    }
    return facts->next_use - walker->now;
}

uint64_t spill_appeal(Walker *walker, DwordId value) {
    uint64_t distance = use_distance(walker, value);
    if (walker->file->spiller->facts[value].is_constant)
        return distance * CONSTANT_APPEAL_FACTOR;
    return walker->values[value].stored ? 2 * distance : distance;
}

bool is_read_in_tuple(const Walker *walker, DwordId value) {
    return walker->file->spiller && walker->file->spiller->facts[value].read_in_tuple;
}

bool are_next_read_together(const Walker *walker, DwordId a, DwordId b) {
    return use_distance(walker, a) == use_distance(walker, b);
}

unsigned register_at_loop_start(const Walker *walker, DwordId value) {
    const Spiller *spiller = walker->file->spiller;
    if (!spiller || !spiller->facts[value].header_loop ||
        spiller->loops.items[spiller->facts[value].header_loop].last < walker->block)
        return NO_REGISTER;
    return spiller->facts[value].header_register;
}

bool is_spilled_as_constant(const RegisterFile *file, DwordId value, uint32_t *bits) {
    *bits = file->spiller ? file->spiller->facts[value].constant : 0;
    return file->spiller && file->spiller->facts[value].is_constant;
}

bool is_stored_before_loop(const RegisterFile *file, DwordId value, BlockId block) {
    const Spiller *spiller = file->spiller;
    if (!spiller || !spiller->facts[value].stored_before)
        return false;
    const Loop *loop = &spiller->loops.items[spiller->facts[value].stored_before];
    return loop->header <= block && block <= loop->last;
}

Location spill_location(const Allocator *allocator, const RegisterFile *file, DwordId value,
                        Position position) {
    CHECK(mir_failure(allocator->function), file->spiller);
    SpillFacts *facts = &file->spiller->facts[value];
    if (!facts->memory_end) {
        facts->memory_start = allocator->values[value].start;
        facts->memory_end = allocator->values[value].end;
    }
    facts->memory_start = MIN(facts->memory_start, position);
    facts->memory_end = MAX(facts->memory_end, position);
    return LOCATION_SPILLED + value;
}

Move fetch_value(const Allocator *allocator, const RegisterFile *file, DwordId value, unsigned reg,
                 Location to) {
    uint32_t bits;
    if (reg != NO_REGISTER)
        return (Move){to, file->first_register + reg, false};
    if (is_spilled_as_constant(file, value, &bits))
        return (Move){to, bits, true};
    return (Move){to, spill_location(allocator, file, value, allocator->values[value].start),
                  false};
}

// Has the edges into the outermost loop that does not define the value store it, if there is one.
static bool store_before_loop(const Walker *walker, DwordId value) {
    Spiller *spiller = walker->file->spiller;
    uint32_t outermost = 0;
    for (uint32_t index = spiller->loop_of[walker->block];
         index && walker->values[value].start <
                      block_start(walker->allocator, spiller->loops.items[index].header);
         index = spiller->loops.items[index].parent)
        outermost = index;
    // Blocks of an earlier loop may count on this entry, so there is only one for each value.
    if (!outermost || spiller->facts[value].stored_before)
        return false;
    spiller->facts[value].stored_before = outermost;
    return true;
}

void spill_value(Walker *walker, DwordId value, unsigned origin) {
    RegisterFile *file = walker->file;
    if (file->spiller->facts[value].is_constant || walker->values[value].stored)
        return;
    Location home = spill_location(walker->allocator, file, value, walker->now);
    if (!is_stored_before_loop(file, value, walker->block) && !store_before_loop(walker, value) &&
        !walker->at_block_entry)
        vec_push(walker->allocator->arena, &file->moves,
                 (Move){home, file->first_register + origin, false});
}

void drop_value(Walker *walker, DwordId value) {
    unsigned reg = walker->values[value].reg;
    release_value(walker, value);
    spill_value(walker, value, reg);
}

// What another path has spilled stays spilled, unless this block is about to read it.
static void agree_with(Walker *walker, const Snapshot *other) {
    Spiller *spiller = walker->file->spiller;
    spiller->mark++;
    VEC_FOR_EACH (held, other) {
        spiller->marks[held->value] = spiller->mark;
        if (walker->values[held->value].reg != NO_REGISTER)
            walker->values[held->value].stored &= held->stored;
    }
    uint64_t length = block_end(walker->allocator, walker->block) - walker->now;
    BITSET_FOR_EACH (reg, walker->occupied.words, FILE_SIZE) {
        DwordId value = walker->holders[reg];
        if (spiller->marks[value] != spiller->mark && use_distance(walker, value) > length)
            drop_value(walker, value);
    }
}

static const Loop *loop_entered(const Walker *walker) {
    const Spiller *spiller = walker->file->spiller;
    uint32_t index = spiller->loop_of[walker->block];
    return index && spiller->loops.items[index].header == walker->block
               ? &spiller->loops.items[index]
               : NULL;
}

static bool only_passes_through(const Walker *walker, const Loop *loop, DwordId value) {
    return first_use_from(walker->file->spiller, value, walker->now) >=
           block_end(walker->allocator, loop->last);
}

// How many more registers the loop needs than there are, if all that it reads is to be in one.
static int loop_excess(const Walker *walker, const Loop *loop) {
    const Allocator *allocator = walker->allocator;
    int excess = (int)loop->peak - (int)set_count(&walker->file->allowed);
    FOR_EACH_LIVE (live, &allocator->liveness, live_into(allocator, walker->file, walker->block)) {
        if (allocator->function->temps.items[live.temp].file != walker->file->kind)
            continue;
        for (DwordMask dwords = live.dwords; dwords; dwords &= dwords - 1) {
            DwordId value = allocator->temps[live.temp].first_value + trailing_zeros(dwords);
            excess -= walker->values[value].reg == NO_REGISTER &&
                      only_passes_through(walker, loop, value);
        }
    }
    return excess;
}

static void make_room_for_loop(Walker *walker, const Loop *loop) {
    int excess = loop_excess(walker, loop);
    for (excess += excess > 0 ? LOOP_HEADROOM : 0; excess > 0; excess--) {
        DwordId best = 0;
        uint64_t best_appeal = 0;
        BITSET_FOR_EACH (reg, walker->occupied.words, FILE_SIZE) {
            DwordId value = walker->holders[reg];
            if (use_distance(walker, value) >= DISTANCE_OF_LOOP_EXIT &&
                spill_appeal(walker, value) > best_appeal) {
                best = value;
                best_appeal = spill_appeal(walker, value);
            }
        }
        if (!best)
            return;
        drop_value(walker, best);
    }
}

// What lives across a call in the loop would otherwise leave its register and come back each round.
static void shelter_from_calls(Walker *walker) {
    const FileSet *clobbered = &walker->file->clobbered;
    FileSet exposed = set_common(walker->occupied, *clobbered);
    BITSET_FOR_EACH (reg, exposed.words, FILE_SIZE) {
        DwordId first = walker->holders[reg];
        if (!first || walker->values[first].end <= walker->next_call)
            continue;
        unsigned width = 1;
        while (reg + width < FILE_SIZE && walker->holders[reg + width] == first + width &&
               walker->values[first + width].temp == walker->values[first].temp)
            width++;
        unsigned base = find_free_window(walker, first, width, clobbered);
        for (unsigned i = 0; i < width && base != NO_REGISTER; i++) {
            release_value(walker, first + i);
            put_value(walker, first + i, base + i);
            walker->file->has_wanderers = true;
        }
    }
}

void spill_before_phis(Walker *walker) {
    const RegisterFile *file = walker->file;
    const MirBlock *block = mir_block(walker->allocator->function, walker->block);
    VEC_FOR_EACH (predecessor, &block->predecessors[file->graph])
        if (*predecessor < walker->block)
            agree_with(walker, &file->blocks[*predecessor].exit);
    const Loop *loop = loop_entered(walker);
    if (loop)
        make_room_for_loop(walker, loop);
    if (loop && walker->next_call < block_end(walker->allocator, loop->last))
        shelter_from_calls(walker);
}

static void reload_for_loop(Walker *walker, const Loop *loop, LiveTemp live) {
    static const FileSet none;
    DwordId first = walker->allocator->temps[live.temp].first_value + trailing_zeros(live.dwords);
    unsigned width = count_ones(live.dwords);
    if (live.dwords >> trailing_zeros(live.dwords) != low_bits(width))
        return;
    for (unsigned i = 0; i < width; i++)
        if (walker->values[first + i].reg != NO_REGISTER ||
            only_passes_through(walker, loop, first + i))
            return;
    unsigned base = find_free_window(walker, first, width, &none);
    for (unsigned i = 0; i < width && base != NO_REGISTER; i++) {
        put_value(walker, first + i, base + i);
        walker->values[first + i].stored = true;
    }
}

void reload_after_phis(Walker *walker) {
    const Allocator *allocator = walker->allocator;
    const Loop *loop = loop_entered(walker);
    if (!loop)
        return;
    if (loop_excess(walker, loop) <= 0)
        FOR_EACH_LIVE (live, &allocator->liveness,
                       live_into(allocator, walker->file, walker->block))
            if (allocator->function->temps.items[live.temp].file == walker->file->kind)
                reload_for_loop(walker, loop, live);
    Spiller *spiller = walker->file->spiller;
    BITSET_FOR_EACH (reg, walker->occupied.words, FILE_SIZE) {
        spiller->facts[walker->holders[reg]].header_register = (uint16_t)reg;
        spiller->facts[walker->holders[reg]].header_loop = spiller->loop_of[walker->block];
    }
}

// The spilled dwords of a temporary, which get neighbouring slots so that they can move together.
typedef struct {
    DwordId first;
    unsigned width;
    Position start;
    Position end;
} SpilledRun;

static int compare_by_start(const void *left, const void *right) {
    const SpilledRun *a = left;
    const SpilledRun *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static int compare_by_end(const void *left, const void *right) {
    const SpilledRun *a = left;
    const SpilledRun *b = right;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

typedef VEC(SpilledRun) SpilledRuns;

static SpilledRuns find_spilled_runs(const Allocator *allocator, const Spiller *spiller) {
    SpilledRuns runs = {0};
    for (DwordId value = 1; value < allocator->value_count; value++) {
        const SpillFacts *facts = &spiller->facts[value];
        if (!facts->memory_end)
            continue;
        if (!spiller->facts[value - 1].memory_end ||
            allocator->values[value - 1].temp != allocator->values[value].temp)
            vec_push(allocator->arena, &runs, (SpilledRun){value, 0, NEVER, 0});
        SpilledRun *run = &vec_last(&runs);
        run->width++;
        run->start = MIN(run->start, facts->memory_start);
        run->end = MAX(run->end, facts->memory_end);
    }
    return runs;
}

void assign_spill_slots(Allocator *allocator, RegisterFile *file) {
    SpilledRuns runs = find_spilled_runs(allocator, file->spiller);
    if (runs.count == 0)
        return;
    if (!allocator->homes)
        allocator->homes = NEW_ARRAY(allocator->arena, uint32_t, allocator->value_count);
    SpilledRun *by_end = arena_copy(allocator->arena, runs.items, runs.count * sizeof(SpilledRun));
    qsort(runs.items, runs.count, sizeof(SpilledRun), compare_by_start);
    qsort(by_end, runs.count, sizeof(SpilledRun), compare_by_end);

    IndexList vacant[MAX_TUPLE_DWORDS + 1] = {0}; // By width.
    const SpilledRun *ending = by_end;
    VEC_FOR_EACH (run, &runs) {
        for (; ending->end < run->start; ending++)
            vec_push(allocator->arena, &vacant[ending->width], allocator->homes[ending->first]);
        uint32_t slot = file->spill_slots;
        if (vacant[run->width].count)
            slot = vec_pop(&vacant[run->width]);
        else
            file->spill_slots += run->width;
        for (unsigned i = 0; i < run->width; i++)
            allocator->homes[run->first + i] = slot + i;
        SourcePos origin = file->spiller->origins[allocator->values[run->first].temp];
        vec_push(allocator->function->arena, &allocator->function->spills,
                 (SpilledValue){origin, (uint8_t)file->kind, (uint8_t)run->width});
    }
}

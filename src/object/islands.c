// Branch relaxation. A branch reaches 128 KiB, so a function with a longer one is cut into
// segments of half that, and the branch hops from cut to cut:
//
//       s_cbranch_execz hop       ; was: s_cbranch_execz far
//       ...
//       s_branch onward           ; the island, at a cut
//   hop:
//       s_branch far
//   onward:
//
// Unlike a jump through s_setpc_b64, this needs no register and leaves SCC alone, so it can be done
// last, with exact sizes. More instructions only widen the distances that hazards need; the one
// hazard that a branch creates is cleared in the island. The other half of the reach is room for
// the islands, each of which can serve about 16,000 targets.
#include "object/layout.h"

#include "isa/encoding.h"

enum {
    SEGMENT_WORDS = 1 << 14,
    CLAUSE_LENGTH_MASK = 0x3F,
};

typedef struct {
    uint32_t run; // The island goes before this run.
    VEC(Run) hops;
} Cut;

typedef struct {
    Layout *layout;
    Arena *arena;
    VEC(Run) runs; // The layout's, split at the cuts.
    VEC(Cut) cuts; // Cut i lies between segments i and i + 1.
    uint32_t *label_segments;
    IndexList branch_segments;
    IntMap hop_labels; // From a cut and a final target.
} Islands;

static uint32_t inst_words(const MirFunction *function, const Inst *original) {
    Inst storage;
    uint32_t words[MAX_INST_WORDS];
    const Inst *inst = machine_inst(function, original, &storage);
    return inst ? encode_inst(function->chip, inst, words) : 0;
}

// Ends the last run before its instruction `inst`, and starts one there.
static void cut_before(Islands *islands, Inst *inst) {
    Run *head = &vec_last(&islands->runs);
    uint32_t kept = (uint32_t)(inst - head->insts);
    Run tail = {
        .label = islands->layout->label_count++, .count = head->count - kept, .insts = inst};
    head->count = kept;
    vec_push(islands->arena, &islands->cuts, (Cut){.run = islands->runs.count});
    vec_push(islands->arena, &islands->runs, tail);
}

static void cut_into_segments(Islands *islands) {
    const Layout *layout = islands->layout;
    uint32_t segment_start = 0;
    VEC_FOR_EACH (run, &layout->runs) {
        vec_push(islands->arena, &islands->runs, *run);
        islands->label_segments[run->label] = islands->cuts.count;
        uint32_t word = layout->label_words[run->label];
        uint32_t left_in_clause = 0;
        for (uint32_t i = 0; i < run->count; i++) {
            Inst *inst = &run->insts[i];
            uint32_t size = inst_words(layout->function, inst);
            if (size == 0)
                continue;
            bool attached = left_in_clause > 0 || (inst->flags & INST_BUNDLED);
            if (!attached && word - segment_start >= SEGMENT_WORDS) {
                cut_before(islands, inst);
                segment_start = word;
            }
            left_in_clause -= left_in_clause > 0;
            if (inst->opcode == OP_S_CLAUSE)
                left_in_clause = (inst_sources(inst)[0].constant.low & CLAUSE_LENGTH_MASK) + 1;
            if (branch_target(inst))
                vec_push(islands->arena, &islands->branch_segments, islands->cuts.count);
            word += size;
        }
    }
}

static Run new_run(Islands *islands, Inst inst) {
    return (Run){.label = islands->layout->label_count++,
                 .count = 1,
                 .insts = arena_copy(islands->arena, &inst, sizeof inst)};
}

static Run new_jump(Islands *islands, Label target) {
    Operand operand = operand_block(target);
    return new_run(islands, mir_new_inst(islands->layout->function, OP_S_BRANCH, 0, 1, &operand));
}

// Leads a branch in `segment` to its target, until it joins a chain that is already there.
static void route(Islands *islands, Operand *link, uint32_t segment) {
    Label target = link->target.index;
    uint32_t goal = islands->label_segments[target];
    while (segment != goal) {
        uint32_t cut = segment < goal ? segment++ : --segment;
        uint32_t *known =
            int_map_slot(islands->arena, &islands->hop_labels, (uint64_t)cut << 32 | target);
        if (*known) {
            *link = operand_block(*known);
            return;
        }
        Run hop = new_jump(islands, target);
        vec_push(islands->arena, &islands->cuts.items[cut].hops, hop);
        *known = hop.label;
        *link = operand_block(hop.label);
        link = branch_target(hop.insts);
    }
}

static void append_island(Islands *islands, const Cut *cut) {
    Layout *layout = islands->layout;
    if (cut->hops.count == 0)
        return;
    // On gfx10.1, a branch between LDS and vector memory accesses needs this wait.
    if (chip_has(layout->function->chip, FEATURE_BUG_LDS_BRANCH_VMEM)) {
        Operand operands[] = {operand_physical(REG_NULL, 1), operand_constant(0)};
        Inst wait = mir_new_inst(layout->function, OP_S_WAITCNT_VSCNT, 0, 2, operands);
        vec_push(islands->arena, &layout->runs, new_run(islands, wait));
    }
    vec_push(islands->arena, &layout->runs, new_jump(islands, islands->runs.items[cut->run].label));
    VEC_FOR_EACH (hop, &cut->hops)
        vec_push(islands->arena, &layout->runs, *hop);
}

void add_branch_islands(Layout *layout) {
    Islands islands = {.layout = layout, .arena = layout->function->scratch};
    islands.label_segments = NEW_ARRAY(islands.arena, uint32_t, layout->label_count);
    cut_into_segments(&islands);

    for (uint32_t i = 0; i < layout->branches.count; i++) {
        const Branch *branch = &layout->branches.items[i];
        if (words_crossed(layout, branch) >= SEGMENT_WORDS)
            route(&islands, branch_target(branch->inst), islands.branch_segments.items[i]);
    }

    layout->runs.count = 0;
    uint32_t next_cut = 0;
    for (uint32_t i = 0; i < islands.runs.count; i++) {
        if (next_cut < islands.cuts.count && islands.cuts.items[next_cut].run == i)
            append_island(&islands, &islands.cuts.items[next_cut++]);
        vec_push(islands.arena, &layout->runs, islands.runs.items[i]);
    }
}

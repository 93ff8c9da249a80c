// Branch relaxation for a kernel with very many long branches, where chains of islands would grow
// with their number times their length. Each branch that goes far gets a jump of its own:
//
//       s_cbranch_execz hop       ; was: s_cbranch_execz far
//       s_branch onward
//   hop:
//       s_getpc_b64 s[20:21]
//       s_add_u32 s20, s20, distance
//       s_addc_u32 s21, s21, sign
//       s_setpc_b64 s[20:21]
//   onward:
//
// This takes two SGPRs that nothing else uses, and overwrites SCC, which in wavelc's own code is
// never live across a branch.
#include "object/layout.h"

#include "regalloc/limits.h"

enum {
    // A branch grows to at most nine words, so one that is shorter than this stays within reach.
    FAR_WORDS = 3 << 10,
    WORDS_PER_HOP = 16, // Islands are better while they add less than one word for so many.
    ISLAND_DISTANCE = 1 << 14,
};

static unsigned first_free_pair(const Layout *layout) {
    return (unsigned)round_up(layout->registers.sgprs, 2);
}

bool prefers_far_jumps(const Layout *layout) {
    const MirFunction *function = layout->function;
    if (!function->is_kernel || function->foreign || function->has_inline_asm ||
        layout->has_calls ||
        first_free_pair(layout) + 2 >
            find_register_limits(function->chip, &function->global->attributes).sgprs)
        return false;
    // Branches to one target share their hops.
    uint32_t *hops = NEW_ARRAY(function->scratch, uint32_t, layout->label_count);
    uint64_t total = 0;
    VEC_FOR_EACH (branch, &layout->branches) {
        uint32_t *known = &hops[branch->target];
        uint32_t needed = MAX(*known, words_crossed(layout, branch) / ISLAND_DISTANCE);
        total += needed - *known;
        *known = needed;
    }
    return total * WORDS_PER_HOP > layout->words.count;
}

static Run new_run(Layout *layout, InstList insts) {
    return (Run){.label = layout->label_count++, .count = insts.count, .insts = insts.items};
}

static Run new_far_jump(Layout *layout, Label target, bool goes_back) {
    MirFunction *function = layout->function;
    Operand pair = operand_physical(REG_SGPR0 + first_free_pair(layout), 2);
    Operand low = operand_part(pair, 0, 1);
    Operand high = operand_part(pair, 1, 1);
    InstList insts = {0};
    MIR_EMIT(function, &insts, OP_S_GETPC_B64, 1, pair);
    if (chip_has(function->chip, FEATURE_BUG_GETPC_ZERO_EXTENDS))
        MIR_EMIT(function, &insts, OP_S_SEXT_I32_I16, 1, high, high);
    // Like the distance that will take its place, this constant needs a literal.
    Operand *distance = &inst_sources(
        MIR_EMIT(function, &insts, OP_S_ADD_U32, 1, low, low, operand_constant(FAR_WORDS)))[1];
    MIR_EMIT(function, &insts, OP_S_ADDC_U32, 1, high, high,
             operand_constant(goes_back ? UINT32_MAX : 0));
    MIR_EMIT(function, &insts, OP_S_SETPC_B64, 0, pair);
    Run run = new_run(layout, insts);
    vec_push(function->scratch, &layout->far_jumps, (FarJump){run.label, target, distance});
    return run;
}

// Appends the jump for the branch that ends the last run, and returns the run that is to follow.
static Run append_far_jump(Layout *layout, const Branch *branch) {
    MirFunction *function = layout->function;
    Label target = branch->target;
    Run jump = new_far_jump(layout, target, layout->label_words[target] < branch->word);
    Run onward = new_run(layout, (InstList){0});
    *branch_target(branch->inst) = operand_block(jump.label);
    InstList skip = {0};
    MIR_EMIT(function, &skip, OP_S_BRANCH, 0, operand_block(onward.label));
    if (branch->inst->opcode != OP_S_BRANCH)
        vec_push(function->scratch, &layout->runs, new_run(layout, skip));
    vec_push(function->scratch, &layout->runs, jump);
    return onward;
}

void add_far_jumps(Layout *layout) {
    Arena *scratch = layout->function->scratch;
    uint32_t run_count = layout->runs.count;
    const Run *runs = arena_copy(scratch, layout->runs.items, run_count * sizeof(Run));
    const Branch *next_branch = layout->branches.items;
    layout->runs.count = 0;
    for (const Run *run = runs; run < runs + run_count; run++) {
        vec_push(scratch, &layout->runs, *run);
        for (uint32_t i = 0; i < run->count; i++) {
            const Branch *branch = branch_target(&run->insts[i]) ? next_branch++ : NULL;
            if (!branch || words_crossed(layout, branch) < FAR_WORDS)
                continue;
            uint32_t left = run->count - i - 1;
            vec_last(&layout->runs).count -= left;
            Run onward = append_far_jump(layout, branch);
            onward.insts = &run->insts[i + 1];
            onward.count = left;
            vec_push(scratch, &layout->runs, onward);
        }
    }
}

void aim_far_jumps(Layout *layout) {
    bool extends = chip_has(layout->function->chip, FEATURE_BUG_GETPC_ZERO_EXTENDS);
    VEC_FOR_EACH (jump, &layout->far_jumps) {
        uint32_t origin = layout->label_words[jump->start] + 1; // What s_getpc_b64 gives.
        uint32_t *literal = &layout->words.items[origin + extends + 1];
        CHECK(mir_failure(layout->function), *literal == FAR_WORDS);
        *literal = (layout->label_words[jump->target] - origin) * WORD_BYTES;
        *jump->distance = operand_constant(*literal);
    }
}

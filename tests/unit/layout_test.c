// Lays out functions with random branches, and follows each branch through the decoded words.
#include "isa/encoding.h"
#include "object/layout.h"
#include "random_inst.h"

#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    const char *chip;
    uint32_t block_count;
    uint32_t most_filler; // Instructions in a block.
    uint32_t reach;       // In blocks.
    uint8_t log2_align;   // Of every eighth block.
} Shape;

// Each block starts by moving its number to s0, and ends in a branch to targets[its number].
static void fill_function(MirFunction *function, const Shape *shape, uint32_t *targets) {
    uint64_t state = shape->block_count;
    for (uint32_t id = 0; id < shape->block_count; id++) {
        MirBlock *block = mir_block(function, mir_new_block(function));
        block->log2_align = id % 8 == 0 ? shape->log2_align : 0;
        MIR_EMIT(function, &block->insts, OP_S_MOV_B32, 1, operand_physical(0, 1),
                 operand_constant(id));
        for (uint32_t left = random_below(&state, shape->most_filler); left > 0; left--) {
            if (left % 16 == 8)
                MIR_EMIT(function, &block->insts, OP_S_CLAUSE, 0, operand_constant(6));
            else
                MIR_EMIT(function, &block->insts, OP_S_SLEEP, 0, operand_constant(1));
        }
        uint32_t lowest = id - MIN(id, shape->reach);
        uint32_t end = MIN(id + shape->reach, shape->block_count);
        targets[id] = lowest + random_below(&state, end - lowest);
        MIR_EMIT(function, &block->insts, OP_S_CBRANCH_SCC0, 0, operand_block(targets[id]));
    }
    MIR_EMIT(function, &vec_last(&function->blocks).insts, OP_S_ENDPGM, 0, operand_constant(0));
}

typedef struct {
    Opcode opcode;
    int32_t constant;
    uint32_t next;
} Decoded;

static Decoded decode_at(const Layout *layout, uint32_t word) {
    assert_in_range(word, 0, layout->words.count - 1);
    InstBuffer decoded[2];
    unsigned size = decode_inst(layout->function->chip, layout->words.items + word,
                                layout->words.count - word, decoded);
    assert_int_not_equal(size, 0);
    const Inst *inst = &decoded[0].inst;
    int32_t constant = inst->source_count ? (int32_t)inst_sources(inst)[0].constant.low : 0;
    if (opcode_is(inst->opcode, OPCODE_BRANCH) &&
        chip_has(layout->function->chip, FEATURE_BUG_BRANCH_OFFSET_3F))
        assert_int_not_equal(constant, 0x3F);
    return (Decoded){inst->opcode, constant, word + size};
}

// The first instruction from `word` on that the function itself had.
static Decoded skip_additions(const Layout *layout, uint32_t word) {
    for (uint32_t steps = 0; steps < layout->words.count; steps++) {
        Decoded inst = decode_at(layout, word);
        if (inst.opcode == OP_S_BRANCH)
            word = inst.next + (uint32_t)inst.constant;
        else if (inst.opcode == OP_S_NOP || inst.opcode == OP_S_WAITCNT_VSCNT)
            word = inst.next;
        else
            return inst;
    }
    fail_msg("the added branches form a cycle");
    return (Decoded){0};
}

static void check_flow(const Layout *layout, const uint32_t *targets) {
    Decoded inst = {0};
    for (uint32_t id = 0; id < layout->function->blocks.count; id++) {
        int32_t left_in_clause = 0;
        VEC_FOR_EACH (original, &mir_block(layout->function, id)->insts) {
            inst = left_in_clause-- > 0 ? decode_at(layout, inst.next)
                                        : skip_additions(layout, inst.next);
            assert_int_equal(inst.opcode, original->opcode);
            if (inst.opcode == OP_S_CLAUSE)
                left_in_clause = inst.constant + 1;
            if (inst.opcode != OP_S_CBRANCH_SCC0)
                continue;
            Decoded reached = skip_additions(layout, inst.next + (uint32_t)inst.constant);
            assert_int_equal(reached.opcode, OP_S_MOV_B32);
            assert_int_equal(reached.constant, targets[id]);
        }
    }
}

// Returns how many branches and nops the layout added.
static uint32_t check_shape(Shape shape) {
    static Failure failure;
    if (setjmp(failure.unwind))
        fail_msg("%s", failure.message);
    Arena arena = {.failure = &failure};
    Chip chip;
    assert_true(chip_from_name(string_from(shape.chip), &chip));
    Global global = {.kind = GLOBAL_FUNCTION, .name = string_from("f")};
    MirFunction *function = mir_new_function(&(Module){0}, &global, &chip, &arena, &arena);
    uint32_t *targets = NEW_ARRAY(&arena, uint32_t, shape.block_count);
    fill_function(function, &shape, targets);

    Layout layout = lay_out_function(function);
    check_flow(&layout, targets);
    uint32_t added = layout.branches.count - shape.block_count;
    VEC_FOR_EACH (branch, &layout.branches)
        added += branch->nops_after;
    arena_destroy(&arena);
    return added;
}

static void short_branches_stay_as_they_are(void **state) {
    (void)state;
    assert_int_equal(check_shape((Shape){"gfx1030", 2000, 40, 1000, 0}), 0);
}

static void long_branches_reach_their_targets(void **state) {
    (void)state;
    assert_true(check_shape((Shape){"gfx1100", 5000, 50, 5000, 0}) > 0);
    assert_true(check_shape((Shape){"gfx1201", 6, 60000, 6, 0}) > 0);
    assert_true(check_shape((Shape){"gfx1010", 3000, 50, 3000, 6}) > 0);
}

static void no_branch_has_the_buggy_offset(void **state) {
    (void)state;
    assert_true(check_shape((Shape){"gfx1010", 20000, 3, 24, 0}) > 0);
    assert_true(check_shape((Shape){"gfx1010", 20000, 6, 20, 4}) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_branches_stay_as_they_are),
        cmocka_unit_test(long_branches_reach_their_targets),
        cmocka_unit_test(no_branch_has_the_buggy_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Random programs in SSA form, with every kind of constraint and edge, under register limits from
// roomy to tiny. The allocator's symbolic checker and the MIR verifier judge the result.
// `regalloc_test FIRST COUNT` tries other seeds.

#include "mir/verify.h"
#include "random_inst.h"
#include "regalloc/limits.h"
#include "regalloc/passes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MAX_NESTING = 3,
    MAX_PHIS = 40,
};

typedef struct {
    MirFunction *function;
    uint64_t random;
    BlockId block;
    unsigned depth;
    unsigned widest;
    unsigned most_phis;
    bool has_calls;
    VEC(Operand) values; // Those whose definitions dominate the present point.
} Generator;

typedef struct {
    unsigned first;
    unsigned count;
} Seeds;

#define ADD(generator, ...)                                                                        \
    MIR_EMIT((generator)->function, &mir_block((generator)->function, (generator)->block)->insts,  \
             __VA_ARGS__)

static unsigned below(Generator *generator, unsigned bound) {
    return random_below(&generator->random, bound);
}

static Operand keep(Generator *generator, Operand value) {
    vec_push(generator->function->arena, &generator->values, value);
    return value;
}

static Operand fresh(Generator *generator, OperandKind file, unsigned dwords) {
    return mir_new_temp(generator->function, file, dwords);
}

static Inst *add_inst(Generator *generator, Opcode opcode, unsigned sources, Operand result) {
    MirFunction *function = generator->function;
    Inst inst = mir_new_inst(function, opcode, 1, sources, NULL);
    inst_defs(&inst)[0] = result;
    return mir_append(function, &mir_block(function, generator->block)->insts, inst);
}

// An aligned part of some value, or OPERAND_NONE.
static Operand find_value(Generator *generator, OperandKind file, unsigned dwords) {
    for (unsigned tries = 0; tries < 8; tries++) {
        unsigned count = generator->values.count;
        unsigned reach = below(generator, 2) ? count : MIN(count, 6);
        Operand value = generator->values.items[count - 1 - below(generator, reach)];
        if (value.kind == file && value.dwords >= dwords)
            return operand_part(value, dwords * below(generator, value.dwords / dwords), dwords);
    }
    return operand_none();
}

static Operand pick(Generator *generator, OperandKind file, unsigned dwords) {
    Operand value = find_value(generator, file, dwords);
    if (value.kind != OPERAND_NONE && (dwords == 1 || below(generator, 2)))
        return value;
    Inst *sequence = add_inst(generator, OP_REG_SEQUENCE, dwords, fresh(generator, file, dwords));
    for (unsigned i = 0; i < dwords; i++) {
        OperandKind from =
            file != OPERAND_SGPR && below(generator, 8) ? OPERAND_VGPR : OPERAND_SGPR;
        Operand piece = find_value(generator, from, 1);
        inst_sources(sequence)[i] = piece.kind ? piece : operand_constant(below(generator, 100));
    }
    return keep(generator, inst_defs(sequence)[0]);
}

static Operand add_compare(Generator *generator) {
    Operand left = pick(generator, OPERAND_VGPR, 1);
    Operand right = pick(generator, OPERAND_VGPR, 1);
    Operand mask = fresh(generator, OPERAND_SGPR, chip_mask_dwords(generator->function->chip));
    vec_last(&generator->function->temps).flags = TEMP_LANE_MASK;
    ADD(generator, OP_V_CMP_LT_U32, 1, mask, left, right);
    return keep(generator, mask);
}

static void add_matrix(Generator *generator) {
    const Chip *chip = generator->function->chip;
    if (!chip_has_opcode(chip, OP_V_MFMA_F32_32X32X2F32) || generator->widest < 16)
        return;
    Operand a = pick(generator, OPERAND_VGPR, 1);
    OperandKind file = chip_has(chip, FEATURE_UNIFIED_VGPR_FILE) ? OPERAND_VGPR : OPERAND_AGPR;
    Operand accumulator = pick(generator, file, 16);
    Operand result = keep(generator, fresh(generator, file, 16));
    result.flags = REGISTER_EARLY_CLOBBER;
    ADD(generator, OP_V_MFMA_F32_32X32X2F32, 1, result, a, a, accumulator);
    Operand element = keep(generator, fresh(generator, OPERAND_VGPR, 2));
    ADD(generator, OP_COPY, 1, element, operand_part(result, 2 * below(generator, 8), 2));
}

static void add_load_or_store(Generator *generator) {
    Operand resource = pick(generator, OPERAND_SGPR, 4);
    Operand address = pick(generator, OPERAND_VGPR, 1);
    Operand offset = pick(generator, OPERAND_SGPR, 1);
    Operand data = below(generator, 2) ? pick(generator, OPERAND_VGPR, 4) : operand_none();
    Inst *access =
        data.kind
            ? ADD(generator, OP_BUFFER_STORE_DWORDX4, 0, address, resource, offset, data)
            : ADD(generator, OP_BUFFER_LOAD_DWORDX4, 1,
                  keep(generator, fresh(generator, OPERAND_VGPR, 4)), address, resource, offset);
    access->memory.flags = MEMORY_OFFEN;
}

static void add_whole_wave_work(Generator *generator, Operand result, Operand input,
                                Operand scalar) {
    Operand stages[3];
    for (unsigned i = 0; i < COUNT_OF(stages); i++) {
        stages[i] = fresh(generator, OPERAND_VGPR, 1);
        vec_last(&generator->function->temps).flags = TEMP_WHOLE_WAVE;
    }
    ADD(generator, OP_COPY, 1, stages[0], input);
    ADD(generator, OP_V_WRITELANE_B32, 1, stages[1], scalar, operand_constant(1), stages[0]);
    ADD(generator, OP_V_XOR_B32, 1, stages[2], stages[0], stages[1]);
    ADD(generator, OP_COPY, 1, result, stages[2]);
}

static Operand fixed(Operand operand, unsigned reg) {
    operand.reg = (uint16_t)reg;
    return operand;
}

static void add_call(Generator *generator, Operand first, Operand second, Operand scalar) {
    Operand target = pick(generator, OPERAND_SGPR, 2);
    Operand return_address = fresh(generator, OPERAND_SGPR, 2);
    Operand result = keep(generator, fresh(generator, OPERAND_VGPR, 2));
    ADD(generator, OP_SI_CALL, 2, fixed(return_address, 30), fixed(result, REG_VGPR0), target,
        fixed(first, REG_VGPR0), fixed(second, REG_VGPR0 + 1), fixed(first, REG_VGPR0 + 31),
        fixed(scalar, 12));
}

static void add_operation(Generator *generator) {
    Operand a = pick(generator, OPERAND_VGPR, 1);
    Operand b = pick(generator, OPERAND_VGPR, 1);
    Operand scalar = pick(generator, OPERAND_SGPR, 1);
    Operand result = fresh(generator, OPERAND_VGPR, 1);
    Operand other;
    switch (below(generator, 13)) {
    case 0: add_load_or_store(generator); return;
    case 1:
        if (generator->has_calls)
            add_call(generator, a, b, scalar);
        else
            add_matrix(generator);
        return;
    case 2: ADD(generator, OP_V_WRITELANE_B32, 1, result, scalar, operand_constant(3), a); break;
    case 3: ADD(generator, OP_V_FMA_F32, 1, result, scalar, a, b); break;
    case 4:
        other = add_compare(generator);
        ADD(generator, OP_V_CNDMASK_B32, 1, result, a, b, other);
        break;
    case 5:
        other = add_compare(generator);
        other.reg = REG_VCC;
        ADD(generator, OP_V_DIV_FMAS_F32, 1, result, a, b, a, other);
        break;
    case 6:
        other = pick(generator, OPERAND_VGPR, 2);
        result = fresh(generator, OPERAND_VGPR, 2);
        ADD(generator, OP_V_MQSAD_PK_U16_U8, 1, result, other, a, other)->operands[0].flags =
            REGISTER_EARLY_CLOBBER;
        break;
    case 7:
        other = pick(generator, OPERAND_SGPR, 2);
        result = fresh(generator, OPERAND_SGPR, 8);
        ADD(generator, OP_S_LOAD_DWORDX8, 1, result, other, operand_none());
        break;
    case 8:
        other = pick(generator, OPERAND_SGPR, 1);
        result = fresh(generator, OPERAND_SGPR, 1);
        ADD(generator, OP_S_ADD_U32, 1, result, scalar, other);
        break;
    case 9:
        result = fresh(generator, OPERAND_SGPR, 1);
        ADD(generator, OP_COPY, 1, result, a);
        break;
    case 10: add_whole_wave_work(generator, result, a, scalar); break;
    default: ADD(generator, OP_V_XOR_B32, 1, result, a, b); break;
    }
    keep(generator, result);
}

static BlockId start_block(Generator *generator) {
    generator->block = mir_new_block(generator->function);
    mir_block(generator->function, generator->block)->loop_depth = (uint16_t)generator->depth;
    return generator->block;
}

static void link_blocks(Generator *generator, BlockId from, BlockId to) {
    mir_add_edge(generator->function, GRAPH_LOGICAL, from, to);
    mir_add_edge(generator->function, GRAPH_LINEAR, from, to);
}

// Two-source phis, described before their block exists.
typedef struct {
    Operand items[MAX_PHIS][3];
    unsigned count;
} Phis;

static void choose_phis(Generator *generator, Phis *phis) {
    phis->count = below(generator, generator->most_phis);
    for (unsigned i = 0; i < phis->count; i++) {
        Operand like = generator->values.items[below(generator, generator->values.count)];
        phis->items[i][0] = fresh(generator, like.kind, below(generator, 2) ? 1 : like.dwords);
    }
}

static void choose_phi_sources(Generator *generator, Phis *phis, unsigned side) {
    for (unsigned i = 0; i < phis->count; i++) {
        Operand result = phis->items[i][0];
        Operand source = find_value(generator, result.kind, result.dwords);
        if (result.dwords == 1 && below(generator, 6) == 0)
            source = operand_constant(below(generator, 100));
        source.dwords = result.dwords;
        phis->items[i][1 + side] = source;
    }
}

static void add_phis(Generator *generator, const Phis *phis, bool scalar) {
    for (unsigned i = 0; i < phis->count; i++)
        if ((phis->items[i][0].kind == OPERAND_SGPR) == scalar)
            ADD(generator, scalar ? OP_LINEAR_PHI : OP_PHI, 1, keep(generator, phis->items[i][0]),
                phis->items[i][1], phis->items[i][2]);
}

static void add_region(Generator *generator, unsigned nesting);

static void add_nested_region(Generator *generator, unsigned nesting, Phis *phis) {
    uint32_t dominating = generator->values.count;
    add_region(generator, nesting + 1);
    choose_phi_sources(generator, phis, 1);
    generator->values.count = dominating;
}

static void add_branch(Generator *generator, Opcode opcode, BlockId target) {
    if (opcode == OP_S_CBRANCH_SCC1) {
        Operand value = pick(generator, OPERAND_SGPR, 1);
        ADD(generator, OP_S_CMP_EQ_U32, 0, value, operand_constant(0));
    }
    ADD(generator, opcode, 0, operand_block(target));
}

static void part_lanes(Generator *generator) {
    Operand mask = add_compare(generator);
    Operand exec = mir_exec(generator->function);
    ADD(generator, OP_LANES_BRANCH, 1, fresh(generator, OPERAND_SGPR, mask.dwords), mask);
    ADD(generator, MASK_OPCODE(generator->function->chip, S_AND), 1, exec, exec, mask);
}

// The wave joins in a gate, which the lanes pass by.
static void add_if(Generator *generator, unsigned nesting, bool divergent) {
    MirFunction *function = generator->function;
    Phis phis;
    choose_phis(generator, &phis);
    choose_phi_sources(generator, &phis, 0);
    if (divergent)
        part_lanes(generator);
    add_branch(generator, divergent ? OP_S_CBRANCH_EXECZ : OP_S_CBRANCH_SCC1, 0);
    BlockId head = generator->block;
    Operand *target = inst_sources(&vec_last(&mir_block(function, head)->insts));
    if (!divergent) {
        link_blocks(generator, head, start_block(generator));
        add_branch(generator, OP_S_BRANCH, 0);
        target->target.index = head + 2;
        target = inst_sources(&vec_last(&mir_block(function, head + 1)->insts));
    }
    link_blocks(generator, head, start_block(generator));
    add_nested_region(generator, nesting, &phis);
    BlockId ends[] = {divergent ? head : head + 1, generator->block};

    target->target.index = start_block(generator);
    add_phis(generator, &phis, true);
    for (unsigned i = 0; i < 2; i++)
        mir_add_edge(function, GRAPH_LINEAR, ends[i], generator->block);
    BlockId gate = generator->block;
    if (divergent)
        mir_add_edge(function, GRAPH_LINEAR, gate, start_block(generator));
    for (unsigned i = 0; i < 2; i++)
        mir_add_edge(function, GRAPH_LOGICAL, ends[i], generator->block);
    add_phis(generator, &phis, false);
}

static void add_loop(Generator *generator, unsigned nesting, bool divergent) {
    MirFunction *function = generator->function;
    Phis phis;
    choose_phis(generator, &phis);
    choose_phi_sources(generator, &phis, 0);
    choose_phi_sources(generator, &phis, 1);
    BlockId before = generator->block;
    generator->depth++;
    BlockId header = start_block(generator);
    link_blocks(generator, before, header);
    add_phis(generator, &phis, true);
    add_phis(generator, &phis, false);
    add_region(generator, nesting + 1);
    choose_phi_sources(generator, &phis, 1);
    for (unsigned i = 0; i < phis.count; i++)
        for (unsigned j = 0; j < phis.count; j++)
            if (mir_block(function, header)->insts.items[j].operands[0].temp ==
                phis.items[i][0].temp)
                mir_block(function, header)->insts.items[j].operands[2] = phis.items[i][2];

    BlockId latch = generator->block;
    if (divergent) {
        part_lanes(generator);
        add_branch(generator, OP_S_CBRANCH_EXECNZ, header);
    } else {
        add_branch(generator, OP_S_CBRANCH_SCC1, latch + 2);
        link_blocks(generator, latch, start_block(generator));
        add_branch(generator, OP_S_BRANCH, header);
    }
    link_blocks(generator, generator->block, header);
    generator->depth--;
    link_blocks(generator, latch, start_block(generator));
}

static void add_region(Generator *generator, unsigned nesting) {
    for (unsigned count = 1 + below(generator, nesting ? 16 : 60); count > 0; count--) {
        unsigned choice = nesting < MAX_NESTING ? below(generator, 40) : UINT32_MAX;
        if (choice < 2)
            add_if(generator, nesting, choice);
        else if (choice < 4)
            add_loop(generator, nesting, choice % 2);
        else
            add_operation(generator);
    }
}

static void add_input(Generator *generator, Operand *result, unsigned reg, unsigned dwords) {
    *result = keep(generator, fresh(generator, register_file(reg), dwords));
    result->reg = (uint16_t)reg;
}

static void generate(Generator *generator) {
    MirFunction *function = generator->function;
    start_block(generator);
    Operand *inputs = ADD(generator, OP_ENTRY, 2, operand_none(), operand_none())->operands;
    add_input(generator, &inputs[0], function->is_kernel ? 4 : 30, 2);
    add_input(generator, &inputs[1], REG_VGPR0, 1);
    Operand return_address = generator->values.items[0];
    function->inputs.enabled = 1 << INPUT_PRIVATE_SEGMENT_BUFFER;
    function->inputs.registers[INPUT_SCRATCH_WAVE_OFFSET] = 6;
    add_region(generator, 0);
    if (function->is_kernel) {
        ADD(generator, OP_S_ENDPGM, 0, operand_constant(0));
        return;
    }
    Operand results[3];
    for (unsigned i = 0; i < COUNT_OF(results); i++) {
        results[i] = pick(generator, OPERAND_VGPR, 1);
        results[i].reg = (uint16_t)(REG_VGPR0 + i);
    }
    ADD(generator, OP_SI_RETURN, 0, return_address, results[0], results[1], results[2]);
}

static void assert_within_limits(const MirFunction *function) {
    RegisterLimits limits = find_register_limits(function->chip, &function->global->attributes);
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            assert_true(opcode_format(inst->opcode) != FORMAT_PSEUDO ||
                        inst->opcode == OP_SI_RETURN);
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                Operand operand = inst->operands[i];
                unsigned end = operand.reg + operand.dwords;
                if (operand.kind == OPERAND_VGPR)
                    assert_in_range(end - REG_VGPR0, 1, limits.vgprs);
                else if (operand.kind == OPERAND_AGPR)
                    assert_in_range(end - REG_AGPR0, 1, limits.agprs);
                else if (operand.kind == OPERAND_SGPR && operand.reg < REG_VCC)
                    assert_in_range(end, 1, limits.sgprs);
            }
        }
    }
}

// Returns the function's resources.
static Resources allocate_random_function(unsigned seed, Arena *arena, Arena *scratch) {
    static const char *const chips[] = {"gfx600", "gfx803", "gfx900",  "gfx908",
                                        "gfx90a", "gfx942", "gfx1030", "gfx1100"};
    static const uint16_t vgpr_wishes[] = {0, 0, 24, 40, 64};
    Generator generator = {.random = seed};
    Settings settings = {.verify_each_pass = true};
    assert_true(chip_from_name(string_from(chips[seed % COUNT_OF(chips)]), &settings.chip));
    Module module = {.settings = &settings};
    Global global = {.name = string_from("random"), .kind = GLOBAL_FUNCTION};
    bool is_kernel = below(&generator, 4) != 0;
    global.signature.convention = is_kernel ? CONVENTION_KERNEL : CONVENTION_PLAIN;
    global.attributes.max_group_size = 256;
    global.attributes.max_vgprs = vgpr_wishes[below(&generator, COUNT_OF(vgpr_wishes))];
    global.attributes.max_sgprs = is_kernel && below(&generator, 2) ? 32 : 0;
    generator.has_calls = below(&generator, 4) == 0;
    if (generator.has_calls || !is_kernel)
        global.attributes.max_vgprs = global.attributes.max_sgprs = 64;
    generator.widest = global.attributes.max_vgprs == 24 ? 4 : 16;
    generator.most_phis = below(&generator, 4) ? 5 : MAX_PHIS;
    generator.function = mir_new_function(&module, &global, &settings.chip, arena, scratch);

    generate(&generator);
    verify_mir(generator.function, "generation");
    allocate_registers(generator.function);
    verify_mir(generator.function, "regalloc");
    assert_within_limits(generator.function);
    return generator.function->resources;
}

static void random_functions_keep_their_values(void **state) {
    const Seeds *seeds = *state;
    static Failure failure;
    static unsigned seed;
    Arena arena = {.failure = &failure};
    Arena scratch = {.failure = &failure};
    if (setjmp(failure.unwind))
        fail_msg("seed %u: %s", seed, failure.message);
    unsigned with_scalar_spills = 0;
    unsigned with_vector_spills = 0;
    for (seed = seeds->first; seed < seeds->first + seeds->count; seed++) {
        Resources resources = allocate_random_function(seed, &arena, &scratch);
        with_scalar_spills += resources.sgpr_spills > 0;
        with_vector_spills += resources.vgpr_spills > 0;
        arena_reset(&arena);
        arena_reset(&scratch);
    }
    arena_destroy(&arena);
    arena_destroy(&scratch);
    assert_in_range(with_scalar_spills, seeds->count / 10, seeds->count * 9 / 10);
    assert_in_range(with_vector_spills, seeds->count / 10, seeds->count * 9 / 10);
}

int main(int argc, char **argv) {
    Seeds seeds = {0, 800};
    if (argc == 3)
        seeds = (Seeds){(unsigned)strtoul(argv[1], NULL, 10), (unsigned)strtoul(argv[2], NULL, 10)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(random_functions_keep_their_values, &seeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Random integer programs must compute the same before and after `simplify`, and what the analysis
// claims of a value must hold for it. The interpreter here follows LLVM's language reference, and
// shares no code with the constant folder.
#include "ir/builder.h"
#include "opt/known_bits.h"
#include "opt/passes.h"
#include "read/read.h"

#include <stdarg.h>

#include <cmocka.h>

enum {
    PROGRAM_COUNT = 20000,
    PROGRAM_LENGTH = 14,
    INPUT_COUNT = 8,
    ARGUMENT_COUNT = 7,
    MAX_VALUES = 1024,
};

typedef __int128 Wide;

typedef struct {
    uint64_t bits;
    bool is_poison;
} Result;

typedef struct {
    uint64_t random;
    Builder builder;
    IndexList pool;
} Generator;

static const char empty_function[] =
    "define void @f(i1 %a, i8 %b, i32 %c, i32 %d, i64 %e, ptr addrspace(1) %p, "
    "ptr addrspace(3) %q) {\nret void\n}";

static uint64_t next_random(Generator *generator, uint64_t limit) {
    generator->random = generator->random * 6364136223846793005U + 1442695040888963407U;
    return hash_mix(0, generator->random) % limit;
}

static uint64_t interesting_bits(Generator *generator, unsigned width) {
    uint64_t near = next_random(generator, 5) - 2;
    switch (next_random(generator, 6)) {
    case 0: return next_random(generator, UINT64_MAX) & low_bits(width);
    case 1: return ((UINT64_C(1) << next_random(generator, width)) + near / 2) & low_bits(width);
    case 2: return ((UINT64_C(1) << (width - 1)) + near) & low_bits(width);
    case 3: return low_bits((unsigned)next_random(generator, width + 1));
    case 4: return next_random(generator, width);
    default: return near & low_bits(width);
    }
}

// Recent values are preferred, so that operations form chains.
static ValueId pick(Generator *generator, Type type, bool may_be_constant) {
    Function *function = generator->builder.function;
    if (may_be_constant && next_random(generator, 2))
        return ir_constant(function, type, interesting_bits(generator, type_bits(type)));
    for (uint32_t i = generator->pool.count;;) {
        i = (i ? i : generator->pool.count) - 1;
        if (ir_type(function, generator->pool.items[i]) == type && next_random(generator, 3))
            return generator->pool.items[i];
    }
}

static Type pick_type(Generator *generator) {
    static const Type types[] = {TYPE_I1, TYPE_I8, TYPE_I32, TYPE_I32, TYPE_I32, TYPE_I64};
    return types[next_random(generator, COUNT_OF(types))];
}

static ValueId generate_binary(Generator *generator, Type type) {
    static const Op ops[] = {IR_ADD,  IR_ADD,  IR_ADD,  IR_SUB,  IR_MUL,  IR_SHL,  IR_SHL,
                             IR_LSHR, IR_ASHR, IR_AND,  IR_AND,  IR_OR,   IR_XOR,  IR_UDIV,
                             IR_SDIV, IR_UREM, IR_SREM, IR_SMIN, IR_SMAX, IR_UMIN, IR_UMAX};
    Op op = ops[next_random(generator, COUNT_OF(ops))];
    ValueId left = pick(generator, type, next_random(generator, 4) == 0);
    ValueId id = build_binary(&generator->builder, op, left, pick(generator, type, true));
    if (op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL)
        ir_value(generator->builder.function, id)->flags =
            (uint16_t)(next_random(generator, 2) ? next_random(generator, 4) : 0);
    return id;
}

static ValueId generate_ptradd(Generator *generator, Type index_type) {
    Type type = pointer_type(next_random(generator, 2) ? SPACE_GLOBAL : SPACE_LOCAL);
    ValueId base = pick(generator, type, false);
    ValueId id = build_binary(&generator->builder, IR_PTRADD, base,
                              pick(generator, index_type, next_random(generator, 4) == 0));
    Value *value = ir_value(generator->builder.function, id);
    value->scale = next_random(generator, 2) ? 4 : (int64_t)next_random(generator, 8) - 2;
    value->flags = next_random(generator, 4) ? 0 : FLAG_UNSIGNED_INDEX;
    return id;
}

static ValueId generate_instruction(Generator *generator, Type type) {
    static const unsigned predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_UGT, ICMP_UGE, ICMP_ULT,
                                          ICMP_ULE, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE};
    Builder *builder = &generator->builder;
    ValueId first = pick(generator, type, false);
    ValueId second = pick(generator, type, true);
    Type other = pick_type(generator);
    switch (next_random(generator, 12)) {
    case 0:
    case 1:
        return build_compare(builder, predicates[next_random(generator, COUNT_OF(predicates))],
                             first, second);
    case 2: return build_select(builder, pick(generator, TYPE_I1, false), first, second);
    case 3: return build_select(builder, pick(generator, TYPE_I1, false), second, first);
    case 4: return generate_ptradd(generator, type);
    case 5: return generate_binary(generator, TYPE_I1);
    case 6:
    case 7:
        if (type_bits(other) < type_bits(type))
            return build_unary(builder, IR_TRUNC, other, first);
        if (other != type)
            return build_unary(builder, next_random(generator, 2) ? IR_SEXT : IR_ZEXT, other,
                               first);
        return generate_binary(generator, type);
    default: return generate_binary(generator, type);
    }
}

// Every result is stored, so that it stays, and can be found again.
static void generate_program(Generator *generator, Function *function) {
    generator->builder.function = function;
    generator->pool = (IndexList){0};
    ValueId ret = builder_rewrite_block(&generator->builder, ENTRY_BLOCK).items[0];
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
        vec_push(function->arena, &generator->pool, function->arguments[i]);
    Type usual = pick_type(generator);
    for (uint32_t i = 0; i < PROGRAM_LENGTH; i++) {
        ValueId id = generate_instruction(generator,
                                          next_random(generator, 4) ? usual : pick_type(generator));
        vec_push(function->arena, &generator->pool, id);
        build(&generator->builder, IR_STORE, TYPE_VOID,
              (ValueId[]){function->arguments[ARGUMENT_COUNT - 1], id}, 2);
    }
    builder_place(&generator->builder, ret);
}

static Wide arithmetic(Op op, Wide a, Wide b) {
    if (op == IR_ADD || op == IR_SUB)
        return op == IR_ADD ? a + b : a - b;
    return (Wide)((unsigned __int128)a * (unsigned __int128)b);
}

static Result run_arithmetic(const Value *value, uint64_t a, uint64_t b) {
    unsigned width = type_bits(value->type);
    if (value->op == IR_SHL && b >= width)
        return (Result){0, true};
    Wide unsigned_b = value->op == IR_SHL ? (Wide)1 << b : b;
    Wide signed_b = value->op == IR_SHL ? unsigned_b : sign_extend(b, width);
    Wide as_unsigned = arithmetic(value->op, a, unsigned_b);
    uint64_t bits = (uint64_t)as_unsigned & low_bits(width);
    bool signed_wrap =
        arithmetic(value->op, sign_extend(a, width), signed_b) != sign_extend(bits, width);
    return (Result){bits, ((value->flags & FLAG_NSW) && signed_wrap) ||
                              ((value->flags & FLAG_NUW) && as_unsigned != bits)};
}

static Result run_strict(const Function *function, const Value *value, const Result *operands) {
    unsigned width = type_bits(ir_operand(function, value, 0)->type);
    uint64_t a = operands[0].bits;
    uint64_t b = operands[1].bits;
    Wide x = sign_extend(a, width);
    Wide y = sign_extend(b, type_bits(ir_operand(function, value, value->operand_count > 1)->type));
    bool bad_division = b == 0 || (y == -1 && x == signed_min(width));
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL: return run_arithmetic(value, a, b);
    case IR_LSHR: return (Result){a >> b % width, b >= width};
    case IR_ASHR: return (Result){(uint64_t)(x >> b % width), b >= width};
    case IR_FSHR: return (Result){(a << width | b) >> operands[2].bits % width, false};
    case IR_UDIV: return (Result){b ? a / b : 0, b == 0};
    case IR_UREM: return (Result){b ? a % b : 0, b == 0};
    case IR_SDIV: return (Result){y ? (uint64_t)(x / y) : 0, bad_division};
    case IR_SREM: return (Result){y ? (uint64_t)(x % y) : 0, bad_division};
    case IR_AND: return (Result){a & b, false};
    case IR_OR: return (Result){a | b, false};
    case IR_XOR: return (Result){a ^ b, false};
    case IR_SMIN: return (Result){x < y ? a : b, false};
    case IR_SMAX: return (Result){x > y ? a : b, false};
    case IR_UMIN: return (Result){MIN(a, b), false};
    case IR_UMAX: return (Result){MAX(a, b), false};
    case IR_ABS: return (Result){x < 0 ? -a : a, false};
    case IR_TRUNC:
    case IR_ZEXT: return (Result){a, false};
    case IR_SEXT: return (Result){(uint64_t)x, false};
    case IR_PTRADD:
        return (Result){a + (value->flags & FLAG_UNSIGNED_INDEX ? b : (uint64_t)y) *
                                (uint64_t)value->scale,
                        false};
    default: {
        assert_int_equal(value->op, IR_ICMP);
        bool is_less = value->predicate & ICMP_SIGNED ? x < y : a < b;
        unsigned order = is_less ? IF_LESS : IF_GREATER;
        return (Result){(value->predicate & (a == b ? IF_EQUAL : order)) != 0, false};
    }
    }
}

static Result run_instruction(const Function *function, const Value *value,
                              const Result *operands) {
    if (value->op == IR_SELECT)
        return operands[0].is_poison ? operands[0] : operands[operands[0].bits ? 1 : 2];
    Result result = run_strict(function, value, operands);
    result.bits &= low_bits(type_bits(value->type));
    for (uint32_t i = 0; i < value->operand_count; i++)
        result.is_poison |= operands[i].is_poison;
    return result;
}

// After simplification, an `and` or `or` of booleans may stand for a select, which stops poison.
static void stop_poison(const Value *value, const Result *operands, Result *result) {
    if (value->type != TYPE_I1 || (value->op != IR_AND && value->op != IR_OR))
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (!operands[i].is_poison && operands[i].bits == (value->op == IR_OR))
            *result = operands[i];
}

static void check_known_bits(KnownBits *cache, ValueId id, uint64_t bits) {
    Known known = known_bits(cache, id);
    assert_int_equal(bits & known.zeros, 0);
    assert_int_equal(~bits & known.ones, 0);
    assert_true(sign_extend(bits, known.width) >= known.min);
    assert_true(sign_extend(bits, known.width) <= known.max);
}

static void run_program(const Function *function, const uint64_t *inputs, bool is_simplified,
                        Result *stored) {
    Result results[MAX_VALUES];
    KnownBits cache = {.function = function};
    assert_true(function->value_count <= MAX_VALUES);
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
        results[function->arguments[i]] = (Result){inputs[i], false};
    VEC_FOR_EACH (id, &ir_block(function, ENTRY_BLOCK)->body) {
        const Value *value = ir_value(function, *id);
        Result operands[3] = {0};
        for (uint32_t i = 0; i < value->operand_count; i++) {
            const Value *operand = ir_operand(function, value, i);
            operands[i] = value_is_constant(operand) ? (Result){operand->bits, false}
                                                     : results[value->operands[i]];
        }
        if (value->op == IR_STORE)
            *stored++ = operands[1];
        if (value->type == TYPE_VOID)
            continue;
        results[*id] = run_instruction(function, value, operands);
        if (is_simplified)
            stop_poison(value, operands, &results[*id]);
        else if (!results[*id].is_poison)
            check_known_bits(&cache, *id, results[*id].bits);
    }
}

// Returns how many results were compared.
static uint32_t check_program(Generator *generator, Function *function) {
    uint64_t inputs[INPUT_COUNT][ARGUMENT_COUNT];
    Result before[INPUT_COUNT][PROGRAM_LENGTH] = {0};
    generate_program(generator, function);
    for (uint32_t run = 0; run < INPUT_COUNT; run++) {
        for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
            inputs[run][i] =
                interesting_bits(generator, type_bits(ir_type(function, function->arguments[i])));
        run_program(function, inputs[run], false, before[run]);
    }
    simplify(function);
    uint32_t compared = 0;
    for (uint32_t run = 0; run < INPUT_COUNT; run++) {
        Result after[PROGRAM_LENGTH] = {0};
        run_program(function, inputs[run], true, after);
        for (uint32_t i = 0; i < PROGRAM_LENGTH; i++) {
            if (before[run][i].is_poison)
                continue;
            assert_false(after[i].is_poison);
            assert_int_equal(after[i].bits, before[run][i].bits);
            compared++;
        }
    }
    return compared;
}

static void random_programs_keep_their_meaning(void **state) {
    (void)state;
    static Failure failure;
    if (setjmp(failure.unwind))
        fail_msg("%s", failure.message);
    Arena arena = {.failure = &failure};
    Arena scratch = {.failure = &failure};
    Settings settings = {0};
    assert_true(chip_from_name(string_from("gfx1100"), &settings.chip));
    const Module *module = read_module(&arena, string_from(empty_function), 1, &settings);
    ArenaMark mark = arena_mark(&arena);
    Generator generator = {.random = 1};
    uint32_t compared = 0;
    for (uint32_t i = 0; i < PROGRAM_COUNT; i++) {
        compared +=
            check_program(&generator, read_function(module, 1, &settings.chip, &arena, &scratch));
        arena_rewind(&arena, mark);
        arena_reset(&scratch);
    }
    assert_true(compared > PROGRAM_COUNT * INPUT_COUNT * PROGRAM_LENGTH / 3);
    arena_destroy(&arena);
    arena_destroy(&scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_keep_their_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The multiply-adds of mixed precision, which widen half sources and can round their result into
// either half of a register. A product, a sum and a plain value are all special cases of one.
#include "select/selector.h"

#include "base/floats.h"

#define FLOAT_ONE UINT32_C(0x3F800000)

enum {
    TERM_COUNT = 3,
    // With more users, a conversion and their short forms are the cheaper.
    MAX_USES_TO_WIDEN = 2,
};

typedef struct {
    Operand sources[TERM_COUNT + 1]; // With room for the register that a half goes into.
    bool has_half;
    bool saves_conversion;
} Terms;

static bool has_mixed_forms(const Selector *selector) {
    return chip_has(selector->chip, FEATURE_FMA_MIX_INSTS) && !selector->denormals_forced;
}

static void set_term(Selector *selector, Terms *terms, unsigned index, ValueId id) {
    const Value *value = selector_value(selector, id);
    bool has_few_users = selector->use_counts[id] <= MAX_USES_TO_WIDEN;
    if (value->op != IR_FPEXT || (value->block != selector->ir_block && !has_few_users) ||
        !operand_is_vector(selector->locations[value->operands[0]].plain)) {
        terms->sources[index] = modified_operand_of(selector, id, MOD_NEG);
        return;
    }
    terms->sources[index] = modified_operand_of(selector, value->operands[0], MOD_NEG | MOD_HIGH);
    terms->sources[index].modifiers |= MOD_OP_SEL_HI;
    terms->has_half = true;
    terms->saves_conversion |= has_few_users;
}

// x * 1 + -0 is x, whatever its sign.
static Terms neutral_terms(void) {
    Terms terms = {.sources = {operand_none(), operand_constant(FLOAT_ONE), operand_constant(0)}};
    terms.sources[2].modifiers = MOD_NEG;
    return terms;
}

// On CDNA a result costs a wait state if the first source is a half.
static void avoid_half_in_front(Terms *terms, unsigned commuting) {
    Operand first = terms->sources[0];
    if (first.modifiers & ~terms->sources[commuting].modifiers & MOD_OP_SEL_HI) {
        terms->sources[0] = terms->sources[commuting];
        terms->sources[commuting] = first;
    }
}

static Terms terms_of(Selector *selector, const Value *value) {
    Terms terms = neutral_terms();
    bool is_sum = value->op == IR_FADD || value->op == IR_FSUB;
    for (unsigned i = 0; i < value->operand_count; i++)
        set_term(selector, &terms, is_sum ? 2 * i : i, value->operands[i]);
    if (value->op == IR_FSUB)
        terms.sources[2].modifiers ^= MOD_NEG;
    if (is_sum)
        avoid_half_in_front(&terms, 2);
    return terms;
}

// An inline constant is given as a half. As an f32 it would mean the same to the hardware, but llc
// never writes that form, and tinygrad's emulator misreads it.
static Operand constant_term(Selector *selector, Operand constant) {
    if (constant.constant.low == 0)
        return constant;
    float number = float_from_bits(constant.constant.low);
    uint16_t half = half_from_double(number);
    if (half_to_float(half) != number || !constant_is_inline(selector->chip, SLOT_F16, half) ||
        !constant_is_inline(selector->chip, SLOT_F32, constant.constant.low))
        return to_sgpr(selector, constant);
    constant.constant.low = half;
    constant.modifiers |= MOD_OP_SEL_HI;
    return constant;
}

static Operand emit_terms(Selector *selector, Opcode opcode, unsigned count, Terms terms) {
    for (unsigned i = 0; i < TERM_COUNT; i++)
        if (operand_is_constant(terms.sources[i]))
            terms.sources[i] = constant_term(selector, terms.sources[i]);
    avoid_half_in_front(&terms, 1);
    return try_alu(selector, opcode, count, terms.sources);
}

static bool has_widened_operand(const Selector *selector, const Value *value) {
    for (unsigned i = 0; i < value->operand_count; i++)
        if (ir_operand(selector->ir, value, i)->op == IR_FPEXT)
            return true;
    return false;
}

Operand select_mixed_arithmetic(Selector *selector, const Value *value) {
    if (value->type != TYPE_F32 || !has_mixed_forms(selector) ||
        !has_widened_operand(selector, value))
        return operand_none();
    Terms terms = terms_of(selector, value);
    // The others have short forms, which are better unless a conversion goes away.
    bool pays = value->op == IR_FMA ? terms.has_half : terms.saves_conversion;
    return pays ? emit_terms(selector, OP_V_FMA_MIX_F32, TERM_COUNT, terms) : operand_none();
}

// The operation that gives a conversion its operand, if the two may round only once.
static const Value *operation_to_absorb(const Selector *selector, const Value *conversion) {
    const Value *value = ir_operand(selector->ir, conversion, 0);
    bool has_terms =
        value->op == IR_FMA || value->op == IR_FMUL || value->op == IR_FADD || value->op == IR_FSUB;
    return has_terms && (value->flags & (FLAG_CONTRACT | FLAG_KEEPS_DENORMALS)) == FLAG_CONTRACT &&
                   selector->ir->module->settings->contraction != CONTRACT_NEVER
               ? sole_use(selector, conversion->operands[0], value->op)
               : NULL;
}

static bool narrows_vector_float(const Selector *selector, const Value *conversion) {
    return conversion->type == TYPE_F16 && has_mixed_forms(selector) &&
           operand_is_vector(selector->locations[conversion->operands[0]].plain);
}

static Operand round_into(Selector *selector, Opcode opcode, Terms terms, Operand other_half) {
    terms.sources[TERM_COUNT] = other_half;
    return emit_terms(selector, opcode, COUNT_OF(terms.sources), terms);
}

Operand round_into_low_half(Selector *selector, const Value *conversion) {
    const Value *operation = operation_to_absorb(selector, conversion);
    if (!operation || !narrows_vector_float(selector, conversion))
        return operand_none();
    Operand nothing = new_temp(selector, OPERAND_VGPR, 1);
    nothing.flags = REGISTER_UNDEF;
    return round_into(selector, OP_V_FMA_MIXLO_F16, terms_of(selector, operation), nothing);
}

Operand round_into_high_half(Selector *selector, Operand low, ValueId high) {
    const Value *cast = sole_use(selector, high, IR_BITCAST);
    const Value *conversion = sole_use(selector, cast ? cast->operands[0] : high, IR_FPTRUNC);
    if (!conversion || !narrows_vector_float(selector, conversion) || low.kind != OPERAND_VGPR ||
        low.modifiers || ir_operand(selector->ir, conversion, 0)->op == IR_SITOFP)
        return operand_none();
    const Value *operation = operation_to_absorb(selector, conversion);
    Operand both =
        operation ? round_into(selector, OP_V_FMA_MIXHI_F16, terms_of(selector, operation), low)
                  : operand_none();
    if (both.kind != OPERAND_NONE)
        return both;
    Terms terms = neutral_terms();
    set_term(selector, &terms, 0, conversion->operands[0]);
    return round_into(selector, OP_V_FMA_MIXHI_F16, terms, low);
}

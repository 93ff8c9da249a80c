// Fuses float multiplies into the additions that use them, and narrows integer multiplies to the
// 24-bit forms, which run four times as fast on the vector unit, or takes them from a wide product.
#include "combine/passes.h"
#include "ir/uniformity.h"
#include "isa/opcode.h"
#include "opt/fold.h"

typedef struct {
    Function *function;
    Folder folder;
    uint32_t *use_counts;
    uint32_t old_value_count;
    Uniformity uniformity;
    IntMap wide_products; // By their two 32-bit factors.
} Combiner;

// A multiply that feeds an addition, perhaps through a negation.
typedef struct {
    const Value *multiply;
    uint32_t uses;
    bool negated;
} Product;

static bool may_contract(const Function *function, const Value *value) {
    return function->module->settings->contraction != CONTRACT_NEVER &&
           (value->flags & FLAG_CONTRACT);
}

// IR_FMA, IR_HW_FMAD or IR_NONE. v_mad rounds twice and flushes denormals: where they are flushed
// anyway it changes no result, and needs no permission.
static Op fused_operation(const Function *function, const Value *sum, const Value *multiply) {
    const Chip *chip = function->chip;
    bool allowed = may_contract(function, sum) && may_contract(function, multiply);
    if ((sum->flags | multiply->flags) & FLAG_KEEPS_DENORMALS)
        return IR_NONE;
    if (sum->type != TYPE_F32)
        return allowed ? IR_FMA : IR_NONE;
    bool has_mad = function->global->attributes.f32_denormals == DENORMALS_FLUSHED &&
                   chip_has_opcode(chip, OP_V_MAD_F32);
    if (allowed && chip_has(chip, FEATURE_FAST_FMA_F32) &&
        (!has_mad || chip_has_opcode(chip, OP_V_FMAC_F32)))
        return IR_FMA;
    return has_mad ? IR_HW_FMAD : IR_NONE;
}

// No sum allows more than the multiply does itself.
static bool may_be_fused(const Function *function, const Value *multiply) {
    return fused_operation(function, multiply, multiply) != IR_NONE;
}

// A product from another block is left alone: it may have been hoisted out of this loop.
static Product find_product(const Combiner *combiner, const Value *sum, uint32_t side) {
    const Function *function = combiner->function;
    ValueId id = sum->operands[side];
    bool negated = ir_value(function, id)->op == IR_FNEG;
    if (negated)
        id = ir_value(function, id)->operands[0];
    const Value *multiply = ir_value(function, id);
    if (multiply->op != IR_FMUL || multiply->block != sum->block ||
        id >= combiner->old_value_count || fused_operation(function, sum, multiply) == IR_NONE)
        return (Product){.uses = UINT32_MAX};
    return (Product){multiply, combiner->use_counts[id], negated != (side && sum->op == IR_FSUB)};
}

// Changes the sum in place. As in llc, a product with other uses is fused too: that costs no
// instruction, and the product is gone if they all are sums.
static void contract(Combiner *combiner, Value *sum) {
    Product products[] = {find_product(combiner, sum, 0), find_product(combiner, sum, 1)};
    uint32_t side = products[1].uses < products[0].uses;
    const Value *multiply = products[side].multiply;
    if (!multiply)
        return;
    Folder *folder = &combiner->folder;
    folder->builder.position = sum->position;
    ValueId operands[] = {multiply->operands[0], multiply->operands[1], sum->operands[!side]};
    if (products[side].negated) // A constant is on the right, and takes the sign for free.
        operands[1] = fold_unary(folder, IR_FNEG, operands[1], 0);
    if (side == 0 && sum->op == IR_FSUB)
        operands[2] = fold_unary(folder, IR_FNEG, operands[2], 0);
    ir_set_op(combiner->function, sum, fused_operation(combiner->function, sum, multiply));
    sum->flags &= multiply->flags;
    sum->operands = arena_copy(combiner->function->arena, operands, sizeof operands);
    sum->operand_count = COUNT_OF(operands);
}

// The instruction reads 24 bits, so a factor need not have been cut to those first.
static ValueId uncut_factor(const Function *function, ValueId id) {
    const Value *value = ir_value(function, id);
    if (value->op == IR_AND &&
        value_is(ir_operand(function, value, 1), low_bits(MUL24_FACTOR_BITS)))
        return value->operands[0];
    if (value->op != IR_ASHR || !value_is(ir_operand(function, value, 1), 32 - MUL24_FACTOR_BITS))
        return id;
    const Value *raised = ir_operand(function, value, 0);
    return raised->op == IR_SHL && raised->operands[1] == value->operands[1] ? raised->operands[0]
                                                                             : id;
}

// The scalar unit has no 24-bit form, and needs none.
static void narrow_multiply(Combiner *combiner, ValueId id) {
    Function *function = combiner->function;
    Value *multiply = ir_value(function, id);
    Known left = known_bits(&combiner->folder.known, multiply->operands[0]);
    Known right = known_bits(&combiner->folder.known, multiply->operands[1]);
    bool is_unsigned =
        MAX(known_unsigned_bits(left), known_unsigned_bits(right)) <= MUL24_FACTOR_BITS;
    if (!is_unsigned && MAX(known_signed_bits(left), known_signed_bits(right)) > MUL24_FACTOR_BITS)
        return;
    if (is_divergent_on_demand(function, &combiner->uniformity, id)) {
        ir_set_op(function, multiply, is_unsigned ? IR_HW_MUL_U24 : IR_HW_MUL_I24);
        multiply->flags = 0;
        for (uint32_t i = 0; i < 2; i++)
            multiply->operands[i] = uncut_factor(function, multiply->operands[i]);
    }
}

// The i32 that a factor of an i64 product extends, or NO_VALUE.
static ValueId narrow_factor(Function *function, ValueId id) {
    const Value *factor = ir_value(function, id);
    if (value_is_constant(factor))
        return factor->bits <= UINT32_MAX ? ir_constant(function, TYPE_I32, factor->bits)
                                          : NO_VALUE;
    bool extends = factor->op == IR_ZEXT || factor->op == IR_SEXT;
    return extends && ir_operand(function, factor, 0)->type == TYPE_I32 ? factor->operands[0]
                                                                        : NO_VALUE;
}

static uint64_t key_of_factors(ValueId left, ValueId right) {
    return (uint64_t)MAX(left, right) << 32 | MIN(left, right);
}

static void note_wide_product(Combiner *combiner, ValueId id) {
    Function *function = combiner->function;
    ValueId left = narrow_factor(function, ir_value(function, id)->operands[0]);
    ValueId right = narrow_factor(function, ir_value(function, id)->operands[1]);
    if (left && right)
        *int_map_slot(function->scratch, &combiner->wide_products, key_of_factors(left, right)) =
            id;
}

// Random number generators want both halves of a product, and ask for each by itself.
static bool take_from_wide_product(const Combiner *combiner, Value *multiply) {
    ValueId wide = int_map_get(&combiner->wide_products,
                               key_of_factors(multiply->operands[0], multiply->operands[1]));
    if (!wide || ir_value(combiner->function, wide)->block != multiply->block)
        return false;
    ir_set_op(combiner->function, multiply, IR_TRUNC);
    multiply->flags = 0;
    multiply->operands[0] = wide;
    multiply->operand_count = 1;
    return true;
}

static bool is_float_sum(const Value *value) {
    return value->op == IR_FADD || value->op == IR_FSUB;
}

static void contract_block(Combiner *combiner, BlockId block) {
    Function *function = combiner->function;
    if (!combiner->use_counts)
        combiner->use_counts = ir_count_uses(function);
    IndexList old = builder_rewrite_block(&combiner->folder.builder, block);
    VEC_FOR_EACH (id, &old) {
        if (is_float_sum(ir_value(function, *id)))
            contract(combiner, ir_value(function, *id));
        builder_place(&combiner->folder.builder, *id);
    }
}

void combine_multiplies(Function *function) {
    if (!ir_may_have(function, IR_MUL) && !ir_may_have(function, IR_FMUL))
        return;
    Combiner combiner = {.function = function,
                         .folder = folder_new(function, FOLD_LEGAL),
                         .old_value_count = function->value_count};
    for (BlockId block = 0; block < function->blocks.count; block++) {
        bool has_products = false;
        VEC_FOR_EACH (id, &ir_block(function, block)->body) {
            Value *value = ir_value(function, *id);
            if (value->op == IR_FMUL && !has_products)
                has_products = may_be_fused(function, value);
            if (value->op != IR_MUL)
                continue;
            if (value->type == TYPE_I64)
                note_wide_product(&combiner, *id);
            else if (value->type == TYPE_I32 && !take_from_wide_product(&combiner, value))
                narrow_multiply(&combiner, *id);
        }
        if (has_products)
            contract_block(&combiner, block);
    }
}
